// Small mistakes in a statechart.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_CHARTSLIPS_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_CHARTSLIPS_H

#include "Analysis/Mutation/Faults.h"
#include "Chart/Editor.h"
#include "Chart/Names.h"

namespace wright {

struct ChartSlip {
  /// Makes the mistake in a copy of the chart.
  std::function<void(ChartEditor &)> Apply;
  /// Items such that the copy makes any run that passes none of them. Empty if
  /// no such items are known.
  std::vector<uint32_t> Sites;
  /// If set, the sites count only in a step that starts with this event.
  LabelId Trigger = NoIndex;
  /// Whether it has a state read a guard of another.
  bool MovesGuard = false;
  /// Whether only a step that passes a site can differ, whatever values it has
  /// in their place. Otherwise so can any that starts in a site's state.
  bool HasExactSites = false;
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
                                 const chart::Names &Variables,
                                 SlipSettings Settings,
                                 std::vector<Fault> &Described, bool &IsSample);

} // namespace wright

#endif
