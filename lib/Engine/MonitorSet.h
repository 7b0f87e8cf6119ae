// Runs many monitors at once.

#ifndef WRIGHT_LIB_ENGINE_MONITORSET_H
#define WRIGHT_LIB_ENGINE_MONITORSET_H

#include "Engine/Monitor.h"

namespace wright {

/// States that the same runs reach are one bit, whichever monitors they are of.
/// A step costs a word for each 64 bits that watch it, and the arcs it takes.
class MonitorSet {
public:
  /// Words of bits, each with its number.
  using Words = std::vector<std::pair<uint32_t, uint64_t>>;
  /// Where the monitors stand in one run: the bits that differ from the start.
  using Position = Words;

  /// Each monitor must be finished.
  MonitorSet(ArrayRef<const Monitor *> Monitors, size_t NumSyncs);

  /// Takes one step, which is one of \p Syncs.
  void step(Position &Run, ArrayRef<uint32_t> Syncs);
  /// Takes all the steps of a new run.
  void follow(ArrayRef<uint32_t> Run);
  /// The monitors that have matched in any run.
  const llvm::BitVector &matched() const { return Done; }
  /// The same, in no order.
  ArrayRef<uint32_t> matches() const { return Matches; }
  void forgetMatches();

private:
  class Merger;
  /// In a target, it marks the number of a monitor that matches.
  static constexpr uint32_t MatchBit = 1U << 31;

  /// What one Sync does. All three are in ascending order.
  struct Effect {
    /// The states that it ends, and those that have an arc for it.
    Words Leaves, Sources;
    std::vector<Digraph::Edge> Arcs;
  };

  /// Tells \p Touch of each word of Now that it writes.
  template <typename Listener>
  void advance(ArrayRef<uint32_t> Syncs, Listener Touch);

  std::vector<Effect> Effects;
  /// Between calls, these are the same.
  std::vector<uint64_t> Start, Now;
  std::vector<uint32_t> Touched;
  /// The arcs that a step takes.
  std::vector<ArrayRef<Digraph::Edge>> Taken;
  llvm::BitVector Done;
  /// Those that every run matches come first.
  std::vector<uint32_t> Matches;
  size_t NumTrivial = 0;
};

} // namespace wright

#endif
