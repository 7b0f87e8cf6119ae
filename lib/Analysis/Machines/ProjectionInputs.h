// Chooses the machine and the scenarios that `project` works on.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_PROJECTIONINPUTS_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_PROJECTIONINPUTS_H

#include "wright/IR/Mapping.h"
#include "wright/IR/Scenario.h"
#include "wright/Pass/Pass.h"

#include "llvm/ADT/DenseSet.h"

namespace wright::projection {

struct ScenarioChoice {
  /// Every scenario, by name.
  llvm::StringMap<const Scenario *> Library;
  std::vector<const Scenario *> Chosen;
  /// Those that the user asked for by their full names.
  llvm::DenseSet<const Scenario *> Named;
  /// The others that a chosen one refers to. They need not run on their own.
  llvm::DenseSet<const Scenario *> Parts;
};

/// The scenarios that \p Patterns match, or all if there are none. A baseline
/// without scenarios uses the current ones. Chooses nothing after an error.
ScenarioChoice chooseScenarios(ArrayRef<std::string> Patterns,
                               PassContext &Ctx);

/// The newest unit of the machine, or the class, called \p Name. Without a
/// name, that of the only machine which \p Scenarios speak to. Null after an
/// error.
Unit *chooseMachine(StringRef Name, const ScenarioChoice &Scenarios,
                    PassContext &Ctx);

/// The mapping that names events for the scenarios.
const Mapping &mappingOfScenarios(PassContext &Ctx);

} // namespace wright::projection

#endif
