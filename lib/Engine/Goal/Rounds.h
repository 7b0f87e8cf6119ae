// Proves by induction over the rounds of a part that a step never happens.

#ifndef WRIGHT_LIB_ENGINE_GOAL_ROUNDS_H
#define WRIGHT_LIB_ENGINE_GOAL_ROUNDS_H

#include "Engine/GoalSearch.h"
#include "Engine/Structure/Invariants.h"

namespace wright {

/// A leader that counts its followers' answers is back at its start only when
/// they are all back at theirs. So whatever these parts ever do, they can do in
/// the leader's first round, and there no follower is asked twice.
class Rounds {
public:
  /// \p Net must outlive it.
  Rounds(const Network &Net, Narrower &Counts, Budget &Work);
  ~Rounds();

  /// Whether no round has the step that a match must begin with. The others are
  /// as for GoalSearch::find().
  bool rulesOut(const Monitor &Goal, uint64_t StateLimit, bool IsBrief);
  /// The states among \p States in which no round has \p Part, as far as brief
  /// searches show.
  llvm::BitVector findUnreached(uint32_t Part, llvm::BitVector States,
                                uint64_t StateLimit);
  uint64_t work() const { return Work; }

private:
  struct Round;

  const Network &Net;
  /// For each part, the round with the most parts that has it, if any.
  std::vector<std::shared_ptr<Round>> OfPart;
  uint64_t Work = 0;
};

} // namespace wright

#endif
