// Architecture -> LTS, and the pass that explores it.

#include "Engine/Compose.h"
#include "Engine/ProcessCompiler.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Fsm.h"
#include "wright/Pass/Registry.h"

using namespace wright;

static bool initiates(const Interface &Side, StringRef Event) {
  LabelId Label = Side.Protocol->Labels.find(Event);
  return Label != NoIndex && Side.Initiates[Label];
}

/// Whether it is for the Computation or Glue of \p Type to make an arc happen.
static bool initiates(const ElementType &Type, StringRef Label, ArcInfo Info) {
  auto [Index, Event] = Type.splitLabel(Label);
  if (Info.Marked || Index == NoIndex)
    return true;
  if (initiates(Type.Interfaces[Index], Event))
    return !Type.IsConnector;
  // A Glue hands on to one role what another initiated.
  return Type.IsConnector &&
         (Info.Flow == Direction::Output ||
          llvm::any_of(Type.Interfaces, [Name = Event](const Interface &Role) {
            return initiates(Role, Name);
          }));
}

/// The states of \p Table that can end, or that only wait for others.
static llvm::BitVector
findQuiet(const Automaton &Table,
          function_ref<bool(StringRef, ArcInfo)> Initiates) {
  llvm::BitVector Quiet(Table.numStates());
  for (StateId S = 0; S < Table.numStates(); ++S)
    Quiet[S] =
        Table.offers(S, Tick) ||
        llvm::none_of(Table.arcs(S), [&](const Arc &A) {
          ArcInfo Info = Table.info(Table.indexOf(A));
          if (Info.Link != Branching::None)
            return Info.Link == Branching::Fork;
          return A.Label == Tau || Initiates(Table.Labels[A.Label], Info);
        });
  return Quiet;
}

static std::unique_ptr<Lts> lowerToLts(const Architecture &A, PassContext &) {
  auto L = std::make_unique<Lts>(A.name().str(), A.loc());
  L->System = &A;
  Network &Net = L->Net.emplace(compose(A));
  // The parts without an owner are the roles of a lone connector.
  const Interface *Role =
      A.IsLoneType ? A.System.Instances.begin()->Type->Interfaces.data()
                   : nullptr;
  llvm::DenseMap<const Automaton *, Network::Part> Known;
  for (Network::Part &P : Net.Parts) {
    Network::Part &Shared = Known[P.Table.get()];
    if (!Shared.Table) {
      // In CSP, equal terms are one state wherever they stand in the text.
      Shared.Table = mergeEqualStates(P.Table);
      Shared.Quiet = std::make_shared<llvm::BitVector>(
          findQuiet(*Shared.Table, [&](StringRef Label, ArcInfo Info) {
            return P.Owner == NoIndex
                       ? initiates(*Role, Label)
                       : initiates(
                             *A.System.Instances[InstanceId(P.Owner)].Type,
                             Label, Info);
          }));
    }
    P.Table = Shared.Table;
    P.Quiet = Shared.Quiet;
    if (P.Owner == NoIndex)
      ++Role;
  }
  return L;
}

namespace {
/// Explores only if it is the last pass: a later one may never need the whole
/// product. The limit then holds for whatever explores it.
struct LtsPass {
  static constexpr StringLiteral Name = "lts";
  static constexpr StringLiteral Summary =
      "compose a configuration, or lower an FSM, to a transition system";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;

  bool CountOnly = false, Unfolds = false, HasLimit = false;
  uint64_t Limit = Lts::DefaultStateLimit;

  void options(OptionSet &O) {
    O.add("count", CountOnly,
          "count states and transitions without storing them");
    O.add("limit", Limit, HasLimit,
          "the most states to explore; 0 for no limit");
    O.add("unfold", Unfolds, "put a machine's values into its states");
  }

  /// Leaves a plain graph, in which a timer is an event like any other.
  static bool unfold(Lts &L, Diagnostics &Diags) {
    std::unique_ptr<MachineSpace> Space =
        openMachine(L, {}, false, {.NamesTimers = true});
    Budget States(L.StateLimit, "states", "lts<limit=N>");
    std::optional<Automaton> Graph = materialize(*Space, States, true);
    if (!Graph)
      States.report(Diags, fmt::format("unfolding '{}'", L.name()));
    if (!Graph || Space->isCutShort())
      return false;
    Graph->Texts = Space->table().Texts;
    for (auto [S, Info] : llvm::enumerate(Graph->StateInfos)) {
      Datum Values = Space->variablesIn(S);
      Info = {Space->stateName(S) +
                  (Values == Datum() ? "" : " {" + spellMembers(Values) + "}"),
              Space->stateLoc(S), Space->isFinal(S)};
    }
    Fsm Flat(L.name().str(), L.loc());
    L.Graph = Flat.Graph = std::make_shared<Automaton>(std::move(*Graph));
    L.Machine = StateMachine::of(Flat);
    L.Active = {};
    return true;
  }

  PassResult run(Lts &L, PassContext &Ctx) const {
    Ctx.module().bringForward(L);
    L.HasLimit |= HasLimit;
    if (HasLimit)
      L.StateLimit = Limit ? Limit : UINT64_MAX;
    if (Unfolds && L.hasData() && !unfold(L, Ctx.diags()))
      return PassResult::failed();
    if (!CountOnly)
      return !Ctx.isLast() || explicitGraph(L, Ctx.session())
                 ? PassResult::unchanged()
                 : PassResult::failed();

    Exploration Found;
    if (L.Net && !L.Graph)
      Found = explore(*L.Net, {L.StateLimit, Ctx.session().Threads, false});
    else if (const Automaton *Graph = explicitGraph(L, Ctx.session()))
      Found = {Exploration::Complete, Graph->numStates(), Graph->numArcs(), {}};
    else
      return PassResult::failed();
    bool IsComplete = Found.Result == Exploration::Complete;
    Report &Results = Ctx.report();
    Results.say(fmt::format("{}{}, {}", IsComplete ? "" : "at least ",
                            counted(Found.States, "state"),
                            counted(Found.Transitions, "transition")));
    Results.data("states", Found.States);
    Results.data("transitions", Found.Transitions);
    Results.data("complete", IsComplete);
    if (!IsComplete)
      reportLimit(L, Found.Result, Ctx.diags());
    return PassResult::unchanged();
  }
};
} // namespace

void registerToLts(Registry &R) {
  R.addLowering(lowerToLts);
  R.addPass<LtsPass>();
}
