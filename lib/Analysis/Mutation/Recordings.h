// A suite's runs on the model, kept so that a mutant need only be played where
// it differs.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_RECORDINGS_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_RECORDINGS_H

#include "Analysis/Mutation/Play.h"

namespace wright {

class Recordings {
public:
  /// Both must outlive it.
  Recordings(const Network &Net, const Observed &Model)
      : Net(Net), Model(Model), OfEvent(Net.Events.size()),
        SyncsOfPart(Net.syncsByPart()) {}

  size_t size() const { return Tests.size(); }
  void add(Recording Test);
  /// A test that fails on the mutant of \p Mistake, or NoIndex. Those that may
  /// take its arc are tried first. \p IsHarmless is asked once, if the first
  /// few tries are in vain.
  uint32_t findCatcher(const Slip &Mistake, const Trial &Both,
                       function_ref<bool()> IsHarmless);

private:
  /// A test, and how many of its events are done.
  using Visit = std::pair<uint32_t, uint32_t>;
  struct Uses {
    /// Where an event comes next.
    std::vector<Visit> Visits;
    /// For each of those, the nodes of its parties.
    std::vector<StateId> Nodes;
  };

  size_t stride() const { return 16 + Model.Pieces.size() / 8; }
  void noteArrival(uint32_t Index, StateId From, StateId To, Visit When);
  /// The events of a slip's arc. None if one of them is hidden.
  SmallVector<LabelId, 1> eventsOf(const Slip &Mistake);
  /// Where one of those comes next, with the source of the arc at hand.
  std::vector<Visit> findTakers(ArrayRef<LabelId> Events,
                                const Trial &Both) const;
  void goTo(Visit When, const Trial &Both, Trial::Position &At) const;

  const Network &Net;
  const Observed &Model;
  std::vector<Recording> Tests;
  /// For each test, the model's nodes before every stride() events.
  std::vector<std::vector<StateId>> Marks;
  std::vector<Uses> OfEvent;
  /// For a part and a state, where the next event may bring it there.
  llvm::DenseMap<std::pair<uint32_t, StateId>, std::vector<Visit>> OfState;
  /// By piece and node, as localsOf().
  llvm::DenseMap<std::pair<uint32_t, StateId>,
                 std::vector<std::pair<uint32_t, StateId>>>
      Locals;
  Digraph SyncsOfPart;
  /// For each label of the last part that was asked about, its events.
  uint32_t LastPart = NoIndex;
  Digraph EventsOfLabel;
};

} // namespace wright

#endif
