"""Checks selection against what really ran, for a change in each basic block.

usage: every_block.py SOURCE TESTS LEVEL llvm-cov|gcov

SOURCE takes the number of a test as its argument. A build that logs each block
tells which tests enter it; a call added to that block must select them all.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

source, count, level, tool = sys.argv[1:]
tests = [str(number) for number in range(int(count))]
llvm = os.environ.get("LLVM_SUFFIX", "-19")
clang = [f"clang++{llvm}", "-std=c++17", "-w"]


def run(*command, **env):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, **env}).stdout


if tool == "gcov":
    run("g++", "-std=c++17", "-w", "--coverage", source, "-o", "counted")
else:
    run(*clang, "-fprofile-instr-generate", "-fcoverage-mapping", source,
        "-o", "counted")
for test in tests:
    for stale in Path().glob("*.gcda"):
        stale.unlink()
    run("./counted", test, LLVM_PROFILE_FILE="run.profraw")
    if tool == "gcov":
        run("lcov", "-q", "-c", "-d", ".", "-o", f"{test}.info")
    else:
        run(f"llvm-profdata{llvm}", "merge", "run.profraw", "-o", "run.profdata")
        Path(f"{test}.info").write_text(
            run(f"llvm-cov{llvm}", "export", "-format=lcov", "counted",
                "-instr-profile=run.profdata"))

lines = run(*clang, "-g", level, "-S", "-emit-llvm", source, "-o", "-").split("\n")
starts = []
for i, line in enumerate(lines):
    if re.match(r"[\w.]+:|define ", line) and not re.match(r"[\w.]+:", lines[i + 1]):
        i += 1
        while re.search(r"= (phi|landingpad) |^ {10}(cleanup|catch|filter)", lines[i]):
            i += 1
        starts.append(i)


def marked(blocks):
    text = list(lines)
    for i in blocks:
        text[i] = f"  call void @mark(i32 {i})\n{text[i]}"
    return "\n".join(text) + "declare void @mark(i32)\n"


Path("marked.ll").write_text(marked(starts))
Path("mark.cpp").write_text(
    '#include <stdio.h>\nextern "C" void mark(int i) { printf("@%d\\n", i); }')
run(*clang, "marked.ll", "mark.cpp", "-o", "marked")
entered = {test: set(map(int, re.findall(r"@(\d+)", run("./marked", test))))
           for test in tests}

Path("old.ll").write_text(marked([]))
run("wright-extract", "cfg", "old.ll", "-o", "old.cfg")
needed = chosen = 0
for i in starts:
    Path("new.ll").write_text(marked([i]))
    run("wright-extract", "cfg", "-j1", "new.ll", "-o", "new.cfg")
    rows = json.loads(run("wrightc", "new.cfg", "-baseline=old.cfg", "-passes=select",
                          *(f"{test}.info" for test in tests), "-emit=json"))
    selected = {row["id"] for row in rows["results"][0]["tests"]
                if row["status"] == "retest"}
    must = {test for test in tests if i in entered[test]}
    if must - selected:
        print(f"missed {sorted(must - selected)} at line {i + 1} of old.ll")
    needed += len(must)
    chosen += len(selected)
print(f"{len(starts)} blocks: {needed} needed, {chosen} selected, "
      f"of {len(starts) * len(tests)}")
assert 0 < needed and chosen < len(starts) * len(tests) / 2
