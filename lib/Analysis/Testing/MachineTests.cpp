// Cheap ways come first: goals that are near, a guided search for each goal,
// proofs that forget values, the solver, and at last a full search.

#include "Analysis/Testing/MachineTests.h"

#include "Analysis/Testing/Waits.h"
#include "Engine/Scripts.h"
#include "Engine/TestRuns.h"

using namespace wright;

/// The states that searches may meet, from the first to the last but one.
static constexpr uint64_t Near = 100, Middling = 1000, Far = 20'000;

TestCase wright::machineTest(const StateMachine &Machine,
                             const MachineSpace &Space, ArrayRef<Step> Steps,
                             Suite &In) {
  TestCase Test = testOf(Space, Steps, In);
  Test.Script = scriptOf(Machine, Space, Steps, In);
  return Test;
}

MachineTests::MachineTests(const StateMachine &Machine, Stepping How,
                           Budget Limit)
    : Machine(Machine), How(How), Limit(Limit),
      Space(Machine.open({}, {.Kind = Stepping::Concrete,
                              .IgnoresUnhandled = How.TriesAllEvents,
                              .Probes = How.Probes})) {
  IsWanted.resize(Space->numItems());
  Verdicts.resize(IsWanted.size());
  FirstPassed.resize(IsWanted.size(), {NoIndex, NoIndex});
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
      if (!Into.IsGiven && I + 1 < FirstPassed[Item].second)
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
    // Runs that nothing tells apart were made one test, which stands for all.
    if (!Test.Script.empty()) {
      ScriptPlayer::Played Run = Player.play(Test.Script, Tests.Events);
      llvm::append_range(Run.Steps, Run.Others);
      count(Player.space(), Run.Steps, 0, Given);
    } else if (Plain.follow(Test, TestRuns::Heed::Guards)) {
      count(*Open, Plain.someRun(), 0, Given);
    }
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

std::optional<Run> MachineTests::search(StateId From, uint32_t Item,
                                        Budget &States, Ranking Rank) {
  auto IsOpen = [&](uint32_t Passed) { return isOpen(Passed); };
  auto IsGoal = [&](uint32_t Passed) {
    return Item == NoIndex ? isOpen(Passed) : Passed == Item;
  };
  auto Refuse = [&](StateId S) { return Ignored.pick(S, IsGoal, IsOpen); };
  return findAnyItem(*Space, From, IsGoal, States,
                     {Rank, Refuse, HeedsAllValues});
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
    Budget States = Limit.share(Near);
    size_t Before = New.Steps.size();
    std::optional<Run> More;
    if ((!MaxLength || Used <= MaxLength) && isAnyOpen())
      More = search(New.Steps.back().Target, NoIndex, States);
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
  while (isAnyOpen()) {
    Budget States = Limit.share(Most);
    std::optional<Run> Found = search(Space->initial(), NoIndex, States);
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
    // Where the estimate is blind, new states go before new values.
    llvm::DenseMap<ArrayRef<uint32_t>, uint16_t> Visits;
    auto Rank = [&](StateId S) {
      uint64_t Own = Distance(S);
      InVain = Own < Nearest ? 0 : InVain + 1;
      Nearest = std::min(Nearest, Own);
      States.spend(InVain > Patience ? States.remaining() : 0);
      return Own << 16 |
             (Space->isAtRest(S) ? Visits[Space->activeIn(S)]++ : 0);
    };
    return search(Steps.empty() ? Space->initial() : Steps.back().Target, Item,
                  States, Rank);
  };
  std::optional<Run> Found = Search();
  if (!Found && !std::exchange(Steps, {}).empty())
    Found = Search();
  if (!Found)
    return;
  llvm::append_range(Steps, Found->Steps);
  extend(std::move(Steps));
}

void MachineTests::pursue(ArrayRef<uint32_t> Items, uint64_t Patience,
                          unsigned MostInVain) {
  for (bool IsReached : {true, false}) {
    for (uint32_t Item : Items) {
      if (!isOpen(Item) || !MostInVain ||
          (IsReached &&
           Verdicts[Space->sourceOf(Item)].State != CoverReport::Covered))
        continue;
      coverFar(Item, Patience);
      MostInVain -= isOpen(Item);
    }
  }
}

void MachineTests::want(ArrayRef<uint32_t> Items) {
  for (uint32_t Item : Items) {
    if (!IsWanted[Item])
      Ignored.add(Item);
    IsWanted.set(Item);
  }
  FirstOpen = IsWanted.find_first();
}

bool MachineTests::isAnyOpen() {
  while (FirstOpen >= 0 && !isOpen(FirstOpen))
    FirstOpen = IsWanted.find_next(FirstOpen);
  return FirstOpen >= 0;
}

void MachineTests::cover(ArrayRef<uint32_t> Items, unsigned Most,
                         bool AreOfValues) {
  MaxLength = Most;
  HeedsAllValues = AreOfValues;
  want(Items);
  bool IsWhole = coverNear(Near);
  if (Runs.empty() && !Space->hasData())
    addRun({});
  if (!IsWhole) {
    refuteByShape();
    pursue(Items, Near, 10 * MostMisses);
    IsWhole = coverNear(Middling);
  }
  if (IsWhole)
    ruleOutRest();
  refute({.Forgets = Stepping::All}, Middling);
  refute({.Forgets = Stepping::Irrelevant}, Middling);
  // Where every value has been tried, the solver is mostly of use for proofs.
  pursue(Items, Space->isPartial() ? Middling : Far, !IsWhole);
  solve();
  pursue(Items, Far, IsWhole ? 0 : MostMisses);
  refute({.Forgets = Stepping::All}, Far);
  refute({.Forgets = Stepping::Irrelevant}, Far);
  IsWhole = IsWhole || coverNear(Limit.limit());
  if (IsWhole)
    ruleOutRest();
  explain(Items, IsWhole);
  // A later call does not try them again.
  for (uint32_t Item : Items)
    IsWanted[Item] = !isOpen(Item);
}

void MachineTests::coverIfNear(ArrayRef<uint32_t> Items) {
  HeedsAllValues = true;
  want(Items);
  if (!coverNear(Middling))
    pursue(Items, Near, MostMisses);
  for (uint32_t Item : Items)
    IsWanted[Item] = !isOpen(Item);
}

void MachineTests::dropNeedless() {
  std::vector<uint32_t> PassedBy(IsWanted.size());
  for (const Trial &T : Runs)
    for (uint32_t Item : T.Passes)
      PassedBy[Item] += !T.IsDropped;
  auto Order = llvm::to_vector(llvm::make_pointer_range(Runs));
  llvm::stable_sort(Order, [](const Trial *A, const Trial *B) {
    return A->Steps.size() < B->Steps.size();
  });
  for (Trial *T : Order) {
    if (std::exchange(T->IsKept, true))
      continue;
    T->IsDropped = !T->IsGiven && T->Name.empty() &&
                   llvm::all_of(T->Passes, [&](uint32_t Item) {
                     return !IsWanted[Item] || PassedBy[Item] > 1;
                   });
    for (uint32_t Item : T->Passes)
      PassedBy[Item] -= T->IsDropped;
  }
}

/// Gives an entry to each item that \p Steps are the first to pass. \p Script
/// has no short waits yet.
void MachineTests::findEntries(ArrayRef<Step> Steps,
                               ArrayRef<ScriptStep> Script, bool WaitsShort) {
  uint32_t Entry = 0, ShortWaits = 0;
  auto Note = [&](const Step *Taken) {
    SmallVector<uint32_t> Items;
    Space->appendItems(Taken, Items);
    for (uint32_t Item : Items)
      if (Verdict &V = Verdicts[Item]; V.Test == NoIndex && V.Entry == NoIndex)
        V.Entry = Entry + ShortWaits;
  };
  Note(nullptr);
  StateId At = Space->initial();
  for (const Step &Taken : Steps) {
    if (startsEntry(*Space, std::exchange(At, Taken.Target), Taken))
      ShortWaits += endsWithTimer(Script[++Entry]) && WaitsShort;
    Note(&Taken);
  }
}

void MachineTests::finish(Suite &Into, bool TriesTime) {
  TestNamer Namer(Into);
  IdleWaits Idle(*Space);
  for (Trial &T : Runs) {
    if (T.IsDropped)
      continue;
    if (T.Test == NoIndex) {
      const std::vector<Step> Steps = TriesTime ? Idle.addTo(T.Steps) : T.Steps;
      TestCase Test = machineTest(Machine, *Space, Steps, Into);
      Test.Name = !T.Name.empty()     ? T.Name
                  : T.Goal != NoIndex ? Space->item(T.Goal).describe()
                                      : Namer.nameOf(Test);
      findEntries(Steps, Test.Script, TriesTime);
      if (TriesTime)
        Test.Script = withShortWaits(Test.Script);
      T.Test = Into.add(std::move(Test));
    }
    for (uint32_t Item : T.Passes)
      Verdicts[Item].Test = std::min(Verdicts[Item].Test, T.Test);
  }
}
