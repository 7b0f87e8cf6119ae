// Breadth first through pairs of a state and an observer's state. In a network,
// a stubborn set holds a party of each event that would move the observer, and
// of all that it watches if it takes one of those. So no run is lost, and none
// gets longer.

#include "Watch.h"

#include "Engine/StubbornSets.h"
#include "wright/Support/Numbering.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

namespace {
/// Gives enough steps from a state to reach any event for which the predicate
/// holds, and to keep the order of watched events. Without one, it gives all.
using StepsToward = function_ref<void(StateId, function_ref<bool(LabelId)>,
                                      std::vector<Step> &)>;

class WatchedSpace {
public:
  WatchedSpace(StateSpace &Space, const Observer &Watcher, StepsToward Toward,
               Budget &States)
      : Space(Space), Watcher(Watcher), Toward(Toward), States(States) {}

  std::optional<Run> search() {
    auto Expand = [&](StateId Pair, std::vector<Step> &Out) {
      return expand(Pairs[Pair].first, Pairs[Pair].second, Out);
    };
    std::optional<Run> Found = findShortest(
        Pairs.intern({Space.initial(), Observer::Start}), Expand, States);
    if (Found) {
      Found->End = Pairs[Found->End].first;
      for (Step &Taken : Found->Steps)
        Taken.Target = Pairs[Taken.Target].first;
    }
    return Found;
  }

private:
  /// A machine ends in a final state, and takes no step for that.
  void addEnd(StateId S, std::vector<Step> &Out) const {
    if (Space.isFinal(S))
      Out.push_back({Tick, S, NoIndex});
  }

  bool expand(StateId S, StateId At, std::vector<Step> &Out) {
    if (At == Observer::Matched ||
        (Watcher.NeedsAnswer && At == Observer::Pending && isHopeless(S)))
      return true;
    if (Watcher.NeedsAnswer)
      Toward(S, nullptr, Out);
    else
      Toward(S, [&](LabelId L) { return Watcher.after(At, L) != At; }, Out);
    addEnd(S, Out);
    llvm::erase_if(Out, [&](const Step &Taken) {
      StateId Next = Watcher.after(At, Taken.Label);
      return Next == NoIndex ||
             (Taken.Label == Tick && Next != Observer::Matched);
    });
    for (Step &Taken : Out)
      Taken.Target =
          Pairs.intern({Taken.Target, Watcher.after(At, Taken.Label)});
    return false;
  }

  /// Whether no B is possible from \p S without an A. False if States ran out.
  bool isHopeless(StateId S) {
    llvm::SmallSetVector<StateId, 16> Reached;
    SmallVector<uint32_t, 16> From{NoIndex};
    Reached.insert(S);
    auto IsAnswer = [&](LabelId L) {
      return (Watcher.classOf(L) & Observer::InB) != 0;
    };
    for (uint32_t I = 0; I < Reached.size(); ++I) {
      bool IsKnown = Hopeful.contains(Reached[I]);
      if (uint32_t Before = Space.numStates(); !IsKnown) {
        Toward(Reached[I], IsAnswer, Steps);
        addEnd(Reached[I], Steps);
        if (!States.spend(Space.numStates() - Before) || Space.isCutShort())
          return false;
      }
      if (IsKnown ||
          llvm::any_of(Steps, [&](Step T) { return IsAnswer(T.Label); })) {
        for (uint32_t Back = I; Back != NoIndex; Back = From[Back])
          Hopeful.insert(Reached[Back]);
        return false;
      }
      for (const Step &Taken : Steps)
        if (!Watcher.classOf(Taken.Label) && Reached.insert(Taken.Target))
          From.push_back(I);
    }
    return true;
  }

  StateSpace &Space;
  const Observer &Watcher;
  StepsToward Toward;
  Budget &States;
  Numbering<std::pair<StateId, StateId>> Pairs;
  llvm::DenseSet<StateId> Hopeful;
  std::vector<Step> Steps;
};
} // namespace

std::optional<Run> wright::findMatch(StateSpace &Space, const Observer &Watcher,
                                     Budget &States) {
  auto All = [&](StateId S, function_ref<bool(LabelId)>,
                 std::vector<Step> &Out) { Space.successors(S, Out); };
  return WatchedSpace(Space, Watcher, All, States).search();
}

std::optional<Run> wright::findMatch(MachineSpace &Space,
                                     const Observer &Watcher, Budget &States) {
  auto All = [&](StateId S, function_ref<bool(LabelId)>,
                 std::vector<Step> &Out) {
    Space.successors(S, Out);
    for (Step &Next : Out)
      if (Next.Label == Tau && Space.hasData())
        Next.Label = Space.detailOf(Next).Timer;
  };
  return WatchedSpace(Space, Watcher, All, States).search();
}

std::optional<Run> wright::findMatch(NetworkSpace &Space,
                                     const Observer &Watcher, Budget &States) {
  const Network &Net = Space.network();
  FlatNetwork Flat(Net);
  StubbornSets Needed(Flat);
  std::vector<uint32_t> Watched;
  for (uint32_t Sync = 0; Sync <= Flat.tick(); ++Sync)
    if (Watcher.classOf(Net.eventOf(Sync)))
      Watched.push_back(Sync);
  auto Stubborn = [&](StateId S, function_ref<bool(LabelId)> Matters,
                      std::vector<Step> &Out) {
    Out.clear();
    if (!Matters)
      return Space.successors(S, Out);
    if (Space.isFinal(S))
      return;
    Needed.begin(Space, S);
    for (uint32_t Sync : Watched)
      if (Matters(Net.eventOf(Sync)))
        Needed.watch(Sync);
    bool WatchesAll = false;
    Needed.close(
        [&](uint32_t Sync) { return Sync != Flat.tick() || Matters(Tick); },
        [&](uint32_t Sync) {
          if (Matters(Net.eventOf(Sync)) && !std::exchange(WatchesAll, true))
            for (uint32_t Other : Watched)
              Needed.watch(Other);
        },
        Out);
  };
  return WatchedSpace(Space, Watcher, Stubborn, States).search();
}
