#include "Syntax.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using antlr4::ParserRuleContext;
using antlr4::tree::ParseTree;

/// The longest chain of operators in an expression, which nests that deep.
static constexpr size_t MaxOperators = 1000;

static ParserRuleContext *asRule(ParseTree *Tree) {
  return dynamic_cast<ParserRuleContext *>(Tree);
}

static size_t tokenType(ParseTree *Tree) {
  return static_cast<antlr4::tree::TerminalNode *>(Tree)
      ->getSymbol()
      ->getType();
}

Identifier TermBuilder::name(ParserRuleContext *Tree) {
  Identifier Name{Input.text(Tree), Input.loc(Tree)};
  if (Name.Text.find_first_of(" \t\r\n") == StringRef::npos)
    return Name;
  // Blanks around a hyphen mean nothing. Any other was reported as a slip.
  SmallVector<StringRef> Words;
  llvm::SplitString(Name.Text, Words, " \t\r\n-");
  Name.Text = Program.Strings[Program.Strings.intern(llvm::join(Words, "-"))];
  return Name;
}

void TermBuilder::appendExprs(ParserRuleContext *List, std::vector<Expr> &Out) {
  for (ParseTree *Child : List->children)
    if (asRule(Child))
      Out.push_back(expr(Child));
}

Segment TermBuilder::segment(Grammar::SegmentContext *Tree) {
  Segment S{name(Tree->name())};
  for (ParseTree *Index : llvm::drop_begin(Tree->children))
    appendExprs(asRule(Index), S.Indices);
  return S;
}

TermId TermBuilder::process(Grammar::ProcessContext *Tree) {
  if (!Tree || Tree->exception)
    return add({});
  TermId Body = term(Tree->parallel());
  return Tree->expr() ? guarded(Tree->expr(), Body) : Body;
}

TermId TermBuilder::guarded(Grammar::ExprContext *Condition, TermId Body) {
  return add({.Kind = Term::Guard,
              .Where = Input.loc(Condition),
              .Operands = {Body},
              .Detail = expr(Condition)});
}

TermId TermBuilder::term(ParseTree *Tree) {
  auto *Rule = static_cast<ParserRuleContext *>(Tree);
  switch (Rule->getRuleIndex()) {
  case Grammar::RuleParallel: {
    const auto &Operators =
        static_cast<Grammar::ParallelContext *>(Rule)->operators;
    bool Shares =
        Operators.empty() || Operators[0]->getType() == Grammar::PARALLEL;
    for (const antlr4::Token *Operator : Operators)
      if (Operator->getType() != Operators[0]->getType())
        Diags.error(Input.loc(Operator),
                    "'||' and '|||' need parentheses between them");
    return joined(Shares ? Term::Parallel : Term::Interleave, Rule);
  }
  case Grammar::RuleInternal:
    return joined(Term::Internal, Rule);
  case Grammar::RuleExternal:
    return joined(Term::External, Rule);
  case Grammar::RuleSequence:
    return joined(Term::Sequence, Rule);
  default:
    return prefixes(static_cast<Grammar::PrefixesContext *>(Rule));
  }
}

TermId TermBuilder::joined(Term::Form Kind, ParserRuleContext *Tree) {
  if (Tree->children.size() == 1)
    return term(Tree->children[0]);
  Term T{Kind, Input.loc(Tree)};
  for (size_t I = 0; I < Tree->children.size(); I += 2)
    T.Operands.push_back(term(Tree->children[I]));
  return add(std::move(T));
}

TermId TermBuilder::prefixes(Grammar::PrefixesContext *Tree) {
  auto OperandAt = [&](size_t I) {
    return static_cast<Grammar::OperandContext *>(Tree->children[I]);
  };
  size_t I = Tree->children.size() - 1;
  TermId Next = operand(OperandAt(I));
  while (I > 0) {
    I -= 2;
    if (Grammar::ReferenceContext *Event = OperandAt(I)->reference()) {
      Term T = event(Event);
      T.Operands = {Next};
      Next = add(std::move(T));
    } else {
      Diags.error(Input.loc(OperandAt(I)),
                  "expected an event before the arrow; to run one process "
                  "after another, join them with ';'");
      Next = add({Term::Stop, Input.loc(OperandAt(I))});
    }
  }
  return Next;
}

TermId TermBuilder::operand(Grammar::OperandContext *Tree) {
  switch (Tree->start->getType()) {
  case Grammar::TICK:
    return add({Term::Skip, Input.loc(Tree)});
  case Grammar::STOP:
  case Grammar::MISSING:
    return add({Term::Stop, Input.loc(Tree)});
  case Grammar::LPAREN:
    return process(Tree->process());
  case Grammar::IF:
    return add({.Kind = Term::Conditional,
                .Where = Input.loc(Tree),
                .Operands = {term(Tree->parallel()), term(Tree->prefixes())},
                .Detail = expr(Tree->expr())});
  default:
    break;
  }
  if (Grammar::ReferenceContext *Reference = Tree->reference())
    return reference(Reference);
  if (Grammar::QuantifiedContext *Quantified = Tree->quantified())
    return quantified(Quantified);
  return guarded(Tree->expr(), term(Tree->sequence()));
}

TermId TermBuilder::quantified(Grammar::QuantifiedContext *Tree) {
  size_t Operator = Tree->op->getType();
  Term T{Operator == Grammar::SEMI       ? Term::Sequence
         : Operator == Grammar::EXTERNAL ? Term::External
         : Operator == Grammar::INTERNAL ? Term::Internal
         : Operator == Grammar::PARALLEL ? Term::Parallel
                                         : Term::Interleave,
         Input.loc(Tree)};
  T.Variable = name(Tree->binder()->word());
  T.Detail = expr(Tree->binder()->range());
  T.Operands = {term(Tree->children.back())};
  return add(std::move(T));
}

Term TermBuilder::event(Grammar::ReferenceContext *Tree) {
  Term T{Term::Prefix, Input.loc(Tree)};
  T.Marked = !Tree->inner.empty() ||
             (Tree->mark && Tree->mark->getType() == Grammar::UNDERSCORE);
  for (Grammar::SegmentContext *S : Tree->segment())
    T.Path.push_back(segment(S));
  if (Grammar::ArgumentsContext *Arguments = Tree->arguments())
    appendExprs(Arguments, T.Path.back().Indices);
  for (Grammar::DatumContext *Datum : Tree->datum()) {
    Direction Flow = Datum->flow->getType() == Grammar::BANG ? Direction::Output
                                                             : Direction::Input;
    T.Fields.push_back(
        {Flow, Datum->sum() ? expr(Datum->sum()) : Expr{Expr::Name}});
    for (Grammar::WordContext *Word : Datum->word())
      T.Fields.push_back(
          {Flow, {Expr::Name, Input.loc(Word), 0, Input.text(Word)}});
  }
  if (!T.Fields.empty())
    T.Flow = T.Fields.front().Flow;
  return T;
}

TermId TermBuilder::reference(Grammar::ReferenceContext *Tree) {
  Term T = event(Tree);
  if (T.Path.size() == 1 && !Tree->mark && T.Flow == Direction::None)
    T.Kind = Term::Call;
  else
    T.Operands = {add({Term::Skip, T.Where})};
  return add(std::move(T));
}

static Expr::Form binaryForm(size_t Operator) {
  static constexpr std::pair<size_t, Expr::Form> Forms[] = {
      {Grammar::IMPLIES, Expr::Implies},
      {Grammar::IMPLIES_SIGN, Expr::Implies},
      {Grammar::OR, Expr::Or},
      {Grammar::OR_SIGN, Expr::Or},
      {Grammar::AND, Expr::And},
      {Grammar::AND_SIGN, Expr::And},
      {Grammar::EQUALS, Expr::Equal},
      {Grammar::EQUAL, Expr::Equal},
      {Grammar::UNEQUAL, Expr::Unequal},
      {Grammar::LESS, Expr::Less},
      {Grammar::LESSEQUAL, Expr::LessEqual},
      {Grammar::GREATER, Expr::Greater},
      {Grammar::GREATEREQUAL, Expr::GreaterEqual},
      {Grammar::IN, Expr::Member},
      {Grammar::IN_SIGN, Expr::Member},
      {Grammar::NOTIN, Expr::Member},
      {Grammar::SUBSET, Expr::Subset},
      {Grammar::SUBSET_SIGN, Expr::Subset},
      {Grammar::DOTS, Expr::Range},
      {Grammar::PLUS, Expr::Add},
      {Grammar::MINUS, Expr::Subtract},
      {Grammar::UNION, Expr::Union},
      {Grammar::UNION_SIGN, Expr::Union},
      {Grammar::CARET, Expr::Concatenate},
      {Grammar::STAR, Expr::Multiply},
      {Grammar::SLASH, Expr::Divide},
      {Grammar::INTER, Expr::Intersection},
      {Grammar::INTER_SIGN, Expr::Intersection}};
  for (auto [Type, Form] : Forms)
    if (Type == Operator)
      return Form;
  return Expr::Modulo;
}

static Expr apply(Expr::Form Kind, Loc Where, Expr First,
                  std::optional<Expr> Second = std::nullopt) {
  Expr E{Kind, Where};
  E.Operands.push_back(std::move(First));
  if (Second)
    E.Operands.push_back(std::move(*Second));
  return E;
}

/// Operands and binary operators in turn, which associate to the left.
Expr TermBuilder::chain(ParserRuleContext *Tree) {
  Expr Left = expr(Tree->children[0]);
  for (size_t I = 1; I < Tree->children.size(); I += 2) {
    size_t Operator = tokenType(Tree->children[I]);
    Expr Right = expr(Tree->children[I + 1]);
    Loc Where = Input.loc(Tree->start)
                    .through(Input.loc(static_cast<ParserRuleContext *>(
                        Tree->children[I + 1])));
    if (++Operators > MaxOperators) {
      if (Operators == MaxOperators + 1)
        Diags.error(Where, "this expression is past the limit of {} operators",
                    MaxOperators);
      return {Expr::Name, Where};
    }
    Left =
        apply(binaryForm(Operator), Where, std::move(Left), std::move(Right));
    Left.Text = Input.text(Where);
    if (Operator == Grammar::NOTIN)
      Left = apply(Expr::Not, Where, std::move(Left));
  }
  return Left;
}

Expr TermBuilder::expr(ParseTree *Tree) {
  auto *Rule = static_cast<ParserRuleContext *>(Tree);
  if (Depth++ == 0)
    Operators = Binders = 0;
  Expr E;
  if (Rule->getRuleIndex() == Grammar::RuleAtom) {
    E = atom(static_cast<Grammar::AtomContext *>(Rule));
  } else if (Rule->getRuleIndex() == Grammar::RulePredicate) {
    E = predicate(static_cast<Grammar::PredicateContext *>(Rule));
  } else if (Rule->children.size() == 2) {
    size_t Operator = Rule->start->getType();
    E = apply(Operator == Grammar::HASH    ? Expr::Count
              : Operator == Grammar::MINUS ? Expr::Negate
                                           : Expr::Not,
              Input.loc(Rule), expr(Rule->children[1]));
  } else {
    E = chain(Rule);
  }
  --Depth;
  return E;
}

Expr TermBuilder::atom(Grammar::AtomContext *Tree) {
  Expr E{Expr::Name, Input.loc(Tree), 0, Input.text(Tree)};
  if (Tree->NUMBER()) {
    E.Kind = Expr::Number;
    if (E.Text.getAsInteger(10, E.Value))
      Diags.error(E.Where, "this number does not fit in 64 bits");
  } else if (Tree->STRING()) {
    E.Text = E.Text.drop_front().drop_back();
  } else if (Tree->word()) {
    E.Text = Input.text(Tree->word());
    if (Tree->children.size() > 1) {
      E.Kind = Tree->index() ? Expr::Subscript : Expr::Apply;
      appendExprs(asRule(Tree->children[1]), E.Operands);
    }
  } else if (Tree->arguments()) {
    E.Kind = Expr::Tuple;
    appendExprs(Tree->arguments(), E.Operands);
    if (E.Operands.size() == 1) {
      // The brackets stay in its place, so that it prints as it was written.
      E.Operands.front().Where = E.Where;
      return std::move(E.Operands.front());
    }
  } else if (Tree->variables()) {
    if (Tree->variables()->word().size() > 1)
      Diags.error(Input.loc(Tree->variables()), "a set binds one variable");
    return bind(Expr::Select, Tree->variables(), expr(Tree->expr(0)), E.Where);
  } else {
    E.Kind = Tree->IF()     ? Expr::Conditional
             : Tree->LESS() ? Expr::Sequence
                            : Expr::Set;
    appendExprs(Tree, E.Operands);
  }
  return E;
}

Expr TermBuilder::bind(Expr::Form Kind, Grammar::VariablesContext *Variables,
                       Expr Body, Loc Where) {
  std::vector<Grammar::WordContext *> Names = Variables->word();
  for (Grammar::WordContext *Name : llvm::reverse(Names)) {
    if (++Binders > MaxSlots) {
      Diags.error(Where, "this binds more than the limit of {} variables",
                  MaxSlots);
      break;
    }
    Body = apply(Kind, Where, expr(Variables->range()), std::move(Body));
    Body.Text = Input.text(Name);
  }
  return Body;
}

/// `forall x : S | filter @ claim`; one of the last two may be left out.
Expr TermBuilder::predicate(Grammar::PredicateContext *Tree) {
  Loc Where = Input.loc(Tree);
  bool IsAll = Tree->FORALL() || Tree->FORALL_SIGN();
  std::vector<Grammar::ExprContext *> Parts = Tree->expr();
  if (Parts.empty()) {
    Diags.error(Where, "expected '@' and a predicate after the variables");
    return {Expr::Number, Where, 1};
  }
  Expr Body = expr(Parts.back());
  if (Parts.size() == 2)
    Body = apply(IsAll ? Expr::Implies : Expr::And, Where, expr(Parts.front()),
                 std::move(Body));
  std::vector<Grammar::VariablesContext *> Groups = Tree->variables();
  for (Grammar::VariablesContext *Group : llvm::reverse(Groups))
    Body = bind(IsAll ? Expr::ForAll : Expr::Exists, Group, std::move(Body),
                Where);
  return Body;
}
