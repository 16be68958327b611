"""The eight workloads on which the task runners are compared."""

import os
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench.arena import Arena
from bench.monorepo import Shape, check_outputs, filler, generate, remove_outputs
from bench.runners import Runner
from bench.trials import Settings, Timings, Trial, alternate, progress

TINY = Shape("tiny", layers=1, width=3, inputs=17, outputs=2)
BIG = Shape("big", layers=10, width=20, inputs=100, outputs=20)
TRIVIAL = Shape("trivial", layers=1, width=200, inputs=1)
LOUD = Shape("loud", layers=1, width=1, inputs=1, log_lines=2_000_000)


@dataclass
class Entrant:
    """One runner with its own copy of a workspace."""

    runner: Runner
    arena: Arena
    shape: Shape


@contextmanager
def unchanged(entrant: Entrant) -> Iterator[None]:
    yield
    check_outputs(entrant.arena, entrant.shape)


@contextmanager
def one_edit(entrant: Entrant) -> Iterator[None]:
    leaf = entrant.shape.packages()[-1]
    entrant.arena.write(f"{leaf.folder}/{entrant.shape.input_names()[0]}", filler(random.Random()))
    with unchanged(entrant):
        yield


@contextmanager
def outputs_deleted(entrant: Entrant) -> Iterator[None]:
    remove_outputs(entrant.arena, entrant.shape)
    os.sync()
    with unchanged(entrant):
        yield


@contextmanager
def new_checkout(entrant: Entrant) -> Iterator[None]:
    """A clone at a path never seen before, which borrows the cache."""
    arena, original = entrant.arena, entrant.arena.root
    clone = Path(tempfile.mkdtemp(prefix="clone-", dir=arena.folder))
    arena.call(["git", "clone", "--quiet", ".", clone])

    for name in entrant.runner.cache_folders:
        os.renames(original / name, clone / name)
    os.sync()

    arena.root = clone
    with unchanged(entrant):
        yield
    arena.root = original

    for name in entrant.runner.cache_folders:
        os.renames(clone / name, original / name)
    shutil.rmtree(clone)


@contextmanager
def empty_cache(entrant: Entrant) -> Iterator[None]:
    entrant.arena.call(["rm", "-rf", *entrant.runner.cache_folders])
    os.sync()
    yield


@dataclass(frozen=True)
class Workload:
    name: str
    description: str
    shape: Shape
    scene: Callable[[Entrant], AbstractContextManager[None]]
    executions: int | None = 0  # None is every job.
    needs_cache: bool = False


# `edit` is the last to use its workspace, as it leaves the files unlike the commit.
WORKLOADS = [
    Workload("tiny", "3 jobs, 51 files, all cached", TINY, unchanged),
    Workload("no-op", "200 jobs, 20,000 files, all cached and in place", BIG, unchanged),
    Workload("restore", "the same, outputs deleted", BIG, outputs_deleted, needs_cache=True),
    Workload("clone", "the same, new checkout, warm cache", BIG, new_checkout, needs_cache=True),
    Workload("edit", "the same, one leaf changed", BIG, one_edit, executions=1),
    Workload("cold", "200 trivial jobs, empty cache", TRIVIAL, empty_cache, executions=None),
    Workload("capture", "200 MB of log into a pipe", LOUD, empty_cache, executions=None),
    Workload("replay", "the same, cached", LOUD, unchanged, needs_cache=True),
]


def enlarged(shape: Shape, times: int) -> Shape:
    if shape.log_lines:
        return replace(shape, name=f"{shape.name}-{times}x", log_lines=shape.log_lines * times)
    return replace(shape, name=f"{shape.name}-{times}x", width=shape.width * times)


def enter(runner: Runner, shape: Shape, settings: Settings) -> Entrant:
    progress(f"Generating the {shape.name} workspace for {runner.name}")
    arena = Arena(settings.folder / f"{shape.name}-{runner.name.lower().replace(' ', '-')}")
    generate(arena, shape)
    runner.configure(arena, shape)
    arena.commit()
    return Entrant(runner, arena, shape)


def warm_up(arena: Arena, runner: Runner, settings: Settings) -> None:
    """A file written a moment ago may be read again by the next run too, so let the last of them age."""
    arena.time(runner.command(settings.slots))
    os.sync()
    time.sleep(2)


class Contest:
    """Generates each workspace once for each runner, when a workload first needs it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.entrants: dict[tuple[str, Shape], Entrant] = {}

    def trial(self, workload: Workload, runner: Runner, shape: Shape) -> Trial:
        if (runner.name, shape) not in self.entrants:
            self.entrants[runner.name, shape] = enter(runner, shape, self.settings)
        entrant = self.entrants[runner.name, shape]

        if workload.scene is not empty_cache:
            warm_up(entrant.arena, runner, self.settings)

        executions = len(shape.packages()) if workload.executions is None else workload.executions
        command = runner.command(self.settings.slots)
        return Trial(runner.name, entrant.arena, command, executions, shape.log_lines, partial(workload.scene, entrant))

    def compare(self, workload: Workload, runners: Sequence[Runner]) -> Timings:
        able = [runner for runner in runners if runner.restores or not workload.needs_cache]
        trials = [self.trial(workload, runner, workload.shape) for runner in able]
        return alternate(workload.name, trials, self.settings.repeat)

    def scale(self, workload: Workload, runner: Runner) -> Timings:
        usual = replace(self.trial(workload, runner, workload.shape), name="1x")
        large = replace(self.trial(workload, runner, enlarged(workload.shape, 10)), name="10x")
        return alternate(f"{workload.name} at ten times the size", [usual, large], min(self.settings.repeat, 3))
