// Which synchronisations of a network are which events of its configuration.

#ifndef WRIGHT_LIB_ANALYSIS_TESTING_SYNCINDEX_H
#define WRIGHT_LIB_ANALYSIS_TESTING_SYNCINDEX_H

#include "wright/IR/Icg.h"
#include "wright/Lowering/Subnets.h"

namespace wright {

/// Indices of Syncs, in ascending order.
using SyncSet = SmallVector<uint32_t, 2>;

SyncSet intersect(ArrayRef<uint32_t> A, ArrayRef<uint32_t> B);

class SyncIndex {
public:
  SyncIndex(const Architecture &A, const Network &Net, Causes &Known);

  const Topology &topology() const { return Wiring; }
  /// What monitors call the Tick.
  uint32_t tick() const { return NumSyncs; }

  SyncSet event(Endpoint At, StringRef Event) const;
  SyncSet event(InstanceId I, const Relation::End &End) const {
    return event({I, End.Interface}, End.Event);
  }
  /// Every event at one port or role.
  const SyncSet &at(Endpoint E) const { return AtEndpoint[Wiring.indexOf(E)]; }
  /// Every event at any of an instance's ports or roles, or the incoming ones.
  const SyncSet &around(InstanceId I) const { return Around[I.Index]; }
  const SyncSet &incoming(InstanceId I) const { return Incoming[I.Index]; }

private:
  uint32_t NumSyncs;
  Topology Wiring;
  std::vector<llvm::StringMap<SyncSet>> ByEvent;
  std::vector<SyncSet> AtEndpoint, Around, Incoming;
};

} // namespace wright

#endif
