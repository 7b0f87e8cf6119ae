// A worklist of the parts that have lost a Sync. First come, first served, so a
// part with many neighbours is asked once for each wave of them.

#include "Halts.h"

#include "llvm/ADT/Sequence.h"

#include <deque>

using namespace wright;

Halts::Halts(const Network &Net, llvm::BitVector Spared, Budget &Work)
    : Flat(Net), Always{llvm::BitVector(Net.Parts.size()), std::move(Spared)},
      HaltsAll(Net.Parts.size()) {
  Always.Barred.resize(Flat.tick() + 1);
  settle(Always, llvm::to_vector(llvm::seq<uint32_t>(Net.Parts.size())), Work);
}

llvm::BitVector Halts::findLasting(uint32_t Part,
                                   const llvm::BitVector &Barred) const {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  auto IsOpen = [&](Arc A) {
    return A.Label == Tau ||
           (A.Label != Tick &&
            llvm::any_of(Flat.SyncsOf[Flat.labelOf({Part, A.Label})],
                         [&](uint32_t Sync) { return !Barred[Sync]; }));
  };
  // To drop a state may make others passing, and to stop early is sound.
  constexpr unsigned MostRounds = 4;
  llvm::BitVector IsPassing(Table.numStates()), Lasting(Table.Labels.size());
  for (unsigned Round = 0; Round < MostRounds; ++Round) {
    std::vector<Digraph::Edge> Edges;
    for (StateId S = 0; S < Table.numStates(); ++S)
      for (Arc A : Table.arcs(S))
        if (!IsPassing[S] && IsOpen(A))
          Edges.emplace_back(S, A.Target);
    const Components Cycles = findComponents({Table.numStates(), Edges});
    bool HasDropped = false;
    Lasting.reset();
    for (StateId S = 0; S < Table.numStates(); ++S) {
      for (Arc A : IsPassing[S] ? ArrayRef<Arc>() : Table.arcs(S)) {
        if (Cycles.Of[A.Target] != Cycles.Of[S] && A.Label == Tau)
          HasDropped = IsPassing[S] = true;
        else if (Cycles.Of[A.Target] == Cycles.Of[S] && IsOpen(A))
          Lasting.set(A.Label);
      }
    }
    if (!HasDropped || Lasting.none())
      break;
  }
  return Lasting;
}

void Halts::settle(Known &Now, ArrayRef<uint32_t> Parts, Budget &Work) const {
  std::deque<uint32_t> Queue(Parts.begin(), Parts.end());
  llvm::BitVector IsQueued(Now.Rests.size());
  for (uint32_t Part : Parts)
    IsQueued.set(Part);
  for (; !Queue.empty(); Queue.pop_front()) {
    const uint32_t Part = Queue.front();
    const Automaton &Table = *Flat.Net.Parts[Part].Table;
    if (!Work.spend(32 + 2 * Table.numArcs()))
      return;
    const llvm::BitVector Lasting = Now.Rests[Part]
                                        ? llvm::BitVector(Table.Labels.size())
                                        : findLasting(Part, Now.Barred);
    Now.Rests[Part] = Lasting.none();
    if (Now.Rests[Part] && HaltsAll[Part]) {
      Now.Rests.set();
      return;
    }
    for (LabelId Label = FirstEvent; Label < Lasting.size(); ++Label) {
      for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, Label})]) {
        if (Lasting[Label] || Now.Barred[Sync])
          continue;
        Now.Barred.set(Sync);
        for (Network::Party P : Flat.parties(Sync)) {
          if (!Now.Rests[P.Part] && !IsQueued[P.Part])
            Queue.push_back(P.Part);
          IsQueued.set(P.Part);
        }
      }
    }
    IsQueued.reset(Part);
  }
}

llvm::BitVector Halts::spread(ArrayRef<uint32_t> Resting, Budget &Work) {
  Known Now = Always;
  Work.spend(1 + Now.Barred.size() / 64);
  for (uint32_t Part : Resting)
    Now.Rests.set(Part);
  if (!Now.Rests.all())
    settle(Now, Resting, Work);
  if (Resting.size() == 1)
    HaltsAll[Resting[0]] = Now.Rests.all();
  return std::move(Now.Rests);
}
