// Small mistakes in a statechart.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_CHARTSLIPS_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_CHARTSLIPS_H

#include "Analysis/Mutation/Faults.h"
#include "wright/IR/Statechart.h"

namespace wright {

struct ChartSlip {
  /// Makes the mistake in a copy of the chart.
  std::function<void(Statechart &)> Apply;
  /// Items such that the copy makes any run that passes none of them. Empty if
  /// no such items are known.
  std::vector<uint32_t> Sites;
  /// Whether it may show only in the values that are assigned.
  bool IsInValue = false;
  /// Whether what that should assign may be a value that is not known.
  bool IsOfOpaque = false;
};

struct SlipSettings {
  /// Whether a test may send an event that a state does not handle.
  bool TriesAllEvents;
  /// If a test cannot see the state, each wrong target needs a fault of its
  /// own.
  bool SeesState;
};

/// \p Space is that of \p Chart, with probes. \p Described gets a Fault for
/// each. \p IsSample is set if there were too many to list them all.
std::vector<ChartSlip> listSlips(const Statechart &Chart,
                                 const MachineSpace &Space,
                                 SlipSettings Settings,
                                 std::vector<Fault> &Described, bool &IsSample);

} // namespace wright

#endif
