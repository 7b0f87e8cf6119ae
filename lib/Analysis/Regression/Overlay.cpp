#include "Overlay.h"

using namespace wright;

std::pair<uint32_t, uint32_t> Overlay::addPart(StringRef Label,
                                               const Automaton &New) {
  Parts.push_back({Label.str(), &New});
  std::pair First(NumNodes, NumEdges);
  NumNodes += New.numStates();
  NumEdges += New.numArcs();
  return First;
}

uint32_t Overlay::addNode(Picture::Node Removed) {
  Parts.back().Removed.Nodes.push_back(std::move(Removed));
  return NumNodes++;
}

uint32_t Overlay::addEdge(Picture::Edge Removed) {
  Parts.back().Removed.Edges.push_back(std::move(Removed));
  return NumEdges++;
}

void Overlay::draw(Picture &Out) const {
  if (Base)
    Base->draw(Out);
  for (const Part &P : Parts) {
    uint32_t FirstNode = Out.Nodes.size();
    if (P.Graph) {
      Picture New;
      P.Graph->draw(New);
      llvm::append_range(Out.Nodes, New.Nodes);
      for (Picture::Edge &E : New.Edges)
        Out.Edges.push_back({FirstNode + E.From, FirstNode + E.To,
                             std::move(E.Label), E.Style, E.Where});
    }
    llvm::append_range(Out.Nodes, P.Removed.Nodes);
    llvm::append_range(Out.Edges, P.Removed.Edges);
    if (!Base || !P.Graph)
      continue;
    for (Picture::Node &N : llvm::drop_begin(Out.Nodes, FirstNode))
      N.Cluster = Out.Clusters.size();
    Out.Clusters.push_back({P.Label});
  }
}
