// Reduces and determinises each cluster. Exponential in a cluster at worst.

#include "Engine/Oracle.h"

#include "Engine/Clusters.h"
#include "Engine/Minimize.h"
#include "Engine/Subsets.h"

using namespace wright;

/// The minimal sets of observations that the stable ones among \p States offer,
/// or none if one of them offers nothing.
static std::vector<std::vector<LabelId>>
findOffers(const Automaton &Source, ArrayRef<StateId> States,
           const llvm::BitVector &IsObserved) {
  std::vector<std::vector<LabelId>> All, Least;
  for (StateId S : States) {
    if (Source.isFinal(S))
      return {};
    std::vector<LabelId> Offer;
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
    llvm::sort(Offer);
    Offer.erase(llvm::unique(Offer), Offer.end());
    All.push_back(std::move(Offer));
  }
  llvm::stable_sort(All, [](auto &A, auto &B) { return A.size() < B.size(); });
  for (std::vector<LabelId> &Offer : All)
    if (llvm::none_of(Least, [&](const std::vector<LabelId> &Less) {
          return std::includes(Offer.begin(), Offer.end(), Less.begin(),
                               Less.end());
        }))
      Least.push_back(std::move(Offer));
  return Least;
}

/// \p EventOf has the model's event for each label of \p Source.
static bool addPart(Oracle &O, const Automaton &Source,
                    ArrayRef<LabelId> EventOf, bool KnowsOffers,
                    const Alphabet &Names, uint64_t Limit) {
  Subsets Nodes(Source);
  if (Nodes.expandAll(Limit) != Exploration::Complete)
    return false;
  llvm::BitVector IsObserved(Source.Labels.size());
  for (LabelId L = Tick; L < Source.Labels.size(); ++L)
    IsObserved[L] = Names.directionOf(EventOf[L]) == Direction::Output;
  Oracle::Part &New = O.Parts.emplace_back(Oracle::Part{Nodes.graph(), {}});
  New.Offers.resize(Nodes.size());
  for (uint32_t Node = 0; KnowsOffers && Node < Nodes.size(); ++Node)
    New.Offers[Node] = findOffers(Source, Nodes.states(Node), IsObserved);
  return true;
}

std::optional<Oracle> Oracle::build(Lts &Model, const Alphabet &Names,
                                    Session &S) {
  Diagnostics &Diags = S.Diags;
  constexpr uint64_t DefaultLimit = 1'000'000, ExactLimit = 50'000;
  const uint64_t Limit = Model.StateLimit == Lts::DefaultStateLimit
                             ? DefaultLimit
                             : Model.StateLimit;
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
    return addPart(O, Shown, Same, true, Names, Limit)
               ? std::optional(std::move(O))
               : GiveUp();
  }

  Network Net = *Model.Net;
  Net.Hidden = Hidden;
  for (const Cluster &C : findClusters(Net)) {
    for (LabelId E = Tick; E < C.Inside.Events.size(); ++E)
      if (!C.Inside.Hidden[E])
        O.Parties[C.Events[E]].push_back(O.Parts.size());
    std::shared_ptr<Automaton> Table =
        C.Parts.size() == 1 ? std::make_shared<Automaton>(C.alone())
                            : minimize(C.Inside, Equivalence::Branching,
                                       {std::min(Limit, ExactLimit)})
                                  .Graph;
    if (Table && addPart(O, *Table, C.Events, true, Names, Limit))
      continue;
    // The traces alone take far fewer states, but do not tell when the parts
    // must speak.
    std::optional<Network> Simple = determinizeParts(C.Inside, Limit);
    Table =
        Simple ? minimize(*Simple, Equivalence::Trace, {Limit}).Graph : nullptr;
    if (!Table || !addPart(O, *Table, C.Events, false, Names, Limit))
      return GiveUp();
    Diags.warning(Model.loc(),
                  "{} of '{}' meet unseen in too many ways to tell when they "
                  "must answer, so a missing observation of theirs is "
                  "inconclusive; observe more of their events to make it fail",
                  counted(C.Parts.size(), "part"), Model.name());
  }
  return O;
}
