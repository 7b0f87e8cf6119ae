#include "Support/Deferred.h"

#include "llvm/Support/raw_ostream.h"

#include <dlfcn.h>

void *wright::findFunction(const char *File, const char *Name, bool IsNeeded) {
  void *Library = dlopen(File, RTLD_LAZY);
  void *Function = Library ? dlsym(Library, Name) : nullptr;
  if (!Function && IsNeeded) {
    llvm::errs() << "error: cannot load a library: " << dlerror() << '\n';
    std::_Exit(1);
  }
  return Function;
}
