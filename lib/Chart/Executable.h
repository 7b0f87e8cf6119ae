// A chart with data in a form that an SCXML interpreter can run.

#ifndef WRIGHT_LIB_CHART_EXECUTABLE_H
#define WRIGHT_LIB_CHART_EXECUTABLE_H

#include "ChartSpace.h"

namespace wright::chart {

/// As StateMachine::asScxml(). An SCXML chart keeps its shape, and any other is
/// flattened.
std::unique_ptr<Statechart> makeExecutable(Hierarchy &Tree,
                                           const LabelTable &Events,
                                           const Restriction *Kept,
                                           std::vector<Datum> &Inputs,
                                           Diagnostics &Diags);

} // namespace wright::chart

#endif
