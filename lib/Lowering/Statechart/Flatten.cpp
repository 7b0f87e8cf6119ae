// Explores the configurations of a statechart, breadth first.

#include "Lowering/Flatten.h"

#include "Stepper.h"
#include "Submachines.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Allocator.h"

using namespace wright;
using namespace wright::chart;

/// The most events that may wait to be handled.
static constexpr size_t MaxPendingEvents = 1000;

namespace {
class Flattener {
public:
  Flattener(const Statechart &Chart, Budget &Work, Diagnostics &Diags)
      : Tree(Chart, Diags), Machine(Tree, Diags), Work(Work), Diags(Diags),
        StateOfLeaf(Tree.Nodes.size(), NoIndex) {}

  /// Each returns null if it ran into a limit.
  std::unique_ptr<Fsm> exploreAll();
  std::unique_ptr<Fsm> exploreAlong(ArrayRef<std::string> Inputs);

private:
  /// A Configuration as four lists, each but the last followed by NoIndex. Of
  /// the active nodes it has only the innermost.
  using Key = ArrayRef<uint32_t>;

  StateId intern(const Configuration &C);
  StateId addState(const Configuration &C, Key Packed);
  void unpack(Key Packed, Configuration &C) const;
  void addArc(LabelId Label);
  bool explore(function_ref<bool()> Step, LabelId Label);
  void addStart();
  bool settle(StateId S);
  void react(LabelId Event);
  void expand(StateId S);
  bool expandAll();
  bool isWithinLimits() const { return !Work.exhausted() && !Overflowed; }
  void listInputs();
  void warnOfEndlessSteps();
  std::unique_ptr<Fsm> finish();

  Hierarchy Tree;
  Stepper Machine;
  Budget &Work;
  Diagnostics &Diags;
  Automaton Graph;
  /// The state that each arc leaves.
  std::vector<StateId> Sources;
  /// The state whose arcs are being added, and the first whose are missing.
  StateId Current = 0, Unexpanded = 0;
  llvm::BumpPtrAllocator Memory;
  std::vector<Key> Keys;
  llvm::DenseMap<Key, StateId> StateOfKey;
  /// The same for the commonest keys, those of one node and nothing else.
  std::vector<StateId> StateOfLeaf;
  /// The states that are always left without waiting for an input.
  std::vector<StateId> Restless;
  bool Overflowed = false;
  std::string Startup;
  // Kept between calls to save allocations.
  std::vector<uint32_t> Scratch;
  std::vector<LabelId> Events;
  Configuration From;
};
} // namespace

static ArrayRef<NodeId> leavesOf(ArrayRef<uint32_t> Packed) {
  return Packed.take_until([](uint32_t Word) { return Word == NoIndex; });
}

StateId Flattener::intern(const Configuration &C) {
  Scratch.clear();
  for (NodeId N : C.Active) {
    if (!Scratch.empty() && Tree.holds(Scratch.back(), N))
      Scratch.pop_back();
    Scratch.push_back(N);
  }
  if (!C.Remembered.empty() || C.hasPendingEvents()) {
    Scratch.push_back(NoIndex);
    for (auto [History, State] : C.Remembered)
      Scratch.insert(Scratch.end(), {History, State});
    Scratch.push_back(NoIndex);
    llvm::append_range(Scratch, C.Raised);
    Scratch.push_back(NoIndex);
    llvm::append_range(Scratch, C.Posted);
  }
  if (Scratch.size() == 1) {
    StateId &Known = StateOfLeaf[Scratch.front()];
    return Known != NoIndex ? Known : Known = addState(C, Scratch);
  }
  if (auto Known = StateOfKey.find(Scratch); Known != StateOfKey.end())
    return Known->second;
  StateId New = addState(C, Scratch);
  return StateOfKey[Keys[New]] = New;
}

/// The state is called `a+b`, followed by `@h` for each state that a history
/// remembers and `!e` for each pending event.
StateId Flattener::addState(const Configuration &C, Key Packed) {
  std::string Name;
  for (NodeId Leaf : leavesOf(Packed))
    Name.append(Name.empty() ? "" : "+") += Tree.name(Leaf);
  for (auto [History, State] : C.Remembered)
    Name += "@" + Tree.name(State).str();
  for (LabelId Event : llvm::concat<const LabelId>(C.Raised, C.Posted))
    Name += "!" + Tree.Events[Event].str();
  if (C.Raised.size() + C.Posted.size() > MaxPendingEvents &&
      !std::exchange(Overflowed, true))
    Diags.report(Severity::Limit, Machine.Where,
                 fmt::format("events are raised faster than they are handled; "
                             "more than {} wait after this transition",
                             MaxPendingEvents));
  Work.spend(1 + Name.size() / 16);
  Graph.StateInfos.push_back({std::move(Name),
                              Tree.Nodes[Packed.front()].Vertex->Where,
                              Machine.isFinished(C)});
  Keys.push_back(Packed.copy(Memory));
  return Keys.size() - 1;
}

void Flattener::unpack(Key Packed, Configuration &C) const {
  auto TakeList = [&] {
    Key List = leavesOf(Packed);
    Packed = Packed.drop_front(std::min(List.size() + 1, Packed.size()));
    return List;
  };
  C.Active.clear();
  for (NodeId Leaf : TakeList()) {
    size_t Known = C.Active.size();
    for (NodeId N = Leaf; N != NoIndex && (!Known || N > C.Active[Known - 1]);
         N = Tree.Nodes[N].Parent)
      C.Active.push_back(N);
    std::reverse(C.Active.begin() + static_cast<ptrdiff_t>(Known),
                 C.Active.end());
  }
  C.Remembered.clear();
  for (Key Pairs = TakeList(); !Pairs.empty(); Pairs = Pairs.drop_front(2))
    C.Remembered.emplace_back(Pairs[0], Pairs[1]);
  C.Raised = TakeList();
  C.Posted = TakeList();
}

/// Adds the step that the machine has just taken.
void Flattener::addArc(LabelId Label) {
  auto Number = [&](StringRef Text) {
    Work.spend(Text.size() / 32);
    return Text.empty() ? 0 : Graph.Texts.intern(Text);
  };
  Arc New{Label, intern(Machine.Now)};
  ArcInfo Info{Machine.Where, Number(Machine.Answers.precondition()),
               Number(Machine.Actions)};
  // A move that loses a conflict leaves no trace of the choice that picked it.
  if (!Sources.empty() && Sources.back() == Current &&
      Graph.Arcs.back() == New) {
    const ArcInfo &Last = Graph.ArcInfos.back();
    if (std::tie(Last.Where, Last.Guard, Last.Action) ==
        std::tie(Info.Where, Info.Guard, Info.Action))
      return;
  }
  Sources.push_back(Current);
  Graph.Arcs.push_back(New);
  Graph.ArcInfos.push_back(Info);
}

/// Adds an arc for each way in which \p Step can go. Returns whether in
/// some way nothing happens.
bool Flattener::explore(function_ref<bool()> Step, LabelId Label) {
  bool Rests = false;
  do {
    bool Moved = Step();
    if (Machine.Answers.isPossible() && Moved)
      addArc(Label);
    Rests |= Machine.Answers.isPossible() && !Moved;
    Work.spend(1 +
               (Machine.Now.Active.size() + Machine.Answers.takeEffort()) / 16);
  } while (Machine.Answers.next() && isWithinLimits());
  return Rests;
}

/// If guards decide how the machine starts, a state before the start branches.
void Flattener::addStart() {
  if (Tree.isAtomic(RootNode))
    Diags.warning(Tree.Chart.loc(), "'{}' has no states", Tree.Chart.name());
  Machine.start();
  bool Branches = !Machine.Answers.precondition().empty();
  Branches |= Machine.Answers.next();
  if (!Branches) {
    Startup = Machine.Actions;
    intern(Machine.Now);
    return;
  }
  Startup = describeActions(Tree.Nodes[RootNode].Vertex->Entry);
  Machine.Answers.restart();
  Keys.emplace_back();
  Graph.StateInfos.push_back({"(start)", Tree.Chart.loc()});
  explore(
      [&] {
        Machine.start();
        return true;
      },
      Tau);
  Unexpanded = 1;
}

/// Makes \p S the current state, and adds its automatic arcs. Returns whether
/// it can wait for an input.
bool Flattener::settle(StateId S) {
  if (Graph.isFinal(S) || Keys[S].empty())
    return false;
  unpack(Keys[Current = S], From);
  bool MayMove =
      From.hasPendingEvents() || llvm::any_of(From.Active, [&](NodeId N) {
        return !Tree.offers(N).empty() && Tree.offers(N).front().Event == Tau;
      });
  if (!MayMove || explore([&] { return Machine.settle(From); }, Tau))
    return true;
  // A UML sketch may well draw a cycle of transitions without labels.
  if (From.hasPendingEvents() || !Tree.isUml())
    Restless.push_back(S);
  return false;
}

void Flattener::react(LabelId Event) {
  if (isWithinLimits())
    explore([&] { return Machine.react(From, Event); }, Event);
}

void Flattener::expand(StateId S) {
  if (!settle(S))
    return;
  Events.clear();
  for (NodeId N : From.Active)
    for (const Offer &O : Tree.offers(N))
      if (O.Event != Tau && O.Event < Tree.NumInputs)
        Events.push_back(O.Event);
  llvm::sort(Events);
  Events.erase(llvm::unique(Events), Events.end());
  for (LabelId Event : Events)
    react(Event);
}

bool Flattener::expandAll() {
  while (Unexpanded < Keys.size() && isWithinLimits())
    expand(Unexpanded++);
  return isWithinLimits();
}

void Flattener::listInputs() {
  for (LabelId Event = FirstEvent; Event < Tree.NumInputs; ++Event)
    Graph.Labels.intern(Tree.Events[Event]);
}

/// Reports each cycle of restless states that has no way out.
void Flattener::warnOfEndlessSteps() {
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

std::unique_ptr<Fsm> Flattener::finish() {
  warnOfEndlessSteps();
  auto Result =
      std::make_unique<Fsm>(Tree.Chart.name().str(), Tree.Chart.loc());
  Result->Owner = Tree.Chart.Owner;
  Result->Startup = std::move(Startup);
  Result->MatchesPrefixes = !Tree.isUml();
  Result->ChartStates.reserve(Tree.Children.size());
  for (const Node &N : ArrayRef(Tree.Nodes).take_front(Tree.Children.size()))
    Result->ChartStates.push_back({Tree.name(N).str(), N.Parent});
  std::vector<Digraph::Edge> Edges;
  for (auto [S, Packed] : llvm::enumerate(Keys))
    for (NodeId Leaf : leavesOf(Packed))
      Edges.emplace_back(S, Leaf);
  Result->Active = {Keys.size(), Edges};
  Graph.groupArcs(Keys.size(), Sources);
  Result->Graph = std::make_shared<Automaton>(std::move(Graph));
  return Result;
}

std::unique_ptr<Fsm> Flattener::exploreAll() {
  Graph.StateInfos.reserve(Tree.Nodes.size());
  Graph.Arcs.reserve(Tree.Moves.size());
  Graph.ArcInfos.reserve(Tree.Moves.size());
  addStart();
  if (!expandAll())
    return nullptr;
  warnOfDeadParts(Tree, Machine.Entered, Diags);

  ArrayRef<NodeId> Top = Tree.Substates[RootNode];
  if (!Tree.Nodes[RootNode].isParallel() &&
      llvm::all_of(Top, [&](NodeId N) { return Tree.isAtomic(N); })) {
    for (NodeId N : Top)
      if (!Machine.Entered[N])
        intern({{RootNode, N}, {}, {}, {}});
    if (!expandAll())
      return nullptr;
  }
  if (Tree.NumInputs == Tree.Events.size())
    Graph.Labels = std::move(Tree.Events);
  else
    listInputs();
  return finish();
}

std::unique_ptr<Fsm> Flattener::exploreAlong(ArrayRef<std::string> Inputs) {
  listInputs();
  addStart();
  // The states that a run may be in after the inputs so far, and some more.
  llvm::SetVector<StateId> Possible;
  Possible.insert(0);
  // For a state and a label, the range of its arcs.
  llvm::DenseMap<std::pair<StateId, LabelId>, std::pair<size_t, size_t>> Known;
  llvm::DenseSet<StateId> Resting;
  auto Follow = [&](StateId S, LabelId Label, llvm::SetVector<StateId> &Into) {
    auto [Range, IsNew] = Known.try_emplace({S, Label});
    if (IsNew) {
      Range->second.first = Keys[S].empty() ? 0 : Graph.numArcs();
      if (Label != Tau) {
        unpack(Keys[Current = S], From);
        react(Label);
      } else if (settle(S)) {
        Resting.insert(S);
      }
      Range->second.second = Graph.numArcs();
    }
    bool MayStay = true;
    for (size_t I = Range->second.first; I < Range->second.second; ++I) {
      Into.insert(Graph.Arcs[I].Target);
      MayStay &= Graph.ArcInfos[I].Guard != 0;
    }
    return MayStay;
  };
  for (size_t Step = 0; isWithinLimits(); ++Step) {
    for (size_t I = 0; I < Possible.size() && isWithinLimits(); ++I)
      Follow(Possible[I], Tau, Possible);
    if (Step == Inputs.size())
      break;
    SmallVector<LabelId, 1> Labels =
        findEvent(Graph.Labels, !Tree.isUml(), Inputs[Step]);
    llvm::SetVector<StateId> Next;
    for (StateId S : Possible) {
      bool MayStay = true;
      if (Resting.contains(S))
        for (LabelId Label : Labels)
          MayStay &= Follow(S, Label, Next);
      if (MayStay)
        Next.insert(S);
    }
    Work.spend(Possible.size());
    Possible = std::move(Next);
  }
  return isWithinLimits() ? finish() : nullptr;
}

static std::unique_ptr<Fsm>
runFlattener(const Statechart &Chart, Diagnostics &Diags, uint64_t Limit,
             function_ref<std::unique_ptr<Fsm>(Flattener &)> Explore) {
  Budget Work(Limit, "steps", "flatten<limit=N>");
  size_t ErrorsBefore = Diags.numErrors();
  std::optional<Statechart> Inlined;
  if (llvm::any_of(Chart.Vertices, [](auto &V) { return V.Submachine; }))
    Inlined.emplace(inlineSubmachines(Chart, Work, Diags));
  std::unique_ptr<Fsm> Result;
  if (!Work.exhausted() && Diags.numErrors() == ErrorsBefore) {
    Flattener Explorer(Inlined ? *Inlined : Chart, Work, Diags);
    Result = Explore(Explorer);
  }
  if (Work.exhausted())
    Work.report(Diags, fmt::format("flattening '{}'", Chart.name()),
                Chart.loc());
  return Result;
}

std::unique_ptr<Fsm> wright::flatten(const Statechart &Chart,
                                     Diagnostics &Diags, uint64_t Limit) {
  return runFlattener(Chart, Diags, Limit,
                      [](Flattener &F) { return F.exploreAll(); });
}

std::unique_ptr<Fsm> wright::flattenAlong(const Statechart &Chart,
                                          ArrayRef<std::string> Inputs,
                                          Diagnostics &Diags) {
  return runFlattener(Chart, Diags, DefaultFlattenLimit,
                      [&](Flattener &F) { return F.exploreAlong(Inputs); });
}
