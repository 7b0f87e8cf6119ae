// Integer expressions, as in indices, guards and ranges.

#ifndef WRIGHT_LIB_ENGINE_EVALUATE_H
#define WRIGHT_LIB_ENGINE_EVALUATE_H

#include "wright/IR/Process.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

/// The most values that one range may hold.
inline constexpr int64_t MaxRangeSize = 1'000'000;

// Each returns nothing after reporting a fault, such as a division by zero. An
// unresolved name was reported earlier, and fails silently.

/// Applies the operator of \p E. A remainder has the sign of the divisor, so
/// `(i - 1) % n` wraps around.
std::optional<int64_t> applyOperator(const Expr &E, int64_t Left, int64_t Right,
                                     Diagnostics &Diags);
std::optional<int64_t> evaluate(const Expr &E, ArrayRef<int64_t> Env,
                                Diagnostics &Diags);
/// The integers from \p Low to \p High.
std::optional<std::vector<int64_t>> expandRange(int64_t Low, int64_t High,
                                                Loc Where, Diagnostics &Diags);
/// Whether \p E reads only the first \p NumSlots variables.
bool isFixedBy(const Expr &E, size_t NumSlots);
/// The values of `a..b` or of `{a, b}`.
std::optional<std::vector<int64_t>>
evaluateDomain(const Expr &E, ArrayRef<int64_t> Env, Diagnostics &Diags);
/// The segment with its indices evaluated, as in "Out[2]".
std::optional<std::string> evaluate(const Segment &S, ArrayRef<int64_t> Env,
                                    Diagnostics &Diags);

/// Whether an argument, given at \p Use, lies within its parameter's range.
bool checkBound(const Bound &B, ArrayRef<int64_t> Env, Loc Use,
                Diagnostics &Diags);

/// "Name[1,2]", or "Name" if there are no indices.
std::string withIndices(StringRef Name, ArrayRef<int64_t> Indices);

} // namespace wright

#endif
