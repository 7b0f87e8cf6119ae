// Union-find over the parties of hidden and ambiguous events.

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
      if (Net.isSilent(S))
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
  std::vector<Digraph::Edge> Edges;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
    Edges.emplace_back(Groups[Part], Part);
  Digraph Members(Groups.getNumClasses(), Edges);
  Neighbourhoods Pieces(Net);
  std::vector<Cluster> All;
  for (uint32_t Group = 0; Group < Members.size(); ++Group)
    All.push_back(Pieces.cutOut(Members[Group]));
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
    : Net(Net), SyncsOfPart(Net.syncsByPart()), NumWays(Net.Events.size()) {
  std::vector<Digraph::Edge> Edges;
  for (const Network::Sync &S : Net.Syncs) {
    ++NumWays[S.Event];
    for (auto [I, P] : llvm::enumerate(S.Parties))
      Edges.emplace_back(P.Part, I);
  }
  Positions = Digraph(Net.Parts.size(), Edges);
}

Cluster Neighbourhoods::cutOut(ArrayRef<uint32_t> Parts) const {
  Cluster Piece{Parts, {}};
  Network &Inside = Piece.Inside;
  // A Sync, a position among its parties, and that party's part in Inside.
  std::vector<std::array<uint32_t, 3>> Touched;
  for (uint32_t Part : Parts) {
    for (auto [Sync, Position] : llvm::zip(SyncsOfPart[Part], Positions[Part]))
      Touched.push_back({Sync, Position, uint32_t(Inside.Parts.size())});
    Inside.Parts.push_back(Net.Parts[Part]);
  }
  llvm::sort(Touched);
  llvm::SmallDenseMap<LabelId, LabelId> Labels{{Tau, Tau}};
  std::vector<uint32_t> WaysInside(FirstEvent);
  uint32_t Last = NoIndex;
  for (auto [Sync, Position, Part] : Touched) {
    const Network::Sync &S = Net.Syncs[Sync];
    if (std::exchange(Last, Sync) != Sync) {
      auto [Entry, IsNew] = Labels.try_emplace(S.Event, Inside.Events.size());
      if (IsNew) {
        Inside.Events.append(Net.Events[S.Event]);
        Piece.Events.push_back(S.Event);
        WaysInside.push_back(0);
      }
      ++WaysInside[Entry->second];
      Inside.Syncs.push_back({Entry->second, {}});
    }
    Inside.Syncs.back().Parties.push_back({Part, S.Parties[Position].Label});
  }
  for (auto [Event, Ways] : llvm::zip(Piece.Events, WaysInside))
    Inside.Hidden.push_back(Event >= FirstEvent &&
                            (Net.Hidden[Event] || Ways < NumWays[Event]));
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
        if (Net.isSilent(Net.Syncs[Sync]) && Found.size() <= MostParts)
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
