// How a list of triples is laid out: its titles, header and columns.

#ifndef WRIGHT_LIB_FRONTEND_ORD_LAYOUT_H
#define WRIGHT_LIB_FRONTEND_ORD_LAYOUT_H

#include "Scanner.h"

#include "wright/IR/Ord.h"

namespace wright::triples {

inline constexpr StringRef EdgeKeys[] = {"attributes", "methods", "uses", "at"};
inline constexpr StringRef ClassKeys[] = {"abstract", "package",   "hash",
                                          "declares", "overrides", "called-by"};

/// Also takes the everyday words for the kinds, which a title may hold too.
std::optional<Dependency> parseKind(StringRef Text);
/// Turns a sentence such as `Order depends on Cart` into a triple.
void arrangeSentence(Row &Words);

/// The most rows that may stand above the data, besides comments and blanks.
inline constexpr size_t MaxPreamble = 20;

/// How a spreadsheet is laid out.
struct Sheet {
  char Delimiter;
  /// The rows to skip: the header and any titles above it.
  size_t Preamble = 0;
  /// The columns of client, server and kind.
  size_t Triple[3] = {0, 1, 2};
  /// For each column, the key that its header names; "-" if that is unknown.
  std::vector<StringRef> Keys = {};
};

/// Looks for a header, or in a .csv file for a triple, among the first rows.
std::optional<Sheet> findSheet(const Source &File, Diagnostics &Diags);
/// Reads a row of a sheet, and visits it in the form of a line.
void readRow(const Sheet &Layout, Scanner &In,
             function_ref<void(ArrayRef<Word>)> Visit);

/// Whether \p Words name the three columns of a triple, in order.
bool isHeader(ArrayRef<Word> Words);
/// The same in any order, and among other columns.
bool namesColumns(ArrayRef<Word> Words);
/// Whether \p Words are a dependency, or say something of a class.
bool isData(ArrayRef<Word> Words);
/// Whether \p Words, which stand above the data of \p Graph, can only be a
/// title. A short line may be a triple with a slip, unless \p HeaderFollows.
bool isTitle(ArrayRef<Word> Words, bool HeaderFollows, const Ord &Graph);

} // namespace wright::triples

#endif
