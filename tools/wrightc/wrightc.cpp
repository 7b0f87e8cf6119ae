#include "Driver/Driver.h"
#include "wright/Pass/Registry.h"

int main(int Argc, char **Argv) {
  wright::Registry Known;
  wright::registerBuiltins(Known);
  return wright::wrightcMain(Argc, Argv, Known);
}
