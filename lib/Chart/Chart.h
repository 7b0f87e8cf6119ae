// Runs statecharts: on demand, or all at once as a flat machine.

#ifndef WRIGHT_LIB_CHART_CHART_H
#define WRIGHT_LIB_CHART_CHART_H

#include "wright/IR/Fsm.h"
#include "wright/IR/Mapping.h"
#include "wright/IR/Statechart.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

/// The behaviour of \p Chart, which with \p Diags must outlive it. A state is a
/// configuration, and it has an arc for each way in which the guards can decide
/// a step. \p Map tells what a test can set and send. Warns of what a sketch
/// lacks. Null after an error or a limit.
std::shared_ptr<const StateMachine>
makeMachine(const Statechart &Chart, Diagnostics &Diags,
            uint64_t Limit = StateMachine::DefaultFlattenLimit,
            const Mapping *Map = nullptr);

/// Every configuration that \p Chart can reach. A chart without nested states
/// also keeps those that it cannot reach. Null after reporting that it took
/// more than \p Limit steps.
std::unique_ptr<Fsm> flatten(const Statechart &Chart, Diagnostics &Diags,
                             uint64_t Limit = StateMachine::DefaultFlattenLimit,
                             const Mapping *Map = nullptr);

/// The state of \p Into that has the active states, values and timers of \p S,
/// which is at rest in \p From. Both are spaces with data of charts that have
/// the same vertices. NoIndex if it cannot tell.
StateId carryOver(const MachineSpace &From, StateId S, MachineSpace &Into);

/// The statements that a step ran or tested, in order. Only for a space with
/// data, of a chart that has idle variables.
ArrayRef<const data::Statement *> statementsOf(const MachineSpace &Space,
                                               const Step &Taken);

} // namespace wright

#endif
