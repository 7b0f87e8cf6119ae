"""Holds what `check` reads off the shape of a chart to a search of its flat machine."""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path


def chart(seed):
    pick = random.Random(seed)
    names = []

    def grow(depth, parent):
        name = f"s{len(names)}"
        names.append(name)
        kind = pick.choice(["state", "state", "parallel"]) if depth else "state"
        if parent == "state" and pick.random() < 0.1:
            return name, "final", []
        wide = depth and (kind == "parallel" or pick.random() < 0.3)
        return name, kind, [grow(depth - 1, kind) for _ in range(2 if wide else 0)]

    def raising():
        return f'<raise event="own{pick.randrange(2)}"/>' * (pick.random() < 0.1)

    def write(name, kind, children):
        body = f"<onentry>{raising()}</onentry><onexit>{raising()}</onexit>"
        for _ in range(0 if kind == "final" else pick.choice([0, 1, 1, 1, 2])):
            event = pick.choice(["a", "b", "a", "b", "c", "own0", "own1", "done", ""])
            body += ("<transition" + f' event="{event}"' * bool(event)
                     + f' target="{pick.choice(names)}"' * (pick.random() < 0.9)
                     + f">{raising()}</transition>")
        body += "".join(write(*child) for child in children)
        return f'<{kind} id="{name}">{body}</{kind}>\n'

    top = [grow(2, "state") for _ in range(2)]
    return ('<scxml xmlns="http://www.w3.org/2005/07/scxml">'
            + "".join(write(*state) for state in top) + "</scxml>")


def verdicts(passes):
    done = subprocess.run(["wrightc", "chart.scxml", f"-passes={passes}", "-emit=json"],
                          capture_output=True, text=True)
    if done.returncode not in (0, 2):
        return None
    rows = json.loads(done.stdout)["results"][-1]["checks"]
    # The flat machine also takes from outside what the chart raises for itself.
    if any("own" in event for event in rows[1]["trace"]):
        return None
    return [(row["test"], row["verdict"]) for row in rows]


counts = Counter()
for seed in range(int(sys.argv[1])):
    Path("chart.scxml").write_text(chart(seed))
    # `minimize` leaves only the graph.
    check = "check<deadlock;livelock>"
    if flat := verdicts("flatten<limit=20000>,minimize<strong>," + check):
        assert verdicts(check) in (flat, None), seed
        counts.update(flat)
print(counts)
assert len(counts) == 4
