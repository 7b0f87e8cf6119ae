// Wright's semantics, written once: compiles a process to a table by the
// operational rules of CSP.

#ifndef WRIGHT_LIB_ENGINE_PROCESSCOMPILER_H
#define WRIGHT_LIB_ENGINE_PROCESSCOMPILER_H

#include "Engine/Evaluate.h"
#include "wright/IR/Network.h"
#include "wright/IR/Process.h"
#include "wright/Support/Budget.h"

namespace wright {

/// A state of a table is a place in the text with the values that it depends
/// on, so each arc has one origin. Unfolding a name is no step. Resolving an
/// internal choice and passing a `;` are Tau arcs, and they form no cycle.
class ProcessCompiler {
public:
  static constexpr uint32_t MaxStates = 1'000'000;

  ProcessCompiler(const Processes &Text, Calculator &Calc, Diagnostics &Diags);
  ~ProcessCompiler();

  /// The table of a definition whose first slots hold \p Env. It is made once
  /// for each definition and values. Null after an error.
  std::shared_ptr<const Automaton> compile(DefinitionId Process,
                                           ArrayRef<int64_t> Env);

  /// The same with a part for each parallel branch, so that branches are not
  /// multiplied out. Its state space is that of the table.
  std::shared_ptr<const Network> compileInParts(DefinitionId Process,
                                                ArrayRef<int64_t> Env);

  /// The value of an argument, which may be a process. Nothing after an error.
  std::optional<int64_t> evaluateArgument(const Expr &Argument, bool IsProcess,
                                          ArrayRef<int64_t> Env);
  /// A process-valued argument as the text would spell it.
  std::string describeProcess(int64_t Value) const;

private:
  class Semantics;
  struct Shared;
  std::unique_ptr<Shared> Context;
};

/// Merges states whose arcs are identical, over and over. That makes one state
/// of equal terms at different places in the text, but never folds a loop.
/// Returns \p Table itself if there is nothing to merge.
std::shared_ptr<const Automaton>
mergeEqualStates(const std::shared_ptr<const Automaton> &Table);

} // namespace wright

#endif
