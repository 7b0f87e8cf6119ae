// Numbers a chart in document order, and indexes its moves. O(chart).

#include "Hierarchy.h"

#include "wright/IR/Alphabet.h"
#include "wright/IR/Fsm.h"
#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/StringSet.h"

using namespace wright;
using namespace wright::chart;
using VertexId = Statechart::VertexId;

Hierarchy::Hierarchy(const Statechart &Chart, const Mapping *Map,
                     Diagnostics &Diags)
    : Chart(Chart), Variables(Chart, Map), Diags(Diags) {
  layOut();
  link(Map);
}

void Hierarchy::link(const Mapping *Map) {
  addMoves();
  if (isUml())
    mergeBars();
  MovesOfNode = movesBySource();
  classifyNodes(MovesOfNode);
  for (Move &M : Moves)
    completeMove(M, MovesOfNode);
  collectEvents();
  indexOffers();
  findWatches(Map);
  findOwnEvents(Map);
}

void Hierarchy::layOut() {
  // Parents come first in the chart, so sizes can be summed backwards and
  // ranges handed out forwards.
  size_t Count = Chart.Vertices.size();
  std::vector<uint32_t> Size(Count, 1), Free(Count, 1);
  for (size_t V = Count - 1; V > 0; --V)
    Size[Chart.Vertices[VertexId(V)].Parent.Index] += Size[V];
  Titles = Chart.uniqueNames();
  Titles[0] = Chart.name();
  Nodes.reserve(Count + 1);
  Nodes.resize(Count, {&Chart.Vertices[Statechart::Root], NoIndex, 0});
  NodeOf.resize(Count);
  for (VertexId V : Chart.Vertices.ids()) {
    const Statechart::Vertex &Vertex = Chart.Vertices[V];
    NodeId N = RootNode, Parent = NoIndex;
    if (Vertex.Parent) {
      Parent = NodeOf[Vertex.Parent.Index];
      N = Free[Vertex.Parent.Index];
      Free[Vertex.Parent.Index] += Size[V.Index];
    }
    NodeOf[V.Index] = N;
    Free[V.Index] = N + 1;
    Nodes[N] = {&Vertex, Parent, N + Size[V.Index]};
  }

  std::vector<Digraph::Edge> All, States, Memories;
  for (NodeId N = 1; N < Count; ++N) {
    const Node &Child = Nodes[N];
    All.emplace_back(Child.Parent, N);
    bool IsEmptyRegion =
        Child.kind() == VertexKind::Region && Child.End == N + 1;
    if (Child.isHistory())
      Memories.emplace_back(Child.Parent, N);
    else if (!Child.isPseudostate() && !IsEmptyRegion)
      States.emplace_back(Child.Parent, N);
  }
  Children = {Count, All};
  Substates = {Count, States};
  Histories = {Count, Memories};
}

Move &Hierarchy::addMove(const Statechart::Transition &T, NodeId Source) {
  Move &M = Moves.emplace_back(Move{&T, Source});
  if (!T.isInternal())
    for (VertexId Target : T.Targets)
      M.Targets.push_back(NodeOf[Target.Index]);
  M.IsElse = isUml() && !T.Guard.empty() && T.isElse();
  M.Defers = isUml() && T.defers();
  // A chart that no reader made may have guards that are only text.
  if (!M.IsElse && !T.Guard.empty())
    M.Guard = Guards.add(
        T.Test ? T.Test : data::leaf(data::Op::Opaque, Datum::string(T.Guard)),
        T.Guard);
  if (M.Targets.size() > 1 && !areOrthogonal(M.Targets)) {
    Diags.warning(T.Where, "these targets cannot be active together, so only "
                           "the first is entered");
    M.Targets.truncate(1);
  }
  return M;
}

void Hierarchy::addMoves() {
  Moves.reserve(Chart.Transitions.size() + 1);
  for (const Statechart::Transition &T : Chart.Transitions) {
    if (!T.Source)
      continue;
    NodeId Source = NodeOf[T.Source.Index];
    const Node &From = Nodes[Source];
    if (From.isPseudostate() && T.isInternal()) {
      Diags.warning(T.Where, "this transition from {} '{}' has no target",
                    kindName(From.kind()), name(From));
      continue;
    }
    // Several Initials of one state act as one with several ways out.
    if (From.kind() == VertexKind::Initial) {
      NodeId &Initial = Nodes[From.Parent].Initial;
      Source = Initial = Initial == NoIndex ? Source : Initial;
    }
    addMove(T, Source).Segments = {uint32_t(&T - &*Chart.Transitions.begin())};
  }
  // An `initial` attribute needs a node to hang its move on.
  for (NodeId N = 0, Count = Nodes.size(); N < Count; ++N) {
    const Statechart::Vertex &State = *Nodes[N].Vertex;
    if (State.StartsIn.empty())
      continue;
    static const Statechart::Vertex Unseen{VertexKind::Initial};
    NodeId Initial = Nodes[N].Initial = Nodes.size();
    Nodes.push_back({&Unseen, N, Initial + 1});
    Implied.push_back({.Where = State.Where});
    llvm::append_range(Implied.back().Targets, State.StartsIn);
    addMove(Implied.back(), Initial);
  }
}

Digraph Hierarchy::movesBySource() const {
  std::vector<Digraph::Edge> Edges;
  Edges.reserve(Moves.size());
  for (auto [I, M] : llvm::enumerate(Moves))
    Edges.emplace_back(M.Source, I);
  return {Nodes.size(), Edges};
}

bool Hierarchy::areOrthogonal(ArrayRef<NodeId> Unsorted) const {
  SmallVector<NodeId> States(Unsorted);
  llvm::sort(States);
  for (auto [Left, Right] : llvm::zip(States, llvm::drop_begin(States))) {
    if (!isUml() && (Left == Right || holds(Left, Right)))
      continue;
    NodeId Common = Left;
    while (Common != RootNode && !holds(Common, Right))
      Common = Nodes[Common].Parent;
    if (Left == Right || Common == Left || !Nodes[Common].isParallel())
      return false;
  }
  return true;
}

/// Gives the first of \p Parts the triggers, guards and effects of all, and
/// marks the others for removal.
void Hierarchy::merge(ArrayRef<uint32_t> Parts) {
  Move &Whole = Moves[Parts.front()];
  Statechart::Transition &Text = Implied.emplace_back(*Whole.Text);
  SmallVector<Condition> Conditions{Whole.Guard};
  for (uint32_t I : Parts.drop_front()) {
    Move &Part = Moves[I];
    for (const std::string &Trigger : Part.Text->Triggers)
      if (!llvm::is_contained(Text.Triggers, Trigger))
        Text.Triggers.push_back(Trigger);
    llvm::append_range(Text.Effect, Part.Text->Effect);
    Conditions.push_back(Part.Guard);
    llvm::append_range(Whole.Segments, Part.Segments);
    Part.Text = nullptr;
  }
  Whole.Text = &Text;
  Whole.Guard = Guards.combine(Conditions, data::Op::And);
}

bool Hierarchy::mergeFork(ArrayRef<uint32_t> Exits) {
  SmallVector<NodeId> Targets;
  for (uint32_t I : Exits) {
    if (!Moves[I].Text)
      return false;
    llvm::append_range(Targets, Moves[I].Targets);
  }
  if (!areOrthogonal(Targets))
    return false;
  merge(Exits);
  Moves[Exits.front()].Targets = std::move(Targets);
  return true;
}

bool Hierarchy::mergeJoin(NodeId Bar, ArrayRef<uint32_t> Entries) {
  SmallVector<NodeId> Sources;
  for (uint32_t I : Entries) {
    if (!Moves[I].Text || Nodes[Moves[I].Source].isPseudostate())
      return false;
    Sources.push_back(Moves[I].Source);
  }
  if (!areOrthogonal(Sources))
    return false;
  merge(Entries);
  Move &Whole = Moves[Entries.front()];
  if (Whole.Text->Triggers.size() > 1)
    Diags.warning(Nodes[Bar].Vertex->Where,
                  "the transitions into '{}' have different triggers; any one "
                  "of them fires the join",
                  name(Nodes[Bar]));
  Whole.Partners = Partners.size();
  Partners.emplace_back(ArrayRef(Sources).drop_front());
  return true;
}

/// Tools mistake forks for joins, so a bar is told by its transitions.
void Hierarchy::mergeBars() {
  std::vector<Digraph::Edge> Edges;
  for (auto [I, M] : llvm::enumerate(Moves))
    if (M.Targets.size() == 1)
      Edges.emplace_back(M.Targets.front(), I);
  Digraph Entries(Nodes.size(), Edges), Exits = movesBySource();
  for (auto [N, Bar] : llvm::enumerate(Nodes)) {
    bool IsBar =
        Bar.kind() == VertexKind::Fork || Bar.kind() == VertexKind::Join;
    if (!Bar.isPseudostate())
      continue;
    // On a parallel state, entry points fork and exit points join.
    bool Forks =
        IsBar || Bar.kind() == VertexKind::EntryPoint ||
        (Bar.kind() == VertexKind::Initial && Nodes[Bar.Parent].isParallel());
    if (Forks && Exits[N].size() > 1 && !mergeFork(Exits[N]) && IsBar)
      Diags.warning(Bar.Vertex->Where,
                    "the targets of '{}' are not in separate regions of one "
                    "state, so just one of them is entered",
                    name(Bar));
    bool Joins = IsBar || Bar.kind() == VertexKind::ExitPoint;
    if (Joins && Entries[N].size() > 1 && !mergeJoin(N, Entries[N]) &&
        Bar.kind() == VertexKind::Join)
      Diags.warning(Bar.Vertex->Where,
                    "the sources of '{}' are not in separate regions of one "
                    "state, so each passes it alone",
                    name(Bar));
  }
  llvm::erase_if(Moves, [](const Move &M) { return !M.Text; });
}

void Hierarchy::classifyNodes(const Digraph &Exits) {
  // An edit does not move the start of a state that has no Initial.
  if (HasIncoming.empty()) {
    HasIncoming.resize(Nodes.size());
    for (const Move &M : Moves)
      for (NodeId Target : M.Targets)
        if (Target != M.Source)
          HasIncoming.set(Target);
  }

  for (auto [N, Here] : llvm::enumerate(Nodes)) {
    if (!Here.isPseudostate() || Here.kind() == VertexKind::Terminate)
      continue;
    bool IsDefault = Here.isHistory() || (Here.kind() == VertexKind::Initial &&
                                          Here.Parent != RootNode);
    for (uint32_t I : Exits[N]) {
      const Statechart::Transition &T = *Moves[I].Text;
      if (!T.Triggers.empty() && IsDefault)
        Diags.warning(T.Where,
                      "a default entry takes no trigger, so '{}' is ignored",
                      T.Triggers.front());
      Here.Waits |= !T.Triggers.empty() && !IsDefault;
    }
    Here.IsPassage =
        !Here.Waits && Here.kind() != VertexKind::Choice && !Exits[N].empty();
    bool IsPoint = Here.kind() == VertexKind::EntryPoint ||
                   Here.kind() == VertexKind::ExitPoint;
    if (Exits[N].empty() && HasIncoming[N] && !Here.isHistory() && !IsPoint)
      Diags.warning(Here.Vertex->Where,
                    "no transition leaves {} '{}', so the machine stops there",
                    kindName(Here.kind()), name(Here));
  }
}

NodeId Hierarchy::findDomain(const Move &M) const {
  // An entry point is reached from outside its state, and an exit point is left
  // to the outside.
  const Node &From = Nodes[M.Source];
  SmallVector<NodeId> Ends;
  for (NodeId Target : M.Targets) {
    const Node &To = Nodes[Target];
    bool Outside = To.kind() == VertexKind::EntryPoint &&
                   (From.kind() != To.kind() || From.Parent != To.Parent);
    Ends.push_back(Outside ? To.Parent : Target);
  }
  if (M.Partners != NoIndex)
    llvm::append_range(Ends, Partners[M.Partners]);
  auto HoldsEnds = [&](NodeId N) {
    return llvm::all_of(Ends, [&](NodeId End) { return holds(N, End); });
  };
  auto IsExitOf = [&](NodeId N) {
    const Node &To = Nodes[M.Targets.front()];
    return To.kind() == VertexKind::ExitPoint && To.Parent == N;
  };

  if (M.Text->What == Statechart::TransitionKind::Local &&
      HoldsEnds(M.Source)) {
    if (!From.isParallel())
      return M.Source;
    if (NodeId Region = childToward(M.Source, Ends.front()); isUml())
      return HoldsEnds(Region) ? Region : M.Source;
  }
  NodeId Domain = From.Parent;
  if (From.kind() == VertexKind::ExitPoint && Domain != RootNode &&
      !IsExitOf(Domain))
    Domain = Nodes[Domain].Parent;
  else if (From.isPseudostate() && HoldsEnds(Domain))
    return Domain;
  while (
      Domain != RootNode &&
      (!HoldsEnds(Domain) || (Nodes[Domain].isParallel() && !IsExitOf(Domain))))
    Domain = Nodes[Domain].Parent;
  return Domain;
}

void Hierarchy::completeMove(Move &M, const Digraph &Exits) {
  M.Enabling = enablingOf(M, Exits, 0);
  M.HasEffect = !M.Text->Effect.empty();
  M.Where = M.Text->Where;
  if (M.Targets.empty())
    return;
  M.Domain = findDomain(M);
  const Node &From = Nodes[M.Source];
  for (NodeId Target : M.Targets) {
    Node &To = Nodes[Target];
    To.IsTarget = true;
    bool OnEntry = From.kind() == VertexKind::Initial && !From.Waits;
    To.IsTargetFromInside |= !OnEntry && M.Domain == To.Parent;
    To.IsTargetFromInside |= !OnEntry && holds(To.Parent, M.Domain);
  }
}

/// Its guard, and those of some way through the junctions that it leads to.
Condition Hierarchy::enablingOf(Move &M, const Digraph &Exits, unsigned Depth) {
  constexpr unsigned MostJunctions = 6;
  NodeId Next = M.Targets.size() == 1 ? M.Targets.front() : RootNode;
  if (!Nodes[Next].IsPassage || Nodes[Next].isHistory() ||
      Depth == MostJunctions || std::exchange(Nodes[Next].IsOnWay, true))
    return M.Guard;
  SmallVector<Condition> Ways;
  for (uint32_t I : Exits[Next])
    Ways.push_back(enablingOf(Moves[I], Exits, Depth + 1));
  Nodes[Next].IsOnWay = false;
  return Guards.combine({M.Guard, Guards.combine(Ways, data::Op::Or)},
                        data::Op::And);
}

/// `a.*` and `a.` are other spellings of `a`.
static StringRef normalizeDescriptor(StringRef Descriptor) {
  if (Descriptor == ".*")
    return "*";
  if (!Descriptor.consume_back(".*") && Descriptor.size() > 1)
    Descriptor.consume_back(".");
  return Descriptor;
}

void Hierarchy::collectEvents() {
  // SCXML announces by `done.state.a` that a state is complete.
  llvm::StringSet<> Announced;
  if (!isUml()) {
    for (const Node &N : Nodes) {
      if (N.kind() != VertexKind::Final || N.Parent == RootNode)
        continue;
      const Node &Parent = Nodes[N.Parent];
      Announced.insert("done.state." + name(Parent).str());
      if (Nodes[Parent.Parent].isParallel())
        Announced.insert("done.state." + name(Nodes[Parent.Parent]).str());
    }
  }
  std::vector<StringRef> Own;
  for (auto [I, M] : llvm::enumerate(Moves)) {
    const Node &From = Nodes[M.Source];
    bool Ignores = From.isPseudostate() && !From.Waits;
    // The top Initial may name the event that creates the machine, which a
    // scenario is free to leave out.
    if (Ignores || M.Text->Triggers.empty() ||
        From.kind() == VertexKind::Initial)
      Offers.push_back({Tau, static_cast<uint32_t>(I)});
    if (Ignores)
      continue;
    for (StringRef Trigger : M.Text->Triggers) {
      Trigger = isUml() ? Trigger : normalizeDescriptor(Trigger);
      if (Announced.contains(Trigger)) {
        Own.push_back(Trigger);
        Offers.push_back({NoIndex, static_cast<uint32_t>(I)});
      } else {
        Offers.push_back({Events.intern(Fsm::spellEvent(Trigger)),
                          static_cast<uint32_t>(I)});
      }
    }
  }
  for (StringRef Name : Variables.EventNames)
    if (!isUml() && !Name.empty() &&
        findLongestPrefix(Events, Name) != NoIndex && !Announced.contains(Name))
      Events.intern(Fsm::spellEvent(Name));
  NumInputs = Events.size();
  auto NextOwn = Own.begin();
  for (Offer &O : Offers)
    if (O.Event == NoIndex)
      O.Event = Events.intern(*NextOwn++);
  Inputs = {};
  for (LabelId Event = FirstEvent; !Own.empty() && Event < NumInputs; ++Event)
    Inputs.intern(Events[Event]);
}

void Hierarchy::indexOffers() {
  Longer = isUml() ? Digraph(Events.size(), {}) : findLongerEvents(Events);
  std::vector<Offer> Written = std::move(Offers);
  const LabelId Any = isUml() ? Events.find("*") : NoIndex;
  std::vector<Digraph::Edge> Edges;
  Edges.reserve(Written.size());
  for (auto [I, O] : llvm::enumerate(Written))
    Edges.emplace_back(Moves[O.Move].Source, I);
  Digraph BySource(Nodes.size(), Edges);

  Offers.clear();
  Offers.reserve(Written.size());
  FirstOffer.assign(1, 0);
  for (auto [N, Here] : llvm::enumerate(Nodes)) {
    for (uint32_t I : BySource[N]) {
      Offers.push_back(Written[I]);
      for (LabelId Event : Longer[Written[I].Event])
        Offers.push_back({Event, Written[I].Move});
      // UML's any-receive event is each message that the state does not name.
      for (LabelId Event = FirstEvent;
           Written[I].Event == Any && Event < NumInputs; ++Event)
        if (auto Meaning = Chart.Events.find(Events[Event]);
            (Meaning == Chart.Events.end() ||
             !Meaning->second.Parameters.empty()) &&
            llvm::none_of(BySource[N], [&](uint32_t Other) {
              return Written[Other].Event == Event;
            }))
          Offers.push_back({Event, Written[I].Move});
    }
    auto First = Offers.begin() + FirstOffer.back();
    std::sort(First, Offers.end());
    Offers.erase(std::unique(First, Offers.end()), Offers.end());
    FirstOffer.push_back(Offers.size());

    if (isUml() && (Here.Waits || !Here.Vertex->Activity.empty()))
      for (const Offer &O : offers(N, Tau))
        Moves[O.Move].MayWait = true;
  }
}

NodeId Hierarchy::stateNamed(StringRef Name) const {
  if (Named.empty())
    for (NodeId N = 1; N < Children.size(); ++N)
      Named.try_emplace(name(N), N);
  auto Found = Named.find(Name);
  return Found == Named.end() ? NoIndex : Found->second;
}

NodeId Hierarchy::childToward(NodeId Outer, NodeId Inner) const {
  if (Nodes[Inner].Parent == Outer)
    return Inner;
  return llvm::upper_bound(Children[Outer], Inner)[-1];
}

ArrayRef<Offer> Hierarchy::offers(NodeId N, LabelId Event) const {
  ArrayRef<Offer> All = offers(N);
  return {llvm::lower_bound(All, Offer{Event, 0}),
          llvm::upper_bound(All, Offer{Event, NoIndex})};
}

LabelId Hierarchy::labelFor(StringRef Name) const {
  return isUml() ? Events.find(Fsm::spellEvent(Name))
                 : findLongestPrefix(Events, Name);
}

NodeId Hierarchy::defaultOf(NodeId History) const {
  NodeId Initial = Nodes[Nodes[History].Parent].Initial;
  ArrayRef<Offer> Ways = offers(History);
  if (Ways.empty() && Initial != NoIndex)
    Ways = offers(Initial);
  if (Ways.size() != 1)
    return NoIndex;
  const Move &M = Moves[Ways.front().Move];
  return M.Guard.isAlways() && M.Text->Effect.empty() && M.Targets.size() == 1
             ? M.Targets.front()
             : NoIndex;
}

NodeId Hierarchy::firstSubstate(NodeId N) const {
  if (isUml()) {
    for (NodeId Child : Children[N])
      if (N == RootNode && Nodes[Child].kind() == VertexKind::EntryPoint &&
          Nodes[Child].IsPassage)
        return Child;
    for (NodeId Child : Substates[N])
      if (!HasIncoming[Child] && !offers(Child).empty())
        return Child;
  }
  return Substates[N].front();
}
