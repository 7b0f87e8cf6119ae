// Builds one monitor, and follows it along one run.

#include "Engine/Monitor.h"

#include <map>

using namespace wright;

Monitor Monitor::ofTrace(ArrayRef<LabelId> Events,
                         ArrayRef<std::pair<uint32_t, LabelId>> Seen) {
  Monitor Goal;
  Goal.IsTrivial = Events.empty();
  auto All = std::make_shared<std::vector<uint32_t>>();
  llvm::append_range(*All, llvm::make_first_range(Seen));
  llvm::sort(*All);
  for (StateId From = Start; const LabelId &Event : Events) {
    StateId To = &Event == &Events.back() ? Matched : Goal.addState();
    for (auto [Sync, Label] : Seen)
      if (Label == Event)
        Goal.add(From, Sync, To);
    Goal.setStops(From, All);
    From = To;
  }
  Goal.finish();
  return Goal;
}

void Monitor::finish() {
  // A search counts on no arc leading back to the start, so those get a copy of
  // it.
  StateId Copy = States.size();
  bool Returns = false;
  for (auto &Arcs : llvm::drop_begin(States)) {
    for (Arc &A : Arcs) {
      Returns |= A.Target == Start;
      A.Target = A.Target == Start ? Copy : A.Target;
    }
  }
  if (Returns) {
    States.push_back(States[Start]);
    if (!Stops.empty())
      setStops(Copy, Stops[Start]);
    for (Arc &A : States.back())
      A.Target = A.Target == Start ? Copy : A.Target;
  }
  for (auto &Arcs : States) {
    sortUnique(Arcs);
  }
}

bool Monitor::startsAnywhere() const {
  return stops(Start).empty() && llvm::all_of(States[Start], [&](Arc A) {
           return arcs(Start, A.Label).front().Target <= Matched;
         });
}

ArrayRef<Arc> Monitor::arcs(StateId From, uint32_t Sync) const {
  ArrayRef<Arc> All = States[From];
  auto [Begin, End] =
      std::equal_range(All.begin(), All.end(), Arc{Sync, 0},
                       [](Arc A, Arc B) { return A.Label < B.Label; });
  static constexpr Arc GiveUp{NoIndex, NoIndex};
  if (Begin == End && llvm::binary_search(stops(From), Sync))
    return GiveUp;
  return {Begin, End};
}

void Monitor::forEachWatched(StateId At,
                             function_ref<void(uint32_t)> Visit) const {
  for (const Arc &A : States[At])
    Visit(A.Label);
  llvm::for_each(stops(At), Visit);
}

std::vector<uint32_t> Monitor::findMatch(ArrayRef<uint32_t> Run) const {
  // For each state that is reached, the steps of one way to it.
  std::map<StateId, std::vector<uint32_t>> Ways{{Start, {}}};
  for (auto [I, Sync] : llvm::enumerate(Run)) {
    auto Watches = [&, Sync = Sync](const auto &Way) {
      return !arcs(Way.first, Sync).empty();
    };
    if (llvm::none_of(Ways, Watches))
      continue;
    for (const auto &Way : std::exchange(Ways, {})) {
      if (!Watches(Way))
        Ways.insert(Way);
      for (const Arc &A : arcs(Way.first, Sync)) {
        if (A.Target == Way.first)
          Ways.insert(Way);
        else if (A.Target == Start)
          Ways[Start] = {};
        else if (A.Target != NoIndex)
          (Ways[A.Target] = Way.second).push_back(I);
      }
    }
    if (Ways.contains(Matched))
      return Ways[Matched];
  }
  return {};
}
