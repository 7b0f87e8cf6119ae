// Replaces each submachine state by a copy of its machine.

#ifndef WRIGHT_LIB_CHART_SUBMACHINES_H
#define WRIGHT_LIB_CHART_SUBMACHINES_H

#include "wright/IR/Statechart.h"
#include "wright/Support/Budget.h"

namespace wright::chart {

/// A copy of \p Chart that refers to no other. A machine that holds itself is
/// cut off with a warning. The copy is incomplete if \p Work runs out.
Statechart inlineSubmachines(const Statechart &Chart, Budget &Work,
                             Diagnostics &Diags);

} // namespace wright::chart

#endif
