// What changed between two versions of an automaton.

#ifndef WRIGHT_LIB_ENGINE_DIFFERENCE_H
#define WRIGHT_LIB_ENGINE_DIFFERENCE_H

#include "Engine/Offers.h"

namespace wright {

/// Two versions are the same if they are branching bisimilar, divergence
/// included, where an arc's guard, action, direction and mark are part of its
/// label.
class Difference {
public:
  struct Change {
    bool IsAdded;
    /// In the new version if it is added, and else in the old. Arc is NoIndex
    /// where what changed is that the state is final.
    StateId From;
    uint32_t Arc;
  };
  struct Witness {
    /// As the change's own version labels them. Never Tau.
    std::vector<LabelId> Events;
    /// How the versions then differ.
    std::string Outcome;
  };

  /// Both must outlive it. Directions and marks count only \p WithMarks.
  Difference(const Automaton &Old, const Automaton &New, bool WithMarks = true);
  ~Difference();

  /// Few arcs whose removal and addition turn the old version into the new:
  /// none exactly if the two are the same. The fewest possible is NP-hard to
  /// find.
  ArrayRef<Change> changes() const { return Changes; }
  /// The new state that an old one was matched with, or NoIndex. Only for
  /// versions that have changes.
  StateId partnerOf(StateId Was) const {
    return Partner[Was] == NoIndex ? NoIndex : Partner[Was] - Old.numStates();
  }
  /// A shortest trace that tells the versions apart on the way to a change, or
  /// else after it.
  Witness witness(const Change &C);

private:
  void addVersion(const Automaton &Version, bool WithMarks);

  const Automaton &Old, &New;
  /// The old states, and then the new.
  Automaton Both;
  /// For each label of Both, the event that it is.
  std::vector<StringRef> EventOf{"tau", "TICK"};
  std::vector<Change> Changes;
  std::vector<StateId> Partner;
  std::unique_ptr<OfferedSubsets> Sets;
};

} // namespace wright

#endif
