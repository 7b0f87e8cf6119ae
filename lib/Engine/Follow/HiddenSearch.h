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

  /// \p Ending is in the labels of \p Inside.
  HiddenSearch(Network Inside, RestEvents Ending);

  std::vector<uint64_t> initial() const { return Space.pack(Space.initial()); }
  /// Spends each state that it meets from \p Work, and stops if that runs out.
  Result run(ArrayRef<uint64_t> From, LabelId Event, Mode How, Budget &Work);

private:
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
};

} // namespace wright

#endif
