// Explains why a scenario and a machine have no name in common.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_VOCABULARIES_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_VOCABULARIES_H

#include "Analysis/Machines/BoundScenario.h"

namespace wright::projection {

/// Adds to \p Into the names on each side, the nearest pairs of them, and how a
/// mapping joins a pair.
void noteVocabularies(const BoundScenario &Bound, const Alphabet &Names,
                      StringRef Machine, Diagnostic &Into);

/// Notes the triggers that \p M is spelled like, if there are several.
void noteRivals(const Message &M, const Alphabet &Names, Diagnostic &Into);

} // namespace wright::projection

#endif
