// A history that is told by coverage of source lines.

#ifndef WRIGHT_LIB_ANALYSIS_CODE_LINEHISTORY_H
#define WRIGHT_LIB_ANALYSIS_CODE_LINEHISTORY_H

#include "History.h"

#include "wright/IR/Coverage.h"

namespace wright {

class LineHistory final : public History {
public:
  /// \p Graph is the version that was measured. O(size of the coverage).
  LineHistory(const Cfg &Graph, ArrayRef<const Coverage *> Parts);

  const StringTable &tests() const { return Tests; }
  const TestSet &titled() const { return Titled; }
  /// The source files that tests ran, and the graph lacks.
  ArrayRef<StringRef> strangeFiles() const { return Strange.strings(); }
  /// A line that \p Test ran and the graph's compiler left out, if any.
  CodeLine absentLine(uint32_t Test) const { return AbsentLines[Test]; }
  /// The files whose lines were measured in another version, and are not used.
  ArrayRef<StringRef> staleFiles() const { return Stale.strings(); }

  /// O(tests * lines of the node).
  Evidence about(uint32_t Symbol, uint32_t Node) const override;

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
  void findAbsentLines();
  std::vector<TestSet> findMeasuredUnits() const;
  void findHolders(ArrayRef<TestSet> Measures);
  /// Takes the lines at their word, whichever copy of the symbol they counted.
  Evidence counted(const CfgSymbol &Symbol, uint32_t Node) const;

  const Cfg &Graph;
  StringTable Tests, Strange, Stale;
  TestSet Titled;
  std::vector<CodeLine> AbsentLines;
  /// For each unit, the tests that may hold it and do not measure it.
  std::vector<TestSet> Unmeasured;
  std::vector<std::vector<uint32_t>> Numbers;
  /// For each file of the graph.
  std::vector<std::vector<Measured>> ByFile;
};

} // namespace wright

#endif
