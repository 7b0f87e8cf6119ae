// A mutant beside its model, as a generated test sees the two.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_TRIAL_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_TRIAL_H

#include "Engine/Oracle.h"

#include "llvm/ADT/SetVector.h"

#include <map>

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
  /// The model's node in each piece. Pairs of a piece and the mutant's node
  /// follow, in order: for the changed piece, and any where the two differ.
  using Position = std::vector<StateId>;

  /// \p Model must outlive it.
  Trial(const Observed &Model, uint32_t Changed, Observed::Piece Mutant)
      : Model(Model), Changed(Changed), Mutant(std::move(Mutant)) {}

  /// Whether the changed piece looks the same after any events.
  bool isAlike() const;
  /// Whether the pieces around the changed one show that it never fails,
  /// whatever the others do. It meets at most \p MostPositions.
  bool conformsNearby(size_t MostPositions);
  /// Whether a test with these inputs and outputs fails.
  bool isCaughtBy(ArrayRef<LabelId> Events) const;

  Position start() const;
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

  /// How a piece's node in the mutant differs from its node in the model.
  struct Contrast {
    bool LooksAlike = false;
    SmallVector<LabelId, 2> ExtraOutputs;
  };

  const Contrast &contrast(uint32_t Index, StateId Own, StateId Mutated) const;

  const Observed::Piece &piece(Side In, uint32_t Index) const {
    return In == Wrong && Index == Changed ? Mutant : Model.Pieces[Index];
  }
  StateId node(const Position &At, Side In, uint32_t Index) const;
  void setWrong(Position &At, uint32_t Index, StateId Node) const;
  bool isHeeded(uint32_t Index) const {
    return Near.empty() || Near.contains(Index);
  }
  bool hasAllParties(LabelId Event) const;
  bool can(const Position &At, Side In, LabelId Event) const;
  /// Visits the pieces that are heeded, until one is accepted.
  bool anyPiece(function_ref<bool(uint32_t)> Accepts) const;
  /// The same for those in which the mutant may differ.
  bool anyAstray(const Position &At,
                 function_ref<bool(uint32_t)> Accepts) const;
  /// The same for the outputs that only the mutant can make.
  bool anyForbidden(const Position &At,
                    function_ref<bool(LabelId)> Accepts) const;
  /// Whether a piece must make some output that \p Counts.
  bool mustSpeak(const Position &At, Side In, uint32_t Index,
                 function_ref<bool(LabelId)> Counts) const;
  /// Whether the model must make an output in which the mutant may differ.
  bool owesOutput(const Position &At) const;
  /// Nothing if \p Left ran out.
  std::optional<bool> mayFailNearby(size_t &Left) const;
  /// Whether it fails however it chooses.
  bool mustFail(const Position &At) const;
  bool looksAlike(StateId Own, StateId Mutated) const;
  bool looksAlike(const Position &At) const;

  const Observed &Model;
  uint32_t Changed;
  Observed::Piece Mutant;
  /// Only within conformsNearby(). The other pieces then allow everything.
  llvm::SmallSetVector<uint32_t, 8> Near;
  /// Where anyPiece() starts, since a run seldom moves far in one step.
  mutable uint32_t LastAccepted = 0;
  mutable std::map<std::tuple<uint32_t, StateId, StateId>, Contrast> Contrasts;
};

} // namespace wright

#endif
