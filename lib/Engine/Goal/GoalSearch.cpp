// Widens the search for a goal, and the part of the network in which it looks
// for a proof, in turn. Each round may cost eight times the one before.

#include "Census.h"
#include "Errands.h"
#include "Focus.h"
#include "Pieces.h"
#include "Planner.h"
#include "Reduction.h"
#include "Rounds.h"

using namespace wright;

GoalSearch::GoalSearch(const Network &Net, const llvm::BitVector *Disliked)
    : Net(Net), Around(std::make_unique<Pieces>(Net)),
      Whole(std::make_unique<Planner>(Net)), Disliked(Disliked) {}

GoalSearch::~GoalSearch() = default;

uint64_t GoalSearch::work() const {
  return Whole->work() + (Direct ? Direct->Work : 0);
}

uint64_t GoalSearch::allWork() const {
  return Whole->work() + Around->Work + (Inductive ? Inductive->work() : 0);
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
  if (!Direct) {
    Direct = std::make_unique<Errands>(Whole->flat(), Disliked);
    Alone = std::make_unique<Focus>(Whole->flat());
  }
  // The longer the pattern, the likelier that a plan does not fit together.
  constexpr size_t MostPlainStates = 4;
  const bool IsFocusFirst = Goal.States.size() > MostPlainStates;
  for (bool IsFocused : {IsFocusFirst, !IsFocusFirst}) {
    llvm::BitVector Narrow;
    if (IsFocused) {
      Narrow = Direct->dead();
      if (Avoided)
        Narrow |= *Avoided;
      Alone->setGoal(Goal);
      if (!Alone->narrow(Around->partsAround(Goal, 0), Narrow))
        return {Answer::Impossible};
    }
    const llvm::BitVector *Arcs = IsFocused ? &Narrow : Avoided;
    Answer Result = IsPlanned
                        ? Whole->search(Goal, StateLimit, Planner::Dash, Arcs)
                        : Direct->run(Goal, Arcs, StateLimit);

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

void GoalSearch::learnFromCounts() {
  constexpr uint64_t MostWork = 1 << 24;
  const FlatNetwork &Flat = Whole->flat();
  PartStates Reached;
  for (const Network::Part &P : Net.Parts)
    Reached.emplace_back(P.Table->numStates()).set(P.Table->Initial);
  const llvm::BitVector &Dead = Direct->dead();
  for (uint32_t Arc = 0; Arc < Dead.size(); ++Arc)
    if (!Dead[Arc])
      Reached[Flat.PartOfState[Flat.Source[Arc]]].set(Flat.own(Arc).Target);
  Budget Work(MostWork, "", "");
  Narrower Counts(Flat, std::move(Reached), Work);
  if (!IsOfRound)
    Inductive = std::make_unique<Rounds>(Net, Counts, Work);
  // The Tick takes no part in the counts.
  for (uint32_t Arc = 0; Arc < Dead.size(); ++Arc)
    if (const auto [Label, Target] = Flat.own(Arc);
        Label != Tick && !Dead[Arc] &&
        !Counts.possible()[Flat.PartOfState[Flat.Source[Arc]]][Target])
      Disproved.push_back(Arc);
  reprice();
}

bool GoalSearch::learnFromSnags(uint64_t StateLimit) {
  for (const Errands::Snag &Own : Direct->snags()) {
    if (!SnagsLeft || !Snagged.insert(Own.Syncs[0]).second)
      continue;
    if (std::optional<Monitor> Step =
            ruleOutSnag(Net, *Direct, Own, StateLimit)) {
      ++SnagsLeft;
      learnFrom(*Step);
      reprice();
      return true;
    }
    --SnagsLeft;
  }
  return false;
}

void GoalSearch::learnFrom(const Monitor &Goal) {
  const FlatNetwork &Flat = Whole->flat();
  if (Goal.States.size() > Monitor::Matched + 1 || !Goal.startsAnywhere())
    return;
  if (Goal.Gate)
    Disproved.push_back(Flat.FirstArc[Goal.Gate->Part] + Goal.Gate->Arc);
  auto Matches = [&](uint32_t Sync) {
    return llvm::is_contained(Goal.arcs(Monitor::Start, Sync),
                              Arc{Sync, Monitor::Matched});
  };
  for (const Arc &A : Goal.States[Monitor::Start])
    for (Network::Party P : Flat.parties(A.Label))
      if (llvm::all_of(Flat.SyncsOf[Flat.labelOf(P)], Matches))
        llvm::append_range(Disproved, Flat.ArcsOf[Flat.labelOf(P)]);
}

void GoalSearch::reprice() {
  if (Disproved.empty())
    return;
  llvm::BitVector Dead = Direct->dead();
  for (uint32_t Arc : std::exchange(Disproved, {}))
    Dead.set(Arc);
  const uint64_t Spent = Direct->Work;
  Direct = std::make_unique<Errands>(Whole->flat(), Disliked, &Dead);
  Direct->Work = Spent;
  Repriced = allWork();
}

void GoalSearch::learn(uint64_t StateLimit) {
  constexpr uint64_t LeastWork = 100'000, MostWork = 1'000'000,
                     MostStates = 200'000;
  constexpr uint64_t WorkPerArc = 16;
  if (allWork() > Repriced + WorkPerArc * Whole->flat().Source.size())
    reprice();
  const uint64_t Spent = Whole->work() + Around->Work;
  if (Spent < std::max(LeastWork, 2 * Learned))
    return;
  if (!AllRuns) {
    learnFromCounts();
    AllRuns = std::make_unique<Census>(Whole->flat());
    SomeRuns = std::make_unique<Census>(Whole->flat());
  }
  Learned = Spent;
  AllRuns->grow(std::min(Spent / 4, MostWork),
                std::min(StateLimit, MostStates));
  if (!AllRuns->isWhole())
    SomeRuns->wander(Spent / 4, std::min(StateLimit, MostStates));
}

/// What is known of one goal, as one means after another is tried on it.
class GoalSearch::Attempt {
public:
  Attempt(GoalSearch &Owner, const Monitor &Goal, uint64_t StateLimit,
          bool IsBrief)
      : Owner(Owner), Goal(Goal), StateLimit(StateLimit), IsBrief(IsBrief),
        Allowance(std::min(Owner.firstAllowance(), StateLimit)),
        // A proof may take a few states for each state of a part.
        ForProofs(
            std::min(Allowance + 2 * Owner.Whole->flat().FirstState.back(),
                     StateLimit)) {}

  Answer run() && {
    attempt(ByErrands);
    const bool IsKnown = Result.Kind == Answer::Impossible;
    // Goals that are alike come in a row.
    const Means Before = Owner.LastEnd;
    if (Before == ByPlan || Before == BySearch)
      attempt(ByPlan);
    if (Before == ByWalk)
      attempt(ByPiece);
    attempt(Before);
    while (Result.Kind == Answer::Unknown) {
      for (Means Next :
           {ByPlan, ByRound, ByPiece, ByNeighbours, ByWalk, ByListing, BySearch,
            ByErrands, ByRound, ByWalk, ByReduction})
        attempt(Next);
      if (Result.Kind != Answer::Unknown || Allowance == StateLimit ||
          IsBrief || 8 * spent() > Planner::mostWork(StateLimit))
        break;
      Allowance = std::min(8 * Allowance, StateLimit);
      ForProofs = std::min(8 * ForProofs, StateLimit);
      MaxRadius *= 4;
      Tried &= 1 << ByPlan;
    }
    if (Result.Kind == Answer::Impossible && !IsKnown)
      Owner.learnFrom(Goal);
    if (Result.Kind == Answer::Impossible && Result.Parts.empty())
      findReason();
    return std::move(Result);
  }

private:
  uint64_t spent() const { return Owner.allWork() - AtFirst; }
  bool isTired() const { return IsBrief && spent() > 2 * Planner::mostWork(0); }

  void attempt(Means How) {
    // What has been learned since may help errands and walks.
    const bool MayRepeat = How == ByErrands || How == ByWalk;
    if (Result.Kind != Answer::Unknown || isTired() ||
        (How == ByRound && !Owner.Inductive) ||
        (std::exchange(Tried, Tried | 1 << How) >> How & 1 && !MayRepeat))
      return;
    Result = answerBy(How);
    if (Result.Kind == Answer::Unknown)
      Result.Parts.clear();
    else if (How != ByErrands)
      Owner.LastEnd = How;
  }

  Answer answerBy(Means How) {
    constexpr unsigned RoundsPerRadius = 6;
    switch (How) {
    case ByErrands: {
      Owner.learn(StateLimit);
      Answer Direct;
      do
        Direct = Owner.dash(Goal, nullptr, StateLimit, false);
      while (Direct.Kind == Answer::Unknown && Owner.AllRuns &&
             !Owner.AllRuns->isWhole() && Owner.learnFromSnags(ForProofs));
      return Direct.Kind == Answer::Unknown && Owner.AllRuns &&
                     Owner.AllRuns->isWhole()
                 ? Owner.AllRuns->find(Goal, StateLimit)
                 : Direct;
    }
    case ByPlan:
      return Owner.dash(Goal, nullptr, StateLimit, true);
    case ByRound:
      if (Owner.Inductive->rulesOut(Goal, ForProofs, MaxRadius == 1))
        return {Answer::Impossible};
      break;
    case ByPiece:
      if (Answer Some = Owner.Around->refine(
              Goal, *Owner.Direct, RoundsPerRadius * MaxRadius, ForProofs,
              std::min(8 * ForProofs, StateLimit));
          Some.Run.size() < StateLimit)
        return Some;
      break;
    case ByWalk:
      if (Owner.SomeRuns)
        return Owner.SomeRuns->find(Goal, StateLimit);
      break;
    case ByListing:
      // To list a few states costs far less than to estimate each.
      if (Owner.Whole->search(Goal, Allowance, Planner::Blind).Kind ==
          Answer::Impossible)
        return {Answer::Impossible};
      break;
    case BySearch:
      return Owner.Whole->search(Goal, Allowance);
    case ByReduction:
      if (isRuledOutByReduction(Owner.Net, Goal, Allowance))
        return {Answer::Impossible};
      break;
    case ByNeighbours:
      if (std::vector<uint32_t> Parts = findObstacle(); !Parts.empty())
        return {Answer::Impossible, {}, std::move(Parts)};
      break;
    }
    return {Answer::Unknown};
  }

  /// Fewer parts make a better reason, even where the proof is known.
  void findReason() {
    constexpr uint64_t MostForReasons = 2'000'000;
    if (Owner.ForReasons > MostForReasons || Tried >> ByNeighbours & 1)
      return;
    const uint64_t Before = Owner.Around->Work;
    Result.Parts = findObstacle();
    Owner.ForReasons += Owner.Around->Work - Before;
  }

  /// Parts around the goal that rule it out, if any do.
  std::vector<uint32_t> findObstacle() {
    size_t Size = 0;
    for (unsigned Radius = 0; Radius <= MaxRadius;
         Radius = std::max(1U, 2 * Radius)) {
      std::vector<uint32_t> Parts = Owner.Around->partsAround(Goal, Radius);
      llvm::sort(Parts);
      if (Parts.size() == std::exchange(Size, Parts.size()) ||
          Size == Owner.Net.Parts.size() || isTired())
        break;
      if (Owner.Around->rulesOut(Parts, Goal, ForProofs))
        return Parts;
    }
    return {};
  }

  GoalSearch &Owner;
  const Monitor &Goal;
  const uint64_t StateLimit, AtFirst = Owner.allWork();
  const bool IsBrief;
  /// The states of one search in this round: of the whole, and of a piece.
  uint64_t Allowance, ForProofs;
  unsigned MaxRadius = 1;
  /// A bit for each means.
  unsigned Tried = 0;
  Answer Result{Answer::Unknown};
};

GoalSearch::Answer GoalSearch::find(const Monitor &Goal, uint64_t StateLimit,
                                    bool IsBrief) {
  return Attempt(*this, Goal, StateLimit, IsBrief).run();
}
