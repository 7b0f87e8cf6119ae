// All that the future of a statechart depends on.

#ifndef WRIGHT_LIB_CHART_SNAPSHOT_H
#define WRIGHT_LIB_CHART_SNAPSHOT_H

#include "Hierarchy.h"

namespace wright::chart {

/// An event on its way to the machine.
struct Message {
  /// NoIndex if no transition is for it.
  LabelId Event = NoIndex;
  /// What `_event` is, but for its data; only if anything reads that.
  Datum Fields = {};
  /// Unset for an event from outside, whose data a test gives.
  Datum Data = {};
};

struct Timer {
  /// In milliseconds. It is 0 where time is not kept.
  int64_t Left;
  Message Sends;
  /// Its id in SCXML, and its state in UML.
  Datum Id;
  /// The probe of the action that started it, if there is one.
  uint32_t Origin = NoIndex;
};

struct Snapshot {
  enum Phase : uint8_t { Running, AtRest, Unstarted };

  /// In document order, with all ancestors.
  std::vector<NodeId> Active;
  /// Pairs of a history and a state that it remembers, sorted.
  std::vector<std::pair<NodeId, NodeId>> Remembered = {};
  /// Events that wait to be handled.
  std::vector<Message> Raised = {}, Posted = {}, Deferred = {};

  // The rest is only for a machine with data.
  Phase Now = Running;
  std::vector<Datum> Values = {};
  /// The soonest first.
  std::vector<Timer> Timers = {};
  /// The states whose completion event is still to be offered; the watches
  /// whose condition has not been false since it fired; the states whose late
  /// data is bound.
  std::vector<uint32_t> Fresh = {}, Spent = {}, Bound = {};
  /// Until it comes to rest: the event at hand, its data from outside, and the
  /// inputs. The last two are objects, with what was given or read so far.
  Message Current = {};
  Datum Data = {}, Given = {};
  /// The time that is still to pass before the next event.
  int64_t Elapsing = 0;

  bool isActive(NodeId N) const { return llvm::binary_search(Active, N); }
  bool hasPendingEvents() const { return !Raised.empty() || !Posted.empty(); }

  /// Appends its words, which start with its innermost active nodes. Those end
  /// at the first NoIndex or with the words.
  void pack(const Hierarchy &Tree, bool WithData,
            std::vector<uint32_t> &Words) const;
  void unpack(const Hierarchy &Tree, ArrayRef<uint32_t> Words);
  static ArrayRef<NodeId> leavesOf(ArrayRef<uint32_t> Words) {
    return Words.take_until([](uint32_t Word) { return Word == NoIndex; });
  }
  /// `a+b`, then `@h` for each state that a history remembers, `!e` for each
  /// event that is pending, and `~e` for each that is deferred.
  std::string name(const Hierarchy &Tree) const;
};

} // namespace wright::chart

#endif
