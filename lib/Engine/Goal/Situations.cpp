// Each function costs what its step or its run does.

#include "Situations.h"

using namespace wright;

bool Situations::takesArc(StateId From, const Step &Taken, uint32_t Arc) const {
  uint32_t Part = Flat.PartOfState[Flat.Source[Arc]];
  if (Taken.Cause == NoIndex || flatState(From, Part) != Flat.Source[Arc] ||
      flatState(Taken.Target, Part) != Flat.Target[Arc])
    return false;
  if (Taken.Cause >= Flat.tick())
    return Taken.Cause == Space.tauCause(Part) && Flat.own(Arc).Label == Tau;
  return llvm::any_of(Flat.parties(Taken.Cause), [&](Network::Party P) {
    return Flat.labelOf(P) == Flat.Label[Arc];
  });
}

void Situations::forEachAfter(const Monitor &Goal, Situation From,
                              const Step &Taken,
                              function_ref<void(Situation)> Visit) const {
  const uint32_t Sync = syncOf(Taken);
  ArrayRef<Arc> Moves = Goal.arcs(From.At, Sync);
  if (opensGate(Goal, From, Taken))
    Visit({Taken.Target, Goal.Gate->Opens, Sync});
  if (Moves.empty())
    Visit({Taken.Target, From.At, Sync});
  for (const Arc &Move : llvm::reverse(Moves))
    if (Move.Target != NoIndex)
      Visit({Taken.Target, Move.Target, Sync});
}

GoalSearch::Answer Situations::keepNeeded(ArrayRef<Situation> Way) const {
  GoalSearch::Answer Result{GoalSearch::Answer::Found};
  if (!Space.isFinal(Way.back().State))
    for (const Network::Part &P : Flat.Net.Parts)
      Result.End.push_back(P.Table->Initial);
  // A step is of use if the monitor moves on it, or a party of it takes a later
  // one that is.
  llvm::BitVector Busy(Flat.Net.Parts.size());
  auto IsBusy = [&](Network::Party P) { return Busy.test(P.Part); };
  for (size_t I = Way.size() - 1; I > 0; --I) {
    const auto [State, At, Sync] = Way[I];
    if (Sync == NoIndex ||
        (At == Way[I - 1].At && llvm::none_of(Flat.parties(Sync), IsBusy)))
      continue;
    Result.Run.push_back(Sync);
    for (Network::Party P : Flat.parties(Sync)) {
      if (!Busy[P.Part] && !Result.End.empty())
        Result.End[P.Part] = Space.localState(State, P.Part);
      Busy.set(P.Part);
    }
  }
  std::reverse(Result.Run.begin(), Result.Run.end());
  return Result;
}
