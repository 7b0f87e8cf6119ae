// A mutant beside its model, as a generated test sees the two.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_TRIAL_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_TRIAL_H

#include "Engine/Oracle.h"

namespace wright {

/// The clusters of a network as deterministic tables, in the network's events.
struct Observed {
  struct Piece {
    /// The arcs and offers are sorted by event.
    Piece(Oracle::Part Own, ArrayRef<LabelId> EventOf);
    /// NoIndex if it refuses the event.
    StateId after(StateId Node, LabelId Event) const;

    Oracle::Part Is;
  };

  std::vector<Piece> Pieces;
  /// By event.
  std::vector<SmallVector<uint32_t, 2>> Parties;
  std::vector<Direction> Flow;
};

/// Both are followed by their visible events. The mutant differs in one piece.
class Trial {
public:
  /// A node of each piece, for the model and then for the mutant.
  using Position = std::vector<StateId>;

  /// \p Model must outlive it.
  Trial(const Observed &Model, uint32_t Changed, Observed::Piece Mutant)
      : Model(Model), Changed(Changed), Mutant(std::move(Mutant)) {}

  /// Whether the changed piece looks the same after any events.
  bool isAlike() const;
  /// Whether a test with these inputs and outputs fails.
  bool isCaughtBy(ArrayRef<LabelId> Events) const;

  Position start() const { return Position(2 * Model.Pieces.size()); }
  /// Takes an event that the model allows, unless it is an output that the
  /// mutant cannot make. An input that the mutant refuses is lost on it.
  bool step(Position &At, LabelId Event) const;
  /// The inputs and outputs that the model allows.
  std::vector<LabelId> allowed(const Position &At) const;
  bool touchesChange(LabelId Event) const {
    return llvm::is_contained(Model.Parties[Event], Changed);
  }
  /// Whether the mutant may make an output that the model forbids, or be silent
  /// where the model must speak.
  bool mayFail(const Position &At) const;

private:
  enum Side : uint8_t { Right, Wrong };

  const Observed::Piece &piece(Side In, uint32_t Index) const {
    return In == Wrong && Index == Changed ? Mutant : Model.Pieces[Index];
  }
  size_t slot(Side In, uint32_t Index) const {
    return In * Model.Pieces.size() + Index;
  }
  bool can(const Position &At, Side In, LabelId Event) const;
  /// Visits the events that are possible, each once, until one is accepted.
  bool anyPossible(const Position &At, Side In,
                   function_ref<bool(LabelId)> Accepts) const;
  /// Whether some output that \p Counts must come.
  bool mustSpeak(const Position &At, Side In,
                 function_ref<bool(LabelId)> Counts) const;
  /// Whether it fails however it chooses.
  bool mustFail(const Position &At) const;
  bool looksAlike(StateId Own, StateId Mutated) const;
  bool looksAlike(const Position &At) const;

  const Observed &Model;
  uint32_t Changed;
  Observed::Piece Mutant;
};

} // namespace wright

#endif
