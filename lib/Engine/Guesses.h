// Quick ways to a standstill in a network that is too large to search. They may
// miss one, but what they find is real.

#ifndef WRIGHT_LIB_ENGINE_GUESSES_H
#define WRIGHT_LIB_ENGINE_GUESSES_H

#include "Engine/FlatNetwork.h"
#include "Engine/Search.h"
#include "Engine/Standstills.h"
#include "wright/Engine/Explore.h"

namespace wright {

/// The parts that take \p Taken, which is not the Tick.
SmallVector<uint32_t, 2> moversOf(const FlatNetwork &Flat, const Step &Taken);

/// The states that a guess gets for an amount of \p Work, of which each costs a
/// unit for each part. A large network gets enough to try most of its arcs.
uint64_t statesToGuess(const FlatNetwork &Flat, uint64_t Work);

/// A Ranking by how many arcs the parts are from one state each.
class DistanceTo {
public:
  DistanceTo(const NetworkSpace &Space, ArrayRef<StateId> Goal);
  uint64_t operator()(StateId S) const;

private:
  const NetworkSpace &Space;
  std::vector<std::vector<uint32_t>> Distances;
};

/// No run with fewer events brings each part to one of its \p Goals.
uint64_t countFewestEvents(const FlatNetwork &Flat, const PartStates &Goals);

/// Random walks of growing length, the same each time, until one ends in a
/// state that \p IsGoal accepts. A step costs a few units of \p Work, however
/// many parts there are.
std::optional<Run> findByWalking(NetworkSpace &Space, const FlatNetwork &Flat,
                                 function_ref<bool(StateId)> IsGoal,
                                 Budget &Work);

/// Visits the steps of the same walks, from the one with the number \p First
/// until \p Work has run out. Returns the number of the next.
uint32_t visitWalks(NetworkSpace &Space, const FlatNetwork &Flat,
                    uint32_t First, Budget &Work,
                    function_ref<void(ArrayRef<Step>)> Visit);

/// Looks for a run after which a part never moves again, in a state in which it
/// is not content.
class StuckGuesser {
public:
  StuckGuesser(NetworkSpace &Space, const FlatNetwork &Flat,
               ArrayRef<llvm::BitVector> Content)
      : Space(Space), Flat(Flat), Content(Content) {}

  /// Parts that never move from \p S on, even if each other one could be in all
  /// the states that it reaches at once. O(arcs + parties).
  llvm::BitVector findFrozen(StateId S) const;
  /// The first of those that is not content, or NoIndex.
  uint32_t findCulprit(StateId S) const;

  /// By random walks.
  std::optional<Run> walk(Budget &Work);
  /// Leaves out of \p Found what has no part in the standstill at its end.
  Run shorten(Run Found);

private:
  std::optional<Run> searchAmong(const llvm::BitVector &Parts);
  std::optional<Run> replay(ArrayRef<Step> Steps);

  NetworkSpace &Space;
  const FlatNetwork &Flat;
  ArrayRef<llvm::BitVector> Content;
};

} // namespace wright

#endif
