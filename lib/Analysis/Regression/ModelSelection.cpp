// Classifies the old tests, and derives new ones as the old were derived.

#include "Analysis/Regression/ModelSelection.h"

#include "Analysis/Regression/ScriptComparison.h"
#include "Analysis/Testing/Derive.h"
#include "Engine/InStep.h"
#include "Engine/TestRuns.h"
#include "wright/IR/Statechart.h"

using namespace wright;

namespace {
/// Both versions of a model, ready to follow tests.
class Comparison {
public:
  Comparison(const Lts &Old, const Lts &New, const Suite &Tests, Session &S,
             bool WithAllText)
      : Was(Version::open(Old, Words, S, WithAllText)),
        Is(Was ? Version::open(New, Words, S, WithAllText) : nullptr) {
    if (!Is)
      return;
    Both.emplace(*Was, *Is, Words);
    NewAlone.emplace(*Is, *Is, Words);
    for (StringRef Name : Tests.Events.strings())
      EventOf.push_back(Words.Events.intern(Name));
  }

  /// False after a reported limit.
  bool isSound() const { return Is && !Was->isCutShort() && !Is->isCutShort(); }
  InStep::Outcome follow(const TestCase &Test, bool InBoth,
                         bool KeepRuns = false) {
    Events.clear();
    for (LabelId Event : Test.Events)
      Events.push_back(EventOf[Event]);
    return (InBoth ? Both : NewAlone)->follow(Events, KeepRuns);
  }

private:
  Vocabulary Words;
  std::unique_ptr<Version> Was, Is;
  std::optional<InStep> Both, NewAlone;
  std::vector<uint32_t> EventOf, Events;
};

/// How a suite is derived from a model.
class Recipe {
public:
  /// A suite that does not say is taken to cover the transitions or, where
  /// those are too many, those of the chart or the usual criteria.
  Recipe(const Suite *Given, const Lts &Model) {
    bool IsWright = Model.System && Model.Net;
    if (Given && (Given->DerivedBy == "atc" || Given->DerivedBy == "cover"))
      UsesCover = (IsWright || Model.Machine) && Given->DerivedBy == "cover";
    else
      UsesCover = (IsWright || Model.Machine) && isLarge(Model);
    if (UsesCover && !IsWright && (!Given || Given->DerivedBy != "cover"))
      Cover.Criteria = {Criterion::Transitions};
    for (const std::string &Name :
         Given ? Given->Criteria : std::vector<std::string>()) {
      for (auto [I, Known] : llvm::enumerate(criterionNames()))
        if (Name == Known)
          Cover.Criteria.push_back(Criterion(I));
      for (auto [I, Known] : llvm::enumerate(tourGoalNames()))
        if (Name == Known)
          Tour.Goal = TourGoal(I);
    }
  }

  /// Adds what the tests in \p Into miss. \p Runs are those tests' Syncs, if
  /// known.
  bool complete(Lts &Model, Suite &Into, ArrayRef<std::vector<uint32_t>> Runs,
                PassContext &Ctx) const {
    if (((Model.System && Model.Net) || Model.Machine) && UsesCover)
      return deriveCover(Model, Cover, Runs, Into, Ctx).has_value();
    return deriveTours(Model, Tour, Into, Ctx.session()).has_value();
  }

  /// For a suite that is derived in this way.
  void describe(Suite &Derived) const {
    Derived.DerivedBy = UsesCover ? "cover" : "atc";
    for (Criterion Kind : Cover.Criteria)
      Derived.Criteria.push_back(criterionNames()[size_t(Kind)].str());
  }

  bool UsesCover = false;

private:
  /// Whether it has too many states to tour. Only regions and histories give a
  /// chart more than are drawn, and with data no tour lists them.
  static bool isLarge(const Lts &Model) {
    constexpr uint64_t MostStates = 20'000;
    if (Model.Graph || Model.hasData())
      return false;
    if (Model.Net)
      return explore(*Model.Net, {MostStates, 1, false}).Result !=
             Exploration::Complete;
    Budget States(MostStates + Model.Machine->ChartStates.size(), "", "");
    return Model.Machine->Chart &&
           llvm::any_of(Model.Machine->Chart->Vertices,
                        [](const Statechart::Vertex &V) {
                          using Kind = Statechart::VertexKind;
                          return V.What == Kind::Parallel ||
                                 V.What == Kind::ShallowHistory ||
                                 V.What == Kind::DeepHistory;
                        }) &&
           !materialize(*openMachine(Model), States, false);
  }
  CoverSettings Cover;
  TourSettings Tour;
};
} // namespace

static std::string afterSteps(const Suite &Tests, const TestCase &Test,
                              size_t Steps) {
  if (Steps == 0)
    return "at the start";
  return fmt::format("after step {} ({})", Steps - 1,
                     Tests.Events[Test.Events[Steps - 1]]);
}

/// Reports the tests that are runs of neither version. If most are, the suite
/// is another model's, and updating it would lose it.
static bool toleratesStrays(const Suite &Given, size_t Count,
                            const ModelSelection::Entry &First,
                            Diagnostics &Diags) {
  bool IsForeign = Count * 2 > Given.tests().size();
  Diagnostic &D =
      Diags.report(IsForeign ? Severity::Error : Severity::Warning, Given.loc(),
                   fmt::format("the baseline cannot run {} of this suite's {}",
                               Count, counted(Given.tests().size(), "test")));
  D.note({}, "in {}, {}", First.Test.Id, First.Reason);
  if (IsForeign)
    D.note({}, "give the model, and the passes before select, that the suite "
               "was derived with");
  return !IsForeign;
}

std::optional<ModelSelection> wright::selectByModel(Lts &Old, Lts &New,
                                                    const Suite *Given,
                                                    PassContext &Ctx) {
  Recipe How(Given, Old);
  Suite Derived(Old.name().str(), Old.loc());
  if (!Given) {
    How.describe(Derived);
    std::optional<PassContext> Before = Ctx.baseline();
    if (!Before || !How.complete(Old, Derived, {}, *Before))
      return std::nullopt;
    Given = &Derived;
  }

  Comparison Shown(Old, New, *Given, Ctx.session(), false);
  if (!Shown.isSound())
    return std::nullopt;
  // Guards and actions that a transform took away may still decide what
  // happens.
  std::optional<Comparison> Unseen;
  if (Old.HasLostText || New.HasLostText)
    Unseen.emplace(Old, New, *Given, Ctx.session(), true);
  bool StartsAlike = (Old.Machine ? Old.Machine->Startup : "") ==
                     (New.Machine ? New.Machine->Startup : "");

  ModelSelection Result{{},
                        std::make_unique<Suite>(New.name().str(), New.loc())};
  Suite &Updated = *Result.Updated;
  Updated.Events = Given->Events;
  Updated.DerivedBy = Given->DerivedBy;
  Updated.Criteria = Given->Criteria;
  Updated.Extra = Given->Extra;
  Updated.IsSaved = Given->IsSaved;
  bool KeepRuns =
      How.UsesCover && New.Net && !New.IsReduced && New.Net->Hidden.none();
  std::vector<std::vector<uint32_t>> Runs;
  std::vector<size_t> Strays;
  std::optional<ScriptComparison> Scripts;
  // A flat machine that was read back has no values to compare with.
  if (Old.Machine && New.Machine &&
      (Old.hasData() == New.hasData() ||
       (Old.Machine->Chart && New.Machine->Chart)))
    Scripts.emplace(*Old.Machine, *New.Machine, Updated);
  bool HasData = Old.hasData() || New.hasData();
  for (const TestCase &Test : Given->tests()) {
    // The machine cannot follow an event that it ignores, but a script can.
    if (Scripts && !Test.Script.empty() &&
        (HasData || llvm::any_of(Test.Script, [](const ScriptStep &S) {
           return S.IsIgnored;
         }))) {
      Result.Tests.push_back(Scripts->classify(Test, StartsAlike));
      continue;
    }
    InStep::Outcome Compared = Shown.follow(Test, true, KeepRuns);
    if (Compared.Kind == InStep::Outcome::Same && !StartsAlike) {
      Compared = {InStep::Outcome::Differs, 0,
                  "the machine's data or start-up actions changed"};
    } else if (Compared.Kind == InStep::Outcome::Same && Unseen &&
               Unseen->isSound()) {
      Compared = Unseen->follow(Test, true);
      if (Compared.Kind == InStep::Outcome::Stuck)
        Compared = {
            InStep::Outcome::Differs, 0,
            "the guards and actions that were hidden cannot be compared"};
    }
    bool IsStray = Compared.Kind == InStep::Outcome::Stuck;
    if (IsStray)
      Strays.push_back(Result.Tests.size());
    ModelSelection::Entry &E = Result.Tests.emplace_back(
        ModelSelection::Entry{Test, TestStatus::Unaffected, ""});
    if (Compared.Kind == InStep::Outcome::Differs) {
      E.Status = TestStatus::Retest;
      E.Reason =
          afterSteps(*Given, Test, Compared.Steps) + ", " + Compared.Reason;
      Compared = Shown.follow(Test, false, KeepRuns);
    }
    if (Compared.Kind == InStep::Outcome::Stuck) {
      E.Status = TestStatus::Obsolete;
      E.Reason = fmt::format(
          "{}, {} do '{}'", afterSteps(*Given, Test, Compared.Steps),
          IsStray ? "neither version can" : "the new version cannot",
          Given->Events[Test.Events[Compared.Steps]]);
      continue;
    }
    llvm::append_range(Runs, Compared.Runs);
  }

  if (!Shown.isSound() || (Unseen && !Unseen->isSound()))
    return std::nullopt;
  if (!Strays.empty() &&
      !toleratesStrays(*Given, Strays.size(), Result.Tests[Strays.front()],
                       Ctx.diags()))
    return std::nullopt;

  std::vector<TestCase *> Affected;
  for (ModelSelection::Entry &E : Result.Tests)
    if (E.Status == TestStatus::Retest &&
        (!Scripts || !HasData || E.Test.Script.empty()))
      Affected.push_back(&E.Test);
  if (!New.Net)
    refreshNotes(Old.Net ? nullptr : openMachine(Old).get(), *openMachine(New),
                 Updated, Affected);
  bool ChecksStates =
      llvm::any_of(mappingOf(Ctx.module()).Harnesses.Values,
                   [](const Harness &H) { return !H.State.empty(); });
  for (ModelSelection::Entry &E : Result.Tests) {
    if (E.Status == TestStatus::Obsolete)
      continue;
    if (Scripts && !HasData)
      Scripts->refresh(E, ChecksStates);
    Updated.add(E.Test);
  }

  // A limit here was reported, and leaves the old tests' verdicts sound.
  size_t Survivors = Updated.tests().size();
  How.complete(New, Updated, Runs, Ctx);
  llvm::StringMap<size_t> Obsolete;
  for (auto [I, E] : llvm::enumerate(Result.Tests))
    if (E.Status == TestStatus::Obsolete)
      Obsolete[E.Test.Id] = I;
  for (const TestCase &Test : Updated.tests().drop_front(Survivors)) {
    // The same events make the same id, whatever the waits and data.
    if (auto Same = Obsolete.find(Test.Id); Same != Obsolete.end()) {
      ModelSelection::Entry &E = Result.Tests[Same->second];
      E = {Test, TestStatus::Retest,
           "it has a new script, since in the old one, " + E.Reason};
    } else {
      Result.Tests.push_back(
          {Test, TestStatus::New, "it covers what no surviving test does"});
    }
  }
  return Result;
}
