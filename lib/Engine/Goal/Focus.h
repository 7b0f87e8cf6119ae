// What one part must do for a goal, if all others allow anything.

#ifndef WRIGHT_LIB_ENGINE_GOAL_FOCUS_H
#define WRIGHT_LIB_ENGINE_GOAL_FOCUS_H

#include "Engine/FlatNetwork.h"
#include "Engine/Monitor.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/Allocator.h"

namespace wright {

/// Many goals ask the same of a part, so it remembers the answers.
class Focus {
public:
  /// \p Flat must outlive it.
  explicit Focus(const FlatNetwork &Flat);

  /// \p Goal must outlive the questions about it. O(what the goal watches).
  void setGoal(const Monitor &Goal);
  /// Whether \p Part can go along with a match without the flat arcs that
  /// \p Avoided has. If not, no run matches without them.
  bool hasWay(uint32_t Part, const llvm::BitVector &Avoided) {
    return findWay(Part, Avoided).has_value();
  }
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
  /// Flat arcs, the last first.
  using Arcs = std::optional<ArrayRef<uint32_t>>;

  bool isParty(uint32_t Part, uint32_t Sync) const {
    return llvm::any_of(Flat.parties(Sync),
                        [&](Network::Party P) { return P.Part == Part; });
  }
  bool watches(uint32_t Part, StateId At) const {
    return !Watchers[Part].empty() && Watchers[Part][At];
  }
  /// Until the monitor is about to watch the part, its steps can wait.
  bool concerns(uint32_t Part, StateId At) const;
  /// It is valid until the next call.
  Arcs findWay(uint32_t Part, const llvm::BitVector &Avoided);
  /// Puts in Key all that a search for the part depends on.
  void describe(uint32_t Part, const llvm::BitVector &Avoided);
  /// Appends the states that concern the part, or match, to which the monitor
  /// goes from \p At without it.
  void describeOnward(uint32_t Part, StateId At);
  /// Returns true with the match last among the Nodes.
  bool search(uint32_t Part, const llvm::BitVector &Avoided);
  /// Adds a node, and those to which the monitor goes while the part stands
  /// still. Returns true, with the match last, if one of them is a match.
  bool add(uint32_t Part, Node First);

  const FlatNetwork &Flat;
  const Monitor *Goal = nullptr;
  /// For each part, the monitor's states that watch one of its Syncs, or
  /// nothing; and the parts that have some.
  std::vector<llvm::SmallBitVector> Watchers;
  std::vector<uint32_t> Watched;
  /// Syncs that the monitor waits for, and that an earlier part's way lacks.
  llvm::BitVector Refused;
  std::vector<Node> Nodes;
  llvm::BitVector Seen;

  std::vector<uint64_t> Key;
  /// The states of the monitor that the key names, in its order, and for each
  /// state its place there or else the last walk that passed it.
  std::vector<StateId> Named, Pending;
  std::vector<uint32_t> Place, Passed;
  uint32_t Walk = 0;
  llvm::BumpPtrAllocator Memory;
  llvm::DenseMap<ArrayRef<uint64_t>, Arcs> Ways;
  /// Keys name stops by their address, which no others may take. With each are
  /// the parties to them.
  llvm::DenseMap<const void *, std::pair<SharedSyncs, std::vector<uint32_t>>>
      Stops;
  size_t StopBytes = 0;
};

} // namespace wright

#endif
