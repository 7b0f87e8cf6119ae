"""write.py FILE...: writes each file, in the shape that its name stands for.

A name may hold a size, as in far-24.puml.
"""

import json
import os
import re
import struct
import sys
import zipfile

N = 100_000
SCXML = '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">{}</scxml>\n'
XMI = (
    '<uml:Model xmi:version="2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1" '
    'xmlns:uml="http://www.eclipse.org/uml2/3.0.0/UML" name="m">\n{}</uml:Model>\n'
)


def each(form, count=N, between="\n"):
    """FORM for each i below COUNT, where j is i + 1."""
    return between.join(form.format(i=i, j=i + 1) for i in range(count))


def nest(opener, core, closer, depth=N):
    return each(opener, depth, "") + core + closer * depth


def component(computation):
    return f"Component C\nComputation = {computation}\nInstances c : C\n"


def pair(protocol, asks, answers):
    return (
        f"Component A\nPort P = {protocol}\nComputation = {asks}\n"
        f"Connector K\nRole R = {protocol}\nGlue = {answers}\n"
        "Instances a : A; k : K\nAttachments a.P as k.R\n"
    )


def uml(diagram):
    return f"@startuml\n{diagram}\n@enduml\n"


def xmi(kind, content):
    return XMI.format(
        f'<packagedElement xmi:type="uml:{kind}" xmi:id="top" name="Top">\n'
        f"{content}</packagedElement>\n"
    )


def chain_of_states_xmi():
    return xmi(
        "StateMachine",
        '<region xmi:id="r"><subvertex xmi:type="uml:Pseudostate" xmi:id="s"/>'
        '<transition xmi:id="t" source="s" target="s0"/>'
        + each('<subvertex xmi:type="uml:State" xmi:id="s{i}" name="s{i}"/>', N + 1)
        + each('<transition xmi:id="t{i}" name="e{i}" source="s{i}" target="s{j}"/>')
        + "</region>",
    )


def chain_of_classes_xmi():
    return XMI.format(
        each(
            '<packagedElement xmi:type="uml:Class" xmi:id="c{i}" name="C{i}">'
            '<generalization xmi:id="g{i}" general="c{j}"/></packagedElement>'
        )
        + f'<packagedElement xmi:type="uml:Class" xmi:id="c{N}" name="Root"/>'
    )


def chain_pnml():
    return (
        '<pnml><net id="n" type="ptnet"><page id="g"><place id="p0">'
        "<initialMarking><text>1</text></initialMarking></place>"
        + each(
            '<transition id="t{i}"/><place id="p{j}"/><arc id="a{i}" source="p{i}" '
            'target="t{i}"/><arc id="b{i}" source="t{i}" target="p{j}"/>'
        )
        + "</page></net></pnml>\n"
    )


def many_regions(count=60):
    region = (
        '<state id="r{i}"><state id="a{i}"><transition event="e{i}" target="b{i}"/>'
        '</state><state id="b{i}"/></state>'
    )
    return SCXML.format('<parallel id="p">' + each(region, count) + "</parallel>")


def laughs():
    entities = each('<!ENTITY e{j} "&e{i};&e{i};">', 60)
    return f'<!DOCTYPE scxml [<!ENTITY e0 "ha">{entities}]>' + SCXML.format("&e60;")


def net(page, rest=""):
    return f'<pnml><net id="n"><page id="g">{page}</page>{rest}</net></pnml>\n'


def marked(place, tokens):
    marking = f"<initialMarking><text>{tokens}</text></initialMarking>"
    return f'<place id="{place}">{marking}</place>'


def arc(weight, transition=""):
    inscription = f"<inscription><text>{weight}</text></inscription>"
    return f'<arc source="p" target="t{transition}">{inscription}</arc>'


def guarded(guard):
    """A machine whose one guard is false, if it is understood."""
    return uml(f"[*] --> a : / n = -1\na --> b : go [{guard}]")


def graph(states, arcs):
    return f"des (0,{arcs.count('(')},{states})\n{arcs}\n"


def suite(*events):
    return json.dumps({"version": 1, "tests": [{"id": "t", "events": events}]})


def counting_to(goal):
    """A machine that counts to GOAL by itself, after one event."""
    return uml(
        "[*] --> a : / n = 0\na --> b : go\n"
        f"b --> b : [n < {goal}] / n++\nb --> c : [n >= {goal}]"
    )


def growing(first, grown):
    """A machine that sets n to the length of GROWN, where s is FIRST."""
    return SCXML.format(
        f'<datamodel><data id="s" expr="{first}"/><data id="n" expr="0"/></datamodel>'
        '<state id="a"><transition event="grow">'
        f'<assign location="n" expr="({grown}).length"/></transition></state>'
    )


# Only the solver finds the value that this guard needs.
PUZZLE = "put(x) [x * 7 + 3 == 7003]"


def token_ring(laps):
    """Forty nodes pass a token, and each counts its laps up to LAPS."""
    return (
        "Type Gets = get -> Gets Type Puts = _put -> Puts\n"
        "Component Node(first : 0..1) Port In = Gets Port Out = Puts\n"
        "Computation = if first = 1 then Busy[0] else Idle[0] where\n"
        f"Idle[i] = In.get -> Busy[i] Busy[i] = _Out.put -> Idle[(i + 1) mod {laps}]\n"
        "Connector Wire Role A = Puts Role B = Gets Glue = A.put -> _B.get -> Glue\n"
        "Instances n[0..0] : Node(1) n[1..39] : Node(0) Attachments\n"
        "forall i : 0..39 @ Connect n[i].Out to n[(i + 1) mod 40].In by Wire\n"
    )


def junctions(count):
    """COUNT junctions in a row, of which the last reads what the effect writes."""
    last = f"j{count - 1}"
    return uml(
        each("state j{i} <<junction>>", count)
        + "\n[*] --> a : / n = 0\na --> j0 : go / n = 1\n"
        + each("j{i} --> j{j}", count - 1)
        + f"\n{last} --> before : [n == 0]\n{last} --> after : [n == 1]"
    )


def raising(count):
    """One event raises COUNT more, each after the last."""
    state = (
        '<state id="s{i}"><transition event="e" target="s{j}">'
        '<raise event="e"/></transition></state>'
    )
    last = f'<state id="s{count}"><transition event="e" target="z"/></state>'
    return SCXML.format(each(state, count) + last + '<state id="z"/>')


def submachines(count):
    """COUNT machines, each of which is the one state of the last."""
    machine = (
        '<packagedElement xmi:type="uml:StateMachine" xmi:id="m{i}" name="M{i}">'
        '<region><subvertex xmi:type="uml:Pseudostate" xmi:id="i{i}"/>'
        '<subvertex xmi:type="uml:State" xmi:id="s{i}" name="s" submachine="m{j}"/>'
        '<transition source="i{i}" target="s{i}"/></region></packagedElement>'
    )
    return XMI.format(each(machine, count).replace(f' submachine="m{count}"', ""))


def hidden_branches(count):
    """A nested configuration of COUNT independent parts, each with its port."""
    return (
        f"Component Outer Port P[1..{count}] = a -> b -> P Computation\n"
        "Configuration Inside Component Inner Port P = a -> b -> P\n"
        "Computation = P.a -> think -> P.b -> Computation\n"
        f"Instances e[1..{count}] : Inner End Configuration\n"
        f"Bindings {each('e[{j}].P = P[{j}]', count)} End Bindings\n"
        "Instances o : Outer\n"
    )


def unbounded_if_ever():
    """A place that grows only if a dead transition fires, beside 2^40 markings."""
    toggle = marked("p{i}", 1) + (
        '<place id="q{i}"/><transition id="t{i}"/><transition id="u{i}"/>'
        '<arc source="p{i}" target="t{i}"/><arc source="t{i}" target="q{i}"/>'
        '<arc source="q{i}" target="u{i}"/><arc source="u{i}" target="p{i}"/>'
    )
    return net(
        each(toggle, 40) + '<place id="key"/><place id="heap"/><transition id="g"/>'
        '<arc source="key" target="g"/><arc source="g" target="key"/>'
        '<arc source="g" target="heap"/>'
    )


def overflowing():
    """Two transitions that each put 600,000 tokens on one place."""
    filler = marked("p{i}", 1) + (
        '<transition id="t{i}"/><arc source="p{i}" target="t{i}"/>'
        '<arc source="t{i}" target="full">'
        "<inscription><text>600000</text></inscription></arc>"
    )
    return net('<place id="full"/>' + each(filler, 2))


def span(trace, number, parent, service, name, kind, start, length):
    return {
        "traceId": f"{trace + 1:016x}",
        "id": f"{number:016x}",
        **({"parentId": f"{parent:016x}"} if parent else {}),
        "name": name,
        "kind": kind,
        "timestamp": 1_700_000_000_000_000 + start * 10_000,
        "duration": length * 10_000,
        "localEndpoint": {"serviceName": service},
    }


def call(trace, place, client, name):
    """Both spans of a call that span 1 makes to `db`."""
    own = 2 + 2 * place
    return [
        span(trace, own, 1, client, name, "CLIENT", 1 + 4 * place, 3),
        span(trace, own + 1, own, "db", name, "SERVER", 2 + 4 * place, 1),
    ]


def nested_calls():
    """Trace N opens N pairs of calls, each inside the last."""
    spans = []
    for n in range(31):
        opening, closing = each("in{i}", n).split(), each("out{i}", n).split()
        spans.append(span(n, 1, 0, "web", "get", "SERVER", 0, 1000))
        for place, name in enumerate([*opening, f"stop{n}", *reversed(closing)]):
            spans += call(n, place, "web", name)
    return json.dumps(spans)


def namesakes(count):
    """COUNT spans with one id, of which the last makes a call."""
    spans = [span(0, 1, 0, f"s{i + 1}", "get", "SERVER", 0, 100) for i in range(count)]
    return json.dumps(spans + call(0, 0, f"s{count}", "query"))


def repeated_calls(count):
    """Ten traces, each of which makes one call COUNT times."""
    spans = []
    for trace in range(10):
        spans.append(span(trace, 1, 0, "web", "get", "SERVER", 0, 1000))
        for place in range(count):
            spans += call(trace, place, "web", "query")
    return json.dumps(spans)


def write_classes(path, classes):
    """Each class has its texts, and the words after its pool. The first two texts
    name classes, which follow them in the pool."""
    with zipfile.ZipFile(path, "w") as archive:
        for texts, rest in classes:
            pool = b"".join(struct.pack(">BH", 1, len(t)) + t.encode() for t in texts)
            archive.writestr(
                f"{texts[0]}.class",
                struct.pack(">I3H", 0xCAFEBABE, 0, 52, len(texts) + 3)
                + pool
                + b"\7\0\1\7\0\2"
                + struct.pack(f">{len(rest)}H", *rest),
            )


def lineage(count):
    """COUNT classes below C0, of which the last overrides its method."""
    for i in range(count + 1):
        texts = [f"C{i}", f"C{i - 1}" if i else "java/lang/Object", "run", "()V"]
        methods = [1, 0x101, 3, 4, 0] if i in (0, count) else [0]
        yield texts, [0x21, 5, 6, 0, 0, *methods, 0]


def inner_classes(count):
    """COUNT classes inside C0, each in a method of the last."""
    for i in range(count + 1):
        texts = [f"C{i}", f"C{i - 1}", "EnclosingMethod"]
        yield texts, [0x21, 4, 0, 0, 0, 0, *([1, 3, 0, 4, 5, 0] if i else [0])]


def out_of_phase(half):
    """`a` waits for two rings that turn together, and never both offer `go`."""
    return (
        "Type Any = t -> Any [] go -> Any\n"
        "Component A Port P = Any Computation = P.go -> (x -> STOP)\n"
        "Component B Port P = Any Computation = S[0] where\n"
        "S[0] = P.t -> S[1] [] P.go -> STOP\n"
        f"S[i] = P.t -> S[(i + 1) mod {2 * half}]\n"
        "Connector K Role X = Any Role Y = Any Glue = S[0] where\n"
        "S[1] = Y.t -> S[2] [] Y.go -> X.go -> STOP\n"
        f"S[i] = Y.t -> S[(i + 1) mod {2 * half + 2}]\n"
        "Instances a : A b : B k : K Attachments a.P as k.X b.P as k.Y\n"
    )


def before_ring(choice, size):
    """CHOICE leads to states 3 and 4, and they to a ring of SIZE states."""
    ring = [f"({5 + i},e,{5 + (i + 1) % size})" for i in range(size)]
    return graph(size + 5, "\n".join([*choice.split(), "(3,c,5)", "(4,d,5)", *ring]))


# These take a size, so that a test can stand on each side of a limit.
SIZED = {
    "titles.csv": lambda n: each("title {i}", n) + "\nfrom,to,kind\nA,B,As\n",
    "signs.wrt": lambda n: f"Const N = {'- ' * n}1\n" + component("e -> TICK"),
    "counting.puml": counting_to,
    "far.puml": lambda n: uml(
        f"[*] --> s0\n{each('s{i} --> s{j} : e', n)}\ns{n} --> t : {PUZZLE}"
    ),
    "regions.puml": lambda n: uml(
        "[*] --> p\nstate p {\n"
        + each("[*] --> a{i}\na{i} --> b{i} : e{i}\n--", n)
        + f"\n[*] --> s\ns --> t : {PUZZLE}\n}}"
    ),
    "loops.puml": lambda n: uml(
        f"[*] --> s0\n{each('s{i} --> s{j} : e', 22)}\ns22 --> t : {PUZZLE}\n"
        + each("s0 --> s0 : f{i}", n)
    ),
    "onward.puml": lambda n: uml(
        f"[*] --> a\na --> s0 : {PUZZLE}\n" + each("s{i} --> s{j}", n)
    ),
    "misses.puml": lambda n: uml(
        f"[*] --> s0\n{each('s{i} --> s{j} : e', 24)}\n"
        + each("s24 --> u{i} : far{i}(x) [x * 7 == 7000]", n)
        + f"\ns0 --> t : {PUZZLE}"
    ),
    "junctions.puml": junctions,
    "choices.puml": lambda n: uml(
        each("state c{i} <<junction>>", n)
        + "\n[*] --> a\na --> c0 : go\n"
        + each("c{i} --> c{j} : [x{i}]\nc{i} --> a : [else]", n)
    ),
    "raising.scxml": raising,
    "automatic.puml": lambda n: uml(
        "[*] --> a : / n = 0\na --> s0 : go [n == 0] / n++\n" + each("s{i} --> s{j}", n)
    ),
    "sum.scxml": lambda n: growing(f"'1{'+1' * (n // 2)}'", "s").replace(
        "(s).length", "eval(s)"
    ),
    "submachines.xmi": submachines,
    "laps.wrt": token_ring,
    "branches.wrt": lambda n: component(
        f"||| i : 1..{n} @ B[i] where B[i] = on[i] -> off[i] -> B[i]"
    ),
    "product.wrt": lambda n: f"Component A Computation = [] i : 1..{n} @ e[i] -> "
    "Computation\nComponent B Computation = S[0] where S[999] = g -> S[0]\n"
    "S[i] = f[i] -> S[i + 1]\nInstances a : A b : B\n",
    "sets.wrt": lambda n: "Configuration S Const V0 = 0\n"
    + each("Const V{j} = {{V{i}}}", n)
    + f"\nComponent C Computation = e[V{n}] -> TICK Instances c : C\n"
    f"Constraints V{n - 1} in V{n} End Configuration\n",
    "tag.puml": lambda n: uml(f"[*] --> a\na --> b : <color:{'x' * (n - 8)}>go"),
    "marks.csv": lambda n: "from,to,kind\n" + "&nbsp;" * n + "A,B,As\n",
    "packages.puml": lambda n: uml(nest("package p{i} {{\n", "class C\n", "}\n", n)),
    "calls.spans": repeated_calls,
    "conditions.puml": lambda n: guarded(each("x{i}", n, " && ")),
    "operand.scn": lambda n: f"scenario S {{ opt [{each('x{i} && ', n, '')} n > 0] "
    "{ u -> m : go } }\n",
    "codes.puml": lambda n: uml(
        "[*] --> s0\n" + each("s{i} --> s{j} : put(x) [x == {j}0]", n)
    ),
    "list.scxml": lambda n: growing(str([1] * n), "s" + ".concat(s)" * 15),
    "string.scxml": lambda n: growing(f"'{'x' * n}'", "s + s + s + s + s + s + s + s"),
    "timer.puml": lambda n: uml(
        "[*] --> s\ns --> t : after(5s)\ns --> s : kick\n"
        + each("z{i} --> z{j} : e", n - 3)
    ),
    "busy.puml": lambda n: uml(
        "[*] --> s\ns --> t : after(5s)\ns --> s : kick\n"
        + each("t --> t : e{i} / " + each("v{i} = {i}", 20, "; "), n)
    ),
    "chain.puml": lambda n: uml("[*] --> s0\n" + each("s{i} --> s{j} : e{i}", n)),
    "fan.puml": lambda n: uml("[*] --> a\n" + each("a --> b : e{i}", n)),
    "ring.aut": lambda n: graph(n + 1, each("({i},e{i},{j})", n) + f"\n({n},e,0)"),
    "loops.aut": lambda n: graph(2, "(0,b,1)" + "\n(1,a,1)" * (n - 1)),
    "regions.scxml": many_regions,
    "toggles.wrt": lambda n: "Component C Computation = on -> off -> Computation\n"
    f"Instances c[1..{n}] : C\n",
    "roles.wrt": lambda n: "Component C Port P = a -> P Computation = P.a -> TICK\n"
    "Connector K Role R = a -> R Glue = R.a -> TICK\n"
    f"Instances c : C k[1..{n}] : K\n"
    f"Attachments forall i : 1..{n} @ c.P as k[i].R\n",
    "inside.wrt": hidden_branches,
    "events.wrt": lambda n: component(each("e{i} -> ", n) + "TICK"),
    "alike.spans": namesakes,
    "heirs.ord": lambda n: each("C{j} C{i} I", n) + f"\nU C{n} Dy\nU C0 As\nC0 U Ag\n",
    "held.cpp": lambda n: "struct Leaf {};\ntemplate <int> struct Tag {};\n"
    "template <class T> struct Box { T In; };\n"
    f"template <class T> struct Wide {{ Box<T> B; {each('Tag<{i}> T{i};', n)} }};\n"
    "struct Top { Wide<Leaf> W; };\n",
    "classes.ord": lambda n: each("C{i} C{j} As", n),
    "pairs.ord": lambda n: each("A{i} B{i} As\nB{i} A{i} As", n),
    "events.trace": lambda n: each("e{i}", n),
    "boxes.puml": lambda n: uml(nest("state s{i} {{\n", "[*] --> a\n", "}\n", n)),
    "units.puml": lambda n: each("@startuml m{i}\n[*] --> a\n@enduml", n),
    "label.aut": lambda n: graph(2, f"(0,{'x' * n},1)"),
    "words.puml": lambda n: uml("[*] --> a\na --> b : " + "word " * n),
    "line.aut": lambda n: graph(n + 1, each("({i},e,{j})", n)),
    "hidden.aut": lambda n: graph(n + 1, each("({i},tau,{j})", n) + f"\n({n},a,{n})"),
    "maybe.aut": lambda n: graph(n + 1, each("({i},tau,{j})\n({i},a,{j})", n)),
    "hub.aut": lambda n: graph(2, each("(0,e{i},0)", n) + "\n(1,never,1)"),
    "same.trace": lambda n: "a\n" * n,
    "forks.aut": lambda n: before_ring("(0,a,1) (0,a,2) (1,b,3) (2,b,4)", n),
    "joins.aut": lambda n: before_ring("(0,a,1) (1,b,3) (1,b,4)", n),
    "phases.wrt": out_of_phase,
    "memory.puml": lambda n: uml(
        "[*] --> a : / n = 0\nstate p {\n[*] --> s0\n"
        + each("state s{i}", n)
        + "\n}\n"
        + each("a --> s{i} : go\ns{i} --> out : [n == 0] / n = 1", n)
        + "\nout --> p[H] : back"
    ),
    "tail.aut": lambda n: graph(
        1001, each("({i},a,{j})", 1000) + "\n" + each("(1000,b{i},1000)", n)
    ),
}

SHAPES = {
    # Long, and ordinary.
    "prefixes.wrt": lambda: component(each("e{i} -> ") + "TICK"),
    "definitions.wrt": lambda: component(
        "P0 where " + each("P{i} = e{i} -> P{j}") + f" P{N} = TICK"
    ),
    "aliases.wrt": lambda: component(
        "P0 where " + each("P{i} = P{j}") + f" P{N} = e -> TICK"
    ),
    "sequence.wrt": lambda: component(each("(e{i} -> TICK) ; ") + "TICK"),
    "choice.wrt": lambda: component(each("e{i} -> TICK [] ") + "TICK"),
    "protocol.wrt": lambda: pair(
        each("_e{i} -> ") + "TICK",
        each("_P.e{i} -> ") + "TICK",
        each("R.e{i} -> ") + "TICK",
    ),
    "states.aut": lambda: f"des (0,{N},{N + 1})\n" + each('({i},"e{i}",{j})'),
    "silent.aut": lambda: f"des (0,{N},{N + 1})\n" + each("({i},tau,{j})"),
    "states.scxml": lambda: SCXML.format(
        each('<state id="s{i}"><transition event="e{i}" target="s{j}"/></state>')
        + f'<final id="s{N}"/>'
    ),
    "automatic.scxml": lambda: SCXML.format(
        each('<state id="s{i}"><transition target="s{j}"/></state>')
        + f'<final id="s{N}"/>'
    ),
    "states.puml": lambda: uml("[*] --> s0\n" + each("s{i} --> s{j} : e{i}")),
    "junctions.puml": lambda: uml(
        each("state c{i} <<choice>>")
        + "\n[*] --> s\ns --> c0 : e\n"
        + each("c{i} --> c{j}")
    ),
    "states.mmd": lambda: "stateDiagram\n[*] --> s0\n" + each("s{i} --> s{j} : e{i}"),
    "states.xmi": chain_of_states_xmi,
    "places.pnml": chain_pnml,
    "messages.scn": lambda: "scenario S {\n" + each("u -> m : e{i}") + "\n}\n",
    "references.scn": lambda: each("scenario S{i} {{ u -> m : e{i}; ref S{j} }}")
    + f"\nscenario S{N} {{ }}\n",
    "messages.puml": lambda: uml(each("u -> m : e{i}")),
    "events.trace": lambda: each("e{i}"),
    "classes.ord": lambda: each("C{i} C{j} I"),
    "ring.ord": lambda: each("C{i} C{j} As") + f"\nC{N} C0 As\n",
    "classes.puml": lambda: uml(each("C{i} --|> C{j}")),
    "classes.xmi": chain_of_classes_xmi,
    "events.suite": lambda: json.dumps(
        {"version": 1, "tests": [{"id": "t", "events": each("e{i}").split()}]}
    ),
    "events.yaml": lambda: "version: 1\nevents:\n" + each("  e{i}: expect"),
    # Nested past a limit.
    "brackets.wrt": lambda: component(nest("(", "TICK", ")")),
    "negations.wrt": lambda: "Const N = " + "- " * N + "1",
    "sum.wrt": lambda: "Const N = " + "1 + " * N + "1",
    "quantifiers.wrt": lambda: component(each("[] x : 1..1 @ ", 2000) + "e -> TICK"),
    "guards.wrt": lambda: component("when (1 = 1) " * 2000 + "e -> TICK"),
    "nots.wrt": lambda: "Style S\nConstraints\n" + "not " * N + "true",
    "implications.wrt": lambda: component("P where P[" + "1 => " * N + "1] = TICK"),
    "locals.wrt": lambda: component("P0 " + nest("where {{ P{i} = P{j} ", "", "}")),
    "deep.scn": lambda: "scenario S {" + nest("opt {{", "a -> b : c", "}") + "}",
    "deep.scxml": lambda: SCXML.format(nest('<state id="s{i}">', "", "</state>")),
    "deep.pnml": lambda: "<pnml><net>" + nest("<page>", "", "</page>"),
    "deep.xmi": lambda: XMI.format(nest("<packagedElement>", "", "</packagedElement>")),
    "deep-states.puml": lambda: uml(nest("state s{i} {{\n", "", "}\n")),
    "deep-packages.puml": lambda: uml(nest("package p{i} {{\n", "class C\n", "}\n")),
    "deep-fragments.puml": lambda: uml(nest("opt\n", "a -> b : c\n", "end\n")),
    "deep.suite": lambda: '{"version": 1, "own": ' + nest("[", "", "]") + "}",
    "deep.yaml": lambda: "version: 1\nevents: " + nest("[", "", "]"),
    "deep.jsonl": lambda: '{"event": ' + nest("[", "", "]") + "}",
    # Small, and expanding past a limit.
    "laughs.scxml": laughs,
    "echo.scxml": lambda: f'<!DOCTYPE scxml [<!ENTITY e "{"x" * N}">]>'
    + SCXML.format("&e;" * N),
    "macros.puml": lambda: uml(each("!define M{j} M{i} M{i}", 60) + "\na -> b : M60"),
    "regions.scxml": many_regions,
    "doubling.scn": lambda: each("scenario S{i} {{ ref S{j}; ref S{j} }}", 60)
    + "\nscenario S60 { u -> m : e0 }\n",
    "forking.scn": lambda: each(
        "scenario S{i} {{ alt {{ ref S{j} }} else {{ u -> m : e0; ref S{j} }} }}", 60
    )
    + "\nscenario S60 { u -> m : e0 }\n",
    "keywords.wrt": lambda: "Component C\n" + "port " * 3 * N,
    # Just past a limit.
    "variables.wrt": lambda: component(each("[] x{i} : 1..1 @ ", 64) + "e -> TICK"),
    "indices.wrt": lambda: "Component C Computation = TICK\n"
    + f"Instances c[{each('1..1', 65, ', ')}] : C",
    "levels.wrt": lambda: "Component L0 Computation = TICK\n"
    + each(
        "Component L{j} Computation Configuration I{i} Instances a : L{i} "
        "End Configuration",
        101,
    )
    + "\nInstances top : L101",
    "constraint.wrt": lambda: "Configuration S Component C Computation = TICK\n"
    "Instances c[1..300] : C Constraints forall a, b, d : Components @ a = a\n"
    "End Configuration",
    "operands.scn": lambda: each(
        "scenario S{i} {{ par {{ ref S{j} }} and {{ u -> m : e0 }} }}", 1001
    )
    + "\nscenario S1001 { u -> m : e0 }\n",
    "one-state.scxml": lambda: SCXML.format(
        '<state id="s"><transition event="e0" target="s"/></state>'
    ),
    "tokens.pnml": lambda: net(marked("p", 1_000_001)),
    "weights.pnml": lambda: net(
        '<place id="p"/><transition id="t"/>' + arc(600_000) * 2
    ),
    "finals.pnml": lambda: net(
        each('<place id="p{i}"/>', 4000),
        "<finalmarkings>" + "<marking/>" * 2600 + "</finalmarkings>",
    ),
    "counts.pnml": lambda: net(
        marked("p", 1_000_000)
        + "".join(f'<transition id="t{n}"/>' + arc(n, n) for n in range(1, 61))
    ),
    "large-number.wrt": lambda: f"Const N = {2**63}",
    "large-sum.wrt": lambda: f"Const N = {2**63 - 1} + 1\n" + component("e[N] -> TICK"),
    "rounds.scn": lambda: f"scenario S {{ loop (1, {2**32 - 1}) {{ u -> m : e }} }}",
    "large.suite": lambda: '{"version": 2, "tests": [{"id": "t", "events": [], '
    f'"script": [{{"event": null, "variables": {{"n": {2**63}}}}}]}}]}}',
    "members.ord": lambda: "A B As attributes=1000001\n",
    "deep.spans": lambda: '[{"traceId": "1", "id": "1", "tags": '
    + nest("[", "", "]", 1100)
    + "}]",
    "errors.aut": lambda: "des (0,1000,1)\n" + "(0,a,0)\n(0,a,0)\n(0,a,1)\n" * 200,
    "long-guard.puml": lambda: guarded("n == 1 && " + "x" * 10_000),
    "wordy-guard.puml": lambda: guarded(each("n == {i}", 251, " || ")),
    "deep-guard.puml": lambda: guarded(nest("(", "n == 1", ")", 101)),
    "plain-guard.puml": lambda: guarded(nest("(", "n == 1", ")", 90)),
    "counter.puml": lambda: uml(
        "[*] --> a : / n = 0\na --> a : up [n < 99] / n++\na --> b : go [n == 99]"
    ),
    "unfolding.wrt": lambda: component(
        "P[0] where P[1001] = TICK P[i] = e[i] -> TICK [] P[i + 1]"
    ),
    "pending.wrt": lambda: component("a -> (Computation ; b -> TICK)"),
    "overflow.pnml": overflowing,
    "undecided.pnml": unbounded_if_ever,
    "late.json": lambda: json.dumps({"note": "x" * 2**20, "version": 1, "tests": []}),
    "warnings.wrt": lambda: "Component C Port P = a -> P\nComputation = "
    + each("P.b{i} -> ", 101)
    + "TICK",
    "nested.spans": nested_calls,
    "diamonds.ord": lambda: each("D{i} A{i} As\nA{i} D{j} As\nD{i} D{j} As", 13)
    + "\nD13 C0 As\n"
    + each("C{i} C{j} As", 2500)
    + "\nC2500 D0 As\n",
    "callers.ord": lambda: each("U{i} B As\nS{i} B I", 3200),
    "tangle.ord": lambda: "".join(
        f"C{i} C{j} As\n"
        for i in range(30)
        for j in range(30)
        if i != j and (i * 7 + j * 13) % 5 < 2
    ),
    "on.suite": lambda: suite("c[1].on"),
    "a.suite": lambda: suite("c.P.a"),
    "puts.suite": lambda: suite(*["f[1].In.get"] * 12),
    # Too large.
    "long-line.puml": lambda: uml("a -> b : " + "x " * N),
    "large.wrt": lambda: "//" + " " * (33 << 20),
}


def write_archive(path, members, mebibytes):
    """A small archive whose members claim a large size."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member in members:
            archive.writestr(member, bytes(1 << 20))
            archive.getinfo(member).file_size = mebibytes << 20


def write_class(path):
    """A class with an annotation whose arrays nest 201 deep."""
    texts = [b"Deep", b"RuntimeVisibleAnnotations", b"LNote;", b"value"]
    pool = b"".join(struct.pack(">BH", 1, len(text)) + text for text in texts)
    note = struct.pack(">4H", 1, 3, 1, 4) + b"[\0\1" * 201 + b"s\0\4"
    with open(path, "wb") as file:
        file.write(struct.pack(">I3H", 0xCAFEBABE, 0, 52, 6) + pool + b"\7\0\1")
        file.write(struct.pack(">8HI", 0x21, 5, 0, 0, 0, 0, 1, 2, len(note)) + note)


def write_constants(path):
    """A class whose field's value is a constant that refers to others, 201 deep."""
    texts = [b"Chain", b"ConstantValue", b"I"]
    pool = b"".join(struct.pack(">BH", 1, len(text)) + text for text in texts)
    pool += b"\7\0\1" + b"".join(struct.pack(">BH", 8, 6 + i) for i in range(201))
    with open(path, "wb") as file:
        file.write(struct.pack(">I3H", 0xCAFEBABE, 0, 52, 207) + pool + b"\1\0\0")
        file.write(struct.pack(">10HI3H", 0x21, 4, 0, 0, 1, 8, 3, 3, 1, 2, 2, 5, 0, 0))


def write_includes(path):
    for i in range(52):
        with open(f"part{i}.puml" if i else path, "w") as file:
            file.write(uml(f"!include part{i + 1}.puml" if i < 51 else "[*] --> a"))


for name in sys.argv[1:]:
    if os.path.basename(name).startswith("bomb."):
        write_archive(name, ["A.class", "a.xmi"], 513)
    elif name == "bombs.jar":
        write_archive(name, each("C{i}.class", 5).split(), 500)
    elif sized := re.fullmatch(r"lineage-(\d+)\.jar", name):
        write_classes(name, lineage(int(sized[1])))
    elif sized := re.fullmatch(r"inner-(\d+)\.jar", name):
        write_classes(name, inner_classes(int(sized[1])))
    elif sized := re.fullmatch(r"(\w+)-(\d+)(\.\w+)", name):
        with open(name, "w") as file:
            file.write(SIZED[sized[1] + sized[3]](int(sized[2])))
    elif name == "Deep.class":
        write_class(name)
    elif name == "Chain.class":
        write_constants(name)
    elif name == "includes.puml":
        write_includes(name)
    else:
        with open(name, "w") as file:
            file.write(SHAPES[os.path.basename(name)]())
