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

/// \p Memory keeps the lines that had to be changed. What looks like a diagram,
/// and is in no block that is read, gets a note.
std::vector<Block> findBlocks(const Source &File, llvm::StringSaver &Memory,
                              Diagnostics &Diags);

} // namespace wright::diagram

#endif
