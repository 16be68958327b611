"""Repeats commands in turn, so that a slow spell of the machine falls on all of them alike."""

import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.arena import Arena, Sample, Words, WrongResult, expect

# A command that has used this much of one workload is not repeated further, once it has three samples.
SECONDS_FOR_EACH = 45


@dataclass
class Settings:
    folder: Path
    repeat: int
    slots: int


@contextmanager
def nothing() -> Iterator[None]:
    yield


@dataclass
class Trial:
    name: str
    arena: Arena
    words: Words
    executions: int = 0  # How many jobs must really run.
    log_lines: int = 0  # How many lines of the generated log must be printed.
    # Untimed: sets the scene on entry, and checks the outputs on exit.
    scene: Callable[[], AbstractContextManager[None]] = nothing

    def sample(self, inspect: bool) -> Sample:
        with self.scene():
            before = self.arena.executions()
            sample = self.arena.inspect(self.words) if inspect else self.arena.time(self.words)
            expect("executions", self.arena.executions() - before, self.executions)

        if self.log_lines and inspect:
            expect("lines of log", sample.log_lines, self.log_lines)
        expect("the whole log was printed", sample.printed_bytes >= self.log_lines * 100, True)
        return sample


@dataclass
class Timing:
    peak_bytes: int = 0
    seconds: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """The median distance from the median, as a share of it."""
        return statistics.median(abs(each - self.median) for each in self.seconds) / self.median


Timings = dict[str, Timing]


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def alternate(title: str, trials: Sequence[Trial], repeat: int) -> Timings:
    """The first round is not timed: it warms the page cache and measures memory. Each round starts one further on."""
    timings = {trial.name: Timing() for trial in trials}

    for turn in range(repeat + 1):
        first = turn % len(trials)
        for trial in [*trials[first:], *trials[:first]]:
            timing = timings[trial.name]
            if len(timing.seconds) >= 3 and sum(timing.seconds) > SECONDS_FOR_EACH:
                continue

            trial.arena.leave_script(trial.words)
            try:
                sample = trial.sample(inspect=turn == 0)
            except WrongResult as error:
                raise WrongResult(f"{title}, {trial.name}: {error}") from None

            if sample.peak_bytes is None:
                timing.seconds.append(sample.seconds)
            else:
                timing.peak_bytes = sample.peak_bytes

    progress(f"{title}: " + ", ".join(f"{name} {timing.median * 1000:.1f} ms" for name, timing in timings.items()))
    return timings
