// Steps a network and a monitor together.

#ifndef WRIGHT_LIB_ENGINE_GOAL_SITUATIONS_H
#define WRIGHT_LIB_ENGINE_GOAL_SITUATIONS_H

#include "Engine/FlatNetwork.h"
#include "Engine/GoalSearch.h"

namespace wright {

/// Where a step leads the network and the monitor. A part's Tau has no Sync.
struct Situation {
  StateId State, At;
  uint32_t Sync;
};

/// Both must outlive it.
struct Situations {
  const FlatNetwork &Flat;
  const NetworkSpace &Space;

  uint32_t flatState(StateId S, uint32_t Part) const {
    return Flat.FirstState[Part] + Space.localState(S, Part);
  }
  uint32_t syncOf(const Step &Taken) const {
    return Taken.Cause == NoIndex      ? Flat.tick()
           : Taken.Cause < Flat.tick() ? Taken.Cause
                                       : NoIndex;
  }
  /// Whether \p Taken, a step from \p From, can be by that flat arc.
  bool takesArc(StateId From, const Step &Taken, uint32_t Arc) const;
  bool opensGate(const Monitor &Goal, Situation From, const Step &Taken) const {
    return Goal.Gate && From.At == Monitor::Start &&
           takesArc(From.State, Taken,
                    Flat.FirstArc[Goal.Gate->Part] + Goal.Gate->Arc);
  }
  /// Visits each situation after \p Taken, unless the monitor gives up.
  void forEachAfter(const Monitor &Goal, Situation From, const Step &Taken,
                    function_ref<void(Situation)> Visit) const;
  /// The run with only those steps of \p Way that its match needs. \p Way
  /// starts with the initial situation.
  GoalSearch::Answer keepNeeded(ArrayRef<Situation> Way) const;
};

} // namespace wright

#endif
