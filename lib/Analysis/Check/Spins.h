// Where the parts of a network can take internal steps for ever.

#ifndef WRIGHT_LIB_ANALYSIS_CHECK_SPINS_H
#define WRIGHT_LIB_ANALYSIS_CHECK_SPINS_H

#include "Engine/Standstills.h"
#include "wright/IR/Architecture.h"

namespace wright {

/// Whether several parts of \p Body, which is that of \p Type, may take
/// internal steps together for ever.
bool maySpinTogether(const ElementType &Type, const Network &Body);

/// For each part, the states on a cycle of its Tau steps and of the Syncs that
/// it takes alone and that \p IsInternal accepts.
PartStates findSpins(const Network &Net,
                     function_ref<bool(const Network::Sync &)> IsInternal);

/// Lets \p Part do the event \p Mark alone in some of its states, and stay
/// there.
void markStates(Network &Net, LabelId Mark, uint32_t Part,
                function_ref<bool(StateId)> IsMarked);

/// Adds a visible event, the last, which is possible wherever a part is in one
/// of \p Spins, and changes nothing. So no reduction loses those states.
void markSpins(Network &Net, const PartStates &Spins);

} // namespace wright

#endif
