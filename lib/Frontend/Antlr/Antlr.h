// What every ANTLR front end shares: limits, locations, and syntax errors in
// the user's terms. Nothing outside lib/Frontend sees ANTLR.

#ifndef WRIGHT_LIB_FRONTEND_ANTLR_ANTLR_H
#define WRIGHT_LIB_FRONTEND_ANTLR_ANTLR_H

#include "wright/Support/Diagnostics.h"

#include <antlr4-runtime.h>

namespace wright {

/// The text that a lexer reads, and the way back from its tokens to bytes.
class AntlrInput {
public:
  /// The runtime needs over a hundred bytes of memory for each byte of text.
  static constexpr size_t MaxBytes = 32 << 20;

  /// Returns null after reporting that \p File is too large.
  static std::unique_ptr<AntlrInput> open(const Source &File,
                                          Diagnostics &Diags);

  antlr4::CharStream *stream() { return &Stream; }
  const Source &source() const { return File; }

  Loc loc(const antlr4::Token *Token) const;
  Loc loc(antlr4::ParserRuleContext *Rule) const;
  /// The source text, which outlives the parser.
  StringRef text(Loc Where) const {
    return File.Text.substr(Where.Offset - File.Base, Where.Length);
  }
  template <typename Node> StringRef text(Node *N) const {
    return text(loc(N));
  }

private:
  explicit AntlrInput(const Source &File);
  /// ANTLR counts code points, and locations count bytes.
  size_t byteOffset(size_t CodePoint) const;

  Source File;
  antlr4::ANTLRInputStream Stream;
  /// Empty if the text is ASCII.
  std::vector<uint32_t> Offsets;
};

/// How messages name what was expected.
struct SyntaxTerms {
  /// Each stands for all tokens that can start its rule, where all of those
  /// would do. Wider rules come first.
  std::vector<std::pair<size_t, StringRef>> Rules;
  /// For tokens whose name in the grammar is not what users call them. Others
  /// are shown as their literal, or as their name in lower case and quotes. An
  /// empty term leaves the token out.
  std::vector<std::pair<size_t, StringRef>> Tokens;
};

/// Watches a parser while it lives: reports its syntax errors, and bounds its
/// depth. The grammar's lexer must end with a rule that matches any character.
class SyntaxErrors final : public antlr4::BaseErrorListener,
                           public antlr4::tree::ParseTreeListener {
public:
  static constexpr size_t MaxNesting = 200;

  SyntaxErrors(antlr4::Parser &Parser, const AntlrInput &Input,
               SyntaxTerms Terms, Diagnostics &Diags);

  /// Reports and returns false if brackets nest more than MaxNesting deep.
  /// Prediction looks ahead through them, so call this before parsing.
  bool checkNesting(ArrayRef<size_t> Openers, ArrayRef<size_t> Closers);

  /// Calls \p Parse. Returns false if it was cut short, after an error, by the
  /// limit on depth or on errors.
  bool guard(function_ref<void()> Parse);

  /// Reports "expected X, but found Y", for a parser that bails out.
  Diagnostic &report(const antlr4::RecognitionException &Error);
  /// "'x'", or "the end of the file".
  std::string describe(const antlr4::Token *Token) const;

private:
  Diagnostic &report(const antlr4::Token *Found,
                     const antlr4::misc::IntervalSet &Expected);
  std::vector<std::string> nameAll(antlr4::misc::IntervalSet Expected) const;

  void syntaxError(antlr4::Recognizer *, antlr4::Token *Found, size_t, size_t,
                   const std::string &, std::exception_ptr Error) override;
  void enterEveryRule(antlr4::ParserRuleContext *Rule) override;
  void exitEveryRule(antlr4::ParserRuleContext *) override { --Depth; }
  void visitTerminal(antlr4::tree::TerminalNode *) override {}
  void visitErrorNode(antlr4::tree::ErrorNode *) override {}

  antlr4::Parser &Parser;
  const AntlrInput &Input;
  SyntaxTerms Terms;
  Diagnostics &Diags;
  size_t Depth = 0, LastBadLine = 0;
};

} // namespace wright

#endif
