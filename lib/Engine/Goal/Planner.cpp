// Best-first search over stubborn sets. Each set holds a party of each event
// that the monitor waits for, now or just after one of its steps, so moving a
// step to the front does not change what the monitor sees.

#include "Planner.h"

#include "wright/Support/Machine.h"

#include "llvm/ADT/DenseMap.h"

#include <queue>

using namespace wright;

/// To make a state costs about as many steps of an estimate.
static constexpr uint64_t WorkPerVisit = 8;

Planner::Planner(const Network &Net)
    : Flat(Net), Distance(Flat), Needed(Flat) {}

void Planner::stubbornSteps(StateId S, const Monitor &Goal, StateId At,
                            std::vector<Step> &Out) {
  Needed.begin(*Space, S);
  if (Goal.Gate)
    Needed.add(Goal.Gate->Part);
  for (const Arc &A : Goal.States[At])
    if (A.Target != NoIndex)
      Needed.watch(A.Label);
  auto IsOfUse = [&](uint32_t Sync) {
    // Nothing follows a Tick, so it is of use only if the monitor wants it.
    ArrayRef<Arc> Seen = Goal.arcs(At, Sync);
    return Seen.empty() ? Sync != Flat.tick() : Seen.front().Target != NoIndex;
  };
  auto WatchNext = [&](uint32_t Sync) {
    for (const Arc &Move : Goal.arcs(At, Sync))
      if (Move.Target != NoIndex && Move.Target != At)
        Goal.forEachWatched(Move.Target, [&](uint32_t Next) {
          if (Next != Flat.tick())
            Needed.watch(Next);
        });
  };
  Needed.close(IsOfUse, WatchNext, Out);
}

SmallVector<uint32_t, 2> Planner::moversOf(Estimate::Move Next) const {
  if (Next.Sync == NoIndex)
    return {Flat.PartOfState[Next.Target]};
  SmallVector<uint32_t, 2> Parts;
  if (Next.Sync != Flat.tick())
    for (Network::Party P : Flat.parties(Next.Sync))
      Parts.push_back(P.Part);
  return Parts;
}

void Planner::dropAvoided(StateId From) {
  if (Avoided)
    llvm::erase_if(Steps, [&](const Step &Taken) {
      auto IsBarred = [&](Network::Party P) {
        const Automaton &Table = *Flat.Net.Parts[P.Part].Table;
        return llvm::any_of(
            Table.arcs(Space->localState(From, P.Part)), [&](const Arc &A) {
              uint32_t Index = Flat.FirstArc[P.Part] + Table.indexOf(A);
              return (*Avoided)[Index] &&
                     situations().takesArc(From, Taken, Index);
            });
      };
      return Taken.Cause < Flat.tick()
                 ? llvm::any_of(Flat.parties(Taken.Cause), IsBarred)
                 : Taken.Cause != NoIndex &&
                       IsBarred({Taken.Cause - Flat.tick(), Tau});
    });
}

std::vector<Estimate::Move>
Planner::postponeWatched(std::vector<Estimate::Move> Plan) const {
  // A step's phase is the number of the last watched one that it must follow.
  std::vector<uint32_t> OfPart(Flat.Net.Parts.size());
  std::vector<Digraph::Edge> Phases;
  uint32_t Watched = 0;
  for (auto [I, Next] : llvm::enumerate(Plan)) {
    uint32_t Phase = Next.IsMonitors ? ++Watched : 0;
    SmallVector<uint32_t, 2> Movers = moversOf(Next);
    for (uint32_t Part : Movers)
      Phase = std::max(Phase, OfPart[Part]);
    for (uint32_t Part : Movers)
      OfPart[Part] = Phase;
    Phases.emplace_back(Phase, I);
  }
  Digraph ByPhase(Watched + 1, Phases);
  std::vector<Estimate::Move> Sorted;
  for (uint32_t Phase = 0; Phase <= Watched; ++Phase)
    for (uint32_t I : ByPhase[Phase])
      Sorted.push_back(Plan[I]);
  return Sorted;
}

std::optional<Situation> Planner::take(Estimate::Move Next, Situation From,
                                       const Monitor &Goal) {
  SmallVector<uint32_t, 2> Movers = moversOf(Next);
  Visited += WorkPerVisit;
  Steps.clear();
  Space->appendSteps(From.State,
                     Next.Sync == NoIndex       ? Space->tauCause(Movers[0])
                     : Next.Sync == Flat.tick() ? NoIndex
                                                : Next.Sync,
                     Steps);
  dropAvoided(From.State);
  if (Steps.empty())
    return std::nullopt;
  auto Fit = [&](bool IsMonitors, uint32_t State) -> size_t {
    if (IsMonitors == Next.IsMonitors && State == Next.Target)
      return Movers.size() + 2;
    return Distance.isPlanned(IsMonitors, State);
  };
  auto PartsFit = [&](const Step &Taken) {
    size_t Sum = 0;
    for (uint32_t Part : Movers)
      Sum += Fit(false, flatState(Taken.Target, Part));
    return Sum;
  };
  const Step &Best =
      *llvm::max_element(Steps, [&](const Step &A, const Step &B) {
        return PartsFit(A) < PartsFit(B);
      });
  Situation To{Best.Target, From.At, Next.Sync};
  if (situations().opensGate(Goal, From, Best))
    To.At = Goal.Gate->Opens;
  if (ArrayRef<Arc> Moves = Goal.arcs(From.At, Next.Sync); !Moves.empty())
    To.At = llvm::max_element(Moves, [&](Arc A, Arc B) {
              auto Rank = [&](StateId At) {
                return std::tuple(At == Monitor::Matched, At != NoIndex,
                                  At == NoIndex ? 0 : Fit(true, At));
              };
              return Rank(A.Target) < Rank(B.Target);
            })->Target;
  if (To.At == NoIndex ||
      (To.At != Monitor::Matched && Space->isFinal(To.State)))
    return std::nullopt;
  return To;
}

std::vector<Situation> Planner::followPlan(Situation From,
                                           const Monitor &Goal) {
  std::vector<Situation> Run;
  // One step can serve several parts and the monitor, and is taken only once.
  llvm::DenseSet<uint32_t> Reached[2];
  for (Estimate::Move Next : postponeWatched(Distance.plan())) {
    if (Next.IsGate ? From.At != Monitor::Start
                    : Reached[Next.IsMonitors].contains(Next.Target))
      continue;
    std::optional<Situation> To = take(Next, From, Goal);
    if (!To)
      break;
    From = Run.emplace_back(*To);
    if (From.At == Monitor::Matched)
      break;
    Reached[true].insert(From.At);
    for (uint32_t Part : moversOf(Next))
      Reached[false].insert(flatState(From.State, Part));
  }
  return Run;
}

std::vector<Situation> Planner::approach(Situation From, const Monitor &Goal) {
  // A plan does not see that it must finish what it has begun, so the estimate
  // often rises before it falls.
  constexpr unsigned MaxTries = 4;
  std::vector<Situation> Run;
  double Before = estimate(From.State, From.At);
  for (unsigned Try = 0; Try < MaxTries; ++Try) {
    std::vector<Situation> More = followPlan(From, Goal);
    if (More.empty())
      break;
    double Cost = estimate(More.back().State, More.back().At);
    // The monitor moved too soon, so plan again from just before it did.
    if (Cost == Estimate::Never) {
      More.erase(
          llvm::find_if(More, [&](Situation P) { return P.At != From.At; }),
          More.end());
      if (More.empty())
        break;
      Cost = estimate(More.back().State, More.back().At);
    }
    llvm::append_range(Run, More);
    From = Run.back();
    if (Cost < Before)
      return Run;
    if (Cost == Estimate::Never)
      break;
  }
  return {};
}

bool Planner::isNovel(StateId From, StateId To, StateId At, double Cost,
                      Novelty &Met) const {
  bool IsNovel = false;
  for (uint32_t Part = 0; Part < Flat.Net.Parts.size(); ++Part)
    if (uint32_t Own = flatState(To, Part); Own != flatState(From, Part))
      IsNovel |= Met.insert({Own, At, llvm::bit_cast<uint64_t>(Cost)}).second;
  return IsNovel;
}

GoalSearch::Answer Planner::search(const Monitor &Goal, uint64_t StateLimit,
                                   Mode How, const llvm::BitVector *Arcs) {
  Avoided = Arcs;
  constexpr uint64_t KeptBytes = 64 << 20, BytesPerNode = 80;
  if (!Space || Space->numStates() * Space->bytesPerState() > KeptBytes)
    Space = std::make_unique<NetworkSpace>(Flat.Net);
  StateLimit = std::min(
      StateLimit, memoryLimit() / (Space->bytesPerState() + BytesPerNode));
  const uint64_t MostWork = work() + mostWork(StateLimit);
  Distance.setGoal(Goal, Avoided);

  constexpr double NotEstimated = -1;
  struct Node {
    StateId State, At;
    uint32_t Parent, Sync;
    uint32_t Events = 0, Depth = 0;
    double Cost = NotEstimated;
  };
  std::vector<Node> Nodes;
  llvm::DenseMap<std::pair<StateId, StateId>, uint32_t> Seen;
  // Novel nodes come first, then cheap ones. On a plateau the deepest do, since
  // a part that is itself a product has novel states in every direction.
  using Entry = std::tuple<bool, double, int64_t, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> Open;
  Novelty Met;
  auto Queue = [&](uint32_t Index) {
    Node &N = Nodes[Index];
    bool IsMatch = N.At == Monitor::Matched;
    if (How == Blind && N.Parent != NoIndex) {
      N.Cost = !IsMatch;
      Open.emplace(false, N.Cost, -int64_t(N.Depth), Index);
      return;
    }
    N.Cost = estimate(N.State, N.At);
    if (N.Cost == Estimate::Never)
      return;
    bool IsStale = How != Shortest && !IsMatch && N.Parent != NoIndex &&
                   !isNovel(Nodes[N.Parent].State, N.State, N.At, N.Cost, Met);
    Open.emplace(IsStale, How == Shortest ? double(N.Events) : N.Cost,
                 How == Shortest || IsStale ? 0 : -int64_t(N.Depth), Index);
  };
  // Once a step leads nearer, its siblings wait without an estimate.
  bool HasAdvanced = false;
  auto Add = [&](Node N) {
    bool IsMatch = N.At == Monitor::Matched;
    if (!IsMatch && Space->isFinal(N.State))
      return;
    if (N.Parent != NoIndex) {
      N.Depth = Nodes[N.Parent].Depth + 1;
      N.Events = How == Shortest ? Nodes[N.Parent].Events +
                                       (N.Sync != NoIndex &&
                                        Flat.Net.eventOf(N.Sync) != Tau)
                                 : 0;
    }
    auto [Known, IsNew] = Seen.try_emplace({N.State, N.At}, N.Events);
    if (!IsNew && Known->second <= N.Events)
      return;
    Known->second = N.Events;
    Nodes.push_back(N);
    Visited += WorkPerVisit;
    if (HasAdvanced && !IsMatch) {
      Open.emplace(false, Nodes[N.Parent].Cost, 0, Nodes.size() - 1);
      return;
    }
    Queue(Nodes.size() - 1);
    HasAdvanced = How == Guided && N.Parent != NoIndex &&
                  Nodes.back().Cost < Nodes[N.Parent].Cost;
  };

  // Only a node that is nearer than all before it has its plan followed, so a
  // proof that there is no run is hardly any longer for it.
  double Nearest = Estimate::Never;
  auto LookAhead = [&](uint32_t Index) {
    Nearest = Nodes[Index].Cost;
    std::vector<Situation> Run =
        approach({Nodes[Index].State, Nodes[Index].At, NoIndex}, Goal);
    if (Run.empty() || Seen.size() + Run.size() > StateLimit ||
        !Seen.try_emplace({Run.back().State, Run.back().At}, 0).second)
      return false;
    double Cost = estimate(Run.back().State, Run.back().At);
    for (Situation P : Run) {
      Nodes.push_back(
          {P.State, P.At, Index, P.Sync, 0, Nodes[Index].Depth + 1, Cost});
      Index = Nodes.size() - 1;
    }
    Open.emplace(false, Cost, 0, Index);
    return true;
  };

  Add({Space->initial(), Goal.IsTrivial ? Monitor::Matched : Monitor::Start,
       NoIndex, NoIndex});
  while (!Open.empty()) {
    Entry First = Open.top();
    uint32_t Index = std::get<uint32_t>(First);
    Node N = Nodes[Index];
    Open.pop();
    if (N.Cost == NotEstimated) {
      Queue(Index);
      continue;
    }
    if (N.At == Monitor::Matched) {
      std::vector<Situation> Way;
      for (uint32_t I = Index; I != NoIndex; I = Nodes[I].Parent)
        Way.push_back({Nodes[I].State, Nodes[I].At, Nodes[I].Sync});
      std::reverse(Way.begin(), Way.end());
      return situations().keepNeeded(Way);
    }
    if (Seen.size() > StateLimit || work() > MostWork)
      return {GoalSearch::Answer::Unknown};
    if (How <= Dash && N.Cost < Nearest && LookAhead(Index)) {
      Open.push(First);
      continue;
    }
    if (How == Dash)
      return {GoalSearch::Answer::Unknown};
    Steps.clear();
    HasAdvanced = false;
    stubbornSteps(N.State, Goal, N.At, Steps);
    dropAvoided(N.State);
    for (const Step &Taken : Steps)
      situations().forEachAfter(
          Goal, {N.State, N.At, N.Sync}, Taken,
          [&](Situation To) { Add({To.State, To.At, Index, To.Sync}); });
  }
  return {GoalSearch::Answer::Impossible};
}
