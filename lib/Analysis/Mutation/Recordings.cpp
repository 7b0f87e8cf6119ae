// A mutant does as the model does until its part gets to the source of the slip
// or, if the slip only changes what follows an event, until that event. So it
// starts from where the model stands then, and is played until they agree
// again.

#include "Analysis/Mutation/Recordings.h"

using namespace wright;

void Recordings::noteArrival(uint32_t Index, StateId From, StateId To,
                             Visit When) {
  const Piece &Own = Model.Pieces[Index];
  if (Own.isListed() || From == To)
    return;
  for (StateId Node : {From, To})
    if (auto [Entry, IsNew] = Locals.try_emplace({Index, Node}); IsNew)
      Entry->second = Own.localsOf(Node);
  SmallVector<std::pair<uint32_t, StateId>> Entered;
  std::ranges::set_difference(Locals.at({Index, To}), Locals.at({Index, From}),
                              std::back_inserter(Entered));
  for (auto [Place, Local] : Entered)
    OfState[{Model.Clusters[Index].Parts[Place], Local}].push_back(When);
}

void Recordings::add(std::vector<LabelId> Events) {
  const uint32_t Test = Tests.size();
  Recording &New = Tests.emplace_back(Recording{std::move(Events)});
  std::vector<StateId> Nodes(Model.Pieces.size());
  for (auto [Done, Event] : llvm::enumerate(New.Events)) {
    if (Done % stride() == 0)
      llvm::append_range(New.Marks, Nodes);
    New.FirstMove.push_back(New.Moves.size());
    OfEvent[Event].emplace_back(Test, Done);
    for (uint32_t Index : Model.Parties[Event]) {
      const StateId To = Model.Pieces[Index].after(Nodes[Index], Event);
      noteArrival(Index, std::exchange(Nodes[Index], To), To, {Test, Done});
      New.Moves.emplace_back(Index, To);
    }
  }
}

SmallVector<LabelId, 1> Recordings::eventsOf(const Slip &Mistake) {
  const Automaton &Table = *Net.Parts[Mistake.Part].Table;
  if (std::exchange(LastPart, Mistake.Part) != Mistake.Part) {
    std::vector<Digraph::Edge> Edges;
    for (uint32_t Sync : SyncsOfPart[LastPart])
      for (auto [Part, Label] : Net.Syncs[Sync].Parties)
        if (Part == LastPart)
          Edges.emplace_back(Label, Net.Syncs[Sync].Event);
    EventsOfLabel = {Table.Labels.size(), Edges};
  }
  SmallVector<LabelId, 1> Events(EventsOfLabel[Table.Arcs[Mistake.Arc].Label]);
  sortUnique(Events);
  if (llvm::any_of(Events,
                   [&](LabelId E) { return Model.Flow[E] == Direction::None; }))
    Events.clear();
  return Events;
}

Trial::Position Recordings::positionAt(Visit When, const Trial &Both) const {
  auto [Test, Done] = When;
  if (!Done)
    return Both.start();
  const Recording &Own = Tests[Test];
  const size_t Width = Model.Pieces.size(), Mark = Done / stride();
  Trial::Position At;
  At.reserve(Width + 2);
  llvm::append_range(At, ArrayRef(Own.Marks).slice(Mark * Width, Width));
  for (size_t I = Own.FirstMove[Mark * stride()]; I < Own.FirstMove[Done]; ++I)
    At[Own.Moves[I].first] = Own.Moves[I].second;
  At.insert(At.end(), {Both.Changed, At[Both.Changed]});
  return At;
}

uint32_t Recordings::findCatcher(const Slip &Mistake, const Trial &Both,
                                 function_ref<bool()> IsHarmless) {
  constexpr unsigned FewTries = 4;
  unsigned Tries = 0;
  auto GivesUp = [&] { return Tries++ == FewTries && IsHarmless(); };
  if (!Both.Mutant.hasSite()) {
    for (auto [Test, Own] : llvm::enumerate(Tests)) {
      if (GivesUp())
        break;
      if (!Own.Events.empty() && Both.isCaughtBy(Own.Events))
        return Test;
    }
    return NoIndex;
  }

  SmallVector<LabelId, 1> Events;
  if (Mistake.Kind == Slip::Repeated || Mistake.Kind == Slip::Misdirected)
    Events = eventsOf(Mistake);
  std::vector<Visit> Merged;
  ArrayRef<Visit> Left;
  if (Events.size() == 1) {
    Left = OfEvent[Events[0]];
  } else if (!Events.empty()) {
    for (LabelId Event : Events)
      llvm::append_range(Merged, OfEvent[Event]);
    llvm::sort(Merged);
    Left = Merged;
  } else if (auto Found = OfState.find({Mistake.Part, Mistake.Source});
             Found != OfState.end()) {
    Left = Found->second;
  }
  const bool IsAtStart = Events.empty() && Both.Mutant.isTouched(0);
  auto IsSafe = [&](StateId Node) {
    return !Events.empty() || !Both.Mutant.isTouched(Node);
  };
  for (Visit Next{0, 0};;) {
    Left = Left.drop_while([&](Visit V) { return V < Next; });
    const Visit Start{IsAtStart ? Next.first + (Next.second != 0) : NoIndex, 0};
    Next = Left.empty() ? Start : std::min(Start, Left[0]);
    if (Next.first >= Tests.size() || GivesUp())
      return NoIndex;
    const ArrayRef<LabelId> All = Tests[Next.first].Events;
    ArrayRef<LabelId> Rest = All.drop_front(Next.second);
    if (Trial::Position At = positionAt(Next, Both);
        !All.empty() && Both.isCaughtFrom(At, Rest, IsSafe))
      return Next.first;
    Next = Rest.empty() ? Visit(Next.first + 1, 0)
                        : Visit(Next.first, All.size() - Rest.size());
  }
}
