// The criteria of `cover` for a state machine, as items of its chart.

#include "Analysis/Check/Watch.h"
#include "Analysis/Machines/Projection.h"
#include "Analysis/Machines/ProjectionInputs.h"
#include "Analysis/Machines/ScenarioData.h"
#include "Analysis/Testing/MachineTests.h"
#include "wright/IR/Statechart.h"

#include "llvm/ADT/MapVector.h"

#include <map>

using namespace wright;
using Entry = CoverReport::Entry;
using Probe = MachineSpace::Probe;

/// How far a test goes on after its first goal.
static constexpr unsigned MostSteps = 16;

static std::vector<uint32_t> itemsOf(Criterion Kind,
                                     const MachineSpace &Space) {
  if (Kind != Criterion::States && Kind != Criterion::Transitions)
    return Space.probes(Kind == Criterion::Guards       ? Probe::Condition
                        : Kind == Criterion::Boundaries ? Probe::Boundary
                                                        : Probe::Refusal);
  std::vector<uint32_t> Items;
  for (llvm::BitVector Proper = Space.properItems();
       uint32_t Item : Proper.set_bits())
    if ((Item < Space.numTransitions()) == (Kind == Criterion::Transitions))
      Items.push_back(Item);
  return Items;
}

/// Adds a run for each scenario. An entry's Test is the number of that run.
static std::optional<std::vector<Entry>> coverScenarios(const Lts &Model,
                                                        MachineTests &Tests,
                                                        uint64_t StateLimit,
                                                        PassContext &Ctx) {
  using namespace projection;
  ScenarioChoice Scenarios = chooseScenarios({}, Ctx);
  Alphabet Names(Model);
  Names.addNames(mappingOfScenarios(Ctx));
  std::vector<Entry> Entries;
  for (const Scenario *Own : Scenarios.Chosen) {
    std::optional<BoundScenario> Bound =
        bind(*Own, Scenarios.Library, Names, {}, Ctx.diags());
    if (!Bound)
      return std::nullopt;
    if (!Bound->matches() || Scenarios.Parts.contains(Own))
      continue;
    if (Model.hasData() && Model.Machine->Chart)
      bindData(*Bound, *Model.Machine->Chart, Names.events(),
               mappingOfScenarios(Ctx));
    Budget Work(10 * StateLimit, "steps", "cover<limit=N>");
    Projector Steps(Tests.space(), Work);
    Entry &E =
        Entries.emplace_back(Entry{Criterion::Scenarios, Own->name().str(),
                                   Own->loc(), CoverReport::Unknown});
    std::optional<std::vector<Step>> Run = Steps.findRun(*Bound);
    if (Run)
      E.Test = Tests.addRun(std::move(*Run), "scenario " + E.Name);
    if (E.Test != NoIndex)
      E.State = CoverReport::Covered;
    else if (Work.exhausted())
      E.Reason = "the search stopped at " + Work.explain();
    else if (Tests.space().isPartial())
      E.Reason = "no values that were tried make it run";
    else
      std::tie(E.State, E.Reason) =
          std::pair(CoverReport::Infeasible,
                    "the machine refuses it; 'project' tells where");
  }
  return Scenarios.Chosen.empty() ? std::nullopt : std::optional(Entries);
}

/// The same for each `possibly` of the properties.
static std::optional<std::vector<Entry>> coverPossibly(const Lts &Model,
                                                       MachineTests &Tests,
                                                       const Budget &Limit,
                                                       PassContext &Ctx) {
  std::vector<Entry> Entries;
  MachineSpace &Space = Tests.space();
  bool IsSound = forEachPossibly(
      Model, Model, Ctx,
      [&](std::string Name, Loc Where, const Observer &Watcher) {
        Entry &E = Entries.emplace_back(Entry{
            Criterion::Possibly, std::move(Name), Where, CoverReport::Unknown});
        Budget States = Limit;
        if (std::optional<Run> Found = findMatch(Space, Watcher, States)) {
          std::erase_if(Found->Steps, [](Step S) { return S.Label == Tick; });
          for (Step &Taken : Found->Steps)
            Taken.Label = Space.table().Arcs[Taken.Cause].Label;
          E.Test =
              Tests.addRun(std::move(Found->Steps), "the property " + E.Name);
        }
        Budget Wide = Limit;
        if (E.Test != NoIndex)
          E.State = CoverReport::Covered;
        else if ((!States.exhausted() && !Space.isPartial()) ||
                 (!findMatch(*Model.Machine->open(), Watcher, Wide) &&
                  !Wide.exhausted()))
          std::tie(E.State, E.Reason) = std::pair(
              CoverReport::Infeasible, "no run of the machine does this");
        else
          E.Reason = States.exhausted()
                         ? "the search stopped at " + States.explain()
                         : "no values that were tried lead there";
      });
  return IsSound ? std::optional(Entries) : std::nullopt;
}

std::vector<Criterion> wright::machineCriteria(const Lts &Model,
                                               const Module &M) {
  std::vector<Criterion> Usual{Criterion::States, Criterion::Transitions,
                               Criterion::Guards, Criterion::Boundaries,
                               Criterion::Refusals};
  if (mappingOf(M).Unhandled == Mapping::Refusal::Undefined ||
      (Model.Machine->Chart && Model.Machine->Chart->HasNoRefusals))
    Usual.pop_back();
  return Usual;
}

std::optional<CoverReport>
wright::deriveMachineCover(const Lts &Model, const CoverSettings &Settings,
                           Suite &Into, PassContext &Ctx) {
  std::vector<Criterion> Criteria = Settings.Criteria.empty()
                                        ? machineCriteria(Model, Ctx.module())
                                        : Settings.Criteria;
  if (Settings.Criteria.empty())
    Criteria.push_back(Criterion::Possibly);
  if (mappingOf(Ctx.module()).Unhandled == Mapping::Refusal::Undefined)
    llvm::erase(Criteria, Criterion::Refusals);
  // By itself, `faults` starts from the usual tests.
  const std::vector<Criterion> Pursued =
      Criteria == std::vector{Criterion::Faults}
          ? machineCriteria(Model, Ctx.module())
          : Criteria;
  auto Wants = [&](Criterion Kind) {
    return llvm::is_contained(Pursued, Kind);
  };
  const StateMachine &Machine = *Model.Machine;
  const Budget Limit(Settings.HasLimit ? Settings.StateLimit
                                       : TourSettings().StateLimit,
                     "states", "cover<limit=N>");

  // These runs may have no step in which the machine refuses an event.
  std::map<Criterion, std::vector<Entry>> Named;
  for (Criterion Kind : {Criterion::Scenarios, Criterion::Possibly}) {
    if (!Wants(Kind))
      continue;
    MachineTests Own(Machine, {}, Limit);
    std::optional<std::vector<Entry>> Found =
        Kind == Criterion::Scenarios
            ? coverScenarios(Model, Own, Settings.StateLimit, Ctx)
            : coverPossibly(Model, Own, Limit, Ctx);
    if (!Found)
      return std::nullopt;
    Own.finish(Into);
    for (Entry &E : *Found)
      E.Test = E.Test == NoIndex ? NoIndex : Own.testOfRun(E.Test);
    Named[Kind] = std::move(*Found);
  }

  MachineTests Tests(
      Machine,
      {.Probes = Wants(Criterion::Guards) || Wants(Criterion::Boundaries) ||
                 Wants(Criterion::Refusals),
       .TriesAllEvents = Wants(Criterion::Refusals) && Machine.Chart &&
                         !Machine.Chart->HasNoRefusals},
      Limit);
  const MachineSpace &Space = Tests.space();
  Tests.addGiven(Into);

  CoverReport Result;
  // For each entry, the items of which any will do.
  std::vector<SmallVector<uint32_t, 1>> ItemsOf;
  std::vector<uint32_t> Wanted, Refused;
  auto Add = [&](Entry New, ArrayRef<uint32_t> Items) {
    llvm::append_range(New.Kind == Criterion::Refusals ? Refused : Wanted,
                       Items);
    if (!llvm::is_contained(Criteria, New.Kind))
      return;
    Result.Entries.push_back(std::move(New));
    ItemsOf.emplace_back(Items);
  };
  for (Criterion Kind : Pursued) {
    if (Named.contains(Kind)) {
      for (const Entry &E : Named[Kind])
        Add(E, {});
    } else if (Kind == Criterion::Requirements && Machine.Chart) {
      llvm::MapVector<StringRef, std::vector<uint32_t>> Shown;
      for (auto [Item, T] : llvm::enumerate(Machine.Chart->Transitions))
        for (StringRef Name : T.Requirements)
          Shown[Name].push_back(Item);
      for (auto &[Name, Items] : Shown)
        Add({Kind, Name.str(), Space.item(Items[0]).Where,
             CoverReport::Unknown},
            Items);
    } else if (Kind != Criterion::Faults && Kind != Criterion::Requirements) {
      std::vector<uint32_t> Items = itemsOf(Kind, Space);
      for (uint32_t Item :
           ArrayRef(Items).take_front(Settings.ObligationLimit)) {
        MachineSpace::Item Own = Space.item(Item);
        Add({Kind, Own.describe(), Own.Where, CoverReport::Unknown}, Item);
      }
      if (Items.size() > Settings.ObligationLimit)
        Add(CoverReport::unlisted(Kind, Settings.ObligationLimit), {});
    }
  }
  Tests.cover(Wanted, MostSteps);
  if (Wants(Criterion::Guards)) {
    Tests.coverIfNear(Space.probes(Probe::Inheritance));
    Tests.coverIfNear(Space.probes(Probe::Branch));
  }
  if (Wants(Criterion::Boundaries))
    Tests.coverIfNear(Space.probes(Probe::Change));
  Tests.dropNeedless();
  // Refusals get tests of their own, so that the others send nothing in vain.
  if (!Refused.empty()) {
    Tests.cover(Refused, MostSteps);
    Tests.coverIfNear(Space.probes(Probe::Temptation));
    Tests.dropNeedless();
  }
  Tests.finish(Into, Wants(Criterion::Boundaries));
  for (auto [E, Items] : llvm::zip(Result.Entries, ItemsOf)) {
    if (Items.empty())
      continue;
    auto Rank = [&](uint32_t Item) {
      return std::array{0, 2, 1}[Tests.verdict(Item).State];
    };
    const MachineTests::Verdict &Best =
        Tests.verdict(*std::ranges::min_element(Items, {}, Rank));
    std::tie(E.State, E.Test, E.Reason) =
        std::tie(Best.State, Best.Test, Best.Reason);
    if (Best.Entry != NoIndex)
      E.Steps = {Best.Entry};
  }
  return Space.isCutShort() ? std::nullopt : std::optional(Result);
}
