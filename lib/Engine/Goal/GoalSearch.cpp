// Widens the search for a goal, and the part of the network in which it looks
// for a proof, in turn. Each round may cost eight times the one before.

#include "Errands.h"
#include "Focus.h"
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

struct GoalSearch::Piece {
  Piece(const Network &Net, const std::vector<uint32_t> &Parts)
      : Parts(Parts), Inner(restrictTo(Net, Parts)) {}

  std::vector<uint32_t> Parts;
  Network Inner;
  Planner Search{Inner};
};

GoalSearch::GoalSearch(const Network &Net, const llvm::BitVector *Disliked)
    : Net(Net), SyncsOfPart(Net.syncsByPart()),
      Whole(std::make_unique<Planner>(Net)), Disliked(Disliked) {}

GoalSearch::~GoalSearch() = default;

uint64_t GoalSearch::work() const {
  return Whole->work() + (Direct ? Direct->Work : 0);
}

/// The parties of what the goal waits for, in its order, and then those within
/// \p Radius of them.
std::vector<uint32_t> GoalSearch::partsAround(const Monitor &Goal,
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

/// Gives the arc of the gate a twin with Syncs of its own, for \p Goal to watch
/// instead.
static void replaceGate(Network &Net, Monitor &Goal) {
  auto [Part, Index, Opens] = *std::exchange(Goal.Gate, std::nullopt);
  const Automaton &Table = *Net.Parts[Part].Table;
  const Arc Taken = Table.Arcs[Index];
  const LabelId Twin = Table.Labels.size();
  const StateId From = Table.sourceOf(Index);
  auto Wider = std::make_shared<Automaton>(
      Table.extended([&](StateId S, std::vector<Arc> &Arcs) {
        if (S == From)
          Arcs.push_back({Twin, Taken.Target});
      }));
  Wider->Labels.append("");
  Net.Parts[Part].Table = Wider;
  const uint32_t Known = Net.Syncs.size();
  if (Taken.Label == Tau)
    Net.Syncs.push_back({Tau, {{Part, Twin}}});
  for (uint32_t Sync = 0; Sync < Known; ++Sync)
    for (size_t I = 0; I < Net.Syncs[Sync].Parties.size(); ++I)
      if (Network::Party P = Net.Syncs[Sync].Parties[I];
          P.Part == Part && P.Label == Taken.Label) {
        Network::Sync Copy = Net.Syncs[Sync];
        Copy.Parties[I].Label = Twin;
        Net.Syncs.push_back(std::move(Copy));
      }
  for (auto &Arcs : Goal.States)
    for (Arc &A : Arcs)
      A.Label = A.Label == Known ? Net.Syncs.size() : A.Label;
  for (uint32_t Sync = Known; Sync < Net.Syncs.size(); ++Sync)
    Goal.add(Monitor::Start, Sync, Opens);
  // From then on, the arc itself serves.
  for (StateId S = Monitor::Matched + 1; S < Goal.States.size(); ++S)
    for (uint32_t Sync = Known; Sync < Net.Syncs.size(); ++Sync)
      Goal.add(S, Sync, NoIndex);
  Goal.finish();
}

/// Makes the monitor a part, hides all but its match, and minimises.
static bool isRuledOutByReduction(Network Net, Monitor Goal,
                                  uint64_t StateLimit) {
  if (Goal.Gate)
    replaceGate(Net, Goal);
  auto Table = std::make_shared<Automaton>();
  uint32_t Part = Net.Parts.size(), TickSync = Net.Syncs.size();
  std::vector<std::pair<uint32_t, LabelId>> Watched{{TickSync, Tick}};
  for (StateId S = 0; S < Goal.States.size(); ++S) {
    Goal.forEachWatched(S, [&](uint32_t Sync) {
      uint32_t Known = Table->Labels.size();
      if (Sync != TickSync &&
          Table->Labels.intern(std::to_string(Sync)) == Known) {
        Watched.emplace_back(Sync, Known);
        Net.Syncs[Sync].Parties.push_back({Part, Known});
      }
    });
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
  // Each state costs an estimate over all the parts, and the more parts there
  // are, the less likely is the search to end.
  constexpr uint64_t UsualParts = 8;
  const uint64_t Parts = std::max<uint64_t>(Net.Parts.size(), UsualParts);
  Answer Result =
      Whole->search(Goal, StateLimit * UsualParts / Parts * UsualParts / Parts,
                    Planner::Shortest);
  if (Result.Kind == Answer::Unknown)
    Result = dash(Goal, nullptr, StateLimit, false);
  return Result.Kind == Answer::Unknown ? Whole->search(Goal, StateLimit)
                                        : Result;
}

GoalSearch::Answer GoalSearch::dash(const Monitor &Goal,
                                    const llvm::BitVector *Avoided,
                                    uint64_t StateLimit, bool IsPlanned) {
  if (!Direct)
    Direct = std::make_unique<Errands>(Whole->flat(), Disliked);
  // The longer the pattern, the likelier that a plan does not fit together.
  constexpr size_t MostPlainStates = 4;
  const bool IsFocusFirst = Goal.States.size() > MostPlainStates;
  for (bool IsFocused : {IsFocusFirst, !IsFocusFirst}) {
    llvm::BitVector Narrow;
    if (IsFocused) {
      Narrow = Direct->dead();
      if (Avoided)
        Narrow |= *Avoided;
      if (!Focus(Whole->flat(), Goal).narrow(partsAround(Goal, 0), Narrow))
        return {Answer::Impossible};
    }
    const llvm::BitVector *Arcs = IsFocused ? &Narrow : Avoided;
    Answer Result = IsPlanned
                        ? Whole->search(Goal, StateLimit, Planner::Dash, Arcs)
                        : Direct->run(Goal, Arcs);

    // A run passes one more state than it has steps.
    if ((Result.Kind == Answer::Found && Result.Run.size() < StateLimit) ||
        (Result.Kind == Answer::Impossible && !IsFocused))
      return Result;
  }
  return {Answer::Unknown};
}

GoalSearch::Answer GoalSearch::findAvoiding(const Monitor &Goal,
                                            const llvm::BitVector &Avoided,
                                            uint64_t StateLimit) {
  constexpr uint64_t BriefStates = 100;
  Answer Result = dash(Goal, &Avoided, StateLimit, false);
  if (Result.Kind == Answer::Unknown)
    Result = dash(Goal, &Avoided, StateLimit, true);
  return Result.Kind == Answer::Unknown
             ? Whole->search(Goal, std::min(BriefStates, StateLimit),
                             Planner::Guided, &Avoided)
             : Result;
}

bool GoalSearch::isRuledOutBy(const std::vector<uint32_t> &Parts, Monitor Goal,
                              uint64_t StateLimit) {
  constexpr size_t MostPieces = 8;
  auto Known =
      llvm::find_if(Pieces, [&](auto &P) { return P->Parts == Parts; });
  if (Known == Pieces.end()) {
    if (Pieces.size() == MostPieces)
      Pieces.erase(Pieces.begin());
    Known = Pieces.insert(Pieces.end(), std::make_unique<Piece>(Net, Parts));
    PieceWork += Net.Syncs.size();
  }
  const uint64_t Before = (*Known)->Search.work();
  if (Goal.Gate)
    Goal.Gate->Part = llvm::lower_bound(Parts, Goal.Gate->Part) - Parts.begin();
  Answer::Form Kind =
      (*Known)->Search.search(Goal, StateLimit, Planner::Blind).Kind;
  if (Kind == Answer::Unknown)
    Kind = (*Known)->Search.search(Goal, StateLimit).Kind;
  PieceWork += (*Known)->Search.work() - Before;
  return Kind == Answer::Impossible;
}

GoalSearch::Answer GoalSearch::find(const Monitor &Goal, uint64_t StateLimit,
                                    bool IsBrief) {
  constexpr uint64_t MostForReasons = 2'000'000;
  Answer Result = dash(Goal, nullptr, StateLimit, false);
  if (Result.Kind == Answer::Found ||
      (Result.Kind == Answer::Impossible && ForReasons > MostForReasons))
    return Result;
  bool HasPlanned = false;
  auto FollowPlans = [&] {
    if (Result.Kind == Answer::Unknown && !std::exchange(HasPlanned, true))
      Result = dash(Goal, nullptr, StateLimit, true);
    if (Result.Kind == Answer::Found)
      LastEnd = ByPlan;
    return Result.Kind == Answer::Found;
  };
  const auto Before = std::exchange(LastEnd, ByProof);
  if (Before != ByProof && FollowPlans())
    return Result;
  if (Before == BySearch && Result.Kind == Answer::Unknown)
    Result = Whole->search(Goal, std::min(firstAllowance(), StateLimit));
  // A proof may take a few states for each state of a part.
  uint64_t Allowance = firstAllowance(),
           ForProofs = Allowance + 2 * Whole->flat().FirstState.back();
  for (unsigned MaxRadius = 1; Result.Kind != Answer::Found;
       Allowance *= 8, ForProofs *= 8, MaxRadius *= 4) {
    Allowance = std::min(Allowance, StateLimit);
    ForProofs = std::min(ForProofs, StateLimit);
    // Fewer parts make a better reason, even where the proof is known.
    size_t Tried = 0;
    for (unsigned Radius = 0; Radius <= MaxRadius;
         Radius = std::max(1U, 2 * Radius)) {
      std::vector<uint32_t> Parts = partsAround(Goal, Radius);
      llvm::sort(Parts);
      if (Parts.size() == std::exchange(Tried, Parts.size()) ||
          Parts.size() == Net.Parts.size())
        break;
      const uint64_t Spent = PieceWork;
      const bool IsRuledOut = isRuledOutBy(Parts, Goal, ForProofs);
      ForReasons += Result.Kind == Answer::Impossible ? PieceWork - Spent : 0;
      if (IsRuledOut)
        return {Answer::Impossible, {}, std::move(Parts)};
    }
    if (FollowPlans())
      return Result;
    // To list a few states costs far less than to estimate each.
    if (Result.Kind == Answer::Unknown &&
        Whole->search(Goal, Allowance, Planner::Blind).Kind ==
            Answer::Impossible)
      return {Answer::Impossible};
    if (Result.Kind == Answer::Unknown)
      Result = Whole->search(Goal, Allowance);
    if (Result.Kind == Answer::Unknown &&
        isRuledOutByReduction(Net, Goal, Allowance))
      return {Answer::Impossible};
    if (Result.Kind == Answer::Impossible || Allowance == StateLimit || IsBrief)
      break;
  }
  if (Result.Kind == Answer::Found)
    LastEnd = BySearch;
  return Result;
}
