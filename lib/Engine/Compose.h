// A configuration as a network: which parts meet in which event.

#ifndef WRIGHT_LIB_ENGINE_COMPOSE_H
#define WRIGHT_LIB_ENGINE_COMPOSE_H

#include "wright/IR/Architecture.h"
#include "wright/IR/Lts.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

/// A network, and what its parts are in the configuration.
struct Composition {
  Network Net;
  /// For each instance, its part; NoIndex for one with a nested configuration.
  std::vector<uint32_t> PartOf;
};

/// Each Computation and Glue is a part, named after its instance. An event is
/// named after the outermost port that takes part in it, else its role.
///
/// With \p PlayRoles, the roles of the first instance are parts too, which
/// follow their own protocols.
Composition compose(const Configuration &Config, bool PlayRoles = false);
Composition compose(const Architecture &A);

/// A type's configuration with nothing else in it; its instance is \p Name.
Configuration isolate(const ElementType &Type, StringRef Name);

/// The Computation or Glue of \p Type as one table. A nested configuration is
/// explored for it, once. Null after reporting that it has too many states.
std::shared_ptr<const Automaton> bodyOf(const ElementType &Type,
                                        Diagnostics &Diags);

} // namespace wright

#endif
