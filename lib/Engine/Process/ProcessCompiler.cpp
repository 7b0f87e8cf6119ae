// Tables from run-time terms, and the errors of processes that have none.

#include "Semantics.h"

#include "Engine/Evaluate.h"

#include "llvm/ADT/DenseSet.h"

using namespace wright;

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
// Many mutants are infinite, and a fuzzer would spend its time on them.
static constexpr uint64_t MaxWork = 20'000;
#else
static constexpr uint64_t MaxWork = 60'000'000;
#endif

uint32_t ProcessCompiler::Shared::call(DefinitionId Process,
                                       ArrayRef<int64_t> Env) {
  Environment Words{Process.Index};
  llvm::append_range(Words, Env);
  return Calls.intern(Words);
}

std::string ProcessCompiler::Shared::describeCall(uint32_t Call) const {
  const Definition &D = Text.Definitions[DefinitionId(Calls[Call][0])];
  return withIndices(D.Name.Text, Calls[Call].drop_front(1 + D.Captured));
}

std::optional<int64_t>
ProcessCompiler::Shared::argument(const Expr &E, bool IsProcess,
                                  ArrayRef<int64_t> Env) {
  if (!IsProcess || E.Kind != Expr::Apply)
    return evaluate(E, Env, Diags);
  DefinitionId Process(E.Value);
  Environment Slots;
  for (auto [I, Operand] : llvm::enumerate(E.Operands)) {
    auto Value =
        argument(Operand, Text.Definitions[Process].TakesProcess[I], Env);
    if (!Value)
      return Value;
    Slots.push_back(*Value);
  }
  return call(Process, Slots);
}

ProcessCompiler::Semantics::Semantics(Shared &Context, uint32_t Root)
    : Context(Context), Text(Context.Text), Diags(Context.Diags), Root(Root) {
  Terms.intern(int64_t(Done));
  Nodes.emplace_back();
}

auto ProcessCompiler::Semantics::fail() -> Node {
  Failed = true;
  return 0;
}

bool ProcessCompiler::Semantics::spend(uint64_t Amount) {
  if (Context.Work.exhausted()) {
    fail();
  } else if (!Failed && !Context.Work.spend(Amount)) {
    Diags.error(
        Text.Definitions[DefinitionId(Context.Calls[Root][0])].Name.Where,
        "the processes expand past the limit of {} steps, here in '{}'",
        MaxWork, Context.describeCall(Root));
    fail();
  }
  return !Failed;
}

auto ProcessCompiler::Semantics::failInfinite(Loc Culprit, StringRef Why)
    -> Node {
  const Identifier &Name =
      Text.Definitions[DefinitionId(Context.Calls[Root][0])].Name;
  if (!Failed)
    Diags.error(Name.Where, "'{}' has no finite state space", Name.Text)
        .note(Culprit, "{}", Why);
  return fail();
}

auto ProcessCompiler::Semantics::failUnguarded(StringRef Name, Loc Where,
                                               Loc Defined) -> Node {
  if (!Failed)
    Diags
        .error(Where,
               "unguarded recursion: '{}' is reached again before any event",
               Name)
        .note(Defined, "'{}' is defined here", Name);
  return fail();
}

/// In breadth-first order.
auto ProcessCompiler::Semantics::reachable(Node From) -> std::vector<Node> {
  std::vector<Node> Order{From};
  llvm::DenseSet<Node> Seen{From};
  for (size_t I = 0; I < Order.size() && spend(); ++I) {
    for (const Move &M : moves(Order[I]))
      if (Seen.insert(M.Target).second)
        Order.push_back(M.Target);
    if (Order.size() <= MaxStates)
      continue;
    const Identifier &Name =
        Text.Definitions[DefinitionId(Context.Calls[Root][0])].Name;
    Diagnostic &D = Diags.error(Name.Where,
                                "'{}' has no finite state space, or one past "
                                "the limit of {} states",
                                Name.Text, MaxStates);
    if (std::string Call = Context.describeCall(LastCall); Call.back() == ']')
      D.note(LastCallSite, "this call got as far as {}; bound it with 'when'",
             Call);
    else
      D.note(Nodes[Order.back()].Where, "new states keep arising here");
    fail();
  }
  return Order;
}

/// Internal choice and `;` let a name recur through Tau arcs alone.
void ProcessCompiler::Semantics::checkGuarded(const Automaton &Table) {
  std::vector<Digraph::Edge> Silent;
  for (StateId S = 0; S < Table.numStates(); ++S)
    for (const Arc &A : Table.arcs(S))
      if (A.Label == Tau)
        Silent.emplace_back(S, A.Target);
  if (Silent.empty())
    return;
  Components Loops = findComponents({Table.numStates(), Silent});
  for (StateId S = 0; S < Table.numStates(); ++S) {
    for (const Arc &A : Table.arcs(S)) {
      if (A.Label != Tau || A.Target > S || Loops.Of[S] != Loops.Of[A.Target])
        continue;
      const StateInfo &Again = Table.StateInfos[A.Target];
      failUnguarded(Again.Name.empty() ? Context.describeCall(Root)
                                       : Again.Name,
                    Table.info(Table.indexOf(A)).Where, Again.Where);
      return;
    }
  }
}

std::shared_ptr<const Automaton> ProcessCompiler::Semantics::makeTable() {
  const Definition &D = Text.Definitions[DefinitionId(Context.Calls[Root][0])];
  std::vector<Node> States = reachable(unfold(Root, D.Name.Where));
  if (Failed)
    return nullptr;
  std::vector<StateId> NumberOf(Nodes.size());
  for (auto [S, N] : llvm::enumerate(States))
    NumberOf[N] = S;

  auto Table = std::make_shared<Automaton>();
  llvm::DenseSet<std::pair<LabelId, Node>> Seen;
  for (Node N : States) {
    Seen.clear();
    for (const Move &M : Nodes[N].Moves) {
      // Each § keeps its own arc, though all lead to the same state.
      if (M.Label != Tick && !Seen.insert({M.Label, M.Target}).second)
        continue;
      Table->Arcs.push_back(
          {Table->Labels.intern(Labels[M.Label]), NumberOf[M.Target]});
      Table->ArcInfos.push_back(M.Info);
    }
    Table->endState();
    uint32_t Call = Nodes[N].Call;
    Table->StateInfos.push_back(
        {Call == NoIndex ? "" : Context.describeCall(Call), Nodes[N].Where});
  }
  checkGuarded(*Table);
  return Failed ? nullptr : Table;
}

ProcessCompiler::ProcessCompiler(const Processes &Text, Diagnostics &Diags)
    : Context(new Shared{Text, Diags, Budget(MaxWork, "steps", "")}) {}

ProcessCompiler::~ProcessCompiler() = default;

std::shared_ptr<const Automaton>
ProcessCompiler::compile(DefinitionId Process, ArrayRef<int64_t> Env) {
  uint32_t Call = Context->call(Process, Env);
  auto [Entry, IsNew] = Context->Tables.try_emplace(Call);
  if (IsNew)
    Entry->second = Semantics(*Context, Call).makeTable();
  return Entry->second;
}

std::optional<int64_t>
ProcessCompiler::evaluateArgument(const Expr &Argument, bool IsProcess,
                                  ArrayRef<int64_t> Env) {
  return Context->argument(Argument, IsProcess, Env);
}

std::string ProcessCompiler::describeProcess(int64_t Value) const {
  return Context->describeCall(Value);
}
