// Architectural test cases: each goal becomes a tour of some graph.

#include "Analysis/Testing/Derive.h"
#include "Engine/TestRuns.h"
#include "Engine/Tours.h"
#include "wright/Engine/Explore.h"
#include "wright/Engine/Paths.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

std::vector<StringRef> wright::tourGoalNames() {
  return {"transitions", "states", "pairs", "paths"};
}

void wright::keepSuite(std::unique_ptr<Suite> Derived, PassContext &Ctx) {
  auto IsGiven = [](const Suite *S) { return S->IsSaved; };
  if (!Ctx.willBeCompared() ||
      llvm::none_of(Ctx.module().all<Suite>(), IsGiven))
    replaceSuite(Ctx.module(), std::move(Derived));
}

namespace {
class TestMaker {
public:
  TestMaker(const Automaton &Graph, const TourSettings &Settings, Suite &Into)
      : Steps(Settings.StepLimit, "steps", "atc<limit=N>"), Graph(Graph),
        Settings(Settings), Into(Into) {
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

  Budget Steps;

private:
  void addTest(ArrayRef<uint32_t> Arcs) {
    Taken.clear();
    for (uint32_t Index : Arcs)
      Taken.push_back(
          {Graph.Arcs[Index].Label, Graph.Arcs[Index].Target, Index});
    if (TestCase Test = testOf(Space, Taken, Into); !Test.Events.empty()) {
      Test.Name = Namer.nameOf(Test);
      Into.add(std::move(Test));
    }
  }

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
      addTest(W);
    }
  }

  void addTours() {
    TourGraph Plan{Graph.Initial, {}, Ends};
    for (StateId S = 0; S < Graph.numStates(); ++S)
      for (const Arc &A : Graph.arcs(S))
        Plan.Edges.push_back(
            {S, A.Target, A.Label != Tau, Settings.Goal != TourGoal::States});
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
          addTest(P.Edges.drop_back(P.End == PathEnd::Final));
          return true;
        });
  }

  /// What keeping a test costs, in steps.
  static constexpr uint64_t PathCost = 100;

  const Automaton &Graph;
  const TourSettings &Settings;
  Suite &Into;
  llvm::BitVector Ends;
  ExplicitSpace Space{Graph};
  TestNamer Namer{Into};
  std::vector<Step> Taken;
};

struct AtcPass {
  static constexpr StringLiteral Name = "atc";
  static constexpr StringLiteral Summary =
      "derive the shortest tests that cover a transition system or machine";
  static constexpr PassRole Role = PassRole::Transform;

  TourSettings Settings;

  void options(OptionSet &O) {
    O.choice("cover", Settings.Goal, tourGoalNames(),
             "what the tests must take");
    O.add("max-length", Settings.MaxLength,
          "the most steps in a test; 0 gives the fewest steps in total");
    O.add("limit", Settings.StepLimit,
          "the most steps in the suite, internal ones included");
  }

  static void listUnreachable(const Lts &L, Report &Results) {
    const Automaton &Graph = *L.Graph;
    Table Rows = Results.table(
        {"unreachable", "unreachable: {?at|{at}: }{state}{?transitions|, with "
                        "{transitions:, }}"});
    llvm::BitVector Lost = findReachable(Graph.shape(), Graph.Initial).flip();
    for (StateId S : Lost.set_bits()) {
      std::vector<std::string> Arcs;
      for (const Arc &A : Graph.arcs(S))
        Arcs.push_back(Graph.describeArc(Graph.indexOf(A)));
      Rows.row({{"state", Graph.stateName(S), {&L, S}},
                {"transitions", Arcs},
                {"at", Graph.stateLoc(S)}});
    }
    if (!L.Net || L.IsReduced)
      return;
    llvm::BitVector Unused = L.Net->Hidden;
    Unused.flip().reset(0, FirstEvent);
    for (const Arc &A : Graph.Arcs)
      Unused.reset(A.Label);
    Table Events =
        Results.table({"unreachableEvents", "unreachable event: {event}"});
    for (LabelId Event : Unused.set_bits())
      Events.row({{"event", Graph.Labels[Event]}});
  }

  PassResult run(Lts &L, PassContext &Ctx) const {
    const Automaton *Graph = listForTours(L, Ctx.session());
    auto Tests = std::make_unique<Suite>(L.name().str(), L.loc());
    Tests->DerivedBy = Name;
    Tests->Criteria = {tourGoalNames()[size_t(Settings.Goal)].str()};
    if (!Graph || !deriveTours(*Graph, Settings, *Tests, Ctx.diags()))
      return PassResult::failed();
    Tests->report(Ctx.report());
    listUnreachable(L, Ctx.report());
    Ctx.count("tests", Tests->tests().size());
    keepSuite(std::move(Tests), Ctx);
    return PassResult::unchanged();
  }
};
} // namespace

bool wright::deriveTours(const Automaton &Graph, const TourSettings &Settings,
                         Suite &Into, Diagnostics &Diags) {
  TestMaker Maker(Graph, Settings, Into);
  Maker.run();
  if (Maker.Steps.exhausted())
    Maker.Steps.report(Diags, "deriving tests");
  return !Maker.Steps.exhausted();
}

void registerAtc(Registry &R) { R.addPass<AtcPass>(); }
