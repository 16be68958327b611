"""A scratch workspace with a home and a temporary folder of its own, and the timing of one command in it."""

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
TOOLS = SOURCE / "build/tools"

# Starts each line of a generated log. No task runner prints it.
LOG_MARK = "^"

Words = Sequence[str | Path]


class WrongResult(Exception):
    """A command failed, or did not do the work that it was timed for."""


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise WrongResult(f"{what}: got {got!r:.200}, wanted {wanted!r:.200}")


@dataclass
class Sample:
    seconds: float
    printed_bytes: int
    log_lines: int | None = None
    peak_bytes: int | None = None


class Arena:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root, self.home, self.tmp = folder / "work", folder / "home", folder / "tmp"
        self.tally = self.tmp / "tally"

        shutil.rmtree(folder, ignore_errors=True)
        for each in (self.root, self.home, self.tmp):
            each.mkdir(parents=True)

        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
            "TURBO_TELEMETRY_DISABLED": "1",
            "TURBO_NO_UPDATE_NOTIFIER": "1",
            "VP_NO_UPDATE_CHECK": "1",
            "npm_config_update_notifier": "false",
        }
        self.tally.touch()
        self.write(".gitignore", "dist\nnode_modules\n.turbo\n.ninja_*\n")

    def write(self, name: str, content: str | bytes) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def count_command(self) -> str:
        """Shell text by which a job says that it really ran."""
        return f"echo >> {shlex.quote(str(self.tally))}"

    def executions(self) -> int:
        return self.tally.stat().st_size

    def call(self, words: Words) -> str:
        done = subprocess.run(words, cwd=self.root, env=self.env, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise WrongResult(f"{words[0]} exited with {done.returncode} in {self.root}:\n{done.stderr[-2000:]}")
        return done.stdout

    def commit(self) -> None:
        git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
        self.call([*git, "init", "--quiet", "--initial-branch=main"])
        self.call([*git, "-c", "core.bigFileThreshold=1", "-c", "pack.compression=0", "add", "--all"])
        self.call([*git, "commit", "--quiet", "--message=Generate"])

    def leave_script(self, words: Words) -> None:
        """For whoever profiles a kept workspace: `./again [PREFIX...]` repeats the command in its environment."""
        variables = shlex.join(f"{name}={value}" for name, value in self.env.items())
        command = shlex.join(map(str, words))
        script = self.folder / "again"
        script.write_text(f'#!/bin/sh\ncd {shlex.quote(str(self.root))} && exec env -i {variables} "$@" {command}\n')
        script.chmod(0o755)

    def time(self, words: Words, count_lines: bool = False) -> Sample:
        """Both streams go into one pipe, which is read as fast as it fills."""
        reader, writer = os.pipe()
        buffer, tail, printed, lines = bytearray(1 << 20), b"", 0, 0

        start = time.perf_counter()
        with subprocess.Popen(
            words, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=writer, stderr=writer
        ) as process:
            os.close(writer)
            while size := os.readv(reader, [buffer]):
                printed += size
                tail = tail[-2000:] + buffer[max(0, size - 2000) : size]
                lines += buffer.count(LOG_MARK.encode(), 0, size) if count_lines else 0
        seconds = time.perf_counter() - start
        os.close(reader)

        if process.returncode != 0:
            raise WrongResult(f"exit status {process.returncode} in {self.root}:\n{tail.decode(errors='replace')}")
        return Sample(seconds, printed, lines if count_lines else None)

    def inspect(self, words: Words) -> Sample:
        """Takes the measurements that would disturb a timing. A child of Python would inherit Python's own peak."""
        report = self.folder / "peak"
        sample = self.time(["/usr/bin/time", "--format=%M", f"--output={report}", *words], count_lines=True)
        sample.peak_bytes = int(report.read_text()) * 1024
        return sample
