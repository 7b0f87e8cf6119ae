// A worklist of the parts that have lost a Sync. First come, first served, so a
// part with many neighbours is asked once for each wave of them.

#include "Halts.h"

#include <deque>

using namespace wright;

/// Whether \p Part has a cycle that needs none of the \p Barred Syncs.
bool Halts::hasCycle(uint32_t Part, const llvm::BitVector &Barred) const {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  std::vector<Digraph::Edge> Edges;
  for (StateId S = 0; S < Table.numStates(); ++S)
    for (Arc A : Table.arcs(S))
      if (A.Label == Tau ||
          (A.Label != Tick &&
           llvm::any_of(Flat.SyncsOf[Flat.labelOf({Part, A.Label})],
                        [&](uint32_t Sync) { return !Barred[Sync]; })))
        Edges.emplace_back(S, A.Target);
  return wright::hasCycle(Table.numStates(), Edges);
}

llvm::BitVector Halts::spread(ArrayRef<uint32_t> Resting, Budget &Work) {
  const size_t NumParts = Flat.Net.Parts.size();
  llvm::BitVector Rests(NumParts), IsQueued(NumParts), Barred(Flat.tick() + 1);
  std::deque<uint32_t> Queue;
  bool IsKnown = false;
  auto Stop = [&](uint32_t Part) {
    Rests.set(Part);
    IsKnown |= HaltsAll[Part];
    for (uint32_t Label = Flat.FirstLabel[Part] + FirstEvent;
         Label < Flat.FirstLabel[Part + 1]; ++Label) {
      for (uint32_t Sync : Flat.SyncsOf[Label]) {
        if (Barred[Sync])
          continue;
        Barred.set(Sync);
        for (Network::Party P : Flat.parties(Sync)) {
          if (!Rests[P.Part] && !IsQueued[P.Part])
            Queue.push_back(P.Part);
          IsQueued.set(P.Part);
        }
      }
    }
  };
  Work.spend(1 + Barred.size() / 64);
  llvm::for_each(Resting, Stop);
  for (; !IsKnown && !Queue.empty(); Queue.pop_front()) {
    const uint32_t Part = Queue.front();
    IsQueued.reset(Part);
    if (!Work.spend(32 + 2 * Flat.Net.Parts[Part].Table->numArcs()))
      break;
    if (!Rests[Part] && !hasCycle(Part, Barred))
      Stop(Part);
  }
  if (IsKnown)
    Rests.set();
  if (Resting.size() == 1)
    HaltsAll[Resting[0]] = Rests.all();
  return Rests;
}
