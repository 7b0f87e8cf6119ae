// Finds a run of a network that a monitor matches, or proves that there is
// none.

#ifndef WRIGHT_LIB_ENGINE_GOALSEARCH_H
#define WRIGHT_LIB_ENGINE_GOALSEARCH_H

#include "Engine/Monitor.h"
#include "wright/Engine/Explore.h"

namespace wright {

/// Works on networks that are far too large to list, by six means.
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
///   allows more than the network does, so a goal that is out of reach there is
///   proved so.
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

  /// No one search makes more than \p StateLimit states. With \p IsBrief, it
  /// gives up where it would widen its searches.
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
  std::vector<uint32_t> partsAround(const Monitor &Goal, unsigned Radius) const;

  /// Only runs errands or, with \p IsPlanned, follows plans: with and without a
  /// focus.
  Answer dash(const Monitor &Goal, const llvm::BitVector *Avoided,
              uint64_t StateLimit, bool IsPlanned);
  /// Whether \p Parts rule out the goal, with all others left free.
  bool isRuledOutBy(const std::vector<uint32_t> &Parts, Monitor Goal,
                    uint64_t StateLimit);
  /// Even a straight run may need a few states for each part.
  uint64_t firstAllowance() const { return 200 + 8 * Net.Parts.size(); }

  const Network &Net;
  Digraph SyncsOfPart;
  std::unique_ptr<class Planner> Whole;
  /// Made for the first goal.
  std::unique_ptr<class Errands> Direct;
  const llvm::BitVector *Disliked;
  /// How the last goal ended that no errand met. Goals that are alike come in a
  /// row, so the next is first tried in the same way.
  enum { ByPlan, BySearch, ByProof } LastEnd = ByPlan;
  /// The pieces of the last proofs.
  struct Piece;
  std::vector<std::unique_ptr<Piece>> Pieces;
  /// What the pieces have cost so far, and how much of that went to goals that
  /// were already known to be impossible.
  uint64_t PieceWork = 0, ForReasons = 0;
};

/// \p Net with only \p Parts, which are in ascending order. Syncs keep their
/// numbers, and lose the parties that are gone.
Network restrictTo(const Network &Net, ArrayRef<uint32_t> Parts);

/// \p Net with each part starting at its entry of \p Locals.
Network startingAt(Network Net, ArrayRef<StateId> Locals);

} // namespace wright

#endif
