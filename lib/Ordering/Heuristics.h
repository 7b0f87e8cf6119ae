// The published strategies, which break cycles greedily.

#ifndef WRIGHT_LIB_ORDERING_HEURISTICS_H
#define WRIGHT_LIB_ORDERING_HEURISTICS_H

#include "Ordering/Plan.h"

namespace wright::order {

/// A strongly connected component of links, with its classes numbered afresh.
struct Knot {
  struct Arc {
    uint32_t From, To, Link;
    bool IsWeak;
  };
  std::vector<Arc> Arcs;
  /// The arcs that leave and enter each class.
  Digraph Out, In;
};

/// Chen and Xiao's step: the arcs of \p K to cut, each in turn the weak one on
/// the most cycles that remain. Sets \p Capped if there are too many,
/// and then breaks only the shortest cycle through each arc.
std::vector<uint32_t> pickByCycleCount(const LinkGraph &G, const Knot &K,
                                       uint64_t MaxCycles, CycleCaps &Capped,
                                       Budget &Work);

/// Adds weak links to \p IsCut until no cycle is left, as \p M says. The other
/// uncut links must form no cycle. Returns false if \p Work runs out.
bool cutGreedily(const LinkGraph &G, Method M, llvm::BitVector &IsCut,
                 CycleCaps &Capped, Budget &Work);

} // namespace wright::order

#endif
