// What a step shows beyond its states and transitions: the conditions that
// decided it, the events that it refused, and the faults that it met.

#ifndef WRIGHT_LIB_CHART_PROBES_H
#define WRIGHT_LIB_CHART_PROBES_H

#include "Store.h"

namespace wright::chart {

/// Numbers these as items, after the chart's transitions and vertices.
class Probes {
public:
  using Kind = MachineSpace::Probe;
  using Items = std::vector<uint32_t>;
  /// The most conditions in a guard that is taken apart.
  static constexpr size_t MostConditions = 10;

  Probes(const Hierarchy &Tree, uint32_t First);

  uint32_t size() const { return All.size(); }
  Items list(Kind Wanted) const;
  Items listAt(Kind Wanted, const data::Expression &Part, int64_t Value) const;
  std::pair<NodeId, LabelId> refusalOf(uint32_t Item) const;
  MachineSpace::Item describe(uint32_t Item) const;
  /// The node that must be active for it, and the move that it is about.
  std::pair<NodeId, const Move *> placeOf(uint32_t Item) const {
    return {All[Item - First].At, All[Item - First].Of};
  }
  /// How far the values are from showing it, if they tell.
  uint64_t distanceTo(uint32_t Item, Store &Values,
                      ArrayRef<Timer> Timers) const;
  /// The first item of an action, or NoIndex.
  uint32_t itemOf(const Statechart::Action &A) const {
    auto Found = ByAction.find(&A);
    return Found == ByAction.end() ? NoIndex : First + Found->second;
  }

  void sawGuard(const Move &M, bool Holds, Store &Values, Items &Out) const;
  void sawOverlap(const Move &One, const Move &Other, Items &Out) const;
  void sawStuck(NodeId Choice, Items &Out) const { sawEvent(Choice, Tau, Out); }
  void sawDivisions(const Store &Values, Items &Out) const;
  void sawRest(bool StandsStill, Store &Values, Items &Out) const;
  /// \p Event comes while \p Active are.
  void sawEvent(ArrayRef<NodeId> Active, LabelId Event, Items &Out) const;
  /// The same, where it is ignored though guardFor() it holds.
  void sawTemptation(ArrayRef<NodeId> Active, LabelId Event, Store &Values,
                     Items &Out) const;
  /// \p Event has fired a transition from where \p Active were.
  void sawFiring(ArrayRef<NodeId> Active, LabelId Event, Items &Out) const;
  void sawBranch(const Statechart::Action &If, bool Holds, Items &Out) const;
  void sawAssignment(const Statechart::Action &A, Datum Value, Store &Values,
                     Items &Out) const;
  /// A guard that \p Event has to pass in some state, or null.
  const data::Expression *guardFor(LabelId Event) const {
    const Move *M = ByEvent.lookup(Event);
    return M && !M->Guard.isConstant() ? Tree.Guards[M->Guard].Test.get()
                                       : nullptr;
  }
  bool canBeStuck(NodeId Choice) const {
    return ByNode.contains({Choice, Tau});
  }

private:
  struct Entry {
    Kind What;
    NodeId At;
    const Move *Of = nullptr;
    const data::Expression *Part = nullptr;
    /// The outcome, the difference of the two sides, or the event.
    int64_t Value = 0;
    Loc Where = {};
  };

  void addGuard(const Move &M);
  void addActions();
  void addInheritances();
  void addRefusals();
  /// Whether \p M, taken from \p At, would show only in what it assigns.
  bool onlyAssigns(const Move &M, NodeId At) const;
  bool isComparing(const Move &M) const;

  const Hierarchy &Tree;
  uint32_t First;
  std::vector<Entry> All;
  /// Where the entries of each move start.
  std::vector<uint32_t> FirstOfMove;
  llvm::DenseMap<std::pair<NodeId, LabelId>, uint32_t> ByNode, ByHeir;
  llvm::DenseMap<const data::Expression *, uint32_t> ByDivision;
  llvm::DenseMap<const Statechart::Action *, uint32_t> ByAction;
  /// A move for each event, with a guard if any has one.
  llvm::DenseMap<LabelId, const Move *> ByEvent;
};

/// How far the values are from making \p Test fall as \p Wanted; 0 where that
/// is up to a test.
uint64_t distanceTo(const data::Expression &Test, bool Wanted, Store &Values);

} // namespace wright::chart

#endif
