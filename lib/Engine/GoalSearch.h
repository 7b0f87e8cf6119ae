// Finds a run of a network that a monitor matches, or proves that there is
// none.

#ifndef WRIGHT_LIB_ENGINE_GOALSEARCH_H
#define WRIGHT_LIB_ENGINE_GOALSEARCH_H

#include "Engine/Monitor.h"
#include "wright/Engine/Explore.h"

#include "llvm/ADT/DenseSet.h"

namespace wright {

/// Works on networks that are far too large to list, by these means.
///
/// - It fetches the parties of each step in turn, which is all that most goals
///   need.
/// - It is guided by an estimate that lets each part stay in every state that
///   it has reached. Where even that never meets the goal, there is none.
/// - Where that misleads, it first keeps each part of the goal to the shortest
///   way by which that part alone could meet it.
/// - It moves only the parts that the goal is waiting on (a stubborn set), so
///   independent parts are not interleaved.
/// - It searches the parts around the goal with all others left free. That
///   proves the goal impossible, or gives a run for the others to supply.
/// - Once goals have cost much, it rules out the states that break a count,
///   looks at just one round of parts that work in rounds, and makes one graph
///   of all the network's runs, or of random ones.
/// - Where errands wait in a circle or meet a dead end, it reduces just those
///   parts, to rule out the step that they wait for.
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
    /// If found, and the run has no Tick: where it leaves each part.
    std::vector<StateId> End = {};
  };

  /// Both must outlive it. Where no search is needed, a run has few of the flat
  /// arcs in \p Disliked.
  explicit GoalSearch(const Network &Net,
                      const llvm::BitVector *Disliked = nullptr);
  ~GoalSearch();

  /// No one search makes more than \p StateLimit states, and it widens them
  /// only while all together cost less than one such may. With \p IsBrief, it
  /// never widens them.
  Answer find(const Monitor &Goal, uint64_t StateLimit, bool IsBrief = false);
  /// A brief search, without proofs, for a run that takes none of the flat arcs
  /// in \p Avoided.
  Answer findAvoiding(const Monitor &Goal, const llvm::BitVector &Avoided,
                      uint64_t StateLimit);

  /// A run with the fewest events if that is found within the limit, else any.
  Answer findShortest(const Monitor &Goal, uint64_t StateLimit);

  /// The steps of all errands, estimates and searches on the whole network.
  uint64_t work() const;

private:
  class Attempt;
  friend class Rounds;
  enum Means : uint8_t {
    ByErrands,
    ByPlan,
    ByRound,
    ByPiece,
    ByWalk,
    ByNeighbours,
    ByListing,
    BySearch,
    ByReduction
  };

  /// Only runs errands or, with \p IsPlanned, follows plans: with and without a
  /// focus.
  Answer dash(const Monitor &Goal, const llvm::BitVector *Avoided,
              uint64_t StateLimit, bool IsPlanned);
  /// Spends on what serves all goals as much as the hard ones have cost so far.
  void learn(uint64_t StateLimit);
  void learnFromCounts();
  /// Returns whether it ruled out a step for which the last errands waited.
  bool learnFromSnags(uint64_t StateLimit);
  /// If \p Goal, which is impossible, is one step, no other goal need try that.
  void learnFrom(const Monitor &Goal);
  /// Makes errands know of the Disproved arcs.
  void reprice();
  /// The steps of all searches, those of pieces and rounds too.
  uint64_t allWork() const;
  /// Even a straight run may need a few states for each part.
  uint64_t firstAllowance() const { return 200 + 8 * Net.Parts.size(); }

  const Network &Net;
  std::unique_ptr<class Pieces> Around;
  std::unique_ptr<class Planner> Whole;
  /// Made for the first goal.
  std::unique_ptr<class Errands> Direct;
  std::unique_ptr<class Focus> Alone;
  /// Flat arcs that no run takes, of which the errands do not know yet.
  std::vector<uint32_t> Disproved;
  /// Made once goals have cost much.
  std::unique_ptr<class Census> AllRuns, SomeRuns;
  std::unique_ptr<class Rounds> Inductive;
  /// The first Sync of each snag that it has tried, and how many more may fail.
  llvm::DenseSet<uint32_t> Snagged;
  unsigned SnagsLeft = 8;
  /// One round is not divided into rounds again.
  bool IsOfRound = false;
  const llvm::BitVector *Disliked;
  /// How the last goal ended that no errand met.
  Means LastEnd = ByPlan;
  /// What goals had cost when it last learned and repriced, and what pieces
  /// have cost for goals that were already known to be impossible.
  uint64_t Learned = 0, Repriced = 0, ForReasons = 0;
};

/// \p Net with only \p Parts, which are in ascending order. Syncs keep their
/// numbers, and lose the parties that are gone.
Network restrictTo(const Network &Net, ArrayRef<uint32_t> Parts);

/// \p Net with each part starting at its entry of \p Locals.
Network startingAt(Network Net, ArrayRef<StateId> Locals);

} // namespace wright

#endif
