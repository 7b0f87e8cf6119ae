#!/usr/bin/env python3
"""How well and how fast `learn` and `conform` do on captures of spans.

    spans.py [--spans N] [--only accuracy|speed] CAPTURE...

A capture is a file of OTLP lines or of Jaeger's JSON. The peer for speed is Python's
json module, which only parses the file.
"""

import argparse
import copy
import itertools
import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterator, Optional

from harness import WRIGHTC, heading, measure, output, row

Json = dict[str, Any]
PARSE = """import json, sys
for line in open(sys.argv[1]):
    json.loads(line)"""


class Span:
    """One span of either format, to be read and changed in place."""

    def __init__(self, raw: Json, owner: list[Json], service: str):
        self.raw, self.owner, self.service = raw, owner, service
        self.is_otlp = "spanId" in raw
        if self.is_otlp:
            self.id, self.parent = raw["spanId"], raw.get("parentSpanId", "")
            self.start = int(raw["startTimeUnixNano"])
            self.end = int(raw["endTimeUnixNano"])
            tags = {a["key"]: str(a["value"]) for a in raw.get("attributes", [])}
            self.is_client = raw["kind"] == 3
        else:
            self.id = raw["spanID"]
            self.parent = (raw["references"] or [{}])[0].get("spanID", "")
            self.start, self.end = raw["startTime"], raw["startTime"] + raw["duration"]
            tags = {tag["key"]: tag["value"] for tag in raw["tags"]}
            self.is_client = tags.get("span.kind") == "client"
        self.label = (service, raw.get("name", raw.get("operationName")),
                      tags.get("grpc.method"), tags.get("http.method"))

    def move(self, start: int) -> None:
        if self.is_otlp:
            self.raw.update(startTimeUnixNano=str(start),
                            endTimeUnixNano=str(start + self.end - self.start))
        else:
            self.raw["startTime"] = start


def spans_of(trace: Json) -> list[Span]:
    if "spans" in trace:
        processes = trace["processes"]
        return [Span(s, trace["spans"], processes[s["processID"]]["serviceName"])
                for s in trace["spans"]]
    return [Span(s, scope["spans"], str(resource["resource"]))
            for resource in trace["resourceSpans"] for scope in resource["scopeSpans"]
            for s in scope["spans"]]


def load(path: Path) -> list[Json]:
    """A document for each trace; OTLP's lines must hold one each."""
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    traces: list[Json] = lines[0].get("data", lines)
    return traces


def save(traces: list[Json], path: Path) -> Path:
    path.write_text("".join(json.dumps(trace) + "\n" for trace in traces))
    return path


def families(trace: Json) -> Iterator[tuple[Span, list[Span]]]:
    """Each span that is no client's, with the calls that it makes itself."""
    spans, children = spans_of(trace), defaultdict(list)
    for span in spans:
        children[span.parent].append(span)
    for span in spans:
        if not span.is_client:
            yield span, [c for c in children[span.id] if c.is_client or (
                not c.is_otlp and (c.service != span.service or not children[c.id]))]


class Habits:
    """What every span of one name did in the traces that a model is learned from."""

    def __init__(self, traces: list[Json]):
        runs: Counter[Any] = Counter()
        once: Counter[Any] = Counter()
        self.ordered: dict[Any, bool] = {}
        for trace in traces:
            for parent, calls in families(trace):
                runs[parent.label] += 1
                once.update((parent.label, label) for label, count
                            in Counter(c.label for c in calls).items() if count == 1)
                for a, b in itertools.permutations(calls, 2):
                    key = parent.label, a.label, b.label
                    self.ordered[key] = self.ordered.get(key, True) and (
                        a.end <= b.start and a.service == b.service)
        self.always = {key for key, count in once.items() if count == runs[key[0]]}

    def mutate(self, given: Json, how: str, rng: random.Random) -> Optional[Json]:
        trace = copy.deepcopy(given)
        everyone = list(families(trace))
        calls = [(p, c) for p, own in everyone for c in own]
        if how == "drop":
            calls = [(p, c) for p, c in calls if (p.label, c.label) in self.always]
        pairs = [(a, b) for p, own in everyone
                 for a, b in itertools.permutations(own, 2)
                 if self.ordered.get((p.label, a.label, b.label))]
        if not (pairs if how == "swap" else calls):
            return None
        if how == "swap":
            first, second = rng.choice(pairs)
            second.move(first.start)
            first.move(second.end - (first.end - first.start))
        elif how == "drop":
            gone = {rng.choice(calls)[1].id}
            while more := [s for s in spans_of(trace) if {s.id, s.parent} & gone]:
                for span in more:
                    gone.add(span.id)
                    span.owner.remove(span.raw)
        else:
            call = rng.choice(calls)[1]
            call.owner.append({**call.raw, **(
                {"spanId": "f" * 16, "name": "audit.Audit/Record", "attributes": []}
                if call.is_otlp else
                {"spanID": "f" * 16, "operationName": "audit.Audit/Record"})})
        return trace


def accuracy(name: str, traces: list[Json], folder: Path) -> None:
    rng = random.Random(1)
    rng.shuffle(traces)
    known, others = traces[::2], traces[1::2]
    model, report = folder / "half.wrt", folder / "report.json"
    output([WRIGHTC, save(known, folder / "known.json"), "-passes=learn", "-o", model])

    def refused(given: list[Json]) -> list[bool]:
        measure([WRIGHTC, model, save(given, folder / "given.json"), "-passes=conform",
                 "-emit=json"], 1, report, (0, 2))
        return [trace["verdict"] == "fail"
                for trace in json.loads(report.read_text())["results"][0]["traces"]]

    accepted = [t for t, fails in zip(others, refused(others)) if not fails]
    cells, habits = [f"{len(accepted)} of {len(others)}"], Habits(known)
    for how in ("drop", "swap", "add"):
        changed = [t for t in (habits.mutate(t, how, rng) for t in accepted) if t]
        cells.append(f"{sum(refused(changed)) if changed else 0} of {len(changed)}")
    row(name, f"{model.stat().st_size / 1000:.1f}", *cells)


def speed(name: str, traces: list[Json], wanted: int, folder: Path) -> None:
    """Repeats the traces under new ids. Jaeger's stay one document."""
    is_otlp = "resourceSpans" in traces[0]
    texts = []
    for trace in traces:
        spans = spans_of(trace)
        own = spans[0].raw["traceId" if is_otlp else "traceID"]
        texts.append((json.dumps(trace, separators=(",", ":")), own, len(spans)))
    big, model, count = folder / "big.json", folder / "big.wrt", 0
    with big.open("w") as out:
        out.write("" if is_otlp else '{"data":[')
        for number, (text, own, size) in enumerate(itertools.cycle(texts), 1):
            count += size
            out.write(text.replace(own, f"{number:0{len(own)}x}"))
            if count >= wanted:
                break
            out.write("\n" if is_otlp else ",")
        out.write("\n" if is_otlp else "]}\n")
    peer = measure([sys.executable, "-c", PARSE, big], 2)
    cells = [f"{count:,}", f"{big.stat().st_size / 2**20:.0f}", f"{peer.cpu:.2f}"]
    for words in (["-passes=learn", "-o", str(model)], [str(model), "-passes=conform"]):
        took = measure([WRIGHTC, big, *words])
        cells += [f"{took.cpu:.2f} ({peer.cpu / took.cpu:.1f}x)",
                  f"{took.mebibytes:.0f}"]
    row(name, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="+", type=Path)
    parser.add_argument("--spans", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "speed":
            heading("Capture", "Model kB", "Accepted", "Refused: dropped", "swapped",
                    "added")
            for path in options.captures:
                accuracy(path.name, load(path), Path(folder))
        if options.only != "accuracy":
            heading("Capture", "Spans", "File MiB", "Python s", "`learn` s", "MiB",
                    "`conform` s", "MiB")
            for path in options.captures:
                speed(path.name, load(path), options.spans, Path(folder))


if __name__ == "__main__":
    main()
