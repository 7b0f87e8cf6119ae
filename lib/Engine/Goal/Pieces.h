// Searches a few parts of a network for a goal, with all others left free.

#ifndef WRIGHT_LIB_ENGINE_GOAL_PIECES_H
#define WRIGHT_LIB_ENGINE_GOAL_PIECES_H

#include "Engine/GoalSearch.h"

namespace wright {

class Errands;

/// A piece allows more than the network does, so a goal that is out of reach
/// there is proved so. It keeps the last pieces, with their states.
class Pieces {
public:
  /// \p Net must outlive it.
  explicit Pieces(const Network &Net);
  ~Pieces();

  /// The parties of what the goal waits for, in its order, and then those
  /// within \p Radius of them.
  std::vector<uint32_t> partsAround(const Monitor &Goal, unsigned Radius) const;
  /// \p Parts are in ascending order.
  bool rulesOut(const std::vector<uint32_t> &Parts, const Monitor &Goal,
                uint64_t StateLimit) {
    return search(Parts, Goal, StateLimit, StateLimit, false).Kind ==
           GoalSearch::Answer::Impossible;
  }
  /// Widens the piece of the goal's own parts, up to \p Rounds times, until it
  /// has no run, or one that \p Outside makes a run of the network. A search
  /// without estimates may make \p MostListed states.
  GoalSearch::Answer refine(const Monitor &Goal, Errands &Outside,
                            unsigned Rounds, uint64_t StateLimit,
                            uint64_t MostListed);

  uint64_t Work = 0;

private:
  /// Only with \p NeedsRun is a run a direct one.
  GoalSearch::Answer search(const std::vector<uint32_t> &Parts, Monitor Goal,
                            uint64_t StateLimit, uint64_t MostListed,
                            bool NeedsRun);

  const Network &Net;
  Digraph SyncsOfPart;
  struct Piece;
  std::vector<std::unique_ptr<Piece>> Last;
};

} // namespace wright

#endif
