// Guards as unknowns, and the enumeration of every way in which they can fall.

#ifndef WRIGHT_LIB_CHART_GUARDS_H
#define WRIGHT_LIB_CHART_GUARDS_H

#include "wright/IR/Expression.h"
#include "wright/Support/StringTable.h"

#include "llvm/ADT/DenseMap.h"

namespace wright::chart {

/// An unknown or its negation. The default always holds.
struct Condition {
  uint32_t Atom = NoIndex;
  /// The guard as written, which may differ from the atom by a negation.
  uint32_t Guard = NoIndex;
  bool Negated = false;

  bool isConstant() const { return Atom == NoIndex; }
  bool isAlways() const { return isConstant() && !Negated; }
};

/// Numbers guards. Those that are the same but for their spelling and a leading
/// negation, as `ok`, `!ok` and `not (ok)` are, have one atom.
class GuardTable {
public:
  struct Entry {
    data::ExprRef Test;
    /// As it is shown.
    std::string Text;
  };

  /// \p Text is as written, or empty for the normal spelling.
  Condition add(const data::ExprRef &Test, StringRef Text = "");
  /// \p Parts joined by And or Or.
  Condition combine(ArrayRef<Condition> Parts, data::Op Operator);
  const Entry &operator[](Condition C) const { return Guards[C.Guard]; }
  const Entry &atom(Condition C) const { return Atoms[C.Atom]; }
  uint32_t numAtoms() const { return Atoms.size(); }
  /// How it reads that \p C holds or does not. With \p IsOperand, an operator
  /// may stand beside it.
  std::string spell(Condition C, bool Holds, bool IsOperand) const;

private:
  std::vector<Entry> Guards, Atoms;
  StringTable AtomKeys;
  llvm::DenseMap<const data::Expression *, Condition> Known;
};

/// Answers the questions of one step. The step is run again and again, and each
/// time gets another combination of answers, until next() finds none left.
class Decisions {
public:
  struct Fact {
    Condition About;
    bool Holds;
    /// Whether it is the machine's own doing, and needs nothing of a test.
    bool IsOwn = false;
  };

  explicit Decisions(const GuardTable &Guards) : Guards(Guards) {}

  /// Prepares the next run. After returning false it starts afresh.
  bool next();
  /// Gives up the combinations that are left.
  void restart() {
    Trail.clear();
    next();
  }
  /// A number below \p Count, lowest first.
  uint32_t decide(uint32_t Count);
  /// How many decisions this run has made.
  size_t mark() const { return Replayed; }
  /// Notes that the decisions since \p Mark made \p Part fall as \p Holds.
  /// Returns whether other decisions did so before, after the same earlier
  /// ones.
  bool isRepeated(size_t Mark, const data::Expression &Part, bool Holds);
  /// What this run has settled about \p C.
  std::optional<bool> known(Condition C);
  /// Settles \p C, or marks the run as impossible.
  void assume(Condition C, bool Holds, bool IsOwn = false);
  /// Settles \p C either way, true first.
  bool test(Condition C);
  /// An action ran, so the atoms may have changed.
  void forget() { Current = Facts.size(); }
  void reject() { Possible = false; }
  /// How many guards were looked at since the last call.
  size_t takeEffort() { return std::exchange(Effort, 0); }

  bool isPossible() const { return Possible; }
  ArrayRef<Fact> facts() const { return Facts; }
  /// All that this run assumed, as one guard; or just what it needs of a test.
  std::string precondition(bool WithOwn = true) const;
  /// The same as IR. Null if it assumed nothing.
  data::ExprRef condition() const;

private:
  struct Decision {
    uint32_t Taken, Count;
  };
  /// The first decisions, from Mark on, that made a condition fall in one way.
  struct Witness {
    size_t Mark;
    const data::Expression *Part;
    bool Holds;
    SmallVector<uint32_t> Taken;
  };

  const GuardTable &Guards;
  std::vector<Decision> Trail;
  std::vector<Witness> Witnesses;
  size_t Replayed = 0;
  std::vector<Fact> Facts;
  /// For each atom, where its latest fact is or, in an earlier run, was.
  std::vector<uint32_t> FactAbout;
  size_t Effort = 0;
  /// The first fact that is still known to be so.
  size_t Current = 0;
  bool Possible = true;
};

} // namespace wright::chart

#endif
