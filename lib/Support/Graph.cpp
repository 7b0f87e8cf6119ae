#include "wright/Support/Graph.h"

using namespace wright;

Digraph::Digraph(size_t NumNodes, ArrayRef<Edge> Edges)
    : First(NumNodes + 1), Targets(Edges.size()) {
  for (auto [From, To] : Edges)
    ++First[From];
  for (size_t Node = 0; Node < NumNodes; ++Node)
    First[Node + 1] += First[Node];
  for (auto [From, To] : llvm::reverse(Edges))
    Targets[--First[From]] = To;
}

Digraph Digraph::reversed() const {
  std::vector<Edge> Edges;
  Edges.reserve(numEdges());
  for (uint32_t From = 0; From < size(); ++From)
    for (uint32_t To : (*this)[From])
      Edges.emplace_back(To, From);
  return {size(), Edges};
}

Digraph Components::members() const {
  std::vector<Digraph::Edge> Edges;
  Edges.reserve(Of.size());
  for (uint32_t Node = 0; Node < Of.size(); ++Node)
    Edges.emplace_back(Of[Node], Node);
  return {Count, Edges};
}

Components wright::findComponents(const Digraph &G) {
  struct Frame {
    uint32_t Node, Number;
    const uint32_t *Next, *End;
  };
  // A node's mark is 0 until it is entered, then the least number that it
  // reaches, and at last its component, counted down from NoIndex. So one load
  // tells all, and a closed node never lowers another's mark.
  Components Result;
  std::vector<uint32_t> &Mark = Result.Of, Open;
  Mark.resize(G.size());
  std::vector<Frame> Stack;
  auto Enter = [&](uint32_t Node) {
    Open.push_back(Node);
    Mark[Node] = Open.size();
    ArrayRef<uint32_t> Next = G[Node];
    Stack.push_back({Node, Mark[Node], Next.begin(), Next.end()});
    for (uint32_t To : Next.take_front(8)) {
      __builtin_prefetch(&Mark[To]);
      __builtin_prefetch(G[To].data());
    }
  };

  for (uint32_t Root = 0; Root < G.size(); ++Root) {
    if (!Mark[Root])
      Enter(Root);
    while (!Stack.empty()) {
      Frame &Top = Stack.back();
      uint32_t Low = Mark[Top.Node];
      for (; Top.Next != Top.End && Mark[*Top.Next]; ++Top.Next)
        Low = std::min(Low, Mark[*Top.Next]);
      Mark[Top.Node] = Low;
      if (Top.Next != Top.End) {
        Enter(*Top.Next); // This edge is looked at again on return.
        continue;
      }
      if (Low == Top.Number) {
        for (; Open.size() >= Low; Open.pop_back())
          Mark[Open.back()] = NoIndex - Result.Count;
        ++Result.Count;
      }
      Stack.pop_back();
    }
  }
  for (uint32_t &Own : Mark)
    Own = NoIndex - Own;
  return Result;
}

bool wright::hasCycle(size_t NumNodes, ArrayRef<Digraph::Edge> Edges) {
  Components Cycles = findComponents({NumNodes, Edges});
  return llvm::any_of(Edges, [&](Digraph::Edge E) {
    return Cycles.Of[E.first] == Cycles.Of[E.second];
  });
}

std::vector<uint32_t> wright::findDistances(const Digraph &G,
                                            ArrayRef<uint32_t> Roots) {
  std::vector<uint32_t> Distance(G.size(), NoIndex), Queue = Roots;
  for (uint32_t Root : Roots)
    Distance[Root] = 0;
  for (size_t I = 0; I < Queue.size(); ++I)
    for (uint32_t Next : G[Queue[I]])
      if (Distance[Next] == NoIndex)
        Distance[Queue.emplace_back(Next)] = Distance[Queue[I]] + 1;
  return Distance;
}

llvm::BitVector wright::findReachable(const Digraph &G,
                                      ArrayRef<uint32_t> Roots) {
  llvm::BitVector Seen(G.size());
  std::vector<uint32_t> Work(Roots.begin(), Roots.end());
  for (uint32_t Root : Roots)
    Seen.set(Root);
  while (!Work.empty()) {
    uint32_t Node = Work.back();
    Work.pop_back();
    for (uint32_t To : G[Node]) {
      if (!Seen[To]) {
        Seen.set(To);
        Work.push_back(To);
      }
    }
  }
  return Seen;
}
