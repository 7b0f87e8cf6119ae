// The clusters of a network, determinised as far as tests and searches go.

#ifndef WRIGHT_LIB_ANALYSIS_MUTATION_PIECES_H
#define WRIGHT_LIB_ANALYSIS_MUTATION_PIECES_H

#include "Analysis/Mutation/Slips.h"
#include "Engine/Offers.h"
#include "Engine/Oracle.h"

namespace wright {

/// One cluster as a deterministic table, in the network's events. It is listed
/// in full, or else its nodes are made on demand. Such a piece shares its nodes
/// with its mutants, so a mutant costs only where it differs.
class Piece {
public:
  /// What a node shows.
  struct View {
    /// Its inputs and outputs, in order.
    std::vector<LabelId> Events;
    /// The least sets of outputs that it may settle on.
    SmallVector<Offers::Set, 1> Outputs;

    /// Call this once Events is whole.
    void index();
    bool has(LabelId Event) const {
      return Bits.empty() ? llvm::is_contained(Events, Event)
                          : Event < Bits.size() && Bits.test(Event);
    }

  private:
    /// Events as a set, if they are many.
    llvm::BitVector Bits;
  };

  /// \p Flow is by the network's events. All references must outlive it.
  Piece(const Oracle::Part &Listed, const Cluster &C, ArrayRef<Direction> Flow);
  /// \p IsLost is set whenever it is asked for a node that has more than
  /// \p StateLimit states.
  Piece(const Cluster &C, ArrayRef<Direction> Flow, uint64_t StateLimit,
        bool &IsLost);
  /// \p Model, which is not listed, with a slip in a part of its cluster.
  Piece(const Piece &Model, const Slip &Mistake);

  Piece(Piece &&) = default;

  bool isListed() const { return !Shared; }
  /// It is 0 but for a mutant.
  StateId start() const;
  const View &view(StateId Node) const { return rowOf(Node); }
  bool allows(StateId Node, LabelId Event) const {
    return view(Node).has(Event);
  }
  /// NoIndex if it refuses the event.
  StateId after(StateId Node, LabelId Event) const;

  /// The pairs of a part and a state that it may have in a node, in order.
  std::vector<std::pair<uint32_t, StateId>> localsOf(StateId Node) const;
  /// For a mutant: whether it does as the model does until that gets to a node
  /// with the source of the slip among its locals.
  bool hasSite() const { return Model && Change->HasSite; }
  /// For a mutant: whether it may differ from the model in \p Node.
  bool isTouched(StateId Node) const;

private:
  class Sets;
  struct Row : View {
    /// By event. NoIndex until it is needed.
    std::vector<StateId> Targets;
    /// Each event, with a state and a Sync that make it, in order.
    std::vector<std::array<uint32_t, 3>> Ways;
  };
  /// The arcs of the two states that a slip changes.
  struct Patch {
    uint32_t Part;
    StateId Source, Between;
    std::vector<Arc> Arcs;
    Arc Second;
    bool HasSite;
  };

  Row &rowOf(StateId Node) const {
    if (Model)
      return Node == LastNode ? *LastRow : findRow(Node);
    return Node < Rows.size() && Rows[Node] ? *Rows[Node] : addRow(Node);
  }
  /// For a mutant, and for a model.
  Row &findRow(StateId Node) const;
  Row &addRow(StateId Node) const;
  const Patch *patch() const { return Change ? &*Change : nullptr; }

  std::shared_ptr<Sets> Shared;
  const Piece *Model = nullptr;
  std::optional<Patch> Change;
  mutable std::vector<std::unique_ptr<Row>> Rows;
  /// A mutant has few rows of its own, among many nodes.
  mutable llvm::DenseMap<StateId, std::unique_ptr<Row>> OwnRows;
  mutable StateId LastNode = NoIndex;
  mutable Row *LastRow = nullptr;
  mutable llvm::DenseMap<StateId, bool> Touched;
  /// For a node and an event, where a mutant enters the nodes of its own.
  mutable llvm::DenseMap<std::pair<StateId, LabelId>, StateId> Entries;
  /// For a state, the node of all that it reaches unseen.
  mutable llvm::DenseMap<StateId, StateId> Closures;
  mutable StateId Start = NoIndex;
};

/// A network as its generated tests see it.
class Observed {
public:
  /// Both must outlive it.
  Observed(const Network &Net, const Alphabet &Names, uint64_t StateLimit);
  Observed(const Observed &) = delete;

  /// Whether the model itself is within the limit. Otherwise it is of no use.
  bool isWhole() const { return IsWhole; }
  uint32_t pieceOf(uint32_t Part) const { return PlaceOf[Part].first; }
  /// The number of \p Part in its cluster.
  uint32_t placeOf(uint32_t Part) const { return PlaceOf[Part].second; }
  /// The piece of a slip's part, with the slip. Nothing if it is past the
  /// limit.
  std::optional<Piece> mutant(Slip Mistake) const;

  std::vector<Cluster> Clusters;
  std::vector<Piece> Pieces;
  /// By event.
  std::vector<SmallVector<uint32_t, 2>> Parties;
  std::vector<Direction> Flow;
  /// The events that can come first.
  std::vector<LabelId> AtFirst;
  /// Whether a node was past the limit, so that what followed means nothing.
  /// Callers may clear it.
  bool IsLost = false;

private:
  const Alphabet &Names;
  uint64_t StateLimit;
  std::vector<std::pair<uint32_t, uint32_t>> PlaceOf;
  llvm::BitVector KnowsOffers;
  bool IsWhole = false;
};

} // namespace wright

#endif
