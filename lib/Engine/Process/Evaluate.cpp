// Recursive evaluation, with each overflow reported.

#include "Engine/Evaluate.h"

using namespace wright;

std::optional<int64_t> wright::applyOperator(const Expr &E, int64_t Left,
                                             int64_t Right,
                                             Diagnostics &Diags) {
  int64_t Result = 0;
  bool Overflows = false;
  switch (E.Kind) {
  case Expr::Add:
    Overflows = __builtin_add_overflow(Left, Right, &Result);
    break;
  case Expr::Negate:
  case Expr::Subtract:
    Overflows = __builtin_sub_overflow(Left, Right, &Result);
    break;
  case Expr::Multiply:
    Overflows = __builtin_mul_overflow(Left, Right, &Result);
    break;
  case Expr::Divide:
  case Expr::Modulo: {
    if (Right == 0) {
      Diags.error(E.Where, "division by zero");
      return std::nullopt;
    }
    Overflows = Left == INT64_MIN && Right == -1;
    if (Overflows)
      break;
    bool RoundsUp = Left % Right != 0 && (Left < 0) != (Right < 0);
    Result = E.Kind == Expr::Divide ? Left / Right - RoundsUp
                                    : Left % Right + (RoundsUp ? Right : 0);
    break;
  }
  case Expr::Equal:
    return Left == Right;
  case Expr::Unequal:
    return Left != Right;
  case Expr::Less:
    return Left < Right;
  case Expr::LessEqual:
    return Left <= Right;
  case Expr::Greater:
    return Left > Right;
  default:
    return Left >= Right;
  }
  if (!Overflows)
    return Result;
  Diags.error(E.Where, "this value does not fit in 64 bits");
  return std::nullopt;
}

std::optional<std::vector<int64_t>>
wright::expandRange(int64_t Low, int64_t High, Loc Where, Diagnostics &Diags) {
  std::vector<int64_t> Values;
  if (High < Low)
    return Values;
  int64_t Span = 0;
  if (__builtin_sub_overflow(High, Low, &Span) || Span >= MaxRangeSize) {
    Diags.error(Where, "the range {}..{} is past the limit of {} values", Low,
                High, MaxRangeSize);
    return std::nullopt;
  }
  for (int64_t I = 0; I <= Span; ++I)
    Values.push_back(Low + I);
  return Values;
}

bool wright::isFixedBy(const Expr &E, size_t NumSlots) {
  return (E.Kind != Expr::Variable || size_t(E.Value) < NumSlots) &&
         llvm::all_of(E.Operands, [&](const Expr &Part) {
           return isFixedBy(Part, NumSlots);
         });
}

std::optional<int64_t> Calculator::complain(const Expr &E, StringRef Wanted,
                                            int64_t Found) {
  Diags.error(E.Where, "expected {} here, but this is {}", Wanted,
              Values.spell(Found));
  return std::nullopt;
}

static constexpr StringLiteral FormNames[] = {
    "a number", "an enumeration's literal", "a set", "a sequence"};

std::optional<int64_t> Calculator::expect(const Expr &E, Slots Env,
                                          ValueTable::Form Kind) {
  std::optional<int64_t> Value = evaluate(E, Env);
  return Value && Values.formOf(*Value) != Kind
             ? complain(E, FormNames[Kind], *Value)
             : Value;
}

std::optional<int64_t> Calculator::number(const Expr &E, Slots Env) {
  return expect(E, Env, ValueTable::Number);
}

std::optional<int64_t> Calculator::evaluate(const Expr &E, Slots Env) {
  if (E.Kind == Expr::Number)
    return E.Value;
  if (E.Kind == Expr::Variable)
    return Env[E.Value];
  if (E.Kind == Expr::Name)
    return std::nullopt;
  if (E.Kind >= Expr::Range && E.Kind != Expr::Conditional)
    return compound(E, Env);

  std::optional<int64_t> Left = evaluate(E.Operands[0], Env);
  if (!Left)
    return Left;
  ValueTable::Form Kind = Values.formOf(*Left);
  if (E.Kind == Expr::Subtract && Kind == ValueTable::Set)
    return combineSets(E, *Left, Env);
  if (Kind != ValueTable::Number && E.Kind != Expr::Equal &&
      E.Kind != Expr::Unequal)
    return complain(E.Operands[0], "a number", *Left);
  switch (E.Kind) {
  case Expr::Negate:
    return applyOperator(E, 0, *Left, Diags);
  case Expr::Not:
    return !*Left;
  case Expr::And:
    return *Left ? number(E.Operands[1], Env) : 0;
  case Expr::Or:
    return *Left ? 1 : number(E.Operands[1], Env);
  case Expr::Implies:
    return *Left ? number(E.Operands[1], Env) : 1;
  case Expr::Conditional:
    return evaluate(E.Operands[*Left ? 1 : 2], Env);
  default:
    std::optional<int64_t> Right = expect(E.Operands[1], Env, Kind);
    return Right ? applyOperator(E, *Left, *Right, Diags) : Right;
  }
}

auto Calculator::evaluateAll(ArrayRef<Expr> Exprs, Slots Env)
    -> std::optional<List> {
  List All;
  for (const Expr &E : Exprs) {
    std::optional<int64_t> Value = evaluate(E, Env);
    if (!Value)
      return std::nullopt;
    All.push_back(*Value);
  }
  return All;
}

std::optional<std::string> Calculator::evaluate(const Segment &S, Slots Env) {
  if (auto Indices = evaluateAll(S.Indices, Env))
    return Values.withIndices(S.Name.Text, *Indices);
  return std::nullopt;
}

bool Calculator::checkBound(const Bound &B, Slots Env, Loc Use) {
  int64_t Value = Env[B.Slot];
  if (B.IsType)
    return checkType(Value, B.Low, Env, Use, "parameter", B.Parameter);
  std::optional<int64_t> Low = number(B.Low, Env);
  std::optional<int64_t> High = B.High ? number(*B.High, Env) : INT64_MAX;
  if (!Low || !High)
    return false;
  if (*Low <= Value && Value <= *High)
    return true;
  Diags
      .error(Use, "{} is outside the range {}..{} of parameter '{}'",
             Values.spell(Value), *Low, B.High ? std::to_string(*High) : "",
             B.Parameter.Text)
      .note(B.Parameter.Where, "'{}' is declared here", B.Parameter.Text);
  return false;
}
