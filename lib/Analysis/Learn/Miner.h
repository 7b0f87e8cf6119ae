// Finds the structure of one handler in the shapes of its executions.

#ifndef WRIGHT_LIB_ANALYSIS_LEARN_MINER_H
#define WRIGHT_LIB_ANALYSIS_LEARN_MINER_H

#include "ProcessTree.h"

#include "Spans/Shapes.h"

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

/// A tree that allows each observation. It depends on the numbers of the ports,
/// and not on the order of \p Log.
ProcessTree mine(std::vector<Observation> Log);

} // namespace wright::spans

#endif
