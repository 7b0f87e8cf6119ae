// What a model allows and requires an observer to see, as tables.

#ifndef WRIGHT_LIB_ENGINE_ORACLE_H
#define WRIGHT_LIB_ENGINE_ORACLE_H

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
  };

  std::vector<Part> Parts;
  /// For each event, the parts that must allow it; a hidden one has none.
  std::vector<SmallVector<uint32_t, 2>> Parties;

  /// Nothing after reporting a limit.
  static std::optional<Oracle> build(Lts &Model, const Alphabet &Names,
                                     Session &S);
};

} // namespace wright

#endif
