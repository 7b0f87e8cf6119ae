// Follows traces through a model, one event at a time.

#ifndef WRIGHT_LIB_ENGINE_REPLAY_H
#define WRIGHT_LIB_ENGINE_REPLAY_H

#include "wright/IR/Lts.h"

namespace wright {

/// Each cluster of a network is followed by itself, so independent parts and
/// their internal choices never multiply. A cluster of one part, or one that
/// reduces to a small automaton, is determinised as far as traces go, and an
/// event costs one look-up for each cluster that it is in. Any other cluster is
/// searched, for only those hidden steps that an event needs.
class Replayer {
public:
  struct Limits {
    /// The states of any product while a cluster is reduced.
    uint64_t Reduction = 50'000;
    /// The states that the search for one event may meet.
    uint64_t Search = 200'000;
  };

  /// Where one trace stands.
  struct Position {
    std::vector<uint32_t> Nodes;
    /// For each searched cluster, the local states of each possibility in turn.
    std::vector<std::vector<StateId>> Possible;
    /// Without this, a search keeps only the ways with the fewest hidden steps.
    bool IsThorough = false;
    bool HasDroppedWays = false;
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

  Replayer(const Network &Net, Limits Bounds);
  explicit Replayer(std::shared_ptr<const Automaton> Graph);
  ~Replayer();

  Position start(bool Thorough) const;
  /// Changes \p At only if the event is taken.
  Outcome step(Position &At, LabelId Event);
  /// What step() would say.
  Outcome probe(const Position &At, LabelId Event);
  /// Like probe(), but a search goes depth first and stops at the first way. It
  /// suits an event for which many parts must move.
  Outcome probeDeeply(const Position &At, LabelId Event);
  /// The events that can come next, as far as searches can tell.
  std::vector<LabelId> expected(const Position &At);
  std::vector<Objection> objections(const Position &At, LabelId Event);

private:
  struct Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace wright

#endif
