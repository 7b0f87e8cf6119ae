// The search for a goal against exhaustive search.

#include "NaiveGoals.h"

#include "Analysis/Testing/Derive.h"
#include "Engine/Goal/Census.h"
#include "Engine/Goal/Errands.h"
#include "Engine/Goal/Pieces.h"
#include "Engine/MonitorSet.h"
#include "Engine/PlainRuns.h"

#include <gtest/gtest.h>

using namespace wright;

TEST(GoalSearch, AgreesWithExhaustiveSearch) {
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 2500; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 6, false);
    Monitor Goal = naive::randomMonitor(R, Net);
    Monitor AsGiven = Goal;
    Goal.finish();
    naive::Product Whole(Net);
    std::optional<size_t> Shortest = Whole.search(AsGiven);

    // A small allowance sends the search on to its other means of proof.
    GoalSearch Search(Net);
    if (auto Hurried = Search.find(Goal, 1 + R() % 20);
        Hurried.Kind != GoalSearch::Answer::Unknown) {
      ASSERT_EQ(Hurried.Kind == GoalSearch::Answer::Found,
                Shortest.has_value());
    }
    GoalSearch::Answer Found = Search.find(Goal, UINT32_MAX);
    ASSERT_EQ(Found.Kind, Shortest ? GoalSearch::Answer::Found
                                   : GoalSearch::Answer::Impossible);
    ++Counts[Shortest.has_value()];
    if (!Shortest)
      continue;
    ASSERT_TRUE(Whole.search(AsGiven, [&](size_t I, uint32_t Sync, LabelId) {
      return I < Found.Run.size() && Found.Run[I] == Sync;
    }));
    ASSERT_EQ(Search.findShortest(Goal, UINT32_MAX).Run.size(), Shortest);
    MonitorSet Watch({&Goal}, Net.Syncs.size());
    MonitorSet::Position At;
    // A planned run may pass a match on the way to the one that it aims at.
    const std::vector<uint32_t> First = Goal.findMatch(Found.Run);
    ASSERT_FALSE(First.empty());
    for (uint32_t Sync : ArrayRef(Found.Run).take_front(First.back() + 1)) {
      ASSERT_FALSE(Watch.matched()[0]);
      Watch.step(At, Sync);
    }
    ASSERT_TRUE(Watch.matched()[0]);
  }
  EXPECT_GT(std::min(Counts[0], Counts[1]), 400U);
}

/// Whether the network can make the answer's run, and be where that says.
static bool isRealRun(const Network &Net, const GoalSearch::Answer &Found) {
  NetworkSpace Space(Net);
  std::vector<Step> Steps;
  std::set<std::pair<size_t, StateId>> Open{{0, 0}}, Seen = Open;
  while (!Open.empty()) {
    auto [Length, S] = Open.extract(Open.begin()).value();
    if (Length == Found.Run.size() &&
        llvm::all_of(llvm::seq<uint32_t>(Found.End.size()),
                     [&, S = S](uint32_t Part) {
                       return Space.localState(S, Part) == Found.End[Part];
                     }))
      return true;
    auto Take = [&, S = S](uint32_t Cause, size_t Then) {
      Steps.clear();
      Space.appendSteps(S, Cause, Steps);
      for (const Step &Taken : Steps)
        if (Seen.emplace(Then, Taken.Target).second)
          Open.emplace(Then, Taken.Target);
    };
    for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
      Take(Space.tauCause(Part), Length);
    if (Length < Found.Run.size())
      Take(Found.Run[Length] < Net.Syncs.size() ? Found.Run[Length] : NoIndex,
           Length + 1);
  }
  return false;
}

namespace {
/// The means that GoalSearch uses only once goals are hard, each by itself.
class LateMeans {
public:
  explicit LateMeans(const Network &Net) : Net(Net) {
    AllRuns.grow(UINT64_MAX, UINT32_MAX);
    FirstRuns.grow(8 * Net.Parts.size(), UINT32_MAX);
    SomeRuns.wander(300, UINT32_MAX);
  }

  /// \p Arc is the flat arc of the goal's gate, if it has one.
  void check(const Monitor &Goal, bool IsPossible, uint32_t Arc = NoIndex) {
    using Answer = GoalSearch::Answer;
    Direct.run(Goal, nullptr, UINT32_MAX);
    const Answer All[] = {
        AllRuns.find(Goal, UINT32_MAX), FirstRuns.find(Goal, UINT32_MAX),
        SomeRuns.find(Goal, UINT32_MAX),
        Around.refine(Goal, Direct, 6, UINT32_MAX, UINT32_MAX)};
    for (auto [Means, Result] : llvm::enumerate(All)) {
      SCOPED_TRACE(Means);
      ++Counts[Means][Result.Kind];
      ASSERT_NE(Result.Kind, IsPossible ? Answer::Impossible : Answer::Found);
      if (Result.Kind != Answer::Found)
        continue;
      ASSERT_TRUE(isRealRun(Net, Result));
      ASSERT_TRUE(Goal.Gate
                      ? llvm::is_contained(Plain.replay(Result.Run).Arcs, Arc)
                      : Goal.IsTrivial || !Goal.findMatch(Result.Run).empty());
    }
  }

  enum : uint8_t { Whole, Begun, Walked, Refined };
  /// By means and by the kind of answer.
  static inline size_t Counts[4][3];

private:
  const Network &Net;
  PlainRuns Plain{Net};
  Census AllRuns{Plain.flat()}, FirstRuns{Plain.flat()}, SomeRuns{Plain.flat()};
  Errands Direct{Plain.flat(), nullptr};
  Pieces Around{Net};
};
} // namespace

static void expectEachMeansWasOfUse() {
  using Answer = GoalSearch::Answer;
  for (auto &Own : LateMeans::Counts)
    EXPECT_GT(Own[Answer::Found], 100U);
  EXPECT_GT(LateMeans::Counts[LateMeans::Whole][Answer::Impossible], 100U);
  EXPECT_GT(LateMeans::Counts[LateMeans::Refined][Answer::Impossible], 100U);
  EXPECT_EQ(LateMeans::Counts[LateMeans::Walked][Answer::Impossible], 0U);
}

TEST(GoalSearch, LateMeansAreRightForAnyMonitor) {
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    const Network Net = naive::randomNetwork(R, 6, false);
    const naive::Product Whole(Net);
    LateMeans Means(Net);
    for (unsigned Count = 0; Count < 10; ++Count) {
      Monitor Goal =
          Count % 2 ? naive::randomMonitor(R, Net) : naive::randomChain(R, Net);
      Goal.finish();
      ASSERT_NO_FATAL_FAILURE(
          Means.check(Goal, Whole.search(Goal).has_value()));
    }
  }
  expectEachMeansWasOfUse();
}

TEST(GoalSearch, LearnsOnlyWhatHolds) {
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 100; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    const Network Net = naive::randomNetwork(R, 6, false);
    const naive::Product Whole(Net);
    GoalSearch Search(Net);
    for (unsigned Count = 0; Count < 50; ++Count) {
      Monitor Goal =
          Count % 4 ? naive::randomChain(R, Net) : naive::randomMonitor(R, Net);
      Goal.finish();
      const bool IsPossible = Whole.search(Goal).has_value();
      const GoalSearch::Answer Result = Search.find(Goal, UINT32_MAX);
      ASSERT_EQ(Result.Kind, IsPossible ? GoalSearch::Answer::Found
                                        : GoalSearch::Answer::Impossible);
      ASSERT_TRUE(!IsPossible || isRealRun(Net, Result));
      ++Counts[IsPossible];
    }
  }
  EXPECT_GT(std::min(Counts[0], Counts[1]), 500U);
}

TEST(GoalSearch, LateMeansAreRightForObligations) {
  for (unsigned Seed = 0; Seed < 60; ++Seed) {
    naive::Random R(Seed);
    const std::string Text = naive::RandomSystem(R).text();
    SCOPED_TRACE(fmt::format("seed {}\n{}", Seed, Text));
    naive::Compiler C(Text);
    const auto &A = C.get<Lts>();
    const naive::Product Whole(*A.Net);
    LateMeans Means(*A.Net);
    const Obligations Wanted =
        findObligations(A, {}, C.Ctx).value_or(Obligations());
    for (const Obligation &O : Wanted.All) {
      SCOPED_TRACE(O.Name);
      ASSERT_NO_FATAL_FAILURE(
          Means.check(O.Pattern,
                      O.Pattern.Gate ? naive::canTake(*A.Net, *O.Pattern.Gate)
                                     : Whole.search(O.Pattern).has_value(),
                      O.Arc));
    }
  }
  expectEachMeansWasOfUse();
}
