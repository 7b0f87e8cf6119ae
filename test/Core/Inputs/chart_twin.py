"""Holds the scripts and verdicts of `cover` to a naive SCXML interpreter."""

import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).parents[3] / "utils" / "bench"))
import charts  # noqa: E402


class Twin:
    """A state is (active ids, variables, timers), and never changes."""

    def __init__(self, text):
        self.root = ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", text))
        self.parent = {c: p for p in self.root.iter() for c in p}
        self.order = [e for e in self.root.iter() if e.tag in ("state", "parallel")]
        self.named = {e.get("id"): e for e in self.order}
        self.fired = set()

    def above(self, e):
        return [self.parent[e]] + self.above(self.parent[e]) if e in self.parent else []

    def inner(self, e):
        return [c for c in e if c.tag in ("state", "parallel")]

    def value(self, text):
        text = re.sub(r"!(?!=)", " not ", text)
        text = text.replace("&&", " and ").replace("||", " or ")
        names = {"In": lambda s: self.named[s] in self.active, "n": self.n, **self.data}
        return eval(text.replace("_event.data.n", "n").strip(), names)

    def run(self, block):
        for e in block:
            if e.tag == "assign":
                self.data[e.get("location")] = self.value(e.get("expr"))
            elif e.tag == "raise":
                self.queue.append(e.get("event"))
            elif e.tag == "send":
                self.timers.append((int(e.get("delay")[:-1]) * 1000, e.get("id")))
                self.timers.sort(key=lambda t: t[0])
            elif e.tag == "cancel":
                self.timers = [t for t in self.timers if t[1] != e.get("sendid")]
            elif e.tag == "if":
                cut = list(e).index(e.find("else"))
                self.run(e[:cut] if self.value(e.get("cond")) else e[cut:])

    def enter_below(self, outer, target):
        path = [target] + self.above(target) if target is not None else []
        inner = self.inner(outer)
        for e in inner if outer.tag == "parallel" else (
                [c for c in inner if c in path] or inner[:1]):
            self.active.add(e)
            for block in e.findall("onentry"):
                self.run(block)
            self.enter_below(e, target)

    def domain(self, t):
        target = self.named[t.get("target")]
        return next(a for a in self.above(self.parent[t])
                    if a.tag != "parallel" and a in self.above(target))

    def exits(self, t):
        return {e for e in self.active
                if t.get("target") and self.domain(t) in self.above(e)}

    def handle(self, event):
        chosen = []
        for leaf in [e for e in self.order if e in self.active and not self.inner(e)]:
            ways = [t for e in [leaf] + self.above(leaf)
                    for t in e.findall("transition") if t.get("event") == event]
            t = next((t for t in ways if self.value(t.get("cond", "True"))), None)
            rivals = [u for u in chosen
                      if t is not None and self.exits(u) & self.exits(t)]
            if t is not None and t not in chosen and all(
                    self.parent[u] in self.above(self.parent[t]) for u in rivals):
                chosen = [u for u in chosen if u not in rivals] + [t]
        leaving = set().union(*map(self.exits, chosen))
        for e in [e for e in reversed(self.order) if e in leaving]:
            for block in e.findall("onexit"):
                self.run(block)
            self.active.remove(e)
        for t in [t for t in self.root.iter() if t in chosen]:
            self.fired.add(t)
            self.run(t)
        for t in chosen:
            if t.get("target"):
                self.enter_below(self.domain(t), self.named[t.get("target")])
        if self.queue:
            self.handle(self.queue.pop(0))

    def step(self, state, event=None, n=0, wait=0):
        self.active, self.data = set(state[0]), dict(state[1])
        self.timers, self.queue, self.n = list(state[2]), [], n
        if not self.active:
            self.enter_below(self.root, None)
        if event:
            self.handle(event)
        while self.timers and self.timers[0][0] <= wait:
            (due, name), *rest = self.timers
            wait -= due
            self.timers = [(left - due, other) for left, other in rest]
            self.handle(name)
        return (frozenset(self.active), tuple(self.data.items()),
                tuple((left - wait, name) for left, name in self.timers))


START = (frozenset(), (("a", 0), ("b", 1), ("flag", False)), ())


def check(seed):
    text = charts.Chart(seed).text()
    Path("chart.scxml").write_text(text)
    command = ["wrightc", "chart.scxml", "-passes=cover<transitions>", "-emit=json"]
    done = subprocess.run(command, capture_output=True, text=True)
    result = json.loads(done.stdout)["results"][0]
    twin = Twin(text)
    for test in result["tests"]:
        state = START
        for step in test["script"]:
            state = twin.step(state, step["event"], step.get("data", {}).get("n", 0),
                              step.get("wait", 0))
            leaves = [e.get("id") for e in twin.order
                      if e in state[0] and not twin.inner(e)]
            assert leaves == step["states"], (seed, step)
            assert dict(state[1]) == step["variables"], (seed, step)
    tested = set(twin.fired)
    assert len(tested) == result["covered"], seed

    seen, work = set(), [twin.step(START)]
    while work and result["covered"] < len(result["obligations"]):
        state = work.pop()
        if state not in seen:
            seen.add(state)
            work += [twin.step(state, e, n) for e in charts.EVENTS for n in range(5)]
            work.append(twin.step(state, wait=1000))
    assert len(twin.fired - tested) <= result["unknown"], seed
    return len(twin.fired - tested), result["infeasible"], result["unknown"]


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]))
    missed, infeasible, unknown = map(sum, zip(*map(check, seeds)))
    print(f"{infeasible} infeasible, {unknown} unknown, of which {missed} can fire")
    assert infeasible and not missed
