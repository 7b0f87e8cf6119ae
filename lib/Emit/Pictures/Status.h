// What the status of a row asks of its reader.

#ifndef WRIGHT_LIB_EMIT_PICTURES_STATUS_H
#define WRIGHT_LIB_EMIT_PICTURES_STATUS_H

#include "wright/Support/LLVM.h"

#include "llvm/ADT/StringSwitch.h"

namespace wright::pictures {

/// The most urgent is first. The report's styles and script use the numbers.
enum class Urgency : uint8_t { Failure, Doubt, Work, Notice, None, Success };

inline Urgency urgencyOf(StringRef Status) {
  return llvm::StringSwitch<Urgency>(Status)
      .Cases("error", "fail", "survived", Urgency::Failure)
      .Cases("unknown", "limit", "incomplete", "uncovered", Urgency::Doubt)
      .Cases("retest", "new", "stubbed", Urgency::Work)
      .Cases("obsolete", "warning", "waived", "cut", Urgency::Notice)
      .Cases("added", "removed", "changed", "dependent", Urgency::Notice)
      .Cases("pass", "covered", "unaffected", "caught", "kept",
             Urgency::Success)
      .Default(Urgency::None);
}

inline bool needsAction(Urgency U) { return U < Urgency::None; }

} // namespace wright::pictures

#endif
