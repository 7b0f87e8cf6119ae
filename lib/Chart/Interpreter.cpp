// One step of a chart, at a cost linear in its active states.

#include "Interpreter.h"

#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;
using namespace wright::chart;

/// A step ends early, in a state of its own, after this many branching
/// junctions or raised events. That bounds its arcs, and breaks up cycles.
static constexpr unsigned MaxBranchings = 6, MaxFolded = 64;

void Interpreter::reset(const Snapshot &From) {
  Now = From;
  Actions.clear();
  Items.clear();
  Where = {};
}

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

/// Whether all but the guard lets \p M fire.
bool Interpreter::isReady(const Move &M, LabelId Event) const {
  auto IsReady = [&](NodeId Source) {
    return Event != Tau || Tree.Nodes[Source].isPseudostate() ||
           isComplete(Now, Source);
  };
  if (!Tree.isUml())
    return true;
  if (M.Partners != NoIndex)
    for (NodeId Partner : Tree.Partners[M.Partners])
      if (!Now.isActive(Partner) || !IsReady(Partner))
        return false;
  return IsReady(M.Source);
}

bool Interpreter::test(Condition C) {
  if (NodeId State = Tree.stateTestedBy(C); State != NoIndex)
    return Now.isActive(State) != C.Negated;
  return Answers.test(C);
}

/// UML's choice among the moves of one node: any whose guard holds, or none.
const Move *Interpreter::pick(ArrayRef<Offer> Offers, bool MayRefuse) {
  Selection Open;
  for (const Offer &O : Offers) {
    const Move &M = Tree.Moves[O.Move];
    if (!isReady(M, O.Event) || Answers.known(M.Guard) == false)
      continue;
    Open.push_back(&M);
    MayRefuse &= M.MayWait || Answers.known(M.Enabling) != true;
  }
  if (Open.empty())
    return nullptr;
  uint32_t Taken = Answers.decide(Open.size() + MayRefuse);
  const Move *Chosen = Taken < Open.size() ? Open[Taken] : nullptr;
  if (Chosen && !Chosen->IsElse) {
    Answers.assume(Chosen->Guard, true);
    return Chosen;
  }
  for (const Move *Other : Open)
    if (Chosen ? !Other->Guard.isConstant() : !Other->MayWait)
      Answers.assume(Chosen ? Other->Guard : Other->Enabling, false);
  return Chosen;
}

/// Adds \p New unless it conflicts with a move that goes before it.
void Interpreter::admit(const Move &New, Selection &Chosen) {
  auto Conflicts = [&](const Move *Old) {
    return Old->Domain != NoIndex && New.Domain != NoIndex &&
           (Old->Domain == New.Domain || Tree.holds(Old->Domain, New.Domain) ||
            Tree.holds(New.Domain, Old->Domain));
  };
  bool Preempted = llvm::any_of(Chosen, [&](const Move *Old) {
    return Old == &New ||
           (Conflicts(Old) && !Tree.holds(Old->Source, New.Source));
  });
  // UML leaves open which of two regions wins.
  if (Preempted && (!Tree.isUml() || Answers.decide(2) == 0))
    return;
  llvm::erase_if(Chosen, Conflicts);
  Chosen.push_back(&New);
}

/// Selects within the active node at \p Position, and steps past its subtree.
bool Interpreter::selectInnermost(size_t &Position, LabelId Event,
                                  Selection &Chosen) {
  NodeId N = Now.Active[Position++];
  bool Handled = false;
  while (Position < Now.Active.size() && Tree.holds(N, Now.Active[Position]))
    Handled |= selectInnermost(Position, Event, Chosen);
  if (Handled)
    return true;
  const Move *M = pick(Tree.offers(N, Event), true);
  if (M)
    admit(*M, Chosen);
  return M != nullptr;
}

void Interpreter::selectFirst(LabelId Event, Selection &Chosen) {
  auto Enabled = [&](NodeId N) -> const Move * {
    for (; N != RootNode; N = Tree.Nodes[N].Parent)
      for (const Offer &O : Tree.offers(N, Event))
        if (test(Tree.Moves[O.Move].Guard))
          return &Tree.Moves[O.Move];
    return nullptr;
  };
  for (NodeId N : Now.Active)
    if (Tree.isAtomic(N))
      if (const Move *M = Enabled(N))
        admit(*M, Chosen);
}

bool Interpreter::dispatch(LabelId Event) {
  Selection Chosen;
  if (size_t Position = 0; Tree.isUml())
    selectInnermost(Position, Event, Chosen);
  else
    selectFirst(Event, Chosen);
  if (Chosen.empty())
    return false;
  fire(Chosen);
  passPseudostates();
  return true;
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
  for (const Move *M : Moves) {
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
    if (const Node &Left = Tree.Nodes[Now.Active[End]]; Left.HasActions) {
      if (Left.kind() != VertexKind::Final)
        show("stop ", Left.Vertex->Activity);
      run(Left.Vertex->Exit);
    }
    Now.Active.erase(Now.Active.begin() + static_cast<ptrdiff_t>(End));
  }
}

/// Whether entering by \p History with nothing remembered just enters \p State.
bool Interpreter::isDefault(NodeId History, NodeId State) const {
  NodeId Initial = Tree.Nodes[Tree.Nodes[History].Parent].Initial;
  ArrayRef<Offer> Ways = Tree.offers(History);
  if (Ways.empty() && Initial != NoIndex)
    Ways = Tree.offers(Initial);
  if (Ways.size() != 1)
    return false;
  const Move &M = Tree.Moves[Ways.front().Move];
  return M.Guard.isAlways() && M.Text->Effect.empty() &&
         ArrayRef<NodeId>(M.Targets) == ArrayRef(State);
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
      (States.size() == 1 && isDefault(History, States.front())))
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
    } else if (const Move *M = pick(Ways, false)) {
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
    if (Tree.isUml() && Tree.Substates[N].size() > 1 && !WarnedOfStart[N])
      Diags.warning(Here.Vertex->Where,
                    "'{}' has no initial state; it is taken to start in '{}'",
                    Tree.name(Here), Tree.name(First));
    WarnedOfStart.set(N);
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
    run(Here.Vertex->Entry);
    show(Tree.isUml() ? "do " : "", Here.Vertex->Activity);
  }
  if (Here.kind() == VertexKind::Final && !Tree.isUml())
    announceCompletion(N);
  enterBelow(N, Targets);
}

void Interpreter::announceCompletion(NodeId Final) {
  auto Announce = [&](NodeId N) {
    LabelId Event = Tree.labelFor("done.state." + Tree.name(N).str());
    if (Event != NoIndex)
      Now.Raised.push_back(Event);
  };
  NodeId Parent = Tree.Nodes[Final].Parent;
  if (Parent == RootNode)
    return;
  Announce(Parent);
  NodeId Outer = Tree.Nodes[Parent].Parent;
  if (Tree.Nodes[Outer].isParallel() && isComplete(Now, Outer))
    Announce(Outer);
}

/// Adds \p Text, if there is any, to the actions of the step.
void Interpreter::show(StringRef Lead, StringRef Text) {
  if (!Text.empty())
    Actions.append(Actions.empty() ? "" : "; ").append(Lead).append(Text);
}

void Interpreter::run(ArrayRef<Statechart::Action> Script) {
  using Kind = Statechart::Action::Kind;
  if (Script.empty())
    return;
  show("", describeActions(Script));

  // A condition is asked about only if an event depends on it.
  struct Block {
    /// The conditions of the branches so far; the last is the current one.
    SmallVector<StringRef, 2> Conditions;
    size_t Asked = 0, Taken = NoIndex;
  };
  SmallVector<Block, 2> Open;
  auto IsReached = [&](Block &B) {
    for (; B.Taken == NoIndex && B.Asked < B.Conditions.size(); ++B.Asked)
      if (test(Tree.Guards.parse(B.Conditions[B.Asked])))
        B.Taken = B.Asked;
    return B.Taken + 1 == B.Conditions.size();
  };
  for (const auto &[Text, What] : Script) {
    if (What == Kind::Opaque) {
      Answers.forget();
    } else if (What == Kind::Raise || What == Kind::Post) {
      LabelId Event = Tree.labelFor(Text);
      if (Event != NoIndex && llvm::all_of(Open, IsReached))
        (What == Kind::Raise ? Now.Raised : Now.Posted).push_back(Event);
    } else if (What == Kind::If) {
      Open.push_back({{Text}});
    } else if (What == Kind::EndIf && !Open.empty()) {
      Open.pop_back();
    } else if (!Open.empty()) {
      Open.back().Conditions.push_back(Text);
    }
  }
}

void Interpreter::passPseudostates() {
  llvm::SmallDenseSet<NodeId, 4> Passed;
  for (unsigned Branchings = 0; Tree.isUml() && Branchings < MaxBranchings;) {
    auto Next = llvm::find_if(
        Now.Active, [&](NodeId N) { return Tree.Nodes[N].IsPassage; });
    if (Next == Now.Active.end() || !Passed.insert(*Next).second)
      return;
    ArrayRef<Offer> Ways = Tree.offers(*Next, Tau);
    Branchings += Ways.size() > 1;
    const Move *M = pick(Ways, false);
    if (!M) {
      Answers.assume({}, false);
      return;
    }
    fire(M);
  }
}

LabelId Interpreter::takePendingEvent() {
  std::vector<LabelId> &Queue = Now.Raised.empty() ? Now.Posted : Now.Raised;
  LabelId Event = Queue.front();
  Queue.erase(Queue.begin());
  return Event;
}

/// Whether \p Event is handled next, in a way that no guard or choice decides.
bool Interpreter::isForced(LabelId Event) const {
  return llvm::all_of(Now.Active, [&](NodeId N) {
    ArrayRef<Offer> Ways = Tree.offers(N, Event);
    return llvm::none_of(
               Tree.offers(N, Tau),
               [&](Offer O) { return isReady(Tree.Moves[O.Move], Tau); }) &&
           (Ways.empty() ||
            (Ways.size() == 1 && Tree.Moves[Ways[0].Move].Enabling.isAlways()));
  });
}

/// Handles raised events within the step where it can, and then drops all that
/// cannot matter any more, so that equal futures meet in one state.
void Interpreter::finish() {
  auto Terminated = [&] {
    return llvm::find_if(Now.Active, [&](NodeId N) {
      return Tree.Nodes[N].kind() == VertexKind::Terminate;
    });
  };
  for (unsigned Folded = 0;
       Folded < MaxFolded && Now.hasPendingEvents() && !isFinished(Now) &&
       Terminated() == Now.Active.end() &&
       isForced((Now.Raised.empty() ? Now.Posted : Now.Raised).front());
       ++Folded)
    dispatch(takePendingEvent());

  if (auto It = Terminated(); It != Now.Active.end())
    llvm::erase_if(Now.Active, [&, End = *It](NodeId N) {
      return N != End && !Tree.holds(N, End);
    });
  if (isFinished(Now)) {
    // An SCXML interpreter leaves the final state as it shuts down.
    if (!Tree.isUml())
      for (NodeId N : llvm::reverse(Now.Active))
        show("", describeActions(Tree.Nodes[N].Vertex->Exit));
    Now.Remembered.clear();
    Now.Raised.clear();
    Now.Posted.clear();
  }
  // Leaving an active state overwrites its history.
  llvm::erase_if(Now.Remembered, [&](auto R) {
    const Node &Memory = Tree.Nodes[R.first];
    return !Memory.IsTargetFromInside && Now.isActive(Memory.Parent) &&
           llvm::none_of(Now.Active, [&](NodeId N) {
             return Tree.holds(Memory.Parent, N) &&
                    Tree.Nodes[N].isPseudostate();
           });
  });
}

void Interpreter::start() {
  reset({});
  enter(RootNode, {});
  passPseudostates();
  finish();
}

bool Interpreter::settle(const Snapshot &From) {
  reset(From);
  auto Passing = llvm::find_if(Now.Active, [&](NodeId N) {
    const Node &Here = Tree.Nodes[N];
    return Here.isPseudostate() && !Here.Waits && !Tree.offers(N).empty();
  });
  if (Passing != Now.Active.end()) {
    const Move *M = pick(Tree.offers(*Passing, Tau), false);
    if (!M)
      return false;
    fire(M);
    passPseudostates();
  } else if (!dispatch(Tau)) {
    if (!Now.hasPendingEvents())
      return false;
    dispatch(takePendingEvent());
  }
  finish();
  return true;
}

bool Interpreter::react(const Snapshot &From, LabelId Event) {
  reset(From);
  if (!dispatch(Event))
    return false;
  finish();
  return true;
}
