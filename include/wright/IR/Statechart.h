// A hierarchical state machine, as SCXML, UML and diagram languages give it.

#ifndef WRIGHT_IR_STATECHART_H
#define WRIGHT_IR_STATECHART_H

#include "wright/IR/Expression.h"
#include "wright/IR/Module.h"
#include "wright/Support/Id.h"

namespace wright {

/// A tree of vertices, and transitions between them. It may be a sketch:
/// flattening warns of what is missing, so readers need not.
///
/// A state with one region holds its substates directly. A state with several
/// is a Parallel that holds a Region for each; so is the root of such a
/// machine.
class Statechart : public Unit {
public:
  static constexpr StringLiteral Kind = "statechart";
  /// The deepest nesting of vertices. Readers refuse more.
  static constexpr unsigned MaxDepth = 1000;

  /// How events select transitions. An inner state always goes first.
  enum class Semantics : uint8_t {
    /// A trigger matches its own name. Any enabled transition of a state may
    /// fire. One without a trigger waits until its source is complete.
    Uml,
    /// `a` also matches `a.b`, and `*` anything. The first enabled transition
    /// of a state fires. One without a trigger fires at once.
    Scxml
  };

  enum class VertexKind : uint8_t {
    /// Simple, or with one active substate.
    State,
    /// All of its substates and regions are active together.
    Parallel,
    /// A State that is only a compartment of a Parallel.
    Region,
    Final,
    /// The rest are pseudostates. The transitions that leave an Initial give
    /// its parent's default entry; without any, the first substate is entered.
    Initial,
    /// A transition that leaves a history is its default.
    ShallowHistory,
    DeepHistory,
    Choice,
    Junction,
    Fork,
    Join,
    /// A child of the state, or the root, on whose border it lies.
    EntryPoint,
    ExitPoint,
    Terminate
  };

  struct Action {
    enum class Kind : uint8_t {
      /// Text that says nothing about the flow of control; see Does.
      Opaque,
      /// Queues the event Text for this machine, within the current step.
      Raise,
      /// The same, for when all raised events have been handled.
      Post,
      /// Brackets around conditional actions. Text is the condition.
      If,
      ElseIf,
      Else,
      EndIf,
      /// Starts a block of its own: an error skips what is left of a block.
      Block
    };

    std::string Text;
    Kind What = Kind::Opaque;
    /// Text is how it is shown, and this what it does with data. Null for Else,
    /// EndIf and Block, and for text that only goes with the action before it.
    std::shared_ptr<const data::Statement> Does = nullptr;
  };
  using Actions = std::vector<Action>;

  struct Vertex;
  using VertexId = Id<Vertex>;
  struct Vertex {
    VertexKind What = VertexKind::State;
    /// An earlier vertex. Only the root has none.
    VertexId Parent = {};
    /// May be empty, and need not be unique.
    std::string Name = {};
    Loc Where = {};
    Actions Entry = {}, Exit = {};
    /// UML's `do` activity. While it lasts, events may interrupt the state.
    std::string Activity = {};
    /// A chart of the same module whose copy is this state's content.
    const Statechart *Submachine = nullptr;
    /// For an entry or exit point of a submachine state: the submachine's
    /// vertex that it stands for. If unset, that with the same name.
    VertexId StandsFor = {};
    /// SCXML's `initial` attribute: a default entry without an Initial.
    SmallVector<VertexId, 0> StartsIn = {};

    /// What the activity may write or, in a final state, its result.
    std::shared_ptr<const data::Statement> Background = nullptr;

    bool isPseudostate() const { return What >= VertexKind::Initial; }
  };

  enum class TransitionKind : uint8_t {
    External,
    /// Does not leave a source that holds its targets: UML's `local`, and
    /// SCXML's `type="internal"`.
    Local,
    /// Leaves and enters nothing; its targets are ignored.
    Internal
  };

  struct Transition {
    VertexId Source = {};
    /// One in UML, any number in SCXML. With none it is Internal.
    SmallVector<VertexId, 1> Targets = {};
    /// Any of them fires it. With none it is automatic.
    SmallVector<std::string, 1> Triggers = {};
    /// Without brackets. `else` holds when its siblings' guards do not.
    std::string Guard = {};
    Actions Effect = {};
    Loc Where = {};
    TransitionKind What = TransitionKind::External;

    /// The guard as IR. Null if there is none, or if it is `else`.
    data::ExprRef Test = nullptr;
    /// The requirements that a test shows by taking it.
    std::vector<std::string> Requirements = {};

    bool isElse() const {
      return StringRef(Guard).trim().equals_insensitive("else");
    }
    /// Whether it only keeps its event for a later state.
    bool defers() const {
      return isInternal() && Effect.size() == 1 && Effect[0].Text == "defer";
    }
    bool isInternal() const {
      return What == TransitionKind::Internal || Targets.empty();
    }
  };

  /// What a UML trigger's text says beyond its name.
  struct Event {
    /// For `after(5s)`, in milliseconds.
    std::optional<int64_t> Delay;
    /// For `when(x > 3)`.
    data::ExprRef Change;
    /// For `enter(pin)`.
    std::vector<Datum> Parameters;
  };

  /// Starts with the root alone, a State.
  Statechart(std::string Name, Loc Where, Semantics Rules = Semantics::Uml);

  static constexpr VertexId Root{0};

  Semantics Rules;
  /// The class whose behaviour this is, if known.
  std::string Owner;
  /// Siblings, and the transitions of a state, are in document order.
  IdVector<Vertex> Vertices;
  IdVector<Transition> Transitions;
  /// By trigger, for those that say anything.
  llvm::StringMap<Event> Events;
  /// What must be true whenever it is at rest, with where that is said.
  std::vector<std::pair<data::ExprRef, Loc>> Invariants;
  /// Whether its guards and actions are ECMAScript.
  bool IsScript = false;
  /// Whether a state's data gets its value only when that is first entered.
  bool BindsLate = false;
  /// Whether an event that is not offered cannot even be tried.
  bool HasNoRefusals = false;

  /// Visits each action, with the place of its state or transition.
  void forEachAction(function_ref<void(const Action &, Loc)> Visit) const;
  /// Visits the text of each guard and action, and says if it is understood.
  void forEachText(
      function_ref<void(StringRef, Loc, bool IsGuard, bool IsUnderstood)> Visit)
      const;

  VertexId addVertex(VertexKind What, VertexId Parent, std::string Name,
                     Loc Where);
  /// For each vertex, a name that no other has: its own where that will do.
  std::vector<std::string> uniqueNames() const;

  void print(raw_ostream &OS) const override;
  std::string verify() const override;
  /// `states` counts final states too, but no regions.
  Record summarize() const override;
  /// Node N is vertex N + 1. A composite state is also a cluster.
  void draw(Picture &Out) const override;
};

/// "state", "deep-history" and so on.
StringRef kindName(Statechart::VertexKind What);

/// The actions as one line, separated by semicolons.
std::string describeActions(ArrayRef<Statechart::Action> Actions);

} // namespace wright

#endif
