// The linear program over known cycles.

#ifndef WRIGHT_LIB_ORDERING_RELAXATION_H
#define WRIGHT_LIB_ORDERING_RELAXATION_H

#include "Separation.h"
#include "Solver/Clp.h"

namespace wright::order {

/// A remedy that a branch has settled.
struct Fixing {
  uint32_t Remedy;
  bool Chosen;
};

/// Minimises the cost of fractional remedies subject to a changing set of
/// rows, with CLP's dual simplex. A remedy gets a column only once a row names
/// it. Rows that stay slack are set aside until they are broken again.
class Relaxation {
public:
  enum class Status : uint8_t { Solved, Infeasible, Stopped };

  Relaxation(const CutProblem &Problem, Budget &Work);

  void add(std::vector<Row> NewRows);
  /// Takes out of the reserve the rows that the current point breaks.
  std::vector<Row> takeBrokenRows();
  /// Moves to the reserve the rows that have been slack for a while.
  void retireSlackRows();
  /// Frees all remedies but \p Fixings and those settled for good.
  void restrictTo(ArrayRef<Fixing> Fixings);
  void fixForGood(Fixing F);

  Status solve();
  /// Estimates the cost under one more fixing from a few pivots, leaving the
  /// point and the basis as they were.
  double probe(Fixing F);

  const Point &point() const { return X; }
  ArrayRef<Row> rows() const { return Rows; }
  /// A lower bound worked out from the duals alone, so that it holds whatever
  /// the solver's tolerances and even if it was stopped.
  double bound() const { return Bound; }
  /// The free remedies whose other value would raise bound() above \p Most.
  std::vector<Fixing> impliedFixings(double Most) const;

private:
  int columnFor(uint32_t R);
  void addPendingColumns();
  int pivot(int MaxPivots);
  void readSolution();

  const CutProblem &P;
  Budget &Work;
  LinearProgram Lp;
  std::vector<Row> Rows, Reserve;
  std::vector<uint32_t> Idle, RemedyOf;
  std::vector<int> ColumnOf;
  std::vector<uint8_t> Settled;
  std::vector<Fixing> Current;
  std::vector<double> ReducedCost;
  Point X;
  double Bound = 0;
};

} // namespace wright::order

#endif
