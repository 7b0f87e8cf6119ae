// Breadth-first search, a layer at a time. O(nodes + links).

#include "Engine/Ways.h"

using namespace wright;

uint32_t Ways::nodeFor(StateId S, uint32_t Via) {
  // The first node of a layer needs no entry, which spares a deterministic run
  // a wait for memory.
  if (LastLayer < Nodes.size() && Nodes[LastLayer].State == S)
    return LastLayer;
  if (LastLayer < Nodes.size()) {
    if (S >= NodeOf.size())
      NodeOf.resize(Space.numStates());
    uint32_t &Known = NodeOf[S];
    if (Known >= LastLayer && Known < Nodes.size() && Nodes[Known].State == S)
      return Known;
    Known = Nodes.size();
  }
  Nodes.push_back({S, Via});
  return Nodes.size() - 1;
}

void Ways::follow(uint32_t From, LabelId Label, Filter Allows) {
  Space.stepsWith(Nodes[From].State, Label, Steps);
  for (const Step &Next : Steps)
    if (!Allows || Allows(Next))
      Links.push_back({From, nodeFor(Next.Target, Links.size()), Next});
}

void Ways::start(ArrayRef<StateId> States) {
  Nodes.clear();
  Links.clear();
  LastLayer = 0;
  for (StateId S : States)
    nodeFor(S, NoIndex);
}

void Ways::settle(Filter Allows) {
  for (uint32_t From = LastLayer; From < Nodes.size(); ++From)
    follow(From, Tau, Allows);
}

bool Ways::take(ArrayRef<LabelId> Labels, Filter Allows) {
  assert(!llvm::is_contained(Labels, Tau) && "settle() takes hidden steps");
  uint32_t Before = std::exchange(LastLayer, Nodes.size());
  for (uint32_t From = Before; From < LastLayer; ++From)
    for (LabelId Label : Labels)
      follow(From, Label, Allows);
  if (LastLayer < Nodes.size())
    return true;
  LastLayer = Before;
  return false;
}

std::vector<StateId> Ways::resting() const {
  llvm::BitVector Moves(last().size());
  for (auto It = Links.rbegin(); It != Links.rend() && It->From >= LastLayer;
       ++It)
    Moves.set(It->From - LastLayer);
  std::vector<StateId> States;
  for (auto [I, N] : llvm::enumerate(last()))
    if (!Moves[I])
      States.push_back(N.State);
  return States;
}

llvm::BitVector Ways::findUseful() const {
  // Most tests can go only one way.
  if (Nodes.size() == Links.size() + 1 &&
      llvm::all_of(Links, [](const Link &L) { return L.To == L.From + 1; }))
    return llvm::BitVector(Nodes.size(), true);
  std::vector<Digraph::Edge> Backward;
  for (const Link &L : Links)
    Backward.emplace_back(L.To, L.From);
  return findReachable(
      {Nodes.size(), Backward},
      llvm::to_vector(llvm::seq<uint32_t>(LastLayer, Nodes.size())));
}

std::vector<Step> Ways::wayTo(uint32_t Node) const {
  std::vector<Step> Way;
  for (; Nodes[Node].Via != NoIndex; Node = Links[Nodes[Node].Via].From)
    Way.push_back(Links[Nodes[Node].Via].Taken);
  std::reverse(Way.begin(), Way.end());
  return Way;
}
