// A state machine, whose states are made as a search asks for them.

#ifndef WRIGHT_IR_STATEMACHINE_H
#define WRIGHT_IR_STATEMACHINE_H

#include "wright/IR/StateSpace.h"

namespace wright {

class Diagnostics;
class Fsm;
class Statechart;

/// What a machine is apart from its steps, be it flat or not.
struct MachineFacts {
  /// A state of the statechart.
  struct ChartState {
    std::string Name;
    /// The state that holds it, if any.
    uint32_t Parent = NoIndex;
  };

  /// The class whose behaviour this is, if known.
  std::string Owner;
  /// What is declared and done before the initial state, as action text.
  std::string Startup;
  /// Whether the label `a` also stands for each event `a.b` that has no longer
  /// label, and `*` for all the rest, as in SCXML.
  bool MatchesPrefixes = false;
  std::vector<ChartState> ChartStates;

  /// The names of the atomic states that are active in \p S.
  std::vector<std::string> configuration(const MachineSpace &Space,
                                         StateId S) const;
};

class StateMachine : public MachineFacts {
public:
  static constexpr uint64_t DefaultFlattenLimit = 10'000'000;

  virtual ~StateMachine() = default;
  static std::shared_ptr<const StateMachine> of(const Fsm &Flat);

  /// The events that the world outside can send.
  virtual const LabelTable &events() const = 0;
  /// Steps whose events are \p Hidden show as Tau, and keep their text. The
  /// machine must outlive the result.
  virtual std::unique_ptr<MachineSpace>
  open(llvm::BitVector Hidden = {}) const = 0;
  /// Null after reporting that it took more than \p Limit steps.
  virtual std::unique_ptr<Fsm>
  flatten(uint64_t Limit = DefaultFlattenLimit) const = 0;
  /// Whether \p Event triggers a transition whose actions contain \p Text.
  virtual bool hasEffect(LabelId Event, StringRef Text) const = 0;

  /// The chart that it steps, unless it is flat.
  const Statechart *Chart = nullptr;
};

} // namespace wright

#endif
