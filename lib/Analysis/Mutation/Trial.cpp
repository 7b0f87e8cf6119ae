// A test steers the system, so the mutant takes the test's way for as long as
// it can. Until then it fails only where it has no other choice. Once it has
// left that way nothing steers it, and whatever it may do wrong counts.

#include "Trial.h"

#include "llvm/ADT/SetVector.h"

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

bool Trial::looksAlike(StateId Own, StateId Mutated) const {
  const Oracle::Part &Was = Model.Pieces[Changed].Is, &Is = Mutant.Is;
  auto Labels = [&](const Oracle::Part &P, StateId Node) {
    return llvm::make_filter_range(
        llvm::map_range(P.Table.arcs(Node), [](Arc A) { return A.Label; }),
        [&](LabelId Event) { return Model.Flow[Event] != Direction::None; });
  };
  return Was.Offers[Own] == Is.Offers[Mutated] &&
         llvm::equal(Labels(Was, Own), Labels(Is, Mutated));
}

bool Trial::looksAlike(const Position &At) const {
  for (uint32_t Index = 0; Index < Model.Pieces.size(); ++Index)
    if (Index != Changed && At[slot(Right, Index)] != At[slot(Wrong, Index)])
      return false;
  return looksAlike(At[slot(Right, Changed)], At[slot(Wrong, Changed)]);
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

bool Trial::can(const Position &At, Side In, LabelId Event) const {
  return !Model.Parties[Event].empty() &&
         llvm::all_of(Model.Parties[Event], [&](uint32_t Index) {
           return piece(In, Index).after(At[slot(In, Index)], Event) != NoIndex;
         });
}

bool Trial::anyPossible(const Position &At, Side In,
                        function_ref<bool(LabelId)> Accepts) const {
  for (uint32_t Index = 0; Index < Model.Pieces.size(); ++Index)
    for (const Arc &A : piece(In, Index).Is.Table.arcs(At[slot(In, Index)]))
      if (Model.Flow[A.Label] != Direction::None &&
          Model.Parties[A.Label].front() == Index && can(At, In, A.Label) &&
          Accepts(A.Label))
        return true;
  return false;
}

std::vector<LabelId> Trial::allowed(const Position &At) const {
  std::vector<LabelId> Events;
  anyPossible(At, Right, [&](LabelId Event) {
    Events.push_back(Event);
    return false;
  });
  return Events;
}

bool Trial::step(Position &At, LabelId Event) const {
  const bool Follows = can(At, Wrong, Event);
  if (!can(At, Right, Event) ||
      (!Follows && Model.Flow[Event] == Direction::Output))
    return false;
  for (Side In : {Right, Wrong})
    if (In == Right || Follows)
      for (uint32_t Index : Model.Parties[Event])
        At[slot(In, Index)] =
            piece(In, Index).after(At[slot(In, Index)], Event);
  return true;
}

/// As the generated players have it: some piece offers, whatever it chooses, an
/// output that the other parties offer whatever they choose.
bool Trial::mustSpeak(const Position &At, Side In,
                      function_ref<bool(LabelId)> Counts) const {
  auto Always = [&](uint32_t Index, auto Holds) {
    const auto &Offers = piece(In, Index).Is.Offers[At[slot(In, Index)]];
    return !Offers.empty() &&
           llvm::all_of(Offers, [&](ArrayRef<LabelId> Offer) {
             return llvm::any_of(Offer, Holds);
           });
  };
  return llvm::any_of(
      llvm::seq<uint32_t>(Model.Pieces.size()), [&](uint32_t Index) {
        return Always(Index, [&](LabelId Event) {
          return Counts(Event) &&
                 llvm::all_of(Model.Parties[Event], [&](uint32_t Other) {
                   return Other == Index || Always(Other, [&](LabelId Own) {
                            return Own == Event;
                          });
                 });
        });
      });
}

static bool anyEvent(LabelId /*Event*/) { return true; }

bool Trial::mayFail(const Position &At) const {
  return !looksAlike(At) &&
         (anyPossible(At, Wrong,
                      [&](LabelId Event) {
                        return Model.Flow[Event] == Direction::Output &&
                               !can(At, Right, Event);
                      }) ||
          (mustSpeak(At, Right, anyEvent) && !mustSpeak(At, Wrong, anyEvent)));
}

bool Trial::mustFail(const Position &At) const {
  return !looksAlike(At) &&
         (mustSpeak(At, Wrong,
                    [&](LabelId Event) { return !can(At, Right, Event); }) ||
          (mustSpeak(At, Right, anyEvent) &&
           !anyPossible(At, Wrong, [&](LabelId Event) {
             return Model.Flow[Event] == Direction::Output &&
                    can(At, Right, Event);
           })));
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
