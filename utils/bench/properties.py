#!/usr/bin/env python3
"""Times `check` on each property of the examples, one at a time."""

import re
import tempfile
from pathlib import Path

from harness import ROOT, WRIGHTC, heading, measure, row

PROPERTY = re.compile(r"^    (\w+): .*\n", re.M)


def time_each(label: str, text: str, scratch: Path) -> None:
    for name in PROPERTY.findall(text):
        model = scratch / "model.wrt"
        model.write_text(PROPERTY.sub(lambda line: line[0] * (line[1] == name), text))
        result = measure([WRIGHTC, model, "-j1", "-passes=check<property>"])
        row(label, f"`{name}`", f"{result.cpu:.3f} s", f"{result.mebibytes:.0f}")


def main() -> None:
    examples = ROOT / "docs" / "examples"
    checkout = (examples / "checkout.wrt").read_text()
    commit = (examples / "two-phase-commit.wrt").read_text()
    heading("Model", "Property", "CPU", "Peak MiB")
    with tempfile.TemporaryDirectory() as scratch:
        time_each("the checkout", checkout, Path(scratch))
        for parties in (8, 12):
            time_each(f"two-phase commit, {parties} parties",
                      commit.replace("N = 3", f"N = {parties}"), Path(scratch))


if __name__ == "__main__":
    main()
