// A cut problem indexed for search.

#ifndef WRIGHT_LIB_ORDERING_CUTGRAPH_H
#define WRIGHT_LIB_ORDERING_CUTGRAPH_H

#include "CutProblem.h"

namespace wright::order {

/// A choice, with an order of the nodes that shows that it leaves no cycle.
struct Layout {
  Choice Chosen;
  std::vector<uint32_t> Order;
};

class CutGraph {
public:
  explicit CutGraph(const CutProblem &Problem);

  const CutProblem &P;
  /// The arcs that leave and enter each node, and that each remedy removes.
  Digraph Out, In, ArcsOf;

  /// The cost of \p R, raised for a last resort above all costs together.
  int64_t weight(uint32_t R) const {
    return P.Remedies[R].Cost + (P.Remedies[R].LastResort ? Penalty : 0);
  }
  int64_t weight(const Choice &Chosen) const;
  /// What a last resort weighs beyond its cost.
  int64_t penalty() const { return Penalty; }

  bool isRemoved(uint32_t A, const Choice &Chosen) const;
  void choose(uint32_t R, Choice &Chosen) const;

  /// Orders the nodes, adding to \p Chosen greedily where a cycle is left.
  /// O(arcs log nodes).
  Layout complete(Choice Chosen, Budget &Work) const;

  /// Gives up each of \p Candidates in turn, unless that closes a cycle. One
  /// search, bounded by the order, for each arc that comes back.
  void prune(Layout &L, ArrayRef<uint32_t> Candidates, Budget &Work) const;
  /// Prunes all chosen remedies, the heaviest first.
  void prune(Layout &L, Budget &Work) const;

  /// Numbers the strongly connected components of the arcs flagged in \p Live.
  std::vector<uint32_t> components(const std::vector<uint8_t> &Live) const;

private:
  int64_t Penalty = 1;
};

} // namespace wright::order

#endif
