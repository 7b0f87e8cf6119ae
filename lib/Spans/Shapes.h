// An execution without its ids and times: what it did, and in what partial
// order. A million executions have few shapes, and each is mined or judged
// once.

#ifndef WRIGHT_LIB_SPANS_SHAPES_H
#define WRIGHT_LIB_SPANS_SHAPES_H

#include "Spans/Executions.h"
#include "wright/Support/Numbering.h"

namespace wright::spans {

/// The uses of one port that overlap. A port carries one call at a time, so
/// they count as made in a row, with those that failed last.
struct Burst {
  uint32_t Port;
  /// Start and End are ranks, which compare only on one clock.
  uint32_t Clock, Start, End;
  uint32_t Count, Failures;

  bool precedes(const Burst &Other) const {
    return Clock == Other.Clock && End <= Other.Start && Start < Other.End;
  }
};

struct RunShape {
  uint32_t Handler;
  /// The rank of the reply on the execution's own clock.
  uint32_t Reply;
  bool Failed, HasGaps;
  /// By clock, start and end. Those of one port share a clock.
  std::vector<Burst> Bursts;
};

class Shapes {
public:
  /// In place of a port: the action is left out, or is of no known port.
  static constexpr uint32_t Skip = NoIndex, Gap = NoIndex - 1;

  /// \p PortOf has an entry for each activity. Both must outlive this.
  Shapes(const Executions &Seen, ArrayRef<uint32_t> PortOf)
      : Seen(Seen), PortOf(PortOf) {}

  /// Shapes are numbered as they are first met.
  /// With \p IsPatchy, any execution of an incomplete trace has gaps.
  uint32_t numberOf(const Executions::Execution &E, uint32_t Handler,
                    bool IsPatchy = false);
  const RunShape &operator[](uint32_t Number) const { return All[Number]; }
  size_t size() const { return All.size(); }
  /// The actions of a burst of the execution that was numbered last.
  ArrayRef<const Executions::Action *> actionsOf(size_t Index) const {
    return ArrayRef(Actions).slice(Timed[Index].First, Timed[Index].Count);
  }

private:
  struct TimedBurst {
    uint32_t Port, Clock;
    uint64_t Start, End;
    uint32_t First, Count, Failures;
  };

  void findBursts(const Executions::Execution &E, uint64_t &Reply);

  const Executions &Seen;
  ArrayRef<uint32_t> PortOf;
  std::deque<RunShape> All;
  TupleTable<uint32_t> Numbers;

  std::vector<const Executions::Action *> Actions;
  std::vector<TimedBurst> Timed;
  std::vector<std::pair<uint32_t, uint64_t>> Times;
  std::vector<uint32_t> Key;
};

} // namespace wright::spans

#endif
