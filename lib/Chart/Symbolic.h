// Proves things of a chart for all values, and finds values for runs.

#ifndef WRIGHT_LIB_CHART_SYMBOLIC_H
#define WRIGHT_LIB_CHART_SYMBOLIC_H

#include "Hierarchy.h"
#include "wright/IR/StateMachine.h"

namespace wright::chart {

/// Null without Z3, or if the chart has too many configurations for it. \p Tree
/// must outlive it.
std::unique_ptr<MachineSolver> makeSolver(Hierarchy &Tree, Stepping How,
                                          Diagnostics &Diags);

} // namespace wright::chart

#endif
