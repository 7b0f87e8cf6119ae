// A door's keypad. Three wrong codes in a row block it for a minute.

#ifndef KEYPAD_H
#define KEYPAD_H

#include <deque>
#include <optional>
#include <string>

class Keypad {
public:
  void enter(int Code) {
    if (Now != Locked)
      return;
    if (Code == Secret) {
      Failures = 0;
      change(Open, "unlatch", OpenMs);
    } else if (Failures + 1 < Attempts) {
      ++Failures;
      Signals.emplace_back("beep");
    } else {
      change(Blocked, "alarm", BlockedMs);
    }
  }

  void close() {
    if (Now == Open)
      change(Locked, "latch", 0);
  }

  void reset() {
    if (Now == Blocked && IsKeyTurned)
      unblock();
  }

  void turnKey(bool IsTurned) { IsKeyTurned = IsTurned; }

  void advance(long long Milliseconds) {
    Remaining -= Milliseconds;
    if (Remaining > 0)
      return;
    if (Now == Blocked)
      unblock();
    else
      close();
  }

  const char *mode() const {
    return Now == Locked ? "Locked" : Now == Open ? "Open" : "Blocked";
  }
  int failures() const { return Failures; }

  /// The oldest signal to the hardware that has not been read.
  std::optional<std::string> nextSignal() {
    if (Signals.empty())
      return std::nullopt;
    std::string Oldest = Signals.front();
    Signals.pop_front();
    return Oldest;
  }

private:
  enum Mode { Locked, Open, Blocked };
  static constexpr int Secret = 4711, Attempts = 3;
  static constexpr int OpenMs = 10'000, BlockedMs = 60'000;

  void change(Mode Next, const char *Signal, int TimeoutMs) {
    Now = Next;
    Signals.emplace_back(Signal);
    Remaining = TimeoutMs;
  }

  void unblock() {
    Failures = 0;
    Now = Locked;
  }

  Mode Now = Locked;
  int Failures = 0;
  bool IsKeyTurned = false;
  long long Remaining = 0;
  std::deque<std::string> Signals;
};

#endif
