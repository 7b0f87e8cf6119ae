// Numbers the states, labels and arcs of all parts in one range each.

#ifndef WRIGHT_LIB_ENGINE_FLATNETWORK_H
#define WRIGHT_LIB_ENGINE_FLATNETWORK_H

#include "wright/IR/Network.h"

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
