// Takes a behaviour along given events, through hidden steps and choices.
// Whatever follows a trace or a test is built on this.

#ifndef WRIGHT_LIB_ENGINE_WAYS_H
#define WRIGHT_LIB_ENGINE_WAYS_H

#include "wright/IR/StateSpace.h"

namespace wright {

/// Keeps every way that it finds, as a graph with a layer for each event. Time
/// and memory are linear in what the events can reach.
class Ways {
public:
  /// A state in one layer.
  struct Node {
    StateId State;
    /// The link that first led here; NoIndex at a start.
    uint32_t Via;
  };
  struct Link {
    uint32_t From, To;
    Step Taken;
  };
  /// Says whether a step may be taken. Without one, all may.
  using Filter = function_ref<bool(const Step &)>;

  /// \p Space must outlive it.
  explicit Ways(StateSpace &Space) : Space(Space) {}

  /// Forgets all, and makes \p States the first layer.
  void start(ArrayRef<StateId> States);
  /// Adds what Tau steps reach to the last layer.
  void settle(Filter Allows = nullptr);
  /// Adds a layer for any of \p Labels. Returns false, with nothing changed, if
  /// no way goes on.
  bool take(ArrayRef<LabelId> Labels, Filter Allows = nullptr);

  ArrayRef<Node> nodes() const { return Nodes; }
  ArrayRef<Link> links() const { return Links; }
  /// The number of the last layer's first node.
  uint32_t lastLayer() const { return LastLayer; }
  ArrayRef<Node> last() const { return nodes().drop_front(LastLayer); }
  /// The states of the last layer from which no allowed Tau step was found.
  std::vector<StateId> resting() const;

  /// The nodes from which the last layer can be reached.
  llvm::BitVector findUseful() const;
  /// The steps of the first way to a node.
  std::vector<Step> wayTo(uint32_t Node) const;

private:
  uint32_t nodeFor(StateId S, uint32_t Via);
  void follow(uint32_t From, LabelId Label, Filter Allows);

  StateSpace &Space;
  std::vector<Node> Nodes;
  std::vector<Link> Links;
  /// For each state, its newest node. It counts only in the last layer.
  std::vector<uint32_t> NodeOf;
  uint32_t LastLayer = 0;
  std::vector<Step> Steps;
};

} // namespace wright

#endif
