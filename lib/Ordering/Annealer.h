// Local search over orders.

#ifndef WRIGHT_LIB_ORDERING_ANNEALER_H
#define WRIGHT_LIB_ORDERING_ANNEALER_H

#include "CutGraph.h"

namespace wright::order {

/// Temperatures are in units of the mean cost of the remedies chosen at first.
struct Cooling {
  unsigned Sweeps;
  double Hot, Cold;
  uint64_t Seed = 1;
};

/// Simulated annealing. A move takes one node out of the order and puts it
/// back in a gap between its neighbours, drawn with Boltzmann's weights, and a
/// sweep moves every node once in O(arcs log degree). The result is never
/// heavier than \p Start.
Layout anneal(const CutGraph &G, const Layout &Start, Cooling Plan,
              Budget &Work);

} // namespace wright::order

#endif
