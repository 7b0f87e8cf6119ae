#include "wright/IR/Network.h"

using namespace wright;

Network Network::of(std::shared_ptr<const Automaton> Table, StringRef Name) {
  Network Net{{}, {}, Table->Labels, llvm::BitVector(Table->Labels.size())};
  for (LabelId L = FirstEvent; L < Net.Events.size(); ++L)
    Net.Syncs.push_back({L, {{0, L}}});
  Net.Parts.push_back({Name.str(), std::move(Table)});
  return Net;
}

Digraph Network::syncsByEvent() const {
  std::vector<Digraph::Edge> Edges;
  for (uint32_t I = 0; I <= Syncs.size(); ++I)
    Edges.emplace_back(eventOf(I), I);
  return {Events.size(), Edges};
}

Digraph Network::syncsByPart() const {
  std::vector<Digraph::Edge> Edges;
  for (auto [I, S] : llvm::enumerate(Syncs))
    for (Party P : S.Parties)
      Edges.emplace_back(P.Part, I);
  return {Parts.size(), Edges};
}

void Network::forEachUse(
    function_ref<void(StringRef, const ArcInfo &)> Visit) const {
  for (const Part &P : Parts)
    for (auto [A, Info] : llvm::zip(P.Table->Arcs, P.Table->ArcInfos))
      if (A.Label >= FirstEvent && Info.Link == Branching::None)
        Visit(P.Table->Labels[A.Label], Info);
}

std::string Network::verify() const {
  if (Hidden.size() != Events.size())
    return "the hidden set does not match the events";
  for (const Sync &S : Syncs) {
    if (S.Event >= Events.size() || S.Parties.empty())
      return "a synchronisation has no event or no party";
    for (const Party &P : S.Parties)
      if (P.Part >= Parts.size() || P.Label < FirstEvent ||
          P.Label >= Parts[P.Part].Table->Labels.size())
        return "a synchronisation names no event of a part";
  }
  return "";
}
