// Observation and minimisation, which together give the abstract LTS.

#include "Engine/Minimize.h"
#include "wright/Pass/Registry.h"

using namespace wright;

namespace {
/// On a network it only edits the hidden set. TICK is always kept.
struct ObservePass {
  static constexpr StringLiteral Name = "observe";
  static constexpr StringLiteral Summary =
      "hide the events that are not of interest";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;

  std::vector<std::string> Keep, Hide;

  void options(OptionSet &O) {
    O.add("keep", Keep, "hide every event but these");
    O.add("hide", Hide, "hide these, even if they are kept");
  }

  PassResult run(Lts &L, PassContext &Ctx) const {
    if (Keep.empty() && Hide.empty()) {
      Ctx.diags().error({}, "'observe' needs keep=GLOB or hide=GLOB");
      return PassResult::failed();
    }
    ArrayRef<StringRef> Events = L.labels().strings();
    for (const std::string &Pattern :
         llvm::concat<const std::string>(Keep, Hide)) {
      if (llvm::any_of(Events,
                       [&](StringRef E) { return matchesGlob(Pattern, E); }))
        continue;
      Diagnostic &D = Ctx.diags().warning({}, "no event of '{}' matches '{}'",
                                          L.name(), Pattern);
      if (llvm::any_of(Events, [&](StringRef E) {
            return matchesGlob(Pattern + ".*", E);
          }))
        D.Message += fmt::format("; did you mean '{}.*'?", Pattern);
      else
        D.suggest(Pattern, Events);
    }

    llvm::BitVector Hidden(Events.size());
    for (LabelId E = FirstEvent; E < Events.size(); ++E)
      Hidden[E] = (!Keep.empty() && !matchesAnyGlob(Keep, Events[E])) ||
                  matchesAnyGlob(Hide, Events[E]);
    Ctx.count("events-hidden", Hidden.count());
    L.hide(Hidden);
    // A network or a chart that nothing has reduced stays unexplored.
    if (L.IsReduced || (!L.Net && !(L.Machine && L.Machine->Chart)))
      hideInGraph(L);
    else
      L.Graph.reset();
    if (L.Machine && Ctx.isLast() && !explicitGraph(L, Ctx.session()))
      return PassResult::failed();
    return PassResult::changed();
  }
};

struct MinimizePass {
  static constexpr StringLiteral Name = "minimize";
  static constexpr StringLiteral Summary =
      "reduce to the smallest system with the same behaviour";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;

  Equivalence Kind = Equivalence::Branching;
  uint64_t Limit = 0;

  void options(OptionSet &O) {
    O.choice("equivalence", Kind, {"branching", "strong", "trace"},
             "what counts as the same; the value may stand alone");
    O.add("limit", Limit, "the most states of any product, as for lts");
  }

  PassResult run(Lts &L, PassContext &Ctx) const {
    if (Limit) {
      L.StateLimit = Limit;
      L.HasLimit = true;
    }
    // A new livelock is a change, so a comparison must still see it.
    Equivalence Used = Kind == Equivalence::Branching && Ctx.willBeCompared()
                           ? Equivalence::DivergentBranching
                           : Kind;
    if (!L.Net && !explicitGraph(L, Ctx.session()))
      return PassResult::failed();
    Exploration Reduced =
        L.Graph ? minimize(*L.Graph, Used, L.StateLimit)
                : minimize(*L.Net, Used, {L.StateLimit, Ctx.session().Threads});
    if (!Reduced.Graph) {
      if (Limit && Reduced.Result == Exploration::StateLimit)
        Budget(Limit, "states", "minimize<limit=N>")
            .report(Ctx.diags(), fmt::format("reducing '{}'", L.name()));
      else
        reportLimit(L, Reduced.Result, Ctx.diags());
      return PassResult::failed();
    }
    if (L.Net && !L.IsReduced)
      locateEvents(*L.Net, *Reduced.Graph);
    Ctx.count("states", Reduced.States);
    Ctx.count("transitions", Reduced.Transitions);
    L.HasLostText |=
        Used == Equivalence::Trace && L.Graph && L.Graph->Texts.size() > 1;
    L.Graph = Reduced.Graph;
    L.IsReduced = true;
    return PassResult::changed();
  }
};
} // namespace

void registerReduce(Registry &R) {
  R.addPass<ObservePass>();
  R.addPass<MinimizePass>();
}
