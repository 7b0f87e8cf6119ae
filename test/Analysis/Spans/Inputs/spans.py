#!/usr/bin/env python3
"""Writes spans in each format. As a program, it turns sketches into OTLP.

A sketch has a line for each span, indented under its parent:

    [COUNT x] SERVICE KIND START END [!] NAME [| KEY=VALUE...]

Times are in microseconds, `!` marks an error, and the kind `-` is none. The kind
`call` is a client span and a server span, in the caller's and the named service. A
line `lost` stands for a span that is missing.
"""

import itertools
import json
import sys

KINDS = ["-", "internal", "server", "client", "producer", "consumer"]
EPOCH = 1_700_000_000_000_000


def span(trace, own, parent, service, kind, start, end, name, failed=False, tags=()):
    return dict(trace=f"{trace:032x}", id=f"{own:016x}",
                parent=f"{parent:016x}" if parent else "", service=service, kind=kind,
                start=EPOCH + start, end=EPOCH + end, name=name, failed=failed,
                tags=dict(tags))


def groups(spans, key):
    found = {}
    for s in spans:
        found.setdefault(s[key], []).append(s)
    return found.items()


def otlp(spans):
    def attributes(tags):
        return [{"key": k, "value": {"stringValue": v}} for k, v in tags.items()]

    return {"resourceSpans": [{
        "resource": {"attributes": attributes({"service.name": service})},
        "scopeSpans": [{"spans": [{
            "traceId": s["trace"], "spanId": s["id"], "parentSpanId": s["parent"],
            "name": s["name"], "kind": KINDS.index(s["kind"]),
            "startTimeUnixNano": str(s["start"] * 1000),
            "endTimeUnixNano": str(s["end"] * 1000),
            "attributes": attributes(s["tags"]),
            "status": {"code": 2} if s["failed"] else {}} for s in own]}]}
        for service, own in groups(spans, "service")]}


def jaeger(spans):
    def tags(s):
        given = {**s["tags"], "span.kind": s["kind"].strip("-"), "error": s["failed"]}
        return [{"key": k, "value": v} for k, v in given.items() if v]

    return {"data": [{
        "traceID": trace,
        "spans": [{
            "traceID": trace, "spanID": s["id"], "operationName": s["name"],
            "references": [{"refType": "CHILD_OF", "traceID": trace,
                            "spanID": s["parent"]}] if s["parent"] else [],
            "startTime": s["start"], "duration": s["end"] - s["start"],
            "tags": tags(s), "processID": s["service"]} for s in own],
        "processes": {s["service"]: {"serviceName": s["service"]} for s in own}}
        for trace, own in groups(spans, "trace")]}


def zipkin(spans):
    return [{k: v for k, v in {
        "traceId": s["trace"], "id": s["id"], "parentId": s["parent"],
        "kind": s["kind"].upper() if s["kind"] in KINDS[2:] else None,
        "name": s["name"], "timestamp": s["start"], "duration": s["end"] - s["start"],
        "localEndpoint": {"serviceName": s["service"]},
        "tags": {**s["tags"], **({"error": ""} if s["failed"] else {})}}.items() if v}
        for s in spans]


def otlp_lines(spans):
    return "".join(json.dumps(otlp(own), separators=(",", ":")) + "\n"
                   for _, own in groups(spans, "trace"))


def read_sketch(text):
    traces = []
    for line in text.splitlines():
        if line.strip() and not line.startswith(" "):
            count, _, rest = line.partition(" x ")
            traces.append((int(count), [rest]) if count.isdigit() else (1, [line]))
        elif line.strip():
            traces[-1][1].append(line)
    spans, numbers = [], itertools.count(1)
    for trace, lines in enumerate((ls for n, ls in traces for _ in range(n)), 1):
        above = [(-1, 0, "")]
        for line in lines:
            depth = len(line) - len(line.lstrip())
            while above[-1][0] >= depth:
                above.pop()
            _, parent, caller = above[-1]
            if line.strip() == "lost":
                above.append((depth, next(numbers), caller))
                continue
            words, _, tags = line.partition(" | ")
            service, kind, start, end, name = words.split(None, 4)
            rest = (int(start), int(end), name.removeprefix("! "), name[0] == "!",
                    [tag.split("=", 1) for tag in tags.split()])
            for side in ([(caller, "client"), (service, "server")] if kind == "call"
                         else [(service, kind)]):
                own = next(numbers)
                spans.append(span(trace, own, parent, *side, *rest))
                parent = own
            above.append((depth, parent, service))
    return spans


if __name__ == "__main__":
    for path in sys.argv[1:]:
        with open(path) as sketch, open(path + ".jsonl", "w") as out:
            out.write(otlp_lines(read_sketch(sketch.read())))
