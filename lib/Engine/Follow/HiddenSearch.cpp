// Level by level, or depth first where any way will do, within a radius that
// grows until the event is found or nothing was left out.

#include "HiddenSearch.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

HiddenSearch::HiddenSearch(Network Inside, RestEvents Ending)
    : Net(std::move(Inside)), Ending(Ending), Flat(Net), Space(Net),
      Needed(Flat), SyncsOf(Net.syncsByEvent()),
      HasHidden(
          llvm::any_of(Net.Syncs, [&](auto &S) { return Net.isSilent(S); })) {}

void HiddenSearch::expand(StateId S, LabelId Event) {
  Steps.clear();
  if (Space.isFinal(S))
    return;
  Needed.begin(Space, S);
  for (uint32_t Sync : SyncsOf[Event])
    Needed.await(Sync);
  auto IsHidden = [&](uint32_t Sync) {
    if (TakesSources && Sources[Net.eventOf(Sync)])
      return true;
    return Sync != Flat.tick() && Net.isSilent(Net.Syncs[Sync]) &&
           (Event == Ending.Rest || Net.eventOf(Sync) != Ending.Settle);
  };
  WasClipped |= Needed.close(IsHidden, nullptr, Steps, Radius);
}

HiddenSearch::Result HiddenSearch::run(ArrayRef<uint64_t> From, LabelId Event,
                                       Mode How, Budget &Work) {
  constexpr size_t KeptBytes = 1 << 20;
  if (Space.numStates() * Space.bytesPerState() > KeptBytes)
    Space.clear();
  for (Radius = How == AllWays ? NoIndex : 2;; Radius += 1 + Radius / 4) {
    WasClipped = false;
    Result Found = search(From, Event, How, Work);
    if (!Found.States.empty() || !WasClipped || Work.exhausted())
      return Found;
  }
}

HiddenSearch::Result HiddenSearch::search(ArrayRef<uint64_t> From,
                                          LabelId Event, Mode How,
                                          Budget &Work) {
  constexpr uint32_t MostShortestWays = 64;
  const size_t Width = Space.pack(Space.initial()).size();
  llvm::SmallSetVector<StateId, 8> Seen, Found;
  for (size_t I = 0; I < From.size(); I += Width)
    Seen.insert(Space.unpack(From.slice(I, Width)));

  Trail.assign(Seen.size(), {NoIndex, NoIndex});
  Result Out;
  SmallVector<uint32_t> Stack;
  for (uint32_t Begin = 0; Work.spend(Seen.size() - Begin);) {
    // These states are new; unless any way will do, they are one level.
    const uint32_t End = Seen.size();
    Steps.clear();
    for (uint32_t I = Begin; I < End; ++I) {
      if (Steps.empty() && Found.empty())
        Reached = I;
      for (uint32_t Sync : SyncsOf[Event])
        Space.appendSteps(Seen[I], Event == Tick ? NoIndex : Sync, Steps);
    }
    for (const Step &Taken : Steps)
      Found.insert(Taken.Target);
    if (!HasHidden)
      break;
    if (!Found.empty() && How != AllWays) {
      Out.IsPartial = true;
      break;
    }
    for (uint32_t I = End; I-- > Begin;)
      Stack.push_back(I);
    if (Stack.empty())
      break;
    do {
      const uint32_t Index = Stack.pop_back_val();
      expand(Seen[Index], Event);
      for (const Step &Taken : Steps)
        if (Seen.insert(Taken.Target))
          Trail.emplace_back(Index, Taken.Cause);
    } while (How != AnyWay && !Stack.empty() &&
             Seen.size() - End <= Work.remaining());
    Begin = End;
  }

  ArrayRef<StateId> Kept = Found.getArrayRef();
  if (How != AllWays && Kept.size() > MostShortestWays) {
    Kept = Kept.take_front(MostShortestWays);
    Out.IsPartial = true;
  }
  for (StateId S : Kept)
    llvm::append_range(Out.States, Space.pack(S));
  return Out;
}
