// Numbers the states, labels and arcs of all parts in one range each.

#include "Engine/FlatNetwork.h"

using namespace wright;

FlatNetwork::FlatNetwork(const Network &Net) : Net(Net) {
  std::vector<Digraph::Edge> Edges;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    const Automaton &Table = *Net.Parts[Part].Table;
    for (StateId S = 0; S < Table.numStates(); ++S) {
      PartOfState.push_back(Part);
      for (const Arc &A : Table.arcs(S)) {
        Edges.emplace_back(FirstLabel.back() + A.Label, Source.size());
        Source.push_back(FirstState.back() + S);
        Label.push_back(FirstLabel.back() + A.Label);
        Target.push_back(FirstState.back() + A.Target);
      }
    }
    FirstState.push_back(FirstState.back() + Table.numStates());
    FirstLabel.push_back(FirstLabel.back() + Table.Labels.size());
    FirstArc.push_back(Source.size());
    Everyone.push_back({Part, Tick});
  }
  ArcsOf = Digraph(FirstLabel.back(), Edges);

  Edges.clear();
  for (uint32_t Sync = 0; Sync <= tick(); ++Sync)
    for (Network::Party P : parties(Sync))
      Edges.emplace_back(labelOf(P), Sync);
  SyncsOf = Digraph(FirstLabel.back(), Edges);
}
