#include "Judge.h"
#include "Interleaving.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace wright;

uint32_t Judge::runNamed(StringRef Name) {
  auto [Known, IsNew] = ByName.try_emplace(Name, Runs.size());
  if (IsNew)
    Runs.push_back({Known->first(), Player.start(NeedsThorough.lookup(Name))});
  return Known->second;
}

int64_t Judge::millisecondsOf(long double Time) const {
  // A date after 1973 tells its own unit.
  long double Unit =
      Reader.usesDates() ? 1e3
      : TimeUnit > 0     ? TimeUnit
      : Time > 1e17      ? 1e-6
      : Time > 1e14      ? 1e-3
      : Time > 1e11 || StringRef(Fields.Time).ends_with_insensitive("ms") ? 1
                                                                          : 1e3;
  return std::llroundl(Time * Unit);
}

/// \p Whole is the trace that gets every entry, unless keys split them.
std::optional<Judge::Entry> Judge::entryAt(const LogCursor &At,
                                           uint32_t Whole) {
  Entry E{Whole, Names.resolve(At.Event), At.In, At.Line};
  if (E.Event < Names.events().size() && Names.events()[E.Event] == "*")
    E.Name = At.Event;
  if (E.Event == Alphabet::Unknown) {
    E.Name = At.Event;
    if (At.Event.empty())
      Reader.reject(
          At, fmt::format("this entry has no '{}'; name the event's field "
                          "with field=NAME, or map \"\" to 'ignore' to pass "
                          "over such entries",
                          llvm::join(Fields.Event, "' or '")));
    else if (!llvm::json::isUTF8(At.Event) ||
             StringRef(At.Event).contains('\0'))
      Reader.reject(At, "this line is not UTF-8 text; save the file as UTF-8");
  }
  if (MachineSpace *Space = Player.machine();
      Space && Space->hasData() && E.Event >= FirstEvent &&
      E.Event < Names.events().size() && !Names.hidden()[E.Event]) {
    StringRef Label = Names.events()[E.Event];
    bool IsLonger =
        Label == "*" || StringRef(At.Event).starts_with(Label.str() + ".");
    E.Label =
        Space->labelOf({E.Event, IsLonger ? Datum::string(At.Event) : Datum(),
                        At.Data, At.Data});
    E.Time = KeepsTime ? millisecondsOf(At.Time) : 0;
  }
  if (Whole != NoIndex)
    return E;
  if (!At.Key.empty()) {
    E.Run = KeyPrefix.empty() ? runNamed(At.Key) : runNamed(KeyPrefix + At.Key);
    return E;
  }
  if (E.Event != Alphabet::Skipped)
    Reader.reject(At, fmt::format("this entry has no '{}', so it is in no "
                                  "trace; map '{}' to 'ignore' to pass over it",
                                  llvm::join(Fields.Key, "' or '"), At.Event));
  return std::nullopt;
}

Deviation &Judge::object(TraceRun &Run, Follower::Outcome Why, LabelId Event) {
  Run.Found = std::make_unique<Deviation>();
  Deviation &F = *Run.Found;
  F.At = Run.Entries;
  if (Run.LastFile)
    F.Line = fmt::format("{}:{}", Run.LastFile->File.Path, Run.LastLine);
  const uint64_t Span = Run.Recent.size();
  for (uint64_t I = std::max(Run.Events, Span) - Span; I < Run.Events; ++I)
    F.After.push_back(Names.nameOf(Run.Recent[I % Span]));
  if (Why == Follower::Unsure && !Run.At.IsThorough)
    MustRepeat = NeedsThorough[Run.Name] = true;
  // The order that was guessed at some instant may be to blame.
  if (Run.HasTies && !std::exchange(NeedsOrder[Run.Name], true))
    MustRepeat = true;
  if (Why != Follower::Refused) {
    F.Outcome = Verdict::Unknown;
    return F;
  }
  if (Run.HasEnded)
    return F;
  for (LabelId E : Player.expected(Run.At))
    F.Expected.push_back(Names.events()[E]);
  if (Event != Alphabet::Unknown)
    F.Parties = Player.objections(Run.At, Event);
  return F;
}

Follower::Outcome Judge::step(TraceRun &Run, LabelId Label) {
  Follower::Outcome Result = Player.step(Run.At, Label);
  if (Result == Follower::Taken && Coverage)
    Coverage->step(Run.Covered, Label);
  return Result == Follower::Refused && IgnoresUnhandled ? Follower::Taken
                                                         : Result;
}

void Judge::take(const Entry &E) {
  TraceRun &Run = Runs[E.Run];
  if (!Run.Found && E.Event != Alphabet::Skipped) {
    Run.LastFile = E.File;
    Run.LastLine = E.Line;
    bool IsUnknown = E.Event == Alphabet::Unknown;
    Follower::Outcome Result =
        IsUnknown || Run.HasEnded ? Follower::Refused : Follower::Taken;
    if (KeepsTime && E.Label >= StimulusBit && Result == Follower::Taken)
      if (int64_t Wait =
              E.Time - std::exchange(Run.Now, E.Time).value_or(E.Time);
          Wait > 0)
        Result = step(Run, Player.machine()->labelOf({.Wait = Wait}));
    if (Result == Follower::Taken)
      Result = step(Run, E.Label);
    if (Result == Follower::Taken) {
      Run.Recent[Run.Events++ % Run.Recent.size()] = E.Event;
      Run.HasEnded = E.Event == Tick && Player.rest() != NoIndex;
    } else {
      Deviation &F = object(Run, Result, E.Event);
      F.Event =
          IsUnknown || !E.Name.empty() ? E.Name : Names.nameOf(E.Event).str();
      F.Reason = fmt::format(
          "'{}' {}", F.Event,
          IsUnknown ? "is no event of the model; rename or ignore it in the "
                      "mapping"
          : F.Outcome == Verdict::Fail
              ? "is not allowed here"
              : "needs a longer search for hidden steps");
    }
  }
  ++Run.Entries;
}

void Judge::end(TraceRun &Run) {
  if (Run.Found)
    return;
  if (Coverage && !IsPrefix && Run.Events)
    Coverage->finish(Run.Covered);
  if (IsPrefix || Run.HasEnded)
    return;
  if (!Run.Events) {
    object(Run, Follower::Refused, Alphabet::Unknown).Reason =
        "the trace is empty";
    return;
  }
  if (Player.rest() == NoIndex)
    return;
  Follower::Outcome Result = Player.probe(Run.At, Player.rest());
  if (Result != Follower::Taken)
    object(Run, Result, Player.rest()).Reason =
        Result == Follower::Refused
            ? "the trace ends while a party still has an event to initiate"
            : "the end needs a longer search for hidden steps";
}

void Judge::readAlone(const Trace &File, bool NamesKeys) {
  bool IsSplit = File.Layout == Trace::Format::JsonLines && !Fields.Key.empty();
  uint32_t Whole = IsSplit ? NoIndex : runNamed(File.name());
  KeyPrefix = NamesKeys ? File.name().str() + ":" : "";
  for (LogCursor At(File); Reader.advance(At);)
    if (std::optional<Entry> E = entryAt(At, Whole))
      take(*E);
  KeyPrefix.clear();
}

/// Takes entries of one trace, which are sorted by instant and then by file, in
/// an order that the model allows. Returns false if the search was cut short.
bool Judge::takeInSomeOrder(ArrayRef<Entry> Entries, bool IsWhole) {
  constexpr uint64_t QuickRetreats = 100, RetreatsPerEntry = 20;
  std::vector<Queue> Queues;
  SmallVector<ArrayRef<Entry>> Left;
  for (ArrayRef<Entry> Rest = Entries; !Rest.empty();
       Rest = Rest.drop_front(Left.back().size())) {
    Left.push_back(Rest.take_while([&](const Entry &E) {
      return E.Instant == Rest.front().Instant && E.File == Rest.front().File;
    }));
    Queues.push_back({Rest.front().Instant, {}});
    for (const Entry &E : Left.back())
      Queues.back().Events.push_back(E.Label);
  }
  TraceRun &Run = Runs[Entries.front().Run];
  Budget Retreats((IsWhole ? Limit : QuickRetreats) +
                      RetreatsPerEntry * Entries.size(),
                  "", "");
  if (Queues.size() > 1 && !Run.Found) {
    Run.HasTies = true;
    for (uint32_t Q :
         interleave(Player, Run.At, Queues,
                    IsWhole && !IsPrefix ? Player.rest() : NoIndex, Retreats)) {
      take(Left[Q].front());
      Left[Q] = Left[Q].drop_front();
    }
  }
  for (ArrayRef<Entry> Rest : Left)
    for (const Entry &E : Rest)
      take(E);
  return !Retreats.exhausted();
}

/// Takes an entry, unless its trace must be ordered as a whole.
void Judge::offer(Entry E) {
  if (!NeedsOrder.empty() && NeedsOrder.lookup(Runs[E.Run].Name))
    Kept[E.Run].push_back(std::move(E));
  else
    take(E);
}

/// A clock that is too coarse says nothing of the order between files. So each
/// trace takes its entries of one instant in an order that the model allows.
void Judge::takeSimultaneous(std::vector<Entry> &Slot) {
  llvm::stable_sort(
      Slot, [](const Entry &A, const Entry &B) { return A.Run < B.Run; });
  for (ArrayRef<Entry> Rest = Slot; !Rest.empty();) {
    ArrayRef<Entry> Own = Rest.take_while(
        [&](const Entry &E) { return E.Run == Rest.front().Run; });
    Rest = Rest.drop_front(Own.size());
    if (Own.front().File == Own.back().File ||
        NeedsOrder.lookup(Runs[Own.front().Run].Name))
      for (const Entry &E : Own)
        offer(E);
    else
      takeInSomeOrder(Own, false);
  }
  Slot.clear();
}

/// An entry that is skipped needs no time.
bool Judge::advanceInTime(LogCursor &At) {
  if (!Reader.advance(At))
    return false;
  if (!At.HasTime && Names.resolve(At.Event) != Alphabet::Skipped)
    Reader.reject(At, fmt::format("this entry has no '{}'", Fields.Time));
  return !Reader.hasFailed();
}

/// Cuts the files wherever their time goes back.
std::vector<LogCursor> Judge::findStretches(ArrayRef<const Trace *> Files) {
  std::vector<LogCursor> Stretches;
  for (const Trace *File : Files) {
    Stretches.emplace_back(*File);
    if (!IsOutOfOrder)
      continue;
    LogCursor At(*File);
    for (bool IsFirst = true;; IsFirst = false) {
      StringRef Rest = At.Rest;
      uint32_t Line = At.Line;
      long double Time = At.Time;
      if (!advanceInTime(At))
        break;
      if (IsFirst || At.Time >= Time)
        continue;
      Stretches.back().Rest = Stretches.back().Rest.drop_back(Rest.size());
      LogCursor &Next = Stretches.emplace_back(*File);
      Next.Rest = Rest;
      Next.Line = Line;
    }
  }
  return Stretches;
}

/// Returns false if the time goes back within a stretch.
bool Judge::merge(std::vector<LogCursor> Stretches) {
  std::vector<std::string> Names;
  for (const LogCursor &At : Stretches)
    if (&At == Stretches.data() || At.In != (&At - 1)->In)
      Names.push_back(At.In->name().str());
  uint32_t Whole =
      Fields.Key.empty() ? runNamed(llvm::join(Names, " + ")) : NoIndex;

  std::vector<LogCursor *> Heap;
  auto IsLater = [](const LogCursor *A, const LogCursor *B) {
    return A->Time != B->Time ? A->Time > B->Time : A > B;
  };
  for (LogCursor &At : Stretches)
    if (advanceInTime(At))
      Heap.push_back(&At);
  std::make_heap(Heap.begin(), Heap.end(), IsLater);
  std::vector<Entry> Slot;
  while (!Heap.empty() && !Reader.hasFailed()) {
    std::pop_heap(Heap.begin(), Heap.end(), IsLater);
    LogCursor &At = *Heap.back();
    Heap.pop_back();
    const long double Now = At.Time;
    bool IsTied = !Heap.empty() && Heap.front()->Time == Now, HasMore = true;
    for (; HasMore && At.Time == Now; HasMore = advanceInTime(At))
      if (std::optional<Entry> E = entryAt(At, Whole)) {
        E->Instant = Instants;
        IsTied || !Slot.empty() ? Slot.push_back(std::move(*E))
                                : offer(std::move(*E));
      }
    if (HasMore && At.Time < Now)
      return false;
    if (HasMore) {
      Heap.push_back(&At);
      std::push_heap(Heap.begin(), Heap.end(), IsLater);
    }
    if (!IsTied && !Slot.empty())
      takeSimultaneous(Slot);
    Instants += !IsTied;
  }
  return true;
}

/// Returns false if the logs must be read again.
bool Judge::readAll(ArrayRef<const Trace *> Files) {
  auto IsLog = [](const Trace *File) {
    return File->Layout == Trace::Format::JsonLines;
  };
  std::vector<const Trace *> Logs;
  llvm::copy_if(Files, std::back_inserter(Logs), IsLog);
  for (const Trace *File : Files)
    if (!IsLog(File) || Fields.Time.empty())
      readAlone(*File, Logs.size() > 1);
  if (!Fields.Time.empty() && !Logs.empty() && !merge(findStretches(Logs))) {
    IsOutOfOrder = true;
    return false;
  }

  for (const auto &[Index, Entries] : Kept) {
    if (takeInSomeOrder(Entries, true))
      continue;
    TraceRun &Run = Runs[Index];
    end(Run);
    if (Run.Found) {
      Run.Found->Outcome = Verdict::Unknown;
      Run.Found->Reason += ", unless the entries of some instant came in an "
                           "order that the search did not reach";
    }
  }
  // A key that has only skipped entries, such as a health check's, is no trace.
  llvm::StringMap<bool> IsFile;
  for (const Trace *File : Files)
    IsFile[File->name()] = !IsLog(File);
  if (!Fields.Key.empty())
    std::erase_if(Runs, [&](const TraceRun &Run) {
      return !Run.Events && !Run.Found && !IsFile.lookup(Run.Name);
    });
  if (!Fields.Key.empty() && !Logs.empty() &&
      llvm::all_of(Runs,
                   [&](TraceRun &Run) { return IsFile.lookup(Run.Name); }))
    Runs.push_back({Logs.front()->name(), Player.start(false)});
  for (TraceRun &Run : Runs)
    end(Run);
  return !std::exchange(MustRepeat, false);
}

bool Judge::run(ArrayRef<const Trace *> Files) {
  while (!readAll(Files) && !Reader.hasFailed()) {
    Runs.clear();
    ByName.clear();
    Kept.clear();
    if (Coverage)
      Coverage->reset();
  }
  return !Reader.hasFailed();
}
