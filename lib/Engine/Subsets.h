// The subset construction: where a behaviour may be after each trace. It
// remembers what Ways finds, so that a step which was seen is one look-up.

#ifndef WRIGHT_LIB_ENGINE_SUBSETS_H
#define WRIGHT_LIB_ENGINE_SUBSETS_H

#include "Engine/Ways.h"
#include "wright/Engine/Explore.h"

#include "llvm/Support/Allocator.h"

namespace wright {

/// A node is a set of states that is closed under Tau steps; node 0 is the
/// initial one. Nodes are made on demand. The source must outlive it.
class Subsets {
public:
  explicit Subsets(StateSpace &Source);
  explicit Subsets(const Automaton &Source);

  StateSpace &source() const { return Source; }
  uint32_t size() const { return Sets.size(); }
  /// In ascending order.
  ArrayRef<StateId> states(uint32_t Node) const { return Sets[Node].States; }
  /// One arc for each event that some state offers, in order of label. It stays
  /// valid until the next call.
  ArrayRef<Arc> arcs(uint32_t Node);
  /// The node of a state and what it reaches by Tau steps.
  uint32_t nodeOf(StateId S);
  /// The node after an event, or NoIndex.
  uint32_t after(uint32_t Node, LabelId Label) {
    constexpr uint32_t FewArcs = 8;
    const Set &Own = Sets[Node];
    if (Own.Begin == NoIndex || Own.End - Own.Begin > FewArcs ||
        Label >= StimulusBit)
      return findAfter(Node, Label);
    for (uint32_t I = Own.Begin; I < Own.End; ++I)
      if (Arcs[I].Label == Label)
        return Arcs[I].Target;
    return NoIndex;
  }
  /// The same for any of several.
  uint32_t afterAny(uint32_t Node, ArrayRef<LabelId> Labels);
  uint64_t bytes() const { return Bytes; }

  Exploration::Outcome expandAll(uint64_t NodeLimit);
  /// The deterministic automaton, after expandAll(). A node is final if one of
  /// its states is.
  Automaton graph();

protected:
  std::unique_ptr<StateSpace> Owned;
  StateSpace &Source;
  Ways Walk;
  std::vector<Step> Steps;

private:
  struct Set {
    ArrayRef<StateId> States;
    /// Its range of Arcs, once that is known.
    uint32_t Begin = NoIndex, End = NoIndex;
  };

  uint32_t findAfter(uint32_t Node, LabelId Label);
  /// The node of the last layer of Walk.
  uint32_t close();

  llvm::BumpPtrAllocator Memory;
  std::vector<Set> Sets;
  llvm::DenseMap<ArrayRef<StateId>, uint32_t> NodeOfSet;
  std::vector<uint32_t> NodeOfState;
  std::vector<Arc> Arcs, Leaving;
  /// For a source that is stepped one event at a time.
  llvm::DenseMap<std::pair<uint32_t, LabelId>, uint32_t> Followed;
  std::vector<StateId> Targets, Members;
  uint64_t Bytes = 0;
};

/// Lets parts that are determinised one by one take a step together. Part P is
/// at node At[P] of SubsetsOf(P). Gives each party's next node, if all agree.
template <typename Lookup>
bool stepTogether(ArrayRef<Network::Party> Parties, ArrayRef<uint32_t> At,
                  Lookup SubsetsOf, SmallVectorImpl<uint32_t> &Next) {
  Next.clear();
  for (auto [Part, Label] : Parties)
    if (Next.emplace_back(SubsetsOf(Part).after(At[Part], Label)) == NoIndex)
      return false;
  return true;
}

} // namespace wright

#endif
