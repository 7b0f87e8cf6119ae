// Projects a state space onto scenarios, after Huang, Miao, Wang and Guo. They
// intersect the transitions with the messages; walk() also follows their order.

#ifndef WRIGHT_LIB_ANALYSIS_MACHINES_PROJECTION_H
#define WRIGHT_LIB_ANALYSIS_MACHINES_PROJECTION_H

#include "Analysis/Machines/BoundScenario.h"
#include "wright/IR/StateSpace.h"
#include "wright/Support/Budget.h"

namespace wright::projection {

/// Where a scenario gets stuck.
struct Refusal {
  /// A number in BoundScenario::Messages.
  uint32_t Message;
  /// The states in which the message arrives, if any run gets that far.
  std::vector<StateId> States = {};
  /// The events that those states accept.
  std::vector<LabelId> Possible = {};
  /// If set, the fault is rather that this `neg` can run, and end in States.
  const Scenario::Item *Breached = nullptr;
};

struct Projection {
  /// Transitions, as numbers for Projector::step, in ascending order. None if
  /// the scenario is refused.
  std::vector<uint32_t> Kept;
  /// The starting states from which the scenario runs.
  std::vector<StateId> Starts;
  /// The messages that match a trigger and yet lie on no run.
  std::vector<uint32_t> Unused;
  std::optional<Refusal> Refused;
  /// The limit of Projector that the scenario passed. With one, the rest means
  /// nothing.
  enum class Excess { None, Depth, Rounds, Repeats } Passed = Excess::None;
};

/// Numbers the transitions of a state space as far as scenarios lead into it.
/// Results mean nothing once the budget has run out.
class Projector {
public:
  /// The deepest nesting of `par` and `critical`, references included.
  static constexpr uint32_t MaxDepth = 1000;
  /// The most rounds of counted loops that one scenario may unroll.
  static constexpr uint32_t MaxRounds = 500'000;
  /// The most messages that repeated references may add to one run.
  static constexpr uint32_t MaxRepeats = 1'000'000;

  /// A product of more than \p SmallProduct nodes is first tried by bounds.
  Projector(StateSpace &Space, Budget &Work, uint32_t SmallProduct = 5000)
      : Space(Space), Work(Work), SmallProduct(SmallProduct) {}

  /// Keeps exactly the transitions on some run of \p Bound from one of
  /// \p Starts; free events may come before, between and after the messages.
  /// Linear in the reachable part of the product of machine and scenario,
  /// and often far less where a `par` makes that large.
  Projection walk(const BoundScenario &Bound, ArrayRef<StateId> Starts);
  /// For each of the Prohibitions of \p Bound, the states in which a run ends
  /// that follows the scenario up to that fragment, and then through it.
  std::vector<std::vector<StateId>> findBreaches(const BoundScenario &Bound,
                                                 ArrayRef<StateId> Starts);
  /// One run of \p Bound from the start, with as many of its messages as any
  /// that the search meets.
  std::optional<std::vector<Step>> findRun(const BoundScenario &Bound);
  /// Keeps every transition that a message names.
  Projection intersect(const BoundScenario &Bound);

  /// Numbers every transition.
  void exploreAll();
  uint32_t numSteps() const { return Steps.size(); }
  const Step &step(uint32_t Number) const { return Steps[Number]; }
  StateId sourceOf(uint32_t Number) const { return Sources[Number]; }
  /// Puts transitions into the order that they have in the machine.
  void sortByOrigin(MutableArrayRef<uint32_t> Numbers) const;

  /// The transitions \p Kept, in their order, between the states that they
  /// touch and \p Initial. \p States gets those states' former numbers.
  Automaton extract(ArrayRef<uint32_t> Kept, StateId Initial,
                    std::vector<StateId> &States) const;
  /// The guard, action and place of a transition. Its texts are in \p Texts.
  ArcInfo describe(uint32_t Number, const StringTable *&Texts) const;

private:
  class Product;

  /// Numbers the steps in Scratch, which leave \p S.
  std::pair<uint32_t, uint32_t> number(StateId S);
  /// The numbers of the transitions from \p S, which are sorted by label.
  std::pair<uint32_t, uint32_t> stepsFrom(StateId S);
  /// Those for one event with \p Data, in a machine.
  std::pair<uint32_t, uint32_t> stepsFrom(StateId S, LabelId Event, Datum Data);

  StateSpace &Space;
  Budget &Work;
  uint32_t SmallProduct;
  std::vector<Step> Steps, Scratch;
  std::vector<StateId> Sources;
  std::vector<std::pair<uint32_t, uint32_t>> Ranges;
  llvm::DenseMap<std::pair<StateId, LabelId>, std::pair<uint32_t, uint32_t>>
      RangesWithData;
};

/// Scenarios that can all be dropped together without losing a transition. The
/// smallest go first, and of equal ones the later.
std::vector<uint32_t> findRedundant(ArrayRef<Projection> Projections);

} // namespace wright::projection

#endif
