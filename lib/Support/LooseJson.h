// JSON as people type it and paste it.

#ifndef WRIGHT_LIB_SUPPORT_LOOSEJSON_H
#define WRIGHT_LIB_SUPPORT_LOOSEJSON_H

#include "wright/Support/LLVM.h"

namespace wright {

/// The length of the comment or Markdown fence that \p Text starts with, or 0.
size_t jsonCommentLength(StringRef Text);
/// The place of the quote that ends the string at \p Start, or one past the
/// text.
size_t jsonStringEnd(StringRef Text, size_t Start);

/// \p Text with blanks in place of its comments, its fences, and the commas
/// that no value follows, so that all else keeps its offset. Nothing if it has
/// none of those. O(text).
std::optional<std::string> withoutJsonExtras(StringRef Text);

} // namespace wright

#endif
