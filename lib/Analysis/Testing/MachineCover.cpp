// The criteria of `cover` for a state machine, as items of its chart.

#include "Analysis/Machines/Projection.h"
#include "Analysis/Machines/ProjectionInputs.h"
#include "Analysis/Machines/ScenarioData.h"
#include "Analysis/Testing/MachineTests.h"
#include "wright/IR/Statechart.h"

#include "llvm/ADT/MapVector.h"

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
  if (mappingOf(Ctx.module()).Unhandled == Mapping::Refusal::Undefined)
    llvm::erase(Criteria, Criterion::Refusals);
  auto Wants = [&](Criterion Kind) {
    return llvm::is_contained(Criteria, Kind);
  };
  const StateMachine &Machine = *Model.Machine;
  MachineTests Tests(
      Machine,
      {.Probes = Wants(Criterion::Guards) || Wants(Criterion::Boundaries) ||
                 Wants(Criterion::Refusals),
       .TriesAllEvents = Wants(Criterion::Refusals) && Machine.Chart &&
                         !Machine.Chart->HasNoRefusals,
       .WaitsShort = Wants(Criterion::Boundaries)},
      {Settings.StateLimit == CoverSettings().StateLimit
           ? TourSettings().StateLimit
           : Settings.StateLimit,
       "states", "cover<limit=N>"});
  const MachineSpace &Space = Tests.space();
  Tests.addGiven(Into);

  CoverReport Result;
  // For each entry, the items of which any will do.
  std::vector<std::vector<uint32_t>> ItemsOf;
  std::vector<uint32_t> Wanted;
  auto Add = [&](Entry New, std::vector<uint32_t> Items) {
    Result.Entries.push_back(std::move(New));
    llvm::append_range(Wanted, ItemsOf.emplace_back(std::move(Items)));
  };
  for (Criterion Kind : Criteria) {
    if (Kind == Criterion::Scenarios) {
      std::optional<std::vector<Entry>> Found =
          coverScenarios(Model, Tests, Settings.StateLimit, Ctx);
      if (!Found)
        return std::nullopt;
      for (const Entry &E : *Found)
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
      for (uint32_t Item : ArrayRef(Items).take_front(Settings.ObligationLimit))
        Add({Kind, Space.item(Item).describe(), Space.item(Item).Where,
             CoverReport::Unknown},
            {Item});
      if (Items.size() > Settings.ObligationLimit)
        Add({Kind,
             "all further ones",
             {},
             CoverReport::Unknown,
             NoIndex,
             "listing them stopped at " + Budget(Settings.ObligationLimit,
                                                 "obligations",
                                                 "cover<max-obligations=N>")
                                              .explain()},
            {});
    }
  }
  Tests.cover(Wanted, MostSteps);
  Tests.dropNeedless();
  Tests.finish(Into);
  for (auto [E, Items] : llvm::zip(Result.Entries, ItemsOf)) {
    if (Items.empty()) {
      E.Test = E.Test == NoIndex ? NoIndex : Tests.testOfRun(E.Test);
      continue;
    }
    auto Rank = [&](uint32_t Item) {
      return std::array{0, 2, 1}[Tests.verdict(Item).State];
    };
    const MachineTests::Verdict &Best =
        Tests.verdict(*std::ranges::min_element(Items, {}, Rank));
    std::tie(E.State, E.Test, E.Reason) =
        std::tie(Best.State, Best.Test, Best.Reason);
  }
  return Space.isCutShort() ? std::nullopt : std::optional(Result);
}
