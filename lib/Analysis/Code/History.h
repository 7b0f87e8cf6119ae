// What coverage proves about the nodes of a graph, for all tests at once.

#ifndef WRIGHT_LIB_ANALYSIS_CODE_HISTORY_H
#define WRIGHT_LIB_ANALYSIS_CODE_HISTORY_H

#include "wright/IR/Cfg.h"
#include "wright/IR/Coverage.h"

namespace wright {

/// A set of tests, numbered as History::tests() numbers them.
using TestSet = llvm::BitVector;

/// Of the tests in neither set, nothing is known.
struct Evidence {
  TestSet Ran, Skipped;
};

class History {
public:
  /// \p Graph is the version that was measured. O(size of the coverage).
  History(const Cfg &Graph, ArrayRef<const Coverage *> Parts);

  const StringTable &tests() const { return Tests; }
  const TestSet &titled() const { return Titled; }
  /// The tests that ran anything at all. One that crashed often has not.
  const TestSet &recorded() const { return Recorded; }
  /// The tests that ran source files which the graph lacks, and those files.
  const TestSet &strayed() const { return Strayed; }
  ArrayRef<StringRef> strangeFiles() const { return Strange.strings(); }
  /// The files whose lines were measured in another version, and are not used.
  ArrayRef<StringRef> staleFiles() const { return Stale.strings(); }

  /// O(tests * lines of the node).
  Evidence about(const CfgSymbol &Symbol, uint32_t Node) const;

private:
  struct Measured {
    const Coverage *In;
    const Coverage::Layout *File;
    /// The number here of each test of In.
    ArrayRef<uint32_t> TestNumbers;
    bool IsStale = false;
  };

  const Coverage::Function *find(const Measured &M,
                                 const CfgSymbol &Symbol) const;
  void attach(Measured M, ArrayRef<uint32_t> Files, const Digraph &SymbolsIn);

  const Cfg &Graph;
  StringTable Tests, Strange, Stale;
  TestSet Titled, Recorded, Strayed;
  std::vector<std::vector<uint32_t>> Numbers;
  /// For each file of the graph.
  std::vector<std::vector<Measured>> ByFile;
};

} // namespace wright

#endif
