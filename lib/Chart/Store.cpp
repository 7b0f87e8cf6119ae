// A name that is open is tried with the values on both sides of whatever it is
// compared with. A solver finds those that this misses.

#include "Store.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace wright;
using namespace wright::chart;
using namespace wright::data;

void Store::reset() {
  ReadData = ReadGiven = ReadFirst = {};
  NumOpenReads = NumAssumed = NumChosen = 0;
  HasFailed = HasVaried = false;
  Faults.clear();
}

Datum Store::glance(const Expression &E) {
  llvm::SaveAndRestore Peeking(IsPeeking, true);
  llvm::SaveAndRestore Assumed(NumAssumed, 0U);
  bool HadFailed = HasFailed;
  Datum Value = evaluate(E, *this);
  HasFailed = NumAssumed ? HadFailed : HasFailed;
  return NumAssumed ? Datum::Unknown : Value;
}

Datum Store::peek(const Expression &E) {
  llvm::SaveAndRestore Failed(HasFailed, false);
  Datum Value = glance(E);
  return HasFailed ? Datum::Unknown : Value;
}

std::optional<bool> Store::peekTruth(const Expression &Condition) {
  llvm::SaveAndRestore Peeking(IsPeeking, true), Failed(HasFailed, false);
  llvm::SaveAndRestore Assumed(NumAssumed, 0U);
  bool Holds = holds(Condition, *this);
  return NumAssumed || HasFailed ? std::nullopt : std::optional(Holds);
}

bool Store::isPrivate(const Expression &E) {
  if (auto Known = IsPrivate.find(&E); Known != IsPrivate.end())
    return Known->second;
  const Name *Own = Tree.Variables.find(E);
  const bool Is =
      Own ? (Own->Is == Name::Input || Own->Is == Name::Data) &&
                Own->NumUses == 1
          : (E.Kind == Op::Literal || E.isLogical() || E.isComparison()) &&
                llvm::all_of(E.Operands, [&](const ExprRef &Part) {
                  return isPrivate(*Part);
                });
  return IsPrivate[&E] = Is;
}

bool Store::test(const Expression &Condition) {
  if (How.Kind != Stepping::Concrete || How.Probes || !Condition.isLogical())
    return holds(Condition, *this);
  const size_t Mark = Answers.mark();
  bool Holds = test(*Condition.Operands[0]);
  if (Condition.Kind == Op::Not)
    return !Holds;
  if (Holds == (Condition.Kind == Op::And))
    Holds = test(*Condition.Operands[1]);
  if (Answers.mark() > Mark && !HasFailed && isPrivate(Condition) &&
      Answers.isRepeated(Mark, Condition, Holds))
    Answers.reject();
  return Holds;
}

void Store::initialize() {
  Now.Values.resize(Tree.Variables.NumSlots);
  for (const Name &Own : Tree.Variables.all())
    if (Own.Is == Name::Variable)
      Now.Values[Own.Slot] =
          Tree.Chart.BindsLate ? Datum()
                               : Now.Given.find(Own.Key).value_or(Datum::Unset);
}

/// What the guards of the active states, and of those next to them, compare
/// \p Open with.
std::vector<ExprRef> Store::comparandsNear(const Name &Open) const {
  std::vector<ExprRef> Near;
  auto IsOpen = [&](const Expression &E) {
    return Tree.Variables.find(E) == &Open;
  };
  auto Gather = [&](const ExprRef &Guard) {
    contains(Guard, [&](const Expression &E) {
      for (size_t Side = 0; E.isComparison() && Side < 2; ++Side)
        if (contains(E.Operands[Side], IsOpen))
          Near.push_back(E.Operands[1 - Side]);
      return false;
    });
  };
  Gather(ExprRef(ExprRef(), Foreign));
  llvm::SmallSetVector<NodeId, 8> Nodes(Now.Active.begin(), Now.Active.end());
  const bool IsForOneEvent = Open.IsReadAtOnce && Open.Is != Name::Variable &&
                             Now.Current.Event != NoIndex;
  for (size_t I = 0; I < Nodes.size(); ++I) {
    for (Offer O : I >= Now.Active.size() ? Tree.offers(Nodes[I], Tau)
                   : IsForOneEvent ? Tree.offers(Nodes[I], Now.Current.Event)
                                   : Tree.offers(Nodes[I])) {
      const Move &M = Tree.Moves[O.Move];
      Nodes.insert(M.Targets.begin(), M.Targets.end());
      Gather(M.Text->Test);
    }
  }
  return Near;
}

SmallVector<Datum, 8> Store::candidatesFor(const Name &Open) {
  constexpr size_t Few = Name::FewComparands;
  if (Open.Mapped && !Open.Mapped->Values.empty())
    return llvm::to_vector<8>(Open.Mapped->Values);
  auto [Low, High] = Open.Mapped && Open.Mapped->Range
                         ? *Open.Mapped->Range
                         : std::pair(INT64_MIN + 1, INT64_MAX - 1);
  bool HasRange = Open.Mapped && Open.Mapped->Range;
  // Of many values, those come first that matter here.
  std::vector<ExprRef> Near;
  if (Open.Comparands.size() > Few) {
    HasSampled |= !Open.IsReadAtOnce || Open.Is == Name::Variable;
    Near = comparandsNear(Open);
    if (Near.empty() || !Open.IsOnlyCompared)
      llvm::append_range(Near, ArrayRef(Open.Comparands).take_front(Few));
  }
  SmallVector<Datum, 8> Values;
  auto Add = [&](Datum D) {
    if (!llvm::is_contained(Values, D) &&
        (D.kind() != Datum::Integer ||
         (Low <= D.number() && D.number() <= High)))
      Values.push_back(D);
  };
  bool IsInteger = HasRange || Open.Holds == Name::Integer ||
                   (Open.Holds == Name::Unused &&
                    (!Open.Comparands.empty() || !Open.IsRelevant));
  bool IsString = Open.Holds == Name::String;
  if (IsInteger)
    Add(Datum::integer(
        std::clamp<int64_t>(Open.Is != Name::Variable, Low, High)));
  for (const ExprRef &Other : Near.empty() ? Open.Comparands : Near) {
    Datum D = peek(*Other);
    IsString |= D.kind() == Datum::String;
    if (D.isKnown() && D != Datum())
      Add(D);
    for (int64_t Step : {1, -1})
      if (std::optional<int64_t> Next = calculate(Op::Add, D.number(), Step);
          Next && D.kind() == Datum::Integer)
        Add(Datum::integer(*Next));
  }
  if (IsInteger && Open.IsRelevant)
    for (int64_t Usual : {int64_t(0), HasRange ? Low : 1, HasRange ? High : 1})
      Add(Datum::integer(Usual));
  // An enumeration has no values but its literals, unless only one is named.
  if (IsString &&
      (Values.size() < 2 || llvm::any_of(Open.Comparands, [](const ExprRef &E) {
         return E->Kind == Op::Literal;
       })))
    Add(Datum::string("other"));
  if (!IsInteger && !IsString) {
    Add(Datum::boolean(true));
    Add(Datum::boolean(false));
  }
  return Values;
}

uint32_t Store::classOf(const Name &Open, Datum Value) {
  auto [Entry, IsNew] = ClassOfValue.try_emplace({&Open, Value});
  if (IsNew) {
    std::string Truths;
    for (const ExprRef &Test : Open.Tests)
      Truths += char(
          peek({Test->Kind, {}, {leaf(Op::Literal, Value), Test->Operands[1]}})
              .number());
    Entry->second = Classes.intern(Truths);
  }
  return Entry->second;
}

/// The values of many names would multiply. So past the first few names, each
/// gets one value for each way in which its comparisons can fall, and one at a
/// time gets the others, which only a boundary tells from those.
Datum Store::choose(const Name &Open) {
  constexpr unsigned FewNames = 4;
  const SmallVector<Datum, 8> Options = candidatesFor(Open);
  if (NumChosen++ < FewNames || !Open.IsOnlyCompared ||
      Open.Is == Name::Variable)
    return Options[Answers.decide(Options.size())];
  llvm::SmallDenseSet<uint32_t, 8> Seen;
  SmallVector<Datum, 8> Plain;
  for (Datum Value : Options)
    if (Seen.insert(classOf(Open, Value)).second)
      Plain.push_back(Value);
  if (HasVaried || !How.Probes)
    return Plain[Answers.decide(Plain.size())];
  const Datum Value = Options[Answers.decide(Options.size())];
  HasVaried = !llvm::is_contained(Plain, Value);
  return Value;
}

/// The value of something that a test gives, which \p Known keeps for the step.
Datum Store::readOpen(const Name &Open, Datum Key, Datum &Known, Datum &Read) {
  std::optional<Datum> Value = Known.find(Key);
  if (IsPeeking)
    return Value.value_or(Datum::Unknown);
  ++NumOpenReads;
  if (!Value && Solver)
    return Solver->termFor(Open);
  // Conditions on a list or an object that is open are asked as they stand.
  if (!Value && How.Kind == Stepping::Concrete &&
      (!Open.HasParts || (Open.Mapped && !Open.Mapped->Values.empty()))) {
    bool IsTruth = Open.Holds == Name::Boolean ||
                   (Open.Holds == Name::Unused && Open.Comparands.empty() &&
                    Open.IsRelevant);
    HasSampled |= !IsTruth && !Open.IsOnlyCompared &&
                  (!Open.Mapped || Open.Mapped->Values.empty());
    Known = Known.with(Key, *(Value = choose(Open)));
  }
  if (Value)
    Read = Read.with(Key, *Value);
  return Value.value_or(Datum::Unknown);
}

Datum Store::readSystem(StringRef Key) const {
  if (Key == "_event")
    return Now.Current.Fields == Datum()
               ? Datum()
               : Now.Current.Fields.with(Datum::string("data"),
                                         Now.Current.Data.isKnown()
                                             ? Now.Current.Data
                                             : Datum::Unknown);
  if (Key == "_ioprocessors")
    return Datum().with(
        Datum::string(ScxmlProcessor),
        Datum().with(Datum::string("location"), Datum::string(OwnAddress)));
  return Key == "_name"        ? Datum::string(Tree.Chart.name())
         : Key == "_sessionid" ? Datum::string("session")
                               : Datum::Unknown;
}

Datum Store::read(const Expression &Leaf) {
  if (Leaf.Kind == Op::InState) {
    NodeId State = Tree.stateNamed(Leaf.Value.text());
    return Datum::boolean(State != NoIndex && Now.isActive(State));
  }
  const Name *Own = Tree.Variables.find(Leaf);
  if (!Own)
    return readSystem(Leaf.Value.text());
  if (Own->Is == Name::Literal)
    return Own->asLiteral();
  if (Own->Is == Name::Variable) {
    Datum &Value = Now.Values[Own->Slot];
    if (Datum None; Value.kind() == Datum::Unset && !IsPeeking)
      Value = readOpen(*Own, Own->Key, None, ReadFirst);
    return Value.kind() == Datum::Unset ? Datum::Unknown : Value;
  }
  if (Own->Is == Name::Input)
    return readOpen(*Own, Own->Key, Now.Given, ReadGiven);
  Datum Payload = Now.Current.Data;
  bool IsWhole = Leaf.Kind == Op::Field && Own->Key.text() == "data";
  if (Payload.kind() == Datum::Unset ||
      (Leaf.Kind == Op::Name && !Payload.find(Own->Key)))
    return readOpen(*Own, Own->Key, Now.Data, ReadData);
  HasFailed |= !IsWhole && Payload.kind() <= Datum::Null;
  return IsWhole || !Payload.isKnown()
             ? Payload
             : Payload.find(Own->Key).value_or(Datum());
}

/// The name by which a test gives \p Condition, and whether that is its
/// opposite.
static std::pair<Datum, bool> keyOf(const Expression &Condition) {
  if (Condition.Kind != Op::Unequal && Condition.Kind != Op::NotSame)
    return {Datum::string(print(Condition)), false};
  return {
      Datum::string(print({Condition.Kind == Op::Unequal ? Op::Equal : Op::Same,
                           {},
                           Condition.Operands})),
      true};
}

bool Store::decide(const Expression &Condition, Datum Value) {
  if (IsPeeking) {
    auto [Key, IsOpposite] = keyOf(Condition);
    std::optional<Datum> Answer = Now.Given.find(Key);
    NumAssumed += !Answer;
    return Answer && (Answer->number() != 0) != IsOpposite;
  }
  ++NumOpenReads;
  if (Value.isTerm()) {
    bool Holds = Answers.decide(2) == 0;
    Solver->assume(Value, Holds);
    return Holds;
  }
  auto [Key, IsOpposite] = keyOf(Condition);
  std::optional<Datum> Answer = Now.Given.find(Key);
  if (!Answer) {
    NumAssumed += How.Kind != Stepping::Concrete;
    Now.Given = Now.Given.with(
        Key,
        *(Answer = Datum::boolean((Answers.decide(2) == 0) != IsOpposite)));
  }
  ReadGiven = ReadGiven.with(Key, *Answer);
  return (Answer->number() != 0) != IsOpposite;
}

void Store::afterAction() {
  // A test gives one answer for a whole step, so its runs keep to that.
  if (How.Kind == Stepping::Concrete || How.Kind == Stepping::Timed ||
      Now.Given == Datum())
    return;
  SmallVector<Datum::Member> Kept;
  for (const Datum::Member &M : Now.Given.members())
    if (const Name *Own = Tree.Variables.find(M.first);
        Own && Own->Is != Name::Variable)
      Kept.push_back(M);
  Now.Given = Kept.empty() ? Datum() : Datum::object(Kept);
}

Datum Store::combine(Op Kind, Datum Left, Datum Right) {
  return Solver->combine(Kind, Left, Right);
}

void Store::divideBy(const Expression &Division, Datum Divisor) {
  if (IsPeeking)
    return;
  bool IsZero = Divisor == Datum::integer(0);
  if (!Divisor.isKnown() && How.Probes && How.Kind != Stepping::Concrete) {
    IsZero = Answers.decide(2) == 1;
    if (Divisor.isTerm())
      Solver->assume(Divisor, !IsZero);
  }
  if (IsZero)
    Faults.push_back(&Division);
}

Datum Store::takeData(ArrayRef<Datum> Parameters) {
  Datum All =
      Now.Current.Data.kind() == Datum::Unset ? Datum() : Now.Current.Data;
  for (Datum Key : Parameters) {
    Datum Value = read({Op::Name, Key});
    All = All.with(Key, Value.isKnown() ? Value : Datum::Unknown);
  }
  return All;
}

static bool hasPart(Datum Whole, Datum Part) {
  auto Has = [&](Datum Inner) { return hasPart(Inner, Part); };
  return Whole == Part || llvm::any_of(Whole.items(), Has) ||
         llvm::any_of(llvm::make_second_range(Whole.members()), Has);
}

void Store::forgetSharers(const Name &Own, Datum Part) {
  for (const Name &Other : IsScript ? Tree.Variables.all() : ArrayRef<Name>()) {
    if (Other.Family != Own.Family || &Other == &Own ||
        Other.Is != Name::Variable)
      continue;
    Datum &Value = Now.Values[Other.Slot];
    if ((Value.kind() == Datum::List || Value.kind() == Datum::Object) &&
        (!Part.isKnown() || hasPart(Value, Part)))
      Value = Datum::Unknown;
  }
}

bool Store::assign(const Expression &Target, Datum Value) {
  if (Target.Kind == Op::Index) {
    Datum Whole = evaluate(*Target.Operands[0], *this),
          Key = evaluate(*Target.Operands[1], *this);
    if (Whole.kind() <= Datum::Null)
      return false;
    if (const Expression *Root = rootOf(Target);
        const Name *Own = Root ? Tree.Variables.find(*Root) : nullptr)
      forgetSharers(*Own, Whole);
    std::vector<Datum> Items = Whole.items();
    Value = Value.isKnown() ? Value : Datum::Unknown;
    if (Key.kind() == Datum::Integer && uint64_t(Key.number()) < Items.size()) {
      Items[Key.number()] = Value;
      return assign(*Target.Operands[0], Datum::list(Items));
    }
    return assign(*Target.Operands[0],
                  Whole.kind() == Datum::Object && Key.kind() == Datum::String
                      ? Whole.with(Key, Value)
                      : Datum::Unknown);
  }
  const Name *Own =
      Target.Kind == Op::Name ? Tree.Variables.find(Target) : nullptr;
  // A constant that the mapping can set is an input, whatever it starts as.
  if (!Own || Own->Is != Name::Variable)
    return Target.Kind == Op::Opaque || (Own && Own->IsAssignable);
  // What counts for ever would leave a search no end of states.
  constexpr int64_t MostCounted = 4096;
  if (Datum Old = Now.Values[Own->Slot];
      Widens && Old.kind() == Datum::Integer &&
      Value.kind() == Datum::Integer && Value != Old &&
      (Value.number() > MostCounted || Value.number() < -MostCounted))
    Value = Datum::Unknown;
  bool IsForgotten =
      !Own->IsConstant &&
      (How.Forgets == Stepping::All ||
       (How.Forgets == Stepping::Irrelevant && !Own->IsRelevant));
  Now.Values[Own->Slot] = IsForgotten ? Datum::Unknown : Value;
  return true;
}

void Store::forget(StringRef Target) {
  for (const Name *Own : Tree.Variables.writtenBy(Target)) {
    if (std::exchange(Now.Values[Own->Slot], Datum::Unknown).kind() >=
        Datum::List)
      forgetSharers(*Own, Datum::Unknown);
  }
}
