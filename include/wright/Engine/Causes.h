// Which event leads to which, inside one component or connector.

#ifndef WRIGHT_ENGINE_CAUSES_H
#define WRIGHT_ENGINE_CAUSES_H

#include "wright/IR/Architecture.h"

namespace wright {

/// Two events of a type's body, on different ports or roles.
struct EventPair {
  LabelId From, To;
  /// Where the body has To.
  Loc Where;
};

// Both relations follow a branch, a fork or a join. There is none between two
// branches that merely run side by side.

/// What comes in at one interface and what then goes out at another: each
/// incoming event with, for each other interface, the first outgoing events
/// that the body can reach without taking another incoming one.
///
/// Into a connector comes what a role initiates. Into a component comes what a
/// port receives with `?`, and what it observes unless it sends it with `!`.
std::vector<EventPair> findTransfers(const ElementType &Type,
                                     const Network &Body);

/// Each event with those of another interface that can come next, internal
/// steps and events aside.
std::vector<EventPair> findSuccessions(const ElementType &Type,
                                       const Network &Body);

/// For each event of \p Body, whether it is an incoming one.
llvm::BitVector findIncoming(const ElementType &Type, const Network &Body);

} // namespace wright

#endif
