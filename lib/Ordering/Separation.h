// Inequalities that a relaxation breaks.

#ifndef WRIGHT_LIB_ORDERING_SEPARATION_H
#define WRIGHT_LIB_ORDERING_SEPARATION_H

#include "CutGraph.h"

namespace wright::order {

/// Values closer than this to a whole number count as that number.
inline constexpr double Epsilon = 1e-6;

/// A value between 0 and 1 for each remedy.
using Point = std::vector<double>;

inline bool isFractional(double X) { return X > Epsilon && X < 1 - Epsilon; }

/// The inequality: the sum of the terms is at least `Least`.
struct Row {
  struct Term {
    uint32_t Remedy;
    int32_t Factor;
    auto operator<=>(const Term &) const = default;
  };
  /// Sorted by remedy.
  std::vector<Term> Terms;
  int32_t Least = 1;

  auto operator<=>(const Row &) const = default;
  /// Negative where \p X breaks the inequality.
  double slack(const Point &X) const {
    double Sum = -Least;
    for (Term T : Terms)
      Sum += T.Factor * X[T.Remedy];
    return Sum;
  }
};

/// Rows for short cycles whose remedies sum to less than 1 at \p X. For a whole
/// \p X the result is empty only if no cycle is left, or \p Work is exhausted.
std::vector<Row> findCycleRows(const CutGraph &G, const Point &X, Budget &Work);

/// Chvatal-Gomory cuts that \p X breaks: half the sum of some of \p Rows,
/// rounded up. They hold for every whole point that satisfies \p Rows. Found
/// by Gaussian elimination modulo 2 over the fractional remedies.
std::vector<Row> findParityRows(ArrayRef<Row> Rows, const Point &X,
                                Budget &Work);

} // namespace wright::order

#endif
