#include "wright/Support/Budget.h"

#include "wright/Support/Diagnostics.h"
#include "wright/Support/Progress.h"

#include <chrono>

using namespace wright;

double wright::secondsNow() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

void Budget::setTimeLimit(double Seconds) {
  Deadline = secondsNow() + Seconds;
  NextLook = 0;
}

void Budget::lookUp() {
  NextLook = Spent + WorkBetweenLooks;
  progress::count(Spent, What);
  TimedOut = Deadline > 0 && secondsNow() >= Deadline;
}

std::string Budget::explain() const {
  if (TimedOut)
    return "the time limit; raise it with time-limit=SECONDS";
  return fmt::format("the limit of {} {}; raise it with {}", Limit, What,
                     Raise);
}

void Budget::report(Diagnostics &Diags, StringRef Activity, Loc Where) const {
  Diags.report(Severity::Limit, Where,
               fmt::format("{} stopped at {}", Activity, explain()));
}
