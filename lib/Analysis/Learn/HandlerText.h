// Writes a mined handler as Wright definitions, a use of a port to a line.

#ifndef WRIGHT_LIB_ANALYSIS_LEARN_HANDLERTEXT_H
#define WRIGHT_LIB_ANALYSIS_LEARN_HANDLERTEXT_H

#include "Design.h"

namespace wright::spans {

struct TextLine {
  size_t Indent;
  std::string Code, Comment = {};
};

/// Defines \p Name, which serves one request and goes on as \p Home. Further
/// definitions get their names from \p Names.
std::vector<TextLine> writeHandler(const Design &D, const Design::Handler &H,
                                   StringRef Name, StringRef Home,
                                   Namer &Names);

} // namespace wright::spans

#endif
