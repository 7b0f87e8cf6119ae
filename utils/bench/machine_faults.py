#!/usr/bin/env python3
"""Seeds faults in docs/examples/keypad/keypad.py, and shows the share of each kind
that the generated pytest tests catch.

The faults come from the implementation's syntax tree, and owe nothing to the model.
One counts only if it can be observed: a search of the two implementations side by
side finds inputs on which their mode, counter or signals differ. Each argument is a
pipeline that makes a suite. It fails if the correct implementation fails.
"""

import argparse
import ast
import copy
import re
import sys
import tempfile
import types
from collections import Counter, deque
from pathlib import Path
from typing import Any, Iterator

import pytest

from harness import ROOT, WRIGHTC, heading, output, row

EXAMPLE = ROOT / "docs" / "examples" / "keypad"
MODES = ["Locked", "Open", "Blocked"]
SHIFTED: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE,
                             ast.GtE: ast.Gt}
INPUTS: list[tuple[Any, ...]] = [
    ("close",), ("reset",), ("turn_key", True), ("turn_key", False),
    *[("enter", code) for code in (0, 4710, 4711, 4712)],
    *[("advance", time) for time in (9_999, 10_000, 59_999, 60_000)]]


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def is_mode(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and ast.unparse(node.value) == "Mode"


def changes(node: ast.AST, parent: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each kind of fault that fits a node, with what would stand in its place."""
    text = ast.unparse(node)
    if isinstance(node, ast.Compare) and "self.mode" in text:
        # The event is then handled in a state that should ignore it.
        yield "extra transition", expression(str(isinstance(node.ops[0], ast.Eq)))
        yield "missing transition", expression(str(isinstance(node.ops[0], ast.NotEq)))
    elif isinstance(node, ast.Compare) or (
            isinstance(parent, ast.BoolOp) and isinstance(node, ast.Attribute)):
        yield "dropped condition", expression("True")
        yield "dropped condition", expression("False")
        yield "negated condition", expression(f"not ({text})")
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SHIFTED:
        yield "boundary off by one", ast.Compare(
            node.left, [SHIFTED[type(node.ops[0])]()], node.comparators)
    if isinstance(node, ast.Compare) and text == "code == CODE":
        yield "boundary off by one", expression("code >= CODE")
        yield "boundary off by one", expression("code <= CODE")
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        if node.id in ("CODE", "ATTEMPTS"):
            for step in ("+ 1", "- 1"):
                yield "boundary off by one", expression(f"{text} {step}")
        elif node.id.endswith("_MS"):
            for step in ("+ 1", "- 1", "* 2", "// 2"):
                yield "changed delay", expression(f"{text} {step}")
    if isinstance(parent, ast.Assign) and node is parent.value and is_mode(node):
        for mode in MODES:
            if f"Mode.{mode}" != text:
                yield "wrong target", expression(f"Mode.{mode}")
    if isinstance(node, ast.Expr) and "_signals.append" in text:
        yield "dropped output", ast.Pass()
        yield "wrong output", ast.parse("self._signals.append('buzz')").body[0]
        yield "repeated output", ast.parse(f"for _ in 1, 2: {text}").body[0]
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield "missing transition", ast.Pass()
    elif isinstance(node, (ast.Assign, ast.AugAssign)) and text.startswith("self."):
        yield "dropped assignment", ast.Pass()
        if text.startswith("self.failures"):
            yield "wrong assignment", ast.parse(f"{text} + 1").body[0]


def mutants(tree: ast.Module) -> Iterator[tuple[str, str, ast.Module]]:
    """Each fault's kind and description, and the module that has it."""
    for method in ast.walk(tree):
        if not isinstance(method, ast.FunctionDef) or method.name in (
                "__init__", "next_signal"):
            continue
        for parent in ast.walk(method):
            for node in ast.iter_child_nodes(parent):
                for kind, other in changes(node, parent):
                    changed = copy.deepcopy(tree, {id(node): other})
                    yield (kind, f"{method.name}: `{ast.unparse(node)}` to "
                           f"`{' '.join(ast.unparse(other).split())}`", changed)


def load(tree: ast.Module) -> Any:
    module = types.ModuleType("keypad")
    exec(ast.unparse(ast.fix_missing_locations(tree)), module.__dict__)
    return module


def can_be_observed(correct: Any, faulty: Any, hidden: bool) -> bool:
    """Searches both breadth first, as far as nine inputs lead."""
    def inner(pad: Any) -> tuple[object, ...]:
        return (pad.mode.name, pad.failures, pad._key_turned,
                max(pad._deadline - pad._now, -1))

    pending = deque([(correct.Keypad(), faulty.Keypad(), 0)])
    seen = set()
    while pending:
        *before, depth = pending.popleft()
        for name, *arguments in INPUTS:
            pads = [copy.copy(pad) for pad in before]
            for pad in pads:
                pad._signals = deque()
                getattr(pad, name)(*arguments)
            if len({(hidden or (pad.mode.name, pad.failures), *pad._signals)
                    for pad in pads}) > 1:
                return True
            key = (inner(pads[0]), inner(pads[1]))
            if depth < 8 and key not in seen:
                seen.add(key)
                pending.append((pads[0], pads[1], depth + 1))
    return False


def passes(tests: Path, system: Any) -> bool:
    sys.modules["keypad"] = system
    sys.modules.pop(tests.stem, None)
    return pytest.main([str(tests), "-x", "-p", "no:cacheprovider", "-p", "no:terminal",
                        "--assert=plain"]) == pytest.ExitCode.OK


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipelines", nargs="+")
    parser.add_argument("--hidden", action="store_true",
                        help="let the tests see only the signals")
    args = parser.parse_args()
    names = args.pipelines
    tree = ast.parse((EXAMPLE / "keypad.py").read_text())
    correct = load(tree)
    seeded: Counter[str] = Counter()
    caught: Counter[tuple[str, str]] = Counter()
    missed, unseen = [], 0
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder, f"test_{i}.py") for i, name in enumerate(names)}
        mapping = Path(folder, "mapping.yaml")
        text = (EXAMPLE / "mapping.yaml").read_text()
        inner = r"state: \S+ |  tries:\n.*\n"
        mapping.write_text(re.sub(inner, "", text) if args.hidden else text)
        for name, tests in files.items():
            output([WRIGHTC, EXAMPLE / "keypad.puml", f"-passes={name}",
                    f"-mapping={mapping}", "-o", tests])
            if not passes(tests, correct):
                sys.exit(f"the suite of {name} fails on the correct system")
        for kind, what, changed in mutants(tree):
            faulty = load(changed)
            if not can_be_observed(correct, faulty, args.hidden):
                unseen += 1
                continue
            seeded[kind] += 1
            for name, tests in files.items():
                if passes(tests, faulty):
                    missed.append(f"{name} misses {what}")
                else:
                    caught[kind, name] += 1
    heading("Kind of fault", "Seeded", *(f"`{name}`" for name in names))
    for kind, count in sorted(seeded.items()):
        row(kind, count, *(caught[kind, name] for name in names))
    row("**all**", seeded.total(),
        *(sum(caught[kind, name] for kind in seeded) for name in names))
    print(f"\nFaults that cannot be observed: {unseen}", *missed, sep="\n")


if __name__ == "__main__":
    main()
