// An edit of one move is made in the hierarchy's tables, and any other has
// those made again.

#include "Chart/Editor.h"

#include "Hierarchy.h"
#include "wright/IR/Fsm.h"

using namespace wright;
using namespace wright::chart;

bool Hierarchy::revise(uint32_t Transition) {
  if (MoveOf.empty()) {
    MoveOf.resize(Chart.Transitions.size(), NoIndex);
    for (auto [I, M] : llvm::enumerate(Moves))
      if (M.Segments.size() == 1 && !Nodes[M.Source].isPseudostate())
        MoveOf[M.Segments[0]] = I;
  }
  if (MoveOf[Transition] == NoIndex)
    return false;
  const Move Old = Moves[MoveOf[Transition]];
  addMove(*Old.Text, Old.Source);
  Move &New = Moves[MoveOf[Transition]] = std::move(Moves.back());
  Moves.pop_back();
  New.Segments = Old.Segments;
  New.MayWait = Old.MayWait;
  completeMove(New, MovesOfNode);
  return true;
}

bool Hierarchy::append(uint32_t Transition) {
  const Statechart::Transition &T = Chart.Transitions.begin()[Transition];
  const NodeId Source = nodeOf(T.Source);
  const LabelId Event = Events.find(Fsm::spellEvent(T.Triggers[0]));
  const auto Meaning = Chart.Events.lookup(T.Triggers[0]);
  if (Event == NoIndex || Meaning.Delay || Meaning.Change ||
      (isUml() ? Events.find("*") != NoIndex : !Longer[Event].empty()) ||
      Nodes[Source].isPseudostate() ||
      llvm::any_of(T.Targets, [&](Statechart::VertexId V) {
        return Chart.Vertices[V].isPseudostate();
      }))
    return false;
  const Offer New{Event, uint32_t(Moves.size())};
  addMove(T, Source).Segments = {Transition};
  completeMove(Moves.back(), MovesOfNode);
  Offers.insert(Offers.begin() +
                    (llvm::upper_bound(offers(Source), New) - Offers.data()),
                New);
  for (uint32_t &First : llvm::drop_begin(FirstOffer, Source + 1))
    ++First;
  return true;
}

void Hierarchy::retract() {
  const NodeId Source = Moves.back().Source;
  Moves.pop_back();
  const Offer *Own = llvm::find_if(
      offers(Source), [&](Offer O) { return O.Move == Moves.size(); });
  Offers.erase(Offers.begin() + (Own - Offers.data()));
  for (uint32_t &First : llvm::drop_begin(FirstOffer, Source + 1))
    --First;
}

void Hierarchy::relink(const Mapping *Map) {
  Nodes.erase(Nodes.begin() + Children.size(), Nodes.end());
  for (Node &N : Nodes)
    N = {N.Vertex, N.Parent, N.End};
  Moves.clear();
  MoveOf.clear();
  Partners.clear();
  Implied.clear();
  Offers.clear();
  Watches.clear();
  IsOwn.clear();
  IsSentForTimer.clear();
  Events = {};
  Fallible = findRisks(Chart, Variables);
  link(Map);
}

ChartEditor::ChartEditor(const Statechart &Chart, Diagnostics &Diags,
                         const Mapping *Map)
    : Copy(Chart), Map(Map) {
  // The machine points at the transitions, so they must stay where they are.
  Copy.Transitions.reserve(Copy.Transitions.size() + 1);
  Machine = makeMachine(Copy, Diags, UINT64_MAX, Map);
  Copy.Transitions.add({});
}

Statechart::Transition &ChartEditor::edit(TransitionId Id) {
  Transitions.emplace_back(Id, Copy.Transitions[Id]);
  return Copy.Transitions[Id];
}

Statechart::Vertex &ChartEditor::edit(Statechart::VertexId V) {
  Vertices.emplace_back(V, Copy.Vertices[V]);
  return Copy.Vertices[V];
}

void ChartEditor::add(Statechart::Transition New) {
  Copy.Transitions[spare()] = std::move(New);
}

void ChartEditor::setDelay(TransitionId Id, int64_t Milliseconds) {
  Copy.Events[edit(Id).Triggers[0] += "'"].Delay = Milliseconds;
  AreWide = true;
}

const StateMachine &ChartEditor::commit() {
  Hierarchy &Tree = treeOf(*Machine);
  for (const auto &[Id, Old] : Transitions)
    AreWide = AreWide || !Tree.revise(Id.Index);
  // Risks are kept by statement, so those that were replaced need theirs.
  if (!Tree.Fallible.empty())
    Tree.Fallible = findRisks(Copy, Tree.Variables);
  if (Copy.Transitions[spare()].Source)
    AreWide = AreWide || !Tree.append(spare().Index);
  if (AreWide)
    Tree.relink(Map);
  return *Machine;
}

void ChartEditor::undo() {
  Hierarchy &Tree = treeOf(*Machine);
  if (std::exchange(Copy.Transitions[spare()], {}).Source && !AreWide)
    Tree.retract();
  for (auto &[V, Old] : llvm::reverse(Vertices))
    Copy.Vertices[V] = std::move(Old);
  for (auto &[Id, Old] : llvm::reverse(Transitions)) {
    Copy.Transitions[Id] = std::move(Old);
    if (!AreWide)
      Tree.revise(Id.Index);
  }
  Vertices.clear();
  Transitions.clear();
  if (std::exchange(AreWide, false))
    Tree.relink(Map);
}
