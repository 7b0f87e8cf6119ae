// What ECMAScript's `eval` makes of text that a chart has put together.

#ifndef WRIGHT_LIB_IR_ARITHMETIC_H
#define WRIGHT_LIB_IR_ARITHMETIC_H

#include "wright/IR/Datum.h"

namespace wright::data {

/// Nothing if it throws. Unknown unless \p Text has only decimal numbers, round
/// brackets and the four operators, and its value is an integer.
std::optional<Datum> evaluateArithmetic(StringRef Text);

} // namespace wright::data

#endif
