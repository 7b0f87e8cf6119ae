// Breadth-first and greedy best-first search. Each is linear in the states that
// it meets, the second with a logarithmic factor.

#include "Engine/Search.h"

#include "llvm/ADT/DenseSet.h"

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

  /// Pages keep a small search in a large space cheap.
  Entry &operator[](StateId S) {
    if (S / PageSize >= Pages.size())
      Pages.resize(S / PageSize + 1);
    std::unique_ptr<Entry[]> &Page = Pages[S / PageSize];
    if (!Page)
      Page = std::make_unique<Entry[]>(PageSize);
    return Page[S % PageSize];
  }

  Run runTo(StateId End) {
    Run Found{{}, End};
    for (StateId S = End; (*this)[S].From != NoIndex; S = (*this)[S].From)
      Found.Steps.push_back({(*this)[S].Label, S, (*this)[S].Cause});
    std::reverse(Found.Steps.begin(), Found.Steps.end());
    return Found;
  }

private:
  static constexpr uint32_t PageSize = 256;
  std::vector<std::unique_ptr<Entry[]>> Pages;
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

std::optional<Run> wright::findAnyItem(MachineSpace &Space, StateId From,
                                       function_ref<bool(uint32_t)> IsWanted,
                                       Budget &States, ItemSearch How) {
  SmallVector<uint32_t> Items;
  llvm::DenseSet<uint32_t> Expanded;
  Step Last{};
  auto Expand = [&](StateId S, std::vector<Step> &Out) {
    Out.clear();
    if (Space.hasData() && !How.HeedsAllValues &&
        !Expanded.insert(Space.essenceOf(S)).second)
      return false;
    if (std::optional<Step> Own = How.Aside ? How.Aside(S) : std::nullopt) {
      Last = *Own;
      return true;
    }
    Space.successors(S, Out);
    auto IsPlain = [&](const Step &Next) {
      return !Space.detailOf(Next).IsAmbiguous;
    };
    if (Space.hasData() && !llvm::all_of(Out, IsPlain))
      std::stable_partition(Out.begin(), Out.end(), IsPlain);
    return llvm::any_of(Out, [&](const Step &Next) {
      Items.clear();
      Space.appendItems(&(Last = Next), Items);
      return llvm::any_of(Items, IsWanted);
    });
  };
  std::optional<Run> Found = How.Rank
                                 ? findGreedily(From, Expand, How.Rank, States)
                                 : findShortest(From, Expand, States);
  if (Found) {
    Found->Steps.push_back(Last);
    Found->End = Last.Target;
  }
  return Found;
}

std::optional<Run> wright::findItem(MachineSpace &Space, uint32_t Item,
                                    Budget &States) {
  constexpr uint64_t Near = 300;
  SmallVector<uint32_t> Items;
  Space.appendItems(nullptr, Items);
  if (llvm::is_contained(Items, Item))
    return Run{{}, Space.initial()};
  auto IsWanted = [&](uint32_t Passed) { return Passed == Item; };
  Budget Quick = States.share(Space.isListed() ? UINT64_MAX : Near);
  std::optional<Run> Found =
      findAnyItem(Space, Space.initial(), IsWanted, Quick);
  return Quick.exhausted() ? findAnyItem(Space, Space.initial(), IsWanted,
                                         States, {Space.estimateTo(Item)})
                           : Found;
}

std::vector<std::string> wright::eventsOf(ArrayRef<Step> Steps,
                                          const LabelTable &Labels) {
  std::vector<std::string> Events;
  for (const Step &Taken : Steps)
    if (Taken.Label != Tau)
      Events.push_back(Labels[Taken.Label].str());
  return Events;
}
