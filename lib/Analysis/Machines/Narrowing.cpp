#include "Narrowing.h"

#include "Engine/GoalSearch.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Fsm.h"

using namespace wright;

/// Adds a part that follows the graph of \p Model, and takes part in each
/// event.
static void restrictToGraph(Lts &Model) {
  Network &Net = *Model.Net;
  for (Network::Sync &S : Net.Syncs)
    if (!Net.isSilent(S))
      S.Parties.push_back({uint32_t(Net.Parts.size()), S.Event});
  Net.Parts.push_back({"the projection", Model.Graph, Model.loc()});
}

static void startAt(Network &Net, const NetworkSpace &Space, StateId Start) {
  auto Locals =
      llvm::map_to_vector(llvm::seq(Net.Parts.size()), [&](uint32_t Part) {
        return Space.localState(Start, Part);
      });
  Net = startingAt(std::move(Net), Locals);
}

Unit &projection::narrowTo(Automaton Reduced, ArrayRef<StateId> States,
                           const StateSpace &Space, const MachineSpace *Source,
                           Lts &Model, Unit &Chosen, PassContext &Ctx) {
  StateId Start = States[Reduced.Initial];
  auto Graph = std::make_shared<Automaton>(std::move(Reduced));
  if (Model.Machine && !Model.IsReduced) {
    auto Flat = std::make_unique<Fsm>(Model.name().str(), Model.loc());
    static_cast<MachineFacts &>(*Flat) = *Model.Machine;
    Flat->Graph = Graph;
    std::vector<Digraph::Edge> Active;
    for (auto [New, Old] : llvm::enumerate(States))
      for (uint32_t Atom : Source->activeIn(Old))
        Active.emplace_back(New, Atom);
    if (!Active.empty())
      Flat->Active = {States.size(), Active};
    if (auto *Given = Chosen.as<Fsm>()) {
      Given->assign(*Flat);
      return *Given;
    }
    if (&Chosen != &Model) {
      Ctx.module().remove(Model);
      return Ctx.module().addLowered(Chosen, std::move(Flat));
    }
    Model.Machine = StateMachine::of(*Flat);
    Model.Graph = Graph;
    return Model;
  }
  if (Model.Net && Start != Space.initial()) {
    if (Source || Space.isFinal(Start))
      Model.Net.reset();
    else
      startAt(*Model.Net, static_cast<const NetworkSpace &>(Space), Start);
  }
  Model.Graph = Graph;
  Model.IsReduced = true;
  if (Model.Net)
    restrictToGraph(Model);
  return Model;
}
