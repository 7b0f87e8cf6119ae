// A test catches a mutant if no run of it finds what the script says. A search
// over both machines at once finds such a test, or shows that there is none.
// Where they have too many states, the sites of the fault lead the search, or
// are proved out of reach.

#include "Analysis/Mutation/ChartSlips.h"
#include "Analysis/Testing/MachineTests.h"
#include "Chart/Chart.h"
#include "Chart/Names.h"
#include "Engine/Scripts.h"
#include "Engine/Search.h"

#include <map>

using namespace wright;

namespace {
class ChartMutants final : public Mutants {
public:
  ChartMutants(const StateMachine &Machine, uint64_t StateLimit,
               PassContext &Ctx)
      : Machine(Machine), Map(mappingOf(Ctx.module())), StateLimit(StateLimit),
        Quiet(Ctx.session().Sources), Right(Machine, true),
        TriesAllEvents(!Machine.Chart->HasNoRefusals &&
                       Map.Unhandled != Mapping::Refusal::Undefined),
        Reach(Machine, {.Probes = true, .TriesAllEvents = TriesAllEvents},
              {StateLimit / 5 + 1, "states", ""}),
        Space(Reach.space()), OwnEvents(Machine.ownEvents()),
        Slips(listSlips(*Machine.Chart, Space,
                        {TriesAllEvents, has(&Harness::State)}, Faults,
                        IsSample)) {
    for (const ChartSlip &Slip : Slips)
      for (uint32_t Item : Slip.Sites)
        Visits[Item];
    Visits[Space.numTransitions()];
    const std::vector<std::string> Names = Machine.Chart->uniqueNames();
    for (auto [V, Name] : llvm::enumerate(Names))
      ItemOfState[Name] = Space.numTransitions() + V;
    HasIdleBranches = llvm::any_of(
        chart::Names(*Machine.Chart, &Map).all(), [](const chart::Name &N) {
          return N.Is == chart::Name::Variable && N.IsRelevant && !N.Steers;
        });
  }

  ArrayRef<Fault> faults() const override { return Faults; }
  uint32_t judge(size_t Fault, const Suite &Tests) override;
  Finding findTest(size_t Fault, Suite &In) override;

  /// Whether it tries no proofs, and no long searches.
  bool IsHasty = false;

private:
  /// A test, and an entry of its script.
  using Visit = std::pair<uint32_t, uint32_t>;
  struct Judged {
    std::vector<ScriptStep> Script;
    /// The model's state after each entry. Empty unless it has just one run.
    std::vector<StateId> Rests = {};
  };

  void seed(size_t Fault);
  /// Without a mapping everything shows.
  bool has(std::string Harness::*Part) const {
    return !Map.loc() ||
           llvm::any_of(Map.Harnesses.Values,
                        [&](const Harness &H) { return !(H.*Part).empty(); });
  }
  bool looksRight(const ScriptStep &Expected, const ScriptStep &Found) const;
  ScriptPlayer::Played playWrong(ArrayRef<ScriptStep> Script, const Suite &In) {
    return Wrong->play(
        Script, In.Events, [&](auto &A, auto &B) { return looksRight(A, B); },
        true);
  }
  void index(const Suite &Tests);
  /// Whether a test fails on the mutant, given its visits to the fault's sites.
  bool fails(ArrayRef<Visit> Own, const Suite &In);
  /// The ways from one state of rest to the next.
  std::vector<std::vector<Step>> waysFrom(StateId S);
  /// Searches both machines after \p Steps. With \p Merges, it passes over the
  /// values that decide nothing.
  Finding compare(std::vector<Step> Steps, uint64_t MostStates, bool Merges,
                  Suite &In);

  const StateMachine &Machine;
  const Mapping &Map;
  uint64_t StateLimit;
  Patience Allowance{StateLimit};
  Diagnostics Quiet;
  ScriptPlayer Right;
  bool TriesAllEvents;
  MachineTests Reach;
  MachineSpace &Space;
  llvm::BitVector OwnEvents;
  std::vector<Fault> Faults;
  std::vector<ChartSlip> Slips;
  /// Whether values that steer nothing choose among assignments.
  bool HasIdleBranches;
  llvm::StringMap<uint32_t> ItemOfState;
  /// The tests so far, and for each site where they pass it or are in it.
  std::vector<Judged> Indexed;
  llvm::DenseMap<uint32_t, std::vector<Visit>> Visits;
  llvm::DenseSet<uint32_t> Sought;
  /// The ways from each state so far, with what a test does and finds on each.
  std::map<StateId, std::vector<std::pair<std::vector<Step>, ScriptStep>>>
      Known;

  size_t Current = NoIndex;
  std::unique_ptr<Statechart> Copy;
  std::shared_ptr<const StateMachine> Mutated;
  std::optional<ScriptPlayer> Wrong;
};
} // namespace

void ChartMutants::seed(size_t Fault) {
  if (std::exchange(Current, Fault) == Fault)
    return;
  Wrong.reset();
  Copy = std::make_unique<Statechart>(*Machine.Chart);
  Slips[Fault].Apply(*Copy);
  Mutated = makeMachine(*Copy, Quiet, UINT64_MAX, &Map);
  Wrong.emplace(*Mutated);
}

bool ChartMutants::looksRight(const ScriptStep &Expected,
                              const ScriptStep &Found) const {
  bool SeesAll = !Map.loc();
  for (auto [Key, Value] : Expected.Variables.members())
    if (const VariableMeaning *Own = Map.variable(Key.text());
        (SeesAll || (Own && VariableMeaning::has(Own->Get))) &&
        Found.Variables.find(Key).value_or(Value) != Value)
      return false;
  auto Seen = [&](Datum Outputs) {
    return llvm::to_vector(
        llvm::make_filter_range(Outputs.items(), [&](Datum Output) {
          return has(&Harness::Observe)
                     ? Map.Actions[Output.text()].Kind != Meaning::Ignore
                     : Map.Actions[Output.text()].Kind == Meaning::Run;
        }));
  };
  auto Wanted = Seen(Expected.Outputs), Made = Seen(Found.Outputs);
  // Code under `actions:` only checks that its action was done.
  return (!has(&Harness::State) || Expected.States == Found.States) &&
         (Map.Unhandled != Mapping::Refusal::Reject ||
          Expected.IsIgnored == Found.IsIgnored) &&
         (has(&Harness::Observe) ? Wanted == Made
                                 : llvm::all_of(Wanted, [&](Datum D) {
                                     return llvm::is_contained(Made, D);
                                   }));
}

void ChartMutants::index(const Suite &Tests) {
  const MachineSpace &Played = Right.space();
  SmallVector<uint32_t> Items;
  for (const TestCase &Test : Tests.tests().drop_front(Indexed.size())) {
    Judged New{Test.Script};
    if (Test.Script.empty()) {
      New.Script.emplace_back();
      for (LabelId Event : Test.Events)
        New.Script.push_back({Event});
    }
    ScriptPlayer::Played Run = Right.play(New.Script, Tests.Events);
    for (const Step &Taken : Run.Steps) {
      Played.appendItems(&Taken, Items);
      if (!Played.isAtRest(Taken.Target))
        continue;
      for (uint32_t State : New.Rests.empty()
                                ? ArrayRef<uint32_t>()
                                : Played.activeIn(New.Rests.back()))
        for (; State != 0; State = Machine.ChartStates[State].Parent)
          Items.push_back(ItemOfState.lookup(Machine.ChartStates[State].Name));
      // The root is always active.
      Items.push_back(Played.numTransitions());
      for (uint32_t Item : Items)
        if (auto Site = Visits.find(Item); Site != Visits.end())
          Site->second.emplace_back(Indexed.size(), New.Rests.size());
      Items.clear();
      New.Rests.push_back(Taken.Target);
    }
    if (Run.IsOpen || !Run.Others.empty() || !Machine.isAsDrawn() ||
        (Run.Difference != NoIndex && !Test.Script.empty()))
      New.Rests.clear();
    if (Test.Script.empty())
      New.Script = std::move(Run.Script);
    Indexed.push_back(std::move(New));
  }
}

/// Away from the sites both machines do the same. So the mutant starts where
/// the model stands before a visit, and is played only until they agree again.
bool ChartMutants::fails(ArrayRef<Visit> Own, const Suite &In) {
  const auto &[Script, Rests] = Indexed[Own.front().first];
  auto After = [&, &Rests = Rests](uint32_t Entry) {
    return Rests.empty()
               ? NoIndex
               : carryOver(Right.space(), Rests[Entry], Wrong->space());
  };
  for (uint32_t Next = 0; uint32_t Entry : llvm::make_second_range(Own)) {
    if (Entry < Next)
      continue;
    StateId At = Entry ? After(Entry - 1) : Wrong->space().initial();
    Next = Entry;
    do {
      std::vector<ScriptPlayer::Outcome> All;
      if (At != NoIndex)
        All = Wrong->step(At, Script[Next], In.Events);
      if (All.size() != 1)
        return playWrong(Script, In).Difference != NoIndex;
      if (!looksRight(Script[Next], All[0].Found))
        return true;
      At = All[0].To;
      ++Next;
    } while (Next < Script.size() && At != After(Next - 1));
  }
  return false;
}

uint32_t ChartMutants::judge(size_t Fault, const Suite &Tests) {
  index(Tests);
  std::vector<Visit> All;
  if (Slips[Fault].Sites.empty())
    All = Visits[Space.numTransitions()];
  for (uint32_t Item : Slips[Fault].Sites)
    llvm::append_range(All, Visits[Item]);
  llvm::sort(All);
  for (ArrayRef<Visit> Left = All; !Left.empty();) {
    ArrayRef<Visit> Own =
        Left.take_while([&](Visit V) { return V.first == Left[0].first; });
    seed(Fault);
    if (fails(Own, Tests))
      return Own[0].first;
    Left = Left.drop_front(Own.size());
  }
  return NoIndex;
}

std::vector<std::vector<Step>> ChartMutants::waysFrom(StateId S) {
  std::vector<Step> First, More;
  Space.successors(S, First);
  SmallVector<LabelId> Others;
  for (LabelId Event = FirstEvent; TriesAllEvents && Event < OwnEvents.size();
       ++Event)
    if (!OwnEvents[Event] &&
        llvm::none_of(First, [&](Step Next) { return Next.Label == Event; }))
      Others.push_back(Event);
  // A wait stops just before its timer, or goes on where there is none.
  if (int64_t Time = First.empty() || Space.idleWait(S)
                         ? Space.idleWait(S)
                         : Space.detailOf(First[0]).Wait - 1;
      Time > 0)
    Others.push_back(Space.labelOf({.Wait = Time}));
  for (LabelId Label : Others) {
    Space.stepsWith(S, Label, More);
    llvm::append_range(First, More);
  }
  std::vector<std::vector<Step>> All;
  Ways Walk(Space);
  for (const Step &Next : First) {
    if (Space.isAtRest(Next.Target)) {
      All.push_back({Next});
      continue;
    }
    Walk.start(Next.Target);
    Walk.settle([&](const Step &Later) { return !Space.detailOf(Later).Wait; });
    for (const Ways::Link &L : Walk.links()) {
      if (!Space.isAtRest(L.Taken.Target))
        continue;
      All.push_back({Next});
      llvm::append_range(All.back(), Walk.wayTo(L.From));
      All.back().push_back(L.Taken);
    }
  }
  return All;
}

Mutants::Finding ChartMutants::compare(std::vector<Step> Steps,
                                       uint64_t MostStates, bool Merges,
                                       Suite &In) {
  MachineSpace &Other = Wrong->space();
  // A node is a state of each machine, and a step's Cause is its way in Taken.
  std::vector<std::pair<StateId, StateId>> Nodes{
      {Space.initial(), Other.initial()}};
  if (!Steps.empty()) {
    TestCase Test = machineTest(Machine, Space, Steps, In);
    ScriptPlayer::Played Lead = playWrong(Test.Script, In);
    if (Lead.Difference != NoIndex)
      return {Finding::Found, std::move(Test)};
    Nodes[0] = {Steps.back().Target, Lead.Steps.back().Target};
  }
  llvm::DenseMap<std::pair<StateId, StateId>, uint32_t> Numbers;
  std::vector<const std::vector<Step> *> Taken;
  // Values that are passed over stay equal if both do the same with them.
  bool MayDiffer = false, HasMerged = false,
       ActsAlike = !Slips[Current].IsInValue && !HasIdleBranches;
  auto ActionsOf = [](const MachineSpace &Own, ArrayRef<Step> Way) {
    std::string All;
    for (const Step &Next : Way)
      All += Own.actionOf(Next);
    return All;
  };
  Budget States(std::min(MostStates, StateLimit), "states", "");
  auto Expand = [&](StateId Node, std::vector<Step> &Out) {
    Out.clear();
    auto [Own, Its] = Nodes[Node];
    auto [Ways, IsFirst] = Known.try_emplace(Own);
    if (IsFirst)
      for (const std::vector<Step> &Way : waysFrom(Own))
        Ways->second.emplace_back(
            Way, scriptOf(Machine, Space, Way, In, Own).back());
    for (const auto &[Way, Expected] : Ways->second) {
      std::vector<ScriptPlayer::Outcome> All =
          Wrong->step(Its, Expected, In.Events);
      size_t Seen = std::erase_if(
          All, [&, &Expected = Expected](const ScriptPlayer::Outcome &O) {
            return !looksRight(Expected, O.Found);
          });
      Taken.push_back(&Way);
      if (All.empty())
        return true;
      MayDiffer |=
          (Seen ||
           llvm::any_of(All, [&](auto &O) { return O.To != All[0].To; })) &&
          llvm::none_of(Way, [&](const Step &S) {
            return Space.detailOf(S).IsAmbiguous;
          });
      ActsAlike =
          ActsAlike && ActionsOf(Space, Way) == ActionsOf(Other, All[0].Steps);
      std::pair To(Way.back().Target, All[0].To);
      auto [Entry, IsNew] =
          Numbers.try_emplace(Merges ? std::pair(Space.essenceOf(To.first),
                                                 Other.essenceOf(To.second))
                                     : To,
                              Nodes.size());
      if (IsNew)
        Nodes.push_back(To);
      HasMerged |= Nodes[Entry->second] != To;
      Out.push_back({FirstEvent, Entry->second, uint32_t(Taken.size() - 1)});
    }
    States.spend(Out.size());
    return false;
  };
  std::optional<Run> Found = findShortest(0, Expand, States);
  if (!Found) {
    bool SeesValues =
        !Map.loc() || llvm::any_of(Map.Variables, [](const VariableMeaning &V) {
          return VariableMeaning::has(V.Get);
        });
    if (!Steps.empty() || States.exhausted() ||
        (HasMerged && SeesValues && !ActsAlike))
      return {.Kind = Finding::Unknown,
              .Spent = States.exhausted() ? States.limit() : 0};
    if (!MayDiffer && Space.isPartial())
      return {Finding::Unknown,
              {},
              "no values that were tried show it, and no proof was found that "
              "none do"};
    if (!MayDiffer && Slips[Current].IsOfOpaque)
      return {Finding::Unknown,
              {},
              "no test shows it, but what it assigns may not be known"};
    return MayDiffer
               ? Finding{Finding::Elusive}
               : Finding{Finding::Equivalent, {}, "no run shows a difference"};
  }
  for (const Step &Next : Found->Steps)
    llvm::append_range(Steps, *Taken[Next.Cause]);
  llvm::append_range(Steps, *Taken.back());
  TestCase Test = machineTest(Machine, Space, Steps, In);
  // The search followed one of the mutant's ways, and a test must fail on all.
  if (playWrong(Test.Script, In).Difference == NoIndex)
    return {Finding::Elusive};
  return {Finding::Found, std::move(Test)};
}

Mutants::Finding ChartMutants::findTest(size_t Fault, Suite &In) {
  constexpr uint64_t Brief = 300, Middling = 2000;
  seed(Fault);
  Finding Result = compare({}, Brief, true, In);
  if (Result.Kind == Finding::Found || Result.Kind == Finding::Equivalent)
    return Result;
  ArrayRef<uint32_t> Sites = Slips[Fault].Sites;
  for (uint32_t Item : Sites)
    if (Sought.insert(Item).second)
      IsHasty ? Reach.coverIfNear(Item)
              : Reach.cover(Item, 1, Slips[Fault].IsInValue || HasIdleBranches);
  if (!Sites.empty() && llvm::all_of(Sites, [&](uint32_t Item) {
        return Reach.verdict(Item).State == CoverReport::Infeasible;
      }))
    return {Finding::Equivalent, {}, "no run gets to where it matters"};
  for (uint32_t Item : Sites)
    if (Reach.verdict(Item).State == CoverReport::Covered)
      if (Finding After = compare(Reach.runTo(Item), Middling, false, In);
          After.Kind == Finding::Found)
        return After;
  for (bool Merges : {true, false})
    if (!IsHasty && Result.Kind == Finding::Unknown && Result.Reason.empty() &&
        (Merges || !Result.Spent))
      Result = compare({}, Allowance.states(), Merges, In);
  if (Result.Spent)
    Allowance.spend();
  return Result;
}

void wright::catchNearFaults(const StateMachine &Machine, Suite &Into,
                             PassContext &Ctx) {
  constexpr size_t MostTransitions = 100, MostFaults = 1000, MostStates = 1000;
  if (Machine.Chart->Transitions.size() > MostTransitions)
    return;
  ChartMutants Seeded(Machine, MostStates, Ctx);
  Seeded.IsHasty = true;
  if (Seeded.faults().size() <= MostFaults)
    coverFaults(Seeded, Into, MostStates);
}

std::unique_ptr<Mutants> wright::seedChart(const StateMachine &Machine,
                                           uint64_t StateLimit,
                                           PassContext &Ctx) {
  return std::make_unique<ChartMutants>(Machine, StateLimit, Ctx);
}
