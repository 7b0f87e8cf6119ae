"""Inputs of a given size in every format, for everything.py.

Each function takes a size and returns the files that it makes, by name. The first
file is the model; a name that starts with "old" is its baseline.
"""

import io
import json
import random
import struct
import zipfile
from typing import Callable, Iterable, Union

import models
import systems

Files = dict[str, Union[str, bytes]]
Arcs = list[tuple[int, str, int]]


def lines(*groups: Iterable[str]) -> str:
    return "".join(line + "\n" for group in groups for line in group)


def versions(extension: str, text: str, before: str, after: str) -> Files:
    """A model, and as its baseline the same with one thing changed."""
    assert before in text
    return {f"new.{extension}": text,
            f"old.{extension}": text.replace(before, after, 1)}


# Wright

def wright_chain(size: int) -> Files:
    events = [f"e{i}" for i in range(size)]
    body = " -> ".join("P." + event for event in events)
    return versions("wrt", f"""Component C
Port P = {" -> ".join(events)} -> TICK
Computation = {body} -> TICK
Instances c : C
""", "P.e7 -> P.e8", "P.e8 -> P.e7")


def wright_choice(size: int) -> Files:
    return versions("wrt", f"""
Type T = [] i : 1..{size} @ ask[i] -> reply[i] -> T [] TICK
Component C
Port P = T
Computation = [] i : 1..{size} @ P.ask[i] -> P.reply[i] -> Computation [] TICK
Connector K
Role R = T
Glue = [] i : 1..{size} @ R.ask[i] -> R.reply[i] -> Glue [] TICK
Instances c : C  k : K
Attachments c.P as k.R
""", f"1..{size} @ P", f"2..{size} @ P")


def wright_pipeline(size: int) -> Files:
    filters = size // 20
    return {"new.wrt": models.pipeline(filters),
            "old.wrt": models.pipeline(filters, changed=filters // 2),
            "run.trace": lines(f"f{i}.Out.write\nf{i + 1}.In.read"
                               for _ in range(10) for i in range(filters + 1))}


def wright_hub(size: int) -> Files:
    """One server, whose one port serves many clients."""
    return versions("wrt", f"""Const N = {size // 100}
Type Asking = _ask -> reply -> Asking |~| TICK
Type Serving = ask -> _reply -> Serving [] TICK
Component Client Port P = Asking Computation = _P.ask -> P.reply -> Computation |~| TICK
Component Server
  Port P[1..N] = Serving
  Computation = [] i : 1..N @ P[i].ask -> _P[i].reply -> Computation [] TICK
Connector Call
  Role A = Asking
  Role B = Serving
  Glue = A.ask -> _B.ask -> B.reply -> _A.reply -> Glue [] TICK
Instances s : Server  c[1..N] : Client  k[1..N] : Call
Attachments
  forall i : 1..N @ c[i].P as k[i].A
  forall i : 1..N @ s.P[i] as k[i].B
""", "P[i].ask -> _P", "P[i].ask -> think -> _P")


def wright_ring(size: int) -> Files:
    return versions("wrt", models.philosophers(size // 200),
                    "Left.put ->", "eat -> Left.put ->")


def wright_types(size: int) -> Files:
    return versions("wrt", lines(
        f"Component C{i} Port P = a -> b -> P [] TICK\n"
        "Computation = P.a -> P.b -> Computation [] TICK" for i in range(size // 10)),
        "P.b", "think -> P.b")


def system(shape: Callable[[int], str], scale: Callable[[int], float],
           event: str) -> Callable[[int], Files]:
    """A system of systems.py, whose baseline does something more before `event`."""
    return lambda size: versions("wrt", shape(round(scale(size))), f"-> {event}",
                                 f"-> extra -> {event}")


def wright_pool(size: int) -> Files:
    workers = size // 1000
    return {"new.wrt": systems.pool(workers),
            "map.yaml": 'version: 1\nevents:\n  d.In.get: {send: submit()}\n'
                        '  "c.In*": expect\n  "*": ignore\n',
            "run.trace": lines(["d.In.get"] * workers,
                               (f"c.In[{i + 1}].get" for i in range(workers))) * 10}


def wright_clients(size: int) -> Files:
    return {"new.wrt": systems.clients(size // 200),
            "use.scn": "scenario Use {\nc[1] -> s : request\ns -> c[1] : reply\n}\n"}


def wright_data(size: int) -> Files:
    return versions("wrt", f"""Style Standard
Event put, get : 1..{size // 100}
Type Tx = (|~| v : 1..{size // 100} @ _put!v -> Tx) |~| TICK
Type Rx = get?v -> Rx [] TICK
Component Source Port P = Tx
  Computation = (|~| v : 1..{size // 100} @ _P.put!v -> Computation) |~| TICK
Component Sink Port P = Rx
  Computation = P.get?v -> (if v = 1 then low -> Computation else Computation) [] TICK
Connector Link Role In = Tx Role Out = Rx Glue = In.put?v -> _Out.get!v -> Glue [] TICK
Instances a : Source  b : Sink
Attachments Connect a.P to b.P by Link
Properties Sent: a.P.put[1] precedes b.low
""", "v = 1", "v = 2")


def wright_properties(size: int) -> Files:
    count = size // 200
    return {"new.wrt": systems.handlers(count).replace("End Configuration", lines(
        ["Properties"],
        (f"Asked{i}: c[{i}].P.request precedes s.work[{i}]\n"
         f"Served{i}: c[{i}].P.request leads to c[{i}].P.reply"
         for i in range(1, count + 1)), ["End Configuration"]))}


# Graphs and machines

def chain(size: int) -> Arcs:
    return [(i, "tau" if i % 3 == 1 else f"e{i % 2}", i + 1) for i in range(size)]


def star(size: int) -> Arcs:
    return [arc for i in range(1, size // 2)
            for arc in [(0, f"e{i}", i), (i, f"e{i % 7}", 0)]]


def dense(size: int) -> Arcs:
    states = int(size**0.5)
    return [(i, f"e{j}", (i * j + j) % states)
            for i in range(states) for j in range(states)]


def tangle(size: int) -> Arcs:
    return [(s, f"e{(s + t) % 5 * 4 + int(e[1:])}", t)
            for s, e, t in models.random_machine(size // 4)]


def walk(arcs: Arcs, length: int) -> list[str]:
    leaving: dict[int, Arcs] = {}
    for arc in arcs:
        leaving.setdefault(arc[0], []).append(arc)
    pick, state = random.Random(1), 0
    events: list[str] = []
    while state in leaving and len(events) < length:
        _, event, state = pick.choice(leaving[state])
        events += [event] if event != "tau" else []
    return events


def aut(shape: Callable[[int], Arcs]) -> Callable[[int], Files]:
    def make(size: int) -> Files:
        arcs = shape(10 * size)
        run = walk(arcs, 10 * size)
        return {**versions("aut", models.aut(arcs), '"e1"', '"other"'),
                "run.jsonl": lines(json.dumps({"event": event}) for event in run)}
    return make


def scxml(shape: Callable[[int], Arcs]) -> Callable[[int], Files]:
    def make(size: int) -> Files:
        arcs = shape(size)
        states: dict[int, str] = {s: "" for arc in arcs for s in (arc[0], arc[2])}
        for source, event, target in arcs:
            trigger = "" if event == "tau" else f'event="{event}"'
            states[source] += f'<transition {trigger} target="s{target}"/>'
        text = lines(['<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">'],
                     (f'<state id="s{s}">{out}</state>' for s, out in states.items()),
                     ["</scxml>"])
        events = sorted({event for _, event, _ in arcs})
        return {**versions("scxml", text, '"e1"', '"other"'),
                "use.scn": lines(["scenario Use {"], (
                    f"a -> b : {e}" for e in walk(arcs, size // 10)), ["}"]),
                "map.yaml": lines(["version: 1", "events:"], (
                    f"  {event}: {{send: go(event)}}" for event in events))}
    return make


def diagrams(size: int) -> Files:
    arcs = tangle(size)
    machine = lines(["[*] --> S0"], (f"S{s} --> S{t} : {e}" for s, e, t in arcs))
    states = (f'<subvertex xmi:type="uml:State" xmi:id="s{i}" name="S{i}"/>'
              for i in range(size // 4))
    return {
        "new.puml": f"@startuml\n{machine}@enduml\n",
        "machine.mmd": f"stateDiagram-v2\n{machine}",
        "many.md": lines(["```mermaid\nsequenceDiagram\na->>b: go\nb-->>a: done\n```"]
                         * (size // 10)),
        "machine.uml": lines(
            ['<uml:Model xmlns:xmi="urn:xmi" xmlns:uml="urn:uml">',
             '<packagedElement xmi:type="uml:StateMachine" name="M"><region>'], states,
            (f'<transition source="s{s}" target="s{t}"><trigger name="{e}"/>'
             "</transition>" for s, e, t in arcs),
            ["</region></packagedElement></uml:Model>"])}


def plantuml(*groups: Iterable[str]) -> str:
    return lines(["@startuml"], *groups, ["@enduml"])


def regions(size: int) -> Files:
    body = "\n--\n".join(f"[*] --> a{i}\na{i} --> b{i} : go{i}\n"
                         f"b{i} --> c{i} : stop{i}\nc{i} --> a{i} : reset{i}"
                         for i in range(size // 400))
    return versions("puml", plantuml(["[*] --> On", "state On {", body, "}"]),
                    "stop0", "stop0 / extra()")


def tabs(size: int) -> Files:
    """Each tab has a history."""
    return versions("puml", plantuml(["[*] --> Home"], (
        f"state T{i} {{\n[*] --> a{i}\na{i} --> b{i} : next{i}\n"
        f"b{i} --> c{i} : more{i}\nc{i} --> a{i} : reset{i}\n}}\n"
        f"Home --> T{i}[H] : open{i}\nT{i} --> Home : back"
        for i in range(size // 400))), "next0", "next0 / extra()")


def flower(size: int) -> Files:
    petals = range(size // 400)
    return {"new.puml": plantuml(["[*] --> s"], (
                f"s --> s : ask{i}\ns --> s : ack{i}" for i in petals)),
            "use.scn": "scenario Use { par " + " and ".join(
                f"{{ u -> m : ask{i}; u -> m : ack{i} }}" for i in petals) + " }"}


def counters(size: int) -> Files:
    """A row of states, each of which counts to three before it is left."""
    count = size // 100
    return {**versions("puml", plantuml(["[*] --> s0 : / n = 0"], (
        f"s{i} --> s{i} : more [n < 3] / n++\n"
        f"s{i} --> s{(i + 1) % count} : next(x) [n == 3 && x > {i}] / n = 0\n"
        f"s{i} --> s0 : after(5s) / n = 0" for i in range(count))), "x > 1]", "x > 2]"),
        "map.yaml": 'version: 1\nevents:\n  "*": {send: go(event)}\n'}


def graphwalker(size: int) -> Files:
    arcs = tangle(size)
    return {"new.gw.json": json.dumps({"models": [{
        "name": "M", "startElementId": "v0",
        "vertices": [{"id": f"v{i}", "name": f"v_{i}"} for i in range(size // 4)],
        "edges": [{"id": f"e{i}", "name": f"e_{i}", "sourceVertexId": f"v{source}",
                   "targetVertexId": f"v{target}"}
                  for i, (source, _, target) in enumerate(arcs)]}]})}


def net(size: int) -> Files:
    """Two tokens on a ring of places."""
    count = size // 100
    tokens = "<initialMarking><text>2</text></initialMarking>"
    return {"new.pnml": lines(
        ['<pnml><net id="n" type="ptnet"><page id="g">'],
        (f'<place id="p{i}">{tokens * (i == 0)}</place><transition id="t{i}"/>'
         f'<arc id="a{i}" source="p{i}" target="t{i}"/>'
         f'<arc id="b{i}" source="t{i}" target="p{(i + 1) % count}"/>'
         for i in range(count)), ["</page></net></pnml>"])}


def spans(size: int) -> Files:
    """Zipkin's traces of a gateway that calls some of many services."""
    pick = random.Random(1)

    def trace(number: int) -> str:
        def span(own: int, parent: int, kind: str, service: str, name: str, start: int,
                 length: int) -> dict[str, object]:
            return {"traceId": f"{number:032x}", "id": f"{own:016x}", "kind": kind,
                    **({"parentId": f"{parent:016x}"} if parent else {}), "name": name,
                    "timestamp": 10**15 + 1000 * number + start, "duration": length,
                    "localEndpoint": {"serviceName": service}}
        route = pick.randrange(size // 200)
        found = [span(1, 0, "SERVER", "gateway", f"route{chr(97 + route % 26)}"
                      f"{chr(97 + route // 26 % 26)}", 0, 900)]
        for step in range(pick.randrange(2, 6)):
            found += [span(2 * step + 2, 1, "CLIENT", "gateway", "get", 100 * step + 10,
                           80),
                      span(2 * step + 3, 2 * step + 2, "SERVER", f"s{route + step}",
                           "get", 100 * step + 20, 60)]
        return json.dumps(found)
    return {"new.spans": lines(map(trace, range(1, size + 1)))}


# Classes and code

def class_edges(size: int) -> list[tuple[int, int]]:
    """Layers in which most references point down, and a few to a near class above."""
    pick = random.Random(1)
    count = size // 4
    return [(i, min(count - 1, i + pick.randrange(1, 9)) if pick.random() < 0.05
             else max(0, i - pick.randrange(1, 30)))
            for i in range(count) for _ in range(4)]


def triples(edges: Callable[[int], list[tuple[int, int]]]) -> Callable[[int], Files]:
    def make(size: int) -> Files:
        pairs = edges(size)
        names = {i: f"p{i // 20}.C{i}" for pair in pairs for i in pair}
        return versions("ord", lines(
            (f"{name} hash=h{i}" for i, name in names.items()),
            (f"{names[a]} {names[b]} As" for a, b in pairs if a != b)), "=h1\n", "=x\n")
    return make


def class_file(name: str, fields: list[str]) -> bytes:
    def text(value: str) -> bytes:
        return struct.pack(">BH", 1, len(value)) + value.encode()
    pool = [text(name), b"\x07\0\1", text("java/lang/Object"), b"\x07\0\3"]
    table = b""
    for number, field in enumerate(fields):
        pool += [text(f"f{number}"), text(f"L{field};")]
        table += struct.pack(">HHHH", 0, len(pool) - 1, len(pool), 0)
    return (struct.pack(">IHHH", 0xCAFEBABE, 0, 52, len(pool) + 1) + b"".join(pool)
            + struct.pack(">HHHHH", 0x21, 2, 4, 0, len(fields)) + table + bytes(4))


def jar(size: int) -> Files:
    fields: dict[int, list[str]] = {}
    for client, server in class_edges(size):
        fields.setdefault(client, []).append(f"p/C{server}")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        for number, own in fields.items():
            file.writestr(f"p/C{number}.class", class_file(f"p/C{number}", own))
    return {"new.jar": archive.getvalue()}


def program(size: int) -> Files:
    functions = range(1, size // 4)
    graph = lines(["wright-cfg 1", "file 1 a.c"], (
        f"function f{i} at=1:{3 * i}\n  0 entry lines=1:{3 * i} next=1\n"
        f"  1 test next=2:true,3:false\n  2 call{i} lines=1:{3 * i + 1} "
        f"uses=f{i // 2} next=3\n  3 return" for i in functions), ["end"])
    return {**versions("cfg", graph, "call9 ", "other "),
            "runs.info": lines(
                f"TN:t{test}\nSF:a.c\n" + lines(
                    f"DA:{3 * i},1\nDA:{3 * i + 1},{int(i % 20 == test)}"
                    for i in functions) + "end_of_record" for test in range(20))}
