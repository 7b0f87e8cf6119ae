// Dijkstra's algorithm over what must hold for what.

#include "Estimate.h"

using namespace wright;

Estimate::Estimate(const FlatNetwork &Flat) : Flat(Flat) {
  Facts[InState].resize(pastGate() + 1);
  Facts[Offers].resize(Flat.FirstLabel.back());
  Facts[Taken].resize(Flat.FirstLabel.back());
  Facts[Happens].resize(Flat.tick() + 1);
}

void Estimate::setGoal(const Monitor &NewGoal, const llvm::BitVector *Arcs) {
  Goal = &NewGoal;
  Avoided = Arcs;
  GateArc =
      Goal->Gate ? Flat.FirstArc[Goal->Gate->Part] + Goal->Gate->Arc : NoIndex;
  Asked = {NoIndex, NoIndex};
  Facts[Watching].assign(Goal->States.size(), {});
  GoalArcs.clear();
  for (StateId From = 0; From < Goal->States.size(); ++From)
    for (const Arc &A : Goal->States[From])
      if (A.Target != NoIndex && A.Target != From)
        GoalArcs.push_back({A.Label, From, A.Target});
  llvm::sort(GoalArcs);
}

double Estimate::settledCost(Sort Kind, uint32_t Index) {
  const Fact &F = fact(Kind, Index);
  return F.IsSettled ? F.Cost : Never;
}

void Estimate::reach(Sort Kind, uint32_t Index, double Cost, uint32_t From,
                     uint32_t By) {
  Fact &F = fact(Kind, Index);
  if (Cost == Never || (Kind != Happens && Cost >= F.Cost))
    return;
  // Sums can grow exponentially, and must never become Never.
  F.Cost = std::min(Cost, 1e300);
  F.From = From;
  F.By = By;
  if (F.Cost <= Now) {
    Free.emplace_back(F.Cost, Kind, Index);
  } else {
    Heap.emplace_back(F.Cost, Kind, Index);
    std::push_heap(Heap.begin(), Heap.end(), std::greater<>());
  }
}

void Estimate::pass(uint32_t Arc, double Cost, uint32_t Label) {
  reach(InState, Flat.Target[Arc], Cost, Flat.Source[Arc], Label);
  if (Arc == GateArc)
    reach(InState, pastGate(), Cost, Flat.Source[Arc], Label);
}

void Estimate::settle(Sort Kind, uint32_t Index, double Cost) {
  switch (Kind) {
  case InState: {
    if (Index == pastGate()) {
      if (Asked.second == Monitor::Start)
        reach(Watching, Goal->Gate->Opens, Cost, Monitor::Start);
      break;
    }
    uint32_t Part = Flat.PartOfState[Index];
    const Automaton &Table = *Flat.Net.Parts[Part].Table;
    for (const Arc &A : Table.arcs(Index - Flat.FirstState[Part])) {
      uint32_t Label = Flat.FirstLabel[Part] + A.Label,
               Arc = Flat.FirstArc[Part] + Table.indexOf(A);
      if (isAvoided(Arc))
        continue;
      if (A.Label != Tau)
        reach(Offers, Label, Cost + extraFor(Arc), Index);
      if (A.Label == Tau || settledCost(Taken, Label) != Never)
        pass(Arc, Cost + 1 + extraFor(Arc), A.Label == Tau ? NoIndex : Label);
    }
    break;
  }
  case Offers:
    for (uint32_t Sync : Flat.SyncsOf[Index]) {
      Fact &F = fact(Happens, Sync);
      F.Cost += Cost;
      if (--F.Missing > 0)
        continue;
      ArrayRef<Arc> Moves = Goal->arcs(Asked.second, Sync);
      if (!HasMoved && !Moves.empty() && Moves.front().Target == NoIndex)
        Barred.push_back(Sync);
      else
        reach(Happens, Sync, F.Cost);
    }
    break;
  case Taken:
    for (uint32_t Arc : Flat.ArcsOf[Index])
      if (settledCost(InState, Flat.Source[Arc]) != Never && !isAvoided(Arc))
        pass(Arc, Cost, Index);
    break;
  case Happens:
    if (Index != Flat.tick())
      for (auto [Part, Label] : Flat.parties(Index))
        reach(Taken, Flat.FirstLabel[Part] + Label, Cost, NoIndex, Index);
    for (auto It =
             llvm::lower_bound(GoalArcs, std::array<uint32_t, 3>{Index, 0, 0});
         It != GoalArcs.end() && (*It)[0] == Index; ++It)
      reach(Watching, (*It)[2], Cost + settledCost(Watching, (*It)[1]),
            (*It)[1], Index);
    break;
  case Watching:
    HasMoved |= Index != Asked.second;
    for (; HasMoved && !Barred.empty(); Barred.pop_back())
      reach(Happens, Barred.back(),
            std::max(Cost, fact(Happens, Barred.back()).Cost));
    for (const Arc &A : Goal->States[Index])
      if (A.Target != NoIndex)
        reach(Watching, A.Target, Cost + settledCost(Happens, A.Label), Index,
              A.Label);
    break;
  }
}

double Estimate::from(const NetworkSpace &Space, StateId S, StateId At) {
  if (std::exchange(Asked, {S, At}) == std::pair(S, At))
    return settledCost(Watching, Monitor::Matched);
  ++Round;
  Now = 0;
  Heap.clear();
  Free.clear();
  Barred.clear();
  HasMoved = false;
  for (uint32_t Part = 0; Part < Flat.Net.Parts.size(); ++Part)
    reach(InState, Flat.FirstState[Part] + Space.localState(S, Part), 0);
  reach(Watching, At, 0);
  return settleAll();
}

double Estimate::settleAll() {
  while (!Free.empty() || !Heap.empty()) {
    if (Free.empty()) {
      std::pop_heap(Heap.begin(), Heap.end(), std::greater<>());
      Free.push_back(Heap.back());
      Heap.pop_back();
    }
    auto [Cost, Kind, Index] = Free.back();
    Free.pop_back();
    if (std::exchange(fact(Kind, Index).IsSettled, true))
      continue;
    if (Kind == Watching && Index == Monitor::Matched)
      return Cost;
    Now = Cost;
    ++Work;
    settle(Kind, Index, Cost);
  }
  return Never;
}

Estimate::Prices Estimate::priceAll(const FlatNetwork &Flat,
                                    const llvm::BitVector *Disliked,
                                    const llvm::BitVector *Dead) {
  const Monitor None;
  Estimate All(Flat);
  All.setGoal(None, Dead);
  All.Disliked = Disliked;
  All.Asked.second = Monitor::Start;
  ++All.Round;
  for (auto [Part, P] : llvm::enumerate(Flat.Net.Parts))
    All.reach(InState, Flat.FirstState[Part] + P.Table->Initial, 0);
  All.settleAll();

  // Sums of these must stay exact.
  auto Bounded = [](double Cost) {
    return Cost == Never ? Never : std::clamp(Cost, 1.0, 1e9);
  };
  Prices Result;
  for (uint32_t Sync = 0; Sync <= Flat.tick(); ++Sync)
    Result.OfSync.push_back(Flat.parties(Sync).empty()
                                ? 1
                                : Bounded(All.settledCost(Happens, Sync)));
  for (auto [Arc, Label] : llvm::enumerate(Flat.Label)) {
    double Cost = 1;
    if (All.settledCost(InState, Flat.Source[Arc]) == Never ||
        All.isAvoided(Arc))
      Cost = Never;
    else if (LabelId Own = Flat.own(Arc).Label; Own != Tau)
      Cost = (Own == Tick ? All.settledCost(Happens, Flat.tick())
                          : All.settledCost(Taken, Label)) -
             All.settledCost(Offers, Label);
    Result.OfArc.push_back(Bounded(Cost) + All.extraFor(Arc));
  }
  return Result;
}

std::vector<Estimate::Move> Estimate::plan() {
  struct Need {
    Sort Kind;
    uint32_t Index;
    bool IsPrepared = false;
  };
  std::vector<Move> Moves;
  for (std::vector<Need> Needs{{Watching, Monitor::Matched}}; !Needs.empty();) {
    auto [Kind, Index, IsPrepared] = Needs.back();
    Needs.pop_back();
    Fact &F = Facts[Kind][Index];
    if (F.From == NoIndex)
      continue;
    if (Kind == Watching && F.By == NoIndex) {
      F.IsPlanned = true;
      Needs.push_back({InState, pastGate()});
      continue;
    }
    uint32_t Sync =
        Kind == InState && F.By != NoIndex ? Facts[Taken][F.By].By : F.By;
    if (IsPrepared) {
      bool IsGate = Kind == InState && Index == pastGate();
      Moves.push_back({Sync, IsGate ? Flat.Target[GateArc] : Index,
                       Kind == Watching, IsGate});
    } else if (!std::exchange(F.IsPlanned, true)) {
      Needs.push_back({Kind, Index, true});
      if (Sync != NoIndex)
        for (auto [Part, Label] : llvm::reverse(Flat.parties(Sync)))
          if (Kind == Watching || Part != Flat.PartOfState[F.From])
            Needs.push_back(
                {InState, Facts[Offers][Flat.FirstLabel[Part] + Label].From});
      Needs.push_back({Kind, F.From});
    }
  }
  return Moves;
}
