#!/usr/bin/env python3
"""Writes the traces of docs/examples/traces into a folder."""

import hashlib
import sys
from pathlib import Path

import spans as formats


def checkout(items, declines, ships_first=False):
    lines, now = [], 100

    def add(line, length, below=""):
        nonlocal now
        lines.append(line.format(now, now + length))
        if below:
            lines.append(below.format(now + 20, now + length - 20))
        now += length + 50

    def ship():
        add("  shop producer {} {} publish | messaging.destination.name=orders", 90,
            "    shipping consumer {} {} process | messaging.destination.name=orders")

    for _ in range(items):
        add("  stock call {} {} shop.Stock/Reserve", 700,
            "    stock client {} {} UPDATE items | db.system=postgresql")
    if ships_first:
        ship()
    for _ in range(declines):
        add("  payments call {} {} ! shop.Payments/Charge", 2100)
    add("  payments call {} {} shop.Payments/Charge", 1900)
    if not ships_first:
        ship()
    return "\n".join([f"shop server 0 {now} POST /checkout", *lines, ""])


def write(name, sketches):
    spans = formats.read_sketch("".join(sketches))
    for span in spans:
        for key in ("trace", "id", "parent"):
            digest = hashlib.sha256((name + span[key]).encode()).hexdigest()
            span[key] = digest[:len(span[key])]
    Path(sys.argv[1], name).write_text(formats.otlp_lines(spans))


write("monday.jsonl", [checkout(*c) for c in [(1, 0), (2, 1), (1, 0), (3, 0), (1, 2)]])
write("tuesday.jsonl", [checkout(4, 0), checkout(1, 0, True), checkout(2, 0, True)])
