"""write.py FILE...: writes each file, in the shape that its name stands for."""

import json
import os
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


def many_regions():
    region = (
        '<state id="r{i}"><state id="a{i}"><transition event="e{i}" target="b{i}"/>'
        '</state><state id="b{i}"/></state>'
    )
    return SCXML.format('<parallel id="p">' + each(region, 60) + "</parallel>")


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
    "members.ord": lambda: "A B As attributes=1000001\n",
    "deep.spans": lambda: '[{"traceId": "1", "id": "1", "tags": '
    + nest("[", "", "]", 1100)
    + "}]",
    "errors.aut": lambda: "des (0,1000,1)\n" + "(0,a,0)\n(0,a,0)\n(0,a,1)\n" * 200,
    "long-guard.puml": lambda: guarded(each("n == {i}", 1000, " || ")),
    "deep-guard.puml": lambda: guarded(nest("(", "n == 1", ")", 101)),
    "plain-guard.puml": lambda: guarded(nest("(", "n == 1", ")", 90)),
    "counter.puml": lambda: uml(
        "[*] --> a : / n = 0\na --> a : up [n < 99] / n++\na --> b : go [n == 99]"
    ),
    # Too large.
    "long-line.puml": lambda: uml("a -> b : " + "x " * N),
    "large.wrt": lambda: "//" + " " * (33 << 20),
}


def write_archive(path):
    """A small archive whose members claim a size past the limit."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member in ("A.class", "a.xmi"):
            archive.writestr(member, bytes(1 << 20))
            archive.getinfo(member).file_size = 513 << 20


def write_class(path):
    """A class with an annotation whose arrays nest 201 deep."""
    texts = [b"Deep", b"RuntimeVisibleAnnotations", b"LNote;", b"value"]
    pool = b"".join(struct.pack(">BH", 1, len(text)) + text for text in texts)
    note = struct.pack(">4H", 1, 3, 1, 4) + b"[\0\1" * 201 + b"s\0\4"
    with open(path, "wb") as file:
        file.write(struct.pack(">I3H", 0xCAFEBABE, 0, 52, 6) + pool + b"\7\0\1")
        file.write(struct.pack(">8HI", 0x21, 5, 0, 0, 0, 0, 1, 2, len(note)) + note)


def write_includes(path):
    for i in range(52):
        with open(f"part{i}.puml" if i else path, "w") as file:
            file.write(uml(f"!include part{i + 1}.puml" if i < 51 else "[*] --> a"))


for name in sys.argv[1:]:
    if os.path.basename(name).startswith("bomb."):
        write_archive(name)
    elif name == "Deep.class":
        write_class(name)
    elif name == "includes.puml":
        write_includes(name)
    else:
        with open(name, "w") as file:
            file.write(SHAPES[os.path.basename(name)]())
