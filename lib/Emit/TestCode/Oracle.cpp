#include "Script.h"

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

bool Oracle::addPart(const Automaton &Source, bool KnowsOffers,
                     const Mapping &Map, uint64_t Limit) {
  Subsets Nodes(Source);
  if (Nodes.expandAll(Limit) != Exploration::Complete)
    return false;
  llvm::BitVector IsObserved(Source.Labels.size());
  for (LabelId L = Tick; L < Source.Labels.size(); ++L)
    IsObserved[L] = Map.Events[Source.Labels[L]].Kind == Meaning::Expect;
  Part &New = Parts.emplace_back(Part{Nodes.graph(), {}});
  New.Offers.resize(Nodes.size());
  for (uint32_t Node = 0; KnowsOffers && Node < Nodes.size(); ++Node)
    New.Offers[Node] = findOffers(Source, Nodes.states(Node), IsObserved);
  return true;
}

std::optional<Oracle> Oracle::build(const Lts &Model, const Mapping &Map,
                                    Diagnostics &Diags) {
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
  O.Events = Model.labels();
  for (const std::string &Name : Model.HiddenEvents)
    O.Events.intern(Name);
  O.Parties.resize(O.Events.size());
  if (Model.Net)
    O.Hidden = Model.Net->Hidden;
  O.Hidden.resize(O.Events.size());
  for (const std::string &Name : Model.HiddenEvents)
    O.Hidden.set(O.Events.find(Name));
  for (LabelId E = FirstEvent; E < O.Events.size(); ++E)
    if (Map.Events[O.Events[E]].Kind == Meaning::Ignore)
      O.Hidden.set(E);

  if (!Model.Net) {
    for (LabelId E = Tick; E < O.Events.size(); ++E)
      if (!O.Hidden[E])
        O.Parties[E] = {0};
    Automaton Shown = *Model.Graph;
    for (Arc &A : Shown.Arcs)
      A.Label = O.Hidden[A.Label] ? Tau : A.Label;
    return O.addPart(Shown, true, Map, Limit) ? std::optional(std::move(O))
                                              : GiveUp();
  }

  Network Net = *Model.Net;
  Net.Hidden = O.Hidden;
  for (const Cluster &C : findClusters(Net)) {
    for (LabelId E = Tick; E < C.Inside.Events.size(); ++E)
      if (!C.Inside.Hidden[E])
        O.Parties[O.Events.find(C.Inside.Events[E])].push_back(O.Parts.size());
    std::shared_ptr<Automaton> Table =
        C.Parts.size() == 1 ? std::make_shared<Automaton>(C.alone())
                            : minimize(C.Inside, Equivalence::Branching,
                                       {std::min(Limit, ExactLimit)})
                                  .Graph;
    if (Table && O.addPart(*Table, true, Map, Limit))
      continue;
    // The traces alone take far fewer states, but do not tell when the parts
    // must speak.
    std::optional<Network> Simple = determinizeParts(C.Inside, Limit);
    Table =
        Simple ? minimize(*Simple, Equivalence::Trace, {Limit}).Graph : nullptr;
    if (!Table || !O.addPart(*Table, false, Map, Limit))
      return GiveUp();
    Diags.warning(Model.loc(),
                  "{} of '{}' meet unseen in too many ways to tell when they "
                  "must answer, so a missing observation of theirs is "
                  "inconclusive; observe more of their events to make it fail",
                  counted(C.Parts.size(), "part"), Model.name());
  }
  return O;
}

std::optional<size_t> Oracle::findRefused(ArrayRef<StringRef> Names) const {
  std::vector<StateId> Nodes(Parts.size());
  for (auto [I, Name] : llvm::enumerate(Names)) {
    LabelId Event = Events.find(Name);
    if (Event == NoIndex || (!Hidden[Event] && Parties[Event].empty()))
      return I;
    for (uint32_t P : Parties[Event]) {
      const Automaton &Table = Parts[P].Table;
      LabelId Own = Table.Labels.find(Name);
      ArrayRef<Arc> Arcs = Table.arcs(Nodes[P]);
      const Arc *Found = llvm::lower_bound(Arcs, Arc{Own, 0});
      if (Found == Arcs.end() || Found->Label != Own)
        return I;
      Nodes[P] = Found->Target;
    }
  }
  return std::nullopt;
}

static void writeNames(const LabelTable &Events, const llvm::BitVector &Hidden,
                       const Mapping &Map, Lines &Out) {
  std::vector<std::string> Observations, Ignored;
  StringTable Named;
  // An alias wins over an event's own name.
  for (bool Aliases : {true, false}) {
    for (LabelId E = Tick; E < Events.size(); ++E) {
      std::string Event = Events[E].str();
      const Meaning &Is = Map.Events[Event];
      // The system may echo what it was sent.
      bool IsPassedOver = Hidden[E] || Is.Kind == Meaning::Run ||
                          (E == Tick && Is.Kind != Meaning::Expect);
      for (const std::string &Name :
           Aliases ? ArrayRef(Is.Aliases) : ArrayRef(Event))
        if (uint32_t Known = Named.size(); Named.intern(Name) == Known)
          Out.push_back(makeLine("name " + Name, IsPassedOver
                                                     ? ArrayRef<std::string>()
                                                     : ArrayRef(Event)));
      if (Aliases && !Hidden[E] && Is.Kind == Meaning::Expect)
        Observations.push_back(Event);
    }
  }
  for (const MeaningTable::Entry &E : Map.Events.entries()) {
    if (E.Is.Kind != Meaning::Ignore)
      continue;
    Ignored.push_back(E.Pattern);
    llvm::append_range(Ignored, E.Is.Aliases);
  }
  Out.push_back(makeLine("observations", Observations));
  Out.push_back(makeLine("ignore", Ignored));
}

void Oracle::write(const Mapping &Map, Lines &Out) const {
  writeNames(Events, Hidden, Map, Out);
  for (auto [Name, Own] : llvm::zip(Events.strings(), Parties)) {
    std::vector<std::string> Numbers;
    for (uint32_t P : Own)
      Numbers.push_back(std::to_string(P));
    if (!Numbers.empty())
      Out.push_back(makeLine("event " + Name.str(), Numbers));
  }
  std::vector<std::string> Starts;
  uint32_t Base = 0;
  for (const auto &[Table, Offers] : Parts) {
    Starts.push_back(std::to_string(Base));
    for (StateId S = 0; S < Table.numStates(); ++S) {
      for (const Arc &A : Table.arcs(S))
        Out.push_back(
            makeLine(fmt::format("arc {} {}", Base + S, Table.Labels[A.Label]),
                     std::to_string(Base + A.Target)));
      for (const std::vector<LabelId> &Offer : Offers[S]) {
        std::vector<std::string> Names;
        for (LabelId L : Offer)
          Names.push_back(Table.Labels[L].str());
        Out.push_back(makeLine(fmt::format("offer {}", Base + S), Names));
      }
    }
    Base += Table.numStates();
  }
  Out.push_back(makeLine("start", Starts));
}
