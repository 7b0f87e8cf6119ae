// Finds what Ninja would leave as it is, though a fresh build would differ.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_STALENESS_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_STALENESS_H

#include "Build.h"

namespace wright::retest {

/// What to do before Ninja runs. Each includes those above it.
enum class Remedy : uint8_t { None, Configure, ForgetCache, StartAfresh };

/// Judges the changes from \p Earlier to the files of \p Now, and adds to its
/// files that are due to be read. It removes the products that must be linked
/// again.
Remedy findRemedy(Project &P, const FileMap &Earlier, Build &Now);

} // namespace wright::retest

#endif
