// Many kinds of input are JSON, so a file's members tell which one it is.

#ifndef WRIGHT_LIB_DRIVER_JSONKIND_H
#define WRIGHT_LIB_DRIVER_JSONKIND_H

#include "wright/Pass/Registry.h"

namespace wright {

/// The first reader that claims the file. Null if none does, or if the name of
/// the file says more than that it is JSON.
const ReaderInfo *findClaimant(StringRef Path, const Registry &Known);

/// Whether a .json file starts with a line that is an object, and has more.
bool isJsonLines(StringRef Path);

} // namespace wright

#endif
