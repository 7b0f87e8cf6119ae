#include "Solver/Z3.h"

#include "llvm/Support/DynamicLibrary.h"

#include <dlfcn.h>

using namespace wright;

static llvm::sys::DynamicLibrary &library() {
  // It is never closed, as LLVM would at exit, since Z3's tables outlive that.
  static llvm::sys::DynamicLibrary Library = [] {
    void *Handle = dlopen(WRIGHT_Z3_LIBRARY, RTLD_LAZY);
    return Handle ? llvm::sys::DynamicLibrary(Handle)
                  : llvm::sys::DynamicLibrary();
  }();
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
