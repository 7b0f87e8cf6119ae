// One search for each obligation that no test covers yet, the longest first,
// and then the tests that others make needless are dropped. A test pursues one
// obligation, so it involves only the parts that this needs; that keeps
// regression selection sharp.

#include "Analysis/Testing/Derive.h"
#include "Engine/GoalSearch.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/MapVector.h"

using namespace wright;
using Entry = CoverReport::Entry;

static std::string explainImpossible(const Network &Net, const Monitor &Goal,
                                     ArrayRef<uint32_t> Parts) {
  constexpr size_t MaxListed = 8;
  auto Matches = [](Arc A) { return A.Target == Monitor::Matched; };
  if (Goal.States[Monitor::Start].empty() ||
      llvm::none_of(Goal.States,
                    [&](auto &Arcs) { return llvm::any_of(Arcs, Matches); }))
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

namespace {
class Coverer {
public:
  Coverer(const Network &Net, const Obligations &Wanted)
      : Net(Net), Wanted(Wanted),
        Monitors(patternsOf(Wanted), Net.Syncs.size()),
        CoveredBy(Wanted.All.size()) {
    for (const Obligation &O : Wanted.All)
      Result.Entries.push_back({O.Kind, O.Name, O.Where, CoverReport::Unknown});
  }

  void addRun(std::vector<uint32_t> Syncs) {
    Monitors.forgetMatches();
    MonitorSet::Position At;
    for (uint32_t Sync : Syncs)
      Monitors.step(At, Sync);
    Runs.push_back({std::move(Syncs), {}});
    for (uint32_t Index : Monitors.matched().set_bits()) {
      Runs.back().Covers.push_back(Index);
      ++CoveredBy[Index];
    }
  }

  void search(uint64_t StateLimit) {
    NumGiven = Runs.size();
    GoalSearch Search(Net);
    auto Order = llvm::to_vector(llvm::seq<uint32_t>(Wanted.All.size()));
    std::reverse(Order.begin(), Order.end());
    llvm::stable_sort(Order, [&](uint32_t A, uint32_t B) {
      return Wanted.All[A].Pattern.States.size() >
             Wanted.All[B].Pattern.States.size();
    });
    for (uint32_t Index : Order) {
      if (CoveredBy[Index])
        continue;
      const Monitor &Goal = Wanted.All[Index].Pattern;
      GoalSearch::Answer Found = Search.find(Goal, StateLimit);
      Entry &E = Result.Entries[Index];
      if (Found.Kind == GoalSearch::Answer::Found) {
        addRun(std::move(Found.Run));
      } else if (Found.Kind == GoalSearch::Answer::Impossible) {
        E.State = CoverReport::Infeasible;
        E.Reason = explainImpossible(Net, Goal, Found.Parts);
      } else {
        E.Reason = "the search stopped at " +
                   Budget(StateLimit, "states", "cover<limit=N>").explain();
      }
    }
  }

  /// Drops the runs that cover nothing of their own, the shortest first.
  void dropNeedless() {
    auto Order = llvm::to_vector(llvm::seq<size_t>(NumGiven, Runs.size()));
    llvm::stable_sort(Order, [&](size_t A, size_t B) {
      return Runs[A].Syncs.size() < Runs[B].Syncs.size();
    });
    for (size_t I : Order)
      if (llvm::all_of(Runs[I].Covers,
                       [&](uint32_t Index) { return CoveredBy[Index] > 1; }))
        for (uint32_t Index : std::exchange(Runs[I].Covers, {}))
          --CoveredBy[Index];
  }

  CoverReport finish(Suite &Into) {
    // Tests read best in the order of what they cover.
    MutableArrayRef<Run> Added = MutableArrayRef(Runs).drop_front(NumGiven);
    llvm::stable_sort(
        Added, [](const Run &A, const Run &B) { return A.Covers < B.Covers; });
    for (const Run &R : Runs) {
      uint32_t Position = NoIndex;
      // For each step of the run, its number in the test; 0 if it is hidden.
      std::vector<uint32_t> Numbers;
      if (&R >= Added.begin() && !R.Covers.empty()) {
        TestCase Test;
        for (uint32_t Sync : R.Syncs) {
          LabelId Event = Net.eventOf(Sync);
          bool IsSeen = Event != Tau && !Net.Hidden[Event];
          if (IsSeen)
            Test.Events.push_back(Into.Events.intern(Net.Events[Event]));
          Numbers.push_back(IsSeen ? Test.Events.size() : 0);
        }
        Position = Into.add(std::move(Test));
      }
      for (uint32_t Index : R.Covers) {
        if (Entry &E = Result.Entries[Index]; E.State != CoverReport::Covered) {
          E.State = CoverReport::Covered;
          E.Test = Position;
          E.Reason.clear();
          if (Position != NoIndex && (StepsMatched += Numbers.size()) < 1 << 21)
            for (uint32_t Step : Wanted.All[Index].Pattern.findMatch(R.Syncs))
              E.Steps.emplace_back(Numbers[Step]);
        }
      }
    }
    return std::move(Result);
  }

private:
  struct Run {
    std::vector<uint32_t> Syncs, Covers;
  };

  static std::vector<const Monitor *> patternsOf(const Obligations &Wanted) {
    std::vector<const Monitor *> Patterns;
    for (const Obligation &O : Wanted.All)
      Patterns.push_back(&O.Pattern);
    return Patterns;
  }

  const Network &Net;
  const Obligations &Wanted;
  MonitorSet Monitors;
  std::vector<Run> Runs;
  size_t NumGiven = 0;
  /// Bounds the work of saying which steps meet each obligation.
  size_t StepsMatched = 0;
  std::vector<uint32_t> CoveredBy;
  CoverReport Result;
};
} // namespace

std::optional<CoverReport>
wright::deriveCover(const Lts &Model, const CoverSettings &Settings,
                    ArrayRef<std::vector<uint32_t>> Given, Suite &Into,
                    PassContext &Ctx) {
  std::optional<Obligations> Wanted =
      findObligations(Model, Settings.Criteria, Ctx, Settings.ObligationLimit);
  if (!Wanted)
    return std::nullopt;
  Coverer Tests(*Model.Net, *Wanted);
  for (const std::vector<uint32_t> &Run : Given)
    Tests.addRun(Run);
  Tests.search(Settings.StateLimit);
  Tests.dropNeedless();
  CoverReport Result = Tests.finish(Into);
  for (Criterion Kind : Wanted->CutShort)
    Result.Entries.push_back(
        {Kind,
         "all further ones",
         {},
         CoverReport::Unknown,
         NoIndex,
         "listing them stopped at " + Budget(Settings.ObligationLimit,
                                             "obligations",
                                             "cover<max-obligations=N>")
                                          .explain()});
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
  return Result;
}

namespace {
struct CoverPass {
  static constexpr StringLiteral Name = "cover";
  static constexpr StringLiteral Summary =
      "derive tests that meet the architectural coverage criteria";
  static constexpr PassRole Role = PassRole::Transform;

  CoverSettings Settings;

  void options(OptionSet &O) {
    O.choices("criterion", Settings.Criteria, criterionNames(),
              "what to cover; the first six by default");
    O.add("limit", Settings.StateLimit, "the most states of one search");
    O.add("max-obligations", Settings.ObligationLimit,
          "the most routes or paths to list for one criterion");
  }

  PassResult run(Architecture &A, PassContext &Ctx) const {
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
    if (!Model->Net) {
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
