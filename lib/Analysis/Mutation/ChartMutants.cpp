// A test catches a mutant if no run of it finds what the script says. A search
// over both machines at once finds such a test, or shows that there is none.
// Where they have too many states, the sites of the fault lead the search, or
// are proved out of reach.

#include "Analysis/Mutation/ChartSlips.h"
#include "Analysis/Mutation/ChartWays.h"
#include "Analysis/Mutation/IdleValues.h"
#include "Analysis/Testing/MachineTests.h"
#include "Chart/Chart.h"
#include "Chart/Names.h"
#include "Engine/Scripts.h"
#include "Engine/Search.h"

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
        Space(Reach.space()), Variables(*Machine.Chart, &Map),
        Slips(listSlips(*Machine.Chart, Space, Variables,
                        {TriesAllEvents, has(&Harness::State)}, Faults,
                        IsSample)),
        Copy(*Machine.Chart, Quiet, &Map) {
    for (ChartSlip &Slip : Slips)
      for (uint32_t Item : Slip.Sites)
        Visits[{Item, Slip.Trigger}];
    for (ChartSlip &Slip : Slips)
      Visits[{Space.numTransitions(), Slip.Trigger}];
    for (const chart::Name &N : Variables.all())
      TriesNearValues |= N.Is != chart::Name::Variable &&
                         N.Comparands.size() > chart::Name::FewComparands;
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
  ScriptPlayer::Played playWrong(ArrayRef<ScriptStep> Script, const Suite &In,
                                 StateId From = NoIndex) {
    return Wrong->play(
        Script, In.Events, [&](auto &A, auto &B) { return looksRight(A, B); },
        true, From);
  }
  void index(const Suite &Tests);
  /// Whether a test fails on the mutant, given its visits to the fault's sites.
  bool fails(ArrayRef<Visit> Own, const Suite &In);
  /// How many of a run's first steps lead to rest, and pass none of \p Homes.
  size_t countStepsAway(ArrayRef<Step> Steps, ArrayRef<uint32_t> Homes) const;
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
  chart::Names Variables;
  std::vector<Fault> Faults;
  std::vector<ChartSlip> Slips;
  IdleValues Idle{*Machine.Chart, Variables};
  /// Whether a step tries only the values that the model's state tells apart.
  bool TriesNearValues = false;
  /// The tests so far, and for each site and trigger where they pass it or are
  /// in it.
  std::vector<Judged> Indexed;
  llvm::DenseMap<std::pair<uint32_t, LabelId>, std::vector<Visit>> Visits;
  llvm::DenseSet<uint32_t> Sought;
  ChartWays Onward{Machine, Space, TriesAllEvents, Variables.ReadsEvent};

  size_t Current = NoIndex;
  ChartEditor Copy;
  std::optional<ScriptPlayer> Wrong;
};
} // namespace

void ChartMutants::seed(size_t Fault) {
  if (std::exchange(Current, Fault) == Fault)
    return;
  Wrong.reset();
  Copy.undo();
  Slips[Fault].Apply(Copy);
  Wrong.emplace(Copy.commit());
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
      if (!New.Rests.empty())
        Onward.appendActive(Played, New.Rests.back(), Items);
      // The root is always active.
      Items.push_back(Played.numTransitions());
      const Visit Now(Indexed.size(), New.Rests.size());
      auto Note = [&](LabelId Trigger) {
        for (uint32_t Item : Items)
          if (auto Site = Visits.find({Item, Trigger}); Site != Visits.end())
            Site->second.push_back(Now);
      };
      Note(NoIndex);
      if (const LabelId Sent =
              Played.labels().find(Tests.Events[New.Script[Now.second].Event]);
          Sent != NoIndex)
        Note(Sent);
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
  const ChartSlip &Slip = Slips[Fault];
  ArrayRef<Visit> Left =
      Visits[{Slip.Sites.empty() ? Space.numTransitions() : Slip.Sites[0],
              Slip.Trigger}];
  std::vector<Visit> All;
  if (Slip.Sites.size() > 1) {
    for (uint32_t Item : Slip.Sites)
      llvm::append_range(All, Visits[{Item, Slip.Trigger}]);
    llvm::sort(All);
    Left = All;
  }
  while (!Left.empty()) {
    ArrayRef<Visit> Own =
        Left.take_while([&](Visit V) { return V.first == Left[0].first; });
    seed(Fault);
    if (fails(Own, Tests))
      return Own[0].first;
    Left = Left.drop_front(Own.size());
  }
  return NoIndex;
}

size_t ChartMutants::countStepsAway(ArrayRef<Step> Steps,
                                    ArrayRef<uint32_t> Homes) const {
  size_t Away = 0;
  SmallVector<uint32_t> Items;
  for (const Step &Taken : Steps.drop_back()) {
    Items.clear();
    Space.appendItems(&Taken, Items);
    if (std::ranges::find_first_of(Items, Homes) != Items.end())
      break;
    if (Space.isAtRest(Taken.Target))
      Away = &Taken - Steps.data() + 1;
  }
  return Away;
}

Mutants::Finding ChartMutants::compare(std::vector<Step> Steps,
                                       uint64_t MostStates, bool Merges,
                                       Suite &In) {
  MachineSpace &Other = Wrong->space();
  // A node is a state of each machine, and a step's Cause is its way in Taken.
  // Where the mutant stands as the model does, it has no state of its own, and
  // is stepped only near its sites.
  constexpr StateId Alike = NoIndex - 2;
  SmallVector<uint32_t> Homes;
  for (uint32_t Item : Slips[Current].Sites) {
    Homes.push_back(Item);
    if (!Slips[Current].HasExactSites)
      Homes.push_back(Space.sourceOf(Item));
  }
  if (Homes.empty())
    Homes.push_back(Space.numTransitions());
  // No state can be carried over while a change event is spent.
  const bool CanCarry = Machine.isAsDrawn() &&
                        llvm::none_of(Machine.Chart->Events, [](auto &Event) {
                          return Event.second.Change != nullptr;
                        });
  auto PairOf = [&](StateId Own, StateId Its) {
    return std::pair(
        Own, CanCarry && carryOver(Space, Own, Other) == Its ? Alike : Its);
  };
  std::vector<std::pair<StateId, StateId>> Nodes{
      {Space.initial(), Other.initial()}};
  auto Conclude = [&]() -> Finding {
    TestCase Test = machineTest(Machine, Space, Steps, In);
    // The search followed one of the mutant's ways, and a test must fail on
    // all.
    if (playWrong(Test.Script, In).Difference == NoIndex)
      return {Finding::Elusive};
    return {Finding::Found, std::move(Test)};
  };
  if (!Steps.empty()) {
    const size_t Shared = CanCarry ? countStepsAway(Steps, Homes) : 0;
    const StateId From = Shared ? Steps[Shared - 1].Target : NoIndex;
    const std::vector<ScriptStep> Script =
        scriptOf(Machine, Space, ArrayRef(Steps).drop_front(Shared), In, From);
    const StateId Its = Shared ? carryOver(Space, From, Other) : NoIndex;
    ScriptPlayer::Played Lead =
        Its == NoIndex ? playWrong(scriptOf(Machine, Space, Steps, In), In)
                       : playWrong(ArrayRef(Script).drop_front(), In, Its);
    if (Lead.Difference != NoIndex)
      return Conclude();
    Nodes[0] = PairOf(Steps.back().Target, Lead.Steps.back().Target);
  }
  llvm::DenseMap<std::pair<StateId, StateId>, uint32_t> Numbers;
  std::vector<const std::vector<Step> *> Taken;
  // Values that are passed over stay equal if both do the same with them.
  bool MayDiffer = false, HasMerged = false,
       HasStrayed = Slips[Current].MovesGuard,
       ActsAlike = !Slips[Current].IsInValue;
  Budget States(std::min(MostStates, StateLimit), "states", "");
  std::vector<std::pair<const ChartWays::Way *, bool>> Listed;
  auto Expand = [&](StateId Node, std::vector<Step> &Out) {
    Out.clear();
    auto Add = [&](std::pair<StateId, StateId> To) {
      auto [Entry, IsNew] = Numbers.try_emplace(
          Merges ? std::pair(Space.essenceOf(To.first),
                             To.second == Alike ? Alike
                                                : Other.essenceOf(To.second))
                 : To,
          Nodes.size());
      if (IsNew)
        Nodes.push_back(To);
      HasMerged |= Nodes[Entry->second] != To;
      Out.push_back({FirstEvent, Entry->second, uint32_t(Taken.size() - 1)});
    };
    auto [Own, Its] = Nodes[Node];
    const bool IsAlike = Its == Alike;
    Onward.list(Own, IsAlike ? ArrayRef(Homes) : ArrayRef<uint32_t>(),
                IsAlike ? Slips[Current].Trigger : NoIndex, In, Listed);
    for (auto [Next, MayPart] : Listed) {
      const std::vector<Step> &Usual = Next->Steps;
      Taken.push_back(&Usual);
      if (!MayPart) {
        Add({Usual.back().Target, Alike});
        continue;
      }
      if (Its == Alike)
        Its = carryOver(Space, Own, Other);
      if (Its == NoIndex) {
        States.spend(States.remaining() + 1);
        break;
      }
      HasStrayed |= Space.activeIn(Own) != Other.activeIn(Its);
      std::vector<ScriptPlayer::Outcome> All =
          Wrong->step(Its, Next->Expected, In.Events);
      size_t Seen =
          std::erase_if(All, [&, Next = Next](const ScriptPlayer::Outcome &O) {
            return !looksRight(Next->Expected, O.Found);
          });
      if (All.empty())
        return true;
      MayDiffer |=
          (Seen ||
           llvm::any_of(All, [&](auto &O) { return O.To != All[0].To; })) &&
          llvm::none_of(Usual, [&](const Step &S) {
            return Space.detailOf(S).IsAmbiguous;
          });
      ActsAlike =
          ActsAlike && Idle.stayEqual(Space, Usual, Other, All[0].Steps);
      Add(PairOf(Usual.back().Target, All[0].To));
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
    if (!MayDiffer && (Space.isPartial() || (TriesNearValues && HasStrayed)))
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
  return Conclude();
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
      IsHasty
          ? Reach.coverIfNear(Item)
          : Reach.cover(Item, 1, Slips[Fault].IsInValue || Idle.hasBranches());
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
