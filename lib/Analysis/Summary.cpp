#include "wright/Engine/Explore.h"
#include "wright/IR/Statechart.h"
#include "wright/Pass/Registry.h"

using namespace wright;

namespace {
/// Lists every unit, read or lowered, with its sizes. An LTS is explored to
/// learn them.
struct SummaryPass {
  static constexpr StringLiteral Name = "summary";
  static constexpr StringLiteral Summary = "list each unit with its sizes";
  static constexpr bool AcceptsIncomplete = true;

  PassResult run(Module &M, PassContext &Ctx) {
    Table Units = Ctx.report().table({"units"});
    for (const Unit *Newest : Ctx.candidates()) {
      for (Unit *U : M.lineageOf(*Newest)) {
        if (Lts *L = U->as<Lts>(); L && !explicitGraph(*L, Ctx.session()))
          return PassResult::failed();
        Record Row{{"kind", U->kind()}, {"name", U->name()}};
        llvm::append_range(Row, U->summarize());
        if (!U->omissions().empty())
          Row.push_back({"incomplete", true});
        Units.row(Row);
        if (const auto *Chart = U->as<Statechart>())
          Chart->forEachText([&](StringRef Text, Loc Where, bool IsGuard,
                                 bool IsUnderstood) {
            constexpr size_t MostShown = 60;
            StringRef Shown = Text.size() > MostShown
                                  ? Text.take_front(Text.rfind(' ', MostShown))
                                  : Text;
            if (!IsUnderstood)
              Ctx.diags().report(
                  Severity::Note, Where,
                  fmt::format("the {} '{}{}' is opaque, so {}",
                              IsGuard ? "guard" : "action", Shown,
                              Shown.size() < Text.size() ? " ..." : "",
                              IsGuard ? "a test gives its answer"
                                      : "it is an output"));
          });
      }
    }
    return PassResult::unchanged();
  }
};
} // namespace

void registerSummary(Registry &R) { R.addPass<SummaryPass>(); }
