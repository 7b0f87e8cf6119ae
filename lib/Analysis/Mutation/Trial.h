// A mutant beside its model, as a generated test sees the two.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_TRIAL_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_TRIAL_H

#include "Analysis/Mutation/Pieces.h"
#include "wright/Support/Numbering.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace wright {

/// Both are followed by their visible events. The mutant differs in one piece.
class Trial {
public:
  /// The model's node in each piece. Pairs of a piece and the mutant's node
  /// follow, in order: for the changed piece, and any where the two differ.
  using Position = std::vector<StateId>;
  using PieceSet = llvm::SmallSetVector<uint32_t, 8>;

  /// \p Model must outlive it.
  Trial(const Observed &Model, uint32_t Changed, Piece Mutant)
      : Model(Model), Changed(Changed), Mutant(std::move(Mutant)) {}

  /// Whether \p MostPairs of nodes show that the changed piece looks the same
  /// after any events.
  bool isAlike(size_t MostPairs) const;

  Position start() const;
  /// A position in few words: pairs of a piece and a node other than 0,
  /// NoIndex, and the mutant's pairs. The result lasts until the next call.
  ArrayRef<uint32_t> pack(const Position &At) const;
  void unpack(ArrayRef<uint32_t> Words, Position &At) const;
  /// Takes an event that the model allows, unless it is an output that the
  /// mutant cannot make. An input that the mutant refuses is lost on it.
  bool step(Position &At, LabelId Event) const;
  /// The inputs and outputs that the model allows.
  std::vector<LabelId> allowed(const Position &At) const;
  /// Some of those, of which any way from \p At to a failure can be made to
  /// start with one: a stubborn set. It must not fail there yet.
  std::vector<LabelId> needed(const Position &At) const;
  bool touchesChange(LabelId Event) const {
    return llvm::is_contained(Model.Parties[Event], Changed);
  }
  /// Whether a party of \p Event is astray.
  bool meetsAstray(const Position &At, LabelId Event) const;
  /// A party that refuses \p Event in the model or in the mutant, or NoIndex.
  uint32_t findBlocker(const Position &At, LabelId Event) const;

  /// Whether the mutant stands in each piece where the model does.
  bool hasRejoined(const Position &At) const {
    return At.size() == Model.Pieces.size() + 2 && At.back() == At[Changed];
  }
  /// Whether only the changed piece is astray, and shows what the model does.
  bool looksAlike(const Position &At) const;
  /// Whether the mutant must make an output that the model forbids.
  bool isForcedAstray(const Position &At) const;
  /// Whether it can make none of the model's outputs, though one is owed.
  bool isMute(const Position &At) const;
  /// Whether the mutant may make an output that the model forbids, or be silent
  /// where the model must speak.
  bool mayFail(const Position &At) const;
  /// Answers one of those three, and adds pieces to \p Read. If the answer is
  /// no, it stays so until one of them moves, or one that is astray.
  bool ask(bool (Trial::*Question)(const Position &) const, const Position &At,
           llvm::BitVector &Read) const {
    llvm::SaveAndRestore Noting(Noted, &Read);
    return (this->*Question)(At);
  }
  /// The events that it may fail by, which are forbidden, owed or lost.
  std::vector<LabelId> suspects(const Position &At) const;
  /// The outputs that heeded pieces of the mutant may settle on.
  std::vector<LabelId> pending(const Position &At) const;

  const Observed &Model;
  const uint32_t Changed;
  const Piece Mutant;
  /// Unless this is empty, the other pieces allow everything and owe nothing.
  /// If the mutant cannot fail then, it never can.
  PieceSet Near;

  /// How often a piece has been asked about an event.
  mutable uint64_t Looks = 0;

  bool isHeeded(uint32_t Index) const {
    return Near.empty() || Near.contains(Index);
  }

private:
  enum Side : uint8_t { Right, Wrong };

  /// How a piece's node in the mutant differs from its node in the model.
  struct Contrast {
    bool LooksAlike = true, OffersAlike = true;
    SmallVector<LabelId, 2> ExtraOutputs, LostInputs;
  };

  const Contrast &contrast(uint32_t Index, StateId Own, StateId Mutated) const;
  const Contrast &contrast(const Position &At, uint32_t Index) const {
    return contrast(Index, At[Index], node(At, Wrong, Index));
  }

  const Piece &piece(Side In, uint32_t Index) const {
    return In == Wrong && Index == Changed ? Mutant : Model.Pieces[Index];
  }
  StateId node(const Position &At, Side In, uint32_t Index) const;
  const Piece::View &view(const Position &At, Side In, uint32_t Index) const {
    return piece(In, Index).view(node(At, In, Index));
  }
  void setWrong(Position &At, uint32_t Index, StateId Node) const;
  bool hasAllParties(LabelId Event) const;
  bool refuses(const Position &At, Side In, uint32_t Index,
               LabelId Event) const;
  bool can(const Position &At, Side In, LabelId Event) const;
  /// Visits the pieces in which the mutant may differ, until one is accepted.
  bool anyAstray(const Position &At,
                 function_ref<bool(uint32_t)> Accepts) const;
  /// The same for the events that can come next, and some twice.
  bool anyPossible(const Position &At, Side In,
                   function_ref<bool(LabelId)> Accepts) const;
  /// The same for the outputs that only the mutant can make.
  bool anyForbidden(const Position &At,
                    function_ref<bool(LabelId)> Accepts) const;
  /// The same for the inputs whose loss would set apart pieces that are not
  /// heeded.
  bool anyLost(const Position &At, function_ref<bool(LabelId)> Accepts) const;
  /// The same for the outputs that a piece of the model may settle on, where
  /// the mutant's has other offers.
  bool anyAtRisk(const Position &At, function_ref<bool(LabelId)> Accepts) const;
  /// Whether a piece must make some output that \p Counts.
  bool mustSpeak(const Position &At, Side In, uint32_t Index,
                 function_ref<bool(LabelId)> Counts) const;
  /// A piece of the mutant that must make an output, or NoIndex.
  uint32_t findSpeaker(const Position &At) const;
  /// Whether the model must make an output in which the mutant may differ.
  bool owesOutput(const Position &At) const;
  bool looksAlike(StateId Own, StateId Mutated) const;

  mutable llvm::DenseMap<std::tuple<uint32_t, StateId, StateId>,
                         std::unique_ptr<Contrast>>
      Contrasts;
  mutable std::vector<uint32_t> Packed;
  /// What ask() was given, meanwhile.
  mutable llvm::BitVector *Noted = nullptr;
};

} // namespace wright

#endif
