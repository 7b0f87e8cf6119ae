// What the record of earlier runs proves about a graph, for all tests at once.

#ifndef WRIGHT_LIB_ANALYSIS_CODE_HISTORY_H
#define WRIGHT_LIB_ANALYSIS_CODE_HISTORY_H

#include "wright/IR/Cfg.h"

namespace wright {

/// A set of tests, numbered as their History numbers them.
using TestSet = llvm::BitVector;

/// Of the tests in neither set, nothing is known.
struct Evidence {
  TestSet Ran, Skipped;
};

class History {
public:
  virtual ~History() = default;

  /// Which tests came to a node of a symbol of the graph that was measured.
  virtual Evidence about(uint32_t Symbol, uint32_t Node) const = 0;
  /// The tests whose programs may hold one of \p Units; all if there is none.
  TestSet holders(ArrayRef<uint32_t> Units) const {
    TestSet Found(Recorded.size(), Units.empty());
    for (uint32_t Number : Units)
      Found |= Holders[Number];
    return Found;
  }

  /// The tests that ran anything at all. One that crashed often has not.
  TestSet Recorded;
  /// The tests that ran code which the graph lacks.
  TestSet Strayed;
  /// For each unit, the tests whose programs may hold it.
  std::vector<TestSet> Holders;
  /// Whether it shows every process of each test, from its start to its end.
  bool IsWhole = false;
};

} // namespace wright

#endif
