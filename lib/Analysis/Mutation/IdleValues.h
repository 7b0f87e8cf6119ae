// Tells when a chart and its mutant keep equal values in the variables that
// steer nothing, so that a search of both may pass over those.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_IDLEVALUES_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_IDLEVALUES_H

#include "Chart/Names.h"
#include "wright/IR/StateMachine.h"

namespace wright {

class IdleValues {
public:
  /// \p Variables must outlive it, and so must each statement that it meets.
  IdleValues(const Statechart &Chart, const chart::Names &Variables);

  /// Whether such values choose among assignments.
  bool hasBranches() const { return HasBranches; }
  /// Whether two ways that start with equal values end so and show the same of
  /// them, whatever those are. The slip must not be in an assignment.
  bool stayEqual(const MachineSpace &Right, ArrayRef<Step> Own,
                 const MachineSpace &Wrong, ArrayRef<Step> Its);

private:
  bool readsIdle(const data::Statement &S) const;
  /// Whether it writes a variable, or reads an idle one.
  bool counts(const data::Statement &S);

  const chart::Names &Variables;
  bool HasBranches = false;
  /// Whether the statements that count depend on nothing but values.
  bool IsPlain = true;
  llvm::DenseMap<const data::Statement *, bool> Counts;
};

} // namespace wright

#endif
