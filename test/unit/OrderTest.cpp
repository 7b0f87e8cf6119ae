#include "Ordering/Plan.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

using namespace wright;
using namespace wright::order;

namespace {
using enum Dependency;

/// A random ORD, and the rules of `order` written out as plainly as possible.
struct Case {
  Case(unsigned Seed, uint32_t Size, unsigned Percent, bool AllKinds);

  bool has(uint32_t From, uint32_t To, Dependency Kind) const {
    return Graph.findEdge(From, To, Kind) != NoIndex;
  }
  bool isStatic(uint32_t From, uint32_t To) const {
    return has(From, To, Inheritance) || has(From, To, Aggregation) ||
           has(From, To, Association);
  }
  bool isAncestor(uint32_t Up, uint32_t Class) const {
    for (uint32_t P = 0; P < Size; ++P)
      if (has(Class, P, Inheritance) && (P == Up || isAncestor(Up, P)))
        return true;
    return false;
  }
  void tabulate();

  /// What cutting one pair of classes takes.
  struct Pair {
    uint32_t From, To;
    bool IsStrong;
    /// A bit for each class whose stub would do.
    unsigned Stubs;
    double Coupling;
  };
  /// Strong cuts, then the objective.
  using Score = std::pair<unsigned, double>;
  /// Nothing if \p Order cuts what cannot be cut.
  std::optional<Score> score(ArrayRef<uint32_t> Order, Objective Goal) const;
  std::optional<Score> bruteForce(Objective Goal) const;
  /// Checks all that a plan promises, short of being the best.
  void checkValid(const LinkGraph &G, const Plan &P, bool IsMinimal) const;

  uint32_t Size;
  Ord Graph{"random"};
  Restrictions Given;
  std::vector<Pair> Pairs;
};

Case::Case(unsigned Seed, uint32_t Size, unsigned Percent, bool AllKinds)
    : Size(Size), Given{llvm::BitVector(Size), llvm::BitVector(Size)} {
  std::mt19937 Random(Seed);
  auto Chance = [&](unsigned InHundred) { return Random() % 100 < InHundred; };
  for (uint32_t C = 0; C < Size; ++C) {
    Graph.classAt(Graph.addClass(std::to_string(C))).IsAbstract = Chance(25);
    Given.NoStub[C] = AllKinds && Chance(8);
    Given.Tested[C] = AllKinds && Chance(4);
  }
  for (uint32_t From = 0; From < Size; ++From) {
    for (uint32_t To = 0; To < Size; ++To) {
      for (Dependency Kind : {Inheritance, Aggregation, Association, Dynamic}) {
        if (From == To || (Kind == Inheritance && To > From) ||
            (!AllKinds && Kind != Association) || !Chance(Percent))
          continue;
        OrdEdge &E = Graph.edgeAt(Graph.addEdge(From, To, Kind));
        E.Attributes = Random() % 4;
        E.Methods = 1 + Random() % 5;
      }
    }
  }
  tabulate();
}

void Case::tabulate() {
  std::map<std::pair<uint32_t, uint32_t>, std::pair<double, double>> Members;
  double MaxAttributes = 1, MaxMethods = 1;
  for (const OrdEdge &E : Graph.edges()) {
    auto &[Attributes, Methods] = Members[{E.From, E.To}];
    MaxAttributes = std::max(MaxAttributes, Attributes += E.Attributes);
    MaxMethods = std::max(MaxMethods, Methods += E.Methods);
  }
  for (auto [Ends, Used] : Members) {
    auto [From, To] = Ends;
    if (Given.Tested[From] || Given.Tested[To])
      continue;
    unsigned Stubs = 0;
    for (uint32_t S = 0; S < Size && !has(From, To, Inheritance); ++S) {
      bool Serves =
          !isStatic(From, To) && !Graph.classAt(S).IsAbstract &&
          (has(To, S, Inheritance) || (isAncestor(S, To) && isStatic(From, S)));
      if ((S == To || Serves) && !Given.NoStub[S] && !Given.Tested[S])
        Stubs |= 1U << S;
    }
    Pairs.push_back(
        {From, To, has(From, To, Aggregation), Stubs,
         std::hypot(Used.first / MaxAttributes, Used.second / MaxMethods) /
             std::sqrt(2)});
  }
}

std::optional<Case::Score> Case::score(ArrayRef<uint32_t> Order,
                                       Objective Goal) const {
  SmallVector<uint32_t> Place(Size), Needs;
  for (uint32_t I = 0; I < Size; ++I)
    Place[Order[I]] = I;
  Score Total;
  for (const Pair &P : Pairs) {
    if (Place[P.To] < Place[P.From])
      continue;
    if (!P.Stubs)
      return std::nullopt;
    Needs.push_back(P.Stubs);
    Total.first += P.IsStrong;
    Total.second += Goal == Objective::Coupling ? P.Coupling : 1;
  }
  for (unsigned Set = 0; Goal == Objective::Generic && Set < 1U << Size; ++Set)
    if (llvm::popcount(Set) < Total.second &&
        llvm::all_of(Needs, [&](unsigned Stubs) { return Stubs & Set; }))
      Total.second = llvm::popcount(Set);
  return Total;
}

std::optional<Case::Score> Case::bruteForce(Objective Goal) const {
  std::vector<uint32_t> Order(Size);
  std::iota(Order.begin(), Order.end(), 0);
  std::optional<Score> Best;
  do
    if (std::optional<Score> S = score(Order, Goal); S && (!Best || S < Best))
      Best = S;
  while (std::next_permutation(Order.begin(), Order.end()));
  return Best;
}

void Case::checkValid(const LinkGraph &G, const Plan &P, bool IsMinimal) const {
  ASSERT_EQ(P.Order.size(), Size);
  std::vector<uint32_t> Place(Size, NoIndex);
  for (uint32_t I = 0; I < Size; ++I)
    Place[P.Order[I]] = I;
  ASSERT_FALSE(llvm::is_contained(Place, NoIndex));

  std::vector<Digraph::Edge> Kept;
  size_t Broken = 0;
  unsigned Stubbed = 0;
  for (const Pair &Dep : Pairs) {
    if (Place[Dep.To] < Place[Dep.From]) {
      Kept.emplace_back(Dep.From, Dep.To);
      continue;
    }
    ++Broken;
    auto Found = llvm::find_if(P.Cuts, [&](Cut C) {
      return G.Links[C.Link].From == Dep.From && G.Links[C.Link].To == Dep.To;
    });
    ASSERT_NE(Found, P.Cuts.end());
    EXPECT_TRUE(Dep.Stubs >> Found->Stub & 1);
    Stubbed |= 1U << Found->Stub;
  }
  EXPECT_EQ(P.Cuts.size(), Broken);
  EXPECT_EQ(P.NumStubs, llvm::popcount(Stubbed));
  for (Cut C : IsMinimal ? ArrayRef(P.Cuts) : ArrayRef<Cut>())
    EXPECT_TRUE(findReachable(Digraph(Size, Kept),
                              G.Links[C.Link].To)[G.Links[C.Link].From])
        << "a needless cut";
}

double valueOf(const Plan &P, Objective Goal) {
  if (Goal == Objective::Coupling)
    return P.Coupling;
  return Goal == Objective::Generic ? P.NumStubs : double(P.Cuts.size());
}

Plan planWithin(const LinkGraph &G, Method M, uint64_t Steps = UINT64_MAX) {
  Budget Work(Steps, "", "");
  return makePlan(G, M, Work).value_or(Plan());
}

/// The optimum of a graph of associations, by dynamic programming over the
/// sets of classes that are tested first.
double bestOverSubsets(const Case &C, Objective Goal) {
  std::vector<double> Best(1U << C.Size, HUGE_VAL);
  std::vector<std::vector<Case::Pair>> Into(C.Size);
  for (const Case::Pair &P : C.Pairs)
    Into[P.To].push_back(P);
  Best[0] = 0;
  for (unsigned Done = 0; Done < Best.size(); ++Done) {
    for (uint32_t Next = 0; Next < C.Size; ++Next) {
      if (Done >> Next & 1)
        continue;
      double Cost = 0;
      for (const Case::Pair &P : Into[Next])
        if (Done >> P.From & 1)
          Cost += Goal == Objective::Coupling ? P.Coupling : 1;
      if (Goal == Objective::Generic)
        Cost = std::min(Cost, 1.0);
      double &Slot = Best[Done | 1U << Next];
      Slot = std::min(Slot, Best[Done] + Cost);
    }
  }
  return Best.back();
}

constexpr Objective Goals[] = {Objective::Generic, Objective::Specific,
                               Objective::Coupling};
constexpr double Rounding = 1e-4;
} // namespace

TEST(Order, EachObjectiveEqualsBruteForce) {
  unsigned WithStrongCuts = 0, WithStandIns = 0, Impossible = 0;
  for (unsigned Seed = 0; Seed < 600; ++Seed) {
    SCOPED_TRACE(Seed);
    Case C(Seed, 3 + Seed % 4, 10 + Seed % 25, /*AllKinds=*/true);
    LinkGraph G(C.Graph, C.Given);
    for (Objective Goal : Goals) {
      std::optional<Case::Score> Best = C.bruteForce(Goal);
      ASSERT_EQ(Best.has_value(), G.findFixedCycle().empty());
      if (!Best) {
        ++Impossible;
        continue;
      }
      Plan P = planWithin(G, {Strategy::Optimal, Goal});
      C.checkValid(G, P, /*IsMinimal=*/true);
      EXPECT_TRUE(P.Optimal);
      EXPECT_EQ(P.NumStrongCuts, Best->first);
      EXPECT_NEAR(valueOf(P, Goal), Best->second, Rounding);
      EXPECT_NEAR(P.LowerBound, Best->second, Rounding);
      WithStrongCuts += P.NumStrongCuts > 0;
      WithStandIns += llvm::any_of(
          P.Cuts, [&](Cut X) { return X.Stub != G.Links[X.Link].To; });
    }
  }
  EXPECT_GT(WithStrongCuts, 100U);
  EXPECT_GT(WithStandIns, 30U);
  EXPECT_GT(Impossible, 0U);
}

// Dense graphs have fractional relaxations, so these need cuts and branches.
TEST(Order, DenseGraphsEqualDynamicProgrammingAndBoundsHoldAtAnyLimit) {
  unsigned Unproved = 0;
  for (unsigned Seed = 0; Seed < 60; ++Seed) {
    SCOPED_TRACE(Seed);
    Case C(Seed, 12 + Seed % 4, 25 + Seed % 40, /*AllKinds=*/false);
    LinkGraph G(C.Graph, C.Given);
    for (Objective Goal : Goals) {
      double Best = bestOverSubsets(C, Goal);
      for (uint64_t Steps : {0UL, 300'000UL, 1'500'000UL, UINT64_MAX}) {
        Plan P = planWithin(G, {Strategy::Optimal, Goal}, Steps);
        C.checkValid(G, P, /*IsMinimal=*/true);
        EXPECT_LE(P.LowerBound, Best + Rounding);
        EXPECT_TRUE(P.Optimal || Steps != UINT64_MAX);
        EXPECT_TRUE(!P.Optimal || valueOf(P, Goal) < Best + Rounding);
        Unproved += !P.Optimal;
      }
    }
  }
  EXPECT_GT(Unproved, 100U);
}

TEST(Order, PublishedStrategiesAreValidAndNeverBeatTheOptimum) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    SCOPED_TRACE(Seed);
    Case C(Seed, 4 + Seed % 7, 8 + Seed % 15, /*AllKinds=*/true);
    LinkGraph G(C.Graph, C.Given);
    if (!G.findFixedCycle().empty())
      continue;
    Plan Stubs = planWithin(G, {Strategy::Optimal, Objective::Generic});
    Plan Cuts = planWithin(G, {Strategy::Optimal, Objective::Specific});
    for (Strategy How : {Strategy::Chen, Strategy::Kung, Strategy::TaiDaniels,
                         Strategy::LeTraon, Strategy::Briand}) {
      Plan P = planWithin(G, {How, Objective::Generic, Seed % 2 ? 3U : 1000U});
      C.checkValid(G, P, /*IsMinimal=*/false);
      EXPECT_EQ(P.NumStrongCuts, Cuts.NumStrongCuts);
      EXPECT_GE(P.NumStubs, Stubs.NumStubs);
      EXPECT_GE(P.Cuts.size(), Cuts.Cuts.size());
    }
  }
}

// The complete graph on five classes has 10 + 20 + 30 + 24 elementary cycles.
TEST(Order, ChenEnumeratesEachCycleOnce) {
  Case C(0, 5, 100, /*AllKinds=*/false);
  LinkGraph G(C.Graph, C.Given);
  EXPECT_FALSE(
      planWithin(G, {Strategy::Chen, Objective::Generic, 84}).Capped.any());
  EXPECT_TRUE(
      planWithin(G, {Strategy::Chen, Objective::Generic, 83}).Capped.Cycles);
}
