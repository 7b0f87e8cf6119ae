#include "Driver/Driver.h"

#define BUILTIN(NAME) void register##NAME(wright::Registry &);
#include "Builtins.def"
#undef BUILTIN

void wright::registerBuiltins(Registry &R) {
#define BUILTIN(NAME) register##NAME(R);
#include "Builtins.def"
#undef BUILTIN
}
