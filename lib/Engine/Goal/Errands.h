// Builds a run for a monitor by fetching the parties of each step in turn.

#ifndef WRIGHT_LIB_ENGINE_GOAL_ERRANDS_H
#define WRIGHT_LIB_ENGINE_GOAL_ERRANDS_H

#include "Estimate.h"

#include "Engine/GoalSearch.h"

#include "llvm/ADT/DenseSet.h"

namespace wright {

/// To take a step, it brings each party to a state that offers it, by the
/// cheapest way in that party's own table, and holds it there. Each step of
/// that way is taken likewise. So a run costs time for its own parts only, but
/// is missed where parts must give way to each other.
class Errands {
public:
  /// \p Flat must outlive it. The others are as for Estimate::priceAll().
  Errands(const FlatNetwork &Flat, const llvm::BitVector *Disliked,
          const llvm::BitVector *KnownDead = nullptr);

  /// It takes no flat arc that \p Avoided has, if that is given. It answers
  /// Impossible only if the goal needs what the prices rule out.
  GoalSearch::Answer run(const Monitor &Goal, const llvm::BitVector *Avoided,
                         uint64_t StepLimit);

  /// Makes a run of the network from \p Inner, a run of just \p Parts, which
  /// are in ascending order. If it cannot, the answer has other parts, which
  /// did not play along.
  GoalSearch::Answer supply(ArrayRef<uint32_t> Parts,
                            const GoalSearch::Answer &Inner);

  /// Syncs that an errand could not take, and the parts that stood in its way:
  /// some that waited in a circle, or one with no way on and the one that
  /// asked.
  struct Snag {
    SmallVector<uint32_t> Syncs, Parts;
  };
  /// The first few of the last run that avoided nothing.
  ArrayRef<Snag> snags() const { return Snags; }
  /// Whether the prices rule out \p Sync.
  bool isDead(uint32_t Sync) const {
    return Prices.OfSync[Sync] == Estimate::Never;
  }

  /// The flat arcs that no run takes, as far as the prices show.
  const llvm::BitVector &dead() const { return Dead; }
  /// How many arcs it has looked at.
  uint64_t Work = 0;

private:
  /// A part's phase is the number of the monitor's last step that its own must
  /// follow. All other steps are put before that one.
  struct Standing {
    uint32_t State, Phase = 0;
  };
  /// How much has been done, to go back to.
  struct Mark {
    size_t Moves, Steps;
  };
  /// A state's cheapest way on, for the errand that its part is on.
  struct Way {
    uint64_t Round = 0;
    double Cost = 0;
    uint32_t Arc = NoIndex;
  };

  bool isUsable(uint32_t Arc) const {
    return !Dead[Arc] && !(Avoided && (*Avoided)[Arc]);
  }
  uint32_t partOf(uint32_t Arc) const {
    return Flat.PartOfState[Flat.Source[Arc]];
  }
  /// The cheapest of \p Arcs that \p Part can take where it stands, or NoIndex.
  uint32_t findReady(uint32_t Part, ArrayRef<uint32_t> Arcs) const;
  void release(ArrayRef<uint32_t> Arcs) {
    for (uint32_t Arc : Arcs)
      IsHeld.reset(partOf(Arc));
  }
  void move(uint32_t Arc, uint32_t Phase);
  Mark mark() const { return {Moves.size(), Steps.size()}; }
  void goBack(Mark To);

  /// Fills in Ways, back from \p Arcs as far as where \p Part stands. Returns
  /// whether it got there.
  bool findWays(uint32_t Part, ArrayRef<uint32_t> Arcs);
  /// Takes \p Part to where it can take one of \p Arcs.
  bool bring(uint32_t Part, ArrayRef<uint32_t> Arcs);
  using LabelSet = llvm::SmallDenseSet<uint32_t, 4>;
  /// Takes an arc of \p Part that leads nearer by the Ways of round \p Own, and
  /// returns it, or NoIndex. It adds the flat labels that fail to \p Refused,
  /// and tries those last.
  uint32_t stepOn(uint32_t Part, uint64_t Own, LabelSet &Refused);
  /// \p Then is where the monitor goes, or NoIndex if it is to stay. Then the
  /// arc's part is on an errand, and all is left as it was if this fails.
  bool takeArc(uint32_t Arc, StateId Then);
  /// One party takes \p Given, unless that is NoIndex.
  bool takeSync(uint32_t Sync, uint32_t Given, StateId Then) {
    return takeSync(Sync, Flat.parties(Sync), Given, Then);
  }
  bool takeSync(uint32_t Sync, ArrayRef<Network::Party> Parties, uint32_t Given,
                StateId Then);
  bool gather(ArrayRef<Network::Party> Parties, uint32_t Given, bool IsReversed,
              SmallVectorImpl<uint32_t> &Arcs);
  bool hasRoomForSnag() const;
  void note(Snag New);
  /// \p Part is needed, but held.
  void noteCircle(uint32_t Part);
  /// \p Part has no way to the flat \p Label.
  void noteDeadEnd(uint32_t Part, uint32_t Label);
  /// The arcs that take the monitor nearer to its match, the best first.
  SmallVector<std::pair<double, Arc>> onwardFrom(StateId At) const;
  /// Takes one of those. With \p LooksAhead, it first fetches the parties that
  /// only the step after has, since their errands could break the match.
  bool advance(bool LooksAhead);
  void start();
  bool match(bool LooksAhead);
  GoalSearch::Answer finish() const;
  void measureToMatch();

  const FlatNetwork &Flat;
  Estimate::Prices Prices;
  llvm::BitVector Dead;
  /// By flat state, the flat arcs that lead to it.
  Digraph ArcsInto;
  const Monitor *Goal = nullptr;
  const llvm::BitVector *Avoided = nullptr;
  /// For each state of the monitor, the least that a match costs.
  std::vector<double> ToMatch;
  /// The monitor's state in each phase.
  std::vector<StateId> Phases;
  std::vector<Standing> Now;
  /// The parts that are on an errand, or wait for another party.
  llvm::BitVector IsHeld;
  /// Each part that moved, and where it stood; each step's phase and Sync.
  std::vector<std::pair<uint32_t, Standing>> Moves;
  std::vector<Digraph::Edge> Steps;
  /// Each part that is on an errand, and the Sync that it is trying to take.
  std::vector<Digraph::Edge> Chain;
  std::vector<Snag> Snags;
  std::vector<Way> Ways;
  std::vector<std::pair<double, uint32_t>> Heap;
  uint64_t Round = 0, MostWork = 0, MostSteps = 0;
  uint32_t Depth = 0;
};

} // namespace wright

#endif
