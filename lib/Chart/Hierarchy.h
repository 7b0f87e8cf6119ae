// A statechart laid out for execution, with all that can be known beforehand.

#ifndef WRIGHT_LIB_CHART_HIERARCHY_H
#define WRIGHT_LIB_CHART_HIERARCHY_H

#include "Guards.h"
#include "Risks.h"
#include "wright/IR/Automaton.h"
#include "wright/IR/StateMachine.h"
#include "wright/IR/Statechart.h"

#include <deque>

namespace wright::chart {

using VertexKind = Statechart::VertexKind;

/// Vertices are numbered in document order, so each subtree is a range.
using NodeId = uint32_t;
inline constexpr NodeId RootNode = 0;

struct Node {
  const Statechart::Vertex *Vertex;
  NodeId Parent, End;
  /// What each step asks of Vertex, kept close to spare it a cache miss.
  VertexKind What = Vertex->What;
  bool HasActions = !Vertex->Entry.empty() || !Vertex->Exit.empty() ||
                    !Vertex->Activity.empty();
  /// The Initial whose moves are the default entry.
  NodeId Initial = NoIndex;
  /// Whether a step goes on through this pseudostate.
  bool IsPassage = false;
  /// Whether this pseudostate acts as a state, since its exits have triggers.
  bool Waits = false;
  /// For a history: whether any move leads to it, and whether one does so
  /// without leaving its parent.
  bool IsTarget = false, IsTargetFromInside = false;
  /// While the ways through junctions are listed: whether it is on the current
  /// one.
  bool IsOnWay = false;
  bool WasWarnedOf = false;

  VertexKind kind() const { return What; }
  bool isPseudostate() const { return What >= VertexKind::Initial; }
  bool isParallel() const { return kind() == VertexKind::Parallel; }
  bool isHistory() const {
    return kind() == VertexKind::ShallowHistory ||
           kind() == VertexKind::DeepHistory;
  }
};

/// A transition, or all the segments on one side of a fork or join.
struct Move {
  const Statechart::Transition *Text;
  NodeId Source;
  /// What lies strictly below this is left. NoIndex for an internal move.
  NodeId Domain = NoIndex;
  /// None for an internal move.
  SmallVector<NodeId, 2> Targets = {};
  Condition Guard = {};
  /// What is false if the move is refused: the guard, and those of the junction
  /// that it leads to.
  Condition Enabling = {};
  /// The other sources of a join, as a number in Hierarchy::Partners.
  uint32_t Partners = NoIndex;
  bool IsElse = false, Defers = false;
  /// For a completion: whether the source may also stay, to wait for events.
  bool MayWait = false;
  /// What each step asks of Text, kept close to spare it a cache miss.
  bool HasEffect = false;
  Loc Where = {};
  /// The chart's transitions that it stands for.
  SmallVector<uint32_t, 1> Segments = {};
};

/// A time or change event that a node waits for while it is active.
struct Watch {
  NodeId Node;
  LabelId Event;
  const Statechart::Event *For;
};

/// A move that a node offers for an event, or for Tau.
struct Offer {
  LabelId Event;
  uint32_t Move;

  auto operator<=>(const Offer &) const = default;
};

class Hierarchy {
public:
  /// \p Chart must have no submachines, and must outlive this.
  Hierarchy(const Statechart &Chart, const Mapping *Map, Diagnostics &Diags);

  bool isUml() const { return Chart.Rules == Statechart::Semantics::Uml; }
  /// Whether \p Inner lies strictly below \p Outer.
  bool holds(NodeId Outer, NodeId Inner) const {
    return Outer < Inner && Inner < Nodes[Outer].End;
  }
  /// The child of \p Outer that is or holds \p Inner.
  NodeId childToward(NodeId Outer, NodeId Inner) const;
  NodeId nodeOf(Statechart::VertexId V) const { return NodeOf[V.Index]; }
  /// NoIndex for a node that the chart does not spell out.
  uint32_t vertexOf(NodeId N) const {
    return N < NodeOf.size()
               ? Nodes[N].Vertex - &Chart.Vertices[Statechart::Root]
               : NoIndex;
  }
  StringRef name(NodeId N) const { return name(Nodes[N]); }
  StringRef name(const Node &N) const {
    const Statechart::Vertex *Root = &Chart.Vertices[Statechart::Root];
    return Titles[N.Vertex - Root];
  }
  bool isAtomic(NodeId N) const { return Substates[N].empty(); }
  /// By event, and then in document order.
  ArrayRef<Offer> offers(NodeId N) const {
    return ArrayRef(Offers).slice(FirstOffer[N],
                                  FirstOffer[N + 1] - FirstOffer[N]);
  }
  ArrayRef<Offer> offers(NodeId N, LabelId Event) const;
  /// The label that the event \p Name has, or NoIndex if nothing reacts to it.
  LabelId labelFor(StringRef Name) const;
  /// The state that `In()` means by \p Name, or NoIndex.
  NodeId stateNamed(StringRef Name) const;
  ArrayRef<Watch> watchesOf(NodeId N) const;
  /// Where a compound state starts if it has no Initial.
  NodeId firstSubstate(NodeId N) const;
  /// The state that is just entered by \p History with nothing remembered, or
  /// NoIndex.
  NodeId defaultOf(NodeId History) const;
  /// The first NumInputs of Events.
  const LabelTable &inputs() const {
    return NumInputs < Events.size() ? Inputs : Events;
  }

  // Editor.cpp. These follow edits of the chart that keep its vertices and
  // names. The first two return false where it takes relink().
  bool revise(uint32_t Transition);
  bool append(uint32_t Transition);
  /// Takes back append().
  void retract();
  void relink(const Mapping *Map);

  const Statechart &Chart;
  std::vector<Node> Nodes;
  /// For each node: its children; those that can stay active; its histories.
  Digraph Children, Substates, Histories;
  std::vector<Move> Moves;
  std::vector<SmallVector<NodeId, 2>> Partners;
  /// Every trigger. The machine alone sends those from NumInputs on.
  LabelTable Events;
  LabelId NumInputs = 0;
  GuardTable Guards;
  Names Variables;
  Risks Fallible = findRisks(Chart, Variables);
  /// By node.
  std::vector<Watch> Watches;
  /// The inputs that a test does not send, since only the machine does; and
  /// those of timers that a test sends in place of waiting.
  llvm::BitVector IsOwn, IsSentForTimer;
  /// As for StateMachine.
  bool HasData = false, HasMemory = false, HasTimers = false;
  /// Whether the mapping, if there is one, lets a test wait.
  bool CanWait = true;

private:
  void layOut();
  void link(const Mapping *Map);
  void addMoves();
  Move &addMove(const Statechart::Transition &T, NodeId Source);
  Digraph movesBySource() const;
  void mergeBars();
  bool mergeFork(ArrayRef<uint32_t> Exits);
  bool mergeJoin(NodeId Bar, ArrayRef<uint32_t> Entries);
  void merge(ArrayRef<uint32_t> Parts);
  bool areOrthogonal(ArrayRef<NodeId> Unsorted) const;
  void classifyNodes(const Digraph &Exits);
  void completeMove(Move &M, const Digraph &Exits);
  NodeId findDomain(const Move &M) const;
  void collectEvents();
  void indexOffers();
  Condition enablingOf(Move &M, const Digraph &Exits, unsigned Depth);
  void findWatches(const Mapping *Map);
  void findOwnEvents(const Mapping *Map);

  Diagnostics &Diags;
  /// For each vertex.
  std::vector<NodeId> NodeOf;
  std::vector<std::string> Titles;
  /// Transitions that the chart does not spell out.
  std::deque<Statechart::Transition> Implied;
  std::vector<Offer> Offers;
  std::vector<uint32_t> FirstOffer;
  mutable llvm::StringMap<NodeId> Named;
  llvm::BitVector HasIncoming;
  LabelTable Inputs;
  Digraph MovesOfNode;
  /// For each event, those that it also stands for.
  Digraph Longer;
  /// For each transition, the move that revise() can make again, or NoIndex.
  std::vector<uint32_t> MoveOf;
};

/// That of a machine from makeMachine().
Hierarchy &treeOf(const StateMachine &Machine);

/// Warns of the states that are not among \p Entered, and of UML transitions
/// that can never fire.
void warnOfDeadParts(const Hierarchy &Tree, const llvm::BitVector &Entered,
                     Diagnostics &Diags);

} // namespace wright::chart

#endif
