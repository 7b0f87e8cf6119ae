// Stubborn sets, grown from a goal or found as strongly connected components of
// the relation "waits on". O(what the parts offer in the state).

#include "Engine/StubbornSets.h"

using namespace wright;

void StubbornSets::begin(NetworkSpace &In, StateId S) {
  Space = &In;
  State = S;
  Distance = 0;
  ++Round;
  Chosen.clear();
}

bool StubbornSets::offers(Network::Party P) const {
  return !Flat.leaving(Flat.FirstState[P.Part] +
                           Space->localState(State, P.Part),
                       Flat.ArcsOf[Flat.labelOf(P)])
              .empty();
}

uint32_t StubbornSets::findBlocker(uint32_t Sync, uint32_t Offering) const {
  uint32_t Blocker = NoIndex;
  for (Network::Party P : Flat.parties(Sync)) {
    if (P.Part == Offering || offers(P))
      continue;
    if (PartRound[P.Part] == Round || Chosen.empty())
      return P.Part;
    Blocker = std::min(Blocker, P.Part);
  }
  return Blocker;
}

void StubbornSets::add(uint32_t Part) {
  if (std::exchange(PartRound[Part], Round) != Round)
    Chosen.emplace_back(Part, Distance);
}

void StubbornSets::watch(uint32_t Sync) {
  ArrayRef<Network::Party> Parties = Flat.parties(Sync);
  if (Parties.empty() || llvm::any_of(Parties, [&](Network::Party P) {
        return PartRound[P.Part] == Round;
      }))
    return;
  uint32_t Blocker = findBlocker(Sync);
  add(Blocker == NoIndex ? Parties.front().Part : Blocker);
}

bool StubbornSets::await(uint32_t Sync) {
  if (uint32_t Blocker = findBlocker(Sync); Blocker != NoIndex) {
    add(Blocker);
    return false;
  }
  for (Network::Party P : Flat.parties(Sync))
    add(P.Part);
  return true;
}

bool StubbornSets::close(function_ref<bool(uint32_t)> MayTake,
                         function_ref<void(uint32_t)> Taking,
                         std::vector<Step> &Out, uint32_t Radius) {
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t I = 0; I < Chosen.size(); ++I) {
    auto [Part, Own] = Chosen[I];
    if (Own == Radius)
      return true;
    Distance = Own + 1;
    bool CanStepAlone = false;
    for (const Arc &A : arcsOf(Part)) {
      CanStepAlone |= A.Label == Tau;
      for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, A.Label})]) {
        if (!MayTake(Sync) || std::exchange(SyncRound[Sync], Round) == Round ||
            !await(Sync))
          continue;
        if (Taking)
          Taking(Sync);
        Space->appendSteps(State, Sync == Flat.tick() ? NoIndex : Sync, Out);
      }
    }
    if (CanStepAlone)
      Space->appendSteps(State, Space->tauCause(Part), Out);
  }
  return false;
}

uint64_t StubbornSets::countAll(NetworkSpace &In, StateId S) {
  begin(In, S);
  Waits.clear();
  Possible.clear();
  for (uint32_t Part = 0; !In.isFinal(S) && Part < Flat.Net.Parts.size();
       ++Part) {
    for (const Arc &A : arcsOf(Part)) {
      if (A.Label == Tau)
        Possible.emplace_back(Part, In.tauCause(Part));
      if (A.Label < FirstEvent) // No run gets stuck after the Tick.
        continue;
      for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, A.Label})]) {
        if (std::exchange(SyncRound[Sync], Round) != Round)
          BlockerOf[Sync] = findBlocker(Sync, Part);
        if (BlockerOf[Sync] != NoIndex) {
          Waits.emplace_back(Part, BlockerOf[Sync]);
          continue;
        }
        // The parties all wait on each other, by way of the first.
        uint32_t First = Flat.parties(Sync).front().Part;
        Possible.emplace_back(Part, Sync);
        Waits.insert(Waits.end(), {{Part, First}, {First, Part}});
      }
    }
  }
  return Possible.size();
}

void StubbornSets::findFewest(NetworkSpace &In, StateId S,
                              std::vector<Step> &Out) {
  Out.clear();
  if (countAll(In, S) == 0) {
    In.appendSteps(S, NoIndex, Out);
    return;
  }
  // A component will do if it waits on none that can move.
  Digraph Graph(Flat.Net.Parts.size(), Waits);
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
  sortUnique(Causes);
  for (uint32_t Cause : Causes)
    In.appendSteps(S, Cause, Out);
}
