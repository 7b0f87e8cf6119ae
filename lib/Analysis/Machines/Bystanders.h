// Keeps the parts that a scenario does not need from multiplying its
// projection.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_BYSTANDERS_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_BYSTANDERS_H

#include "Analysis/Machines/BoundScenario.h"
#include "wright/IR/Result.h"

namespace wright::projection {

/// In a large configuration, lets only the parts that \p Scenarios need start
/// anything; the others just respond. Changes nothing unless every scenario
/// then still runs, within \p Limit steps. Returns the parts that it stilled.
std::vector<std::string>
stillBystanders(Lts &Model, ArrayRef<BoundScenario> Scenarios, uint64_t Limit);

void reportBystanders(const std::vector<std::string> &Parts, Report &Results);

} // namespace wright::projection

#endif
