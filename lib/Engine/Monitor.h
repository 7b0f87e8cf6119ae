// Watches a network's runs for a pattern of synchronisations.

#ifndef WRIGHT_LIB_ENGINE_MONITOR_H
#define WRIGHT_LIB_ENGINE_MONITOR_H

#include "wright/IR/Automaton.h"

namespace wright {

/// A nondeterministic automaton whose labels are the indices of a network's
/// Syncs; the number of Syncs stands for the Tick. It starts in state 0, and
/// has matched once it is in state 1. A state ignores the labels for which it
/// has no arc, and an arc to NoIndex gives up.
struct Monitor {
  static constexpr StateId Start = 0, Matched = 1;

  /// Each state's arcs, sorted by finish().
  std::vector<std::vector<Arc>> States{2};
  /// For the pattern that every run matches.
  bool IsTrivial = false;

  /// One arc of one part, which no Sync tells from the part's other arcs.
  struct Passage {
    uint32_t Part, Arc;
    /// Where the monitor may go from its start when the arc is taken.
    StateId Opens;
  };
  /// Only GoalSearch heeds it. The start of such a monitor has no arcs.
  std::optional<Passage> Gate;

  /// Matches the runs that start with \p Events, if they are seen only through
  /// \p Seen, which are Syncs with their events.
  static Monitor ofTrace(ArrayRef<LabelId> Events,
                         ArrayRef<std::pair<uint32_t, LabelId>> Seen);

  StateId addState() {
    States.emplace_back();
    return States.size() - 1;
  }
  void add(StateId From, ArrayRef<uint32_t> Syncs, StateId To) {
    for (uint32_t Sync : Syncs)
      States[From].push_back({Sync, To});
  }
  void finish();
  ArrayRef<Arc> arcs(StateId From, uint32_t Sync) const;
  /// The positions in \p Run of the steps that make its first match, if any.
  std::vector<uint32_t> findMatch(ArrayRef<uint32_t> Run) const;
};

/// Runs many monitors at once, with a bit for each of their states. A step
/// costs time only for the monitors that watch it.
class MonitorSet {
public:
  /// Words of bits, each with its number.
  using Words = std::vector<std::pair<uint32_t, uint64_t>>;
  /// Where the monitors stand in one run: the bits that differ from the start.
  using Position = Words;

  MonitorSet(ArrayRef<const Monitor *> Monitors, size_t NumSyncs);

  /// Takes one step, which is one of \p Syncs.
  void step(Position &Run, ArrayRef<uint32_t> Syncs);
  /// Takes all the steps of a new run.
  void follow(ArrayRef<uint32_t> Run);
  /// The monitors that have matched in any run.
  const llvm::BitVector &matched() const { return Done; }
  void forgetMatches() { Done = Trivial; }

private:
  /// What one Sync does.
  struct Effect {
    /// The states that it ends, in ascending order.
    Words Leaves;
    /// Each takes some bits of a word, turned left, to another word.
    struct Move {
      uint32_t From, To, Turn;
      uint64_t Bits;
    };
    std::vector<Move> Moves;
  };

  void advance(ArrayRef<uint32_t> Syncs);
  void write(uint32_t Word, uint64_t Bits) {
    Now[Word] = Bits;
    if (!IsTouched[Word])
      IsTouched.set(Touched.emplace_back(Word));
  }
  /// Notes the matches and where the monitors stand, after which they are at
  /// the start again.
  void takePosition(Position &Into);

  std::vector<Effect> Effects;
  /// There are this many words for the starts, as many for the matches, and
  /// then those for the other states.
  uint32_t NumStarts;
  std::vector<uint64_t> Start, Now;
  /// The words of Now that were written.
  llvm::BitVector IsTouched;
  std::vector<uint32_t> Touched;
  Words Entered;
  llvm::BitVector Trivial, Done;
};

} // namespace wright

#endif
