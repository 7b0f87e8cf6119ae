#!/usr/bin/env python3
"""Compares what wrightc reads in diagrams with what the tools' own parsers do.

usage: diagram_peers.py PLANTUML_JAR FOLDER...

Takes each diagram in the PlantUML, Mermaid and Markdown files below the folders.
NODE_PATH must lead to the packages mermaid (version 11) and jsdom. Lists each
difference, and exits 1 if one is not among those that the manual states.
"""

import difflib
import html
import json
import re
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, List, Tuple

from harness import WRIGHTC, heading, row

HERE = Path(__file__).resolve().parent
Fact = Tuple[str, ...]

FOREIGN = ("OBJECT", "MAP", "USECASE", "DESCRIPTION")
PLAIN = "NONE|.*(CROWFOOT|LINE|SQUARE)"
WORD = r'"(?:[^"\\]|\\.)*"|[^\s"]+'
MARKUP = re.compile(
    r"</?(b|i|u|s|w|em|strong|strike|del|plain|sub|sup|code|small|big|center|br) */?>"
    r"|</?(color|size|back|font|img|span|div|p|u|s|w)([: =][^<>]*)?>|<[&$:#][^<> ]+>"
    r"|\[\[\S*/[^\s\]{]*(\{[^}]*\})?(?= )|\\[nlrt]",
    re.I,
)


@dataclass
class Peer:
    """What a tool's own parser found in one diagram."""

    tool: str
    kind: str
    source: str
    nodes: Dict[str, List[str]] = field(default_factory=dict)
    facts: List[List[str]] = field(default_factory=list)

    def all(self, what: str) -> List[List[str]]:
        return [fact[1:] for fact in self.facts if fact[0] == what]


def find_diagrams(folders: List[str], scratch: Path) -> Dict[Path, str]:
    """A file for each distinct diagram, with where that came from."""
    found: Dict[Path, str] = {}
    seen = set()
    for path in sorted(p for f in folders for p in Path(f).resolve().rglob("*")):
        if not re.fullmatch(r"\.(puml|plantuml|pu|wsd|mmd|mermaid|md)", path.suffix):
            continue
        text = path.read_text(errors="replace")
        blocks = re.findall(r"^ *@startuml.*?^ *@enduml", text, re.S | re.M)
        blocks += (
            [text]
            if path.suffix in (".mmd", ".mermaid")
            else re.findall(r"^ *``` *mermaid *\n(.*?)^ *```", text, re.S | re.M)
        )
        for number, block in enumerate(blocks, 1):
            # PlantUML would fetch what a directive names.
            if block in seen or re.search(r"^\s*!.*://", block, re.M):
                continue
            seen.add(block)
            own = path
            if len(blocks) > 1 or path.suffix == ".md":
                own = scratch / (
                    str(len(seen)) + (".puml" if "@startuml" in block else ".mmd")
                )
                own.write_text(textwrap.dedent(block) + "\n")
            found[own] = f"{path} #{number}"
    return found


def ask(tool: str, command: List[str], paths: List[Path]) -> Dict[Path, Peer]:
    printed = subprocess.run(
        command,
        input="".join(f"{p}\n" for p in paths),
        text=True,
        check=True,
        stdout=subprocess.PIPE,
    ).stdout
    peers: Dict[Path, Peer] = {}
    for line in printed.split("\n"):
        fact = line.split("\t")
        if fact[0] == "file":
            path = Path(fact[1])
            peer = peers[path] = Peer(tool, fact[2], path.read_text(errors="replace"))
        elif fact[0] == "node":
            peer.nodes[fact[1]] = fact[2:5]
        elif line:
            peer.facts.append(fact)
    return peers


def letters(text: str) -> str:
    """The text without blanks, or the punctuation that gives a label its parts."""
    return re.sub(r'[\s\[\]/,;:"`*~\\_\-\u200b]', "", text)


def drawn(text: str) -> str:
    """The letters of a peer's text, which still has its markup."""
    text = re.sub(r"<U\+(\w+)>", r"&#x\1;", MARKUP.sub("", text))
    return letters(re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text))


def words(line: str) -> List[str]:
    return [json.loads(w) if w[0] == '"' else w for w in re.findall(WORD, line)]


def chart_facts(peer: Peer, lines: List[str]) -> Tuple[List[Fact], List[Fact]]:
    """The states with their parents, the transitions, and the text of actions."""
    marks = {
        "CIRCLE_START": "(initial)",
        "CIRCLE_END": "(final)",
        "PSEUDO_STATE": "(history)",
        "DEEP_HISTORY": "(deep-history)",
    }
    ours: List[Fact] = []
    names, actions = {}, ""
    parents = [""]
    shown = {drawn(node[2]) for node in peer.nodes.values()}
    shown |= {drawn(line[1]) for line in peer.all("line")}
    arrows = [words(line) for line in lines[1:]]
    for line, parts in zip(lines[1:], arrows):
        if parts == ["}"]:
            parents.pop()
        elif parts[1] not in ("->", "internal"):
            name = f"({parts[0]})"
            if name not in marks.values():
                # A second state of one name is printed with its parent and a number.
                spellings = [parts[1], parts[1].split(".", 1)[-1]]
                spellings += [re.sub(r"_\d+$", "", text) for text in spellings]
                name = next(
                    (letters(text) for text in spellings if letters(text) in shown),
                    letters(parts[1]),
                )
            names[parts[1]] = name
            actions += letters("".join(parts[2:]))
            if parts[0] != "region" and not name.startswith("("):
                ours.append(("state", name, parents[-1]))
            if line.endswith(" {"):
                parents.append(parents[-1] if parts[0] == "region" else name)
        elif parts[1] == "->":
            label = "".join(sorted(letters("".join(parts[4:]))))
            ours.append(("transition", names[parts[0]], names[parts[2]], label))

    def name_of(node: str) -> str:
        while node and peer.nodes[node][1] in ("CONCURRENT_STATE", "PACKAGE"):
            node = peer.nodes[node][0]
        if not node:
            return ""
        # Mermaid keeps an alias among the descriptions.
        texts = [peer.nodes[node][2]] + [n[1] for n in peer.all("line") if n[0] == node]
        known = [drawn(text) for text in texts if drawn(text) in names.values()]
        return marks.get(peer.nodes[node][1], (known + [drawn(texts[0])])[0])

    notes = {n for n, node in peer.nodes.items() if node[1] in ("NOTE", "JSON")}
    theirs: List[Fact] = [
        ("state", name_of(n), name_of(node[0]))
        for n, node in peer.nodes.items()
        if node[1] not in ("NOTE", "JSON", "CONCURRENT_STATE", "PACKAGE", *marks)
    ]
    # A guard may be drawn before its event, so the order of letters is left aside.
    theirs += [
        (
            "transition",
            name_of(link[0]),
            name_of(link[1]),
            "".join(sorted(drawn(link[2]))),
        )
        for link in peer.all("link")
        if not notes & set(link[:2])
    ]
    for node, text, *_ in peer.all("line"):
        for action in re.split(r"(?i)\b(?:entry|enter|exit|do) *[/:]", text)[1:]:
            if drawn(action.split("\\n")[0]) not in actions:
                theirs.append(("action", name_of(node), action))
    return sorted(theirs), sorted(ours)


def scenario_facts(peer: Peer, lines: List[str]) -> Tuple[List[Fact], List[Fact]]:
    """The messages and the frames around them, in order."""
    ours: List[Fact] = []
    classes = {}
    for parts in map(words, lines[1:-1]):
        parts = parts[1:] if len(parts) > 5 and parts[2] == "->" else parts
        if len(parts) > 4 and parts[1] in ("->", "-->"):
            ours.append(("message", parts[0], parts[2], letters("".join(parts[4:]))))
        elif parts[0] == "lifeline":
            classes[parts[1]] = parts[3]
        elif parts[0] != "ref":
            ours.append(
                (
                    "frame",
                    "START" if parts[0] != "}" else "ELSE" if parts[1:] else "END",
                )
            )
    # A lifeline is known by its name, with or without its class, or by its id.
    labels = {end for fact in ours if fact[0] == "message" for end in fact[1:3]}
    known = {
        letters(text): label
        for label in labels
        for text in (label + classes.get(label, ""), label)
    }

    def party(code: str) -> str:
        shown = drawn(peer.nodes[code][2]) if code else "?"
        bare = re.sub("<<.*?>>", "", shown)
        return code if code in labels else known.get(shown, known.get(bare, shown))

    theirs: List[Fact] = [
        ("message", party(fact[1]), party(fact[2]), drawn(fact[3]))
        if fact[0] == "message"
        else ("frame", fact[1].split("_")[0])
        for fact in peer.facts
    ]
    unclosed = theirs.count(("frame", "START")) - theirs.count(("frame", "END"))
    return theirs + [("frame", "END")] * unclosed, ours


def class_facts(peer: Peer, lines: List[str]) -> Tuple[List[Fact], List[Fact]]:
    """The classes, without their packages, and the edges."""

    def short(name: str) -> str:
        return letters(re.split(r"\.|::", re.sub(r"<<.*?>>|<.*", "", name))[-1])

    rows = [words(line) for line in lines if not line.startswith(("#", "wright-ord "))]
    edges = [r for r in rows if r[2:3] in (["I"], ["Ag"], ["As"])]
    ours: List[Fact] = [("class", short(r[0])) for r in rows if r not in edges]
    ours += [("edge", short(r[0]), short(r[1]), r[2]) for r in edges]
    names = {
        n: short(MARKUP.sub("", html.unescape(node[2])))
        for n, node in peer.nodes.items()
        if node[1]
        not in (
            "PACKAGE",
            "EMPTY_PACKAGE",
            "NOTE",
            "TIPS",
            "JSON",
            "POINT_FOR_ASSOCIATION",
            *FOREIGN,
        )
    }
    arrows = set()
    for one, two, _, head1, head2, *_ in peer.all("link"):
        for a, near, b, far in ((one, head1, two, head2), (two, head2, one, head1)):
            kind = (
                "I"
                if re.search("EXTENDS|LOLLIPOP", far)
                else "Ag"
                if re.search("COMPOSITION|AGG?REGATION|PLUS", near)
                else "As"
                if "ARROW" in far or "PARENTH" in far
                else "As"
                if re.fullmatch(PLAIN, far) and re.fullmatch(PLAIN + "|NOT_NAV.*", near)
                else ""
            )
            if kind and a != b and a in names and b in names:
                arrows.add((a, b, kind))
    theirs: List[Fact] = [("class", name) for name in names.values()]
    theirs += [("edge", names[a], names[b], kind) for a, b, kind in arrows]
    return sorted(theirs), sorted(ours)


def explain(peer: Peer, fact: Fact, is_ours: bool, others: List[Fact]) -> str:
    """The manual's reason why a fact is not among the other side's, or nothing."""
    texts = [drawn(node[2]) for node in peer.nodes.values()]
    if (
        fact[0] == "edge"
        and is_ours
        and fact[3] == "As"
        and any(
            fact[1] in drawn(peer.nodes[node][2]) and fact[2] in drawn(text)
            for node, text, *_ in peer.all("line")
        )
    ):
        return "the type of a member is a dependency"
    if fact[0] in ("class", "edge") and any(
        texts.count(name) > 1 for name in fact[1:3]
    ):
        return "a name that several classes have is one of them"
    kinds = {node[1] for node in peer.nodes.values()}
    if fact[0] == "edge" and is_ours and "POINT_FOR_ASSOCIATION" in kinds:
        return "an association class depends on both ends"
    if fact[0] in ("class", "edge") and (
        any("LOLLIPOP" in kind for kind in kinds)
        or any("LOLLIPOP" in link for link in peer.all("link"))
    ):
        return "a lollipop is an interface, and one for each name"
    if fact[0] in ("class", "edge") and any(
        re.search(rf"::{name}\b" if is_ours else rf"\b{name}::", peer.source)
        for name in [re.escape(end) for end in fact[1:3]]
    ):
        return "a::B is a class unless a is one"
    if (
        fact[0] == "state"
        and peer.tool == "PlantUML"
        and any(
            other[:2] == fact[:2] and not (other if is_ours else fact)[2]
            for other in others
        )
    ):
        return "a state lies in the block that starts in it, or first mentions it"
    for other in others:
        ours, theirs = (fact, other) if is_ours else (other, fact)
        if fact[0] == other[0] == "message" and ours == (*theirs[:2], "?", theirs[3]):
            return "a message with a cross is lost"
        if (
            peer.tool == "Mermaid"
            and ours[:3] == theirs[:3]
            and len(ours) > 3
            and (
                ours[3].startswith(theirs[3] + "#")
                or "<" in ours[3]
                and "<" not in theirs[3]
            )
        ):
            return "text after # and in unknown tags is kept"
    return ""


def differences(theirs: List[Fact], ours: List[Fact]) -> Tuple[List[Fact], List[Fact]]:
    """The facts that only they have, and those that only we have."""
    changes = difflib.SequenceMatcher(None, theirs, ours, False).get_opcodes()
    return (
        [f for verb, a, b, _, _ in changes if verb != "equal" for f in theirs[a:b]],
        [f for verb, _, _, c, d in changes if verb != "equal" for f in ours[c:d]],
    )


def compare(path: Path, origin: str, peer: Peer) -> Tuple[str, int]:
    """Returns the outcome, and the number of the peer's facts."""
    listed = subprocess.run(
        [WRIGHTC, path, "-passes=summary"], capture_output=True, text=True
    )
    # A reference may name a diagram of another file, and hides no fact of this one.
    if "incomplete=" in listed.stdout and re.search(
        "line is left out|not evaluated|is missing|not carried|only once", listed.stderr
    ):
        print(f"{origin}: incomplete\n{textwrap.indent(listed.stderr[:600], '    ')}")
        return "incomplete", 0
    if f"kind={peer.kind} " not in listed.stdout:
        print(
            f"{origin}: is a {peer.kind}\n    {(listed.stdout + listed.stderr)[:400]}"
        )
        return "different", 0
    printed = subprocess.run([WRIGHTC, path], capture_output=True, text=True).stdout
    read = {"statechart": chart_facts, "scenario": scenario_facts, "ord": class_facts}
    theirs, ours = read[peer.kind](peer, [line for line in printed.split("\n") if line])
    reasons = set()
    missing, extra = differences(theirs, ours)
    for is_ours, facts, others in ((False, missing, extra), (True, extra, missing)):
        for fact in facts:
            reasons.add(reason := explain(peer, fact, is_ours, others))
            if not reason:
                print(f"{origin}: only {'ours' if is_ours else 'theirs'}: {fact}")
    return "different" if "" in reasons else "as stated" if reasons else "same", len(
        theirs
    )


def main(jar: str, folders: List[str]) -> int:
    outcomes = ("same", "as stated", "incomplete", "different")
    totals: Dict[Tuple[str, str], Counter[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        found = find_diagrams(folders, Path(scratch))
        mermaid = [path for path in found if path.suffix in (".mmd", ".mermaid")]
        readable = ":".join(str(Path(folder).resolve()) for folder in folders)
        answers = {
            "Mermaid": ask(
                "Mermaid", ["node", str(HERE / "mermaid_facts.cjs")], mermaid
            ),
            "PlantUML": ask(
                "PlantUML",
                [
                    "java",
                    "-XX:TieredStopAtLevel=1",
                    "-Djava.awt.headless=true",
                    "-DPLANTUML_SECURITY_PROFILE=ALLOWLIST",
                    f"-Dplantuml.allowlist.path={readable}",
                    "-cp",
                    jar,
                    str(HERE / "PlantUmlFacts.java"),
                ],
                [path for path in found if path not in mermaid],
            ),
        }
        for tool, peers in answers.items():
            for path, peer in peers.items():
                if (
                    all(
                        node[1]
                        in (
                            *FOREIGN,
                            "PACKAGE",
                            "EMPTY_PACKAGE",
                            "NOTE",
                            "JSON",
                            "PARTY",
                        )
                        for node in peer.nodes.values()
                    )
                    and peer.kind != "refused"
                    and (peer.kind != "scenario" or not peer.facts)
                ):
                    peer.kind = "other"
                total = totals.setdefault((tool, peer.kind), Counter())
                total["diagrams"] += 1
                if peer.kind not in ("refused", "other"):
                    outcome, facts = compare(path, found[path], peer)
                    total.update({outcome: 1, "facts": facts})
    heading("Tool", "Kind", "Diagrams", "Facts", *outcomes)
    for key, total in sorted(totals.items()):
        row(*key, *(total[column] for column in ("diagrams", "facts", *outcomes)))
    for tool, _ in totals:
        if all(kind == "refused" for other, kind in totals if other == tool):
            sys.exit(f"{tool} refused every diagram; is it of the right version?")
    return any(total["different"] for total in totals.values())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2:]))
