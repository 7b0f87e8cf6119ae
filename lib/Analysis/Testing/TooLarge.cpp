// A lower bound on the states of a network, without listing them.
//
// From a reachable state, let disjoint groups of parts each move by themselves.
// No group sees another, so every combination of what they reach is reachable.
// The states are taken from a seeded random walk.

#include "Analysis/Testing/Derive.h"
#include "wright/Engine/Explore.h"

#include "llvm/ADT/SetVector.h"

#include <cmath>
#include <random>

using namespace wright;

/// The decimal logarithm of such a product, with groups of \p Size parts.
static double countAround(NetworkSpace &Space, const Digraph &SyncsOf,
                          StateId From, size_t Size, Budget &Work) {
  constexpr size_t MostStates = 200;
  const Network &Net = Space.network();
  std::vector<uint32_t> GroupOf(Net.Parts.size(), NoIndex);
  std::vector<Step> Steps;
  double Digits = 0;
  for (uint32_t Seed = 0; Seed < Net.Parts.size(); ++Seed) {
    if (GroupOf[Seed] != NoIndex)
      continue;
    GroupOf[Seed] = Seed;
    SmallVector<uint32_t> Group{Seed};
    llvm::SmallSetVector<StateId, 16> Seen;
    Seen.insert(From);
    auto IsOutside = [&](Network::Party P) { return GroupOf[P.Part] != Seed; };
    auto IsTaken = [&](Network::Party P) {
      return IsOutside(P) && GroupOf[P.Part] != NoIndex;
    };
    // A part joins the group when it first can take a step with it.
    for (size_t I = 0; I < Seen.size() && Seen.size() < MostStates; ++I) {
      for (size_t Member = 0;
           Member < Group.size() && Work.spend(SyncsOf[Group[Member]].size());
           ++Member) {
        Steps.clear();
        Space.appendSteps(Seen[I], Space.tauCause(Group[Member]), Steps);
        for (uint32_t Sync : SyncsOf[Group[Member]]) {
          ArrayRef<Network::Party> Parties = Net.Syncs[Sync].Parties;
          const size_t Before = Steps.size();
          if (Group.size() + llvm::count_if(Parties, IsOutside) <= Size &&
              llvm::none_of(Parties, IsTaken))
            Space.appendSteps(Seen[I], Sync, Steps);
          for (Network::Party P :
               Parties.take_front(Steps.size() > Before ? Parties.size() : 0))
            if (std::exchange(GroupOf[P.Part], Seed) != Seed)
              Group.push_back(P.Part);
        }
        for (const Step &Taken : Steps)
          Seen.insert(Taken.Target);
      }
    }
    // One that could not move is free to join another.
    if (Seen.size() == 1)
      for (uint32_t Part : Group)
        GroupOf[Part] = NoIndex;
    Digits += std::log10(Seen.size());
  }
  return Digits;
}

static bool hasMoreStates(const Network &Net, uint64_t Limit) {
  constexpr unsigned Samples = 24;

  const Digraph SyncsOf = Net.syncsByPart();
  NetworkSpace Space(Net);
  std::minstd_rand Random;
  std::vector<Step> Steps;
  StateId At = Space.initial();
  Budget Work(500'000 + 2000 * Net.Parts.size(), "", "");
  for (unsigned Sample = 0; Sample < Samples && !Work.exhausted(); ++Sample) {
    for (size_t Size : {2, 4, 8, 16})
      if (countAround(Space, SyncsOf, At, Size, Work) >
          std::log10(Limit) + 1e-9)
        return true;
    // The walk lets no part choose to end.
    for (size_t I = 0; I < 1 + Net.Parts.size() / 4; ++I) {
      Space.successors(At, Steps);
      llvm::erase_if(Steps, [&](const Step &Next) {
        if (Next.Cause < Net.Syncs.size())
          return false;
        uint32_t Part = Next.Cause - Net.Syncs.size();
        return Next.Label == Tick ||
               llvm::all_of(Net.Parts[Part].Table->arcs(
                                Space.localState(Next.Target, Part)),
                            [](Arc A) { return A.Label == Tick; });
      });
      At = Steps.empty() ? Space.initial()
                         : Steps[Random() % Steps.size()].Target;
    }
  }
  return false;
}

const Automaton *wright::listForTours(Lts &Model, Session &S) {
  constexpr uint64_t FewStates = 10'000, MostToured = 2'000'000;
  if (Model.Graph || !Model.Net)
    return explicitGraph(Model, S);
  const uint64_t Limit = Model.HasLimit ? Model.StateLimit : MostToured;
  Exploration Found = explore(*Model.Net, {std::min(Limit, FewStates)});
  if (!Found.Graph && !hasMoreStates(*Model.Net, Limit))
    Found = explore(*Model.Net, {Limit, S.Threads});
  if (Found.Result == Exploration::MemoryLimit)
    reportLimit(Model, Found.Result, S.Diags);
  else if (!Found.Graph)
    S.Diags
        .report(
            Severity::Limit, Model.loc(),
            fmt::format("'{}' is too large for atc to list, since it passes {}",
                        Model.name(),
                        Budget(Limit, "states", "lts<limit=N>").explain()))
        .note({}, "use cover, which needs no list of the states");
  Model.Graph = Found.Graph;
  return Model.Graph.get();
}
