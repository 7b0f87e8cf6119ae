// The walk of Rothermel and Harrold's safe regression test selection: two
// versions of a function are followed in step from their entries, as far as
// their nodes agree. A run that takes no edge at which the walk stopped does
// the same in both.
//
// Two things are added. Local values may be renamed, one to one. And variables
// are compared as well, since their initial values are part of the program.

#ifndef WRIGHT_LIB_ANALYSIS_CODE_CODECHANGES_H
#define WRIGHT_LIB_ANALYSIS_CODE_CODECHANGES_H

#include "wright/IR/Cfg.h"

namespace wright {

struct CodeChange {
  /// In the old graph; NoIndex for something new that affects every test.
  uint32_t Symbol;
  /// The edge of the old function beyond which the versions differ. From is
  /// NoIndex if they differ from the start.
  uint32_t From = NoIndex, To = 0;
  /// If only a slot of a table changed, the name that it held.
  uint32_t OldCallee = NoIndex;
  /// Says what changed and where, as a clause.
  std::string What = {};
  /// In the new graph, the function and its first node that differs, if any.
  const CfgSymbol *After = nullptr;
  uint32_t NewNode = 0;
};

/// The changes in the order of the old graph. O(size of both graphs).
std::vector<CodeChange> findCodeChanges(const Cfg &Old, const Cfg &New);

} // namespace wright

#endif
