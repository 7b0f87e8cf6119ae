// The transitions of CSP terms, for one table.

#ifndef WRIGHT_LIB_ENGINE_PROCESS_SEMANTICS_H
#define WRIGHT_LIB_ENGINE_PROCESS_SEMANTICS_H

#include "Engine/ProcessCompiler.h"
#include "wright/Support/Diagnostics.h"
#include "wright/Support/Numbering.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace wright {

struct ProcessCompiler::Shared {
  const Processes &Text;
  Calculator &Calc;
  Diagnostics &Diags;
  /// Over all tables, so that many large ones are refused too.
  Budget Work;
  /// A definition and its slots. The number of one is a process as a value.
  TupleTable<int64_t> Calls = {};
  llvm::DenseMap<uint32_t, std::shared_ptr<const Automaton>> Tables{};
  llvm::DenseMap<uint32_t, std::shared_ptr<const Network>> Networks{};

  std::string describeCall(uint32_t Call) const;
  std::optional<int64_t> argument(const Expr &E, bool IsProcess,
                                  ArrayRef<int64_t> Env);
  uint32_t call(DefinitionId Process, ArrayRef<int64_t> Env);
};

/// Run-time terms are hash-consed, so equal terms are one state. After the
/// first error everything is STOP, and the table is dropped.
class ProcessCompiler::Semantics {
public:
  Semantics(Shared &Context, uint32_t Root);

  /// Without \p Split it has one part, and no Syncs. Nothing after an error.
  std::optional<Network> makeNetwork(bool Split);

private:
  class Splitter;
  using Node = uint32_t;
  /// The first word of a run-time term, and what follows it.
  enum Shape : uint8_t {
    Done,     ///< After success.
    Closure,  ///< A term of the text, and the values that it uses.
    Choice,   ///< The options of an external choice.
    Sequence, ///< The running process, and a Stack.
    Stack,    ///< A Closure to run next, and the rest of the Stack or -1.
    Parallel, ///< An index into Groups, and the operands.
    Waiting,  ///< An index into Groups whose operands are parts, and a Stack.
    Idle      ///< A branch that is not running.
  };
  struct Move {
    LabelId Label;
    Node Target;
    ArcInfo Info;
  };
  struct NodeInfo {
    Loc Where;
    /// How deep its operators nest, or a Stack's length.
    uint32_t Depth = 0;
    /// The first call that unfolded to it.
    uint32_t Call = NoIndex;
    bool Expanded = false;
    std::vector<Move> Moves = {};
  };
  /// For each label, the operands of a parallel composition that share it.
  using Group = llvm::DenseMap<LabelId, SmallVector<uint32_t, 2>>;
  struct Operand {
    TermId Term;
    Environment Env;
  };

  // Unfolding.
  Node instantiate(TermId Id, const Environment &Env);
  Node unfold(uint32_t Call, Loc From);
  std::optional<uint32_t> resolveCall(const Term &T, const Environment &Env);
  std::optional<Operand> chooseCase(uint32_t Call, Loc From);
  std::vector<Operand> operandsOf(const Term &T, const Environment &Env);
  Node instantiateParallel(TermId Id, const Environment &Env);
  Node closure(TermId Id, ArrayRef<int64_t> Env);
  Operand open(Node Closure) const;

  // Building terms.
  Node make(ArrayRef<int64_t> Words, Loc Where, uint32_t Depth);
  Node join(Shape Kind, ArrayRef<int64_t> Header, ArrayRef<Node> Operands,
            Loc Where);
  Node choice(ArrayRef<Node> Options, Loc Where);
  Node push(Node Next, int64_t Rest);
  Node sequence(Node Running, int64_t Rest);

  // Stepping.
  ArrayRef<Move> moves(Node N);
  void closureMoves(Node N, std::vector<Move> &Out);
  void prefixMoves(const Term &T, Environment Env, std::vector<Move> &Out);
  void choiceMoves(Node N, std::vector<Move> &Out);
  void sequenceMoves(Node N, std::vector<Move> &Out);
  void parallelMoves(Node N, std::vector<Move> &Out);
  std::pair<Node, int64_t> headOf(Node N) const;
  Move resume(int64_t Pending);
  std::vector<Node> reachable(Node From, bool Multiply);

  // Errors.
  Node fail();
  bool spend(uint64_t Amount = 1);
  void failTooLarge(Node Last);
  void noteProduct(Diagnostic &D) const;
  Identifier rootName() const;
  /// \p Limit is the one that was passed, if the process may be finite.
  Node failInfinite(Loc Culprit, StringRef Why, StringRef Limit = "");
  Node failUnguarded(StringRef Name, Loc Where, Loc Defined);

  Shared &Context;
  const Processes &Text;
  Calculator &Calc;
  Diagnostics &Diags;
  uint32_t Root;
  bool Failed = false;

  LabelTable Labels;
  TupleTable<int64_t> Terms;
  std::deque<NodeInfo> Nodes;
  std::deque<Group> Groups;
  /// By call, and by the closure of a `||`. NoIndex while being unfolded.
  llvm::DenseMap<uint32_t, Node> Unfolded, Composed;
  uint32_t Nesting = 0;
  uint32_t LastCall = NoIndex;
  Loc LastCallSite;
  /// The parallel composition that was multiplied out most, by its moves.
  llvm::DenseMap<int64_t, uint32_t> Multiplied;
  Loc ProductSite;
};

} // namespace wright

#endif
