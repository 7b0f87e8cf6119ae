// What can go wrong in a machine with data.

#ifndef WRIGHT_LIB_ANALYSIS_CHECK_DATACHECKS_H
#define WRIGHT_LIB_ANALYSIS_CHECK_DATACHECKS_H

#include "Analysis/Testing/MachineTests.h"
#include "Checks.h"

namespace wright {

/// The most states of one search in a machine with data.
Budget dataBudget(const CheckSettings &Settings);

/// Each test looks for runs that pass some of the machine's items.
class DataChecks {
public:
  struct Row {
    std::string Subject;
    Loc Where;
    Finding Result;
  };

  DataChecks(const Unit &Model, const StateMachine &Machine,
             const CheckSettings &Settings);

  /// A row for each transition that may never fire, or one that passes.
  std::vector<Row> findDeadTransitions();
  /// A row for each such fault that a run may meet, or one that passes. None if
  /// the machine has nothing that could have it.
  std::vector<Row> findFaults(MachineSpace::Probe Kind);
  /// For the `always` at \p Where.
  Finding checkInvariant(Loc Where);

private:
  Finding findFault(uint32_t Item);

  const Unit &Model;
  const StateMachine &Machine;
  MachineTests Tests;
};

} // namespace wright

#endif
