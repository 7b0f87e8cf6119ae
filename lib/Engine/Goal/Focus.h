// What one part must do for a goal, if all others allow anything.

#ifndef WRIGHT_LIB_ENGINE_GOAL_FOCUS_H
#define WRIGHT_LIB_ENGINE_GOAL_FOCUS_H

#include "Engine/FlatNetwork.h"
#include "Engine/Monitor.h"

namespace wright {

/// The flat arcs of a shortest way for \p Part to go along with a match, none
/// of which \p Avoided has. If there is none, no run matches without those
/// arcs.
std::optional<std::vector<uint32_t>> findOwnWay(const FlatNetwork &Flat,
                                                const Monitor &Goal,
                                                uint32_t Part,
                                                const llvm::BitVector *Avoided);

/// Adds to \p Avoided each arc by which one of \p Parts would leave its own
/// way. Returns false if one has none.
bool focus(const FlatNetwork &Flat, const Monitor &Goal,
           ArrayRef<uint32_t> Parts, llvm::BitVector &Avoided);

} // namespace wright

#endif
