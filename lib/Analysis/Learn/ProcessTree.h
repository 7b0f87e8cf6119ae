// The structure of one handler, with how often each part of it was seen.

#ifndef WRIGHT_LIB_ANALYSIS_LEARN_PROCESSTREE_H
#define WRIGHT_LIB_ANALYSIS_LEARN_PROCESSTREE_H

#include "wright/Support/LLVM.h"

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
  bool mayBeEmpty() const;
  /// Whether the two differ only in how often things were seen.
  bool isLike(const ProcessTree &Other) const;
};

/// A node of \p Children, with those that are of its own form taken apart.
ProcessTree combine(ProcessTree::Form Is, uint64_t Times,
                    std::vector<ProcessTree> Children);

/// The runs of \p T that have an event. With \p IsRepeated, one of them may
/// take several rounds of the result.
ProcessTree withoutEmptyRun(ProcessTree T, bool IsRepeated);

} // namespace wright::spans

#endif
