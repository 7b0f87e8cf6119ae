// The subset construction: where an automaton may be after each trace.

#ifndef WRIGHT_LIB_ENGINE_SUBSETS_H
#define WRIGHT_LIB_ENGINE_SUBSETS_H

#include "wright/Engine/Explore.h"

namespace wright {

/// A node is a set of states that is closed under Tau arcs; node 0 is the
/// initial one. Nodes are made on demand. The automaton must outlive it.
class Subsets {
public:
  explicit Subsets(const Automaton &Source);

  uint32_t size() const { return Sets.size(); }
  /// In ascending order.
  ArrayRef<StateId> states(uint32_t Node) const;
  /// One arc for each event that some state offers, in order of label. It stays
  /// valid until the next call.
  ArrayRef<Arc> arcs(uint32_t Node);
  /// The node of a state and what it reaches by Tau arcs.
  uint32_t nodeOf(StateId S);
  /// The node after an event, or NoIndex.
  uint32_t after(uint32_t Node, LabelId Label);

  Exploration::Outcome expandAll(uint64_t NodeLimit);
  /// The deterministic automaton, after expandAll(). A node is final if one of
  /// its states is.
  Automaton graph();

private:
  uint32_t close(std::vector<StateId> &States);

  const Automaton &Source;
  /// Each set, as the bytes of its states.
  StringTable Sets;
  uint64_t Bytes = 0;
  std::vector<std::pair<uint32_t, uint32_t>> Ranges;
  std::vector<Arc> Arcs;
  std::vector<uint32_t> NodeOfState;
  std::vector<Arc> Leaving;
  std::vector<StateId> Targets, Alone;
  std::vector<uint64_t> SeenIn;
  uint64_t Round = 0;
};

} // namespace wright

#endif
