// Breadth-first search of the product of one table and the monitor.

#include "Focus.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

std::optional<std::vector<uint32_t>>
wright::findOwnWay(const FlatNetwork &Flat, const Monitor &Goal, uint32_t Part,
                   const llvm::BitVector *Avoided) {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  // Where the monitor can go while the part stands still.
  std::vector<SmallVector<StateId, 2>> Meanwhile(Goal.States.size());
  for (auto [At, Arcs] : llvm::enumerate(Goal.States))
    for (const Arc &A : Arcs)
      if (A.Target != NoIndex && A.Target != At &&
          llvm::none_of(Flat.parties(A.Label),
                        [&](Network::Party P) { return P.Part == Part; }))
        Meanwhile[At].push_back(A.Target);
  uint32_t GateArc = NoIndex;
  if (Goal.Gate && Goal.Gate->Part == Part)
    GateArc = Goal.Gate->Arc;
  else if (Goal.Gate)
    return std::vector<uint32_t>();

  struct Node {
    StateId Own, At;
    uint32_t Parent, Arc;
  };
  std::vector<Node> Nodes;
  llvm::BitVector Seen(size_t(Table.numStates()) * Goal.States.size());
  auto Add = [&](Node N) {
    if (size_t Bit = size_t(N.At) * Table.numStates() + N.Own;
        N.At != NoIndex && !Seen[Bit]) {
      Seen.set(Bit);
      Nodes.push_back(N);
    }
  };
  Add({Table.Initial, Goal.IsTrivial ? Monitor::Matched : Monitor::Start,
       NoIndex, NoIndex});
  for (uint32_t I = 0; I < Nodes.size(); ++I) {
    const Node N = Nodes[I];
    if (N.At == Monitor::Matched) {
      std::vector<uint32_t> Way;
      for (; I != NoIndex; I = Nodes[I].Parent)
        if (Nodes[I].Arc != NoIndex)
          Way.push_back(Nodes[I].Arc);
      return Way;
    }
    for (StateId At : Meanwhile[N.At])
      Add({N.Own, At, I, NoIndex});
    for (const Arc &A : Table.arcs(N.Own)) {
      const uint32_t Index = Flat.FirstArc[Part] + Table.indexOf(A);
      if (Avoided && (*Avoided)[Index])
        continue;
      if (Table.indexOf(A) == GateArc && N.At == Monitor::Start)
        Add({A.Target, Goal.Gate->Opens, I, Index});
      if (A.Label == Tau)
        Add({A.Target, N.At, I, Index});
      for (uint32_t Sync : Flat.SyncsOf[Flat.Label[Index]]) {
        ArrayRef<Arc> Moves = Goal.arcs(N.At, Sync);
        if (Moves.empty())
          Add({A.Target, N.At, I, Index});
        for (const Arc &Move : Moves)
          Add({A.Target, Move.Target, I, Index});
      }
    }
  }
  return std::nullopt;
}

bool wright::focus(const FlatNetwork &Flat, const Monitor &Goal,
                   ArrayRef<uint32_t> Parts, llvm::BitVector &Avoided) {
  for (uint32_t Part : Parts) {
    std::optional<std::vector<uint32_t>> Way =
        findOwnWay(Flat, Goal, Part, &Avoided);
    if (!Way)
      return false;
    const Automaton &Table = *Flat.Net.Parts[Part].Table;
    for (uint32_t Arc : *Way) {
      const StateId From = Flat.Source[Arc] - Flat.FirstState[Part];
      Avoided.set(Flat.FirstArc[Part] + Table.First[From],
                  Flat.FirstArc[Part] + Table.First[From + 1]);
    }
    for (uint32_t Arc : *Way)
      Avoided.reset(Arc);
  }
  return true;
}
