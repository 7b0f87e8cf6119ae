// Which parts come to rest when some others do.

#ifndef WRIGHT_LIB_ENGINE_STRUCTURE_HALTS_H
#define WRIGHT_LIB_ENGINE_STRUCTURE_HALTS_H

#include "Engine/FlatNetwork.h"
#include "wright/Support/Budget.h"

namespace wright {

/// In a bottom component of the state space, a part moves only on a cycle of
/// its table that no internal step leaves for good, and only by Syncs that are
/// on such a cycle of each other party. So rest spreads.
class Halts {
public:
  /// \p Net must outlive it. The Syncs in \p Spared are never taken.
  Halts(const Network &Net, llvm::BitVector Spared, Budget &Work);

  /// The parts that rest in each bottom component in which the \p Resting do,
  /// those included. Some may be missing if \p Work ran out.
  llvm::BitVector spread(ArrayRef<uint32_t> Resting, Budget &Work);

private:
  struct Known {
    llvm::BitVector Rests, Barred;
  };

  /// The labels that \p Part has on such cycles, without the \p Barred Syncs.
  llvm::BitVector findLasting(uint32_t Part,
                              const llvm::BitVector &Barred) const;
  /// Asks \p Parts, and each part that loses a Sync by the answers.
  void settle(Known &Now, ArrayRef<uint32_t> Parts, Budget &Work) const;

  FlatNetwork Flat;
  Known Always;
  /// The parts that are known to bring all others to rest.
  llvm::BitVector HaltsAll;
};

} // namespace wright

#endif
