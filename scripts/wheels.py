"""Packs installed Python packages and all that they need as wheels, so that tests can install them with no network.

Usage: python wheels.py FOLDER PACKAGE...
"""

import base64
import hashlib
import re
import sys
from collections.abc import Iterator
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path
from zipfile import ZipFile, ZipInfo

WRITTEN_BY_INSTALLER = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json"}


def with_dependencies(names: list[str]) -> list[Distribution]:
    """A dependency that is not installed is one for another system or another Python."""
    found = {name: distribution(name) for name in names}
    pending = list(found.values())

    while pending:
        for requirement in pending.pop().requires or []:
            name = re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")
            if name in found or "extra ==" in requirement:
                continue
            try:
                found[name] = distribution(name)
            except PackageNotFoundError:
                continue
            pending.append(found[name])
    return list(found.values())


def members(package: Distribution, stem: str) -> Iterator[tuple[str, Path]]:
    """Each file's name in the wheel, and where it is now. The installer writes the scripts of entry points itself."""
    generated = {entry.name for entry in package.entry_points}

    for file in package.files or []:
        path = Path(file.locate())
        if file.suffix == ".pyc" or file.name in WRITTEN_BY_INSTALLER or not path.is_file():
            continue
        if file.parts[0] != "..":
            yield str(file), path
        elif file.parent.name == "bin" and file.name not in generated:
            yield f"{stem}.data/scripts/{file.name}", path


def pack(package: Distribution, folder: Path) -> None:
    stem = f"{package.name.lower().replace('-', '_')}-{package.version}"
    tag = re.findall(r"^Tag: (.*)$", package.read_text("WHEEL") or "", re.MULTILINE)[-1]
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{record},,\n"]

    with ZipFile(folder / f"{stem}-{tag}.whl", "w") as wheel:
        for name, path in members(package, stem):
            content = path.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            wheel.writestr(ZipInfo.from_file(path, name, strict_timestamps=False), content)
            lines.append(f"{name},sha256={digest},{len(content)}\n")
        wheel.writestr(record, "".join(lines))


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir()
    for package in with_dependencies(sys.argv[2:]):
        pack(package, folder)


if __name__ == "__main__":
    main()
