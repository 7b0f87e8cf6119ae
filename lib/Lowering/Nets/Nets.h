// A bounded Petri net is a network: each place is a part that counts its
// tokens, and each transition synchronises the places that it touches. So all
// that lowering needs is a bound for each place.

#ifndef WRIGHT_LIB_LOWERING_NETS_NETS_H
#define WRIGHT_LIB_LOWERING_NETS_NETS_H

#include "wright/IR/Lts.h"
#include "wright/IR/PetriNet.h"
#include "wright/Support/Diagnostics.h"

namespace wright::nets {

/// The most arcs in all tables, and the most markings searched for a bound.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr uint64_t MaxArcs = 20'000, MaxMarkings = 1'000;
#else
inline constexpr uint64_t MaxArcs = 50'000'000, MaxMarkings = 50'000'000;
#endif

/// For each place, a bound that follows from the arcs alone, or NoIndex.
std::vector<uint32_t> proveBounds(const PetriNet &Net);

/// A bound for every place. Nothing after reporting that the net is unbounded,
/// or a limit.
std::optional<std::vector<uint32_t>> findBounds(const PetriNet &Net,
                                                Diagnostics &Diags);

/// Part N is place N, whose state is its number of tokens, and Sync N is
/// transition N. If \p IsGuess, no run ends, and a step that exceeds a bound
/// leaves the place at one more than the bound. Nothing after reporting that
/// the tables are too large.
std::optional<Network> toNetwork(const PetriNet &Net, ArrayRef<uint32_t> Bounds,
                                 bool IsGuess, Diagnostics &Diags);

} // namespace wright::nets

#endif
