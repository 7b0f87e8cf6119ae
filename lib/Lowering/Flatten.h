// Lowers a statechart to a flat machine.

#ifndef WRIGHT_LIB_LOWERING_FLATTEN_H
#define WRIGHT_LIB_LOWERING_FLATTEN_H

#include "wright/IR/Fsm.h"
#include "wright/IR/Statechart.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

inline constexpr uint64_t DefaultFlattenLimit = 10'000'000;

/// Makes a state for each configuration that \p Chart can reach, and an arc for
/// each way in which the guards can decide a step. A chart without nested
/// states also keeps those that it cannot reach. Warns of what a sketch lacks.
/// Returns null after reporting that it took more than \p Limit steps.
std::unique_ptr<Fsm> flatten(const Statechart &Chart, Diagnostics &Diags,
                             uint64_t Limit = DefaultFlattenLimit);

/// Only what runs on \p Inputs can reach, however the guards fall. That is
/// little even where the whole machine is too large to flatten.
std::unique_ptr<Fsm> flattenAlong(const Statechart &Chart,
                                  ArrayRef<std::string> Inputs,
                                  Diagnostics &Diags);

} // namespace wright

#endif
