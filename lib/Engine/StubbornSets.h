// Partial-order reduction: which parts need to move next.
//
// A set of parts is stubborn if each event that one of them offers either has
// all its parties in the set, or is refused by one in the set. Then the first
// step of a run that involves the set is possible at once, and can be moved to
// the front. So a search may try only the steps of such a set.

#ifndef WRIGHT_LIB_ENGINE_STUBBORNSETS_H
#define WRIGHT_LIB_ENGINE_STUBBORNSETS_H

#include "Engine/FlatNetwork.h"
#include "wright/Engine/Explore.h"

namespace wright {

/// Each answer costs what the parts in question offer.
class StubbornSets {
public:
  /// \p Flat must outlive it.
  explicit StubbornSets(const FlatNetwork &Flat)
      : Flat(Flat), PartRound(Flat.Net.Parts.size()),
        SyncRound(Flat.tick() + 1), BlockerOf(Flat.tick()) {}

  /// Starts an empty set in state \p S.
  void begin(NetworkSpace &In, StateId S);
  void add(uint32_t Part);
  /// Makes sure that the Sync cannot happen unless the set takes part.
  void watch(uint32_t Sync);
  /// Adds a party that refuses the Sync or, if none does, all parties.
  /// Returns whether the Sync is possible.
  bool await(uint32_t Sync);
  /// Grows the set until it is stubborn, and appends its steps. Only Syncs that
  /// \p MayTake count, and \p Taking hears of each possible one and may watch
  /// more. Parts beyond \p Radius Syncs stand still; returns whether any did.
  bool close(function_ref<bool(uint32_t)> MayTake,
             function_ref<void(uint32_t)> Taking, std::vector<Step> &Out,
             uint32_t Radius = NoIndex);

  /// The steps of the smallest stubborn set that has any. They reach every
  /// deadlock, by as few events as all steps do.
  void findFewest(NetworkSpace &In, StateId S, std::vector<Step> &Out);
  /// How many events and Tau steps are possible in \p S, once for each party.
  uint64_t countAll(NetworkSpace &In, StateId S);

private:
  ArrayRef<Arc> arcsOf(uint32_t Part) const {
    return Flat.Net.Parts[Part].Table->arcs(Space->localState(State, Part));
  }
  bool offers(Network::Party P) const;
  /// A party that does not offer the Sync, at best one in the set, or NoIndex.
  uint32_t findBlocker(uint32_t Sync, uint32_t Offering = NoIndex) const;

  const FlatNetwork &Flat;
  NetworkSpace *Space = nullptr;
  StateId State = 0;
  /// The parts of the set, each with its distance from the first ones.
  std::vector<std::pair<uint32_t, uint32_t>> Chosen;
  uint32_t Distance = 0;
  /// The round in which each part and Sync joined the set.
  std::vector<uint64_t> PartRound, SyncRound;
  uint64_t Round = 0;
  /// For a Sync that countAll() has met, a party that refuses it, or NoIndex.
  std::vector<uint32_t> BlockerOf;
  /// From each part to those that it waits on, and to its possible Causes.
  std::vector<Digraph::Edge> Waits, Possible;
};

} // namespace wright

#endif
