// Test derivation against exhaustive search.

#include "Naive.h"

#include "Analysis/Mutation/Slips.h"
#include "Analysis/Testing/Derive.h"
#include "Engine/Goal/Errands.h"
#include "Engine/GoalSearch.h"
#include "Engine/MonitorSet.h"
#include "Engine/Oracle.h"
#include "Engine/Tours.h"

#include <gtest/gtest.h>

#include <queue>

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
      const GoalSearch::Answer Result = Direct.run(Goal, &Avoided);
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
    Space.successors(S, Steps);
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
