// Best-first search of one network for a monitor's match.

#ifndef WRIGHT_LIB_ENGINE_GOAL_PLANNER_H
#define WRIGHT_LIB_ENGINE_GOAL_PLANNER_H

#include "Estimate.h"

#include "Engine/GoalSearch.h"
#include "Engine/StubbornSets.h"
#include "Situations.h"

#include "llvm/ADT/DenseSet.h"

namespace wright {

/// It keeps the states that it made from one goal to the next.
class Planner {
public:
  explicit Planner(const Network &Net);

  enum Mode : uint8_t {
    Guided,
    /// It only follows plans, and gives up where they fail.
    Dash,
    /// Depth first, without estimates, so that a state costs little.
    Blind,
    /// By the events so far.
    Shortest
  };

  const FlatNetwork &flat() const { return Flat; }
  uint64_t work() const { return Distance.Work + Visited; }
  /// What one search may cost: an estimate of a large network counts as many
  /// states.
  static uint64_t mostWork(uint64_t StateLimit) {
    constexpr uint64_t WorkPerState = 300, FreeStates = 20'000;
    return llvm::SaturatingMultiply(WorkPerState,
                                    std::max(StateLimit, FreeStates));
  }
  /// It takes no flat arc that \p Avoided has.
  GoalSearch::Answer search(const Monitor &Goal, uint64_t StateLimit,
                            Mode How = Guided,
                            const llvm::BitVector *Avoided = nullptr);

private:
  /// Flat states of parts, each with a monitor's state and an estimate.
  using Novelty = llvm::DenseSet<std::tuple<uint32_t, StateId, uint64_t>>;

  Situations situations() const { return {Flat, *Space}; }

  double estimate(StateId S, StateId At) {
    return At == Monitor::Matched ? 0 : Distance.from(*Space, S, At);
  }
  /// A run to a lower estimate that only follows plans, or else an empty one.
  /// Most goals need no more search than that.
  std::vector<Situation> approach(Situation From, const Monitor &Goal);
  /// Takes the steps of the last estimate, which was made at \p From, for as
  /// long as they are possible.
  std::vector<Situation> followPlan(Situation From, const Monitor &Goal);
  /// Of the ways to take a step of the plan, the one that keeps nearest to it.
  std::optional<Situation> take(Estimate::Move Next, Situation From,
                                const Monitor &Goal);
  /// The same steps in the same order for each part, but with those that the
  /// monitor waits for as late as can be, so that fewer others come between.
  std::vector<Estimate::Move>
  postponeWatched(std::vector<Estimate::Move> Plan) const;
  void dropAvoided(StateId From);
  /// The parts that take a step of the plan, the joint Tick apart.
  SmallVector<uint32_t, 2> moversOf(Estimate::Move Next) const;
  uint32_t flatState(StateId S, uint32_t Part) const {
    return situations().flatState(S, Part);
  }
  /// Whether a step moves a part to where it has not been at this estimate. To
  /// try those first is to cross a plateau without trying all its combinations.
  bool isNovel(StateId From, StateId To, StateId At, double Cost,
               Novelty &Met) const;
  /// Appends steps from \p S such that, if the monitor can match from there at
  /// all, it can after one of them.
  void stubbornSteps(StateId S, const Monitor &Goal, StateId At,
                     std::vector<Step> &Out);
  FlatNetwork Flat;
  Estimate Distance;
  std::unique_ptr<NetworkSpace> Space;
  StubbornSets Needed;
  std::vector<Step> Steps;
  const llvm::BitVector *Avoided = nullptr;
  uint64_t Visited = 0;
};

} // namespace wright

#endif
