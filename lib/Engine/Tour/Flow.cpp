// Minimum-cost flow by the primal-dual method. Node potentials keep every
// residual edge's reduced cost at or above zero, and flow moves only where it
// is zero, so the flow is the cheapest for what it has delivered at every
// moment.
//
// Each phase reprices all nodes at once, then pushes blocking flows as Dinic
// does. Phases take turns to price from the sources and from the sinks: either
// alone would serve one source, or one sink, at a time when the other side has
// a single node.

#include "Engine/Tours.h"

#include <queue>

using namespace wright;

namespace {
class FlowSolver {
public:
  FlowSolver(ArrayRef<FlowEdge> Edges, std::vector<int64_t> Given)
      : Edges(Edges), Supply(std::move(Given)), Potential(Supply.size()),
        Flow(Edges.size()), First(Supply.size() + 1), Sides(2 * Edges.size()) {
    for (const FlowEdge &E : Edges) {
      ++First[E.From];
      ++First[E.To];
    }
    for (size_t Node = 0; Node < Supply.size(); ++Node)
      First[Node + 1] += First[Node];
    for (uint32_t I = Edges.size(); I-- > 0;) {
      auto [From, To, Cost] = Edges[I];
      Sides[--First[From]] = {To, 2 * I, int32_t(Cost)};
      Sides[--First[To]] = {From, 2 * I + 1, -int32_t(Cost)};
    }
  }

  std::vector<int64_t> run() {
    for (Sign = 1; findRoots(); Sign = -Sign) {
      reprice();
      keepTight();
      while (findRoots() && layer())
        llvm::for_each(Roots, [&](uint32_t Root) { push(Root); });
    }
    return std::move(Flow);
  }

private:
  /// An edge seen from one end. An odd Index is the view from its target.
  struct Side {
    uint32_t Other, Index;
    int32_t Cost;
  };

  // With Sign -1, everything is seen backwards: the roots are the sinks.
  bool undoes(const Side &S) const { return (S.Index & 1) == (Sign > 0); }
  bool isOpen(const Side &S) const {
    return !undoes(S) || Flow[S.Index / 2] > 0;
  }
  int64_t reducedCost(uint32_t Node, const Side &S) const {
    return Sign * (S.Cost + Potential[Node] - Potential[S.Other]);
  }

  bool findRoots() {
    Roots.clear();
    for (uint32_t Node = 0; Node < Supply.size(); ++Node)
      if (Sign * Supply[Node] > 0)
        Roots.push_back(Node);
    return !Roots.empty();
  }

  void reprice() {
    using Entry = std::pair<int64_t, uint32_t>;
    std::vector<int64_t> Distance(Supply.size(), INT64_MAX);
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> Later;
    std::vector<uint32_t> Now = Roots;
    for (uint32_t Root : Roots)
      Distance[Root] = 0;
    int64_t Current = 0;
    while (!Now.empty() || !Later.empty()) {
      if (Now.empty()) {
        if (auto [Length, Node] = Later.top(); Distance[Node] == Length) {
          Current = Length;
          Now.push_back(Node);
        }
        Later.pop();
        continue;
      }
      uint32_t Node = Now.back();
      Now.pop_back();
      for (uint32_t I = First[Node]; I < First[Node + 1]; ++I) {
        const Side &S = Sides[I];
        int64_t Length = Current + reducedCost(Node, S);
        if (Length >= Distance[S.Other] || !isOpen(S))
          continue;
        Distance[S.Other] = Length;
        if (Length == Current)
          Now.push_back(S.Other);
        else
          Later.emplace(Length, S.Other);
      }
    }
    for (size_t Node = 0; Node < Supply.size(); ++Node)
      Potential[Node] += Sign * std::min(Distance[Node], Current);
  }

  /// Copies the sides with no reduced cost, which are all that this phase uses.
  void keepTight() {
    Tight.clear();
    FirstTight.assign(1, 0);
    for (uint32_t Node = 0; Node < Supply.size(); ++Node) {
      for (uint32_t I = First[Node]; I < First[Node + 1]; ++I)
        if (reducedCost(Node, Sides[I]) == 0)
          Tight.push_back(Sides[I]);
      FirstTight.push_back(Tight.size());
    }
  }

  /// Numbers nodes by their distance from the roots. Returns whether any wants
  /// flow.
  bool layer() {
    Level.assign(Supply.size(), NoIndex);
    Next = FirstTight;
    Queue = Roots;
    for (uint32_t Root : Roots)
      Level[Root] = 0;
    bool Found = false;
    for (size_t Head = 0; Head < Queue.size(); ++Head) {
      uint32_t Node = Queue[Head];
      Found |= Sign * Supply[Node] < 0;
      for (uint32_t I = FirstTight[Node]; I < FirstTight[Node + 1]; ++I) {
        if (Level[Tight[I].Other] == NoIndex && isOpen(Tight[I])) {
          Level[Tight[I].Other] = Level[Node] + 1;
          Queue.push_back(Tight[I].Other);
        }
      }
    }
    return Found;
  }

  /// A depth-first search that carries as much as it can, and books what was
  /// delivered as it backs out, so a long shared way is walked once.
  void push(uint32_t Root) {
    Path.assign(1, {Root, Sign * Supply[Root], 0});
    while (true) {
      Carry &Top = Path.back();
      int64_t Left = Top.Offered - Top.Delivered;
      if (int64_t Wanted = -Sign * Supply[Top.Node]; Wanted > 0 && Left > 0) {
        Top.Delivered += std::min(Wanted, Left);
        Supply[Top.Node] += Sign * std::min(Wanted, Left);
        continue;
      }
      if (uint32_t &I = Next[Top.Node];
          Left > 0 && I < FirstTight[Top.Node + 1]) {
        const Side &S = Tight[I];
        if (Level[S.Other] == Level[Top.Node] + 1 && isOpen(S))
          Path.push_back({S.Other,
                          undoes(S) ? std::min(Left, Flow[S.Index / 2]) : Left,
                          0});
        else
          ++I;
        continue;
      }
      Carry Done = Top;
      Path.pop_back();
      if (Path.empty()) {
        Supply[Root] -= Sign * Done.Delivered;
        return;
      }
      const Side &S = Tight[Next[Path.back().Node]];
      Flow[S.Index / 2] += undoes(S) ? -Done.Delivered : Done.Delivered;
      Path.back().Delivered += Done.Delivered;
      if (Left > 0)
        Level[Done.Node] = NoIndex;
    }
  }

  struct Carry {
    uint32_t Node;
    int64_t Offered, Delivered;
  };

  ArrayRef<FlowEdge> Edges;
  std::vector<int64_t> Supply, Potential, Flow;
  std::vector<uint32_t> First, FirstTight, Next, Level, Roots, Queue;
  std::vector<Side> Sides, Tight;
  std::vector<Carry> Path;
  int64_t Sign = 1;
};
} // namespace

std::vector<int64_t> wright::findCheapestFlow(ArrayRef<FlowEdge> Edges,
                                              std::vector<int64_t> Supply) {
  return FlowSolver(Edges, std::move(Supply)).run();
}
