// Mermaid's statements that are read without the grammar. Each function returns
// nothing for a line of another form.

#ifndef WRIGHT_LIB_FRONTEND_DIAGRAM_MERMAID_H
#define WRIGHT_LIB_FRONTEND_DIAGRAM_MERMAID_H

#include "Parse.h"

namespace wright::diagram::mermaid {

/// `ID --> ID : label` or `ID : text`.
std::optional<Statement> parseStateLine(Line L);
/// What follows `state`.
std::optional<Statement> parseState(Line L);
/// `NAME ARROW NAME : label`.
std::optional<Statement> parseMessage(const Line &L);
/// What follows `participant` and its like.
std::optional<Statement> parseParticipant(const Line &L);

} // namespace wright::diagram::mermaid

#endif
