// A test catches a mutant if no run of it finds what the script says. A search
// over both machines at once finds such a test, or shows that there is none.

#include "Analysis/Mutation/ChartSlips.h"
#include "Analysis/Testing/MachineTests.h"
#include "Chart/Chart.h"
#include "Engine/Scripts.h"
#include "Engine/Search.h"

using namespace wright;

namespace {
class ChartMutants final : public Mutants {
public:
  ChartMutants(const StateMachine &Machine, uint64_t StateLimit,
               PassContext &Ctx)
      : Machine(Machine), Map(mappingOf(Ctx.module())), StateLimit(StateLimit),
        Quiet(Ctx.session().Sources), Right(Machine),
        Space(Machine.open(
            {}, {.Kind = Stepping::Concrete,
                 .Probes = true,
                 .TriesAllEvents = !Machine.Chart->HasNoRefusals &&
                                   Map.Unhandled != Mapping::Refusal::Undefined,
                 .WaitsShort = true})) {
    std::vector<StringRef> Events;
    for (llvm::BitVector Own = Machine.ownEvents();
         LabelId Event : llvm::seq<LabelId>(FirstEvent, Own.size()))
      if (!Own[Event] && Machine.events()[Event] != "*" &&
          Map.Unhandled != Mapping::Refusal::Undefined)
        Events.push_back(Machine.events()[Event]);
    Slips = listSlips(*Machine.Chart, Events, Faults);
  }

  ArrayRef<Fault> faults() const override { return Faults; }
  uint32_t judge(size_t Fault, const Suite &Tests) override;
  Finding findTest(size_t Fault, Suite &In) override;

private:
  ScriptPlayer &mutant(size_t Fault);
  bool looksRight(const ScriptStep &Expected, const ScriptStep &Found) const;
  /// The ways from one state of rest to the next.
  std::vector<std::vector<Step>> waysFrom(StateId S);

  const StateMachine &Machine;
  const Mapping &Map;
  uint64_t StateLimit;
  Diagnostics Quiet;
  ScriptPlayer Right;
  std::unique_ptr<MachineSpace> Space;
  std::vector<Fault> Faults;
  std::vector<ChartSlip> Slips;

  size_t Current = NoIndex;
  std::unique_ptr<Statechart> Copy;
  std::shared_ptr<const StateMachine> Mutated;
  std::optional<ScriptPlayer> Wrong;
};
} // namespace

ScriptPlayer &ChartMutants::mutant(size_t Fault) {
  if (std::exchange(Current, Fault) != Fault) {
    Wrong.reset();
    Copy = std::make_unique<Statechart>(*Machine.Chart);
    Slips[Fault](*Copy);
    Mutated = makeMachine(*Copy, Quiet, UINT64_MAX, &Map);
    Wrong.emplace(*Mutated);
  }
  return *Wrong;
}

/// Without a mapping everything shows.
bool ChartMutants::looksRight(const ScriptStep &Expected,
                              const ScriptStep &Found) const {
  bool SeesAll = !Map.loc();
  auto Has = [&](std::string Harness::*Part) {
    return SeesAll || llvm::any_of(Map.Harnesses.Values, [&](const Harness &H) {
             return !(H.*Part).empty();
           });
  };
  for (auto [Key, Value] : Expected.Variables.members())
    if (const VariableMeaning *Own = Map.variable(Key.text());
        (SeesAll || (Own && VariableMeaning::has(Own->Get))) &&
        Found.Variables.find(Key).value_or(Value) != Value)
      return false;
  auto Seen = [&](Datum Outputs) {
    return llvm::to_vector(
        llvm::make_filter_range(Outputs.items(), [&](Datum Output) {
          return Has(&Harness::Observe)
                     ? Map.Actions[Output.text()].Kind != Meaning::Ignore
                     : Map.Actions[Output.text()].Kind == Meaning::Run;
        }));
  };
  auto Wanted = Seen(Expected.Outputs), Made = Seen(Found.Outputs);
  // Code under `actions:` only checks that its action was done.
  return (!Has(&Harness::State) || Expected.States == Found.States) &&
         (Map.Unhandled != Mapping::Refusal::Reject ||
          Expected.IsIgnored == Found.IsIgnored) &&
         (Has(&Harness::Observe) ? Wanted == Made
                                 : llvm::all_of(Wanted, [&](Datum D) {
                                     return llvm::is_contained(Made, D);
                                   }));
}

uint32_t ChartMutants::judge(size_t Fault, const Suite &Tests) {
  for (auto [Position, Test] : llvm::enumerate(Tests.tests())) {
    std::vector<ScriptStep> Derived(Test.Script.empty());
    if (Test.Script.empty()) {
      for (LabelId Event : Test.Events)
        Derived.push_back({Event});
      Derived = Right.play(Derived, Tests.Events).Script;
    }
    if (mutant(Fault)
            .play(
                Test.Script.empty() ? Derived : Test.Script, Tests.Events,
                [&](auto &A, auto &B) { return looksRight(A, B); }, true)
            .Difference != NoIndex)
      return Position;
  }
  return NoIndex;
}

std::vector<std::vector<Step>> ChartMutants::waysFrom(StateId S) {
  std::vector<Step> First;
  Space->successors(S, First);
  std::vector<std::vector<Step>> All;
  Ways Walk(*Space);
  for (const Step &Next : First) {
    if (Space->isAtRest(Next.Target)) {
      All.push_back({Next});
      continue;
    }
    Walk.start(Next.Target);
    Walk.settle(
        [&](const Step &Later) { return !Space->detailOf(Later).Wait; });
    for (const Ways::Link &L : Walk.links()) {
      if (!Space->isAtRest(L.Taken.Target))
        continue;
      All.push_back({Next});
      llvm::append_range(All.back(), Walk.wayTo(L.From));
      All.back().push_back(L.Taken);
    }
  }
  return All;
}

Mutants::Finding ChartMutants::findTest(size_t Fault, Suite &In) {
  ScriptPlayer &Player = mutant(Fault);
  // A node is a state of each machine, and a step's Cause is its way in Taken.
  std::vector<std::pair<StateId, StateId>> Nodes{
      {Space->initial(), Player.space().initial()}};
  llvm::DenseMap<std::pair<StateId, StateId>, uint32_t> Numbers;
  std::vector<std::vector<Step>> Taken;
  bool MayDiffer = false;
  Budget States(StateLimit, "states", "");
  std::optional<Run> Found = findShortest(
      0,
      [&](StateId Node, std::vector<Step> &Out) {
        Out.clear();
        auto [Own, Other] = Nodes[Node];
        for (std::vector<Step> &Way : waysFrom(Own)) {
          ScriptStep Expected = scriptOf(Machine, *Space, Way, In, Own).back();
          std::vector<ScriptPlayer::Outcome> All =
              Player.step(Other, Expected, In.Events);
          bool IsSure = llvm::none_of(Way, [&](const Step &S) {
            return Space->detailOf(S).IsAmbiguous;
          });
          size_t Wrong =
              std::erase_if(All, [&](const ScriptPlayer::Outcome &O) {
                return !looksRight(Expected, O.Found);
              });
          Taken.push_back(Way);
          if (All.empty())
            return true;
          MayDiffer |= IsSure && (Wrong || llvm::any_of(All, [&](auto &O) {
                                    return O.To != All[0].To;
                                  }));
          auto [Entry, IsNew] =
              Numbers.try_emplace({Way.back().Target, All[0].To}, Nodes.size());
          if (IsNew)
            Nodes.push_back(Entry->first);
          Out.push_back(
              {FirstEvent, Entry->second, uint32_t(Taken.size() - 1)});
        }
        States.spend(Out.size());
        return false;
      },
      States);
  if (!Found) {
    if (States.exhausted() || (!MayDiffer && Space->isPartial()))
      return {Finding::Unknown};
    return MayDiffer
               ? Finding{Finding::Elusive}
               : Finding{Finding::Equivalent, {}, "no run shows a difference"};
  }
  std::vector<Step> Steps;
  for (const Step &Next : Found->Steps)
    llvm::append_range(Steps, Taken[Next.Cause]);
  llvm::append_range(Steps, Taken.back());
  TestCase Test = machineTest(Machine, *Space, Steps, In);
  // The search followed one of the mutant's ways, and a test must fail on all.
  if (Player
          .play(
              Test.Script, In.Events,
              [&](auto &A, auto &B) { return looksRight(A, B); }, true)
          .Difference == NoIndex)
    return {Finding::Elusive};
  return {Finding::Found, std::move(Test)};
}

std::unique_ptr<Mutants> wright::seedChart(const StateMachine &Machine,
                                           uint64_t StateLimit,
                                           PassContext &Ctx) {
  return std::make_unique<ChartMutants>(Machine, StateLimit, Ctx);
}
