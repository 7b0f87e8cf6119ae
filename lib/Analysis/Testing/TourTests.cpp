// Each goal of `atc` becomes a tour of some graph.

#include "Analysis/Testing/MachineTests.h"
#include "Engine/Scripts.h"
#include "Engine/TestRuns.h"
#include "Engine/Tours.h"
#include "wright/Engine/Explore.h"
#include "wright/Engine/Paths.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

std::vector<StringRef> wright::tourGoalNames() {
  return {"transitions", "states", "pairs", "paths"};
}

namespace {
class TestMaker {
public:
  /// \p AddTest gets the arcs of each test that \p Into lacks. Those that are
  /// \p Optional need none.
  TestMaker(const Automaton &Graph, const TourSettings &Settings,
            const Suite &Into, Budget &Steps, llvm::BitVector Optional,
            function_ref<void(ArrayRef<uint32_t>)> AddTest)
      : Graph(Graph), Settings(Settings), Into(Into), Steps(Steps),
        Optional(std::move(Optional)), AddTest(AddTest) {
    this->Optional.resize(Graph.numArcs());
    for (StateId S = 0; S < Graph.numStates(); ++S)
      Ends.push_back(Graph.isFinal(S));
    for (const Arc &A : Graph.Arcs)
      if (A.Label == Tick)
        Ends.set(A.Target);
  }

  void run() {
    if (Settings.Goal == TourGoal::Paths)
      addPaths();
    else if (Settings.Goal == TourGoal::Pairs)
      addPairs();
    else
      addTours();
  }

private:
  /// Visits the replay of each test that the suite has already.
  void forEachGiven(function_ref<void(const TestRuns &)> Visit) {
    TestRuns Player(Space, Into);
    for (const TestCase &Test : Into.tests())
      if (Player.follow(Test, TestRuns::Heed::GuardsAndActions))
        Visit(Player);
  }

  /// \p ArcOf gives the arc that an edge stands for.
  void tour(const TourGraph &Plan, function_ref<uint32_t(uint32_t)> ArcOf) {
    for (Walk &W : findTours(Plan, Settings.MaxLength, Steps)
                       .value_or(std::vector<Walk>())) {
      llvm::transform(W, W.begin(), ArcOf);
      AddTest(W);
    }
  }

  void addTours() {
    TourGraph Plan{Graph.Initial, {}, Ends};
    for (StateId S = 0; S < Graph.numStates(); ++S)
      for (const Arc &A : Graph.arcs(S))
        Plan.Edges.push_back(
            {S, A.Target, A.Label != Tau,
             Settings.Goal != TourGoal::States && !Optional[Graph.indexOf(A)]});
    llvm::BitVector Visited(Graph.numStates());
    forEachGiven([&](const TestRuns &Test) {
      Test.forEachStep([&](const Step &Given) {
        Plan.Edges[Given.Cause].IsWanted = false;
        Visited.set(Given.Target);
      });
    });
    if (Settings.Goal == TourGoal::States)
      wantTree(Plan, Visited);
    tour(Plan, [](uint32_t Edge) { return Edge; });
  }

  /// Wants one way into each state. A depth-first tree has few branches to walk
  /// back from.
  void wantTree(TourGraph &Plan, const llvm::BitVector &Visited) const {
    llvm::BitVector Seen(Graph.numStates());
    std::vector<uint32_t> Work;
    auto Enter = [&](StateId S) {
      Seen.set(S);
      for (const Arc &A : llvm::reverse(Graph.arcs(S)))
        Work.push_back(Graph.indexOf(A));
    };
    for (Enter(Graph.Initial); !Work.empty();) {
      TourGraph::Edge &E = Plan.Edges[Work.back()];
      Work.pop_back();
      if (!Seen[E.To]) {
        E.IsWanted = !Visited[E.To];
        Enter(E.To);
      }
    }
  }

  /// A node is a state and the last arc taken that is not silent, so each pair
  /// is one edge.
  void addPairs() {
    auto None = uint32_t(Graph.numArcs());
    llvm::DenseSet<std::pair<uint32_t, uint32_t>> Done;
    forEachGiven([&](const TestRuns &Test) {
      Test.forEachPair([&](uint32_t First, uint32_t Second) {
        Done.insert({std::min(First, None), Second});
      });
    });
    std::vector<std::pair<uint32_t, StateId>> Nodes;
    for (const Arc &A : Graph.Arcs)
      Nodes.emplace_back(Nodes.size(), A.Target);
    Nodes.emplace_back(None, Graph.Initial);
    llvm::DenseMap<std::pair<uint32_t, StateId>, uint32_t> AfterSilence;
    auto Drift = [&](uint32_t Last, StateId To) {
      if (Nodes[Last].second == To)
        return Last;
      auto [Entry, IsNew] = AfterSilence.try_emplace({Last, To}, Nodes.size());
      if (IsNew)
        Nodes.emplace_back(Last, To);
      return Entry->second;
    };

    TourGraph Plan{None, {}, {}};
    std::vector<uint32_t> ArcOf;
    Budget Pairs = Steps;
    for (uint32_t Node = 0; Node < Nodes.size(); ++Node) {
      auto [Last, At] = Nodes[Node];
      Plan.Final.push_back(Ends[At]);
      if (Last != None && isSilent(Graph, Last))
        continue;
      if (!Pairs.spend(Graph.arcs(At).size())) {
        Steps = Pairs;
        return;
      }
      for (const Arc &A : Graph.arcs(At)) {
        uint32_t Index = ArcOf.emplace_back(Graph.indexOf(A));
        if (isSilent(Graph, Index))
          Plan.Edges.push_back({Node, Drift(Last, A.Target), false, false});
        else
          Plan.Edges.push_back(
              {Node, Index, A.Label != Tau, !Done.contains({Last, Index})});
      }
    }
    tour(Plan, [&](uint32_t Edge) { return ArcOf[Edge]; });
  }

  void addPaths() {
    // One more node is the only final one, since a run may go on past an end.
    uint32_t Exit = Graph.numStates();
    std::vector<Digraph::Edge> Edges;
    for (StateId S = 0; S < Exit; ++S)
      for (const Arc &A : Graph.arcs(S))
        Edges.emplace_back(S, A.Target);
    for (StateId S : Ends.set_bits())
      Edges.emplace_back(S, Exit);
    llvm::BitVector Final(Exit + 1);
    Final.set(Exit);
    PathEnumerator(Exit + 1, Edges, Graph.Initial, Final, {})
        .enumerate([&](const PathEnumerator::Path &P) {
          if (!Steps.spend(P.Edges.size() + PathCost))
            return false;
          AddTest(P.Edges.drop_back(P.End == PathEnd::Final));
          return true;
        });
  }

  /// What keeping a test costs, in steps.
  static constexpr uint64_t PathCost = 100;

  const Automaton &Graph;
  const TourSettings &Settings;
  const Suite &Into;
  Budget &Steps;
  llvm::BitVector Optional, Ends;
  function_ref<void(ArrayRef<uint32_t>)> AddTest;
  ExplicitSpace Space{Graph};
};

} // namespace

/// Tours the steps that \p Tests can take. Returns false, with nothing added,
/// if they lead to more states than \p States.
static bool tourData(MachineTests &Tests, const TourSettings &Settings,
                     Budget &States, Budget &Steps) {
  MachineSpace &Space = Tests.space();
  Automaton Graph;
  std::vector<Step> StepOf, Out;
  llvm::BitVector IsIdle;
  for (StateId S = 0; S < Space.numStates(); ++S) {
    if (!States.spend())
      return false;
    Space.successors(S, Out);
    for (const Step &Next : Out) {
      StepOf.push_back(Next);
      Graph.Arcs.push_back({Next.Label, Next.Target});
      IsIdle.push_back(Space.detailOf(Next).IsIdle);
      Graph.ArcInfos.push_back(
          IsIdle.back() || S == Space.initial() ? ArcInfo() : Space.info(Next));
    }
    Graph.StateInfos.push_back({"", {}, Space.isFinal(S)});
    Graph.endState();
  }
  Suite None("", {});
  TestMaker(Graph, Settings, None, Steps, IsIdle, [&](ArrayRef<uint32_t> Arcs) {
    Tests.addRun(std::vector<Step>(ArrayRef<Step>(llvm::map_to_vector(
        Arcs, [&](uint32_t Index) { return StepOf[Index]; }))));
  }).run();
  return true;
}

static std::optional<std::vector<Untested>>
tourMachine(const StateMachine &Machine, const TourSettings &Settings,
            Suite &Into, Budget &Steps, Diagnostics &Diags) {
  Budget States(Settings.StateLimit, "states", "atc<states=N>");
  MachineTests Tests(Machine, {}, States);
  MachineSpace &Space = Tests.space();
  bool NeedsGraph = Settings.Goal >= TourGoal::Pairs;
  Tests.addGiven(Into);
  // Without memory, the steps are those of the flat machine, so tours are
  // exact.
  bool IsToured =
      (NeedsGraph || (!Machine.hasMemory() && Into.tests().empty())) &&
      tourData(Tests, Settings, States, Steps);
  if (NeedsGraph && !IsToured) {
    States.report(Diags, "listing the states with their values");
    return std::nullopt;
  }
  std::vector<uint32_t> Wanted;
  for (llvm::BitVector Proper = Space.properItems();
       uint32_t Item : Proper.set_bits())
    if (Settings.Goal != TourGoal::States || Item >= Space.numTransitions())
      Wanted.push_back(Item);
  Tests.cover(Wanted, Settings.MaxLength);
  if (!IsToured)
    Tests.dropNeedless();
  Tests.finish(Into);
  std::vector<Untested> Left;
  for (uint32_t Item : Wanted)
    if (const MachineTests::Verdict &Own = Tests.verdict(Item);
        Own.State != CoverReport::Covered)
      Left.push_back({Item, Own.State, Own.Reason});
  return Space.isCutShort() ? std::nullopt : std::optional(Left);
}

static bool tourGraph(Lts &Model, const TourSettings &Settings, Suite &Into,
                      Budget &Steps, Session &S) {
  const Automaton *Graph = listForTours(Model, S);
  if (!Graph)
    return false;
  const StateMachine *Machine = Model.IsReduced ? nullptr : Model.Machine.get();
  ExplicitSpace Space(*Graph, {}, &Model.Active);
  // Only the chart can tell the outputs of a step apart.
  std::optional<ScriptPlayer> Player;
  if (Machine && Machine->Chart &&
      (Graph->Texts.size() > 1 || !Machine->Startup.empty()) &&
      Model.hidden().none())
    Player.emplace(*Machine);
  std::vector<Step> Taken;
  TestNamer Namer(Into);
  TestMaker(*Graph, Settings, Into, Steps, {}, [&](ArrayRef<uint32_t> Arcs) {
    Taken.clear();
    for (uint32_t Index : Arcs)
      Taken.push_back(
          {Graph->Arcs[Index].Label, Graph->Arcs[Index].Target, Index});
    TestCase Test = Machine && Model.hidden().none()
                        ? machineTest(*Machine, Space, Taken, Into)
                        : testOf(Space, Taken, Into);
    Test.Name = Namer.nameOf(Test);
    if (Player)
      if (ScriptPlayer::Played Again =
              Player->play(Test.Script, Into.Events,
                           [](const ScriptStep &A, const ScriptStep &B) {
                             return A.States == B.States;
                           });
          Again.Difference == NoIndex)
        Test.Script = std::move(Again.Script);
    if (!Test.Events.empty() ||
        (!Test.Script.empty() && llvm::none_of(Graph->Arcs, [](const Arc &A) {
          return A.Label != Tau;
        })))
      Into.add(std::move(Test));
  }).run();
  return true;
}

std::optional<std::vector<Untested>>
wright::deriveTours(Lts &Model, const TourSettings &Settings, Suite &Into,
                    Session &S) {
  Budget Steps(Settings.StepLimit, "steps", "atc<limit=N>");
  std::optional<std::vector<Untested>> Left;
  if (Model.hasData())
    Left = tourMachine(*Model.Machine, Settings, Into, Steps, S.Diags);
  else if (tourGraph(Model, Settings, Into, Steps, S))
    Left.emplace();
  if (!Steps.exhausted())
    return Left;
  Steps.report(S.Diags, "deriving tests");
  return std::nullopt;
}
