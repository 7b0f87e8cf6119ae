// Classifies the old tests, and derives new ones as the old were derived.

#include "Analysis/ModelSelection.h"

#include "Analysis/Derive.h"
#include "MachineText.h"

using namespace wright;

namespace {
/// Most tests of a large graph meet neither a choice nor a change. Those need
/// no sets of states, which would cost ten times as much.
class PlainWalk {
public:
  PlainWalk(const Automaton &Old, const Automaton &New,
            const LabelTable &Events)
      : Old(Old), New(New) {
    for (StringRef Label : Old.Labels.strings())
      FromOld.push_back(New.Labels.find(Label));
    for (StringRef Event : Events.strings())
      FromTest.push_back(New.Labels.find(Event));
  }

  /// Whether the test goes just one way in both, through states with the same
  /// arcs.
  bool isPlainlySame(const TestCase &Test) const {
    StateId Was = Old.Initial, Is = New.Initial;
    for (LabelId Event : Test.Events) {
      auto IsNext = [&](const Arc &A) { return A.Label == FromTest[Event]; };
      if (!areAlike(Was, Is) || llvm::count_if(New.arcs(Is), IsNext) != 1)
        return false;
      size_t Way = llvm::find_if(New.arcs(Is), IsNext) - New.arcs(Is).begin();
      Was = Old.arcs(Was)[Way].Target;
      Is = New.arcs(Is)[Way].Target;
    }
    return areAlike(Was, Is);
  }

private:
  bool areAlike(StateId Was, StateId Is) const {
    constexpr size_t MaxArcs = 64;
    auto AreSame = [&](const Arc &A, const Arc &B) {
      ArcInfo Before = Old.info(Old.indexOf(A)),
              After = New.info(New.indexOf(B));
      return A.Label != Tau && FromOld[A.Label] == B.Label &&
             (Before.Guard + Before.Action + After.Guard + After.Action == 0 ||
              Old.keyOfArc(Old.indexOf(A)) == New.keyOfArc(New.indexOf(B)));
    };
    ArrayRef<Arc> Before = Old.arcs(Was), After = New.arcs(Is);
    return Old.isFinal(Was) == New.isFinal(Is) && Before.size() <= MaxArcs &&
           std::equal(Before.begin(), Before.end(), After.begin(), After.end(),
                      AreSame);
  }

  const Automaton &Old, &New;
  /// To the new version's labels.
  std::vector<LabelId> FromOld, FromTest;
};

/// How a suite is derived from a model.
class Recipe {
public:
  /// A suite that does not say is taken to cover the transitions or, where
  /// those are too many, to meet the six criteria.
  Recipe(const Suite *Given, const Lts &Model) {
    constexpr uint64_t MaxTouredStates = 20'000;
    bool IsWright = Model.root().as<Architecture>();
    if (Given && (Given->DerivedBy == "atc" || Given->DerivedBy == "cover"))
      UsesCover = IsWright && Given->DerivedBy == "cover";
    else
      UsesCover = IsWright && !Model.Graph &&
                  explore(*Model.Net, {MaxTouredStates, 1, false}).Result !=
                      Exploration::Complete;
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
    if (const auto *A = Model.root().as<Architecture>(); A && UsesCover)
      return deriveCover(*A, Cover, Runs, Into, Ctx).has_value();
    const Automaton *Graph = explicitGraph(Model, Ctx.session());
    return Graph && deriveTours(*Graph, Tour, Into, Ctx.diags());
  }

  bool UsesCover = false;

private:
  CoverSettings Cover;
  TourSettings Tour;
};
} // namespace

static std::string afterSteps(const Suite &Tests, const TestCase &Test,
                              size_t Steps) {
  if (Steps == 0)
    return "at the start";
  return fmt::format("after step {} ({})", Steps,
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
    Derived.DerivedBy = How.UsesCover ? "cover" : "atc";
    std::optional<PassContext> Before = Ctx.baseline();
    if (!Before || !How.complete(Old, Derived, {}, *Before))
      return std::nullopt;
    Given = &Derived;
  }

  Vocabulary Words;
  std::unique_ptr<Version> Was = Version::open(Old, Words, Ctx.session());
  std::unique_ptr<Version> Is =
      Was ? Version::open(New, Words, Ctx.session()) : nullptr;
  if (!Is)
    return std::nullopt;
  InStep Both(*Was, *Is, Words), NewAlone(*Is, *Is, Words);
  UnseenText Unseen(Old, New, Given->Events, Ctx.session());
  std::optional<PlainWalk> Quick;
  if (!Old.Net && !New.Net)
    Quick.emplace(*Old.Graph, *New.Graph, Given->Events);
  std::vector<uint32_t> EventOf, Events;
  for (StringRef Name : Given->Events.strings())
    EventOf.push_back(Words.Events.intern(Name));

  ModelSelection Result{{},
                        std::make_unique<Suite>(New.name().str(), New.loc())};
  Suite &Updated = *Result.Updated;
  Updated.Events = Given->Events;
  Updated.DerivedBy = Given->DerivedBy;
  Updated.Criteria = Given->Criteria;
  Updated.Extra = Given->Extra;
  bool KeepRuns = How.UsesCover && New.Net && New.Net->Hidden.none();
  std::vector<std::vector<uint32_t>> Runs;
  std::vector<size_t> Strays;
  for (const TestCase &Test : Given->tests()) {
    Events.clear();
    for (LabelId Event : Test.Events)
      Events.push_back(EventOf[Event]);
    InStep::Outcome Compared{InStep::Outcome::Same};
    if (!Quick || !Quick->isPlainlySame(Test))
      Compared = Both.follow(Events, KeepRuns);
    if (Compared.Kind == InStep::Outcome::Same && Unseen.matters())
      Compared = Unseen.follow(Test.Events);
    bool IsStray = Compared.Kind == InStep::Outcome::Stuck;
    if (IsStray)
      Strays.push_back(Result.Tests.size());
    ModelSelection::Entry &E = Result.Tests.emplace_back(
        ModelSelection::Entry{Test, TestStatus::Unaffected, ""});
    if (Compared.Kind == InStep::Outcome::Differs) {
      E.Status = TestStatus::Retest;
      E.Reason =
          afterSteps(*Given, Test, Compared.Steps) + ", " + Compared.Reason;
      Compared = NewAlone.follow(Events, KeepRuns);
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

  if (!Strays.empty() &&
      !toleratesStrays(*Given, Strays.size(), Result.Tests[Strays.front()],
                       Ctx.diags()))
    return std::nullopt;

  std::vector<TestCase *> Affected;
  for (ModelSelection::Entry &E : Result.Tests)
    if (E.Status == TestStatus::Retest)
      Affected.push_back(&E.Test);
  if (!New.Net)
    refreshNotes(Old.Net ? nullptr : Old.Graph.get(), *New.Graph, Updated,
                 Affected);
  for (const ModelSelection::Entry &E : Result.Tests)
    if (E.Status != TestStatus::Obsolete)
      Updated.add(E.Test);

  // A limit here was reported, and leaves the old tests' verdicts sound.
  size_t Survivors = Updated.tests().size();
  How.complete(New, Updated, Runs, Ctx);
  for (const TestCase &Test : Updated.tests().drop_front(Survivors))
    Result.Tests.push_back(
        {Test, TestStatus::New, "it covers what no surviving test does"});
  return Result;
}
