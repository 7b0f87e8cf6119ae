// Architecture -> LTS, and the pass that explores it.

#include "Engine/Compose.h"
#include "Engine/ProcessCompiler.h"
#include "wright/Engine/Explore.h"
#include "wright/Pass/Registry.h"

using namespace wright;

static std::unique_ptr<Lts> lowerToLts(const Architecture &A, PassContext &) {
  auto L = std::make_unique<Lts>(A.name().str(), A.loc());
  Network &Net = L->Net.emplace(compose(A).Net);
  // In CSP, equal terms are one state wherever they stand in the text.
  llvm::DenseMap<const Automaton *, std::shared_ptr<const Automaton>> Merged;
  for (Network::Part &P : Net.Parts) {
    std::shared_ptr<const Automaton> &Table = Merged[P.Table.get()];
    if (!Table)
      Table = mergeEqualStates(P.Table);
    P.Table = Table;
  }
  return L;
}

namespace {
/// Explores only if it is the last pass: a later one may never need the whole
/// product. The limit then holds for whatever explores it.
struct LtsPass {
  static constexpr StringLiteral Name = "lts";
  static constexpr StringLiteral Summary =
      "compose a configuration, or lower an FSM, to a transition system";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;

  bool CountOnly = false;
  uint64_t Limit = Lts::DefaultStateLimit;

  void options(OptionSet &O) {
    O.add("count", CountOnly,
          "count states and transitions without storing them");
    O.add("limit", Limit, "the most states to explore; 0 for no limit");
  }

  PassResult run(Lts &L, PassContext &Ctx) const {
    Ctx.module().bringForward(L);
    if (Limit != Lts::DefaultStateLimit)
      L.StateLimit = Limit ? Limit : UINT64_MAX;
    if (!CountOnly)
      return !Ctx.isLast() || explicitGraph(L, Ctx.session())
                 ? PassResult::unchanged()
                 : PassResult::failed();

    Exploration Found;
    if (L.Graph)
      Found = {
          Exploration::Complete, L.Graph->numStates(), L.Graph->numArcs(), {}};
    else if (L.Net)
      Found =
          explore(*L.Net, {L.StateLimit, Ctx.session().Threads, false, true});
    bool IsComplete = Found.Result == Exploration::Complete;
    Report &Results = Ctx.report();
    Results.say(fmt::format("{}{}, {}", IsComplete ? "" : "at least ",
                            counted(Found.States, "state"),
                            counted(Found.Transitions, "transition")));
    Results.data("states", Found.States);
    Results.data("transitions", Found.Transitions);
    Results.data("complete", IsComplete);
    if (!IsComplete)
      reportLimit(L, Found.Result, Ctx.diags());
    return PassResult::unchanged();
  }
};
} // namespace

void registerToLts(Registry &R) {
  R.addLowering(lowerToLts);
  R.addPass<LtsPass>();
}
