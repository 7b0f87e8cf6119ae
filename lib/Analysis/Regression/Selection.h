// The rows that `select` reports, and the step that adds the code's say.

#ifndef WRIGHT_LIB_ANALYSIS_REGRESSION_SELECTION_H
#define WRIGHT_LIB_ANALYSIS_REGRESSION_SELECTION_H

#include "../Code/CodeChanges.h"

#include "Analysis/Regression/ModelSelection.h"

namespace wright {

struct SelectedTest {
  std::string Id;
  TestStatus Status = TestStatus::Unaffected;
  std::string Reason = {};
  /// For an architectural test: its suite, and its steps in that one's labels.
  const Suite *In = nullptr;
  std::vector<LabelId> Events = {};
  /// Whether an "_" in Id may stand for punctuation.
  bool IsBlurred = false;
  /// Whether it stands for new tests whose names are not known.
  bool IsGuessed = false;
  /// For a machine's test, in the labels of In.
  std::vector<ScriptStep> Script = {};

  /// Selects the test, unless it is obsolete or new.
  void retest(StringRef Why);
};

struct CodeOptions {
  bool IsClosed = false;
  /// Tests that exist, whether or not they have a history.
  std::vector<std::string> Listed;
};

/// Selects those of \p Tests that the change from \p Old to \p New affects, and
/// adds a row for each other test that the history, the graphs or the user
/// name. Returns what changed, or nothing after an error.
std::optional<std::vector<CodeChange>>
addCodeSelection(const Cfg &Old, const Cfg &New, const CodeOptions &Options,
                 std::vector<SelectedTest> &Tests, PassContext &Ctx);

} // namespace wright

#endif
