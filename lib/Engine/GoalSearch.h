// Finds a run of a network that a monitor matches, or proves that there is
// none.

#ifndef WRIGHT_LIB_ENGINE_GOALSEARCH_H
#define WRIGHT_LIB_ENGINE_GOALSEARCH_H

#include "Engine/Monitor.h"
#include "wright/Engine/Explore.h"

namespace wright {

/// Works on networks that are far too large to list, by four means.
///
/// - It is guided by an estimate that lets each part stay in every state that
/// it
///   has reached. Where even that never meets the goal, there is none.
/// - It moves only the parts that the goal is waiting on (a stubborn set), so
///   independent parts are not interleaved.
/// - It searches the parts around the goal with all others left free. That
/// allows
///   more than the network does, so a goal that is out of reach there is proved
///   so.
/// - At last, it reduces the network and the monitor part by part.
class GoalSearch {
public:
  struct Answer {
    enum Form : uint8_t { Found, Impossible, Unknown };

    Form Kind;
    /// If found: the Syncs of the run, with the number of Syncs for the Tick.
    std::vector<uint32_t> Run = {};
    /// If impossible: parts that rule it out on their own; empty for all of
    /// them.
    std::vector<uint32_t> Parts = {};
  };

  /// \p Net must outlive it.
  explicit GoalSearch(const Network &Net);
  ~GoalSearch();

  /// No one search makes more than \p StateLimit states.
  Answer find(const Monitor &Goal, uint64_t StateLimit);
  /// A run with the fewest events if that is found within the limit, else any.
  Answer findShortest(const Monitor &Goal, uint64_t StateLimit);

private:
  std::vector<uint32_t> partsAround(const Monitor &Goal, unsigned Radius) const;

  const Network &Net;
  Digraph SyncsOfPart;
  std::unique_ptr<class Planner> Whole;
};

/// \p Net with only \p Parts, which are in ascending order. Syncs keep their
/// numbers, and lose the parties that are gone.
Network restrictTo(const Network &Net, ArrayRef<uint32_t> Parts);

} // namespace wright

#endif
