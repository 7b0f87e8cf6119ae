// Which cells of a record JSON and the report show.

#ifndef WRIGHT_LIB_IR_SHOWNCELLS_H
#define WRIGHT_LIB_IR_SHOWNCELLS_H

#include "wright/IR/Result.h"

namespace wright {

/// The cells that follow one of this name are named by a model, as its
/// variables are, so an underscore hides none of them.
inline constexpr StringLiteral VerbatimMark = "_verbatim";

template <typename Fn> void forEachShown(ArrayRef<Cell> Cells, Fn Visit) {
  bool IsVerbatim = false;
  for (const Cell &C : Cells) {
    if (IsVerbatim || !C.Name.starts_with("_"))
      Visit(C);
    else
      IsVerbatim = C.Name == VerbatimMark;
  }
}

} // namespace wright

#endif
