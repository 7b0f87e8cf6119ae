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

std::optional<int64_t> wright::evaluate(const Expr &E, ArrayRef<int64_t> Env,
                                        Diagnostics &Diags) {
  if (E.Kind == Expr::Number)
    return E.Value;
  if (E.Kind == Expr::Variable)
    return Env[E.Value];
  if (E.Kind == Expr::Name)
    return std::nullopt;
  if (E.Kind >= Expr::Range && E.Kind != Expr::Member) {
    Diags.error(E.Where, "expected a number here");
    return std::nullopt;
  }

  std::optional<int64_t> Left = evaluate(E.Operands[0], Env, Diags);
  if (!Left)
    return Left;
  switch (E.Kind) {
  case Expr::Negate:
    return applyOperator(E, 0, *Left, Diags);
  case Expr::Not:
    return !*Left;
  case Expr::And:
    return *Left ? evaluate(E.Operands[1], Env, Diags) : 0;
  case Expr::Or:
    return *Left ? 1 : evaluate(E.Operands[1], Env, Diags);
  case Expr::Implies:
    return *Left ? evaluate(E.Operands[1], Env, Diags) : 1;
  case Expr::Member:
    if (auto Values = evaluateDomain(E.Operands[1], Env, Diags))
      return llvm::is_contained(*Values, *Left);
    return std::nullopt;
  default:
    std::optional<int64_t> Right = evaluate(E.Operands[1], Env, Diags);
    return Right ? applyOperator(E, *Left, *Right, Diags) : Right;
  }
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

static std::optional<std::vector<int64_t>>
evaluateAll(ArrayRef<Expr> Exprs, ArrayRef<int64_t> Env, Diagnostics &Diags) {
  std::vector<int64_t> Values;
  for (const Expr &E : Exprs) {
    std::optional<int64_t> Value = evaluate(E, Env, Diags);
    if (!Value)
      return std::nullopt;
    Values.push_back(*Value);
  }
  return Values;
}

std::optional<std::vector<int64_t>>
wright::evaluateDomain(const Expr &E, ArrayRef<int64_t> Env,
                       Diagnostics &Diags) {
  if (E.Kind != Expr::Range && E.Kind != Expr::Set) {
    Diags.error(E.Where, "expected a range, such as '1..n'");
    return std::nullopt;
  }
  auto Values = evaluateAll(E.Operands, Env, Diags);
  if (!Values)
    return Values;
  if (E.Kind == Expr::Range)
    return expandRange(Values->front(), Values->back(), E.Where, Diags);
  llvm::sort(*Values);
  Values->erase(llvm::unique(*Values), Values->end());
  return Values;
}

std::optional<std::string>
wright::evaluate(const Segment &S, ArrayRef<int64_t> Env, Diagnostics &Diags) {
  if (auto Indices = evaluateAll(S.Indices, Env, Diags))
    return withIndices(S.Name.Text, *Indices);
  return std::nullopt;
}

bool wright::checkBound(const Bound &B, ArrayRef<int64_t> Env, Loc Use,
                        Diagnostics &Diags) {
  std::optional<int64_t> Low = evaluate(B.Low, Env, Diags);
  std::optional<int64_t> High =
      B.High ? evaluate(*B.High, Env, Diags) : INT64_MAX;
  if (!Low || !High)
    return false;
  if (*Low <= Env[B.Slot] && Env[B.Slot] <= *High)
    return true;
  Diags
      .error(Use, "{} is outside the range {}..{} of parameter '{}'",
             Env[B.Slot], *Low, B.High ? std::to_string(*High) : "",
             B.Parameter.Text)
      .note(B.Parameter.Where, "'{}' is declared here", B.Parameter.Text);
  return false;
}

std::string wright::withIndices(StringRef Name, ArrayRef<int64_t> Indices) {
  std::string Text = Name.str();
  for (const int64_t &Index : Indices)
    Text += (&Index == Indices.data() ? '[' : ',') + std::to_string(Index);
  return Indices.empty() ? Text : Text + ']';
}
