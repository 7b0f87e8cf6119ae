// One version of a model, as parts that can be followed one by one.

#ifndef WRIGHT_LIB_ENGINE_VERSION_H
#define WRIGHT_LIB_ENGINE_VERSION_H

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
/// Parts that share hidden events are first reduced to one. A machine or graph
/// is a single part, with a Sync for each event, guard and action that is met.
class Version {
public:
  using Position = SmallVector<uint32_t, 2>;

  struct Move {
    /// In the Vocabulary: its event, the event with its parties, and that with
    /// its guard and action. A fork, a join, and an automatic transition with
    /// text have no event.
    uint32_t Event, Key, Variant;
    SmallVector<Network::Party, 2> Parties;
    /// The place of the party that last refused it, which is likely to again.
    uint32_t Blocker = 0;
  };

  /// Nothing after reporting that reducing hidden parts reached a limit.
  /// \p WithAllText is as for openMachine().
  static std::unique_ptr<Version> open(const Lts &L, Vocabulary &Words,
                                       Session &S, bool WithAllText = false);
  ~Version();
  /// Whether a machine reached a limit, which was reported.
  bool isCutShort() const { return Text && Text->isCutShort(); }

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
  /// The same for the automatic moves. In a network, \p Due must have all that
  /// are enabled, and is left with just those.
  void findAutomatic(const Position &At, SmallVectorImpl<uint32_t> &Due,
                     SmallVectorImpl<uint32_t> &Out);
  /// Whether the parties of an enabled move can do nothing else, whatever the
  /// other parts do. So it is with most forks and joins.
  bool isBound(const Position &At, uint32_t Index);
  /// Adds to \p Due the automatic moves that \p Part takes part in.
  void wake(uint32_t Part, SmallVectorImpl<uint32_t> &Due) const {
    if (!Text)
      llvm::append_range(Due, Parts[Part].Automatic);
  }
  void take(Position &At, uint32_t Index);

  /// Equal in two versions exactly if the part offers the same Syncs in the
  /// same ways.
  uint32_t localOffers(uint32_t Part, uint32_t Node);
  /// A quick test, for machines: whether both nodes are one state without Tau
  /// steps, and those list the same moves.
  bool offersPlainlyAs(uint32_t Node, Version &Other, uint32_t OtherNode);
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
    /// Null for a machine.
    std::shared_ptr<const Automaton> Table;
    std::shared_ptr<OfferedSubsets> Sets;
    /// For each label, its moves.
    std::vector<SmallVector<uint32_t, 1>> MovesOf;
    std::vector<uint32_t> OffersOfNode = {}, Automatic = {};
    /// Filled when first asked for.
    llvm::SmallSetVector<uint32_t, 4> Neighbours = {};
  };

  class Variants;

  explicit Version(Vocabulary &Words) : Words(Words) {}
  Part &addPart(StringRef Name, size_t NumLabels);
  void addMove(StringRef Event, StringRef Text,
               ArrayRef<Network::Party> Parties);
  void addMachine(std::unique_ptr<MachineSpace> Space);
  void addNetwork(const Network &Net);
  /// The party's next node, or NoIndex.
  uint32_t after(const Position &At, Network::Party P) {
    return Parts[P.Part].Sets->after(At[P.Part], P.Label);
  }
  bool isPossible(const Position &At, Move &M);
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
  std::vector<uint32_t> Automatic;
  uint32_t TickMove = NoIndex;
  std::unique_ptr<StateSpace> Text;

  std::vector<Step> Steps;
  std::vector<uint32_t> Encoded;
};

} // namespace wright

#endif
