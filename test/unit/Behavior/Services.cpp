#include "Services.h"

using namespace wright;

/// A process over ports P[1] to P[3] that serves, calls, works and forks.
static std::string randomService(naive::Random &R, unsigned Depth = 0,
                                 unsigned Ports = 7) {
  unsigned Port = R() % 3;
  while (!(Ports >> Port & 1))
    Port = (Port + 1) % 3;
  std::string P = fmt::format("P[{}]", Port + 1);
  auto Inner = [&](unsigned Own) { return randomService(R, Depth + 1, Own); };
  unsigned Others = Ports & ~(1u << Port), Kind = R() % (Depth < 2 ? 12 : 5);
  if (Kind < 2)
    return fmt::format("(_{0}.ask -> {0}.reply -> TICK)", P);
  if (Kind < 4)
    return fmt::format("({0}.ask -> _{0}.reply -> TICK)", P);
  if (Kind < 5)
    return R() % 4 ? "(work -> TICK)" : fmt::format("({}.ask -> TICK)", P);
  std::string First = Inner(Kind >= 9 && Others ? 1 << Port : Ports);
  if (Kind < 6)
    return fmt::format("({0}.ask -> ({1} ; _{0}.reply -> TICK))", P, First);
  std::string Second = Inner(Kind >= 9 && Others ? Others : Ports);
  constexpr StringRef Operators[] = {";", "[]", "|~|", "|||", "|||", "||"};
  return fmt::format("({} {} {})", First, Operators[Kind - 6], Second);
}

std::string naive::randomComponent(Random &R, StringRef Name) {
  constexpr StringRef Protocols[] = {"Caller", "Callee", "Either"};
  std::string Protocol = Protocols[R() % 3].str(), Body = randomService(R);
  return fmt::format("Component {} Port P[1..3] = {} Computation = "
                     "({} ; Computation) {} TICK\n",
                     Name, Protocol, Body, R() % 2 ? "[]" : "|~|");
}

std::string naive::randomWiring(Random &R, StringRef Left, StringRef Right) {
  std::string Instances = fmt::format("Instances a : {} b : {}", Left, Right),
              Attachments = " Attachments";
  for (unsigned Link = 1 + R() % 2; Link > 0; --Link) {
    Instances += fmt::format(" k{} : {}", Link, R() % 2 ? "Call" : "Wire");
    bool Flips = R() % 2;
    Attachments += fmt::format(" {1}.P[{0}] as k{0}.A {2}.P[{0}] as k{0}.B",
                               Link, Flips ? "b" : "a", Flips ? "a" : "b");
  }
  return Instances + Attachments + " End Configuration\n";
}
