#include "HiddenSearch.h"

#include "Engine/Clusters.h"
#include "Engine/Minimize.h"
#include "Engine/Replay.h"
#include "Engine/Subsets.h"
#include "wright/Support/Machine.h"

#include <deque>

using namespace wright;

namespace wright::replay {
/// A cluster's part in an event.
struct Share {
  uint32_t Cluster;
  LabelId Label;
};

/// What a report needs to know of a cluster, by its own labels.
struct Legend {
  std::vector<std::string> Parts;
  std::vector<LabelId> Events;
  /// Where the model first names each event.
  std::vector<Loc> Uses;
};

struct Followed {
  Followed(std::shared_ptr<const Automaton> Table, Legend About)
      : Table(std::move(Table)), Nodes(*this->Table), About(std::move(About)) {}

  std::shared_ptr<const Automaton> Table;
  Subsets Nodes;
  Legend About;
  uint32_t NodesCounted = 0;
};

struct Searched {
  HiddenSearch Search;
  Legend About;
};
} // namespace wright::replay
using namespace replay;

struct Replayer::Impl {
  Limits Bounds;
  std::deque<Followed> Plain;
  std::deque<Searched> Wide;
  /// By event.
  std::vector<SmallVector<Share, 2>> PlainShares, WideShares;
  /// What is left for the subsets that traces lead to.
  Budget Memory{memoryLimit() / 4, "bytes", ""};

  SmallVector<uint32_t, 8> NextNodes;
  SmallVector<HiddenSearch::Result, 1> NextStates;

  /// Makes cluster \p Index a party to each visible event of \p Inside.
  static Legend enrol(const Network &Whole, const Network &Inside,
                      const LabelTable &Labels, uint32_t Index,
                      std::vector<SmallVector<Share, 2>> &Shares) {
    Legend About;
    for (const Network::Part &P : Inside.Parts)
      About.Parts.push_back(P.Name);
    About.Events.assign(Labels.size(), NoIndex);
    About.Uses.resize(Labels.size());
    About.Events[Tick] = Tick;
    Shares[Tick].push_back({Index, Tick});
    for (const Network::Sync &S : Inside.Syncs) {
      StringRef Name = Inside.Events[S.Event];
      LabelId Own = Labels.find(Name);
      if (Inside.Hidden[S.Event] ||
          (Own != NoIndex && About.Events[Own] != NoIndex))
        continue;
      // A reduced table has lost the labels that it can never take.
      LabelId Event = Whole.Events.find(Name);
      Shares[Event].push_back({Index, Own});
      if (Own == NoIndex)
        continue;
      About.Events[Own] = Event;
      if (Inside.Parts.size() == 1)
        continue;
      const Automaton &Table = *Inside.Parts[S.Parties[0].Part].Table;
      for (size_t I = 0; I < Table.numArcs() && !About.Uses[Own]; ++I)
        if (Table.Arcs[I].Label == S.Parties[0].Label)
          About.Uses[Own] = Table.info(I).Where;
    }
    return About;
  }

  void follow(const Network &Whole, const Network &Inside,
              std::shared_ptr<const Automaton> Table) {
    Legend About =
        enrol(Whole, Inside, Table->Labels, Plain.size(), PlainShares);
    Plain.emplace_back(std::move(Table), std::move(About));
  }

  void add(const Network &Whole, const Cluster &C) {
    if (C.Parts.size() == 1)
      return follow(Whole, C.Inside, std::make_shared<Automaton>(C.alone()));
    std::optional<Network> Simple = determinizeParts(C.Inside, UINT64_MAX);
    if (!Simple)
      exitOutOfMemory();
    if (Bounds.Reduction) {
      Exploration Small =
          minimize(*Simple, Equivalence::Trace, {Bounds.Reduction});
      if (Small.Graph)
        return follow(Whole, C.Inside, Small.Graph);
    }
    Legend About =
        enrol(Whole, C.Inside, C.Inside.Events, Wide.size(), WideShares);
    Wide.push_back({HiddenSearch(std::move(*Simple)), std::move(About)});
    addNeighbourhoods(Whole, C.Inside);
  }

  /// What a part, or it and its neighbours, refuse is refused for sure. That
  /// settles most faults without a thorough search, and says where they are.
  void addNeighbourhoods(const Network &Whole, const Network &Inside) {
    constexpr uint64_t MostStates = 5000;
    Neighbourhoods Around(Inside);
    for (uint32_t Part = 0; Part < Inside.Parts.size(); ++Part)
      add(Whole, Around.cutOut(Part));
    for (uint32_t Part = 0; Part < Inside.Parts.size(); ++Part) {
      std::vector<uint32_t> Near = Around.near(Part);
      if (Near.size() < 2)
        continue;
      Network Piece = Around.cutOut(Near).Inside;
      if (auto Table = explore(Piece, {MostStates}).Graph)
        follow(Whole, Piece, Table);
    }
  }

  uint32_t after(Followed &F, uint32_t Node, LabelId Label) {
    constexpr size_t BytesPerNode = 128;
    uint32_t Next = F.Nodes.after(Node, Label);
    for (; F.NodesCounted < F.Nodes.size(); ++F.NodesCounted)
      Memory.spend(BytesPerNode +
                   F.Nodes.states(F.NodesCounted).size() * sizeof(StateId));
    return Next;
  }

  Outcome search(const Position &At, Share S, HiddenSearch::Mode How) {
    Budget Work(Bounds.Search, "states", "");
    NextStates.push_back(
        Wide[S.Cluster].Search.run(At.Possible[S.Cluster], S.Label, How, Work));
    if (Work.exhausted())
      return LimitReached;
    if (!NextStates.back().States.empty())
      return Taken;
    return At.HasDroppedWays ? Unsure : Refused;
  }

  /// Leaves what follows the event in NextNodes and NextStates.
  Outcome look(const Position &At, LabelId Event, HiddenSearch::Mode How) {
    if (Memory.exhausted())
      return LimitReached;
    NextNodes.clear();
    for (Share S : PlainShares[Event]) {
      NextNodes.push_back(
          after(Plain[S.Cluster], At.Nodes[S.Cluster], S.Label));
      if (NextNodes.back() == NoIndex)
        return Refused;
    }
    if (WideShares[Event].empty())
      return NextNodes.empty() ? Refused : Taken;
    NextStates.clear();
    for (Share S : WideShares[Event])
      if (Outcome Result = search(At, S, How); Result != Taken)
        return Result;
    return Taken;
  }

  static Objection explain(Followed &F, uint32_t Node) {
    Objection Why{F.About.Parts, {}, {}};
    for (const Arc &A : F.Nodes.arcs(Node))
      Why.Offers.push_back(F.About.Events[A.Label]);
    for (StateId S : F.Nodes.states(Node)) {
      for (const Arc &A : F.Table->arcs(S)) {
        if (Why.Where || A.Label == Tau)
          continue;
        Why.Where = F.Table->info(F.Table->indexOf(A)).Where;
        if (!Why.Where && !F.About.Uses.empty())
          Why.Where = F.About.Uses[A.Label];
      }
    }
    if (!Why.Where && !F.Table->StateInfos.empty())
      Why.Where = F.Table->StateInfos[F.Nodes.states(Node).front()].Where;
    return Why;
  }
};

Replayer::Replayer(const Network &Net, Limits Bounds)
    : Self(std::make_unique<Impl>()) {
  Self->Bounds = Bounds;
  Self->PlainShares.resize(Net.Events.size());
  Self->WideShares.resize(Net.Events.size());
  for (const Cluster &C : findClusters(Net))
    Self->add(Net, C);
}

Replayer::Replayer(std::shared_ptr<const Automaton> Graph)
    : Self(std::make_unique<Impl>()) {
  Legend About;
  for (LabelId L = 0; L < Graph->Labels.size(); ++L) {
    About.Events.push_back(L);
    Self->PlainShares.push_back({{0, L}});
  }
  Self->WideShares.resize(Graph->Labels.size());
  Self->Plain.emplace_back(std::move(Graph), std::move(About));
}

Replayer::~Replayer() = default;

Replayer::Position Replayer::start(bool Thorough) const {
  Position At{std::vector<uint32_t>(Self->Plain.size()), {}, Thorough};
  for (const Searched &W : Self->Wide)
    At.Possible.push_back(W.Search.initial());
  return At;
}

Replayer::Outcome Replayer::step(Position &At, LabelId Event) {
  Outcome Result = Self->look(At, Event,
                              At.IsThorough ? HiddenSearch::AllWays
                                            : HiddenSearch::ShortestWays);
  if (Result != Taken)
    return Result;
  for (auto [S, Node] : llvm::zip(Self->PlainShares[Event], Self->NextNodes))
    At.Nodes[S.Cluster] = Node;
  for (auto [S, Next] : llvm::zip(Self->WideShares[Event], Self->NextStates)) {
    At.Possible[S.Cluster] = std::move(Next.States);
    At.HasDroppedWays |= Next.IsPartial;
  }
  return Taken;
}

Replayer::Outcome Replayer::probe(const Position &At, LabelId Event) {
  return Self->look(At, Event, HiddenSearch::ShortestWays);
}

Replayer::Outcome Replayer::probeDeeply(const Position &At, LabelId Event) {
  return Self->look(At, Event, HiddenSearch::AnyWay);
}

std::vector<LabelId> Replayer::expected(const Position &At) {
  std::vector<LabelId> Events;
  for (LabelId Event = Tick; Event < Self->PlainShares.size(); ++Event)
    if ((Event == Tick ? probeDeeply(At, Event) : probe(At, Event)) == Taken)
      Events.push_back(Event);
  return Events;
}

std::vector<Replayer::Objection> Replayer::objections(const Position &At,
                                                      LabelId Event) {
  std::vector<Objection> All;
  for (Share S : Self->PlainShares[Event]) {
    Followed &F = Self->Plain[S.Cluster];
    // A neighbourhood would only repeat what one of its parts has said.
    auto IsNamed = [&](const Objection &Earlier) {
      return llvm::is_contained(F.About.Parts, Earlier.Parts.front());
    };
    if (F.Nodes.after(At.Nodes[S.Cluster], S.Label) == NoIndex &&
        (F.About.Parts.size() < 2 || llvm::none_of(All, IsNamed)))
      All.push_back(Impl::explain(F, At.Nodes[S.Cluster]));
  }
  if (!All.empty())
    return All;
  for (Share S : Self->WideShares[Event]) {
    if (Self->search(At, S, HiddenSearch::AnyWay) == Taken)
      continue;
    const Legend &About = Self->Wide[S.Cluster].About;
    Objection Why{About.Parts, {}, {}};
    for (LabelId L = FirstEvent; L < About.Events.size(); ++L) {
      if (About.Events[L] == NoIndex || L == S.Label ||
          Self->search(At, {S.Cluster, L}, HiddenSearch::ShortestWays) != Taken)
        continue;
      Why.Offers.push_back(About.Events[L]);
      if (!Why.Where)
        Why.Where = About.Uses[L];
    }
    All.push_back(std::move(Why));
  }
  return All;
}
