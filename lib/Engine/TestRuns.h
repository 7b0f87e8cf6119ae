// Which steps of a machine or graph a test can take.

#ifndef WRIGHT_LIB_ENGINE_TESTRUNS_H
#define WRIGHT_LIB_ENGINE_TESTRUNS_H

#include "Engine/Ways.h"
#include "wright/IR/Suite.h"

namespace wright {

class TestRuns {
public:
  /// A step with a guard, or an action, is taken only where the test's notes
  /// have it.
  enum class Heed : uint8_t { Nothing, Guards, GuardsAndActions };

  /// Both must outlive it.
  TestRuns(MachineSpace &Space, const Suite &Tests);

  /// Whether \p Test is a run. \p AfterStep is called after each of its events,
  /// when ways() has come to rest.
  bool follow(const TestCase &Test, Heed Notes,
              function_ref<void(size_t)> AfterStep = nullptr);

  // These are about the last test that was a run.
  const Ways &ways() const { return Walk; }
  /// Visits each step that lies on one of its runs.
  void forEachStep(function_ref<void(const Step &)> Visit) const;
  /// Visits the Causes of each two steps with none but silent ones between. The
  /// first is NoIndex at the start.
  void forEachPair(function_ref<void(uint32_t, uint32_t)> Visit) const;
  std::vector<Step> someRun() const {
    return Walk.wayTo(Walk.nodes().size() - 1);
  }

private:
  MachineSpace &Space;
  std::vector<LabelId> LabelOf;
  Ways Walk;
};

/// Whether an arc leaves no mark on a test: it has no event, guard or action.
bool isSilent(const Automaton &Graph, uint32_t Index);

/// The test that takes \p Steps. What an automatic step needs and does belongs
/// to the event before it.
TestCase testOf(const MachineSpace &Space, ArrayRef<Step> Steps, Suite &In);

/// Gives tests in the labels of \p In the guards and actions that \p New has
/// for them. Where it has a choice, they keep to the way that they took in
/// \p Old, if that is given.
void refreshNotes(MachineSpace *Old, MachineSpace &New, Suite &In,
                  ArrayRef<TestCase *> Tests);

} // namespace wright

#endif
