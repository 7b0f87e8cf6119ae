// Networks that are reduced part by part, against their whole products.

#include "Services.h"

#include "Analysis/Check/Checks.h"
#include "Engine/Bodies.h"
#include "Engine/Compose.h"
#include "Engine/Minimize.h"

#include <gtest/gtest.h>

using namespace wright;

TEST(Reductions, ShrinkingKeepsBehaviour) {
  unsigned Shrunk = 0;
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 4, true);
    for (LabelId L = FirstEvent; L < Net.Events.size(); ++L)
      if (R() % 2)
        Net.Hidden.set(L);
    Network Small = shrink(Net, Equivalence::DivergentBranching, {});
    Shrunk += Small.Parts.size() < Net.Parts.size();
    ASSERT_TRUE(naive::areBisimilar(naive::product(Net), naive::product(Small),
                                    naive::Relation::Divergent));
  }
  EXPECT_GT(Shrunk, 100u);
}

TEST(Reductions, ReducedPortsHaveTheVerdictsOfListedOnes) {
  unsigned Counts[3] = {};
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    naive::Random R(Seed);
    std::string Text = naive::ServiceTypes.str();
    if (Seed % 2) {
      Text += naive::randomComponent(R, "X");
    } else {
      constexpr StringRef Ends[] = {"H[i]", "H[i]", "TICK", "(W |~| H[i])"};
      Text += fmt::format(
          "Component X Port P[1..3] = {} Computation = ||| i : 1..3 @ H[i] "
          "where H[i] = P[i].ask -> {}_P[i].reply -> {} [] TICK "
          "W = work -> W\n",
          R() % 4 ? "Callee" : "Either", R() % 2 ? "work -> " : "",
          Ends[R() % 4]);
    }
    Text += "Instances x : X Attachments End Configuration";
    SCOPED_TRACE(Text);
    naive::Compiler Compiled(Text);
    const ElementType &Type = *Compiled.get<Architecture>().Types.front();
    CheckSettings Listed, Reduced;
    Listed.Strict = Reduced.Strict = Seed % 5 == 0;
    Listed.MaxListed = UINT64_MAX;
    Reduced.MaxListed = 0;
    std::vector<Finding> Expected = checkPorts(Type, *Type.Body, Listed),
                         Found = checkPorts(Type, *Type.Body, Reduced);
    for (auto [Whole, Part] : llvm::zip_equal(Expected, Found)) {
      ASSERT_EQ(Whole.Outcome, Part.Outcome);
      ++Counts[int(Whole.Outcome)];
    }
  }
  EXPECT_GT(Counts[int(Verdict::Pass)], 100u);
  EXPECT_GT(Counts[int(Verdict::Fail)], 100u);
}

TEST(Reductions, NestedBodiesShowWhatTheWholeHierarchyDoes) {
  for (unsigned Seed = 0; Seed < 40; ++Seed) {
    naive::Random R(Seed);
    std::string Text =
        naive::ServiceTypes.str() + naive::randomComponent(R, "L0");
    for (int Level : {1, 2}) {
      std::string Below = fmt::format("L{}", Level - 1);
      Text += fmt::format(
          "Component L{0} Port P[1..3] = Either Computation Configuration I{0} "
          "{1} Bindings a.P[3] = P[1] b.P[3] = P[2] End Bindings\n",
          Level, naive::randomWiring(R, Below, "L0"));
    }
    Text += "Instances top : L2 Attachments End Configuration";
    SCOPED_TRACE(Text);
    naive::Compiler Compiled(Text);
    const ElementType &Type =
        *Compiled.get<Architecture>().System.Instances.begin()->Type;
    auto Outside = [&](Network Net) {
      for (LabelId L = FirstEvent; L < Net.Events.size(); ++L)
        Net.Hidden[L] = Type.splitLabel(Net.Events[L]).Interface == NoIndex;
      return minimize(Net, Equivalence::DivergentBranching,
                      ExploreOptions{20'000})
          .Graph;
    };
    auto Whole = Outside(compose(*Type.Nested));
    if (!Whole || Whole->numStates() > 60)
      continue;
    ASSERT_TRUE(naive::areBisimilar(*Whole, *Outside(*Bodies().of(Type)),
                                    naive::Relation::Divergent));
  }
}
