// A view is a few parts of a network, explored while all others are left free.
// Each run of the network shows in it, so what it rules out never happens.

#ifndef WRIGHT_LIB_ENGINE_STRUCTURE_VIEWS_H
#define WRIGHT_LIB_ENGINE_STRUCTURE_VIEWS_H

#include "wright/IR/Network.h"
#include "wright/Support/Budget.h"

#include <array>
#include <map>

namespace wright {

/// The states and steps of a view, without the Tick. Views of like parts that
/// meet in like ways share one.
struct ViewGraph {
  uint32_t Width = 0;
  /// Where each member stands, node by node.
  std::vector<StateId> Tuples;
  std::vector<uint32_t> First{0};
  /// A label is a kind of step: a member's Tau, or some members' side of a
  /// Sync.
  std::vector<Arc> Arcs;
  /// For each kind of step, a bit for each member that takes part.
  std::vector<uint8_t> Movers;

  uint32_t size() const { return First.size() - 1; }
  StateId at(uint32_t Node, uint32_t Member) const {
    return Tuples[Node * Width + Member];
  }
  ArrayRef<Arc> arcs(uint32_t Node) const {
    return {Arcs.data() + First[Node], Arcs.data() + First[Node + 1]};
  }
};

struct View {
  static constexpr size_t MaxWidth = 8;

  /// In ascending order.
  SmallVector<uint32_t, 2> Parts;
  const ViewGraph *Graph = nullptr;
  /// The kinds of step that no part outside can refuse.
  llvm::BitVector Sure = {};

  uint32_t memberOf(uint32_t Part) const {
    return llvm::find(Parts, Part) - Parts.begin();
  }
};

class Views {
public:
  /// \p Net and \p Spared must outlive it. No view has more than \p StateLimit
  /// states, and none of the \p Spared Syncs is sure.
  Views(const Network &Net, const llvm::BitVector &Spared, uint64_t StateLimit,
        Budget &Work);

  /// It has no graph if that is too large, or \p Work ran out.
  View make(ArrayRef<uint32_t> Parts, Budget &Work);

  /// The parties that can refuse a Sync. Each other one offers it whenever one
  /// of those does, as an idle branch offers to be started.
  ArrayRef<Network::Party> deciders(uint32_t Sync) const {
    return Deciders[Sync];
  }
  /// The Syncs that a part is a party to, each with its label there.
  ArrayRef<std::pair<uint32_t, LabelId>> syncsOf(uint32_t Part) const {
    return SyncsOf[Part];
  }
  /// The parts that it meets. Of the parties to a wide Sync, only a few meet
  /// all the others.
  ArrayRef<uint32_t> neighbours(uint32_t Part) const {
    return Neighbours[Part];
  }

private:
  /// The label of each member, or NoIndex.
  using Side = std::array<LabelId, View::MaxWidth>;

  std::unique_ptr<ViewGraph> explore(ArrayRef<uint32_t> Parts,
                                     ArrayRef<Side> Sides, Budget &Work) const;
  void dropImplied(uint32_t Sync, ArrayRef<Network::Party> Hubs,
                   std::map<Digraph::Edge, View> &Pairs, Budget &Work);

  const Network &Net;
  const llvm::BitVector &Spared;
  uint64_t StateLimit;
  std::vector<SmallVector<Network::Party, 2>> Deciders;
  std::vector<std::vector<std::pair<uint32_t, LabelId>>> SyncsOf;
  Digraph Neighbours;
  llvm::DenseMap<const Automaton *, uint32_t> TableNumbers;
  /// By the members' tables and sides.
  std::map<std::vector<uint32_t>, std::unique_ptr<ViewGraph>> Graphs;
};

} // namespace wright

#endif
