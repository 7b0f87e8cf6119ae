// Widens the search for a goal, and the part of the network in which it looks
// for a proof, in turn. Each round may cost eight times the one before.

#include "Planner.h"

#include "Engine/Minimize.h"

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

GoalSearch::GoalSearch(const Network &Net)
    : Net(Net), SyncsOfPart(Net.syncsByPart()), Whole(std::make_unique<Planner>(Net)) {}

GoalSearch::~GoalSearch() = default;

/// The parties of what the goal waits for, and those within \p Radius of them.
std::vector<uint32_t> GoalSearch::partsAround(const Monitor &Goal,
                                              unsigned Radius) const {
  llvm::SetVector<uint32_t> Parts;
  auto AddParties = [&](uint32_t Sync) {
    for (Network::Party P : Net.Syncs[Sync].Parties)
      Parts.insert(P.Part);
  };
  for (const std::vector<Arc> &Arcs : Goal.States)
    for (const Arc &A : Arcs)
      if (A.Target != NoIndex && A.Label < Net.Syncs.size())
        AddParties(A.Label);
  for (size_t Done = 0; Radius-- > 0 && Done < Parts.size();)
    for (size_t End = Parts.size(); Done < End; ++Done)
      llvm::for_each(SyncsOfPart[Parts[Done]], AddParties);
  std::vector<uint32_t> Sorted(Parts.begin(), Parts.end());
  llvm::sort(Sorted);
  return Sorted;
}

/// Makes the monitor a part, hides all but its match, and minimises.
static bool isRuledOutByReduction(Network Net, const Monitor &Goal,
                                  uint64_t StateLimit) {
  auto Table = std::make_shared<Automaton>();
  uint32_t Part = Net.Parts.size(), TickSync = Net.Syncs.size();
  std::vector<std::pair<uint32_t, LabelId>> Watched{{TickSync, Tick}};
  for (const std::vector<Arc> &Arcs : Goal.States) {
    for (const Arc &A : Arcs) {
      uint32_t Known = Table->Labels.size();
      if (A.Label != TickSync &&
          Table->Labels.intern(std::to_string(A.Label)) == Known) {
        Watched.emplace_back(A.Label, Known);
        Net.Syncs[A.Label].Parties.push_back({Part, Known});
      }
    }
  }
  LabelId Match = Table->Labels.intern("match");
  for (StateId S = 0; S < Goal.States.size(); ++S) {
    for (auto [Sync, Label] : Watched) {
      ArrayRef<Arc> Moves = Goal.arcs(S, Sync);
      if (Moves.empty() && Label != Tick && S != Monitor::Matched)
        Table->Arcs.push_back({Label, S});
      for (const Arc &Move : Moves)
        if (Move.Target != NoIndex)
          Table->Arcs.push_back({Label, Move.Target});
    }
    if (S == Monitor::Matched)
      Table->Arcs.push_back({Match, S});
    Table->endState();
  }
  Net.Parts.push_back({"", Table});
  Net.Hidden.set(FirstEvent, Net.Hidden.size());
  Net.Syncs.push_back({Net.Events.append("(match)"), {{Part, Match}}});
  Net.Hidden.push_back(false);
  Exploration Reduced = minimize(Net, Equivalence::Branching, {StateLimit});
  return Reduced.Graph && Reduced.Graph->numArcs() == 0;
}

GoalSearch::Answer GoalSearch::findShortest(const Monitor &Goal,
                                            uint64_t StateLimit) {
  Answer Result = Whole->search(Goal, StateLimit, true);
  return Result.Kind == Answer::Unknown ? Whole->search(Goal, StateLimit)
                                        : Result;
}

GoalSearch::Answer GoalSearch::find(const Monitor &Goal, uint64_t StateLimit) {
  // Even a straight run may need a few states for each part.
  uint64_t Allowance = 200 + 8 * Net.Parts.size();
  for (unsigned MaxRadius = 2;; Allowance *= 8, MaxRadius *= 4) {
    Allowance = std::min(Allowance, StateLimit);
    Answer Result = Whole->search(Goal, Allowance);
    if (Result.Kind == Answer::Found)
      return Result;
    // Fewer parts make a better reason, even where the proof is known.
    size_t Tried = 0;
    for (unsigned Radius = 0; Radius <= MaxRadius;
         Radius = std::max(1U, 2 * Radius)) {
      std::vector<uint32_t> Parts = partsAround(Goal, Radius);
      if (Parts.size() == std::exchange(Tried, Parts.size()) ||
          Parts.size() == Net.Parts.size())
        break;
      Network Inner = restrictTo(Net, Parts);
      if (Planner(Inner).search(Goal, Allowance).Kind == Answer::Impossible)
        return {Answer::Impossible, {}, std::move(Parts)};
    }
    if (Result.Kind == Answer::Impossible ||
        isRuledOutByReduction(Net, Goal, Allowance))
      return {Answer::Impossible};
    if (Allowance == StateLimit)
      return Result;
  }
}
