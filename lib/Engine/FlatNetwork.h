// Numbers the states, labels and arcs of all parts in one range each.

#ifndef WRIGHT_LIB_ENGINE_FLATNETWORK_H
#define WRIGHT_LIB_ENGINE_FLATNETWORK_H

#include "wright/IR/Network.h"

#include "llvm/ADT/Sequence.h"

namespace wright {

struct FlatNetwork {
  /// \p Net must outlive it. O(arcs + parties).
  explicit FlatNetwork(const Network &Net);

  const Network &Net;
  /// For each part, the number of its first state, label and arc.
  std::vector<uint32_t> FirstState{0}, FirstLabel{0}, FirstArc{0};
  std::vector<uint32_t> PartOfState;
  /// By flat label: the Syncs that it is a party to, and its flat arcs. A Tick
  /// is a party to the Sync after the last.
  Digraph SyncsOf, ArcsOf;
  /// By flat arc.
  std::vector<uint32_t> Source, Label, Target;

  uint32_t tick() const { return Net.Syncs.size(); }
  /// The parties of a Sync, the Tick included.
  ArrayRef<Network::Party> parties(uint32_t Sync) const {
    return Sync == tick() ? ArrayRef(Everyone)
                          : ArrayRef(Net.Syncs[Sync].Parties);
  }
  uint32_t labelOf(Network::Party P) const {
    return FirstLabel[P.Part] + P.Label;
  }
  /// The flat arcs of a flat state, as they are written.
  auto arcsOf(uint32_t State) const {
    const uint32_t Part = PartOfState[State];
    const uint32_t *First =
        &Net.Parts[Part].Table->First[State - FirstState[Part]];
    return llvm::seq(FirstArc[Part] + First[0], FirstArc[Part] + First[1]);
  }
  /// Those of \p Arcs, which are in ascending order, that leave a flat state.
  ArrayRef<uint32_t> leaving(uint32_t State, ArrayRef<uint32_t> Arcs) const {
    const uint32_t *First = llvm::partition_point(
        Arcs, [&](uint32_t Arc) { return Source[Arc] < State; });
    return ArrayRef(First, Arcs.end()).take_while([&](uint32_t Arc) {
      return Source[Arc] == State;
    });
  }
  /// A flat arc as its own table has it.
  Arc own(uint32_t Arc) const {
    uint32_t Part = PartOfState[Source[Arc]];
    return Net.Parts[Part].Table->Arcs[Arc - FirstArc[Part]];
  }
  ArcInfo info(uint32_t Arc) const {
    uint32_t Part = PartOfState[Source[Arc]];
    return Net.Parts[Part].Table->info(Arc - FirstArc[Part]);
  }

private:
  std::vector<Network::Party> Everyone;
};

} // namespace wright

#endif
