// A chart's own states and transitions, as a search or a report needs them.

#include "ChartSpace.h"

#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace wright;
using namespace wright::chart;

using VertexId = Statechart::VertexId;
using TransitionId = Id<Statechart::Transition>;

llvm::BitVector ChartSpace::properItems() const {
  const Statechart &Chart = Tree.Chart;
  llvm::BitVector Proper;
  // A default entry is part of the transition that leads to it.
  for (const Statechart::Transition &T : Chart.Transitions) {
    const Node &From = Tree.Nodes[Tree.nodeOf(T.Source)];
    Proper.push_back(!From.isHistory() && (From.kind() != VertexKind::Initial ||
                                           From.Waits || !T.Guard.empty()));
  }
  for (const Statechart::Vertex &V : Chart.Vertices)
    Proper.push_back(V.Parent && !V.isPseudostate() &&
                     V.What != VertexKind::Region);
  if (Kept)
    Proper &= Kept->Items;
  Proper.resize(numItems());
  return Proper;
}

uint32_t ChartSpace::sourceOf(uint32_t Item) const {
  if (Item >= numParts())
    return numTransitions() + Tree.vertexOf(Watcher->placeOf(Item).first);
  return Item >= numTransitions()
             ? Item
             : numTransitions() +
                   Tree.Chart.Transitions[TransitionId(Item)].Source.Index;
}

MachineSpace::Item ChartSpace::item(uint32_t Number) const {
  if (Number >= numParts())
    return Watcher->describe(Number);
  const Statechart &Chart = Tree.Chart;
  auto NameOf = [&](VertexId V) { return Tree.name(Tree.nodeOf(V)).str(); };
  if (VertexId V(Number - numTransitions()); Number >= numTransitions())
    return {.From = NameOf(V),
            .Where = Chart.Vertices[V].Where,
            .Drawn = V.Index - 1};
  if (FirstEdge.empty())
    for (uint32_t Next = 0; const Statechart::Transition &T : Chart.Transitions)
      FirstEdge.push_back(
          std::exchange(Next, Next + (T.isInternal() ? 1 : T.Targets.size())));
  const Statechart::Transition &T = Chart.Transitions[TransitionId(Number)];
  return {NameOf(T.Source),
          T.isInternal()
              ? NameOf(T.Source)
              : llvm::join(llvm::map_to_vector(T.Targets, NameOf), "+"),
          T.Triggers.empty() ? "tau" : llvm::join(T.Triggers, ", "),
          T.Guard,
          describeActions(T.Effect),
          T.Where,
          FirstEdge[Number]};
}

void ChartSpace::appendItems(const Step *Taken,
                             SmallVectorImpl<uint32_t> &Out) const {
  llvm::append_range(Out,
                     Taken ? Passed[Taken->Cause] : ArrayRef(PassedAtStart));
}

/// For each node, the fewest moves from its being active to \p Goal's, if no
/// move needed more than its source. O(chart).
static std::vector<uint32_t> countMovesTo(const Hierarchy &Tree, NodeId Goal) {
  // Node N stands for "N is active", and Count + N for "N is being entered".
  const uint32_t Count = Tree.Nodes.size();
  std::vector<Digraph::Edge> Backward;
  for (NodeId N = 0; N < Count; ++N) {
    const Node &Here = Tree.Nodes[N];
    Backward.emplace_back(N, Count + N);
    if (Here.isHistory())
      Backward.emplace_back(Count + Here.Parent, Count + N);
    if (N >= Tree.Children.size() || Tree.isAtomic(N))
      continue;
    if (Here.isParallel())
      for (NodeId Region : Tree.Substates[N])
        Backward.emplace_back(Count + Region, Count + N);
    else
      Backward.emplace_back(Count + (Here.Initial != NoIndex
                                         ? Here.Initial
                                         : Tree.firstSubstate(N)),
                            Count + N);
  }
  for (const Move &M : Tree.Moves) {
    for (NodeId N : M.Targets) {
      Backward.emplace_back(Count + N, M.Source);
      while ((N = Tree.Nodes[N].Parent) != NoIndex && Tree.holds(M.Domain, N))
        Backward.emplace_back(Tree.Nodes[N].isParallel() ? Count + N : N,
                              M.Source);
    }
  }
  Digraph Before(2 * Count, Backward);
  std::vector<uint32_t> Distance(2 * Count, NoIndex);
  Distance[Goal] = 0;
  for (std::deque<uint32_t> Open{Goal}; !Open.empty();) {
    uint32_t At = Open.front();
    Open.pop_front();
    for (uint32_t Earlier : Before[At]) {
      bool IsMove = Earlier < Count;
      if (Distance[At] + IsMove >= Distance[Earlier])
        continue;
      Distance[Earlier] = Distance[At] + IsMove;
      IsMove ? Open.push_back(Earlier) : Open.push_front(Earlier);
    }
  }
  Distance.resize(Count);
  return Distance;
}

/// The states that must be active before \p N is complete.
static void addFinals(const Hierarchy &Tree, NodeId N,
                      SmallVectorImpl<NodeId> &Out) {
  for (NodeId Child : Tree.Substates[N]) {
    if (Tree.Nodes[N].isParallel())
      addFinals(Tree, Child, Out);
    else if (Tree.Nodes[Child].kind() == VertexKind::Final)
      return Out.push_back(Child);
  }
}

std::function<uint64_t(StateId)> ChartSpace::estimateTo(uint32_t Item) {
  SmallVector<NodeId> Needed;
  if (Item >= numTransitions())
    Needed.push_back(Tree.nodeOf(VertexId(sourceOf(Item) - numTransitions())));
  Condition Guard;
  for (const Move &M : Tree.Moves) {
    if (!llvm::is_contained(M.Segments, Item))
      continue;
    Needed.push_back(M.Source);
    Guard = M.Enabling;
    if (M.Partners != NoIndex)
      llvm::append_range(Needed, Tree.Partners[M.Partners]);
    if (M.Source < Tree.Children.size() &&
        (Tree.isUml()
             ? M.Text->Triggers.empty()
             : llvm::any_of(
                   M.Text->Triggers,
                   [](StringRef T) { return T.starts_with("done.state."); })))
      addFinals(Tree, M.Source, Needed);
  }
  std::vector<std::vector<uint32_t>> Distances;
  for (NodeId N : Needed)
    Distances.push_back(countMovesTo(Tree, N));
  return [this, Item, Guard, Distances = std::move(Distances)](StateId S) {
    uint64_t Sum = 0;
    if (hasData() && Tree.HasMemory && S != initial()) {
      Machine.Now.unpack(Tree, Keys[S]);
      Sum = Item >= numParts()
                ? Watcher->distanceTo(Item, Machine.Values, Machine.Now.Timers)
            : Guard.isConstant()
                ? 0
                : distanceTo(*Tree.Guards[Guard].Test, true, Machine.Values);
    }
    for (const std::vector<uint32_t> &To : Distances) {
      uint32_t Least = NoIndex;
      for (NodeId N : activeIn(S))
        for (; N != NoIndex; N = Tree.Nodes[N].Parent)
          Least = std::min(Least, To[N]);
      Sum += Least;
    }
    return Sum;
  };
}
