// What a scenario's arguments and guards mean to a machine with data.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_SCENARIODATA_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_SCENARIODATA_H

#include "Analysis/Machines/BoundScenario.h"
#include "wright/IR/StateSpace.h"

namespace wright::projection {

/// Gives each message the data that its arguments spell, and adds a Guard for
/// each guard that speaks of the variables of \p Chart.
void bindData(MutableArrayRef<BoundScenario> Scenarios, const Statechart &Chart,
              const LabelTable &Events, const Mapping &Map);

/// Whether \p Condition can be true, if only \p Variables are known.
bool mayHold(const data::Expression &Condition, Datum Variables, bool IsScript);

} // namespace wright::projection

#endif
