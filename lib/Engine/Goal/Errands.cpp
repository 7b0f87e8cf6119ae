// Means-ends analysis, with Dijkstra's algorithm within each table. Every step
// is taken on the parts' real states, so what it finds is a run.

#include "Errands.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"

using namespace wright;

Errands::Errands(const FlatNetwork &Flat, const llvm::BitVector *Disliked,
                 const llvm::BitVector *KnownDead)
    : Flat(Flat), Prices(Estimate::priceAll(Flat, Disliked, KnownDead)),
      IsHeld(Flat.Net.Parts.size()), Ways(Flat.FirstState.back()) {
  std::vector<Digraph::Edge> Edges;
  for (auto [Arc, Price] : llvm::enumerate(Prices.OfArc)) {
    Dead.push_back(Price == Estimate::Never);
    if (!Dead.back() && Flat.own(Arc).Label != Tick)
      Edges.emplace_back(Flat.Target[Arc], Arc);
  }
  ArcsInto = Digraph(Ways.size(), Edges);
  for (auto [Part, P] : llvm::enumerate(Flat.Net.Parts))
    Now.push_back({Flat.FirstState[Part] + P.Table->Initial});
}

uint32_t Errands::findReady(uint32_t Part, ArrayRef<uint32_t> Arcs) const {
  uint32_t Best = NoIndex;
  for (uint32_t Arc : Flat.leaving(Now[Part].State, Arcs))
    if (isUsable(Arc) &&
        (Best == NoIndex || Prices.OfArc[Arc] < Prices.OfArc[Best]))
      Best = Arc;
  return Best;
}

void Errands::move(uint32_t Arc, uint32_t Phase) {
  const uint32_t Part = partOf(Arc);
  Moves.emplace_back(Part, std::exchange(Now[Part], {Flat.Target[Arc], Phase}));
}

void Errands::goBack(Mark To) {
  for (; Moves.size() > To.Moves; Moves.pop_back())
    Now[Moves.back().first] = Moves.back().second;
  Steps.resize(To.Steps);
}

bool Errands::findWays(uint32_t Part, ArrayRef<uint32_t> Arcs) {
  ++Round;
  Heap.clear();
  auto Offer = [&](uint32_t Arc, double After) {
    const double Cost = After + Prices.OfArc[Arc];
    Way &Known = Ways[Flat.Source[Arc]];
    const bool IsCheaper = Known.Round != Round || Cost < Known.Cost;
    if ((!IsCheaper && (Cost > Known.Cost || Arc > Known.Arc)) ||
        !isUsable(Arc))
      return;
    Known = {Round, Cost, Arc};
    if (IsCheaper) {
      Heap.emplace_back(Cost, Flat.Source[Arc]);
      std::push_heap(Heap.begin(), Heap.end(), std::greater<>());
    }
  };
  for (uint32_t Arc : Arcs)
    Offer(Arc, 0);
  Work += Arcs.size();
  while (!Heap.empty()) {
    std::pop_heap(Heap.begin(), Heap.end(), std::greater<>());
    auto [Cost, State] = Heap.back();
    Heap.pop_back();
    if (State == Now[Part].State)
      return true;
    if (Cost > Ways[State].Cost)
      continue;
    for (uint32_t Arc : ArcsInto[State])
      Offer(Arc, Cost);
    Work += ArcsInto[State].size();
  }
  return false;
}

bool Errands::bring(uint32_t Part, ArrayRef<uint32_t> Arcs) {
  constexpr uint32_t MostDepth = 500, MostSaved = 2;
  if (Depth == MostDepth)
    return false;
  if (!findWays(Part, Arcs)) {
    if (hasRoomForSnag() && !Arcs.empty())
      noteDeadEnd(Part, Flat.Label[Arcs[0]]);
    return false;
  }
  ++Depth;
  auto Leave = llvm::make_scope_exit([&] { --Depth; });
  const uint64_t Own = Round;
  const Mark Start = mark();
  // An event that failed on the way mostly fails again, so it is tried last.
  LabelSet Spent, Refused, Saved;
  while (findReady(Part, Arcs) == NoIndex) {
    const uint32_t Wanted = Flat.Label[Ways[Now[Part].State].Arc];
    if (const uint32_t Arc = stepOn(Part, Own, Refused); Arc != NoIndex) {
      Spent.insert(Flat.Label[Arc]);
      continue;
    }
    // The other party may offer it only once, so the way must save it for here.
    if (!Spent.contains(Wanted) || Saved.size() == MostSaved ||
        !Saved.insert(Wanted).second)
      return false;
    goBack(Start);
    Spent.clear();
    Refused = Saved;
  }
  return true;
}

uint32_t Errands::stepOn(uint32_t Part, uint64_t Own, LabelSet &Refused) {
  auto Takes = [&](uint32_t Arc) {
    const bool IsTaken = takeArc(Arc, NoIndex);
    if (!IsTaken)
      Refused.insert(Flat.Label[Arc]);
    return IsTaken;
  };
  const Way Best = Ways[Now[Part].State];
  const bool IsFirst = !Refused.contains(Flat.Label[Best.Arc]);
  if (IsFirst && Takes(Best.Arc))
    return Best.Arc;
  SmallVector<std::tuple<bool, double, uint32_t>> Others;
  for (uint32_t Arc : Flat.arcsOf(Now[Part].State))
    if (const Way &Next = Ways[Flat.Target[Arc]];
        Arc == Best.Arc
            ? !IsFirst
            : Next.Round == Own && Next.Cost < Best.Cost && isUsable(Arc))
      Others.emplace_back(Refused.contains(Flat.Label[Arc]),
                          Prices.OfArc[Arc] + Next.Cost, Arc);
  Work += Flat.arcsOf(Now[Part].State).size();
  llvm::sort(Others);
  for (auto [IsRefused, Cost, Arc] : Others)
    if (Takes(Arc))
      return Arc;
  return NoIndex;
}

bool Errands::takeArc(uint32_t Arc, StateId Then) {
  const uint32_t Part = partOf(Arc);
  if (Flat.own(Arc).Label != Tau)
    return llvm::any_of(Flat.SyncsOf[Flat.Label[Arc]], [&](uint32_t Sync) {
      return takeSync(Sync, Arc, Then);
    });
  if (Then != NoIndex) {
    SmallVector<uint32_t, 1> Own;
    if (!gather(Network::Party{Part, Tau}, Arc, false, Own))
      return false;
    release(Own);
    Phases.push_back(Then);
  }
  move(Arc, Then == NoIndex ? Now[Part].Phase : Phases.size() - 1);
  return true;
}

/// Appends the arc of each party that is ready, and holds those that were not
/// held. Returns whether that is all of them.
bool Errands::gather(ArrayRef<Network::Party> Parties, uint32_t Given,
                     bool IsReversed, SmallVectorImpl<uint32_t> &Arcs) {
  for (size_t I = 0; I < Parties.size(); ++I) {
    const Network::Party P = Parties[IsReversed ? Parties.size() - 1 - I : I];
    const bool IsGiven = Given != NoIndex && partOf(Given) == P.Part;
    if (IsGiven && IsHeld[P.Part])
      continue;
    if (IsHeld[P.Part]) {
      if (hasRoomForSnag())
        noteCircle(P.Part);
      return false;
    }
    ArrayRef<uint32_t> Wanted =
        IsGiven ? ArrayRef(Given) : Flat.ArcsOf[Flat.labelOf(P)];
    IsHeld.set(P.Part);
    uint32_t Arc = findReady(P.Part, Wanted);
    if (Arc == NoIndex && bring(P.Part, Wanted))
      Arc = findReady(P.Part, Wanted);
    if (Arc == NoIndex) {
      IsHeld.reset(P.Part);
      return false;
    }
    Arcs.push_back(Arc);
  }
  return true;
}

bool Errands::hasRoomForSnag() const {
  constexpr size_t MostSnags = 4;
  return !Avoided && Snags.size() < MostSnags && !Chain.empty();
}

void Errands::note(Snag New) {
  if (llvm::none_of(Snags, [&](const Snag &S) { return S.Syncs == New.Syncs; }))
    Snags.push_back(std::move(New));
}

void Errands::noteCircle(uint32_t Part) {
  // Two parts that wait for each other are soon searched together anyway.
  constexpr size_t FewestParts = 3;
  ArrayRef<Digraph::Edge> Own = ArrayRef(Chain).drop_until(
      [&](Digraph::Edge Link) { return Link.first == Part; });
  if (Own.size() < FewestParts)
    return;
  // To rule out a Sync says most if its parties have no other for that step.
  auto Syncs = llvm::make_second_range(Own);
  auto Sole = llvm::find_if(Syncs, [&](uint32_t Sync) {
    return llvm::all_of(Flat.parties(Sync), [&](Network::Party P) {
      return Flat.SyncsOf[Flat.labelOf(P)].size() == 1;
    });
  });
  note({{Sole == Syncs.end() ? Own[0].second : *Sole},
        llvm::to_vector(llvm::make_first_range(Own))});
}

void Errands::noteDeadEnd(uint32_t Part, uint32_t Label) {
  Snag New{{}, {Part, Chain.back().first}};
  for (uint32_t Sync : Flat.SyncsOf[Label])
    if (llvm::any_of(Flat.parties(Sync),
                     [&](Network::Party P) { return P.Part == New.Parts[1]; }))
      New.Syncs.push_back(Sync);
  note(std::move(New));
}

bool Errands::takeSync(uint32_t Sync, ArrayRef<Network::Party> Parties,
                       uint32_t Given, StateId Then) {
  // Only work that leads to no step is wasted, so a run may be long.
  constexpr uint64_t WorkPerStep = 32;
  Work += Parties.size();
  if (Work > MostWork + WorkPerStep * Steps.size() ||
      Steps.size() >= MostSteps || Prices.OfSync[Sync] == Estimate::Never ||
      (Sync == Flat.tick() && Then != Monitor::Matched))
    return false;
  // A part on an errand is there already.
  const bool IsLed = Then == NoIndex;
  const Mark Before = mark();
  SmallVector<uint32_t, 4> Arcs;
  // To bring one party may take another away, unless that one is brought last.
  for (bool IsReversed : {false, true}) {
    Arcs.clear();
    if (IsLed)
      Chain.emplace_back(partOf(Given), Sync);
    bool IsPossible = gather(Parties, Given, IsReversed, Arcs);
    Chain.resize(Chain.size() - IsLed);
    release(Arcs);
    if (IsLed)
      Arcs.push_back(Given);
    uint32_t Phase = IsLed ? 0 : Phases.size();
    for (uint32_t Arc : Arcs)
      Phase = std::max(Phase, Now[partOf(Arc)].Phase);
    if (IsPossible && IsLed) {
      ArrayRef<Arc> Seen = Goal->arcs(Phases[Phase], Sync);
      IsPossible =
          Seen.empty() || llvm::is_contained(Seen, Arc{Sync, Phases[Phase]});
    }
    if (IsPossible) {
      if (!IsLed)
        Phases.push_back(Then);
      for (uint32_t Arc : Arcs)
        move(Arc, Phase);
      Steps.emplace_back(Phase, Sync);
      return true;
    }
    goBack(Before);
    if (Parties.size() < 2U + IsLed)
      break;
  }
  return false;
}

void Errands::measureToMatch() {
  ToMatch.assign(Goal->States.size(), Estimate::Never);
  ToMatch[Monitor::Matched] = 0;
  for (bool HasChanged = true; std::exchange(HasChanged, false);)
    for (StateId At : llvm::reverse(llvm::seq<StateId>(ToMatch.size())))
      for (const Arc &A : Goal->States[At])
        if (A.Target != NoIndex &&
            ToMatch[A.Target] + Prices.OfSync[A.Label] < ToMatch[At]) {
          ToMatch[At] = ToMatch[A.Target] + Prices.OfSync[A.Label];
          HasChanged = true;
        }
}

SmallVector<std::pair<double, Arc>> Errands::onwardFrom(StateId At) const {
  SmallVector<std::pair<double, Arc>> Onward;
  for (const Arc &A : Goal->States[At])
    if (A.Target != NoIndex && ToMatch[A.Target] < ToMatch[At])
      Onward.emplace_back(Prices.OfSync[A.Label] + ToMatch[A.Target], A);
  std::sort(Onward.begin(), Onward.end());
  return Onward;
}

bool Errands::advance(bool LooksAhead) {
  for (auto [Cost, Next] : onwardFrom(Phases.back())) {
    SmallVector<Network::Party> Early;
    if (LooksAhead && Next.Target != Monitor::Matched)
      for (Network::Party P :
           Flat.parties(onwardFrom(Next.Target).front().second.Label))
        if (llvm::none_of(Flat.parties(Next.Label), [&](Network::Party Own) {
              return Own.Part == P.Part;
            }))
          Early.push_back(P);
    const Mark Before = mark();
    SmallVector<uint32_t, 4> Held;
    const bool IsTaken = gather(Early, NoIndex, false, Held) &&
                         takeSync(Next.Label, NoIndex, Next.Target);
    release(Held);
    if (IsTaken)
      return true;
    goBack(Before);
  }
  return false;
}

void Errands::start() {
  constexpr uint64_t LeastWork = 1000, WorkPerArc = 8;
  MostWork = Work + LeastWork + WorkPerArc * Dead.size();
  goBack({0, 0});
  Phases.assign(1, Goal->IsTrivial ? Monitor::Matched : Monitor::Start);
}

bool Errands::match(bool LooksAhead) {
  start();
  if (Goal->Gate && !takeArc(Flat.FirstArc[Goal->Gate->Part] + Goal->Gate->Arc,
                             Goal->Gate->Opens))
    return false;
  while (Phases.back() != Monitor::Matched)
    if (!advance(LooksAhead))
      return false;
  return true;
}

GoalSearch::Answer Errands::run(const Monitor &NewGoal,
                                const llvm::BitVector *Arcs,
                                uint64_t StepLimit) {
  using Answer = GoalSearch::Answer;
  MostSteps = StepLimit;
  Goal = &NewGoal;
  Avoided = Arcs;
  if (!Avoided)
    Snags.clear();
  measureToMatch();
  const std::optional<Monitor::Passage> &Gate = Goal->Gate;
  if (!Goal->IsTrivial &&
      ((Gate && Dead[Flat.FirstArc[Gate->Part] + Gate->Arc]) ||
       ToMatch[Gate ? Gate->Opens : Monitor::Start] == Estimate::Never))
    return {Answer::Impossible};
  // To look ahead helps only where the monitor has moved on.
  if (!match(false) && (Gate || Phases.size() == 1 || !match(true)))
    return {Answer::Unknown};
  return finish();
}

GoalSearch::Answer Errands::supply(ArrayRef<uint32_t> Parts,
                                   const GoalSearch::Answer &Inner) {
  static const Monitor None;
  Goal = &None;
  Avoided = nullptr;
  start();
  for (uint32_t Part : Parts)
    IsHeld.set(Part);
  auto Release = llvm::make_scope_exit([&] { IsHeld.reset(); });
  for (uint32_t Sync : Inner.Run) {
    SmallVector<Network::Party, 2> Others;
    for (Network::Party P : Flat.parties(Sync))
      if (!IsHeld[P.Part])
        Others.push_back(P);
    if (Others.empty()) {
      Steps.emplace_back(Phases.size(), Sync);
      Phases.push_back(Monitor::Matched);
    } else if (!takeSync(Sync, Others, NoIndex, Monitor::Matched)) {
      GoalSearch::Answer Failed{GoalSearch::Answer::Unknown};
      for (Network::Party P : Others)
        Failed.Parts.push_back(P.Part);
      return Failed;
    }
  }
  GoalSearch::Answer Result = finish();
  for (auto [Part, Local] : llvm::zip(Parts, Inner.End))
    Result.End[Part] = Local;
  return Result;
}

GoalSearch::Answer Errands::finish() const {
  GoalSearch::Answer Result{GoalSearch::Answer::Found};
  const Digraph ByPhase(Phases.size(), Steps);
  Result.Run.reserve(Steps.size());
  for (uint32_t Phase = 0; Phase < Phases.size(); ++Phase)
    llvm::append_range(Result.Run, ByPhase[Phase]);
  if (Result.Run.empty() || Result.Run.back() != Flat.tick()) {
    Result.End.resize(Now.size());
    for (auto [Part, Own] : llvm::enumerate(Now))
      Result.End[Part] = Own.State - Flat.FirstState[Part];
  }
  return Result;
}
