// Reduces and determinises each cluster. Exponential in a cluster at worst.

#include "Engine/Oracle.h"

#include "Engine/FlatNetwork.h"
#include "Engine/Minimize.h"
#include "Engine/Offers.h"

using namespace wright;

/// The minimal sets of observations that the stable ones among \p States offer,
/// or none if one of them offers nothing.
static SmallVector<Offers::Set, 1>
findOffers(const Automaton &Source, ArrayRef<StateId> States,
           const llvm::BitVector &IsObserved) {
  Offers All;
  for (StateId S : States) {
    if (Source.isFinal(S))
      return {};
    Offers::Set Offer;
    bool IsStable = true;
    for (const Arc &A : Source.arcs(S)) {
      // A guard may keep an arc from ever being taken.
      if (Source.info(Source.indexOf(A)).Guard)
        continue;
      IsStable &= A.Label != Tau;
      if (IsObserved[A.Label])
        Offer.push_back(A.Label);
    }
    if (!IsStable)
      continue;
    if (Offer.empty())
      return {};
    All.Acceptances.push_back(std::move(Offer));
  }
  All.normalize();
  return std::move(All.Acceptances);
}

/// \p EventOf has the model's event for each label of \p Source, if that is
/// given.
static std::optional<Oracle::Part>
determinise(const Automaton *Source, ArrayRef<LabelId> EventOf,
            bool KnowsOffers, const Alphabet &Names, uint64_t Limit) {
  if (!Source)
    return std::nullopt;
  Subsets Nodes(*Source);
  if (Nodes.expandAll(Limit) != Exploration::Complete)
    return std::nullopt;
  llvm::BitVector IsObserved(Source->Labels.size());
  for (LabelId L = Tick; L < Source->Labels.size(); ++L)
    IsObserved[L] = Names.directionOf(EventOf[L]) == Direction::Output;
  Oracle::Part New{Nodes.graph(), {}, KnowsOffers};
  New.Offers.resize(Nodes.size());
  for (uint32_t Node = 0; KnowsOffers && Node < Nodes.size(); ++Node)
    for (ArrayRef<LabelId> Offer :
         findOffers(*Source, Nodes.states(Node), IsObserved))
      New.Offers[Node].push_back(Offer);
  return New;
}

/// The cluster with one more part, which refuses all but so many inputs.
static Network withFewInputs(const Cluster &C, const Alphabet &Names,
                             uint32_t Most) {
  Network Net = C.Inside;
  auto Counter = std::make_shared<Automaton>();
  const LabelId Input = Counter->Labels.append("input");
  for (StateId Count = 0; Count <= Most; ++Count) {
    Counter->Arcs.push_back({Tick, Count});
    if (Count < Most)
      Counter->Arcs.push_back({Input, Count + 1});
    Counter->endState();
  }
  for (Network::Sync &S : Net.Syncs)
    if (Names.directionOf(C.Events[S.Event]) == Direction::Input)
      S.Parties.push_back({uint32_t(Net.Parts.size()), Input});
  Net.Parts.push_back({"", Counter});
  return Net;
}

/// Explores \p Net, but where the parties of a hidden step can do nothing else,
/// takes that step alone. Nothing can rule such a step out and it rules out
/// nothing, so the result is branching bisimilar. To close a cycle, a state
/// takes all its steps.
static std::optional<Automaton> exploreEagerly(const Network &Net,
                                               uint64_t Limit) {
  const FlatNetwork Flat(Net);
  NetworkSpace Space(Net);
  Automaton Graph;
  Graph.Labels = Net.Events;
  llvm::DenseMap<StateId, StateId> Numbers{{Space.initial(), 0}};
  std::vector<StateId> States{Space.initial()};
  std::vector<Step> Steps;
  auto IsForced = [&](StateId S, ArrayRef<Network::Party> Parties) {
    bool MayEnd = true;
    for (Network::Party P : Parties) {
      const Automaton &Table = *Net.Parts[P.Part].Table;
      StateId Own = Space.localState(S, P.Part);
      bool Ends = Table.offers(Own, Tick);
      if (Table.arcs(Own).size() != 1U + Ends || !Table.offers(Own, P.Label) ||
          Flat.SyncsOf[Flat.labelOf(P)].size() > 1)
        return false;
      MayEnd &= Ends;
    }
    return !MayEnd;
  };
  for (StateId Next = 0; Next < States.size(); ++Next) {
    if (States.size() > Limit)
      return std::nullopt;
    const StateId S = States[Next];
    Steps.clear();
    for (uint32_t Sync = 0;
         Steps.empty() && !Space.isFinal(S) && Sync < Flat.tick(); ++Sync)
      if (Net.isSilent(Net.Syncs[Sync]) && IsForced(S, Flat.parties(Sync)))
        Space.appendSteps(S, Sync, Steps);
    if (auto Known =
            Steps.empty() ? Numbers.end() : Numbers.find(Steps[0].Target);
        Steps.empty() || (Known != Numbers.end() && Known->second <= Next))
      Space.successors(S, Steps);
    for (const Step &Taken : Steps) {
      auto [Entry, IsNew] = Numbers.try_emplace(Taken.Target, States.size());
      if (IsNew)
        States.push_back(Taken.Target);
      Graph.Arcs.push_back({Taken.Label, Entry->second});
    }
    Graph.endState();
  }
  return minimize(Graph, Equivalence::Branching);
}

std::optional<Oracle::Part>
Oracle::describe(const Cluster &C, const Alphabet &Names, Bounds Within) {
  constexpr uint64_t ExactLimit = 50'000, EagerLimit = 400'000;
  auto From = [&](const Automaton *Table, bool KnowsOffers = true) {
    return determinise(Table, C.Events, KnowsOffers, Names, Within.States);
  };
  auto Reduced = [&](uint64_t Limit) {
    return From(minimize(C.Inside, Equivalence::Branching,
                         {std::min(Within.States, Limit)})
                    .Graph.get());
  };
  if (C.Parts.size() == 1) {
    Automaton Table = C.alone();
    return From(&Table);
  }
  if (Within.Inputs != NoIndex) {
    if (std::optional<Part> Small =
            Within.Quick ? Reduced(Within.Quick) : std::nullopt)
      return Small;
    // However many parts there are, few inputs keep few of them busy.
    if (std::optional<Automaton> Table =
            exploreEagerly(withFewInputs(C, Names, Within.Inputs),
                           std::min(Within.States, EagerLimit)))
      if (std::optional<Part> Bounded = From(&*Table))
        return Bounded;
  }
  if (std::optional<Part> Exact = Reduced(ExactLimit))
    return Exact;
  // The traces alone take far fewer states, but do not tell when the parts
  // must speak.
  std::optional<Network> Simple = determinizeParts(C.Inside, Within.States);
  return From(
      Simple
          ? minimize(*Simple, Equivalence::Trace, {Within.States}).Graph.get()
          : nullptr,
      false);
}

std::optional<Oracle> Oracle::build(Lts &Model, const Alphabet &Names,
                                    Session &S, uint32_t MostInputs) {
  Diagnostics &Diags = S.Diags;
  const uint64_t Limit = Model.HasLimit ? Model.StateLimit : Bounds().States;
  auto GiveUp = [&] {
    Budget States(Limit, "states", "lts<limit=N>");
    States.spend(Limit + 1);
    States.report(Diags, "composing the parts that meet in ignored events",
                  Model.loc());
    return std::nullopt;
  };

  Oracle O;
  O.Parties.resize(Names.events().size());
  const llvm::BitVector &Hidden = Names.hidden();
  if (!Model.Net || Model.IsReduced) {
    if (!explicitGraph(Model, S))
      return std::nullopt;
    for (LabelId E = Tick; E < Hidden.size(); ++E)
      if (!Hidden[E])
        O.Parties[E] = {0};
    Automaton Shown = *Model.Graph;
    for (Arc &A : Shown.Arcs)
      A.Label = Hidden[A.Label] ? Tau : A.Label;
    auto Same = llvm::to_vector(llvm::seq<LabelId>(Hidden.size()));
    std::optional<Part> Whole = determinise(&Shown, Same, true, Names, Limit);
    if (!Whole)
      return GiveUp();
    O.Parts.push_back(std::move(*Whole));
    return O;
  }

  Network Net = *Model.Net;
  Net.Hidden = Hidden;
  for (const Cluster &C : findClusters(Net)) {
    for (LabelId E = Tick; E < C.Inside.Events.size(); ++E)
      if (!C.Inside.Hidden[E])
        O.Parties[C.Events[E]].push_back(O.Parts.size());
    std::optional<Part> Own = describe(C, Names, {Limit, MostInputs});
    if (!Own)
      return GiveUp();
    if (O.Parts.emplace_back(std::move(*Own)).KnowsOffers)
      continue;
    Diags.warning(Model.loc(),
                  "{} of '{}' meet unseen in too many ways to tell when they "
                  "must answer, so a missing observation of theirs is "
                  "inconclusive; observe more of their events to make it fail",
                  counted(C.Parts.size(), "part"), Model.name());
  }
  return O;
}
