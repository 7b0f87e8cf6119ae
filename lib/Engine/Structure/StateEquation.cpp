// The counts are real numbers, which allows more than whole ones would and is
// far quicker to solve.

#include "StateEquation.h"

#include "Invariants.h"

#include "llvm/ADT/ScopeExit.h"

using namespace wright;

/// The most unknowns that the solver is given.
static constexpr size_t MaxUnknowns = 20'000;

std::unique_ptr<StateEquation> StateEquation::of(const Network &Net) {
  constexpr unsigned Effort = 20'000'000;
  size_t Size = Net.Syncs.size();
  for (const Network::Part &P : Net.Parts)
    Size += P.Table->numArcs();
  if (Size > MaxUnknowns || !z3::isAvailable())
    return nullptr;
  std::unique_ptr<StateEquation> Made(new StateEquation(Net, Effort));
  Made->addCounts();
  return Made;
}

std::unique_ptr<StateEquation> StateEquation::of(const Network &Net,
                                                 const PartStates &Within,
                                                 Standstills::Effort How) {
  const unsigned Effort = How == Standstills::Brief ? 6'000'000 : 60'000'000;
  size_t Size = 0;
  for (const llvm::BitVector &States : Within)
    Size += States.count();
  if (Size > MaxUnknowns || !z3::isAvailable())
    return nullptr;
  std::unique_ptr<StateEquation> Made(new StateEquation(Net, Effort));
  Made->addInvariants(Within);
  return Made;
}

StateEquation::StateEquation(const Network &Net, unsigned Effort)
    : Flat(Net), Context(Effort), Solver(Z3_CALL(mk_simple_solver)(Context)) {
  Z3_CALL(solver_inc_ref)(Context, Solver);
  Z3_params Settings = Z3_CALL(mk_params)(Context);
  Z3_CALL(params_inc_ref)(Context, Settings);
  auto Set = [&](const char *Name, unsigned Value) {
    Z3_CALL(params_set_uint)(Context, Settings,
                             Z3_CALL(mk_string_symbol)(Context, Name), Value);
  };
  Set("relevancy", 0);
  Z3_CALL(solver_set_params)(Context, Solver, Settings);
  Z3_CALL(params_dec_ref)(Context, Settings);
}

Z3_ast StateEquation::number(int64_t Value) const {
  return Z3_CALL(mk_int64)(Context, Value, Z3_CALL(mk_real_sort)(Context));
}

Z3_ast StateEquation::newCount() const {
  Z3_ast Made =
      Z3_CALL(mk_fresh_const)(Context, "n", Z3_CALL(mk_real_sort)(Context));
  require(Z3_CALL(mk_ge)(Context, Made, number(0)));
  return Made;
}

Z3_ast StateEquation::newState() {
  Z3_ast Made = newCount();
  At.push_back(Z3_CALL(mk_ge)(Context, Made, number(1)));
  require(anyOf({At.back(), Z3_CALL(mk_le)(Context, Made, number(0))}));
  return Made;
}

void StateEquation::requireEqual(SmallVector<Z3_ast, 4> Left,
                                 SmallVector<Z3_ast, 4> Right) const {
  Left.push_back(number(0));
  Right.push_back(number(0));
  require(Z3_CALL(mk_eq)(Context,
                         Z3_CALL(mk_add)(Context, Left.size(), Left.data()),
                         Z3_CALL(mk_add)(Context, Right.size(), Right.data())));
}

void StateEquation::addInvariants(const PartStates &Within) {
  constexpr uint64_t EliminationWork = 1 << 25;
  std::vector<Z3_ast> Stands;
  for (const llvm::BitVector &States : Within) {
    SmallVector<Z3_ast, 4> Own;
    for (StateId S = 0; S < States.size(); ++S) {
      if (!States[S])
        At.push_back(anyOf({}));
      Stands.push_back(States[S] ? Own.emplace_back(newState()) : nullptr);
    }
    requireEqual(Own, {number(1)});
    require(anyOf(ArrayRef(At).take_back(States.size())));
  }
  Budget Work(EliminationWork, "", "");
  for (const Invariant &Found : findInvariants(Flat, Within, Work)) {
    SmallVector<Z3_ast, 4> Terms;
    for (auto [State, Weight] : Found.Weights) {
      const Z3_ast Factors[] = {number(Weight), Stands[State]};
      Terms.push_back(Z3_CALL(mk_mul)(Context, 2, Factors));
    }
    if (Found.IsBound)
      Terms.push_back(newCount());
    requireEqual(Terms, {number(Found.Total)});
  }
}

void StateEquation::addCounts() {
  const Network &Net = Flat.Net;
  using Sum = SmallVector<Z3_ast, 4>;
  std::vector<Sum> Came(Flat.FirstState.back()), Went(Came.size()),
      ByArcs(Flat.FirstLabel.back()), BySyncs(ByArcs.size());
  for (uint32_t Arc = 0; Arc < Flat.Source.size(); ++Arc) {
    if (Flat.own(Arc).Label == Tick)
      continue;
    Z3_ast Taken = newCount();
    Went[Flat.Source[Arc]].push_back(Taken);
    Came[Flat.Target[Arc]].push_back(Taken);
    if (Flat.own(Arc).Label != Tau)
      ByArcs[Flat.Label[Arc]].push_back(Taken);
  }
  for (const Network::Sync &S : Net.Syncs)
    for (Z3_ast Taken = newCount(); Network::Party P : S.Parties)
      BySyncs[Flat.labelOf(P)].push_back(Taken);
  for (auto [Arcs, Syncs] : llvm::zip(ByArcs, BySyncs))
    if (!Arcs.empty() || !Syncs.empty())
      requireEqual(Arcs, Syncs);
  for (auto [Part, P] : llvm::enumerate(Net.Parts))
    Came[Flat.FirstState[Part] + P.Table->Initial].push_back(number(1));
  for (auto [In, Out] : llvm::zip(Came, Went)) {
    Out.push_back(newState());
    requireEqual(In, Out);
  }
}

StateEquation::~StateEquation() { Z3_CALL(solver_dec_ref)(Context, Solver); }

Z3_ast StateEquation::anyOf(ArrayRef<Z3_ast> Terms) const {
  return Terms.empty() ? Z3_CALL(mk_false)(Context)
                       : Z3_CALL(mk_or)(Context, Terms.size(), Terms.data());
}

Z3_ast StateEquation::refuses(Network::Party P) const {
  SmallVector<Z3_ast> Offering;
  for (uint32_t Arc : Flat.ArcsOf[Flat.labelOf(P)])
    Offering.push_back(At[Flat.Source[Arc]]);
  return Z3_CALL(mk_not)(Context, anyOf(Offering));
}

Z3_ast StateEquation::isRefused(uint32_t Sync) const {
  SmallVector<Z3_ast> Refusals;
  for (Network::Party P : Flat.parties(Sync))
    Refusals.push_back(refuses(P));
  return anyOf(Refusals);
}

void StateEquation::require(Z3_ast Term) const {
  Z3_CALL(solver_assert)(Context, Solver, Term);
}

/// The first part's state leaves the second only some.
void StateEquation::require(const View &Pair, const PartStates &Within) const {
  const uint32_t First = Pair.Parts[0], Second = Pair.Parts[1];
  std::vector<SmallVector<Z3_ast, 4>> Beside(Within[First].size());
  for (uint32_t Node = 0; Node < Pair.Graph->size(); ++Node)
    if (StateId S = Pair.Graph->at(Node, 1); Within[Second][S])
      Beside[Pair.Graph->at(Node, 0)].push_back(at(Second, S));
  for (StateId S : Within[First].set_bits())
    if (Beside[S].size() < Within[Second].count())
      require(Z3_CALL(mk_implies)(Context, at(First, S), anyOf(Beside[S])));
}

std::optional<bool> StateEquation::solve() const {
  Z3_lbool Answer = Z3_CALL(solver_check)(Context, Solver);
  return Answer == Z3_L_UNDEF ? std::nullopt
                              : std::optional(Answer == Z3_L_TRUE);
}

std::optional<bool> StateEquation::mayWait(uint32_t Part, StateId S,
                                           ArrayRef<Choice> Others) {
  Z3_CALL(solver_push)(Context, Solver);
  auto Pop =
      llvm::make_scope_exit([&] { Z3_CALL(solver_pop)(Context, Solver, 1); });
  require(at(Part, S));
  for (const Choice &Other : Others) {
    SmallVector<Z3_ast> Places;
    for (StateId Theirs : Other.States)
      Places.push_back(at(Other.Part, Theirs));
    require(anyOf(Places));
  }
  for (Arc A : Flat.Net.Parts[Part].Table->arcs(S))
    for (uint32_t Sync : Flat.SyncsOf[Flat.labelOf({Part, A.Label})])
      require(isRefused(Sync));
  return solve();
}

std::optional<bool> StateEquation::mayDeadlock(
    const llvm::BitVector &Resting, const PartStates &Within,
    ArrayRef<const View *> Pairs, const llvm::BitVector &Spared,
    std::vector<StateId> &Candidate) {
  Z3_CALL(solver_push)(Context, Solver);
  auto Pop =
      llvm::make_scope_exit([&] { Z3_CALL(solver_pop)(Context, Solver, 1); });
  for (auto [Part, Allowed] : llvm::enumerate(Within))
    for (StateId S = 0; S < Allowed.size(); ++S)
      if (!Allowed[S])
        require(Z3_CALL(mk_not)(Context, at(Part, S)));
  for (uint32_t Sync = 0; Sync < Flat.tick(); ++Sync)
    if (!Spared[Sync] &&
        llvm::any_of(Flat.parties(Sync),
                     [&](Network::Party P) { return Resting[P.Part]; }))
      require(isRefused(Sync));
  SmallVector<Z3_ast> Unfinished;
  for (uint32_t Part : Resting.set_bits())
    Unfinished.push_back(refuses({Part, Tick}));
  require(anyOf(Unfinished));
  for (const View *Pair : Pairs)
    require(*Pair, Within);
  if (std::optional<bool> Answer = solve(); Answer != true)
    return Answer;

  Z3_model Model = Z3_CALL(solver_get_model)(Context, Solver);
  Z3_CALL(model_inc_ref)(Context, Model);
  Candidate.assign(Within.size(), 0);
  for (auto [Part, Allowed] : llvm::enumerate(Within))
    for (StateId S : Allowed.set_bits())
      if (Z3_ast Value;
          Z3_CALL(model_eval)(Context, Model, at(Part, S), true, &Value) &&
          Z3_CALL(get_bool_value)(Context, Value) == Z3_L_TRUE)
        Candidate[Part] = S;
  Z3_CALL(model_dec_ref)(Context, Model);
  return true;
}
