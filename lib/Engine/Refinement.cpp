// The specification is determinised on demand, and searched in step with the
// implementation.

#include "Engine/Refinement.h"

#include "Engine/Subsets.h"
#include "wright/Support/Numbering.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;

static std::vector<Digraph::Edge>
edgesWith(const Automaton &Graph, function_ref<bool(LabelId)> Accepts) {
  std::vector<Digraph::Edge> Edges;
  for (StateId S = 0; S < Graph.numStates(); ++S)
    for (const Arc &A : Graph.arcs(S))
      if (Accepts(A.Label))
        Edges.emplace_back(S, A.Target);
  return Edges;
}

llvm::BitVector wright::findDivergent(const Automaton &Graph,
                                      function_ref<bool(LabelId)> IsSilent) {
  std::vector<Digraph::Edge> Edges = edgesWith(Graph, IsSilent);
  Components Cycles = findComponents({Graph.numStates(), Edges});
  llvm::BitVector Divergent(Graph.numStates());
  for (auto [From, To] : Edges)
    if (Cycles.Of[From] == Cycles.Of[To])
      Divergent.set(From);
  return Divergent;
}

namespace {
/// Where the implementation can settle, and what it then offers.
class Acceptances {
public:
  Acceptances(const Automaton &Impl, ArrayRef<LabelId> Meaning) {
    auto IsHidden = [&](LabelId L) {
      return Meaning[L] == Tau || Meaning[L] == Elsewhere;
    };
    std::vector<Digraph::Edge> Hidden = edgesWith(Impl, IsHidden), Offers;
    Groups = findComponents({Impl.numStates(), Hidden});
    CanLeave.resize(Groups.Count);
    for (auto [From, To] : Hidden)
      if (Groups.Of[From] != Groups.Of[To])
        CanLeave.set(Groups.Of[From]);
    for (StateId S = 0; S < Impl.numStates(); ++S)
      for (const Arc &A : Impl.arcs(S))
        if (!IsHidden(A.Label) && isStable(S))
          Offers.emplace_back(Groups.Of[S], Meaning[A.Label]);
    sortUnique(Offers);
    Offered = Digraph(Groups.Count, Offers);
  }

  bool isStable(StateId S) const { return !CanLeave[Groups.Of[S]]; }
  /// In ascending order.
  ArrayRef<LabelId> offered(StateId S) const { return Offered[Groups.Of[S]]; }

private:
  Components Groups;
  llvm::BitVector CanLeave;
  Digraph Offered;
};
} // namespace

std::optional<Violation> wright::findViolation(const Automaton &Spec,
                                               const Automaton &Impl,
                                               ArrayRef<LabelId> Meaning,
                                               Budget &States) {
  llvm::BitVector Divergent =
      findDivergent(Impl, [&](LabelId L) { return Meaning[L] == Tau; });
  Acceptances Settled(Impl, Meaning);
  Subsets Normal(Spec);

  // A pair whose node is NoIndex follows an event that was not allowed.
  Numbering<std::pair<StateId, uint32_t>> Pairs;
  auto OffersEnough = [&](StateId S, uint32_t Node) {
    ArrayRef<LabelId> Offered = Settled.offered(S);
    return llvm::any_of(Normal.states(Node), [&](StateId Option) {
      return llvm::all_of(Spec.arcs(Option), [&](const Arc &A) {
        return std::binary_search(Offered.begin(), Offered.end(), A.Label);
      });
    });
  };
  auto Expand = [&](StateId Index, std::vector<Step> &Out) {
    auto [S, Node] = Pairs[Index];
    if (Node == NoIndex || Divergent[S] ||
        (Settled.isStable(S) && !OffersEnough(S, Node)))
      return true;
    Out.clear();
    for (const Arc &A : Impl.arcs(S)) {
      LabelId Label = Meaning[A.Label];
      uint32_t Next =
          Label == Tau || Label == Elsewhere ? Node : Normal.after(Node, Label);
      Out.push_back({A.Label, Pairs.intern({A.Target, Next}), Index});
    }
    return false;
  };

  std::optional<Run> Found =
      findShortest(Pairs.intern({Impl.Initial, 0}), Expand, States);
  if (!Found)
    return std::nullopt;
  bool IsEvent = Pairs[Found->End].second == NoIndex;
  auto [S, Node] = Pairs[IsEvent ? Found->Steps.back().Cause : Found->End];
  return Violation{IsEvent        ? Violation::Event
                   : Divergent[S] ? Violation::Divergence
                                  : Violation::Refusal,
                   std::move(Found->Steps), S, Normal.states(Node),
                   Settled.offered(S)};
}
