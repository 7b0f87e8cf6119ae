// Watches a network's runs for a pattern of synchronisations.

#ifndef WRIGHT_LIB_ENGINE_MONITOR_H
#define WRIGHT_LIB_ENGINE_MONITOR_H

#include "wright/IR/Automaton.h"

#include <bitset>

namespace wright {

/// A nondeterministic automaton whose labels are the indices of a network's
/// Syncs; the number of Syncs stands for the Tick. It starts in state 0, and
/// has matched once it is in state 1. A state ignores the labels for which it
/// has no arc, and an arc to NoIndex gives up.
struct Monitor {
  static constexpr StateId Start = 0, Matched = 1;

  /// Each state's arcs, sorted by finish().
  std::vector<std::vector<Arc>> States{2};
  /// For the pattern that every run matches.
  bool IsTrivial = false;

  /// One arc of one part, which no Sync tells from the part's other arcs.
  struct Passage {
    uint32_t Part, Arc;
    /// Where the monitor may go from its start when the arc is taken.
    StateId Opens;
  };
  /// Only GoalSearch heeds it. The start of such a monitor has no arcs.
  std::optional<Passage> Gate;

  StateId addState() {
    States.emplace_back();
    return States.size() - 1;
  }
  void add(StateId From, ArrayRef<uint32_t> Syncs, StateId To) {
    for (uint32_t Sync : Syncs)
      States[From].push_back({Sync, To});
  }
  void finish();
  ArrayRef<Arc> arcs(StateId From, uint32_t Sync) const;
  /// The positions in \p Run of the steps that make its first match, if any.
  std::vector<uint32_t> findMatch(ArrayRef<uint32_t> Run) const;
};

/// Runs many monitors over runs, at a cost that depends only on those that have
/// not matched yet and that watch the step at hand.
class MonitorSet {
public:
  /// Where the monitors stand in one run. A new one is at the start.
  using Position = std::vector<std::pair<uint32_t, StateId>>;

  /// The monitors must outlive it.
  MonitorSet(std::vector<const Monitor *> Monitors, size_t NumSyncs);

  /// Takes one step, which is one of \p Syncs.
  void step(Position &Run, ArrayRef<uint32_t> Syncs);
  /// The monitors that have matched in any run.
  const llvm::BitVector &matched() const { return Done; }
  void forgetMatches();

private:
  std::vector<const Monitor *> Monitors;
  /// For each Sync, the monitors whose start state has an arc for it.
  Digraph Starters;
  /// For each monitor, the Syncs that it has arcs for, modulo the size.
  using Filter = std::bitset<256>;
  std::vector<Filter> Watches;
  llvm::BitVector Trivial, Done;
  Position Next, Merged;
};

} // namespace wright

#endif
