// What `cover` reports, against exhaustive search.

#include "NaiveGoals.h"

#include "Analysis/Testing/Derive.h"
#include "Engine/GoalSearch.h"

#include <gtest/gtest.h>

using namespace wright;

TEST(Cover, TestsAreRunsAndInfeasibleMeansNoRun) {
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 150; ++Seed) {
    naive::Random R(Seed);
    std::string Text = naive::RandomSystem(R).text();
    SCOPED_TRACE(fmt::format("seed {}\n{}", Seed, Text));
    naive::Compiler C(Text);
    const auto &A = C.get<Lts>();
    CoverSettings Settings;
    for (size_t I = 0; I <= size_t(Criterion::Transitions); ++I)
      Settings.Criteria.push_back(Criterion(I));
    Suite Tests("", {});
    CoverReport Result =
        deriveCover(A, Settings, {}, Tests, C.Ctx).value_or(CoverReport());
    Obligations Wanted =
        findObligations(A, Settings.Criteria, C.Ctx).value_or(Obligations());
    naive::Product Whole(*A.Net);

    std::set<uint32_t> Needed;
    for (auto [E, O] : llvm::zip_equal(Result.Entries, Wanted.All)) {
      SCOPED_TRACE(E.Name);
      bool IsFeasible = O.Pattern.Gate ? naive::canTake(*A.Net, *O.Pattern.Gate)
                                       : Whole.search(O.Pattern).has_value();
      ASSERT_EQ(E.State,
                IsFeasible ? CoverReport::Covered : CoverReport::Infeasible);
      // A small allowance sends the search on to its other means of proof.
      if (O.Pattern.Gate && Seed % 4 == 0) {
        ASSERT_NE(GoalSearch(*A.Net).find(O.Pattern, 1 + R() % 30).Kind,
                  IsFeasible ? GoalSearch::Answer::Impossible
                             : GoalSearch::Answer::Found);
      }
      ++Counts[E.State];
      if (E.State != CoverReport::Covered)
        continue;
      std::vector<StringRef> Events = Tests.eventsOf(Tests.tests()[E.Test]);
      ASSERT_FALSE(
          naive::after(Whole.Graph, naive::Trace(Events.begin(), Events.end()))
              .empty());
      ASSERT_TRUE(
          O.Pattern.Gate ||
          Whole.search(O.Pattern, [&](size_t I, uint32_t, LabelId Label) {
            return I < Events.size() && Events[I] == Whole.Graph.Labels[Label];
          }));
      Needed.insert(E.Test);
    }
    ASSERT_EQ(Needed.size(), Tests.tests().size());
  }
  EXPECT_GT(std::min(Counts[0], Counts[1]), 1000U);
}
