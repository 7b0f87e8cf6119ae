#include "Analysis/Testing/Refusals.h"

using namespace wright;

void Refusals::add(uint32_t Item) {
  if (auto [State, Event] = Space.refusalOf(Item); State != NoIndex)
    Left[State].emplace_back(Item, Event);
}

std::optional<Step> Refusals::pick(StateId S,
                                   function_ref<bool(uint32_t)> IsWanted,
                                   function_ref<bool(uint32_t)> IsOpen) {
  if (Left.empty() || !Space.isAtRest(S) || Space.isFinal(S))
    return std::nullopt;
  std::vector<uint32_t> Gain;
  for (uint32_t State : Space.activeIn(S)) {
    auto Own = Left.find(State);
    if (Own == Left.end())
      continue;
    std::erase_if(Own->second,
                  [&](auto Entry) { return !IsOpen(Entry.first); });
    if (!Own->second.empty())
      Gain.resize(Space.labels().size());
    for (auto [Item, Event] : Own->second)
      Gain[Event] += IsWanted(Item);
  }
  std::vector<Step> Steps;
  SmallVector<uint32_t> Items;
  for (auto Best = llvm::max_element(Gain); Best != Gain.end() && *Best;
       Best = llvm::max_element(Gain)) {
    *Best = 0;
    Space.stepsWith(S, Best - Gain.begin(), Steps);
    std::stable_partition(Steps.begin(), Steps.end(), [&](const Step &Next) {
      return !Space.detailOf(Next).IsAmbiguous;
    });
    for (const Step &Next : Steps) {
      Items.clear();
      Space.appendItems(&Next, Items);
      if (llvm::any_of(Items, IsWanted))
        return Next;
    }
  }
  return std::nullopt;
}
