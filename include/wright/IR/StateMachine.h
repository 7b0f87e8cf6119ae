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

/// How a machine with data is stepped.
struct Stepping {
  enum Form : uint8_t {
    /// What nobody gave may go either way, and a timer may fire at any time. So
    /// it has every real run, and maybe more.
    Open,
    /// The same, but time passes only as it is told to.
    Timed,
    /// It picks values for inputs and data, and waits for timers. So each run
    /// is real, but some may be missing.
    Concrete,
    /// Guards are text that may go either way, and there are no variables.
    Control
  };

  Form Kind = Open;
  /// Whether an event that no active state handles gives a step.
  bool IgnoresUnhandled = false;
  /// By how many milliseconds a timer may be early or late.
  int64_t Slack = 0;
  /// Whether steps that only refuse an event are listed, and their items tell
  /// conditions, boundaries and faults too; see Chart/Probes.h.
  bool Probes = false;
  /// Whether an event is also tried in the states that ignore it.
  bool TriesAllEvents = false;
  /// Whether the step of a timer has its event as its label, in place of Tau.
  bool NamesTimers = false;

  /// Which variables are taken as not known, to prove something of all values.
  enum : uint8_t { Nothing, Irrelevant, All } Forgets = Nothing;
};

/// Reasons about all values at once, where trying some is not enough.
class MachineSolver {
public:
  struct Answer {
    /// Whether it is proved that no run passes the item.
    bool IsImpossible = false;
    /// Otherwise stimuli that may lead there, from the start on. A negative
    /// wait is one for the timer of Event.
    std::vector<Stimulus> Run = {};
  };

  virtual ~MachineSolver() = default;
  virtual Answer solve(uint32_t Item) = 0;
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
  virtual std::unique_ptr<MachineSpace> open(llvm::BitVector Hidden = {},
                                             Stepping How = {}) const = 0;
  /// Whether it has guards, variables, timers or events of its own, so that not
  /// every path of its flat machine is a run.
  virtual bool hasData() const { return false; }
  /// Whether its runs depend on more than its active states.
  virtual bool hasMemory() const { return false; }
  virtual bool hasTimers() const { return false; }
  /// Whether it has every run of Chart, which a projection takes from it.
  virtual bool isAsDrawn() const { return false; }
  /// For the items of a space that is stepped in this way. Null if none helps.
  virtual std::unique_ptr<MachineSolver> solver(Stepping /*How*/) const {
    return nullptr;
  }
  /// The names of its inputs, and of the data that it reads from events.
  virtual std::vector<Datum> openNames() const { return {}; }
  /// The events that only the machine sends.
  virtual llvm::BitVector ownEvents() const { return {}; }
  /// For a machine with data: the same one with only the steps \p Kept of \p
  /// Space, each with its source. \p Flat is what it flattens to.
  virtual std::shared_ptr<const StateMachine>
  restrictedTo(const MachineSpace & /*Space*/,
               ArrayRef<std::pair<StateId, Step>> /*Kept*/,
               const Fsm &Flat) const {
    return of(Flat);
  }
  /// Null after reporting that it took more than \p Limit steps.
  virtual std::unique_ptr<Fsm>
  flatten(uint64_t Limit = DefaultFlattenLimit) const = 0;
  /// A chart under SCXML's rules that computes what this does. Null if its flat
  /// machine says all, or after a limit. \p Inputs gets what it only reads.
  virtual std::unique_ptr<Statechart> asScxml(std::vector<Datum> &Inputs) const;
  /// Whether \p Event triggers a transition whose actions contain \p Text.
  virtual bool hasEffect(LabelId Event, StringRef Text) const = 0;

  /// The chart that it steps, unless it is flat.
  const Statechart *Chart = nullptr;
};

} // namespace wright

#endif
