// What is known of each test, as of one build. A test that did not run on that
// build would have done just what it did when it last ran.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_BASELINE_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_BASELINE_H

#include "CTest.h"
#include "Modules.h"

#include "Analysis/Code/History.h"

#include "llvm/ADT/DenseSet.h"

namespace wright::retest {

struct TestHistory {
  std::string Name;
  uint64_t Definition = 0;
  bool Failed = false;
  /// Whether the record may lack code that it ran, or files that it read.
  bool IsBlind = false;
  /// Whether it may find symbols by their names.
  bool LooksUp = false;
  /// The programs and libraries that it loaded, and the other files and the
  /// folders that it may have read.
  std::set<std::string> Binaries, Reads;

  void fields(auto &Each) {
    Each(Name, Definition, Failed, IsBlind, LooksUp, Binaries, Reads);
  }
};

/// Which tests came to each node of each function. Most nodes share their set
/// of tests with others, so each set is kept once.
class NodeHistory {
public:
  explicit NodeHistory(size_t NumTests = 0) : Sets{TestSet(NumTests)} {}

  const TestSet &at(uint64_t Digest, uint32_t Node) const;
  void add(uint64_t Digest, uint32_t Node, const TestSet &Tests);
  /// Takes over from \p Old the functions that are \p Live. \p Numbers has each
  /// old test's number here, or NoIndex to leave it out.
  void carry(const NodeHistory &Old, ArrayRef<uint32_t> Numbers,
             const llvm::DenseSet<uint64_t> &Live);

  void fields(auto &Each) { Each(Sets, Functions); }

private:
  uint32_t intern(const TestSet &Tests);

  /// The first is empty.
  std::vector<TestSet> Sets;
  std::map<uint64_t, std::vector<uint32_t>> Functions;
  llvm::DenseMap<TestSet, uint32_t> Interned;
};

struct Baseline {
  Build Built;
  std::vector<TestHistory> Tests;
  NodeHistory Nodes;
  /// The modules whose graphs it needs.
  std::set<std::string> Graphs;
  /// The project's files that tests wrote, which matter only to those that open
  /// them.
  PathSet Outputs;

  void fields(auto &Each) { Each(Built, Tests, Nodes, Graphs, Outputs); }
};

/// The baseline after \p Run. \p Kept has, for each of \p Tests, its number in
/// \p Old if that history still holds, and else NoIndex.
Baseline record(Project &P, ModuleStore &Store, Build Now, ArrayRef<Test> Tests,
                const TestRun &Run, const Baseline &Old,
                ArrayRef<uint32_t> Kept);

} // namespace wright::retest

#endif
