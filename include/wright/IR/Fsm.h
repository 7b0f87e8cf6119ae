// A flat state machine that remembers the statechart which it came from.

#ifndef WRIGHT_IR_FSM_H
#define WRIGHT_IR_FSM_H

#include "wright/IR/Module.h"
#include "wright/IR/StateMachine.h"

namespace wright {

/// Arcs have no priorities: a guard states in full when its arc may be taken.
/// An automatic transition is Tau, and a run ends in a state marked Final.
class Fsm : public Unit, public MachineFacts {
public:
  static constexpr StringLiteral Kind = "fsm";

  /// The XML namespace and version of the attributes by which SCXML that we
  /// write keeps all of this.
  static constexpr StringLiteral XmlNamespace = "urn:wright:fsm";
  static constexpr StringLiteral FormatVersion = "1";
  /// The version of those on a machine that is written with its data.
  static constexpr StringLiteral ChartVersion = "1";

  Fsm(std::string Name, Loc Where) : Unit(Kind, std::move(Name), Where) {}

  std::shared_ptr<const Automaton> Graph;
  /// For each state, the atomic ChartStates that are active in it. If this is
  /// empty, each state stands for itself.
  Digraph Active;
  /// If not every path of Graph is a run: the machine that tells which are.
  std::shared_ptr<const StateMachine> WithData;

  /// How \p Event is spelled as a label. `tau` and `TICK` have meanings of
  /// their own, so the events with those names are `tau()` and `TICK()`.
  static StringRef spellEvent(StringRef Event);
  /// Takes on the behaviour of \p Other.
  void assign(const Fsm &Other);

  void print(raw_ostream &OS) const override;
  std::string verify() const override;
  Record summarize() const override;
  void draw(Picture &Out) const override;
};

/// Whatever runs a machine without its data takes the first arc that it can,
/// as if its guard held. These are the Tau arcs that it leaves out, so as to
/// come to rest: the guarded ones on a cycle of Tau arcs, and those that would
/// still close one. O(states + arcs).
llvm::BitVector findLoopingArcs(const Automaton &Graph);

} // namespace wright

#endif
