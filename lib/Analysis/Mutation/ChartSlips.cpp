// Each slip keeps every name in its role, so that the same tests fit the
// mutant.

#include "Analysis/Mutation/ChartSlips.h"

#include "llvm/ADT/StringSet.h"

using namespace wright;
using namespace wright::data;
using VertexId = Statechart::VertexId;
using TransitionId = Id<Statechart::Transition>;

namespace {
class SlipLister {
public:
  SlipLister(const Statechart &Chart, std::vector<Fault> &Described)
      : Chart(Chart), Names(Chart.uniqueNames()), Described(Described) {
    for (VertexId V : llvm::drop_begin(Chart.Vertices.ids()))
      if (const Statechart::Vertex &Own = Chart.Vertices[V];
          Own.What == Statechart::VertexKind::State &&
          Chart.Vertices[Own.Parent].What != Statechart::VertexKind::Parallel)
        Substates[Own.Parent.Index].push_back(V);
  }

  void addTransition(TransitionId Id);
  void addState(VertexId V, ArrayRef<StringRef> Events);

  std::vector<ChartSlip> Slips;

private:
  /// Gives the list of actions in a copy of the chart.
  using Locator = std::function<Statechart::Actions &(Statechart &)>;

  void add(StringRef Kind, std::string Text, Loc Where, ChartSlip Slip) {
    Described.push_back({Kind, std::move(Text), Where});
    Slips.push_back(std::move(Slip));
  }
  /// The \p Step-th state after \p V among its siblings.
  VertexId siblingOf(VertexId V, size_t Step) {
    ArrayRef<VertexId> All = Substates[Chart.Vertices[V].Parent.Index];
    size_t At = llvm::find(All, V) - All.begin();
    return All.empty() || (All.size() == 1 && At == 0)
               ? VertexId()
               : All[(At + 1 + Step % std::max<size_t>(All.size() - 1, 1)) %
                     All.size()];
  }
  void addConditions(TransitionId Id, const ExprRef &Part, bool Neutral,
                     const std::string &Place);
  void addActions(ArrayRef<Statechart::Action> List, const Locator &Find,
                  const std::string &Place, Loc Where, bool IsStart = false);

  const Statechart &Chart;
  std::vector<std::string> Names;
  llvm::DenseMap<uint32_t, SmallVector<VertexId>> Substates;
  std::vector<Fault> &Described;
};
} // namespace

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
                     const ExprRef &New) {
    add(Kind, Text + " " + Place, Chart.Transitions[Id].Where,
        [Id, Part, New](Statechart &Copy) {
          Statechart::Transition &T = Copy.Transitions[Id];
          T.Test = rewrite(T.Test, [&](const ExprRef &E) {
            return E == Part ? New : nullptr;
          });
          T.Guard = print(*T.Test);
          // Code would test it first, where UML leaves an overlap open.
          for (Statechart::Transition &Rival : Copy.Transitions)
            if (Copy.Rules == Statechart::Semantics::Uml && &Rival != &T &&
                Rival.Test && Rival.Source == T.Source &&
                Rival.Triggers == T.Triggers)
              Rival.Guard =
                  print(*(Rival.Test = make(
                              Op::And, {make(Op::Not, T.Test), Rival.Test})));
        });
  };
  if (Part->Kind != Op::Literal)
    Replace("dropped condition", print(*Part) + " is not tested",
            fixedAt(Neutral, Part));
  ExprRef Shifted;
  if (Part->isComparison() && Part->Kind >= Op::Less)
    Shifted =
        make(std::array{Op::LessEqual, Op::Less, Op::GreaterEqual,
                        Op::Greater}[size_t(Part->Kind) - size_t(Op::Less)],
             Part->Operands);
  else if (Part->isComparison() &&
           Part->Operands[1]->Value.kind() == Datum::Integer)
    Shifted = make(Part->Kind, {Part->Operands[0], plusOne(Part->Operands[1])});
  if (Shifted)
    Replace("shifted condition",
            fmt::format("{} is tested for {}", print(*Shifted), print(*Part)),
            Shifted);
}

void SlipLister::addActions(ArrayRef<Statechart::Action> List,
                            const Locator &Find, const std::string &Place,
                            Loc Where, bool IsStart) {
  for (auto [I, A] : llvm::enumerate(List)) {
    if (!A.Does || A.What >= Statechart::Action::Kind::If ||
        A.Does->Kind == Statement::Result ||
        A.Does->Kind == Statement::Declare || A.Text == "defer")
      continue;
    const Statement &S = *A.Does;
    auto Replace = [&, I = I, &A = A](StringRef Kind, StringRef Text,
                                      const Statement &New,
                                      StringRef Suffix = "") {
      add(Kind, fmt::format("'{}' {} {}", describeActions(A), Text, Place),
          Where,
          [Find, I, Tail = Suffix.str(),
           Does = std::make_shared<Statement>(New)](Statechart &Copy) {
            Find(Copy)[I].Does = Does;
            Find(Copy)[I].Text += Tail;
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

void SlipLister::addTransition(TransitionId Id) {
  const Statechart::Transition &T = Chart.Transitions[Id];
  const Statechart::Vertex &From = Chart.Vertices[T.Source];
  std::string Place = (T.Triggers.empty() ? "" : "on " + T.Triggers[0] + " ") +
                      "in " + Names[T.Source.Index];
  if (!From.isPseudostate())
    add("missing transition",
        fmt::format("the transition {}{} is missing", Place,
                    T.Guard.empty() ? "" : " with [" + T.Guard + "]"),
        T.Where, [Id](Statechart &Copy) {
          Statechart::Transition &Own = Copy.Transitions[Id];
          Own.Test = fixedAt(false, Own.Test ? Own.Test : truth(true));
          Own.Guard = print(*Own.Test);
        });
  if (VertexId Other = T.isInternal() || T.Targets.size() > 1
                           ? VertexId()
                           : siblingOf(T.Targets[0], 0))
    add("misdirected transition",
        fmt::format("the transition {} leads to {}, not {}", Place,
                    Names[Other.Index], Names[T.Targets[0].Index]),
        T.Where, [Id, Other](Statechart &Copy) {
          Copy.Transitions[Id].Targets = {Other};
        });
  if (T.Test)
    addConditions(Id, T.Test, true, Place);
  addActions(
      T.Effect,
      [Id](Statechart &Copy) -> Statechart::Actions & {
        return Copy.Transitions[Id].Effect;
      },
      Place, T.Where,
      From.What == Statechart::VertexKind::Initial &&
          From.Parent == Statechart::Root);
  auto Meaning = T.Triggers.size() == 1 ? Chart.Events.find(T.Triggers[0])
                                        : Chart.Events.end();
  if (Meaning == Chart.Events.end() || Meaning->second.Delay <= 1)
    return;
  for (int64_t Other : {*Meaning->second.Delay / 2, *Meaning->second.Delay * 2})
    add("changed delay",
        fmt::format("the transition {} waits {}", Place, spellDuration(Other)),
        T.Where, [Id, Other](Statechart &Copy) {
          Copy.Events[Copy.Transitions[Id].Triggers[0] += "'"].Delay = Other;
        });
}

void SlipLister::addState(VertexId V, ArrayRef<StringRef> Events) {
  constexpr size_t MostExtra = 6;
  const Statechart::Vertex &Own = Chart.Vertices[V];
  addActions(
      Own.Entry,
      [V](Statechart &Copy) -> Statechart::Actions & {
        return Copy.Vertices[V].Entry;
      },
      "on entering " + Names[V.Index], Own.Where);
  addActions(
      Own.Exit,
      [V](Statechart &Copy) -> Statechart::Actions & {
        return Copy.Vertices[V].Exit;
      },
      "on leaving " + Names[V.Index], Own.Where);
  if (Own.What != Statechart::VertexKind::State || !Own.Parent ||
      Chart.HasNoRefusals || !Substates[V.Index].empty())
    return;
  llvm::StringSet<> Handled;
  for (const Statechart::Transition &T : Chart.Transitions)
    for (VertexId Outer = V; Outer; Outer = Chart.Vertices[Outer].Parent)
      if (T.Source == Outer)
        Handled.insert(T.Triggers.begin(), T.Triggers.end());
  for (size_t I = 0, Added = 0; I < Events.size() && Added < MostExtra; ++I) {
    StringRef Event = Events[(I + V.Index) % Events.size()];
    if (VertexId Other = siblingOf(V, Added);
        Other && !Handled.contains(Event) && ++Added)
      add("extra transition",
          fmt::format("{} leads from {} to {}", Event, Names[V.Index],
                      Names[Other.Index]),
          Own.Where,
          [V, Other, Name = Event.str(), Where = Own.Where](Statechart &Copy) {
            Copy.Transitions.add({.Source = V,
                                  .Targets = {Other},
                                  .Triggers = {Name},
                                  .Where = Where});
          });
  }
}

std::vector<ChartSlip> wright::listSlips(const Statechart &Chart,
                                         ArrayRef<StringRef> Events,
                                         std::vector<Fault> &Described) {
  SlipLister Lister(Chart, Described);
  for (TransitionId Id : Chart.Transitions.ids())
    Lister.addTransition(Id);
  for (VertexId V : Chart.Vertices.ids())
    Lister.addState(V, Events);
  return std::move(Lister.Slips);
}
