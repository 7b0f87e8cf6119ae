// Each slip keeps every name in its role, so that the same tests fit the
// mutant.

#include "Analysis/Mutation/ChartSlips.h"
#include "wright/IR/Fsm.h"

#include "llvm/ADT/MapVector.h"

using namespace wright;
using namespace wright::data;
using VertexId = Statechart::VertexId;
using TransitionId = Id<Statechart::Transition>;

using Probe = MachineSpace::Probe;
using Sites = std::vector<uint32_t>;

namespace {
class SlipLister {
public:
  SlipLister(const Statechart &Chart, const MachineSpace &Space,
             const chart::Names &Variables, SlipSettings Settings,
             std::vector<Fault> &Described);

  void addTransition(TransitionId Id);
  void addState(VertexId V);

  std::vector<ChartSlip> Slips;
  bool IsSample = false;

private:
  /// Gives the list of actions in a copy of the chart.
  using Locator = std::function<Statechart::Actions &(ChartEditor &)>;
  /// Extra transitions and further wrong targets are thinned out to about this.
  static constexpr size_t MostOfAKind = 3000;

  void add(StringRef Kind, std::string Text, Loc Where, Sites At,
           std::function<void(ChartEditor &)> Apply) {
    Described.push_back({Kind, std::move(Text), Where});
    Slips.push_back({std::move(Apply), std::move(At), Trigger});
  }
  void setTrigger(LabelId Event) {
    Trigger = Chart.Rules == Statechart::Semantics::Uml && Event != NoIndex &&
                      Variables.isDirect(Chart, Space.labels()[Event])
                  ? Event
                  : NoIndex;
  }
  bool anyLeaving(VertexId V,
                  function_ref<bool(const Statechart::Transition &)> Is) const {
    return llvm::any_of(Leaving[V.Index], [&](uint32_t Index) {
      return Is(Chart.Transitions[TransitionId(Index)]);
    });
  }
  /// A step may pass through a pseudostate and leave no trace of that.
  Sites siteOf(VertexId V) const {
    return Chart.Vertices[V].isPseudostate()
               ? Sites()
               : Sites{uint32_t(Chart.Transitions.size() + V.Index)};
  }
  /// Texts that are alike share their expressions, so the place tells them
  /// apart.
  Sites probesAt(Loc Where, Probe Kind, const Expression &Part,
                 int64_t Value = 0) const {
    Sites All = Space.probesAt(Kind, Part, Value);
    std::erase_if(
        All, [&](uint32_t Item) { return Space.item(Item).Where != Where; });
    return All;
  }
  /// Wrong targets in place of \p V: its siblings, from the \p Step-th on.
  SmallVector<VertexId> siblingsOf(VertexId V, size_t Step) {
    SmallVector<VertexId> All = Substates[Chart.Vertices[V].Parent.Index];
    std::rotate(All.begin(), llvm::find(All, V), All.end());
    llvm::erase(All, V);
    if (!All.empty())
      std::rotate(All.begin(), All.begin() + Step % All.size(), All.end());
    IsSample |= !SeesState && All.size() > MostTargets;
    All.truncate(std::min(All.size(), MostTargets));
    return All;
  }
  bool restarts(VertexId V) const;
  bool hasRival(const Statechart::Transition &T) const;
  bool isTakenBeside(VertexId V, StringRef Event) const;
  void addExtras(VertexId V);
  void addCopy(VertexId V, TransitionId Id, StringRef Event, const Sites &At);
  void addConditions(TransitionId Id, const ExprRef &Part, bool Neutral,
                     const std::string &Place);
  void addActions(ArrayRef<Statechart::Action> List, const Locator &Find,
                  const std::string &Place, Loc Where, const Sites &At,
                  bool IsStart = false);

  const Statechart &Chart;
  const MachineSpace &Space;
  const chart::Names &Variables;
  /// For the slips that are being added.
  LabelId Trigger = NoIndex;
  /// By vertex, the transitions that leave it.
  Digraph Leaving;
  llvm::BitVector HasChildren;
  std::vector<std::string> Names;
  llvm::DenseMap<uint32_t, SmallVector<VertexId>> Substates;
  std::vector<Fault> &Described;
  /// For each state, the items of the events that it ignores, and of those that
  /// a state around it handles.
  llvm::DenseMap<uint32_t, Sites> Refusals, Inherited;
  /// For a state and an event, the item of ignoring it where it would show.
  llvm::DenseMap<std::pair<uint32_t, StringRef>, uint32_t> Temptations;
  llvm::StringMap<unsigned> NumHandlers;
  /// For each trigger a transition, with a guard if any has one.
  llvm::MapVector<StringRef, TransitionId> Handlers;
  std::vector<StringRef> Timers;
  size_t MostTargets = 1, MostExtra = 0;
  bool HasRegions = false, HandlesErrors = false, HasOwnQueue, SeesState;
};
} // namespace

SlipLister::SlipLister(const Statechart &Chart, const MachineSpace &Space,
                       const chart::Names &Variables, SlipSettings Settings,
                       std::vector<Fault> &Described)
    : Chart(Chart), Space(Space), Variables(Variables),
      Names(Chart.uniqueNames()), Described(Described),
      HasOwnQueue(Chart.Rules == Statechart::Semantics::Scxml),
      SeesState(Settings.SeesState) {
  using Kind = Statechart::VertexKind;
  HasChildren.resize(Chart.Vertices.size());
  for (auto [I, V] : llvm::enumerate(Chart.Vertices)) {
    if (I)
      HasChildren.set(V.Parent.Index);
    HasRegions |= V.What == Kind::Parallel;
    if (I && V.What == Kind::State &&
        Chart.Vertices[V.Parent].What != Kind::Parallel)
      Substates[V.Parent.Index].emplace_back(I);
  }
  std::vector<Digraph::Edge> Edges;
  for (TransitionId Id : Chart.Transitions.ids()) {
    const Statechart::Transition &T = Chart.Transitions[Id];
    Edges.emplace_back(T.Source.Index, Id.Index);
    HasOwnQueue |= T.defers();
    for (StringRef Event : T.Triggers) {
      ++NumHandlers[Event];
      HandlesErrors |= Event == "*" || Event.starts_with("error");
      if (TransitionId &Known = Handlers[Event];
          !Known || (T.Test && !Chart.Transitions[Known].Test))
        Known = Id;
    }
  }
  Leaving = {Chart.Vertices.size(), Edges};
  for (StringRef Event : llvm::make_first_range(Handlers))
    if (Chart.Events.lookup(Event).Delay)
      Timers.push_back(Event);
  Sites All = Settings.TriesAllEvents ? Space.probes(Probe::Refusal) : Sites();
  for (uint32_t Item : Space.probes(Probe::Inheritance))
    Inherited[Space.sourceOf(Item) - Chart.Transitions.size()].push_back(Item);
  for (uint32_t Item : All)
    Refusals[Space.sourceOf(Item) - Chart.Transitions.size()].push_back(Item);
  for (uint32_t Item : Space.probes(Probe::Temptation))
    Temptations[{Space.sourceOf(Item) - Chart.Transitions.size(),
                 Space.labels()[Space.refusalOf(Item).second]}] = Item;
  MostExtra = std::max<size_t>(6, MostOfAKind / Chart.Vertices.size());
  if (!SeesState)
    MostTargets += MostOfAKind / (1 + All.size() + Chart.Transitions.size());
}

static ExprRef truth(bool Value) {
  return leaf(Op::Literal, Datum::boolean(Value));
}
static ExprRef plusOne(const ExprRef &E) {
  return make(Op::Add, {E, leaf(Op::Literal, Datum::integer(1))});
}
/// \p Value, though it still names all that \p E does.
static ExprRef fixedAt(bool Value, const ExprRef &E) {
  return make(Value ? Op::Or : Op::And, {truth(Value), E});
}

/// \p Neutral is the value with which \p Part has no say.
void SlipLister::addConditions(TransitionId Id, const ExprRef &Part,
                               bool Neutral, const std::string &Place) {
  if (Part->isLogical()) {
    for (const ExprRef &Operand : Part->Operands)
      addConditions(Id, Operand,
                    Part->Kind == Op::Not ? !Neutral : Part->Kind == Op::And,
                    Place);
    return;
  }
  auto Replace = [&](StringRef Kind, const std::string &Text,
                     const ExprRef &New, Probe Shown,
                     ArrayRef<int64_t> Values) {
    // It differs only where the condition decides, with one of those values.
    Sites At = siteOf(Chart.Transitions[Id].Source), Exact;
    for (int64_t Value : Values)
      llvm::append_range(
          Exact, probesAt(Chart.Transitions[Id].Where, Shown, *Part, Value));
    // Code would test it first, where UML leaves an overlap open.
    const Statechart::Transition &Own = Chart.Transitions[Id];
    SmallVector<TransitionId, 1> Rivals;
    for (uint32_t Index : Leaving[Own.Source.Index])
      if (const Statechart::Transition &Other =
              Chart.Transitions[TransitionId(Index)];
          Chart.Rules == Statechart::Semantics::Uml && Index != Id.Index &&
          Other.Test && Other.Triggers == Own.Triggers)
        Rivals.emplace_back(Index);
    add(Kind, Text + " " + Place, Chart.Transitions[Id].Where,
        At.empty() || Exact.empty() || HandlesErrors ? At : Exact,
        [Id, Part, New, Rivals](ChartEditor &Copy) {
          Statechart::Transition &T = Copy.edit(Id);
          T.Test = rewrite(T.Test, [&](const ExprRef &E) {
            return E == Part ? New : nullptr;
          });
          T.Guard = print(*T.Test);
          for (TransitionId Other : Rivals) {
            Statechart::Transition &Rival = Copy.edit(Other);
            Rival.Test = make(Op::And, {make(Op::Not, T.Test), Rival.Test});
            Rival.Guard = print(*Rival.Test);
          }
        });
  };
  if (Part->Kind != Op::Literal)
    Replace("dropped condition", print(*Part) + " is not tested",
            fixedAt(Neutral, Part), Probe::Condition, {!Neutral});
  if (!Part->isComparison())
    return;
  auto Shift = [&](Op Kind, const ExprRef &Right, Probe Shown,
                   ArrayRef<int64_t> Values) {
    ExprRef New = make(Kind, {Part->Operands[0], Right});
    Replace("shifted condition",
            fmt::format("{} is tested for {}", print(*New), print(*Part)), New,
            Shown, Values);
  };
  const ExprRef &Right = Part->Operands[1];
  if (Part->Kind >= Op::Less)
    return Shift(std::array{Op::LessEqual, Op::Less, Op::GreaterEqual,
                            Op::Greater}[size_t(Part->Kind) - size_t(Op::Less)],
                 Right, Probe::Boundary, {0});
  if (Space.probesAt(Probe::Boundary, *Part).empty())
    return;
  Shift(Part->Kind, plusOne(Right), Probe::Boundary, {0, 1});
  bool IsEquality = Part->Kind == Op::Equal || Part->Kind == Op::Same;
  Shift(IsEquality ? Op::GreaterEqual : Op::Less, Right, Probe::Condition,
        {!IsEquality});
  Shift(IsEquality ? Op::LessEqual : Op::Greater, Right, Probe::Condition,
        {!IsEquality});
}

void SlipLister::addActions(ArrayRef<Statechart::Action> List,
                            const Locator &Find, const std::string &Place,
                            Loc Where, const Sites &At, bool IsStart) {
  // For each `if` that is open, its last test and how that fell.
  SmallVector<std::pair<const Statement *, bool>> Open;
  for (auto [I, A] : llvm::enumerate(List)) {
    using Form = Statechart::Action::Kind;
    if (A.What == Form::If)
      Open.emplace_back();
    if (!Open.empty() && A.What == Form::EndIf)
      Open.pop_back();
    else if (!Open.empty() && A.What == Form::Else)
      Open.back().second = false;
    else if (!Open.empty() && (A.What == Form::If || A.What == Form::ElseIf))
      Open.back() = {A.Does.get(), true};
    for (bool Value : A.Does &&A.Does->Kind == Statement::Test
                          ? SmallVector<bool>{true, false}
                          : SmallVector<bool>()) {
      Sites Other = probesAt(Where, Probe::Branch, *A.Does->Value, !Value);
      auto New = std::make_shared<Statement>(*A.Does);
      New->Value = fixedAt(Value, New->Value);
      add("dropped condition",
          fmt::format("'if {}' is taken as {} {}", print(*A.Does->Value), Value,
                      Place),
          Where, HandlesErrors || Other.empty() ? At : Other,
          [Find, I = I, New](ChartEditor &Copy) { Find(Copy)[I].Does = New; });
    }
    if (!A.Does || A.What >= Statechart::Action::Kind::If ||
        A.Does->Kind == Statement::Result ||
        A.Does->Kind == Statement::Declare || A.Text == "defer")
      continue;
    const Statement &S = *A.Does;
    // An assignment's branch may depend on values that a search passes over.
    Sites Branch;
    if (auto [Test, Holds] = Open.empty() ? std::pair(&S, false) : Open.back();
        Test && Test->Kind == Statement::Test && S.Kind != Statement::Assign &&
        !HandlesErrors)
      Branch = probesAt(Where, Probe::Branch, *Test->Value, Holds);
    auto Replace = [&, I = I, &A = A](StringRef Kind, StringRef Text,
                                      const Statement &New,
                                      StringRef Suffix = "") {
      add(Kind, fmt::format("'{}' {} {}", describeActions(A), Text, Place),
          Where, Branch.empty() ? At : Branch,
          [Find, I, Tail = Suffix.str(),
           Does = std::make_shared<Statement>(New)](ChartEditor &Copy) {
            Statechart::Action &Own = Find(Copy)[I];
            Own.Does = Does;
            Own.Text += Tail;
          });
      Slips.back().HasExactSites = !Branch.empty();
      Slips.back().IsInValue = S.Kind == Statement::Assign;
      Slips.back().IsOfOpaque =
          Slips.back().IsInValue && contains(S.Value, [](const Expression &E) {
            return E.Kind == Op::Opaque || E.Kind == Op::Call;
          });
    };
    Statement New = S;
    bool IsOutput = S.Kind == Statement::Output || S.Kind == Statement::Log;
    if (S.Kind == Statement::Assign)
      New.Value = make(Op::Choose, {truth(true), S.Target, S.Value});
    // Without its first value, a variable would be one that a test gives.
    if (!IsStart || S.Kind != Statement::Assign)
      Replace(IsOutput ? "dropped output" : "dropped action", "is left out",
              S.Kind == Statement::Assign ? New : Statement{Statement::Result});
    if (!IsStart && S.Kind == Statement::Assign && !HandlesErrors)
      if (Sites Changes = probesAt(Where, Probe::Change, *S.Target);
          !Changes.empty())
        Slips.back().Sites = Changes;
    if (IsOutput)
      Replace("wrong output", "is another output", S, " (wrong)");
    if (S.Kind == Statement::Assign) {
      Datum::Form Literal =
          S.Value->Kind == Op::Literal ? S.Value->Value.kind() : Datum::Unknown;
      bool IsTruth = Literal == Datum::Boolean || S.Value->isLogical() ||
                     S.Value->isComparison();
      New.Value = IsTruth ? make(Op::Not, S.Value) : plusOne(S.Value);
      if (IsTruth || Literal == Datum::Integer ||
          (S.Value->Kind >= Op::Negate && S.Value->Kind <= Op::Modulo))
        Replace("wrong action",
                IsTruth ? "assigns the opposite" : "assigns one more", New);
    }
    std::optional<int64_t> Delay = S.Delay && S.Delay->Kind == Op::Literal
                                       ? parseDuration(S.Delay->Value.text())
                                       : std::nullopt;
    for (int64_t Other : Delay > 1
                             ? SmallVector<int64_t>{*Delay / 2, *Delay * 2}
                             : SmallVector<int64_t>()) {
      New.Delay = leaf(Op::Literal, Datum::string(spellDuration(Other)));
      Replace("changed delay", "waits " + spellDuration(Other), New);
    }
  }
}

/// Whether to leave \p V and enter it again may do anything.
bool SlipLister::restarts(VertexId V) const {
  const Statechart::Vertex &Own = Chart.Vertices[V];
  return !Own.Entry.empty() || !Own.Exit.empty() || Own.Background ||
         HasRegions || HasChildren[V.Index] ||
         anyLeaving(V, [&](const Statechart::Transition &T) {
           return T.Triggers.empty() ||
                  Chart.Events.lookup(T.Triggers[0]).Delay ||
                  Chart.Events.lookup(T.Triggers[0]).Change;
         });
}

/// Whether another transition may take the event of \p T in its place.
bool SlipLister::hasRival(const Statechart::Transition &T) const {
  auto IsRival = [&](const Statechart::Transition &Other) {
    return &Other != &T &&
           (HasOwnQueue || llvm::any_of(Other.Triggers, [&](auto &Name) {
              return Name == "*" || llvm::is_contained(T.Triggers, Name);
            }));
  };
  for (VertexId Outer = T.Source; Outer; Outer = Chart.Vertices[Outer].Parent)
    if (anyLeaving(Outer, IsRival))
      return true;
  return false;
}

/// Whether, in SCXML, a region beside \p V hands \p Event to the same state
/// around them, whatever \p V does with it.
bool SlipLister::isTakenBeside(VertexId V, StringRef Event) const {
  if (Chart.Rules != Statechart::Semantics::Scxml || !HasRegions)
    return false;
  // The states that have a transition for it, and those that hold one that has.
  llvm::BitVector Takes(Chart.Vertices.size()), Holds(Takes);
  for (const Statechart::Transition &T : Chart.Transitions) {
    if (llvm::none_of(T.Triggers, [&](StringRef Name) {
          return Event.starts_with(Name.rtrim(".*"));
        }))
      continue;
    Takes.set(T.Source.Index);
    for (VertexId Outer = T.Source; Outer; Outer = Chart.Vertices[Outer].Parent)
      Holds.set(Outer.Index);
  }
  for (; V && !Takes[V.Index]; V = Chart.Vertices[V].Parent) {
    VertexId Outer = Chart.Vertices[V].Parent;
    if (Outer && Chart.Vertices[Outer].What == Statechart::VertexKind::Parallel)
      for (auto [I, Other] : llvm::enumerate(Chart.Vertices))
        if (Other.Parent == Outer && I != V.Index && !Other.isPseudostate() &&
            !Holds[I])
          return true;
  }
  return false;
}

void SlipLister::addTransition(TransitionId Id) {
  const Statechart::Transition &T = Chart.Transitions[Id];
  const Statechart::Vertex &From = Chart.Vertices[T.Source];
  std::string Place = (T.Triggers.empty() ? "" : "on " + T.Triggers[0] + " ") +
                      "in " + Names[T.Source.Index];
  setTrigger(T.Triggers.size() == 1 && Variables.isDirect(Chart, T)
                 ? Space.labels().find(Fsm::spellEvent(T.Triggers[0]))
                 : NoIndex);
  // A transition has a say even where a conflict or a junction stops it.
  Sites Chosen =
      HasRegions || llvm::any_of(T.Targets,
                                 [&](VertexId V) {
                                   return Chart.Vertices[V].isPseudostate();
                                 })
          ? siteOf(T.Source)
          : Sites{Id.Index};
  const bool IsLoop = !T.isInternal() && T.Targets.size() == 1 &&
                      T.Targets[0] == T.Source,
             Restarts = IsLoop && restarts(T.Source);
  if (Restarts)
    add("misdirected transition",
        fmt::format(
            "the transition {} stays there, and does not enter it again",
            Place),
        T.Where, Chosen, [Id](ChartEditor &Copy) {
          Copy.edit(Id).What = Statechart::TransitionKind::Internal;
        });
  // To lack a transition that changes nothing is no fault.
  if (!From.isPseudostate() &&
      (!IsLoop || Restarts || !T.Effect.empty() || hasRival(T)))
    add("missing transition",
        fmt::format("the transition {}{} is missing", Place,
                    T.Guard.empty() ? "" : " with [" + T.Guard + "]"),
        T.Where, Chosen, [Id](ChartEditor &Copy) {
          Statechart::Transition &Own = Copy.edit(Id);
          Own.Test = fixedAt(false, Own.Test ? Own.Test : truth(true));
          Own.Guard = print(*Own.Test);
        });
  for (VertexId Other : T.isInternal() || T.Targets.size() > 1
                            ? SmallVector<VertexId>()
                            : siblingsOf(T.Targets[0], 0))
    add("misdirected transition",
        fmt::format("the transition {} leads to {}, not {}", Place,
                    Names[Other.Index], Names[T.Targets[0].Index]),
        T.Where, Chosen,
        [Id, Other](ChartEditor &Copy) { Copy.edit(Id).Targets = {Other}; });
  if (T.Test)
    addConditions(Id, T.Test, true, Place);
  const size_t Before = Slips.size();
  addActions(
      T.Effect,
      [Id](ChartEditor &Copy) -> Statechart::Actions & {
        return Copy.edit(Id).Effect;
      },
      Place, T.Where, {Id.Index},
      From.What == Statechart::VertexKind::Initial &&
          From.Parent == Statechart::Root);
  for (ChartSlip &Slip : llvm::drop_begin(Slips, Before))
    Slip.HasExactSites |= Slip.Sites == Sites{Id.Index};
  auto Meaning = T.Triggers.size() == 1 ? Chart.Events.find(T.Triggers[0])
                                        : Chart.Events.end();
  if (Meaning == Chart.Events.end() || Meaning->second.Delay <= 1)
    return;
  for (int64_t Other : {*Meaning->second.Delay / 2, *Meaning->second.Delay * 2})
    add("changed delay",
        fmt::format("the transition {} waits {}", Place, spellDuration(Other)),
        T.Where, siteOf(T.Source),
        [Id, Other](ChartEditor &Copy) { Copy.setDelay(Id, Other); });
}

/// Has \p V take a transition of another state too.
void SlipLister::addCopy(VertexId V, TransitionId Id, StringRef Event,
                         const Sites &At) {
  const Statechart::Transition &T = Chart.Transitions[Id];
  if (Chart.Vertices[T.Source].Parent != Chart.Vertices[V].Parent ||
      T.defers() ||
      (T.Effect.empty() && (T.isInternal() || T.Targets[0] == V) &&
       !restarts(V)))
    return;
  add("extra transition",
      fmt::format("{} acts in {} as it does in {}", Event, Names[V.Index],
                  Names[T.Source.Index]),
      Chart.Vertices[V].Where, At,
      [V, Id, Name = Event.str()](ChartEditor &Copy) {
        Statechart::Transition New = Copy.chart().Transitions[Id];
        New.Source = V;
        New.Triggers = {Name};
        Copy.add(std::move(New));
      });
  Slips.back().MovesGuard = true;
  // The copy matters only where its guard holds, and it changes something.
  bool Reenters = false;
  for (VertexId Outer = V; Outer && !T.isInternal();
       Outer = Chart.Vertices[Outer].Parent)
    Reenters |= Outer == T.Targets[0] && (Outer != V || restarts(V));
  if (auto Own = Temptations.find({V.Index, Event});
      Own != Temptations.end() && NumHandlers.lookup(Event) == 1 &&
      !NumHandlers.contains("*") && !HasOwnQueue && !HasRegions && !Reenters) {
    Slips.back().Sites = {Own->second};
    Slips.back().IsInValue = true;
  }
}

void SlipLister::addExtras(VertexId V) {
  const Statechart::Vertex &Own = Chart.Vertices[V];
  ArrayRef<uint32_t> Items = Refusals[V.Index];
  IsSample |= std::max(Items.size(), Inherited[V.Index].size()) > MostExtra;
  for (size_t I = 0; I < std::min(Items.size(), MostExtra); ++I) {
    uint32_t Item = Items[(I + V.Index * MostExtra) % Items.size()];
    StringRef Event = Space.labels()[Space.refusalOf(Item).second];
    setTrigger(Space.refusalOf(Item).second);
    Sites At = HasOwnQueue ? siteOf(V) : Sites{Item};
    for (VertexId Other : siblingsOf(V, I))
      add("extra transition",
          fmt::format("{} leads from {} to {}", Event, Names[V.Index],
                      Names[Other.Index]),
          Own.Where, At,
          [V, Other, Name = Event.str(), Where = Own.Where](ChartEditor &Copy) {
            Copy.add({.Source = V,
                      .Targets = {Other},
                      .Triggers = {Name},
                      .Where = Where});
          });
    if (TransitionId Id = Handlers.lookup(Event);
        Id && !Chart.Transitions[Id].Effect.empty())
      addCopy(V, Id, Event, At);
  }
  if (Own.What != Statechart::VertexKind::State || !Own.Parent ||
      !Substates[V.Index].empty())
    return;
  setTrigger(NoIndex);
  for (StringRef Event : Timers)
    if (!anyLeaving(V, [&](const Statechart::Transition &T) {
          return llvm::is_contained(T.Triggers, Event);
        }))
      addCopy(V, Handlers.lookup(Event), Event, siteOf(V));
}

void SlipLister::addState(VertexId V) {
  const Statechart::Vertex &Own = Chart.Vertices[V];
  setTrigger(NoIndex);
  addActions(
      Own.Entry,
      [V](ChartEditor &Copy) -> Statechart::Actions & {
        return Copy.edit(V).Entry;
      },
      Own.Parent ? "on entering " + Names[V.Index] : "at the start", Own.Where,
      siteOf(V), !Own.Parent);
  addActions(
      Own.Exit,
      [V](ChartEditor &Copy) -> Statechart::Actions & {
        return Copy.edit(V).Exit;
      },
      "on leaving " + Names[V.Index], Own.Where, siteOf(V));
  for (uint32_t Item : ArrayRef(Inherited[V.Index]).take_front(MostExtra)) {
    StringRef Event = Space.labels()[Space.refusalOf(Item).second];
    if (isTakenBeside(V, Event))
      continue;
    setTrigger(Space.refusalOf(Item).second);
    add("missing transition",
        fmt::format("{} does nothing in {}", Event, Names[V.Index]), Own.Where,
        HasOwnQueue ? siteOf(V) : Sites{Item},
        [V, Name = Event.str()](ChartEditor &Copy) {
          Copy.add({.Source = V, .Triggers = {Name}});
        });
  }
  addExtras(V);
}

std::vector<ChartSlip>
wright::listSlips(const Statechart &Chart, const MachineSpace &Space,
                  const chart::Names &Variables, SlipSettings Settings,
                  std::vector<Fault> &Described, bool &IsSample) {
  SlipLister Lister(Chart, Space, Variables, Settings, Described);
  for (TransitionId Id : Chart.Transitions.ids())
    Lister.addTransition(Id);
  for (VertexId V : Chart.Vertices.ids())
    Lister.addState(V);
  IsSample = Lister.IsSample;
  return std::move(Lister.Slips);
}
