// Decides which tests must run, and why.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_CHOICE_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_CHOICE_H

#include "Baseline.h"

namespace wright::retest {

struct Choice {
  /// For each test, why it must run, or "".
  std::vector<std::string> Reasons;
  /// For each test, its number in the baseline if that history still holds.
  std::vector<uint32_t> Kept;
  /// The file that runs every test, if an option could spare some.
  std::string Culprit;

  static Choice everything(size_t NumTests, const std::string &Reason,
                           const std::string &Culprit = "") {
    return {std::vector(NumTests, Reason), std::vector(NumTests, NoIndex),
            Culprit};
  }
};

/// Also adds to \p Old the history of the changed functions of \p Now.
Choice chooseTests(Project &P, ModuleStore &Store, Baseline &Old,
                   const Build &Now, ArrayRef<Test> Tests);

/// The part that compares code. \p Reasons, by the baseline's numbers, gains
/// one for each test that may come to a change in its programs and libraries.
/// \p Commands has each such test's command, if it still exists.
void chooseByCode(Project &P, ModuleStore &Store, Baseline &Old,
                  const Build &Now, ArrayRef<ArrayRef<std::string>> Commands,
                  std::vector<std::string> &Reasons);

} // namespace wright::retest

#endif
