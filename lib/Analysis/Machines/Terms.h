// What is left of a scenario to run, as shared terms.
//
// The moves of a term are its partial derivatives. They are worked out when the
// machine reaches the term, and the outcome of a move within a `par` only when
// the machine takes it. So interleavings that the machine refuses cost nothing.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_TERMS_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_TERMS_H

#include "Analysis/Machines/BoundScenario.h"
#include "wright/Support/Budget.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"

namespace wright::projection {

using TermId = uint32_t;

class Terms {
public:
  /// A message that a term can start with.
  struct Move {
    /// NoIndex for a message that the machine does not know.
    LabelId Label;
    /// A number in BoundScenario::Messages.
    uint32_t Message;
    /// What follows the message or, if Par is set, that whole term.
    TermId Rest;
    /// The term in which the message is move Inner of operand Operand.
    TermId Par = NoIndex;
    uint32_t Operand = 0, Inner = 0;
  };

  /// Terms that are made after \p Work has run out are meaningless.
  /// With \p IsLoose, a `par` is its messages in any order and number.
  Terms(const BoundScenario &Bound, Budget &Work, bool IsLoose = false);

  TermId start() const { return Start; }
  /// How deeply `par` and `critical` nest. Finding moves recurses that far.
  uint32_t depth() const { return All[Start].Depth; }
  /// The messages of the longest run, with one round of each loop.
  uint64_t length() const { return All[Start].Length; }
  /// How many rounds of counted loops have been unrolled.
  uint64_t rounds() const { return Rounds; }
  /// Whether the scenario may end at \p T.
  bool mayEnd(TermId T) const { return All[T].MayEnd; }
  /// The moves of the first item of \p T, by label. If that item is optional,
  /// \p Skipped becomes the rest of the term, and otherwise NoIndex. That keeps
  /// a long row of optional items linear.
  MutableArrayRef<Move> firstMoves(TermId T, TermId &Skipped);
  /// What is left after \p M, which must come from this table.
  TermId follow(Move &M);
  /// The message that stands for \p Message in moves: within a `par`, messages
  /// with the same labels are one, so that equal operands are too.
  uint32_t representative(uint32_t Message) const { return Alias[Message]; }

private:
  enum class Kind : uint8_t {
    Done,
    Never,
    Send,
    Seq,
    Alt,
    Loop,
    Par,
    Critical,
    /// The rest of a Critical that has begun. It must take a further message.
    Locked
  };
  struct Term {
    /// The Kind, and then the message, the operands, or a body and its bounds.
    ArrayRef<uint32_t> Words;
    bool MayEnd = false, HoldsLock = false;
    uint32_t Depth = 0, Length = 0;
    TermId Skipped = NoIndex;
    std::optional<MutableArrayRef<Move>> Moves = {}, FirstMoves = {};

    Kind kind() const { return static_cast<Kind>(Words[0]); }
    ArrayRef<uint32_t> operands() const { return Words.drop_front(); }
  };
  /// An operand's runs to its end, and those that leave it by a `break`.
  struct Runs {
    TermId Whole, Broken;
  };
  struct Cursor {
    ArrayRef<Scenario::Item> Items;
    uint32_t Message;
    bool InPar = false;
  };
  static constexpr TermId Done = 0, Never = 1;

  TermId make(Kind What, ArrayRef<uint32_t> Operands);
  TermId seq(TermId First, TermId Second);
  TermId alt(SmallVector<TermId> Options);
  TermId loop(TermId Body, uint32_t Min, uint32_t Max);
  TermId par(SmallVector<TermId> Operands);
  TermId anyOrder(ArrayRef<TermId> Operands);
  TermId compileMessage(Cursor &At, const Scenario::Item &Item);
  Runs compileOperand(Cursor &At);
  TermId compileFragment(Cursor &At, const Scenario::Item &Begin);
  TermId
  compileGuard(const llvm::DenseMap<const Scenario::Item *, uint32_t> &Guards,
               const Scenario::Item &Head);
  TermId compileProbe(const Scenario::Item &Begin, TermId Body);
  MutableArrayRef<Move> findMoves(TermId T, TermId Then);
  MutableArrayRef<Move> moves(TermId T);
  void addParMoves(TermId Par, TermId Rest, std::vector<Move> &Out);
  void addCriticalMoves(TermId Body, TermId Rest, std::vector<Move> &Out);

  const BoundScenario &Bound;
  Budget &Work;
  bool IsLoose;
  llvm::BumpPtrAllocator Memory;
  std::vector<Term> All;
  llvm::DenseMap<ArrayRef<uint32_t>, TermId> Numbers;
  std::vector<TermId> Parts;
  std::vector<uint32_t> Alias;
  llvm::DenseMap<LabelId, uint32_t> FirstInPar;
  llvm::DenseMap<const Scenario::Item *, uint32_t> Markers;
  TermId Start = Done;
  uint64_t Rounds = 0;
};

} // namespace wright::projection

#endif
