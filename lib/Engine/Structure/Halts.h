// Which parts bring all others to rest when they rest themselves.

#ifndef WRIGHT_LIB_ENGINE_STRUCTURE_HALTS_H
#define WRIGHT_LIB_ENGINE_STRUCTURE_HALTS_H

#include "Engine/FlatNetwork.h"
#include "wright/Support/Budget.h"

namespace wright {

/// A part can move for ever only on a cycle of its table, and only by Syncs
/// whose other parties move for ever too. So rest spreads.
class Halts {
public:
  /// \p Net must outlive it.
  explicit Halts(const Network &Net) : Flat(Net), HaltsAll(Net.Parts.size()) {}

  /// Whether no part can move for ever while the \p Resting never move. False
  /// too if \p Work ran out.
  bool haltAll(ArrayRef<uint32_t> Resting, Budget &Work);

private:
  bool hasCycle(uint32_t Part, const llvm::BitVector &Barred) const;

  FlatNetwork Flat;
  /// The parts that are known to do so alone.
  llvm::BitVector HaltsAll;
};

} // namespace wright

#endif
