// The actions of an SCXML chart that may fail in ways that we cannot foresee.

#ifndef WRIGHT_LIB_CHART_RISKS_H
#define WRIGHT_LIB_CHART_RISKS_H

#include "Names.h"

namespace wright::chart {

/// Code that works on the chart's data, and so may fail on the values that a
/// test brings about. Its failure would skip the rest of its block.
struct Risk {
  /// "CODE succeeds", as a script says it.
  Datum Success;
  /// If set, the code is no risk where the value of this is known.
  data::ExprRef Unless;
  /// Whether it computes a value from data that nobody has made to fit it. The
  /// other kinds are calls made for their effect, and parts of a variable.
  bool IsLikely;
};

using Risks = llvm::DenseMap<const data::Statement *, SmallVector<Risk, 1>>;

/// O(text of the actions).
Risks findRisks(const Statechart &Chart, const Names &Variables);

} // namespace wright::chart

#endif
