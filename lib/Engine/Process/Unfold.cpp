// From the text of a process to run-time terms: calls, guards and quantifiers.

#include "Semantics.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/ScopeExit.h"

using namespace wright;

/// How deep operators may nest in a state, counting those of unfolded names.
static constexpr uint32_t MaxNesting = 1000;
/// How many `;` may be waiting at once, beyond those written in a row.
static constexpr uint32_t MaxPending = 200'000;

auto ProcessCompiler::Semantics::make(ArrayRef<int64_t> Words, Loc Where,
                                      uint32_t Depth) -> Node {
  // Terms fill the memory before their few words would use up the steps.
  constexpr size_t MaxTerms = 6'000'000;
  if (!spend(Nodes.size() < MaxTerms ? Words.size()
                                     : Context.Work.remaining() + 1))
    return fail();
  Node N = Terms.intern(Words);
  if (N == Nodes.size())
    Nodes.push_back({Where, Depth});
  return N;
}

auto ProcessCompiler::Semantics::closure(TermId Id, ArrayRef<int64_t> Env)
    -> Node {
  const Term &T = Text.Terms[Id];
  Environment Words{Closure, Id.Index};
  for (uint64_t Uses = T.Uses; Uses; Uses &= Uses - 1)
    Words.push_back(Env[llvm::countr_zero(Uses)]);
  return make(Words, T.Where, 0);
}

auto ProcessCompiler::Semantics::open(Node Closure) const -> Operand {
  ArrayRef<int64_t> Words = Terms[Closure];
  Operand Opened{TermId(Words[1]), {}};
  uint64_t Uses = Text.Terms[Opened.Term].Uses;
  Opened.Env.resize(llvm::bit_width(Uses));
  for (size_t Next = 2; Uses; Uses &= Uses - 1)
    Opened.Env[llvm::countr_zero(Uses)] = Words[Next++];
  return Opened;
}

auto ProcessCompiler::Semantics::join(Shape Kind, ArrayRef<int64_t> Header,
                                      ArrayRef<Node> Operands, Loc Where)
    -> Node {
  Environment Words{Kind};
  llvm::append_range(Words, Header);
  uint32_t Depth = 0;
  for (Node N : Operands) {
    Words.push_back(N);
    Depth = std::max(Depth, Nodes[N].Depth + 1);
  }
  if (Depth > MaxNesting)
    return failInfinite(Where, "its operators nest ever deeper here",
                        counted(MaxNesting, "nested operator"));
  return make(Words, Where, Depth);
}

auto ProcessCompiler::Semantics::choice(ArrayRef<Node> Options, Loc Where)
    -> Node {
  std::vector<Node> Flat;
  llvm::SmallDenseSet<Node, 8> Seen;
  for (Node Option : Options) {
    ArrayRef<int64_t> Words = Terms[Option];
    int64_t Itself = Option;
    for (int64_t N : Words[0] == Choice ? Words.drop_front() : Itself)
      if (Seen.insert(N).second)
        Flat.push_back(N);
  }
  return Flat.size() == 1 ? Flat.front() : join(Choice, {}, Flat, Where);
}

auto ProcessCompiler::Semantics::push(Node Next, int64_t Rest) -> Node {
  uint32_t Length = Rest < 0 ? 1 : Nodes[Rest].Depth + 1;
  if (Length > MaxPending + Text.Terms.size())
    return failInfinite(
        Nodes[Next].Where,
        "each round of the recursion before ';' leaves one "
        "more copy of this to run afterwards",
        fmt::format("{} processes that wait after ';'", MaxPending));
  return make({Stack, Next, Rest}, Nodes[Next].Where, Length);
}

auto ProcessCompiler::Semantics::sequence(Node Running, int64_t Rest) -> Node {
  if (Rest < 0 || Failed)
    return Running;
  // (P ; Q) ; R is P ; (Q ; R), which keeps terms flat.
  if (ArrayRef<int64_t> Inner = Terms[Running]; Inner[0] == Sequence) {
    SmallVector<Node> Pending;
    for (int64_t S = Inner[2]; S >= 0; S = Terms[S][2])
      Pending.push_back(Terms[S][1]);
    for (Node Next : llvm::reverse(Pending))
      Rest = push(Next, Rest);
    Running = Inner[1];
  }
  return make({Sequence, Running, Rest}, Nodes[Running].Where,
              Nodes[Running].Depth + 1);
}

/// The operands of an operator, its quantifier expanded. A choice leaves out
/// those whose guard is false.
auto ProcessCompiler::Semantics::operandsOf(const Term &T,
                                            const Environment &Env)
    -> std::vector<Operand> {
  std::vector<Operand> All;
  auto Add = [&](TermId Id, const Environment &In) {
    while (Text.Terms[Id].Kind == Term::Guard &&
           (T.Kind == Term::External || T.Kind == Term::Internal)) {
      std::optional<int64_t> Holds = Calc.number(Text.Terms[Id].Detail, In);
      Failed |= !Holds;
      if (!Holds || !*Holds)
        return;
      Id = Text.Terms[Id].Operands[0];
    }
    All.push_back({Id, In});
  };
  if (T.Slot == NoIndex) {
    for (TermId Id : T.Operands)
      Add(Id, Env);
  } else if (auto Values = Calc.domain(T.Detail, Env)) {
    Environment Inner = Env;
    Inner.resize(T.Slot + 1);
    // Nested ranges that are too large are refused before any term is made.
    uint64_t Copies = Values->size();
    for (const Term *Next = &Text.Terms[T.Operands[0]];
         Copies && Next->Kind == T.Kind && Next->Slot != NoIndex &&
         (Next->Uses >> T.Slot & 1) && isFixedBy(Next->Detail, T.Slot);
         Next = &Text.Terms[Next->Operands[0]]) {
      auto More = Calc.domain(Next->Detail, Inner);
      Copies *= More ? More->size() : 0;
      if (Copies > Context.Work.remaining() && !spend(Copies))
        return All;
      if (!(Text.Terms[Next->Operands[0]].Uses >> Next->Slot & 1))
        break;
    }
    for (int64_t Value : *Values) {
      Inner[T.Slot] = Value;
      if (spend())
        Add(T.Operands[0], Inner);
    }
  } else {
    fail();
  }
  return All;
}

std::optional<uint32_t>
ProcessCompiler::Semantics::resolveCall(const Term &T, const Environment &Env) {
  if (!T.Callee)
    return Env[T.Slot];
  const Definition &Callee = Text.Definitions[T.Callee];
  Environment Slots(Env.begin(), Env.begin() + Callee.Captured);
  for (auto [I, Argument] : llvm::enumerate(T.Path[0].Indices)) {
    auto Value = Context.argument(Argument, Callee.TakesProcess[I], Env);
    if (!Value)
      return std::nullopt;
    Slots.push_back(*Value);
  }
  return Context.call(T.Callee, Slots);
}

auto ProcessCompiler::Semantics::chooseCase(uint32_t Call, Loc From)
    -> std::optional<Operand> {
  ArrayRef<int64_t> Words = Context.Calls[Call];
  const Definition &D = Text.Definitions[DefinitionId(Words[0])];
  ArrayRef<int64_t> Slots = Words.drop_front();
  for (const Bound &B : D.Bounds)
    if (!Calc.checkBound(B, Slots, From))
      return std::nullopt;
  for (const Definition::Case &C : D.Cases) {
    bool Applies = true;
    auto Test = [&](const Expr &E, auto Accepts) {
      std::optional<int64_t> Value = Calc.evaluate(E, Slots);
      Failed |= !Value;
      Applies = Value && Accepts(*Value);
    };
    for (size_t I = 0; Applies && I < C.Patterns.size(); ++I)
      Test(C.Patterns[I],
           [&](int64_t V) { return V == Slots[D.Captured + I]; });
    if (Applies && C.Condition)
      Test(*C.Condition, [](int64_t V) { return V != 0; });
    if (!spend())
      return std::nullopt;
    if (Applies)
      return Operand{C.Body, Environment(Slots)};
  }
  Diags
      .error(From, "no definition of '{}' applies to {}", D.Name.Text,
             Context.describeCall(Call))
      .note(D.Name.Where, "'{}' is defined here", D.Name.Text);
  return std::nullopt;
}

auto ProcessCompiler::Semantics::unfold(uint32_t Call, Loc From) -> Node {
  // A chain of names that stand for names costs no stack.
  SmallVector<uint32_t> Chain;
  Node Result = 0;
  while (true) {
    const Identifier &Name =
        Text.Definitions[DefinitionId(Context.Calls[Call][0])].Name;
    auto [Known, IsNew] = Unfolded.try_emplace(Call, NoIndex);
    if (!IsNew && Known->second == NoIndex)
      return failUnguarded(Name.Text, From, Name.Where);
    if (!IsNew) {
      Result = Known->second;
      break;
    }
    Chain.push_back(Call);
    LastCall = Call;
    LastCallSite = From;
    if (Chain.size() > MaxStates)
      return failUnguarded(Name.Text, From, Name.Where);
    std::optional<Operand> Body = chooseCase(Call, From);
    if (!Body)
      return fail();
    const Term &T = Text.Terms[Body->Term];
    if (T.Kind != Term::Call) {
      Result = instantiate(Body->Term, Body->Env);
      break;
    }
    std::optional<uint32_t> Next = resolveCall(T, Body->Env);
    if (!Next)
      return fail();
    Call = *Next;
    From = T.Where;
  }
  for (uint32_t Link : Chain)
    Unfolded[Link] = Result;
  if (!Chain.empty() && Nodes[Result].Call == NoIndex)
    Nodes[Result].Call = Chain.back();
  return Result;
}

auto ProcessCompiler::Semantics::instantiateParallel(TermId Id,
                                                     const Environment &Env)
    -> Node {
  const Term &T = Text.Terms[Id];
  Node Key = closure(Id, Env);
  if (auto [Known, IsNew] = Composed.try_emplace(Key, NoIndex); !IsNew)
    return Known->second != NoIndex
               ? Known->second
               : failInfinite(T.Where, "this parallel composition starts "
                                       "another copy of itself");
  std::vector<Node> Operands;
  Group Sharers;
  for (const Operand &O : operandsOf(T, Env)) {
    uint32_t Index = Operands.size();
    Operands.push_back(instantiate(O.Term, O.Env));
    // An operand's alphabet is the events that it can reach on its own.
    for (Node N : reachable(Operands.back(), T.Kind == Term::Parallel)) {
      for (const Move &M :
           T.Kind == Term::Parallel ? moves(N) : ArrayRef<Move>()) {
        if (M.Label < FirstEvent)
          continue;
        auto &Who = Sharers[M.Label];
        if (Who.empty() || Who.back() != Index)
          Who.push_back(Index);
      }
    }
  }
  for (uint32_t I = 0; I < Operands.size(); ++I)
    Sharers[Tick].push_back(I);
  Groups.push_back(std::move(Sharers));
  Node Result = Operands.empty() ? Key
                                 : join(Parallel, int64_t(Groups.size() - 1),
                                        Operands, T.Where);
  Composed[Key] = Result;
  return Result;
}

auto ProcessCompiler::Semantics::instantiate(TermId Id, const Environment &Env)
    -> Node {
  const Term &T = Text.Terms[Id];
  auto Leave = llvm::make_scope_exit([&] { --Nesting; });
  if (++Nesting > 2 * MaxNesting)
    return failInfinite(T.Where,
                        "names unfold here without end, or more than "
                        "1000 deep, with no event between them",
                        counted(MaxNesting, "nested name"));
  if (Failed)
    return fail();

  switch (T.Kind) {
  case Term::Call: {
    std::optional<uint32_t> Call = resolveCall(T, Env);
    return Call ? unfold(*Call, T.Where) : fail();
  }
  case Term::Guard: {
    std::optional<int64_t> Holds = Calc.number(T.Detail, Env);
    if (!Holds)
      return fail();
    return *Holds ? instantiate(T.Operands[0], Env) : closure(Id, Env);
  }
  case Term::Conditional: {
    std::optional<int64_t> Holds = Calc.number(T.Detail, Env);
    return Holds ? instantiate(T.Operands[!*Holds], Env) : fail();
  }
  case Term::External: {
    std::vector<Node> Options;
    for (const Operand &O : operandsOf(T, Env))
      Options.push_back(instantiate(O.Term, O.Env));
    return Options.empty() ? closure(Id, Env) : choice(Options, T.Where);
  }
  case Term::Sequence: {
    std::vector<Operand> Steps = operandsOf(T, Env);
    if (Steps.empty())
      return closure(Id, Env);
    int64_t Rest = -1;
    for (const Operand &O : llvm::reverse(ArrayRef(Steps).drop_front()))
      Rest = push(closure(O.Term, O.Env), Rest);
    return sequence(instantiate(Steps[0].Term, Steps[0].Env), Rest);
  }
  case Term::Parallel:
  case Term::Interleave:
    return instantiateParallel(Id, Env);
  default:
    return closure(Id, Env);
  }
}
