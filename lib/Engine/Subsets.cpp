#include "Engine/Subsets.h"

#include "wright/Support/Machine.h"

using namespace wright;

Subsets::Subsets(const Automaton &Source)
    : Source(Source), NodeOfState(Source.numStates(), NoIndex),
      SeenIn(Source.numStates()) {
  nodeOf(Source.Initial);
}

uint32_t Subsets::nodeOf(StateId S) {
  if (NodeOfState[S] == NoIndex) {
    Alone.assign(1, S);
    NodeOfState[S] = close(Alone);
  }
  return NodeOfState[S];
}

ArrayRef<StateId> Subsets::states(uint32_t Node) const {
  StringRef Raw = Sets[Node];
  return {reinterpret_cast<const StateId *>(Raw.data()),
          Raw.size() / sizeof(StateId)};
}

uint32_t Subsets::close(std::vector<StateId> &States) {
  constexpr size_t BytesPerNode = 128;
  ++Round;
  for (StateId S : States)
    SeenIn[S] = Round;
  for (size_t I = 0; I < States.size(); ++I)
    for (const Arc &A : Source.arcs(States[I]))
      if (A.Label == Tau && std::exchange(SeenIn[A.Target], Round) != Round)
        States.push_back(A.Target);
  std::sort(States.begin(), States.end());
  StringRef Raw(reinterpret_cast<const char *>(States.data()),
                States.size() * sizeof(StateId));
  uint32_t Node = Sets.intern(Raw);
  if (Node == Ranges.size()) {
    Ranges.emplace_back(NoIndex, NoIndex);
    Bytes += Raw.size() + BytesPerNode;
  }
  return Node;
}

ArrayRef<Arc> Subsets::arcs(uint32_t Node) {
  if (Ranges[Node].first == NoIndex) {
    Leaving.clear();
    for (StateId S : states(Node))
      for (const Arc &A : Source.arcs(S))
        if (A.Label != Tau)
          Leaving.push_back(A);
    std::sort(Leaving.begin(), Leaving.end());
    Leaving.erase(llvm::unique(Leaving), Leaving.end());
    uint32_t Begin = Arcs.size();
    for (size_t I = 0; I < Leaving.size(); ++I) {
      Targets.push_back(Leaving[I].Target);
      if (I + 1 == Leaving.size() || Leaving[I + 1].Label != Leaving[I].Label) {
        Arcs.push_back({Leaving[I].Label, Targets.size() == 1
                                              ? nodeOf(Targets[0])
                                              : close(Targets)});
        Targets.clear();
      }
    }
    Ranges[Node] = {Begin, Arcs.size()};
  }
  return {Arcs.data() + Ranges[Node].first, Arcs.data() + Ranges[Node].second};
}

uint32_t Subsets::after(uint32_t Node, LabelId Label) {
  ArrayRef<Arc> Own = arcs(Node);
  const Arc *Found = llvm::lower_bound(Own, Arc{Label, 0});
  return Found != Own.end() && Found->Label == Label ? Found->Target : NoIndex;
}

Exploration::Outcome Subsets::expandAll(uint64_t NodeLimit) {
  for (uint32_t Node = 0; Node < size(); ++Node) {
    std::ignore = arcs(Node);
    if (size() > NodeLimit)
      return Exploration::StateLimit;
    if (Bytes + 6 * sizeof(Arc) * Arcs.size() > memoryLimit())
      return Exploration::MemoryLimit;
  }
  return Exploration::Complete;
}

Automaton Subsets::graph() {
  Automaton Result;
  Result.Labels = Source.Labels;
  for (uint32_t Node = 0; Node < size(); ++Node) {
    llvm::append_range(Result.Arcs, arcs(Node));
    Result.endState();
    if (!Source.StateInfos.empty())
      Result.StateInfos.push_back(
          {.Final = llvm::any_of(
               states(Node), [&](StateId S) { return Source.isFinal(S); })});
  }
  return Result;
}
