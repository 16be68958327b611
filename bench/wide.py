"""Assay alone, on workspaces that are extreme in one way each."""

import filecmp
import json
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bench.arena import Arena, expect
from bench.monorepo import filler, generate
from bench.runners import Assay
from bench.trials import Settings, Timings, Trial, alternate
from bench.workloads import BIG


def configure(arena: Arena, assay: Assay, jobs: dict[str, str], head: str = "", warm: bool = True) -> None:
    """Each job is the rest of a YAML flow mapping, after `run: COUNT; `."""
    lines = [f'  {name}: {{run: "{arena.count_command()}; {rest}}}' for name, rest in jobs.items()]
    arena.write("assay.yml", "\n".join([head, "jobs:", *lines, ""]))
    arena.commit()

    if warm:
        arena.call([assay.binary, "run"])
        os.sync()
        time.sleep(2)


def many_observed_files(arena: Arena, assay: Assay) -> Trial:
    source = random.Random(1)
    for number in range(20_000):
        arena.write(f"node_modules/p{number // 20}/lib/{number % 20}.js", filler(source, 1024))

    configure(arena, assay, {"read": 'find node_modules -type f -exec cat {} + | wc -c", cache: true'})
    return Trial(assay.name, arena, [assay.binary, "run"])


def many_jobs(arena: Arena, assay: Assay) -> Trial:
    jobs = {}
    for number in range(2000):
        arena.write(f"src/{number}.txt", str(number))
        needs = f"j{number // 2}" if number else ""
        jobs[f"j{number}"] = f'true", needs: [{needs}], cache: {{inputs: [src/{number}.txt], outputs: []}}'

    configure(arena, assay, jobs)
    return Trial(assay.name, arena, [assay.binary, "run"])


def uneven_tree(arena: Arena, assay: Assay) -> Trial:
    for number in range(4000):
        arena.write(f"src/flat/{number}.txt", str(number))
    for depth in range(500):
        arena.write(f"src/{'d/' * depth}leaf.txt", str(depth))

    configure(arena, assay, {"read": 'true", cache: {inputs: ["src/**"], outputs: []}'})
    return Trial(assay.name, arena, [assay.binary, "run"])


def with_huge_output(arena: Arena, assay: Assay) -> None:
    arena.write("node_modules/block", random.Random(1).randbytes(50_000_000))
    command = "mkdir -p dist; for n in $(seq 40); do cat node_modules/block; done > dist/huge"
    configure(arena, assay, {"write": f'{command}", cache: {{outputs: [dist]}}'}, "cache: {max_size: 20GB}")


def record_huge_output(arena: Arena, assay: Assay) -> Trial:
    @contextmanager
    def scene() -> Iterator[None]:
        arena.call(["rm", "-rf", ".assay", "dist"])
        yield
        expect("entries", json.loads(arena.call([assay.binary, "cache", "stats", "--format", "json"]))["entries"], 1)

    with_huge_output(arena, assay)
    return Trial(assay.name, arena, [assay.binary, "run"], executions=1, scene=scene)


def restore_huge_output(arena: Arena, assay: Assay) -> Trial:
    output, original = arena.root / "dist/huge", arena.folder / "original"

    @contextmanager
    def scene() -> Iterator[None]:
        output.unlink(missing_ok=True)
        yield
        filecmp.clear_cache()
        expect("the restored file is the same", filecmp.cmp(output, original, shallow=False), True)

    with_huge_output(arena, assay)
    output.rename(original)
    return Trial(assay.name, arena, [assay.binary, "run"], scene=scene)


def many_sleepers(arena: Arena, assay: Assay) -> Trial:
    configure(arena, assay, {f"j{number}": 'exec sleep 1"' for number in range(500)}, warm=False)
    return Trial(assay.name, arena, ["prlimit", "--nofile=1024", assay.binary, "run", "-j", "500"], executions=500)


def evicting_write(arena: Arena, assay: Assay) -> Trial:
    limit = 10_000_000
    source = random.Random(1)

    @contextmanager
    def scene() -> Iterator[None]:
        arena.write("src/0", source.randbytes(200_000))
        yield
        size = json.loads(arena.call([assay.binary, "cache", "stats", "--format", "json"]))["bytes"]
        expect(f"a cache of {size} bytes is full, and within its limit", limit / 2 < size <= limit, True)

    jobs = {}
    for number in range(1100):
        arena.write(f"src/{number}", source.randbytes(10_000))
        jobs[f"j{number}"] = f'mkdir -p dist; cp src/{number} dist", cache: {{outputs: [dist/{number}]}}'

    configure(arena, assay, jobs, "cache: {max_size: 10MB}")
    return Trial(assay.name, arena, [assay.binary, "run", "j0"], executions=1, scene=scene)


def on_big_workspace(*arguments: str) -> Callable[[Arena, Assay], Trial]:
    def prepare(arena: Arena, assay: Assay) -> Trial:
        generate(arena, BIG)
        assay.configure(arena, BIG)
        arena.commit()
        arena.call(assay.command(2))
        return Trial(assay.name, arena, [assay.binary, *arguments])

    return prepare


@dataclass(frozen=True)
class WidePath:
    name: str
    description: str
    prepare: Callable[[Arena, Assay], Trial]

    def measure(self, assay: Assay, settings: Settings) -> Timings:
        trial = self.prepare(Arena(settings.folder / f"wide-{self.name}"), assay)
        return alternate(self.name, [trial], min(settings.repeat, 5))


WIDE_PATHS = [
    WidePath("observed", "a hit with 20,000 observed files in node_modules", many_observed_files),
    WidePath("jobs", "2,000 jobs in a YAML file, all cached", many_jobs),
    WidePath("uneven", "a hit on a tree 500 deep beside a folder of 4,000 files", uneven_tree),
    WidePath("record-2gb", "writing and recording one 2 GB output", record_huge_output),
    WidePath("restore-2gb", "restoring it", restore_huge_output),
    WidePath("sleepers", "500 one-second jobs at once, with 1,024 descriptors", many_sleepers),
    WidePath("evict", "a write that evicts from a full cache, among 1,100 jobs", evicting_write),
    WidePath("why", "`why` for a top package of the big workspace", on_big_workspace("why", "p9-0#build")),
    WidePath("stats", "`cache stats` there", on_big_workspace("cache", "stats")),
    WidePath("verify", "`verify` there, with one empty check", on_big_workspace("verify", "--profile", "empty")),
]
