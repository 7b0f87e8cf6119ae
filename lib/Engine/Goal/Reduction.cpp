// Proves a goal impossible by reducing the network with its monitor as a part.

#include "Reduction.h"

#include "Engine/Minimize.h"

using namespace wright;

/// Gives the arc of the gate a twin with Syncs of its own, for \p Goal to watch
/// instead.
static void replaceGate(Network &Net, Monitor &Goal) {
  auto [Part, Index, Opens] = *std::exchange(Goal.Gate, std::nullopt);
  const Automaton &Table = *Net.Parts[Part].Table;
  const Arc Taken = Table.Arcs[Index];
  const LabelId Twin = Table.Labels.size();
  const StateId From = Table.sourceOf(Index);
  auto Wider = std::make_shared<Automaton>(
      Table.extended([&](StateId S, std::vector<Arc> &Arcs) {
        if (S == From)
          Arcs.push_back({Twin, Taken.Target});
      }));
  Wider->Labels.append("");
  Net.Parts[Part].Table = Wider;
  const uint32_t Known = Net.Syncs.size();
  if (Taken.Label == Tau)
    Net.Syncs.push_back({Tau, {{Part, Twin}}});
  for (uint32_t Sync = 0; Sync < Known; ++Sync)
    for (size_t I = 0; I < Net.Syncs[Sync].Parties.size(); ++I)
      if (Network::Party P = Net.Syncs[Sync].Parties[I];
          P.Part == Part && P.Label == Taken.Label) {
        Network::Sync Copy = Net.Syncs[Sync];
        Copy.Parties[I].Label = Twin;
        Net.Syncs.push_back(std::move(Copy));
      }
  for (auto &Arcs : Goal.States)
    for (Arc &A : Arcs)
      A.Label = A.Label == Known ? Net.Syncs.size() : A.Label;
  for (uint32_t Sync = Known; Sync < Net.Syncs.size(); ++Sync)
    Goal.add(Monitor::Start, Sync, Opens);
  // From then on, the arc itself serves.
  for (StateId S = Monitor::Matched + 1; S < Goal.States.size(); ++S)
    for (uint32_t Sync = Known; Sync < Net.Syncs.size(); ++Sync)
      Goal.add(S, Sync, NoIndex);
  Goal.finish();
}

bool wright::isRuledOutByReduction(Network Net, Monitor Goal,
                                   uint64_t StateLimit) {
  if (Goal.Gate)
    replaceGate(Net, Goal);
  auto Table = std::make_shared<Automaton>();
  uint32_t Part = Net.Parts.size(), TickSync = Net.Syncs.size();
  std::vector<std::pair<uint32_t, LabelId>> Watched{{TickSync, Tick}};
  for (StateId S = 0; S < Goal.States.size(); ++S) {
    Goal.forEachWatched(S, [&](uint32_t Sync) {
      uint32_t Known = Table->Labels.size();
      if (Sync != TickSync &&
          Table->Labels.intern(std::to_string(Sync)) == Known) {
        Watched.emplace_back(Sync, Known);
        Net.Syncs[Sync].Parties.push_back({Part, Known});
      }
    });
  }
  LabelId Match = Table->Labels.intern("match");
  for (StateId S = 0; S < Goal.States.size(); ++S) {
    for (auto [Sync, Label] : Watched) {
      ArrayRef<Arc> Moves = Goal.arcs(S, Sync);
      if (Moves.empty() && Label != Tick && S != Monitor::Matched)
        Table->Arcs.push_back({Label, S});
      for (const Arc &Move : Moves)
        if (Move.Target != NoIndex)
          Table->Arcs.push_back({Label, Move.Target});
    }
    if (S == Monitor::Matched)
      Table->Arcs.push_back({Match, S});
    Table->endState();
  }
  Net.Parts.push_back({"", Table});
  Net.Hidden.set(FirstEvent, Net.Hidden.size());
  Net.Syncs.push_back({Net.Events.append("(match)"), {{Part, Match}}});
  Net.Hidden.push_back(false);
  Exploration Reduced = minimize(Net, Equivalence::Branching, {StateLimit});
  return Reduced.Graph && Reduced.Graph->numArcs() == 0;
}

std::optional<Monitor> wright::ruleOutSnag(const Network &Net,
                                           const Errands &Direct,
                                           Errands::Snag Own,
                                           uint64_t StateLimit) {
  Monitor Step, Open;
  for (uint32_t Sync : Own.Syncs) {
    Step.add(Monitor::Start, Sync, Monitor::Matched);
    if (!Direct.isDead(Sync))
      Open.add(Monitor::Start, Sync, Monitor::Matched);
  }
  Step.finish();
  Open.finish();
  llvm::sort(Own.Parts);
  Network Piece = restrictTo(Net, Own.Parts);
  for (auto [Sync, S] : llvm::enumerate(Piece.Syncs))
    if (Direct.isDead(Sync))
      S.Parties.clear();
  if (!isRuledOutByReduction(std::move(Piece), Open, StateLimit))
    return std::nullopt;
  return Step;
}
