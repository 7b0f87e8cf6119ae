// Cycles of internal steps, found part by part.

#include "Spins.h"

#include "Engine/Refinement.h"

using namespace wright;

/// A Sync is ruled out if some party's arcs for it lie on no cycle of such
/// steps.
bool wright::maySpinTogether(const ElementType &Type, const Network &Body) {
  std::vector<const Network::Sync *> Left;
  for (const Network::Sync &S : Body.Syncs)
    if (Type.splitLabel(Body.Events[S.Event]).Interface == NoIndex)
      Left.push_back(&S);
  auto IsJoint = [](const Network::Sync *S) { return S->Parties.size() > 1; };
  while (llvm::any_of(Left, IsJoint)) {
    llvm::DenseSet<std::pair<uint32_t, LabelId>> Usable, OnCycle;
    for (const Network::Sync *S : Left)
      for (auto [Part, Label] : S->Parties)
        Usable.insert({Part, Label});
    for (auto [Part, P] : llvm::enumerate(Body.Parts)) {
      std::vector<Digraph::Edge> Edges;
      std::vector<LabelId> Labels;
      for (StateId S = 0; S < P.Table->numStates(); ++S) {
        for (const Arc &A : P.Table->arcs(S)) {
          if (A.Label == Tau || Usable.contains({Part, A.Label})) {
            Edges.emplace_back(S, A.Target);
            Labels.push_back(A.Label);
          }
        }
      }
      Components Cycles = findComponents({P.Table->numStates(), Edges});
      for (auto [E, Label] : llvm::zip(Edges, Labels))
        if (Cycles.Of[E.first] == Cycles.Of[E.second])
          OnCycle.insert({Part, Label});
    }
    if (!std::erase_if(Left, [&](const Network::Sync *S) {
          return llvm::any_of(S->Parties, [&](Network::Party P) {
            return !OnCycle.contains({P.Part, P.Label});
          });
        }))
      return true;
  }
  return false;
}

PartStates
wright::findSpins(const Network &Net,
                  function_ref<bool(const Network::Sync &)> IsInternal) {
  std::vector<std::vector<LabelId>> Alone(Net.Parts.size(), {Tau});
  for (const Network::Sync &S : Net.Syncs)
    if (S.Parties.size() == 1 && IsInternal(S))
      Alone[S.Parties[0].Part].push_back(S.Parties[0].Label);
  std::map<std::pair<const Automaton *, std::vector<LabelId>>, llvm::BitVector>
      Known;
  PartStates Spins;
  for (auto [P, Labels] : llvm::zip(Net.Parts, Alone)) {
    llvm::sort(Labels);
    auto [Entry, IsNew] = Known.try_emplace({P.Table.get(), Labels});
    if (IsNew)
      Entry->second = findDivergent(*P.Table, [&Own = Labels](LabelId L) {
        return std::binary_search(Own.begin(), Own.end(), L);
      });
    Spins.push_back(Entry->second);
  }
  return Spins;
}

void wright::markStates(Network &Net, LabelId Mark, uint32_t Part,
                        function_ref<bool(StateId)> IsMarked) {
  const Automaton &Table = *Net.Parts[Part].Table;
  const LabelId Own = Table.Labels.size();
  auto Copy = std::make_shared<Automaton>(
      Table.extended([&](StateId S, std::vector<Arc> &Arcs) {
        if (IsMarked(S))
          Arcs.push_back({Own, S});
      }));
  Copy->Labels.append("");
  Net.Parts[Part].Table = Copy;
  Net.Syncs.push_back({Mark, {{Part, Own}}});
}

void wright::markSpins(Network &Net, const PartStates &Spins) {
  LabelId Mark = Net.Events.append("(spins)");
  Net.Hidden.push_back(false);
  for (uint32_t Part = 0; Part < Spins.size(); ++Part)
    if (Spins[Part].any())
      markStates(Net, Mark, Part, [&](StateId S) { return Spins[Part][S]; });
}
