#include "Narrowing.h"

#include "Engine/GoalSearch.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Fsm.h"

#include <set>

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

std::vector<uint32_t>
projection::forgetData(Automaton &Graph, std::vector<StateId> &States,
                       const MachineSpace &Space,
                       ArrayRef<std::pair<StateId, Step>> Kept) {
  // A start that can go only one way needs no state of its own.
  ArrayRef<Arc> Starts = Graph.arcs(Graph.Initial);
  bool IsDirect =
      Starts.size() == 1 && !Graph.info(Graph.indexOf(Starts[0])).Guard;
  Automaton Plain;
  Plain.Labels = Graph.Labels;
  Plain.Texts = Graph.Texts;
  StringTable Names;
  std::vector<StateId> Left, Sources;
  auto Merged = [&](StateId S) {
    StateId New = Names.intern(Graph.stateName(S));
    if (New == Left.size()) {
      Left.push_back(States[S]);
      Plain.StateInfos.push_back(Graph.StateInfos[S]);
    }
    return New;
  };
  for (StateId S = 0; S < Graph.numStates(); ++S)
    if (!IsDirect || S != Graph.Initial)
      Merged(S);
  std::vector<std::pair<StateId, uint32_t>> Former;
  Plain.Initial = Merged(IsDirect ? Starts[0].Target : Graph.Initial);
  std::set<std::tuple<StateId, LabelId, StateId, uint32_t, uint32_t>> Known;
  for (StateId S = 0; S < Graph.numStates(); ++S) {
    for (const Arc &A : Graph.arcs(S)) {
      ArcInfo Info = Graph.info(Graph.indexOf(A));
      if ((IsDirect && S == Graph.Initial) ||
          (Space.detailOf(Kept[Graph.indexOf(A)].second).IsIdle &&
           Graph.stateName(S) == Graph.stateName(A.Target)))
        continue;
      StateId From = Merged(S), To = Merged(A.Target);
      if (!Known.emplace(From, A.Label, To, Info.Guard, Info.Action).second)
        continue;
      Sources.push_back(From);
      Former.emplace_back(From, Graph.indexOf(A));
      Plain.Arcs.push_back({A.Label, To});
      Plain.ArcInfos.push_back(Info);
    }
  }
  Plain.groupArcs(Left.size(), Sources);
  Graph = std::move(Plain);
  States = std::move(Left);
  llvm::sort(Former);
  return {llvm::make_second_range(Former).begin(),
          llvm::make_second_range(Former).end()};
}

Unit &projection::narrowTo(Automaton Reduced, ArrayRef<StateId> States,
                           ArrayRef<std::pair<StateId, Step>> Kept,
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
    // No values are known for a run that starts elsewhere.
    if (Model.hasData() && (Source->hasData() || Start == Space.initial()))
      Flat->WithData = Model.Machine->restrictedTo(*Source, Kept, *Flat);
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
    Model.Active = Flat->Active;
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
