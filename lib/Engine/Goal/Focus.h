// What one part must do for a goal, if all others allow anything.

#ifndef WRIGHT_LIB_ENGINE_GOAL_FOCUS_H
#define WRIGHT_LIB_ENGINE_GOAL_FOCUS_H

#include "Engine/FlatNetwork.h"
#include "Engine/Monitor.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallBitVector.h"

namespace wright {

class Focus {
public:
  /// Both must outlive it. O(what the goal watches).
  Focus(const FlatNetwork &Flat, const Monitor &Goal);

  /// Whether \p Part can go along with a match without the flat arcs that
  /// \p Avoided has. If not, no run matches without them.
  bool hasWay(uint32_t Part, const llvm::BitVector &Avoided);
  /// Adds to \p Avoided each arc by which one of \p Parts would leave its
  /// shortest such way. Each goes along with the ways of those before it, if it
  /// can. Returns false if one has no way at all.
  bool narrow(ArrayRef<uint32_t> Parts, llvm::BitVector &Avoided);

private:
  /// A state of the part and one of the monitor, and the flat arc that led
  /// there.
  struct Node {
    StateId Own, At;
    uint32_t Parent, Arc;
  };

  /// Adds a node, and those to which the monitor goes while the part stands
  /// still. Returns true, with the match last, if one of them is a match.
  bool add(uint32_t Part, Node First);

  const FlatNetwork &Flat;
  const Monitor &Goal;
  /// For each part, the monitor's states that watch one of its Syncs.
  llvm::SmallDenseMap<uint32_t, llvm::SmallBitVector> Watchers;
  /// Syncs that the monitor waits for, and that an earlier part's way lacks.
  llvm::SmallDenseSet<uint32_t, 16> Refused;
  std::vector<Node> Nodes;
  llvm::BitVector Seen;
};

} // namespace wright

#endif
