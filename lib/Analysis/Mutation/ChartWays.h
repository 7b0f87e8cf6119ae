// All that a test can do where a machine rests, kept for all its mutants.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_CHARTWAYS_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_CHARTWAYS_H

#include "wright/IR/StateMachine.h"
#include "wright/IR/Suite.h"

#include <map>

namespace wright {

class ChartWays {
public:
  /// From one state of rest to the next, with what a test does and finds.
  struct Way {
    std::vector<Step> Steps;
    ScriptStep Expected;
    /// In order.
    SmallVector<uint32_t> Items;
  };

  /// \p Machine and \p Space, which is one of its own, must outlive it.
  ChartWays(const StateMachine &Machine, MachineSpace &Space,
            bool TriesAllEvents, bool ReadsEvent);

  /// Adds the items of the states that are active in \p S, but for the root.
  void appendActive(const MachineSpace &In, StateId S,
                    SmallVectorImpl<uint32_t> &Items) const;
  /// The ways from \p S, each with whether a mutant may take it otherwise. If
  /// \p Homes are given, it does so only where one of those items is active or
  /// passed, and if \p Trigger is, only on that event. \p In is always the
  /// same.
  void list(StateId S, ArrayRef<uint32_t> Homes, LabelId Trigger, Suite &In,
            std::vector<std::pair<const Way *, bool>> &Out);

private:
  struct Place {
    /// The items of its active states, in order.
    SmallVector<uint32_t> Active;
    /// The ways of the events that it handles and of its timers, and then those
    /// of a wait for no timer.
    std::vector<Way> Usual, Waits;
    /// The events that it ignores and, as far as they are needed, their ways.
    std::vector<LabelId> Ignored;
    std::map<LabelId, std::vector<Way>> Refusals;
  };

  std::vector<Way> waysAfter(StateId S, ArrayRef<Step> First, Suite &In);
  Place &placeOf(StateId S, Suite &In);

  const StateMachine &Machine;
  MachineSpace &Space;
  bool TriesAllEvents, ReadsEvent;
  llvm::BitVector OwnEvents;
  std::vector<uint32_t> ItemOfState;
  llvm::DenseMap<StateId, std::unique_ptr<Place>> Known;
};

} // namespace wright

#endif
