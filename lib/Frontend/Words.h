// The small jobs on text that several readers share.

#ifndef WRIGHT_LIB_FRONTEND_WORDS_H
#define WRIGHT_LIB_FRONTEND_WORDS_H

#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/StringExtras.h"

namespace wright {

/// \p File, which was loaded as bytes, without a byte-order mark. Nothing after
/// reporting that it is UTF-16.
std::optional<Source> asUtf8(const Source &File, Diagnostics &Diags);

/// The text in \p Quoted, if that is a JSON string.
std::optional<std::string> parseJsonString(StringRef Quoted);

/// The words of \p Text, with one blank between each two.
std::string withSingleBlanks(StringRef Text);

inline std::string replaceAll(StringRef Text, StringRef Old, StringRef New) {
  return llvm::join(llvm::split(Text, Old), New);
}

/// Whether a name in Java, ECMAScript or PlantUML's directives may hold \p C.
inline bool isWordCharacter(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '$' || !llvm::isASCII(C);
}

} // namespace wright

#endif
