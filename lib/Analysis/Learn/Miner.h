// Finds the structure of one handler in the shapes of its executions.

#ifndef WRIGHT_LIB_ANALYSIS_LEARN_MINER_H
#define WRIGHT_LIB_ANALYSIS_LEARN_MINER_H

#include "Rounds.h"

namespace wright::spans {

/// A tree that allows each observation. It depends on the numbers of the ports,
/// and not on the order of \p Log.
ProcessTree mine(Sample Log);

} // namespace wright::spans

#endif
