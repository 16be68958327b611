"""What it costs to carry results to another runner, and to run jobs on a Slurm cluster."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.arena import SOURCE, expect
from bench.monorepo import Shape, check_outputs, remove_outputs
from bench.runners import Assay, Turborepo
from bench.tables import duration, memory, table, timed, verdict
from bench.trials import Settings, Trial, alternate, progress
from bench.workloads import BIG, TRIVIAL, Entrant, empty_cache, enter

SLURM_SHAPES = {"slurm": TRIVIAL, "slurm-big": BIG}
FLEET_CASES = ["import", *SLURM_SHAPES]
MOST_SECONDS_A_JOB = 0.1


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


def import_row(assay: Assay, settings: Settings) -> list[str]:
    ours, theirs = enter(assay, BIG, settings), enter(Turborepo(), BIG, settings)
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
        verdict(f"{ratio:.1f}x the time", ratio <= 1),
        "at most 1x",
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


def slurm_row(name: str, shape: Shape, assay: Assay, settings: Settings) -> list[str]:
    """One job at a time, so that no job's overhead hides behind another's."""
    entrant = enter(assay, shape, settings)
    jobs = len(shape.packages())
    scene = partial(cold_and_recorded, entrant, assay)

    with slurm_cluster() as inside:
        trials = [
            Trial(executor, entrant.arena, [inside, *assay.command(1), "--executor", executor], jobs, scene=scene)
            for executor in ("slurm", "native")
        ]
        timings = alternate(name, trials, min(settings.repeat, 3))

    added = (timings["slurm"].median - timings["native"].median) / jobs
    return [
        f"{name}: {jobs} cold jobs in turn, {jobs * shape.inputs:,} inputs, against the same on this machine",
        *(timed(timings[executor]) for executor in ("slurm", "native")),
        verdict(f"{duration(added)} more a job", added < MOST_SECONDS_A_JOB),
        f"under {duration(MOST_SECONDS_A_JOB)}",
        memory(timings["slurm"]),
    ]


def fleet_table(cases: set[str], assay: Assay, settings: Settings) -> str | None:
    rows = [import_row(assay, settings)] if "import" in cases else []

    for name, shape in SLURM_SHAPES.items():
        if name in cases and os.geteuid() != 0:
            progress(f"Leaving out {name}: only root can start Slurm's daemons.")
        elif name in cases:
            rows.append(slurm_row(name, shape, assay, settings))

    return table(["Case", "Time", "Against", "Result", "Target", "Peak memory"], rows) if rows else None
