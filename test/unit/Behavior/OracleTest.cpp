// Seeded faults and oracles against whole products.

#include "Naive.h"

#include "Analysis/Mutation/Slips.h"
#include "Analysis/Testing/Derive.h"
#include "Engine/Oracle.h"

#include <gtest/gtest.h>

using namespace wright;

/// Whether \p Holds of where two graphs may be after each trace of the second
/// that has at most \p MostInputs of the event "a".
template <typename Fn>
static bool holdsAlong(const Automaton &A, const Automaton &B, Fn Holds,
                       unsigned MostInputs = UINT_MAX) {
  std::set<std::tuple<naive::StateSet, naive::StateSet, unsigned>> Open{
      {naive::after(A, {}), naive::after(B, {}), MostInputs}},
      Seen = Open;
  while (!Open.empty()) {
    auto [InA, InB, Left] = Open.extract(Open.begin()).value();
    if (!Holds(InA, InB))
      return false;
    for (const std::string &Event : naive::observe(B, InB).Possible) {
      bool Counts = Event == "a" && Left != UINT_MAX;
      if (Event == "TICK" || (Counts && Left == 0))
        continue;
      std::tuple Next(naive::after(A, InA, Event), naive::after(B, InB, Event),
                      Left - Counts);
      if (Seen.insert(Next).second)
        Open.insert(Next);
    }
  }
  return true;
}

TEST(Mutate, EquivalentMeansNoNewTraceAndCaughtMeansADifference) {
  size_t Counts[4] = {};
  for (unsigned Seed = 0; Seed < 40; ++Seed) {
    naive::Random R(Seed);
    std::string Text = naive::RandomSystem(R).text();
    SCOPED_TRACE(fmt::format("seed {}\n{}", Seed, Text));
    naive::Compiler C(Text);
    const auto &Model = C.get<Lts>();
    C.Current.add(std::make_unique<Mapping>("", Loc()))
        .Events.add({"*", {}, {Meaning::Expect}});
    const Automaton Right = naive::product(*Model.Net);
    if (Right.numStates() > 200)
      continue;
    std::unique_ptr<Mutants> Seeded = seedNetwork(Model, UINT32_MAX, C.Ctx);
    std::vector<Fault> Faults;
    Suite Tests("", {});
    for (auto [I, S] : llvm::enumerate(listSlips(*Model.Net, Faults))) {
      SCOPED_TRACE(Faults[I].Description);
      Network Net = *Model.Net;
      Net.Parts[S.Part].Table =
          std::make_shared<Automaton>(S.applyTo(*Net.Parts[S.Part].Table));
      const Automaton Wrong = naive::product(Net);
      Mutants::Finding Result = Seeded->findTest(I, Tests);
      ++Counts[Result.Kind];
      if (Result.Kind == Mutants::Finding::Equivalent) {
        ASSERT_EQ(Seeded->judge(I, Tests), NoIndex);
        ASSERT_TRUE(holdsAlong(Right, Wrong, [](auto &InRight, auto &) {
          return !InRight.empty();
        }));
        continue;
      }
      ASSERT_FALSE(holdsAlong(Right, Wrong, [&](auto &InRight, auto &InWrong) {
        return naive::observe(Right, InRight) == naive::observe(Wrong, InWrong);
      }));
      if (Result.Kind != Mutants::Finding::Found)
        continue;
      std::vector<StringRef> Events = Tests.eventsOf(Result.Test);
      ASSERT_FALSE(
          naive::after(Right, naive::Trace(Events.begin(), Events.end()))
              .empty());
      Tests.add(Result.Test);
      ASSERT_NE(Seeded->judge(I, Tests), NoIndex);
    }
  }
  EXPECT_GT(std::min(Counts[0], Counts[1]), 100U);
  EXPECT_EQ(Counts[Mutants::Finding::Unknown], 0U);
}

TEST(Oracle, IsTheSameForFewInputs) {
  constexpr unsigned MostInputs = 2;
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Lts Model("", {});
    Model.Net = naive::randomNetwork(R, 5, true);
    Mapping Map("", {});
    Map.Events.add({"a", {}, {Meaning::Run}});
    Map.Events.add({"*", {}, {Meaning::Expect}});
    Alphabet Names(Model, &Map);
    for (const Cluster &C : findClusters(*Model.Net)) {
      auto Whole = Oracle::describe(C, Names, {});
      auto Bounded =
          Oracle::describe(C, Names, {.Inputs = MostInputs, .Quick = 0});
      if (!Whole || !Bounded)
        FAIL();
      ASSERT_TRUE(holdsAlong(
          Bounded->Table, Whole->Table,
          [&](auto &Own, auto &Its) {
            if (Own.empty())
              return false;
            auto Sorted = [](auto Offers) {
              llvm::sort(Offers);
              return Offers;
            };
            return Sorted(Bounded->Offers[*Own.begin()]) ==
                   Sorted(Whole->Offers[*Its.begin()]);
          },
          MostInputs));
      ASSERT_TRUE(holdsAlong(Whole->Table, Bounded->Table,
                             [](auto &Its, auto &) { return !Its.empty(); }));
    }
  }
}
