// Evaluates expressions. What is not known stays so until a condition needs it.

#include "wright/IR/Expression.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::data;

std::optional<int64_t> data::calculate(Op Kind, int64_t Left, int64_t Right) {
  int64_t Result = 0;
  switch (Kind) {
  case Op::Add:
    return __builtin_add_overflow(Left, Right, &Result) ? std::nullopt
                                                        : std::optional(Result);
  case Op::Subtract:
    return __builtin_sub_overflow(Left, Right, &Result) ? std::nullopt
                                                        : std::optional(Result);
  case Op::Multiply:
    return __builtin_mul_overflow(Left, Right, &Result) ? std::nullopt
                                                        : std::optional(Result);
  case Op::Divide:
  case Op::Modulo:
    if (Right == 0 || (Left == INT64_MIN && Right == -1))
      return std::nullopt;
    return Kind == Op::Divide ? Left / Right : Left % Right;
  case Op::Equal:
  case Op::Same:
    return Left == Right;
  case Op::Unequal:
  case Op::NotSame:
    return Left != Right;
  case Op::Less:
    return Left < Right;
  case Op::LessEqual:
    return Left <= Right;
  case Op::Greater:
    return Left > Right;
  default:
    assert(Kind == Op::GreaterEqual && "no operator on integers");
    return Left >= Right;
  }
}

static std::optional<int64_t> asNumber(Datum D) {
  if (int64_t Number = 0; D.kind() == Datum::String)
    return D.text().trim().empty() || !D.text().trim().getAsInteger(10, Number)
               ? std::optional(Number)
               : std::nullopt;
  return D.kind() >= Datum::Null && D.kind() <= Datum::Integer
             ? std::optional(D.number())
             : std::nullopt;
}

static std::string asText(Datum D) {
  return D.kind() == Datum::String ? D.text().str() : D.spell();
}

static bool isScalar(Datum D) { return D.kind() <= Datum::String; }

static bool mayBeNumber(StringRef Text) {
  Text = Text.ltrim().ltrim("+-.");
  return !Text.empty() && llvm::isDigit(Text.front());
}

/// Whether \p D, or anything within it, is not known.
static bool holdsUnknown(Datum D) {
  return !D.isKnown() || llvm::any_of(D.items(), holdsUnknown) ||
         llvm::any_of(llvm::make_second_range(D.members()), holdsUnknown);
}

static Datum areEqual(Datum Left, Datum Right, bool IsStrict) {
  if (Left.kind() == Right.kind() &&
      (holdsUnknown(Left) || holdsUnknown(Right)))
    return Datum::Unknown;
  // Objects are values here, so one equals itself, but two with the same
  // content may be two in ECMAScript; that is taken as equal.
  if (Left.kind() == Right.kind() || IsStrict)
    return Datum::boolean(Left == Right);
  if (Left.kind() <= Datum::Null || Right.kind() <= Datum::Null)
    return Datum::boolean(Left.kind() <= Datum::Null &&
                          Right.kind() <= Datum::Null);
  if (!isScalar(Left) || !isScalar(Right))
    return Datum::Unknown;
  // "1.0" and "0x1" are numbers too, of which only the plain form is read.
  std::optional<int64_t> A = asNumber(Left), B = asNumber(Right);
  if ((!A || !B) && mayBeNumber((A ? Right : Left).text()))
    return Datum::Unknown;
  return Datum::boolean(A == B);
}

static Datum applyBinary(Op Kind, Datum Left, Datum Right, Scope &In) {
  constexpr int64_t MostExact = int64_t(1) << 53;
  constexpr size_t LongestString = 1 << 16;
  if (Left.kind() == Datum::Unknown || Right.kind() == Datum::Unknown)
    return Datum::Unknown;
  if (Left.isTerm() || Right.isTerm())
    return In.combine(Kind, Left, Right);
  if (Kind <= Op::NotSame) {
    Datum Equal = areEqual(Left, Right, Kind >= Op::Same);
    bool IsNegated = Kind == Op::Unequal || Kind == Op::NotSame;
    return Equal.isKnown() ? Datum::boolean(Equal.number() != IsNegated)
                           : Equal;
  }
  bool IsComparison = Kind <= Op::GreaterEqual;
  if (!isScalar(Left) || !isScalar(Right))
    return Datum::Unknown;
  if (IsComparison && Left.kind() == Datum::String &&
      Right.kind() == Datum::String)
    return In.IsScript ? Datum::boolean(*calculate(
                             Kind, Left.text().compare(Right.text()), 0))
                       : Datum::Unknown;
  if (Kind == Op::Add &&
      (Left.kind() == Datum::String || Right.kind() == Datum::String)) {
    std::string Both = asText(Left) + asText(Right);
    return Both.size() > LongestString ? Datum::Unknown : Datum::string(Both);
  }
  std::optional<int64_t> A = asNumber(Left), B = asNumber(Right);
  if (!A || !B)
    return IsComparison && (Left == Datum() || Right == Datum())
               ? Datum::boolean(false)
               : Datum::Unknown;
  std::optional<int64_t> Result = calculate(Kind, *A, *B);
  if (!Result || (In.IsScript && (*Result > MostExact || *Result < -MostExact ||
                                  (Kind == Op::Divide && *A % *B))))
    return Datum::Unknown;
  return IsComparison ? Datum::boolean(*Result) : Datum::integer(*Result);
}

static Datum applyToContainer(Op Kind, Datum Whole, ArrayRef<Datum> Arguments,
                              Scope &In) {
  constexpr size_t LongestList = 1 << 12;
  if (!Whole.isKnown() ||
      llvm::any_of(Arguments, [](Datum D) { return !D.isKnown(); }))
    return Datum::Unknown;
  In.HasFailed |= In.IsScript && Whole.kind() <= Datum::Null;
  bool IsList = Whole.kind() == Datum::List,
       IsText = Whole.kind() == Datum::String;
  if (Kind == Op::Length && (IsList || (IsText && llvm::isASCII(Whole.text()))))
    return Datum::integer(IsList ? Whole.items().size() : Whole.text().size());
  if (Kind == Op::Contains && IsList) {
    bool IsThere = llvm::is_contained(Whole.items(), Arguments[0]);
    return holdsUnknown(IsThere ? Arguments[0] : Whole)
               ? Datum(Datum::Unknown)
               : Datum::boolean(IsThere);
  }
  if (Kind == Op::Contains && IsText && Arguments[0].kind() == Datum::String)
    return Datum::boolean(Whole.text().contains(Arguments[0].text()));
  if ((Kind == Op::Has || Kind == Op::Index) && Whole.kind() == Datum::Object) {
    // Every key is a string.
    std::optional<Datum> Member =
        Whole.find(Datum::string(asText(Arguments[0])));
    return Kind == Op::Has ? Datum::boolean(Member.has_value())
                           : Member.value_or(Datum());
  }
  if (Kind == Op::Index && IsList && Arguments[0].kind() == Datum::Integer)
    return uint64_t(Arguments[0].number()) < Whole.items().size()
               ? Whole.items()[Arguments[0].number()]
           : In.IsScript ? Datum()
                         : Datum::Unknown;
  if (Kind != Op::Concat || !IsList)
    return Datum::Unknown;
  std::vector<Datum> Items = Whole.items();
  for (const Datum &More : Arguments)
    llvm::append_range(Items, More.kind() == Datum::List ? More.items()
                                                         : ArrayRef(More));
  return Items.size() > LongestList ? Datum::Unknown : Datum::list(Items);
}

static bool isTrue(Datum D) {
  return D.kind() == Datum::String ? !D.text().empty()
                                   : D.kind() >= Datum::List || D.number() != 0;
}

/// The value of \p E, which is made a boolean if it is not known.
static Datum settle(const Expression &E, Scope &In) {
  Datum D = evaluate(E, In);
  if (D.isKnown() || In.HasFailed)
    return D.isKnown() ? D : Datum::boolean(false);
  if (E.isLogical())
    return Datum::boolean(holds(E, In));
  return Datum::boolean(In.decide(E, D));
}

bool data::holds(const Expression &E, Scope &In) {
  if (E.Kind == Op::Not)
    return !holds(*E.Operands[0], In);
  if (E.Kind == Op::And || E.Kind == Op::Or)
    return holds(*E.Operands[0], In) == (E.Kind == Op::And)
               ? holds(*E.Operands[1], In)
               : E.Kind == Op::Or;
  return isTrue(settle(E, In));
}

Datum data::evaluate(const Expression &E, Scope &In) {
  static constexpr StringRef Types[] = {
      "undefined", "object", "boolean", "number", "string", "object", "object"};
  switch (E.Kind) {
  case Op::Literal:
    return E.Value;
  case Op::Name:
  case Op::Field:
  case Op::InState:
    return In.read(E);
  case Op::Invalid:
    In.HasFailed = true;
    return {};
  case Op::Opaque:
    return Datum::Unknown;
  case Op::Not:
    return Datum::boolean(holds(E, In));
  case Op::And:
  case Op::Or: {
    Datum Left = evaluate(*E.Operands[0], In);
    bool IsTrue = Left.isKnown() ? isTrue(Left) : holds(*E.Operands[0], In);
    if (IsTrue == (E.Kind == Op::And))
      return evaluate(*E.Operands[1], In);
    return Left.kind() == Datum::BooleanTerm ? Datum::boolean(IsTrue) : Left;
  }
  case Op::Choose:
    return evaluate(*E.Operands[holds(*E.Operands[0], In) ? 1 : 2], In);
  default:
    break;
  }
  SmallVector<Datum, 2> Values;
  for (const ExprRef &Part : E.Operands)
    Values.push_back(evaluate(*Part, In));
  switch (E.Kind) {
  case Op::Negate:
    return applyBinary(Op::Subtract, Datum::integer(0), Values[0], In);
  case Op::TypeOf:
    return Values[0].isKnown() ? Datum::string(Types[Values[0].kind()])
                               : Datum::Unknown;
  case Op::List:
  case Op::Object: {
    for (Datum &D : Values)
      D = D.isKnown() ? D : Datum::Unknown;
    SmallVector<Datum::Member> Members;
    for (auto [Name, D] : llvm::zip(E.Value.items(), Values))
      Members.emplace_back(Name, D);
    return E.Kind == Op::List ? Datum::list(Values) : Datum::object(Members);
  }
  case Op::Call:
    return call(E.Value.text(), Values, In);
  case Op::Has:
    return applyToContainer(E.Kind, Values[1], Values[0], In);
  case Op::Divide:
  case Op::Modulo:
    In.divideBy(E, Values[1]);
    [[fallthrough]];
  default:
    if (E.Kind >= Op::Index)
      return applyToContainer(E.Kind, Values[0], ArrayRef(Values).drop_front(),
                              In);
    return applyBinary(E.Kind, Values[0], Values[1], In);
  }
}
