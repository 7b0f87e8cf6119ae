#!/usr/bin/env python3
"""Times `cover` on a machine with three counters, beside xstate's shortest paths.

xstate is used if NODE_PATH names a node_modules folder with it: `npm install xstate`.
"""

import os
import tempfile
from pathlib import Path

from harness import ROOT, WRIGHTC, heading, measure, row

MOST = 20


def counters() -> str:
    lines = ["@startuml", "[*] --> counting : / a = 0; b = 0; c = 0"]
    lines += [f"counting --> counting : {n} [{n} < {MOST}] / {n}++" for n in "abc"]
    full = " && ".join(f"{n} == {MOST}" for n in "abc")
    return "\n".join([*lines, f"counting --> done : finish [{full}]", "@enduml\n"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "counters.puml")
        model.write_text(counters())
        heading("Tool", "CPU", "Ratio")
        ours = measure([WRIGHTC, model, "-passes=cover<transitions>"]).cpu
        row("`cover<transitions>`", f"{ours:.3f} s", "1")
        if "NODE_PATH" in os.environ:
            peer = ROOT / "utils/bench/xstate_counters.cjs"
            theirs = measure(["node", peer, str(MOST)], 1).cpu
            row("xstate", f"{theirs:.1f} s", f"{theirs / ours:.0f}")


if __name__ == "__main__":
    main()
