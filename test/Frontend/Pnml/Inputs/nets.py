"""Writes a wide net, or holds wrightc to a plain search on random ones."""

import json
import random
import re
import subprocess
import sys

# No bounded net of these sizes comes near it.
ENDLESS = 3000


def spell(tokens, transitions, finals):
    """A transition is a list of (place, kind, weight)."""
    text = '<pnml><net id="n">'
    for p, count in enumerate(tokens):
        text += f'<place id="p{p}"><initialMarking><text>{count}</text>'
        text += "</initialMarking></place>"
    for name, arcs in transitions.items():
        text += f'<transition id="{name}"/>'
        for p, kind, weight in arcs:
            ends = (name, f"p{p}") if kind == "out" else (f"p{p}", name)
            text += '<arc source="%s" target="%s">' % ends
            text += f"<inscription><text>{weight}</text></inscription>"
            text += "" if kind in ("in", "out") else f'<type value="{kind}"/>'
            text += "</arc>"
    text += "<finalmarkings>"
    for final in finals:
        places = (f'<place idref="p{p}">{n}</place>' for p, n in enumerate(final))
        text += f"<marking>{''.join(places)}</marking>"
    return text + "</finalmarkings></net></pnml>"


def fire(marking, arcs):
    after = list(marking)
    for p, kind, weight in arcs:
        after[p] -= weight if kind == "in" else 0
        if after[p] < 0 or (kind == "inhibitor" and marking[p] >= weight):
            return None
    for p, kind, _ in arcs:
        after[p] *= kind != "reset"
    for p, kind, weight in arcs:
        after[p] += weight if kind == "out" else 0
    return tuple(after)


def search(tokens, transitions):
    """The markings and the dead ones; only the first if there are too many."""
    found, dead = [tuple(tokens)], set()
    seen = set(found)
    for marking in found:
        following = {fire(marking, arcs) for arcs in transitions.values()} - {None}
        if not following:
            dead.add(marking)
        found += sorted(following - seen)
        seen |= following
        if len(found) > ENDLESS:
            return found, None
    return found, dead


def compare(seed):
    pick = random.Random(seed)
    tokens = [pick.choice((0, 0, 1, 1, 2, 5)) for _ in range(pick.randint(2, 5))]
    kinds = ["in", "out"] * 5 + ["inhibitor", "reset"] * (seed % 3 == 0)
    transitions = {
        f"t{t}": [
            (pick.randrange(len(tokens)), kind, pick.choice((1, 1, 1, 2, 3)))
            for kind in ["in", "out"] + pick.choices(kinds, k=pick.randint(0, 2))
        ]
        for t in range(pick.randint(1, 5))
    }
    markings, dead = search(tokens, transitions)
    if dead is None and seed % 3 == 0:
        return "skipped"  # With such arcs, only the limit on tokens may tell.
    finals = pick.sample(sorted(dead or ()), min(len(dead or ()), seed % 4))
    run = subprocess.run(
        ["wrightc", "-x", "pnml", "-", "-passes=lts<count>,check<test=deadlock>"]
        + ["-emit=json"],
        input=spell(tokens, transitions, finals),
        capture_output=True,
        text=True,
    )
    if dead is None:
        place = re.search(r"is unbounded: place 'p(\d)'", run.stderr)
        assert run.returncode == 3 and place, (seed, run.stderr)
        grown = max(marking[int(place[1])] for marking in markings)
        assert grown > tokens[int(place[1])], seed
        return "unbounded"
    count, check = json.loads(run.stdout)["results"]
    assert count["states"] == len(markings) + min(len(finals), 2), seed
    assert (check["verdict"] == "fail") == bool(dead - set(finals)), seed
    return check["verdict"]


if sys.argv[1] == "wide":
    n = 60
    steps = {f"t{i}": [(1 + i, "in", 1), (1 + n + i, "out", 1)] for i in range(n)}
    steps["fork"] = [(0, "in", 1)] + [(1 + i, "out", 1) for i in range(n)]
    steps["join"] = [(0, "out", 1)] + [(1 + n + i, "in", 1) for i in range(n)]
    print(spell([1] + [0] * 2 * n, steps, []))
else:
    outcomes = [compare(seed) for seed in range(90)]
    assert all(outcomes.count(what) > 5 for what in ("pass", "fail", "unbounded"))
