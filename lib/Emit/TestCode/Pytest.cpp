#include "Languages.h"

using namespace wright;

static constexpr StringLiteral PythonPlayer = R"py(

def _lines(text):
    for line in text.split("\n")[:-1]:
        key, *fields = (
            field.replace("%t", "\t").replace("%n", "\n").replace("%z", "\0").replace("%p", "%")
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


def _value(text):
    return text[1:-1] if text.startswith('"') else _json.loads(text)


def _spell(value):
    if isinstance(value, _enum.Enum):
        return value.name
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, (int, list, tuple, dict)):
        return _json.dumps(value, default=_spell, sort_keys=True, ensure_ascii=False)
    return str(value)


def _quote(names, joint=", "):
    return joint.join(f"'{name}'" for name in names) or "nothing"


class _Player:
    """Plays a test's steps, and holds what it observes to the model."""

    PATIENCE = 10000

    def __init__(self, system, script):
        self.system = system
        self.pending = list(_lines(script))[::-1]
        self.nodes = _row("start")
        self.history = []
        self.idle = 0
        self.place = None

    def story(self):
        last = self.history[-12:]
        return "\nafter: " + ", ".join(last) if last else ""

    def fail(self, why):
        pytest.fail(self.explain(why), pytrace=False)

    def explain(self, why):
        place = [f"step {len(self.history)}"]
        event = self.pending[-1][0].partition(" ")[2] if self.pending else ""
        if _row("line " + event):
            place += [event, *_row("line " + event)]
        return f"{self.place or ', '.join(place)}: {why}{self.story()}"

    def give_up(self, why):
        _OUTCOMES["inconclusive"] += 1
        pytest.skip("inconclusive: " + why + self.story())

    def allowed(self):
        events = [e for e in _row("observations") if _after(self.nodes, e)]
        return _quote(events, " or ")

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

    def run(self, key, fields=()):
        code = _row("code " + key)
        values = dict(zip(fields[::2], map(_value, fields[1::2])))
        method = code and getattr(self.system, "_code" + code[0])
        try:
            return method and method(key.partition(" ")[2], values)
        except Exception as error:
            if not self.place or key.startswith("refuse "):
                raise
            raise AssertionError(self.explain(f"'{key}' raised {error!r}")) from error

    def check_outputs(self, due):
        for _ in range(self.PATIENCE + len(due)):
            seen = str(self.system._observe() or "")
            if not seen:
                break
            if due and (due[0] in (seen, seen.partition("(")[0] + "(...)")
                        or seen == due[0].partition("(")[0]):
                due = due[1:]
            elif _row("name " + seen) != [] and not _is_ignored(seen):
                self.fail(f"observed '{seen}', but the model gives {_quote(due)}")
        if due:
            self.fail(f"observed nothing, but the model gives {_quote(due)}")

    def check_states(self, due):
        state = self.system._state()
        if isinstance(state, (list, tuple, set, frozenset)):
            state = "+".join(sorted(map(_spell, state)))
        whole = "+".join(due)
        parts = _re.split("[+,]", _spell(state).partition("@")[0].strip("[]"))
        if whole not in (str(state), _spell(state)) and (
                sorted(part.strip() for part in parts) != sorted(due)):
            self.fail(f"the state is '{_spell(state)}', but should be '{whole}'")

    def check(self, key, due):
        seen = _spell(self.run(key))
        if due[0] in "[{":
            same = _re.sub('[ "]', "", seen) == _re.sub('[ "]', "", due)
        else:
            same = seen == (due[1:-1] if due[0] == '"' else due)
        if not same:
            self.fail(f"'{key[6:]}' is {seen}, but should be {due}")

    def refuse(self, key, fields):
        try:
            self.run(key, fields)
        except Exception:
            return
        self.fail(f"'{key[7:]}' was accepted, but should be rejected")

    def perform(self, key, fields):
        verb, _, name = key.partition(" ")
        if verb == "fail":
            pytest.fail(fields[0], pytrace=False)
        elif verb == "at":
            self.place = fields[0] + "".join(", " + f for f in fields[1:] if f)
            if fields[1] and not self.nodes:
                self.history.append(fields[1])
        elif verb == "outputs":
            self.check_outputs(fields)
        elif verb == "states":
            self.check_states(fields)
        elif verb == "check":
            self.check(key, fields[0])
        elif verb == "refuse":
            self.refuse(key, fields)
        elif verb == "skip":
            self.give_up(fields[0])
        elif verb == "state":
            state = str(self.system._state())
            if state not in fields:
                self.fail(f"the state is '{state}', but should be {_quote(fields, ' or ')}")
        else:
            if verb == "send" and self.nodes:
                self.nodes = _after(self.nodes, name)
                self.history.append(name)
            self.run(key, fields)

    def play(self):
        while self.pending and self.pending[-1][0].startswith("early "):
            self.place = "before the setup"
            self.run(*self.pending.pop())
        self.system._setup()
        self.system._is_set_up = True
        observe = self.nodes and getattr(self.system, "_observe", None)
        quiet = False
        while True:
            key = self.pending[-1][0] if self.pending else ""
            verb, _, name = key.partition(" ")
            listens = verb not in ("arrange", "given", "set", "at", "fail", "skip")
            if observe and listens and not quiet and self.idle < self.PATIENCE:
                seen = observe()
                quiet = not seen
                if seen:
                    self.accept(str(seen))
            elif verb == "expect" or not key:
                break
            else:
                self.perform(*self.pending.pop())
                quiet = quiet and verb in ("then", "state", "states", "check")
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
    system._is_set_up = False
    yield lambda script: _Player(system, script).play()
    if system._is_set_up:
        system._teardown()
)py";

static void writeDef(raw_ostream &OS, StringRef Heading, StringRef Body) {
  OS << "\n    def " << Heading << ":\n";
  writeCode(OS, Body, 8);
  OS << "        return\n";
}

static void writeGetter(raw_ostream &OS, StringRef Heading, StringRef Value) {
  if (Value.empty())
    return;
  OS << "\n    def " << Heading << ":\n        return (\n";
  writeCode(OS, Value, 12);
  OS << "        )\n";
}

static void writePythonSnippet(raw_ostream &OS, size_t Number,
                               const Snippet &S) {
  static constexpr StringRef Defaults[] = {"False", "0", "0", "\"\"", "None"};
  std::string Heading = fmt::format("_code{}(self, event, _values)", Number);
  if (S.IsExpression)
    return writeGetter(OS, Heading, S.Code);
  std::string Body;
  for (const auto &[Name, Type] : S.Locals)
    Body += Type == Snippet::All
                ? Name + " = _values\n"
                : fmt::format("{0} = _values.get(\"{0}\", {1})\n", Name,
                              Defaults[Type]);
  writeDef(OS, Heading, Body + S.Code);
}

void wright::writePytest(const TestPlan &S, raw_ostream &OS) {
  OS << "# " << GeneratedNotice
     << "\n\nimport enum as _enum\nimport json as _json\nimport re as "
        "_re\n\nimport pytest\n\n";
  writeCode(OS, S.Around.Preamble, 0);
  OS << "\n\nclass _System:\n";
  writeCode(OS, S.Around.Members, 4);
  writeDef(OS, "_setup(self)", S.Around.Setup);
  writeDef(OS, "_teardown(self)", S.Around.Teardown);
  writeGetter(OS, "_observe(self)", S.Around.Observe);
  writeGetter(OS, "_state(self)", S.Around.State);
  for (auto [I, Code] : llvm::enumerate(S.Code))
    writePythonSnippet(OS, I, Code);
  for (const TestPlan::Test &Test : S.Tests) {
    OS << "\n\n";
    // The runner shows a parameter, and still selects by the function's name.
    if (!Test.Name.empty()) {
      writeLiteral(OS << "@pytest.mark.parametrize(\"name\", [", Test.Name,
                   Framework::Pytest);
      OS << "])\n";
    }
    OS << "def " << Test.Function
       << (Test.Name.empty() ? "(play" : "(play, name") << "):\n    play(";
    writeLiterals(OS, Test.Steps, Framework::Pytest, 8);
    OS << ")\n";
  }
  OS << "\n\n_MODEL = (";
  writeLiterals(OS, S.Model, Framework::Pytest, 4);
  OS << ")\n" << PythonPlayer;
}
