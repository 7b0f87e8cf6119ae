// Watches a network's runs for a pattern of synchronisations.

#ifndef WRIGHT_LIB_ENGINE_MONITOR_H
#define WRIGHT_LIB_ENGINE_MONITOR_H

#include "wright/IR/Automaton.h"

namespace wright {

/// Syncs in ascending order, which many monitors may share.
using SharedSyncs = std::shared_ptr<const std::vector<uint32_t>>;

/// A nondeterministic automaton whose labels are the indices of a network's
/// Syncs; the number of Syncs stands for the Tick. It starts in state 0, and
/// has matched once it is in state 1. An arc to NoIndex gives up. A state
/// ignores a label for which it has no arc, unless that is one of its stops.
struct Monitor {
  static constexpr StateId Start = 0, Matched = 1;

  /// Each state's arcs, sorted by finish().
  std::vector<SmallVector<Arc, 2>> States{2};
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

  /// Matches the runs that start with \p Events, if they are seen only through
  /// \p Seen, which are Syncs with their events.
  static Monitor ofTrace(ArrayRef<LabelId> Events,
                         ArrayRef<std::pair<uint32_t, LabelId>> Seen);

  StateId addState() {
    States.emplace_back();
    return States.size() - 1;
  }
  void add(StateId From, ArrayRef<uint32_t> Syncs, StateId To) {
    for (uint32_t Sync : Syncs)
      States[From].push_back({Sync, To});
  }
  /// Makes \p At give up at those of \p Syncs for which it has no arc.
  void setStops(StateId At, SharedSyncs Syncs) {
    Stops.resize(States.size());
    Stops[At] = std::move(Syncs);
  }
  ArrayRef<uint32_t> stops(StateId At) const {
    return At < Stops.size() && Stops[At] ? ArrayRef(*Stops[At])
                                          : ArrayRef<uint32_t>();
  }
  SharedSyncs shareStops(StateId At) const {
    return At < Stops.size() ? Stops[At] : nullptr;
  }
  void finish();
  /// Whether no Sync ends its start before a match.
  bool startsAnywhere() const;
  /// For a stop, one arc to NoIndex whose label means nothing.
  ArrayRef<Arc> arcs(StateId From, uint32_t Sync) const;
  /// Visits each Sync that \p At does not ignore, and some twice.
  void forEachWatched(StateId At, function_ref<void(uint32_t)> Visit) const;
  /// The positions in \p Run of the steps that make its first match, if any.
  std::vector<uint32_t> findMatch(ArrayRef<uint32_t> Run) const;

private:
  std::vector<SharedSyncs> Stops;
};

} // namespace wright

#endif
