#include "Ordering/Plan.h"

#include "CutProblem.h"
#include "Heuristics.h"

#include <cmath>
#include <numeric>

using namespace wright;
using namespace wright::order;

/// Couplings are compared as whole multiples of one part in this many.
static constexpr double CouplingScale = 1e6;

namespace {
/// What a strategy decides.
struct Decision {
  llvm::BitVector IsCut, IsStubbed;
  int64_t LowerBound = 0;
  bool Optimal = false;
};

/// What may happen to a link in one problem.
enum class Fate : uint8_t { Absent, Kept, Cuttable };
} // namespace

/// Cuts links at the least total \p Cost, and strong ones only as a last
/// resort.
static CutSolution cutLinks(const LinkGraph &G,
                            function_ref<Fate(uint32_t)> FateOf,
                            function_ref<int64_t(const Link &)> Cost,
                            llvm::BitVector &IsCut, Budget &Work) {
  CutProblem Problem;
  Problem.NumNodes = G.Graph.numClasses();
  std::vector<uint32_t> LinkOf;
  for (auto [Number, L] : llvm::enumerate(G.Links)) {
    Fate F = FateOf(Number);
    if (F == Fate::Absent)
      continue;
    if (F == Fate::Kept || L.Holds == Strength::Fixed) {
      Problem.addArc(L.From, L.To);
      continue;
    }
    Problem.addArc(L.From, L.To,
                   Problem.addRemedy({Cost(L), L.Holds == Strength::Strong}));
    LinkOf.push_back(Number);
  }
  CutSolution Solution = solveExactly(Problem, Work);
  for (auto [Number, Chosen] : llvm::zip(LinkOf, Solution.Chosen))
    if (Chosen)
      IsCut.set(Number);
  return Solution;
}

static int64_t countOne(const Link & /*L*/) { return 1; }

static int64_t scaledCoupling(const Link &L) {
  return std::llround(L.Coupling * CouplingScale);
}

/// Chooses the fewest stubs, and then few of the cuts that they allow.
static void minimizeStubs(const LinkGraph &G, Decision &D, Budget &Work) {
  CutProblem Problem;
  Problem.NumNodes = G.Graph.numClasses();
  Problem.Remedies.resize(Problem.NumNodes);
  std::vector<uint32_t> StrongLinks;
  for (auto [Number, L] : llvm::enumerate(G.Links)) {
    if (L.Holds != Strength::Strong) {
      Problem.addArc(L.From, L.To, L.Stubs);
      continue;
    }
    Problem.addArc(L.From, L.To, Problem.addRemedy({0, true, L.To}));
    StrongLinks.push_back(Number);
  }
  CutSolution Solution = solveExactly(Problem, Work);
  D.LowerBound = Solution.LowerBound;
  D.Optimal = Solution.Optimal;
  for (uint32_t Class = 0; Class < Problem.NumNodes; ++Class)
    D.IsStubbed[Class] = Solution.Chosen[Class];
  for (auto [I, Number] : llvm::enumerate(StrongLinks))
    D.IsCut[Number] = Solution.Chosen[Problem.NumNodes + I];

  auto FateOf = [&](uint32_t Number) {
    const Link &L = G.Links[Number];
    if (D.IsCut[Number])
      return Fate::Absent;
    bool HasStub =
        llvm::any_of(L.Stubs, [&](uint32_t S) { return D.IsStubbed[S]; });
    return L.Holds == Strength::Weak && HasStub ? Fate::Cuttable : Fate::Kept;
  };
  // However early this stops, no cut is needless.
  constexpr uint64_t Polish = 200'000'000;
  Budget Extra(Polish, "", "");
  cutLinks(G, FateOf, countOne, D.IsCut, Extra);
}

/// Sorts the classes into waves along the links that are not cut.
static void arrange(const LinkGraph &G, const llvm::BitVector &IsCut, Plan &P) {
  const llvm::BitVector &Tested = G.Given.Tested;
  std::vector<Digraph::Edge> Kept;
  for (auto [Number, L] : llvm::enumerate(G.Links))
    if (!IsCut[Number])
      Kept.emplace_back(L.From, L.To);
  for (const OrdEdge &E : G.Graph.edges())
    if (Tested[E.From] && Tested[E.To])
      Kept.emplace_back(E.From, E.To);
  Digraph Servers(G.Graph.numClasses(), Kept);
  Components Rank = findComponents(Servers);

  P.Order.resize(Servers.size());
  std::iota(P.Order.begin(), P.Order.end(), 0);
  llvm::stable_sort(
      P.Order, [&](uint32_t A, uint32_t B) { return Rank.Of[A] < Rank.Of[B]; });
  P.Wave.resize(Servers.size());
  for (uint32_t Class : P.Order) {
    if (Tested[Class])
      continue;
    for (uint32_t Server : Servers[Class])
      P.Wave[Class] = std::max(P.Wave[Class], P.Wave[Server]);
    ++P.Wave[Class];
  }
  auto Key = [&](uint32_t Class) {
    return std::tuple(P.Wave[Class], Tested[Class] ? Rank.Of[Class] : 0, Class);
  };
  llvm::sort(P.Order, [&](uint32_t A, uint32_t B) { return Key(A) < Key(B); });
}

/// Lists the links that the order breaks, and finds each a stub. One that has
/// a choice takes a stub that is there already.
static void assignStubs(const LinkGraph &G, llvm::BitVector IsStubbed,
                        Plan &P) {
  std::vector<uint32_t> Position(P.Order.size());
  for (auto [I, Class] : llvm::enumerate(P.Order))
    Position[Class] = I;
  for (uint32_t Number = 0; Number < G.Links.size(); ++Number) {
    const Link &L = G.Links[Number];
    if (Position[L.To] < Position[L.From])
      continue;
    P.Cuts.push_back({Number, NoIndex});
    if (L.Stubs.size() == 1)
      IsStubbed.set(L.Stubs.front());
  }
  // Parents come before their children, and so get their stubs first.
  auto Key = [&](Cut C) {
    return std::pair(Position[G.Links[C.Link].To],
                     Position[G.Links[C.Link].From]);
  };
  llvm::sort(P.Cuts, [&](Cut A, Cut B) { return Key(A) < Key(B); });
  llvm::BitVector IsUsed(P.Order.size());
  for (Cut &C : P.Cuts) {
    const Link &L = G.Links[C.Link];
    const uint32_t *Known =
        llvm::find_if(L.Stubs, [&](uint32_t S) { return IsStubbed[S]; });
    C.Stub = Known == L.Stubs.end() ? L.Stubs.front() : *Known;
    IsStubbed.set(C.Stub);
    IsUsed.set(C.Stub);
    P.NumStrongCuts += L.Holds == Strength::Strong;
    P.Coupling += L.Coupling;
  }
  P.NumStubs = IsUsed.count();
  llvm::stable_sort(P.Cuts, [&](Cut A, Cut B) {
    return Position[A.Stub] < Position[B.Stub];
  });
}

std::optional<Plan> order::makePlan(const LinkGraph &G, Method M,
                                    Budget &Work) {
  Plan P;
  Decision D{llvm::BitVector(G.Links.size()),
             llvm::BitVector(G.Graph.numClasses())};
  bool ByCoupling = M.Minimize == Objective::Coupling;
  if (M.How != Strategy::Optimal) {
    auto StrongOnly = [&](uint32_t Number) {
      return G.Links[Number].Holds == Strength::Weak ? Fate::Absent
                                                     : Fate::Cuttable;
    };
    Budget Share = Work.share(Work.remaining() / 4);
    cutLinks(G, StrongOnly, countOne, D.IsCut, Share);
    Work.spend(Share.spent());
    if (!cutGreedily(G, M, D.IsCut, P.Capped, Work))
      return std::nullopt;
    D.Optimal = D.IsCut.none();
  } else if (M.Minimize == Objective::Generic) {
    minimizeStubs(G, D, Work);
  } else {
    CutSolution Solution = cutLinks(
        G, [](uint32_t) { return Fate::Cuttable; },
        ByCoupling ? scaledCoupling : countOne, D.IsCut, Work);
    D.LowerBound = Solution.LowerBound;
    D.Optimal = Solution.Optimal;
  }
  arrange(G, D.IsCut, P);
  assignStubs(G, std::move(D.IsStubbed), P);
  P.Optimal = D.Optimal;
  P.LowerBound = static_cast<double>(D.LowerBound);
  if (ByCoupling)
    P.LowerBound = P.Optimal ? P.Coupling : P.LowerBound / CouplingScale;
  // Another stub may serve several cuts, or stand in where none is allowed.
  if (G.MayLackStubs && !P.Cuts.empty() &&
      (M.Minimize == Objective::Generic || G.Given.NoStub.any())) {
    P.MayLackStubs = true;
    P.Optimal = false;
    P.LowerBound = ByCoupling ? 0 : 1;
  }
  return P;
}
