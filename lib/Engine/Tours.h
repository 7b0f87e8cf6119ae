// Walks from a start node that together take every wanted edge of a graph.

#ifndef WRIGHT_LIB_ENGINE_TOURS_H
#define WRIGHT_LIB_ENGINE_TOURS_H

#include "wright/Support/Budget.h"
#include "wright/Support/Graph.h"

namespace wright {

struct TourGraph {
  struct Edge {
    uint32_t From, To;
    /// Whether it counts towards a walk's length.
    bool IsStep;
    bool IsWanted;
  };

  uint32_t Start = 0;
  std::vector<Edge> Edges;
  /// One bit for each node. A walk ends at a final node, or where it can reach
  /// none.
  llvm::BitVector Final;
};

/// The indices of a walk's edges.
using Walk = std::vector<uint32_t>;

/// Walks that take each wanted edge that can be reached. If all those are
/// wanted and \p MaxLength is 0, no set of walks has fewer steps in total.
///
/// Otherwise the walks are cut to \p MaxLength steps. Only one that takes an
/// edge too deep for that is longer, and then no longer than the deepest edge
/// needs. Returns nothing if the walks need more than \p Steps.
std::optional<std::vector<Walk>> findTours(const TourGraph &Graph,
                                           unsigned MaxLength, Budget &Steps);

/// An edge of a flow network with no bound on its flow.
struct FlowEdge {
  uint32_t From, To, Cost;
};

/// The cheapest flow that takes each node's \p Supply to where it is negative,
/// as a number for each edge. Such a flow must exist.
std::vector<int64_t> findCheapestFlow(ArrayRef<FlowEdge> Edges,
                                      std::vector<int64_t> Supply);

} // namespace wright

#endif
