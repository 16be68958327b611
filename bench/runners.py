"""The task runners. Each is told the same inputs, outputs and order, and otherwise keeps its defaults."""

import json
from abc import ABC, abstractmethod
from pathlib import Path

from bench.arena import TOOLS, Arena, Words
from bench.monorepo import Shape

PEERS = TOOLS / "peers/node_modules"


class Runner(ABC):
    name: str
    cache_folders: tuple[str, ...]  # From the workspace's root.
    restores = True

    @abstractmethod
    def configure(self, arena: Arena, shape: Shape) -> None:
        """Adds its configuration to a generated workspace."""

    @abstractmethod
    def command(self, slots: int) -> Words:
        """Runs every package's job."""


def installed_version(package: str) -> str:
    return str(json.loads((PEERS / package / "package.json").read_text())["version"])


class Assay(Runner):
    cache_folders = (".assay",)

    def __init__(self, binary: Path, name: str = "Assay") -> None:
        self.binary, self.name = binary.resolve(), name

    def configure(self, arena: Arena, shape: Shape) -> None:
        arena.write(
            "assay.yml",
            """\
cache: {max_size: 20GB}
packages:
  from: workspaces
  jobs:
    build:
      run: sh build.sh
      needs: ["^build"]
      cache: {inputs: ["src/**", build.sh], outputs: [dist]}
profiles:
  empty:
    checks:
      nothing: {argv: ["true"]}
""",
        )

    def command(self, slots: int) -> Words:
        return [self.binary, "run", "build", "-j", str(slots)]


class Turborepo(Runner):
    cache_folders = (".turbo",)

    def __init__(self) -> None:
        self.name = f"Turborepo {installed_version('turbo')}"

    def configure(self, arena: Arena, shape: Shape) -> None:
        task = {"dependsOn": ["^build"], "inputs": ["src/**", "build.sh"], "outputs": ["dist/**"]}
        arena.write("turbo.json", json.dumps({"tasks": {"build": task}}))

        for package in shape.packages():
            manifest = json.loads((arena.root / package.folder / "package.json").read_text())
            manifest["scripts"] = {"build": "sh build.sh"}
            arena.write(f"{package.folder}/package.json", json.dumps(manifest, indent=2))

    def command(self, slots: int) -> Words:
        # The native program: npm's wrapper around it would add Node's start-up.
        return [next(PEERS.glob("@turbo/linux-*/bin/turbo")).resolve(), "run", "build", f"--concurrency={slots}"]


class ViteTask(Runner):
    cache_folders = ("node_modules/.vite",)

    def __init__(self) -> None:
        self.name = f"Vite Task {installed_version('vite-plus')}"

    def configure(self, arena: Arena, shape: Shape) -> None:
        task = {"command": "sh build.sh", "cache": {"input": ["src/**", "build.sh"], "output": ["dist/**"]}}
        config = json.dumps({"run": {"tasks": {"build": task}}})
        for package in shape.packages():
            arena.write(f"{package.folder}/vite.config.ts", f"export default {config};\n")

        if (TOOLS / "node").exists():
            arena.env["PATH"] = f"{(TOOLS / 'node/bin').resolve()}:{arena.env['PATH']}"

    def command(self, slots: int) -> Words:
        return [(PEERS / "vite-plus/bin/vp").resolve(), "run", "-r", "--concurrency-limit", str(slots), "build"]


class Ninja(Runner):
    """A floor: it compares times, not contents, and has no cache to restore from."""

    name = "Ninja"
    cache_folders = (".ninja_log",)
    restores = False

    def configure(self, arena: Arena, shape: Shape) -> None:
        lines = ["rule build", "  command = cd $folder && exec sh build.sh"]
        lines += ["  pool = console"] if shape.log_lines else []

        for package in shape.packages():
            inputs = " ".join(f"{package.folder}/{name}" for name in [*shape.input_names(), "build.sh"])
            outputs = " ".join(f"{package.folder}/{name}" for name in shape.output_names() or ["never-written"])
            lines.append(f"build {outputs}: build {inputs} | {' '.join(package.needs)}")
            lines.append(f"  folder = {package.folder}")
            lines.append(f"build {package.name}: phony {outputs}")

        arena.write("build.ninja", "\n".join(lines) + "\n")

    def command(self, slots: int) -> Words:
        return ["ninja", "-j", str(slots)]
