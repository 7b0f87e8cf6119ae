// Picks the events that a test sends only to see them ignored.

#ifndef WRIGHT_LIB_ANALYSIS_TESTING_REFUSALS_H
#define WRIGHT_LIB_ANALYSIS_TESTING_REFUSALS_H

#include "wright/IR/StateSpace.h"

namespace wright {

/// A search leaves these steps out, since there are many and they lead nowhere.
class Refusals {
public:
  /// \p Space must have steps for events that are not handled.
  explicit Refusals(MachineSpace &Space) : Space(Space) {}

  /// Passes over an item that is no refusal.
  void add(uint32_t Item);
  /// A step from \p S that passes as many items that are wanted as any does.
  /// Those for which \p IsOpen fails are not looked at again.
  std::optional<Step> pick(StateId S, function_ref<bool(uint32_t)> IsWanted,
                           function_ref<bool(uint32_t)> IsOpen);

private:
  MachineSpace &Space;
  /// For each atomic state, its items with their events.
  llvm::DenseMap<uint32_t, std::vector<std::pair<uint32_t, LabelId>>> Left;
};

} // namespace wright

#endif
