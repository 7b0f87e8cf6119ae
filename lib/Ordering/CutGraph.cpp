#include "CutGraph.h"

#include <algorithm>
#include <cassert>
#include <queue>
#include <utility>

using namespace wright;
using namespace wright::order;

CutGraph::CutGraph(const CutProblem &Problem) : P(Problem) {
  std::vector<Digraph::Edge> Leaving, Entering, Removing;
  for (uint32_t A = 0; A < P.Arcs.size(); ++A) {
    Leaving.emplace_back(P.Arcs[A].From, A);
    Entering.emplace_back(P.Arcs[A].To, A);
    for (uint32_t R : P.remediesOf(A))
      Removing.emplace_back(R, A);
  }
  Out = Digraph(P.NumNodes, Leaving);
  In = Digraph(P.NumNodes, Entering);
  ArcsOf = Digraph(P.Remedies.size(), Removing);
  for (const Remedy &R : P.Remedies)
    Penalty += R.Cost;
}

int64_t CutGraph::weight(const Choice &Chosen) const {
  int64_t Sum = 0;
  for (uint32_t R = 0; R < Chosen.size(); ++R)
    if (Chosen[R])
      Sum += weight(R);
  return Sum;
}

bool CutGraph::isRemoved(uint32_t A, const Choice &Chosen) const {
  for (uint32_t R : P.remediesOf(A))
    if (Chosen[R])
      return true;
  return false;
}

void CutGraph::choose(uint32_t R, Choice &Chosen) const {
  Chosen[R] = 1;
  if (P.Remedies[R].Needs != NoIndex)
    Chosen[P.Remedies[R].Needs] = 1;
}

Layout CutGraph::complete(Choice Chosen, Budget &Work) const {
  Work.spend(20 * P.Arcs.size());
  // What a node still waits for, and what waits for it.
  struct Waiting {
    uint32_t Fixed = 0, LastResorts = 0, Arcs = 0;
    int64_t Cost = 0, Clients = 0;
    bool Placed = false;
  };
  std::vector<Waiting> Nodes(P.NumNodes);
  std::vector<uint8_t> Live(P.Arcs.size());
  auto Count = [&](uint32_t A, int Sign) {
    Live[A] = Sign > 0;
    Waiting &W = Nodes[P.Arcs[A].From];
    W.Arcs += Sign;
    if (P.remediesOf(A).empty()) {
      W.Fixed += Sign;
      return;
    }
    const Remedy &R = P.Remedies[P.remediesOf(A).front()];
    W.LastResorts += Sign * R.LastResort;
    W.Cost += Sign * (R.Cost + 1);
    if (Sign > 0)
      Nodes[P.Arcs[A].To].Clients += R.Cost + 1;
  };
  for (uint32_t A = 0; A < P.Arcs.size(); ++A)
    if (!isRemoved(A, Chosen))
      Count(A, 1);

  // Free nodes go first, then the one that costs least for what it frees. A
  // node's key only falls, so stale entries surface after it is placed.
  using Entry = std::pair<double, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> Queue;
  auto Offer = [&](uint32_t N) {
    const Waiting &W = Nodes[N];
    if (!W.Placed && W.Fixed == 0)
      Queue.emplace(W.LastResorts + W.Cost / (W.Cost + W.Clients + 1.0), N);
  };
  auto Drop = [&](uint32_t A) {
    if (!Live[A])
      return;
    Count(A, -1);
    Offer(P.Arcs[A].From);
  };
  for (uint32_t N = 0; N < P.NumNodes; ++N)
    Offer(N);

  Layout L;
  while (!Queue.empty()) {
    uint32_t N = Queue.top().second;
    Queue.pop();
    if (std::exchange(Nodes[N].Placed, true))
      continue;
    L.Order.push_back(N);
    for (uint32_t A : Out[N]) {
      if (!Live[A])
        continue;
      uint32_t R = P.remediesOf(A).front();
      choose(R, Chosen);
      for (uint32_t Removed : ArcsOf[R])
        Drop(Removed);
    }
    for (uint32_t A : In[N])
      Drop(A);
  }
  assert(L.Order.size() == P.NumNodes && "a cycle has no remedy");
  L.Chosen = std::move(Chosen);
  return L;
}

namespace {

/// A topological order that is kept up as arcs are added.
class GrowingDag {
public:
  GrowingDag(const CutGraph &G, Layout &L, Budget &Work)
      : G(G), Order(L.Order), Work(Work), Servers(G.P.NumNodes),
        Clients(G.P.NumNodes), Position(G.P.NumNodes), Seen(G.P.NumNodes) {
    for (uint32_t I = 0; I < Order.size(); ++I)
      Position[Order[I]] = I;
    for (uint32_t A = 0; A < G.P.Arcs.size(); ++A)
      if (!G.isRemoved(A, L.Chosen))
        add(G.P.Arcs[A]);
    Work.spend(4 * G.P.Arcs.size());
  }

  /// Adds all of \p Arcs, or none of them if they would close a cycle.
  bool tryAdd(ArrayRef<uint32_t> Arcs) {
    for (size_t I = 0; I < Arcs.size(); ++I) {
      const Arc &A = G.P.Arcs[Arcs[I]];
      if (Position[A.To] > Position[A.From] && !moveBefore(A.To, A.From)) {
        while (I-- > 0) {
          Servers[G.P.Arcs[Arcs[I]].From].pop_back();
          Clients[G.P.Arcs[Arcs[I]].To].pop_back();
        }
        return false;
      }
      add(A);
    }
    return true;
  }

private:
  void add(const Arc &A) {
    Servers[A.From].push_back(A.To);
    Clients[A.To].push_back(A.From);
  }

  /// Moves \p Server and all that it needs ahead of \p Client, unless it
  /// needs \p Client.
  bool moveBefore(uint32_t Server, uint32_t Client) {
    // Spares a hub a scan of all its servers for each of them.
    if (Clients[Client].size() < Servers[Server].size() &&
        llvm::is_contained(Clients[Client], Server))
      return false;
    uint32_t Low = Position[Client], High = Position[Server];
    Seen[Server] = ++Stamp;
    Queue.assign(1, Server);
    for (size_t I = 0; I < Queue.size(); ++I) {
      Work.spend(2 + Servers[Queue[I]].size());
      for (uint32_t Next : Servers[Queue[I]]) {
        if (Next == Client)
          return false;
        if (Position[Next] > Low && std::exchange(Seen[Next], Stamp) != Stamp)
          Queue.push_back(Next);
      }
    }
    std::stable_partition(Order.begin() + Low, Order.begin() + High + 1,
                          [&](uint32_t N) { return Seen[N] == Stamp; });
    for (uint32_t I = Low; I <= High; ++I)
      Position[Order[I]] = I;
    Work.spend(High - Low);
    return true;
  }

  const CutGraph &G;
  std::vector<uint32_t> &Order;
  Budget &Work;
  std::vector<std::vector<uint32_t>> Servers, Clients;
  std::vector<uint32_t> Position, Seen, Queue;
  uint32_t Stamp = 0;
};

} // namespace

void CutGraph::prune(Layout &L, ArrayRef<uint32_t> Candidates,
                     Budget &Work) const {
  GrowingDag Dag(*this, L, Work);
  std::vector<uint32_t> NeededBy(P.Remedies.size()), Returning;
  for (uint32_t R = 0; R < P.Remedies.size(); ++R)
    if (L.Chosen[R] && P.Remedies[R].Needs != NoIndex)
      ++NeededBy[P.Remedies[R].Needs];

  for (uint32_t R : Candidates) {
    if (!L.Chosen[R] || NeededBy[R])
      continue;
    L.Chosen[R] = 0;
    Returning.clear();
    for (uint32_t A : ArcsOf[R])
      if (!isRemoved(A, L.Chosen))
        Returning.push_back(A);
    Work.spend(ArcsOf[R].size());
    if (!Dag.tryAdd(Returning))
      L.Chosen[R] = 1;
    else if (P.Remedies[R].Needs != NoIndex)
      --NeededBy[P.Remedies[R].Needs];
  }
}

void CutGraph::prune(Layout &L, Budget &Work) const {
  std::vector<uint32_t> Candidates;
  for (uint32_t R = 0; R < L.Chosen.size(); ++R)
    if (L.Chosen[R])
      Candidates.push_back(R);
  std::stable_sort(
      Candidates.begin(), Candidates.end(),
      [&](uint32_t A, uint32_t B) { return weight(A) > weight(B); });
  prune(L, Candidates, Work);
}

std::vector<uint32_t>
CutGraph::components(const std::vector<uint8_t> &Live) const {
  std::vector<Digraph::Edge> Edges;
  for (uint32_t A = 0; A < P.Arcs.size(); ++A)
    if (Live[A])
      Edges.emplace_back(P.Arcs[A].From, P.Arcs[A].To);
  return findComponents(Digraph(P.NumNodes, Edges)).Of;
}
