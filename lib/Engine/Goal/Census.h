// One search of the whole network that serves all goals.

#ifndef WRIGHT_LIB_ENGINE_GOAL_CENSUS_H
#define WRIGHT_LIB_ENGINE_GOAL_CENSUS_H

#include "Situations.h"

#include "Engine/StubbornSets.h"

namespace wright {

/// A graph of the network's runs, in which independent steps have only some of
/// their orders. Once it is whole, each run without a Tick is the start of one
/// of its paths, but for the order of steps that share no part. A system that
/// makes few choices has a small one, however many parts run side by side.
class Census {
public:
  /// \p Flat must outlive it.
  explicit Census(const FlatNetwork &Flat);

  /// Adds to the graph until it is whole, has \p StateLimit states, or has cost
  /// \p Amount in all.
  void grow(uint64_t Amount, uint64_t StateLimit);
  /// Adds random walks in place of that. Such a graph is never whole.
  void wander(uint64_t Amount, uint64_t StateLimit);
  bool isWhole() const { return IsWhole; }
  /// Searches the graph so far. It answers Impossible only if that is whole.
  GoalSearch::Answer find(const Monitor &Goal, uint64_t StateLimit);

private:
  void record(StateId S);
  /// Gives all their steps to the states that may put one off for ever. Returns
  /// whether there were any.
  bool stopIgnoring();
  Digraph shape() const;
  void index();
  /// Whether steps that share no part can change places in a match.
  bool isCausal(const Monitor &Goal) const;
  /// The states from which a step takes the monitor from its start, the nearest
  /// first.
  std::vector<StateId> findStarts(const Monitor &Goal) const;

  const FlatNetwork &Flat;
  NetworkSpace Space;
  StubbornSets Needed;
  std::vector<SmallVector<Step, 1>> StepsFrom;
  llvm::BitVector IsExpanded;
  std::vector<StateId> Open{0};
  std::vector<Step> Steps;
  bool IsWhole = false;
  uint32_t NumWalks = 0;
  /// To expand a state costs a unit for each part.
  uint64_t Work = 0;
  /// For each Cause, the states that have a step with it.
  Digraph Sources;
  /// For each state, its distance from the initial one, and on such a way the
  /// state before it with the Sync between.
  std::vector<uint32_t> Distances;
  std::vector<std::pair<StateId, uint32_t>> Before;
};

} // namespace wright

#endif
