// Seeded random components that call each other, as Wright text.

#ifndef WRIGHT_TEST_UNIT_BEHAVIOR_SERVICES_H
#define WRIGHT_TEST_UNIT_BEHAVIOR_SERVICES_H

#include "Naive.h"

namespace wright::naive {

/// The start of a configuration, with the types that the others use.
inline constexpr StringLiteral ServiceTypes = R"(Configuration C
Interface Type Caller = _ask -> reply -> Caller |~| TICK
Interface Type Callee = ask -> _reply -> Callee [] TICK
Interface Type Either = ask -> reply -> Either [] TICK
Connector Call Role A = Either Role B = Either
  Glue = A.ask -> B.ask -> B.reply -> A.reply -> Glue [] TICK
Connector Wire Role A = Either Role B = Either
  Glue = A.ask -> B.ask -> Glue [] B.reply -> A.reply -> Glue [] TICK
)";

std::string randomComponent(Random &R, StringRef Name);
/// The end of a configuration: two components, joined at one or two pairs of
/// ports.
std::string randomWiring(Random &R, StringRef Left, StringRef Right);

} // namespace wright::naive

#endif
