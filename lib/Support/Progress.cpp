// A thread of its own draws the line, so it moves even while work is not
// counted, as in a reader or a solver.

#include "wright/Support/Progress.h"

#include "llvm/Support/Process.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unistd.h>

using namespace wright;

namespace {
class ProgressLine {
public:
  using Clock = std::chrono::steady_clock;

  ProgressLine() : Painter([this] { paint(); }) {}
  ~ProgressLine() {
    {
      std::lock_guard Held(Lock);
      IsClosing = true;
      draw("");
    }
    Wake.notify_one();
    Painter.join();
  }

  /// Writes over the last text with blanks, which every terminal understands.
  void draw(std::string Text) {
    if (Text.empty() && !Width)
      return;
    // A line that wraps cannot be taken back.
    unsigned Columns = llvm::sys::Process::StandardErrColumns();
    Text.resize(std::min<size_t>(Text.size(), (Columns ? Columns : 80) - 1));
    std::string Padded = fmt::format("\r{:{}}\r", Text, Width);
    Width = Text.size();
    std::ignore = write(STDERR_FILENO, Padded.data(), Padded.size());
  }

  std::mutex Lock;
  std::string Activity, Place, Count;
  std::atomic<bool> WantsCount = false;
  Clock::time_point Start = Clock::now(), LastOutput = Start;

private:
  void paint() {
    using namespace std::chrono_literals;
    std::unique_lock Held(Lock);
    while (!Wake.wait_for(Held, 200ms, [&] { return IsClosing; })) {
      // A count that nothing has renewed is that of a search which is over.
      if (WantsCount.exchange(true))
        Count.clear();
      pid_t Foreground = tcgetpgrp(STDERR_FILENO);
      if (Activity.empty() || Clock::now() - LastOutput < 1s ||
          (Foreground > 0 && Foreground != getpgrp()))
        continue;
      draw(fmt::format("wrightc: {} s: {}{}{}", (Clock::now() - Start) / 1s,
                       Activity, Place, Count));
    }
  }

  size_t Width = 0;
  bool IsClosing = false;
  std::condition_variable Wake;
  std::thread Painter;
};
} // namespace

/// Null unless a Display lives and has a terminal.
static ProgressLine *TheLine = nullptr;

progress::Display::Display() {
  if (isatty(STDERR_FILENO))
    TheLine = new ProgressLine;
}

progress::Display::~Display() { delete std::exchange(TheLine, nullptr); }

bool progress::Display::isOn() { return TheLine; }

void progress::setActivity(StringRef Activity) {
  if (!TheLine)
    return;
  std::lock_guard Held(TheLine->Lock);
  TheLine->Activity = Activity.str();
  TheLine->Place = TheLine->Count = "";
  if (Activity.empty())
    TheLine->draw("");
}

void progress::count(uint64_t Count, StringRef What) {
  if (!TheLine || What.empty() ||
      !TheLine->WantsCount.load(std::memory_order_relaxed))
    return;
  std::lock_guard Held(TheLine->Lock);
  TheLine->WantsCount = false;
  TheLine->Count = fmt::format(", {} {}", Count, What);
}

void progress::reach(StringRef What, uint64_t Number, uint64_t Total) {
  if (!TheLine)
    return;
  std::lock_guard Held(TheLine->Lock);
  TheLine->Place = Total ? fmt::format(", {} {} of {}", What, Number, Total)
                         : fmt::format(", {}", What);
}

void progress::makeWay(function_ref<void()> Write) {
  if (!TheLine)
    return Write();
  std::lock_guard Held(TheLine->Lock);
  TheLine->draw("");
  Write();
  TheLine->LastOutput = ProgressLine::Clock::now();
}
