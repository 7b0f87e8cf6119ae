// The mutant and its model can differ only around the pieces in which they
// stand apart, so a step costs nothing for the others.

#include "Trial.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

/// The first of \p Nodes from \p From on that is not 0, or their number.
static size_t findMoved(ArrayRef<StateId> Nodes, size_t From) {
  // Most pieces of a wide system are where they started.
  constexpr size_t Block = 32;
  static constexpr StateId Unmoved[Block] = {};
  for (; From < Nodes.size() && !Nodes[From]; ++From)
    while (From % Block == 0 && From + Block < Nodes.size() &&
           !memcmp(&Nodes[From + 1], Unmoved, sizeof(Unmoved)))
      From += Block;
  return From;
}

const Trial::Contrast &Trial::contrast(uint32_t Index, StateId Own,
                                       StateId Mutated) const {
  static const Contrast None;
  const Piece::View &Was = Model.Pieces[Index].view(Own),
                    &Is = piece(Wrong, Index).view(Mutated);
  if (&Was == &Is)
    return None;
  std::unique_ptr<Contrast> &Entry = Contrasts[{Index, Own, Mutated}];
  if (Entry)
    return *Entry;
  Contrast &Found = *(Entry = std::make_unique<Contrast>());
  Found.OffersAlike = Was.Outputs == Is.Outputs;
  Found.LooksAlike = Found.OffersAlike && Was.Events == Is.Events;
  auto Lacks = [&](const Piece::View &Has, const Piece::View &Other,
                   Direction Flow, SmallVectorImpl<LabelId> &Out) {
    std::ranges::set_difference(Has.Events, Other.Events,
                                std::back_inserter(Out));
    llvm::erase_if(Out, [&](LabelId E) { return Model.Flow[E] != Flow; });
  };
  Lacks(Is, Was, Direction::Output, Found.ExtraOutputs);
  Lacks(Was, Is, Direction::Input, Found.LostInputs);
  return Found;
}

bool Trial::looksAlike(StateId Own, StateId Mutated) const {
  return contrast(Changed, Own, Mutated).LooksAlike;
}

bool Trial::looksAlike(const Position &At) const {
  return At.size() == Model.Pieces.size() + 2 &&
         looksAlike(At[Changed], At.back());
}

bool Trial::isAlike(size_t MostPairs) const {
  llvm::SetVector<std::pair<StateId, StateId>> Pairs;
  Pairs.insert({0, Mutant.start()});
  for (size_t I = 0; I < Pairs.size(); ++I) {
    auto [Own, Mutated] = Pairs[I];
    if (!looksAlike(Own, Mutated) || Pairs.size() > MostPairs)
      return false;
    for (LabelId Event : Model.Pieces[Changed].view(Own).Events)
      Pairs.insert({Model.Pieces[Changed].after(Own, Event),
                    Mutant.after(Mutated, Event)});
  }
  return true;
}

Trial::Position Trial::start() const {
  Position At(Model.Pieces.size());
  At.insert(At.end(), {Changed, Mutant.start()});
  return At;
}

ArrayRef<uint32_t> Trial::pack(const Position &At) const {
  const ArrayRef<StateId> Nodes = ArrayRef(At).take_front(Model.Pieces.size());
  Packed.clear();
  for (size_t Index = 0; (Index = findMoved(Nodes, Index)) < Nodes.size();
       ++Index) {
    Packed.push_back(Index);
    Packed.push_back(Nodes[Index]);
  }
  Packed.push_back(NoIndex);
  llvm::append_range(Packed, ArrayRef(At).drop_front(Nodes.size()));
  return Packed;
}

void Trial::unpack(ArrayRef<uint32_t> Words, Position &At) const {
  At.assign(Model.Pieces.size(), 0);
  for (; Words[0] != NoIndex; Words = Words.drop_front(2))
    At[Words[0]] = Words[1];
  llvm::append_range(At, Words.drop_front());
}

StateId Trial::node(const Position &At, Side In, uint32_t Index) const {
  if (Noted)
    Noted->set(Index);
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

bool Trial::refuses(const Position &At, Side In, uint32_t Index,
                    LabelId Event) const {
  ++Looks;
  return !piece(In, Index).allows(node(At, In, Index), Event) &&
         isHeeded(Index);
}

bool Trial::can(const Position &At, Side In, LabelId Event) const {
  for (uint32_t Index : Model.Parties[Event])
    if (refuses(At, In, Index, Event))
      return false;
  return !Model.Parties[Event].empty();
}

bool Trial::anyAstray(const Position &At,
                      function_ref<bool(uint32_t)> Accepts) const {
  for (size_t I = Model.Pieces.size(); I < At.size(); I += 2)
    if (Accepts(At[I]))
      return true;
  return false;
}

bool Trial::anyPossible(const Position &At, Side In,
                        function_ref<bool(LabelId)> Accepts) const {
  auto Among = [&](ArrayRef<LabelId> Events) {
    return llvm::any_of(Events, [&](LabelId Event) {
      return can(At, In, Event) && Accepts(Event);
    });
  };
  auto Of = [&](uint32_t Index) { return Among(view(At, In, Index).Events); };
  if (!Near.empty())
    return llvm::any_of(Near, Of);
  if (anyAstray(At, Of))
    return true;
  // Any other event was possible at first, or one of its parties has moved.
  const ArrayRef<StateId> Nodes = ArrayRef(At).take_front(Model.Pieces.size());
  for (size_t Index = 0; (Index = findMoved(Nodes, Index)) < Nodes.size();
       ++Index)
    if (Of(Index))
      return true;
  return Among(Model.AtFirst);
}

std::vector<LabelId> Trial::allowed(const Position &At) const {
  std::vector<LabelId> Events;
  anyPossible(At, Right, [&](LabelId Event) {
    Events.push_back(Event);
    return false;
  });
  sortUnique(Events);
  llvm::stable_sort(Events, [&](LabelId A, LabelId B) {
    return Model.Parties[A].front() < Model.Parties[B].front();
  });
  return Events;
}

bool Trial::meetsAstray(const Position &At, LabelId Event) const {
  return anyAstray(At, [&](uint32_t Index) {
    return llvm::is_contained(Model.Parties[Event], Index);
  });
}

bool Trial::step(Position &At, LabelId Event) const {
  ArrayRef<uint32_t> Parties = Model.Parties[Event];
  const bool IsAway = !meetsAstray(At, Event);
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
    const auto &Offers = view(At, In, Own).Outputs;
    return !Offers.empty() &&
           llvm::all_of(Offers, [&](ArrayRef<LabelId> Offer) {
             return llvm::any_of(Offer, Holds);
           });
  };
  return Always(Index, [&](LabelId Event) {
    return can(At, In, Event) && Counts(Event) &&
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
    return llvm::any_of(contrast(At, Index).ExtraOutputs, [&](LabelId Event) {
      return can(At, Wrong, Event) && Accepts(Event);
    });
  });
}

bool Trial::anyLost(const Position &At,
                    function_ref<bool(LabelId)> Accepts) const {
  return !Near.empty() && anyAstray(At, [&](uint32_t Index) {
    return llvm::any_of(contrast(At, Index).LostInputs, [&](LabelId Event) {
      return !hasAllParties(Event) && can(At, Right, Event) && Accepts(Event);
    });
  });
}

bool Trial::anyAtRisk(const Position &At,
                      function_ref<bool(LabelId)> Accepts) const {
  return anyAstray(At, [&](uint32_t Index) {
    return !contrast(At, Index).OffersAlike &&
           llvm::any_of(view(At, Right, Index).Outputs,
                        [&](ArrayRef<LabelId> Offer) {
                          return llvm::any_of(Offer, Accepts);
                        });
  });
}

static bool anyEvent(LabelId /*Event*/) { return true; }

bool Trial::owesOutput(const Position &At) const {
  llvm::SmallDenseSet<uint32_t, 8> Asked;
  return anyAstray(At, [&](uint32_t Index) {
    for (ArrayRef<LabelId> Offer : view(At, Right, Index).Outputs)
      for (LabelId Event : Offer)
        for (uint32_t Party : Model.Parties[Event])
          if (isHeeded(Party) && Asked.insert(Party).second &&
              mustSpeak(At, Right, Party, anyEvent))
            return true;
    return false;
  });
}

uint32_t Trial::findSpeaker(const Position &At) const {
  llvm::SmallDenseSet<uint32_t, 8> Asked;
  uint32_t Speaker = NoIndex;
  auto Speaks = [&](uint32_t Index) {
    Speaker = Index;
    return isHeeded(Index) && Asked.insert(Index).second &&
           mustSpeak(At, Wrong, Index,
                     [&](LabelId Event) { return hasAllParties(Event); });
  };
  return anyPossible(At, Wrong,
                     [&](LabelId Event) {
                       return Model.Flow[Event] == Direction::Output &&
                              llvm::any_of(Model.Parties[Event], Speaks);
                     })
             ? Speaker
             : NoIndex;
}

bool Trial::mayFail(const Position &At) const {
  // A piece that must speak in the model alone has an output at risk.
  return !looksAlike(At) &&
         (anyForbidden(At, anyEvent) || anyLost(At, anyEvent) ||
          (anyAtRisk(At, [&](LabelId E) { return can(At, Right, E); }) &&
           owesOutput(At) && findSpeaker(At) == NoIndex));
}

std::vector<LabelId> Trial::suspects(const Position &At) const {
  std::vector<LabelId> Events;
  auto Add = [&](LabelId Event) {
    Events.push_back(Event);
    return false;
  };
  anyForbidden(At, Add);
  anyLost(At, Add);
  if (Events.empty())
    anyAtRisk(At, [&](LabelId E) { return can(At, Right, E) && Add(E); });
  return Events;
}

std::vector<LabelId> Trial::pending(const Position &At) const {
  std::vector<LabelId> Events;
  for (uint32_t Index : Near)
    for (ArrayRef<LabelId> Offer : view(At, Wrong, Index).Outputs)
      llvm::copy_if(Offer, std::back_inserter(Events),
                    [&](LabelId Event) { return can(At, Wrong, Event); });
  return Events;
}

/// It gathers pieces of which one must move before the mutant can fail, and
/// those that they wait for or may move with. What the others do meanwhile can
/// as well be done later.
std::vector<LabelId> Trial::needed(const Position &At) const {
  PieceSet Pieces;
  llvm::SmallDenseSet<LabelId, 16> Seen;
  std::vector<LabelId> Events;
  auto AddParties = [&](LabelId Event) {
    for (uint32_t Index : Model.Parties[Event])
      if (isHeeded(Index))
        Pieces.insert(Index);
    return false;
  };
  // Returns NoIndex if no party refuses it.
  auto AddBlocker = [&](Side In, LabelId Event) {
    uint32_t Blocker = NoIndex;
    for (uint32_t Index : Model.Parties[Event])
      if ((Blocker == NoIndex || Pieces.contains(Index)) &&
          refuses(At, In, Index, Event))
        Blocker = Index;
    if (Blocker != NoIndex)
      Pieces.insert(Blocker);
    return Blocker;
  };
  anyAstray(At, [&](uint32_t Index) { return !Pieces.insert(Index); });
  anyAstray(At, [&](uint32_t Index) {
    for (LabelId Event : contrast(At, Index).ExtraOutputs)
      AddBlocker(Wrong, Event);
    return false;
  });
  if (anyAtRisk(At, [&](LabelId Event) {
        return AddBlocker(Right, Event) == NoIndex;
      })) {
    if (uint32_t Speaker = findSpeaker(At); Speaker != NoIndex) {
      Pieces.insert(Speaker);
    } else {
      // Nothing is owed, and these are all that decide whether something is.
      for (int Ring = 0; Ring < 2; ++Ring)
        for (size_t I = 0, End = Pieces.size(); I < End; ++I)
          for (ArrayRef<LabelId> Offer : view(At, Right, Pieces[I]).Outputs)
            llvm::for_each(Offer, AddParties);
    }
  }
  for (size_t I = 0; I < Pieces.size(); ++I) {
    // The values of a message all wait for one piece.
    const Piece::View *Blocking = nullptr;
    uint32_t Blocker = NoIndex;
    for (LabelId Event : view(At, Right, Pieces[I]).Events) {
      ++Looks;
      if (Blocking && !Blocking->has(Event) &&
          llvm::is_contained(Model.Parties[Event], Blocker))
        continue;
      // An output that only the mutant refuses waits for a piece that is
      // astray.
      if (!Seen.insert(Event).second ||
          (Model.Flow[Event] == Direction::Output && can(At, Right, Event) &&
           !can(At, Wrong, Event)))
        continue;
      if (uint32_t Found = AddBlocker(Right, Event); Found != NoIndex) {
        Blocking = &view(At, Right, Blocker = Found);
        continue;
      }
      Events.push_back(Event);
      AddParties(Event);
    }
  }
  return Events;
}

bool Trial::isForcedAstray(const Position &At) const {
  return anyForbidden(At, [&](LabelId Forbidden) {
    return llvm::any_of(Model.Parties[Forbidden], [&](uint32_t Index) {
      return mustSpeak(At, Wrong, Index,
                       [&](LabelId Event) { return !can(At, Right, Event); });
    });
  });
}

bool Trial::isMute(const Position &At) const {
  auto IsMade = [&](LabelId Event) {
    return Model.Flow[Event] == Direction::Output && can(At, Wrong, Event);
  };
  // A hub mostly has one at hand, while to tell that none is owed takes long.
  return llvm::none_of(view(At, Right, Changed).Events,
                       [&](LabelId Event) {
                         return IsMade(Event) && can(At, Right, Event);
                       }) &&
         owesOutput(At) && !anyPossible(At, Right, IsMade);
}

uint32_t Trial::findBlocker(const Position &At, LabelId Event) const {
  for (uint32_t Index : Model.Parties[Event])
    if (refuses(At, Right, Index, Event) || refuses(At, Wrong, Index, Event))
      return Index;
  return NoIndex;
}
