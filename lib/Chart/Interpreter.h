// Runs one step of a statechart.
//
// Selection, conflicts and the order of actions follow the algorithm in the
// SCXML 1.0 recommendation. UML's pseudostates become active like states, and
// are left again within the step, so each segment keeps its own scope.

#ifndef WRIGHT_LIB_LOWERING_STATECHART_STEPPER_H
#define WRIGHT_LIB_LOWERING_STATECHART_STEPPER_H

#include "Hierarchy.h"

namespace wright::chart {

/// All that the future of a statechart depends on, apart from its data.
struct Snapshot {
  /// In document order, with all ancestors.
  std::vector<NodeId> Active;
  /// Pairs of a history and a state that it remembers, sorted.
  std::vector<std::pair<NodeId, NodeId>> Remembered;
  /// Events that wait to be handled.
  std::vector<LabelId> Raised, Posted;

  bool isActive(NodeId N) const { return llvm::binary_search(Active, N); }
  bool hasPendingEvents() const { return !Raised.empty() || !Posted.empty(); }
};

/// Each of start(), settle() and react() changes Now in the way that the
/// current Answers dictate.
class Interpreter {
public:
  Interpreter(Hierarchy &Tree, Diagnostics &Diags)
      : Answers(Tree.Guards), Entered(Tree.Nodes.size()), Tree(Tree),
        Diags(Diags), WarnedOfStart(Tree.Nodes.size()) {}

  void start();
  /// Takes a step that needs no input. Returns false if the machine rests.
  bool settle(const Snapshot &From);
  /// Returns false if the machine ignores \p Event.
  bool react(const Snapshot &From, LabelId Event);
  bool isFinished(const Snapshot &C) const;

  Decisions Answers;
  Snapshot Now;
  /// The actions that the step ran, and its first transition.
  std::string Actions;
  Loc Where;
  /// The transitions that it took and the vertices that it entered, numbered as
  /// ChartSpace does.
  std::vector<uint32_t> Items;
  /// The nodes that any step has entered.
  llvm::BitVector Entered;

private:
  using Selection = SmallVector<const Move *, 4>;

  void reset(const Snapshot &From);
  bool isComplete(const Snapshot &C, NodeId N) const;
  bool isReady(const Move &M, LabelId Event) const;
  bool test(Condition C);
  const Move *pick(ArrayRef<Offer> Offers, bool MayRefuse);
  bool selectInnermost(size_t &Position, LabelId Event, Selection &Chosen);
  void selectFirst(LabelId Event, Selection &Chosen);
  void admit(const Move &New, Selection &Chosen);
  bool dispatch(LabelId Event);
  void fire(ArrayRef<const Move *> Moves);
  void leaveBelow(NodeId Domain);
  void rememberAll(NodeId State);
  void remember(NodeId History);
  bool isDefault(NodeId History, NodeId State) const;
  void enter(NodeId N, ArrayRef<NodeId> Targets);
  void enterBelow(NodeId N, ArrayRef<NodeId> Targets);
  void resolveDefaults(NodeId N, SmallVectorImpl<NodeId> &Targets);
  void announceCompletion(NodeId Final);
  void show(StringRef Lead, StringRef Text);
  void run(ArrayRef<Statechart::Action> Script);
  void passPseudostates();
  LabelId takePendingEvent();
  bool isForced(LabelId Event) const;
  void finish();

  Hierarchy &Tree;
  Diagnostics &Diags;
  llvm::BitVector WarnedOfStart;
};

} // namespace wright::chart

#endif
