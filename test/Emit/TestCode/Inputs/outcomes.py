"""Prints each case of a JUnit XML file on a line, whichever runner wrote it."""

import re
import sys
from xml.etree import ElementTree

sys.stdout.reconfigure(encoding="utf-8")
lines = []
for case in ElementTree.parse(sys.argv[1]).iter("testcase"):
    name = re.sub(r"^test_|\(\)$|\[.*", "", case.get("name"))
    outcome = "passed"
    for child in case:
        if child.tag in ("failure", "error", "skipped"):
            text = child.get("message") or child.text
            outcome = f"{child.tag}: {' '.join(text.split())}"
    lines.append(f"{name} {outcome}")
print("\n".join(sorted(lines)))
