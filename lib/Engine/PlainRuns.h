// Runs that make good tests: they take the usual way, and finish what they
// begin.

#ifndef WRIGHT_LIB_ENGINE_PLAINRUNS_H
#define WRIGHT_LIB_ENGINE_PLAINRUNS_H

#include "Engine/FlatNetwork.h"
#include "Engine/Follow/Resting.h"
#include "Engine/GoalSearch.h"

namespace wright {

/// The options of a state are the arcs that its part chooses between by itself,
/// or that the world outside does. The plain one is the one written first,
/// unless that only leads back to the same state. To take another is a detour.
class PlainRuns {
public:
  /// \p Net must outlive it.
  explicit PlainRuns(const Network &Net);
  ~PlainRuns();

  const FlatNetwork &flat() const { return Flat; }
  /// Where a flat arc stands among all arcs of its state, the plain one first.
  uint32_t rankOf(uint32_t Arc) const { return Ranks[Arc]; }

  /// The flat arcs of a flat state, by rank.
  ArrayRef<uint32_t> arcsOf(uint32_t State) const { return Ranked[State]; }

  /// As GoalSearch::find, but a run has no detour that a brief search can
  /// spare, and goes on to where a trace may end, if it finds such a place.
  GoalSearch::Answer find(const Monitor &Goal, uint64_t StateLimit,
                          bool IsBrief = false);

  /// As GoalSearch::work().
  uint64_t work() const { return Search.work(); }

  /// In flat arcs.
  struct Replay {
    /// Those of every way to make the run, each once.
    std::vector<uint32_t> Arcs;
    /// Those of one way.
    std::vector<uint32_t> Detours;
  };
  /// \p Run is the Syncs of a run. O(steps, and the choices before each).
  Replay replay(ArrayRef<uint32_t> Run);

private:
  class Walker;
  class Completion;

  void rankOptions(uint32_t Part);
  void spareDetours(const Monitor &Goal, GoalSearch::Answer &Found,
                    uint64_t StateLimit);
  /// Searches that only improve a run may cost as much as those that found
  /// them.
  bool canAfford() const { return Spared < Allowed; }
  // Completion.cpp
  void measureToEnd();
  void runOn(GoalSearch::Answer &Found, uint64_t StateLimit);

  FlatNetwork Flat;
  GoalSearch Search;
  Restless Owing;
  std::unique_ptr<class Focus> Alone;
  /// By flat arc.
  std::vector<uint32_t> Ranks;
  llvm::BitVector IsOption, IsDetour;
  /// The flat arcs of each flat state, by rank.
  Digraph Ranked;
  /// By part; those with one table share theirs.
  std::vector<std::shared_ptr<Walker>> Walkers;
  uint64_t Spared = 0, Allowed = 0;
  /// The steps that came to no rest: by plain options, by any, and in searches.
  uint64_t Wasted = 0, Restive = 0, InVain = 0;
  /// The most steps that it took to bring a run to rest.
  uint64_t MostToRest = 0;
  /// For each flat state, the fewest arcs to its part's start or end, once that
  /// is needed.
  std::vector<uint32_t> ToEnd;
  /// The network with its event for resting, once that is needed.
  std::optional<Network> WithRest;
};

} // namespace wright

#endif
