// Partial-order reduction for the search for deadlocks.

#ifndef WRIGHT_LIB_ENGINE_PERSISTENTSTEPS_H
#define WRIGHT_LIB_ENGINE_PERSISTENTSTEPS_H

#include "wright/Engine/Explore.h"

namespace wright {

struct FlatNetwork;

/// Picks the steps of a set of parts that wait on no part outside the set. A
/// run that gets stuck must take one of them, and may as well take it first. So
/// these steps reach every deadlock, by as few events as all steps do.
class PersistentSteps {
public:
  /// \p Space must outlive it.
  explicit PersistentSteps(NetworkSpace &Space);
  ~PersistentSteps();

  /// Gives no step only if \p S has none. O(what the parts offer there).
  void find(StateId S, std::vector<Step> &Out);
  /// How many events and Tau steps are possible in \p S, once for each party.
  uint64_t countAll(StateId S);

private:
  /// Fills in Waits and Possible.
  void survey(StateId S);
  ArrayRef<Arc> arcs(StateId S, uint32_t Part) const;

  NetworkSpace &Space;
  std::unique_ptr<FlatNetwork> Flat;
  /// From each part to those that it waits on, and to its possible Causes.
  std::vector<Digraph::Edge> Waits, Possible;
};

} // namespace wright

#endif
