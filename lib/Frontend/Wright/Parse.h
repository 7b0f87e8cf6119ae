// Wright text to AST, and back.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_PARSE_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_PARSE_H

#include "Ast.h"

#include "wright/Support/Diagnostics.h"

namespace wright {

/// Adds the frames of \p File to \p Program. A clause with a syntax error keeps
/// as much as was read, so that later stages can report more. With \p
/// InProperties, the text stands as if after the word `Properties`.
void parseWright(const Source &File, ast::Program &Program, Diagnostics &Diags,
                 bool InProperties = false);

/// Prints a program whose names are not resolved yet. Of its configurations it
/// keeps the one whose name is at \p Chosen.
void printWright(const ast::Program &Program, const SourceManager &Sources,
                 Loc Chosen, raw_ostream &OS);

} // namespace wright

#endif
