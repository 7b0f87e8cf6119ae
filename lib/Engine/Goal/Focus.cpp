// Breadth-first search of the product of one table and the monitor.

#include "Focus.h"

using namespace wright;

Focus::Focus(const FlatNetwork &Flat, const Monitor &Goal)
    : Flat(Flat), Goal(Goal) {
  for (StateId At = 0; At < Goal.States.size(); ++At)
    Goal.forEachWatched(At, [&](uint32_t Sync) {
      for (Network::Party P : Flat.parties(Sync))
        Watchers.try_emplace(P.Part, Goal.States.size()).first->second.set(At);
    });
}

bool Focus::add(uint32_t Part, Node First) {
  auto Push = [&](Node N) {
    const size_t Bit = size_t(N.Own) * Goal.States.size() + N.At;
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
    for (const Arc &A : Goal.States[Nodes[Next].At])
      if (llvm::none_of(Flat.parties(A.Label),
                        [&](Network::Party P) { return P.Part == Part; }) &&
          !Refused.contains(A.Label) &&
          Push({First.Own, A.Target, Next, NoIndex}))
        return true;
  return false;
}

bool Focus::hasWay(uint32_t Part, const llvm::BitVector &Avoided) {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  Nodes.clear();
  if (Goal.IsTrivial || (Goal.Gate && Goal.Gate->Part != Part))
    return true;
  const llvm::SmallBitVector &Watched =
      Watchers.try_emplace(Part, Goal.States.size()).first->second;
  Seen.clear();
  Seen.resize(size_t(Table.numStates()) * Goal.States.size());
  if (add(Part, {Table.Initial, Monitor::Start, NoIndex, NoIndex}))
    return true;
  for (uint32_t I = 0; I < Nodes.size(); ++I) {
    const Node N = Nodes[I];
    const bool IsGated = Goal.Gate && N.At == Monitor::Start;
    // Until the monitor is about to watch the part, its steps can wait.
    if (!IsGated && !Watched[N.At] &&
        llvm::none_of(Goal.States[N.At], [&](Arc A) {
          return A.Target != NoIndex && Watched[A.Target];
        }))
      continue;
    for (const Arc &A : Table.arcs(N.Own)) {
      const uint32_t Index = Flat.FirstArc[Part] + Table.indexOf(A);
      auto Add = [&](StateId At) {
        return add(Part, {A.Target, At, I, Index});
      };
      if (Avoided[Index])
        continue;
      if ((IsGated && Table.indexOf(A) == Goal.Gate->Arc &&
           Add(Goal.Gate->Opens)) ||
          (A.Label == Tau && Add(N.At)))
        return true;
      for (uint32_t Sync : Flat.SyncsOf[Flat.Label[Index]]) {
        ArrayRef<Arc> Moves =
            Watched[N.At] ? Goal.arcs(N.At, Sync) : std::nullopt;
        if (Moves.empty()
                ? Add(N.At)
                : !Refused.contains(Sync) &&
                      llvm::any_of(Moves, [&](Arc M) { return Add(M.Target); }))
          return true;
      }
    }
  }
  return false;
}

bool Focus::narrow(ArrayRef<uint32_t> Parts, llvm::BitVector &Avoided) {
  SmallVector<uint32_t> Way;
  for (uint32_t Part : Parts) {
    while (!hasWay(Part, Avoided)) {
      if (Refused.empty())
        return false;
      Refused.clear();
    }
    Way.clear();
    for (uint32_t I = Nodes.size() - 1; I != NoIndex; I = Nodes[I].Parent)
      if (Nodes[I].Arc != NoIndex)
        Way.push_back(Nodes[I].Arc);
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
    if (!Goal.Gate)
      for (StateId At : Watchers[Part].set_bits())
        for (const Arc &A : Goal.States[At])
          if (llvm::any_of(Flat.parties(A.Label), IsOffWay))
            Refused.insert(A.Label);
  }
  return true;
}
