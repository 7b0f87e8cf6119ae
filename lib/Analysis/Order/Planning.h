// What the passes that order classes share.

#ifndef WRIGHT_LIB_ANALYSIS_ORDER_PLANNING_H
#define WRIGHT_LIB_ANALYSIS_ORDER_PLANNING_H

#include "Ordering/Plan.h"
#include "wright/Pass/Registry.h"

namespace wright::order {

/// A plan with the links that it speaks of. `order` leaves one for `levels`.
struct Planned {
  static constexpr StringLiteral Name = "integration-plan";
  using Result = Planned;

  std::shared_ptr<const LinkGraph> Links;
  Plan Steps;
};

/// The classes that match \p Globs. Warns of a glob that matches none, as a
/// value of the parameter \p Key.
llvm::BitVector matchClasses(const Ord &Graph, ArrayRef<std::string> Globs,
                             StringRef Key, Diagnostics &Diags);

std::vector<StringRef> namesOf(const Ord &Graph, ArrayRef<uint32_t> Classes);

bool holdsPackages(const Ord &Graph);

/// Does the work of `eord`. Returns false if \p Added runs out.
bool addDynamicEdges(Ord &Graph, Budget &Added);
inline constexpr uint64_t DefaultDynamicEdges = 10'000'000;

/// The parameters of every pass that makes a plan.
struct PlanOptions {
  void add(OptionSet &Options);
  /// Returns null after reporting a cycle that nothing can cut. The classes in
  /// \p Done count as tested too.
  std::shared_ptr<const LinkGraph> link(const Ord &Graph, Diagnostics &Diags,
                                        const llvm::BitVector &Done = {}) const;
  /// \p Raise is how the user raises the limit.
  Budget budget(const LinkGraph &Links, StringRef Raise) const;
  /// Returns nothing after reporting that \p Work ran out.
  std::optional<Planned> plan(std::shared_ptr<const LinkGraph> Links,
                              Budget &Work, PassContext &Ctx) const;

  Method Chosen;
  std::vector<std::string> NoStub, Tested;
  uint64_t Limit = 0;
  double TimeLimit = 0;
};

/// How a unit was last ordered. It outlasts the changes that void the plan.
struct LastOptions {
  static constexpr StringLiteral Name = "integration-options";
  using Result = PlanOptions;
};

/// The strategies and objectives as the user spells them.
inline constexpr StringRef StrategyNames[] = {
    "optimal", "chen", "kung", "tai-daniels", "le-traon", "briand"};
inline constexpr StringRef ObjectiveNames[] = {"generic", "specific",
                                               "coupling"};

/// Reports the totals of a plan, its order without the first \p Skipped
/// classes, and for each stub who needs it, for what and where.
void reportPlan(const Planned &P, Method M, const Budget &Work, size_t Skipped,
                PassContext &Ctx);

} // namespace wright::order

#endif
