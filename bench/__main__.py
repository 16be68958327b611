"""Times Assay against Turborepo and Vite Task, at ten times the size, under observation and on extreme workspaces."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import chart, tables
from bench.arena import SOURCE, WrongResult
from bench.fleet import FLEET_CASES, fleet_table
from bench.observation import OBSERVED_TOOLS, observation_cost
from bench.runners import Assay, Ninja, Runner, Turborepo, ViteTask
from bench.trials import Settings, progress
from bench.wide import WIDE_PATHS
from bench.workloads import TINY, WORKLOADS, Contest

OTHERS: dict[str, type[Runner]] = {"turbo": Turborepo, "vite": ViteTask, "ninja": Ninja}

SUITES = {
    "peers": [workload.name for workload in WORKLOADS],
    "scale": [f"{workload.name}-10x" for workload in WORKLOADS if workload.shape != TINY],
    "observation": [tool.name for tool in OBSERVED_TOOLS],
    "wide": [path.name for path in WIDE_PATHS],
    "fleet": FLEET_CASES,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="suites and their cases:\n" + "".join(f"  {s}: {' '.join(cases)}\n" for s, cases in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", default=list(SUITES), metavar="SUITE|CASE", help="default: all")
    parser.add_argument("--against", nargs="*", choices=OTHERS, default=list(OTHERS), help="with none, Assay alone")
    parser.add_argument("--assay", action="append", type=Path, metavar="FILE", help="twice compares two builds")
    parser.add_argument("--repeat", type=int, default=9, metavar="N", help="timed runs of each (default: 9)")
    parser.add_argument("-j", "--jobs", type=int, default=2, metavar="N", help="jobs at a time (default: 2)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="generate the workspaces here, and leave them")
    parser.add_argument("--publish", action="store_true", help="write the figures into docs/speed.md")
    arguments = parser.parse_args()

    arguments.cases = {case for name in arguments.names for case in SUITES.get(name, [name])}
    if unknown := arguments.cases.difference(*SUITES.values()):
        parser.error(f"no suite or case is called {', '.join(sorted(unknown))}; see --help")
    if arguments.repeat < 1 or arguments.jobs < 1:
        parser.error("--repeat and --jobs must be at least 1")
    if arguments.publish and (set(arguments.names) - set(SUITES) or set(arguments.against) != set(OTHERS)):
        parser.error("--publish takes whole suites, against all the others")
    return arguments


def sections(arguments: argparse.Namespace, settings: Settings) -> Iterator[tuple[str, str]]:
    """Each suite's name and its table, as soon as it has been measured."""
    binaries = arguments.assay or [SOURCE / "build/release/assay"]
    builds = [Assay(binary, f"Assay {n + 1}" if n else "Assay") for n, binary in enumerate(binaries)]
    assay, cases = builds[0], arguments.cases
    runners = [*builds, *(OTHERS[name]() for name in arguments.against)]

    contest = Contest(settings)
    if compared := {each: contest.compare(each, runners) for each in WORKLOADS if each.name in cases}:
        text = tables.comparison(compared, settings)
        if arguments.publish:
            (SOURCE / "docs/speed.svg").write_text(chart.draw(compared))
            text = f"![Median times, as in the table below](speed.svg)\n\n{text}"
        yield "peers", text

    contest = Contest(settings)
    if scaled := {each: contest.scale(each, assay) for each in WORKLOADS if f"{each.name}-10x" in cases}:
        yield "scale", tables.scaling(scaled)

    if observed := {each: observation_cost(each, assay, settings) for each in OBSERVED_TOOLS if each.name in cases}:
        yield "observation", tables.overhead(observed)

    if wide := {each: each.measure(assay, settings) for each in WIDE_PATHS if each.name in cases}:
        yield "wide", tables.extremes(wide)

    if fleet := fleet_table(cases, assay, settings):
        yield "fleet", fleet


def main() -> int:
    arguments = parse_arguments()

    with tempfile.TemporaryDirectory(prefix="assay-") as scratch:
        settings = Settings(Path(arguments.keep or scratch).resolve() / "assay-bench", arguments.repeat, arguments.jobs)
        try:
            for name, text in sections(arguments, settings):
                print(f"\n{text}", flush=True)
                if arguments.publish:
                    tables.publish(SOURCE / "docs/speed.md", name, text)
        except WrongResult as error:
            progress(f"Wrong result, so no figures: {error}")
            return 1

    if arguments.keep:
        progress(f"Each folder in {settings.folder} has a script, `again`, that repeats its last command.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
