// Failures-divergences refinement.

#ifndef WRIGHT_LIB_ENGINE_REFINEMENT_H
#define WRIGHT_LIB_ENGINE_REFINEMENT_H

#include "Engine/Search.h"

namespace wright {

/// What a label of the implementation is to the specification, if it is not one
/// of its labels or Tau: an event that the specification never allows, or one
/// that is hidden from it but is real work.
inline constexpr LabelId Forbidden = NoIndex;
inline constexpr LabelId Elsewhere = NoIndex - 1;

struct Violation {
  enum Form : uint8_t {
    /// The last step of Trace is an event that the specification does not
    /// allow.
    Event,
    /// It can settle on offering too little.
    Refusal,
    Divergence
  };

  Form Kind;
  /// In the implementation's labels. No violation has fewer events.
  std::vector<Step> Trace;
  /// Where both stand; before the last step, for an Event.
  StateId State;
  std::vector<StateId> SpecStates;
  /// For a Refusal, the specification's labels that are on offer.
  std::vector<LabelId> Offered = {};
};

/// Checks that \p Impl, with each label read as \p Meaning says, refines \p
/// Spec, which must have no Tau cycle. Returns nothing if it does, or if \p
/// States ran out.
///
/// A cycle with an Elsewhere arc is no divergence. Where hidden arcs cannot
/// leave such a cycle, it counts as one stable state that offers all that its
/// states do.
std::optional<Violation> findViolation(const Automaton &Spec,
                                       const Automaton &Impl,
                                       ArrayRef<LabelId> Meaning,
                                       Budget &States);

/// The states on a cycle of arcs whose labels \p IsSilent accepts.
llvm::BitVector findDivergent(const Automaton &Graph,
                              function_ref<bool(LabelId)> IsSilent);

} // namespace wright

#endif
