// Pairs the states of two versions, so that few arcs lack a partner.

#ifndef WRIGHT_LIB_ENGINE_DIFF_MATCHING_H
#define WRIGHT_LIB_ENGINE_DIFF_MATCHING_H

#include "wright/IR/Automaton.h"

namespace wright {

/// \p Both holds the old version's states, and from \p FirstNew on the new
/// one's. \p Class says which are equivalent; those need no pairing. Returns
/// each state's partner, or NoIndex.
std::vector<StateId>
matchStates(const Automaton &Both, StateId FirstNew, StateId OldInitial,
            StateId NewInitial, ArrayRef<uint32_t> Class,
            function_ref<bool(StateId, StateId)> HaveSameName);

} // namespace wright

#endif
