#include "SyncIndex.h"

using namespace wright;

SyncSet wright::intersect(ArrayRef<uint32_t> A, ArrayRef<uint32_t> B) {
  if (A.size() > B.size())
    std::swap(A, B);
  SyncSet Both;
  for (uint32_t Sync : A)
    if (std::binary_search(B.begin(), B.end(), Sync))
      Both.push_back(Sync);
  return Both;
}

SyncIndex::SyncIndex(const Architecture &A, const Network &Net, Causes &Known)
    : NumSyncs(Net.Syncs.size()), Wiring(A.System),
      ByEvent(Wiring.endpoints().size()), AtEndpoint(ByEvent.size()),
      Around(A.System.Instances.size()), Incoming(Around.size()) {
  const Configuration &System = A.System;
  for (auto [Index, S] : llvm::enumerate(Net.Syncs)) {
    for (auto [Part, Label] : S.Parties) {
      InstanceId Owner(Net.Parts[Part].Owner);
      if (!Owner)
        continue;
      auto [Side, Event] = System.Instances[Owner].Type->splitLabel(
          Net.Parts[Part].Table->Labels[Label]);
      if (Side == NoIndex)
        continue;
      // Branches that share an event are one party to it.
      if (const SyncSet &Own = at({Owner, Side});
          !Own.empty() && Own.back() == Index)
        continue;
      for (std::optional<Endpoint> E = Endpoint{Owner, Side}; E;
           E = Wiring.above(*E)) {
        ByEvent[Wiring.indexOf(*E)][Event].push_back(Index);
        AtEndpoint[Wiring.indexOf(*E)].push_back(Index);
        Around[E->Owner.Index].push_back(Index);
      }
    }
  }

  llvm::DenseMap<const ElementType *, llvm::BitVector> IncomingLabels;
  for (InstanceId I : System.Instances.ids()) {
    const ElementType &Type = *System.Instances[I].Type;
    const Network &Body = *Known.of(Type)->Body;
    auto [Entry, IsNew] = IncomingLabels.try_emplace(&Type);
    if (IsNew)
      Entry->second = findIncoming(Type, Body);
    for (LabelId Label : Entry->second.set_bits()) {
      auto [Side, Event] = Type.splitLabel(Body.Events[Label]);
      llvm::append_range(Incoming[I.Index], event({I, Side}, Event));
    }
    sortUnique(Incoming[I.Index]);
    sortUnique(Around[I.Index]);
  }
}

SyncSet SyncIndex::event(Endpoint At, StringRef Event) const {
  return ByEvent[Wiring.indexOf(At)].lookup(Event);
}
