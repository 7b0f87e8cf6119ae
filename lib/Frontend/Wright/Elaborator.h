// Expands parameters, arrays and hierarchy.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_ELABORATOR_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_ELABORATOR_H

#include "Sema.h"

#include "Engine/ProcessCompiler.h"

#include <map>

namespace wright {

class Elaborator {
public:
  Elaborator(ast::Program &Program, Diagnostics &Diags)
      : Program(Program), Diags(Diags), Calc(Program.Values, Diags),
        Compiler(Program.Text, Calc, Diags) {}

  std::vector<std::unique_ptr<Architecture>> run();
  std::vector<Property> propertiesOf(const ast::Frame &Frame);

private:
  static constexpr uint64_t MaxExpansion = 5'000'000;
  static constexpr unsigned MaxHierarchy = 100;

  struct TypeInfo {
    std::shared_ptr<ElementType> Type;
    const ast::Element *Decl;
    /// Those of its nested configuration.
    std::vector<ConstraintResult> Constraints = {};
    bool IsComplete = false;
  };
  /// A configuration being filled from one frame.
  struct Level {
    const ast::Frame &Frame;
    Configuration &Config;
    /// The instance that stands for the enclosing type, if there is one.
    InstanceId Parent;
    ArrayRef<int64_t> Env;
    /// An invalid id marks an instance whose type was in error.
    llvm::StringMap<InstanceId> Instances = {};
    /// Whether an error cut an array of instances short.
    bool IsPartial = false;
    /// The link that has each port or role; see claim().
    std::map<Endpoint, Loc> Taken = {};
  };

  // Types.cpp
  /// Null after an error.
  const ElementType *typeOf(const ast::Element &Decl, ArrayRef<int64_t> Args,
                            Loc Use);
  const ElementType *typeOf(const ast::Instance &Decl, ArrayRef<int64_t> Env);
  void addInterfaces(const ast::Process &Decl, ArrayRef<int64_t> Args,
                     ElementType &Type);
  void checkBodyEvents(ElementType &Type, const ast::Element &Decl);
  const ElementType *loneType(const ast::Element &Decl);
  const ElementType *loneType(const ast::Process &Protocol);
  std::optional<Environment> sampleArguments(Identifier Name,
                                             ArrayRef<ast::Parameter> List);

  // Elaborator.cpp
  /// Calls \p Visit with each tuple of indices, and the slots that it extends.
  void expand(ArrayRef<ast::Dimension> Dimensions, Environment Env,
              function_ref<void(ArrayRef<int64_t>, ArrayRef<int64_t>)> Visit,
              Environment Indices = {});
  bool spend(uint64_t Amount, Loc Where);
  std::vector<ConstraintResult> fill(Level &L);
  void addInstances(Level &L);
  std::unique_ptr<Architecture> configure(const ast::Frame &Frame);
  std::unique_ptr<Architecture> standAlone(const ElementType &Type,
                                           Identifier Name);
  void collectTypes(Architecture &A) const;

  // Links.cpp
  void addAttachments(Level &L);
  bool claim(Level &L, Endpoint Side, Loc Link, Loc Mention);
  void addBindings(Level &L);
  std::optional<std::string> spell(const ast::Path &P, ArrayRef<int64_t> Env);
  std::optional<Endpoint> findEndpoint(const Level &L, const ast::Path &P,
                                       ArrayRef<int64_t> Env, Loc Stray = {});
  void reportUnknownEndpoint(const Level &L, StringRef Text, Loc Where,
                             Loc Stray);
  void reportUnknownInterface(const ElementType &Type, StringRef Name,
                              Loc Where);

  // Connect.cpp
  bool findPorts(const Level &L, ast::Path P, ArrayRef<int64_t> Env,
                 std::vector<Endpoint> &Out);
  void connect(Level &L, const ast::Link &Link, ArrayRef<int64_t> Env);
  void addExposed(Level &L);

  const ast::Program &Program;
  Diagnostics &Diags;
  Calculator Calc;
  ProcessCompiler Compiler;
  Budget Expansion{MaxExpansion, "", ""};
  std::map<std::pair<const void *, Environment>, TypeInfo> Types;
  llvm::DenseMap<const ElementType *, const TypeInfo *> InfoOf;
  unsigned Hierarchy = 0;
};

} // namespace wright

#endif
