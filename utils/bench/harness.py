"""What the benchmarks share: timing whole processes, and printing tables.

Machines are noisy, so each figure is the best of a few runs, and a target is a
ratio to a peer that ran in the same benchmark.
"""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WRIGHT_BUILD", ROOT / "build"))
WRIGHTC = BUILD / "bin" / "wrightc"

Command = Sequence[Union[str, Path]]


@dataclass
class Measurement:
    wall: float
    cpu: float
    peak_bytes: int
    status: int = 0

    @property
    def mebibytes(self) -> float:
        return self.peak_bytes / 2**20


def measure(command: Command, runs: int = 3, stdout: Union[str, Path] = os.devnull,
            allowed: Sequence[int] = (0,)) -> Measurement:
    """Runs a command, and returns its least times and peak memory."""
    results = []
    for _ in range(runs):
        # A child's peak memory starts at its parent's, so GNU time, which is
        # small, stands in between.
        with open(stdout, "wb") as sink:
            start = time.perf_counter()
            child = subprocess.Popen(
                ["time", "-q", "-f", "\n%M", *map(str, command)],
                stdout=sink, stderr=subprocess.PIPE)
            assert child.stderr
            errors = child.stderr.read().decode(errors="replace")
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in allowed:
            sys.exit(f"{' '.join(map(str, command))} exited with "
                     f"{child.returncode}:\n{errors}")
        results.append(Measurement(wall, usage.ru_utime + usage.ru_stime,
                                   int(errors.split()[-1]) * 1024))
    return Measurement(min(r.wall for r in results), min(r.cpu for r in results),
                       min(r.peak_bytes for r in results), child.returncode)


def output(command: Command) -> str:
    """Runs a command, and returns what it printed."""
    return subprocess.run([str(word) for word in command], check=True,
                          capture_output=True, text=True).stdout


def heading(*columns: str) -> None:
    """Starts a Markdown table."""
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
