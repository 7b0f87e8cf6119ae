// The words that are keywords only in one position, such as `if` and `never`.
// Deciding that here keeps the grammar free of ambiguities.

#include "TokenView.h"

using namespace wright;
using antlr4::Token;

namespace {
class KeywordMarker : TokenView {
public:
  KeywordMarker(ArrayRef<Token *> Tokens, const AntlrInput &Input)
      : TokenView(Tokens), Input(Input) {}

  void run(bool InProperties) {
    for (size_t I = 0; type(I) != Token::EOF; ++I) {
      if (says(I, "properties") && opensProperties(I)) {
        retype(I, Grammar::PROPERTIES);
        InProperties = true;
      } else if (InProperties && startsProperty(I)) {
        I = markProperty(I);
      } else if (type(I) == Grammar::WORD) {
        markWord(I);
      } else if (type(I) == Grammar::END ||
                 (startsKeywordClause(I) &&
                  !is(I, {Grammar::WHERE, Grammar::CONST}))) {
        InProperties &= !startsLine(I) && !startsKeywordClause(I);
      }
    }
  }

private:
  bool says(size_t I, StringRef Word) const {
    return type(I) == Grammar::WORD &&
           Input.text(at(I)).equals_insensitive(Word);
  }
  /// Whether the token before needs a name or an operand after it.
  bool followsOperator(size_t I) const {
    return I > 0 &&
           (is(I - 1, {Grammar::ARROW, Grammar::EXTERNAL, Grammar::INTERNAL,
                       Grammar::PARALLEL, Grammar::INTERLEAVE, Grammar::EQUALS,
                       Grammar::AT, Grammar::MINUS, Grammar::UNDERSCORE,
                       Grammar::QUESTION, Grammar::BANG, Grammar::BY}) ||
            (!startsLine(I) &&
             is(I - 1, {Grammar::COLON, Grammar::DOT, Grammar::COMPONENT,
                        Grammar::CONNECTOR, Grammar::CONFIGURATION,
                        Grammar::SYSTEM, Grammar::STYLE, Grammar::END})));
  }
  bool touchesNext(size_t I) const {
    return type(I + 1) != Token::EOF &&
           at(I)->getStopIndex() + 1 == at(I + 1)->getStartIndex();
  }
  /// The token after the brackets that open at \p I, if any do.
  size_t afterIndices(size_t I) const {
    for (size_t Depth = 0; type(I) != Token::EOF; ++I) {
      if (is(I, {Grammar::LBRACKET, Grammar::SUBSCRIPT}))
        ++Depth;
      else if (Depth == 0 || startsLine(I))
        break;
      else if (is(I, {Grammar::RBRACKET, Grammar::RBRACE}))
        --Depth;
    }
    return I;
  }
  size_t afterPath(size_t I) const {
    while (isWord(I)) {
      I = afterIndices(afterName(I));
      if (!is(I, {Grammar::DOT, Grammar::MINUS}))
        break;
      ++I;
    }
    return I;
  }

  bool opensProperties(size_t I) const {
    if (followsOperator(I))
      return false;
    size_t First = I + 1 + (type(I + 1) == Grammar::COLON);
    return startsProperty(First) ||
           (startsLine(I) && startsLine(First) &&
            !is(First, {Grammar::ARROW, Grammar::EQUALS}));
  }
  bool startsProperty(size_t I) const {
    return isWord(I) && type(afterName(I)) == Grammar::COLON &&
           !followsOperator(I) && !startsKeywordClause(I) &&
           (I == 0 ||
            !is(I - 1, {Grammar::FORALL, Grammar::FORALL_SIGN, Grammar::EXISTS,
                        Grammar::EXISTS_SIGN, Grammar::LBRACKET,
                        Grammar::LPAREN, Grammar::LBRACE, Grammar::COMMA})) &&
           (startsLine(I) || type(I - 1) != Grammar::SEMI);
  }

  size_t markProperty(size_t I);
  void markWord(size_t I);
  void markConnect(size_t I);
  void markIf(size_t I);

  const AntlrInput &Input;
  /// How many `then`s have no `else` yet, and the last token that an `if` saw.
  size_t OpenThens = 0, Scanned = 0;
};
} // namespace

/// Returns its last token that is no part of a process.
size_t KeywordMarker::markProperty(size_t I) {
  I = afterName(I) + 1;
  while (is(I, {Grammar::FORALL, Grammar::FORALL_SIGN})) {
    do
      ++I;
    while (type(I - 1) != Grammar::AT && !startsLine(I));
  }
  auto Mark = [&](StringRef Word, size_t Type) {
    bool Fits = says(I, Word) && (!touchesNext(I) ||
                                  is(I + 1, {Grammar::LPAREN, Grammar::BANG}));
    if (Fits)
      retype(I++, Type);
    return Fits;
  };
  if (Mark("follows", Grammar::FOLLOWS))
    return I - 1;
  if (Mark("always", Grammar::ALWAYS)) {
    for (; !startsLine(I) ||
           (type(I) != Token::EOF && type(I) != Grammar::END &&
            !startsProperty(I) && !startsKeywordClause(I) && !says(I, "waive"));
         ++I)
      retype(I, Grammar::VERBATIM);
    return I - 1;
  }
  if (!Mark("never", Grammar::NEVER))
    Mark("possibly", Grammar::POSSIBLY);
  while (type(I) != Token::EOF && !(startsLine(I) && startsProperty(I)) &&
         !(startsLine(I) && startsKeywordClause(I))) {
    // A glob is a run of tokens with no blank between them, but in brackets.
    while (type(I) != Token::EOF && !is(I, {Grammar::COMMA, Grammar::SEMI})) {
      I = std::max(I + 1, afterIndices(I));
      if (!touchesNext(I - 1))
        break;
    }
    if (type(I) == Grammar::COMMA)
      ++I;
    else if (Mark("precedes", Grammar::PRECEDES))
      Mark("each", Grammar::EACH);
    else if (Mark("leads", Grammar::LEADS))
      Mark("to", Grammar::TO);
    else if (!Mark("after", Grammar::AFTER) && !Mark("until", Grammar::UNTIL) &&
             !Mark("with", Grammar::WITH) && !Mark("without", Grammar::WITHOUT))
      break;
  }
  if (type(I) == Grammar::SEMI)
    retype(I++, Token::INVALID_TYPE);
  return I - 1;
}

void KeywordMarker::markConnect(size_t I) {
  size_t Next = afterPath(I + 1);
  if (Next == I + 1 ||
      !(says(Next, "to") ||
        (startsLine(I) && !startsLine(I + 1) &&
         !is(I + 1, {Grammar::AS, Grammar::WHEN, Grammar::WHERE}))))
    return;
  retype(I, Grammar::CONNECT);
  if (!says(Next, "to"))
    return;
  retype(Next, Grammar::TO);
  do
    Next = afterPath(Next + 1);
  while (type(Next) == Grammar::COMMA);
  if (says(Next, "by"))
    retype(Next, Grammar::BY);
}

void KeywordMarker::markIf(size_t I) {
  if (I < Scanned || type(I + 1) == Grammar::EQUALS)
    return;
  // The `then`s of conditionals within the condition come first.
  size_t Inner = 0, J = I + 1;
  for (; type(J) != Token::EOF && Inner <= SyntaxErrors::MaxNesting &&
         !is(J, {Grammar::ARROW, Grammar::EXTERNAL, Grammar::INTERNAL,
                 Grammar::PARALLEL, Grammar::INTERLEAVE});
       ++J) {
    Inner += says(J, "if");
    if (J > I + 1 && says(J, "then") && Inner-- == 0) {
      retype(I, Grammar::IF);
      retype(J, Grammar::THEN);
      ++OpenThens;
      return;
    }
  }
  Scanned = J;
}

void KeywordMarker::markWord(size_t I) {
  bool IsPartOfName = I > 0 && touchesNext(I - 1) &&
                      is(I - 1, {Grammar::DOT, Grammar::MINUS,
                                 Grammar::UNDERSCORE, Grammar::QUESTION});
  if (IsPartOfName)
    return;
  if (says(I, "if"))
    return markIf(I);
  if (OpenThens && says(I, "else") && !is(I + 1, {Grammar::ARROW})) {
    --OpenThens;
    return retype(I, Grammar::ELSE);
  }
  if (says(I, "connect") && (!followsOperator(I) || type(I - 1) == Grammar::AT))
    return markConnect(I);
  if (followsOperator(I) || startsLine(I + 1) || !isWord(I + 1))
    return;
  size_t Next = afterName(I + 1);
  if (says(I, "enum") && type(Next) == Grammar::EQUALS &&
      (startsLine(I) || type(Next + 1) == Grammar::LBRACE))
    return retype(I, Grammar::ENUM);
  if (says(I, "event")) {
    while (type(Next) == Grammar::COMMA && isWord(Next + 1))
      Next = afterName(Next + 1);
    if (type(Next) == Grammar::COLON && !startsKeywordClause(I + 1))
      retype(I, Grammar::EVENT);
  } else if (says(I, "waive") && type(I + 1) == Grammar::WORD &&
             (startsLine(I) || says(Next, "for") || says(Next, "because"))) {
    retype(I, Grammar::WAIVE);
    if (says(Next, "for")) {
      retype(Next, Grammar::FOR);
      for (Next += 2; !startsLine(Next) && !says(Next, "because");)
        ++Next;
    }
    if (says(Next, "because"))
      retype(Next, Grammar::BECAUSE);
  }
}

void wright::markKeywords(ArrayRef<Token *> Tokens, const AntlrInput &Input,
                          bool InProperties) {
  KeywordMarker(Tokens, Input).run(InProperties);
}
