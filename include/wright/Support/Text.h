// Formatting, quoting and matching of text.

#ifndef WRIGHT_SUPPORT_TEXT_H
#define WRIGHT_SUPPORT_TEXT_H

#include "wright/Support/LLVM.h"

#include <fmt/format.h>

namespace wright {

/// "1 state", "2 states". \p Plural is needed only where adding "s" is wrong.
std::string counted(uint64_t Count, StringRef Noun, StringRef Plural = "");

/// "a", "a or b", "a, b or c".
std::string listed(ArrayRef<std::string> Items, StringRef Conjunction);
/// The same with each in quotes. Those past \p Most are counted: "'a', 'b' or 3
/// more".
std::string listedInQuotes(ArrayRef<std::string> Names, StringRef Conjunction,
                           size_t Most = SIZE_MAX);

/// The candidate that \p Name is most likely a slip for, if any is close.
std::optional<StringRef> closestName(StringRef Name,
                                     ArrayRef<StringRef> Candidates);

/// Appends \p Text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void appendJsonString(std::string &Out, StringRef Text);
std::string jsonString(StringRef Text);

/// \p Text as it is if it is one plain word, else as a JSON string: the way
/// that printed IR spells names.
std::string quoteIfNeeded(StringRef Text);

/// \p Code without the blanks around its operators. All stays from where a
/// string, a regular expression or the content of a message may start.
std::string withoutSpareBlanks(StringRef Code);

/// Matches the whole of \p Text. `*` is any run of characters, `?` is any one,
/// and everything else, brackets included, stands for itself.
bool matchesGlob(StringRef Pattern, StringRef Text);
bool matchesAnyGlob(ArrayRef<std::string> Patterns, StringRef Text);

} // namespace wright

#endif
