// Which tests may have reached a change in the code.

#ifndef WRIGHT_LIB_ANALYSIS_CODE_CODESELECTION_H
#define WRIGHT_LIB_ANALYSIS_CODE_CODESELECTION_H

#include "CodeChanges.h"
#include "History.h"

namespace wright {

struct CodeQuery {
  const Cfg &Old;
  const History &Past;
  /// For each test that the old graph declares, its histories.
  llvm::StringMap<SmallVector<uint32_t, 1>> Declared = {};
  /// Whether the user promises that coverage shows every use that other code,
  /// or another process, makes of the graph.
  bool IsClosed = false;
};

/// For each test of the history, why it must run again, or "" if it need not.
///
/// Searches backwards from each change until coverage says whether the test
/// came that way: through the function, and where coverage is silent on through
/// all that refers to it. Each node is visited once for each test, 64 at a
/// time.
std::vector<std::string> selectByCode(const CodeQuery &Query,
                                      ArrayRef<CodeChange> Changes);

} // namespace wright

#endif
