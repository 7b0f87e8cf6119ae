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
  static constexpr double Never = std::numeric_limits<double>::infinity();

  explicit Estimate(const FlatNetwork &Flat);

  /// From the initial state, for no goal. What cannot happen costs Never.
  struct Prices {
    std::vector<double> OfSync;
    /// By flat arc: the step itself, and making its other parties ready.
    std::vector<double> OfArc;
  };
  /// A flat arc in \p Disliked counts as many steps, and none takes one in
  /// \p Dead. Either may be null.
  static Prices priceAll(const FlatNetwork &Flat,
                         const llvm::BitVector *Disliked,
                         const llvm::BitVector *Dead);

  /// No step may take a flat arc that \p Avoided has, if that is given.
  void setGoal(const Monitor &Goal, const llvm::BitVector *Avoided);
  /// Never only if no run from \p S takes the monitor from \p At to a match.
  double from(const NetworkSpace &Space, StateId S, StateId At);

  /// A step that the estimate counts on, and what for: to take the monitor to
  /// a state or else a part to a flat state. A Tau step has no Sync.
  struct Move {
    uint32_t Sync, Target;
    bool IsMonitors;
    /// Whether it takes the arc of the monitor's gate.
    bool IsGate = false;
  };
  /// The steps behind the last estimate, which was not Never, each just before
  /// the first that needs it. They need not be a run.
  std::vector<Move> plan();
  /// Whether the last plan counts on this state of the monitor or flat state.
  bool isPlanned(bool IsMonitors, uint32_t State) {
    return fact(IsMonitors ? Watching : InState, State).IsPlanned;
  }

  /// How many facts it has settled.
  uint64_t Work = 0;

private:
  /// The kinds of fact: a part is in a state, can offer a label, or has had
  /// that label taken; a Sync can happen; the monitor is in a state.
  enum Sort : uint8_t { InState, Offers, Taken, Happens, Watching };
  struct Fact {
    double Cost;
    uint32_t Round;
    /// For a Sync, the parties that do not offer it yet.
    uint32_t Missing;
    bool IsSettled, IsPlanned = false;
    /// How it is reached at that cost: the state that it follows from, and the
    /// flat label of a part's step or else the Sync.
    uint32_t From = NoIndex, By = NoIndex;
  };

  LLVM_ATTRIBUTE_ALWAYS_INLINE Fact &fact(Sort Kind, uint32_t Index) {
    Fact &F = Facts[Kind][Index];
    if (F.Round != Round)
      F = {Kind == Happens ? 1 : Never, Round,
           Kind == Happens ? uint32_t(Flat.parties(Index).size()) : 0, false};
    return F;
  }
  double settledCost(Sort Kind, uint32_t Index);
  void reach(Sort Kind, uint32_t Index, double Cost, uint32_t From = NoIndex,
             uint32_t By = NoIndex);
  void settle(Sort Kind, uint32_t Index, double Cost);
  void pass(uint32_t Arc, double Cost, uint32_t Label);
  bool isAvoided(uint32_t Arc) const { return Avoided && (*Avoided)[Arc]; }
  double extraFor(uint32_t Arc) const {
    constexpr double Steps = 1000;
    return Disliked && (*Disliked)[Arc] ? Steps : 0;
  }
  /// Settles facts until the monitor has matched, and returns that cost.
  double settleAll();
  /// One more flat state stands for having taken the arc of the gate.
  uint32_t pastGate() const { return Flat.FirstState.back(); }

  const FlatNetwork &Flat;
  const Monitor *Goal = nullptr;
  const llvm::BitVector *Avoided = nullptr, *Disliked = nullptr;
  uint32_t GateArc = NoIndex;
  /// The monitor's arcs as (Sync, source, target), sorted.
  std::vector<std::array<uint32_t, 3>> GoalArcs;
  std::vector<Fact> Facts[5];
  std::vector<std::tuple<double, Sort, uint32_t>> Heap, Free;
  /// The last question, to which the facts still hold the answer.
  std::pair<StateId, StateId> Asked;
  /// The Syncs at which the monitor would give up, until it can have moved on.
  std::vector<uint32_t> Barred;
  bool HasMoved = false;
  double Now = 0;
  uint32_t Round = 0;
};

} // namespace wright

#endif
