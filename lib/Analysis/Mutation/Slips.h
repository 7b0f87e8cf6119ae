// Small mistakes in one part of a network.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_SLIPS_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_SLIPS_H

#include "Analysis/Mutation/Faults.h"

namespace wright {

struct Slip {
  enum Form : uint8_t { Dropped, Repeated, Swapped, Misdirected };

  Form Kind;
  uint32_t Part, Arc;
  StateId Source;
  /// Where a misdirected arc leads instead.
  StateId Target = NoIndex;

  /// What its arc becomes, and the arc of the one state that it may add.
  std::pair<wright::Arc, wright::Arc> arcsIn(const Automaton &Table) const;
  /// The table of its part with the mistake.
  Automaton applyTo(const Automaton &Table) const;
};

/// Up to one slip of each form for each event of each Computation and Glue.
/// \p Described gets a Fault for each.
std::vector<Slip> listSlips(const Network &Net, std::vector<Fault> &Described);

} // namespace wright

#endif
