// Result values as text and as JSON, for every emitter that shows them.

#ifndef WRIGHT_LIB_EMIT_VALUES_H
#define WRIGHT_LIB_EMIT_VALUES_H

#include "wright/IR/Result.h"

namespace wright {

/// The string in the cell called \p Name, or "".
StringRef textOf(ArrayRef<Cell> Cells, StringRef Name);

/// The strings of a list, owned or borrowed. They may be kept in \p Storage.
ArrayRef<StringRef> wordsOf(const Value &List, std::vector<StringRef> &Storage);

/// Appends a value on one line. \p Separator joins the items of a list.
void appendText(std::string &Out, const Value &V, const SourceManager &Sources,
                StringRef Separator = " ");

/// Appends the events of a trace: on one line if they are few, and else a step
/// to a line. The rest of its \p Row says which steps are to the point. A
/// layout asks for this with a line break as the separator.
void appendSteps(std::string &Out, const Cell &Trace, ArrayRef<Cell> Row,
                 const SourceManager &Sources);

/// Appends a row as TableInfo::Layout describes.
void appendLaidOut(std::string &Out, StringRef Layout, ArrayRef<Cell> Cells,
                   const SourceManager &Sources);

void appendJson(std::string &Out, const Value &V, const SourceManager &Sources);

/// Appends `"name": value` for each cell, with commas and without braces.
void appendJsonMembers(std::string &Out, ArrayRef<Cell> Cells,
                       const SourceManager &Sources);

} // namespace wright

#endif
