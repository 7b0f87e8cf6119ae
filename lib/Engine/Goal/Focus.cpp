// Breadth-first search of the product of one table and the monitor.

#include "Focus.h"

using namespace wright;

Focus::Focus(const FlatNetwork &Flat)
    : Flat(Flat), Watchers(Flat.Net.Parts.size()), Refused(Flat.tick() + 1) {}

void Focus::setGoal(const Monitor &NewGoal) {
  constexpr size_t MostBytes = 32 << 20;
  if (Memory.getBytesAllocated() + StopBytes > MostBytes) {
    Ways.clear();
    Stops.clear();
    Memory.Reset();
    StopBytes = 0;
  }
  Goal = &NewGoal;
  Refused.reset();
  for (; !Watched.empty(); Watched.pop_back())
    Watchers[Watched.back()].clear();
  for (StateId At = 0; At < Goal->States.size(); ++At) {
    auto Watch = [&](uint32_t Part) {
      if (Watchers[Part].empty())
        Watchers[Watched.emplace_back(Part)].resize(Goal->States.size());
      Watchers[Part].set(At);
    };
    for (const Arc &A : Goal->States[At])
      for (Network::Party P : Flat.parties(A.Label))
        Watch(P.Part);
    ArrayRef<uint32_t> Own = Goal->stops(At);
    if (Own.empty())
      continue;
    auto &[Kept, Parties] = Stops[Own.data()];
    if (!Kept) {
      Kept = Goal->shareStops(At);
      for (uint32_t Sync : Own)
        for (Network::Party P : Flat.parties(Sync))
          Parties.push_back(P.Part);
      sortUnique(Parties);
      StopBytes += sizeof(uint32_t) * (Own.size() + Parties.capacity());
    }
    llvm::for_each(Parties, Watch);
  }
}

bool Focus::concerns(uint32_t Part, StateId At) const {
  return (Goal->Gate && At == Monitor::Start) || watches(Part, At) ||
         llvm::any_of(Goal->States[At], [&](Arc A) {
           return A.Target != NoIndex && watches(Part, A.Target);
         });
}

void Focus::describeOnward(uint32_t Part, StateId At) {
  ++Walk;
  for (Pending.assign(At != NoIndex, At); !Pending.empty();) {
    At = Pending.back();
    Pending.pop_back();
    if (std::exchange(Passed[At], Walk) == Walk)
      continue;
    if (Place[At] == NoIndex && concerns(Part, At)) {
      Place[At] = Named.size();
      Named.push_back(At);
    }
    if (Place[At] != NoIndex)
      Key.push_back(Place[At]);
    else
      for (const Arc &A : Goal->States[At])
        if (A.Target != NoIndex && !Refused[A.Label])
          Pending.push_back(A.Target);
  }
  Key.push_back(NoIndex);
}

void Focus::describe(uint32_t Part, const llvm::BitVector &Avoided) {
  constexpr uint32_t WordBits = 8 * sizeof(Avoided.getData()[0]);
  Key.assign({Part, Goal->Gate ? Goal->Gate->Arc : NoIndex});
  const uint32_t First = Flat.FirstArc[Part], End = Flat.FirstArc[Part + 1];
  for (uint32_t Bit = First - First % WordBits; Bit < End; Bit += WordBits)
    Key.push_back(
        Avoided.getData()[Bit / WordBits] &
        llvm::maskTrailingZeros<uint64_t>(First - std::min(First, Bit)) &
        llvm::maskTrailingOnes<uint64_t>(std::min(End - Bit, WordBits)));
  Named.assign(1, Monitor::Matched);
  Place.assign(Goal->States.size(), NoIndex);
  Place[Monitor::Matched] = 0;
  Passed.assign(Goal->States.size(), Walk = 0);
  describeOnward(Part, Monitor::Start);
  if (Goal->Gate)
    describeOnward(Part, Goal->Gate->Opens);
  for (size_t I = 1; I < Named.size(); ++I) {
    const StateId At = Named[I];
    Key.push_back(watches(Part, At) ? uintptr_t(Goal->stops(At).data()) : 0);
    Key.push_back(Goal->States[At].size());
    for (const Arc &A : Goal->States[At]) {
      Key.push_back(2 * uint64_t(isParty(Part, A.Label) ? A.Label : NoIndex) +
                    Refused[A.Label]);
      describeOnward(Part, A.Target);
    }
  }
}

Focus::Arcs Focus::findWay(uint32_t Part, const llvm::BitVector &Avoided) {
  if (Goal->IsTrivial || (Goal->Gate && Goal->Gate->Part != Part))
    return ArrayRef<uint32_t>();
  describe(Part, Avoided);
  if (auto Known = Ways.find(Key); Known != Ways.end())
    return Known->second;
  Arcs &Found = Ways[ArrayRef(Key).copy(Memory)];
  if (search(Part, Avoided)) {
    SmallVector<uint32_t> Way;
    for (uint32_t I = Nodes.size() - 1; I != NoIndex; I = Nodes[I].Parent)
      if (Nodes[I].Arc != NoIndex)
        Way.push_back(Nodes[I].Arc);
    Found = ArrayRef(Way).copy(Memory);
  }
  return Found;
}

bool Focus::add(uint32_t Part, Node First) {
  auto Push = [&](Node N) {
    const size_t Bit = size_t(N.Own) * Goal->States.size() + N.At;
    if (N.At == NoIndex || Seen[Bit])
      return false;
    Seen.set(Bit);
    Nodes.push_back(N);
    return N.At == Monitor::Matched;
  };
  uint32_t Next = Nodes.size();
  if (Push(First))
    return true;
  for (; Next < Nodes.size(); ++Next)
    for (const Arc &A : Goal->States[Nodes[Next].At])
      if (!isParty(Part, A.Label) && !Refused[A.Label] &&
          Push({First.Own, A.Target, Next, NoIndex}))
        return true;
  return false;
}

bool Focus::search(uint32_t Part, const llvm::BitVector &Avoided) {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  Nodes.clear();
  Seen.clear();
  Seen.resize(size_t(Table.numStates()) * Goal->States.size());
  if (add(Part, {Table.Initial, Monitor::Start, NoIndex, NoIndex}))
    return true;
  for (uint32_t I = 0; I < Nodes.size(); ++I) {
    const Node N = Nodes[I];
    const bool IsGated = Goal->Gate && N.At == Monitor::Start;
    if (!concerns(Part, N.At))
      continue;
    for (const Arc &A : Table.arcs(N.Own)) {
      const uint32_t Index = Flat.FirstArc[Part] + Table.indexOf(A);
      auto Add = [&](StateId At) {
        return add(Part, {A.Target, At, I, Index});
      };
      if (Avoided[Index])
        continue;
      if ((IsGated && Table.indexOf(A) == Goal->Gate->Arc &&
           Add(Goal->Gate->Opens)) ||
          (A.Label == Tau && Add(N.At)))
        return true;
      for (uint32_t Sync : Flat.SyncsOf[Flat.Label[Index]]) {
        ArrayRef<Arc> Moves =
            watches(Part, N.At) ? Goal->arcs(N.At, Sync) : std::nullopt;
        if (Moves.empty() ? Add(N.At)
                          : !Refused[Sync] && llvm::any_of(Moves, [&](Arc M) {
                              return Add(M.Target);
                            }))
          return true;
      }
    }
  }
  return false;
}

bool Focus::narrow(ArrayRef<uint32_t> Parts, llvm::BitVector &Avoided) {
  for (uint32_t Part : Parts) {
    Arcs Found = findWay(Part, Avoided);
    if (!Found && Refused.any()) {
      Refused.reset();
      Found = findWay(Part, Avoided);
    }
    if (!Found)
      return false;
    const ArrayRef<uint32_t> Way = *Found;
    const Automaton &Table = *Flat.Net.Parts[Part].Table;
    for (uint32_t Arc : Way) {
      const StateId From = Flat.Source[Arc] - Flat.FirstState[Part];
      Avoided.set(Flat.FirstArc[Part] + Table.First[From],
                  Flat.FirstArc[Part] + Table.First[From + 1]);
    }
    for (uint32_t Arc : Way)
      Avoided.reset(Arc);
    auto IsOffWay = [&](Network::Party P) {
      return P.Part == Part && llvm::none_of(Way, [&](uint32_t Arc) {
               return Flat.Label[Arc] == Flat.labelOf(P);
             });
    };
    if (!Goal->Gate)
      for (StateId At : Watchers[Part].set_bits())
        for (const Arc &A : Goal->States[At])
          if (llvm::any_of(Flat.parties(A.Label), IsOffWay))
            Refused.set(A.Label);
  }
  return true;
}
