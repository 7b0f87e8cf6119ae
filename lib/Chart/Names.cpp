// One pass gathers each name's uses. Types and comparands are then shared by
// union-find among the names that are assigned to or compared with each other.

#include "Names.h"

#include "wright/Support/Graph.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::chart;
using namespace wright::data;

const Expression *chart::rootOf(const Expression &Path) {
  if (Path.Kind == Op::Index || Path.Kind == Op::Length)
    return rootOf(*Path.Operands[0]);
  return Path.Kind == Op::Name || Path.Kind == Op::Field ? &Path : nullptr;
}

const Name *Names::find(Datum Key, bool IsField) const {
  auto Found = Numbers.find(2 * Key.number() + IsField);
  return Found == Numbers.end() ? nullptr : &All[Found->second];
}

SmallVector<const Name *, 1> Names::writtenBy(StringRef Target) const {
  SmallVector<const Name *, 1> Written;
  auto Holds = [](StringRef Outer, StringRef Inner) {
    return Inner.consume_front(Outer) && (Inner.empty() || Inner[0] == '.');
  };
  for (const Name &N : All)
    if (N.Is == Name::Variable &&
        (Holds(Target, N.Key.text()) || Holds(N.Key.text(), Target)))
      Written.push_back(&N);
  return Written;
}

bool Names::isDirect(const Statechart &Chart, StringRef Trigger) const {
  auto Meaning = Chart.Events.find(Trigger);
  return !HasQueue && !Trigger.ltrim('.').starts_with("*") &&
         (Meaning == Chart.Events.end() ||
          (!Meaning->second.Delay && !Meaning->second.Change)) &&
         (Chart.Rules == Statechart::Semantics::Uml ||
          (!Trigger.starts_with("error") && !Trigger.starts_with("done")));
}

bool Names::isDirect(const Statechart &Chart,
                     const Statechart::Transition &T) const {
  using Kind = Statechart::VertexKind;
  return !T.Triggers.empty() && !Chart.Vertices[T.Source].isPseudostate() &&
         llvm::all_of(T.Triggers,
                      [&](StringRef Own) { return isDirect(Chart, Own); }) &&
         llvm::none_of(T.Targets, [&](Statechart::VertexId V) {
           return llvm::is_contained({Kind::Fork, Kind::Join, Kind::ExitPoint},
                                     Chart.Vertices[V].What);
         });
}

class Names::Survey {
public:
  Survey(const Statechart &Chart, const Mapping *Map, Names &Out)
      : Chart(Chart), Map(Map), Out(Out) {}

  void run() {
    findQueue();
    findDeclared();
    for (const auto &Invariant : Chart.Invariants)
      visitCondition(Invariant.first);
    for (const Statechart::Transition &T : Chart.Transitions) {
      visitCondition(T.Test);
      const Statechart::Vertex &From = Chart.Vertices[T.Source];
      for (const Statechart::Action &A : T.Effect)
        visit(A.Does.get(), From.What == Statechart::VertexKind::Initial &&
                                From.Parent == Statechart::Root);
      // A guard that the mapping can meet names nothing constant.
      if (Map && T.Test && Map->Guards[T.Guard].Kind == Meaning::Run)
        forEachName(T.Test, [&](uint32_t N) { Uses[N].IsSettable = true; });
    }
    for (const Statechart::Vertex &V : Chart.Vertices) {
      for (const Statechart::Action &A : V.Entry)
        visit(A.Does.get(), !V.Parent);
      for (const Statechart::Action &A : V.Exit)
        visit(A.Does.get(), false);
      visit(V.Background.get(), false);
    }
    for (const auto &Entry : Chart.Events)
      visitCondition(Entry.second.Change);
    if (Out.All.empty())
      return;
    assignRoles();
    shareTypes();
    findSteering();
    for (const Statechart::Transition &T : Chart.Transitions)
      noteOtherUses(T.Test, T.Test && Out.isDirect(Chart, T));
    forEachStandingCondition([&](const ExprRef &E) { noteOtherUses(E); });
    for (const Statechart::Vertex &V : Chart.Vertices)
      noteOtherUses(V.Background ? V.Background->Data : nullptr);
    Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
      if (A.Does)
        for (const ExprRef &E : A.Does->expressions())
          noteOtherUses(E);
    });
  }

private:
  struct Use {
    unsigned Writes = 0, FirstWrites = 0;
    bool IsDeclared = false, IsParameter = false, IsSettable = false;
    /// Whether it stands anywhere but in `==` and on the right of `=`.
    bool IsComputedWith = false;
    /// Whether `empty` is asked of it.
    bool MayBeEmpty = false;
    /// The names that its value is made of.
    SmallVector<uint32_t, 2> Sources = {};
  };

  uint32_t number(Datum Key, bool IsField = false) {
    auto [Entry, IsNew] =
        Out.Numbers.try_emplace(2 * Key.number() + IsField, Out.All.size());
    if (IsNew) {
      Out.All.push_back({Key, IsField ? Name::Data : Name::Input});
      Uses.emplace_back();
      Classes.grow(Uses.size());
      Families.grow(Uses.size());
    }
    return Entry->second;
  }

  /// The name that \p E is, or NoIndex.
  uint32_t nameOf(const Expression &E) {
    const Expression *Root = rootOf(E);
    if (!Root)
      return NoIndex;
    if (StringRef Text = Root->Value.text();
        Root->Kind == Op::Name &&
        llvm::is_contained<StringRef>(
            {"_event", "_sessionid", "_name", "_ioprocessors"}, Text)) {
      Out.ReadsEvent |= Text == "_event";
      return NoIndex;
    }
    return Root == &E ? number(E.Value, E.Kind == Op::Field) : NoIndex;
  }

  void forEachName(const ExprRef &E, function_ref<void(uint32_t)> Visit) {
    contains(E, [&](const Expression &Part) {
      if (uint32_t N = nameOf(Part); N != NoIndex)
        Visit(N);
      return false;
    });
  }

  /// Those outside actions.
  void forEachCondition(function_ref<void(const ExprRef &)> Visit) const {
    for (const Statechart::Transition &T : Chart.Transitions)
      Visit(T.Test);
    forEachStandingCondition(Visit);
  }
  /// Those that are no guards either.
  void
  forEachStandingCondition(function_ref<void(const ExprRef &)> Visit) const {
    for (const auto &Invariant : Chart.Invariants)
      Visit(Invariant.first);
    for (const auto &Event : Chart.Events)
      Visit(Event.second.Change);
  }

  void findQueue() {
    using Kind = Statechart::Action::Kind;
    Out.HasQueue =
        llvm::any_of(Chart.Transitions, [](auto &T) { return T.defers(); });
    Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
      Out.HasQueue |= A.What == Kind::Raise || A.What == Kind::Post ||
                      (A.Does && (A.Does->Kind == Statement::Raise ||
                                  A.Does->Kind == Statement::Send));
    });
  }

  void findDeclared() {
    Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
      if (!A.Does || (A.Does->Kind != Statement::Declare &&
                      A.Does->Kind != Statement::Foreach))
        return;
      for (const ExprRef &Target : {A.Does->Target, A.Does->Second})
        if (uint32_t N = Target ? nameOf(*Target) : NoIndex; N != NoIndex)
          Uses[N].IsDeclared = true;
    });
    std::vector<Datum> Parameters;
    for (const auto &Entry : Chart.Events)
      llvm::append_range(Parameters, Entry.second.Parameters);
    llvm::sort(Parameters);
    for (Datum Key : Parameters)
      Uses[number(Key)].IsParameter = true;
  }

  void require(uint32_t N, Name::Type Wanted) {
    Name::Type &Has = Out.All[N].Holds;
    if (Wanted != Name::Unused)
      Has = Has == Name::Unused || Has == Wanted ? Wanted : Name::Mixed;
  }

  /// The type of \p E, as far as it tells by itself. \p Wanted is what the
  /// expression around it does with it.
  Name::Type visit(const Expression &E, Name::Type Wanted,
                   bool IsBare = false) {
    if (uint32_t N = nameOf(E); N != NoIndex) {
      Uses[N].IsComputedWith |= !IsBare;
      Out.All[N].HasParts |= Wanted == Name::Mixed;
      require(N, Wanted);
      return Name::Unused;
    }
    if (E.Kind == Op::Literal)
      return E.Value.kind() >= Datum::Boolean && E.Value.kind() <= Datum::String
                 ? Name::Type(E.Value.kind() - Datum::Boolean + Name::Boolean)
                 : Name::Mixed;
    if (E.isComparison()) {
      relate(E.Operands[0], E.Operands[1],
             E.Kind >= Op::Less ? Name::Integer : Name::Unused);
      for (size_t Side : {0, 1}) {
        forEachName(E.Operands[Side], [&](uint32_t N) {
          Out.All[N].Comparands.push_back(E.Operands[1 - Side]);
        });
        if (E.Operands[1 - Side]->Kind == Op::Literal &&
            print(*E.Operands[Side]) == "_event.name")
          Out.EventNames.push_back(E.Operands[1 - Side]->Value.text());
      }
      return Name::Boolean;
    }
    if (E.Kind == Op::Divide || E.Kind == Op::Modulo)
      markRelevant(E.Operands[1]);
    if (E.Kind == Op::Call && E.Value.text() == "empty") {
      if (uint32_t N = nameOf(*E.Operands[0]); N != NoIndex)
        Uses[N].MayBeEmpty = true;
      visit(*E.Operands[0], Name::Unused);
      return Name::Boolean;
    }
    bool IsArithmetic =
        (E.Kind >= Op::Negate && E.Kind <= Op::Modulo) ||
        (E.Kind == Op::Call && E.Value.text().starts_with("Math."));
    bool Joins =
        E.Kind == Op::Add && llvm::any_of(E.Operands, [](const ExprRef &Part) {
          return contains(Part, [](const Expression &Inner) {
            return Inner.Kind == Op::Literal &&
                   Inner.Value.kind() == Datum::String;
          });
        });
    for (auto [I, Part] : llvm::enumerate(E.Operands)) {
      if (E.isLogical() || (E.Kind == Op::Choose && I == 0))
        visitCondition(Part);
      else if (E.Kind == Op::Choose)
        Wanted = std::max(Wanted, visit(*Part, Wanted));
      else
        visit(*Part, IsArithmetic && !Joins          ? Name::Integer
                     : E.Kind >= Op::Index && I == 0 ? Name::Mixed
                                                     : Name::Unused);
    }
    if (E.isLogical() || E.Kind == Op::InState || E.Kind == Op::Has ||
        E.Kind == Op::Contains)
      return Name::Boolean;
    if (E.Kind == Op::Choose)
      return Wanted;
    return Joins || E.Kind == Op::TypeOf                ? Name::String
           : IsArithmetic || E.Kind == Op::Length       ? Name::Integer
           : E.Kind == Op::Opaque || E.Kind == Op::Call ? Name::Unused
                                                        : Name::Mixed;
  }

  /// For two sides of a comparison or an assignment.
  void relate(const ExprRef &Left, const ExprRef &Right, Name::Type Wanted) {
    Name::Type Types[] = {visit(*Left, Wanted, Wanted == Name::Unused),
                          visit(*Right, Wanted, Wanted == Name::Unused)};
    uint32_t A = nameOf(*Left), B = nameOf(*Right);
    if (A != NoIndex && B != NoIndex)
      Classes.join(A, B);
    else if (A != NoIndex || B != NoIndex)
      require(std::min(A, B), Types[A != NoIndex]);
  }

  void markRelevant(const ExprRef &E) {
    forEachName(E, [&](uint32_t N) { Out.All[N].IsRelevant = true; });
  }

  void visitCondition(const ExprRef &E) {
    if (!E)
      return;
    markRelevant(E);
    // A bare name may be tested whatever it holds.
    visit(*E, Name::Unused);
  }

  void noteWrite(const ExprRef &Target, const ExprRef &Value, bool IsAtStart) {
    const Expression *Root = Target ? rootOf(*Target) : nullptr;
    uint32_t N = Root ? nameOf(*Root) : NoIndex;
    if (N == NoIndex)
      return;
    ++Uses[N].Writes;
    Uses[N].FirstWrites += IsAtStart;
    Uses[N].IsComputedWith = true;
    if (!Value || Root != Target.get())
      require(N, Name::Mixed);
    forEachName(Value, [&](uint32_t From) { Uses[N].Sources.push_back(From); });
  }

  void noteSharing(const Expression &Target, const Expression &Value) {
    const Expression *To = rootOf(Target), *From = rootOf(Value);
    if (!To || !Chart.IsScript)
      return;
    if (From && nameOf(*To) != NoIndex && nameOf(*From) != NoIndex)
      Families.join(nameOf(*To), nameOf(*From));
    else if (Value.Kind < Op::Equal || Value.Kind > Op::TypeOf)
      for (const ExprRef &Part : Value.Operands)
        noteSharing(Target, *Part);
  }

  void visit(const Statement *S, bool IsAtStart) {
    if (!S)
      return;
    for (StringRef Target : S->Writes) {
      uint32_t N = number(
          Datum::string(Chart.IsScript ? Target.split('.').first : Target));
      Uses[N].Writes += 2;
      Uses[N].IsDeclared = true;
    }
    if (S->Kind == Statement::Assign || S->Kind == Statement::Declare) {
      relate(S->Target, S->Value, Name::Unused);
      noteSharing(*S->Target, *S->Value);
      return noteWrite(S->Target, S->Value, IsAtStart);
    }
    noteWrite(S->Kind == Statement::Foreach ? S->Target : nullptr, nullptr,
              false);
    noteWrite(S->Second, nullptr, false);
    if (S->Kind == Statement::Foreach)
      noteSharing(*S->Target, *S->Value);
    for (const ExprRef &E : S->expressions())
      if (S->Kind != Statement::Log)
        visitCondition(E);
      else if (E)
        visit(*E, Name::Unused);
  }

  void assignRoles() {
    for (auto [N, Own] : llvm::zip(Out.All, Uses)) {
      StringRef Text = N.Key.text();
      N.Mapped = Map ? Map->variable(Text) : nullptr;
      if (N.Is == Name::Data)
        continue;
      N.IsConstant = Own.Writes == 1 && Own.FirstWrites == 1;
      bool IsSettable =
          Own.IsSettable || (N.Mapped && VariableMeaning::has(N.Mapped->Set));
      // In SCXML with ECMAScript, assigning what is not declared is an error.
      bool IsKept = Own.Writes && (Own.IsDeclared || !Chart.IsScript ||
                                   Chart.Rules == Statechart::Semantics::Uml);
      N.IsAssignable = IsKept;
      StringRef Last = Text.substr(Text.rfind('.') + 1);
      if (IsKept && !(N.IsConstant && IsSettable))
        N.Is = Name::Variable;
      else if (Own.IsParameter)
        N.Is = Name::Data;
      else if (!Chart.IsScript && !Own.IsComputedWith && !N.Mapped &&
               Last.upper() == Last && llvm::any_of(Last, llvm::isUpper))
        N.Is = Name::Literal;
      if (N.Is == Name::Variable)
        N.Slot = Out.NumSlots++;
      else if (N.Is == Name::Literal)
        N.Holds = Name::String;
    }
  }

  /// Has tests try an empty value of its type, or else null.
  static void allowEmpty(Name &N) {
    Datum Empty = N.Holds == Name::Integer  ? Datum::integer(0)
                  : N.Holds == Name::String ? Datum::string("")
                                            : Datum::Null;
    N.Comparands.push_back(leaf(Op::Literal, Empty));
    if (Empty == Datum::Null)
      N.Holds = Name::Mixed;
  }

  void shareTypes() {
    std::vector<Name> &All = Out.All;
    for (uint32_t N = 0; N < All.size(); ++N)
      require(Classes.findLeader(N), All[N].Holds);
    std::vector<Digraph::Edge> Flows;
    std::vector<uint32_t> Relevant;
    for (uint32_t N = 0; N < All.size(); ++N) {
      All[N].Holds = All[Classes.findLeader(N)].Holds;
      All[N].Family = Families.findLeader(N);
      for (uint32_t From : Uses[N].Sources)
        Flows.emplace_back(N, From);
      if (All[N].IsRelevant)
        Relevant.push_back(N);
    }
    for (auto [N, Own] : llvm::zip(All, Uses))
      if (Own.MayBeEmpty)
        allowEmpty(N);
    Digraph Sources(All.size(), Flows), Sinks = Sources.reversed();
    for (llvm::BitVector Matter = findReachable(Sources, Relevant);
         uint32_t N : Matter.set_bits())
      All[N].IsRelevant = true;
    for (uint32_t N = 0; N < All.size(); ++N) {
      if (Sinks[N].empty() || All[N].Is == Name::Literal)
        continue;
      for (llvm::BitVector Reached = findReachable(Sinks, N);
           uint32_t To : Reached.set_bits())
        if (To != N && All[N].Is != Name::Variable)
          llvm::append_range(All[N].Comparands, All[To].Comparands);
    }
  }

  /// Whether it may divide by zero, which is a fault that runs can meet.
  static bool divides(const ExprRef &E) {
    return contains(E, [](const Expression &Part) {
      return (Part.Kind == Op::Divide || Part.Kind == Op::Modulo) &&
             (Part.Operands[1]->Kind != Op::Literal ||
              Part.Operands[1]->Value == Datum::integer(0));
    });
  }

  /// The name that \p S only assigns, or NoIndex if it does anything else.
  uint32_t assigneeOf(const Statement *S) {
    if (!S || (S->Kind != Statement::Assign && S->Kind != Statement::Declare) ||
        divides(S->Value) || !rootOf(*S->Target))
      return NoIndex;
    return nameOf(*rootOf(*S->Target));
  }

  void findSteering() {
    // Two more nodes: the course of a run, and the data of the chart's events.
    const uint32_t Course = Out.All.size(), Payload = Course + 1;
    std::vector<Digraph::Edge> Needs;
    auto Depend = [&](uint32_t N, const ExprRef &E) {
      forEachName(E, [&](uint32_t On) { Needs.emplace_back(N, On); });
      if (E && E->Kind == Op::Name && E->Value.text() == "_event")
        Needs.emplace_back(N, Payload);
    };
    forEachCondition([&](const ExprRef &E) { Depend(Course, E); });
    for (const Statechart::Vertex &V : Chart.Vertices)
      Depend(Payload, V.Background ? V.Background->Data : nullptr);
    for (uint32_t N = 0; N < Course; ++N)
      if (Out.All[N].Is == Name::Data)
        Needs.emplace_back(N, Payload);
    // For each `if` that is open, its conditions so far.
    std::vector<SmallVector<ExprRef, 2>> Open;
    Chart.forEachAction([&](const Statechart::Action &A, Loc /*Where*/) {
      using Kind = Statechart::Action::Kind;
      const Statement *S = A.Does.get();
      if (A.What == Kind::If)
        Open.emplace_back();
      else if (A.What == Kind::EndIf && !Open.empty())
        Open.pop_back();
      if (S && S->Kind == Statement::Test && !Open.empty()) {
        Open.back().push_back(S->Value);
        if (!divides(S->Value))
          return;
      }
      if (!S && A.What != Kind::Raise && A.What != Kind::Post)
        return;
      uint32_t N = std::min(assigneeOf(S), Course);
      for (ArrayRef<ExprRef> Conditions : Open)
        for (const ExprRef &E : Conditions)
          Depend(N, E);
      if (S && (S->Kind != Statement::Log || divides(S->Value)))
        for (const ExprRef &E : S->expressions())
          Depend(E == S->Data ? Payload : N, E);
    });
    llvm::BitVector Steering = findReachable({Payload + 1, Needs}, Course);
    for (auto [N, Own] : llvm::enumerate(Out.All))
      Own.Steers = Own.IsRelevant && Steering[N];
    Out.HasIdle = llvm::any_of(Out.All, std::mem_fn(&Name::isIdle));
  }

  void noteOtherUses(const ExprRef &E, bool IsDirect = false) {
    rewrite(E, [&](const ExprRef &Part) -> ExprRef {
      bool IsPlain =
          Part->isComparison() && Part->Operands[1]->Kind == Op::Literal;
      const Name *Own = Out.find(IsPlain ? *Part->Operands[0] : *Part);
      if (!Own)
        return nullptr;
      Name &N = Out.All[Own - Out.All.data()];
      N.IsOnlyCompared &= IsPlain && N.Holds != Name::Mixed &&
                          (N.Holds != Name::String || Part->Kind < Op::Less);
      N.IsReadAtOnce &= IsDirect;
      ++N.NumUses;
      if (IsPlain)
        N.Tests.push_back(Part);
      return Part;
    });
  }

  const Statechart &Chart;
  const Mapping *Map;
  Names &Out;
  std::vector<Use> Uses;
  llvm::IntEqClasses Classes, Families;
};

Names::Names(const Statechart &Chart, const Mapping *Map) {
  Survey(Chart, Map, *this).run();
}
