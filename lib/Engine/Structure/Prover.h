// What is known so far of the states in which each part may stand still.

#ifndef WRIGHT_LIB_ENGINE_STRUCTURE_PROVER_H
#define WRIGHT_LIB_ENGINE_STRUCTURE_PROVER_H

#include "Views.h"

#include "Engine/Standstills.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

#include <deque>

namespace wright {

class Standstills::Prover {
public:
  static constexpr uint64_t PairWork = 1 << 28, BriefWork = 1 << 22,
                            ThoroughWork = 1 << 27, SearchWork = 1 << 23;

  /// It speaks of the runs from any reachable state that take none of the
  /// \p Spared Syncs. A part that stands still does so on those too.
  Prover(const Network &Net, uint64_t StateLimit, llvm::BitVector Spared);

  /// Returns whether the last look had left any.
  bool lookAtPairs(uint64_t Amount);
  void widen(uint64_t Amount);
  void count();
  void countAmongResting();
  void drain();
  void lookAtRounds();
  void assumeNoDeadlock();
  void assumeWithin(uint32_t Part, const llvm::BitVector &States);
  Suspicion suspectDeadlock();
  Suspicion countDeadlock(Effort How);
  size_t countStill() const {
    size_t Count = 0;
    for (const llvm::BitVector &Own : Still)
      Count += Own.count();
    return Count;
  }
  llvm::BitVector unfinished(uint32_t Part) const {
    return llvm::BitVector(Still[Part]).reset(Ends[Part]);
  }
  bool rulesOutStuck() const {
    return llvm::none_of(llvm::seq(Still.size()), [&](size_t Part) {
      return Still[Part].test(Ends[Part]);
    });
  }

private:
  /// A part to be held to a view or, with NoIndex, to its wide Syncs.
  using Task = std::pair<uint32_t, uint32_t>;

  const Automaton &table(uint32_t Part) const { return *Net.Parts[Part].Table; }
  std::vector<const View *> pairs() const;
  SmallVector<uint32_t> hubsFirst() const;
  void addView(SmallVector<uint32_t, View::MaxWidth> Parts);
  bool grow(SmallVectorImpl<uint32_t> &Parts) const;

  std::vector<uint32_t> findResting(const View &V, uint32_t Member,
                                    const llvm::BitVector &States);
  bool dropPassing(const View &V, uint32_t Member,
                   std::vector<uint32_t> &Nodes);
  SmallVector<uint32_t> findRestingBeside(uint32_t Part,
                                          const llvm::BitVector &States);
  llvm::BitVector holdToWideSyncs(uint32_t Part);
  void schedule(Task T);
  void scheduleAll();
  void narrow(uint32_t Part, const llvm::BitVector &Allowed);
  bool propagate();
  void undo(size_t Mark);
  bool chooseStates();

  const Network &Net;
  const uint64_t StateLimit;
  const llvm::BitVector Spared;
  Budget Work{PairWork, "", ""};
  Views Cutter;
  std::vector<View> All;
  std::vector<std::vector<uint32_t>> ViewsOf;
  std::map<SmallVector<uint32_t, View::MaxWidth>, uint32_t> ViewNumbers;
  /// For each part, the states that offer the Tick, and the Syncs that more
  /// than two parties decide.
  PartStates Ends;
  std::vector<std::vector<std::pair<uint32_t, LabelId>>> WideSyncs;

  PartStates Still;
  /// Whether all parts are taken to stand still. Changes then go on the Trail.
  bool InDeadlock = false, HasConflict = false;
  std::vector<std::pair<uint32_t, llvm::BitVector>> Trail;
  /// Whether tasks were dropped because the work ran out.
  bool WasCutShort = false, HasPairsLeft = true;
  /// Whether pairs are asked about the states that offer the Tick too.
  bool AsksOfEnds = false;
  std::deque<Task> Tasks;
  llvm::DenseSet<Task> Scheduled;
  /// For a node of the view at hand, its place among those that are left.
  std::vector<uint32_t> Place;
  std::vector<Digraph::Edge> Edges;
};

} // namespace wright

#endif
