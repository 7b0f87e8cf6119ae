// Orders the entries of logs whose clock is too coarse to do that.

#ifndef WRIGHT_LIB_ANALYSIS_CONFORM_INTERLEAVING_H
#define WRIGHT_LIB_ANALYSIS_CONFORM_INTERLEAVING_H

#include "Engine/Follower.h"
#include "wright/Support/Budget.h"

namespace wright {

/// The events of one instant from one file, which keep their order.
struct Queue {
  uint64_t Instant;
  std::vector<LabelId> Events;
  /// Earlier queues that must be used up before it starts.
  SmallVector<uint32_t, 2> After = {};
};

/// The queues to take from in turn, so that the model allows as many of their
/// events as it can, and then \p Last unless that is NoIndex. Instants keep
/// their order. If \p Retreats runs out, a better order may exist.
std::vector<uint32_t> interleave(Follower &Player,
                                 const Follower::Position &Start,
                                 ArrayRef<Queue> Queues, LabelId Last,
                                 Budget &Retreats);

} // namespace wright

#endif
