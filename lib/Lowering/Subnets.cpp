#include "wright/Lowering/Subnets.h"

#include "Engine/Bodies.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

bool wright::hasSubnets(const Architecture &A, const Instance &I) {
  return !I.Type->IsConnector || (A.IsLoneType && !I.Parent);
}

Causes::Causes() : Insides(std::make_shared<Bodies>()) {}

const Causes::OfType *Causes::of(const ElementType &Type,
                                 bool WithSuccessions) {
  std::unique_ptr<OfType> &Entry = Known[&Type];
  if (!Entry) {
    std::shared_ptr<const Network> Body = Insides->of(Type);
    Entry = std::make_unique<OfType>(OfType{Body, findTransfers(Type, *Body)});
  }
  if (WithSuccessions && !std::exchange(Entry->HasSuccessions, true))
    Entry->Successions = findSuccessions(Type, *Entry->Body);
  return Entry.get();
}

SubnetIndex::SubnetIndex(const Architecture &A, const BehaviorGraph &BG)
    : BG(BG), Wiring(A.System) {
  size_t Next = 0;
  for (Endpoint E : Wiring.endpoints())
    Subnets.push_back(hasSubnets(A, A.System.Instances[E.Owner])
                          ? Id<Subnet>(Next++)
                          : Id<Subnet>());
}

Occurrences SubnetIndex::find(Endpoint E, StringRef Event) {
  const Shape &Net = *BG.subnets()[subnetOf(E)].Net;
  auto [Entry, IsNew] = ByEvent.try_emplace(&Net);
  if (IsNew)
    for (TransitionId T : Net.Transitions.ids())
      Entry->second[Net.Transitions[T].Event].push_back(T);
  return {subnetOf(E), Entry->second.lookup(Event)};
}

SmallVector<Endpoint, 2> SubnetIndex::playersOf(Endpoint Role) const {
  SmallVector<Endpoint, 2> Players = Wiring.peers(Role);
  if (Players.empty())
    Players.push_back(Wiring.outermost(Role));
  llvm::erase_if(Players, [&](Endpoint E) { return !subnetOf(E); });
  return Players;
}

/// Whether both roles serve as roles of one enclosing connector, whose own
/// crossing this then is.
static bool isSeenFromOutside(const Architecture &A, const Topology &Wiring,
                              Endpoint Source, Endpoint Sink) {
  InstanceId Outer = Wiring.outermost(Source).Owner;
  return Outer != Source.Owner && Outer == Wiring.outermost(Sink).Owner &&
         A.System.Instances[Outer].Type->IsConnector;
}

void wright::forEachCrossing(const Architecture &A, SubnetIndex &Index,
                             Causes &Known, bool OfConnectors,
                             function_ref<void(const Crossing &)> Visit) {
  for (InstanceId Id : A.System.Instances.ids()) {
    const Instance &I = A.System.Instances[Id];
    if (I.Type->IsConnector != OfConnectors)
      continue;
    const Causes::OfType *Inside = Known.of(*I.Type, !OfConnectors);
    auto Players = [&](Endpoint E) {
      return OfConnectors ? Index.playersOf(E) : SmallVector<Endpoint, 2>{E};
    };
    unsigned Count = 0;
    llvm::SmallDenseSet<std::pair<LabelId, LabelId>> Seen;
    auto Add = [&](const EventPair &Pair, bool IsTransfer) {
      ElementType::Event Cause =
          I.Type->splitLabel(Inside->Body->Events[Pair.From]);
      ElementType::Event Effect =
          I.Type->splitLabel(Inside->Body->Events[Pair.To]);
      Endpoint Source{Id, Cause.Interface}, Sink{Id, Effect.Interface};
      if (!Seen.insert({Pair.From, Pair.To}).second ||
          (OfConnectors &&
           isSeenFromOutside(A, Index.topology(), Source, Sink)))
        return;
      for (Endpoint Sender : Players(Source)) {
        for (Endpoint Receiver : Players(Sink)) {
          Link Via{I.Name, Index.find(Sender, Cause.Name),
                   Index.find(Receiver, Effect.Name), Pair.Where};
          if (Via.From.Transitions.empty() || Via.To.Transitions.empty())
            continue;
          if (OfConnectors)
            Via.Name += fmt::format(".p{}", Count++);
          Visit({Id, Cause, Effect, IsTransfer, std::move(Via)});
        }
      }
    };
    for (const EventPair &Pair : Inside->Transfers)
      Add(Pair, true);
    if (!OfConnectors)
      for (const EventPair &Pair : Inside->Successions)
        Add(Pair, false);
  }
}
