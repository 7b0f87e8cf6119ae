#include "Solver/Z3.h"

#include "llvm/Support/DynamicLibrary.h"

using namespace wright;

static llvm::sys::DynamicLibrary &library() {
  static auto Library =
      llvm::sys::DynamicLibrary::getPermanentLibrary(WRIGHT_Z3_LIBRARY);
  return Library;
}

bool z3::isAvailable() { return library().isValid(); }

void *z3::findFunction(const char *Name) {
  return library().getAddressOfSymbol(Name);
}

z3::Context::Context(unsigned Effort) {
  Z3_config Settings = Z3_CALL(mk_config)();
  Z3_CALL(set_param_value)(Settings, "rlimit", std::to_string(Effort).c_str());
  Handle = Z3_CALL(mk_context)(Settings);
  Z3_CALL(del_config)(Settings);
  Z3_CALL(set_error_handler)(Handle, nullptr);
}

z3::Context::~Context() { Z3_CALL(del_context)(Handle); }
