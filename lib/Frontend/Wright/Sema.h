// The semantic pass: names first, then expansion into architectures.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_SEMA_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_SEMA_H

#include "Ast.h"

#include "wright/IR/Architecture.h"
#include "wright/Support/Diagnostics.h"

namespace wright {

/// Binds every name in \p Program, and makes a Definition of each process.
/// What is in error is left as STOP, a null type or an unresolved name.
void resolveNames(ast::Program &Program, Diagnostics &Diags);

/// Expands each configuration, and each type of a file that has none, and
/// compiles their processes.
std::vector<std::unique_ptr<Architecture>> elaborate(ast::Program &Program,
                                                     Diagnostics &Diags);
/// The same for a program that has nothing but properties.
std::vector<Property> elaborateProperties(ast::Program &Program,
                                          Diagnostics &Diags);

/// Evaluates a constraint on the instances of \p Config whose parent is
/// \p Level. Fills in the outcome and its reason.
void evaluateConstraint(const Expr &Predicate, ArrayRef<int64_t> Env,
                        const ValueTable &Values, const Configuration &Config,
                        InstanceId Level, ConstraintResult &Result,
                        Diagnostics &Diags);

/// The names that constraints have built in.
ArrayRef<StringRef> constraintBuiltins();

/// Adds an error with a note if \p Name is in \p Seen already.
bool declareOnce(llvm::StringMap<Loc> &Seen, Identifier Name, StringRef What,
                 Diagnostics &Diags);

} // namespace wright

#endif
