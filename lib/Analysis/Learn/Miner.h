// Finds the structure of one handler in the shapes of its executions.

#ifndef WRIGHT_LIB_ANALYSIS_LEARN_MINER_H
#define WRIGHT_LIB_ANALYSIS_LEARN_MINER_H

#include "Spans/Shapes.h"

namespace wright::spans {

struct ProcessTree {
  enum Form : uint8_t {
    /// Nothing, and the handler's reply that it has failed.
    Skip,
    Fail,
    /// One use of a port, which may be tried again if it fails.
    Use,
    Sequence,
    Choice,
    /// No two branches share a port, and none holds a Fail.
    Parallel,
    /// Its one child, once or more; or just Rounds times.
    Loop,
    Repeat
  };

  Form Is;
  /// How often it was entered.
  uint64_t Times = 0;
  std::vector<ProcessTree> Children = {};
  uint32_t Port = NoIndex, Rounds = 0;
  /// For a Use, how often each outcome was followed by what.
  struct Sequels {
    uint64_t GoesOn = 0, Fails = 0, Retries = 0;

    uint64_t total() const { return GoesOn + Fails + Retries; }
  } Ok = {}, Err = {};
  /// For a Use, how often it ended after the handler's reply.
  uint64_t Late = 0;

  bool mayFail() const;
  bool mayEnd() const;
};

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
