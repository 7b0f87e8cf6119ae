// One search for each obligation that no test covers yet, and then the tests
// that others make needless are dropped. A test pursues one obligation, so it
// involves only the parts that this needs; that keeps regression selection
// sharp.

#include "Analysis/Mutation/Faults.h"
#include "Analysis/Testing/Derive.h"
#include "Engine/MonitorSet.h"
#include "Engine/PlainRuns.h"
#include "wright/IR/Fsm.h"
#include "wright/IR/Mapping.h"
#include "wright/IR/Statechart.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/MapVector.h"

#include <numeric>
#include <set>

using namespace wright;
using Entry = CoverReport::Entry;

static std::string explainImpossible(const Network &Net, const Monitor &Goal,
                                     ArrayRef<uint32_t> Parts) {
  constexpr size_t MaxListed = 8;
  auto Matches = [](Arc A) { return A.Target == Monitor::Matched; };
  if (!Goal.Gate && (Goal.States[Monitor::Start].empty() ||
                     llvm::none_of(Goal.States, [&](auto &Arcs) {
                       return llvm::any_of(Arcs, Matches);
                     })))
    return "an event that it needs is one that a Computation or Glue never "
           "offers";
  if (Parts.empty())
    return "no run of the system does this";
  std::vector<std::string> Names;
  for (uint32_t Part : Parts.take_front(MaxListed))
    Names.push_back(Net.Parts[Part].Name);
  if (Parts.size() > MaxListed)
    Names.push_back(counted(Parts.size() - MaxListed, "neighbour"));
  return fmt::format("no run of {} does this, whenever their peers act",
                     listed(Names, "and"));
}

Entry CoverReport::unlisted(Criterion Kind, uint64_t Limit) {
  return {
      Kind,
      "all further ones",
      {},
      Unknown,
      NoIndex,
      "listing them stopped at " +
          Budget(Limit, "obligations", "cover<max-obligations=N>").explain()};
}

TestCase wright::testOf(const Network &Net, ArrayRef<uint32_t> Syncs,
                        Suite &In) {
  TestCase Test;
  for (uint32_t Sync : Syncs)
    if (LabelId Event = Net.eventOf(Sync); Event != Tau && !Net.Hidden[Event])
      Test.Events.push_back(In.Events.intern(Net.Events[Event]));
  return Test;
}

namespace {
class Coverer {
public:
  Coverer(const Network &Net, const Obligations &Wanted)
      : Net(Net), Wanted(Wanted), Plain(Net),
        Monitors(patternsOf(Wanted), Net.Syncs.size()),
        OfArc(Plain.flat().Source.size(), NoIndex), IsGiven(Wanted.All.size()),
        Covered(Wanted.All.size()) {
    for (auto [Index, O] : llvm::enumerate(Wanted.All)) {
      Result.Entries.push_back({O.Kind, O.Name, O.Where, CoverReport::Unknown});
      if (O.Pattern.Gate)
        OfArc[O.Arc] = Index;
    }
  }

  /// A test that exists is as good as any, and is kept, so what it covers needs
  /// no other.
  void addGiven(ArrayRef<std::vector<uint32_t>> Given) {
    for (ArrayRef<uint32_t> Syncs : Given) {
      Monitors.follow(Syncs);
      for (uint32_t Arc : Plain.replay(Syncs).Arcs)
        if (OfArc[Arc] != NoIndex)
          IsGiven.set(OfArc[Arc]);
    }
    if (!Given.empty())
      IsGiven |= Monitors.matched();
    for (uint32_t Index : IsGiven.set_bits())
      Result.Entries[Index].State = CoverReport::Covered;
  }

  /// \p Goal is what it was made for.
  void addRun(std::vector<uint32_t> Syncs, uint32_t Goal) {
    Monitors.forgetMatches();
    Monitors.follow(Syncs);
    PlainRuns::Replay Way = Plain.replay(Syncs);
    Fuss Cost;
    if (!Syncs.empty())
      Cost = {Way.Detours.size(), llvm::count(Syncs, Syncs.front())};
    Run New{std::move(Syncs), {}, Goal, Cost};
    for (uint32_t Index : Monitors.matches())
      if (!IsGiven[Index])
        New.Covers.push_back(Index);
    llvm::sort(New.Covers);
    for (uint32_t Arc : Way.Arcs)
      if (OfArc[Arc] != NoIndex && !IsGiven[OfArc[Arc]])
        New.Covers.push_back(OfArc[Arc]);
    for (uint32_t Index : New.Covers) {
      if (New.Cost < Covered[Index].Cost)
        Covered[Index] = {New.Cost, 0};
      Covered[Index].Runs += isPlainest(New, Index);
    }

    Runs.push_back(std::move(New));
  }

  /// Hard goals wait, since a run for another often covers them. Each that
  /// stays unknown leaves less for the next, so that many cost little more than
  /// one.
  void search(uint64_t StateLimit) {
    std::vector<uint32_t> Hard;
    for (uint32_t Index : searchOrder())
      if (!IsGiven[Index] && !pursue(Index, StateLimit, true))
        Hard.push_back(Index);
    constexpr uint64_t FewestStates = 10'000;
    for (uint64_t Share = 1; uint32_t Index : Hard) {
      const uint64_t Limit = StateLimit / Share / Share;
      if ((Share == 1 || Limit >= FewestStates) && pursue(Index, Limit, false))
        continue;
      ++Share;
      Result.Entries[Index].Reason =
          "the search stopped at " +
          Budget(StateLimit, "states", "cover<limit=N>").explain();
    }
  }

  /// Returns whether the obligation is now covered or infeasible.
  bool pursue(uint32_t Index, uint64_t StateLimit, bool IsBrief) {
    if (Covered[Index].Runs)
      return true;
    const Monitor &Goal = Wanted.All[Index].Pattern;
    GoalSearch::Answer Found = Plain.find(Goal, StateLimit, IsBrief);
    if (Found.Kind == GoalSearch::Answer::Found) {
      addRun(std::move(Found.Run), Index);
      assert(Covered[Index].Runs && "a run covers its goal");
    } else if (Found.Kind == GoalSearch::Answer::Impossible) {
      Result.Entries[Index].State = CoverReport::Infeasible;
      Result.Entries[Index].Reason = explainImpossible(Net, Goal, Found.Parts);
    }
    return Found.Kind != GoalSearch::Answer::Unknown;
  }

  /// Drops the runs that cover nothing more plainly than all others do, the
  /// shortest first.
  void dropNeedless() {
    auto Order = llvm::to_vector(llvm::seq(Runs.size()));
    llvm::stable_sort(Order, [&](size_t A, size_t B) {
      return Runs[A].Syncs.size() < Runs[B].Syncs.size();
    });
    for (size_t I : Order)
      if (Run &R = Runs[I]; llvm::none_of(
              R.Covers, [&](uint32_t Index) { return needs(Index, R); }))
        for (uint32_t Index : std::exchange(R.Covers, {}))
          Covered[Index].Runs -= isPlainest(R, Index);
  }

  CoverReport finish(Suite &Into) {
    // The plainest tests come first, and then in the order of what they cover.
    llvm::erase_if(Runs, [](const Run &R) { return R.Covers.empty(); });
    llvm::stable_sort(Runs, [](const Run &A, const Run &B) {
      return std::tie(A.Cost, A.Covers) < std::tie(B.Cost, B.Covers);
    });
    std::vector<LabelId> InSuite(Net.Events.size(), NoIndex);
    for (const Run &R : Runs) {

      // For each step of the run, its number in the test; 0 if it is hidden.
      std::vector<uint32_t> Numbers;

      TestCase Test;
      for (uint32_t Sync : R.Syncs) {
        const LabelId Event = Net.eventOf(Sync);
        if (Event == Tau || Net.Hidden[Event]) {
          Numbers.push_back(0);
          continue;
        }
        if (InSuite[Event] == NoIndex)
          InSuite[Event] = Into.Events.intern(Net.Events[Event]);
        Test.Events.push_back(InSuite[Event]);
        Numbers.push_back(Test.Events.size());
      }
      Test.Name = purposeOf(
          Wanted.All[needs(R.Goal, R)
                         ? R.Goal
                         : *llvm::find_if(R.Covers, [&](uint32_t Index) {
                             return needs(Index, R);
                           })]);
      const uint32_t Position = Into.add(std::move(Test));
      for (uint32_t Index : R.Covers) {
        if (Entry &E = Result.Entries[Index]; E.State != CoverReport::Covered) {
          E.State = CoverReport::Covered;
          E.Test = Position;
          E.Reason.clear();
          StepsMatched += Numbers.size();
          if (StepsMatched < 1 << 21)
            for (uint32_t Step : Wanted.All[Index].Pattern.findMatch(R.Syncs))
              if (Numbers[Step])
                E.Steps.emplace_back(Numbers[Step] - 1);
        }
      }
    }
    return std::move(Result);
  }

private:
  /// A run's detours, and how often it starts over with its first step.
  using Fuss = std::pair<size_t, size_t>;
  struct Run {
    std::vector<uint32_t> Syncs, Covers;
    uint32_t Goal;
    Fuss Cost;
  };
  /// The least fuss with which a run covers an obligation, and how many
  /// runs do that.
  struct Best {
    Fuss Cost{SIZE_MAX, 0};
    uint32_t Runs = 0;
  };

  static std::vector<const Monitor *> patternsOf(const Obligations &Wanted) {
    std::vector<const Monitor *> Patterns;
    for (const Obligation &O : Wanted.All)
      Patterns.push_back(&O.Pattern);
    return Patterns;
  }

  /// \p R must cover the obligation.
  bool isPlainest(const Run &R, uint32_t Index) const {
    return R.Cost == Covered[Index].Cost;
  }
  bool needs(uint32_t Index, const Run &R) const {
    return Covered[Index].Runs == 1 && isPlainest(R, Index);
  }

  /// First come the transitions that their part reaches by its first arcs, so
  /// that the suite has the plain runs, and then the other transitions. Within
  /// each group the furthest goal leads, whose run covers the most on its way.
  std::vector<uint32_t> searchOrder() const {
    const FlatNetwork &Flat = Plain.flat();
    // For each flat state, the later arcs and all arcs on the way to it.
    using Distance = std::pair<uint32_t, uint32_t>;
    std::vector<Distance> Distances(Flat.FirstState.back(), {NoIndex, 0});
    auto After = [&](uint32_t Arc) {
      auto [Later, All] = Distances[Flat.Source[Arc]];
      return Distance(
          llvm::SaturatingAdd(Later, uint32_t(Plain.rankOf(Arc) != 0)),
          All + 1);
    };
    std::set<std::pair<Distance, uint32_t>> Open;
    for (auto [Part, P] : llvm::enumerate(Net.Parts))
      Open.insert({{0, 0}, Flat.FirstState[Part] + P.Table->Initial});
    while (!Open.empty()) {
      auto [Here, State] = Open.extract(Open.begin()).value();
      if (Distances[State].first != NoIndex)
        continue;
      Distances[State] = Here;
      for (uint32_t Arc : Plain.arcsOf(State))
        Open.insert({After(Arc), Flat.Target[Arc]});
    }

    auto Key = [&](uint32_t Index) {
      const Obligation &O = Wanted.All[Index];
      if (O.Arc == NoIndex)
        return std::tuple(2U, -int64_t(O.Pattern.States.size()),
                          -int64_t(Index));
      auto [Later, All] = After(O.Arc);
      return std::tuple(Later ? 1U : 0U, -int64_t(All), int64_t(Index));
    };
    std::vector<uint32_t> Order(Wanted.All.size());
    std::iota(Order.begin(), Order.end(), 0);
    llvm::sort(Order, [&](uint32_t A, uint32_t B) { return Key(A) < Key(B); });
    return Order;
  }

  const Network &Net;
  const Obligations &Wanted;
  PlainRuns Plain;
  MonitorSet Monitors;
  /// The obligation of each flat arc that no monitor can see.
  std::vector<uint32_t> OfArc;
  std::vector<Run> Runs;
  /// The obligations that the given runs cover.
  llvm::BitVector IsGiven;
  /// Bounds the work of saying which steps meet each obligation.
  size_t StepsMatched = 0;
  std::vector<Best> Covered;
  CoverReport Result;
};
} // namespace

static std::optional<CoverReport>
coverNetwork(const Lts &Model, const CoverSettings &Settings,
             ArrayRef<std::vector<uint32_t>> Given, Suite &Into,
             PassContext &Ctx) {
  std::optional<Obligations> Wanted =
      findObligations(Model, Settings.Criteria, Ctx, Settings.ObligationLimit);
  if (!Wanted)
    return std::nullopt;
  Coverer Tests(*Model.Net, *Wanted);
  Tests.addGiven(Given);
  Tests.search(Settings.StateLimit);
  Tests.dropNeedless();
  CoverReport Result = Tests.finish(Into);

  for (Criterion Kind : Wanted->CutShort)
    Result.Entries.push_back(
        CoverReport::unlisted(Kind, Settings.ObligationLimit));
  return Result;
}

std::optional<CoverReport>
wright::deriveCover(const Lts &Model, const CoverSettings &Settings,
                    ArrayRef<std::vector<uint32_t>> Given, Suite &Into,
                    PassContext &Ctx) {
  for (Criterion Kind : Settings.Criteria) {
    if (Model.Net ? Kind <= Criterion::Faults : Kind >= Criterion::Possibly)
      continue;
    Ctx.diags().error({}, "the criterion '{}' is for {}, and '{}' is none",
                      criterionNames()[size_t(Kind)],
                      Model.Net ? "state machines" : "configurations",
                      Model.name());
    return std::nullopt;
  }
  std::optional<CoverReport> Found =
      Model.Net ? coverNetwork(Model, Settings, Given, Into, Ctx)
                : deriveMachineCover(Model, Settings, Into, Ctx);
  if (!Found)
    return std::nullopt;
  CoverReport &Result = *Found;
  if (llvm::is_contained(Settings.Criteria, Criterion::Faults)) {
    std::unique_ptr<Mutants> Seeded =
        seedFaults(Model,
                   Model.Machine && !Settings.HasLimit ? FaultStateLimit
                                                       : Settings.StateLimit,
                   Ctx);
    if (!Seeded)
      return std::nullopt;
    llvm::append_range(Result.Entries,
                       coverFaults(*Seeded, Into, Settings.StateLimit));
  }
  // With data, what a step does wrong may show only later, or be masked.
  if (Settings.Criteria.empty() && Model.hasData() &&
      Model.Machine->isAsDrawn())
    catchNearFaults(*Model.Machine, Into, Ctx);
  // The results list them all, so one message for each limit is enough.
  llvm::MapVector<StringRef, std::vector<const Entry *>> Unknown;
  for (const Entry &E : Result.Entries)
    if (E.State == CoverReport::Unknown)
      Unknown[E.Reason].push_back(&E);
  for (const auto &[Reason, All] : Unknown)
    Ctx.diags().report(
        Severity::Limit, All.front()->Where,
        fmt::format(
            "{} '{}' is unknown{}: {}",
            criterionNames()[size_t(All.front()->Kind)], All.front()->Name,
            All.size() > 1 ? fmt::format(", like {} more", All.size() - 1) : "",
            Reason));
  return Found;
}

/// Tests are added only for the faults that \p Map lets them see, so there may
/// be fewer than without it.
static void sayWhatCannotShow(const Mapping &Map, const StateMachine &Machine,
                              const Suite &Tests, Report &Out) {
  auto Lacks = [&](std::string Harness::*Part) {
    return llvm::all_of(Map.Harnesses.Values,
                        [&](const Harness &H) { return (H.*Part).empty(); });
  };
  auto Finds = [&](Datum ScriptStep::*Part) {
    return llvm::any_of(Tests.tests(), [&](const TestCase &Test) {
      return llvm::any_of(Test.Script, [&](const ScriptStep &Own) {
        return Own.*Part != Datum();
      });
    });
  };
  if (!Map.loc())
    return;
  std::vector<std::string> Missing;
  if (Lacks(&Harness::State))
    Missing.emplace_back("'state'");
  if (Lacks(&Harness::Observe) && Finds(&ScriptStep::Outputs))
    Missing.emplace_back("'observe'");
  if (Lacks(&Harness::Wait) && Machine.hasTimers())
    Missing.emplace_back("'wait'");
  if (Finds(&ScriptStep::Variables) &&
      llvm::none_of(Map.Variables, [](const VariableMeaning &V) {
        return VariableMeaning::has(V.Get);
      }))
    Missing.emplace_back("'get'");
  if (!Missing.empty())
    Out.say(fmt::format(
        "the mapping has no {}, so no test looks for a fault that needs {}",
        listed(Missing, "or"), Missing.size() > 1 ? "them" : "it"));
}

namespace {
struct CoverPass {
  static constexpr StringLiteral Name = "cover";
  static constexpr StringLiteral Summary =
      "derive tests that meet the criteria for a configuration or a machine";
  using Accepts = Kinds<Architecture, Statechart, Fsm>;
  static constexpr PassRole Role = PassRole::Transform;

  CoverSettings Settings;

  void options(OptionSet &O) {
    O.choices(
        "criterion", Settings.Criteria, criterionNames(),
        "what to cover; by default the first six, possibly and transitions, or "
        "for a machine states, transitions, guards, boundaries, refusals and "
        "possibly");
    O.add("limit", Settings.StateLimit, Settings.HasLimit,
          "the most states of one search");
    O.add("max-obligations", Settings.ObligationLimit,
          "the most routes or paths to list for one criterion");
  }

  PassResult run(Unit &A, PassContext &Ctx) const {
    static constexpr StringRef States[] = {"covered", "infeasible", "unknown"};
    auto Tests = std::make_unique<Suite>(A.name().str(), A.loc());
    Tests->DerivedBy = Name;
    for (Criterion Kind : Settings.Criteria)
      Tests->Criteria.push_back(criterionNames()[size_t(Kind)].str());
    Unit &Newest = Ctx.module().newestOf(A);
    const Lts *Model = Ctx.lower<Lts>(A);
    if (!Model)
      return PassResult::failed();
    Ctx.module().bringForward(Newest);
    if (!Model->Net && !Model->Machine) {
      Ctx.diags().error({},
                        "'cover' needs the parts of '{}'; put "
                        "'project<start=...>' before 'minimize', or use 'atc'",
                        A.name());
      return PassResult::failed();
    }
    std::optional<CoverReport> Found =
        deriveCover(*Model, Settings, {}, *Tests, Ctx);
    if (!Found)
      return PassResult::failed();

    Report &Results = Ctx.report();
    Tests->report(Results);
    if (Model->Machine && Model->Machine->Chart &&
        (Settings.Criteria.empty() ||
         llvm::is_contained(Settings.Criteria, Criterion::Faults)))
      sayWhatCannotShow(mappingOf(Ctx.module()), *Model->Machine, *Tests,
                        Results);
    Table Rows = Results.table(
        {"obligations", "{status} {name}{?test| by {test}}{?reason|: {reason}}",
         "criterion"});
    size_t Counts[3] = {};
    for (const Entry &E : Found->Entries) {
      ++Counts[E.State];
      Rows.row(
          {{"criterion", criterionNames()[size_t(E.Kind)]},
           {"name", E.Name},
           {"status", States[E.State]},
           {"test", E.Test == NoIndex ? Value() : Tests->tests()[E.Test].Id},
           {"reason", E.Reason},
           {"at", E.Where},
           {"_steps", E.Steps}});
    }
    Results.say(fmt::format("{}: {} covered, {} infeasible, {} unknown",
                            counted(Found->Entries.size(), "obligation"),
                            Counts[0], Counts[1], Counts[2]));
    for (size_t I = 0; I < 3; ++I)
      Results.data(States[I], Counts[I]);
    Ctx.count("tests", Tests->tests().size());
    keepSuite(std::move(Tests), Ctx);
    return PassResult::unchanged();
  }
};
} // namespace

void registerCover(Registry &R) { R.addPass<CoverPass>(); }
