// A part that is stuck stays so. So a random walk need only look now and then,
// and bisection finds the step at which it happened.

#include "Engine/Guesses.h"

#include <cmath>
#include <set>

using namespace wright;

uint64_t wright::statesToGuess(const FlatNetwork &Flat, uint64_t Work) {
  uint64_t Share = Work / std::max<size_t>(Flat.Net.Parts.size(), 1);
  return std::clamp<uint64_t>(2 * Flat.Source.size(), Share, 64 * Share);
}

DistanceTo::DistanceTo(const NetworkSpace &Space, ArrayRef<StateId> Goal)
    : Space(Space) {
  for (auto [P, S] : llvm::zip(Space.network().Parts, Goal))
    for (uint32_t &Distance :
         Distances.emplace_back(findDistances(P.Table->shape().reversed(), S)))
      Distance = std::min(Distance, 2 * P.Table->numStates());
}

uint64_t DistanceTo::operator()(StateId S) const {
  if (Space.isFinal(S))
    return UINT64_MAX;
  uint64_t Sum = 0;
  for (auto [Part, Own] : llvm::enumerate(Distances))
    Sum += Own[Space.localState(S, Part)];
  return Sum;
}

/// The parties to an event share its cost.
uint64_t wright::countFewestEvents(const FlatNetwork &Flat,
                                   const PartStates &Goals) {
  const Network &Net = Flat.Net;
  double Sum = 0;
  for (auto [Part, P] : llvm::enumerate(Net.Parts)) {
    std::set<std::pair<double, StateId>> Open{{0, P.Table->Initial}};
    llvm::BitVector Done(P.Table->numStates());
    while (!Open.empty() && !Goals[Part][Open.begin()->second]) {
      auto [Cost, S] = Open.extract(Open.begin()).value();
      if (Done[S])
        continue;
      Done.set(S);
      for (Arc A : P.Table->arcs(S)) {
        double Least = A.Label == Tau ? 0 : 1;
        for (uint32_t Sync : Flat.SyncsOf[Flat.FirstLabel[Part] + A.Label])
          Least = std::min(Least,
                           Sync < Flat.tick() && Net.isSilent(Net.Syncs[Sync])
                               ? 0
                               : 1 / double(Flat.parties(Sync).size()));
        Open.emplace(Cost + Least, A.Target);
      }
    }
    Sum += Open.empty() ? 0 : Open.begin()->first;
  }
  return uint64_t(std::ceil(Sum - 1e-3));
}

llvm::BitVector StuckGuesser::findFrozen(StateId S) const {
  const Network &Net = Flat.Net;
  llvm::BitVector Frozen(Net.Parts.size(), true),
      Reached(Flat.FirstState.back()), Offered(Flat.FirstLabel.back()),
      Possible(Offered.size());
  std::vector<uint32_t> Ready(Net.Syncs.size()), Open;
  auto Enter = [&](uint32_t State) {
    if (!Reached[State])
      Open.push_back(State);
    Reached.set(State);
  };
  auto Allow = [&](Network::Party P) {
    Frozen.reset(P.Part);
    if (!Possible[Flat.labelOf(P)])
      for (uint32_t Arc : Flat.ArcsOf[Flat.labelOf(P)])
        if (Reached[Flat.Source[Arc]])
          Enter(Flat.Target[Arc]);
    Possible.set(Flat.labelOf(P));
  };
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
    Enter(Flat.FirstState[Part] + Space.localState(S, Part));
  while (!Open.empty()) {
    const uint32_t Part = Flat.PartOfState[Open.back()],
                   Local = Open.back() - Flat.FirstState[Part];
    Open.pop_back();
    for (Arc A : Net.Parts[Part].Table->arcs(Local)) {
      uint32_t Label = Flat.labelOf({Part, A.Label});
      if (Possible[Label])
        Enter(Flat.FirstState[Part] + A.Target);
      if (Offered[Label] || A.Label == Tick)
        continue;
      Offered.set(Label);
      if (A.Label == Tau)
        Allow({Part, Tau});
      for (uint32_t Sync : Flat.SyncsOf[Label])
        if (++Ready[Sync] == Flat.parties(Sync).size())
          llvm::for_each(Flat.parties(Sync), Allow);
    }
  }
  return Frozen;
}

uint32_t StuckGuesser::findCulprit(StateId S) const {
  for (llvm::BitVector Frozen = findFrozen(S);
       uint32_t Part : Frozen.set_bits())
    if (!Content[Part][Space.localState(S, Part)])
      return Part;
  return NoIndex;
}

SmallVector<uint32_t, 2> wright::moversOf(const FlatNetwork &Flat,
                                          const Step &Taken) {
  if (Taken.Cause >= Flat.tick())
    return {Taken.Cause - Flat.tick()};
  SmallVector<uint32_t, 2> Parts;
  for (Network::Party P : Flat.parties(Taken.Cause))
    Parts.push_back(P.Part);
  return Parts;
}

std::optional<Run> StuckGuesser::walk(Budget &Work) {
  return findByWalking(
      Space, Flat, [&](StateId S) { return findCulprit(S) != NoIndex; }, Work);
}

/// A shortest run to a culprit in which only \p Parts move, if it is near.
std::optional<Run> StuckGuesser::searchAmong(const llvm::BitVector &Parts) {
  constexpr uint64_t ArcWork = 1 << 23;
  Budget States(ArcWork / (Flat.Source.size() + 1), "", "");
  auto Expand = [&](StateId S, std::vector<Step> &Out) {
    Space.successors(S, Out);
    llvm::erase_if(Out, [&](const Step &Taken) {
      return Taken.Label == Tick ||
             !llvm::all_of(moversOf(Flat, Taken),
                           [&](uint32_t P) { return Parts[P]; });
    });
    return findCulprit(S) != NoIndex;
  };
  return findShortest(Space.initial(), Expand, States);
}

/// Takes steps of another run, each to the same states of the parts that move.
std::optional<Run> StuckGuesser::replay(ArrayRef<Step> Steps) {
  Run Again{{}, Space.initial()};
  for (const Step &Old : Steps) {
    std::vector<Step> Ways;
    Space.appendSteps(Again.End, Old.Cause, Ways);
    auto Same = llvm::find_if(Ways, [&](const Step &New) {
      return llvm::all_of(moversOf(Flat, Old), [&](uint32_t Part) {
        return Space.localState(New.Target, Part) ==
               Space.localState(Old.Target, Part);
      });
    });
    assert(Same != Ways.end() && "a step lacks one of its causes");
    Again.Steps.push_back(*Same);
    Again.End = Same->Target;
  }
  return findCulprit(Again.End) != NoIndex ? std::optional(Again)
                                           : std::nullopt;
}

Run StuckGuesser::shorten(Run Found) {
  if (findCulprit(Space.initial()) != NoIndex)
    return {{}, Space.initial()};
  auto Last = llvm::partition_point(Found.Steps, [&](const Step &Taken) {
    return findCulprit(Taken.Target) == NoIndex;
  });
  assert(Last != Found.Steps.end() && "the run ends with no culprit");
  Found.End = Last->Target;
  Found.Steps.erase(Last + 1, Found.Steps.end());

  // The culprit and those that it waits for may get there by themselves.
  llvm::BitVector Frozen = findFrozen(Found.End), Involved(Frozen.size());
  std::vector<uint32_t> Open{findCulprit(Found.End)};
  Involved.set(Open.front());
  while (!Open.empty()) {
    uint32_t Part = Open.back();
    Open.pop_back();
    for (Arc A :
         Flat.Net.Parts[Part].Table->arcs(Space.localState(Found.End, Part))) {
      for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, A.Label})]) {
        for (Network::Party P :
             Sync == Flat.tick() ? std::nullopt : Flat.parties(Sync)) {
          if (!Involved[P.Part] && Frozen[P.Part])
            Open.push_back(P.Part);
          Involved.set(P.Part);
        }
      }
    }
  }
  if (std::optional<Run> Short = searchAmong(Involved))
    return *Short;

  // Otherwise they need those whose steps came before theirs.
  std::vector<Step> Causes;
  for (const Step &Taken : llvm::reverse(Found.Steps)) {
    SmallVector<uint32_t, 2> Movers = moversOf(Flat, Taken);
    if (llvm::none_of(Movers, [&](uint32_t Part) { return Involved[Part]; }))
      continue;
    Causes.push_back(Taken);
    for (uint32_t Part : Movers)
      Involved.set(Part);
  }
  if (std::optional<Run> Short = searchAmong(Involved))
    return *Short;
  std::reverse(Causes.begin(), Causes.end());
  return replay(Causes).value_or(Found);
}
