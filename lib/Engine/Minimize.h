// Reduction of transition systems modulo an equivalence.

#ifndef WRIGHT_LIB_ENGINE_MINIMIZE_H
#define WRIGHT_LIB_ENGINE_MINIMIZE_H

#include "wright/Engine/Explore.h"

namespace wright {

enum class Equivalence : uint8_t {
  Branching,
  Strong,
  /// The same sequences of visible events. The result is deterministic.
  Trace,
  /// Branching, but a state that can take Tau steps forever keeps a Tau loop.
  DivergentBranching
};

/// The smallest equivalent of the reachable part of \p Graph, numbered breadth
/// first. \p Kind is not Trace. Final states stay apart from others, and so do
/// arcs with different guards or actions.
Automaton minimize(const Automaton &Graph, Equivalence Kind);

/// The same for any equivalence; only Trace can reach the state limit.
Exploration minimize(const Automaton &Graph, Equivalence Kind,
                     uint64_t StateLimit);

/// The same for a network, whose parts are composed, hidden and reduced a pair
/// at a time. The state limit holds for each product on the way. The result has
/// the network's labels. With \p Work, which counts the states and transitions
/// of all products, it also stops when that runs out.
Exploration minimize(const Network &Net, Equivalence Kind,
                     const ExploreOptions &Options, Budget *Work = nullptr);

/// An equivalent network with the same events, in which parts that show no
/// event have been joined to others wherever that made nothing larger.
Network shrink(const Network &Net, Equivalence Kind,
               const ExploreOptions &Options);

/// For each state, a number that it shares with exactly the equivalent ones.
std::vector<uint32_t> findEquivalentStates(const Automaton &Graph,
                                           Equivalence Kind);

/// Makes \p Visible a network that behaves as \p Net does and hides nothing:
/// the parts that share hidden events become one, reduced, and named after the
/// first. The visible Syncs keep their order. Returns the limit that stopped
/// it, if any.
Exploration::Outcome absorbHidden(const Network &Net,
                                  const ExploreOptions &Options,
                                  Network &Visible);

/// Points each arc of \p Reduced, which has no parts, to where the first party
/// to its event in \p Net names that event. A huge graph is left as it is.
void locateEvents(const Network &Net, Automaton &Reduced);

/// A copy in which the labels in \p Hidden are Tau. No Tau arc keeps a guard or
/// an action.
Automaton hide(const Automaton &Graph, const llvm::BitVector &Hidden);

/// Does that to the graph of \p L, with the events that it hides.
void hideInGraph(Lts &L);

} // namespace wright

#endif
