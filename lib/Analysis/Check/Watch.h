// The product of a behaviour and an observer.

#ifndef WRIGHT_LIB_ANALYSIS_CHECK_WATCH_H
#define WRIGHT_LIB_ANALYSIS_CHECK_WATCH_H

#include "Observer.h"

#include "Engine/Search.h"

namespace wright {

class NetworkSpace;

/// A run of \p Space with the fewest events on which \p Watcher matches.
/// Nothing if there is none, or if \p States ran out.
std::optional<Run> findMatch(StateSpace &Space, const Observer &Watcher,
                             Budget &States);
/// The same for a machine, with the event of a timer as the label of its step.
std::optional<Run> findMatch(MachineSpace &Space, const Observer &Watcher,
                             Budget &States);
/// The same, moving only the parts that the observer is waiting on.
std::optional<Run> findMatch(NetworkSpace &Space, const Observer &Watcher,
                             Budget &States);

} // namespace wright

#endif
