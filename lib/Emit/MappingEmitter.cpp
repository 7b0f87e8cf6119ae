// -emit=mapping: the given mapping, with an empty entry for all that it lacks.

#include "TestCode/MachineNames.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Mapping.h"
#include "wright/IR/Suite.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"

using namespace wright;

/// Plain where YAML cannot take it for anything but this text.
static std::string scalar(StringRef Text) {
  bool IsPlain = !Text.empty() && llvm::isAlpha(Text.front()) &&
                 Text != "null" && llvm::all_of(Text, [](char C) {
                   return llvm::isAlnum(C) || StringRef("._-").contains(C);
                 });
  return IsPlain ? Text.str() : '"' + llvm::yaml::escape(Text, false) + '"';
}

/// A key of a section, with its colon. YAML wants a long one announced.
static std::string key(StringRef Text) {
  constexpr size_t MaxSimpleKey = 1000;
  std::string Key = scalar(Text);
  return Key.size() > MaxSimpleKey ? "  ? " + Key + "\n  :" : "  " + Key + ":";
}

static std::string spell(const std::string &Text) { return scalar(Text); }

static std::string spell(const std::vector<std::string> &Texts) {
  return "[" + llvm::join(llvm::map_range(Texts, scalar), ", ") + "]";
}

template <typename T> static std::string spell(const PerFramework<T> &Each) {
  if (llvm::all_equal(Each.Values))
    return spell(Each.Values.front());
  std::vector<std::string> Given;
  for (auto [Name, Value] : llvm::zip(FrameworkNames, Each.Values))
    if (!Value.empty())
      Given.push_back(fmt::format("{}: {}", Name, spell(Value)));
  return "{" + llvm::join(Given, ", ") + "}";
}

static void writeEvent(raw_ostream &OS, const Meaning &Is) {
  bool IsArranged = Is.Arrange != PerFramework<std::string>();
  StringRef Word = Is.Kind == Meaning::Expect   ? "expect"
                   : Is.Kind == Meaning::Ignore ? "ignore"
                                                : "";
  if (Is.Kind == Meaning::Run)
    OS << "\n    send: " << spell(Is.Code);
  else if (!Word.empty() && (IsArranged || !Is.Aliases.empty()))
    OS << "\n    " << Word << ": true";
  else if (!Word.empty())
    OS << ' ' << Word;
  if (IsArranged)
    OS << "\n    arrange: " << spell(Is.Arrange);
  if (!Is.Aliases.empty())
    OS << "\n    log: " << spell(Is.Aliases);
}

static void writeNote(raw_ostream &OS, const Meaning &Is) {
  if (Is.Kind != Meaning::Unmapped)
    OS << ' ' << (Is.Kind == Meaning::Ignore ? "ignore" : spell(Is.Code));
}

static void writeTable(raw_ostream &OS, StringRef Heading,
                       const MeaningTable &Table, const StringTable &Needed,
                       void (*Write)(raw_ostream &, const Meaning &)) {
  if (Table.entries().empty() && Needed.size() == 0)
    return;
  OS << '\n' << Heading << ":\n";
  StringTable Written;
  for (const MeaningTable::Entry &E : Table.entries()) {
    Written.intern(E.Pattern);
    OS << key(E.Pattern);
    Write(OS, E.Is);
    OS << '\n';
  }
  for (StringRef Name : Needed.strings())
    if (Written.find(Name) == NoIndex && Table[Name] == Meaning())
      OS << key(Name) << '\n';
}

static void writeHarnesses(raw_ostream &OS, const Mapping &Given) {
  for (auto [Name, H] : llvm::zip(FrameworkNames, Given.Harnesses.Values)) {
    if (H == Harness())
      continue;
    OS << '\n' << Name << ":\n";
    for (auto [Key, Text] : {std::pair<StringRef, StringRef>{"name", H.Name},
                             {"package", H.Package},
                             {"file", H.File},
                             {"preamble", H.Preamble},
                             {"members", H.Members},
                             {"setup", H.Setup},
                             {"teardown", H.Teardown},
                             {"observe", H.Observe},
                             {"state", H.State},
                             {"wait", H.Wait}})
      if (!Text.empty())
        OS << "  " << Key << ": " << scalar(Text) << '\n';
  }
}

static void writeVariable(raw_ostream &OS, const VariableMeaning &V) {
  OS << key(V.Name) << '\n';
  for (auto [Key, Code] : {std::pair("get", &V.Get), std::pair("set", &V.Set)})
    if (VariableMeaning::has(*Code))
      OS << "    " << Key << ": " << spell(*Code) << '\n';
  if (V.Range)
    OS << "    range: " << V.Range->first << ".." << V.Range->second << '\n';
  std::vector<std::string> Values;
  for (Datum Value : V.Values)
    Values.push_back(Value.kind() == Datum::String &&
                             Datum::guess(Value.text()) == Value
                         ? Value.text().str()
                         : Value.spell());
  if (!Values.empty())
    OS << "    values: " << spell(Values) << '\n';
}

static void writeVariables(raw_ostream &OS, const Mapping &Given,
                           const MachineNames &Needed) {
  static constexpr StringRef Hints[] = {
      "a variable; {get: CODE} checks it",
      "an input; {set: CODE} gives it 'value'",
      "event data, which 'send' has by this name; may take a 'range'"};
  if (!Given.Variables.empty() || !Needed.all().empty())
    OS << "\nvariables:\n";
  for (const VariableMeaning &V : Given.Variables)
    writeVariable(OS, V);
  for (const auto &[Name, Entry] : Needed.all())
    if (!Given.variable(Name))
      OS << key(Name) << "    # " << Hints[Entry.Is] << '\n';
  if (Given.Unhandled != Mapping::Refusal::Ignore)
    OS << "\nunhandled: "
       << (Given.Unhandled == Mapping::Refusal::Reject ? "reject" : "undefined")
       << '\n';
}

static constexpr StringLiteral MachineGuide = R"(
# Say how tests reach the system, under gtest, junit or pytest:
#
# pytest:
#   preamble: from door import Door
#   setup: self.door = Door()
#   state: self.door.state            # checked after each step
#   observe: self.door.next_output()  # the next action's name, or nothing
#   wait: self.door.advance(ms)       # moves the system's clock on
#
# Then give each event the code that sends it. A test with an unmapped step
# fails. With 'observe', an action needs no entry.
#
#   NAME: {send: self.door.enter(pin)}
)";

static constexpr StringLiteral Guide = R"(
# Say how tests reach the system, under gtest, junit or pytest:
#
# gtest:
#   preamble: '#include "Shop.h"'
#   members: Shop shop;
#   observe: shop.nextEvent()    # the next observation's name, or nothing
#
# Then give each event a meaning. A test with an unmapped step fails.
#
#   NAME: {send: 'shop.order();'}    a stimulus, with the code that sends it
#   NAME: expect                     an observation
#   NAME: {expect: OTHER}            one that the system calls OTHER
#   NAME: ignore                     neither sent nor seen
#
# A guard takes code that makes it hold, and an action code that checks it.
)";

namespace {
/// All that a model and its suites name.
struct Vocabulary {
  MachineNames Values;
  StringTable Events = {}, Guards = {}, Actions = {};
  bool HasChart = false;

  void addNote(StringRef Guard, StringRef Action) {
    for (StringRef One : splitGuards(Guard))
      Guards.intern(One);
    for (StringRef One : splitActions(Action))
      Actions.intern(One);
  }

  void add(Lts &Model, Session &S) {
    bool IsChart = Values.add(Model);
    HasChart |= IsChart;
    llvm::BitVector Hidden = Model.hidden();
    for (LabelId E = FirstEvent; E < Hidden.size(); ++E)
      if (!Hidden[E] && !Values.isTimer(Model.labels()[E]))
        Events.intern(Model.labels()[E]);
    if (!IsChart && !Model.Net && explicitGraph(Model, S))
      for (const ArcInfo &Info : Model.Graph->ArcInfos)
        addNote(Model.Graph->Texts[Info.Guard],
                Model.Graph->Texts[Info.Action]);
  }

  void add(const Suite &Tests) {
    Values.add(Tests);
    for (const TestCase &Test : Tests.tests()) {
      for (LabelId E : Test.Events)
        if (E != Tick)
          Events.intern(Tests.Events[E]);
      HasChart |= !Test.Script.empty();
      for (const StepNote &Note : Test.Notes)
        if (Test.Script.empty())
          addNote(Note.Guard, Note.Action);
    }
  }
};

class MappingEmitter final : public Emitter {
public:
  explicit MappingEmitter(raw_ostream &OS) : OS(OS) {}

  void finish(PassContext &Ctx) override {
    const Mapping &Given = mappingOf(Ctx.module());
    std::vector<Unit *> Suites = Ctx.candidates(StringRef(Suite::Kind));
    Vocabulary Needed{MachineNames(Given)};
    if (!Ctx.candidates(StringRef(Lts::Kind)).empty() ||
        (Suites.empty() && !Given.loc()))
      for (Lts *Model : Ctx.require<Lts>())
        Needed.add(*Model, Ctx.session());
    for (const Unit *Tests : Suites)
      Needed.add(*Tests->as<Suite>());
    for (StringRef Output : Needed.Values.outputs().strings())
      Needed.Actions.intern(Output);

    OS << "version: " << Mapping::FormatVersion << '\n';
    if (!Given.loc())
      OS << (Needed.HasChart ? MachineGuide : Guide);
    writeHarnesses(OS, Given);
    writeTable(OS, "events", Given.Events, Needed.Events, writeEvent);
    writeVariables(OS, Given, Needed.Values);
    writeTable(OS, "guards", Given.Guards, Needed.Guards, writeNote);
    writeTable(OS, "actions", Given.Actions, Needed.Actions, writeNote);
    if (!Given.StandIns.empty())
      OS << "\ntests:\n";
    for (const Mapping::StandIn &S : Given.StandIns)
      OS << key(S.TestId) << ' ' << spell(S.Names) << '\n';
    if (!Given.SpanTies.empty())
      OS << "\nspans:\n";
    for (const Mapping::SpanTie &T : Given.SpanTies) {
      OS << key(T.Pattern);
      if (T.Call.empty() && T.Ok.empty() && T.Err.empty()) {
        OS << ' ' << scalar(T.Target) << '\n';
        continue;
      }
      OS << '\n';
      for (auto [Key, Text] :
           {std::pair("port", &T.Target), std::pair("call", &T.Call),
            std::pair("ok", &T.Ok), std::pair("err", &T.Err)})
        if (!Text->empty())
          OS << "    " << Key << ": " << scalar(*Text) << '\n';
    }
  }

private:
  raw_ostream &OS;
};
} // namespace

void registerMappingEmitter(Registry &R) {
  R.addEmitter({"mapping",
                {".yaml", ".yml"},
                "a starter for -mapping, with each event of the model",
                [](raw_ostream &OS, Session &) {
                  return std::make_unique<MappingEmitter>(OS);
                }});
}
