#include "Plan.h"

#include "Engine/Follower.h"
#include "Engine/TestRuns.h"
#include "ScriptWriter.h"
#include "wright/Engine/Explore.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;

static void appendField(std::string &Line, StringRef Text) {
  for (char C : Text) {
    if (size_t Special = StringRef("\t\n\0%", 4).find(C);
        Special != StringRef::npos)
      Line += {'%', "tnzp"[Special]};
    else
      Line += C;
  }
}

std::string wright::makeLine(StringRef Key, ArrayRef<std::string> Fields) {
  std::string Line;
  appendField(Line, Key);
  for (const std::string &Field : Fields) {
    Line += '\t';
    appendField(Line, Field);
  }
  return Line + '\n';
}

/// A model that allows just what the tests do.
static std::unique_ptr<Lts> treeOf(const Suite &Tests) {
  auto Tree = std::make_shared<Automaton>();
  Tree->Labels = Tests.Events;
  Tree->StateInfos.resize(1);
  llvm::DenseMap<std::pair<StateId, LabelId>, StateId> Children;
  std::vector<StateId> Sources;
  for (const TestCase &Test : Tests.tests()) {
    StateId At = 0;
    for (LabelId Event : Test.Events) {
      auto [Child, IsNew] =
          Children.try_emplace({At, Event}, Tree->StateInfos.size());
      if (IsNew) {
        Sources.push_back(At);
        Tree->Arcs.push_back({Event, Child->second});
        Tree->StateInfos.emplace_back();
      }
      At = Child->second;
    }
    Tree->StateInfos[At].Final = true;
  }
  Tree->groupArcs(Tree->StateInfos.size(), Sources);
  auto Model = std::make_unique<Lts>(Tests.name().str(), Tests.loc());
  Model->Graph = Tree;
  return Model;
}

/// \p Name on one line, and short enough for any runner.
static std::string titleOf(StringRef Name) {
  constexpr size_t Most = 200;
  size_t Size = std::min(Name.size(), Most);
  while (Size < Name.size() && (Name[Size] & 0xC0) == 0x80)
    ++Size;
  std::string Title = Name.take_front(Size).str();
  std::ranges::replace_if(Title, [](unsigned char C) { return C < ' '; }, ' ');
  return Size < Name.size() ? Title + "..." : Title;
}

namespace {
class PlanWriter {
public:
  /// \p Allowed is null if the model's events are only sent.
  PlanWriter(const Suite &Tests, const Mapping &Map, Framework F,
             const Lts &Model, Alphabet &Names, const Oracle *Allowed,
             bool HasStates, Session &S)
      : Tests(Tests), Map(Map), F(F), Names(Names), Allowed(Allowed),
        Player(Model, Names, {}), Steps(Map, F, Names, Out),
        Scripts(Tests, HasStates ? &Model : nullptr, Allowed, Steps, S) {
    if (Model.Net)
      writePlaces(*Model.Net, Names.hidden(), S.Sources, Out.Model);
    if (HasStates && !Map.Harnesses[F].State.empty())
      Runs.emplace(*(Machine = openMachine(Model)), Tests);
  }

  TestPlan run(Diagnostics &Diags) {
    Out.ClassName = Map.className(F, Tests.name());
    Out.Around = Map.Harnesses[F];
    writeModel(Allowed, Names, Map, Out.Model);
    size_t Broken = 0;
    std::string FirstProblem;
    Loc FirstAt;
    for (const TestCase &Test : Tests.tests()) {
      if (!Map.existingTests(F, Test.Id).empty())
        continue;
      if (Test.Script.empty())
        planEvents(Test);
      else
        Scripts.write(Test);
      if (!Steps.Problem.empty() && Broken++ == 0) {
        FirstProblem = Test.Id + ": " + Steps.Problem;
        FirstAt = Steps.ProblemAt;
      }
      Out.Tests.push_back({Mapping::functionName(F, Test.Id), Steps.take(),
                           titleOf(Test.Name)});
    }
    if (Tests.tests().empty())
      Out.Tests.push_back({Mapping::functionName(F, "none"),
                           {makeLine("fail", {"the suite has no tests"})}});
    if (Broken)
      Diags
          .warning(FirstAt, "{} of {} cannot run, and will fail", Broken,
                   counted(Tests.tests().size(), "test"))
          .note({}, "{}", FirstProblem);
    return std::move(Out);
  }

private:
  bool isRun(ArrayRef<StringRef> Events) {
    auto Labels = llvm::map_to_vector(Events, [&](StringRef Event) {
      LabelId Label = Names.events().find(Event);
      return Label != NoIndex && Names.hidden()[Label] ? Alphabet::Skipped
                                                       : Label;
    });
    auto [Step, Result] = Player.follow(Labels);
    if (Result == Follower::Refused)
      Steps.object(
          Step,
          fmt::format(
              "the model does not allow '{}' here, so this test is obsolete",
              Events[Step]));
    return Result != Follower::Refused;
  }

  /// Returns whether the event is sent or expected.
  bool addEvent(const TestCase &Test, size_t I, StringRef Event) {
    if (!Allowed)
      Steps.add("at", {fmt::format("step {}", I), Event.str(), ""});
    for (const StepNote &Note : notesOf(Test, I))
      for (StringRef Guard : splitGuards(Note.Guard))
        Steps.addNote(I, true, Guard);
    const Meaning *Is = Steps.meaningOf(I, Event);
    if (Is)
      Steps.addCode(Is->Kind == Meaning::Run ? "send" : "expect", Event,
                    Scripts.senderOf(*Is));
    for (const StepNote &Note : notesOf(Test, I))
      for (StringRef Action : splitActions(Note.Action))
        if (Map.Actions[Action].Kind != Meaning::Unmapped ||
            !Scripts.names().isComputed(Action))
          Steps.addNote(I, false, Action);
    if (!Allowed && !Out.Around.Observe.empty())
      Steps.add("outputs");
    return Is;
  }

  /// For a test without a script.
  void planEvents(const TestCase &Test) {
    std::vector<StringRef> Events = Tests.eventsOf(Test);
    if (!isRun(Events))
      return;
    Steps.addArrangements(Events);

    // The states in which the machine can rest after each event.
    std::vector<std::vector<std::string>> Resting(Events.size());
    if (Runs)
      Runs->follow(Test, TestRuns::Heed::Guards, [&](size_t Step) {
        for (StateId S : Runs->ways().resting())
          Resting[Step].push_back(Machine->stateName(S));
      });
    bool DoesSomething = false;
    for (auto [I, Event] : llvm::enumerate(Events)) {
      DoesSomething |= addEvent(Test, I, Event);
      // The machine stands still only when it waits for the test.
      const std::vector<std::string> &States = Resting[I];
      if (!States.empty() && (I + 1 == Events.size() ||
                              Map.Events[Events[I + 1]].Kind == Meaning::Run))
        Steps.add("state", States);
    }
    if (!DoesSomething && Steps.Problem.empty()) {
      Steps.take();
      Steps.add("skip", {"it sends and expects nothing"});
    }
  }

  const Suite &Tests;
  const Mapping &Map;
  Framework F;
  Alphabet &Names;
  const Oracle *Allowed;
  Follower Player;
  std::unique_ptr<MachineSpace> Machine;
  std::optional<TestRuns> Runs;
  TestPlan Out;
  StepWriter Steps;
  ScriptWriter Scripts;
};
} // namespace

/// The model that has the suite's name, or else the only one. Null if there is
/// none, or after an error.
static Lts *findModel(const Suite &Tests, PassContext &Ctx) {
  StringRef Kind = Lts::Kind;
  std::vector<Unit *> Models = Ctx.candidates(Kind);
  for (const Unit *Model : Models)
    if (Model->name() == Tests.name())
      return Ctx.lower<Lts>(*Model);
  return Models.empty() ? nullptr : static_cast<Lts *>(Ctx.requireOne(Kind));
}

std::optional<TestPlan> wright::makePlan(const Suite &Tests, Framework F,
                                         PassContext &Ctx) {
  Diagnostics &Diags = Ctx.diags();
  const Mapping &Map = mappingOf(Ctx.module());
  Lts *Model = findModel(Tests, Ctx);
  std::unique_ptr<Lts> Tree;
  if (!Model) {
    if (!Ctx.candidates(StringRef(Lts::Kind)).empty())
      return std::nullopt;
    Diags.warning(Tests.loc(),
                  "without the model, these tests allow only the orders and "
                  "responses that the suite has; give the model as an input");
    Tree = treeOf(Tests);
    Model = Tree.get();
  }
  bool HasStates = !Tree && !Model->System && !Model->Net;
  bool HasScripts = llvm::any_of(
      Tests.tests(), [](const TestCase &T) { return !T.Script.empty(); });
  if (!HasStates && !HasScripts && !Map.Harnesses[F].State.empty())
    Diags.warning(Map.loc(), "'state' is not checked, since '{}' is no machine",
                  Model->name());
  if (!Tree)
    warnOfStrayEvents(Map, Model->labels().strings(), Diags);
  for (const Mapping::StandIn &S : Map.StandIns)
    if (!Tests.find(S.TestId))
      Diags.warning(S.Where, "the suite has no test '{}'", S.TestId);

  Alphabet Names(*Model, &Map);
  size_t MostInputs = 0;
  for (const TestCase &Test : Tests.tests())
    MostInputs = std::max<size_t>(
        MostInputs, llvm::count_if(Tests.eventsOf(Test), [&](StringRef Event) {
          return Map.Events[Event].Kind == Meaning::Run;
        }));
  // A machine that is only sent events needs no table, whatever its size.
  bool IsMachine = Tree ? HasScripts : HasStates && Model->Machine;
  bool Expects = llvm::any_of(Model->labels().strings(), [&](StringRef Event) {
    return Event != "tau" && Map.Events[Event].Kind == Meaning::Expect;
  });
  std::optional<Oracle> Allowed;
  if (Expects || !IsMachine) {
    Allowed = Oracle::build(*Model, Names, Ctx.session(), MostInputs);
    if (!Allowed)
      return std::nullopt;
  }
  return PlanWriter(Tests, Map, F, *Model, Names, Allowed ? &*Allowed : nullptr,
                    HasStates, Ctx.session())
      .run(Diags);
}
