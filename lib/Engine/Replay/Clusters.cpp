#include "Engine/Clusters.h"

#include "Engine/Subsets.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"

using namespace wright;

static llvm::IntEqClasses groupParts(const Network &Net) {
  llvm::IntEqClasses Groups(Net.Parts.size());
  std::vector<uint32_t> Ways(Net.Events.size()),
      FirstParty(Net.Events.size(), NoIndex);
  for (const Network::Sync &S : Net.Syncs)
    if (Ways[S.Event]++ == 0)
      FirstParty[S.Event] = S.Parties.front().Part;
  for (const Network::Sync &S : Net.Syncs) {
    for (const Network::Party &P : S.Parties) {
      if (Net.Hidden[S.Event])
        Groups.join(P.Part, S.Parties.front().Part);
      else if (Ways[S.Event] > 1)
        Groups.join(P.Part, FirstParty[S.Event]);
    }
  }
  Groups.compress();
  return Groups;
}

std::vector<Cluster> wright::findClusters(const Network &Net) {
  llvm::IntEqClasses Groups = groupParts(Net);
  std::vector<Cluster> All(Groups.getNumClasses());
  std::vector<uint32_t> Local, LastSync(All.size(), NoIndex);
  for (auto [I, Part] : llvm::enumerate(Net.Parts)) {
    Cluster &C = All[Groups[I]];
    Local.push_back(C.Parts.size());
    C.Parts.push_back(I);
    C.Inside.Parts.push_back(Part);
    C.Inside.Hidden.resize(FirstEvent);
  }
  for (auto [I, S] : llvm::enumerate(Net.Syncs)) {
    for (auto [Part, Label] : S.Parties) {
      Network &Inside = All[Groups[Part]].Inside;
      if (std::exchange(LastSync[Groups[Part]], I) != I) {
        LabelId Event = Inside.Events.intern(Net.Events[S.Event]);
        Inside.Syncs.push_back({Event, {}});
        Inside.Hidden.resize(Inside.Events.size());
        Inside.Hidden[Event] = Net.Hidden[S.Event];
      }
      Inside.Syncs.back().Parties.push_back({Local[Part], Label});
    }
  }
  return All;
}

Automaton Cluster::alone() const {
  const Automaton &Table = *Inside.Parts.front().Table;
  std::vector<Digraph::Edge> Edges = {{Tau, Tau}, {Tick, Tick}};
  for (const Network::Sync &S : Inside.Syncs)
    Edges.emplace_back(S.Parties.front().Label, Inside.visibleLabel(S));
  Digraph EventsOf(Table.Labels.size(), Edges);

  Automaton Result;
  Result.Labels = Inside.Events;
  Result.Initial = Table.Initial;
  Result.Texts = Table.Texts;
  Result.StateInfos = Table.StateInfos;
  for (StateId S = 0; S < Table.numStates(); ++S) {
    for (const Arc &A : Table.arcs(S)) {
      for (LabelId Event : EventsOf[A.Label]) {
        Result.Arcs.push_back({Event, A.Target});
        Result.ArcInfos.push_back(Table.info(Table.indexOf(A)));
      }
    }
    Result.endState();
  }
  return Result;
}

Neighbourhoods::Neighbourhoods(const Network &Net)
    : Net(Net), NumWays(Net.Events.size()) {
  std::vector<Digraph::Edge> Edges;
  for (auto [I, S] : llvm::enumerate(Net.Syncs)) {
    ++NumWays[S.Event];
    for (const Network::Party &P : S.Parties)
      Edges.emplace_back(P.Part, I);
  }
  SyncsOfPart = Digraph(Net.Parts.size(), Edges);
}

Cluster Neighbourhoods::cutOut(ArrayRef<uint32_t> Parts) const {
  Cluster Piece{Parts, {}};
  Network &Inside = Piece.Inside;
  llvm::SetVector<uint32_t> Touched;
  for (uint32_t Part : Parts) {
    Inside.Parts.push_back(Net.Parts[Part]);
    Touched.insert(SyncsOfPart[Part].begin(), SyncsOfPart[Part].end());
  }
  llvm::DenseMap<LabelId, uint32_t> WaysInside;
  for (uint32_t Sync : Touched) {
    const Network::Sync &S = Net.Syncs[Sync];
    ++WaysInside[S.Event];
    Inside.Syncs.push_back({Inside.Events.intern(Net.Events[S.Event]), {}});
    for (auto [Part, Label] : S.Parties)
      if (const uint32_t *Own = llvm::find(Parts, Part); Own != Parts.end())
        Inside.Syncs.back().Parties.push_back(
            {uint32_t(Own - Parts.begin()), Label});
  }
  Inside.Hidden.resize(Inside.Events.size());
  for (auto [Event, Ways] : WaysInside)
    Inside.Hidden[Inside.Events.find(Net.Events[Event])] =
        Net.Hidden[Event] || Ways < NumWays[Event];
  return Piece;
}

std::vector<uint32_t> Neighbourhoods::near(uint32_t Part) const {
  constexpr size_t MostParts = 6;
  llvm::SetVector<uint32_t> Found;
  Found.insert(Part);
  for (size_t Begin = 0, End = 1; Begin < End;
       Begin = std::exchange(End, Found.size())) {
    for (size_t I = Begin; I < End; ++I)
      for (uint32_t Sync : SyncsOfPart[Found[I]])
        if (Net.Hidden[Net.Syncs[Sync].Event] && Found.size() <= MostParts)
          for (const Network::Party &P : Net.Syncs[Sync].Parties)
            Found.insert(P.Part);
    if (Found.size() > MostParts)
      return Found.getArrayRef().take_front(End);
  }
  return Found.getArrayRef();
}

std::optional<Network> wright::determinizeParts(Network Net,
                                                uint64_t StateLimit) {
  std::vector<Network::Part> Original = Net.Parts; // Keeps the keys alive.
  llvm::DenseMap<const Automaton *, std::shared_ptr<const Automaton>> Done;
  for (Network::Part &P : Net.Parts) {
    std::shared_ptr<const Automaton> &Table = Done[P.Table.get()];
    if (!Table) {
      Subsets Nodes(*P.Table);
      if (Nodes.expandAll(StateLimit) != Exploration::Complete)
        return std::nullopt;
      Table = std::make_shared<Automaton>(Nodes.graph());
    }
    P.Table = Table;
  }
  return Net;
}
