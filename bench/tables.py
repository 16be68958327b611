"""Timings as Markdown, and their places in docs/speed.md."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bench.observation import Tool
from bench.runners import Ninja
from bench.trials import Settings, Timing, Timings
from bench.wide import WidePath
from bench.workloads import Workload


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def timed(timing: Timing | None) -> str:
    return f"{duration(timing.median)} ±{timing.spread:.0%}" if timing else ""


def memory(timing: Timing | None) -> str:
    return f"{timing.peak_bytes / 1e6:.0f} MB" if timing else ""


def peers_of(timings: Timings) -> Timings:
    return {name: timing for name, timing in timings.items() if not name.startswith(("Assay", Ninja.name))}


def lead(timings: Timings) -> float | None:
    """The fastest peer's time divided by Assay's."""
    peers = peers_of(timings)
    return (
        min(peer.median for peer in peers.values()) / timings["Assay"].median if peers and "Assay" in timings else None
    )


def comparison(results: Mapping[Workload, Timings], settings: Settings) -> str:
    names = list(dict.fromkeys(name for timings in results.values() for name in timings))
    times, peaks = [], []

    for workload, timings in results.items():
        ratio = lead(timings)
        outcome = f"**{ratio:.1f}x**" if ratio else ""
        cells = [timed(timings.get(name)) for name in names]
        times.append([f"{workload.name}: {workload.description}", *cells, outcome])
        peaks.append([workload.name, *(memory(timings.get(name)) for name in names)])

    return "\n".join(
        [
            table(["Workload", *names, "Lead"], times),
            table(["Peak memory", *names], peaks),
            conditions(settings),
        ]
    )


def scaling(results: Mapping[Workload, Timings]) -> str:
    rows = []
    for workload, timings in results.items():
        usual, large = timings["1x"], timings["10x"]
        growth = large.median / usual.median
        peaks = f"{memory(usual)}, {memory(large)}"
        rows.append([workload.name, timed(usual), timed(large), f"**{growth:.1f}x**", peaks])

    return table(["Workload", "Usual size", "Ten times", "Growth", "Peak memory"], rows)


def overhead(results: Mapping[Tool, Timings]) -> str:
    rows = []
    for tool, timings in results.items():
        plain, observed = timings["plain"], timings["observed"]
        added = observed.median / plain.median - 1
        rows.append([f"{tool.name}: {tool.description}", timed(plain), timed(observed), f"**{added:+.0%}**"])

    return table(["Tool", "Plain", "Observed and recorded", "Added"], rows)


def extremes(results: Mapping[WidePath, Timings]) -> str:
    rows = [
        [f"{path.name}: {path.description}", timed(timing), memory(timing)]
        for path, timings in results.items()
        for timing in timings.values()
    ]
    return table(["Case", "Time", "Peak memory"], rows)


def conditions(settings: Settings) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    file_system = subprocess.check_output(["findmnt", "-fno", "FSTYPE", "-T", settings.folder], text=True).strip()
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"Linux {platform.release().split('-')[0]}, {file_system};\n"
        f"{settings.slots} jobs at a time, medians of up to {settings.repeat} runs.\n"
    )


def publish(page: Path, section: str, text: str) -> None:
    """Replaces what stands between `<!-- SECTION -->` and `<!-- /SECTION -->`."""
    before, opening, rest = page.read_text().partition(f"<!-- {section} -->\n")
    _, closing, after = rest.partition(f"<!-- /{section} -->")
    if not closing:
        raise LookupError(f"{page} has no section called {section}")

    page.write_text(f"{before}{opening}\n{text}\n{closing}{after}")
