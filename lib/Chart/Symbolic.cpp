// The interpreter runs on terms, from rest to rest, and each way gives a rule.
// As Horn clauses the rules prove an item out of reach; unrolled, they give a
// run to it.

#include "Symbolic.h"

#include "Interpreter.h"
#include "Terms.h"
#include "wright/Support/Numbering.h"

#include <map>

using namespace wright;
using namespace wright::chart;

namespace {
class ChartSolver final : public MachineSolver {
public:
  ChartSolver(Hierarchy &Tree, Stepping How, Diagnostics &Diags)
      : Tree(Tree), Machine(Tree, Diags, How) {
    Machine.Values.Solver = &Math;
    if (How.Probes)
      Machine.Watcher = &Watcher.emplace(Tree, Tree.Chart.Transitions.size() +
                                                   Tree.Chart.Vertices.size());
  }

  /// Returns false if there are too many.
  bool listRules();
  Answer solve(uint32_t Item) override;

private:
  static constexpr unsigned Effort = 3'000'000, MostWays = 20'000,
                            MostMicrosteps = 100, Deepest = 24,
                            MostUnrolled = 6000;

  /// A configuration, in which terms stand for the variables.
  struct Place {
    Snapshot Shape;
    SmallVector<Z3_ast> Variables;
  };
  struct Rule {
    uint32_t From, To;
    Stimulus What;
    Z3_ast Condition;
    /// For each variable of To.
    SmallVector<Z3_ast> Results;
    SmallVector<std::pair<const Name *, Datum>> Opened;
    std::vector<uint32_t> Items;
  };

  void addRules(uint32_t From, Stimulus What,
                function_ref<void(const Snapshot &)> Begin);
  uint32_t placeOf(SmallVectorImpl<Z3_ast> &Results);
  bool isImpossible(uint32_t Item);
  std::vector<Stimulus> findRun(uint32_t Item);

  Hierarchy &Tree;
  z3::Context C{Effort};
  Terms Math{C, Tree.Chart.IsScript};
  Interpreter Machine;
  std::optional<Probes> Watcher;
  TupleTable<uint32_t> Numbers;
  std::deque<Place> Places;
  std::vector<Rule> Rules;
  unsigned Ways = 0;
  /// Whether the rules have every run.
  bool IsWhole = true;
};
} // namespace

/// Takes the numbers and terms out of the machine's variables.
uint32_t ChartSolver::placeOf(SmallVectorImpl<Z3_ast> &Results) {
  Place New{Machine.Now, {}};
  for (const Name &Own : Tree.Variables.all()) {
    if (Own.Is != Name::Variable)
      continue;
    Datum &Value = New.Shape.Values[Own.Slot];
    if (!Value.isTerm() && (Own.IsConstant || Value.kind() != Datum::Integer))
      continue;
    Results.push_back(Math.astOf(Value));
    New.Variables.push_back(
        Math.astOf(Value = Math.before(Own.Slot, termKindOf(Value))));
  }
  // A term in an event that waits would be of an earlier step.
  for (Timer &T : New.Shape.Timers)
    T.Sends.Data = T.Sends.Data == Datum() ? Datum() : Datum::Unknown;
  std::vector<uint32_t> Words;
  New.Shape.pack(Tree, true, Words);
  uint32_t Number = Numbers.intern(Words);
  if (Number == Places.size())
    Places.push_back(std::move(New));
  return Number;
}

void ChartSolver::addRules(uint32_t From, Stimulus What,
                           function_ref<void(const Snapshot &)> Begin) {
  do {
    Math.Assumed.clear();
    Math.Opened.clear();
    Rule New{From, 0, What, nullptr, {}, {}, {}};
    Begin(Places[From].Shape);
    for (unsigned Steps = 0; Machine.Answers.isPossible(); ++Steps) {
      llvm::append_range(New.Items, Machine.Items);
      if (Watcher)
        Watcher->sawDivisions(Machine.Values, New.Items);
      for (auto [Key, Truth] : Machine.Values.ReadGiven.members())
        New.What.Given = New.What.Given.with(Key, Truth);
      if (Machine.Now.Now == Snapshot::AtRest || Steps == MostMicrosteps)
        break;
      Machine.settle(Snapshot(Machine.Now));
      // Long ways count for more, since a loop has very many.
      Ways += Steps > 10;
    }
    if (!Machine.Answers.isPossible())
      continue;
    if (Machine.Now.Now != Snapshot::AtRest ||
        Machine.Now.Deferred.size() > 2) {
      IsWhole = false;
      continue;
    }
    New.To = placeOf(New.Results);
    New.Condition = Math.allOf(Math.Assumed);
    llvm::append_range(New.Opened, Math.Opened);
    if (New.To != From || !New.Items.empty())
      Rules.push_back(std::move(New));
  } while (++Ways < MostWays && Machine.Answers.next());
}

bool ChartSolver::listRules() {
  Numbers.intern(std::vector<uint32_t>{NoIndex});
  Places.emplace_back();
  addRules(0, {}, [&](const Snapshot &) { Machine.start(); });
  for (uint32_t From = 1; From < Places.size() && Ways < MostWays; ++From) {
    const Snapshot &Shape = Places[From].Shape;
    if (Machine.isFinished(Shape))
      continue;
    for (LabelId Event = FirstEvent; Event < Tree.NumInputs && Ways < MostWays;
         ++Event)
      if (!Tree.IsOwn[Event] && (Machine.How.TriesAllEvents ||
                                 llvm::any_of(Shape.Active, [&](NodeId N) {
                                   return !Tree.offers(N, Event).empty();
                                 })))
        addRules(From, {Event},
                 [&](const Snapshot &At) { Machine.react(At, {Event}); });
    for (size_t I = 0; I < Shape.Timers.size() && Ways < MostWays; ++I)
      addRules(From, {.Event = Shape.Timers[I].Sends.Event, .Wait = -1},
               [&](const Snapshot &At) { Machine.hurry(At, {}, I); });
  }
  IsWhole &= !Machine.Values.LostEvents;
  return Ways < MostWays;
}

bool ChartSolver::isImpossible(uint32_t Item) {
  Z3_solver Horn =
      Z3_CALL(mk_solver_for_logic)(C, Z3_CALL(mk_string_symbol)(C, "HORN"));
  Z3_CALL(solver_inc_ref)(C, Horn);
  auto Reached = [&](uint32_t At, ArrayRef<Z3_ast> Values) {
    auto Sorts = llvm::map_to_vector(
        Values, [&](Z3_ast V) { return Z3_CALL(get_sort)(C, V); });
    return At == 0 ? Z3_CALL(mk_true)(C)
                   : Z3_CALL(mk_app)(C,
                                     Z3_CALL(mk_func_decl)(
                                         C, Z3_CALL(mk_int_symbol)(C, int(At)),
                                         Sorts.size(), Sorts.data(),
                                         Z3_CALL(mk_bool_sort)(C)),
                                     Values.size(), Values.data());
  };
  for (const Rule &R : Rules) {
    SmallVector<Z3_app> Bound;
    for (Z3_ast Variable : Places[R.From].Variables)
      Bound.push_back(Z3_CALL(to_app)(C, Variable));
    for (auto [Own, Term] : R.Opened)
      Bound.push_back(Z3_CALL(to_app)(C, Math.astOf(Term)));
    Z3_ast Clause = Z3_CALL(mk_implies)(
        C, Math.allOf({Reached(R.From, Places[R.From].Variables), R.Condition}),
        llvm::is_contained(R.Items, Item) ? Z3_CALL(mk_false)(C)
                                          : Reached(R.To, R.Results));
    Z3_CALL(solver_assert)(C, Horn,
                           Bound.empty() ? Clause
                                         : Z3_CALL(mk_forall_const)(
                                               C, 0, Bound.size(), Bound.data(),
                                               0, nullptr, Clause));
  }
  bool HasInvariant = Z3_CALL(solver_check)(C, Horn) == Z3_L_TRUE;
  Z3_CALL(solver_dec_ref)(C, Horn);
  return HasInvariant;
}

std::vector<Stimulus> ChartSolver::findRun(uint32_t Item) {
  /// A rule at one depth: whether it is taken, and its copies of open names.
  struct Copy {
    const Rule *Of;
    Z3_ast IsTaken;
    SmallVector<Z3_ast> Opened;
  };
  struct Arrival {
    SmallVector<Z3_ast> Variables, Ways;
  };
  Z3_solver Steps = Z3_CALL(mk_simple_solver)(C);
  Z3_CALL(solver_inc_ref)(C, Steps);
  std::vector<std::vector<Copy>> Layers;
  std::map<uint32_t, Arrival> At{{0, {{}, {Z3_CALL(mk_true)(C)}}}};
  std::vector<Stimulus> Run;
  for (size_t Size = 0;
       Layers.size() < Deepest && Size < MostUnrolled && Run.empty();
       Size += Layers.back().size()) {
    std::map<uint32_t, Arrival> Next;
    SmallVector<Z3_ast> Goals;
    Layers.emplace_back();
    for (const Rule &R : Rules) {
      auto Source = At.find(R.From);
      if (Source == At.end())
        continue;
      Copy &New = Layers.back().emplace_back(&R, Math.fresh(R.Condition),
                                             SmallVector<Z3_ast>());
      SmallVector<Z3_ast> Old = Places[R.From].Variables,
                          Now = Source->second.Variables,
                          Needs{R.Condition, Math.anyOf(Source->second.Ways)};
      for (auto [Own, Term] : R.Opened) {
        Old.push_back(Math.astOf(Term));
        Now.push_back(New.Opened.emplace_back(Math.fresh(Old.back())));
      }
      Arrival &Target = Next[R.To];
      for (auto [I, Result] : llvm::enumerate(R.Results)) {
        if (Target.Ways.empty())
          Target.Variables.push_back(Math.fresh(Result));
        Needs.push_back(Z3_CALL(mk_eq)(C, Target.Variables[I], Result));
      }
      Target.Ways.push_back(New.IsTaken);
      Z3_CALL(solver_assert)(
          C, Steps,
          Z3_CALL(mk_implies)(C, New.IsTaken,
                              Z3_CALL(substitute)(C, Math.allOf(Needs),
                                                  Old.size(), Old.data(),
                                                  Now.data())));
      if (llvm::is_contained(R.Items, Item))
        Goals.push_back(New.IsTaken);
    }
    At = std::move(Next);
    Z3_ast Wanted = Math.fresh(Z3_CALL(mk_true)(C));
    Z3_CALL(solver_assert)(C, Steps,
                           Z3_CALL(mk_implies)(C, Wanted, Math.anyOf(Goals)));
    Z3_lbool Found =
        Goals.empty() ? Z3_L_FALSE
                      : Z3_CALL(solver_check_assumptions)(C, Steps, 1, &Wanted);
    if (Found == Z3_L_UNDEF)
      break;
    if (Found == Z3_L_FALSE)
      continue;
    Z3_model Model = Z3_CALL(solver_get_model)(C, Steps);
    Z3_CALL(model_inc_ref)(C, Model);
    Datum First;
    for (uint32_t To = NoIndex;
         const std::vector<Copy> &Layer : llvm::reverse(Layers)) {
      const Copy &Taken = *llvm::find_if(Layer, [&](const Copy &K) {
        return (To == NoIndex ? llvm::is_contained(K.Of->Items, Item)
                              : K.Of->To == To) &&
               Math.valueOf(Model, K.IsTaken, Datum::BooleanTerm).number();
      });
      To = Taken.Of->From;
      Stimulus &What = Run.emplace_back(Taken.Of->What);
      for (auto [Open, Term] : llvm::zip(Taken.Of->Opened, Taken.Opened)) {
        Datum &Into = Open.first->Is == Name::Data    ? What.Data
                      : Open.first->Is == Name::Input ? What.Given
                                                      : First;
        Into = Into.with(Open.first->Key,
                         Math.valueOf(Model, Term, Open.second.kind()));
      }
    }
    for (auto [Key, Value] : First.members())
      Run.back().Given = Run.back().Given.with(Key, Value);
    Z3_CALL(model_dec_ref)(C, Model);
  }
  Z3_CALL(solver_dec_ref)(C, Steps);
  return {Run.rbegin(), Run.rend()};
}

MachineSolver::Answer ChartSolver::solve(uint32_t Item) {
  if (llvm::none_of(Rules, [&](const Rule &R) {
        return llvm::is_contained(R.Items, Item);
      }))
    return {IsWhole};
  return IsWhole && isImpossible(Item) ? Answer{true}
                                       : Answer{false, findRun(Item)};
}

std::unique_ptr<MachineSolver> chart::makeSolver(Hierarchy &Tree, Stepping How,
                                                 Diagnostics &Diags) {
  if (!z3::isAvailable())
    return nullptr;
  auto Solver = std::make_unique<ChartSolver>(
      Tree,
      Stepping{.Probes = How.Probes,
               .TriesAllEvents = How.TriesAllEvents,
               .Forgets = How.Forgets},
      Diags);
  return Solver->listRules() ? std::move(Solver) : nullptr;
}
