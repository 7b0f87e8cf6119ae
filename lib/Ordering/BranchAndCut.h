// The exact search on one component.

#ifndef WRIGHT_LIB_ORDERING_BRANCHANDCUT_H
#define WRIGHT_LIB_ORDERING_BRANCHANDCUT_H

#include "CutGraph.h"

namespace wright::order {

/// Improves \p Best until it is proved cheapest among the choices with no more
/// last resorts, or until \p Work is exhausted. Returns a lower bound on the
/// cost of those choices.
int64_t branchAndCut(const CutGraph &G, Layout &Best, Budget &Work);

} // namespace wright::order

#endif
