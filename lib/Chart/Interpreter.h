// Runs one step of a statechart.
//
// Selection, conflicts and the order of actions follow the algorithm in the
// SCXML 1.0 recommendation. UML's pseudostates become active like states, and
// are left again within the step, so each segment keeps its own scope.

#ifndef WRIGHT_LIB_CHART_INTERPRETER_H
#define WRIGHT_LIB_CHART_INTERPRETER_H

#include "Probes.h"
#include "Store.h"

namespace wright::chart {

/// Each of start(), settle(), react() and elapse() changes Now in the way that
/// the current Answers dictate.
class Interpreter {
public:
  Interpreter(Hierarchy &Tree, Diagnostics &Diags, Stepping How)
      : How(How),
        HasData(How.Kind == Stepping::Open
                    ? Tree.HasData || How.Probes || How.IgnoresUnhandled
                    : How.Kind != Stepping::Control),
        Answers(Tree.Guards), Values(Tree, Now, Answers, this->How),
        Entered(Tree.Nodes.size()), Tree(Tree), Diags(Diags) {}

  void start(Datum Given = {});
  /// Takes a step that needs no input. Without data, it returns false if the
  /// machine rests; with data, coming to rest is a step too.
  bool settle(const Snapshot &From);
  /// Returns false if no transition fires.
  bool react(const Snapshot &From, const Stimulus &What);
  /// Lets time pass or, where none is kept, fires any timer.
  void elapse(const Snapshot &From, const Stimulus &What);
  /// Goes on to the time of one timer.
  void hurry(const Snapshot &From, const Stimulus &What, size_t Timer);
  bool isFinished(const Snapshot &C) const;
  bool isIgnored() const { return Did.IsIgnored; }
  /// What the step took and gave. Needs is left empty.
  MachineSpace::Detail detail() const;

  const Stepping How;
  /// Without data, guards are text that may go either way.
  const bool HasData;
  Decisions Answers;
  Snapshot Now;
  Store Values;
  /// The actions that the step ran, and its first transition.
  std::string Actions;
  Loc Where;
  /// The transitions that it took and the vertices that it entered, numbered as
  /// ChartSpace does.
  std::vector<uint32_t> Items;
  /// The statements that it ran or tested, if the chart has idle variables.
  std::vector<const data::Statement *> Statements;
  /// The nodes that any step has entered.
  llvm::BitVector Entered;
  Probes *Watcher = nullptr;
  /// If set, it gets the actions of the step, and those that run its timers.
  Statechart::Actions *Record = nullptr;

private:
  using Selection = SmallVector<const Move *, 4>;
  using Action = Statechart::Action;
  /// A step ends early, in a state of its own, after this many branching
  /// junctions or raised events. That bounds its arcs, and breaks up cycles.
  static constexpr unsigned MaxBranchings = 6, MaxFolded = 64, MaxPlanned = 200;

  // Selection.cpp
  bool isReady(const Move &M, LabelId Event) const;
  std::optional<bool> followsFromStates(const data::Expression &E);
  std::optional<bool> foresee(Condition C);
  bool test(Condition C, const Move *Of = nullptr);
  void require(Condition C, bool Holds, const Move *Of);
  bool isAlternative(const Move &M) const;
  void excludeRivals(const Move &Chosen, ArrayRef<const Move *> Open);
  const Move *pick(ArrayRef<Offer> Offers, bool MayRefuse, unsigned Depth = 0);
  ArrayRef<Offer> junctionAfter(const Move &M) const;
  bool hasChangingGuardAfter(const Move &M) const;
  void planJunction(const Move &M, unsigned Depth);
  bool selectInnermost(size_t &Position, LabelId Event, Selection &Chosen);
  void selectFirst(LabelId Event, Selection &Chosen);
  void admit(const Move &New, Selection &Chosen);
  bool dispatch(LabelId Event);

  // Interpreter.cpp
  bool isComplete(const Snapshot &C, NodeId N) const;
  void fire(ArrayRef<const Move *> Moves);
  void leaveBelow(NodeId Domain);
  void rememberAll(NodeId State);
  void remember(NodeId History);
  void enter(NodeId N, ArrayRef<NodeId> Targets);
  void enterBelow(NodeId N, ArrayRef<NodeId> Targets);
  void resolveDefaults(NodeId N, SmallVectorImpl<NodeId> &Targets);

  // Actions.cpp
  void show(StringRef Lead, StringRef Text);
  void note(const Action &A) {
    if (A.Does && Tree.Variables.HasIdle)
      Statements.push_back(A.Does.get());
  }
  void run(ArrayRef<Action> Script);
  void skim(ArrayRef<Action> Script);
  bool execute(ArrayRef<Action> List);
  bool branch(ArrayRef<Action> List, size_t &I);
  bool repeat(const data::Statement &Loop, ArrayRef<Action> Body);
  bool perform(const Action &A);
  bool send(const Action &A);
  bool evaluateCondition(const data::Expression &Test);
  Datum valueOf(const data::ExprRef &E);
  Datum payloadOf(const data::ExprRef &E, bool IsRead = true);
  Message makeMessage(StringRef Name, StringRef Type, Datum Data = {},
                      Datum Id = {}) const;
  void raise(const Message &M, std::vector<Message> &Queue);
  bool fail(StringRef Error = "error.execution", Datum Id = {});
  void announceCompletion(NodeId Final);

  // Doubts.cpp
  bool isForTests() const {
    return How.Kind == Stepping::Concrete || How.Kind == Stepping::Timed;
  }
  void assume(Datum Fact);
  void assumeSuccess();
  void noteRisks(const data::Statement &S);
  /// Whether \p Test reads a lost value that steers nothing, so that a test
  /// need not make it go one way.
  bool isUndecidable(const data::ExprRef &Test);
  /// What \p Target holds after an assignment of \p Value that may not be made.
  Datum hedge(const data::Expression &Target, Datum Value);

  // Clock.cpp
  void startTimer(Timer New);
  void startWatching(NodeId N);
  void stopWatching(NodeId N);
  void recordTimers(NodeId N, bool Starts);
  void fireTimer(size_t Index);
  bool passTime();
  bool noticeChange();

  // Steps.cpp
  void reset(const Snapshot &From);
  void begin(const Snapshot &From, const Stimulus &What);
  void passPseudostates();
  bool handle(const Message &M);
  bool handlePending();
  size_t findRecalled() const;
  bool isForced(LabelId Event) const;
  bool isQuiet() const;
  bool standsStill();
  void comeToRest();
  void finish();

  Hierarchy &Tree;
  Diagnostics &Diags;
  MachineSpace::Detail Did;
  SmallVector<Datum> Outputs, Assumed;
  /// What may have failed so far in the block at hand.
  SmallVector<const Risk *, 2> Doubts;
  /// Whether the actions at hand depend on a condition that is undecidable.
  bool MayBeSkipped = false;
  /// The moves through junctions that are already chosen.
  Selection Planned;
  /// The states that put off their completion.
  SmallVector<NodeId, 2> Waiting;
  /// The one node that the next event is for, if it is a time or change event.
  NodeId Only = NoIndex;
  /// Whether the state being entered has its late data already.
  bool IsBound = false;
};

} // namespace wright::chart

#endif
