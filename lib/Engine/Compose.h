// A configuration as a network: which parts meet in which event.

#ifndef WRIGHT_LIB_ENGINE_COMPOSE_H
#define WRIGHT_LIB_ENGINE_COMPOSE_H

#include "wright/IR/Architecture.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

/// Gives the network that stands for a type's Body.
using BodyChoice = function_ref<const Network &(const ElementType &)>;

/// Each Computation and Glue is a part, named after its instance, and each of
/// its branches is one called "instance/branch". An event is named after the
/// outermost port that takes part in it, else its role.
///
/// With \p PlayRoles, the roles of the first instance are parts too, which
/// follow their own protocols. O(parts + parties).
Network compose(const Configuration &Config, bool PlayRoles = false,
                BodyChoice BodyFor = nullptr);
Network compose(const Architecture &A);

/// A type's configuration with nothing else in it; its instance is \p Name.
Configuration isolate(const ElementType &Type, StringRef Name);

/// The Computation or Glue of \p Type as one table, which multiplies its parts
/// out, once. Null if it has more than \p StateLimit states.
std::shared_ptr<const Automaton> productOf(const ElementType &Type,
                                           uint64_t StateLimit);
/// The same, but null only after reporting the limit on a process's states.
std::shared_ptr<const Automaton> bodyOf(const ElementType &Type,
                                        Diagnostics &Diags);

/// One part of a body by itself: its arcs as they are, but with one label for
/// each event, and Tau for its side of each fork and join.
Automaton viewOf(const Network::Part &P);

} // namespace wright

#endif
