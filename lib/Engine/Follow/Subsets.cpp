// Rabin and Scott's construction, on demand. A node costs the steps of its
// states once.

#include "Engine/Subsets.h"

#include "wright/Support/Machine.h"

using namespace wright;

Subsets::Subsets(StateSpace &Source) : Source(Source), Walk(Source) {
  nodeOf(Source.initial());
}

Subsets::Subsets(const Automaton &Graph)
    : Owned(std::make_unique<ExplicitSpace>(Graph)), Source(*Owned),
      Walk(Source) {
  nodeOf(Graph.Initial);
}

uint32_t Subsets::nodeOf(StateId S) {
  if (S >= NodeOfState.size() || NodeOfState[S] == NoIndex) {
    Walk.start(S);
    uint32_t Node = close();
    NodeOfState.resize(Source.numStates(), NoIndex);
    NodeOfState[S] = Node;
  }
  return NodeOfState[S];
}

uint32_t Subsets::close() {
  constexpr size_t BytesPerNode = 128;
  Walk.settle();
  Members.clear();
  for (Ways::Node N : Walk.last())
    Members.push_back(N.State);
  if (Members.size() == 1) {
    NodeOfState.resize(Source.numStates(), NoIndex);
    if (uint32_t &Known = NodeOfState[Members.front()]; Known != NoIndex)
      return Known;
    NodeOfState[Members.front()] = size();
  } else {
    llvm::sort(Members);
    if (auto Known = NodeOfSet.find(Members); Known != NodeOfSet.end())
      return Known->second;
  }
  Sets.push_back({ArrayRef(Members).copy(Memory)});
  if (Members.size() != 1)
    NodeOfSet[Sets.back().States] = size() - 1;
  Bytes += Members.size() * sizeof(StateId) + BytesPerNode;
  return size() - 1;
}

ArrayRef<Arc> Subsets::arcs(uint32_t Node) {
  if (Sets[Node].Begin == NoIndex) {
    Leaving.clear();
    for (StateId S : states(Node)) {
      Source.successors(S, Steps);
      for (const Step &Next : Steps)
        if (Next.Label != Tau)
          Leaving.push_back({Next.Label, Next.Target});
    }
    sortUnique(Leaving);
    uint32_t Begin = Arcs.size();
    for (size_t I = 0; I < Leaving.size(); ++I) {
      Targets.push_back(Leaving[I].Target);
      if (I + 1 < Leaving.size() && Leaving[I + 1].Label == Leaving[I].Label)
        continue;
      if (Targets.size() > 1)
        Walk.start(Targets);
      Arcs.push_back({Leaving[I].Label,
                      Targets.size() > 1 ? close() : nodeOf(Targets[0])});
      Targets.clear();
    }
    Sets[Node].Begin = Begin;
    Sets[Node].End = Arcs.size();
  }
  return {Arcs.data() + Sets[Node].Begin, Arcs.data() + Sets[Node].End};
}

uint32_t Subsets::afterAny(uint32_t Node, ArrayRef<LabelId> Labels) {
  Walk.start(states(Node));
  return Walk.take(Labels) ? close() : NoIndex;
}

uint32_t Subsets::findAfter(uint32_t Node, LabelId Label) {
  // No list of arcs has the stimuli.
  if ((Sets[Node].Begin == NoIndex || Label >= StimulusBit) &&
      !Source.isListed()) {
    if (auto Known = Followed.find({Node, Label}); Known != Followed.end())
      return Known->second;
    uint32_t Next = afterAny(Node, Label);
    return Followed[{Node, Label}] = Next;
  }
  ArrayRef<Arc> Own = arcs(Node);
  const Arc *Found = llvm::lower_bound(Own, Arc{Label, 0});
  return Found != Own.end() && Found->Label == Label ? Found->Target : NoIndex;
}

Exploration::Outcome Subsets::expandAll(uint64_t NodeLimit) {
  // Few nodes can still be slow to make, if each has most of the states.
  constexpr uint64_t StatesPerNode = 32, FreeNodes = 10'000;
  uint64_t Work = 0;
  for (uint32_t Node = 0; Node < size(); ++Node) {
    Work += states(Node).size();
    for (const Arc &A : arcs(Node))
      Work += states(A.Target).size() - 1;
    if (size() > NodeLimit ||
        Work / StatesPerNode > std::max(NodeLimit, FreeNodes))
      return Exploration::StateLimit;
    if (Bytes + 6 * sizeof(Arc) * Arcs.size() > memoryLimit())
      return Exploration::MemoryLimit;
  }
  return Exploration::Complete;
}

Automaton Subsets::graph() {
  Automaton Result;
  Result.Labels = Source.labels();
  for (uint32_t Node = 0; Node < size(); ++Node) {
    llvm::append_range(Result.Arcs, arcs(Node));
    Result.endState();
    if (llvm::any_of(states(Node),
                     [&](StateId S) { return Source.isFinal(S); })) {
      Result.StateInfos.resize(size());
      Result.StateInfos[Node].Final = true;
    }
  }
  return Result;
}
