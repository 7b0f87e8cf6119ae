#include "Plan.h"

#include "Engine/Follower.h"
#include "Engine/TestRuns.h"
#include "wright/Engine/Explore.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;

static void appendField(std::string &Line, StringRef Text) {
  for (char C : Text) {
    if (C == '\t' || C == '\n' || C == '%')
      Line += C == '\t' ? "%t" : C == '\n' ? "%n" : "%p";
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

static ArrayRef<StepNote> notesOf(const TestCase &Test, uint32_t Step) {
  auto [Begin, End] = std::equal_range(
      Test.Notes.begin(), Test.Notes.end(), StepNote{Step, "", ""},
      [](const StepNote &A, const StepNote &B) { return A.Step < B.Step; });
  return ArrayRef(Test.Notes).slice(Begin - Test.Notes.begin(), End - Begin);
}

namespace {
class PlanWriter {
public:
  PlanWriter(const Suite &Tests, const Mapping &Map, Framework F,
             const Lts &Model, Alphabet &Names, bool HasStates)
      : Tests(Tests), Map(Map), F(F), Names(Names), Player(Model, Names, {}) {
    if (HasStates && !Map.Harnesses[F].State.empty())
      Runs.emplace(*(Machine = openMachine(Model)), Tests);
  }

  TestPlan run(const Oracle &Allowed, Diagnostics &Diags) {
    Out.ClassName = Map.className(F, Tests.name());
    Out.Around = Map.Harnesses[F];
    writeModel(Allowed, Names, Map, Out.Model);
    size_t Broken = 0;
    std::string FirstProblem;
    for (const TestCase &Test : Tests.tests()) {
      if (!Map.existingTests(F, Test.Id).empty())
        continue;
      Problem.clear();
      Lines Steps = plan(Test);
      if (!Problem.empty()) {
        Steps = {makeLine("fail", Problem)};
        if (Broken++ == 0)
          FirstProblem = Test.Id + ": " + Problem;
      }
      Out.Tests.push_back({Mapping::functionName(F, Test.Id), Steps});
    }
    if (Tests.tests().empty())
      Out.Tests.push_back({Mapping::functionName(F, "none"),
                           {makeLine("fail", {"the suite has no tests"})}});
    if (Broken)
      Diags
          .warning(Map.loc(), "{} of {} cannot run, and will fail", Broken,
                   counted(Tests.tests().size(), "test"))
          .note({}, "{}", FirstProblem);
    Out.Code.assign(Code.strings().begin(), Code.strings().end());
    return std::move(Out);
  }

private:
  void object(size_t Step, StringRef Why) {
    if (Problem.empty())
      Problem = fmt::format("step {}: {}", Step, Why);
  }

  void addCode(Lines &Steps, StringRef Verb, StringRef Name, StringRef Text) {
    std::string Key = fmt::format("{} {}", Verb, Name);
    Steps.push_back(makeLine(Key));
    if (uint32_t Known = Coded.size();
        !Text.empty() && Coded.intern(Key) == Known)
      Out.Model.push_back(
          makeLine("code " + Key, std::to_string(Code.intern(Text))));
  }

  /// Whether the mapping says what \p Name is in this framework.
  bool isMapped(const Meaning &Is, size_t Step, StringRef What,
                StringRef Name) {
    if (Is.Kind == Meaning::Unmapped)
      object(Step, fmt::format("the {} '{}' is not mapped; give it a meaning "
                               "under '{}s' in the file of -mapping",
                               What, Name, What));
    else if (Is.Kind == Meaning::Run && Is.Code[F].empty())
      object(Step, fmt::format("the {} '{}' is not mapped to any code for {}",
                               What, Name, frameworkName()));
    return Problem.empty();
  }

  void addNote(Lines &Steps, size_t Step, bool IsGuard, StringRef Text) {
    const Meaning &Is = (IsGuard ? Map.Guards : Map.Actions)[Text];
    if (isMapped(Is, Step, IsGuard ? "guard" : "action", Text) &&
        Is.Kind == Meaning::Run)
      addCode(Steps, IsGuard ? "given" : "then", Text, Is.Code[F]);
  }

  /// Returns whether the event is sent or expected.
  bool addEvent(Lines &Steps, size_t Step, StringRef Event) {
    const Meaning &Is = Map.Events[Event];
    if (Event == "TICK" &&
        (Is.Kind == Meaning::Unmapped || Is.Kind == Meaning::Ignore))
      return false;
    if (Names.resolve(Event) == Alphabet::Skipped)
      return false;
    if (!isMapped(Is, Step, "event", Event))
      return false;
    if (Is.Kind == Meaning::Expect && Out.Around.Observe.empty())
      object(Step, fmt::format("'{}' is expected, but the mapping has no "
                               "'observe' under '{}'",
                               Event, frameworkName()));
    addCode(Steps, Is.Kind == Meaning::Run ? "send" : "expect", Event,
            Is.Code[F]);
    return true;
  }

  Lines plan(const TestCase &Test) {
    std::vector<StringRef> Events = Tests.eventsOf(Test);
    auto Labels = llvm::map_to_vector(Events, [&](StringRef Event) {
      LabelId Label = Names.events().find(Event);
      return Label != NoIndex && Names.hidden()[Label] ? Alphabet::Skipped
                                                       : Label;
    });
    if (auto [Step, Result] = Player.follow(Labels);
        Result == Follower::Refused) {
      object(Step,
             fmt::format(
                 "the model does not allow '{}' here, so this test is obsolete",
                 Events[Step]));
      return {};
    }
    Lines Steps;
    for (StringRef Event : Events)
      if (StringRef Text = Map.Events[Event].Arrange[F]; !Text.empty())
        addCode(Steps, "arrange", Event, Text);

    // The states in which the machine can rest after each event.
    std::vector<std::vector<std::string>> Resting(Events.size());
    if (Runs)
      Runs->follow(Test, TestRuns::Heed::Guards, [&](size_t Step) {
        for (StateId S : Runs->ways().resting())
          Resting[Step].push_back(Machine->stateName(S));
      });
    bool DoesSomething = false;
    for (auto [I, Event] : llvm::enumerate(Events)) {
      ArrayRef<StepNote> Notes = notesOf(Test, I);
      for (const StepNote &Note : Notes)
        for (StringRef Guard : splitGuards(Note.Guard))
          addNote(Steps, I, true, Guard);
      DoesSomething |= addEvent(Steps, I, Event);
      for (const StepNote &Note : Notes)
        for (StringRef Action : splitActions(Note.Action))
          addNote(Steps, I, false, Action);

      // The machine stands still only when it waits for the test.
      const std::vector<std::string> &States = Resting[I];
      if (!States.empty() && (I + 1 == Events.size() ||
                              Map.Events[Events[I + 1]].Kind == Meaning::Run))
        Steps.push_back(makeLine("state", States));
    }
    if (!DoesSomething)
      return {makeLine("skip", {"it sends and expects nothing"})};
    return Steps;
  }

  StringRef frameworkName() const {
    return FrameworkNames[static_cast<size_t>(F)];
  }

  const Suite &Tests;
  const Mapping &Map;
  Framework F;
  Alphabet &Names;
  Follower Player;
  std::unique_ptr<MachineSpace> Machine;
  std::optional<TestRuns> Runs;
  TestPlan Out;
  StringTable Code, Coded;
  std::string Problem;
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
  if (!HasStates && !Map.Harnesses[F].State.empty())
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
  std::optional<Oracle> Allowed =
      Oracle::build(*Model, Names, Ctx.session(), MostInputs);
  if (!Allowed)
    return std::nullopt;
  return PlanWriter(Tests, Map, F, *Model, Names, HasStates)
      .run(*Allowed, Diags);
}
