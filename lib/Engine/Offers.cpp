// Offers cost the steps of a node's states, and comparing two their sizes.

#include "Engine/Offers.h"

using namespace wright;

void Offers::normalize() {
  sortUnique(Possible);
  llvm::for_each(Acceptances, sortUnique<Set>);
  if (Acceptances.size() < 2)
    return;
  std::sort(Acceptances.begin(), Acceptances.end(),
            [](const Set &A, const Set &B) {
              return A.size() != B.size() ? A.size() < B.size() : A < B;
            });
  Acceptances.erase(llvm::unique(Acceptances), Acceptances.end());
  SmallVector<Set, 1> Least;
  size_t Smaller = 0;
  for (Set &Next : Acceptances) {
    while (Smaller < Least.size() && Least[Smaller].size() < Next.size())
      ++Smaller;
    if (llvm::none_of(ArrayRef(Least).take_front(Smaller),
                      [&](const Set &Kept) {
                        return std::includes(Next.begin(), Next.end(),
                                             Kept.begin(), Kept.end());
                      }))
      Least.push_back(std::move(Next));
  }
  Acceptances = std::move(Least);
}

void Offers::encode(std::vector<uint32_t> &Out) const {
  Out.push_back(MayDiverge + 2 * MayEnd);
  llvm::append_range(Out, Possible);
  for (const Set &Accepted : Acceptances) {
    Out.push_back(NoIndex);
    llvm::append_range(Out, Accepted);
  }
}

Offers OfferedSubsets::offers(uint32_t Node) {
  Offers Result;
  bool HasTau = false;
  for (StateId S : states(Node)) {
    size_t Before = Result.Possible.size();
    Source.successors(S, Steps);
    for (const Step &Next : Steps)
      if (Next.Label != Tau)
        Result.Possible.push_back(Next.Label);
    if (Result.Possible.size() - Before == Steps.size())
      Result.Acceptances.emplace_back(
          ArrayRef(Result.Possible).drop_front(Before));
    else
      HasTau = true;
    Result.MayEnd |= Source.isFinal(S);
  }
  if (HasTau) {
    Walk.start(states(Node));
    Walk.settle();
    std::vector<Digraph::Edge> Edges;
    for (const Ways::Link &L : Walk.links())
      Edges.emplace_back(L.From, L.To);
    Result.MayDiverge = hasCycle(Walk.nodes().size(), Edges);
  }
  Result.normalize();
  return Result;
}

std::string
wright::describeDifference(const Offers &Old, const Offers &New,
                           function_ref<StringRef(uint32_t)> NameOf) {
  auto Only = [](bool IsNew, StringRef What) {
    return fmt::format("only the {} version {}", IsNew ? "new" : "old", What);
  };
  for (bool IsNew : {true, false})
    for (uint32_t Event : (IsNew ? New : Old).Possible)
      if (!llvm::binary_search((IsNew ? Old : New).Possible, Event))
        return Only(IsNew, fmt::format("can do '{}'", NameOf(Event)));
  if (Old.MayDiverge != New.MayDiverge)
    return Only(New.MayDiverge, "can take internal steps forever");
  if (Old.MayEnd != New.MayEnd)
    return Only(New.MayEnd, "is in a final state");
  for (bool IsNew : {true, false}) {
    for (const Offers::Set &Own : (IsNew ? New : Old).Acceptances) {
      std::vector<std::string> Refused;
      // One event from each of the other's acceptances, which it cannot all
      // refuse.
      auto Escapes = [&](const Offers::Set &Other) {
        const uint32_t *Event = llvm::find_if(
            Other, [&](uint32_t E) { return !llvm::binary_search(Own, E); });
        if (Event == Other.end())
          return false;
        if (std::string Name = fmt::format("'{}'", NameOf(*Event));
            !llvm::is_contained(Refused, Name))
          Refused.push_back(Name);
        return true;
      };
      if (llvm::all_of((IsNew ? Old : New).Acceptances, Escapes))
        return Only(IsNew, Refused.empty()
                               ? "can settle"
                               : "can refuse " + listed(Refused, "and"));
    }
  }
  return "";
}
