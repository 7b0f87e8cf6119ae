// The walk of Rothermel and Harrold's safe regression test selection: two
// versions of a function are followed in step from their entries, as far as
// their nodes agree. A run that takes no edge at which the walk stopped does
// the same in both.
//
// Two things are added. Local values may be renamed, one to one. And variables
// are compared as well, since their initial values are part of the program.
//
// Where the graphs have translation units, a definition is compared with that
// of the same unit, and a change is kept to the programs that hold the unit.

#ifndef WRIGHT_LIB_ANALYSIS_CODE_CODECHANGES_H
#define WRIGHT_LIB_ANALYSIS_CODE_CODECHANGES_H

#include "wright/IR/Cfg.h"

namespace wright {

/// Which programs a change is in, by units of the old graph. Each list that is
/// not empty narrows it: they hold one of In, and none of NotIn.
struct ChangeScope {
  SmallVector<uint32_t, 1> In = {}, NotIn = {};
};

struct CodeChange {
  /// In the old graph; NoIndex for something that affects whole programs.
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
  ChangeScope Scope = {};
};

/// Gets a function that changed, by its number in each graph, and two of its
/// nodes that the walk found to agree.
using AgreementVisitor =
    function_ref<void(uint32_t OldSymbol, uint32_t NewSymbol, uint32_t OldNode,
                      uint32_t NewNode)>;

/// The changes in the order of the old graph. O(size of both graphs).
std::vector<CodeChange> findCodeChanges(const Cfg &Old, const Cfg &New,
                                        AgreementVisitor Agree = nullptr);

} // namespace wright

#endif
