#!/usr/bin/env python3
"""Mutates the example implementation, and checks `select` against retest-all.

Fails if a test that fails was not selected, or if a change of layout selects
one. Needs clang++, lld, llvm-cov, llvm-profdata and GoogleTest, and for --gcov
also g++ and lcov.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Dict, List, Set

from code_mutants import LIBRARY, Mutant, all_mutants, with_hooks
from harness import BUILD, ROOT, WRIGHTC, heading, output, row

EXAMPLES = ROOT / "docs" / "examples"
UNITS = LIBRARY + ["OrdersTest.cpp", "UnitTests.cpp"]
GTEST = ["-lgtest", "-lgtest_main"]
STANDARD = ["deque", "functional", "map", "set", "string", "vector"]
PROFILE = ["-fprofile-instr-generate", "-fcoverage-mapping"]


class Project:
    """The example in the current folder. Each build has a folder of its own."""

    def __init__(self, llvm: str, gcov: bool, optimised: bool) -> None:
        self.llvm, self.gcov = llvm, gcov
        self.flags = {"O0": ["-O0", *PROFILE]}
        if optimised:
            self.flags["O2"] = ["-O2"]
        Path("std.h").write_text("".join(f"#include <{name}>\n" for name in STANDARD))
        for level, flags in self.flags.items():
            output([f"clang++{llvm}", "-std=c++17", "-g", *flags, "-c",
                    "-xc++-header", "std.h", "-o", f"{level}.pch"])
        self.sources = with_hooks({
            file.name: file.read_text() for file in (EXAMPLES / "orders").iterdir()})
        for name, text in self.sources.items():
            Path(name).write_text(text)
        output([WRIGHTC, EXAMPLES / "orders.wrt", "-passes=cover",
                "-mapping=mapping.yaml", "-emit=gtest", "-o", "OrdersTest.cpp"])
        self.build("old", UNITS)
        self.tests = []
        for line in output(["old/tests", "--gtest_list_tests"]).splitlines():
            if not line.startswith(" "):
                suite = line
            else:
                self.tests.append(suite + line.split()[0])
        self.record_with_llvm_cov()
        if gcov:
            self.record_with_gcov()

    def build(self, folder: str, units: List[str]) -> None:
        """Compiles `units`, takes the rest from "old", and extracts the graphs."""
        clang = [f"clang++{self.llvm}", "-w"]
        os.makedirs(folder, exist_ok=True)
        where = {unit: f"{folder if unit in units else 'old'}/{unit}" for unit in UNITS}
        for level, flags in self.flags.items():
            for unit in units:
                output([*clang, "-std=c++17", "-g", *flags, "-MMD", "-c", "-emit-llvm",
                        "-include-pch", f"{level}.pch", unit,
                        "-o", f"{where[unit]}.{level}.bc"])
            output([BUILD / "bin" / "wright-extract", "cfg", "-j1", "-o",
                    f"{folder}/{level}.cfg",
                    *(f"{path}.{level}.bc" for path in where.values())])
        for unit in units:
            output([*clang, "-c", f"{where[unit]}.O0.bc", "-o", f"{where[unit]}.o"])
        output([*clang, f"-fuse-ld=lld{self.llvm}", PROFILE[0], "-o", f"{folder}/tests",
                *(f"{path}.o" for path in where.values()), *GTEST])

    @staticmethod
    def passes(program: str, test: str, profile: str = os.devnull) -> bool:
        try:
            return subprocess.run(
                [program, f"--gtest_filter={test}"], capture_output=True, timeout=5,
                env={**os.environ, "LLVM_PROFILE_FILE": profile}).returncode == 0
        except subprocess.TimeoutExpired:
            return False

    def record_with_llvm_cov(self) -> None:
        os.mkdir("llvm-cov")
        self.ran: Dict[str, Set[str]] = defaultdict(set)
        for test in self.tests:
            assert self.passes("old/tests", test, "run.profraw"), test
            output([f"llvm-profdata{self.llvm}", "merge", "run.profraw", "-o", "run"])
            text = output([f"llvm-cov{self.llvm}", "export", "-format=lcov",
                           "-instr-profile=run", "old/tests"])
            Path(f"llvm-cov/{test}.info").write_text(text)
            for record in text.split("SF:")[1:]:
                if re.search(r"^DA:\d+,[1-9]", record, re.MULTILINE):
                    self.ran[Path(record.split("\n")[0]).name].add(test)
        # The same graph with nothing to tell the parts of a function apart.
        Path("old/functions.cfg").write_text(re.sub(
            r"^(  [1-9].*) lines=\S+", r"\1", Path("old/O0.cfg").read_text(),
            flags=re.MULTILINE))

    def record_with_gcov(self) -> None:
        os.mkdir("gcov")
        output(["g++", "-std=c++17", "--coverage", *UNITS, *GTEST, "-o", "gcov/tests"])
        for test in self.tests:
            output(["lcov", "-q", "-z", "-d", "gcov"])
            assert self.passes("gcov/tests", test), test
            name = re.sub(r"\W", "_", test)
            output(["lcov", "-q", "-c", "-d", "gcov", "-b", ".", "--no-external",
                    "-t", name, "-o", f"gcov/{name}.info"])

    def dependents(self, file: str) -> List[str]:
        return [unit for unit in UNITS
                if file in Path(f"old/{unit}.O0.d").read_text().split()]

    @staticmethod
    def select(new: str, old: str, history: str) -> Set[str]:
        result = json.loads(output([
            WRIGHTC, f"new/{new}.cfg", f"-baseline=old/{old}.cfg", history,
            "-passes=select", "-emit=json"]))["results"][0]
        return {t["id"] for t in result["tests"] if t["status"] == "retest"}

    def try_out(self, mutant: Mutant) -> Dict[str, Set[str]]:
        """The tests that fail, and those that each method selects."""
        units = self.dependents(mutant.file)
        Path(mutant.file).write_text(mutant.text)
        try:
            self.build("new", units)
        finally:
            Path(mutant.file).write_text(self.sources[mutant.file])
        sets = {"fail": {t for t in self.tests if not self.passes("new/tests", t)},
                "select": self.select("O0", "O0", "llvm-cov")}
        if self.gcov:
            sets["with gcov"] = self.select("O0", "O0", "gcov")
        if "O2" in self.flags:
            sets["at -O2"] = self.select("O2", "O2", "llvm-cov")
        sets["by function"] = self.select("O0", "functions", "llvm-cov")
        sets["by file"] = set().union(*(self.ran[f] for f in [mutant.file, *units]))
        return sets


def sample(mutants: List[Mutant], project: Project, seed: int) -> List[Mutant]:
    """One of each kind, among those that are quickest to build."""
    random.Random(seed).shuffle(mutants)
    mutants.sort(key=lambda mutant: -len(project.dependents(mutant.file)))
    return list({mutant.kind: mutant for mutant in mutants}.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, metavar="SEED",
                        help="try one mutant of each kind")
    parser.add_argument("--gcov", action="store_true",
                        help="also select with coverage from GCC")
    parser.add_argument("--optimised", action="store_true",
                        help="also select with IR from -O2")
    parser.add_argument("--llvm", default="-19" if shutil.which("clang++-19") else "",
                        metavar="SUFFIX", help="as in clang++-14")
    options = parser.parse_args()
    totals: Dict[str, Counter[str]] = defaultdict(Counter)
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        project = Project(options.llvm, options.gcov, options.optimised)
        mutants = all_mutants(project.sources)
        if options.sample is not None:
            mutants = sample(mutants, project, options.sample)
        for mutant in mutants:
            print(mutant.description, file=sys.stderr, flush=True)
            sets = project.try_out(mutant)
            for method, chosen in sets.items():
                if not method.startswith("by ") and sets["fail"] - chosen:
                    faults.append(f"{method} missed {sorted(sets['fail'] - chosen)} "
                                  f"after {mutant.description}")
            if mutant.kind == "no change" and sets["select"]:
                faults.append(f"tests were selected after {mutant.description}")
            for kind in [mutant.kind] + ["all changes"] * (mutant.kind != "no change"):
                totals[kind].update({method: len(s) for method, s in sets.items()},
                                    mutants=1, killed=bool(sets["fail"]))

    print(f"{len(project.tests)} tests; shares are of all tests times all mutants")
    heading("kind", "mutants", "killed", *sets)
    for kind in sorted(totals, key=lambda kind: kind == "all changes"):
        counts = totals[kind]
        runs = counts["mutants"] * len(project.tests)
        row(kind, counts["mutants"], counts["killed"],
            *(f"{counts[method] / runs:.0%}" for method in sets))
    print("\n" + ("\n".join(faults) or "every test that failed was selected"))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
