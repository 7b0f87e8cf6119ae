// Registers `flatten`, and the lowerings of state machines.

#include "Chart/Chart.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Mapping.h"
#include "wright/Pass/Registry.h"

using namespace wright;

/// A baseline without a mapping of its own has the current one.
static const Mapping &mappingFor(PassContext &Ctx) {
  const Mapping &Own = mappingOf(Ctx.module());
  return Own.loc() ? Own : mappingOf(Ctx.currentModule());
}

namespace {
struct FlattenPass {
  static constexpr StringLiteral Name = "flatten";
  static constexpr StringLiteral Summary =
      "lower each statechart to a flat state machine";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;
  using Accepts = Kinds<Statechart, Fsm>;

  uint64_t Limit = StateMachine::DefaultFlattenLimit;

  void options(OptionSet &Options) {
    Options.add("limit", Limit, "the most steps to explore");
  }
  PassResult run(Statechart &Chart, PassContext &Ctx) const {
    std::unique_ptr<Fsm> Flat =
        flatten(Chart, Ctx.diags(), Limit, &mappingFor(Ctx));
    if (!Flat)
      return PassResult::failed();
    Ctx.module().addLowered(Chart, std::move(Flat));
    return PassResult::unchanged();
  }
  PassResult run(Fsm & /*Flat*/, PassContext & /*Ctx*/) const {
    return PassResult::unchanged();
  }
};
} // namespace

void registerFlatten(Registry &R) {
  R.addPass<FlattenPass>();
  R.addLowering<Statechart, Fsm>([](const Statechart &Chart, PassContext &Ctx) {
    return flatten(Chart, Ctx.diags(), StateMachine::DefaultFlattenLimit,
                   &mappingFor(Ctx));
  });
  R.addLowering<Fsm, Lts>([](const Fsm &Flat, PassContext & /*Ctx*/) {
    auto Result = std::make_unique<Lts>(Flat.name().str(), Flat.loc());
    Result->Machine = StateMachine::of(Flat);
    Result->Graph = Flat.Graph;
    Result->Active = Flat.Active;
    return Result;
  });
  R.addLowering<Statechart, Lts>([](const Statechart &Chart, PassContext &Ctx) {
    auto Result = std::make_unique<Lts>(Chart.name().str(), Chart.loc());
    Result->Machine =
        makeMachine(Chart, Ctx.diags(), StateMachine::DefaultFlattenLimit,
                    &mappingFor(Ctx));
    return Result->Machine ? std::move(Result) : nullptr;
  });
}
