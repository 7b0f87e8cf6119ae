// Which parts come to rest when some others do.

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

  /// The parts that cannot move for ever while the \p Resting never move, those
  /// included. Some may be missing if \p Work ran out.
  llvm::BitVector spread(ArrayRef<uint32_t> Resting, Budget &Work);

private:
  bool hasCycle(uint32_t Part, const llvm::BitVector &Barred) const;

  FlatNetwork Flat;
  /// The parts that are known to bring all others to rest.
  llvm::BitVector HaltsAll;
};

} // namespace wright

#endif
