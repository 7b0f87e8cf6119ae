// Makes a projection the model that later passes see.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_NARROWING_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_NARROWING_H

#include "wright/IR/Lts.h"
#include "wright/Pass/Pass.h"

namespace wright::projection {

/// Lets \p Model do only what \p Reduced does, whose states were \p States of
/// \p Space. \p Chosen is the view that \p Model was lowered for; if that is a
/// machine, its flat form is what the pipeline leaves. Returns the newest view.
Unit &narrowTo(Automaton Reduced, ArrayRef<StateId> States,
               const StateSpace &Space, const MachineSpace *Source, Lts &Model,
               Unit &Chosen, PassContext &Ctx);

} // namespace wright::projection

#endif
