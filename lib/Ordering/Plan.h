// Which links to cut, which classes to stub, and the order that results.

#ifndef WRIGHT_LIB_ORDERING_PLAN_H
#define WRIGHT_LIB_ORDERING_PLAN_H

#include "Ordering/Links.h"
#include "wright/Support/Budget.h"

namespace wright::order {

/// The fewest stubbed classes, the fewest cut links, or the least coupling.
enum class Objective : uint8_t { Generic, Specific, Coupling };
enum class Strategy : uint8_t {
  Optimal,
  Chen,
  Kung,
  TaiDaniels,
  LeTraon,
  Briand
};

struct Method {
  Strategy How = Strategy::Optimal;
  Objective Minimize = Objective::Generic;
  /// The most cycles that Chen's strategy enumerates in one component.
  uint64_t MaxCycles = 100'000;
};

struct Cut {
  uint32_t Link;
  /// The class whose stub stands in for the link's server.
  uint32_t Stub;
};

/// What made Chen's strategy count only the shortest cycle through each link.
struct CycleCaps {
  /// Bounds the memory where cycles are very long.
  static constexpr size_t MaxMembers = 20'000'000;
  /// More than MaxCycles, or more than MaxMembers weak links on all of them.
  bool Cycles = false, Members = false;

  bool any() const { return Cycles || Members; }
};

struct Plan {
  /// Every class, first tested first. The cuts are exactly the links whose
  /// server comes after their client.
  std::vector<uint32_t> Order;
  /// For each class, one more than the last wave that it waits for; 0 if it is
  /// tested already. Order ascends by wave.
  std::vector<uint32_t> Wave;
  std::vector<Cut> Cuts;
  uint32_t NumStubs = 0, NumStrongCuts = 0;
  double Coupling = 0;
  /// No plan with the fewest strong cuts has a lower objective.
  double LowerBound = 0;
  bool Optimal = false;
  /// Whether it is not Optimal because the graph may lack stubs.
  bool MayLackStubs = false;
  CycleCaps Capped;
};

/// Plans \p G, which must have no fixed cycle. Every strategy first cuts as few
/// strong links as possible. Once \p Work is exhausted the optimal strategy
/// gives its best plan so far, and the others give none.
std::optional<Plan> makePlan(const LinkGraph &G, Method M, Budget &Work);

} // namespace wright::order

#endif
