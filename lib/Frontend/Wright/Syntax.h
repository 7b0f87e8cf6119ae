// The stages between Wright's tokens and its AST.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_SYNTAX_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_SYNTAX_H

#include "../Antlr/Antlr.h"
#include "Parse.h"

#include "WrightParser.h"

namespace wright {

using Grammar = grammar::WrightParser;
using TokenList = std::vector<std::unique_ptr<antlr4::Token>>;

/// Reports and mends the slips that would otherwise parse as something else, as
/// line breaks mean nothing to the grammar: a missing operand, a missing line
/// break, and a blank within a name.
TokenList mendTokens(TokenList Tokens, const AntlrInput &Input,
                     Diagnostics &Diags, bool InProperties);

/// Whether a clause seems to start at token \p I, for resuming after an error.
bool seemsToStartClause(ArrayRef<antlr4::Token *> Tokens, size_t I);

/// Builds processes and expressions from their parse trees.
class TermBuilder {
public:
  TermBuilder(const AntlrInput &Input, ast::Program &Program,
              Diagnostics &Diags)
      : Input(Input), Program(Program), Diags(Diags) {}

  /// STOP if \p Tree is null or has a syntax error.
  TermId process(Grammar::ProcessContext *Tree);
  Expr expr(antlr4::tree::ParseTree *Tree);
  Identifier name(antlr4::ParserRuleContext *Tree);
  Segment segment(Grammar::SegmentContext *Tree);
  /// Appends the expressions in an index or an argument list.
  void appendExprs(antlr4::ParserRuleContext *List, std::vector<Expr> &Out);

private:
  TermId add(Term T) { return Program.Text.Terms.add(std::move(T)); }
  TermId term(antlr4::tree::ParseTree *Tree);
  TermId guarded(Grammar::ExprContext *Condition, TermId Body);
  TermId joined(Term::Form Kind, antlr4::ParserRuleContext *Tree);
  TermId prefixes(Grammar::PrefixesContext *Tree);
  TermId operand(Grammar::OperandContext *Tree);
  TermId quantified(Grammar::QuantifiedContext *Tree);
  Term event(Grammar::ReferenceContext *Tree);
  TermId reference(Grammar::ReferenceContext *Tree);

  Expr chain(antlr4::ParserRuleContext *Tree);
  Expr atom(Grammar::AtomContext *Tree);
  Expr predicate(Grammar::PredicateContext *Tree);
  Expr bind(Expr::Form Kind, Grammar::VariablesContext *Variables, Expr Body,
            Loc Where);

  const AntlrInput &Input;
  ast::Program &Program;
  Diagnostics &Diags;
  /// Within the expression being built: these bound how deep it nests.
  size_t Depth = 0, Operators = 0, Binders = 0;
};

} // namespace wright

#endif
