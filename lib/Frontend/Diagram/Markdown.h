// Finds the diagrams in a Markdown file.

#ifndef WRIGHT_LIB_FRONTEND_DIAGRAM_MARKDOWN_H
#define WRIGHT_LIB_FRONTEND_DIAGRAM_MARKDOWN_H

#include "Diagram.h"

namespace wright::diagram {

struct Block {
  Language Written;
  /// The heading above it, or else the file's name.
  std::string Heading;
  std::vector<Line> Lines;
};

/// \p Memory keeps the lines that had to be changed.
std::vector<Block> findBlocks(const Source &File, llvm::StringSaver &Memory);

} // namespace wright::diagram

#endif
