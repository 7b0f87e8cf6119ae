// A model's behaviour, as every pass on behaviour gets it.

#ifndef WRIGHT_IR_LTS_H
#define WRIGHT_IR_LTS_H

#include "wright/IR/Module.h"
#include "wright/IR/Network.h"
#include "wright/IR/StateMachine.h"

namespace wright {

class Architecture;

/// A network, a machine or just a graph. It holds all that later passes need,
/// so a transform changes what each of them sees. Engine/Explore.h opens it as
/// a StateSpace, and lists its Graph.
class Lts : public Unit {
public:
  static constexpr StringLiteral Kind = "lts";
  static constexpr uint64_t DefaultStateLimit = 50'000'000;

  Lts(std::string Name, Loc Where) : Unit(Kind, std::move(Name), Where) {}

  std::optional<Network> Net;
  /// The configuration whose instances own the parts of Net, if any.
  const Architecture *System = nullptr;
  std::shared_ptr<const StateMachine> Machine;

  /// The behaviour listed in full. With a Net or Machine, it has their labels.
  std::shared_ptr<const Automaton> Graph;
  /// As in Fsm, while Graph has the machine's own states.
  Digraph Active;
  /// Whether Graph is what a transform left. Net then still has its traces, and
  /// tells which parties make them; Machine has at least those traces.
  bool IsReduced = false;
  /// Whether Graph lacks guards or actions that Machine has.
  bool HasLostText = false;
  /// The most states that listing Graph may make, and whether the user said so.
  uint64_t StateLimit = DefaultStateLimit;
  bool HasLimit = false;

  const LabelTable &labels() const {
    return Net ? Net->Events : Machine ? Machine->events() : Graph->Labels;
  }
  /// Whether runs must be taken from Machine, whatever Graph shows.
  bool hasData() const { return Machine && Machine->hasData(); }
  /// A bit for each label: whether it shows as Tau.
  llvm::BitVector hidden() const;
  /// Adds to those. The caller brings Graph up to date.
  void hide(const llvm::BitVector &More);

  void print(raw_ostream &OS) const override;
  std::string verify() const override;
  Record summarize() const override;
  void draw(Picture &Out) const override;

private:
  llvm::BitVector Hidden;
};

} // namespace wright

#endif
