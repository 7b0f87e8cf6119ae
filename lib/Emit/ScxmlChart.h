// Writes a chart with data as SCXML with ECMAScript.

#ifndef WRIGHT_LIB_EMIT_SCXMLCHART_H
#define WRIGHT_LIB_EMIT_SCXMLCHART_H

#include "wright/IR/Statechart.h"

namespace wright {

/// \p Chart is one that StateMachine::asScxml() gave, with its \p Inputs.
/// \p MatchesPrefixes is as in that machine. Transitions of the root are left
/// out.
void writeScxmlChart(const Statechart &Chart, ArrayRef<Datum> Inputs,
                     bool MatchesPrefixes, raw_ostream &OS);

} // namespace wright

#endif
