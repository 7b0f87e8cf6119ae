// One line on standard error that says what a long run is doing. It appears
// after a second without output, and only on a terminal.
//
// The driver names each activity and every Budget counts its work, so a pass
// need do nothing to have the line.

#ifndef WRIGHT_SUPPORT_PROGRESS_H
#define WRIGHT_SUPPORT_PROGRESS_H

#include "wright/Support/LLVM.h"

namespace wright::progress {

/// The line can show while one of these lives.
class Display {
public:
  Display();
  ~Display();
  Display(const Display &) = delete;
  Display &operator=(const Display &) = delete;

  static bool isOn();
};

/// Starts to show \p Activity, or nothing if it is empty.
void setActivity(StringRef Activity);

/// Shows "120000 states". Any thread may call it, and it costs one load unless
/// the line is due.
void count(uint64_t Count, StringRef What);

/// Shows "obligation 3 of 40" before the count, for the outer loop of a pass.
/// Without a \p Total, it shows only \p What.
void reach(StringRef What, uint64_t Number = 0, uint64_t Total = 0);

/// Takes the line away, and keeps it away while \p Write runs. That must leave
/// the terminal at the start of a line.
void makeWay(function_ref<void()> Write);

} // namespace wright::progress

#endif
