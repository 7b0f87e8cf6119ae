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
  MachineSpace::Item describe(uint32_t Item) const;
  /// The node that must be active for it, and the move that it is about.
  std::pair<NodeId, const Move *> placeOf(uint32_t Item) const {
    return {All[Item - First].At, All[Item - First].Of};
  }
  /// How far the values are from showing it, if they tell.
  uint64_t distanceTo(uint32_t Item, Store &Values) const;

  void sawGuard(const Move &M, bool Holds, Store &Values, Items &Out) const;
  void sawOverlap(const Move &One, const Move &Other, Items &Out) const;
  void sawStuck(NodeId Choice, Items &Out) const;
  void sawDivision(const data::Expression *Division, Items &Out) const;
  void sawRest(bool StandsStill, Store &Values, Items &Out) const;
  /// \p Event comes while \p Active are.
  void sawEvent(ArrayRef<NodeId> Active, LabelId Event, Items &Out) const;
  /// A guard that \p Event has to pass in some state, or null.
  const data::Expression *guardFor(LabelId Event) const {
    return ByEvent.lookup(Event);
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
  void addDivisions();
  void addRefusals();
  bool isComparing(const Move &M) const;

  const Hierarchy &Tree;
  uint32_t First;
  std::vector<Entry> All;
  /// Where the entries of each move start.
  std::vector<uint32_t> FirstOfMove;
  llvm::DenseMap<std::pair<NodeId, LabelId>, uint32_t> ByNode;
  llvm::DenseMap<const data::Expression *, uint32_t> ByDivision;
  llvm::DenseMap<LabelId, const data::Expression *> ByEvent;
};

/// How far the values are from making \p Test fall as \p Wanted; 0 where that
/// is up to a test.
uint64_t distanceTo(const data::Expression &Test, bool Wanted, Store &Values);

} // namespace wright::chart

#endif
