// Enumerates and counts the paths of a graph that repeat little.

#ifndef WRIGHT_ENGINE_PATHS_H
#define WRIGHT_ENGINE_PATHS_H

#include "wright/Support/Graph.h"

#include "llvm/ADT/DenseMap.h"

namespace wright {

struct PathBounds {
  /// How often a path may be at one node.
  unsigned Visits = 2;
  /// How many loops it may close. Each is erased as it closes, so going round
  /// once is one loop even if the way out repeats some of it.
  unsigned Loops = UINT32_MAX;
};

enum class PathEnd : uint8_t { Final, Loop, Stop };
StringRef pathEndName(PathEnd End);

/// Lists every path from a start node to a final one, within the bounds. From a
/// node that reaches no final one, a path instead ends as it closes a loop or
/// has no way on.
///
/// Memory is O(graph). A branch is entered only if some path finishes through
/// it; with Loops above 1 that test may let a few more pass.
class PathEnumerator {
public:
  /// An edge is known by its index in \p Edges. None may leave a final node.
  PathEnumerator(uint32_t NumNodes, ArrayRef<Digraph::Edge> Edges,
                 uint32_t Start, const llvm::BitVector &Final,
                 PathBounds Bounds);

  struct Path {
    ArrayRef<uint32_t> Edges;
    PathEnd End;
    /// How many leading edges it shares with the path before it.
    size_t Shared;
  };

  /// Stops, and returns false, once \p Visit returns false.
  bool enumerate(function_ref<bool(const Path &)> Visit);

  /// The number of paths, or \p Cap if that is less. It counts each suffix
  /// once, so it takes far less time than there are paths.
  uint64_t count(uint64_t Cap);

private:
  /// The visits of a component's join nodes, packed, and a node.
  using Key = std::tuple<uint64_t, uint64_t, uint32_t>;

  struct Frame {
    uint32_t Node, NextEdge;
    /// The least distance to an exit among the nodes that may now be barred.
    uint32_t Horizon;
    /// What entering this node changed, to undo it.
    uint32_t OldDepth, OldSpineSize, OldSpineNode;
    uint32_t Loops;
    /// For counting.
    uint64_t Low, High, CountBefore;
  };

  void assignKeyBits(const Digraph &Backward);
  void findLastEdges(ArrayRef<Digraph::Edge> Edges);
  ArrayRef<uint32_t> edgesFrom(uint32_t Node) const;
  bool isOnSpine(uint32_t Node) const {
    return Depth[Node] < SpineSize && Spine[Depth[Node]] == Node;
  }
  bool boundsLoops() const { return Bounds.Loops != UINT32_MAX; }
  void enter(uint32_t Node);
  void leave();
  bool canFinish();
  std::optional<Key> keyOfTop() const;
  template <typename Observer> bool walk(Observer &Watch);

  PathBounds Bounds;
  uint32_t Start;
  /// The edges that leave each node, and where each edge leads.
  Digraph Leaving;
  std::vector<uint32_t> Target;
  /// For the few nodes with most edges: those that need no return to the node.
  llvm::SmallDenseMap<uint32_t, std::vector<uint32_t>> LastEdges;
  llvm::BitVector IsFinal, ReachesFinal;
  Components Parts;
  /// Edges to the nearest node from which a path surely finishes.
  std::vector<uint32_t> Distance;
  /// For a join node, where its visits go in a Key; else NoIndex.
  std::vector<uint32_t> KeyShift;
  llvm::BitVector KeyOverflows;

  std::vector<Frame> Stack;
  std::vector<uint32_t> Taken, Visits;
  /// The path with its loops erased, and each node's position on it.
  std::vector<uint32_t> Spine, Depth;
  uint32_t SpineSize = 0;
  std::vector<uint64_t> SeenIn;
  std::vector<uint32_t> Work;
  uint64_t Round = 0;
};

} // namespace wright

#endif
