// Says what `project` found.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_PROJECTIONREPORT_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_PROJECTIONREPORT_H

#include "Analysis/Machines/Projection.h"
#include "wright/Pass/Pass.h"

namespace wright::projection {

class ProjectionReport {
public:
  /// \p Projections has an entry for each of \p Scripts.
  /// \p Source is \p Space, unless that is a network.
  ProjectionReport(const Lts &Machine, const Alphabet &Names,
                   const StateSpace &Space, const MachineSpace *Source,
                   const Projector &Steps, ArrayRef<BoundScenario> Scripts,
                   ArrayRef<Projection> Projections, PassContext &Ctx)
      : Machine(Machine), Names(Names), Space(Space), Source(Source),
        Steps(Steps), Scripts(Scripts), Projections(Projections), Ctx(Ctx) {}

  /// Each scenario's verdict and skipped messages. Refusals are warnings too,
  /// since a run that writes the machine shows no results.
  void scenarios(bool ListsStarts) const;
  /// The transitions of \p Reduced, which is about to replace the machine.
  /// \p Numbers has the step that each of its arcs was made from.
  void kept(const Automaton &Reduced, ArrayRef<uint32_t> Numbers) const;
  /// What no scenario covers, and the scenarios that add nothing.
  void gaps(const llvm::BitVector &Kept) const;

private:
  size_t countTransitions(ArrayRef<uint32_t> Numbers) const;
  std::vector<std::string> nameStates(ArrayRef<StateId> States) const;
  void breach(const BoundScenario &Bound, const Refusal &Why,
              Record &Row) const;
  void refusal(const BoundScenario &Bound, const Refusal &Why,
               Record &Row) const;

  /// Lights up what a step passes. It fills the lists, and points into them.
  Highlight highlight(uint32_t Number,
                      std::array<std::vector<uint32_t>, 2> &Lists) const;
  /// Likewise what a scenario keeps, or where it is stuck.
  Highlight highlight(const Projection &Result,
                      std::array<std::vector<uint32_t>, 2> &Lists) const;

  const Lts &Machine;
  const Alphabet &Names;
  const StateSpace &Space;
  const MachineSpace *Source;
  const Projector &Steps;
  ArrayRef<BoundScenario> Scripts;
  ArrayRef<Projection> Projections;
  PassContext &Ctx;
};

} // namespace wright::projection

#endif
