// What the state equation says of states alone, such as that the jobs in all
// queues are as many as their master waits for.

#ifndef WRIGHT_LIB_ENGINE_STRUCTURE_INVARIANTS_H
#define WRIGHT_LIB_ENGINE_STRUCTURE_INVARIANTS_H

#include "Engine/FlatNetwork.h"
#include "Engine/Standstills.h"
#include "wright/Support/Budget.h"

namespace wright {

/// The weights of the flat states in which the parts stand add up to Total.
struct Invariant {
  std::vector<std::pair<uint32_t, int64_t>> Weights;
  int64_t Total = 0;
};

/// Invariants of the reachable states that have the parts \p Within those
/// states. They are a basis of all, unless a weight overflowed or \p Work ran
/// out.
std::vector<Invariant> findInvariants(const FlatNetwork &Flat,
                                      const PartStates &Within, Budget &Work);

} // namespace wright

#endif
