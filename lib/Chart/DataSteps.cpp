// The steps of a chart with data, and what its states hold.

#include "ChartSpace.h"

#include "llvm/ADT/MapVector.h"

using namespace wright;
using namespace wright::chart;

LabelId ChartSpace::labelOf(const Stimulus &What) {
  if (!hasData())
    return What.Event;
  // Only what the chart reads tells stimuli apart.
  Stimulus Kept = What;
  Kept.Data = {};
  for (auto [Key, Value] : What.Data.members()) {
    // A number stands for the trigger's parameter in that place.
    if (size_t Place = 0;
        What.Event < Tree.Events.size() && !Key.text().getAsInteger(10, Place))
      if (std::vector<Datum> All =
              Tree.Chart.Events.lookup(Tree.Events[What.Event]).Parameters;
          Place < All.size())
        Key = All[Place];
    if (Tree.Variables.find(Key, true) || Tree.Variables.find(Key))
      Kept.Data = Kept.Data.with(Key, Value);
  }
  if (!Tree.Variables.ReadsEvent)
    Kept.Name = {};
  if (Kept.Wait && !Tree.HasTimers)
    Kept.Wait = 1;
  auto [Entry, IsNew] = LabelOfStimulus.try_emplace(
      {Kept.Event, Kept.Name, Kept.Data, Kept.Given, Kept.Wait},
      StimulusBit | Stimuli.size());
  if (IsNew)
    Stimuli.push_back(Kept);
  return Entry->second;
}

/// Records the details of the step that the machine has just taken. Returns
/// true if other values have led the same way, so that one arc will do.
bool ChartSpace::mergeWay(const Arc &New, const ArcInfo &Info) {
  if (Watcher)
    Watcher->sawDivisions(Machine.Values, Machine.Items);
  Detail Own = Machine.detail();
  if (std::string Needs = Machine.Answers.precondition(false); !Needs.empty())
    Own.Needs = Graph.Texts[Graph.Texts.intern(Needs)];
  size_t Hash = llvm::hash_combine(
                    New.Target, Info.Action,
                    Machine.How.Kind == Stepping::Concrete ? 0 : Info.Guard,
                    llvm::hash_combine_range(Machine.Items.begin(),
                                             Machine.Items.end())) >>
                1;
  auto [Entry, IsNew] = SameWays.try_emplace(Hash, Graph.numArcs());
  if (uint32_t Old = Entry->second; !IsNew && Graph.Arcs[Old] == New &&
                                    Passed[Old] == ArrayRef(Machine.Items)) {
    if (Details[Old].IsAmbiguous && !Own.IsAmbiguous) {
      Details[Old] = Own;
      Graph.ArcInfos[Old] = Info;
    }
    return true;
  }
  Details.push_back(Own);
  if (Tree.Variables.HasIdle)
    Statements.push_back(ArrayRef(Machine.Statements).copy(Memory));
  return false;
}

void ChartSpace::addAutomatic(StateId S) {
  unpack(S);
  IsGiven = false;
  Machine.Values.Widens = Machine.Values.mayGuess() &&
                          (From.Now == Snapshot::AtRest || Stimuli.empty());
  if (From.Now == Snapshot::Unstarted) {
    explore(
        [&] {
          Machine.start();
          return true;
        },
        Tau);
  } else if (From.Now == Snapshot::Running) {
    IsGiven = true;
    explore([&] { return Machine.settle(From); }, Tau);
  } else if (!From.Timers.empty() && Machine.How.Kind != Stepping::Timed &&
             !Machine.How.NamesTimers) {
    explore(
        [&] {
          Machine.elapse(From, {.Wait = From.Timers.front().Left});
          return true;
        },
        Tau);
  }
}

int64_t ChartSpace::idleWait(StateId S) const {
  return Tree.CanWait && IsResting[S] && !IsTicking[S] && !Graph.isFinal(S)
             ? LongestDelay
             : 0;
}

/// Adds the steps from the current state \p S for an event or a stimulus.
void ChartSpace::addSteps(StateId S, LabelId Label) {
  IsGiven = Label >= StimulusBit;
  Machine.Values.Widens = Machine.Values.mayGuess() && !IsGiven;
  Stimulus What = IsGiven ? Stimuli[Label - StimulusBit] : Stimulus{Label};
  bool IsStart = What.Event == Tau && !What.Wait;
  if (IsStart ? S != initial() : !IsResting[S])
    return;
  if (IsStart) {
    explore(
        [&] {
          Machine.start(What.Given);
          return true;
        },
        Tau);
    return;
  }
  // To name a time event is to wait for it.
  auto Timer = llvm::find_if(From.Timers, [&](const chart::Timer &T) {
    return T.Sends.Event == What.Event;
  });
  if (What.Event == Tau ||
      (Timer != From.Timers.end() && Tree.IsOwn[What.Event])) {
    explore(
        [&] {
          What.Event == Tau
              ? Machine.elapse(From, What)
              : Machine.hurry(From, What, Timer - From.Timers.begin());
          return true;
        },
        Machine.How.Kind == Stepping::Concrete ? Tau : What.Event);
    return;
  }
  const Stepping &How = Machine.How;
  explore(
      [&] {
        if (Graph.isFinal(S) ? Machine.react(From, {NoIndex})
                             : Machine.react(From, What))
          return true;
        if (Machine.isIgnored())
          return How.IgnoresUnhandled || How.TriesAllEvents;
        // Guards that refuse an event may still raise errors.
        return IsGiven || How.Probes || Machine.Now.hasPendingEvents() ||
               !Machine.Items.empty();
      },
      What.Event == NoIndex ? Tau : What.Event);
}

bool ChartSpace::canRest(StateId Start) {
  constexpr size_t MostSteps = 20'000;
  if (IsResting[Start])
    return true;
  if (auto Known = CanRest.find(Start); Known != CanRest.end())
    return Known->second;
  // Each state that was met, with the number of the one before it.
  llvm::SmallMapVector<StateId, uint32_t, 4> Met;
  Met.insert({Start, NoIndex});
  for (uint32_t I = 0; I < Met.size() && I < MostSteps; ++I) {
    StateId S = Met.begin()[I].first;
    if (IsResting[S] || CanRest.lookup(S)) {
      for (; I != NoIndex; I = Met.begin()[I].second)
        CanRest[Met.begin()[I].first] = true;
      return true;
    }
    if (CanRest.contains(S))
      continue;
    rests(S);
    for (uint32_t A = Settled[S].first.Begin; A < Settled[S].first.End; ++A)
      Met.insert({Graph.Arcs[A].Target, I});
  }
  for (auto [S, Before] : Met)
    CanRest.try_emplace(S, false);
  HasLeftOut = true;
  return false;
}

bool ChartSpace::isPartial() const {
  return HasLeftOut || IsCutShort || Machine.Values.LostEvents ||
         Machine.Values.HasSampled;
}

/// JSON has no `undefined`, so a script cannot expect that either.
static bool isWhollyKnown(Datum Value) {
  return Value.isKnown() && Value != Datum() &&
         llvm::all_of(Value.items(), isWhollyKnown) &&
         llvm::all_of(llvm::make_second_range(Value.members()), isWhollyKnown);
}

Datum ChartSpace::variablesIn(StateId S) const {
  if (!hasData() || !Tree.Variables.NumSlots || S == initial())
    return {};
  Snapshot Own;
  Own.unpack(Tree, Keys[S]);
  SmallVector<Datum::Member> Known;
  for (const Name &N : Tree.Variables.all())
    if (N.Is == Name::Variable && isWhollyKnown(Own.Values[N.Slot]))
      Known.emplace_back(N.Key, Own.Values[N.Slot]);
  return Known.empty() ? Datum() : Datum::object(Known);
}

/// What a state keeps of its histories depends on the transitions.
bool ChartSpace::remembersNoMoreThan(const Hierarchy &Other) {
  if (Richer == &Other || !Tree.Histories.numEdges())
    return true;
  for (NodeId N = 0; N < Tree.Children.size(); ++N)
    if (const Node &Own = Tree.Nodes[N], &Its = Other.Nodes[N];
        Own.isHistory() && Own.IsTarget &&
        (!Its.IsTarget || (Own.IsTargetFromInside && !Its.IsTargetFromInside) ||
         Tree.defaultOf(N) != Other.defaultOf(N)))
      return false;
  Richer = &Other;
  return true;
}

StateId ChartSpace::adopt(const ChartSpace &Other, StateId S) {
  Snapshot &Own = Machine.Now;
  Own.unpack(Other.Tree, Other.Keys[S]);
  if (!remembersNoMoreThan(Other.Tree) || !Own.Spent.empty() ||
      Tree.Variables.NumSlots != Own.Values.size())
    return NoIndex;
  llvm::erase_if(Own.Remembered,
                 [&](auto R) { return !Tree.Nodes[R.first].IsTarget; });
  const SmallVector<Datum, 8> Values(ArrayRef<Datum>(Own.Values));
  for (const Name &Old : Other.Tree.Variables.all()) {
    if (Old.Is != Name::Variable)
      continue;
    const Name *New = Tree.Variables.find(Old.Key);
    if (!New || New->Is != Name::Variable || New->Steers != Old.Steers)
      return NoIndex;
    Own.Values[New->Slot] = Values[Old.Slot];
  }
  auto Relabel = [&](Message &M) {
    M.Event = Tree.Events.find(Other.Tree.Events[M.Event]);
    return M.Event != NoIndex;
  };
  for (Timer &T : Own.Timers) {
    T.Origin = NoIndex;
    if (!Relabel(T.Sends))
      return NoIndex;
  }
  return llvm::all_of(Own.Deferred, Relabel) ? intern(Own) : NoIndex;
}

uint32_t ChartSpace::essenceOf(StateId S) {
  if (!hasData() || S == initial() || !Tree.Variables.HasIdle)
    return S;
  Machine.Now.unpack(Tree, Keys[S]);
  for (const Name &N : Tree.Variables.all())
    if (N.isIdle())
      Machine.Now.Values[N.Slot] = {};
  Scratch.clear();
  Machine.Now.pack(Tree, true, Scratch);
  auto Known = Essences.find(Scratch);
  return Known != Essences.end() ? Known->second
                                 : Essences[Key(Scratch).copy(Memory)] = S;
}
