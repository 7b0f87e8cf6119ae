#include "Version.h"

#include "Engine/Minimize.h"

using namespace wright;

void Version::addPart(StringRef Name, std::shared_ptr<const Automaton> Table) {
  uint32_t Number = Words.Parts.intern(Name);
  PartByName.resize(Words.Parts.size(), NoIndex);
  PartByName[Number] = Parts.size();
  std::shared_ptr<OfferedSubsets> &Sets = SetsOfTable[Table.get()];
  if (!Sets)
    Sets = std::make_shared<OfferedSubsets>(*Table);
  size_t NumLabels = Table->Labels.size();
  Parts.push_back({Number, std::move(Table), Sets,
                   std::vector<SmallVector<uint32_t, 1>>(NumLabels)});
}

uint32_t Version::keyOf(StringRef Event, ArrayRef<Network::Party> Parties,
                        ArrayRef<uint32_t> Without) {
  std::string Key = Event.str();
  for (auto [Index, Label] : Parties)
    if (const Part &P = Parts[Index];
        Label != Tick && !llvm::binary_search(Without, P.Name))
      Key += fmt::format("{}{} {}", '\0', P.Name, P.Table->Labels[Label]);
  return Words.Keys.intern(Key);
}

/// \p Text tells apart the moves of an explicit graph that have the same event.
void Version::addMove(StringRef Event, StringRef Text,
                      ArrayRef<Network::Party> Parties) {
  bool IsAutomatic = Event == "tau";
  uint32_t Key = Text.empty() ? keyOf(Event, Parties, {})
                              : keyOf(IsAutomatic ? Text : Event, {}, {});
  Move M{IsAutomatic ? NoIndex : Words.Events.intern(Event),
         Key,
         Text.empty() ? Key : keyOf(Text, {}, {}),
         {Parties.begin(), Parties.end()}};
  HasAutomatic |= IsAutomatic;
  MovesOfEvent.resize(Words.Events.size());
  if (!IsAutomatic)
    MovesOfEvent[M.Event].push_back(Moves.size());
  for (auto [Index, Label] : Parties)
    Parts[Index].MovesOf[Label].push_back(Moves.size());
  Moves.push_back(std::move(M));
}

void Version::addGraph(const std::shared_ptr<const Automaton> &Graph) {
  std::shared_ptr<const Automaton> Table = Graph;
  auto EventOf = llvm::to_vector(llvm::seq(Graph->Labels.size()));
  if (Graph->Texts.size() > 1) {
    auto Split = std::make_shared<Automaton>(*Graph);
    for (auto [I, A] : llvm::enumerate(Split->Arcs)) {
      if (ArcInfo Info = Graph->info(I); !Info.Guard && !Info.Action)
        continue;
      LabelId Event =
          std::exchange(A.Label, Split->Labels.intern(Graph->keyOfArc(I)));
      if (A.Label == EventOf.size())
        EventOf.push_back(Event);
    }
    Table = Split;
  }
  addPart("", Table);
  for (LabelId Label = FirstEvent; Label < EventOf.size(); ++Label)
    addMove(Graph->Labels[EventOf[Label]], Table->Labels[Label],
            Network::Party{0, Label});
}

void Version::addNetwork(const Network &Net) {
  for (const Network::Part &P : Net.Parts)
    addPart(P.Name, P.Table);
  for (const Network::Sync &S : Net.Syncs)
    addMove(Net.Events[S.Event], "", S.Parties);
}

std::unique_ptr<Version> Version::open(const Lts &L, Vocabulary &Words,
                                       Session &S) {
  std::unique_ptr<Version> V(new Version(Words));
  if (!L.Net) {
    V->addGraph(L.Graph);
  } else if (L.Net->Hidden.none()) {
    V->addNetwork(*L.Net);
  } else {
    Network Visible;
    if (auto Limit = absorbHidden(*L.Net, {L.StateLimit, S.Threads, true, true},
                                  Visible)) {
      reportLimit(L, Limit, S.Diags);
      return nullptr;
    }
    V->addNetwork(Visible);
  }
  std::vector<Network::Party> Everyone;
  for (uint32_t Part = 0; Part < V->numParts(); ++Part)
    Everyone.push_back({Part, Tick});
  V->addMove("TICK", "", Everyone);
  return V;
}

void Version::findEnabled(const Position &At, uint32_t Event,
                          SmallVectorImpl<uint32_t> &Out) {
  if (Event == NoIndex) {
    if (HasAutomatic)
      for (const Arc &A : Parts[0].Sets->arcs(At[0]))
        if (uint32_t Index = Parts[0].MovesOf[A.Label].front();
            Moves[Index].Event == NoIndex)
          Out.push_back(Index);
    return;
  }
  if (Event >= MovesOfEvent.size())
    return;
  // One event of a graph may have far more variants than any state has arcs.
  if (Parts.size() == 1 && MovesOfEvent[Event].size() > 1) {
    for (const Arc &A : Parts[0].Sets->arcs(At[0]))
      for (uint32_t Index : Parts[0].MovesOf[A.Label])
        if (Moves[Index].Event == Event)
          Out.push_back(Index);
    return;
  }
  for (uint32_t Index : MovesOfEvent[Event])
    if (llvm::all_of(Moves[Index].Parties, [&](Network::Party P) {
          return Parts[P.Part].Sets->after(At[P.Part], P.Label) != NoIndex;
        }))
      Out.push_back(Index);
}

void Version::take(Position &At, uint32_t Index) {
  for (auto [Part, Label] : Moves[Index].Parties)
    At[Part] = Parts[Part].Sets->after(At[Part], Label);
}

uint32_t Version::localOffers(uint32_t Index, uint32_t Node) {
  Part &P = Parts[Index];
  if (Node >= P.OffersOfNode.size())
    P.OffersOfNode.resize(2 * size_t(Node) + 1, NoIndex);
  if (P.OffersOfNode[Node] != NoIndex)
    return P.OffersOfNode[Node];
  Offers Own = P.Sets->offers(Node);
  auto ToKeys = [&](Offers::Set &Labels) {
    for (LabelId Label : std::exchange(Labels, {}))
      for (uint32_t M : P.MovesOf[Label])
        Labels.push_back(Moves[M].Key);
  };
  ToKeys(Own.Possible);
  llvm::for_each(Own.Acceptances, ToKeys);
  Own.normalize();
  Encoded.clear();
  Own.encode(Encoded);
  return P.OffersOfNode[Node] = Words.Offers.intern(
             {reinterpret_cast<const char *>(Encoded.data()),
              Encoded.size() * sizeof(uint32_t)});
}

void Version::addNeighbours(uint32_t Part, SmallVectorImpl<uint32_t> &Names) {
  auto &Known = Parts[Part].Neighbours;
  if (Known.empty())
    for (const auto &Indices :
         llvm::drop_begin(Parts[Part].MovesOf, FirstEvent))
      for (uint32_t Index : Indices)
        for (Network::Party P : Moves[Index].Parties)
          Known.insert(Parts[P.Part].Name);
  llvm::append_range(Names, Known);
}

std::optional<Offers> Version::jointOffers(const Position &At,
                                           ArrayRef<uint32_t> Names,
                                           bool OthersCanTick) {
  constexpr size_t MaxCombinations = 4096;
  // Until the end, a set lists each move once for every party that offers it.
  Offers Joint;
  Joint.Acceptances.emplace_back();
  size_t NumInside = 0;
  for (uint32_t Name : Names) {
    uint32_t Index = partNamed(Name);
    if (Index == NoIndex)
      continue;
    ++NumInside;
    const Part &P = Parts[Index];
    Offers Own = P.Sets->offers(At[Index]);
    if (NumInside > 1 &&
        Joint.Acceptances.size() * Own.Acceptances.size() > MaxCombinations)
      return std::nullopt;
    auto Add = [&](Offers::Set &Into, const Offers::Set &Labels) {
      for (LabelId Label : Labels)
        llvm::append_range(Into, P.MovesOf[Label]);
    };
    Add(Joint.Possible, Own.Possible);
    for (const Offers::Set &SoFar : std::exchange(Joint.Acceptances, {}))
      for (const Offers::Set &Accepted : Own.Acceptances)
        Add(Joint.Acceptances.emplace_back(SoFar), Accepted);
    Joint.MayDiverge |= Own.MayDiverge;
    Joint.MayEnd |= Own.MayEnd;
  }

  llvm::SmallDenseMap<uint32_t, std::pair<size_t, uint32_t>> Known;
  auto Describe = [&](uint32_t Index) -> std::pair<size_t, uint32_t> {
    const Move &M = Moves[Index];
    if (Index + 1 == Moves.size())
      return {OthersCanTick ? NumInside : 0, M.Key};
    size_t Inside = llvm::count_if(M.Parties, [&](Network::Party P) {
      return llvm::binary_search(Names, Parts[P.Part].Name);
    });
    return {Inside, M.Event == NoIndex
                        ? M.Key
                        : keyOf(Words.Events[M.Event], M.Parties, Names)};
  };
  auto KeepAgreed = [&](Offers::Set &Set) {
    Offers::Set Listed = std::exchange(Set, {});
    llvm::sort(Listed);
    for (auto *It = Listed.begin(); It != Listed.end();) {
      auto *End = std::upper_bound(It, Listed.end(), *It);
      auto [Entry, IsNew] = Known.try_emplace(*It);
      if (IsNew)
        Entry->second = Describe(*It);
      if (size_t(End - It) == Entry->second.first)
        Set.push_back(Entry->second.second);
      It = End;
    }
  };
  KeepAgreed(Joint.Possible);
  llvm::for_each(Joint.Acceptances, KeepAgreed);
  Joint.normalize();
  return Joint;
}
