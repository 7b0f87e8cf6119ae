#include "Solver/Z3.h"

#include <mutex>

using namespace wright;

bool z3::isAvailable() {
  static const bool IsThere =
      findFunction(WRIGHT_Z3_LIBRARY, "Z3_mk_context", false);
  return IsThere;
}

z3::Context::Context(unsigned Effort) {
  // The older simplex is quicker on long sums, and heeds the limit on effort,
  // also where unknowns are multiplied.
  static std::once_flag Once;
  std::call_once(Once,
                 [] { Z3_CALL(global_param_set)("smt.arith.solver", "2"); });
  Z3_config Settings = Z3_CALL(mk_config)();
  Z3_CALL(set_param_value)(Settings, "rlimit", std::to_string(Effort).c_str());
  Handle = Z3_CALL(mk_context)(Settings);
  Z3_CALL(del_config)(Settings);
  Z3_CALL(set_error_handler)(Handle, nullptr);
}

z3::Context::~Context() { Z3_CALL(del_context)(Handle); }
