// Questions about the tokens around a place, for deciding what a word means.

#ifndef WRIGHT_LIB_FRONTEND_WRIGHT_TOKENVIEW_H
#define WRIGHT_LIB_FRONTEND_WRIGHT_TOKENVIEW_H

#include "Syntax.h"

namespace wright {

/// Questions about a list of tokens that ends with EOF.
class TokenView {
public:
  explicit TokenView(ArrayRef<antlr4::Token *> Tokens) : Tokens(Tokens) {}

  size_t type(size_t I) const { return at(I)->getType(); }
  bool is(size_t I, std::initializer_list<size_t> Types) const {
    return llvm::is_contained(Types, type(I));
  }
  bool startsLine(size_t I) const {
    return I == 0 || type(I) == antlr4::Token::EOF ||
           at(I)->getLine() != at(I - 1)->getLine();
  }
  bool isWord(size_t I) const {
    return type(I) == Grammar::WORD ||
           (type(I) >= Grammar::AND && type(I) <= Grammar::WHERE);
  }
  /// The token after the name at \p I; \p I itself if there is none.
  size_t afterName(size_t I) const {
    if (!isWord(I))
      return I;
    while (type(I + 1) == Grammar::MINUS &&
           (isWord(I + 2) || type(I + 2) == Grammar::NUMBER))
      I += 2;
    return I + 1;
  }
  /// `Name =`, or `Name[...] =`.
  bool startsDefinition(size_t I) const {
    size_t Next = afterName(I);
    if (Next == I)
      return false;
    if (is(Next, {Grammar::LBRACKET, Grammar::SUBSCRIPT})) {
      constexpr size_t LongestHead = 200;
      while (!is(Next, {Grammar::RBRACKET, Grammar::RBRACE}) &&
             Next - I < LongestHead && !startsLine(Next + 1))
        ++Next;
      ++Next;
    }
    return type(Next) == Grammar::EQUALS;
  }
  /// A keyword that is followed as only its own clause could be.
  bool startsKeywordClause(size_t I, unsigned LookAhead = 4) const {
    if (is(I, {Grammar::PROPERTIES, Grammar::CONNECT, Grammar::ENUM,
               Grammar::EVENT, Grammar::WAIVE}))
      return true;
    if (is(I, {Grammar::INSTANCES, Grammar::ATTACHMENTS, Grammar::BINDINGS,
               Grammar::CONSTRAINTS}))
      return startsLine(I + 1) || isWord(I + 1) ||
             type(I + 1) == Grammar::COLON;
    if (is(I, {Grammar::COMPUTATION, Grammar::GLUE}))
      return type(I + 1) == Grammar::EQUALS;
    if (is(I, {Grammar::PORT, Grammar::ROLE, Grammar::WHERE, Grammar::TYPE,
               Grammar::PROCESS, Grammar::CONST}))
      return !startsLine(I + 1) && isWord(I + 1) &&
             (!LookAhead || !startsKeywordClause(I + 1, LookAhead - 1));
    return is(I, {Grammar::COMPONENT, Grammar::CONNECTOR, Grammar::INTERFACE,
                  Grammar::STYLE, Grammar::END}) &&
           !startsLine(I + 1) && isWord(I + 1);
  }

  /// A keyword that stands as only the name of an instance or its type could.
  bool isKeywordAsName(size_t I) const {
    if (is(I, {Grammar::COMPONENT, Grammar::CONNECTOR}))
      return I > 0 && type(I - 1) == Grammar::COLON && !startsLine(I) &&
             startsLine(I + 1);
    if (!is(I, {Grammar::END, Grammar::INSTANCES, Grammar::ATTACHMENTS,
                Grammar::BINDINGS, Grammar::CONSTRAINTS}) ||
        startsLine(I + 1) || startsLine(I + 2))
      return false;
    return type(I + 1) == Grammar::LBRACKET ||
           (type(I + 1) == Grammar::DOT && isWord(I + 2)) ||
           (type(I + 1) == Grammar::COLON && isWord(I + 2) &&
            startsLine(afterName(I + 2)));
  }

protected:
  antlr4::Token *at(size_t I) const {
    return Tokens[std::min(I, Tokens.size() - 1)];
  }
  void retype(size_t I, size_t Type) const {
    static_cast<antlr4::CommonToken *>(at(I))->setType(Type);
  }

private:
  ArrayRef<antlr4::Token *> Tokens;
};

/// Gives each word that is a keyword only where it stands its token type, so
/// that it stays a name everywhere else. A `;` between properties gets no type.
/// With \p InProperties, the tokens start within a Properties section.
void markKeywords(ArrayRef<antlr4::Token *> Tokens, const AntlrInput &Input,
                  bool InProperties);

} // namespace wright

#endif
