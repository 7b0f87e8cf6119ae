// Tours and flows against exhaustive search.

#include "Naive.h"

#include "Engine/Tours.h"

#include <gtest/gtest.h>

using namespace wright;

static TourGraph randomTourGraph(naive::Random &R, unsigned MaxNodes,
                                 unsigned MaxEdges) {
  TourGraph G;
  for (unsigned Count = 1 + R() % MaxNodes; Count > 0; --Count)
    G.Final.push_back(R() % 6 == 0);
  for (unsigned Count = R() % (MaxEdges + 1); Count > 0; --Count)
    G.Edges.push_back({uint32_t(R() % G.Final.size()),
                       uint32_t(R() % G.Final.size()), R() % 5 != 0, true});
  return G;
}

static Digraph shapeOf(const TourGraph &G) {
  std::vector<Digraph::Edge> Edges;
  for (const TourGraph::Edge &E : G.Edges)
    Edges.emplace_back(E.From, E.To);
  return {G.Final.size(), Edges};
}

static bool mayEndAt(const TourGraph &G, uint32_t Node) {
  return G.Final[Node] || !findReachable(shapeOf(G), Node).anyCommon(G.Final);
}

/// Checks that the walks are walks and take all that is wanted. Returns their
/// lengths.
static std::vector<size_t> checkWalks(const TourGraph &G,
                                      ArrayRef<Walk> Walks) {
  std::vector<size_t> Lengths;
  llvm::BitVector Taken(G.Edges.size()),
      Reached = findReachable(shapeOf(G), G.Start);
  for (const Walk &W : Walks) {
    uint32_t At = G.Start;
    Lengths.push_back(0);
    for (uint32_t Edge : W) {
      EXPECT_EQ(std::exchange(At, G.Edges[Edge].To), G.Edges[Edge].From);
      Lengths.back() += G.Edges[Edge].IsStep;
      Taken.set(Edge);
    }
    EXPECT_TRUE(mayEndAt(G, At));
  }
  for (auto [I, E] : llvm::enumerate(G.Edges))
    EXPECT_TRUE(Taken[I] || !E.IsWanted || !Reached[E.From]);
  return Lengths;
}

/// Dijkstra's algorithm on pairs of a node and the edges taken so far.
static size_t fewestSteps(const TourGraph &G, unsigned Goal) {
  std::set<std::tuple<size_t, uint32_t, unsigned>> Open{{0, G.Start, 0}};
  std::vector<bool> Seen(G.Final.size() << G.Edges.size()), MayEnd;
  for (uint32_t Node = 0; Node < G.Final.size(); ++Node)
    MayEnd.push_back(mayEndAt(G, Node));
  while (Goal) {
    auto [Length, Node, Taken] = Open.extract(Open.begin()).value();
    if (Seen[Node << G.Edges.size() | Taken])
      continue;
    Seen[Node << G.Edges.size() | Taken] = true;
    if (MayEnd[Node] && Taken == Goal)
      return Length;
    if (MayEnd[Node])
      Open.emplace(Length, G.Start, Taken);
    for (auto [I, E] : llvm::enumerate(G.Edges))
      if (E.From == Node)
        Open.emplace(Length + E.IsStep, E.To, Taken | (1U << I & Goal));
  }
  return 0;
}

TEST(Tours, HaveTheFewestStepsInTotal) {
  for (unsigned Seed = 0; Seed < 1500; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    TourGraph G = randomTourGraph(R, 6, 11);
    unsigned Reachable = 0;
    for (auto [I, E] : llvm::enumerate(G.Edges))
      Reachable |= unsigned(findReachable(shapeOf(G), G.Start).test(E.From))
                   << I;
    Budget Unlimited(UINT64_MAX, "", "");
    size_t Total = 0;
    for (size_t Length : checkWalks(
             G, findTours(G, 0, Unlimited).value_or(std::vector<Walk>())))
      Total += Length;
    ASSERT_EQ(Total, fewestSteps(G, Reachable));
  }
}

TEST(Tours, AreLongerThanAskedOnlyForDeepEdges) {
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    TourGraph G = randomTourGraph(R, 7, 12);
    for (TourGraph::Edge &E : G.Edges)
      E.IsWanted = Seed % 2 || R() % 2;
    unsigned MaxLength = 1 + R() % 6;
    Budget Unlimited(UINT64_MAX, "", "");
    std::vector<Walk> Walks =
        findTours(G, MaxLength, Unlimited).value_or(std::vector<Walk>());
    for (auto [W, Length] : llvm::zip(Walks, checkWalks(G, Walks)))
      ASSERT_TRUE(Length <= MaxLength || llvm::any_of(W, [&](uint32_t Edge) {
                    return fewestSteps(G, 1U << Edge) > MaxLength;
                  }));
  }
}

/// A flow is the cheapest if it meets the supplies and leaves no negative
/// cycle.
TEST(Flow, LeavesNoCheaperWay) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    uint32_t Size = 2 + R() % 60;
    std::vector<FlowEdge> Edges;
    std::vector<int64_t> Supply(Size), Price(Size);
    for (uint32_t I = 0; I < 3 * Size; ++I) {
      Edges.push_back({I % Size,
                       I < Size ? (I + 1) % Size : uint32_t(R() % Size),
                       uint32_t(R() % 4)});
      ++Supply[R() % Size];
      --Supply[R() % (Seed % 2 ? Size : 2)];
    }
    std::vector<int64_t> Flow = findCheapestFlow(Edges, Supply);
    for (auto [E, Amount] : llvm::zip(Edges, Flow)) {
      ASSERT_GE(Amount, 0);
      Supply[E.From] -= Amount;
      Supply[E.To] += Amount;
    }
    ASSERT_EQ(Supply, Price);
    std::vector<int64_t> Before;
    for (uint32_t Round = 0; Round <= Size; ++Round) {
      Before = Price;
      for (auto [E, Amount] : llvm::zip(Edges, Flow)) {
        Price[E.To] = std::min(Price[E.To], Price[E.From] + E.Cost);
        if (Amount)
          Price[E.From] = std::min(Price[E.From], Price[E.To] - E.Cost);
      }
    }
    ASSERT_EQ(Before, Price);
  }
}
