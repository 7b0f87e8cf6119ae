// How far a monitor is from matching, if no part ever had to leave a state.

#ifndef WRIGHT_LIB_ENGINE_GOAL_ESTIMATE_H
#define WRIGHT_LIB_ENGINE_GOAL_ESTIMATE_H

#include "Engine/FlatNetwork.h"
#include "Engine/Monitor.h"
#include "wright/Engine/Explore.h"

namespace wright {

/// The additive heuristic of planning, by Dijkstra's algorithm over what must
/// hold for what. It costs time for the facts nearer than the goal, not for
/// all.
class Estimate {
public:
  static constexpr float Never = std::numeric_limits<float>::infinity();

  explicit Estimate(const FlatNetwork &Flat);

  void setGoal(const Monitor &Goal);
  /// Never only if no run from \p S takes the monitor from \p At to a match.
  float from(const NetworkSpace &Space, StateId S, StateId At);

  /// A step that the estimate counts on, and what for: to take the monitor to
  /// a state or else a part to a flat state. A Tau step has no Sync.
  struct Move {
    uint32_t Sync, Target;
    bool IsMonitors;
  };
  /// The steps behind the last estimate, which was not Never, each just before
  /// the first that needs it. They need not be a run.
  std::vector<Move> plan();
  /// Whether the last plan counts on this state of the monitor or flat state.
  bool isPlanned(bool IsMonitors, uint32_t State) {
    return fact(IsMonitors ? Watching : InState, State).IsPlanned;
  }

private:
  /// The kinds of fact: a part is in a state, can offer a label, or has had
  /// that label taken; a Sync can happen; the monitor is in a state.
  enum Sort : uint8_t { InState, Offers, Taken, Happens, Watching };
  struct Fact {
    float Cost;
    uint32_t Round;
    /// For a Sync, the parties that do not offer it yet.
    uint32_t Missing;
    bool IsSettled, IsPlanned = false;
    /// How it is reached at that cost: the state that it follows from, and the
    /// flat label of a part's step or else the Sync.
    uint32_t From = NoIndex, By = NoIndex;
  };

  Fact &fact(Sort Kind, uint32_t Index);
  float settledCost(Sort Kind, uint32_t Index);
  void reach(Sort Kind, uint32_t Index, float Cost, uint32_t From = NoIndex,
             uint32_t By = NoIndex);
  void settle(Sort Kind, uint32_t Index, float Cost);

  const FlatNetwork &Flat;
  const Monitor *Goal = nullptr;
  /// The monitor's arcs as (Sync, source, target), sorted.
  std::vector<std::array<uint32_t, 3>> GoalArcs;
  std::vector<Fact> Facts[5];
  std::vector<std::tuple<float, Sort, uint32_t>> Heap, Free;
  /// The last question, to which the facts still hold the answer.
  std::pair<StateId, StateId> Asked;
  /// The Syncs at which the monitor would give up, until it can have moved on.
  std::vector<uint32_t> Barred;
  bool HasMoved = false;
  float Now = 0;
  uint32_t Round = 0;
};

} // namespace wright

#endif
