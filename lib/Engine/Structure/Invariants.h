// What the state equation says of states alone, such as that the jobs in all
// queues are as many as their master waits for.

#ifndef WRIGHT_LIB_ENGINE_STRUCTURE_INVARIANTS_H
#define WRIGHT_LIB_ENGINE_STRUCTURE_INVARIANTS_H

#include "Engine/FlatNetwork.h"
#include "Engine/Standstills.h"
#include "wright/Support/Budget.h"

#include "llvm/ADT/MapVector.h"

namespace wright {

/// The weights of the flat states in which the parts stand add up to Total.
struct Invariant {
  std::vector<std::pair<uint32_t, int64_t>> Weights;
  int64_t Total = 0;
  /// Whether they may also add up to less, as where a link loses messages.
  bool IsBound = false;
};

/// Invariants of the reachable states that have the parts \p Within those
/// states. They hold a basis of all equalities, unless a weight overflowed or
/// \p Work ran out.
std::vector<Invariant> findInvariants(const FlatNetwork &Flat,
                                      const PartStates &Within, Budget &Work);

/// Rules out the states with which an invariant cannot hold, wherever the other
/// parts stand.
class Narrower {
public:
  /// \p Flat must outlive it. Each reachable state has the parts in \p
  /// Possible.
  Narrower(const FlatNetwork &Flat, PartStates Possible, Budget &Work);

  const FlatNetwork &flat() const { return Flat; }
  const PartStates &possible() const { return Within; }
  /// The other parts of which it knows more while \p Part is at its start, and
  /// the states in which they may be then.
  std::vector<std::pair<uint32_t, llvm::BitVector>> atStartOf(uint32_t Part,
                                                              Budget &Work);

private:
  /// Applies the invariants of \p Changed, and of the parts that those change.
  void spread(std::vector<uint32_t> Changed, Budget &Work);
  void narrowBy(const Invariant &Rule, std::vector<uint32_t> &Changed);

  const FlatNetwork &Flat;
  PartStates Within;
  std::vector<Invariant> Rules;
  Digraph RulesOfPart;
  /// What the parts that were narrowed had before.
  llvm::MapVector<uint32_t, llvm::BitVector> Before;
};

} // namespace wright

#endif
