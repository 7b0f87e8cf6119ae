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

void Recordings::add(Recording Test) {
  std::vector<StateId> Nodes(Model.Pieces.size()), &Own = Marks.emplace_back();
  for (auto [Done, Event] : llvm::enumerate(Test.events())) {
    if (Done % stride() == 0)
      llvm::append_range(Own, Nodes);
    const Visit When(Tests.size(), Done);
    OfEvent[Event].Visits.push_back(When);
    for (auto [Index, To] : Test.moves(Done, Done + 1)) {
      OfEvent[Event].Nodes.push_back(Nodes[Index]);
      noteArrival(Index, std::exchange(Nodes[Index], To), To, When);
    }
  }
  Tests.push_back(std::move(Test));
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

auto Recordings::findTakers(ArrayRef<LabelId> Events, const Trial &Both) const
    -> std::vector<Visit> {
  std::vector<Visit> Takers;
  for (LabelId Event : Events) {
    const ArrayRef<uint32_t> Parties = Model.Parties[Event];
    const size_t Own = llvm::find(Parties, Both.Changed) - Parties.begin();
    for (auto [I, When] : llvm::enumerate(OfEvent[Event].Visits))
      if (Both.Mutant.isTouched(OfEvent[Event].Nodes[I * Parties.size() + Own]))
        Takers.push_back(When);
  }
  if (Events.size() > 1)
    llvm::sort(Takers);
  return Takers;
}

void Recordings::goTo(Visit When, const Trial &Both,
                      Trial::Position &At) const {
  auto [Test, Done] = When;
  const size_t Width = Model.Pieces.size(), Mark = Done / stride();
  const ArrayRef<StateId> Nodes =
      ArrayRef(Marks[Test]).slice(Mark * Width, Width);
  At.assign(Nodes.begin(), Nodes.end());
  for (auto [Index, To] : Tests[Test].moves(Mark * stride(), Done))
    At[Index] = To;
  At.insert(At.end(),
            {Both.Changed, Done ? At[Both.Changed] : Both.Mutant.start()});
}

uint32_t Recordings::findCatcher(const Slip &Mistake, const Trial &Both,
                                 function_ref<bool()> IsHarmless) {
  const SmallVector<LabelId, 1> Events =
      Both.Mutant.hasSite() ? eventsOf(Mistake) : SmallVector<LabelId, 1>();
  const std::vector<Visit> Takers = findTakers(Events, Both);
  const bool NeedsArc = !Events.empty() && (Mistake.Kind == Slip::Repeated ||
                                            Mistake.Kind == Slip::Misdirected);
  // From where a test is played: at these, and perhaps at its start.
  const std::vector<Visit> &Arrivals = OfState[{Mistake.Part, Mistake.Source}];
  const ArrayRef<Visit> Starts = NeedsArc ? Takers : Arrivals;
  const bool IsAtStart = !NeedsArc && Both.Mutant.isTouched(0);
  auto IsSafe = [&](StateId Node) {
    return NeedsArc || !Both.Mutant.isTouched(Node);
  };

  constexpr unsigned FewTries = 4;
  unsigned Tries = 0;
  bool GaveUp = false;
  Player Play(Both);
  Trial::Position At;
  auto FindAmong = [&](uint32_t First, uint32_t End) {
    const Visit *Left = llvm::lower_bound(Starts, Visit(First, 0));
    for (Visit Next{First, 0}; !GaveUp;) {
      while (Left != Starts.end() && *Left < Next)
        ++Left;
      const Visit Start{IsAtStart ? Next.first + (Next.second != 0) : NoIndex,
                        0};
      Next = Left == Starts.end() ? Start : std::min(Start, *Left);
      if (Next.first >= End)
        break;
      GaveUp = Tries++ == FewTries && IsHarmless();
      const Recording &Test = Tests[Next.first];
      if (!GaveUp && !Test.events().empty()) {
        goTo(Next, Both, At);
        if (Play.failsFrom(At, Test, Next.second, IsSafe))
          return Next.first;
      }
      if (Next.second == Test.events().size())
        Next = {Next.first + 1, 0};
    }
    return NoIndex;
  };

  std::vector<uint32_t> Tried;
  for (auto [Test, Done] : Takers)
    if (Tried.empty() || Tried.back() != Test)
      Tried.push_back(Test);
  for (size_t I = 0; I < Tried.size() && !GaveUp; ++I) {
    // What the first few miss mostly needs a full queue or a high count.
    if (I == FewTries)
      std::stable_sort(
          Tried.begin() + FewTries, Tried.end(), [&](uint32_t A, uint32_t B) {
            return Tests[A].events().size() > Tests[B].events().size();
          });
    if (FindAmong(Tried[I], Tried[I] + 1) != NoIndex)
      return Tried[I];
  }
  llvm::sort(Tried);
  Tried.push_back(Tests.size());
  for (uint32_t First = 0; uint32_t End : Tried)
    if (uint32_t Test = FindAmong(std::exchange(First, End + 1), End);
        Test != NoIndex)
      return Test;
  return NoIndex;
}
