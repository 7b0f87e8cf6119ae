// Tables from run-time terms, and the errors of processes that have none.

#include "Semantics.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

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
  return Calc.Values.withIndices(D.Name.Text,
                                 Calls[Call].drop_front(1 + D.Captured));
}

std::optional<int64_t>
ProcessCompiler::Shared::argument(const Expr &E, bool IsProcess,
                                  ArrayRef<int64_t> Env) {
  if (!IsProcess || E.Kind != Expr::Apply)
    return Calc.evaluate(E, Env);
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
    : Context(Context), Text(Context.Text), Calc(Context.Calc),
      Diags(Context.Diags), Root(Root) {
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
    noteProduct(Diags.error(
        rootName().Where,
        "the processes expand past the limit of {} steps, here in '{}'",
        MaxWork, Context.describeCall(Root)));
    fail();
  }
  return !Failed;
}

auto ProcessCompiler::Semantics::failInfinite(Loc Culprit, StringRef Why,
                                              StringRef Limit) -> Node {
  Identifier Name = rootName();
  if (!Failed)
    Diags
        .error(Name.Where, "'{}' has no finite state space{}{}", Name.Text,
               Limit.empty() ? "" : ", or one past the limit of ", Limit)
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

Identifier ProcessCompiler::Semantics::rootName() const {
  return Text.Definitions[DefinitionId(Context.Calls[Root][0])].Name;
}

void ProcessCompiler::Semantics::noteProduct(Diagnostic &D) const {
  if (ProductSite)
    D.note(ProductSite, "this parallel composition is multiplied out, since it "
                        "stands in a port or role, "
                        "inside an operand of '||', or in a choice while it "
                        "can still take internal steps; "
                        "give each branch a port of its own, use '|||' around "
                        "it, or put an event before it");
}

void ProcessCompiler::Semantics::failTooLarge(Node Last) {
  Diagnostic &D = Diags.error(
      rootName().Where,
      "'{}' has no finite state space, or one past the limit of {} states",
      rootName().Text, MaxStates);
  if (std::string Call = Context.describeCall(LastCall);
      Call.back() == ']' && !ProductSite)
    D.note(LastCallSite, "this call got as far as {}; bound it with 'when'",
           Call);
  else if (!ProductSite)
    D.note(Nodes[Last].Where, "new states keep arising here");
  noteProduct(D);
  fail();
}

/// In breadth-first order. Without \p Multiply, a parallel composition leads to
/// its operands and to what follows it.
auto ProcessCompiler::Semantics::reachable(Node From, bool Multiply)
    -> std::vector<Node> {
  llvm::SetVector<Node, std::vector<Node>> Order;
  Order.insert(From);
  for (size_t I = 0; I < Order.size() && spend(); ++I) {
    if (auto [Head, Rest] = headOf(Order[I]);
        !Multiply && Terms[Head][0] == Parallel) {
      for (int64_t Operand : Terms[Head].drop_front(2))
        Order.insert(Operand);
      if (Rest >= 0)
        Order.insert(resume(Rest).Target);
    } else {
      for (const Move &M : moves(Order[I]))
        Order.insert(M.Target);
    }
    if (Order.size() > MaxStates)
      failTooLarge(Order.back());
  }
  return Order.takeVector();
}

ProcessCompiler::ProcessCompiler(const Processes &Text, Calculator &Calc,
                                 Diagnostics &Diags)
    : Context(new Shared{Text, Calc, Diags, Budget(MaxWork, "steps", "")}) {}

ProcessCompiler::~ProcessCompiler() = default;

std::shared_ptr<const Automaton>
ProcessCompiler::compile(DefinitionId Process, ArrayRef<int64_t> Env) {
  uint32_t Call = Context->call(Process, Env);
  auto [Entry, IsNew] = Context->Tables.try_emplace(Call);
  if (IsNew)
    if (auto Whole = Semantics(*Context, Call).makeNetwork(false))
      Entry->second = Whole->Parts.front().Table;
  return Entry->second;
}

std::shared_ptr<const Network>
ProcessCompiler::compileInParts(DefinitionId Process, ArrayRef<int64_t> Env) {
  uint32_t Call = Context->call(Process, Env);
  auto [Entry, IsNew] = Context->Networks.try_emplace(Call);
  if (IsNew)
    if (auto Parts = Semantics(*Context, Call).makeNetwork(true))
      Entry->second = std::make_shared<Network>(std::move(*Parts));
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
