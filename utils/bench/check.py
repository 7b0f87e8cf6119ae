#!/usr/bin/env python3
"""Times `check`, `cover` and `mutate` on architects' shapes, and deadlock beside Spin.

Spin is Debian's package `spin`. It runs with its partial-order reduction, on ever
larger systems, until one takes more than a minute.
"""

import argparse
import re
import tempfile
from pathlib import Path
from typing import Callable, Optional

import systems
import topologies
from harness import WRIGHTC, heading, measure, output, row

KILLED = (128 + 9, 128 + 24)


def shapes(folder: Path, runs: int) -> None:
    heading("System", "Size", "`check`", "Peak MiB", "Larger size", "`check`",
            "Peak MiB")
    # The larger size has about ten times the parts.
    for shape, sizes in [
        (systems.tiers, (10, 32)), (systems.handlers, (100, 1000)),
        (systems.pubsub, (100, 1000)), (systems.two_phase, (30, 300)),
        (systems.tree, (7, 10)), (systems.mesh, (20, 64)),
    ]:
        cells: list[object] = []
        for size in sizes:
            model, report = folder / "model.wrt", folder / "report"
            model.write_text(shape(size))
            ours = measure([WRIGHTC, model, "-j1", "-passes=check"], runs,
                           stdout=report, allowed=(0, 2))
            assert " 0 unknown" in report.read_text()
            cells += [size, f"{ours.cpu:.2f} s", f"{ours.mebibytes:.0f}"]
        row(shape.__name__, *cells)


def other_shapes(folder: Path, runs: int) -> None:
    heading("System", "Size", "check", "cover", "check with its fault", "cover")
    for shape, size in topologies.ALL:
        cells = []
        for faulty in (False, True):
            model, report = folder / "model.wrt", folder / "report"
            model.write_text(shape(size, faulty))
            ours = measure([WRIGHTC, model, "-j1", "-passes=check"], runs,
                           stdout=report, allowed=(0, 2))
            assert " 0 unknown" in report.read_text()
            assert ("FAIL    stuck" in report.read_text()) == faulty
            tests = measure([WRIGHTC, model, "-j1", "-passes=cover"], runs,
                            stdout=report, allowed=(0, 3))
            unknown = report.read_text().split()[-2]
            cells += [f"{ours.cpu:.2f} s",
                      f"{tests.cpu:.2f} s" + f", {unknown} unknown" * (unknown != "0")]
        row(shape.__name__, size, *cells)


def faults(folder: Path, runs: int) -> None:
    heading("System", "Size", "Faults", "Unknown", "`mutate`", "Faults, faulty",
            "Unknown", "`mutate`")
    model, suite, report = folder / "model.wrt", folder / "suite", folder / "report"
    for shape, size in topologies.ALL:
        cells = []
        for faulty in (False, True):
            model.write_text(shape(size, faulty))
            measure([WRIGHTC, model, "-passes=cover", "-emit=suite"], 1, stdout=suite,
                    allowed=(0, 3))
            ours = measure([WRIGHTC, model, "-j1", f"-suite={suite}", "-passes=mutate"],
                           runs, stdout=report, allowed=(0, 3))
            counts = re.findall(r"\d+", report.read_text().splitlines()[-1])
            cells += [f"{int(counts[0]):,}", f"{int(counts[-1]):,}",
                      f"{ours.cpu:.1f} s"]
        row(shape.__name__, size, *cells)


def run_spin(folder: Path, promela: str, seconds: int) -> Optional[tuple[float, int]]:
    """The CPU time and the states of a complete search, if that ends in time."""
    (folder / "model.pml").write_text(promela)
    output(["sh", "-c", f"cd {folder} && spin -a model.pml && "
            "cc -w -O2 -DSAFETY -DVECTORSZ=2048 pan.c -o pan"])
    theirs = measure(["prlimit", f"--cpu={seconds}", folder / "pan", "-m20000000",
                      "-w26"], 1, stdout=folder / "spin", allowed=(0, *KILLED))
    text = (folder / "spin").read_text()
    if "errors: 0" not in text or "too small" in text or "not completed" in text:
        return None
    return theirs.cpu, int(float(re.findall(r"(\S+) states, stored", text)[0]))


def beside_spin(folder: Path, runs: int) -> None:
    heading("System", "Size", "Spin's states", "Spin", "`check<deadlock>`", "Ratio")
    pairs: list[tuple[Callable[[int], str], Callable[[int], str], int]] = [
        (systems.tiers, systems.tiers_promela, 4),
        (systems.pubsub, systems.pubsub_promela, 18),
    ]
    for wright, promela, size in pairs:
        while theirs := run_spin(folder, promela(size), 60):
            model = folder / "model.wrt"
            model.write_text(wright(size))
            ours = measure([WRIGHTC, model, "-j1", "-passes=check<deadlock>"], runs)
            row(wright.__name__, size, f"{theirs[1]:,}", f"{theirs[0]:.1f} s",
                f"{ours.cpu:.3f} s", f"{theirs[0] / ours.cpu:.0f}")
            size += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    jobs = (shapes, other_shapes, faults, beside_spin)
    parser.add_argument("--only", choices=[job.__name__ for job in jobs])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for job in jobs:
            if options.only in (None, job.__name__):
                job(Path(folder), options.runs)


if __name__ == "__main__":
    main()
