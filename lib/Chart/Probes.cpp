// A condition decides its guard if the guard turns when it alone does.

#include "Probes.h"

#include "Terms.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace wright;
using namespace wright::chart;
using data::Expression;
using data::Op;

static void listConditions(const Expression &E,
                           SmallVectorImpl<const Expression *> &Out) {
  if (!E.isLogical() && E.Kind != Op::Literal)
    Out.push_back(&E);
  for (const data::ExprRef &Operand :
       E.isLogical() ? ArrayRef(E.Operands) : ArrayRef<data::ExprRef>())
    listConditions(*Operand, Out);
}

static bool combineTruths(const Expression &E,
                          function_ref<bool(const Expression &)> TruthOf) {
  if (!E.isLogical())
    return E.Kind == Op::Literal ? E.Value.number() != 0 : TruthOf(E);
  bool Left = combineTruths(*E.Operands[0], TruthOf);
  return E.Kind == Op::Not            ? !Left
         : Left == (E.Kind == Op::Or) ? Left
                                      : combineTruths(*E.Operands[1], TruthOf);
}

/// The left side less the right.
static std::optional<int64_t> gapOf(const Expression &E, Store &Values) {
  if (!E.isComparison())
    return std::nullopt;
  Datum Left = Values.peek(*E.Operands[0]), Right = Values.peek(*E.Operands[1]);
  if (Left.kind() != Datum::Integer || Right.kind() != Datum::Integer)
    return std::nullopt;
  return data::calculate(Op::Subtract, Left.number(), Right.number());
}

static uint64_t apart(int64_t Gap, int64_t Wanted) {
  return std::min<uint64_t>(
      Gap > Wanted ? uint64_t(Gap) - Wanted : uint64_t(Wanted) - Gap, 1 << 24);
}

uint64_t chart::distanceTo(const Expression &Test, bool Wanted, Store &Values) {
  if (Test.Kind == Op::Not)
    return distanceTo(*Test.Operands[0], !Wanted, Values);
  if (Test.isLogical()) {
    uint64_t Left = distanceTo(*Test.Operands[0], Wanted, Values),
             Right = distanceTo(*Test.Operands[1], Wanted, Values);
    return (Test.Kind == Op::And) == Wanted ? Left + Right
                                            : std::min(Left, Right);
  }
  return Values.peekTruth(Test) != !Wanted
             ? 0
             : 1 + apart(gapOf(Test, Values).value_or(0), 0);
}

Probes::Probes(const Hierarchy &Tree, uint32_t First)
    : Tree(Tree), First(First) {
  for (const Move &M : Tree.Moves) {
    FirstOfMove.push_back(All.size());
    if (!M.Guard.isConstant())
      addGuard(M);
  }
  FirstOfMove.push_back(All.size());
  for (NodeId N = 0; N < Tree.Children.size(); ++N) {
    ArrayRef<Offer> Ways = Tree.offers(N);
    for (Offer O : Ways)
      if (const Move *&Known = ByEvent[O.Event];
          !Known ||
          (Known->Guard.isConstant() && !Tree.Moves[O.Move].Guard.isConstant()))
        Known = &Tree.Moves[O.Move];
    if (Tree.Nodes[N].kind() != VertexKind::Choice || Ways.empty() ||
        !llvm::all_of(Ways,
                      [&](Offer O) { return isComparing(Tree.Moves[O.Move]); }))
      continue;
    ByNode[{N, Tau}] = All.size();
    All.push_back(
        {.What = Kind::DeadEnd, .At = N, .Where = Tree.Nodes[N].Vertex->Where});
  }
  addActions();
  addInheritances();
  if (!Tree.Chart.HasNoRefusals)
    addRefusals();
  All.push_back(
      {.What = Kind::Standstill, .At = RootNode, .Where = Tree.Chart.loc()});
  for (const auto &[Test, Where] : Tree.Chart.Invariants)
    All.push_back({Kind::Violation, RootNode, nullptr, Test.get(), 0, Where});
}

void Probes::sawRest(bool StandsStill, Store &Values, Items &Out) const {
  if (StandsStill)
    Out.push_back(First + All.size() - Tree.Chart.Invariants.size() - 1);
  for (size_t I = All.size() - Tree.Chart.Invariants.size(); I < All.size();
       ++I)
    if (!data::holds(*All[I].Part, Values))
      Out.push_back(First + I);
}

/// Whether its guard is understood, and is more than words that a test answers.
bool Probes::isComparing(const Move &M) const {
  if (M.Guard.isConstant() || !data::isUnderstood(Tree.Guards[M.Guard].Test))
    return false;
  SmallVector<const Expression *> Parts;
  listConditions(*Tree.Guards[M.Guard].Test, Parts);
  return llvm::all_of(Parts, [&](const Expression *E) {
    const Name *Own = E->Kind == Op::Name ? Tree.Variables.find(*E) : nullptr;
    return !Own || Own->Is == Name::Variable;
  });
}

void Probes::addGuard(const Move &M) {
  auto IsNumber = [&](const data::ExprRef &E) {
    const Name *Own = Tree.Variables.find(*E);
    return Own ? Own->Holds == Name::Integer
           : E->Kind == Op::Literal
               ? E->Value.kind() == Datum::Integer
               : E->Kind >= Op::Negate && E->Kind <= Op::Modulo;
  };
  SmallVector<const Expression *> Parts;
  listConditions(*Tree.Guards[M.Guard].Test, Parts);
  if (Parts.size() > MostConditions)
    Parts = {Tree.Guards[M.Guard].Test.get()};
  for (const Expression *Part : Parts) {
    for (bool Outcome : {true, false})
      All.push_back({Kind::Condition, M.Source, &M, Part, Outcome, M.Where});
    if (!Part->isComparison() ||
        !llvm::all_of(Part->Operands, data::isUnderstood) ||
        !llvm::any_of(Part->Operands, IsNumber))
      continue;
    for (int64_t Gap : {-1, 0, 1})
      if (Gap != (Part->Kind == Op::Less || Part->Kind == Op::GreaterEqual ? 1
                  : Part->Kind >= Op::Less                                 ? -1
                                                                           : 2))
        All.push_back({Kind::Boundary, M.Source, &M, Part, Gap, M.Where});
  }
  if (Tree.isUml() && isComparing(M))
    All.push_back({Kind::Overlap, M.Source, &M, nullptr, 0, M.Where});
}

void Probes::addActions() {
  auto Add = [&](const data::ExprRef &Root, NodeId At, const Move *Of,
                 Loc Where) {
    data::contains(Root, [&](const Expression &E) {
      if ((E.Kind == Op::Divide || E.Kind == Op::Modulo) &&
          data::isUnderstood(E.Operands[1]) &&
          (E.Operands[1]->Kind != Op::Literal ||
           E.Operands[1]->Value == Datum::integer(0)) &&
          ByDivision.try_emplace(&E, All.size()).second)
        All.push_back({Kind::Division, At, Of, &E, 0, Where});
      return false;
    });
  };
  auto AddAll = [&](ArrayRef<Statechart::Action> List, NodeId At,
                    const Move *Of, Loc Where) {
    for (const Statechart::Action &A : List) {
      if (!A.Does)
        continue;
      for (const data::ExprRef &E : A.Does->expressions())
        Add(E, At, Of, Where);
      if (A.Does->Kind == data::Statement::Assign &&
          ByAction.try_emplace(&A, All.size()).second)
        All.push_back({Kind::Change, At, Of, A.Does->Target.get(), 0, Where});
      if (A.Does->Delay && ByAction.try_emplace(&A, All.size()).second)
        All.push_back({Kind::Change, At, Of, nullptr, 0, Where});
      if (A.Does->Kind == data::Statement::Test &&
          ByAction.try_emplace(&A, All.size()).second)
        for (bool Outcome : {false, true})
          All.push_back(
              {Kind::Branch, At, Of, A.Does->Value.get(), Outcome, Where});
    }
  };
  for (const Move &M : Tree.Moves) {
    Add(M.Text->Test, M.Source, &M, M.Where);
    AddAll(M.Text->Effect, M.Source, &M, M.Where);
  }
  for (NodeId N = 0; N < Tree.Children.size(); ++N)
    for (const auto *List :
         {&Tree.Nodes[N].Vertex->Entry, &Tree.Nodes[N].Vertex->Exit})
      AddAll(*List, N, nullptr, Tree.Nodes[N].Vertex->Where);
}

bool Probes::onlyAssigns(const Move &M, NodeId At) const {
  return M.HasEffect &&
         (M.Targets.empty() || M.Targets.front() == At ||
          Tree.holds(M.Targets.front(), At)) &&
         llvm::all_of(M.Text->Effect, [](const Statechart::Action &A) {
           return A.Does && A.Does->Kind == data::Statement::Assign;
         });
}

void Probes::addInheritances() {
  for (NodeId N = 1; N < Tree.Children.size(); ++N) {
    if (!Tree.isAtomic(N) || Tree.Nodes[N].kind() != VertexKind::State)
      continue;
    for (NodeId Outer = Tree.Nodes[N].Parent; Outer != NoIndex;
         Outer = Tree.Nodes[Outer].Parent)
      for (const Offer &O : Tree.offers(Outer))
        if (O.Event != Tau && !Tree.IsOwn[O.Event] &&
            Tree.offers(N, O.Event).empty() &&
            ByHeir.try_emplace({N, O.Event}, All.size()).second)
          All.push_back({Kind::Inheritance, N, &Tree.Moves[O.Move], nullptr,
                         O.Event, Tree.Nodes[N].Vertex->Where});
  }
}

void Probes::addRefusals() {
  for (NodeId N = 1; N < Tree.Children.size(); ++N) {
    if (!Tree.isAtomic(N) || Tree.Nodes[N].kind() != VertexKind::State)
      continue;
    llvm::BitVector IsSpoken = Tree.IsOwn;
    for (NodeId Outer = N; Outer != NoIndex; Outer = Tree.Nodes[Outer].Parent)
      for (const Offer &O : Tree.offers(Outer))
        IsSpoken.set(O.Event);
    for (LabelId Event = FirstEvent; Event < Tree.NumInputs; ++Event) {
      if (IsSpoken[Event] || Tree.Events[Event] == "*")
        continue;
      ByNode[{N, Event}] = All.size();
      All.push_back({Kind::Refusal, N, nullptr, nullptr, Event,
                     Tree.Nodes[N].Vertex->Where});
      if (const Move *Elsewhere = ByEvent.lookup(Event);
          Elsewhere &&
          (onlyAssigns(*Elsewhere, N) ||
           (guardFor(Event) &&
            Tree.Variables.hasVariable(Tree.Guards[Elsewhere->Guard].Test))))
        All.push_back(
            {Kind::Temptation, N, Elsewhere, nullptr, Event, All.back().Where});
    }
  }
}

Probes::Items Probes::listAt(Kind Wanted, const Expression &Part,
                             int64_t Value) const {
  Items Found;
  for (size_t I = 0; I < All.size() && All[I].What != Kind::Refusal &&
                     All[I].What != Kind::Inheritance;
       ++I)
    if (All[I].Part == &Part && All[I].What == Wanted && All[I].Value == Value)
      Found.push_back(First + I);
  return Found;
}

std::pair<NodeId, LabelId> Probes::refusalOf(uint32_t Item) const {
  const Entry &E = All[Item - First];
  if (E.What != Kind::Refusal && E.What != Kind::Temptation &&
      E.What != Kind::Inheritance)
    return {NoIndex, NoIndex};
  return {E.At, E.Value};
}

Probes::Items Probes::list(Kind Wanted) const {
  Items Found;
  for (auto [I, E] : llvm::enumerate(All))
    if (E.What == Wanted)
      Found.push_back(First + I);
  return Found;
}

MachineSpace::Item Probes::describe(uint32_t Item) const {
  const Entry &E = All[Item - First];
  StringRef State = Tree.name(E.At);
  std::string Part = E.Part ? data::print(*E.Part) : "",
              Place = fmt::format("in {}", State);
  if (E.Of && !E.Of->Text->Triggers.empty())
    Place = fmt::format("on {} {}", E.Of->Text->Triggers.front(), Place);
  auto Text = [&]() -> std::string {
    switch (E.What) {
    case Kind::Condition:
      return fmt::format("{} decides by being {} {}", Part, E.Value != 0,
                         Place);
    case Kind::Boundary:
      return fmt::format("{} with {} {} {} {}", Part,
                         data::print(*E.Part->Operands[0]),
                         E.Value < 0 ? "one below"
                         : E.Value   ? "one above"
                                     : "equal to",
                         data::print(*E.Part->Operands[1]), Place);
    case Kind::Refusal:
      return fmt::format("{} ignores {}", State, Tree.Events[LabelId(E.Value)]);
    case Kind::Temptation:
      return fmt::format("{} ignores {}, which would act in {}", State,
                         Tree.Events[LabelId(E.Value)],
                         Tree.name(E.Of->Source));
    case Kind::Inheritance:
      return fmt::format("{} takes {} as {} does", State,
                         Tree.Events[LabelId(E.Value)],
                         Tree.name(E.Of->Source));
    case Kind::Branch:
      return fmt::format("an action finds {} {} {}", Part, E.Value != 0, Place);
    case Kind::Change:
      return E.Part ? fmt::format("{} gets another value {}", Part, Place)
                    : fmt::format("a timer that is started {} runs out", Place);
    case Kind::Overlap:
      return fmt::format("[{}] and another guard both hold {}",
                         Tree.Guards[E.Of->Guard].Text, Place);
    case Kind::DeadEnd:
      return fmt::format("no guard of the choice {} holds", State);
    case Kind::Standstill:
      return "nothing more can happen, and the run has not ended";
    case Kind::Violation:
      return Part + " is false";
    case Kind::Division:
      return fmt::format("{} divides by zero {}", Part, Place);
    }
    return "";
  };
  return {.From = Text(), .Where = E.Where};
}

uint64_t Probes::distanceTo(uint32_t Item, Store &Values,
                            ArrayRef<Timer> Timers) const {
  const Entry &E = All[Item - First];
  if (E.What == Kind::Change && !E.Part) {
    const Timer *Own =
        llvm::find_if(Timers, [&](const Timer &T) { return T.Origin == Item; });
    return apart(Own == Timers.end() ? INT64_MAX : Own->Left, 0);
  }
  if (E.What == Kind::Division)
    return apart(Values.peek(*E.Part->Operands[1]).number(), 0);
  if (E.What == Kind::Violation || E.What == Kind::Branch)
    return chart::distanceTo(*E.Part, E.Value != 0, Values);
  if (!E.Part && E.Of && !E.Of->Guard.isConstant())
    return chart::distanceTo(*Tree.Guards[E.Of->Guard].Test, true, Values);
  if (!E.Part || E.What == Kind::Change)
    return 0;
  uint64_t Sum = E.What == Kind::Boundary
                     ? apart(gapOf(*E.Part, Values).value_or(E.Value), E.Value)
                     : chart::distanceTo(*E.Part, E.Value != 0, Values);
  // The other conditions must not mask it.
  for (const Expression *At = Tree.Guards[E.Of->Guard].Test.get();
       At != E.Part;) {
    bool IsLeft = data::contains(At->Operands[0], [&](const Expression &Inner) {
      return &Inner == E.Part;
    });
    if (At->Kind != Op::Not)
      Sum +=
          chart::distanceTo(*At->Operands[IsLeft], At->Kind == Op::And, Values);
    At = At->Operands[!IsLeft].get();
  }
  return Sum;
}

void Probes::sawGuard(const Move &M, bool Holds, Store &Values,
                      Items &Out) const {
  size_t Number = &M - Tree.Moves.data();
  ArrayRef<Entry> Own = ArrayRef(All).slice(
      FirstOfMove[Number], FirstOfMove[Number + 1] - FirstOfMove[Number]);
  const Expression &Guard = *Tree.Guards[M.Guard].Test;
  // Conditions that were cut short are evaluated too, so that a test gives
  // them.
  llvm::SaveAndRestore Failed(Values.HasFailed);
  size_t NumFaults = Values.Faults.size();
  llvm::SmallDenseMap<const Expression *, bool, 8> Truths;
  for (const Entry &E : Own)
    if (E.What == Kind::Condition && E.Value)
      Truths[E.Part] = data::holds(*E.Part, Values);
  // A solver asks about one boundary at a time.
  auto Boundaries =
      llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(
          Own, [](const Entry &E) { return E.What == Kind::Boundary; })));
  const Entry *Asked = Values.Solver && !Boundaries.empty()
                           ? Boundaries[Values.pickOne(Boundaries.size())]
                           : nullptr;
  if (Asked &&
      !data::holds({Op::Equal,
                    {},
                    {data::make(Op::Subtract, Asked->Part->Operands),
                     data::leaf(Op::Literal, Datum::integer(Asked->Value))}},
                   Values))
    Asked = nullptr;
  Values.Faults.truncate(NumFaults);
  for (const Entry &E : Own) {
    if (!E.Part ||
        (E.Part != &Guard && combineTruths(Guard, [&](const Expression &Part) {
                               return Truths.lookup(&Part) != (&Part == E.Part);
                             }) == Holds))
      continue;
    std::optional<int64_t> Gap = gapOf(*E.Part, Values);
    // A value that is not known may be anything.
    if (E.What == Kind::Condition ? Truths[E.Part] == (E.Value != 0)
        : Gap                     ? Gap == E.Value
        : Values.Solver           ? &E == Asked
                                  : Values.mayGuess())
      Out.push_back(First + (&E - All.data()));
  }
}

void Probes::sawOverlap(const Move &One, const Move &Other, Items &Out) const {
  uint32_t End = FirstOfMove[std::max(&One, &Other) - Tree.Moves.data() + 1];
  if (isComparing(One) && isComparing(Other))
    Out.push_back(First + End - 1);
}

void Probes::sawDivisions(const Store &Values, Items &Out) const {
  for (const Expression *Division : Values.Faults)
    if (auto Found = ByDivision.find(Division); Found != ByDivision.end())
      Out.push_back(First + Found->second);
}

/// A value that is not known may differ, unless a solver can be asked.
static bool mayDiffer(const Expression &Target, Datum Value, Store &Values) {
  Datum Old = Values.peek(Target);
  bool IsAsked = Values.Solver && Values.keepsAll() &&
                 (Old.isTerm() || Value.isTerm()) &&
                 termKindOf(Old) == termKindOf(Value);
  return IsAsked ? data::holds({Op::Unequal,
                                {},
                                {data::leaf(Op::Literal, Old),
                                 data::leaf(Op::Literal, Value)}},
                               Values)
                 : !Value.isKnown() || Old != Value;
}

void Probes::sawFiring(ArrayRef<NodeId> Active, LabelId Event,
                       Items &Out) const {
  for (NodeId N : ByHeir.empty() ? ArrayRef<NodeId>() : Active)
    if (auto Found = ByHeir.find({N, Event}); Found != ByHeir.end())
      Out.push_back(First + Found->second);
}

void Probes::sawBranch(const Statechart::Action &If, bool Holds,
                       Items &Out) const {
  if (uint32_t Item = itemOf(If); Item != NoIndex)
    Out.push_back(Item + Holds);
}

void Probes::sawAssignment(const Statechart::Action &A, Datum Value,
                           Store &Values, Items &Out) const {
  if (uint32_t Item = itemOf(A);
      Item != NoIndex && mayDiffer(*A.Does->Target, Value, Values))
    Out.push_back(Item);
}

void Probes::sawTemptation(ArrayRef<NodeId> Active, LabelId Event,
                           Store &Values, Items &Out) const {
  for (NodeId N : Active) {
    auto Found = ByNode.find({N, Event});
    if (Found == ByNode.end() ||
        All[Found->second + 1].What != Kind::Temptation)
      continue;
    const Move &M = *All[Found->second + 1].Of;
    if (!onlyAssigns(M, N) ||
        llvm::any_of(M.Text->Effect, [&](const Statechart::Action &A) {
          return mayDiffer(*A.Does->Target, Values.peek(*A.Does->Value),
                           Values);
        }))
      Out.push_back(First + Found->second + 1);
  }
}

void Probes::sawEvent(ArrayRef<NodeId> Active, LabelId Event,
                      Items &Out) const {
  for (NodeId N : Active)
    if (auto Found = ByNode.find({N, Event}); Found != ByNode.end())
      Out.push_back(First + Found->second);
}
