// Finds the hidden steps that an event needs, in a cluster too large to reduce.

#ifndef WRIGHT_LIB_ENGINE_FOLLOW_HIDDENSEARCH_H
#define WRIGHT_LIB_ENGINE_FOLLOW_HIDDENSEARCH_H

#include "Engine/StubbornSets.h"
#include "Resting.h"

namespace wright {

/// The search expands stubborn sets: from each state, only the hidden steps of
/// the parts that the event waits for, and of those that they wait for. Every
/// other step commutes with these, and so can be left until it is needed.
class HiddenSearch {
public:
  enum Mode : uint8_t { AllWays, ShortestWays, AnyWay };

  struct Result {
    /// The states after the event, packed, one after the other.
    std::vector<uint64_t> States;
    bool IsPartial = false;
  };
  /// The last events of a trace, each with one state in which it came.
  struct Past {
    std::vector<LabelId> Events;
    std::vector<uint64_t> States;
  };

  /// \p Ending is in the labels of \p Inside.
  HiddenSearch(Network Inside, RestEvents Ending);

  std::vector<uint64_t> initial() const { return Space.pack(Space.initial()); }
  /// Spends each state that it meets from \p Work, and stops if that runs out.
  Result run(ArrayRef<uint64_t> From, LabelId Event, Mode How, Budget &Work);

  /// Adds an event that came in the first state of \p From.
  void remember(Past &Recent, ArrayRef<uint64_t> From, LabelId Event) const;
  /// For an event that the ways which were kept do not allow: looks for another
  /// way through the last events, with hindsight, and updates \p Recent to it.
  /// Gives one state in which the event is possible, or none.
  std::vector<uint64_t> revise(Past &Recent, LabelId Event, Budget &Work);

private:
  /// The hidden Syncs that \p Events call for, in the order of need.
  std::optional<std::vector<uint32_t>>
  findDemands(ArrayRef<uint64_t> From, ArrayRef<LabelId> Events, Budget &Work);
  /// Takes those of \p Demands that are possible, the first ones first.
  std::vector<uint64_t> serve(ArrayRef<uint64_t> From,
                              std::vector<uint32_t> &Demands, Budget &Work);
  void expand(StateId S, LabelId Event);
  Result search(ArrayRef<uint64_t> From, LabelId Event, Mode How, Budget &Work);

  Network Net;
  RestEvents Ending;
  FlatNetwork Flat;
  NetworkSpace Space;
  StubbornSets Needed;
  Digraph SyncsOf;
  bool HasHidden;
  std::vector<Step> Steps;
  /// Parts that are further away stand still, which WasClipped records.
  uint32_t Radius = NoIndex;
  bool WasClipped = false;
  /// For each state of the last search, the one before it and the Sync between.
  /// The event was first found at Reached.
  std::vector<std::pair<uint32_t, uint32_t>> Trail;
  uint32_t Reached = NoIndex;
  /// The events that need no earlier one, once that is asked.
  llvm::BitVector Sources;
  /// Whether a search may take those like hidden ones.
  bool TakesSources = false;
};

} // namespace wright

#endif
