// What the preprocessor hides from IR, and line coverage may still count.

#ifndef WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_SOURCES_H
#define WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_SOURCES_H

#include "wright/IR/Cfg.h"
#include "wright/Support/Diagnostics.h"

namespace wright::extract {

/// Whether \p Path belongs to the system or to a compiler, and so to no
/// project.
bool isSystemHeader(StringRef Path);

/// Reads the sources of \p Graph, whose Notes hold the MD5 sums that the
/// compiler took, and the headers that they include from beside them. Then:
/// - notes the code in each arm of an `#if` of which the graph has no line;
/// - adds a symbol for such arms as depend on the compiler, since they may
///   define macros for the one that measures coverage;
/// - gives a block its true lines too where `#line` renumbers them, and none
///   where those are in doubt, as when the text is not at hand.
///
/// O(size of the graph and the sources).
void consultSources(Cfg &Graph, Diagnostics &Diags);

} // namespace wright::extract

#endif
