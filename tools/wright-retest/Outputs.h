// Tells what a run's tests wrote from what was edited while they ran.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_OUTPUTS_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_OUTPUTS_H

#include "Baseline.h"

namespace wright::retest {

/// Makes what the tests wrote in the tree no change to \p Built.
void adoptOutputsInTree(const Project &P, Build &Built);

/// The same for the project's files. It is not known who wrote one, so it is
/// taken only if nothing can have depended on how it was before.
void adoptOutputsInProject(const Project &P, const TestRun &Run, Baseline &New);

} // namespace wright::retest

#endif
