// Searches for the positions at which a mutant may fail.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_HUNT_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_HUNT_H

#include "Analysis/Mutation/Trial.h"

#include <deque>

namespace wright {

class Hunt {
public:
  enum Manner : uint8_t {
    /// Breadth first, with every event.
    Full,
    /// Breadth first, with stubborn sets. It finds some failure if there is
    /// any.
    Broad,
    /// The same, depth first.
    Deep,
    /// The same, but it puts off the steps by which the mutant rejoins the
    /// model.
    Stray
  };

  /// \p Both and \p Guide must outlive it, and the same pieces be heeded
  /// meanwhile. It starts from the end of \p Guide, and from each step of the
  /// changed piece before that, the last first.
  Hunt(const Trial &Both, Manner How, ArrayRef<LabelId> Guide = {});

  /// Goes on to the next position that may fail. Each new position is taken
  /// from \p Left. Returns false if that runs out, or if there is none.
  bool next(uint64_t &Left);
  /// Whether no position is left to try.
  bool isOver() const { return Open.empty(); }
  const Trial::Position &position() const { return At; }
  /// The events that lead to position(). A deep search wanders, which takes
  /// time to make up for if the way is to be \p Short.
  std::vector<LabelId> way(bool Short = false) const;

private:
  void add(const Trial::Position &New, uint32_t Parent, LabelId Event,
           bool IsNext);

  const Trial &Both;
  Manner How;
  ArrayRef<LabelId> Guide;
  TupleTable<uint32_t> Known;
  /// For each of those, the one before it and the event between; or NoIndex,
  /// and how many events of the guide lead there.
  std::vector<std::pair<uint32_t, LabelId>> Links;
  std::deque<uint32_t> Open;
  uint32_t Current = 0;
  Trial::Position At, Next;
};

} // namespace wright

#endif
