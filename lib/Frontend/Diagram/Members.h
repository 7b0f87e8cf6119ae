// The members of a class are free text, in the manner of UML or of some
// programming language.

#ifndef WRIGHT_LIB_FRONTEND_DIAGRAM_MEMBERS_H
#define WRIGHT_LIB_FRONTEND_DIAGRAM_MEMBERS_H

#include "wright/Support/LLVM.h"

namespace wright::diagram {

/// The words of \p Member that stand where types do: `List`, `Item` and `Card`
/// in `pay(c : Card) : List<Item>` and in `List<Item> pay(Card c)`.
SmallVector<StringRef> findTypes(StringRef Member);

} // namespace wright::diagram

#endif
