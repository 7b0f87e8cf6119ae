// One subset construction or search for each cluster, stepped together.

#include "Engine/Follower.h"

#include "Engine/Clusters.h"
#include "Engine/Minimize.h"
#include "Engine/Subsets.h"
#include "HiddenSearch.h"
#include "wright/Support/Machine.h"

#include <deque>

using namespace wright;

namespace wright::follow {
/// A cluster, and its own label for an event.
using Share = Network::Party;

/// What a report needs to know of a cluster, by its own labels.
struct Legend {
  std::vector<std::string> Parts;
  std::vector<LabelId> Events;
  /// Where the model first names each event.
  std::vector<Loc> Uses;
};

struct Determinised {
  Determinised(std::shared_ptr<const Automaton> Table,
               std::unique_ptr<MachineSpace> Space, Legend About)
      : Table(std::move(Table)), Space(std::move(Space)), Nodes(*this->Space),
        About(std::move(About)) {}

  std::shared_ptr<const Automaton> Table;
  std::unique_ptr<MachineSpace> Space;
  Subsets Nodes;
  Legend About;
};

struct Searched {
  std::unique_ptr<HiddenSearch> Search;
  Legend About;
};
} // namespace wright::follow

using namespace wright::follow;

struct Follower::Impl {
  const Alphabet &Names;
  Limits Bounds;
  RestEvents Ending = {};
  bool IsMachine = false;
  std::deque<Determinised> Plain = {};
  std::deque<Searched> Wide = {};
  /// By event.
  std::vector<SmallVector<Share, 2>> PlainShares = {}, WideShares = {};
  /// What one cluster's subsets may take.
  uint64_t MostBytes = memoryLimit() / 8;
  SmallVector<uint32_t, 8> NextNodes = {};
  SmallVector<HiddenSearch::Result, 1> NextStates = {};

  /// Makes cluster \p Index a party to each visible event of \p C.
  static Legend enrol(const Cluster &C, uint32_t Index,
                      std::vector<SmallVector<Share, 2>> &Shares) {
    const Network &Inside = C.Inside;
    Legend About{{}, C.Events, std::vector<Loc>(C.Events.size())};
    for (const Network::Part &P : Inside.Parts)
      if (P.Parent == NoIndex || About.Parts.empty())
        About.Parts.push_back(P.Name);
    for (LabelId Own = Tick; Own < C.Events.size(); ++Own)
      if (!Inside.Hidden[Own])
        Shares[C.Events[Own]].push_back({Index, Own});
    for (const Network::Sync &S : Inside.Syncs) {
      const Automaton &Table = *Inside.Parts[S.Parties[0].Part].Table;
      for (size_t I = 0; Inside.Parts.size() > 1 && I < Table.numArcs() &&
                         !About.Uses[S.Event];
           ++I)
        if (Table.Arcs[I].Label == S.Parties[0].Label)
          About.Uses[S.Event] = Table.info(I).Where;
    }
    return About;
  }

  void determinise(const Cluster &C,
                   const std::shared_ptr<const Automaton> &Table) {
    Plain.emplace_back(Table, std::make_unique<ExplicitSpace>(*Table),
                       enrol(C, Plain.size(), PlainShares));
  }

  void add(const Cluster &C) {
    // Past this many, the branches of one process never reduce.
    constexpr size_t MostBranches = 10;
    if (C.Parts.size() == 1)
      return determinise(C, std::make_shared<Automaton>(C.alone()));
    std::optional<Network> Simple = determinizeParts(C.Inside, UINT64_MAX);
    if (!Simple)
      exitOutOfMemory();
    if (Bounds.Reduction && llvm::all_of(C.Inside.Syncs, [&](auto &S) {
          return !C.Inside.isSilent(S) || S.Parties.size() <= MostBranches;
        }))
      if (auto Small =
              minimize(*Simple, Equivalence::Trace, {Bounds.Reduction}).Graph)
        return determinise(C, Small);
    auto Own = [&](LabelId Event) {
      return LabelId(llvm::find(C.Events, Event) - C.Events.begin());
    };
    Wide.push_back({std::make_unique<HiddenSearch>(
                        std::move(*Simple),
                        RestEvents{Own(Ending.Rest), Own(Ending.Settle)}),
                    enrol(C, Wide.size(), WideShares)});
    addNeighbourhoods(C);
  }

  /// What a part, or it and its neighbours, refuse is refused for sure. That
  /// settles most faults without a thorough search, and says where they are.
  void addNeighbourhoods(const Cluster &Outer) {
    constexpr uint64_t MostStates = 5000;
    Neighbourhoods Around(Outer.Inside);
    auto CutOut = [&](ArrayRef<uint32_t> Parts) {
      Cluster Piece = Around.cutOut(Parts);
      for (LabelId &Event : Piece.Events)
        Event = Outer.Events[Event];
      return Piece;
    };
    for (uint32_t Part = 0; Part < Outer.Parts.size(); ++Part)
      add(CutOut(Part));
    for (uint32_t Part = 0; Part < Outer.Parts.size(); ++Part)
      if (std::vector<uint32_t> Near = Around.near(Part); Near.size() > 1)
        if (Cluster Piece = CutOut(Near);
            auto Table = explore(Piece.Inside, {MostStates}).Graph)
          determinise(Piece, Table);
  }

  /// A set of triggers has the same one cluster as the Tick.
  ArrayRef<Share> plainShares(LabelId Event) const {
    return PlainShares[Event < PlainShares.size() ? Event : Tick];
  }
  ArrayRef<Share> wideShares(LabelId Event) const {
    return Wide.empty() ? ArrayRef<Share>() : WideShares[Event];
  }

  Outcome search(const Position &At, Share S, HiddenSearch::Mode How) {
    Budget Work(Bounds.Search, "states", "");
    NextStates.push_back(
        Wide[S.Part].Search->run(At.Possible[S.Part], S.Label, How, Work));
    if (Work.exhausted())
      return LimitReached;
    if (!NextStates.back().States.empty())
      return Taken;
    return At.HasDroppedWays ? Unsure : Refused;
  }

  /// Leaves what follows the event in NextNodes and NextStates.
  Outcome look(const Position &At, LabelId Event, HiddenSearch::Mode How) {
    bool IsFull = false, Agree = false;
    auto SubsetsOf = [&](uint32_t Cluster) -> Subsets & {
      IsFull |= Plain[Cluster].Nodes.bytes() > MostBytes;
      return Plain[Cluster].Nodes;
    };
    if (Event < PlainShares.size()) {
      Agree = stepTogether(PlainShares[Event], At.Nodes, SubsetsOf, NextNodes);
    } else {
      NextNodes = {
          Event >= StimulusBit
              ? SubsetsOf(0).after(At.Nodes[0], Event)
              : SubsetsOf(0).afterAny(At.Nodes[0], Names.membersOf(Event))};
      Agree = NextNodes[0] != NoIndex;
    }
    if (IsFull || (IsMachine && Plain[0].Space->isCutShort()))
      return LimitReached;
    if (!Agree || wideShares(Event).empty())
      return Agree && !NextNodes.empty() ? Taken : Refused;
    NextStates.clear();
    for (Share S : WideShares[Event])
      if (Outcome Result = search(At, S, How); Result != Taken)
        return Result;
    return Taken;
  }

  /// Looks again, after finding the searched clusters other ways to get here.
  Outcome lookWithHindsight(Position &At, LabelId Event) {
    for (Share S : WideShares[Event]) {
      if (search(At, S, HiddenSearch::ShortestWays) == Taken)
        continue;
      Budget Work(Bounds.Search, "states", "");
      std::vector<uint64_t> Other =
          Wide[S.Part].Search->revise(At.Recent[S.Part], S.Label, Work);
      if (Other.empty())
        return Unsure;
      llvm::append_range(Other, At.Possible[S.Part]);
      At.Possible[S.Part] = std::move(Other);
    }
    return look(At, Event, HiddenSearch::ShortestWays);
  }

  Objection explain(Determinised &F, uint32_t Node) const {
    Objection Why{F.About.Parts, {}, {}};
    for (const Arc &A : F.Nodes.arcs(Node))
      if (F.About.Events[A.Label] != Ending.Rest)
        Why.Offers.push_back(F.About.Events[A.Label]);
    std::vector<Step> Steps;
    for (StateId S : F.Nodes.states(Node)) {
      F.Space->successors(S, Steps);
      for (const Step &Next : Steps) {
        if (Why.Where || Next.Label == Tau)
          continue;
        Why.Where = F.Space->info(Next).Where;
        if (!Why.Where && !F.About.Uses.empty())
          Why.Where = F.About.Uses[Next.Label];
      }
    }
    if (!Why.Where)
      Why.Where = F.Space->stateLoc(F.Nodes.states(Node).front());
    return Why;
  }
};

Follower::Follower(const Lts &Model, const Alphabet &Names, Limits Bounds)
    : Self(new Impl{Names, Bounds}) {
  if (!Model.Net) {
    Legend About;
    for (LabelId L = 0; L < Names.events().size(); ++L) {
      About.Events.push_back(L);
      Self->PlainShares.push_back({{0, L}});
    }
    Self->Plain.emplace_back(
        nullptr, openMachine(Model, Names.hidden(), false, Bounds.How),
        std::move(About));
    Self->IsMachine = true;
    return;
  }
  Network Net = *Model.Net;
  Net.Hidden = Names.hidden();
  Self->Ending = addRest(Net);
  Self->PlainShares.resize(Net.Events.size());
  Self->WideShares.resize(Net.Events.size());
  for (const Cluster &C : findClusters(Net))
    Self->add(C);
}

Follower::~Follower() = default;

MachineSpace *Follower::machine() const {
  return Self->IsMachine ? Self->Plain[0].Space.get() : nullptr;
}

LabelId Follower::rest() const { return Self->Ending.Rest; }

Follower::Position Follower::start(bool Thorough) const {
  Position At{std::vector<uint32_t>(Self->Plain.size()), {}, Thorough};
  for (const Searched &W : Self->Wide)
    At.Possible.push_back(W.Search->initial());
  At.Recent.resize(Self->Wide.size());
  return At;
}

Follower::Outcome Follower::step(Position &At, LabelId Event) {
  assert(At.Nodes.size() == Self->Plain.size() &&
         "a position of another model");
  Outcome Result = Self->look(At, Event,
                              At.IsThorough ? HiddenSearch::AllWays
                                            : HiddenSearch::ShortestWays);
  if (Result == Unsure && !At.IsThorough)
    Result = Self->lookWithHindsight(At, Event);
  if (Result != Taken)
    return Result;
  for (auto [S, Node] : llvm::zip(Self->plainShares(Event), Self->NextNodes))
    At.Nodes[S.Part] = Node;
  for (auto [S, Next] : llvm::zip(Self->wideShares(Event), Self->NextStates)) {
    Self->Wide[S.Part].Search->remember(At.Recent[S.Part], At.Possible[S.Part],
                                        S.Label);
    At.Possible[S.Part] = std::move(Next.States);
    At.HasDroppedWays |= Next.IsPartial;
  }
  return Taken;
}

Follower::Outcome Follower::probe(const Position &At, LabelId Event) {
  // Many parts must move for these two, so the search goes depth first.
  return Self->look(At, Event,
                    Event == Tick || Event == rest()
                        ? HiddenSearch::AnyWay
                        : HiddenSearch::ShortestWays);
}

std::pair<size_t, Follower::Outcome>
Follower::follow(ArrayRef<LabelId> Events) {
  for (bool Thorough = false;; Thorough = true) {
    Position At = start(Thorough);
    Outcome Result = Taken;
    size_t Done = 0;
    for (; Done < Events.size() && Result == Taken; Done += Result == Taken)
      if (Events[Done] != Alphabet::Skipped)
        Result = Events[Done] == Alphabet::Unknown ? Refused
                                                   : step(At, Events[Done]);
    if (Result != Unsure || Thorough)
      return {Done, Result == Unsure ? LimitReached : Result};
  }
}

bool Follower::mayInterfere(LabelId First, LabelId Second) const {
  auto Overlap = [](ArrayRef<Share> A, ArrayRef<Share> B) {
    return llvm::any_of(A, [&](Share S) {
      return llvm::any_of(B, [&](Share T) { return S.Part == T.Part; });
    });
  };
  return Overlap(Self->plainShares(First), Self->plainShares(Second)) ||
         Overlap(Self->wideShares(First), Self->wideShares(Second));
}

std::vector<LabelId> Follower::expected(const Position &At) {
  std::vector<LabelId> Events;
  for (LabelId Event = Tick; Event < Self->Names.events().size(); ++Event)
    if (probe(At, Event) == Taken)
      Events.push_back(Event);
  return Events;
}

std::vector<Follower::Objection> Follower::objections(const Position &At,
                                                      LabelId Event) {
  if (Self->IsMachine)
    return {Self->explain(Self->Plain[0], At.Nodes[0])};
  std::vector<Objection> All;
  for (Share S : Self->PlainShares[Event]) {
    Determinised &F = Self->Plain[S.Part];
    // A neighbourhood would only repeat what one of its parts has said.
    auto IsNamed = [&](const Objection &Earlier) {
      return llvm::is_contained(F.About.Parts, Earlier.Parts.front());
    };
    if (F.Nodes.after(At.Nodes[S.Part], S.Label) == NoIndex &&
        (F.About.Parts.size() < 2 || llvm::none_of(All, IsNamed)))
      All.push_back(Self->explain(F, At.Nodes[S.Part]));
  }
  if (!All.empty())
    return All;
  for (Share S : Self->WideShares[Event]) {
    if (Self->search(At, S, HiddenSearch::AnyWay) == Taken)
      continue;
    const Legend &About = Self->Wide[S.Part].About;
    Objection Why{About.Parts, {}, {}};
    for (LabelId L = FirstEvent; L < About.Events.size(); ++L) {
      LabelId Other = About.Events[L];
      if (Other >= Self->Names.events().size() || Self->Names.hidden()[Other] ||
          L == S.Label ||
          Self->search(At, {S.Part, L}, HiddenSearch::ShortestWays) != Taken)
        continue;
      Why.Offers.push_back(Other);
      if (!Why.Where)
        Why.Where = About.Uses[L];
    }
    All.push_back(std::move(Why));
  }
  return All;
}
