// What is left after MachineTests' searches: proofs that forget values, and the
// solver.

#include "Analysis/Testing/MachineTests.h"

#include "Analysis/Check/Liveness.h"
#include "Engine/Ways.h"

using namespace wright;

/// After a search that met every state.
void MachineTests::ruleOutRest() {
  for (uint32_t Item : IsWanted.set_bits())
    if (isOpen(Item) && !Space->isPartial())
      rule(Item);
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
      rule(Item);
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
      rule(Item);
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
  std::optional<std::unique_ptr<MachineSolver>> &Solver =
      Solvers[HeedsAllValues];
  for (unsigned Misses = 0; uint32_t Item : IsWanted.set_bits()) {
    if (!isOpen(Item))
      continue;
    if (!Solver)
      Solver =
          Machine.solver({.Probes = How.Probes,
                          .TriesAllEvents = How.TriesAllEvents,
                          .Forgets = HeedsAllValues ? Stepping::Nothing
                                                    : Stepping::Irrelevant});
    if (Misses == MostMisses || !*Solver)
      return;
    MachineSolver::Answer Found = (*Solver)->solve(Item);
    if (Found.IsImpossible)
      rule(Item);
    else if (!Found.Run.empty())
      tryRun(Found.Run, Item);
    Misses += isOpen(Item);
  }
}

/// \p IsWhole says whether a search met every state.
void MachineTests::explain(ArrayRef<uint32_t> Items, bool IsWhole) {
  std::string WhyUnknown = "the search stopped at " + Limit.explain();
  if (IsWhole && Space->isPartial())
    WhyUnknown = Machine.Chart && !plainlyRests(*Machine.Chart)
                     ? "no run that was tried leads there and then comes to "
                       "rest within 20000 steps; the machine may loop by itself"
                     : "no values that were tried lead there, and no proof was "
                       "found that none do";
  for (uint32_t Item : Items) {
    Verdict &Own = Verdicts[Item];
    uint32_t Source = Space->sourceOf(Item);
    if (Own.State == CoverReport::Unknown)
      Own.Reason = WhyUnknown;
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
