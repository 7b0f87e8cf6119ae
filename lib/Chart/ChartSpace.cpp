// Each step is run once for each way in which its guards can fall, and is then
// remembered as an arc.

#include "ChartSpace.h"

#include "wright/Support/Machine.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::chart;

/// The most events that may wait to be handled.
static constexpr size_t MaxPendingEvents = 1000;
static constexpr size_t MostDeferred = 2;

ChartSpace::ChartSpace(Hierarchy &Tree, const LabelTable &Inputs,
                       llvm::BitVector Hidden, Diagnostics &Diags, Stepping How,
                       uint64_t Limit, const Restriction *Kept,
                       std::vector<Statechart::Transition> *Record)
    : MachineSpace(std::move(Hidden)), Tree(Tree), Inputs(Inputs),
      Machine(Tree, Diags, How), Work(Limit, "steps", "flatten<limit=N>"),
      Diags(Diags), StateOfLeaf(Tree.Nodes.size(), NoIndex), Kept(Kept),
      Record(Record) {
  Machine.Record = Record ? &Recorded : nullptr;
  for (const Watch &W : Tree.Watches)
    LongestDelay = std::max(LongestDelay, W.For->Delay.value_or(0));
  if (How.Probes)
    Machine.Watcher = &Watcher.emplace(Tree, numParts());
  if (hasData())
    intern({.Active = {RootNode}, .Now = Snapshot::Unstarted});
  else
    addStart();
}

std::string Restriction::keyOf(StringRef State, ArrayRef<uint32_t> Items,
                               uint32_t NumTransitions) {
  std::string Key = State.str();
  for (uint32_t Item : Items)
    if (Item < NumTransitions)
      Key += fmt::format(" {}", Item);
  return Key;
}

bool ChartSpace::isWithinLimits() {
  if (Work.exhausted() && !std::exchange(IsCutShort, true))
    Work.report(Diags, fmt::format("flattening '{}'", Tree.Chart.name()),
                Tree.Chart.loc());
  return !IsCutShort;
}

StateId ChartSpace::intern(const Snapshot &C) {
  Scratch.clear();
  C.pack(Tree, hasData(), Scratch);
  if (Scratch.size() == 1) {
    StateId &Known = StateOfLeaf[Scratch.front()];
    return Known != NoIndex ? Known : Known = addState(C, Scratch);
  }
  if (auto Known = StateOfKey.find(Scratch); Known != StateOfKey.end())
    return Known->second;
  StateId New = addState(C, Scratch);
  return StateOfKey[Keys[New]] = New;
}

StateId ChartSpace::addState(const Snapshot &C, Key Packed) {
  std::string Name = C.name(Tree);
  IsResting.push_back(C.Now == Snapshot::AtRest);
  IsTicking.push_back(!C.Timers.empty());
  if (!C.Timers.empty())
    LongestDelay = std::max(LongestDelay, C.Timers.back().Left);
  if (C.Raised.size() + C.Posted.size() > MaxPendingEvents &&
      !std::exchange(IsCutShort, true))
    Diags.report(Severity::Limit, Machine.Where,
                 fmt::format("events are raised faster than they are handled; "
                             "more than {} wait after this transition",
                             MaxPendingEvents));
  Work.spend(1 + Name.size() / 16);
  constexpr size_t BytesPerState = 400;
  if (2 * Memory.getBytesAllocated() + Keys.size() * BytesPerState >
          memoryLimit() &&
      !std::exchange(IsCutShort, true))
    Budget(memoryLimit() >> 20, "MiB of memory", "a larger machine")
        .report(Diags, fmt::format("stepping '{}'", Tree.Chart.name()));
  Graph.StateInfos.push_back(
      {std::move(Name), Tree.Nodes[Packed.front()].Vertex->Where,
       C.Now != Snapshot::Unstarted && Machine.isFinished(C)});
  Keys.push_back(Packed.copy(Memory));
  return Keys.size() - 1;
}

ArrayRef<uint32_t> ChartSpace::activeIn(StateId S) const {
  return Snapshot::leavesOf(Keys[S]);
}

/// Makes \p S the current state.
void ChartSpace::unpack(StateId S) {
  if (std::exchange(Current, S) != S)
    From.unpack(Tree, Keys[S]);
}

/// Adds the step that the machine has just taken.
void ChartSpace::addArc(LabelId Label) {
  auto Number = [&](StringRef Text) {
    Work.spend(Text.size() / 32);
    return Text.empty() ? 0 : Graph.Texts.intern(Text);
  };
  // Any number of events can be deferred, so a list of steps has to stop.
  if (Machine.Now.Deferred.size() > MostDeferred &&
      Machine.Now.Deferred.size() > From.Deferred.size() &&
      (IsListing || (!IsGiven && Machine.How.Kind != Stepping::Control))) {
    HasLeftOut = true;
    return;
  }
  if (Kept && Machine.Where && !Keys[Current].empty() &&
      From.Now != Snapshot::Unstarted &&
      !Kept->Steps.contains(Restriction::keyOf(
          Graph.stateName(Current), Machine.Items, numTransitions())))
    return;
  Arc New{Label, intern(Machine.Now)};
  ArcInfo Info{Machine.Where, Number(Machine.Answers.precondition()),
               Number(Machine.Actions)};
  // A move that loses a conflict leaves no trace of the choice that picked it.
  if (hasData() && mergeWay(New, Info))
    return;
  if (!hasData() && !Sources.empty() && Sources.back() == Current &&
      Graph.Arcs.back() == New) {
    const ArcInfo &Last = Graph.ArcInfos.back();
    if (std::tie(Last.Where, Last.Guard, Last.Action) ==
        std::tie(Info.Where, Info.Guard, Info.Action))
      return;
  }
  Sources.push_back(Current);
  Graph.Arcs.push_back(New);
  Graph.ArcInfos.push_back(Info);
  if (Record) {
    Record->push_back({.Source = Statechart::VertexId(Current + 1),
                       .Targets = {Statechart::VertexId(New.Target + 1)},
                       .Effect = Recorded,
                       .Test = Machine.Answers.condition()});
    if (Label != Tau)
      Record->back().Triggers = {Tree.Events[Label].str()};
  }
  if (!IsListing)
    Passed.push_back(ArrayRef(Machine.Items).copy(Memory));
}

/// Adds an arc for each way in which \p Step can go. Returns whether in
/// some way nothing happens.
bool ChartSpace::explore(function_ref<bool()> Step, LabelId Label) {
  bool Rests = false;
  SameWays.clear();
  do {
    bool Moved = Step();
    if (Machine.Answers.isPossible() && Moved)
      addArc(Label);
    Rests |= Machine.Answers.isPossible() && !Moved;
    Work.spend(1 +
               (Machine.Now.Active.size() + Machine.Answers.takeEffort()) / 16);
  } while (Machine.Answers.next() && isWithinLimits());
  if (IsCutShort)
    Machine.Answers.restart();
  return Rests;
}

/// If guards decide how the machine starts, a state before the start branches.
void ChartSpace::addStart() {
  Machine.start();
  bool Branches = !Machine.Answers.precondition().empty();
  Branches |= Machine.Answers.next() || Record;
  if (!Branches) {
    Startup = Machine.Actions;
    PassedAtStart = Machine.Items;
    intern(Machine.Now);
    return;
  }
  Startup = describeActions(Tree.Nodes[RootNode].Vertex->Entry);
  Machine.Answers.restart();
  Keys.emplace_back();
  IsResting.push_back(false);
  IsTicking.push_back(false);
  Current = 0;
  Graph.StateInfos.push_back({"(start)", Tree.Chart.loc()});
  explore(
      [&] {
        Machine.start();
        return true;
      },
      Tau);
  Settled.push_back({{0, uint32_t(Graph.numArcs())}, false});
}

/// Makes \p S the current state, and adds its automatic arcs. Returns whether
/// it can wait for an input.
bool ChartSpace::settle(StateId S) {
  if (Graph.isFinal(S) || Keys[S].empty())
    return false;
  unpack(S);
  bool MayMove =
      From.hasPendingEvents() || !From.Deferred.empty() ||
      llvm::any_of(From.Active, [&](NodeId N) {
        return !Tree.offers(N).empty() && Tree.offers(N).front().Event == Tau;
      });
  if (!MayMove || explore([&] { return Machine.settle(From); }, Tau))
    return true;
  // A UML sketch may well draw a cycle of transitions without labels.
  if (From.hasPendingEvents() || !Tree.isUml())
    Restless.push_back(S);
  return false;
}

void ChartSpace::react(LabelId Event) {
  if (isWithinLimits())
    explore([&] { return Machine.react(From, {Event}); }, Event);
}

/// Leaves in Events those that some active state has a transition for.
void ChartSpace::listEvents(StateId S) {
  unpack(S);
  Events.clear();
  for (LabelId Event = FirstEvent;
       Machine.How.TriesAllEvents && Event < Tree.NumInputs; ++Event)
    Events.push_back(Event);
  for (NodeId N : From.Active)
    for (const Offer &O : Tree.offers(N))
      if (O.Event != Tau && O.Event < Tree.NumInputs)
        Events.push_back(O.Event);
  sortUnique(Events);
  if (hasData())
    llvm::erase_if(Events, [&](LabelId Event) { return Tree.IsOwn[Event]; });
  for (const Timer &T : From.Timers)
    if (Machine.How.NamesTimers && T.Sends.Event < Tree.NumInputs &&
        !llvm::is_contained(Events, T.Sends.Event))
      Events.push_back(T.Sends.Event);
}

bool ChartSpace::rests(StateId S) {
  Settled.resize(Keys.size());
  if (Settled[S].first.Begin == NoIndex) {
    Work = Budget(Work.limit(), "steps", "flatten<limit=N>");
    uint32_t Begin = Graph.numArcs();
    if (hasData())
      addAutomatic(S);
    Settled[S].second =
        hasData() ? IsResting[S] && !Graph.isFinal(S) : settle(S);
    Settled[S].first = {Begin, uint32_t(Graph.numArcs())};
  }
  return Settled[S].second;
}

void ChartSpace::appendSteps(StateId S, LabelId Label, std::vector<Step> &Out) {
  if (Label < StimulusBit && !rests(S) && Label != Tau)
    return;
  Range &Own = Label == Tau ? Settled[S].first : Reactions[{S, Label}];
  if (Own.Begin == NoIndex) {
    Work = Budget(Work.limit(), "steps", "flatten<limit=N>");
    Own.Begin = Graph.numArcs();
    unpack(S);
    hasData() ? addSteps(S, Label) : react(Label);
    Own.End = Graph.numArcs();
  }
  // A test must come to rest after each step.
  for (uint32_t I = Own.Begin, End = Own.End; I < End; ++I)
    if (Machine.How.Kind != Stepping::Concrete || canRest(Graph.Arcs[I].Target))
      Out.push_back(stepOf(Graph.Arcs[I], I));
}

void ChartSpace::successors(StateId S, std::vector<Step> &Out) {
  Out.clear();
  appendSteps(S, Tau, Out);
  if (!rests(S))
    return;
  listEvents(S);
  for (LabelId Event : Events)
    appendSteps(S, Event, Out);
}

void ChartSpace::stepsWith(StateId S, LabelId Label, std::vector<Step> &Out) {
  Out.clear();
  if (Label != Tick && (Label >= Hidden.size() || !Hidden[Label]))
    appendSteps(S, Label, Out);
  if (Label != Tau || Hidden.none() || !rests(S))
    return;
  listEvents(S);
  for (LabelId Event : Events)
    if (Hidden[Event])
      appendSteps(S, Event, Out);
}

/// Reports each cycle of restless states that has no way out.
void ChartSpace::warnOfEndlessSteps() {
  if (Restless.empty())
    return;
  llvm::BitVector IsRestless(Keys.size());
  for (StateId S : Restless)
    IsRestless.set(S);
  std::vector<Digraph::Edge> Edges;
  for (auto [S, A] : llvm::zip(Sources, Graph.Arcs))
    if (IsRestless[S])
      Edges.emplace_back(S, A.Target);
  Components Cycles = findComponents({Keys.size(), Edges});
  llvm::BitVector IsSettled(Cycles.Count);
  for (auto [S, Target] : Edges)
    if (Cycles.Of[S] != Cycles.Of[Target])
      IsSettled.set(Cycles.Of[S]);
  for (auto [S, Info] : llvm::zip(Sources, Graph.ArcInfos)) {
    if (!IsRestless[S] || IsSettled[Cycles.Of[S]] || !Info.Where)
      continue;
    IsSettled.set(Cycles.Of[S]);
    Diags.warning(Info.Where,
                  "this transition fires again and again without any input, so "
                  "'{}' never comes to rest",
                  Tree.Chart.name());
  }
}

bool ChartSpace::listInto(Fsm &Flat) {
  IsListing = true;
  if (Tree.isAtomic(RootNode))
    Diags.warning(Tree.Chart.loc(), "'{}' has no states", Tree.Chart.name());
  Graph.StateInfos.reserve(Tree.Nodes.size());
  Graph.Arcs.reserve(Tree.Moves.size());
  Graph.ArcInfos.reserve(Tree.Moves.size());
  StateId Next = 0;
  auto ExpandAll = [&] {
    for (; Next < Keys.size() && isWithinLimits(); ++Next) {
      if (!settle(Next))
        continue;
      listEvents(Next);
      for (LabelId Event : Events)
        react(Event);
    }
    return isWithinLimits();
  };
  if (!ExpandAll())
    return false;
  warnOfDeadParts(Tree, Machine.Entered, Diags);

  ArrayRef<NodeId> Top = Tree.Substates[RootNode];
  if (!Tree.Nodes[RootNode].isParallel() &&
      llvm::all_of(Top, [&](NodeId N) { return Tree.isAtomic(N); })) {
    for (NodeId N : Top)
      if (!Machine.Entered[N])
        intern({{RootNode, N}});
    if (!ExpandAll())
      return false;
  }
  warnOfEndlessSteps();
  if (HasLeftOut)
    Diags.warning(Tree.Chart.loc(),
                  "'{}' can defer any number of events; its flat machine keeps "
                  "at most {} at a time",
                  Tree.Chart.name(), MostDeferred);

  std::vector<Digraph::Edge> Edges;
  for (auto [S, Packed] : llvm::enumerate(Keys))
    for (NodeId Leaf : Snapshot::leavesOf(Packed))
      Edges.emplace_back(S, Leaf);
  Flat.Active = {Keys.size(), Edges};
  Graph.Labels = Inputs;
  Graph.groupArcs(Keys.size(), Sources);
  Flat.Graph = std::make_shared<Automaton>(std::move(Graph));
  return true;
}
