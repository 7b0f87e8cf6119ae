// A place/transition net, as other tools write it.

#ifndef WRIGHT_IR_PETRINET_H
#define WRIGHT_IR_PETRINET_H

#include "wright/IR/Module.h"

namespace wright {

class PetriNet : public Unit {
public:
  static constexpr StringLiteral Kind = "net";
  /// The most tokens on a place, and the greatest weight.
  static constexpr uint32_t MaxTokens = 1'000'000;

  struct Place {
    std::string Name;
    Loc Where = {};
    uint32_t Tokens = 0;
    /// A transition that would leave more tokens here cannot fire.
    uint32_t Capacity = NoIndex;
  };

  /// All the arcs between one transition and one place.
  struct Effect {
    uint32_t Place = 0;
    uint32_t Takes = 0, Gives = 0;
    /// An inhibitor arc: the place must hold fewer tokens than this.
    uint32_t Below = NoIndex;
    /// A reset arc: the place is emptied before it is given anything.
    bool Resets = false;

    auto operator<=>(const Effect &) const = default;
    bool isPlain() const { return Below == NoIndex && !Resets; }
  };

  struct Transition {
    /// Several may have one name, which is their event.
    std::string Name;
    Loc Where = {};
    bool IsInvisible = false;
    /// In the order of their places.
    SmallVector<Effect, 2> Effects = {};
  };

  /// The tokens on each place.
  using Marking = std::vector<uint32_t>;

  PetriNet(std::string Name, Loc Where) : Unit(Kind, std::move(Name), Where) {}

  std::vector<Place> Places;
  std::vector<Transition> Transitions;
  /// A run may end in any of these. Any other dead marking is a deadlock.
  std::vector<Marking> Finals;

  void print(raw_ostream &OS) const override;
  std::string verify() const override;
  Record summarize() const override;
  /// The places are the first nodes, and the transitions follow.
  void draw(Picture &Out) const override;
};

} // namespace wright

#endif
