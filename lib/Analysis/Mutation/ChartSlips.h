// Small mistakes in a statechart.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_CHARTSLIPS_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_CHARTSLIPS_H

#include "Analysis/Mutation/Faults.h"
#include "wright/IR/Statechart.h"

namespace wright {

/// Makes one mistake in a copy of the chart.
using ChartSlip = std::function<void(Statechart &)>;

/// \p Events are those that a test can send. \p Described gets a Fault for
/// each.
std::vector<ChartSlip> listSlips(const Statechart &Chart,
                                 ArrayRef<StringRef> Events,
                                 std::vector<Fault> &Described);

} // namespace wright

#endif
