// Which architectural tests a change to the model affects.

#ifndef WRIGHT_LIB_ANALYSIS_REGRESSION_MODELSELECTION_H
#define WRIGHT_LIB_ANALYSIS_REGRESSION_MODELSELECTION_H

#include "wright/IR/Lts.h"
#include "wright/IR/Suite.h"
#include "wright/Pass/Pass.h"

namespace wright {

enum class TestStatus : uint8_t { Unaffected, Retest, Obsolete, New };

struct ModelSelection {
  struct Entry {
    /// In the labels of Updated.
    TestCase Test;
    TestStatus Status;
    std::string Reason;
  };

  /// The old tests in their order, and then the new ones.
  std::vector<Entry> Tests;
  /// The suite without its obsolete tests, and with the new ones.
  std::unique_ptr<Suite> Updated;
};

/// Classifies \p Given, or if that is null a suite derived from \p Old, and
/// adds tests for what the survivors miss. \p Ctx is that of the current
/// module. Returns nothing after an error or a limit that leaves no safe
/// answer.
std::optional<ModelSelection>
selectByModel(Lts &Old, Lts &New, const Suite *Given, PassContext &Ctx);

} // namespace wright

#endif
