// How much of a model the traces have exercised.

#ifndef WRIGHT_LIB_ANALYSIS_CONFORM_COVERAGE_H
#define WRIGHT_LIB_ANALYSIS_CONFORM_COVERAGE_H

#include "Subject.h"

#include "Analysis/Obligations.h"

namespace wright {

/// It counts only what a trace proves: where hidden steps or nondeterminism
/// leave several ways, what all of them do.
class TraceCoverage {
public:
  /// Where one trace stands. A new one is at the start.
  struct Position {
    MonitorSet::Position Monitors;
    uint32_t Node = 0;
  };

  virtual ~TraceCoverage() = default;
  /// The model must allow the event.
  virtual void step(Position &At, LabelId Event) = 0;
  virtual void finish(Position & /*At*/) {}
  /// Forgets all traces.
  virtual void reset() = 0;
  virtual void report(Report &Out, bool ListsMissed) const = 0;

protected:
  static Table totalsIn(Report &Out);
  static Table missedIn(Report &Out);
};

/// By the criteria of `cover`. Null after reporting a limit.
std::unique_ptr<TraceCoverage> coverArchitecture(const Architecture &A,
                                                 ArrayRef<Criterion> Criteria,
                                                 const Subject &Held,
                                                 PassContext &Ctx);

/// States and transitions. \p Graph is \p Model's, with some labels made Tau.
std::unique_ptr<TraceCoverage> coverGraph(const Lts &Model,
                                          const Automaton &Graph);

} // namespace wright

#endif
