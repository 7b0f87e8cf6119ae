// A run is completed by letting each part that has something to initiate take
// its plain option. If that has no end, each part heads for its own, and if
// that fails too, a search is made.

#include "Engine/Explore/Stepper.h"
#include "Engine/PlainRuns.h"

#include "Planner.h"

using namespace wright;

/// Takes plain options until no part has anything to initiate. Where that comes
/// back to a state, it cuts out the loop and takes the next option there.
class PlainRuns::Completion {
public:
  Completion(const PlainRuns &Runs, std::vector<StateId> Locals)
      : Runs(Runs), Flat(Runs.Flat), Locals(std::move(Locals)) {}

  /// Returns whether it came to rest.
  bool run(uint64_t MostSteps) {
    for (bool HasMoved = true; HasMoved;) {
      for (uint32_t Part = Locals.size(); Part-- > 0;)
        if (Runs.Owing.has(Part, Locals))
          Pending.push_back(Part);
      if (Pending.empty())
        return true;
      for (HasMoved = false; !Pending.empty();) {
        uint32_t Part = Pending.pop_back_val();
        if (!Runs.Owing.has(Part, Locals) || !move(Part))
          continue;
        if (MostSteps-- == 0)
          return false;
        HasMoved = true;
      }
    }
    return false;
  }

  /// The same, but a part moves away from its end only if no part can move
  /// towards its own.
  bool windDown(uint64_t MostSteps) {
    auto Parts = llvm::seq<uint32_t>(Locals.size());
    auto Owes = [&](uint32_t Part) { return Runs.Owing.has(Part, Locals); };
    while (llvm::any_of(Parts, Owes)) {
      bool HasMoved = false;
      for (llvm::append_range(Pending, Parts); !Pending.empty();) {
        if (!move(Pending.pop_back_val(), true))
          continue;
        if (MostSteps-- == 0)
          return false;
        HasMoved = true;
      }
      if (!HasMoved &&
          (MostSteps-- == 0 || llvm::none_of(Parts, [&](uint32_t Part) {
             return Owes(Part) && move(Part);
           })))
        return false;
    }
    return true;
  }

  std::vector<uint32_t> Syncs;
  /// How many arcs it has taken, and how many Syncs it has cut out with loops.
  uint64_t Taken = 0, Undone = 0;

private:
  /// The first arc with which a party can take its label, or NoIndex.
  uint32_t arcFor(Network::Party P) const {
    ArrayRef<uint32_t> Own = Flat.leaving(
        Flat.FirstState[P.Part] + Locals[P.Part], Flat.ArcsOf[Flat.labelOf(P)]);
    return Own.empty() ? NoIndex : Own.front();
  }

  static uint64_t hashOf(uint64_t State) { return hashState<1>(&State, 1); }

  void take(uint32_t Arc) {
    uint32_t Part = Flat.PartOfState[Flat.Source[Arc]];
    Hash ^= hashOf(Flat.Source[Arc]) ^ hashOf(Flat.Target[Arc]);
    Locals[Part] = Flat.Target[Arc] - Flat.FirstState[Part];
    Pending.push_back(Part);
    ++Taken;
  }

  /// How many options to pass over, since they were tried in this state.
  uint32_t revisit(uint32_t Part) {
    uint64_t Key = (Hash + Part) >> 1;
    Visit &Here = Visits[Key];
    if (Here.Steps != NoIndex) {
      Undone += Syncs.size() - Here.Steps;
      Syncs.resize(Here.Steps);
      for (; Path.back() != Key; Path.pop_back())
        Visits.find(Path.back())->second.Steps = NoIndex;
    } else {
      Here.Steps = Syncs.size();
      Path.push_back(Key);
    }
    return Here.Tries++;
  }

  bool move(uint32_t Part, bool IsHomeward = false) {
    SmallVector<std::pair<uint32_t, uint32_t>, 4> Possible;
    std::optional<uint32_t> Passed;
    for (uint32_t Arc : Runs.Ranked[Flat.FirstState[Part] + Locals[Part]]) {
      if (IsHomeward && (!Possible.empty() || Runs.ToEnd[Flat.Target[Arc]] >=
                                                  Runs.ToEnd[Flat.Source[Arc]]))
        continue;
      if (Flat.own(Arc).Label == Tau)
        Possible.emplace_back(Arc, NoIndex);
      for (uint32_t Sync : Flat.SyncsOf[Flat.Label[Arc]])
        if (Sync != Flat.tick() &&
            llvm::all_of(Flat.parties(Sync), [&](Network::Party P) {
              return arcFor(P) != NoIndex;
            }))
          Possible.emplace_back(Arc, Sync);
      if (Possible.size() > 1 && !Passed)
        Passed = revisit(Part);
      if (Passed && *Passed < Possible.size())
        break;
    }
    if (Possible.empty())
      return false;
    auto [Arc, Sync] = Possible[Passed.value_or(0) % Possible.size()];
    take(Arc);
    if (Sync == NoIndex)
      return true;
    Syncs.push_back(Sync);
    for (Network::Party P : llvm::reverse(Flat.parties(Sync)))
      if (P.Part != Part)
        take(arcFor(P));
    return true;
  }

  struct Visit {
    /// The length of the run at that point, if it is still on the run.
    uint32_t Steps = NoIndex, Tries = 0;
  };

  const PlainRuns &Runs;
  const FlatNetwork &Flat;
  std::vector<StateId> Locals;
  SmallVector<uint32_t> Pending;
  uint64_t Hash = 0;
  llvm::DenseMap<uint64_t, Visit> Visits;
  std::vector<uint64_t> Path;
};

void PlainRuns::measureToEnd() {
  std::vector<Digraph::Edge> Backward;
  std::vector<uint32_t> Open;
  for (uint32_t Arc = 0; Arc < Flat.Source.size(); ++Arc) {
    Backward.emplace_back(Flat.Target[Arc], Flat.Source[Arc]);
    if (Flat.own(Arc).Label == Tick)
      Open.push_back(Flat.Source[Arc]);
  }
  for (auto [Part, P] : llvm::enumerate(Flat.Net.Parts))
    if (P.Parent == NoIndex)
      Open.push_back(Flat.FirstState[Part] + P.Table->Initial);
  ToEnd = findDistances({Flat.FirstState.back(), Backward}, Open);
}

void PlainRuns::runOn(GoalSearch::Answer &Found, uint64_t StateLimit) {
  constexpr uint64_t MostStates = 2000, StepsPerState = 4;
  // One request may set off a cascade of calls that is longer than the model.
  const uint64_t MostSteps = std::max(
      MostStates + StepsPerState * Flat.FirstState.back(), 2 * MostToRest);
  // Plain options that so often found no end are tried last.
  constexpr uint64_t MostWasted = 100'000;
  const bool IsHomewardFirst = Wasted > MostWasted;
  for (bool IsHomeward : {IsHomewardFirst, !IsHomewardFirst}) {
    if (IsHomeward && ToEnd.empty())
      measureToEnd();
    Completion Rest(*this, Found.End);
    // Where runs so often came to no rest, one gets little more than others
    // took.
    const uint64_t Usual =
        Restive > 2 * MostWasted
            ? 2 * MostToRest + Found.Run.size() + Found.End.size()
            : UINT64_MAX;
    // A queue may hold as many messages as there are parts for each to pass.
    const uint64_t ToDrain =
        StepsPerState * Found.Run.size() * Found.End.size();
    const bool IsAtRest =
        IsHomeward ? Rest.windDown(std::min(Usual, MostSteps + ToDrain))
                   : Rest.run(std::min(Usual, MostSteps));
    if (!IsHomeward)
      Wasted += IsAtRest ? Rest.Undone : Rest.Taken;
    if (IsAtRest) {
      MostToRest = std::max(MostToRest, Rest.Taken);
      return llvm::append_range(Found.Run, Rest.Syncs);
    }
    Restive += Rest.Taken;
  }
  if (!canAfford() || InVain > 5 * MostWasted)
    return;
  if (!WithRest)
    addRest(WithRest.emplace(Flat.Net));
  Network From = startingAt(*WithRest, Found.End);
  Monitor Goal;
  Goal.add(Monitor::Start, uint32_t(From.Syncs.size() - 1), Monitor::Matched);
  Planner Own(From);
  const GoalSearch::Answer Way = Own.search(
      Goal, std::min(StateLimit, MostStates + Flat.FirstState.back()));
  InVain = Way.Kind == GoalSearch::Answer::Found
               ? 0
               : InVain + Own.work() + Flat.Source.size();
  for (uint32_t Sync : Way.Run)
    if (Sync < Flat.tick())
      Found.Run.push_back(Sync);
  Spared += Own.work();
}
