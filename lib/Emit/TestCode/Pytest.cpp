#include "Languages.h"

using namespace wright;

static constexpr StringLiteral PythonPlayer = R"py(

def _lines(text):
    for line in text.split("\n")[:-1]:
        key, *fields = (
            field.replace("%t", "\t").replace("%n", "\n").replace("%p", "%")
            for field in line.split("\t"))
        yield key, fields


_ROWS = {}
for _key, _fields in _lines(_MODEL):
    _ROWS.setdefault(_key, []).append(_fields)
_OUTCOMES = {"passed": 0, "inconclusive": 0}


def _row(key):
    return _ROWS.get(key, [None])[0]


def _after(nodes, event):
    """Where the model's parts stand after an event; None if it cannot be."""
    parties = _row("event " + event)
    nodes = list(nodes)
    for part in map(int, parties or []):
        arc = _row(f"arc {nodes[part]} {event}")
        if arc is None:
            return None
        nodes[part] = arc[0]
    return nodes if parties else None


def _is_ignored(name):
    return any(
        _re.fullmatch(_re.escape(glob).replace(r"\*", ".*").replace(r"\?", "."),
                      name, _re.DOTALL)
        for glob in _row("ignore"))


class _Player:
    """Plays a test's steps, and holds what it observes to the model."""

    PATIENCE = 10000

    def __init__(self, system, script):
        self.system = system
        self.pending = list(_lines(script))[::-1]
        self.nodes = _row("start")
        self.history = []
        self.idle = 0

    def story(self):
        last = self.history[-12:]
        return "\nafter: " + ", ".join(last) if last else ""

    def fail(self, why):
        pytest.fail(why + self.story(), pytrace=False)

    def give_up(self, why):
        _OUTCOMES["inconclusive"] += 1
        pytest.skip("inconclusive: " + why + self.story())

    def allowed(self):
        events = [e for e in _row("observations") if _after(self.nodes, e)]
        return " or ".join(f"'{e}'" for e in events) or "nothing"

    def is_run(self, without=None):
        nodes = self.nodes
        for index in reversed(range(len(self.pending))):
            verb, _, event = self.pending[index][0].partition(" ")
            if nodes and index != without and verb in ("send", "expect"):
                nodes = _after(nodes, event)
        return nodes is not None

    def must_speak(self):
        offers = [_ROWS.get("offer " + node, [[]]) for node in self.nodes]

        def is_sure(event, part):
            return all(event in offer
                       for other in map(int, _row("event " + event))
                       if other != part for offer in offers[other])

        return any(all(any(is_sure(e, part) for e in offer) for offer in own)
                   for part, own in enumerate(offers))

    def accept(self, name):
        self.idle += 1
        known = _row("name " + name)
        if known is None and not _is_ignored(name):
            self.fail(f"observed '{name}', which is no event of the model")
        if not known:
            return
        event = known[0]
        nodes = _after(self.nodes, event)
        if nodes is None:
            self.fail(f"observed '{event}', but the model allows {self.allowed()}")
        self.nodes = nodes
        index = len(self.pending) - 1
        while index >= 0 and self.pending[index][0] != "expect " + event:
            index -= 1
        if index >= 0 and (index == len(self.pending) - 1 or self.is_run(index)):
            del self.pending[index]
            self.idle = 0
        elif not self.is_run():
            self.give_up(f"the model allows '{event}', but the test planned "
                         "otherwise")
        self.history.append(event)

    def perform(self, key, fields):
        verb, _, name = key.partition(" ")
        if verb == "fail":
            self.fail(fields[0])
        elif verb == "skip":
            self.give_up(fields[0])
        elif verb == "state":
            state = str(self.system._state())
            if state not in fields:
                names = " or ".join(f"'{name}'" for name in fields)
                self.fail(f"the state is '{state}', but should be {names}")
        elif verb == "send":
            self.nodes = _after(self.nodes, name)
            self.history.append(name)
        code = _row("code " + key)
        if code:
            getattr(self.system, "_code" + code[0])(name)

    def play(self):
        observe = getattr(self.system, "_observe", None)
        quiet = False
        while True:
            key = self.pending[-1][0] if self.pending else ""
            verb, _, name = key.partition(" ")
            listens = verb not in ("arrange", "given", "fail", "skip")
            if observe and listens and not quiet and self.idle < self.PATIENCE:
                seen = observe()
                quiet = not seen
                if seen:
                    self.accept(str(seen))
            elif verb == "expect" or not key:
                break
            else:
                self.perform(*self.pending.pop())
                quiet = quiet and verb in ("then", "state")
                self.idle = 0
        if quiet and self.must_speak():
            self.fail(f"observed nothing, but the model requires {self.allowed()}")
        if key:
            self.give_up(f"'{name}' did not come, which the model allows")
        _OUTCOMES["passed"] += 1


@pytest.fixture(scope="module", autouse=True)
def _something_passes():
    yield
    if _OUTCOMES["inconclusive"] and not _OUTCOMES["passed"]:
        pytest.fail("no test passed: inconclusive tests show nothing", pytrace=False)


@pytest.fixture
def play(request):
    system = _System()
    system.request = request
    system._setup()
    yield lambda script: _Player(system, script).play()
    system._teardown()
)py";

static void writeDef(raw_ostream &OS, StringRef Heading, StringRef Body) {
  OS << "\n    def " << Heading << ":\n";
  writeCode(OS, Body, 8);
  OS << "        return\n";
}

static void writeGetter(raw_ostream &OS, StringRef Name, StringRef Value) {
  if (Value.empty())
    return;
  OS << "\n    def " << Name << "(self):\n        return (\n";
  writeCode(OS, Value, 12);
  OS << "        )\n";
}

void wright::writePytest(const TestPlan &S, raw_ostream &OS) {
  OS << "# " << GeneratedNotice << "\n\nimport re as _re\n\nimport pytest\n\n";
  writeCode(OS, S.Around.Preamble, 0);
  OS << "\n\nclass _System:\n";
  writeCode(OS, S.Around.Members, 4);
  writeDef(OS, "_setup(self)", S.Around.Setup);
  writeDef(OS, "_teardown(self)", S.Around.Teardown);
  writeGetter(OS, "_observe", S.Around.Observe);
  writeGetter(OS, "_state", S.Around.State);
  for (auto [I, Code] : llvm::enumerate(S.Code))
    writeDef(OS, fmt::format("_code{}(self, event)", I), Code);
  for (const TestPlan::Test &Test : S.Tests) {
    OS << "\n\ndef " << Test.Function << "(play):\n    play(";
    writeLiterals(OS, Test.Steps, Framework::Pytest, 8);
    OS << ")\n";
  }
  OS << "\n\n_MODEL = (";
  writeLiterals(OS, S.Model, Framework::Pytest, 4);
  OS << ")\n" << PythonPlayer;
}
