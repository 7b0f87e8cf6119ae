// Guards as unknowns, and the enumeration of every way in which they can fall.

#ifndef WRIGHT_LIB_LOWERING_STATECHART_GUARDS_H
#define WRIGHT_LIB_LOWERING_STATECHART_GUARDS_H

#include "wright/Support/StringTable.h"

namespace wright::chart {

/// An unknown or its negation. The default always holds.
struct Condition {
  uint32_t Atom = NoIndex;
  /// The guard as written, which may differ from the atom by a negation.
  uint32_t Text = NoIndex;
  bool Negated = false;

  bool isConstant() const { return Atom == NoIndex; }
  bool isAlways() const { return isConstant() && !Negated; }
};

/// Guards are opaque, except for `true`, `false` and a leading negation: `ok`,
/// `!ok` and `not (ok)` speak of one atom.
class GuardTable {
public:
  Condition parse(StringRef Guard);
  /// \p Parts joined by `&&` or `||`.
  Condition combine(ArrayRef<Condition> Parts, StringRef Operator);
  StringRef operator[](uint32_t Text) const { return Texts[Text]; }
  uint32_t size() const { return Texts.size(); }

private:
  StringTable Texts;
};

/// Answers the questions of one step. The step is run again and again, and each
/// time gets another combination of answers, until next() finds none left.
class Decisions {
public:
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
  /// What this run has settled about \p C.
  std::optional<bool> known(Condition C);
  /// Settles \p C, or marks the run as impossible.
  void assume(Condition C, bool Holds);
  /// Settles \p C either way, true first.
  bool test(Condition C);
  /// An action ran, so the atoms may have changed.
  void forget() { Current = Facts.size(); }

  /// How many guards were looked at since the last call.
  size_t takeEffort() { return std::exchange(Effort, 0); }
  bool isPossible() const { return Possible; }
  /// All that this run assumed, as one guard.
  std::string precondition() const;

private:
  struct Decision {
    uint32_t Taken, Count;
  };
  struct Fact {
    Condition About;
    bool Holds;
  };

  const GuardTable &Guards;
  std::vector<Decision> Trail;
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
