// A script has one step for all that happens between two states of rest.

#include "Engine/Scripts.h"

#include "Engine/Search.h"
#include "wright/IR/Fsm.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

static Datum merged(Datum Into, Datum More) {
  for (auto [Key, Content] : More.members())
    Into = Into.with(Key, Content);
  return Into;
}

static Datum joined(Datum List, Datum More) {
  if (List == Datum() || More == Datum())
    return std::max(List, More);
  return Datum::list(
      llvm::to_vector(llvm::concat<const Datum>(List.items(), More.items())));
}

/// Adds what \p Taken reads and does to \p Own, and first values to \p First.
static void gather(const MachineSpace &Space, const Step &Taken,
                   ScriptStep &Own, Datum &First) {
  MachineSpace::Detail Did = Space.detailOf(Taken);
  Own.Wait += Did.Wait;
  Own.IsIgnored |= Did.IsIgnored;
  Own.Data = merged(Own.Data, Did.Data);
  Own.Given = merged(Own.Given, Did.Given);
  First = merged(First, Did.First);
  Own.Outputs = joined(Own.Outputs, Did.Outputs);
  for (Datum Fact : Did.Assumes.items())
    if (!llvm::is_contained(Own.Assumes.items(), Fact))
      Own.Assumes = joined(Own.Assumes, Datum::list(Fact));
  if (!Own.Where)
    Own.Where = Space.info(Taken).Where;
}

static void observe(const StateMachine &Machine, const MachineSpace &Space,
                    StateId At, ScriptStep &Own) {
  Own.States = Datum::list(
      llvm::map_to_vector<2>(Machine.configuration(Space, At), Datum::string));
  Own.Variables = Space.variablesIn(At);
}

bool wright::startsEntry(const MachineSpace &Space, StateId From,
                         const Step &Taken) {
  return Space.hasData() ? Space.isAtRest(From) : Taken.Label != Tau;
}

std::vector<ScriptStep> wright::scriptOf(const StateMachine &Machine,
                                         const MachineSpace &Space,
                                         ArrayRef<Step> Steps, Suite &In,
                                         StateId From) {
  std::vector<ScriptStep> Script(1);
  StateId At = From == NoIndex ? Space.initial() : From;
  for (const Step &Taken : Steps) {
    if (startsEntry(Space, At, Taken)) {
      observe(Machine, Space, At, Script.back());
      Script.push_back({Taken.Label == Tau
                            ? Tau
                            : In.Events.intern(Space.labels()[Taken.Label])});
    }
    Datum First;
    gather(Space, Taken, Script.back(), First);
    // A first value holds from the start, though it is chosen when it is read.
    Script[0].Given = merged(Script[0].Given, First);
    for (size_t I = 0; First != Datum() && I + 1 < Script.size(); ++I)
      Script[I].Variables = merged(First, Script[I].Variables);
    At = Taken.Target;
  }
  observe(Machine, Space, At, Script.back());
  return Script;
}

bool wright::runToRest(MachineSpace &Space, std::vector<Step> &Steps) {
  Budget States(UINT64_MAX, "states", "");
  std::optional<Run> Rest = findShortest(
      Steps.empty() ? Space.initial() : Steps.back().Target,
      [&](StateId S, std::vector<Step> &Out) {
        if (Space.isAtRest(S))
          return true;
        Space.successors(S, Out);
        // A test that needs no more transitions takes none that it can help.
        std::stable_partition(Out.begin(), Out.end(), [&](const Step &Next) {
          return Space.detailOf(Next).IsIdle;
        });
        return false;
      },
      States);
  if (Rest)
    llvm::append_range(Steps, Rest->Steps);
  return Rest.has_value();
}

ScriptPlayer::ScriptPlayer(const StateMachine &Machine, bool Probes)
    : Machine(Machine), Space(Machine.open({}, {.Kind = Stepping::Timed,
                                                .IgnoresUnhandled = true,
                                                .Probes = Probes})),
      Walk(*Space) {}

std::vector<ScriptPlayer::Outcome>
ScriptPlayer::step(ArrayRef<StateId> From, const ScriptStep &Next,
                   const LabelTable &Events) {
  IsCutShort = false;
  Stimulus What{Tau, {}, Next.Data, Next.Given, Next.Wait};
  if (Next.Event != Tau) {
    What.Name = Datum::string(Events[Next.Event]);
    What.Event = Machine.MatchesPrefixes
                     ? findLongestPrefix(Space->labels(), Events[Next.Event])
                     : Space->labels().find(Events[Next.Event]);
    if (What.Event == NoIndex)
      What.Event = Space->labels().find("*");
  }
  std::vector<Outcome> All;
  for (StateId Start : From) {
    LabelId Label = Space->labelOf(What);
    Walk.start(Start);
    bool IsTaken = Label != Tau && Label != NoIndex && Walk.take(Label);
    Walk.settle([&](const Step &) {
      bool HasRoom = Walk.links().size() < MostSteps;
      IsCutShort |= !HasRoom;
      return HasRoom;
    });
    auto Add = [&](StateId To, std::vector<Step> Steps) {
      Outcome &New = All.emplace_back(
          Start, To, std::move(Steps),
          ScriptStep{Next.Event, !IsTaken && Next.Event != Tau});
      Datum First;
      for (const Step &Taken : New.Steps)
        gather(*Space, Taken, New.Found, First);
      New.Found.Wait = Next.Wait;
      New.Found.Given = merged(New.Found.Given, First);
      observe(Machine, *Space, To, New.Found);
    };
    if (!Space->hasData() && !IsTaken)
      Add(Start, {});
    for (const Ways::Link &L : Walk.links()) {
      if (!Space->isAtRest(L.Taken.Target))
        continue;
      std::vector<Step> Way = Walk.wayTo(L.From);
      Way.push_back(L.Taken);
      Add(L.Taken.Target, std::move(Way));
    }
  }
  return All;
}

ScriptPlayer::Played ScriptPlayer::play(ArrayRef<ScriptStep> Script,
                                        const LabelTable &Events, Judge Accepts,
                                        bool Stops, StateId From) {
  // A few states mostly hold a run that fits, where all may be very many.
  for (size_t MostStates = 64;; MostStates *= 8)
    if (std::optional<Played> Result =
            playWithin(MostStates, Script, Events, Accepts, Stops, From))
      return std::move(*Result);
}

std::optional<ScriptPlayer::Played>
ScriptPlayer::playWithin(size_t MostStates, ArrayRef<ScriptStep> Script,
                         const LabelTable &Events, Judge Accepts, bool Stops,
                         StateId From) {
  Played Result;
  bool HasDropped = false;
  std::vector<std::vector<Outcome>> Layers;
  std::vector<StateId> At{From == NoIndex ? Space->initial() : From};
  for (const ScriptStep &Next : Script) {
    std::vector<Outcome> All = step(At, Next, Events);
    auto Fitting =
        std::stable_partition(All.begin(), All.end(), [&](const Outcome &O) {
          return Accepts ? Accepts(Next, O.Found) : Next.findsSameAs(O.Found);
        });
    Result.IsEndless = All.empty();
    if (IsCutShort)
      Result.CutShort = std::min(Result.CutShort, Layers.size());
    if (Fitting == All.begin())
      Result.Difference = std::min(Result.Difference, Layers.size());
    if (All.empty() || (Stops && Fitting == All.begin()))
      break;
    Result.IsOpen |=
        Fitting == All.begin() ? All.size() > 1 : Fitting != All.end();
    All.erase(std::max(Fitting, All.begin() + 1), All.end());
    llvm::SmallSetVector<StateId, 4> Targets;
    for (const Outcome &O : All)
      Targets.insert(O.To);
    HasDropped |= Targets.size() > MostStates && Result.Difference == NoIndex;
    At = Targets.getArrayRef().take_front(MostStates);
    Layers.push_back(std::move(All));
  }
  if (HasDropped &&
      (Result.Difference != NoIndex || (!Accepts && !Result.IsOpen)))
    return std::nullopt;
  std::vector<Outcome *> Chain;
  for (std::vector<Outcome> &Layer : llvm::reverse(Layers)) {
    Chain.push_back(&*llvm::find_if(Layer, [&](const Outcome &O) {
      return Chain.empty() || O.To == Chain.back()->From;
    }));
    std::vector<StateId> Before;
    for (const Outcome &O : Layer) {
      if (!llvm::is_contained(At, O.To))
        continue;
      Before.push_back(O.From);
      if (&O != Chain.back())
        llvm::append_range(Result.Others, O.Steps);
    }
    At = std::move(Before);
  }
  for (Outcome *O : llvm::reverse(Chain)) {
    llvm::append_range(Result.Steps, O->Steps);
    Result.Script.push_back(O->Found);
  }
  return Result;
}
