// What `conform` does with spans; docs/learning.md describes it.

#ifndef WRIGHT_LIB_ANALYSIS_DRIFT_DRIFT_H
#define WRIGHT_LIB_ANALYSIS_DRIFT_DRIFT_H

#include "Analysis/Testing/Obligations.h"
#include "Engine/Follower.h"

namespace wright {

struct SpanOptions {
  Follower::Limits Bounds;
  bool MeasuresCoverage, ListsMissed;
  ArrayRef<Criterion> Criteria;
};

bool hasSpans(const Module &M);

/// Holds the spans of the module to its one configuration.
PassResult conformSpans(const SpanOptions &Options, PassContext &Ctx);

} // namespace wright

#endif
