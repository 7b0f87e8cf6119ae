// Nests the flat clauses of the grammar into frames, types and processes.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_NESTER_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_NESTER_H

#include "Syntax.h"

namespace wright {

/// Fills the AST from clauses, some of which a syntax error cut short.
class Nester {
public:
  Nester(const AntlrInput &Input, ArrayRef<antlr4::Token *> Tokens,
         ast::Program &Program, Diagnostics &Diags, bool InProperties)
      : Input(Input), Tokens(Tokens), Program(Program), Diags(Diags),
        Build(Input, Program, Diags),
        Current(InProperties ? Section::Properties : Section::Declarations) {
    StringRef Stem =
        Program.Strings[Program.Strings.intern(Input.source().stem())];
    open(ast::Frame::File, {Stem, Input.source().wholeFile()});
  }

  /// Which clauses may come next.
  enum class Section : uint8_t {
    Declarations,
    Instances,
    Attachments,
    Bindings,
    Constraints,
    Properties
  };
  Section section() const { return Current; }

  void add(antlr4::ParserRuleContext *Clause);
  /// Notes that text was skipped, so that its absence causes no more errors.
  void markDamaged() {
    Frame->IsDamaged = true;
    if (Element)
      Element->IsDamaged = true;
  }

  /// If the last process ends in a guard, forgets what it guards and returns
  /// true. A guard that a slip cut short would cause errors of its own.
  bool dropLastGuard();
  /// For an instance whose arguments could not be read.
  void dropLastInstance() {
    if (!Frame->Instances.empty())
      Frame->Instances.pop_back();
    markDamaged();
  }

private:
  void open(ast::Frame::Form Kind, Identifier Name);
  void close();
  void add(Grammar::StructureContext *Tree);
  void add(Grammar::FrameContext *Tree);
  void add(Grammar::FrameEndContext *Tree);
  void add(Grammar::ElementContext *Tree);
  void add(Grammar::InterfaceDeclContext *Tree);
  void add(Grammar::BodyContext *Tree);
  void add(Grammar::ProtocolContext *Tree);
  void add(Grammar::DefinitionContext *Tree);
  void addLocal(Grammar::DefinitionContext *Tree);
  template <typename Context> void addWithLets(Context *Tree);
  void add(Grammar::InstancesContext *Tree);
  void add(Grammar::ConnectionContext *Tree);
  void addData(antlr4::ParserRuleContext *Clause);
  // Claims.cpp
  void add(Grammar::PropertyContext *Tree);
  void add(Grammar::WaiverContext *Tree);
  ast::Glob glob(Grammar::GlobContext *Tree);

  bool declaresStandard(Grammar::FrameContext *Tree) const;
  std::vector<ast::Dimension> forEach(ArrayRef<Grammar::ForEachContext *> List);
  template <typename Context> ast::Link link(Context *Tree);
  template <typename Context> bool isCutShort(Context *Tree);
  bool checkOwner(antlr4::Token *Keyword, bool NeedsConnector);
  std::vector<ast::Parameter> parameters(Grammar::ParametersContext *Tree);
  std::vector<ast::Dimension> dimensions(Grammar::DimensionsContext *Tree);
  ast::Path path(Grammar::PathContext *Tree);

  const AntlrInput &Input;
  ArrayRef<antlr4::Token *> Tokens;
  ast::Program &Program;
  Diagnostics &Diags;
  TermBuilder Build;

  ast::Frame *Frame = nullptr;
  ast::Element *Element = nullptr;
  /// The process that definitions belong to, and whether `where` said so.
  ast::Process *Process = nullptr;
  bool SawWhere = false;
  /// Takes the definitions of a process that was rejected.
  ast::Process Discarded;
  std::vector<Loc> OpenBraces;
  Section Current;
};

} // namespace wright

#endif
