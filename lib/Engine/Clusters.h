// Splits a network so that its traces can be followed without its product.

#ifndef WRIGHT_LIB_ENGINE_CLUSTERS_H
#define WRIGHT_LIB_ENGINE_CLUSTERS_H

#include "wright/IR/Lts.h"

namespace wright {

/// Parts whose joint state the visible events do not tell part by part: they
/// meet in hidden events, or an event may be with either of them.
///
/// A sequence is a trace of the network if and only if each of its events is in
/// some cluster, and each cluster can do its own events in that order.
struct Cluster {
  /// The parts of the whole, in the order of Inside's.
  std::vector<uint32_t> Parts;
  Network Inside;
  /// For each event of Inside, that of the whole.
  std::vector<LabelId> Events{Tau, Tick};

  /// For a cluster of one part: that part's table, over Inside's events.
  Automaton alone() const;
};

/// O(parts + parties).
std::vector<Cluster> findClusters(const Network &Net);

/// Pieces of a network, each of which allows at least what the whole does.
class Neighbourhoods {
public:
  /// \p Net must outlive it.
  explicit Neighbourhoods(const Network &Net);

  /// Some parts, with all others standing ready for anything. An event that can
  /// happen without them is hidden.
  Cluster cutOut(ArrayRef<uint32_t> Parts) const;
  /// \p Part and those that hidden Syncs join to it, as many steps out as stay
  /// a handful of parts.
  std::vector<uint32_t> near(uint32_t Part) const;

private:
  const Network &Net;
  /// For each part, its Syncs, and its position among the parties of each.
  Digraph SyncsOfPart, Positions;
  std::vector<uint32_t> NumWays;
};

/// A network with the same traces whose parts are deterministic, without Tau
/// arcs. Nothing if a part would need more than \p StateLimit states.
std::optional<Network> determinizeParts(Network Net, uint64_t StateLimit);

} // namespace wright

#endif
