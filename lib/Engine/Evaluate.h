// Wright's expressions, as in indices, guards, ranges and types.

#ifndef WRIGHT_LIB_ENGINE_EVALUATE_H
#define WRIGHT_LIB_ENGINE_EVALUATE_H

#include "Engine/Values.h"
#include "wright/IR/Process.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

/// The most values that one range or type may hold.
inline constexpr int64_t MaxRangeSize = 1'000'000;

// Each returns nothing after reporting a fault, such as a division by zero. An
// unresolved name was reported earlier, and fails silently.

/// Applies the operator of \p E. A remainder has the sign of the divisor, so
/// `(i - 1) % n` wraps around.
std::optional<int64_t> applyOperator(const Expr &E, int64_t Left, int64_t Right,
                                     Diagnostics &Diags);
/// The integers from \p Low to \p High.
std::optional<std::vector<int64_t>> expandRange(int64_t Low, int64_t High,
                                                Loc Where, Diagnostics &Diags);
/// Whether \p E reads only the first \p NumSlots variables.
bool isFixedBy(const Expr &E, size_t NumSlots);

class Calculator {
public:
  using Slots = ArrayRef<int64_t>;
  using List = std::vector<int64_t>;

  Calculator(ValueTable &Values, Diagnostics &Diags)
      : Values(Values), Diags(Diags) {}

  std::optional<int64_t> evaluate(const Expr &E, Slots Env);
  /// The same where only an integer or a truth value will do.
  std::optional<int64_t> number(const Expr &E, Slots Env);
  /// The segment with its indices evaluated, as in "Out[2]".
  std::optional<std::string> evaluate(const Segment &S, Slots Env);
  /// The values of a range, a set or a type.
  std::optional<List> domain(const Expr &E, Slots Env);

  /// Whether \p Value, given at \p Use for \p Holder, is of the type.
  bool checkType(int64_t Value, const Expr &Type, Slots Env, Loc Use,
                 StringRef What, Identifier Holder);
  /// Whether an argument, given at \p Use, lies within its parameter's range.
  bool checkBound(const Bound &B, Slots Env, Loc Use);
  /// A value of the type Bool is spelled `true` or `false`.
  std::string spell(int64_t Value, const Expr &Type) const;

  ValueTable &Values;

private:
  std::optional<int64_t> expect(const Expr &E, Slots Env,
                                ValueTable::Form Kind);
  std::optional<int64_t> complain(const Expr &E, StringRef Wanted,
                                  int64_t Found);
  /// The items of a set or a sequence.
  std::optional<ArrayRef<int64_t>> itemsOf(const Expr &E, Slots Env);
  std::optional<List> evaluateAll(ArrayRef<Expr> Exprs, Slots Env);
  std::optional<bool> contains(const Expr &Type, int64_t Value, Slots Env);
  std::optional<List> enumerate(const Expr &Type, Slots Env);
  std::optional<int64_t> compound(const Expr &E, Slots Env);
  std::optional<int64_t> combineSets(const Expr &E, int64_t Left, Slots Env);
  std::optional<int64_t> applyFunction(const Expr &E, Slots Env);
  std::optional<int64_t> quantify(const Expr &E, Slots Env);

  Diagnostics &Diags;
  /// The rounds of quantifiers so far.
  uint64_t Rounds = 0;
};

} // namespace wright

#endif
