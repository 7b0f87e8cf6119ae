// Tells which tests of a machine a change affects, by their scripts.

#ifndef WRIGHT_LIB_ANALYSIS_REGRESSION_SCRIPTCOMPARISON_H
#define WRIGHT_LIB_ANALYSIS_REGRESSION_SCRIPTCOMPARISON_H

#include "Analysis/Regression/ModelSelection.h"
#include "Engine/Scripts.h"

namespace wright {

class ScriptComparison {
public:
  /// The tests have the labels of \p In. All three must outlive it.
  ScriptComparison(const StateMachine &Old, const StateMachine &New, Suite &In)
      : Was(Old), Is(New), In(In) {}

  /// The test as the new version would have it, and whether that is a change.
  ModelSelection::Entry classify(const TestCase &Test, bool StartsAlike);
  /// Brings the script of a test that was judged by its events up to date. With
  /// \p ChecksStates, a state with a new name is a reason to retest.
  void refresh(ModelSelection::Entry &Judged, bool ChecksStates);

private:
  std::string placeOf(const TestCase &Test, size_t Step) const;

  ScriptPlayer Was, Is;
  Suite &In;
};

} // namespace wright

#endif
