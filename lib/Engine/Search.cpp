// Breadth-first and greedy best-first search. Each is linear in the states that
// it meets, the second with a logarithmic factor.

#include "Engine/Search.h"

#include <queue>

using namespace wright;

namespace {
/// How each state was reached, for going back to the start.
class Trail {
public:
  struct Entry {
    StateId From = NoIndex;
    LabelId Label = Tau;
    uint32_t Cause = 0, Depth = NoIndex;
  };

  Entry &operator[](StateId S) {
    if (S >= Entries.size())
      Entries.resize(S + 1 + Entries.size() / 2);
    return Entries[S];
  }

  Run runTo(StateId End) const {
    Run Found{{}, End};
    for (StateId S = End; Entries[S].From != NoIndex; S = Entries[S].From)
      Found.Steps.push_back({Entries[S].Label, S, Entries[S].Cause});
    std::reverse(Found.Steps.begin(), Found.Steps.end());
    return Found;
  }

private:
  std::vector<Entry> Entries;
};
} // namespace

std::optional<Run> wright::findShortest(StateId Initial, Expander Expand,
                                        Budget &States) {
  Trail Seen;
  Seen[Initial].Depth = 0;
  std::vector<StateId> Layer{Initial}, Next;
  std::vector<Step> Steps;
  for (uint32_t Depth = 0; !Layer.empty(); ++Depth) {
    for (size_t I = 0; I < Layer.size(); ++I) {
      StateId S = Layer[I];
      if (Seen[S].Depth != Depth) // A Tau step reached it sooner after all.
        continue;
      if (Expand(S, Steps))
        return Seen.runTo(S);
      for (const Step &Taken : Steps) {
        uint32_t Reached = Depth + (Taken.Label != Tau);
        Trail::Entry &Known = Seen[Taken.Target];
        if (Known.Depth <= Reached)
          continue;
        if (Known.Depth == NoIndex && !States.spend())
          return std::nullopt;
        Known = {S, Taken.Label, Taken.Cause, Reached};
        (Reached == Depth ? Layer : Next).push_back(Taken.Target);
      }
    }
    Layer = std::exchange(Next, {});
  }
  return std::nullopt;
}

std::optional<Run> wright::findGreedily(StateId Initial, Expander Expand,
                                        Ranking Rank, Budget &States) {
  Trail Seen;
  Seen[Initial].Depth = 0;
  std::priority_queue<std::tuple<uint64_t, uint32_t, StateId>> Open;
  Open.emplace(0, 0, Initial);
  std::vector<Step> Steps;
  for (uint32_t Count = 0; !Open.empty();) {
    StateId S = std::get<2>(Open.top());
    Open.pop();
    if (Expand(S, Steps))
      return Seen.runTo(S);
    for (const Step &Taken : llvm::reverse(Steps)) {
      if (Seen[Taken.Target].Depth != NoIndex)
        continue;
      if (!States.spend())
        return std::nullopt;
      Seen[Taken.Target] = {S, Taken.Label, Taken.Cause, 0};
      Open.emplace(~Rank(Taken.Target), ++Count, Taken.Target);
    }
  }
  return std::nullopt;
}

std::optional<Run> wright::findItem(MachineSpace &Space, uint32_t Item,
                                    Budget &States) {
  constexpr uint64_t Near = 300;
  SmallVector<uint32_t> Items;
  auto Passes = [&](const Step *Taken) {
    Items.clear();
    Space.appendItems(Taken, Items);
    return llvm::is_contained(Items, Item);
  };
  if (Passes(nullptr))
    return Run{{}, Space.initial()};
  Step Last{};
  auto Expand = [&](StateId S, std::vector<Step> &Out) {
    Space.successors(S, Out);
    auto Found =
        llvm::find_if(Out, [&](const Step &Next) { return Passes(&Next); });
    Last = Found == Out.end() ? Last : *Found;
    return Found != Out.end();
  };
  Budget Quick = States.share(Space.isListed() ? UINT64_MAX : Near);
  std::optional<Run> Found = findShortest(Space.initial(), Expand, Quick);
  if (Quick.exhausted())
    Found =
        findGreedily(Space.initial(), Expand, Space.estimateTo(Item), States);
  if (Found) {
    Found->Steps.push_back(Last);
    Found->End = Last.Target;
  }
  return Found;
}

std::vector<std::string> wright::eventsOf(ArrayRef<Step> Steps,
                                          const LabelTable &Labels) {
  std::vector<std::string> Events;
  for (const Step &Taken : Steps)
    if (Taken.Label != Tau)
      Events.push_back(Labels[Taken.Label].str());
  return Events;
}
