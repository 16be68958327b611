"""Generated npm workspaces that know nothing of any task runner: packages, each with one job, `sh build.sh`."""

import json
import random
import shutil
from dataclasses import dataclass

from bench.arena import LOG_MARK, Arena, expect

INPUT_BYTES = 4096
LOG_LINE = f"{LOG_MARK} compiling module and writing its declarations ".ljust(99, ".")


@dataclass(frozen=True)
class Package:
    name: str
    needs: tuple[str, ...]

    @property
    def folder(self) -> str:
        return f"packages/{self.name}"


@dataclass(frozen=True)
class Shape:
    """Each package needs two of the layer below. An output is two inputs joined; with no outputs a job is trivial."""

    name: str
    layers: int
    width: int
    inputs: int
    outputs: int = 0
    log_lines: int = 0

    def packages(self) -> list[Package]:
        def name(layer: int, place: int) -> str:
            return f"p{layer}-{place % self.width}"

        return [
            Package(name(layer, place), (name(layer - 1, place), name(layer - 1, place + 1)) if layer else ())
            for layer in range(self.layers)
            for place in range(self.width)
        ]

    def input_names(self) -> list[str]:
        return [f"src/{'used' if n < 2 * self.outputs else 'other'}-{n:02}.txt" for n in range(self.inputs)]

    def output_names(self) -> list[str]:
        return [f"dist/part-{number:02}" for number in range(self.outputs)]

    def script(self) -> str:
        if self.log_lines:
            return f"yes '{LOG_LINE}' | head -c {self.log_lines * 100}"
        if self.outputs:
            return f"mkdir -p dist\ncat src/used-* | split -d -b {2 * INPUT_BYTES} - dist/part-"
        return ""


def filler(source: random.Random, size: int = INPUT_BYTES) -> str:
    """Text that is unlike any other, and that compresses to half."""
    return source.randbytes(size // 2).hex()


def generate(arena: Arena, shape: Shape) -> None:
    source = random.Random(1)
    root = {"name": "workspace", "private": True, "workspaces": ["packages/*"], "packageManager": "npm@10.8.2"}
    locked: dict[str, object] = {"": root}

    for package in shape.packages():
        manifest = {"name": package.name, "version": "1.0.0", "dependencies": {need: "*" for need in package.needs}}
        locked[package.folder] = manifest
        locked[f"node_modules/{package.name}"] = {"resolved": package.folder, "link": True}

        arena.write(f"{package.folder}/package.json", json.dumps(manifest, indent=2))
        arena.write(f"{package.folder}/build.sh", f"{arena.count_command()}\n{shape.script()}\n")
        for name in shape.input_names():
            arena.write(f"{package.folder}/{name}", filler(source))

    arena.write("package.json", json.dumps(root, indent=2))
    arena.write("package-lock.json", json.dumps({"name": "workspace", "lockfileVersion": 3, "packages": locked}))


def remove_outputs(arena: Arena, shape: Shape) -> None:
    for package in shape.packages():
        shutil.rmtree(arena.root / package.folder / "dist", ignore_errors=True)


def check_outputs(arena: Arena, shape: Shape) -> None:
    """Every output is what the job would write now, and there is no other."""
    inputs = shape.input_names()
    for package in shape.packages():
        folder = arena.root / package.folder
        found = sorted(f"dist/{path.name}" for path in folder.glob("dist/*"))
        expect(f"the outputs of {package.name}", found, shape.output_names())

        for number, name in enumerate(found):
            wanted = b"".join((folder / each).read_bytes() for each in inputs[2 * number : 2 * number + 2])
            expect(f"{package.folder}/{name}", (folder / name).read_bytes(), wanted)
