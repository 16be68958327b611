"""What it costs to carry results to another runner, and to run jobs on a Slurm cluster."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.arena import SOURCE, Arena, Words, expect
from bench.monorepo import check_outputs, remove_outputs
from bench.runners import Assay, Turborepo
from bench.tables import duration, memory, table, timed
from bench.trials import Settings, Timing, Trial, alternate, progress
from bench.workloads import BIG, TRIVIAL, Entrant, empty_cache, enter

SLURM_SHAPES = {"slurm": TRIVIAL, "slurm-big": BIG}
FLEET_CASES = ["import", *SLURM_SHAPES]


@contextmanager
def arriving(entrant: Entrant, slots: int) -> Iterator[None]:
    """What was unpacked must restore every output without running a job."""
    remove_outputs(entrant.arena, entrant.shape)
    with empty_cache(entrant):
        yield

    before = entrant.arena.executions()
    entrant.arena.call(entrant.runner.command(slots))
    expect("executions after unpacking", entrant.arena.executions() - before, 0)
    check_outputs(entrant.arena, entrant.shape)


def bypass_npm(arena: Arena) -> None:
    """Turborepo's jobs only fill its cache here, and `npm run` would take a minute to start them."""
    stand_in = arena.home / "npm"
    stand_in.write_text("#!/bin/sh\nexec sh build.sh\n")
    stand_in.chmod(0o755)
    arena.env["PATH"] = f"{arena.home}:{arena.env['PATH']}"


def import_row(ours: Entrant, assay: Assay, settings: Settings) -> list[str]:
    theirs = enter(Turborepo(), BIG, settings)
    bypass_npm(theirs.arena)
    for entrant in (ours, theirs):
        entrant.arena.call(entrant.runner.command(settings.slots))

    ours.arena.call([assay.binary, "cache", "export", "../bundle"])
    theirs.arena.call(["tar", "--zstd", "-cf", "../archive", ".turbo"])
    trials = [
        Trial(name, entrant.arena, words, scene=partial(arriving, entrant, settings.slots))
        for name, entrant, words in [
            ("import", ours, [str(assay.binary), "cache", "import", "../bundle"]),
            ("tar", theirs, ["tar", "--zstd", "-xf", "../archive"]),
        ]
    ]

    timings = alternate("import", trials, settings.repeat)
    ratio = timings["import"].median / timings["tar"].median
    return [
        "import: the big workspace's bundle, against `tar --zstd -x` of Turborepo's cache",
        *(timed(timings[name]) for name in ("import", "tar")),
        f"**{ratio:.2f}x the time**",
        memory(timings["import"]),
    ]


@contextmanager
def slurm_cluster() -> Iterator[Path]:
    """Gives the command that runs another within reach of the tests' two nodes."""
    with TemporaryDirectory(prefix="assay-slurm-") as folder:
        words = ["sh", str(SOURCE / "tests/e2e/slurm/cluster.sh"), folder]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cluster:
            expect("the cluster", cluster.stdout and cluster.stdout.readline(), "ready\n")
            yield Path(folder) / "enter"


@contextmanager
def cold_and_recorded(entrant: Entrant, assay: Assay) -> Iterator[None]:
    remove_outputs(entrant.arena, entrant.shape)
    with empty_cache(entrant):
        yield

    check_outputs(entrant.arena, entrant.shape)
    stats = json.loads(entrant.arena.call([assay.binary, "cache", "stats", "--format", "json"]))
    expect("entries", stats["entries"], len(entrant.shape.packages()))


def slurm_row(name: str, entrant: Entrant, assay: Assay) -> list[str]:
    """One job at a time, so that no job's overhead hides behind another's. One run is a mean of many jobs already."""
    jobs = len(entrant.shape.packages())
    inputs = jobs * entrant.shape.inputs
    scene = partial(cold_and_recorded, entrant, assay)

    with slurm_cluster() as inside:
        commands: list[Words] = [
            [inside, *assay.command(1), "--executor", executor] for executor in ("native", "slurm")
        ]
        here, there = (Trial(name, entrant.arena, words, jobs, scene=scene).sample(inspect=True) for words in commands)

    added = (there.seconds - here.seconds) / jobs
    return [
        f"{name}: {jobs} cold jobs in turn, {inputs:,} inputs, against the same on this machine",
        duration(there.seconds),
        duration(here.seconds),
        f"**{duration(added)} more a job**",
        memory(Timing(there.peak_bytes or 0)),
    ]


def fleet_table(cases: set[str], assay: Assay, settings: Settings) -> str | None:
    workspace = cache(partial(enter, assay, settings=settings))
    rows = [import_row(workspace(BIG), assay, settings)] if "import" in cases else []

    for name, shape in SLURM_SHAPES.items():
        if name in cases and os.geteuid() != 0:
            progress(f"Leaving out {name}: only root can start Slurm's daemons.")
        elif name in cases:
            rows.append(slurm_row(name, workspace(shape), assay))

    return table(["Case", "Time", "Against", "Result", "Peak memory"], rows) if rows else None
