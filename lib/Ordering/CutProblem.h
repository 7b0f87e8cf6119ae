// The one optimisation problem behind every objective of `order`. An arc
// disappears when any of its remedies is chosen. With a remedy for each arc
// this is the feedback arc set problem; with one for all arcs into a node it
// is the feedback vertex set problem.

#ifndef WRIGHT_LIB_ORDERING_CUTPROBLEM_H
#define WRIGHT_LIB_ORDERING_CUTPROBLEM_H

#include "wright/Support/Budget.h"
#include "wright/Support/Graph.h"

namespace wright::order {

/// Something that can be paid for to remove arcs: a cut or a stub.
struct Remedy {
  int64_t Cost = 1;
  /// As few last resorts as possible are chosen, whatever the others cost. A
  /// last resort is the only remedy of exactly one arc.
  bool LastResort = false;
  /// A remedy that must be chosen with this one, and itself needs none.
  uint32_t Needs = NoIndex;
};

/// `From` depends on `To`, so `To` comes first unless the arc is removed.
struct Arc {
  uint32_t From, To;
  uint32_t FirstRemedy, NumRemedies;
};

/// A graph without loops whose arcs with no remedy form no cycle.
struct CutProblem {
  uint32_t NumNodes = 0;
  std::vector<Arc> Arcs;
  std::vector<Remedy> Remedies;
  std::vector<uint32_t> RemedyLists;

  uint32_t addRemedy(Remedy R) {
    Remedies.push_back(R);
    return Remedies.size() - 1;
  }
  void addArc(uint32_t From, uint32_t To, ArrayRef<uint32_t> Any = {}) {
    Arcs.push_back(
        {From, To, uint32_t(RemedyLists.size()), uint32_t(Any.size())});
    RemedyLists.insert(RemedyLists.end(), Any.begin(), Any.end());
  }
  ArrayRef<uint32_t> remediesOf(uint32_t A) const {
    return {RemedyLists.data() + Arcs[A].FirstRemedy, Arcs[A].NumRemedies};
  }
};

/// One flag for each remedy.
using Choice = std::vector<uint8_t>;

struct CutSolution {
  /// Breaks every cycle, and no longer does so if any remedy is given up.
  Choice Chosen;
  /// No choice with the fewest last resorts costs less.
  int64_t LowerBound = 0;
  bool Optimal = true;
};

/// Finds the cheapest choice and proves it so, or, once \p Work is exhausted,
/// returns the best one seen with a valid lower bound. Budgets here count
/// steps of roughly equal cost, about a nanosecond each.
CutSolution solveExactly(const CutProblem &Problem, Budget &Work);

} // namespace wright::order

#endif
