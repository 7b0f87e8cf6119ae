// A run of a piece says what it wants of the other parts. Where errands cannot
// supply that, the parts that failed join the piece.

#include "Pieces.h"

#include "Errands.h"
#include "Planner.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

Network wright::restrictTo(const Network &Net, ArrayRef<uint32_t> Parts) {
  Network Inner{{}, Net.Syncs, Net.Events, Net.Hidden};
  std::vector<uint32_t> Number(Net.Parts.size(), NoIndex);
  for (uint32_t Part : Parts) {
    Number[Part] = Inner.Parts.size();
    Inner.Parts.push_back(Net.Parts[Part]);
  }
  for (Network::Sync &S : Inner.Syncs) {
    for (Network::Party &P : S.Parties)
      P.Part = Number[P.Part];
    llvm::erase_if(S.Parties,
                   [](Network::Party P) { return P.Part == NoIndex; });
  }
  return Inner;
}

Network wright::startingAt(Network Net, ArrayRef<StateId> Locals) {
  for (auto [P, Local] : llvm::zip(Net.Parts, Locals)) {
    if (P.Table->Initial == Local)
      continue;
    auto Moved = std::make_shared<Automaton>(*P.Table);
    Moved->Initial = Local;
    P.Table = Moved;
  }
  return Net;
}

struct Pieces::Piece {
  Piece(const Network &Net, const std::vector<uint32_t> &Parts)
      : Parts(Parts), Inner(restrictTo(Net, Parts)) {}

  std::vector<uint32_t> Parts;
  Network Inner;
  Planner Search{Inner};
};

Pieces::Pieces(const Network &Net) : Net(Net), SyncsOfPart(Net.syncsByPart()) {}

Pieces::~Pieces() = default;

std::vector<uint32_t> Pieces::partsAround(const Monitor &Goal,
                                          unsigned Radius) const {
  llvm::SmallSetVector<uint32_t, 16> Parts;
  auto AddParties = [&](uint32_t Sync) {
    for (Network::Party P : Net.Syncs[Sync].Parties)
      Parts.insert(P.Part);
  };
  if (Goal.Gate) {
    auto [Part, Index, Opens] = *Goal.Gate;
    Parts.insert(Part);
    for (uint32_t Sync : SyncsOfPart[Part])
      for (Network::Party P : Net.Syncs[Sync].Parties)
        if (P.Part == Part &&
            P.Label == Net.Parts[Part].Table->Arcs[Index].Label)
          AddParties(Sync);
  }
  for (ArrayRef<Arc> Arcs : Goal.States)
    for (const Arc &A : Arcs)
      if (A.Target != NoIndex && A.Label < Net.Syncs.size())
        AddParties(A.Label);
  for (size_t Done = 0; Radius-- > 0 && Done < Parts.size();)
    for (size_t End = Parts.size(); Done < End; ++Done)
      llvm::for_each(SyncsOfPart[Parts[Done]], AddParties);
  return {Parts.begin(), Parts.end()};
}

GoalSearch::Answer Pieces::search(const std::vector<uint32_t> &Parts,
                                  Monitor Goal, uint64_t StateLimit,
                                  uint64_t MostListed, bool NeedsRun) {
  using Answer = GoalSearch::Answer;
  constexpr size_t MostPieces = 16;
  auto Known = llvm::find_if(Last, [&](auto &P) { return P->Parts == Parts; });
  if (Known == Last.end()) {
    if (Last.size() == MostPieces)
      Last.erase(Last.begin());
    Known = Last.insert(Last.end(), std::make_unique<Piece>(Net, Parts));
    Work += Net.Syncs.size();
  }
  Planner &Own = (*Known)->Search;
  const uint64_t Before = Own.work();
  if (Goal.Gate)
    Goal.Gate->Part = llvm::lower_bound(Parts, Goal.Gate->Part) - Parts.begin();
  // Most pieces have a run that a plan finds, and the others few states.
  Answer Result{Answer::Unknown};
  if (NeedsRun)
    Result = Own.search(Goal, StateLimit, Planner::Dash);
  if (Result.Kind == Answer::Unknown) {
    Result = Own.search(Goal, MostListed, Planner::Blind);
    if (Result.Kind == Answer::Unknown ||
        (Result.Kind == Answer::Found && NeedsRun))
      Result = Own.search(Goal, StateLimit);
  }
  Work += Own.work() - Before;
  return Result;
}

GoalSearch::Answer Pieces::refine(const Monitor &Goal, Errands &Outside,
                                  unsigned Rounds, uint64_t StateLimit,
                                  uint64_t MostListed) {
  using Answer = GoalSearch::Answer;
  std::vector<uint32_t> Parts = partsAround(Goal, 0);
  llvm::sort(Parts);
  for (; Rounds > 0 && !Parts.empty() && Parts.size() < Net.Parts.size();
       --Rounds) {
    const Answer Inner =
        search(Parts, Goal, StateLimit, MostListed, /*NeedsRun=*/true);
    if (Inner.Kind != Answer::Found)
      return {Inner.Kind, {}, std::move(Parts)};
    Answer Whole = Outside.supply(Parts, Inner);
    // A step outside the piece may be one at which the monitor gives up.
    if (Whole.Kind == Answer::Found)
      return Goal.Gate || !Goal.findMatch(Whole.Run).empty()
                 ? Whole
                 : Answer{Answer::Unknown};
    llvm::append_range(Parts, Whole.Parts);
    llvm::sort(Parts);
  }
  return {Answer::Unknown};
}
