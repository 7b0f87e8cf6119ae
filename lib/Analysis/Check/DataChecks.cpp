// A fault is an item of the machine, so the search for tests finds a run to it.

#include "DataChecks.h"

#include "Engine/Scripts.h"
#include "wright/IR/Statechart.h"

using namespace wright;

Budget wright::dataBudget(const CheckSettings &Settings) {
  return {Settings.HasLimit ? Settings.StateLimit : TourSettings().StateLimit,
          "states", "check<limit=N>"};
}

DataChecks::DataChecks(const Unit &Model, const StateMachine &Machine,
                       const CheckSettings &Settings)
    : Model(Model), Machine(Machine),
      Tests(Machine, {.Probes = true}, dataBudget(Settings)) {}

std::vector<DataChecks::Row> DataChecks::findDeadTransitions() {
  std::vector<uint32_t> Items;
  for (llvm::BitVector Proper = Tests.space().properItems();
       uint32_t Item : Proper.set_bits())
    Items.push_back(Item);
  Tests.cover(Items, 1);
  std::vector<Row> Rows;
  for (uint32_t Item : Items)
    if (const MachineTests::Verdict &Own = Tests.verdict(Item);
        Item < Tests.space().numTransitions() &&
        Own.State != CoverReport::Covered)
      Rows.push_back({Tests.space().item(Item).describe(),
                      Tests.space().item(Item).Where,
                      {Own.State == CoverReport::Infeasible ? Verdict::Fail
                                                            : Verdict::Unknown,
                       Own.Reason}});
  return Rows.empty() ? std::vector<Row>{{Model.name().str(), Model.loc(), {}}}
                      : Rows;
}

Finding DataChecks::findFault(uint32_t Item) {
  const MachineTests::Verdict &Own = Tests.verdict(Item);
  if (Own.State != CoverReport::Covered)
    return Own.State == CoverReport::Infeasible
               ? Finding()
               : Finding{Verdict::Unknown, Own.Reason};
  MachineSpace &Space = Tests.space();
  Finding Found = Finding::failure(Space.item(Item).From);
  Suite Names("", {});
  std::vector<Step> Run = Tests.runTo(Item);
  for (const ScriptStep &Next : scriptOf(Machine, Space, Run, Names)) {
    StringRef Event = Names.Events[Next.Event];
    if (Next.Given != Datum())
      Found.Trace.push_back("given " + spellMembers(Next.Given));
    if (Next.Wait)
      Found.Trace.push_back("wait " + spellDuration(Next.Wait));
    else if (Next.Event != Tau)
      Found.Trace.push_back(Next.Data == Datum()
                                ? Event.str()
                                : fmt::format("{}({})", Event.split('(').first,
                                              spellMembers(Next.Data)));
  }
  StateId End = Run.back().Target;
  Datum Values = Space.variablesIn(End);
  Found.Parties.push_back(
      {.Name = Model.name().str(),
       .Where = Space.stateLoc(End),
       .WaitingFor = {},
       .Does = "is then in " + Space.stateName(End) +
               (Values == Datum() ? "" : ", with " + spellMembers(Values))});
  return Found;
}

std::vector<DataChecks::Row> DataChecks::findFaults(MachineSpace::Probe Kind) {
  std::vector<uint32_t> Items = Tests.space().probes(Kind);
  Tests.cover(Items, 1);
  std::vector<Row> Rows;
  for (uint32_t Item : Items)
    if (Finding Found = findFault(Item); Found.Outcome != Verdict::Pass)
      Rows.push_back(
          {Kind == MachineSpace::Probe::Standstill
               ? Model.name().str()
               : Tests.space().item(Tests.space().sourceOf(Item)).From,
           Tests.space().item(Item).Where, Found});
  return Rows.empty() && !Items.empty()
             ? std::vector<Row>{{Model.name().str(), Model.loc(), {}}}
             : Rows;
}

Finding DataChecks::checkInvariant(Loc Where) {
  for (uint32_t Item : Tests.space().probes(MachineSpace::Probe::Violation)) {
    if (Tests.space().item(Item).Where != Where)
      continue;
    Tests.cover(Item, 1);
    return findFault(Item);
  }
  return {
      Verdict::Unknown,
      Machine.Chart
          ? "its expression is not understood; a state is tested by In('name')"
          : "'always' needs a statechart"};
}
