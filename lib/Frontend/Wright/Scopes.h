// What a name can refer to at a place in the text.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_SCOPES_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_SCOPES_H

#include "Sema.h"

#include "Engine/Evaluate.h"

#include "llvm/ADT/StringSet.h"

#include <map>

namespace wright {

/// The variables in scope, by slot, within a frame.
struct Scope {
  struct Variable {
    StringRef Name;
    bool IsProcess = false;
  };

  const ast::Frame *Frame;
  SmallVector<Variable, 4> Slots = {};
  /// Whether an unknown name is a literal, as in a property of a model that is
  /// declared elsewhere.
  bool TakesWords = false;

  uint32_t find(StringRef Name) const;
};

/// The declarations of all frames. A frame sees its own, those of its styles
/// and of the frames around it, and last the top level of every file.
class Scopes {
public:
  /// Reports names that are declared twice, and links frames to their styles.
  Scopes(ast::Program &Program, Diagnostics &Diags);

  const ast::Element *findElement(const ast::Frame &From, StringRef Name) const;
  const ast::Process *findProtocol(const ast::Frame &From,
                                   StringRef Name) const;
  const ast::Event *findEvent(const ast::Frame &From, StringRef Name) const;
  std::vector<StringRef> protocolNames(const ast::Frame &From) const;
  void reportUnknownType(const ast::Frame &From, Identifier Name) const;
  /// Says so in \p D if the unknown \p Name is that of a stock type.
  void suggestStandard(StringRef Name, Diagnostic &D) const;

  /// Gives \p Name the next slot.
  void bind(Scope &In, Identifier Name, bool IsProcess = false) const;
  /// Whether \p Name is a variable or a constant here.
  bool isValue(const Scope &In, StringRef Name) const;

  /// Whether \p Name is a literal of an enumeration here.
  bool isLiteral(const Scope &In, StringRef Name) const;

  /// Resolves an expression or a type that stands in a process.
  void resolveNumber(Expr &E, const Scope &In);
  /// Resolves the indices and values of an event. If it receives any into
  /// variables, returns the scope of what follows it.
  std::optional<Scope> resolveData(Term &T, const Scope &In);
  /// Resolves an argument that names an interface type or a process parameter.
  void resolveProcess(Expr &E, const Scope &In);
  /// Checks the number of arguments, and resolves each as its parameter needs.
  bool resolveArguments(MutableArrayRef<Expr> Arguments,
                        ArrayRef<ast::Parameter> Parameters, Identifier Use,
                        Loc Declared, const Scope &In);
  void resolvePredicate(Expr &E, const Scope &In);
  void resolveConstant(ast::Constant &C, const ast::Frame &In);

private:
  struct Declarations {
    llvm::StringMap<const ast::Element *> Elements;
    llvm::StringMap<const ast::Process *> Protocols;
    llvm::StringMap<const ast::Event *> Events;
    llvm::StringMap<std::optional<int64_t>> Constants;
    std::vector<const ast::Frame *> Visible;
  };

  void linkStyles(ast::Frame &F, const llvm::StringMap<ast::Frame *> &Styles);
  template <typename T>
  const T *find(const ast::Frame &From, llvm::StringMap<T> Declarations::*Table,
                StringRef Name) const;
  bool resolveValue(Expr &E, const Scope &In);
  void resolveFunction(Expr &E);
  void checkAbstractData(const Term &T, const Scope &In);

  ast::Program &Program;
  Diagnostics &Diags;
  Calculator Calc;
  std::map<const ast::Frame *, Declarations> Frames;
  /// Every type, port, role and instance: what a constraint may name.
  llvm::StringSet<> Declared;
  /// For each name, an undeclared event whose `?` would have bound it.
  llvm::StringMap<Identifier> Unbound;
};

} // namespace wright

#endif
