// Whether a statechart always goes on, and always comes to rest, without
// listing its flat machine.

#ifndef WRIGHT_LIB_ANALYSIS_CHECK_LIVENESS_H
#define WRIGHT_LIB_ANALYSIS_CHECK_LIVENESS_H

#include "Checks.h"
#include "wright/IR/Lts.h"

namespace wright {

/// Whether the shape of its chart shows that, until \p Machine ends, some event
/// always fires a transition. O(chart).
bool plainlyGoesOn(const StateMachine &Machine);
/// Whether the shape of \p Chart shows that it takes only so many steps by
/// itself.
bool plainlyRests(const Statechart &Chart);
/// Searches a machine with data for automatic steps that come back to the same
/// states and values.
Finding checkLivelock(StringRef Name, const StateMachine &Machine,
                      Budget States);

} // namespace wright

#endif
