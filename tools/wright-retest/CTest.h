// Asks CTest for the tests, and has it run some of them. So fixtures, timeouts,
// locks and every other property mean what they always do.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_CTEST_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_CTEST_H

#include "Build.h"

#include "llvm/ADT/BitVector.h"

namespace wright::retest {

/// All that CTest knows by one name.
struct Test {
  std::string Name;
  /// A hash of its commands and properties.
  uint64_t Definition = 0;
  std::vector<std::string> Words;
  /// The files that its command names.
  std::vector<std::string> Files;
  /// The tests that must run before it, and that tidy up after it.
  std::vector<uint32_t> Needs, Cleaners;
  bool IsSetup = false;
};

/// If only some of the tree's \p Folders call enable_testing(), and not its
/// top, lets CTest find them from there. Returns false after an error.
bool joinTestFolders(Project &P, ArrayRef<std::string> Folders);
/// Undoes that, and leaves it to CMake to say anew which folders have tests.
void forgetTestFolders(Project &P, ArrayRef<std::string> Folders);

/// Those that are not disabled. Returns nothing after an error.
std::optional<std::vector<Test>> listTests(Project &P);

struct TestRun {
  llvm::BitVector Started, Failed;
  /// Each file or folder that was opened, with each set of tests that ran at
  /// such a time.
  std::map<std::string, std::set<std::vector<uint32_t>>> Opened;
  /// The files that were written before they were read.
  PathSet Overwritten;
  /// Whether no opening can have gone unseen.
  bool SawAll = true;
};

/// The folder in which a test records.
std::string recordFolder(const Project &P, uint32_t Test);

/// Runs the \p Chosen tests, and watches \p Folders meanwhile. Returns nothing
/// after an error, which a failing test is not.
std::optional<TestRun> runTests(Project &P, ArrayRef<Test> Tests,
                                const llvm::BitVector &Chosen,
                                ArrayRef<std::string> Folders);

} // namespace wright::retest

#endif
