// The tokens of a guard or an action.

#ifndef WRIGHT_LIB_FRONTEND_DATA_LEXED_H
#define WRIGHT_LIB_FRONTEND_DATA_LEXED_H

#include "Parser.h"

#include "ExpressionLexer.h"
#include "ExpressionParser.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace wright::data {

using Grammar = grammar::ExpressionParser;

inline constexpr size_t MaxExpressionTokens = 10 * MaxExpressionDepth;

class Lexed {
public:
  Lexed(StringRef Text, bool IsScript)
      : Input(Text.str()), Lexer(&Input), Stream(&Lexer) {
    Lexer.IsScript = IsScript;
    Lexer.removeErrorListeners();
    Stream.fill();
    Tokens = Stream.getTokens();
    Tokens.pop_back();
  }

  static bool accepts(StringRef Text) {
    const llvm::UTF8 *At = Text.bytes_begin();
    return llvm::isLegalUTF8String(&At, Text.bytes_end());
  }
  static bool isName(StringRef Text) {
    if (llvm::all_of(Text, [](char C) { return llvm::isAlpha(C) || C == '_'; }))
      return true;
    Lexed Word(Text, false);
    return Word.Tokens.size() == 1 &&
           Word.Tokens[0]->getType() == Grammar::NAME &&
           Word.Tokens[0]->getText() == Text;
  }
  std::string text(size_t First, size_t End) {
    return Input.getText(antlr4::misc::Interval(
        Tokens[First]->getStartIndex(), Tokens[End - 1]->getStopIndex()));
  }
  /// One spelling for all ways of placing blanks.
  std::string normal(size_t First, size_t End) const {
    std::string Text;
    auto IsWord = [](char C) {
      return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C);
    };
    for (size_t I = First; I < End; ++I) {
      std::string Next = Tokens[I]->getText();
      bool IsApart = I > First && Tokens[I]->getStartIndex() >
                                      Tokens[I - 1]->getStopIndex() + 1;
      Text +=
          (IsApart && IsWord(Text.back()) && IsWord(Next.front()) ? " " : "") +
          Next;
    }
    return Text;
  }
  /// How token \p I changes the depth of brackets.
  int opens(size_t I) const {
    std::string Sign = Tokens[I]->getText();
    return Sign.size() != 1 ? 0
                            : StringRef("([{").contains(Sign[0]) -
                                  StringRef(")]}").contains(Sign[0]);
  }
  /// Whether a token of this range is outside brackets, and is one of \p Words
  /// in any case.
  bool hasOutside(size_t First, size_t End, ArrayRef<StringRef> Words) const {
    for (int Depth = 0; First < End; Depth += opens(First++))
      if (!Depth && llvm::is_contained(
                        Words, StringRef(Tokens[First]->getText()).lower()))
        return true;
    return false;
  }
  /// Null if the text is no \p Rule. Each operator may cost a level of stack.
  template <typename Context> Context *parse(Context *(Grammar::*Rule)()) {
    int Depth = 0;
    for (size_t I = 0; I < Tokens.size(); ++I) {
      Depth += opens(I);
      if (Depth > int(MaxExpressionDepth) || I > MaxExpressionTokens)
        return nullptr;
    }
    Reader.emplace(&Stream);
    Reader->removeErrorListeners();
    Reader->setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
    Reader->getInterpreter<antlr4::atn::ParserATNSimulator>()
        ->setPredictionMode(antlr4::atn::PredictionMode::SLL);
    try {
      return (*Reader.*Rule)();
    } catch (const antlr4::ParseCancellationException &) {
      return nullptr;
    }
  }

  std::vector<antlr4::Token *> Tokens;

private:
  antlr4::ANTLRInputStream Input;
  grammar::ExpressionLexer Lexer;
  antlr4::CommonTokenStream Stream;
  std::optional<Grammar> Reader;
};

} // namespace wright::data

#endif
