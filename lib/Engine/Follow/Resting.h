// Where a trace of a network may end, as an event that can be followed.

#ifndef WRIGHT_LIB_ENGINE_FOLLOW_RESTING_H
#define WRIGHT_LIB_ENGINE_FOLLOW_RESTING_H

#include "wright/IR/Network.h"

namespace wright {

struct RestEvents {
  /// Possible exactly where each part may leave things: at its start, where it
  /// can end, or with nothing to initiate.
  LabelId Rest = NoIndex;
  /// A hidden event that leads to nothing but Rest. A part that waits for its
  /// branches may rest only while one of them has not finished, and takes this
  /// with that one.
  LabelId Settle = NoIndex;
};

/// Adds those events, unless no part of \p Net ever initiates anything.
RestEvents addRest(Network &Net);

/// Which parts keep a state from being one where Rest is possible.
class Restless {
public:
  /// \p Net must outlive it.
  explicit Restless(const Network &Net);

  /// \p Locals has the state of each part.
  bool has(uint32_t Part, ArrayRef<StateId> Locals) const {
    return Locals[Part] != Idle[Part] && owes(Part, Locals);
  }

private:
  bool owes(uint32_t Part, ArrayRef<StateId> Locals) const;
  const Network &Net;
  /// For each part, all branches within it, and the top of its process.
  Digraph Within;
  std::vector<uint32_t> Top;
  /// For each part that is a whole process, its start; else NoIndex.
  std::vector<StateId> Idle;
  enum Stance : uint8_t { Quiet, Ended, Waiting, Busy };
  /// For each part, what it does in each state. Those of one table share it.
  std::vector<std::shared_ptr<std::vector<Stance>>> Stances;
};

} // namespace wright

#endif
