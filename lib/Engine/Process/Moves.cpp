// The operational rules of CSP, one function for each operator.

#include "Semantics.h"

using namespace wright;

auto ProcessCompiler::Semantics::moves(Node N) -> ArrayRef<Move> {
  NodeInfo &Info = Nodes[N];
  if (Info.Expanded || Failed)
    return Info.Moves;
  std::vector<Move> Out;
  switch (Terms[N][0]) {
  case Closure:
    closureMoves(N, Out);
    break;
  case Choice:
    choiceMoves(N, Out);
    break;
  case Sequence:
    sequenceMoves(N, Out);
    break;
  case Parallel:
    parallelMoves(N, Out);
    break;
  default:
    break;
  }
  if (spend(Out.size()) && !std::exchange(Info.Expanded, true))
    Info.Moves = std::move(Out);
  return Info.Moves;
}

void ProcessCompiler::Semantics::closureMoves(Node N, std::vector<Move> &Out) {
  auto [Id, Env] = open(N);
  const Term &T = Text.Terms[Id];
  switch (T.Kind) {
  case Term::Prefix:
    return prefixMoves(T, std::move(Env), Out);
  case Term::Internal:
    for (const Operand &O : operandsOf(T, Env))
      Out.push_back(
          {Tau, instantiate(O.Term, O.Env), {Text.Terms[O.Term].Where}});
    if (Out.empty() && !Failed) {
      Diags.error(T.Where, "this internal choice has nothing to choose from");
      fail();
    }
    return;
  // Of the operators, only those over an empty range are left as closures.
  case Term::Skip:
  case Term::Sequence:
  case Term::Parallel:
  case Term::Interleave:
    Out.push_back({Tick, make({Done}, {}, 0), {T.Where}});
    return;
  default:
    return;
  }
}

void ProcessCompiler::Semantics::choiceMoves(Node N, std::vector<Move> &Out) {
  std::vector<Node> Options(Terms[N].begin() + 1, Terms[N].end());
  for (Node &Option : Options) {
    Node Before = Option;
    for (Move M : moves(Before)) {
      if (M.Label == Tau && !Failed) { // It leaves the choice open.
        Option = M.Target;
        M.Target = choice(Options, Nodes[N].Where);
      }
      Out.push_back(M);
    }
    Option = Before;
  }
}

void ProcessCompiler::Semantics::sequenceMoves(Node N, std::vector<Move> &Out) {
  int64_t Pending = Terms[N][2];
  for (Move M : moves(Terms[N][1])) {
    if (M.Label == Tick)
      M = resume(Pending);
    else
      M.Target = sequence(M.Target, Pending);
    Out.push_back(M);
  }
}

/// The step past a `;`.
auto ProcessCompiler::Semantics::resume(int64_t Pending) -> Move {
  auto [Next, Env] = open(Terms[Pending][1]);
  return {Tau,
          sequence(instantiate(Next, Env), Terms[Pending][2]),
          {Text.Terms[Next].Where}};
}

/// The process that is running in \p N, and the Stack after it or -1.
auto ProcessCompiler::Semantics::headOf(Node N) const
    -> std::pair<Node, int64_t> {
  if (Terms[N][0] == Sequence)
    return {Terms[N][1], Terms[N][2]};
  return {N, -1};
}

void ProcessCompiler::Semantics::parallelMoves(Node N, std::vector<Move> &Out) {
  int64_t GroupIndex = Terms[N][1];
  const Group &Sharers = Groups[GroupIndex];
  constexpr uint32_t ManyStates = 1000;
  if (++Multiplied[GroupIndex] >= ManyStates)
    ProductSite = Nodes[N].Where;
  const std::vector<Node> Operands(Terms[N].begin() + 2, Terms[N].end());

  for (uint32_t Leader = 0; Leader < Operands.size(); ++Leader) {
    for (const Move &First : moves(Operands[Leader])) {
      auto Shared = Sharers.find(First.Label);
      ArrayRef<uint32_t> Parties = Leader;
      if (Shared != Sharers.end())
        Parties = Shared->second;
      if (Parties.front() != Leader)
        continue;

      // Every way for the other parties to join in.
      std::vector<std::pair<std::vector<Node>, ArcInfo>> Ways{
          {Operands, First.Info}};
      Ways[0].first[Leader] = First.Target;
      for (uint32_t Party : Parties.drop_front()) {
        for (const auto &[After, Info] : std::exchange(Ways, {})) {
          for (const Move &M : moves(Operands[Party])) {
            if (M.Label != First.Label || !spend(Operands.size()))
              continue;
            Ways.emplace_back(After, M.Info.Marked ? M.Info : Info);
            Ways.back().first[Party] = M.Target;
          }
        }
      }
      for (const auto &[After, Info] : Ways)
        Out.push_back({First.Label,
                       First.Label == Tick
                           ? First.Target
                           : join(Parallel, GroupIndex, After, Nodes[N].Where),
                       Info});
    }
  }
}
