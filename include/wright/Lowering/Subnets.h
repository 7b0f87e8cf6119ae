// How the Behavior Graph of an architecture relates to its ports and roles.

#ifndef WRIGHT_LOWERING_SUBNETS_H
#define WRIGHT_LOWERING_SUBNETS_H

#include "wright/Engine/Causes.h"
#include "wright/IR/BehaviorGraph.h"
#include "wright/Pass/Pass.h"

namespace wright {

class Bodies;

/// Which event leads to which in each type. Computed type by type on demand.
class Causes {
public:
  struct OfType {
    std::shared_ptr<const Network> Body;
    std::vector<EventPair> Transfers;
    /// Filled only once they are asked for.
    std::vector<EventPair> Successions = {};
    bool HasSuccessions = false;
  };

  /// The analysis that keeps one for each architecture.
  static constexpr StringLiteral Name = "causes";
  using Result = std::shared_ptr<Causes>;
  static Result run(const Architecture &, PassContext &) {
    return std::make_shared<Causes>();
  }

  Causes();
  const OfType *of(const ElementType &Type, bool WithSuccessions = false);

private:
  std::shared_ptr<Bodies> Insides;
  llvm::DenseMap<const ElementType *, std::unique_ptr<OfType>> Known;
};

/// Ports have subnets. Roles have them only where their connector is on its
/// own.
bool hasSubnets(const Architecture &A, const Instance &I);

/// Finds an endpoint's subnet, and an event's transitions in it.
class SubnetIndex {
public:
  /// \p BG must have the subnets that lowering \p A gives.
  SubnetIndex(const Architecture &A, const BehaviorGraph &BG);

  const Topology &topology() const { return Wiring; }
  /// Invalid for a role, unless it is that of a connector on its own.
  Id<Subnet> subnetOf(Endpoint E) const { return Subnets[Wiring.indexOf(E)]; }
  /// It has no transitions if the protocol lacks the event.
  Occurrences find(Endpoint E, StringRef Event);
  /// The endpoints with subnets that take part in the events of \p Role.
  SmallVector<Endpoint, 2> playersOf(Endpoint Role) const;

private:
  const BehaviorGraph &BG;
  Topology Wiring;
  std::vector<Id<Subnet>> Subnets;
  llvm::DenseMap<const Shape *, llvm::StringMap<SmallVector<TransitionId, 2>>>
      ByEvent;
};

/// A way from one subnet to another through an element: across a connector, or
/// inside a component.
struct Crossing {
  InstanceId Through;
  /// The two events, at the element's own interfaces.
  ElementType::Event From, To;
  /// Otherwise it is a turn from one port to the next.
  bool IsTransfer;
  Link Via;
};

/// Visits the crossings of all connectors, which are the connecting places, or
/// those of all components.
void forEachCrossing(const Architecture &A, SubnetIndex &Index, Causes &Known,
                     bool OfConnectors,
                     function_ref<void(const Crossing &)> Visit);

} // namespace wright

#endif
