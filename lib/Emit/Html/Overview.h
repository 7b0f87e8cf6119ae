// The parts of the report that read without its script.

#ifndef WRIGHT_LIB_EMIT_HTML_OVERVIEW_H
#define WRIGHT_LIB_EMIT_HTML_OVERVIEW_H

#include "../Pictures/Recorder.h"

namespace wright::report {

/// \p Text as character data, or as the value of a quoted attribute.
std::string html(StringRef Text);
std::string badge(StringRef Status);

/// The positions of \p Sections, with those that most need action first.
std::vector<size_t> byUrgency(ArrayRef<pictures::Section> Sections);

/// A line and the tallies for each section.
void writeOverview(ArrayRef<pictures::Section> Sections, raw_ostream &OS);

/// The heading and sentences of a section, to which the script adds the rows.
/// Where no script may run, the rows that need action show as text.
void writeSection(const pictures::Section &In, size_t Number, StringRef Summary,
                  const SourceManager &Sources, raw_ostream &OS);

} // namespace wright::report

#endif
