// From an automaton to a plain graph, and from its partition to the quotient.

#include "Engine/Minimize.h"

#include "Engine/Subsets.h"
#include "Partition.h"

#include <map>
#include <numeric>

using namespace wright;

namespace {
/// Whatever must keep states apart becomes a label: an event with its guard and
/// action, and as loops, being final and being divergent.
class Quotient {
public:
  Quotient(const Automaton &Source, Equivalence Kind)
      : Source(Source), Kind(Kind), FinalLoop(Source.Labels.size()),
        DivergentLoop(FinalLoop + 1) {
    Plain.TauIsSilent = Kind != Equivalence::Strong;
  }

  Automaton run() {
    contract();
    return build(findBisimulation(Plain));
  }

  std::vector<uint32_t> classes() {
    std::vector<uint32_t> Of = contract(), BlockOf = findBisimulation(Plain);
    for (uint32_t &Node : Of)
      Node = BlockOf[Node];
    return Of;
  }

private:
  LabelId labelOf(const Arc &A) {
    return Source.Texts.size() == 1 ? A.Label : qualifiedLabelOf(A);
  }

  LabelId qualifiedLabelOf(const Arc &A) {
    ArcInfo Info = Source.info(Source.indexOf(A));
    if (!Info.Guard && !Info.Action)
      return A.Label;
    return Qualified
        .try_emplace({A.Label, Info.Guard, Info.Action},
                     DivergentLoop + 1 + Qualified.size())
        .first->second;
  }

  /// The states on a cycle of silent arcs are equivalent, and become one node.
  Components findNodes() {
    std::vector<Digraph::Edge> Silent;
    if (Plain.TauIsSilent) {
      Silent.reserve(
          llvm::count_if(Source.Arcs, [](Arc A) { return A.Label == Tau; }));
      for (StateId S = 0; S < Source.numStates(); ++S)
        for (const Arc &A : Source.arcs(S))
          if (labelOf(A) == Tau)
            Silent.emplace_back(S, A.Target);
    }
    return findComponents({Source.numStates(), Silent});
  }

  /// Returns the node of each state.
  std::vector<uint32_t> contract() {
    Components Nodes = findNodes();
    Digraph Members = Nodes.members();
    Initial = Nodes.Of[Source.Initial];
    Plain.Arcs.reserve(Source.numArcs());
    Plain.First.reserve(Nodes.Count + 1);
    auto Add = [&](LabelId Label, uint32_t Target, uint32_t Origin) {
      Plain.Arcs.push_back({Label, Target});
      if (!Source.ArcInfos.empty())
        ArcOrigins.push_back(Origin);
    };
    for (uint32_t Node = 0; Node < Nodes.Count; ++Node) {
      // The order of the nodes is far from that of the states.
      if (constexpr uint32_t Ahead = 16; Node + 2 * Ahead < Nodes.Count) {
        __builtin_prefetch(&Source.First[Members[Node + 2 * Ahead].front()]);
        ArrayRef<Arc> Soon = Source.arcs(Members[Node + Ahead].front());
        __builtin_prefetch(Soon.begin());
        __builtin_prefetch(Soon.end());
      }
      for (StateId S : Members[Node]) {
        if (Source.isFinal(S))
          Add(FinalLoop, Node, NoIndex);
        for (const Arc &A : Source.arcs(S)) {
          LabelId Label = labelOf(A);
          uint32_t Target = Nodes.Of[A.Target];
          if (Label != Tau || Target != Node || !Plain.TauIsSilent)
            Add(Label, Target, Source.indexOf(A));
          else if (Kind == Equivalence::DivergentBranching)
            Add(DivergentLoop, Node, Source.indexOf(A));
        }
      }
      Plain.First.push_back(Plain.Arcs.size());
      if (!Source.StateInfos.empty())
        StateOrigins.push_back(Members[Node].front());
    }
    return std::move(Nodes.Of);
  }

  /// A block's lowest node has no silent arc within the block, so it shows all
  /// that the block can do.
  Automaton build(const std::vector<uint32_t> &BlockOf) const {
    std::vector<uint32_t> Lowest(Plain.size()), Number(Plain.size(), NoIndex);
    for (uint32_t Node = Plain.size(); Node-- > 0;)
      Lowest[BlockOf[Node]] = Node;
    Automaton Result;
    Result.Labels = Source.Labels;
    Result.Texts = Source.Texts;
    Result.Arcs.reserve(Plain.Arcs.size());
    std::vector<uint32_t> Queue{BlockOf[Initial]};
    Number[Queue.front()] = 0;
    std::vector<std::pair<uint64_t, uint32_t>> Own;
    for (size_t I = 0; I < Queue.size(); ++I) {
      uint32_t Node = Lowest[Queue[I]];
      Own.clear();
      for (const Arc &A : Plain.arcs(Node)) {
        uint32_t &Target = Number[BlockOf[A.Target]];
        if (Target == NoIndex) {
          Target = Queue.size();
          Queue.push_back(BlockOf[A.Target]);
        }
        Own.emplace_back(uint64_t(A.Label) << 32 | Target,
                         &A - Plain.Arcs.data());
      }
      std::sort(Own.begin(), Own.end());
      Own.erase(
          llvm::unique(Own, [](auto A, auto B) { return A.first == B.first; }),
          Own.end());
      if (!StateOrigins.empty()) {
        Result.StateInfos.push_back(Source.StateInfos[StateOrigins[Node]]);
        Result.StateInfos.back().Final = false;
      }
      for (auto [Packed, Index] : Own)
        addArc({LabelId(Packed >> 32), StateId(Packed)}, Index, Result);
      Result.endState();
    }
    return Result;
  }

  void addArc(Arc A, uint32_t PlainIndex, Automaton &Result) const {
    if (A.Label == FinalLoop) {
      Result.StateInfos.back().Final = true;
      return;
    }
    if (!ArcOrigins.empty()) {
      A.Label = Source.Arcs[ArcOrigins[PlainIndex]].Label;
      Result.ArcInfos.push_back(Source.ArcInfos[ArcOrigins[PlainIndex]]);
    }
    Result.Arcs.push_back({A.Label == DivergentLoop ? Tau : A.Label, A.Target});
  }

  const Automaton &Source;
  Equivalence Kind;
  const LabelId FinalLoop, DivergentLoop;
  std::map<std::tuple<LabelId, uint32_t, uint32_t>, LabelId> Qualified;
  PlainGraph Plain;
  uint32_t Initial = 0;
  std::vector<uint32_t> ArcOrigins, StateOrigins;
};
} // namespace

Automaton wright::minimize(const Automaton &Graph, Equivalence Kind) {
  return Quotient(Graph, Kind).run();
}

std::vector<uint32_t> wright::findEquivalentStates(const Automaton &Graph,
                                                   Equivalence Kind) {
  return Quotient(Graph, Kind).classes();
}

Exploration wright::minimize(const Automaton &Graph, Equivalence Kind,
                             uint64_t StateLimit) {
  bool IsTrace = Kind == Equivalence::Trace;
  Automaton Result = minimize(Graph, IsTrace ? Equivalence::Branching : Kind);
  if (IsTrace) {
    Subsets Sets(Result);
    if (Exploration::Outcome Limit = Sets.expandAll(StateLimit))
      return {Limit, 0, 0, nullptr};
    Result = minimize(Sets.graph(), Equivalence::Strong);
  }
  return {Exploration::Complete, Result.numStates(), Result.numArcs(),
          std::make_shared<Automaton>(std::move(Result))};
}

void wright::hideInGraph(Lts &L) {
  llvm::BitVector Hidden = L.hidden();
  for (auto [A, Info] : llvm::zip(L.Graph->Arcs, L.Graph->ArcInfos))
    L.HasLostText |=
        (A.Label == Tau || Hidden[A.Label]) && (Info.Guard || Info.Action);
  L.Graph = std::make_shared<Automaton>(hide(*L.Graph, Hidden));
  L.IsReduced = true;
}

Automaton wright::hide(const Automaton &Graph, const llvm::BitVector &Hidden) {
  Automaton Result = Graph;
  std::vector<StateId> SilentFrom(Graph.numStates(), NoIndex);
  uint32_t Kept = 0;
  for (StateId S = 0; S < Graph.numStates(); ++S) {
    for (const Arc &A : Graph.arcs(S)) {
      bool IsSilent = A.Label == Tau || Hidden[A.Label];
      if (IsSilent && std::exchange(SilentFrom[A.Target], S) == S)
        continue;
      if (!Graph.ArcInfos.empty()) {
        const ArcInfo &Info = Graph.ArcInfos[Graph.indexOf(A)];
        Result.ArcInfos[Kept] = IsSilent ? ArcInfo{Info.Where} : Info;
      }
      Result.Arcs[Kept++] = {IsSilent ? Tau : A.Label, A.Target};
    }
    Result.First[S + 1] = Kept;
  }
  Result.Arcs.resize(Kept);
  Result.ArcInfos.resize(Graph.ArcInfos.empty() ? 0 : Kept);
  return Result;
}
