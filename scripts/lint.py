"""Formats and lints the given files, or all that git does not ignore. Run it through `./dev lint` or `./dev format`."""

import argparse
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

Files = Sequence[Path]
Linter = Callable[[Files], bool]

NODE_TOOLS = Path("build/tools/npm/node_modules")
FILES_PER_BATCH = 40

# What each room may include, besides itself.
ROOMS: dict[str, set[str]] = {
    "support": set(),
    "jobs": {"support"},
    "stores": {"support", "jobs"},
    "sandbox": {"support", "jobs"},
    "cache": {"support", "jobs", "stores", "sandbox"},
    "fleet": {"support", "jobs", "stores", "sandbox", "cache"},
    "report": {"support", "jobs", "stores", "sandbox"},
    "orchestrator": {"support", "jobs", "stores", "sandbox", "cache", "fleet", "report"},
    "cli": {"support", "jobs", "stores", "sandbox", "cache", "fleet", "report", "orchestrator"},
    "serve": {"support", "jobs", "stores", "sandbox", "cache", "report"},
}


class Formatter(NamedTuple):
    suffixes: list[str]
    command: list[str]
    check: list[str]
    write: list[str]


FORMATTERS = [
    Formatter([".cpp", ".hpp"], ["clang-format-19"], ["--dry-run", "--Werror"], ["-i"]),
    Formatter([".py"], ["black", "--quiet"], ["--check", "--diff"], []),
    Formatter(
        [".js", ".mjs", ".css", ".html"], [f"{NODE_TOOLS}/.bin/prettier", "--print-width=120"], ["--check"], ["--write"]
    ),
]


def project_files() -> list[Path]:
    listing = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    paths = (Path(os.fsdecode(name)) for name in listing.split(b"\0") if name)
    return sorted(path for path in paths if path.is_file() and path.parts[0] != "examples")


def ending(files: Files, *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix in suffixes]


def passes(command: Iterable[str | Path], files: Files) -> bool:
    """Runs the command on the files, if there are any, and shows its output in one piece if it fails."""
    if not files:
        return True

    done = subprocess.run([*command, *files], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode != 0:
        print(done.stdout.decode(errors="replace"), end="", flush=True)
    return done.returncode == 0


def reformat(files: Files) -> bool:
    return all([passes([*each.command, *each.write], ending(files, *each.suffixes)) for each in FORMATTERS])


def formatting(files: Files) -> bool:
    return all([passes([*each.command, *each.check], ending(files, *each.suffixes)) for each in FORMATTERS])


def include_order(files: Files) -> bool:
    """Includes go one way between rooms, and form no cycle between the folders of one room."""
    faults = []
    folders: dict[Path, set[Path]] = defaultdict(set)
    for file in ending(files, ".cpp", ".hpp"):
        room = file.parts[0]
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1):
            included = re.match(r'\s*#\s*include\s*["<](\.\.|\w+)/(\w+/)?', line)
            if room not in ROOMS or not included:
                continue
            if included[1] in {*ROOMS, "tests", ".."} - ROOMS[room] - {room}:
                faults.append(f"{file}:{number}: error: {room}/ may not include from {included[1]}/")
            elif included[1] == room and included[2] and len(file.parts) > 2:
                folders[file.parent] |= {Path(room, included[2])} - {file.parent}

    try:
        TopologicalSorter(folders).prepare()
    except CycleError as cycle:
        faults.append(f"error: these folders include each other: {', '.join(map(str, cycle.args[1]))}")

    for fault in faults:
        print(fault)
    return not faults


def shell(files: Files) -> bool:
    scripts = [file for file in files if file.suffix == ".sh" or str(file) in ("dev", ".ci/run")]
    return passes(["shellcheck", "--external-sources"], scripts)


def python(files: Files) -> bool:
    sources = ending(files, ".py")
    return all([passes(["flake8"], sources), passes(["mypy"], sources)])


def javascript(files: Files) -> bool:
    sources = ending(files, ".js", ".mjs", ".cjs")
    projects = {config for file in sources for folder in file.parents for config in folder.glob("[jt]sconfig.json")}

    eslint: list[str | Path] = [NODE_TOOLS / ".bin/eslint", "--max-warnings=0", "--config=scripts/eslint.config.mjs"]
    tsc: list[str | Path] = [NODE_TOOLS / ".bin/tsc", "--noEmit", "--project"]
    return all([passes(eslint, sources), *(passes(tsc, [project]) for project in projects)])


def target_of(file: Path) -> str:
    """Files of one target share their compiler flags, and define no name twice."""
    if file.parts[:2] == ("tests", "fuzz") or file == Path("tests/harness/main.cpp"):
        return str(file)
    return file.parts[0]


def tidy_batches(files: Files) -> list[list[Path]]:
    targets: dict[str, list[Path]] = defaultdict(list)
    for file in ending(files, ".cpp"):
        targets[target_of(file)].append(file)

    batches = []
    for sources in targets.values():
        count = -(-len(sources) // FILES_PER_BATCH)
        batches += [sources[start::count] for start in range(count)]

    # A header is checked wherever it is included, or alone if no source was named.
    batches = batches or [[header] for header in ending(files, ".hpp")]
    return sorted(batches, key=lambda batch: -sum(file.stat().st_size for file in batch))


def tidy_batch(batch: Files) -> bool:
    """Most of clang-tidy's time goes into library headers, so a batch is one translation unit."""
    included = [f"--extra-arg=--include={file.resolve()}" for file in batch[:-1]]
    return passes(["clang-tidy-19", "--quiet", "-p=build/lint", *included], batch[-1:])


def clang_tidy(files: Files) -> bool:
    batches = tidy_batches(files)
    if batches and not passes(["cmake", "--preset=lint", "-S"], [Path(".")]):
        return False

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(tidy_batch, batches)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["lint", "format"])
    parser.add_argument("--check", action="store_true", help="with format: change nothing")
    parser.add_argument("files", nargs="*", type=Path, help="files or folders")
    arguments = parser.parse_intermixed_args()

    files = project_files()
    if arguments.files:
        wanted = {path.resolve() for path in arguments.files}
        files = [file for file in files if wanted & {file.resolve(), *file.resolve().parents}]
    if not files:
        parser.error("none of those is a file of the project")

    linters: list[Linter] = [formatting, include_order, shell, python, javascript, clang_tidy]
    if arguments.command == "format":
        linters = [formatting if arguments.check else reformat]

    failures = 0
    for linter in linters:
        passed = linter(files)
        failures += not passed
        print(f"{linter.__name__.replace('_', ' ')}: {'ok' if passed else 'FAILED'}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
