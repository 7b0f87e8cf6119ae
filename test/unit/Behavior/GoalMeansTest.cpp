// The quick means of the search for a goal, each against exhaustive search.

#include "NaiveGoals.h"

#include "Engine/Goal/Errands.h"
#include "Engine/Goal/Focus.h"
#include "Engine/Goal/Reduction.h"
#include "Engine/Goal/Rounds.h"

#include <gtest/gtest.h>

using namespace wright;

TEST(Errands, MakeRealRunsThatAvoidWhatTheyMust) {
  size_t Possible = 0, Found = 0;
  for (unsigned Seed = 0; Seed < 500; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    const Network Net = naive::randomNetwork(R, 5, false);
    const FlatNetwork Flat(Net);
    llvm::BitVector Avoided;
    Network Without = Net;
    for (Network::Part &P : Without.Parts) {
      auto Table = std::make_shared<Automaton>(*P.Table);
      // No Sync has this label.
      const LabelId Unused = Table->Labels.append("unused");
      for (Arc &A : Table->Arcs) {
        Avoided.push_back(R() % 8 == 0);
        A.Label = Avoided.back() ? Unused : A.Label;
      }
      P.Table = Table;
    }
    const naive::Product Whole(Without);
    Errands Direct(Flat, nullptr);
    for (unsigned Count = 0; Count < 5; ++Count) {
      Monitor Goal = naive::randomMonitor(R, Net);
      Goal.finish();
      const bool IsPossible = Whole.search(Goal).has_value();
      const GoalSearch::Answer Result = Direct.run(Goal, &Avoided, UINT32_MAX);
      Possible += IsPossible;
      ASSERT_FALSE(IsPossible && Result.Kind == GoalSearch::Answer::Impossible);
      if (Result.Kind != GoalSearch::Answer::Found)
        continue;
      ++Found;
      ASSERT_TRUE(Whole.search(Goal, [&](size_t I, uint32_t Sync, LabelId) {
        return I < Result.Run.size() && Result.Run[I] == Sync;
      }));
    }
  }
  EXPECT_GT(Possible, 300U);
  EXPECT_GT(Found, Possible * 3 / 4);
}

/// Services that each make two calls before they answer. Some may answer at
/// once, and some answer only once.
static Network randomServices(naive::Random &R) {
  enum : LabelId { Accept = FirstEvent, Ask, Hear, Again, HearAgain, Answer };
  const uint32_t Size = 4 + R() % 3;
  Network Net;
  auto Join = [&](SmallVector<Network::Party, 2> Parties) {
    Net.Syncs.push_back({Net.Events.append("e"), std::move(Parties)});
  };
  for (uint32_t Part = 0; Part < Size; ++Part) {
    auto Table = std::make_shared<Automaton>();
    for (LabelId Label = Accept; Label <= Answer; ++Label) {
      Table->Labels.append("");
      const StateId Next = Label - Accept + 1;
      Table->Arcs.push_back({Label, Label == Answer && R() % 2 ? 0 : Next});
      if (Label == Ask && R() % 3 == 0)
        Table->Arcs.push_back({Tau, Answer - Accept});
      Table->endState();
    }
    Table->endState();
    Net.Parts.push_back({"", Table});
    for (LabelId Call : {Ask, Again}) {
      const uint32_t Other = (Part + 1 + R() % (Size - 1)) % Size;
      Join({{Part, Call}, {Other, Accept}});
      Join({{Part, Call + 1}, {Other, Answer}});
    }
  }
  Join({{0, Accept}});
  Join({{0, Answer}});
  Net.Hidden.resize(Net.Events.size());
  return Net;
}

TEST(Errands, SnagsRuleOutOnlyWhatNoRunDoes) {
  // By whether it is a circle, and whether it was proved.
  size_t Counts[2][2] = {};
  for (unsigned Seed = 0; Seed < 800; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    const Network Net = randomServices(R);
    const FlatNetwork Flat(Net);
    const naive::Product Whole(Net);
    llvm::BitVector SomeDead;
    for (auto [Arc, Label] : llvm::enumerate(Flat.Label))
      SomeDead.push_back(Flat.own(Arc).Label != Tau && R() % 40 == 0 &&
                         llvm::none_of(Flat.SyncsOf[Label], [&](uint32_t Sync) {
                           return llvm::is_contained(Whole.Syncs, Sync);
                         }));
    Errands Direct(Flat, nullptr, &SomeDead);
    for (unsigned Count = 0; Count < 5; ++Count) {
      Monitor Goal = naive::randomChain(R, Net);
      Goal.finish();
      Direct.run(Goal, nullptr, UINT32_MAX);
      for (const Errands::Snag &Own : Direct.snags()) {
        std::optional<Monitor> Step = ruleOutSnag(Net, Direct, Own, UINT32_MAX);
        ++Counts[Own.Parts.size() > 2][Step.has_value()];
        ASSERT_FALSE(Step && Whole.search(*Step));
      }
    }
  }
  for (auto &Own : Counts)
    EXPECT_GT(std::min(Own[false], Own[true]), 30U);
}

TEST(Focus, RemembersOnlyWhatHolds) {
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 150; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    const Network Net = naive::randomNetwork(R, 5, false);
    const FlatNetwork Flat(Net);
    const SharedSyncs Stops = naive::randomStops(R, Net.Syncs.size());
    Focus Old(Flat);
    for (unsigned Count = 0; Count < 60; ++Count) {
      Monitor Goal =
          Count % 3 ? naive::randomChain(R, Net) : naive::randomMonitor(R, Net);
      if (R() % 2)
        Goal.setStops(Goal.States.size() - 1, Stops);
      Goal.finish();
      llvm::BitVector Avoided(Flat.Source.size());
      if (!Avoided.empty() && R() % 2)
        Avoided.set(R() % Avoided.size());
      Focus New(Flat);
      Old.setGoal(Goal);
      New.setGoal(Goal);
      for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
        const bool HasWay = New.hasWay(Part, Avoided);
        ASSERT_EQ(Old.hasWay(Part, Avoided), HasWay);
        ++Counts[HasWay];
      }
    }
  }
  EXPECT_GT(std::min(Counts[0], Counts[1]), 1000U);
}

/// A leader asks each follower, and counts their answers. Each follower is two
/// small queues in a row, or stages that tidy up after they have sent. With a
/// fault, it may count wrongly or hear twice.
static Network randomGathering(naive::Random &R) {
  enum : LabelId { In = FirstEvent, Out, Ask };
  const uint32_t Followers = 2, Answers = Followers - (R() % 5 == 0);
  Network Net;
  auto Add = [&](uint32_t NumStates, auto AddArcs) {
    auto Table = std::make_shared<Automaton>();
    for (StringRef Label : {"in", "out", "ask0", "ask1"})
      Table->Labels.intern(Label);
    for (StateId S = 0; S < NumStates; ++S) {
      AddArcs(S, Table->Arcs);
      if (R() % 25 == 0)
        Table->Arcs.push_back({R() % 2 ? Tau : Out, StateId(R() % NumStates)});
      Table->endState();
    }
    Net.Parts.push_back({"", Table});
  };
  Add(Followers + Answers, [&](StateId S, std::vector<Arc> &Arcs) {
    Arcs.push_back(
        {S < Followers ? Ask + S : In, (S + 1) % (Followers + Answers)});
  });
  for (uint32_t Part = 1; Part <= 2 * Followers; ++Part) {
    const StateId Most = 1 + R() % 2;
    const bool Tidies = R() % 4 == 0;
    Add(Tidies ? 3 : Most + 1, [&](StateId S, std::vector<Arc> &Arcs) {
      if (Tidies)
        return Arcs.push_back({S < 2 ? In + S : Tau, (S + 1) % 3});
      if (S < Most)
        Arcs.push_back({In, S + 1});
      if (S > 0)
        Arcs.push_back({Out, S - 1});
    });
    const Network::Party From = Part % 2 ? Network::Party{0, Ask + Part / 2}
                                         : Network::Party{Part - 1, Out};
    Net.Syncs.push_back({Net.Events.append("e"), {From, {Part, In}}});
    if (Part % 2 == 0)
      Net.Syncs.push_back({Net.Events.append("e"), {{0, In}, {Part, Out}}});
  }
  Net.Hidden.resize(Net.Events.size());
  return Net;
}

TEST(Rounds, RuleOutOnlyWhatNoRunDoes) {
  size_t Impossible = 0, Proved = 0;
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    const bool IsGathering = Seed % 2;
    const Network Net =
        IsGathering ? randomGathering(R) : naive::randomNetwork(R, 5, false);
    const FlatNetwork Flat(Net);
    PartStates All;
    for (const Network::Part &P : Net.Parts)
      All.emplace_back(P.Table->numStates(), true);
    Budget Work(UINT64_MAX, "", "");
    Narrower Counts(Flat, All, Work);
    Rounds Inductive(Net, Counts, Work);
    const naive::Product Whole(Net);
    Monitor Chain = naive::randomChain(R, Net);
    Chain.finish();
    ASSERT_FALSE(Inductive.rulesOut(Chain, UINT32_MAX, false) &&
                 Whole.search(Chain));
    for (uint32_t Arc = 0; Arc < Flat.Source.size(); ++Arc) {
      if (Flat.own(Arc).Label < FirstEvent)
        continue;
      const uint32_t Part = Flat.PartOfState[Flat.Source[Arc]];
      Monitor Goal;
      Goal.Gate = {Part, Arc - Flat.FirstArc[Part], Monitor::Matched};
      const bool IsPossible = naive::canTake(Net, *Goal.Gate),
                 IsProved = Inductive.rulesOut(Goal, UINT32_MAX, false);
      ASSERT_FALSE(IsPossible && IsProved);
      ASSERT_FALSE(IsPossible &&
                   Inductive.findUnreached(Part, All[Part], UINT32_MAX)
                       .test(Flat.own(Arc).Target));
      Impossible += IsGathering && !IsPossible;
      Proved += IsGathering && IsProved;
    }
  }
  EXPECT_GT(Impossible, 200U);
  EXPECT_GT(Proved, Impossible / 2);
}
