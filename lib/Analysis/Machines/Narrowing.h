// Makes a projection the model that later passes see.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_NARROWING_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_NARROWING_H

#include "wright/IR/Lts.h"
#include "wright/Pass/Pass.h"

namespace wright::projection {

/// Merges the states of \p Graph, which were \p States of \p Space, that differ
/// only in their data, and drops the steps that fire nothing. \p Kept are its
/// arcs, as steps of \p Space.
/// Returns, for each arc that is left, its former index.
std::vector<uint32_t> forgetData(Automaton &Graph, std::vector<StateId> &States,
                                 const MachineSpace &Space,
                                 ArrayRef<std::pair<StateId, Step>> Kept);

/// Lets \p Model do only what \p Reduced does, whose states were \p States of
/// \p Space. \p Chosen is the view that \p Model was lowered for; if that is a
/// machine, its flat form is what the pipeline leaves. Returns the newest view.
/// \p Kept are its steps in \p Space, each with its source.
Unit &narrowTo(Automaton Reduced, ArrayRef<StateId> States,
               ArrayRef<std::pair<StateId, Step>> Kept, const StateSpace &Space,
               const MachineSpace *Source, Lts &Model, Unit &Chosen,
               PassContext &Ctx);

} // namespace wright::projection

#endif
