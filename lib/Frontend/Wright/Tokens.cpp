// What line breaks and blanks reveal about a slip.

#include "TokenView.h"

#include "llvm/ADT/StringSet.h"

using namespace wright;
using antlr4::Token;

namespace {
class Mender : TokenView {
public:
  Mender(TokenList &Owned, ArrayRef<Token *> Tokens, const AntlrInput &Input,
         Diagnostics &Diags)
      : TokenView(Tokens), Owned(Owned), Input(Input), Diags(Diags) {}

  TokenList run(bool InProperties) {
    bool InConstraints = false;
    int64_t Depth = 0;
    for (size_t I = 0; I < Owned.size(); ++I) {
      if (type(I) == Token::INVALID_TYPE)
        continue;
      if (type(I) == Grammar::PROPERTIES)
        InConstraints = false;
      if (startsKeywordClause(I) && type(I) != Grammar::WHERE)
        InProperties = type(I) == Grammar::PROPERTIES;
      if (!InConstraints && isKeywordAsName(I))
        retype(I, Grammar::WORD);
      if (type(I) == Grammar::CONSTRAINTS && startsKeywordClause(I))
        InConstraints = true;
      else if (is(I, {Grammar::END, Grammar::COMPONENT, Grammar::CONNECTOR}))
        InConstraints = false;

      if (type(I) == Grammar::OPEN_COMMENT) {
        Diags.error(Input.loc(at(I)), "this comment has no closing '*/'");
        Mended.push_back(std::move(Owned.back()));
        break;
      }
      if (I > 0 && is(I - 1, {Grammar::EQUALS, Grammar::IN}) &&
          Input.text(at(I)).equals_insensitive("let") && !startsLine(I + 1) &&
          startsDefinition(I + 1))
        retype(I, Grammar::LET);
      // People put a semicolon or a comma between definitions.
      Depth += is(I, {Grammar::LPAREN, Grammar::LBRACKET}) -
               is(I, {Grammar::RPAREN, Grammar::RBRACKET});
      if (!InConstraints && Depth <= 0 &&
          is(I, {Grammar::SEMI, Grammar::COMMA}) && startsDefinition(I + 1))
        continue;

      Mended.push_back(std::move(Owned[I]));
      if (InConstraints || Diags.hasTooManyErrors())
        continue;
      if (is(I, {Grammar::ARROW, Grammar::EXTERNAL, Grammar::INTERNAL,
                 Grammar::PARALLEL, Grammar::EQUALS}))
        I += mendOperand(I);
      else if (!InProperties &&
               is(I, {Grammar::COMPONENT, Grammar::CONNECTOR, Grammar::COLON}))
        I += mendBlankInName(I);
      // Keep the next section's keyword from passing for a missing name.
      if (is(I, {Grammar::COLON, Grammar::AS}) && I > 0 &&
          !startsKeywordClause(I - 1) && startsLine(I + 1) &&
          is(I + 1,
             {Grammar::ATTACHMENTS, Grammar::CONSTRAINTS, Grammar::END}) &&
          startsKeywordClause(I + 1))
        add(Grammar::MISSING, at(I + 1), at(I + 1)->getStartIndex(),
            at(I + 1)->getStopIndex());
    }
    return std::move(Mended);
  }

private:
  void add(size_t Type, const Token *Like, size_t Start, size_t Stop) {
    auto New = std::make_unique<antlr4::CommonToken>(const_cast<Token *>(Like));
    New->setType(Type);
    New->setStartIndex(Start);
    New->setStopIndex(Stop);
    Mended.push_back(std::move(New));
  }

  /// After an operator comes the next clause, or a name that runs into it.
  /// Returns how many tokens it replaced.
  size_t mendOperand(size_t Operator) {
    size_t Next = Operator + 1;
    bool IsClause = startsLine(Next) && startsKeywordClause(Next);
    // '=' also ends the head of a component, and stands in guards and bindings.
    if (type(Operator) == Grammar::EQUALS && Operator >= 2 &&
        !is(Operator - 2, {Grammar::PORT, Grammar::ROLE, Grammar::TYPE}))
      return 0;
    if (!IsClause && !startsDefinition(Next))
      return 0;
    if (!IsClause && !startsLine(Next) && splitWord(Next))
      return 1;
    Diags.error(Input.loc(at(Operator)), "expected a process after '{}'",
                Input.text(at(Operator)));
    add(Grammar::MISSING, at(Operator), at(Operator)->getStartIndex(),
        at(Operator)->getStopIndex());
    return 0;
  }

  /// Splits a word whose start is another word of the file.
  bool splitWord(size_t I) {
    if (Words.empty())
      for (size_t J = 0; type(J) != Token::EOF; ++J)
        if (type(J) == Grammar::WORD)
          Words.insert(Input.text(at(J)));
    StringRef Word = Input.text(at(I));
    for (size_t Size = Word.size() - 1; Size > 0; --Size) {
      StringRef Head = Word.take_front(Size);
      if (!Words.contains(Head))
        continue;
      Diags.error(Input.loc(at(I)),
                  "'{0}' starts a definition in the middle of a process; is a "
                  "line break missing between '{1}' and '{2}'?",
                  Word, Head, Word.drop_front(Size));
      size_t Middle = at(I)->getStartIndex() + llvm::count_if(Head, [](char C) {
                        return (C & 0xC0) != 0x80;
                      });
      add(Grammar::WORD, at(I), at(I)->getStartIndex(), Middle - 1);
      add(Grammar::WORD, at(I), Middle, at(I)->getStopIndex());
      return true;
    }
    return false;
  }

  /// A type's name is followed by one more word, which ends the line.
  size_t mendBlankInName(size_t Head) {
    size_t First = Head + 1, Extra = afterName(First);
    if (Extra == First || is(First, {Grammar::COMPONENT, Grammar::CONNECTOR}) ||
        startsLine(First) || startsLine(Extra) || !startsLine(Extra + 1) ||
        !is(Extra, {Grammar::WORD, Grammar::COMPONENT, Grammar::CONNECTOR}))
      return 0;
    size_t After = Extra + 1;
    if (!startsKeywordClause(After) && type(After) != Token::EOF &&
        (!isWord(After) || type(afterName(After)) != Grammar::COLON))
      return 0;
    Loc Name = Input.loc(at(First)).through(Input.loc(at(Extra - 1)));
    Diags.error(Name.through(Input.loc(at(Extra))),
                "a name cannot contain a blank; did you mean '{}-{}'?",
                Input.text(Name), Input.text(at(Extra)));
    add(Grammar::WORD, at(First), at(First)->getStartIndex(),
        at(Extra)->getStopIndex());
    return Extra - Head;
  }

  TokenList &Owned;
  const AntlrInput &Input;
  Diagnostics &Diags;
  TokenList Mended;
  llvm::StringSet<> Words;
};
} // namespace

TokenList wright::mendTokens(TokenList Tokens, const AntlrInput &Input,
                             Diagnostics &Diags, bool InProperties) {
  std::vector<Token *> View;
  for (const std::unique_ptr<Token> &T : Tokens)
    View.push_back(T.get());
  markKeywords(View, Input, InProperties);
  return Mender(Tokens, View, Input, Diags).run(InProperties);
}

bool wright::seemsToStartClause(ArrayRef<Token *> Tokens, size_t I) {
  TokenView View(Tokens);
  if (View.type(I) == Token::EOF || View.startsKeywordClause(I))
    return true;
  if (!View.startsLine(I))
    return false;
  if (View.startsDefinition(I) ||
      View.type(View.afterName(I)) == Grammar::COLON ||
      View.is(I, {Grammar::END, Grammar::AND, Grammar::WHERE, Grammar::RBRACE,
                  Grammar::CONFIGURATION, Grammar::SYSTEM, Grammar::FORALL,
                  Grammar::FORALL_SIGN}))
    return true;
  for (size_t J = I + 1; !View.startsLine(J); ++J)
    if (View.type(J) == Grammar::AS)
      return true;
  return false;
}
