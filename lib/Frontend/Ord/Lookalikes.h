// Names in a typed list of classes that were probably meant otherwise.

#ifndef WRIGHT_LIB_FRONTEND_ORD_LOOKALIKES_H
#define WRIGHT_LIB_FRONTEND_ORD_LOOKALIKES_H

#include "wright/IR/Ord.h"
#include "wright/Support/Diagnostics.h"

namespace wright::triples {

/// Warns of names that differ only in case, a final period, or the way that
/// accents and wide letters are encoded.
void warnOfLookalikes(const Ord &Graph, Diagnostics &Diags);

/// Reports each name from a spreadsheet's cell that lists several classes.
void refuseLists(const Ord &Graph, Diagnostics &Diags);

} // namespace wright::triples

#endif
