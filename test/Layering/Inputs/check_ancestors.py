"""Finds passes and emitters that reach for a unit's ancestors, or compose."""

import pathlib
import re
import sys

FORBIDDEN = re.compile(r"(?<=[.>])(root|source)\(\)|\b(lineageOf|compose)\("
                       r"|lower<(Architecture|Statechart)>")
ABOUT_THE_TEXT = ("Analysis/Check/", "Analysis/Regression/DiffArchitectures.cpp",
                  "Analysis/Learn/Learn.cpp", "Analysis/Summary.cpp")

lib = pathlib.Path(sys.argv[1], "lib")
faults = 0
for layer in ("Analysis", "Transforms", "Emit"):
    for path in (lib / layer).rglob("*"):
        if (path.suffix not in (".h", ".cpp")
                or str(path.relative_to(lib)).startswith(ABOUT_THE_TEXT)):
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if found := FORBIDDEN.search(line):
                print(f"{path}:{number}: {found[0]}")
                faults += 1
sys.exit(bool(faults))
