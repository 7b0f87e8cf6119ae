// A test, played on a mutant.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_PLAY_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_PLAY_H

#include "Analysis/Mutation/Trial.h"

namespace wright {

/// A test's inputs and outputs, and what they do to the model.
class Recording {
public:
  struct Move {
    uint32_t Piece;
    StateId To;
  };

  /// It has no events if the model refuses one, since such a test fails on any
  /// system.
  Recording(const Observed &Model, std::vector<LabelId> Script);

  ArrayRef<LabelId> events() const { return Events; }
  /// Those of the events from \p Begin up to \p End, in order.
  ArrayRef<Move> moves(uint32_t Begin, uint32_t End) const {
    return {Moves.data() + FirstMove[Begin], Moves.data() + FirstMove[End]};
  }

private:
  std::vector<LabelId> Events;
  std::vector<Move> Moves;
  std::vector<uint32_t> FirstMove;
};

class Player {
public:
  /// \p Both must outlive it, and heed all pieces meanwhile.
  explicit Player(const Trial &Both)
      : Both(Both), Read(Both.Model.Pieces.size()) {}

  /// Whether \p Test fails. One with no events does not.
  bool fails(const Recording &Test);
  /// The same for what follows its first \p Done events. It may stop where the
  /// mutant has rejoined the model in a node that \p IsSafe, and moves \p Done
  /// on to there.
  bool failsFrom(Trial::Position &At, const Recording &Test, uint32_t &Done,
                 function_ref<bool(StateId)> IsSafe = nullptr);

  /// Answers that took more are kept, by their position.
  uint64_t ManyLooks = 48;

private:
  /// One of Trial's questions. At a hub its answer costs more than to look it
  /// up, and many tests bring the hub to the same position.
  struct Question {
    bool (Trial::*Ask)(const Trial::Position &) const;
    bool IsCostly = false;
    TupleTable<uint32_t> Met = {};
    /// For each of those, the pieces that a no depends on; none for a yes.
    std::vector<llvm::BitVector> Reads = {};
  };

  /// As Trial::ask(), with Read.
  bool ask(Question &Own, const Trial::Position &At);
  /// Plays the \p Rest of a test whose next event the mutant cannot make.
  bool failsOffCourse(Trial::Position &At, ArrayRef<LabelId> Rest);
  /// Forgets all that was read but the pieces that are astray.
  void forget(const Trial::Position &At);

  const Trial &Both;
  /// The pieces on which the answers that are being kept depend.
  llvm::BitVector Read;
  Question IsForced{&Trial::isForcedAstray}, IsMute{&Trial::isMute};
};

} // namespace wright

#endif
