// What is mined by counting: the uses of one port, and the rounds of a loop.

#ifndef WRIGHT_LIB_ANALYSIS_LEARN_ROUNDS_H
#define WRIGHT_LIB_ANALYSIS_LEARN_ROUNDS_H

#include "ProcessTree.h"

#include "Spans/Shapes.h"

#include <set>

namespace wright::spans {

/// What \p Count executions did.
struct Observation {
  /// As in a RunShape.
  std::vector<Burst> Bursts;
  uint64_t Count;
  uint32_t Reply;
  /// Whether the handler gave up after these, and whether some may be missing.
  bool Fails, HasGaps;
};
using Sample = std::vector<Observation>;

/// How many executions \p Log stands for.
uint64_t timesOf(const Sample &Log);

/// A loop that was entered \p Times. The sets hold the numbers of rounds in the
/// observations without gaps and with them. One that enough observations share
/// is taken to be fixed.
ProcessTree loopOf(ProcessTree Body, uint64_t Times,
                   const std::set<size_t> &Whole,
                   const std::set<size_t> &Partial);

/// For a log with one port, and no empty observation.
ProcessTree mineOnePort(const Sample &Log);

} // namespace wright::spans

#endif
