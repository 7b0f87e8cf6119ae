// Exhaustive search for a goal, and seeded random goals.

#ifndef WRIGHT_TEST_UNIT_BEHAVIOR_NAIVEGOALS_H
#define WRIGHT_TEST_UNIT_BEHAVIOR_NAIVEGOALS_H

#include "Naive.h"

#include "Engine/Monitor.h"

namespace wright::naive {

/// A network's whole product, to run monitors on.
struct Product {
  std::vector<uint32_t> Syncs;
  Automaton Graph;

  explicit Product(const Network &Net) : Graph(product(Net, &Syncs)) {}

  /// The fewest events in a run that \p Goal matches, among the runs whose
  /// event at each position \p Allows.
  std::optional<size_t>
  search(const Monitor &Goal,
         function_ref<bool(size_t, uint32_t Sync, LabelId)> Allows =
             nullptr) const;
};

/// Whether some run takes a part's arc, and after a Tau arc the part's next
/// event too.
bool canTake(const Network &Net, Monitor::Passage Gate);

SharedSyncs randomStops(Random &R, uint32_t NumSyncs);
/// It is not finished.
Monitor randomMonitor(Random &R, const Network &Net);
/// A few Syncs in a row that may start at any time. It is not finished.
Monitor randomChain(Random &R, const Network &Net);

} // namespace wright::naive

#endif
