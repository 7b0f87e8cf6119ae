// The last resort for a goal that no search decides.

#ifndef WRIGHT_LIB_ENGINE_GOAL_REDUCTION_H
#define WRIGHT_LIB_ENGINE_GOAL_REDUCTION_H

#include "Engine/Monitor.h"
#include "wright/IR/Network.h"

namespace wright {

/// Hides all but the monitor's match, and minimises part by part, with at most
/// \p StateLimit states in a product.
bool isRuledOutByReduction(Network Net, Monitor Goal, uint64_t StateLimit);

} // namespace wright

#endif
