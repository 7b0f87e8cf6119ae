// Joins the graphs of modules into that of a program.

#ifndef WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_MERGE_H
#define WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_MERGE_H

#include "wright/IR/Cfg.h"

namespace wright::extract {

class Merger {
public:
  explicit Merger(Cfg &All) : All(All) {}

  /// Takes the symbols of \p From, which has one unit, as those of the unit
  /// \p Tag. The tag also ends each name that ends in "@". A copy of a symbol
  /// that is there already only adds its unit. The nodes still point into
  /// \p From.
  void add(Cfg &From, StringRef Tag);

private:
  Cfg &All;
  /// All's symbols by name.
  std::vector<SmallVector<uint32_t, 1>> Defined;
};

} // namespace wright::extract

#endif
