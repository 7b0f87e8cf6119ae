// Waits in which nothing may happen, so that a timer shows if it fires early,
// or where it should not run.

#ifndef WRIGHT_LIB_ANALYSIS_TESTING_WAITS_H
#define WRIGHT_LIB_ANALYSIS_TESTING_WAITS_H

#include "wright/IR/StateSpace.h"
#include "wright/IR/Suite.h"

#include "llvm/ADT/DenseSet.h"

namespace wright {

/// Whether it is a wait that a transition ends, and that can be cut in two.
inline bool endsWithTimer(const ScriptStep &Next) {
  return Next.Wait > 1 && Next.Where;
}
/// Has each such wait stop a moment before its timer.
std::vector<ScriptStep> withShortWaits(ArrayRef<ScriptStep> Script);

/// Has a suite wait without a timer: after each transition that stops the last
/// one, and in each state, with a few different values.
class IdleWaits {
public:
  explicit IdleWaits(MachineSpace &Space) : Space(Space) {}

  /// \p Run with those of the waits that no earlier one has.
  std::vector<Step> addTo(ArrayRef<Step> Run);

private:
  MachineSpace &Space;
  llvm::DenseSet<uint32_t> Stoppers;
  /// For each atomic state, the values with which it has waited.
  llvm::DenseMap<uint32_t, SmallVector<Datum, 3>> Tried;
};

} // namespace wright

#endif
