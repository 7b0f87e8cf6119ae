// Gives each trace a verdict, as the entries of the logs come in.

#ifndef WRIGHT_LIB_ANALYSIS_CONFORM_JUDGE_H
#define WRIGHT_LIB_ANALYSIS_CONFORM_JUDGE_H

#include "Coverage.h"
#include "Logs/Log.h"

#include <deque>

namespace wright {

/// Why a trace does not pass.
struct Deviation {
  Verdict Outcome = Verdict::Fail;
  uint64_t At = 0;
  /// As it was logged; empty at the end of the trace.
  std::string Event;
  std::string Reason, Line;
  /// The last few events before it, and those that could have come.
  std::vector<StringRef> After = {}, Expected = {};
  std::vector<Follower::Objection> Parties = {};
};

struct TraceRun {
  StringRef Name;
  Follower::Position At;
  TraceCoverage::Position Covered = {};
  /// Its entries, and the events among them that the model took.
  uint64_t Entries = 0, Events = 0;
  /// The last events that were taken, by their number modulo its size.
  std::array<LabelId, 8> Recent = {};
  const Trace *LastFile = nullptr;
  uint32_t LastLine = 0;
  /// The time of its last entry, in milliseconds, if time is kept.
  std::optional<int64_t> Now = {};
  /// Whether it is over, and whether the order of some entries was guessed.
  bool HasEnded = false, HasTies = false;
  std::unique_ptr<Deviation> Found = nullptr;
};

class Judge {
public:
  /// \p Coverage may be null. With \p IsPrefix, a trace may stop anywhere.
  /// \p Limit bounds the search for an order of simultaneous entries.
  Judge(Alphabet &Names, Follower &Player, uint64_t Limit,
        TraceCoverage *Coverage, const LogFields &Fields, bool IsPrefix,
        Session &S)
      : Names(Names), Player(Player), Limit(Limit), Coverage(Coverage),
        Fields(Fields), IsPrefix(IsPrefix), Reader(Fields, S) {}

  /// Returns false after an error.
  bool run(ArrayRef<const Trace *> Files);
  /// Whether a machine's timers run by the logs' times, and the milliseconds in
  /// a unit of those, or 0 to tell that by their size.
  bool KeepsTime = false;
  double TimeUnit = 0;
  bool IgnoresUnhandled = false;
  /// In the order of their first entries.
  const std::deque<TraceRun> &traces() const { return Runs; }

private:
  struct Entry {
    uint32_t Run;
    LabelId Event;
    const Trace *File;
    uint32_t Line;
    /// Set if the event is unknown, or only `*` matches it.
    std::string Name = {};
    /// Equal for the entries of one instant.
    uint64_t Instant = 0;
    /// What the model takes: the event, or for a machine that with its data.
    LabelId Label = Event;
    int64_t Time = 0;
  };

  bool readAll(ArrayRef<const Trace *> Files);
  void readAlone(const Trace &File, bool NamesKeys);
  bool merge(std::vector<LogCursor> Stretches);
  std::vector<LogCursor> findStretches(ArrayRef<const Trace *> Files);
  bool advanceInTime(LogCursor &At);
  std::optional<Entry> entryAt(const LogCursor &At, uint32_t Whole);
  uint32_t runNamed(StringRef Name);
  bool takeInSomeOrder(ArrayRef<Entry> Entries, bool IsWhole);
  void offer(Entry E);
  void takeSimultaneous(std::vector<Entry> &Slot);
  Follower::Outcome step(TraceRun &Run, LabelId Label);
  void take(const Entry &E);
  int64_t millisecondsOf(long double Time) const;
  void end(TraceRun &Run);
  Deviation &object(TraceRun &Run, Follower::Outcome Why, LabelId Event);

  Alphabet &Names;
  Follower &Player;
  uint64_t Limit;
  TraceCoverage *Coverage;
  const LogFields &Fields;
  bool IsPrefix;
  LogReader Reader;

  std::deque<TraceRun> Runs;
  llvm::StringMap<uint32_t> ByName;
  std::string KeyPrefix;
  uint64_t Instants = 0;
  /// The entries of the traces that NeedsOrder names, kept until their end.
  llvm::DenseMap<uint32_t, std::vector<Entry>> Kept;
  /// What the logs turned out to need, so that they are read again.
  bool IsOutOfOrder = false, MustRepeat = false;
  llvm::StringMap<bool> NeedsThorough, NeedsOrder;
};

} // namespace wright

#endif
