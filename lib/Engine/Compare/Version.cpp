// A step costs one look-up for each of its parties. What several parts offer
// together costs the product of their open choices, up to a bound.

#include "Engine/Version.h"

#include "Engine/Minimize.h"
#include "wright/Support/Text.h"

using namespace wright;

/// A machine whose labels also tell guards and actions apart.
class Version::Variants final : public StateSpace {
public:
  Variants(std::unique_ptr<MachineSpace> Space, Version &Owner)
      : Space(std::move(Space)), Owner(Owner) {}

  const LabelTable &labels() const override { return Space->labels(); }
  StateId initial() const override { return Space->initial(); }
  uint32_t numStates() const override { return Space->numStates(); }
  void successors(StateId S, std::vector<Step> &Out) override {
    Space->successors(S, Out);
    relabel(Out);
  }
  void stepsWith(StateId S, LabelId Label, std::vector<Step> &Out) override {
    Space->stepsWith(
        S, Label < labels().size() ? Label : EventOf[Label - labels().size()],
        Out);
    relabel(Out);
    llvm::erase_if(Out, [&](const Step &Next) { return Next.Label != Label; });
  }
  bool isFinal(StateId S) const override { return Space->isFinal(S); }
  SmallVector<Origin, 2> origins(StateId From,
                                 const Step &Taken) const override {
    return Space->origins(From, Taken);
  }
  std::string stateName(StateId S) const override {
    return Space->stateName(S);
  }
  bool isListed() const override { return Space->isListed(); }
  bool isCutShort() const override { return Space->isCutShort(); }

private:
  void relabel(MutableArrayRef<Step> All) {
    const Automaton &Table = Space->table();
    for (Step &Next : Table.Texts.size() > 1 ? All : std::nullopt) {
      ArcInfo Info = Table.info(Next.Cause);
      if (!Info.Guard && !Info.Action)
        continue;
      auto [Entry, IsNew] =
          Known.try_emplace({Next.Label, Info.Guard, Info.Action});
      if (IsNew) {
        StringRef Event = labels()[Next.Label];
        uint32_t Key = Keys.intern(
            spellArc(Event, withoutSpareBlanks(Table.Texts[Info.Guard]),
                     withoutSpareBlanks(Table.Texts[Info.Action])));
        Entry->second = labels().size() + Key;
        if (Key == EventOf.size()) {
          EventOf.push_back(Next.Label);
          Owner.Parts[0].MovesOf.emplace_back();
          Owner.addMove(Event, Keys[Key], Network::Party{0, Entry->second});
        }
      }
      Next.Label = Entry->second;
    }
  }

  std::unique_ptr<MachineSpace> Space;
  Version &Owner;
  llvm::DenseMap<std::tuple<LabelId, uint32_t, uint32_t>, LabelId> Known;
  /// For each label past the machine's own: its text, and its event.
  StringTable Keys;
  std::vector<LabelId> EventOf;
};

Version::~Version() = default;

Version::Part &Version::addPart(StringRef Name, size_t NumLabels) {
  uint32_t Number = Words.Parts.intern(Name);
  PartByName.resize(Words.Parts.size(), NoIndex);
  PartByName[Number] = Parts.size();
  return Parts.emplace_back(
      Part{Number, nullptr, nullptr,
           std::vector<SmallVector<uint32_t, 1>>(NumLabels)});
}

uint32_t Version::keyOf(StringRef Event, ArrayRef<Network::Party> Parties,
                        ArrayRef<uint32_t> Without) {
  std::string Key = Event.str();
  for (auto [Index, Label] : Parties)
    if (const Part &P = Parts[Index];
        Label != Tick && P.Table && !llvm::binary_search(Without, P.Name))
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
  MovesOfEvent.resize(Words.Events.size());
  if (IsAutomatic)
    Automatic.push_back(Moves.size());
  else
    MovesOfEvent[M.Event].push_back(Moves.size());
  for (auto [Index, Label] : Parties) {
    Parts[Index].MovesOf[Label].push_back(Moves.size());
    if (IsAutomatic)
      Parts[Index].Automatic.push_back(Moves.size());
  }
  Moves.push_back(std::move(M));
}

void Version::addMachine(std::unique_ptr<MachineSpace> Space) {
  const LabelTable &Labels = Space->labels();
  Text = std::make_unique<Variants>(std::move(Space), *this);
  addPart("", Labels.size());
  for (LabelId Label = FirstEvent; Label < Labels.size(); ++Label)
    addMove(Labels[Label], Labels[Label], Network::Party{0, Label});
  Parts[0].Sets = std::make_shared<OfferedSubsets>(*Text);
}

void Version::addNetwork(const Network &Net) {
  for (const Network::Part &P : Net.Parts) {
    std::shared_ptr<OfferedSubsets> &Sets = SetsOfTable[P.Table.get()];
    if (!Sets)
      Sets = std::make_shared<OfferedSubsets>(*P.Table);
    Part &New = addPart(P.Name, P.Table->Labels.size());
    New.Table = P.Table;
    New.Sets = Sets;
  }
  for (const Network::Sync &S : Net.Syncs)
    addMove(Net.Events[S.Event], "", S.Parties);
}

std::unique_ptr<Version> Version::open(const Lts &L, Vocabulary &Words,
                                       Session &S, bool WithAllText) {
  std::unique_ptr<Version> V(new Version(Words));
  if (!L.Net || L.IsReduced) {
    V->addMachine(openMachine(L, {}, WithAllText, {Stepping::Control}));
  } else if (L.Net->Hidden.none()) {
    V->addNetwork(*L.Net);
  } else {
    Network Visible;
    if (auto Limit = absorbHidden(*L.Net, {L.StateLimit, S.Threads}, Visible)) {
      reportLimit(L, Limit, S.Diags);
      return nullptr;
    }
    V->addNetwork(Visible);
  }
  std::vector<Network::Party> Everyone;
  for (uint32_t Part = 0; Part < V->numParts(); ++Part)
    Everyone.push_back({Part, Tick});
  V->TickMove = V->Moves.size();
  V->addMove("TICK", "", Everyone);
  return V;
}

void Version::findEnabled(const Position &At, uint32_t Event,
                          SmallVectorImpl<uint32_t> &Out) {
  if (Event == NoIndex && Automatic.empty())
    return;
  // Listing a machine's arcs also adds the variants that they have.
  ArrayRef<Arc> Arcs = Text ? Parts[0].Sets->arcs(At[0]) : std::nullopt;
  if (Event != NoIndex && Event >= MovesOfEvent.size())
    return;
  ArrayRef<uint32_t> Candidates =
      Event == NoIndex ? ArrayRef(Automatic) : ArrayRef(MovesOfEvent[Event]);
  // One event of a machine may have far more variants than any state has arcs.
  if (Text && Arcs.size() < Candidates.size()) {
    for (const Arc &A : Arcs)
      if (uint32_t Index = Parts[0].MovesOf[A.Label].front();
          Moves[Index].Event == Event)
        Out.push_back(Index);
    return;
  }
  for (uint32_t Index : Candidates)
    if (isPossible(At, Moves[Index]))
      Out.push_back(Index);
}

void Version::findAutomatic(const Position &At, SmallVectorImpl<uint32_t> &Due,
                            SmallVectorImpl<uint32_t> &Out) {
  if (Text)
    return findEnabled(At, NoIndex, Out);
  llvm::erase_if(Due,
                 [&](uint32_t Index) { return !isPossible(At, Moves[Index]); });
  sortUnique(Due);
  llvm::append_range(Out, Due);
}

bool Version::isBound(const Position &At, uint32_t Index) {
  if (Text)
    return false;
  auto AllMoves = [&](Network::Party P, auto Holds) {
    const Part &Own = Parts[P.Part];
    return Own.Sets->states(At[P.Part]).size() == 1 &&
           llvm::all_of(Own.Sets->arcs(At[P.Part]), [&](const Arc &A) {
             return llvm::all_of(Own.MovesOf[A.Label], Holds);
           });
  };
  ArrayRef<Network::Party> Parties = Moves[Index].Parties;
  const auto *Leader = llvm::find_if(Parties, [&](Network::Party P) {
    return AllMoves(P, [&](uint32_t Other) { return Other == Index; });
  });
  auto NeedsLeader = [&](uint32_t Other) {
    return Other == TickMove ||
           llvm::any_of(Moves[Other].Parties, [&](Network::Party P) {
             return P.Part == Leader->Part;
           });
  };
  return Leader != Parties.end() &&
         llvm::all_of(Parties, [&](Network::Party P) {
           return AllMoves(P, NeedsLeader);
         });
}

bool Version::isPossible(const Position &At, Move &M) {
  for (size_t Left = M.Parties.size(); Left > 0; --Left) {
    if (after(At, M.Parties[M.Blocker]) == NoIndex)
      return false;
    M.Blocker = M.Blocker + 1 == M.Parties.size() ? 0 : M.Blocker + 1;
  }
  return true;
}

void Version::take(Position &At, uint32_t Index) {
  // A machine learns of further moves as it steps, so no reference is kept.
  for (size_t I = 0; I < Moves[Index].Parties.size(); ++I) {
    const Network::Party P = Moves[Index].Parties[I];
    At[P.Part] = after(At, P);
    assert(At[P.Part] != NoIndex && "only what findEnabled() gave");
  }
}

bool Version::offersPlainlyAs(uint32_t Node, Version &Other,
                              uint32_t OtherNode) {
  if (!Text || !Other.Text)
    return false;
  ArrayRef<StateId> Own = Parts[0].Sets->states(Node),
                    Theirs = Other.Parts[0].Sets->states(OtherNode);
  if (Own.size() != 1 || Theirs.size() != 1 ||
      Text->isFinal(Own[0]) != Other.Text->isFinal(Theirs[0]))
    return false;
  Text->successors(Own[0], Steps);
  Other.Text->successors(Theirs[0], Other.Steps);
  return std::equal(
      Steps.begin(), Steps.end(), Other.Steps.begin(), Other.Steps.end(),
      [&](const Step &A, const Step &B) {
        return A.Label != Tau && B.Label != Tau &&
               Moves[Parts[0].MovesOf[A.Label].front()].Key ==
                   Other.Moves[Other.Parts[0].MovesOf[B.Label].front()].Key;
      });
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
  std::vector<std::pair<uint32_t, Offers>> Inside;
  size_t Combinations = 1;
  for (uint32_t Name : Names) {
    uint32_t Index = partNamed(Name);
    if (Index == NoIndex)
      continue;
    Inside.emplace_back(Index, Parts[Index].Sets->offers(At[Index]));
    Combinations *= Inside.back().second.Acceptances.size();
    if (Inside.size() > 1 && Combinations > MaxCombinations)
      return std::nullopt;
  }
  // The choices come last, so that fewer sets are copied.
  llvm::stable_sort(Inside, [](const auto &A, const auto &B) {
    return A.second.Acceptances.size() < B.second.Acceptances.size();
  });
  // Only a move that all its parties inside may offer can be in any set.
  llvm::DenseMap<uint32_t, uint32_t> Offered;
  for (const auto &[Index, Own] : Inside)
    for (LabelId Label : Own.Possible)
      for (uint32_t M : Parts[Index].MovesOf[Label])
        ++Offered[M];
  Offers Joint;
  llvm::SmallDenseMap<uint32_t, uint32_t> KeyOfMove;
  for (auto [Index, Count] : Offered) {
    const Move &M = Moves[Index];
    auto IsInside = [&](Network::Party P) {
      return Inside.size() == Parts.size() ||
             llvm::binary_search(Names, Parts[P.Part].Name);
    };
    if (Index == TickMove ? OthersCanTick && Count == Inside.size()
                          : Count == llvm::count_if(M.Parties, IsInside))
      Joint.Possible.push_back(Index);
  }
  llvm::sort(Joint.Possible);
  for (uint32_t &Element : Joint.Possible) {
    const Move &M = Moves[Element];
    uint32_t &Key = KeyOfMove[Element];
    Element = Key = Element == TickMove || M.Event == NoIndex
                        ? M.Key
                        : keyOf(Words.Events[M.Event], M.Parties, Names);
  }

  // Until the end, a set lists each move once for every party that offers it.
  Joint.Acceptances.emplace_back();
  for (const auto &[Index, Own] : Inside) {
    for (const Offers::Set &SoFar : std::exchange(Joint.Acceptances, {})) {
      for (const Offers::Set &Accepted : Own.Acceptances) {
        Offers::Set &More = Joint.Acceptances.emplace_back(SoFar);
        for (LabelId Label : Accepted)
          llvm::copy_if(Parts[Index].MovesOf[Label], std::back_inserter(More),
                        [&](uint32_t M) { return KeyOfMove.contains(M); });
      }
    }
    Joint.MayDiverge |= Own.MayDiverge;
    Joint.MayEnd |= Own.MayEnd;
  }
  for (Offers::Set &Set : Joint.Acceptances) {
    Offers::Set Listed = std::exchange(Set, {});
    llvm::sort(Listed);
    for (auto *It = Listed.begin(); It != Listed.end();) {
      auto *End = std::upper_bound(It, Listed.end(), *It);
      if (End - It == Offered[*It])
        Set.push_back(KeyOfMove[*It]);
      It = End;
    }
  }
  Joint.normalize();
  return Joint;
}
