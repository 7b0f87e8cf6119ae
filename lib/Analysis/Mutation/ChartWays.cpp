// A state may ignore most of a chart's events, so the ways of those are made
// only where a mutant may tell them apart.

#include "Analysis/Mutation/ChartWays.h"

#include "Engine/Scripts.h"
#include "wright/IR/Statechart.h"

using namespace wright;

ChartWays::ChartWays(const StateMachine &Machine, MachineSpace &Space,
                     bool TriesAllEvents, bool ReadsEvent)
    : Machine(Machine), Space(Space), TriesAllEvents(TriesAllEvents),
      ReadsEvent(ReadsEvent), OwnEvents(Machine.ownEvents()) {
  llvm::StringMap<uint32_t> Vertices;
  const std::vector<std::string> Names = Machine.Chart->uniqueNames();
  for (auto [V, Name] : llvm::enumerate(Names))
    Vertices[Name] = V;
  for (const MachineFacts::ChartState &State : Machine.ChartStates)
    ItemOfState.push_back(Space.numTransitions() + Vertices.lookup(State.Name));
}

void ChartWays::appendActive(const MachineSpace &In, StateId S,
                             SmallVectorImpl<uint32_t> &Items) const {
  // States are numbered in document order, so the others were listed before.
  for (uint32_t Last = 0; uint32_t Leaf : In.activeIn(S)) {
    for (uint32_t N = Leaf; N > Last; N = Machine.ChartStates[N].Parent)
      Items.push_back(ItemOfState[N]);
    Last = Leaf;
  }
}

std::vector<ChartWays::Way>
ChartWays::waysAfter(StateId S, ArrayRef<Step> First, Suite &In) {
  std::vector<Way> All;
  auto Add = [&](std::vector<Step> Steps) {
    Way &New = All.emplace_back();
    New.Expected = scriptOf(Machine, Space, Steps, In, S).back();
    for (const Step &Taken : Steps)
      Space.appendItems(&Taken, New.Items);
    sortUnique(New.Items);
    New.Steps = std::move(Steps);
  };
  Ways Walk(Space);
  for (const Step &Next : First) {
    if (Space.isAtRest(Next.Target)) {
      Add({Next});
      continue;
    }
    Walk.start(Next.Target);
    Walk.settle([&](const Step &Later) { return !Space.detailOf(Later).Wait; });
    for (const Ways::Link &L : Walk.links()) {
      if (!Space.isAtRest(L.Taken.Target))
        continue;
      std::vector<Step> Steps{Next};
      llvm::append_range(Steps, Walk.wayTo(L.From));
      Steps.push_back(L.Taken);
      Add(std::move(Steps));
    }
  }
  return All;
}

ChartWays::Place &ChartWays::placeOf(StateId S, Suite &In) {
  std::unique_ptr<Place> &Own = Known[S];
  if (Own)
    return *Own;
  Own = std::make_unique<Place>();
  appendActive(Space, S, Own->Active);
  Own->Active.push_back(Space.numTransitions());
  llvm::sort(Own->Active);
  std::vector<Step> First;
  Space.successors(S, First);
  llvm::BitVector IsSpoken = OwnEvents;
  for (const Step &Next : First)
    if (Next.Label < IsSpoken.size())
      IsSpoken.set(Next.Label);
  for (LabelId Event = FirstEvent; TriesAllEvents && Event < IsSpoken.size();
       ++Event)
    if (!IsSpoken[Event])
      Own->Ignored.push_back(Event);
  // A wait stops just before its timer, or goes on where there is none.
  const int64_t Time = First.empty() || Space.idleWait(S)
                           ? Space.idleWait(S)
                           : Space.detailOf(First[0]).Wait - 1;
  Own->Usual = waysAfter(S, First, In);
  if (Time > 0) {
    Space.stepsWith(S, Space.labelOf({.Wait = Time}), First);
    Own->Waits = waysAfter(S, First, In);
  }
  return *Own;
}

void ChartWays::list(StateId S, ArrayRef<uint32_t> Homes, LabelId Trigger,
                     Suite &In,
                     std::vector<std::pair<const Way *, bool>> &Out) {
  Out.clear();
  Place &Own = placeOf(S, In);
  auto HasHome = [&](ArrayRef<uint32_t> Items) {
    return llvm::any_of(
        Homes, [&](uint32_t Item) { return llvm::binary_search(Items, Item); });
  };
  const bool IsHome = Homes.empty() || HasHome(Own.Active);
  auto Add = [&](ArrayRef<Way> Some) {
    for (const Way &Next : Some)
      Out.emplace_back(&Next,
                       (Trigger == NoIndex || Next.Steps[0].Label == Trigger) &&
                           (IsHome || HasHome(Next.Items)));
  };
  auto Refuse = [&](LabelId Event) {
    auto [Entry, IsNew] = Own.Refusals.try_emplace(Event);
    if (std::vector<Step> First; IsNew) {
      Space.stepsWith(S, Event, First);
      Entry->second = waysAfter(S, First, In);
    }
    Add(Entry->second);
  };
  Add(Own.Usual);
  if ((IsHome && Trigger == NoIndex) || ReadsEvent) {
    llvm::for_each(Own.Ignored, Refuse);
  } else if (!Own.Ignored.empty()) {
    // The events that both ignore all lead the same way.
    Refuse(Own.Ignored[0]);
    if (IsHome && llvm::binary_search(llvm::drop_begin(Own.Ignored), Trigger))
      Refuse(Trigger);
  }
  Add(Own.Waits);
}
