// Finds real runs that pass a machine's items, or shows that none does.

#ifndef WRIGHT_LIB_ANALYSIS_TESTING_MACHINETESTS_H
#define WRIGHT_LIB_ANALYSIS_TESTING_MACHINETESTS_H

#include "Analysis/Testing/Derive.h"
#include "Analysis/Testing/Refusals.h"
#include "Engine/Search.h"
#include "wright/IR/StateMachine.h"
#include "wright/Support/Budget.h"

namespace wright {

class MachineTests {
public:
  struct Verdict {
    CoverReport::Status State = CoverReport::Unknown;
    /// After finish(): the position in the suite of a test that passes it.
    uint32_t Test = NoIndex;
    std::string Reason = {};
    /// The first entry of that test's script to pass it, if that is known.
    uint32_t Entry = NoIndex;
  };

  /// \p Machine must outlive it. \p Limit bounds the states of one search.
  MachineTests(const StateMachine &Machine, Stepping How, Budget Limit);

  MachineSpace &space() const { return *Space; }
  /// Counts what a test of the suite passes, which stays as it is.
  void addGiven(const Suite &Tests);
  /// Makes a test of a run of space(), after bringing it to rest. One with a
  /// \p Name is never dropped. Returns its number, or NoIndex.
  uint32_t addRun(std::vector<Step> Steps, std::string Name = {});
  /// Adds runs for those of \p Items that none passes yet. Each goes on for at
  /// most \p MaxLength steps after its first goal. \p AreOfValues must be set
  /// if they depend on variables that decide nothing.
  void cover(ArrayRef<uint32_t> Items, unsigned MaxLength,
             bool AreOfValues = false);
  /// The same, for those that a brief search finds. The rest get no verdict.
  void coverIfNear(ArrayRef<uint32_t> Items);
  /// Drops the runs that pass no wanted item alone, and keeps the rest for
  /// good.
  void dropNeedless();
  /// With \p TriesTime, tests also wait where no timer may fire.
  void finish(Suite &Into, bool TriesTime = false);

  const Verdict &verdict(uint32_t Item) const { return Verdicts[Item]; }
  uint32_t testOfRun(uint32_t Run) const { return Runs[Run].Test; }
  /// A run up to the step that passes a covered item, and on to rest.
  std::vector<Step> runTo(uint32_t Item) const;

private:
  struct Trial {
    std::vector<Step> Steps;
    std::string Name;
    /// Its items, each once.
    std::vector<uint32_t> Passes = {};
    uint32_t Goal = NoIndex, Test = NoIndex;
    bool IsGiven = false, IsDropped = false, IsKept = false;
  };

  bool isOpen(uint32_t Item) const {
    return IsWanted[Item] && Verdicts[Item].State == CoverReport::Unknown;
  }
  void count(const MachineSpace &From, ArrayRef<Step> Steps, size_t Begin,
             Trial &Into);
  void want(ArrayRef<uint32_t> Items);
  bool isAnyOpen();
  /// A run to \p Item or, with NoIndex, to any that is open.
  std::optional<Run> search(StateId From, uint32_t Item, Budget &States,
                            Ranking Rank = nullptr);
  void findEntries(ArrayRef<Step> Steps, ArrayRef<ScriptStep> Script,
                   bool WaitsShort);
  void extend(std::vector<Step> Steps);
  bool coverNear(uint64_t States);
  void coverFar(uint32_t Item, uint64_t Patience);
  void pursue(ArrayRef<uint32_t> Items, uint64_t Patience, unsigned MostInVain);

  // MachineProofs.cpp
  void explain(ArrayRef<uint32_t> Items, bool IsWhole);
  void ruleOutRest();
  void refute(Stepping How, uint64_t States);
  void refuteByShape();
  void solve();
  void tryRun(ArrayRef<Stimulus> Stimuli, uint32_t Item);
  void rule(uint32_t Item) { Verdicts[Item] = {CoverReport::Infeasible}; }

  /// After this many goals in vain, a way of searching is given up.
  static constexpr unsigned MostMisses = 8;

  const StateMachine &Machine;
  Stepping How;
  Budget Limit;
  std::unique_ptr<MachineSpace> Space;
  Refusals Ignored{*Space};
  unsigned MaxLength = 1;
  bool HeedsAllValues = false;
  /// For each value of that, once it is needed. Null if none helps.
  std::optional<std::unique_ptr<MachineSolver>> Solvers[2];
  llvm::BitVector IsWanted;
  /// No item before this is open. Negative if none is.
  int FirstOpen = -1;
  std::vector<Verdict> Verdicts;
  /// For each item: the run that passes it soonest, and its steps until then.
  std::vector<std::pair<uint32_t, uint32_t>> FirstPassed;
  /// For each item, the last run that passes it.
  std::vector<uint32_t> LastPassed;
  std::vector<Trial> Runs;
};

/// The test that takes a run of a machine, with its script.
TestCase machineTest(const StateMachine &Machine, const MachineSpace &Space,
                     ArrayRef<Step> Steps, Suite &In);

} // namespace wright

#endif
