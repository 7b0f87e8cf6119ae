#include "Planning.h"

using namespace wright;
using namespace wright::order;

static constexpr StringLiteral CyclesHelp =
    "the most cycles that chen enumerates in a component";

/// Runs every strategy on \p Links, and the optimal one for both counts.
static void reportComparison(const LinkGraph &Links, const PlanOptions &Given,
                             PassContext &Ctx) {
  static constexpr const char *Layout = "{:<18}{:>8}{:>9}{:>10}{}";
  Report &Out = Ctx.report();
  Out.say(
      fmt::format(Layout, "strategy", "generic", "specific", "coupling", ""));
  Table Rows = Out.table({.Name = "strategies", .DataOnly = true});
  auto Try = [&](Strategy How, Objective Minimize) {
    Budget Work = Given.budget(Links, "limit=N");
    std::optional<Plan> P =
        makePlan(Links, {How, Minimize, Given.Chosen.MaxCycles}, Work);
    StringRef Name = StrategyNames[static_cast<size_t>(How)];
    if (!P) {
      Work.report(Ctx.diags(), fmt::format("strategy '{}'", Name));
      return;
    }
    bool IsExact = How == Strategy::Optimal;
    StringRef Goal = ObjectiveNames[static_cast<size_t>(Minimize)];
    Out.say(fmt::format(
        Layout, IsExact ? fmt::format("{} {}", Name, Goal) : Name.str(),
        P->NumStubs, P->Cuts.size(), fmt::format("{:.2f}", P->Coupling),
        P->Capped.any()          ? "  shortest cycles only"
        : IsExact && !P->Optimal ? "  not proved"
                                 : ""));
    Rows.row({{"strategy", Name},
              {"minimize", IsExact ? Value(Goal) : Value()},
              {"generic", P->NumStubs},
              {"specific", P->Cuts.size()},
              {"coupling", P->Coupling},
              {"optimal", P->Optimal},
              {"capped", P->Capped.any()}});
  };
  Try(Strategy::Optimal, Objective::Generic);
  Try(Strategy::Optimal, Objective::Specific);
  if (Links.KnowsMembers)
    Try(Strategy::Optimal, Objective::Coupling);
  for (size_t How = 1; How < std::size(StrategyNames); ++How)
    Try(static_cast<Strategy>(How), Objective::Generic);
}

namespace {
/// Cuts dependencies until the classes can be tested one after another.
struct OrderPass {
  static constexpr StringLiteral Name = "order";
  static constexpr StringLiteral Summary =
      "order classes for integration with the fewest stubs";
  static constexpr bool EntryPerUnit = true;

  void options(OptionSet &Options) {
    std::vector<StringRef> Names = ArrayRef(StrategyNames).vec();
    Names.emplace_back("compare");
    Options.choice("strategy", How, std::move(Names),
                   "the exact search, a published method, or all side by side");
    Given.add(Options);
    Options.add("cycles", Given.Chosen.MaxCycles, CyclesHelp);
  }

  PassResult run(const Ord &Graph, PassContext &Ctx) {
    bool Compares = How == std::size(StrategyNames);
    Given.Chosen.How =
        Compares ? Strategy::Optimal : static_cast<Strategy>(How);
    std::shared_ptr<const LinkGraph> Links = Given.link(Graph, Ctx.diags());
    if (!Links)
      return PassResult::failed();
    if (Compares)
      reportComparison(*Links, Given, Ctx);
    Budget Work = Given.budget(*Links, "order<limit=N>");
    std::optional<Planned> P = Given.plan(std::move(Links), Work, Ctx);
    if (!P)
      return PassResult::failed();
    Ctx.provide<LastOptions>(Graph, Given);
    reportPlan(Ctx.provide<Planned>(Graph, std::move(*P)), Given.Chosen, Work,
               0, Ctx);
    return PassResult::unchanged();
  }

  /// A Strategy, or one more for all of them.
  size_t How = 0;
  PlanOptions Given;
};

/// Shows what each strategy costs, and no order.
struct ComparePass {
  static constexpr StringLiteral Name = "compare";
  static constexpr StringLiteral Summary =
      "count the stubs of every strategy of order, side by side";
  static constexpr bool EntryPerUnit = true;

  void options(OptionSet &Options) {
    Given.add(Options);
    Options.add("cycles", Given.Chosen.MaxCycles, CyclesHelp);
  }

  PassResult run(const Ord &Graph, PassContext &Ctx) const {
    std::shared_ptr<const LinkGraph> Links = Given.link(Graph, Ctx.diags());
    if (!Links)
      return PassResult::failed();
    reportComparison(*Links, Given, Ctx);
    return PassResult::unchanged();
  }

  PlanOptions Given;
};
} // namespace

void registerOrder(Registry &R) {
  R.addPass<OrderPass>();
  R.addPass<ComparePass>();
}
