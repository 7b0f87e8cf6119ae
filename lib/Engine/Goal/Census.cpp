// Depth-first search over the smallest stubborn sets. Those could go round a
// cycle for ever while a step elsewhere waits, so no component of the graph
// that has no way out may ignore a step (Valmari's condition).

#include "Census.h"

#include "Engine/Guesses.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;

Census::Census(const FlatNetwork &Flat)
    : Flat(Flat), Space(Flat.Net), Needed(Flat), StepsFrom(1), IsExpanded(1) {}

/// Takes the steps of \p S from Steps.
void Census::record(StateId S) {
  Work += Flat.Net.Parts.size();
  llvm::erase_if(Steps, [](Step Taken) { return Taken.Cause == NoIndex; });
  StepsFrom.resize(Space.numStates());
  IsExpanded.resize(Space.numStates());
  StepsFrom[S].assign(Steps.begin(), Steps.end());
  IsExpanded.set(S);
  for (const Step &Taken : llvm::reverse(Steps))
    if (!IsExpanded[Taken.Target])
      Open.push_back(Taken.Target);
}

Digraph Census::shape() const {
  std::vector<Digraph::Edge> Edges;
  for (auto [From, Own] : llvm::enumerate(StepsFrom))
    for (const Step &Taken : Own)
      Edges.emplace_back(From, Taken.Target);
  return {StepsFrom.size(), Edges};
}

bool Census::stopIgnoring() {
  const Components Groups = findComponents(shape());
  const Digraph Members = Groups.members();
  Work += StepsFrom.size();
  bool IsWider = false;
  std::vector<uint32_t> Causes;
  for (uint32_t Group = 0; Group < Groups.Count; ++Group) {
    Causes.clear();
    bool IsLast = true;
    for (StateId S : Members[Group]) {
      for (const Step &Taken : StepsFrom[S]) {
        IsLast &= Groups.Of[Taken.Target] == Group;
        Causes.push_back(Taken.Cause);
      }
    }
    if (!IsLast || Causes.empty())
      continue;
    // An ignored step stays possible, so any one state shows it.
    const StateId Root = Members[Group].front();
    sortUnique(Causes);
    // Unlike successors(), this keeps two Syncs that lead to the same state.
    Steps.clear();
    for (uint32_t Cause = 0; Cause < Space.tauCause(Flat.Net.Parts.size());
         ++Cause)
      Space.appendSteps(Root, Cause, Steps);
    Work += Flat.Net.Parts.size() + Flat.tick() / 8;
    if (llvm::any_of(Steps, [&](const Step &Taken) {
          return !llvm::binary_search(Causes, Taken.Cause);
        })) {
      record(Root);
      IsWider = true;
    }
  }
  return IsWider;
}

void Census::grow(uint64_t Amount, uint64_t StateLimit) {
  const uint64_t AtFirst = Work;
  while (!IsWhole && Work < Amount && Space.numStates() < StateLimit) {
    if (Open.empty()) {
      IsWhole = !stopIgnoring();
      continue;
    }
    const StateId S = Open.back();
    Open.pop_back();
    if (IsExpanded[S])
      continue;
    Needed.findFewest(Space, S, Steps);
    record(S);
  }
  if (Work != AtFirst)
    index();
}

void Census::wander(uint64_t Amount, uint64_t StateLimit) {
  if (Work >= Amount || Space.numStates() >= StateLimit)
    return;
  Budget Allowed(Amount - Work, "", "");
  NumWalks =
      visitWalks(Space, Flat, NumWalks, Allowed, [&](ArrayRef<Step> Walk) {
        StepsFrom.resize(Space.numStates());
        for (StateId At = Space.initial(); const Step &Taken : Walk) {
          auto &Known = StepsFrom[std::exchange(At, Taken.Target)];
          if (llvm::none_of(Known, [&](const Step &Other) {
                return Other.Cause == Taken.Cause &&
                       Other.Target == Taken.Target;
              }))
            Known.push_back(Taken);
        }
        if (Space.numStates() >= StateLimit)
          Allowed.spend(Allowed.remaining() + 1);
      });
  Work = Amount;
  index();
}

void Census::index() {
  Distances = findDistances(shape(), Space.initial());
  Before.resize(StepsFrom.size());
  std::vector<Digraph::Edge> Edges;
  for (auto [From, Own] : llvm::enumerate(StepsFrom)) {
    for (const Step &Taken : Own) {
      Edges.emplace_back(Taken.Cause, From);
      if (Distances[Taken.Target] == Distances[From] + 1)
        Before[Taken.Target] = {From, Situations{Flat, Space}.syncOf(Taken)};
    }
  }
  Sources = Digraph(Space.tauCause(Flat.Net.Parts.size()), Edges);
}

/// That holds if, for each state of the monitor, one part is a party to all
/// that the state watches and to all that leads there.
bool Census::isCausal(const Monitor &Goal) const {
  std::vector<std::optional<SmallVector<uint32_t, 2>>> Shared(
      Goal.States.size());
  auto Meet = [&](StateId At, uint32_t Sync) {
    auto Parts = llvm::map_range(Flat.parties(Sync),
                                 [](Network::Party P) { return P.Part; });
    if (!Shared[At])
      Shared[At].emplace(Parts.begin(), Parts.end());
    llvm::erase_if(*Shared[At], [&](uint32_t Part) {
      return !llvm::is_contained(Parts, Part);
    });
  };
  if (Goal.Gate)
    Shared[Goal.Gate->Opens] = {Goal.Gate->Part};
  for (StateId At = 0; At < Goal.States.size(); ++At) {
    if (At != Monitor::Start || !Goal.startsAnywhere())
      Goal.forEachWatched(At, [&](uint32_t Sync) { Meet(At, Sync); });
    for (const Arc &A : Goal.States[At]) {
      if (A.Target != NoIndex && A.Label == Flat.tick())
        return false;
      if (A.Target != NoIndex && A.Target > Monitor::Matched)
        Meet(A.Target, A.Label);
    }
  }
  return llvm::none_of(
      Shared, [](const auto &Parts) { return Parts && Parts->empty(); });
}

std::vector<StateId> Census::findStarts(const Monitor &Goal) const {
  SmallVector<uint32_t> Causes;
  for (const Arc &A : Goal.States[Monitor::Start])
    Causes.push_back(A.Label);
  if (Goal.Gate) {
    const uint32_t Arc = Flat.FirstArc[Goal.Gate->Part] + Goal.Gate->Arc;
    llvm::append_range(Causes, Flat.SyncsOf[Flat.Label[Arc]]);
    if (Flat.own(Arc).Label == Tau)
      Causes.push_back(Space.tauCause(Goal.Gate->Part));
  }
  std::vector<std::pair<uint32_t, StateId>> Starts;
  for (uint32_t Cause : Causes)
    for (StateId S : Sources[Cause])
      Starts.emplace_back(Distances[S], S);
  sortUnique(Starts);
  auto States = llvm::make_second_range(Starts);
  return {States.begin(), States.end()};
}

GoalSearch::Answer Census::find(const Monitor &Goal, uint64_t StateLimit) {
  using Answer = GoalSearch::Answer;
  if (Goal.IsTrivial || Distances.empty())
    return {Answer::Unknown};
  const Situations Both{Flat, Space};
  const bool IsAnywhere = Goal.startsAnywhere();
  // Node 0 leads to each place where a match may begin.
  std::vector<Situation> Nodes(1);
  llvm::DenseMap<std::pair<StateId, StateId>, StateId> Numbers;
  auto Expand = [&](StateId Node, std::vector<Step> &Out) {
    Out.clear();
    auto Add = [&](Situation To) {
      auto [Known, IsNew] =
          Numbers.try_emplace({To.State, To.At}, Nodes.size());
      if (IsNew)
        Nodes.push_back(To);
      Out.push_back(
          {To.Sync == NoIndex ? Tau : FirstEvent, Known->second, To.Sync});
    };
    if (Node == 0) {
      for (StateId S : IsAnywhere ? findStarts(Goal) : std::vector<StateId>{0})
        Add({S, Monitor::Start, NoIndex});
      return false;
    }
    const Situation From = Nodes[Node];
    for (const Step &Taken : StepsFrom[From.State])
      Both.forEachAfter(Goal, From, Taken, [&](Situation To) {
        if (To.At != Monitor::Start || !IsAnywhere)
          Add(To);
      });
    return From.At == Monitor::Matched;
  };
  Budget States(StateLimit, "", "");
  std::optional<Run> Found = findShortest(0, Expand, States);
  if (!Found)
    return {IsWhole && !States.exhausted() && isCausal(Goal)
                ? Answer::Impossible
                : Answer::Unknown};

  std::vector<Situation> Way;
  for (StateId S = Nodes[Found->Steps.front().Target].State; S != 0;
       S = Before[S].first)
    Way.push_back({S, Monitor::Start, Before[S].second});
  Way.push_back({0, Monitor::Start, NoIndex});
  std::reverse(Way.begin(), Way.end());
  for (const Step &Taken : llvm::drop_begin(Found->Steps))
    Way.push_back(
        {Nodes[Taken.Target].State, Nodes[Taken.Target].At, Taken.Cause});
  return Both.keepNeeded(Way);
}
