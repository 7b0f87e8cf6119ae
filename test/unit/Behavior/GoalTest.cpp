// The search for a goal, and each of its means, against exhaustive search.

#include "Naive.h"

#include "Analysis/Testing/Derive.h"
#include "Engine/Goal/Census.h"
#include "Engine/Goal/Errands.h"
#include "Engine/Goal/Focus.h"
#include "Engine/Goal/Pieces.h"
#include "Engine/Goal/Reduction.h"
#include "Engine/Goal/Rounds.h"
#include "Engine/MonitorSet.h"
#include "Engine/PlainRuns.h"

#include <gtest/gtest.h>

using namespace wright;

namespace {
/// A network's whole product, to run monitors on.
struct Product {
  std::vector<uint32_t> Syncs;
  Automaton Graph;

  explicit Product(const Network &Net) : Graph(naive::product(Net, &Syncs)) {}

  /// The fewest events in a run that \p Goal matches, among the runs whose
  /// event at each position \p Allows.
  std::optional<size_t>
  search(const Monitor &Goal,
         function_ref<bool(size_t, uint32_t Sync, LabelId)> Allows =
             nullptr) const {
    using Node = std::tuple<size_t, StateId, StateId>;
    std::set<Node> Open{
        {0, 0, Goal.IsTrivial ? Monitor::Matched : Monitor::Start}},
        Seen;
    while (!Open.empty()) {
      auto [Length, S, At] = Open.extract(Open.begin()).value();
      if (At == Monitor::Matched)
        return Length;
      if (At == NoIndex || !Seen.emplace(Allows ? Length : 0, S, At).second)
        continue;
      for (const Arc &A : Graph.arcs(S)) {
        uint32_t Sync = Syncs[Graph.indexOf(A)];
        if (Sync != NoIndex && Allows && !Allows(Length, Sync, A.Label))
          continue;
        bool IsWatched = false;
        for (const Arc &Move : Goal.States[At])
          if (Move.Label == Sync &&
              Open.emplace(Length + 1, A.Target, Move.Target).first !=
                  Open.end())
            IsWatched = true;
        if (!IsWatched && !llvm::is_contained(Goal.stops(At), Sync))
          Open.emplace(Length + (Sync != NoIndex), A.Target, At);
      }
    }
    return std::nullopt;
  }
};
} // namespace

static SharedSyncs randomStops(naive::Random &R, uint32_t NumSyncs) {
  auto Stops = std::make_shared<std::vector<uint32_t>>();
  for (uint32_t Sync = 0; Sync < NumSyncs; ++Sync)
    if (R() % 4 == 0)
      Stops->push_back(Sync);
  return Stops;
}

/// It is not finished.
static Monitor randomMonitor(naive::Random &R, const Network &Net) {
  Monitor Goal;
  Goal.States.resize(2 + R() % 3);
  for (StateId From = 0; From < Goal.States.size(); ++From) {
    if (From == Monitor::Matched)
      continue;
    for (unsigned Count = 1 + R() % 5; Count > 0; --Count)
      Goal.add(From, uint32_t(R() % (Net.Syncs.size() + 1)),
               R() % 4 ? StateId(R() % Goal.States.size()) : NoIndex);
    if (R() % 3 == 0)
      Goal.setStops(From, randomStops(R, Net.Syncs.size()));
  }
  return Goal;
}

/// A few Syncs in a row that may start at any time. It is not finished.
static Monitor randomChain(naive::Random &R, const Network &Net) {
  Monitor Goal;
  StateId At = Monitor::Start;
  for (unsigned Left = 1 + R() % 3; Left-- > 0;) {
    const StateId Next = Left ? Goal.addState() : Monitor::Matched;
    const uint32_t Sync = R() % std::max<size_t>(Net.Syncs.size(), 1);
    Goal.add(At, Sync, Next);
    if (At == Monitor::Start && Left)
      Goal.add(At, Sync, At);
    else if (At != Monitor::Start && R() % 2)
      Goal.add(At, uint32_t(R() % (Net.Syncs.size() + 1)), NoIndex);
    At = Next;
  }
  return Goal;
}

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
    const Product Whole(Without);
    Errands Direct(Flat, nullptr);
    for (unsigned Count = 0; Count < 5; ++Count) {
      Monitor Goal = randomMonitor(R, Net);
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
    const Product Whole(Net);
    llvm::BitVector SomeDead;
    for (auto [Arc, Label] : llvm::enumerate(Flat.Label))
      SomeDead.push_back(Flat.own(Arc).Label != Tau && R() % 40 == 0 &&
                         llvm::none_of(Flat.SyncsOf[Label], [&](uint32_t Sync) {
                           return llvm::is_contained(Whole.Syncs, Sync);
                         }));
    Errands Direct(Flat, nullptr, &SomeDead);
    for (unsigned Count = 0; Count < 5; ++Count) {
      Monitor Goal = randomChain(R, Net);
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

TEST(GoalSearch, AgreesWithExhaustiveSearch) {
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 2500; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 6, false);
    Monitor Goal = randomMonitor(R, Net);
    Monitor AsGiven = Goal;
    Goal.finish();
    Product Whole(Net);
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
    const Product Whole(Net);
    LateMeans Means(Net);
    for (unsigned Count = 0; Count < 10; ++Count) {
      Monitor Goal = Count % 2 ? randomMonitor(R, Net) : randomChain(R, Net);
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
    const Product Whole(Net);
    GoalSearch Search(Net);
    for (unsigned Count = 0; Count < 50; ++Count) {
      Monitor Goal = Count % 4 ? randomChain(R, Net) : randomMonitor(R, Net);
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

TEST(Focus, RemembersOnlyWhatHolds) {
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 150; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    const Network Net = naive::randomNetwork(R, 5, false);
    const FlatNetwork Flat(Net);
    const SharedSyncs Stops = randomStops(R, Net.Syncs.size());
    Focus Old(Flat);
    for (unsigned Count = 0; Count < 60; ++Count) {
      Monitor Goal = Count % 3 ? randomChain(R, Net) : randomMonitor(R, Net);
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

TEST(MonitorSet, AgreesWithEachMonitorAlone) {
  constexpr uint32_t NumSyncs = 12;
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 100; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    std::vector<Monitor> All(60);
    const SharedSyncs Stops[] = {nullptr, randomStops(R, NumSyncs),
                                 randomStops(R, NumSyncs)};
    for (Monitor &M : All) {
      // Half start as an earlier one does, so that their states are merged.
      if (&M != All.data() && R() % 2) {
        M = All[R() % (&M - All.data())];
        const StateId Last = M.addState();
        M.States[Last - 1].clear();
        M.add(Last - 1 == Monitor::Matched ? Monitor::Start : Last - 1,
              uint32_t(R() % NumSyncs), Last);
        M.add(Last, uint32_t(R() % NumSyncs), Monitor::Matched);
        M.finish();
        continue;
      }
      M.States.resize(2 + R() % (R() % 10 ? 4 : 90));
      for (StateId At = 0; At < M.States.size(); ++At)
        M.setStops(At, At == Monitor::Matched ? nullptr : Stops[R() % 3]);
      for (StateId From = 0; From < M.States.size(); ++From)
        for (unsigned Count = From == Monitor::Matched ? 0 : R() % 8; Count > 0;
             --Count)
          M.add(From, uint32_t(R() % NumSyncs),
                R() % 4 ? StateId(R() % M.States.size()) : NoIndex);
      M.finish();
    }
    MonitorSet Watch(
        llvm::to_vector(llvm::make_pointer_range(std::as_const(All))),
        NumSyncs);
    // Each step is one of two Syncs, so these are all the runs.
    std::vector<std::vector<uint32_t>> Runs{{}};
    MonitorSet::Position At;
    for (unsigned Length = 0; Length < 5; ++Length) {
      uint32_t Either[] = {uint32_t(R() % NumSyncs), uint32_t(R() % NumSyncs)};
      Watch.step(At, Either);
      for (std::vector<uint32_t> &Run : std::exchange(Runs, {}))
        for (uint32_t Sync : Either)
          Runs.emplace_back(Run).push_back(Sync);
    }
    llvm::BitVector Stepped = Watch.matched();
    Watch.forgetMatches();
    for (const std::vector<uint32_t> &Run : Runs)
      Watch.follow(Run);
    ASSERT_EQ(Watch.matched(), Stepped);
    for (auto [I, M] : llvm::enumerate(All)) {
      ASSERT_EQ(Stepped[I], llvm::any_of(Runs, [&, &M = M](auto &Run) {
                  return !M.findMatch(Run).empty();
                }));
      ++Counts[Stepped[I]];
    }
  }
  EXPECT_GT(std::min(Counts[0], Counts[1]), 1000U);
}

/// Whether some run takes a part's arc, and after a Tau arc the part's next
/// event too.
static bool canTake(const Network &Net, Monitor::Passage Gate) {
  NetworkSpace Space(Net);
  std::vector<Step> Steps;
  std::set<std::pair<StateId, bool>> Open{{0, false}}, Seen = Open;
  while (!Open.empty()) {
    auto [S, IsPast] = Open.extract(Open.begin()).value();
    Steps.clear();
    for (uint32_t Cause = 0; Cause < Space.tauCause(Net.Parts.size()); ++Cause)
      Space.appendSteps(S, Cause, Steps);
    for (const Step &Taken : Steps) {
      std::pair Next(Taken.Target, IsPast);
      for (const Origin &O : Space.origins(S, Taken)) {
        LabelId Label = O.Table->Arcs[O.Arc].Label;
        Next.second |= O.Part == Gate.Part && O.Arc == Gate.Arc;
        if (O.Part == Gate.Part && Next.second && Label >= FirstEvent)
          return true;
      }
      if (Seen.insert(Next).second)
        Open.insert(Next);
    }
  }
  return false;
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
    const Product Whole(Net);
    Monitor Chain = randomChain(R, Net);
    Chain.finish();
    ASSERT_FALSE(Inductive.rulesOut(Chain, UINT32_MAX, false) &&
                 Whole.search(Chain));
    for (uint32_t Arc = 0; Arc < Flat.Source.size(); ++Arc) {
      if (Flat.own(Arc).Label < FirstEvent)
        continue;
      const uint32_t Part = Flat.PartOfState[Flat.Source[Arc]];
      Monitor Goal;
      Goal.Gate = {Part, Arc - Flat.FirstArc[Part], Monitor::Matched};
      const bool IsPossible = canTake(Net, *Goal.Gate),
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

TEST(GoalSearch, LateMeansAreRightForObligations) {
  for (unsigned Seed = 0; Seed < 60; ++Seed) {
    naive::Random R(Seed);
    const std::string Text = naive::RandomSystem(R).text();
    SCOPED_TRACE(fmt::format("seed {}\n{}", Seed, Text));
    naive::Compiler C(Text);
    const auto &A = C.get<Lts>();
    const Product Whole(*A.Net);
    LateMeans Means(*A.Net);
    const Obligations Wanted =
        findObligations(A, {}, C.Ctx).value_or(Obligations());
    for (const Obligation &O : Wanted.All) {
      SCOPED_TRACE(O.Name);
      ASSERT_NO_FATAL_FAILURE(
          Means.check(O.Pattern,
                      O.Pattern.Gate ? canTake(*A.Net, *O.Pattern.Gate)
                                     : Whole.search(O.Pattern).has_value(),
                      O.Arc));
    }
  }
  expectEachMeansWasOfUse();
}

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
    Product Whole(*A.Net);

    std::set<uint32_t> Needed;
    for (auto [E, O] : llvm::zip_equal(Result.Entries, Wanted.All)) {
      SCOPED_TRACE(E.Name);
      bool IsFeasible = O.Pattern.Gate ? canTake(*A.Net, *O.Pattern.Gate)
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
