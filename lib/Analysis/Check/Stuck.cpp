// Parts that can never move again, though others may: which states count, and
// the islands of a network, each of which is searched alone.

#include "StuckSearch.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace wright;

/// For each part, the states in which it is not stuck even if it stays there:
/// it offers TICK, or it only waits for its branches, which answer for it.
static std::vector<llvm::BitVector> findContent(const Network &Net) {
  std::vector<llvm::BitVector> Content, Starts, Forks;
  for (const Network::Part &P : Net.Parts) {
    const Automaton &Table = *P.Table;
    Content.emplace_back(Table.numStates());
    Starts.emplace_back(Table.Labels.size());
    Forks.emplace_back(Table.Labels.size());
    for (StateId S = 0; S < Table.numStates(); ++S)
      Content.back()[S] = Table.offers(S, Tick);
    if (P.Parent == NoIndex)
      continue;
    // Only a branch that is idle stands nowhere in the text.
    if (Table.stateLoc(Table.Initial))
      Content[P.Parent].set(Net.Parts[P.Parent].Table->Initial);
    for (auto [A, Info] : llvm::zip(Table.Arcs, Table.ArcInfos))
      if (Info.Link >= Branching::Start && Table.stateLoc(A.Target))
        Starts.back().set(A.Label);
  }
  for (const Network::Sync &S : Net.Syncs)
    for (auto [Branch, Label] : S.Parties)
      if (Starts[Branch][Label])
        for (Network::Party Holder : S.Parties)
          if (Holder.Part == Net.Parts[Branch].Parent)
            Forks[Holder.Part].set(Holder.Label);
  for (auto [Part, P] : llvm::enumerate(Net.Parts))
    for (const Arc &A : P.Table->Arcs)
      if (Forks[Part][A.Label])
        Content[Part].set(A.Target);
  return Content;
}

Finding wright::checkStuck(const Network &Net, const CheckSettings &Settings,
                           std::optional<Verdict> Deadlock) {
  llvm::IntEqClasses IslandOf(Net.Parts.size());
  for (const Network::Sync &S : Net.Syncs)
    for (Network::Party P : S.Parties)
      IslandOf.join(S.Parties[0].Part, P.Part);
  IslandOf.compress();
  std::vector<Island> Islands(IslandOf.getNumClasses());
  std::vector<uint32_t> Place;
  std::vector<llvm::BitVector> Contents = findContent(Net);
  for (auto [Part, Content] : llvm::enumerate(Contents)) {
    Island &Own = Islands[IslandOf[Part]];
    Place.push_back(Own.Net.Parts.size());
    Own.Net.Parts.push_back(Net.Parts[Part]);
    uint32_t &Parent = Own.Net.Parts.back().Parent;
    Parent = Parent != NoIndex && IslandOf[Parent] == IslandOf[Part]
                 ? Place[Parent]
                 : NoIndex;
    Own.Content.push_back(Content);
  }
  for (Network::Sync S : Net.Syncs) {
    Network &Own = Islands[IslandOf[S.Parties[0].Part]].Net;
    S.Event = Own.Events.intern(Net.Events[Net.visibleLabel(S)]);
    for (Network::Party &P : S.Parties)
      P.Part = Place[P.Part];
    Own.Syncs.push_back(std::move(S));
  }
  Finding Worst;
  for (Island &Own : Islands) {
    Own.Net.Hidden.resize(Own.Net.Events.size());
    auto MayDeadlock = [&] {
      return (Deadlock && Islands.size() == 1
                  ? *Deadlock
                  : checkDeadlock(Own.Net, Settings).Outcome) != Verdict::Pass;
    };
    Worst.keepWorse(StuckSearch(Own, Settings).run(true, MayDeadlock));
  }
  return Worst;
}

Finding wright::checkLastPartStuck(const Network &Net,
                                   const CheckSettings &Settings) {
  Island All{Net, findContent(Net)};
  for (llvm::BitVector &Content : llvm::drop_end(All.Content))
    Content.set();
  return StuckSearch(All, Settings).run(false, [] { return true; });
}
