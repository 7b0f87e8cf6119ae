#!/usr/bin/env python3
"""Compares the size of each SCXML file of the corpus with SOURCES.tsv."""
import json
import subprocess
import sys
from pathlib import Path

ELEMENTS = {
    "states": ["state", "parallel", "final"],
    "pseudostates": ["history", "initial"],
    "transitions": ["transition"],
}

corpus = Path(sys.argv[1])
checked = 0
for line in (corpus / "SOURCES.tsv").read_text().splitlines():
    path, *_, facts = line.split("\t")
    if not path.endswith(".scxml") or "=" not in facts or "needs=" in facts:
        continue
    known = dict(fact.split("=") for fact in facts.split())
    done = subprocess.run(
        ["wrightc", corpus / path, "-passes=flatten,summary", "-emit=json"],
        check=True, capture_output=True)
    chart = json.loads(done.stdout)["results"][0]["units"][0]
    for field, names in ELEMENTS.items():
        expected = sum(int(known.get(name, 0)) for name in names)
        assert chart[field] == expected, (path, field, chart[field], expected)
    checked += 1
assert checked > 0
