// Follows traces through a model, one event at a time.

#ifndef WRIGHT_LIB_ENGINE_FOLLOWER_H
#define WRIGHT_LIB_ENGINE_FOLLOWER_H

#include "Engine/Follow/HiddenSearch.h"
#include "wright/IR/Alphabet.h"
#include "wright/IR/StateMachine.h"

namespace wright {

/// Each cluster of a network is followed by itself, so independent parts and
/// their internal choices never multiply. A cluster of one part, or one that
/// reduces to a small automaton, is determinised as far as traces go, and an
/// event costs one look-up for each cluster that it is in. Any other cluster is
/// searched, for only those hidden steps that an event needs. A machine or a
/// graph is one cluster, stepped as far as traces go.
class Follower {
public:
  struct Limits {
    /// The states of any product while a cluster is reduced.
    uint64_t Reduction = 20'000;
    /// The states that the search for one event may meet.
    uint64_t Search = 200'000;
    /// Only for a machine.
    Stepping How = {};
  };

  /// Where one trace stands.
  struct Position {
    std::vector<uint32_t> Nodes;
    /// For each searched cluster, each state that it may be in, packed.
    std::vector<std::vector<uint64_t>> Possible;
    /// Without this, a search keeps only the ways with the fewest hidden steps.
    bool IsThorough = false;
    bool HasDroppedWays = false;
    /// For each searched cluster, what it takes to find a dropped way again.
    std::vector<HiddenSearch::Past> Recent = {};
  };

  enum Outcome : uint8_t {
    Taken,
    Refused,
    /// Replay the trace from a thorough start to find out.
    Unsure,
    LimitReached
  };

  /// A cluster that does not allow an event.
  struct Objection {
    std::vector<std::string> Parts;
    Loc Where;
    std::vector<LabelId> Offers;
  };

  /// Events are those of \p Names, and what it hides are hidden steps. Both
  /// must outlive it.
  Follower(const Lts &Model, const Alphabet &Names, Limits Bounds);
  ~Follower();

  /// What it follows, unless that is a network.
  MachineSpace *machine() const;

  Position start(bool Thorough) const;
  /// Moves \p At only if the event is taken.
  Outcome step(Position &At, LabelId Event);
  /// What step() would say, but it is sooner Unsure.
  Outcome probe(const Position &At, LabelId Event);
  /// The position of the first of \p Events that the model cannot make after
  /// the others, with the reason. Hidden ones are passed over.
  std::pair<size_t, Outcome> follow(ArrayRef<LabelId> Events);
  /// Whether the order of two events can matter.
  bool mayInterfere(LabelId First, LabelId Second) const;

  /// An event that is possible where no party has one left to initiate. NoIndex
  /// if the model has no parties, so that a trace may end anywhere.
  LabelId rest() const;
  /// The events that can come next, as far as searches can tell.
  std::vector<LabelId> expected(const Position &At);
  std::vector<Objection> objections(const Position &At, LabelId Event);

private:
  struct Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace wright

#endif
