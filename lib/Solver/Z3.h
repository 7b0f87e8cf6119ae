// Z3's C API.

#ifndef WRIGHT_LIB_SOLVER_Z3_H
#define WRIGHT_LIB_SOLVER_Z3_H

#include "Support/Deferred.h"
#include "wright/Support/LLVM.h"

#include <z3.h>

namespace wright::z3 {

/// Whether the library could be loaded. Without it, what needs it is unknown.
bool isAvailable();

/// A context whose terms live as long as it does. An error makes a call return
/// null or "unknown", and never ends the run.
class Context {
public:
  /// Each query stops after \p Effort of Z3's own units, so results repeat.
  explicit Context(unsigned Effort);
  ~Context();
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;

  operator Z3_context() const { return Handle; }

private:
  Z3_context Handle;
};

} // namespace wright::z3

/// A function of the API, as in `Z3_CALL(mk_true)(Context)`.
#define Z3_CALL(Name) DEFERRED(Z3, Z3_##Name)

#endif
