// The configurations of a statechart, numbered as steps lead to them.

#ifndef WRIGHT_LIB_CHART_CHARTSPACE_H
#define WRIGHT_LIB_CHART_CHARTSPACE_H

#include "Interpreter.h"
#include "wright/IR/Fsm.h"
#include "wright/Support/Budget.h"
#include "wright/Support/Diagnostics.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Allocator.h"

#include <map>

namespace wright::chart {

/// What a projection has left of a chart.
struct Restriction {
  /// Each step, as the name of its state and its transitions.
  llvm::StringSet<> Steps;
  llvm::BitVector Items;

  static std::string keyOf(StringRef State, ArrayRef<uint32_t> Items,
                           uint32_t NumTransitions);
};

/// Its items are the chart's transitions and then its vertices, by their ids.
class ChartSpace final : public MachineSpace {
public:
  /// \p Limit bounds the steps of listInto(), or else those for one state.
  /// \p Record gets each arc as a transition, with state S as vertex S + 1.
  ChartSpace(Hierarchy &Tree, const LabelTable &Inputs, llvm::BitVector Hidden,
             Diagnostics &Diags, Stepping How,
             uint64_t Limit = StateMachine::DefaultFlattenLimit,
             const Restriction *Kept = nullptr,
             std::vector<Statechart::Transition> *Record = nullptr);

  /// What is done before the initial state.
  const std::string &startup() const { return Startup; }
  /// Gives \p Flat every configuration, and warns of what none of them has.
  /// Only for a new space, which it uses up. False after reporting a limit.
  bool listInto(Fsm &Flat);
  /// As carryOver().
  StateId adopt(const ChartSpace &Other, StateId S);
  /// As the function of this name.
  ArrayRef<const data::Statement *> statementsOf(const Step &Taken) const {
    return Statements[Taken.Cause];
  }

  const LabelTable &labels() const override { return Inputs; }
  const Automaton &table() const override { return Graph; }
  StateId initial() const override { return 0; }
  uint32_t numStates() const override { return Keys.size(); }
  void successors(StateId S, std::vector<Step> &Out) override;
  void stepsWith(StateId S, LabelId Label, std::vector<Step> &Out) override;
  bool isCutShort() const override { return IsCutShort; }
  ArrayRef<uint32_t> activeIn(StateId S) const override;

  LabelId labelOf(const Stimulus &What) override;
  bool hasData() const override { return Machine.HasData; }
  Detail detailOf(const Step &Taken) const override {
    return hasData() ? Details[Taken.Cause] : MachineSpace::detailOf(Taken);
  }
  bool isAtRest(StateId S) const override { return !hasData() || IsResting[S]; }

  Datum variablesIn(StateId S) const override;
  uint32_t essenceOf(StateId S) override;
  bool isPartial() const override;

  uint32_t numTransitions() const override {
    return Tree.Chart.Transitions.size();
  }
  uint32_t numItems() const override {
    return numParts() + (Watcher ? Watcher->size() : 0);
  }
  std::vector<uint32_t> probes(Probe Wanted) const override {
    return Watcher ? Watcher->list(Wanted) : std::vector<uint32_t>();
  }
  std::vector<uint32_t> probesAt(Probe Wanted, const data::Expression &Part,
                                 int64_t Value) const override {
    return Watcher ? Watcher->listAt(Wanted, Part, Value)
                   : std::vector<uint32_t>();
  }
  std::pair<uint32_t, LabelId> refusalOf(uint32_t Item) const override {
    return Item >= numParts() ? Watcher->refusalOf(Item)
                              : MachineSpace::refusalOf(Item);
  }
  int64_t idleWait(StateId S) const override;
  uint32_t sourceOf(uint32_t Item) const override;
  llvm::BitVector properItems() const override;
  Item item(uint32_t Number) const override;
  void appendItems(const Step *Taken,
                   SmallVectorImpl<uint32_t> &Out) const override;
  const Unit *drawnIn() const override { return &Tree.Chart; }
  std::function<uint64_t(StateId)> estimateTo(uint32_t Item) override;

private:
  /// A packed Snapshot.
  using Key = ArrayRef<uint32_t>;
  /// Some arcs of Graph.
  struct Range {
    uint32_t Begin = NoIndex, End = NoIndex;
  };

  uint32_t numParts() const {
    return numTransitions() + Tree.Chart.Vertices.size();
  }
  StateId intern(const Snapshot &C);
  StateId addState(const Snapshot &C, Key Packed);
  void unpack(StateId S);
  void addArc(LabelId Label);
  bool explore(function_ref<bool()> Step, LabelId Label);
  void addStart();
  bool settle(StateId S);
  void react(LabelId Event);
  void listEvents(StateId S);
  bool rests(StateId S);
  void appendSteps(StateId S, LabelId Label, std::vector<Step> &Out);
  bool isWithinLimits();
  void warnOfEndlessSteps();

  // DataSteps.cpp
  bool mergeWay(const Arc &New, const ArcInfo &Info);
  void addSteps(StateId S, LabelId Label);
  void addAutomatic(StateId S);
  bool canRest(StateId Start);
  bool remembersNoMoreThan(const Hierarchy &Other);

  Hierarchy &Tree;
  const LabelTable &Inputs;
  Interpreter Machine;
  Budget Work;
  Diagnostics &Diags;
  /// Its arcs are in the order of their making.
  Automaton Graph;
  /// The state that each arc leaves.
  std::vector<StateId> Sources;
  /// The state that From holds, whose arcs are being added.
  StateId Current = NoIndex;
  llvm::BumpPtrAllocator Memory;
  std::vector<Key> Keys;
  llvm::DenseMap<Key, StateId> StateOfKey;
  /// The same for the commonest keys, those of one node and nothing else.
  std::vector<StateId> StateOfLeaf;
  /// The states that are always left without waiting for an input.
  std::vector<StateId> Restless;
  bool IsCutShort = false, IsListing = false;
  std::string Startup;

  // Only for stepping on demand.
  /// By state: its Tau arcs, and whether it can wait for an input.
  std::vector<std::pair<Range, bool>> Settled;
  llvm::DenseMap<std::pair<StateId, LabelId>, Range> Reactions;
  /// The items of each arc, and those of the start.
  std::vector<ArrayRef<uint32_t>> Passed;
  std::vector<uint32_t> PassedAtStart;
  /// For each transition, its first edge in the chart's picture.
  mutable std::vector<uint32_t> FirstEdge;

  // Only with data.
  const Restriction *Kept;
  std::vector<Statechart::Transition> *Record;
  Statechart::Actions Recorded;
  std::optional<Probes> Watcher;
  std::vector<Detail> Details;
  std::vector<ArrayRef<const data::Statement *>> Statements;
  llvm::BitVector IsResting, IsTicking;
  /// The longest delay of the chart's states, and of any timer so far.
  int64_t LongestDelay = 0;
  std::vector<Stimulus> Stimuli;
  std::map<std::tuple<LabelId, Datum, Datum, Datum, int64_t>, LabelId>
      LabelOfStimulus;
  llvm::DenseMap<Key, StateId> Essences;
  /// The arcs of the step being explored, by a hash of what they show.
  llvm::DenseMap<size_t, uint32_t> SameWays;
  /// For the states that are not at rest: whether they can come to it.
  llvm::DenseMap<StateId, bool> CanRest;
  /// Whether a stimulus, not a search, asks for the step.
  bool IsGiven = false;
  bool HasLeftOut = false;
  /// The last tree that remembersNoMoreThan() held for.
  const Hierarchy *Richer = nullptr;

  // Kept between calls to save allocations.
  std::vector<uint32_t> Scratch;
  std::vector<LabelId> Events;
  Snapshot From;
};

} // namespace wright::chart

#endif
