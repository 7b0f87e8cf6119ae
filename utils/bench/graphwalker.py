#!/usr/bin/env python3
"""Counts the steps that cover every edge of GraphWalker models: those of our suite,
and those of a random walk, as in GraphWalker's `random(edge_coverage(100))`.

    utils/bench/graphwalker.py MODEL.json...

The walk reads the files by itself, and Node.js evaluates their guards and actions.
It counts edges only, starts again at a dead end, and stops once it has taken each
edge that is not blocked. The figure is the median over 11 seeds.
"""

import json
import statistics
import sys
from pathlib import Path

from harness import WRIGHTC, heading, measure, output, row

WALKER = Path(__file__).with_name("random_walk.cjs")


def main() -> None:
    heading("Model", "Edges", "Our tests", "Our steps", "Our CPU time", "Random walk",
            "Ratio")
    for model in map(Path, sys.argv[1:]):
        command = [str(WRIGHTC), str(model), "-passes=atc"]
        tests = json.loads(output([*command, "-emit=suite"]))["tests"]
        ours = sum(len(test["events"]) for test in tests)
        walks = json.loads(output(["node", WALKER, model, "11"]))
        theirs = statistics.median(walks["steps"])
        bound = "" if theirs < walks["limit"] else "over "
        row(model.name, walks["edges"], len(tests), f"{ours:,}",
            f"{measure(command).cpu:.2f} s", f"{bound}{theirs:,}",
            f"{bound}{theirs / ours:.1f}")


if __name__ == "__main__":
    main()
