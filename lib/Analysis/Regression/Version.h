// One version of a model, as parts that can be followed one by one.

#ifndef WRIGHT_LIB_ANALYSIS_REGRESSION_VERSION_H
#define WRIGHT_LIB_ANALYSIS_REGRESSION_VERSION_H

#include "Engine/Offers.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

#include "llvm/ADT/SetVector.h"

namespace wright {

/// Numbers that mean the same in both versions.
struct Vocabulary {
  StringTable Parts, Events, Keys, Offers;
};

/// Where nothing is hidden, the states that a network may be in after some
/// Syncs are all combinations of the states that each part may be in. So a
/// position is one node of a subset construction for each part, however many
/// internal choices are open.
///
/// Parts that share hidden events are first reduced to one. An explicit graph
/// is a single part, with a Sync for each event, guard and action.
class Version {
public:
  using Position = SmallVector<uint32_t, 2>;

  struct Move {
    /// In the Vocabulary: its event, the event with its parties, and that with
    /// its guard and action. An automatic transition with text has no event.
    uint32_t Event, Key, Variant;
    SmallVector<Network::Party, 2> Parties;
  };

  /// Nothing after reporting that reducing hidden parts reached a limit.
  static std::unique_ptr<Version> open(const Lts &L, Vocabulary &Words,
                                       Session &S);

  size_t numParts() const { return Parts.size(); }
  uint32_t nameOf(uint32_t Part) const { return Parts[Part].Name; }
  /// NoIndex if this version has no part of that name.
  uint32_t partNamed(uint32_t Name) const {
    return Name < PartByName.size() ? PartByName[Name] : NoIndex;
  }
  /// Moves are numbered as the network's Syncs, with the Tick last.
  const Move &move(uint32_t Index) const { return Moves[Index]; }

  /// Appends the moves that can do an event, or with NoIndex the automatic
  /// ones.
  void findEnabled(const Position &At, uint32_t Event,
                   SmallVectorImpl<uint32_t> &Out);
  void take(Position &At, uint32_t Index);

  /// Equal in two versions exactly if the part offers the same Syncs in the
  /// same ways.
  uint32_t localOffers(uint32_t Part, uint32_t Node);
  /// Adds the names of the parts that share a Sync other than the Tick with \p
  /// Part.
  void addNeighbours(uint32_t Part, SmallVectorImpl<uint32_t> &Names);
  /// What the parts with \p Names offer together, or nothing if they have too
  /// many combinations. An element of the result is a Key: an event, with those
  /// of its parties that are not among them.
  std::optional<Offers>
  jointOffers(const Position &At, ArrayRef<uint32_t> Names, bool OthersCanTick);
  bool canTick(uint32_t Part, uint32_t Node) {
    return Parts[Part].Sets->after(Node, Tick) != NoIndex;
  }

private:
  struct Part {
    uint32_t Name;
    std::shared_ptr<const Automaton> Table;
    std::shared_ptr<OfferedSubsets> Sets;
    /// For each label, its moves.
    std::vector<SmallVector<uint32_t, 1>> MovesOf;
    std::vector<uint32_t> OffersOfNode = {};
    /// Filled when first asked for.
    llvm::SmallSetVector<uint32_t, 4> Neighbours = {};
  };

  explicit Version(Vocabulary &Words) : Words(Words) {}
  void addPart(StringRef Name, std::shared_ptr<const Automaton> Table);
  void addMove(StringRef Event, StringRef Text,
               ArrayRef<Network::Party> Parties);
  void addGraph(const std::shared_ptr<const Automaton> &Graph);
  void addNetwork(const Network &Net);
  uint32_t keyOf(StringRef Event, ArrayRef<Network::Party> Parties,
                 ArrayRef<uint32_t> Without);

  Vocabulary &Words;
  std::vector<Part> Parts;
  std::vector<uint32_t> PartByName;
  std::vector<Move> Moves;
  /// By event; the automatic moves come apart.
  std::vector<SmallVector<uint32_t, 1>> MovesOfEvent;
  llvm::DenseMap<const Automaton *, std::shared_ptr<OfferedSubsets>>
      SetsOfTable;
  bool HasAutomatic = false;
  std::vector<uint32_t> Encoded;
};

} // namespace wright

#endif
