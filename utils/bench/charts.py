"""Seeded random statecharts with nesting, regions, data and timers, as SCXML."""

import random
import sys
from pathlib import Path
from xml.sax.saxutils import quoteattr

EVENTS = ["e0", "e1", "e2", "e3"]
CONDITIONS = ["a == 2", "a < b", "b >= 3", "flag", "!flag", "a + b > 4", "a > 3",
              "a != 0 && flag", "b == 1 || a == 3"]
ASSIGNMENTS = [("a", "(a + 1) % 4"), ("b", "(a + b) % 4"), ("flag", "!flag"),
               ("flag", "a < b"), ("b", "0")]


class Chart:
    """Every variable is bounded, and every step comes to rest."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.children: dict[str, list[str]] = {}
        self.parallel: set[str] = set()
        self.top = [self.grow(2) for _ in range(self.random.randint(2, 3))]

    def grow(self, depth: int) -> str:
        name = f"s{len(self.children)}"
        self.children[name] = []
        if depth and self.random.random() < 0.45:
            if depth == 2 and self.random.random() < 0.5:
                self.parallel.add(name)
            self.children[name] = [self.grow(depth - 1) for _ in range(2)]
        return name

    def assignment(self) -> str:
        name, value = self.random.choice(ASSIGNMENTS)
        return f'<assign location="{name}" expr={quoteattr(value)}/>'

    def above(self, name: str) -> list[str]:
        parents = [outer for outer, inner in self.children.items() if name in inner]
        return parents + self.above(parents[0]) if parents else []

    def targets(self, source: str) -> list[str]:
        """None across regions, where SCION departs from SCXML."""
        return [target for target in self.children
                if next((outer for outer in self.above(source)
                         if outer in self.above(target)), "") not in self.parallel]

    def transition(self, source: str, event: str) -> str:
        pick = self.random
        conditions = CONDITIONS + [f"In('{pick.choice(list(self.children))}')"]
        if event in EVENTS:
            conditions += ["_event.data.n > 2", "_event.data.n == a"]
        text = f'<transition event="{event}"'
        if pick.random() < 0.5:
            text += " cond=" + quoteattr(pick.choice(conditions))
        if pick.random() < 0.8:
            text += f' target="{pick.choice(self.targets(source))}"'
        body = "".join(self.assignment() for _ in range(pick.randint(0, 2)))
        if pick.random() < 0.2:
            body = (f"<if cond={quoteattr(pick.choice(CONDITIONS))}>{body}"
                    f"{self.assignment()}<else/>{self.assignment()}</if>")
        if event in EVENTS and pick.random() < 0.2:
            body += '<raise event="own"/>'
        return f"{text}>{body}</transition>\n"

    def state(self, name: str) -> str:
        pick = self.random
        events = pick.choices(EVENTS + ["own"], k=pick.randint(1, 3))
        body = ""
        if pick.random() < 0.3:
            body += (f'<onentry><send id="t{name}" event="t{name}" '
                     f'delay="{pick.choice([1, 2, 5])}s"/></onentry>'
                     f'<onexit><cancel sendid="t{name}"/></onexit>\n')
            events.append(f"t{name}")
        # SCION leaves regions in another order than SCXML does.
        if pick.random() < 0.3 and not self.parallel.intersection(self.above(name)):
            body += f"<onexit>{self.assignment()}</onexit>\n"
        body += "".join(self.transition(name, event) for event in events)
        body += "".join(map(self.state, self.children[name]))
        kind = "parallel" if name in self.parallel else "state"
        return f'<{kind} id="{name}">\n{body}</{kind}>\n'

    def text(self) -> str:
        return ('<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" '
                'datamodel="ecmascript">\n<datamodel><data id="a" expr="0"/>'
                '<data id="b" expr="1"/><data id="flag" expr="false"/></datamodel>\n'
                + "".join(map(self.state, self.top)) + "</scxml>\n")


if __name__ == "__main__":
    # charts.py FOLDER COUNT
    for number in range(int(sys.argv[2])):
        Path(sys.argv[1], f"chart{number}.scxml").write_text(Chart(number).text())
