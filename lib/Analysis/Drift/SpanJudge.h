// Holds each execution to its handler, and keeps what failures have in common.

#ifndef WRIGHT_LIB_ANALYSIS_DRIFT_SPANJUDGE_H
#define WRIGHT_LIB_ANALYSIS_DRIFT_SPANJUDGE_H

#include "HandlerCopy.h"

#include "Analysis/Conform/Coverage.h"

#include "llvm/ADT/DenseSet.h"

namespace wright::spans {

class SpanJudge {
public:
  struct Cause {
    Verdict Outcome;
    std::string Reason;
    std::vector<StringRef> Expected;
    Loc Where;
  };
  struct Finding {
    uint32_t Cause;
    uint64_t Span;
  };
  struct Result {
    /// One for each cause that the trace has.
    SmallVector<Finding, 1> Findings;
    bool IsIncomplete = false;
  };

  /// \p Coverage may be null. All must outlive it.
  SpanJudge(const Lts &Model, const Alphabet &Names, const Executions &Seen,
            const Ties &Tied, Follower::Limits Bounds, TraceCoverage *Coverage);

  Result judge(const Executions::Tree &Trace);
  ArrayRef<Cause> causes() const { return Causes; }

private:
  using Execution = Executions::Execution;

  /// What is known of a shape.
  struct Judged {
    HandlerCopy::Ruling Ruling;
    uint32_t Cause = NoIndex;
  };

  void tieOperation(uint32_t Operation);
  void tieActivity(uint32_t Activity);
  uint32_t causeOf(Cause New);
  Judged judgeShape(const RunShape &S, uint32_t Operation);
  std::string describe(const Executions::Activity &A) const;
  void cover(uint32_t Root, uint32_t Base);

  const Lts &Model;
  const Alphabet &Names;
  const Executions &Seen;
  const Ties &Tied;
  Follower::Limits Bounds;
  TraceCoverage *Coverage;

  std::vector<Cause> Causes;
  std::map<std::tuple<std::string, std::vector<StringRef>, Loc>, uint32_t>
      CauseIds;
  std::map<std::array<LabelId, 3>, std::unique_ptr<HandlerCopy>> Copies;
  /// By operation: its handler, or else why it has none.
  std::vector<HandlerCopy *> HandlerOf;
  std::vector<uint32_t> Unserved;
  /// By activity: its place in Ports, or else why it has none.
  std::vector<uint32_t> PortOf, Unused;
  std::vector<PortTie> Ports;
  std::map<std::array<LabelId, 4>, uint32_t> PortIds;

  Shapes Distinct;
  std::deque<Judged> Rulings;
  /// For each execution of the trace at hand: its shape if it passed without
  /// gaps, a hash of all that lies under it, and whether coverage has had it.
  std::vector<uint32_t> Passed;
  std::vector<uint64_t> Hashes;
  llvm::BitVector IsBelow;
  llvm::DenseSet<uint64_t> Covered;
};

} // namespace wright::spans

#endif
