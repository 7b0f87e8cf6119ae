// The behaviour of a type as a network, whether it is written as a process or
// as a nested configuration.

#ifndef WRIGHT_LIB_ENGINE_BODIES_H
#define WRIGHT_LIB_ENGINE_BODIES_H

#include "wright/IR/Architecture.h"

namespace wright {

/// Works out each nested configuration once, from the bodies of the types
/// directly inside it, however many instances it has.
class Bodies {
public:
  /// A small nested configuration is one table with all its events. A larger
  /// one is reduced to what its ports or roles show, divergence included. If
  /// even that is large, its instances stay apart as parts.
  std::shared_ptr<const Network> of(const ElementType &Type);

private:
  Network composeInside(const ElementType &Type);

  llvm::DenseMap<const ElementType *, std::shared_ptr<const Network>> Known;
};

} // namespace wright

#endif
