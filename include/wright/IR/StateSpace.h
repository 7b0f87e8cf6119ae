// The one interface through which passes and searches see behaviour.

#ifndef WRIGHT_IR_STATESPACE_H
#define WRIGHT_IR_STATESPACE_H

#include "wright/IR/Automaton.h"
#include "wright/IR/Datum.h"

#include "llvm/ADT/DenseMap.h"

#include <functional>

namespace wright {

class Unit;
namespace data {
struct Expression;
} // namespace data

struct Step {
  LabelId Label;
  StateId Target;
  /// For origins(). In an explicit graph it is the arc's index.
  uint32_t Cause;
};

/// An arc of a table that takes part in a step.
struct Origin {
  /// The index and name of the part; 0 and "" in an explicit graph.
  uint32_t Part;
  StringRef PartName;
  const Automaton *Table;
  uint32_t Arc;

  ArcInfo info() const { return Table->info(Arc); }
};

/// A graph whose states may be made on demand. States are numbered densely, so
/// a search can index vectors by them and grow those to numStates().
class StateSpace {
public:
  virtual ~StateSpace() = default;

  virtual const LabelTable &labels() const = 0;
  virtual StateId initial() const = 0;
  /// The states numbered so far.
  virtual uint32_t numStates() const = 0;
  /// Replaces \p Out with the steps from \p S, always in the same order.
  virtual void successors(StateId S, std::vector<Step> &Out) = 0;
  /// The same for one label, which may cost far less.
  virtual void stepsWith(StateId S, LabelId Label, std::vector<Step> &Out);
  /// Whether the model marks \p S as an end. A Tick step ends a run too.
  virtual bool isFinal(StateId S) const = 0;
  virtual SmallVector<Origin, 2> origins(StateId From,
                                         const Step &Taken) const = 0;
  virtual std::string stateName(StateId S) const = 0;
  virtual Loc stateLoc(StateId /*S*/) const { return {}; }

  /// Whether its steps are stored, so that asking for all costs little.
  virtual bool isListed() const { return false; }
  /// Whether making steps reached a limit, which was reported. Steps are then
  /// missing, and no verdict may rest on their absence.
  virtual bool isCutShort() const { return false; }
};

/// What the world does to a machine: it starts it, sends an event, or lets time
/// pass. What is not given here may go either way.
struct Stimulus {
  LabelId Event = Tau;
  /// The event's full name, if that is not its label's.
  Datum Name = {};
  /// Objects, as in ScriptStep.
  Datum Data = {}, Given = {};
  int64_t Wait = 0;
};

/// Set in the labels that MachineSpace::labelOf() makes.
inline constexpr LabelId StimulusBit = 1U << 31;

/// The behaviour of one machine or graph. Each step is an arc of table(), and
/// passes some states and transitions of the source, which are its items.
class MachineSpace : public StateSpace {
public:
  struct Item {
    /// A state has only From.
    std::string From, To = {}, Event = {}, Guard = {}, Action = {};
    Loc Where = {};
    /// Its edge or node in the picture of drawnIn(), or NoIndex.
    uint32_t Drawn = NoIndex;

    /// "from -> to : event [guard] / action", or the state's name.
    std::string describe() const;
  };

  /// What a step of a machine with data takes and gives, beyond its arc.
  struct Detail {
    /// What it read: event data, inputs, and first values of variables.
    Datum Data = {}, Given = {}, First = {};
    /// Lists, as in ScriptStep.
    Datum Outputs = {}, Assumes = {};
    int64_t Wait = 0;
    /// The event of the timer that it fires, if any.
    LabelId Timer = Tau;
    /// The part of its guard that is not up to the machine.
    StringRef Needs = "";
    /// Whether it has no transition, and only comes to rest or lets time pass.
    bool IsIdle = false;
    /// Whether no active state has a transition for its event.
    bool IsIgnored = false;
    /// Whether it rests on a value that is not known, and whether the model
    /// would allow another step just as well.
    bool IsAssumed = false, IsAmbiguous = false;
  };

  /// A label for stepsWith() that stands for \p What.
  virtual LabelId labelOf(const Stimulus &What) { return What.Event; }
  /// Whether the initial state is one before the machine starts, and steps go
  /// from one state of rest to the next through states that are not.
  virtual bool hasData() const { return false; }
  virtual Detail detailOf(const Step &Taken) const {
    StringRef Does = actionOf(Taken);
    return {.Outputs =
                Does.empty() ? Datum() : Datum::list(Datum::string(Does)),
            .Needs = guardOf(Taken),
            .IsAssumed = info(Taken).Guard != 0};
  }
  /// Whether it waits for the world. Only meant for a machine with data.
  virtual bool isAtRest(StateId /*S*/) const { return true; }

  /// An object with the variables that are known.
  virtual Datum variablesIn(StateId /*S*/) const { return {}; }
  /// Equal for states that differ only in variables that decide nothing.
  virtual uint32_t essenceOf(StateId S) { return S; }
  /// Whether steps were left out that no search could list, so that not finding
  /// something proves nothing.
  virtual bool isPartial() const { return false; }

  /// Holds each step so far as the arc Cause, with its label even if hidden.
  virtual const Automaton &table() const = 0;
  ArcInfo info(const Step &Taken) const { return table().info(Taken.Cause); }
  StringRef guardOf(const Step &Taken) const {
    return table().Texts[info(Taken).Guard];
  }
  StringRef actionOf(const Step &Taken) const {
    return table().Texts[info(Taken).Action];
  }
  /// The atomic states of the chart that are active. Empty if there is none.
  virtual ArrayRef<uint32_t> activeIn(StateId S) const = 0;

  /// Items are numbered with the transitions first.
  virtual uint32_t numTransitions() const = 0;
  virtual uint32_t numItems() const = 0;
  /// Those that count as the source's states and transitions.
  virtual llvm::BitVector properItems() const {
    return llvm::BitVector(numItems(), true);
  }
  /// The further items that Stepping::Probes adds.
  enum class Probe : uint8_t {
    Condition,
    Boundary,
    Refusal,
    Overlap,
    DeadEnd,
    Division,
    Standstill,
    Violation,
    /// An action takes effect: an assignment gives its variable another value,
    /// or the timer of a send fires a transition.
    Change,
    /// A condition among the actions holds, or does not.
    Branch,
    /// A state takes a transition of one around it.
    Inheritance,
    /// An event is ignored where its transition from another state would show.
    Temptation
  };
  virtual std::vector<uint32_t> probes(Probe /*Wanted*/) const { return {}; }
  /// Those about one condition or the target of one assignment. \p Value is the
  /// outcome of a Condition or Branch, and at a Boundary the left side less the
  /// right.
  virtual std::vector<uint32_t> probesAt(Probe /*Wanted*/,
                                         const data::Expression & /*Part*/,
                                         int64_t /*Value*/ = 0) const {
    return {};
  }
  /// For an item about an event that a state has no transition for: the state,
  /// numbered as in activeIn(), and the event. For any other, NoIndex twice.
  virtual std::pair<uint32_t, LabelId> refusalOf(uint32_t /*Item*/) const {
    return {NoIndex, NoIndex};
  }
  /// A wait that outlasts the machine's timers, if a test can wait and none
  /// runs in \p S. Otherwise 0.
  virtual int64_t idleWait(StateId /*S*/) const { return 0; }
  /// The state that must be active before a step passes the item, as an item.
  virtual uint32_t sourceOf(uint32_t Item) const { return Item; }
  virtual Item item(uint32_t Number) const = 0;
  /// Appends the items that a step, or with null the start, takes or enters.
  virtual void appendItems(const Step *Taken,
                           SmallVectorImpl<uint32_t> &Out) const = 0;
  /// The unit that draws the items, or null if the graph does.
  virtual const Unit *drawnIn() const { return nullptr; }
  /// Guesses how far a state is from a step that passes the item.
  virtual std::function<uint64_t(StateId)> estimateTo(uint32_t /*Item*/) {
    return [](StateId) { return 0; };
  }

  const LabelTable &labels() const override { return table().Labels; }
  bool isFinal(StateId S) const override { return table().isFinal(S); }
  SmallVector<Origin, 2> origins(StateId /*From*/,
                                 const Step &Taken) const override {
    return {{0, "", &table(), Taken.Cause}};
  }
  std::string stateName(StateId S) const override {
    return table().stateName(S);
  }
  Loc stateLoc(StateId S) const override { return table().stateLoc(S); }

protected:
  explicit MachineSpace(llvm::BitVector Hidden) : Hidden(std::move(Hidden)) {}
  Step stepOf(const Arc &A, uint32_t Index) const {
    return {A.Label < Hidden.size() && Hidden[A.Label] ? Tau : A.Label,
            A.Target, Index};
  }

  llvm::BitVector Hidden;
};

/// An automaton as a state space, with the same state numbers.
class ExplicitSpace final : public MachineSpace {
public:
  /// \p Active is as in Fsm. It and \p Graph must outlive this.
  explicit ExplicitSpace(const Automaton &Graph, llvm::BitVector Hidden = {},
                         const Digraph *Active = nullptr)
      : MachineSpace(std::move(Hidden)), Graph(Graph), Active(Active) {}

  const Automaton &table() const override { return Graph; }
  StateId initial() const override { return Graph.Initial; }
  uint32_t numStates() const override { return Graph.numStates(); }
  void successors(StateId S, std::vector<Step> &Out) override;
  void stepsWith(StateId S, LabelId Label, std::vector<Step> &Out) override;
  bool isListed() const override { return true; }
  ArrayRef<uint32_t> activeIn(StateId S) const override {
    return Active && Active->size() ? (*Active)[S] : ArrayRef<uint32_t>();
  }
  uint32_t numTransitions() const override { return Graph.numArcs(); }
  uint32_t numItems() const override { return Graph.numArcs() + numStates(); }
  Item item(uint32_t Number) const override;
  void appendItems(const Step *Taken,
                   SmallVectorImpl<uint32_t> &Out) const override;

private:
  const Automaton &Graph;
  const Digraph *Active;
  /// The steps of the states that have many, by label.
  llvm::DenseMap<StateId, std::vector<Step>> Sorted;
};

} // namespace wright

#endif
