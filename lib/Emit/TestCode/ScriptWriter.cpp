#include "ScriptWriter.h"

#include "Engine/Ways.h"
#include "wright/Engine/Explore.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using Role = MachineNames::Entry::Role;

ScriptWriter::ScriptWriter(const Suite &Tests, const Lts *Model, bool HasOracle,
                           StepWriter &Out, Session &S)
    : Tests(Tests), Out(Out), Map(Out.Map), Around(Map.Harnesses[Out.F]), S(S),
      Names(Map), HasOracle(HasOracle) {
  bool IsChart = Model && Names.add(*Model);
  Names.add(Tests);
  if (Model && Model->Machine && Tests.IsSaved)
    Replayer.emplace(*Model->Machine);
  if (!IsChart)
    return;
  findEarlyVariables(*Model);
  std::vector<StringRef> Known;
  llvm::append_range(Known, llvm::make_first_range(Names.all()));
  for (const VariableMeaning &V : Map.Variables)
    if (!Names.find(V.Name))
      S.Diags
          .warning(V.Where, "the model has no variable or input '{}'", V.Name)
          .suggest(V.Name, Known);
}

void ScriptWriter::findEarlyVariables(const Lts &Model) {
  if (llvm::none_of(Tests.tests(), [](const TestCase &T) {
        return !T.Script.empty() && T.Script.front().Given != Datum();
      }))
    return;
  std::unique_ptr<MachineSpace> Space =
      openMachine(Model, {}, false, {.Kind = Stepping::Concrete});
  Ways Start(*Space);
  Start.start(Space->initial());
  Start.settle([&](const Step &Taken) { return !Space->detailOf(Taken).Wait; });
  if (llvm::any_of(Start.links(), [&](const Ways::Link &L) {
        return Space->info(L.Taken).Guard != 0;
      }))
    for (const Ways::Link &L : Start.links())
      for (auto [Key, Value] : Space->detailOf(L.Taken).First.members())
        Early.insert(Key.text());
}

/// As the players read it.
static std::string spellForPlayer(Datum Value) {
  return Value.kind() == Datum::String ? '"' + Value.text().str() + '"'
         : Value == Datum()            ? "null"
                                       : Value.spell();
}

/// Whether \p Code uses \p Name as a variable that it does not declare.
static bool usesName(StringRef Code, StringRef Name, Framework F) {
  auto IsInWord = [](char C) {
    return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C);
  };
  if (Name.empty() || !llvm::all_of(Name, IsInWord) ||
      llvm::isDigit(Name.front()) ||
      llvm::is_contained<StringRef>({"event", "self", "this"}, Name))
    return false;
  bool Uses = false;
  for (size_t At = 0; (At = Code.find(Name, At)) != StringRef::npos; ++At) {
    StringRef Before = Code.take_front(At),
              After = Code.substr(At + Name.size());
    if ((At && (IsInWord(Before.back()) ||
                StringRef(".\"'").contains(Before.back()))) ||
        Before.ends_with("->") || Before.ends_with("::") ||
        (!After.empty() && IsInWord(After.front())) || After.starts_with("("))
      continue;
    Before = Before.rtrim(' ');
    if (F != Framework::Pytest && !Before.empty() && IsInWord(Before.back()) &&
        After.ltrim().starts_with("=") && !After.ltrim().starts_with("=="))
      return false;
    Uses = true;
  }
  return Uses;
}

Snippet ScriptWriter::snippetFor(
    StringRef Code,
    ArrayRef<std::pair<StringRef, Snippet::Type>> Offered) const {
  Snippet Made{Code.str()};
  for (auto [Name, Type] : Offered)
    if (usesName(Code, Name, Out.F))
      Made.Locals.emplace_back(Name, Type);
  return Made;
}

const Snippet &ScriptWriter::senderOf(const Meaning &Is) {
  auto [Known, IsNew] = Senders.try_emplace(&Is);
  if (!IsNew)
    return Known->second;
  std::vector<std::pair<StringRef, Snippet::Type>> Offered;
  for (const auto &[Name, Entry] : Names.all())
    if (Entry.Is == Role::Data)
      Offered.emplace_back(Name, Entry.Holds);
  // Where there is none, the name may well be one of the fixture's own.
  if (!Names.find("data") &&
      (!Offered.empty() || !usesName(Around.Members + "\n" + Around.Preamble,
                                     "data", Framework::Pytest)))
    Offered.emplace_back("data", Snippet::All);
  return Known->second = snippetFor(Is.Code[Out.F], Offered);
}

bool ScriptWriter::canSet(StringRef Name) const {
  const VariableMeaning *Mapped = Map.variable(Name);
  return Mapped && !Mapped->Set[Out.F].empty();
}

/// Returns false if the mapping has no way to.
bool ScriptWriter::set(StringRef Verb, StringRef Name, Datum Value) {
  if (!canSet(Name))
    return false;
  StringRef Code = Map.variable(Name)->Set[Out.F];
  Out.addCode(Verb, Name,
              snippetFor(Code, {{"value", Names.find(Name)->Holds}}),
              {"value", spellForPlayer(Value)});
  return true;
}

bool ScriptWriter::isEarly(StringRef Name) const {
  return Names.find(Name)->Is != Role::Variable || Early.contains(Name);
}

/// Has the code under `guards` stand in for values that cannot be set.
void ScriptWriter::meetGuards(ArrayRef<Datum::Member> Lacking,
                              bool IsRequired) {
  std::vector<std::string> Guards;
  for (const StepNote &Note : notesOf(*Test, Number))
    for (StringRef Guard : splitGuards(Note.Guard))
      Guards.push_back(Guard.str());
  auto IsMapped = [&](StringRef Guard) {
    return Map.Guards[Guard].Kind != Meaning::Unmapped;
  };
  if (Guards.empty() || !llvm::all_of(Guards, IsMapped)) {
    // A condition may also have an entry of its own, either way round.
    Guards.clear();
    for (auto [Key, Value] : Lacking) {
      std::string Guard = (Value.number() ? "" : "!") + Key.text().str();
      const VariableMeaning *Entry = Map.variable(Key.text());
      Loc Where = Entry ? Entry->Where : Map.loc();
      if (Value.kind() == Datum::Boolean && IsMapped(Guard))
        Guards.push_back(Guard);
      else if (IsRequired)
        Out.object(Number,
                   fmt::format("the input '{}' is not mapped; give it 'set' "
                               "under 'variables' in the file of -mapping",
                               Key.text()),
                   Where);
      else if (Warned.insert(Key.text()).second)
        S.Diags.warning(Where,
                        "tests give '{}' a value that no code of the mapping "
                        "uses; name it in 'send', or give it 'set' under "
                        "'variables'",
                        Key.text());
    }
  }
  for (StringRef Guard : Guards)
    Out.addNote(Number, true, Guard);
}

void ScriptWriter::locate(const ScriptStep &Next, StringRef Step,
                          StringRef What) {
  Out.add("at", {Step.str(), What.str(), spellPlace(Next.Where, S.Sources)});
}

void ScriptWriter::startUp(const ScriptStep &Next) {
  SmallVector<Datum::Member> Inputs, FirstValues;
  for (auto [Key, Value] : Next.Given.members())
    if (isEarly(Key.text()) && !set("early", Key.text(), Value))
      Inputs.emplace_back(Key, Value);
  Out.addArrangements(Tests.eventsOf(*Test));
  locate(Next, "the start-up", "");
  // The system has started by now, and may have computed with the value.
  for (auto [Key, Value] : Next.Given.members())
    if (!isEarly(Key.text()) &&
        !set("set", Key.text(), Next.Variables.find(Key).value_or(Value)) &&
        Value != Datum::integer(0) && Value != Datum::boolean(false))
      FirstValues.emplace_back(Key, Value);
  if (!Inputs.empty())
    meetGuards(Inputs, true);
  else if (!FirstValues.empty())
    meetGuards(FirstValues, false);
}

void ScriptWriter::send(const ScriptStep &Next, const Meaning &Is) {
  StringRef Event = Tests.Events[Next.Event];
  const Snippet &Code = senderOf(Is);
  Datum Data = Next.Data;
  for (Datum Key : Names.parametersOf(Event))
    if (!Data.find(Key))
      Data = Data.with(Key, Names.anyValueOf(Key.text()));
  std::vector<std::string> Fields;
  for (auto [Key, Value] : Data.members())
    Fields.insert(Fields.end(), {Key.text().str(), spellForPlayer(Value)});
  Out.addCode(!Next.IsIgnored                             ? "send"
              : Map.Unhandled == Mapping::Refusal::Reject ? "refuse"
                                                          : "try",
              Event, Code, Fields);
}

void ScriptWriter::stimulate(const ScriptStep &Next, bool IsBeforeEvents) {
  std::string Step = fmt::format("step {}", Number);
  StringRef Event = Next.Event == Tau ? "" : Tests.Events[Next.Event];
  const Meaning *Is =
      Next.Event == Tau ? nullptr : Out.meaningOf(Number, Event);
  if (Next.Event == Tau)
    locate(Next, IsBeforeEvents ? "at the start" : "after " + Step,
           "wait " + spellDuration(Next.Wait));
  else if (Next.Data.members().empty())
    locate(Next, Step, Event);
  else
    locate(Next, Step,
           fmt::format("{}({})", Event.split('(').first.rtrim(),
                       spellMembers(Next.Data)));

  SmallVector<Datum::Member> Inputs, Data;
  for (auto [Key, Value] : Next.Given.members())
    if (!canSet(Key.text()))
      Inputs.emplace_back(Key, Value);
  for (auto [Key, Value] : Next.Data.members())
    if (!canSet(Key.text()) && Is && Is->Kind == Meaning::Run &&
        llvm::none_of(senderOf(*Is).Locals, [&, Name = Key.text()](auto &L) {
          return L.first == Name || L.second == Snippet::All;
        }))
      Data.emplace_back(Key, Value);
  bool HasOnlyGuards = Map.Variables.empty() && Next.Event != Tau;
  if (!Inputs.empty() || !Data.empty() || HasOnlyGuards)
    meetGuards(Inputs.empty() ? Data : Inputs, !Inputs.empty());
  for (auto [Key, Value] : llvm::concat<const Datum::Member>(
           Next.Given.members(), Next.Data.members()))
    set("set", Key.text(), Value);

  if (Next.Event == Tau && Around.Wait.empty())
    Out.object(Number,
               fmt::format("the test waits {}, but the mapping has no "
                           "'wait' under '{}'",
                           spellDuration(Next.Wait), Out.frameworkName()));
  if (Next.Event == Tau) {
    std::string Time = std::to_string(Next.Wait);
    Snippet::Type Type =
        llvm::isInt<32>(Next.Wait) ? Snippet::Int : Snippet::Long;
    Snippet Code = snippetFor(Around.Wait, {{"ms", Type}, {"value", Type}});
    Out.addCode("wait", spellDuration(Next.Wait), Code,
                {"ms", Time, "value", Time});
  } else if (Is && Is->Kind == Meaning::Run) {
    send(Next, *Is);
  } else if (Is && !Next.IsIgnored) {
    Out.addCode("expect", Event, {});
  }
}

/// An action is opaque, so the values of the names in its brackets are not
/// known. For such a one, "f(...)" stands for any.
static std::string observationOf(StringRef Action, const MachineNames &Names) {
  auto [Called, Rest] = Action.split('(');
  auto IsInName = [](char C) {
    return llvm::isAlnum(C) || C == '_' || C == '.' || !llvm::isASCII(C);
  };
  while (!(Rest = Rest.drop_until(IsInName)).empty()) {
    StringRef Name = Rest.take_while(IsInName);
    if (Names.find(Name))
      return Called.str() + "(...)";
    Rest = Rest.drop_front(Name.size());
  }
  return Action.str();
}

void ScriptWriter::checkActions(const ScriptStep &Next, bool EndsNotes) {
  for (Datum Output : Next.Outputs.items()) {
    Checked.insert(Output.text());
    if (Map.Actions[Output.text()].Kind == Meaning::Unmapped &&
        !Around.Observe.empty() && !HasOracle)
      Due.push_back(observationOf(Output.text(), Names));
    else
      Out.addNote(Number, false, Output.text());
  }
  // Any other action needs no entry, and is checked only if it has one.
  if (!EndsNotes)
    return;
  for (const StepNote &Note : notesOf(*Test, Number))
    for (StringRef Action : splitActions(Note.Action))
      if (!Checked.contains(Action) && Map.Actions[Action].Kind == Meaning::Run)
        Out.addNote(Number, false, Action);
  Checked.clear();
}

void ScriptWriter::checkRest(const ScriptStep &Next) {
  if (!Around.State.empty() && !Next.States.items().empty()) {
    std::vector<std::string> States;
    for (Datum State : Next.States.items())
      States.push_back(State.text().str());
    Out.add("states", States);
  }
  if (!Around.Observe.empty() && !HasOracle)
    Out.add("outputs", std::exchange(Due, {}));
  for (auto [Key, Value] : Next.Variables.members())
    if (const VariableMeaning *Mapped = Map.variable(Key.text());
        Mapped && !Mapped->Get[Out.F].empty() && Value.kind() > Datum::Null)
      Out.addCode("check", Key.text(), {Mapped->Get[Out.F], {}, true},
                  spellForPlayer(Value));
}

/// The script of \p Case, with the lines that the model now has for its steps.
std::vector<ScriptStep> ScriptWriter::replay(const TestCase &Case) {
  std::vector<ScriptStep> Script = Case.Script;
  if (!Replayer)
    return Script;
  ScriptPlayer::Played Run =
      Replayer->play(Script, Tests.Events, nullptr, true);
  if (Run.Difference < Script.size()) {
    size_t Events = llvm::count_if(
        ArrayRef(Script).take_front(Run.Difference + 1),
        [](const ScriptStep &Next) { return Next.Event != Tau; });
    Out.object(std::max<size_t>(Events, 1) - 1,
               Run.CutShort <= Run.Difference
                   ? fmt::format("the model goes on past the limit of {} steps",
                                 ScriptPlayer::MostSteps)
                   : "the model no longer does what the script says here, so "
                     "this test is obsolete");
  }
  for (auto [Saved, Now] : llvm::zip(Script, Run.Script))
    Saved.Where = Now.Where;
  return Script;
}

void ScriptWriter::write(const TestCase &Case) {
  Test = &Case;
  Number = 0;
  Due.clear();
  Checked.clear();
  uint32_t Sent = 0;
  std::vector<ScriptStep> Script = replay(Case);
  for (auto [I, Next] : llvm::enumerate(Script)) {
    ArrayRef<ScriptStep> Rest = ArrayRef(Script).drop_front(I + 1);
    if (Next.Event != Tau)
      Number = Sent++;
    if (I == 0)
      startUp(Next);
    else if (!Next.IsIgnored || Map.Unhandled != Mapping::Refusal::Undefined)
      stimulate(Next, Sent == 0);
    checkActions(Next, Rest.empty() || (Sent && Rest[0].Event != Tau));
    // The machine stands still only when it waits for the test.
    if (Rest.empty() || Rest[0].Event == Tau ||
        Map.Events[Tests.Events[Rest[0].Event]].Kind == Meaning::Run)
      checkRest(Next);
  }
}
