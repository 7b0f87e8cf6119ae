// Leaves and enters states, at a cost linear in those that are active.

#include "Interpreter.h"

#include "wright/Support/Diagnostics.h"

using namespace wright;
using namespace wright::chart;

bool Interpreter::isComplete(const Snapshot &C, NodeId N) const {
  const Node &Here = Tree.Nodes[N];
  if (Tree.isAtomic(N))
    return Tree.isUml();
  if (Here.isParallel())
    return llvm::all_of(Tree.Substates[N], [&](NodeId Region) {
      return C.isActive(Region) && isComplete(C, Region);
    });
  auto Next = llvm::upper_bound(C.Active, N);
  if (Next == C.Active.end() || !Tree.holds(N, *Next))
    return false;
  VertexKind Kind = Tree.Nodes[*Next].kind();
  return Kind == VertexKind::Final ||
         (Kind == VertexKind::ExitPoint && Tree.offers(*Next).empty());
}

bool Interpreter::isFinished(const Snapshot &C) const {
  return Tree.Nodes[C.Active.back()].kind() == VertexKind::Terminate ||
         (!Tree.isAtomic(RootNode) && isComplete(C, RootNode));
}

void Interpreter::fire(ArrayRef<const Move *> Moves) {
  if (!Where)
    Where = Moves.front()->Where;
  for (const Move *M : llvm::reverse(Moves)) {
    if (M->Domain == NoIndex)
      continue;
    // The way may lead out of the domain, whose substates are gone by then.
    const Node &To = Tree.Nodes[M->Targets.front()];
    if (To.isPseudostate() && !To.isHistory())
      for (NodeId N = M->Domain; N != RootNode; N = Tree.Nodes[N].Parent)
        rememberAll(N);
    leaveBelow(M->Domain);
  }
  // SCXML runs their content in document order, which is that of the moves.
  Selection InOrder(Moves);
  if (!Tree.isUml())
    llvm::sort(InOrder);
  for (const Move *M : InOrder) {
    llvm::append_range(Items, M->Segments);
    if (M->HasEffect)
      run(M->Text->Effect);
  }
  for (const Move *M : Moves)
    if (M->Domain != NoIndex)
      enterBelow(M->Domain, M->Targets);
}

void Interpreter::leaveBelow(NodeId Domain) {
  size_t First = llvm::upper_bound(Now.Active, Domain) - Now.Active.begin();
  size_t End = llvm::lower_bound(Now.Active, Tree.Nodes[Domain].End) -
               Now.Active.begin();
  for (size_t I = First; I < End; ++I)
    rememberAll(Now.Active[I]);
  while (End-- > First) {
    if (HasData)
      stopWatching(Now.Active[End]);
    if (Record)
      recordTimers(Now.Active[End], false);
    if (const Node &Left = Tree.Nodes[Now.Active[End]]; Left.HasActions) {
      if (Left.kind() != VertexKind::Final)
        show("stop ", Left.Vertex->Activity);
      run(Left.Vertex->Exit);
    }
    Now.Active.erase(Now.Active.begin() + static_cast<ptrdiff_t>(End));
  }
}

void Interpreter::rememberAll(NodeId State) {
  for (NodeId History : Tree.Histories[State])
    if (Tree.Nodes[History].IsTarget)
      remember(History);
}

void Interpreter::remember(NodeId History) {
  const Node &Memory = Tree.Nodes[History];
  SmallVector<NodeId> States;
  for (NodeId N : Now.Active) {
    const Node &Inner = Tree.Nodes[N];
    if (!Tree.holds(Memory.Parent, N))
      continue;
    // The state is left by way of a pseudostate, and fire() has been here.
    if (Inner.isPseudostate() && !Inner.Waits)
      return;
    bool IsChild = Inner.Parent == Memory.Parent;
    if (Memory.kind() == VertexKind::DeepHistory ? Tree.isAtomic(N) : IsChild)
      States.push_back(N);
  }
  llvm::erase_if(Now.Remembered, [&](auto R) { return R.first == History; });
  if ((Tree.isUml() && isComplete(Now, Memory.Parent)) ||
      (States.size() == 1 && States.front() == Tree.defaultOf(History)))
    return;
  for (NodeId State : States)
    Now.Remembered.emplace_back(History, State);
  llvm::sort(Now.Remembered);
}

/// Replaces a history of \p N among \p Targets, or the lack of any target, by
/// what it stands for.
void Interpreter::resolveDefaults(NodeId N, SmallVectorImpl<NodeId> &Targets) {
  auto Follow = [&](NodeId Pseudostate) {
    ArrayRef<Offer> Ways = Tree.offers(Pseudostate, Tau);
    if (Tree.Nodes[Pseudostate].Waits || llvm::any_of(Ways, [&](Offer O) {
          return Tree.Moves[O.Move].Domain != N;
        })) {
      Targets.push_back(Pseudostate);
    } else if (const Move *M = pick(Ways, false, MaxPlanned)) {
      run(M->Text->Effect);
      llvm::append_range(Items, M->Segments);
      llvm::append_range(Targets, M->Targets);
    }
  };
  // Each is followed once, since defaults may name each other.
  SmallVector<NodeId, 2> Followed;
  NodeId Initial = Tree.Nodes[N].Initial;
  while (true) {
    NodeId *Found = llvm::find_if(Targets, [&](NodeId T) {
      const Node &To = Tree.Nodes[T];
      return To.Parent == N &&
             (To.isHistory() ||
              (To.kind() == VertexKind::EntryPoint && Tree.offers(T).empty()));
    });
    if (Found == Targets.end()) {
      if (!Targets.empty() || Initial == NoIndex)
        return;
      Follow(std::exchange(Initial, NoIndex));
      continue;
    }
    NodeId History = *Found;
    Targets.erase(Found);
    if (llvm::is_contained(Followed, History))
      continue;
    Followed.push_back(History);
    size_t Before = Targets.size();
    for (auto [Memory, State] : Now.Remembered)
      if (Memory == History)
        Targets.push_back(State);
    if (Targets.size() == Before)
      Follow(History);
  }
}

void Interpreter::enterBelow(NodeId N, ArrayRef<NodeId> AllTargets) {
  const Node &Here = Tree.Nodes[N];
  if (Here.End == N + 1)
    return;
  SmallVector<NodeId, 4> Targets;
  for (NodeId Target : AllTargets)
    if (Tree.holds(N, Target))
      Targets.push_back(Target);
  resolveDefaults(N, Targets);

  if (!Targets.empty()) {
    NodeId Child = Tree.childToward(N, Targets.front());
    if (!Here.isParallel() || Tree.Nodes[Child].isPseudostate()) {
      enter(Child, Targets);
      return;
    }
  }
  if (Here.isParallel()) {
    for (NodeId Region : Tree.Substates[N])
      enter(Region, Targets);
  } else if (!Tree.isAtomic(N)) {
    NodeId First = Tree.firstSubstate(N);
    if (Tree.isUml() && Tree.Substates[N].size() > 1 &&
        !std::exchange(Tree.Nodes[N].WasWarnedOf, true))
      Diags.warning(Here.Vertex->Where,
                    "'{}' has no initial state; it is taken to start in '{}'",
                    Tree.name(Here), Tree.name(First));

    enter(First, {});
  }
}

void Interpreter::enter(NodeId N, ArrayRef<NodeId> Targets) {
  Now.Active.insert(llvm::lower_bound(Now.Active, N), N);
  Entered.set(N);
  if (uint32_t Vertex = Tree.vertexOf(N); Vertex != NoIndex)
    Items.push_back(Tree.Chart.Transitions.size() + Vertex);
  const Node &Here = Tree.Nodes[N];
  if (Here.HasActions) {
    IsBound = llvm::is_contained(Now.Bound, N);
    run(Here.Vertex->Entry);
    IsBound = false;
    show(Tree.isUml() ? "do " : "", Here.Vertex->Activity);
  }
  if (HasData)
    startWatching(N);
  if (Record)
    recordTimers(N, true);
  if (Here.kind() == VertexKind::Final && !Tree.isUml())
    announceCompletion(N);
  enterBelow(N, Targets);
}
