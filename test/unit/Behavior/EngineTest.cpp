// Composition, reduction and refinement against their naive twins.

#include "Naive.h"

#include "Engine/Explore/Stepper.h"
#include "Engine/Minimize.h"
#include "Engine/Refinement.h"
#include "Engine/StubbornSets.h"

#include <gtest/gtest.h>

using namespace wright;
using naive::Relation;

static constexpr std::pair<Equivalence, Relation> Bisimulations[] = {
    {Equivalence::Strong, Relation::Strong},
    {Equivalence::Branching, Relation::Branching},
    {Equivalence::DivergentBranching, Relation::Divergent}};

TEST(Explore, GivesTheNaiveProduct) {
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 4, Seed % 2);
    Automaton Expected = naive::product(Net);
    NetworkSpace Space(Net);
    Budget Unlimited(UINT64_MAX, "", "");
    for (const Automaton &Found :
         {*explore(Net, {}).Graph,
          materialize(Space, Unlimited, true).value_or(Automaton())}) {
      ASSERT_EQ(Found.numStates(), Expected.numStates());
      ASSERT_EQ(Found.numArcs(), Expected.numArcs());
      ASSERT_TRUE(naive::areBisimilar(Found, Expected, Relation::Strong));
    }
  }
}

/// Idle parts between the busy ones spread a state over one, two and more
/// words.
TEST(Explore, NumbersLargeProductsAlikeOnAnyThreads) {
  auto Idle = std::make_shared<Automaton>();
  Idle->Arcs = {{Idle->Labels.intern("never"), 255}};
  Idle->groupArcs(256, 0);
  size_t Compared = 0;
  for (unsigned Seed = 0; Compared < 6; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 16, true);
    if (Exploration Size = explore(Net, {9000, 1, false});
        Size.Result || Size.States < 5000)
      continue;
    Net.Parts.resize(Net.Parts.size() + Compared++ % 3 * 8, {"idle", Idle});
    Automaton Expected = naive::product(Net);
    Exploration Counted = explore(Net, {UINT64_MAX, 3, false});
    ASSERT_EQ(Counted.States, Expected.numStates());
    ASSERT_EQ(Counted.Transitions, Expected.numArcs());
    Automaton Alone = *explore(Net, {}).Graph,
              Together = *explore(Net, {UINT64_MAX, 3}).Graph;
    ASSERT_TRUE(Alone.Arcs == Together.Arcs && Alone.First == Together.First);
    Automaton Least = minimize(Alone, Equivalence::Strong);
    Automaton AlsoLeast = minimize(Expected, Equivalence::Strong);
    ASSERT_EQ(Least.numStates(), AlsoLeast.numStates());
    ASSERT_EQ(Least.numArcs(), AlsoLeast.numArcs());
  }
}

TEST(StubbornSets, ReachADeadlockByAsFewEventsAsAllSteps) {
  size_t Deadlocks = 0;
  for (unsigned Seed = 0; Seed < 3000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 6, false);
    NetworkSpace Space(Net);
    FlatNetwork Flat(Space.network());
    StubbornSets Needed(Flat);
    auto Distance = [&](bool Reduces) -> std::optional<size_t> {
      auto IsStuck = [&](StateId S, std::vector<Step> &Out) {
        Space.successors(S, Out);
        bool HasSteps = !Out.empty();
        if (Reduces)
          Needed.findFewest(Space, S, Out);
        EXPECT_EQ(HasSteps, !Out.empty());
        return !HasSteps && !Space.isFinal(S);
      };
      Budget Unlimited(UINT64_MAX, "", "");
      auto Found = findShortest(Space.initial(), IsStuck, Unlimited);
      if (!Found)
        return std::nullopt;
      return eventsOf(Found->Steps, Net.Events).size();
    };
    ASSERT_EQ(Distance(true), Distance(false));
    Deadlocks += Distance(true) > 0U;
  }
  EXPECT_GT(Deadlocks, 100U);
}

TEST(Minimize, GivesOneStateForEachClassOfTheNaiveRelation) {
  for (unsigned Seed = 0; Seed < 3000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Automaton Graph =
        naive::randomAutomaton(R, Seed % 10 ? 10 : 40, 1 + Seed % 3);
    for (auto [Kind, Twin] : Bisimulations) {
      Automaton Least = minimize(Graph, Kind);
      ASSERT_EQ(Least.verify(), "");
      ASSERT_TRUE(naive::areBisimilar(Graph, Least, Twin));
      ASSERT_EQ(Least.numStates(), naive::countClasses(Graph, Twin));
    }
  }
}

/// Sweeps alone settle a small graph. A long tail takes the worklist too.
TEST(Minimize, GivesTheClassesOfGraphsWithLongTails) {
  for (unsigned Seed = 0; Seed < 150; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Automaton Graph;
    const LabelId Event = Graph.Labels.intern("a");
    const StateId Size = 20 + R() % 25;
    for (StateId S = 0; S < Size; ++S) {
      for (StateId To = S + 1; To < Size && (To == S + 1 || R() % 4 == 0); ++To)
        Graph.Arcs.push_back({R() % 4 ? Event : Tau, To});
      if (R() % 16 == 0)
        Graph.Arcs.push_back({R() % 2 ? Event : Tau, StateId(R() % (S + 1))});
      Graph.endState();
    }
    for (auto [Kind, Twin] : Bisimulations) {
      Automaton Least = minimize(Graph, Kind);
      ASSERT_TRUE(naive::areBisimilar(Graph, Least, Twin));
      ASSERT_EQ(Least.numStates(), naive::countClasses(Graph, Twin));
    }
  }
}

/// Visits each pair of sets that one trace leads to in both, with its length,
/// shortest first, until \p Visit returns false.
template <typename Fn>
static void forEachTrace(const Automaton &A, const Automaton &B, Fn Visit) {
  using Pair = std::pair<naive::StateSet, naive::StateSet>;
  std::vector<std::pair<Pair, size_t>> Queue{
      {{naive::after(A, {}), naive::after(B, {})}, 0}};
  std::set<Pair> Seen{Queue[0].first};
  for (size_t I = 0; I < Queue.size(); ++I) {
    auto [Sets, Length] = Queue[I];
    if (!Visit(Sets.first, Sets.second, Length))
      return;
    for (const std::string &Event : naive::observe(B, Sets.second).Possible)
      if (Pair Next{naive::after(A, Sets.first, Event),
                    naive::after(B, Sets.second, Event)};
          Seen.insert(Next).second)
        Queue.emplace_back(Next, Length + 1);
  }
}

TEST(Minimize, ByTracesGivesTheLeastDeterministicGraph) {
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Automaton Graph = naive::randomAutomaton(R, 7, 2);
    Automaton Least = *minimize(Graph, Equivalence::Trace, UINT64_MAX).Graph;
    forEachTrace(Graph, Least,
                 [&](const auto &Ours, const auto &Theirs, size_t) {
                   EXPECT_EQ(Theirs.size(), 1U);
                   EXPECT_EQ(naive::observe(Graph, Ours).Possible,
                             naive::observe(Least, Theirs).Possible);
                   return true;
                 });
    ASSERT_EQ(Least.numStates(), naive::countClasses(Least, Relation::Strong));
  }
}

TEST(Minimize, PartByPartEqualsMinimisingTheProduct) {
  for (unsigned Seed = 0; Seed < 500; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 5, true), Visible;
    Automaton Whole = naive::product(Net);
    for (Equivalence Kind :
         {Equivalence::Strong, Equivalence::Branching, Equivalence::Trace,
          Equivalence::DivergentBranching}) {
      Automaton Expected = *minimize(Whole, Kind, UINT64_MAX).Graph;
      Automaton Found = *minimize(Net, Kind, {}).Graph;
      ASSERT_EQ(Found.numStates(), Expected.numStates());
      ASSERT_EQ(Found.numArcs(), Expected.numArcs());
      ASSERT_TRUE(naive::areBisimilar(Found, Expected, Relation::Strong));
    }
    ASSERT_EQ(absorbHidden(Net, {}, Visible), Exploration::Complete);
    ASSERT_TRUE(naive::areBisimilar(
        minimize(naive::product(Visible), Equivalence::DivergentBranching),
        minimize(Whole, Equivalence::DivergentBranching), Relation::Strong));
  }
}

TEST(Refinement, FindsAShortestViolationOfFailuresAndDivergences) {
  size_t Refined = 0, Violated = 0;
  for (unsigned Seed = 0; Seed < 4000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Automaton Spec = naive::randomAutomaton(R, 5, 2), Impl = Spec;
    if (findDivergent(Spec, [](LabelId L) { return L == Tau; }).any() ||
        Impl.Arcs.empty())
      continue;
    Impl.Arcs[R() % Impl.numArcs()] = {R() % 3 ? LabelId(FirstEvent + R() % 2)
                                               : Tau,
                                       StateId(R() % Impl.numStates())};
    std::optional<size_t> Expected;
    forEachTrace(Spec, Impl,
                 [&](const auto &Allowed, const auto &Reached, size_t Length) {
                   naive::Observation May = naive::observe(Spec, Allowed),
                                      Does = naive::observe(Impl, Reached);
                   auto IsEnough = [&](const auto &Offered) {
                     return llvm::any_of(May.Acceptances, [&](const auto &Due) {
                       return std::includes(Offered.begin(), Offered.end(),
                                            Due.begin(), Due.end());
                     });
                   };
                   if (Allowed.empty() || Does.Diverges ||
                       !llvm::all_of(Does.Acceptances, IsEnough))
                     Expected = Length;
                   return !Expected;
                 });

    Budget Unlimited(UINT64_MAX, "", "");
    std::optional<Violation> Found =
        findViolation(Spec, Impl, {0, 1, 2, 3}, Unlimited);
    ASSERT_EQ(Found.has_value(), Expected.has_value());
    ++(Found ? Violated : Refined);
    if (Found) {
      naive::Trace Events = eventsOf(Found->Trace, Impl.Labels);
      ASSERT_EQ(Events.size(), Expected);
      ASSERT_FALSE(naive::after(Impl, Events).empty());
    }
  }
  EXPECT_GT(std::min(Refined, Violated), 500U);
}

TEST(Stepper, TabulatedStepsAreThoseOfTheRules) {
  unsigned Wide = 0;
  for (unsigned Seed = 0; Seed < 150; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, Seed % 2 ? 6 : 60, true);
    Stepper Plain(Net), Quick(Net);
    Quick.tabulate();
    Wide += Plain.width() == 2;
    std::vector<uint64_t> State(Plain.initial(),
                                Plain.initial() + Plain.width());
    for (unsigned Count = 0; Count < 50; ++Count) {
      StepBuffer Expected, Found;
      Plain.expand<0>(State.data(), Expected);
      if (State.size() == 1)
        Quick.expand<1>(State.data(), Found);
      else
        Quick.expand<2>(State.data(), Found);
      ASSERT_EQ(Expected.Size, Found.Size);
      if (Found.Size == 0)
        break;
      for (size_t I = 0; I < Found.Size; ++I)
        ASSERT_EQ(Expected.Headers[I].Cause, Found.Headers[I].Cause);
      ASSERT_TRUE(std::equal(Found.Words.data(),
                             Found.Words.data() + Found.Size * State.size(),
                             Expected.Words.data()));
      std::copy_n(&Found.Words[R() % Found.Size * State.size()], State.size(),
                  State.begin());
    }
  }
  EXPECT_GT(Wide, 5u);
}
