#!/usr/bin/env python3
"""Tries wright-retest on a CMake project's last commits, and on mutants of its head.

A test is missed if its outcome differs from that on the version before, and
wright-retest did not run it. To find out, each version is also built plainly by
the same Clang, and CTest runs all its tests. With --one-tree there is no plain
build, and CTest runs the tests that were left out in wright-retest's own tree.
The project is cloned first, so the given checkout is left alone.
"""

import argparse
import itertools
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterable, Iterator, Optional

from harness import BUILD, Command, heading, output, row

MUTATIONS = [(r" == ", " != "), (r" != ", " == "), (r" < ", " >= "), (r" > ", " <= "),
             (r" && ", " || "), (r" \+ ", " - "), (r" - ", " + "),
             (r"(?<=return )0(?=;)", "1"), (r"(?<= = )[01](?=;)", "2")]

# For each test, whether it passed.
Outcomes = dict[str, bool]


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.wall + other.wall, self.cpu + other.cpu)

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} of CPU)"


def timed(command: Command) -> tuple[Cost, "subprocess.CompletedProcess[str]"]:
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run([str(word) for word in command], capture_output=True,
                          text=True, errors="replace")
    return Cost(time.perf_counter() - wall, sum(os.times()[2:4]) - cpu), done


@dataclass
class Tally:
    versions: int = 0
    changed: int = 0
    missed: list[str] = field(default_factory=list)
    # The tests of all versions, and those that wright-retest ran.
    tests: list[str] = field(default_factory=list)
    selected: list[str] = field(default_factory=list)
    # Of a plain build and CTest, and of wright-retest.
    plain: Cost = field(default_factory=Cost)
    ours: Cost = field(default_factory=Cost)


class Trial:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.source = scratch / "source"
        self.plain = scratch / "plain"
        self.state = scratch / "build" / "wright-retest"
        self.report = scratch / "report.xml"
        # The least time in which each test has passed.
        self.seconds: dict[str, float] = {}
        output(["git", "clone", "-q", options.checkout, self.source])

    def git(self, *words: str) -> str:
        return output(["git", "-C", self.source, *words])

    def outcomes(self) -> Outcomes:
        found = {}
        for case in ElementTree.parse(self.report).iter("testcase"):
            name, seconds = case.attrib["name"], float(case.attrib["time"])
            found[name] = case.attrib["status"] != "fail"
            if found[name]:
                self.seconds[name] = min(seconds, self.seconds.get(name, seconds))
        return found

    def run_ctest(self, tree: Path, *more: str) -> Cost:
        self.report.write_text("<testsuite/>")
        return timed(["ctest", "--test-dir", tree, "--output-junit", self.report,
                      *self.options.ctest, *more])[0]

    def run_plain(self) -> tuple[Cost, Outcomes]:
        cost, jobs = Cost(), self.options.jobs
        if not self.plain.exists():
            cost, _ = timed([
                "cmake", "-S", self.source, "-B", self.plain, "-GNinja",
                "-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_CXX_COMPILER=clang++-19",
                "-DCMAKE_C_FLAGS=-w", "-DCMAKE_CXX_FLAGS=-w", *self.options.cmake])
        cost += timed(["ninja", "-C", self.plain, "-j", jobs])[0]
        return cost + self.run_ctest(self.plain, "-j", jobs), self.outcomes()

    def run_some(self, wanted: Callable[[str], bool], *more: str) -> Outcomes:
        tree = self.state / "tree" if self.options.one_tree else self.plain
        listing = output(["ctest", "--test-dir", tree, "-N", *self.options.ctest])
        # -I counts only the tests that the other arguments leave.
        names = re.findall(r"^ +Test +#\d+: (.*)", listing, re.M)
        numbers = [str(n) for n, name in enumerate(names, 1) if wanted(name)]
        self.run_ctest(tree, "-I", ",".join(["0,0,0", *numbers]), *more)
        return self.outcomes()

    def run_the_rest(self, ran: Outcomes) -> Outcomes:
        return ran | self.run_some(lambda name: name not in ran,
                                   "-j", self.options.one_tree)

    def settle(self, title: str, after: Outcomes, ran: Outcomes) -> Outcomes:
        """A test that only the check saw fail is flaky if it passes on a retry."""
        doubted = {name for name in after if not after[name] and ran.get(name, True)}
        if not doubted:
            return after
        again = self.run_some(doubted.__contains__, "--repeat", "until-pass:2")
        print(f"{title}: tried again {again}", file=sys.stderr)
        return after | again

    def run_ours(self) -> tuple[Cost, Optional[Outcomes]]:
        """Gives no outcomes if the version does not build."""
        cost, done = timed([
            BUILD / "bin" / "wright-retest", "-p", self.state.parent, self.source,
            "-j", self.options.jobs, f"-junit={self.report}",
            *(f"-ctest-arg={word}" for word in self.options.ctest),
            *self.options.retest, "--", *self.options.cmake])
        if done.returncode not in (0, 2) and "the build failed" not in done.stderr:
            sys.exit(done.stdout + done.stderr)
        return cost, None if done.returncode == 1 else self.outcomes()

    def compare(self, title: str, before: Outcomes, tally: Tally) -> Outcomes:
        ours, ran = self.run_ours()
        if ran is None:
            return before
        plain, after = ((Cost(), self.run_the_rest(ran)) if self.options.one_tree
                        else self.run_plain())
        after = self.settle(title, after, ran)
        changed = {name for name in after if before.get(name) != after[name]}
        missed = sorted(changed - set(ran))
        tally.versions += 1
        tally.tests += after
        tally.selected += ran
        tally.changed += len(changed)
        tally.missed += [f"{title}: {name}" for name in missed]
        tally.plain += plain
        tally.ours += ours
        print(f"{title}: ran {len(ran)} of {len(after)}, which take "
              f"{self.weigh(ran):.1f} of {self.weigh(after):.1f} s; {len(changed)} "
              f"changed, missed {missed}; {ours} against {plain}",
              file=sys.stderr, flush=True)
        return after

    def weigh(self, tests: Iterable[str]) -> float:
        return sum(self.seconds.get(name, 0) for name in tests)

    def mutants(self) -> Iterator[tuple[str, Path, bytes]]:
        """In a seeded order, from all the places where a mutation applies."""
        places = []
        paths = [p for glob in self.options.mutate for p in self.source.glob(glob)]
        for path in sorted(paths):
            text = path.read_text(encoding="latin-1")
            code = re.sub(r'(?s)/\*.*?\*/|//[^\n]*|"(\\.|[^"\n])*"',
                          lambda match: "_" * len(match[0]), text)
            places += [(path, text, match, new) for pattern, new in MUTATIONS
                       for match in re.finditer(pattern, code)]
        random.Random(1).shuffle(places)
        for path, text, match, new in places:
            line = text.count("\n", 0, match.start()) + 1
            yield (f"{path.name}:{line}", path,
                   (text[:match.start()] + new + text[match.end():]).encode("latin-1"))

    def try_commits(self) -> tuple[Tally, Outcomes]:
        commits = self.git("rev-list", "--first-parent", "--reverse",
                           f"-{self.options.commits + 1}", "HEAD").split()
        self.git("checkout", "-q", commits[0])
        tally, last = Tally(), self.compare("first run", {}, Tally())
        for commit in commits[1:]:
            self.git("checkout", "-qf", commit)
            last = self.compare(commit[:8], last, tally)
        return tally, last

    def time_own_work(self) -> None:
        """The least of a few runs. An edit is built beforehand, but its tests count."""
        def least(costs: list[Cost]) -> Cost:
            return Cost(min(c.wall for c in costs), min(c.cpu for c in costs))

        print(f"nothing changed: {least([self.run_ours()[0] for _ in range(5)])}")
        for title, path, _ in itertools.islice(self.mutants(), 1):
            original, costs = path.read_bytes(), []
            lines = original.splitlines(keepends=True)
            at = int(title.rpartition(":")[2]) - 1
            while at and not lines[at].rstrip().endswith(b"{"):
                at -= 1
            lines[at] += b"{ volatile int edited = 0; }\n"
            for text in b"".join(lines), original:
                path.write_bytes(text)
                output(["ninja", "-C", self.state / "tree", "-j", self.options.jobs])
                cost, ran = self.run_ours()
                costs.append(cost)
            print(f"after an edit at {title}: {least(costs)}, with {len(ran or {})} "
                  "tests", flush=True)

    def try_mutants(self, head: Outcomes) -> Tally:
        """Each starts from the head's history. Its build also undoes the one before."""
        tally, saved = Tally(), self.state.parent / "saved"
        shutil.copytree(self.state, saved,
                        ignore=shutil.ignore_patterns("tree", "build"))
        for title, path, text in self.mutants():
            if tally.versions == self.options.mutants:
                break
            original = path.read_bytes()
            path.write_bytes(text)
            self.compare(title, head, tally)
            path.write_bytes(original)
            shutil.copytree(saved, self.state, dirs_exist_ok=True)
        return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("checkout", type=Path)
    add("--mutate", action="append", default=[], help="a glob of sources")
    add("--cmake", action="append", default=[], help="an option for CMake")
    add("--ctest", action="append", default=[], help="an argument for CTest")
    add("--retest", action="append", default=[], help="an option for wright-retest")
    add("--commits", type=int, default=20)
    add("--mutants", type=int, default=30)
    add("--jobs", default="1")
    add("--one-tree", metavar="JOBS", help="run this many of the other tests at once")
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(parser.parse_args(), Path(scratch))
        commits, head = trial.try_commits()
        trial.time_own_work()
        mutants = trial.try_mutants(head)
    heading("Changes", "Versions", "Outcomes changed", "Missed", "Tests run",
            "Their time", "Of", "wright-retest", "Plain")
    for title, tally in ("commits", commits), ("mutants", mutants):
        if tally.versions:
            row(title, tally.versions, tally.changed, len(tally.missed),
                f"{len(tally.selected) / len(tally.tests):.0%}",
                f"{trial.weigh(tally.selected):.1f} s",
                f"{trial.weigh(tally.tests):.1f} s", tally.ours, tally.plain)
    sys.exit("\n".join(f"missed {m}" for m in commits.missed + mutants.missed) or 0)


if __name__ == "__main__":
    main()
