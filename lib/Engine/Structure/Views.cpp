// Cuts a view out of a network, and explores it once for all that are alike.

#include "Views.h"

#include "wright/Engine/Explore.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace wright;

/// The first few parties that are no branch of another.
static SmallVector<Network::Party, 4> findHubs(const Network &Net,
                                               const Network::Sync &S) {
  constexpr size_t MaxHubs = 4;
  llvm::SmallDenseSet<uint32_t> Present;
  for (Network::Party P : S.Parties)
    Present.insert(P.Part);
  SmallVector<Network::Party, 4> Hubs;
  for (Network::Party P : S.Parties)
    if (uint32_t Parent = Net.Parts[P.Part].Parent;
        Hubs.size() < MaxHubs && (Parent == NoIndex || !Present.count(Parent)))
      Hubs.push_back(P);
  return Hubs;
}

Views::Views(const Network &Net, const llvm::BitVector &Spared,
             uint64_t StateLimit, Budget &Work)
    : Net(Net), Spared(Spared), StateLimit(StateLimit),
      SyncsOf(Net.Parts.size()) {
  for (auto [I, S] : llvm::enumerate(Net.Syncs)) {
    Deciders.push_back(S.Parties);
    for (auto [Part, Label] : S.Parties)
      SyncsOf[Part].emplace_back(I, Label);
  }
  std::vector<Digraph::Edge> Edges;
  auto Meet = [&](uint32_t A, uint32_t B) {
    if (A != B)
      Edges.insert(Edges.end(), {{A, B}, {B, A}});
  };
  for (auto [I, P] : llvm::enumerate(Net.Parts))
    if (P.Parent != NoIndex)
      Meet(I, P.Parent);
  std::map<Digraph::Edge, View> Pairs;
  for (auto [I, S] : llvm::enumerate(Net.Syncs)) {
    SmallVector<Network::Party, 4> Hubs = findHubs(Net, S);
    if (S.Parties.size() > 2)
      dropImplied(I, Hubs, Pairs, Work);
    for (Network::Party Hub : Hubs)
      for (Network::Party P : Deciders[I])
        Meet(Hub.Part, P.Part);
  }
  sortUnique(Edges);
  Neighbours = Digraph(Net.Parts.size(), Edges);
}

void Views::dropImplied(uint32_t Sync, ArrayRef<Network::Party> Hubs,
                        std::map<Digraph::Edge, View> &Pairs, Budget &Work) {
  SmallVector<Network::Party, 2> Left = Deciders[Sync];
  auto Implies = [&](Network::Party Hub, Network::Party Other) {
    Digraph::Edge Key = std::minmax(Hub.Part, Other.Part);
    auto [Entry, IsNew] = Pairs.try_emplace(Key);
    View &Both = Entry->second;
    if (IsNew)
      Both = make({Key.first, Key.second}, Work);
    if (!Both.Graph || !Work.spend(Both.Graph->size()))
      return false;
    auto Offers = [&](uint32_t Node, Network::Party P) {
      return Net.Parts[P.Part].Table->offers(
          Both.Graph->at(Node, Both.memberOf(P.Part)), P.Label);
    };
    return llvm::all_of(llvm::seq(Both.Graph->size()), [&](uint32_t Node) {
      return Offers(Node, Other) || !Offers(Node, Hub);
    });
  };
  for (Network::Party Hub : Hubs)
    if (llvm::any_of(Left, [&](auto P) { return P.Part == Hub.Part; }))
      llvm::erase_if(Left, [&](Network::Party P) {
        return P.Part != Hub.Part && Implies(Hub, P);
      });
  Deciders[Sync] = std::move(Left);
}

View Views::make(ArrayRef<uint32_t> Parts, Budget &Work) {
  assert(Parts.size() <= View::MaxWidth && llvm::is_sorted(Parts));
  View Made{SmallVector<uint32_t, 2>(Parts)};
  if (Work.exhausted())
    return Made;
  // The members' Syncs are merged by number, and then those alike become one.
  std::vector<std::pair<Side, bool>> All;
  SmallVector<ArrayRef<std::pair<uint32_t, LabelId>>, View::MaxWidth> Rest;
  for (uint32_t Part : Parts)
    Rest.push_back(SyncsOf[Part]);
  while (true) {
    uint32_t Sync = NoIndex;
    for (auto Own : Rest)
      Sync = Own.empty() ? Sync : std::min(Sync, Own.front().first);
    if (Sync == NoIndex)
      break;
    Side Labels;
    Labels.fill(NoIndex);
    for (auto [Label, Own] : llvm::zip(Labels, Rest)) {
      if (!Own.empty() && Own.front().first == Sync) {
        Label = Own.front().second;
        Own = Own.drop_front();
      }
    }
    All.emplace_back(Labels,
                     !Spared[Sync] && llvm::all_of(Deciders[Sync], [&](auto P) {
                       return llvm::is_contained(Parts, P.Part);
                     }));
  }
  if (!Work.spend(All.size()))
    return Made;
  llvm::sort(All);

  std::vector<uint32_t> Key{uint32_t(Parts.size())};
  for (uint32_t Part : Parts)
    Key.push_back(
        TableNumbers
            .try_emplace(Net.Parts[Part].Table.get(), TableNumbers.size())
            .first->second);
  std::vector<Side> Sides;
  Made.Sure.resize(Parts.size(), true);
  for (const auto &[Labels, IsSure] : All) {
    if (Sides.empty() || Sides.back() != Labels) {
      Sides.push_back(Labels);
      Made.Sure.push_back(false);
      Key.insert(Key.end(), Labels.begin(), Labels.begin() + Parts.size());
    }
    if (IsSure)
      Made.Sure.set(Made.Sure.size() - 1);
  }
  auto [Entry, IsNew] = Graphs.try_emplace(std::move(Key));
  if (IsNew)
    Entry->second = explore(Parts, Sides, Work);
  Made.Graph = Entry->second.get();
  if (!Made.Graph && Work.exhausted())
    Graphs.erase(Entry);
  return Made;
}

std::unique_ptr<ViewGraph> Views::explore(ArrayRef<uint32_t> Parts,
                                          ArrayRef<Side> Sides,
                                          Budget &Work) const {
  auto Graph = std::make_unique<ViewGraph>();
  const uint32_t Width = Graph->Width = Parts.size();
  Network Cut;
  uint64_t Allowance = 1 << 15;
  for (uint32_t Member = 0; Member < Width; ++Member) {
    Cut.Parts.push_back({"", Net.Parts[Parts[Member]].Table});
    Graph->Movers.push_back(1 << Member);
    Allowance += uint64_t(8) * Cut.Parts.back().Table->numStates();
  }
  for (const Side &Labels : Sides) {
    Cut.Syncs.push_back({Cut.Events.append(""), {}});
    Graph->Movers.push_back(0);
    for (uint32_t Member = 0; Member < Width; ++Member) {
      if (Labels[Member] != NoIndex) {
        Cut.Syncs.back().Parties.push_back({Member, Labels[Member]});
        Graph->Movers.back() |= 1 << Member;
      }
    }
  }
  Cut.Hidden.resize(Cut.Events.size());

  NetworkSpace Space(Cut);
  std::vector<Step> Steps;
  StateId Ended = NoIndex;
  for (StateId S = 0; S < Space.numStates(); ++S) {
    if (Space.isFinal(S)) {
      Ended = S;
      continue;
    }
    Space.successors(S, Steps);
    if (Space.numStates() > std::min(Allowance, StateLimit) ||
        !Work.spend(4 * (1 + Steps.size())))
      return nullptr;
    for (const Step &Taken : Steps)
      if (Taken.Label >= FirstEvent)
        Graph->Arcs.push_back({Width + Taken.Cause, Taken.Target});
      else if (Taken.Label == Tau && Taken.Target != S)
        Graph->Arcs.push_back(
            {LabelId(Taken.Cause - Sides.size()), Taken.Target});
    for (auto [Member, P] : llvm::enumerate(Cut.Parts)) {
      StateId Local = Graph->Tuples.emplace_back(Space.localState(S, Member));
      // The space shows the Tau loops of several members as one step.
      if (llvm::is_contained(P.Table->arcs(Local), Arc{Tau, Local}))
        Graph->Arcs.push_back({LabelId(Member), S});
    }
    Graph->First.push_back(Graph->Arcs.size());
  }
  for (Arc &A : Graph->Arcs)
    A.Target -= A.Target > Ended;
  return Graph;
}
