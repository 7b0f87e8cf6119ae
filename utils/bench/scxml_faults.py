#!/usr/bin/env python3
"""Seeds faults in the XML of a chart, runs each result on SCION, and shows the share
of each kind that suites for the correct chart catch.

A fault counts if a suite or a random walk finds other states or values with it.
SCION gets a chart in JEXL with the same expressions in ECMAScript.
NODE_PATH must name a node_modules folder after `npm install @scion-scxml/scxml`.
"""

import argparse
import copy
import json
import random
import re
import subprocess
import tempfile
import xml.etree.ElementTree as xml
from collections import Counter
from pathlib import Path
from typing import Iterator

from harness import ROOT, WRIGHTC, heading, row

SCXML = "{http://www.w3.org/2005/07/scxml}"
SHIFTED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
ACTIONS = {"assign": "assignment", "raise": "event", "send": "event",
           "cancel": "cancel"}
JEXL = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!=",
        "not": "!", "and": "&&", "or": "||"}


def changed(node: xml.Element, **attributes: str) -> xml.Element:
    other = copy.deepcopy(node)
    other.attrib.update(attributes)
    return other


def changes(node: xml.Element, states: list[str], events: list[str],
            rng: random.Random) -> Iterator[tuple[str, list[xml.Element]]]:
    """Each kind of fault that fits an element, with what would stand in its place."""
    tag = node.tag.removeprefix(SCXML)
    if tag == "transition":
        yield "missing transition", []
    if others := [name for name in states if node.get("target") not in (name, None)]:
        yield "wrong target", [changed(node, target=rng.choice(others))]
    others = [name for name in states if name != node.get("id")]
    if tag == "state" and others and node.find(SCXML + "state") is None:
        wider = changed(node)
        xml.SubElement(wider, SCXML + "transition", event=rng.choice(events),
                       target=rng.choice(others))
        yield "extra transition", [wider]
    if text := node.get("cond"):
        yield "dropped condition", [changed(node, cond="true")]
        yield "negated condition", [changed(node, cond=f"!({text})")]
        for found in re.finditer("[<>]=?", text):
            shifted = text[:found.start()] + SHIFTED[found[0]] + text[found.end():]
            yield "boundary off by one", [changed(node, cond=shifted)]
    if tag in ACTIONS:
        # SCION cannot compile an empty <if>.
        yield f"dropped {ACTIONS[tag]}", [xml.Element(SCXML + "log", expr="0")]
    if tag == "assign" and node.get("expr"):
        yield "wrong assignment", [changed(node, expr=f"({node.get('expr')}) + 1")]
    if delay := re.fullmatch(r"(\d+)(m?s)", node.get("delay", "")):
        time = int(delay[1]) * (1000 if delay[2] == "s" else 1)
        for other in (time // 2, time * 2):
            yield "changed delay", [changed(node, delay=f"{other}ms")]


def mutants(root: xml.Element, events: list[str],
            rng: random.Random) -> Iterator[tuple[str, str]]:
    """Gives each fault's kind and place while the tree has that fault."""
    outer = {child: parent for parent in root.iter() for child in parent}
    for node, parent in outer.items():
        if parent.tag in (SCXML + "initial", SCXML + "history"):
            continue
        scope = outer.get(parent, root) if node.tag == SCXML + "transition" else parent
        states = [] if scope.tag == SCXML + "parallel" else [
            child.attrib["id"] for child in scope if child.tag == SCXML + "state"]
        before = list(parent)
        place = before.index(node)
        for kind, others in changes(node, states, events, rng):
            parent[place:place + 1] = others
            yield kind, f"{parent.get('id', '')} {node.attrib}"
            parent[:] = before


def outside_events(root: xml.Element) -> list[str]:
    own = {node.get("event") for tag in ("raise", "send")
           for node in root.iter(SCXML + tag)}
    return sorted({name.removesuffix(".*") for node in root.iter(SCXML + "transition")
                   for name in node.get("event", "").split()
                   if name not in own and not name.startswith(("done.", "error", "*"))})


def translate_jexl(root: xml.Element) -> None:
    """Covers JEXL's operators in words, its `empty`, and Apache Commons' `var`."""
    root.set("datamodel", "ecmascript")
    names = set()
    for node in root.iter():
        if node.tag.endswith("commons.apache.org/scxml}var"):
            node.tag = SCXML + "assign"
            node.set("location", node.attrib.pop("name"))
            names.add(node.attrib["location"])
        for key in {"cond", "expr"} & node.attrib.keys():
            pieces = re.split(r"('[^']*'|\w+)", node.attrib[key])
            node.set(key, "".join(JEXL.get(piece, piece) for piece in pieces))
    variables = xml.Element(SCXML + "datamodel")
    for name in sorted(names):
        xml.SubElement(variables, SCXML + "data", id=name)
    empty = xml.Element(SCXML + "script")
    empty.text = "function empty(x) { return x == null || x === 0 || x.length === 0; }"
    root[:0] = [variables, empty]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chart", type=Path)
    parser.add_argument("pipelines", nargs="+")
    args = parser.parse_args()
    xml.register_namespace("", SCXML[1:-1])
    tree = xml.parse(args.chart)
    if tree.getroot().get("datamodel") == "jexl":
        translate_jexl(tree.getroot())
    rng = random.Random(1)
    events = outside_events(tree.getroot())
    steps = [*({"event": name} for name in events), {"wait": 100}, {"wait": 6000}]
    faults, files = [], []
    with tempfile.TemporaryDirectory() as folder:
        tree.write(runnable := f"{folder}/correct.scxml")
        for fault in mutants(tree.getroot(), events, rng):
            faults.append(fault)
            files.append(f"{folder}/{len(faults)}.scxml")
            tree.write(files[-1])
        job = {"wrightc": str(WRIGHTC), "chart": str(args.chart), "faulty": files,
               "pipelines": args.pipelines, "runnable": runnable,
               "walks": [[{}, *rng.choices(steps, k=100)] for _ in range(10)]}
        lines = subprocess.check_output(["node", ROOT / "utils/bench/scion_faults.cjs"],
                                        input=json.dumps(job), text=True)
    seeded: Counter[str] = Counter()
    caught: Counter[tuple[str, str]] = Counter()
    missed = []
    for (kind, place), line in zip(faults, lines.splitlines(), strict=True):
        result = json.loads(line)
        seeded[kind] += result["shows"]
        for name, fails in zip(args.pipelines, result["caught"]):
            caught[kind, name] += fails
            if result["shows"] and not fails:
                missed.append(f"{name} misses a {kind} at {place}")
    heading("Kind of fault", "Seeded", *(f"`{name}`" for name in args.pipelines))
    for kind, count in sorted(seeded.items()):
        row(kind, count, *(caught[kind, name] for name in args.pipelines))
    row("**all**", seeded.total(),
        *(sum(caught[kind, name] for kind in seeded) for name in args.pipelines))
    print(f"\nFaults that were not seen: {len(faults) - seeded.total()}", *missed,
          sep="\n")


if __name__ == "__main__":
    main()
