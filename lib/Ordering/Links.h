// An ORD as the ordering problem sees it.

#ifndef WRIGHT_LIB_ORDERING_LINKS_H
#define WRIGHT_LIB_ORDERING_LINKS_H

#include "wright/IR/Ord.h"

namespace wright::order {

/// What the user says about the classes. Both have a bit for each class.
struct Restrictions {
  /// Classes that cannot be faked.
  llvm::BitVector NoStub;
  /// Classes that are done: they need no stubs and nobody needs theirs.
  llvm::BitVector Tested;
};

enum class Strength : uint8_t {
  /// Never cut: inheritance, or nothing could stand in for the server.
  Fixed,
  /// Cut only where a cycle has no weak link: aggregation, and inheritance
  /// between packages.
  Strong,
  Weak
};

/// All the edges from one class to another. They are cut together.
struct Link {
  uint32_t From, To;
  Strength Holds = Strength::Fixed;
  /// The strongest kind comes first.
  SmallVector<uint32_t, 2> Edges = {};
  /// The classes whose stub lets the link be cut: the server, and for a purely
  /// dynamic link its concrete parents and the concrete ancestors that the
  /// client uses.
  SmallVector<uint32_t, 2> Stubs = {};
  uint32_t Attributes = 0, Methods = 0;
  /// Briand's stubbing complexity, from 0 to 1.
  double Coupling = 0;
};

struct LinkGraph {
  /// Leaves out the links of tested classes.
  LinkGraph(const Ord &Graph, Restrictions Given);

  bool has(const Link &L, Dependency Kind) const;
  /// Whether \p L has an edge that is not dynamic.
  bool isStatic(const Link &L) const {
    return Graph.edges()[L.Edges.front()].Kind != Dependency::Dynamic;
  }
  /// The links along a short cycle that nothing can cut, if there is one.
  std::vector<uint32_t> findFixedCycle() const;

  const Ord &Graph;
  Restrictions Given;
  std::vector<Link> Links;
  /// Whether any link is known to use a member. If not, each has coupling 1.
  bool KnowsMembers = false;
  /// Looking further up for stubs would make a deep hierarchy quadratic.
  static constexpr size_t MaxAncestors = 256;
  /// Whether that left out some, so that a link may have more Stubs.
  bool MayLackStubs = false;
};

} // namespace wright::order

#endif
