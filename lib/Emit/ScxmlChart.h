// Writes a chart with data as SCXML with ECMAScript.

#ifndef WRIGHT_LIB_EMIT_SCXMLCHART_H
#define WRIGHT_LIB_EMIT_SCXMLCHART_H

#include "wright/IR/Statechart.h"

namespace wright {

/// \p Chart is one that StateMachine::asScxml() gave, with its \p Inputs.
/// Transitions of the root are left out.
void writeScxmlChart(const Statechart &Chart, ArrayRef<Datum> Inputs,
                     raw_ostream &OS);

/// \p Text as an XML name without colons, or as an event's name, which may
/// start with a digit but has something on both sides of each dot.
std::string toXmlName(StringRef Text, bool IsEvent);
/// Makes \p Wanted distinct. Those that equal their \p Originals go first.
void makeDistinct(MutableArrayRef<std::string> Wanted,
                  function_ref<StringRef(size_t)> Originals,
                  StringRef Reserved = "");

} // namespace wright

#endif
