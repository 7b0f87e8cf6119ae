// A test steers the system, so the mutant takes the test's way for as long as
// it can. Until then it fails only where it has no other choice. Once it has
// left that way nothing steers it, and whatever it may do wrong counts.
//
// The two can differ only around the pieces in which they stand apart, so a
// step costs nothing for the others.

#include "Trial.h"

#include "llvm/ADT/DenseSet.h"

#include <set>

using namespace wright;

Observed::Piece::Piece(Oracle::Part Own, ArrayRef<LabelId> EventOf)
    : Is(std::move(Own)) {
  std::vector<Arc> &Arcs = Is.Table.Arcs;
  for (Arc &A : Arcs)
    A.Label = EventOf[A.Label];
  for (StateId Node = 0; Node < Is.Table.numStates(); ++Node) {
    std::sort(Arcs.begin() + Is.Table.First[Node],
              Arcs.begin() + Is.Table.First[Node + 1]);
    for (std::vector<LabelId> &Offer : Is.Offers[Node]) {
      for (LabelId &Label : Offer)
        Label = EventOf[Label];
      llvm::sort(Offer);
    }
    llvm::sort(Is.Offers[Node]);
  }
}

StateId Observed::Piece::after(StateId Node, LabelId Event) const {
  ArrayRef<Arc> Arcs = Is.Table.arcs(Node);
  const Arc *Found = llvm::lower_bound(Arcs, Arc{Event, 0});
  return Found != Arcs.end() && Found->Label == Event ? Found->Target : NoIndex;
}

const Trial::Contrast &Trial::contrast(uint32_t Index, StateId Own,
                                       StateId Mutated) const {
  auto [Entry, IsNew] = Contrasts.try_emplace({Index, Own, Mutated});
  Contrast &Found = Entry->second;
  if (!IsNew)
    return Found;
  const Oracle::Part &Was = Model.Pieces[Index].Is,
                     &Is = piece(Wrong, Index).Is;
  auto Labels = [&](const Oracle::Part &P, StateId Node) {
    return llvm::make_filter_range(
        llvm::map_range(P.Table.arcs(Node), [](Arc A) { return A.Label; }),
        [&](LabelId Event) { return Model.Flow[Event] != Direction::None; });
  };
  Found.LooksAlike = Was.Offers[Own] == Is.Offers[Mutated] &&
                     llvm::equal(Labels(Was, Own), Labels(Is, Mutated));
  for (const Arc &A : Is.Table.arcs(Mutated))
    if (Model.Flow[A.Label] == Direction::Output &&
        Model.Pieces[Index].after(Own, A.Label) == NoIndex)
      Found.ExtraOutputs.push_back(A.Label);
  return Found;
}

bool Trial::looksAlike(StateId Own, StateId Mutated) const {
  return contrast(Changed, Own, Mutated).LooksAlike;
}

bool Trial::looksAlike(const Position &At) const {
  return At.size() == Model.Pieces.size() + 2 &&
         looksAlike(At[Changed], At.back());
}

bool Trial::isAlike() const {
  llvm::SetVector<std::pair<StateId, StateId>> Pairs;
  Pairs.insert({0, 0});
  for (size_t I = 0; I < Pairs.size(); ++I) {
    auto [Own, Mutated] = Pairs[I];
    if (!looksAlike(Own, Mutated))
      return false;
    for (const Arc &A : Model.Pieces[Changed].Is.Table.arcs(Own))
      if (Model.Flow[A.Label] != Direction::None)
        Pairs.insert({A.Target, Mutant.after(Mutated, A.Label)});
  }
  return true;
}

Trial::Position Trial::start() const {
  Position At(Model.Pieces.size());
  At.insert(At.end(), {Changed, 0});
  return At;
}

StateId Trial::node(const Position &At, Side In, uint32_t Index) const {
  for (size_t I = Model.Pieces.size(); In == Wrong && I < At.size(); I += 2)
    if (At[I] == Index)
      return At[I + 1];
  return At[Index];
}

void Trial::setWrong(Position &At, uint32_t Index, StateId Node) const {
  auto Pair = At.begin() + ptrdiff_t(Model.Pieces.size());
  while (Pair != At.end() && *Pair < Index)
    Pair += 2;
  if (Pair != At.end() && *Pair == Index)
    Pair = At.erase(Pair, Pair + 2);
  if (Index == Changed || Node != At[Index])
    At.insert(Pair, {Index, Node});
}

bool Trial::hasAllParties(LabelId Event) const {
  return llvm::all_of(Model.Parties[Event],
                      [&](uint32_t Index) { return isHeeded(Index); });
}

bool Trial::can(const Position &At, Side In, LabelId Event) const {
  return !Model.Parties[Event].empty() &&
         llvm::all_of(Model.Parties[Event], [&](uint32_t Index) {
           return !isHeeded(Index) ||
                  piece(In, Index).after(node(At, In, Index), Event) != NoIndex;
         });
}

bool Trial::anyPiece(function_ref<bool(uint32_t)> Accepts) const {
  if (!Near.empty())
    return llvm::any_of(Near, Accepts);
  for (size_t Left = Model.Pieces.size(); Left; --Left) {
    if (Accepts(LastAccepted))
      return true;
    LastAccepted = (LastAccepted + 1) % Model.Pieces.size();
  }
  return false;
}

bool Trial::anyAstray(const Position &At,
                      function_ref<bool(uint32_t)> Accepts) const {
  for (size_t I = Model.Pieces.size(); I < At.size(); I += 2)
    if (Accepts(At[I]))
      return true;
  return false;
}

std::vector<LabelId> Trial::allowed(const Position &At) const {
  std::vector<LabelId> Events;
  auto AddOwn = [&](uint32_t Index) {
    for (const Arc &A : Model.Pieces[Index].Is.Table.arcs(At[Index]))
      if (Model.Flow[A.Label] != Direction::None &&
          *llvm::find_if(Model.Parties[A.Label],
                         [&](uint32_t P) { return isHeeded(P); }) == Index &&
          can(At, Right, A.Label))
        Events.push_back(A.Label);
  };
  if (Near.empty())
    llvm::for_each(llvm::seq<uint32_t>(Model.Pieces.size()), AddOwn);
  llvm::for_each(Near, AddOwn);
  return Events;
}

bool Trial::step(Position &At, LabelId Event) const {
  ArrayRef<uint32_t> Parties = Model.Parties[Event];
  const bool IsAway = !anyAstray(
      At, [&](uint32_t Index) { return llvm::is_contained(Parties, Index); });
  const bool Follows = IsAway || can(At, Wrong, Event);
  if (!can(At, Right, Event) ||
      (!Follows && Model.Flow[Event] == Direction::Output))
    return false;
  for (uint32_t Index : Parties) {
    if (!isHeeded(Index))
      continue;
    StateId Was = node(At, Wrong, Index);
    At[Index] = Model.Pieces[Index].after(At[Index], Event);
    if (!IsAway)
      setWrong(At, Index,
               Follows ? piece(Wrong, Index).after(Was, Event) : Was);
  }
  return true;
}

/// As the generated players have it: the piece offers, whatever it chooses, an
/// output that the other parties offer whatever they choose.
bool Trial::mustSpeak(const Position &At, Side In, uint32_t Index,
                      function_ref<bool(LabelId)> Counts) const {
  auto Always = [&](uint32_t Own, auto Holds) {
    const auto &Offers = piece(In, Own).Is.Offers[node(At, In, Own)];
    return !Offers.empty() &&
           llvm::all_of(Offers, [&](ArrayRef<LabelId> Offer) {
             return llvm::any_of(Offer, Holds);
           });
  };
  return Always(Index, [&](LabelId Event) {
    return Counts(Event) &&
           llvm::all_of(Model.Parties[Event], [&](uint32_t Other) {
             return Other == Index || !isHeeded(Other) ||
                    Always(Other, [&](LabelId Own) { return Own == Event; });
           });
  });
}

bool Trial::anyForbidden(const Position &At,
                         function_ref<bool(LabelId)> Accepts) const {
  // Some party lacks such an output in the model alone, and that one is astray.
  return anyAstray(At, [&](uint32_t Index) {
    return llvm::any_of(
        contrast(Index, At[Index], node(At, Wrong, Index)).ExtraOutputs,
        [&](LabelId Event) { return can(At, Wrong, Event) && Accepts(Event); });
  });
}

static bool anyEvent(LabelId /*Event*/) { return true; }

bool Trial::owesOutput(const Position &At) const {
  llvm::SmallDenseSet<uint32_t, 8> Asked;
  return anyAstray(At, [&](uint32_t Index) {
    for (ArrayRef<LabelId> Offer : Model.Pieces[Index].Is.Offers[At[Index]])
      for (LabelId Event : Offer)
        for (uint32_t Party : Model.Parties[Event])
          if (isHeeded(Party) && Asked.insert(Party).second &&
              mustSpeak(At, Right, Party, anyEvent))
            return true;
    return false;
  });
}

bool Trial::mayFail(const Position &At) const {
  auto Speaks = [&](uint32_t Index) {
    return mustSpeak(At, Wrong, Index,
                     [&](LabelId Event) { return hasAllParties(Event); });
  };
  return !looksAlike(At) &&
         (anyForbidden(At, anyEvent) || (owesOutput(At) && !anyPiece(Speaks)));
}

bool Trial::mustFail(const Position &At) const {
  auto IsForced = [&](LabelId Forbidden) {
    return llvm::any_of(Model.Parties[Forbidden], [&](uint32_t Index) {
      return mustSpeak(At, Wrong, Index,
                       [&](LabelId Event) { return !can(At, Right, Event); });
    });
  };
  auto CanSpeakRightly = [&](uint32_t Index) {
    return llvm::any_of(
        Model.Pieces[Index].Is.Table.arcs(At[Index]), [&](Arc A) {
          return Model.Flow[A.Label] == Direction::Output &&
                 can(At, Right, A.Label) && can(At, Wrong, A.Label);
        });
  };
  return !looksAlike(At) && (anyForbidden(At, IsForced) ||
                             (owesOutput(At) && !anyPiece(CanSpeakRightly)));
}

std::optional<bool> Trial::mayFailNearby(size_t &Left) const {
  std::set<Position> Known{start()};
  for (std::vector<const Position *> Open{&*Known.begin()}; !Open.empty();) {
    const Position &At = *Open.back();
    Open.pop_back();
    if (mayFail(At))
      return true;
    for (LabelId Event : allowed(At)) {
      // An input that is lost would set apart pieces that are not heeded.
      if (Model.Flow[Event] == Direction::Input && !hasAllParties(Event) &&
          !can(At, Wrong, Event))
        return true;
      Position Next = At;
      if (!step(Next, Event))
        continue;
      if (auto [Entry, IsNew] = Known.insert(std::move(Next)); IsNew) {
        if (!Left--)
          return std::nullopt;
        Open.push_back(&*Entry);
      }
    }
  }
  return false;
}

bool Trial::conformsNearby(size_t MostPositions) {
  constexpr unsigned Farthest = 4;
  std::optional<bool> MayFail = true;
  Near.insert(Changed);
  for (unsigned Ring = 0, Done = 0; Ring <= Farthest && Done < Near.size();
       ++Ring) {
    MayFail = mayFailNearby(MostPositions);
    if (MayFail != true)
      break;
    for (size_t End = Near.size(); Done < End; ++Done)
      for (const Arc &A : Model.Pieces[Near[Done]].Is.Table.Arcs)
        if (A.Label != Tick && Model.Flow[A.Label] != Direction::None)
          Near.insert(Model.Parties[A.Label].begin(),
                      Model.Parties[A.Label].end());
  }
  Near.clear();
  return MayFail == false;
}

bool Trial::isCaughtBy(ArrayRef<LabelId> Events) const {
  // Most tests never bring the changed piece to where it differs.
  StateId Own = 0, Mutated = 0;
  bool IsAlike = looksAlike(Own, Mutated);
  for (LabelId Event : Events) {
    if (!IsAlike || !touchesChange(Event))
      continue;
    Own = Model.Pieces[Changed].after(Own, Event);
    Mutated = Mutant.after(Mutated, Event);
    if (Own == NoIndex)
      return false;
    IsAlike = looksAlike(Own, Mutated);
  }
  if (IsAlike)
    return false;

  Position At = start();
  for (; !mustFail(At); Events = Events.drop_front()) {
    if (Events.empty())
      return false;
    if (step(At, Events.front()))
      continue;
    // The test waits for its outputs in any order, and sends when none comes.
    for (std::vector<LabelId> Pending = Events; !mayFail(At);) {
      auto Next = llvm::find_if(Pending, [&](LabelId Event) {
        return Model.Flow[Event] == Direction::Output && step(At, Event);
      });
      if (Next == Pending.end() && !Pending.empty() &&
          step(At, Pending.front()))
        Next = Pending.begin();
      if (Next == Pending.end())
        return false;
      Pending.erase(Next);
    }
    break;
  }
  return true;
}
