"""Holds each #include to the libraries that lib/CMakeLists.txt lets it link."""

import os
import pathlib
import re
import sys

TIERS = [["Support"], ["IR"], ["Solver"],
         ["Engine", "Chart", "Ordering", "Logs", "Spans", "Frontend", "Pass", "Emit"],
         ["Lowering", "Transforms", "Analysis"], ["Driver"]]
tier = {layer: number for number, group in enumerate(TIERS) for layer in group}

root = pathlib.Path(sys.argv[1])
allowed = {}
for layer, rest in re.findall(r"add_wright_library\((\w+)([^)]*)\)",
                              (root / "lib/CMakeLists.txt").read_text()):
    allowed[layer] = {layer}.union(
        *(allowed[name] for name in re.findall(r"Wright(\w+)", rest)))
    assert all(tier[other] <= tier[layer] for other in allowed[layer]), layer

faults = 0
for layer in allowed:
    for folder in (root / "lib" / layer, root / "include/wright" / layer):
        for path in (p for p in folder.rglob("*") if p.suffix in (".h", ".cpp")):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                target = re.match(r'#include "(.*)"', line)
                if not target:
                    continue
                near = os.path.relpath(path.parent / target[1], root)
                used = re.match(r"(?:wright/)?(\w+)/", target[1])
                if not used or used[1] not in allowed:
                    used = re.match(r"lib/(\w+)/", near)
                if used and used[1] not in allowed[layer]:
                    print(f"{path}:{number}: {layer} may not include {used[1]}")
                    faults += 1
sys.exit(bool(faults))
