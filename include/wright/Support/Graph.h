// Directed graphs on dense node numbers. No algorithm here recurses.

#ifndef WRIGHT_SUPPORT_GRAPH_H
#define WRIGHT_SUPPORT_GRAPH_H

#include "wright/Support/LLVM.h"

#include "llvm/ADT/BitVector.h"

namespace wright {

/// Adjacency lists in two flat arrays. It also serves as a map from dense
/// keys to lists of numbers.
class Digraph {
public:
  using Edge = std::pair<uint32_t, uint32_t>;

  Digraph() = default;
  /// Each node's successors keep the order of \p Edges. O(nodes + edges).
  Digraph(size_t NumNodes, ArrayRef<Edge> Edges);

  uint32_t size() const { return static_cast<uint32_t>(First.size() - 1); }
  size_t numEdges() const { return Targets.size(); }
  ArrayRef<uint32_t> operator[](uint32_t Node) const {
    return {Targets.data() + First[Node], Targets.data() + First[Node + 1]};
  }
  Digraph reversed() const;

private:
  std::vector<uint32_t> First{0};
  std::vector<uint32_t> Targets;
};

/// Strongly connected components, numbered so that no edge leads to a higher
/// number.
struct Components {
  std::vector<uint32_t> Of;
  uint32_t Count = 0;

  /// For each component, its nodes in ascending order.
  Digraph members() const;
};

/// Tarjan's algorithm. O(nodes + edges).
Components findComponents(const Digraph &G);

bool hasCycle(size_t NumNodes, ArrayRef<Digraph::Edge> Edges);

/// For each node, the fewest edges from one of \p Roots to it, or NoIndex.
std::vector<uint32_t> findDistances(const Digraph &G, ArrayRef<uint32_t> Roots);

/// The nodes that some path from \p Roots reaches, the roots included.
llvm::BitVector findReachable(const Digraph &G, ArrayRef<uint32_t> Roots);

} // namespace wright

#endif
