"""Holds the verdicts of `mutate` to faults that are made in a chart's text."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from chart_twin import START, Twin, charts

MOVES = [(e, n, 0) for e in charts.EVENTS for n in range(5)] + [(None, 0, 1000)]


def shown(state):
    return {e.get("id") for e in state[0]}, state[1]


def fails(right, wrong, moves):
    one = other = START
    for move in moves:
        one, other = right.step(one, *move), wrong.step(other, *move)
        if shown(one) != shown(other):
            return True
    return False


def differ(right, wrong):
    # An event that the chart never raises comes from outside.
    moves = MOVES + [("own", 0, 0)] * (right.root.find(".//raise") is None)
    seen, work = set(), [(right.step(START), wrong.step(START))]
    while work:
        one, other = pair = work.pop()
        if shown(one) != shown(other):
            return True
        if pair not in seen:
            seen.add(pair)
            work += [(right.step(one, *m), wrong.step(other, *m)) for m in moves]
    return False


def seeded(fault, line):
    """The line with the fault, for the kinds that its description tells in full."""
    if fault["description"].endswith(" is missing"):
        return ""
    if found := re.search(r" leads to (\w+), not (\w+)", fault["description"]):
        return line.replace(f'target="{found[2]}"', f'target="{found[1]}"')
    if fault["kind"] == "dropped action" and line.count("<assign") == 1 and re.match(
            r"'\w+ = .* is left out on e\d", fault["description"]):
        return re.sub(r'<assign location="\w+" expr="[^"]*"/>', "", line)
    if found := re.match(r"([^']*) is not tested", fault["description"]):
        if not re.search(r"&amp;|\|\||!|_event", line.split(">")[0]):
            return re.sub(r'^(<transition event="\w+") cond="[^"]*"', r"\1", line)
    return None


def check(seed):
    text = charts.Chart(seed).text()
    Path("chart.scxml").write_text(text)
    # The low limit has proofs decide what a search of both machines would.
    passes = "-passes=cover<transitions>,mutate<limit=2000>"
    done = subprocess.run(["wrightc", "chart.scxml", passes, "-emit=json"],
                          capture_output=True, text=True)
    suite, score = json.loads(done.stdout)["results"]
    tests = {test["id"]: [(s["event"], s.get("data", {}).get("n", 0), s.get("wait", 0))
                          for s in test["script"]] for test in suite["tests"]}
    right = Twin(text)
    for fault in score["faults"]:
        lines = text.split("\n")
        place = int(re.search(r"(\d+):\d+$", fault["at"])[1]) - 1
        lines[place] = seeded(fault, lines[place])
        if lines[place] is None or fault["status"] == "unknown":
            continue
        wrong = Twin("\n".join(lines))
        if fault["status"] == "caught":
            assert fails(right, wrong, tests[fault["test"]]), (seed, fault)
        else:
            can_show = fault["status"] == "survived"
            assert differ(right, wrong) == can_show, (seed, fault)
        yield fault["status"]


counts = Counter(status for seed in range(int(sys.argv[1])) for status in check(seed))
print(counts)
assert len(counts) == 3
