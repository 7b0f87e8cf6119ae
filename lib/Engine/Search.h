// Searches that make states only as they need them.

#ifndef WRIGHT_LIB_ENGINE_SEARCH_H
#define WRIGHT_LIB_ENGINE_SEARCH_H

#include "wright/IR/StateSpace.h"
#include "wright/Support/Budget.h"

namespace wright {

/// Fills in the steps from a state, and says whether the state is a goal.
using Expander = function_ref<bool(StateId, std::vector<Step> &)>;

struct Run {
  /// From the initial state, Tau steps included.
  std::vector<Step> Steps;
  StateId End;
};

/// A run to a goal with the fewest events; Tau steps are free. Each state that
/// it meets is spent from \p States. Nothing if there is none, or if that ran
/// out.
std::optional<Run> findShortest(StateId Initial, Expander Expand,
                                Budget &States);

using Ranking = function_ref<uint64_t(StateId)>;

/// Some run to a goal, trying first the states of the least \p Rank, and the
/// newest among those.
std::optional<Run> findGreedily(StateId Initial, Expander Expand, Ranking Rank,
                                Budget &States);

/// How findAnyItem() goes about it.
struct ItemSearch {
  /// With this, any run will do.
  Ranking Rank = nullptr;
  /// Gives a last step from a state that is none of its successors, if it can.
  function_ref<std::optional<Step>(StateId)> Aside = nullptr;
  /// Whether variables that decide nothing still tell states apart.
  bool HeedsAllValues = false;
};

/// A shortest run from \p From whose last step passes an item that \p IsWanted.
/// Where values can settle which transition fires, it prefers steps in which
/// they do.
std::optional<Run> findAnyItem(MachineSpace &Space, StateId From,
                               function_ref<bool(uint32_t)> IsWanted,
                               Budget &States, ItemSearch How = {});

/// A run whose last step passes an item of the source: a shortest one if that
/// is near. Nothing if there is none, or if \p States ran out.
std::optional<Run> findItem(MachineSpace &Space, uint32_t Item, Budget &States);

/// The names of a run's events, without Tau.
std::vector<std::string> eventsOf(ArrayRef<Step> Steps,
                                  const LabelTable &Labels);

} // namespace wright

#endif
