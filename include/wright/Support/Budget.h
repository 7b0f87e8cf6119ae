// The one way to bound work. Budgets count work, so results repeat exactly.

#ifndef WRIGHT_SUPPORT_BUDGET_H
#define WRIGHT_SUPPORT_BUDGET_H

#include "wright/Support/Source.h"

namespace wright {

class Budget {
public:
  /// \p What is the thing counted, in the plural ("states"). \p Raise is what
  /// the user types to get more ("lts<limit=N>"). Both must outlive the budget.
  Budget(uint64_t Limit, StringRef What, StringRef Raise)
      : Limit(Limit), What(What), Raise(Raise) {}

  /// Also ends the budget \p Seconds from now. Only for an explicit
  /// `time-limit`, since it lets results vary.
  void setTimeLimit(double Seconds);

  /// A fresh budget with the same deadline and at most \p Amount of what is
  /// left, for one part of the work. The caller spends what the part spent.
  Budget share(uint64_t Amount) const {
    Budget Part = *this;
    Part.Limit = std::min(Amount, remaining());
    Part.Spent = 0;
    Part.NextLook = Deadline > 0 ? 0 : WorkBetweenLooks;
    return Part;
  }

  /// Counts work, and returns false once there was more than the limit. A long
  /// run shows the count on a terminal.
  bool spend(uint64_t Amount = 1) {
    Spent += Amount;
    if (Spent >= NextLook)
      lookUp();
    return !exhausted();
  }
  bool exhausted() const { return Spent > Limit || TimedOut; }
  uint64_t spent() const { return Spent; }
  uint64_t limit() const { return Limit; }
  uint64_t remaining() const { return exhausted() ? 0 : Limit - Spent; }

  /// Names the limit and how to raise it.
  std::string explain() const;
  /// Says that \p Activity stopped at this limit, which makes the run exit 3.
  void report(Diagnostics &Diags, StringRef Activity, Loc Where = {}) const;

private:
  static constexpr uint64_t WorkBetweenLooks = 1024;
  /// Shows the progress, and checks the clock.
  void lookUp();

  uint64_t Limit;
  StringRef What, Raise;
  uint64_t Spent = 0;
  uint64_t NextLook = WorkBetweenLooks;
  double Deadline = 0;
  bool TimedOut = false;
};

/// Seconds on a monotonic clock.
double secondsNow();

} // namespace wright

#endif
