// Cheap ways come first: goals that are near, then proofs that forget values,
// then a guided search for each goal, a full search, and the solver.

#include "Analysis/Testing/MachineTests.h"

#include "Engine/Scripts.h"
#include "Engine/Search.h"
#include "Engine/TestRuns.h"

using namespace wright;

/// The states that a search may meet: to go on with a test, to start one, and
/// for a goal or a proof of its own.
static constexpr uint64_t Beside = 200, Near = 1000, Far = 20'000;

/// After this many goals in vain, a way of searching is given up.
static constexpr unsigned MostMisses = 8;

TestCase wright::machineTest(const StateMachine &Machine,
                             const MachineSpace &Space, ArrayRef<Step> Steps,
                             Suite &In) {
  TestCase Test = testOf(Space, Steps, In);
  Test.Script = scriptOf(Machine, Space, Steps, In);
  return Test;
}

MachineTests::MachineTests(const StateMachine &Machine, Stepping Mode,
                           Budget Limit)
    : Machine(Machine), How(Mode), Limit(Limit) {
  How.Kind = Stepping::Concrete;
  Mode = How;
  Mode.WaitsShort = false;
  Space = Machine.open({}, Mode);
  IsWanted.resize(Space->numItems());
  Verdicts.resize(IsWanted.size());
  FirstPassed.resize(IsWanted.size(), {NoIndex, 0});
  LastPassed.resize(IsWanted.size(), NoIndex);
}

/// Counts the steps from \p Begin on for \p Into, the last run.
void MachineTests::count(const MachineSpace &From, ArrayRef<Step> Steps,
                         size_t Begin, Trial &Into) {
  SmallVector<uint32_t> Items;
  auto IsState = [&](uint32_t Item) {
    return Item >= From.numTransitions() && From.sourceOf(Item) == Item;
  };
  if (!Begin)
    From.appendItems(nullptr, Items);
  for (size_t I = Begin; I <= Steps.size(); ++I) {
    if (I < Steps.size())
      From.appendItems(&Steps[I], Items);
    for (uint32_t Item : std::exchange(Items, {})) {
      if (std::exchange(LastPassed[Item], Runs.size() - 1) == Runs.size() - 1)
        continue;
      Into.Passes.push_back(Item);
      // It is named after the last goal of its way out.
      if (isOpen(Item) && (Into.Goal == NoIndex || IsState(Into.Goal) ||
                           (!Begin && !IsState(Item))))
        Into.Goal = Item;
      Verdicts[Item] = {CoverReport::Covered};
      if (!Into.IsGiven && FirstPassed[Item].first == NoIndex)
        FirstPassed[Item] = {Runs.size() - 1, std::min(I + 1, Steps.size())};
    }
  }
}

void MachineTests::addGiven(const Suite &Tests) {
  ScriptPlayer Player(Machine, How.Probes);
  std::unique_ptr<MachineSpace> Open = Machine.open();
  TestRuns Plain(*Open, Tests);
  for (auto [Position, Test] : llvm::enumerate(Tests.tests())) {
    Trial &Given = Runs.emplace_back();
    Given.Test = Position;
    Given.IsGiven = true;
    if (!Test.Script.empty())
      count(Player.space(), Player.play(Test.Script, Tests.Events).Steps, 0,
            Given);
    else if (Plain.follow(Test, TestRuns::Heed::Guards))
      count(*Open, Plain.someRun(), 0, Given);
  }
}

uint32_t MachineTests::addRun(std::vector<Step> Steps, std::string Name) {
  if (!runToRest(*Space, Steps))
    return NoIndex;
  Trial &New = Runs.emplace_back(std::move(Steps), std::move(Name));
  count(*Space, New.Steps, 0, New);
  return Runs.size() - 1;
}

std::vector<Step> MachineTests::runTo(uint32_t Item) const {
  auto [Run, Length] = FirstPassed[Item];
  std::vector<Step> Steps = ArrayRef(Runs[Run].Steps).take_front(Length);
  runToRest(*Space, Steps);
  return Steps;
}

/// Adds a run that starts with \p Steps, and goes on to the goals beside it.
void MachineTests::extend(std::vector<Step> Steps) {
  Trial &New = Runs.emplace_back(std::move(Steps), "");
  count(*Space, New.Steps, 0, New);
  auto Length = [&](ArrayRef<Step> Part) {
    return size_t(llvm::count_if(Part, [&](const Step &S) {
      return S.Label != Tau || Space->detailOf(S).Wait;
    }));
  };
  size_t Used = Length(New.Steps);
  // A goal that lies deep does not use up the room for those behind it.
  Used = Used > MaxLength / 2 ? std::min<size_t>(Used, MaxLength / 2) : Used;
  while (true) {
    Budget States = Limit.share(Beside);
    size_t Before = New.Steps.size();
    std::optional<Run> More = findAnyItem(
        *Space, New.Steps.back().Target,
        [&](uint32_t Item) { return isOpen(Item); }, States);
    bool GoesOn =
        More && (!MaxLength || (Used += Length(More->Steps)) <= MaxLength);
    if (GoesOn)
      llvm::append_range(New.Steps, More->Steps);
    else
      runToRest(*Space, New.Steps);
    count(*Space, New.Steps, Before, New);
    if (!GoesOn)
      return;
  }
}

/// Returns whether the last search met every state.
bool MachineTests::coverNear(uint64_t Most) {
  for (int Next = IsWanted.find_first(); Next >= 0;) {
    if (!isOpen(Next)) {
      Next = IsWanted.find_next(Next);
      continue;
    }
    Budget States = Limit.share(Most);
    std::optional<Run> Found = findAnyItem(
        *Space, Space->initial(), [&](uint32_t Item) { return isOpen(Item); },
        States);
    if (!Found)
      return !States.exhausted();
    extend(std::move(Found->Steps));
  }
  return true;
}

/// It gives up after \p Patience states that come no nearer.
void MachineTests::coverFar(uint32_t Item, uint64_t Patience) {
  // Where a run has reached its state already, the search starts there.
  std::vector<Step> Steps;
  if (auto [Known, Length] = FirstPassed[Space->sourceOf(Item)];
      Known != NoIndex)
    Steps = ArrayRef(Runs[Known].Steps).take_front(Length);
  auto Distance = Space->estimateTo(Item);
  auto Search = [&] {
    Budget States = Limit;
    uint64_t Nearest = UINT64_MAX, InVain = 0;
    auto Rank = [&](StateId S) {
      uint64_t Own = Distance(S);
      InVain = Own < Nearest ? 0 : InVain + 1;
      Nearest = std::min(Nearest, Own);
      States.spend(InVain > Patience ? States.remaining() : 0);
      return Own;
    };
    return findAnyItem(
        *Space, Steps.empty() ? Space->initial() : Steps.back().Target,
        [&](uint32_t Passed) { return Passed == Item; }, States, Rank);
  };
  std::optional<Run> Found = Search();
  if (!Found && !std::exchange(Steps, {}).empty())
    Found = Search();
  if (!Found)
    return;
  llvm::append_range(Steps, Found->Steps);
  extend(std::move(Steps));
}

void MachineTests::rule(uint32_t Item, StringRef Why) {
  Verdicts[Item] = {CoverReport::Infeasible, NoIndex, Why.str()};
}

/// After a search that met every state.
void MachineTests::ruleOutRest() {
  for (uint32_t Item : IsWanted.set_bits())
    if (isOpen(Item) && !Space->isPartial())
      rule(Item, "");
}

/// Rules out what no run passes even where all that is open goes either way.
void MachineTests::refute(Stepping Mode, uint64_t Most) {
  if (llvm::none_of(IsWanted.set_bits(),
                    [&](uint32_t Item) { return isOpen(Item); }))
    return;
  Mode.Probes = How.Probes;
  Mode.TriesAllEvents = How.TriesAllEvents;
  std::unique_ptr<MachineSpace> Wide = Machine.open({}, Mode);
  llvm::BitVector Passed(IsWanted.size());
  size_t Left = llvm::count_if(IsWanted.set_bits(),
                               [&](uint32_t Item) { return isOpen(Item); });
  Budget States = Limit.share(Most);
  if (findAnyItem(
          *Wide, Wide->initial(),
          [&](uint32_t Item) {
            Left -= !Passed[Item] && isOpen(Item);
            Passed.set(Item);
            return !Left;
          },
          States) ||
      States.exhausted() || Wide->isPartial())
    return;
  for (uint32_t Item : IsWanted.set_bits())
    if (isOpen(Item) && !Passed[Item])
      rule(Item, "");
}

/// Rules out what lies in a state that no transitions lead to.
void MachineTests::refuteByShape() {
  std::unique_ptr<MachineSpace> Wide = Machine.open({}, {Stepping::Control});
  std::vector<Step> Starts{{Tau, Wide->initial(), NoIndex}};
  SmallVector<uint32_t> Passed;
  Wide->appendItems(nullptr, Passed);
  if (Wide->activeIn(Wide->initial()).empty())
    Wide->successors(Wide->initial(), Starts);
  for (const Step &Start : Starts)
    if (Start.Cause != NoIndex)
      Wide->appendItems(&Start, Passed);
  llvm::DenseMap<uint32_t, bool> IsLost;
  for (uint32_t Item : IsWanted.set_bits()) {
    uint32_t Source = Space->sourceOf(Item);
    if (!isOpen(Item) || Verdicts[Source].State == CoverReport::Covered ||
        llvm::is_contained(Passed, Source) || llvm::is_contained(Passed, Item))
      continue;
    auto [Known, IsNew] = IsLost.try_emplace(Source);
    if (IsNew) {
      auto Distance = Wide->estimateTo(Source);
      Known->second = llvm::all_of(Starts, [&](const Step &Start) {
        return Distance(Start.Target) >= NoIndex;
      });
    }
    if (Known->second)
      rule(Item, "");
  }
}

/// Adds a run with \p Stimuli, if a real one passes \p Item.
void MachineTests::tryRun(ArrayRef<Stimulus> Stimuli, uint32_t Item) {
  Ways Walk(*Space);
  Walk.start(Space->initial());

  SmallVector<uint32_t> Items;
  for (Stimulus What : Stimuli) {
    What.Wait = 0;
    if (!Walk.take(Space->labelOf(What)))
      return;
    Walk.settle([&](const Step &Next) { return !Space->detailOf(Next).Wait; });
  }
  for (const Ways::Link &L : Walk.links()) {
    Space->appendItems(&L.Taken, Items);
    if (!llvm::is_contained(std::exchange(Items, {}), Item))
      continue;
    std::vector<Step> Steps = Walk.wayTo(L.From);
    Steps.push_back(L.Taken);
    return extend(std::move(Steps));
  }
}

void MachineTests::solve() {
  std::unique_ptr<MachineSolver> Solver;
  for (unsigned Misses = 0; uint32_t Item : IsWanted.set_bits()) {
    if (!isOpen(Item))
      continue;
    if (!Solver)
      Solver = Machine.solver(How);
    if (Misses == MostMisses || !Solver)
      return;
    MachineSolver::Answer Found = Solver->solve(Item);
    if (Found.IsImpossible)
      rule(Item, "");
    else if (!Found.Run.empty())
      tryRun(Found.Run, Item);
    Misses += isOpen(Item);
  }
}

void MachineTests::cover(ArrayRef<uint32_t> Items, unsigned Most) {
  MaxLength = Most;
  for (uint32_t Item : Items)
    IsWanted.set(Item);
  bool IsWhole = coverNear(Near);
  if (Runs.empty() && !Space->hasData())
    addRun({});
  auto Pursue = [&](uint64_t Patience, unsigned MostInVain) {
    for (bool IsReached : {true, false}) {
      for (uint32_t Item : Items) {
        if (IsWhole || !isOpen(Item) || !MostInVain ||
            (IsReached &&
             Verdicts[Space->sourceOf(Item)].State != CoverReport::Covered))
          continue;
        coverFar(Item, Patience);
        MostInVain -= isOpen(Item);
      }
    }
  };
  if (IsWhole)
    ruleOutRest();
  else
    refuteByShape();
  Pursue(Beside, 10 * MostMisses);
  refute({.Forgets = Stepping::All}, Near);
  refute({.Forgets = Stepping::Irrelevant}, Near);
  solve();
  Pursue(Far, MostMisses);
  refute({.Forgets = Stepping::All}, Far);
  refute({.Forgets = Stepping::Irrelevant}, Far);
  IsWhole = IsWhole || coverNear(Limit.limit());
  if (IsWhole)
    ruleOutRest();
  for (uint32_t Item : Items) {
    Verdict &Own = Verdicts[Item];
    uint32_t Source = Space->sourceOf(Item);
    if (Own.State == CoverReport::Unknown)
      Own.Reason = IsWhole ? "no values that were tried lead there, and no "
                             "proof was found that none do"
                           : "the search stopped at " + Limit.explain();
    else if (Own.State == CoverReport::Infeasible && Own.Reason.empty())
      Own.Reason =
          Source == Item ? "no run enters it"
          : Verdicts[Source].State != CoverReport::Covered
              ? fmt::format("no run enters {}", Space->item(Source).From)
          : Item >= Space->numTransitions() ? "no run has such values there"
          : Space->item(Item).Guard.empty()
              ? fmt::format("its event never comes in {}, or another "
                            "transition goes first",
                            Space->item(Source).From)
              : fmt::format("[{}] never holds when it could fire",
                            Space->item(Item).Guard);
  }
}

void MachineTests::dropNeedless() {
  std::vector<uint32_t> PassedBy(IsWanted.size());
  for (const Trial &T : Runs)
    for (uint32_t Item : T.Passes)
      ++PassedBy[Item];
  auto Order = llvm::to_vector(llvm::make_pointer_range(Runs));
  llvm::stable_sort(Order, [](const Trial *A, const Trial *B) {
    return A->Steps.size() < B->Steps.size();
  });
  for (Trial *T : Order) {
    T->IsDropped = !T->IsGiven && T->Name.empty() &&
                   llvm::all_of(T->Passes, [&](uint32_t Item) {
                     return !IsWanted[Item] || PassedBy[Item] > 1;
                   });
    for (uint32_t Item : T->Passes)
      PassedBy[Item] -= T->IsDropped;
  }
}

/// Has each wait stop a moment before its timer, so that an early one shows.
static std::vector<ScriptStep> withShortWaits(ArrayRef<ScriptStep> Script) {
  std::vector<ScriptStep> Longer;
  for (ScriptStep Next : Script) {
    if (Next.Wait > 1)
      Longer.push_back({.Wait = std::exchange(Next.Wait, 1) - 1,
                        .States = Longer.back().States,
                        .Variables = Longer.back().Variables,
                        .Where = Next.Where});
    Longer.push_back(Next);
  }
  return Longer;
}

void MachineTests::finish(Suite &Into) {
  TestNamer Namer(Into);
  for (Trial &T : Runs) {
    if (T.IsDropped)
      continue;
    if (T.Test == NoIndex) {
      TestCase Test = machineTest(Machine, *Space, T.Steps, Into);
      Test.Name = !T.Name.empty()     ? T.Name
                  : T.Goal != NoIndex ? Space->item(T.Goal).describe()
                                      : Namer.nameOf(Test);
      if (How.WaitsShort)
        Test.Script = withShortWaits(Test.Script);
      T.Test = Into.add(std::move(Test));
    }
    for (uint32_t Item : T.Passes)
      Verdicts[Item].Test = std::min(Verdicts[Item].Test, T.Test);
  }
}
