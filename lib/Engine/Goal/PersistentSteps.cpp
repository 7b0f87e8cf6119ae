#include "Engine/PersistentSteps.h"

#include "Estimate.h"

using namespace wright;

PersistentSteps::PersistentSteps(NetworkSpace &Space)
    : Space(Space), Flat(std::make_unique<FlatNetwork>(Space.network())) {}

PersistentSteps::~PersistentSteps() = default;

ArrayRef<Arc> PersistentSteps::arcs(StateId S, uint32_t Part) const {
  return Flat->Net.Parts[Part].Table->arcs(Space.localState(S, Part));
}

void PersistentSteps::survey(StateId S) {
  Waits.clear();
  Possible.clear();
  const uint32_t NumParts = Space.isFinal(S) ? 0 : Flat->Net.Parts.size();
  auto Refuses = [&](Network::Party P) {
    return llvm::none_of(arcs(S, P.Part),
                         [&](Arc A) { return A.Label == P.Label; });
  };
  for (uint32_t Part = 0; Part < NumParts; ++Part) {
    for (const Arc &A : arcs(S, Part)) {
      if (A.Label == Tau)
        Possible.emplace_back(Part, Space.tauCause(Part));
      if (A.Label < FirstEvent) // No run gets stuck after the Tick.
        continue;
      for (uint32_t Sync : Flat->SyncsOf[Flat->FirstLabel[Part] + A.Label]) {
        ArrayRef<Network::Party> Parties = Flat->parties(Sync);
        const auto *Blocker = llvm::find_if(Parties, [&](Network::Party P) {
          return P.Part != Part && Refuses(P);
        });
        if (Blocker == Parties.end())
          Possible.emplace_back(Part, Sync);
        for (Network::Party P :
             Blocker == Parties.end() ? Parties : ArrayRef(*Blocker))
          Waits.emplace_back(Part, P.Part);
      }
    }
  }
}

uint64_t PersistentSteps::countAll(StateId S) {
  survey(S);
  return Possible.size();
}

void PersistentSteps::find(StateId S, std::vector<Step> &Out) {
  Out.clear();
  survey(S);
  if (Possible.empty()) {
    Space.appendSteps(S, NoIndex, Out);
    return;
  }

  // A component will do if it waits on none that can move.
  Digraph Graph(Flat->Net.Parts.size(), Waits);
  Components Groups = findComponents(Graph);
  Digraph Members = Groups.members();
  std::vector<uint32_t> Count(Groups.Count);
  for (auto [Part, Cause] : Possible)
    ++Count[Groups.Of[Part]];
  llvm::BitVector LeadsToStep(Groups.Count);
  uint32_t Best = NoIndex;
  for (uint32_t Group = 0; Group < Groups.Count; ++Group) {
    bool IsClosed = true;
    for (uint32_t Part : Members[Group])
      for (uint32_t Other : Graph[Part])
        IsClosed &= !LeadsToStep[Groups.Of[Other]];
    LeadsToStep[Group] = !IsClosed || Count[Group];
    if (IsClosed && Count[Group] &&
        (Best == NoIndex || Count[Group] < Count[Best]))
      Best = Group;
  }
  SmallVector<uint32_t> Causes;
  for (auto [Part, Cause] : Possible)
    if (Groups.Of[Part] == Best)
      Causes.push_back(Cause);
  llvm::sort(Causes);
  Causes.erase(llvm::unique(Causes), Causes.end());
  for (uint32_t Cause : Causes)
    Space.appendSteps(S, Cause, Out);
}
