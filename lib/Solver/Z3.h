// Z3's C API. The library is loaded on first use, since that takes longer than
// most runs do.

#ifndef WRIGHT_LIB_SOLVER_Z3_H
#define WRIGHT_LIB_SOLVER_Z3_H

#include "wright/Support/LLVM.h"

#include <z3.h>

namespace wright::z3 {

/// Whether the library could be loaded. Without it, what needs it is unknown.
bool isAvailable();
/// Only if isAvailable().
void *findFunction(const char *Name);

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
#define Z3_CALL(Name)                                                          \
  ([] {                                                                        \
    static auto *const Function = reinterpret_cast<decltype(&Z3_##Name)>(      \
        ::wright::z3::findFunction("Z3_" #Name));                              \
    return Function;                                                           \
  }())

#endif
