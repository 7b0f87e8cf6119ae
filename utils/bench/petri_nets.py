#!/usr/bin/env python3
"""Holds wrightc to the answers of the Model Checking Contest.

usage: petri_nets.py NETS ORACLES

NETS has a NAME.pnml for each net. ORACLES has the contest's answers as
github.com/yanntm/pnmcc-models-2021 keeps them: NAME-SS.out with the number of
states, and NAME-RD.out with whether a deadlock can be reached.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Optional

from harness import WRIGHTC, heading, row


def published(path: Path, pattern: str) -> Optional[str]:
    found = re.search(pattern, path.read_text()) if path.exists() else None
    return found[1] if found else None


def result(net: Path, passes: str) -> Any:
    run = subprocess.run(
        [WRIGHTC, net, f"-passes={passes}", "-emit=json"], capture_output=True
    )
    return json.loads(run.stdout)["results"][0] if run.returncode in (0, 2) else {}


def main(nets: Path, oracles: Path) -> bool:
    heading("Net", "States", "Published", "Deadlock", "Published")
    agree = []
    for net in sorted(nets.glob("*.pnml")):
        states = published(oracles / f"{net.stem}-SS.out", r"SPACE STATES (\d+)")
        dead = published(oracles / f"{net.stem}-RD.out", r"FORMULA \S+ (TRUE|FALSE)")
        if states and dead:
            ours = str(result(net, "lts<count>").get("states"))
            verdict = result(net, "check<test=deadlock>").get("verdict")
            stuck = {"fail": "TRUE", "pass": "FALSE"}.get(verdict, "unknown")
            row(net.stem, ours, states, stuck, dead)
            agree.append((ours, stuck) == (states, dead))
    print(f"\n{sum(agree)} of {len(agree)} nets agree")
    return bool(agree) and all(agree)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1]), Path(sys.argv[2])))
