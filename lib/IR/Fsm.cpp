#include "wright/IR/Fsm.h"

#include "wright/Support/Text.h"

using namespace wright;

StringRef Fsm::spellEvent(StringRef Event) {
  return Event == "tau" ? "tau()" : Event == "TICK" ? "TICK()" : Event;
}

void Fsm::assign(const Fsm &Other) {
  static_cast<MachineFacts &>(*this) = Other;
  Graph = Other.Graph;
  Active = Other.Active;
  WithData = Other.WithData;
}

void Fsm::print(raw_ostream &OS) const {
  OS << "fsm " << quoteIfNeeded(name());
  if (!Owner.empty())
    OS << " of " << quoteIfNeeded(Owner);
  OS << " {\n";
  if (!Startup.empty())
    OS << "  start-up / " << Startup << '\n';
  Graph->print(OS);
  OS << "}\n";
}

std::string Fsm::verify() const {
  if (!Graph)
    return "it has no graph";
  if (Active.size() != 0 && Active.size() != Graph->numStates())
    return "some states lack their configurations";
  return Graph->verify();
}

Record Fsm::summarize() const {
  return {{"states", Graph->numStates()}, {"transitions", Graph->numArcs()}};
}

void Fsm::draw(Picture &Out) const { Graph->draw(Out); }

llvm::BitVector wright::findLoopingArcs(const Automaton &Graph) {
  std::vector<Digraph::Edge> Edges;
  for (StateId S = 0; S < Graph.numStates(); ++S)
    for (const Arc &A : Graph.arcs(S))
      if (A.Label == Tau)
        Edges.emplace_back(S, A.Target);
  llvm::BitVector Looping(Graph.numArcs());
  if (Edges.empty())
    return Looping;
  Components Cycles = findComponents({Graph.numStates(), Edges});
  for (StateId S = 0; S < Graph.numStates(); ++S)
    for (const Arc &A : Graph.arcs(S))
      if (A.Label == Tau && Cycles.Of[S] == Cycles.Of[A.Target] &&
          Graph.info(Graph.indexOf(A)).Guard)
        Looping.set(Graph.indexOf(A));

  // Follow the first arc that is left, and cut it where it closes a cycle.
  std::vector<StateId> WalkOf(Graph.numStates(), NoIndex);
  auto Walk = [&](StateId Start) {
    for (StateId S = Start; S != NoIndex && WalkOf[S] == NoIndex;) {
      WalkOf[S] = Start;
      for (const Arc &A : Graph.arcs(std::exchange(S, NoIndex))) {
        if (A.Label != Tau || Looping[Graph.indexOf(A)])
          continue;
        if (WalkOf[A.Target] != Start) {
          S = A.Target;
          break;
        }
        Looping.set(Graph.indexOf(A));
      }
    }
  };
  Walk(Graph.Initial);
  for (StateId S = 0; S < Graph.numStates(); ++S)
    Walk(S);
  return Looping;
}
