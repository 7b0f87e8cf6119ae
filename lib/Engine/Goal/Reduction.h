// Proofs by reduction: the last resort for a goal that no search decides, and a
// short cut where many goals fail at one step.

#ifndef WRIGHT_LIB_ENGINE_GOAL_REDUCTION_H
#define WRIGHT_LIB_ENGINE_GOAL_REDUCTION_H

#include "Errands.h"

namespace wright {

/// Hides all but the monitor's match, and minimises part by part, with at most
/// \p StateLimit states in a product.
bool isRuledOutByReduction(Network Net, Monitor Goal, uint64_t StateLimit);

/// The goal of taking one of the Syncs of \p Own, if its parts alone rule that
/// out, given what \p Direct knows to be dead.
std::optional<Monitor> ruleOutSnag(const Network &Net, const Errands &Direct,
                                   Errands::Snag Own, uint64_t StateLimit);

} // namespace wright

#endif
