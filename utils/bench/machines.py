#!/usr/bin/env python3
"""Times `cover` on a machine with three counters, beside xstate's shortest paths.

xstate is used if NODE_PATH names a node_modules folder with it: `npm install xstate`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, WRIGHTC, Command, heading, row

MOST = 20
RUNS = 10


def counters() -> str:
    lines = ["@startuml", "[*] --> counting : / a = 0; b = 0; c = 0"]
    lines += [f"counting --> counting : {n} [{n} < {MOST}] / {n}++" for n in "abc"]
    full = " && ".join(f"{n} == {MOST}" for n in "abc")
    return "\n".join([*lines, f"counting --> done : finish [{full}]", "@enduml\n"])


def cpu_of(command: Command) -> float:
    """Starts it directly, since GNU time would add a fifth to our run."""
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{command[0]} exited with {child.returncode}")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "counters.puml")
        model.write_text(counters())
        tools: dict[str, Command] = {
            "`cover<transitions>`": [WRIGHTC, model, "-passes=cover<transitions>"]}
        if "NODE_PATH" in os.environ:
            peer = ROOT / "utils/bench/xstate_counters.cjs"
            tools["xstate"] = ["node", peer, str(MOST)]
        rounds = [[cpu_of(command) for command in tools.values()] for _ in range(RUNS)]
    best = [min(times) for times in zip(*rounds)]
    heading("Tool", "CPU", "Ratio")
    for name, time in zip(tools, best):
        row(name, f"{time:.4f} s", f"{time / best[0]:.0f}")


if __name__ == "__main__":
    main()
