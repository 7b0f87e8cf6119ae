#!/usr/bin/env python3
"""Seeds faults in how the parts of docs/examples/orders interact, and shows
which of them each criterion's generated tests, and `conform`, catch.

All faults are compiled in at once, and the variable FAULT chooses one. With
--quick, only the default suite runs. It fails if nothing catches a fault.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

from harness import ROOT, WRIGHTC, Command, heading, output, row

EXAMPLE = ROOT / "docs" / "examples" / "orders"
MODEL = EXAMPLE.parent / "orders.wrt"
LIBRARY = ["Bus", "Catalog", "Delivery", "Inventory", "Ordering", "Payments", "System"]
CRITERIA = ["transfer", "sequencing", "attachment", "direct", "indirect", "connected"]

# What is wrong, a statement of the library, and what stands in its place.
FAULTS = [
    ("a paid order is not dispatched", "Dispatch.put(Request);", ""),
    ("an order is dispatched twice", "Dispatch.put(Request);",
     "Dispatch.put(Request); Dispatch.put(Request);"),
    ("stock is not released", "Release.put(Request);", ""),
    ("an unpaid order is dispatched", "Release.put(Request);",
     "Dispatch.put(Request);"),
    ("an unpaid order is confirmed", "Answer(Paid);", "Answer(true);"),
    ("the checkout is answered twice", "Answer(Paid);", "Answer(Paid); Answer(Paid);"),
    ("the card is not charged", "charge(Request, Answer);",
     "Dispatch.put(Request); Answer(true);"),
    ("an order is dispatched before it is paid", "charge(Request, Answer);",
     "Dispatch.put(Request); charge(Request, Answer);"),
    ("the inventory does not answer when sold out",
     "if (available(Request.Item) < Request.Quantity) {", "return;"),
    ("a rejection does not reach the customer",
     'Events.record("shop.Customer.reject", Placed);', ""),
    ("a call turns a refusal into an acceptance", "Answer(Accepted);", "Answer(true);"),
    ("a queue delivers twice", "Target.receive(Message);",
     "Target.receive(Message); Target.receive(Message);"),
    ("shipping does not notify the mailer", "Shipped.put(Message);", ""),
    ("the mailer sends nothing", 'Events.record("mailer.send", Message);', ""),
    # These show only after an earlier order.
    ("the mailer sends only its first mail", 'Events.record("mailer.send", Message);',
     'if (Sent.size() == 1) Events.record("mailer.send", Message);'),
    ("only the first order's stock is released", "Release.put(Request);",
     "if (Request.Id == 1) Release.put(Request);"),
    ("the inventory stops answering after a release",
     "void Inventory::serve(const Order &Request, const Reply &Answer) {",
     "for (auto &Held : Reserved) if (Held.second == 0) return;"),
    ("a decline after a payment is also accepted",
     "if (BlockedCards.count(Request.Card)) {",
     "if (Taken > 0) Answer(true);"),
]

SWITCH = """#include <cstdlib>
static bool fault(int Number) { return std::atoi(std::getenv("FAULT")) == Number; }
"""


def seeded_library() -> str:
    text = "".join((EXAMPLE / f"{name}.cpp").read_text() for name in LIBRARY)
    for number, (name, statement, wrong) in enumerate(FAULTS, 1):
        before, found, after = text.rpartition(statement)
        if not found:
            sys.exit(f"cannot seed '{name}': the example has no '{statement}'")
        switch = f"if (fault({number})) {{ {wrong} }}"
        # A fault goes inside a block that the statement opens.
        text = before + (found + switch if found.endswith("{")
                         else f"{{ {switch} else {found} }}") + after
    return SWITCH + text


def fails(command: Command, fault: int) -> bool:
    return subprocess.run(command, env={**os.environ, "FAULT": str(fault)},
                          capture_output=True).returncode != 0


def build_tests(work: Path, compiler: Command, criterion: Optional[str]) -> Path:
    program = work / (criterion or "default")
    source = program.with_suffix(".cpp")
    output([WRIGHTC, MODEL, f"-mapping={EXAMPLE / 'mapping.yaml'}", "-o", source,
            f"-passes=cover<criterion={criterion}>" if criterion else "-passes=cover"])
    output([*compiler, source, work / "library.o", "-lgtest", "-lgtest_main",
            "-pthread", "-o", program])
    return program


def logs_fail(work: Path, fault: int) -> bool:
    logs = work / f"logs{fault}"
    logs.mkdir()
    if fails([work / "demo", logs], fault):
        sys.exit("the demo did not run")
    status = subprocess.run([WRIGHTC, MODEL, logs, "-o", os.devnull,
                             "-passes=conform<time=time;key=order>"]).returncode
    if status not in (0, 2):
        sys.exit("conform gave no verdict")
    return status == 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--cxx", default="c++")
    options = parser.parse_args()
    compiler = [options.cxx, "-std=c++17", "-Wall", "-Wextra", "-Werror",
                f"-I{EXAMPLE}"]
    criteria = [] if options.quick else CRITERIA

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "library.cpp").write_text(seeded_library())
        output([*compiler, "-c", work / "library.cpp", "-o", work / "library.o"])
        output([*compiler, EXAMPLE / "Demo.cpp", work / "library.o",
                "-o", work / "demo"])
        programs = [build_tests(work, compiler, name) for name in [*criteria, None]]
        caught = [[fails([program], fault) for program in programs]
                  + [logs_fail(work, fault)] for fault in range(len(FAULTS) + 1)]

    if any(caught.pop(0)):
        sys.exit("the example fails without a fault")
    heading("Fault", *criteria, "default", "conform")
    for (name, _, _), verdicts in zip(FAULTS, caught):
        row(name, *("yes" if verdict else "-" for verdict in verdicts))
    row(f"**caught, of {len(FAULTS)}**", *map(sum, zip(*caught)))
    if not all(map(any, caught)):
        sys.exit("a fault is not caught")


if __name__ == "__main__":
    main()
