// What a model allows and requires an observer to see, as tables.

#ifndef WRIGHT_LIB_ENGINE_ORACLE_H
#define WRIGHT_LIB_ENGINE_ORACLE_H

#include "Engine/Clusters.h"
#include "wright/IR/Alphabet.h"
#include "wright/Support/Session.h"

namespace wright {

/// The clusters that Follower steps, each determinised in full, so that a
/// generated test can follow them without wrightc.
struct Oracle {
  struct Part {
    Automaton Table;
    /// For each node, the least sets of outputs that it may settle on.
    std::vector<std::vector<std::vector<LabelId>>> Offers;
    /// Without this, it may seem to fall silent anywhere.
    bool KnowsOffers = true;
  };
  struct Bounds {
    uint64_t States = 1'000'000;
    /// The tables need not go on after more inputs than this.
    uint32_t Inputs = NoIndex;
    /// A cluster that reduces within so many states is not cut off there.
    uint64_t Quick = 2000;
  };

  std::vector<Part> Parts;
  /// For each event, the parts that must allow it; a hidden one has none.
  std::vector<SmallVector<uint32_t, 2>> Parties;

  /// For tests that send at most \p MostInputs events. Nothing after reporting
  /// a limit.
  static std::optional<Oracle> build(Lts &Model, const Alphabet &Names,
                                     Session &S, uint32_t MostInputs = NoIndex);
  /// One cluster, in its own labels, if it stays within the bound on states.
  static std::optional<Part> describe(const Cluster &C, const Alphabet &Names,
                                      Bounds Within);
};

} // namespace wright

#endif
