#!/usr/bin/env python3
"""Holds `learn` and `conform` to their promises on random systems.

    random_systems.py FIRST-SEED COUNT

Files are written to the current folder, and those of a failing seed are left there.
"""

import itertools
import json
import random
import subprocess
import sys
from pathlib import Path

import spans as formats


def wrightc(*words, allowed=(0,)):
    done = subprocess.run(["wrightc", *words], capture_output=True, text=True)
    assert done.returncode in allowed, f"{words}:\n{done.stdout[-3000:]}{done.stderr}"
    return done.stdout


def verdicts(model, spans, *more):
    Path("in.jsonl").write_text(formats.otlp_lines(spans))
    report = json.loads(wrightc(model, "in.jsonl", "-passes=conform", "-emit=json",
                                *more, allowed=(0, 2)))
    rows = {int(row["name"], 16): row for row in report["results"][0]["traces"]}
    return [rows[number] for number in sorted(rows)]


class System:
    """Handlers that call any operation, so also in circles, and may fail."""

    def __init__(self, rng):
        self.rng, self.spans, self.ids = rng, [], itertools.count(1)
        self.operations = [(f"s{rng.randrange(3)}", f"Op{n}") for n in range(5)]
        self.handlers = [self.tree(2) for _ in self.operations]

    def tree(self, depth):
        rng = self.rng
        if depth and rng.random() < 0.8:
            form = rng.choice(["sequence"] * 3 + "choice parallel loop maybe".split())
            return form, [self.tree(depth - 1) for _ in range(rng.randint(2, 3))]
        return rng.choice(["call", "call", "retry", "query", "step", "send"]), \
            rng.randrange(5)

    def add(self, parent, service, kind, start, name, tags=()):
        own = next(self.ids)
        self.spans.append(formats.span(self.trace, own, parent, service, kind, start,
                                       start, name, False, tags))
        return own, self.spans[-1]

    def serve(self, number, parent, kind, now, depth):
        service, name = self.operations[number]
        own, span = self.add(parent, service, kind, now, name)
        if depth:
            handler = self.handlers[number]
            now, span["failed"] = self.run(handler, own, service, now, depth)
        span["end"] = formats.EPOCH + now + 3
        return now + 4, span["failed"]

    def run(self, tree, parent, service, now, depth):
        """Returns when it ended, and whether the handler gives up."""
        rng, (form, parts) = self.rng, tree
        now += rng.randint(0, 9)
        if form == "parallel":
            ends = [self.run(part, parent, service, now, depth) for part in parts]
            return max(end for end, _ in ends), any(failed for _, failed in ends)
        if isinstance(parts, list):
            for part in {"sequence": parts, "choice": [rng.choice(parts)],
                         "loop": parts[:2] * rng.randint(1, 3),
                         "maybe": parts * rng.randint(0, 1)}[form]:
                now, failed = self.run(part, parent, service, now, depth)
                if failed:
                    return now, True
            return now, False
        kind = {"step": "-", "send": "producer"}.get(form, "client")
        name = f"Op{parts}" if form in ("call", "retry") else f"{form}{parts}"
        own, span = self.add(parent, service, kind, now, name,
                             {"db.system": "sql"} if form == "query" else {})
        now += rng.randint(0, 9)
        if form == "send":
            self.serve(parts, own, "consumer", now, depth - 1)
        elif form in ("call", "retry"):
            now, span["failed"] = self.serve(parts, own, "server", now, depth - 1)
        span["failed"] |= kind == "client" and rng.random() < 0.1
        span["end"] = formats.EPOCH + now
        if span["failed"] and form == "retry" and rng.random() < 0.7:
            return self.run(tree, parent, service, now, depth)
        return now, span["failed"] and parts % 2 == 0

    def traces(self, count):
        for self.trace in range(1, count + 1):
            self.serve(self.rng.randrange(2), 0, "server", 0, 2)
        return self.spans


def check_learning(rng):
    spans = System(rng).traces(30)
    if rng.random() < 0.5:
        spans = [s for s in spans if not s["parent"] or rng.random() > 0.02]
    Path("all.jsonl").write_text(formats.otlp_lines(spans))
    text = wrightc("all.jsonl", "-passes=learn")
    Path("learned.wrt").write_text(text)
    # A few tangles of queues and callbacks are too large to decide this quickly.
    report = wrightc("learned.wrt", "-passes=check<limit=3000>", allowed=(0, 3))
    print("checked" if " 0 unknown" in report else "undecided")
    for row in verdicts("learned.wrt", spans):
        assert row["verdict"] in ("pass", "incomplete"), row

    # Neither the order, nor the format, nor a service's clock may matter.
    skew = {s["service"]: rng.randint(-9999, 9999) for s in spans}
    moved = [{**s, "start": s["start"] + skew[s["service"]],
              "end": s["end"] + skew[s["service"]]} for s in spans]
    rng.shuffle(moved)
    Path("a.json").write_text(json.dumps(formats.jaeger(moved[::2])))
    Path("b.json").write_text(json.dumps(formats.zipkin(moved[1::2])))
    assert wrightc("b.json", "a.json", "-passes=learn") == text


def check_order(rng):
    """A handler of sequences and parallels, against the pairs that it orders."""
    ports, ordered = [f"P{n}" for n in range(rng.randint(2, 5))], set()

    def process(own):
        if len(own) == 1:
            return "_{0}.call -> ({0}.ok [] {0}.err)".format(own[0])
        cut, operator = rng.randrange(1, len(own)), rng.choice([";", "|||"])
        if operator == ";":
            ordered.update(itertools.product(own[:cut], own[cut:]))
        return f"(({process(own[:cut])}) {operator} ({process(own[cut:])}))"

    Path("written.wrt").write_text(f"""Configuration Written Style Standard
      Component A Port In = Callee {" ".join(f"Port {p} = Caller" for p in ports)}
        Computation = In.call -> {process(ports)} ; _In.ok -> Computation [] TICK
      Instances a : A End Configuration""")
    spans, expected, ids = [], [], itertools.count(2)
    for trace in range(1, 61):
        spans.append(formats.span(trace, 1, 0, "a", "server", 0, 99, "In"))
        times = {}
        for place, port in enumerate(ports):
            start = max(1, place * 4 + rng.randint(-3, 3))
            if rng.random() > 0.03:
                times[port] = start, start + rng.randint(0, 3)
                spans.append(formats.span(trace, next(ids), 1, "a", "client",
                                          *times[port], port))
        expected.append("pass" if len(times) == len(ports) and all(
            times[a][1] <= times[b][0] for a, b in ordered) else "fail")
    assert [row["verdict"] for row in verdicts("written.wrt", spans)] == expected
    return expected


first, count = map(int, sys.argv[1:])
seen = []
for seed in range(first, first + count):
    print("seed", seed, flush=True)
    check_learning(random.Random(seed))
    seen += check_order(random.Random(seed))
print(seen.count("pass"), "passed and", seen.count("fail"), "failed, as they should")
