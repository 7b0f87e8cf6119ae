// How much of a model the traces have exercised.

#ifndef WRIGHT_LIB_ANALYSIS_CONFORM_COVERAGE_H
#define WRIGHT_LIB_ANALYSIS_CONFORM_COVERAGE_H

#include "Engine/Follower.h"

#include "Analysis/Testing/Obligations.h"
#include "Engine/MonitorSet.h"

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
  /// The same if it is known which instance of a connector took part, or with
  /// NoIndex that this is not known.
  virtual void stepThrough(Position &At, LabelId Event,
                           uint32_t /*Connector*/) {
    step(At, Event);
  }
  virtual void finish(Position & /*At*/) {}
  /// Forgets all traces.
  virtual void reset() = 0;
  virtual void report(Report &Out, bool ListsMissed) const = 0;

protected:
  static Table totalsIn(Report &Out);
  static Table missedIn(Report &Out);
};

/// By the criteria of `cover` that come before Faults. Null after reporting a
/// limit.
std::unique_ptr<TraceCoverage> coverArchitecture(const Lts &Model,
                                                 ArrayRef<Criterion> Criteria,
                                                 const Alphabet &Names,
                                                 PassContext &Ctx,
                                                 bool KnowsConnectors = false);

/// The states and transitions of the source of \p Space, which is \p Model's.
/// Its work is bounded by a multiple of \p SearchLimit.
std::unique_ptr<TraceCoverage> coverMachine(const Lts &Model,
                                            MachineSpace &Space,
                                            const Alphabet &Names,
                                            uint64_t SearchLimit);

} // namespace wright

#endif
