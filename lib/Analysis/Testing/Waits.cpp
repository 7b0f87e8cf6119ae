#include "Analysis/Testing/Waits.h"

using namespace wright;

std::vector<ScriptStep> wright::withShortWaits(ArrayRef<ScriptStep> Script) {
  std::vector<ScriptStep> Longer;
  for (ScriptStep Next : Script) {
    if (endsWithTimer(Next))
      Longer.push_back({.Wait = std::exchange(Next.Wait, 1) - 1,
                        .States = Longer.back().States,
                        .Variables = Longer.back().Variables,
                        .Where = Next.Where});
    Longer.push_back(Next);
  }
  return Longer;
}

std::vector<Step> IdleWaits::addTo(ArrayRef<Step> Run) {
  constexpr size_t MostValues = 3;
  std::vector<Step> Longer, Waits;
  // The items since the last state of rest, and whether a timer ran there.
  SmallVector<uint32_t> Items;
  bool WasTicking = false;
  for (const Step &Taken : Run) {
    Longer.push_back(Taken);
    Space.appendItems(&Taken, Items);
    StateId At = Taken.Target;
    if (!Space.isAtRest(At))
      continue;
    int64_t Time = Space.idleWait(At);
    bool IsDue = false;
    if (Time) {
      for (uint32_t Item : Items)
        IsDue |= WasTicking && Item < Space.numTransitions() &&
                 Stoppers.insert(Item).second;
      Datum Values = Space.variablesIn(At);
      for (uint32_t State : Space.activeIn(At)) {
        SmallVector<Datum, 3> &Own = Tried[State];
        if (Own.size() < MostValues && !llvm::is_contained(Own, Values)) {
          Own.push_back(Values);
          IsDue = true;
        }
      }
    }
    Items.clear();
    WasTicking = !Time;
    if (!IsDue)
      continue;
    Space.stepsWith(At, Space.labelOf({.Wait = Time}), Waits);
    if (Waits.size() == 1 && Waits[0].Target == At)
      Longer.push_back(Waits[0]);
  }
  return Longer;
}
