// Parses clause after clause, and resumes at the next one after an error.

#include "Nester.h"
#include "TokenView.h"

#include "WrightLexer.h"

using namespace wright;
using antlr4::ParserRuleContext;
using antlr4::Token;

namespace {
/// Explains text that the parser could not even tell to be some kind of clause.
struct StrayText {
  ArrayRef<Token *> Tokens;
  const AntlrInput &Input;
  SyntaxErrors &Errors;
  ast::Program &Program;
  Nester &Nest;
  Diagnostics &Diags;

  bool startsLine(size_t I) const { return TokenView(Tokens).startsLine(I); }

  /// For a token of this type after a whole process.
  StringRef adviceFor(size_t Type) const {
    bool Joins = Type >= Grammar::ARROW && Type <= Grammar::SEMI;
    bool Compares = Type >= Grammar::EQUAL && Type <= Grammar::GREATER;
    if ((Joins || Compares) && Nest.dropLastGuard())
      return Joins ? "; a 'when' guard ends a process, so put a guarded option "
                     "in brackets"
                   : "; join two comparisons with 'and'";
    if (Type == Grammar::BAR)
      return "; did you mean '[]', '|~|' or '||'?";
    bool StartsOperand =
        (Type >= Grammar::TICK && Type <= Grammar::WHERE) ||
        llvm::is_contained(
            {Grammar::WORD, Grammar::LPAREN, Grammar::UNDERSCORE}, Type);
    return StartsOperand ? "; is an operator such as '->' missing between them?"
                         : "";
  }

  /// Returns false if the parser's own account is the better one.
  bool explain(size_t Start, size_t At) const {
    Nester::Section In = Nest.section();
    Token *First = Tokens[Start];
    size_t Type = First->getType();
    auto Expected = [&](StringRef What, size_t Found) {
      Diags.error(Input.loc(Tokens[Found]), "expected {}, but found {}", What,
                  Errors.describe(Tokens[Found]));
      return true;
    };
    std::optional<StringRef> Keyword;
    if (Type == Grammar::WORD && startsLine(Start))
      Keyword = closestName(Input.text(First),
                            {"Component", "Connector", "Port", "Role",
                             "Instances", "Attachments", "Configuration",
                             "Interface", "where", "Bindings", "Constraints",
                             "Style", "Type", "Properties"});
    if (Keyword) {
      Diags.error(Input.loc(First), "unknown keyword '{}'; did you mean '{}'?",
                  Input.text(First), *Keyword);
      return true;
    }
    if (Type == Grammar::RPAREN) {
      Diags.error(Input.loc(First), "this ')' closes nothing");
      return true;
    }
    if (llvm::is_contained(
            {Grammar::PORT, Grammar::ROLE, Grammar::TYPE, Grammar::CONST},
            Type))
      return Expected(At == Start + 1 ? "a name" : "'='", At);
    if (Type == Grammar::COMPUTATION || Type == Grammar::GLUE)
      return Expected("'='", Start + 1);
    if (In == Nester::Section::Instances && At > Start &&
        Tokens[Start + 1]->getType() == Grammar::WORD)
      return Expected("':' between an instance and its type", Start + 1);
    if (In == Nester::Section::Instances && Type == Grammar::LPAREN &&
        !startsLine(Start)) {
      Diags.error(Input.loc(First), "each argument here must be an expression "
                                    "or the name of an interface type");
      Nest.dropLastInstance();
      return true;
    }
    if (In == Nester::Section::Properties && Type == Grammar::COLON &&
        Start > 1 && startsLine(Start - 1)) {
      Diags.error(Input.loc(Tokens[Start - 2]), "expected an event after {}",
                  Errors.describe(Tokens[Start - 2]));
      return true;
    }
    if (In == Nester::Section::Properties && !startsLine(Start) && Start > 0) {
      Diags
          .error(Input.loc(First), "did not expect {} after a whole property",
                 Errors.describe(First))
          .suggest(Input.text(First), {"after", "until", "with", "without"});
      return true;
    }
    if (In == Nester::Section::Properties)
      return Expected("a property, as in 'Name: never a.P.e'", Start);
    if (In != Nester::Section::Declarations)
      return false;
    if (Start == 0 || (startsLine(Start) && At > Start &&
                       Tokens[At]->getType() != Grammar::ARROW))
      return Expected(
          "a declaration, such as 'Component', 'Connector' or 'Port'", Start);
    Diags.error(Input.loc(First), "did not expect {} after {}{}",
                Errors.describe(First), Errors.describe(Tokens[Start - 1]),
                adviceFor(Type));
    Program.BeforeGaps.insert(Input.loc(Tokens[Start - 1]));
    return true;
  }
};
} // namespace

/// `when` and `not` may also be names, so the cost of predicting a run of them
/// soars with its length. Reports and returns false if such a run is too long,
/// or one of minus signs.
static bool checkRuns(ArrayRef<Token *> Tokens, const AntlrInput &Input,
                      Diagnostics &Diags) {
  constexpr size_t MaxRun = 20;
  // One for each open bracket.
  std::vector<size_t> Runs{0};
  size_t Signs = 0;
  for (const Token *Next : Tokens) {
    size_t Type = Next->getType();
    Signs = Type == Grammar::MINUS ? Signs + 1 : 0;
    if (Signs > SyntaxErrors::MaxNesting) {
      Diags.error(Input.loc(Next), "minus signs nest past the limit of {}",
                  SyntaxErrors::MaxNesting);
      return false;
    }
    if (Type == Grammar::LPAREN) {
      Runs.push_back(0);
    } else if (Type == Grammar::RPAREN && Runs.size() > 1) {
      Runs.pop_back();
    } else if (Type != Grammar::WHEN && Type != Grammar::NOT) {
      Runs.back() = 0;
    } else if (++Runs.back() > MaxRun) {
      Diags.error(Input.loc(Next),
                  "guards or negations in a row nest past the limit of {}",
                  MaxRun);
      return false;
    }
  }
  return true;
}

/// Adds the keyword that one of the last two words of a property is a slip for.
static void suggestForm(Diagnostic &D, ArrayRef<Token *> Tokens,
                        const AntlrInput &Input) {
  for (Token *Word : llvm::reverse(Tokens.take_back(2))) {
    auto Meant =
        closestName(Input.text(Word),
                    {"never", "after", "until", "with", "without", "precedes",
                     "each", "leads", "possibly", "follows", "always"});
    if (Word->getType() == Grammar::WORD && Meant &&
        *Meant != Input.text(Word)) {
      D.Message += fmt::format("; did you mean '{}' for '{}'?", *Meant,
                               Input.text(Word));
      return;
    }
  }
}

/// Only blanks and comments lie between tokens.
static void findComments(const TokenList &Tokens, const AntlrInput &Input,
                         std::vector<Loc> &Comments) {
  const Source &File = Input.source();
  size_t From = 0;
  for (const std::unique_ptr<Token> &Next : Tokens) {
    Loc At = Next->getType() == Token::EOF ? File.locAt(File.Text.size())
                                           : Input.loc(Next.get());
    StringRef Gap = File.Text.slice(From, At.Offset - File.Base);
    while (!(Gap = Gap.substr(Gap.find('/'))).empty()) {
      StringRef Comment =
          Gap.take_front(Gap.starts_with("//") ? Gap.find_first_of("\r\n")
                                               : Gap.find("*/", 2) + 2);
      Comments.push_back(File.loc(Comment));
      Gap = Gap.drop_front(Comment.size());
    }
    From = At.Offset + At.Length - File.Base;
  }
}

void wright::parseWright(const Source &File, ast::Program &Program,
                         Diagnostics &Diags, bool InProperties) {
  std::unique_ptr<AntlrInput> Input = AntlrInput::open(File, Diags);
  if (!Input)
    return;
  grammar::WrightLexer Lexer(Input->stream());
  TokenList Lexed = Lexer.getAllTokens();
  Lexed.push_back(Lexer.nextToken());
  findComments(Lexed, *Input, Program.Comments);
  antlr4::ListTokenSource Mended(
      mendTokens(std::move(Lexed), *Input, Diags, InProperties));
  antlr4::CommonTokenStream Stream(&Mended);
  Stream.fill();
  std::vector<Token *> Tokens = Stream.getTokens();

  Grammar Parser(&Stream);
  Parser.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
  Parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  SyntaxErrors Errors(Parser, *Input,
                      {{{Grammar::RuleOperand, "a process"},
                        {Grammar::RuleGlob, "an event"},
                        {Grammar::RuleExpr, "an expression"},
                        {Grammar::RuleSum, "an expression"},
                        {Grammar::RuleWord, "a name"}},
                       {{Grammar::ARROW, "'->'"},
                        {Grammar::EQUALS, "'='"},
                        {Grammar::COLON, "':'"},
                        {Grammar::COMMA, "','"},
                        {Grammar::SEMI, "';'"},
                        {Grammar::AT, "'@'"},
                        {Grammar::LPAREN, "'('"},
                        {Grammar::RPAREN, "')'"},
                        {Grammar::EXTERNAL, "'[]'"},
                        {Grammar::INTERNAL, "'|~|'"},
                        {Grammar::PARALLEL, "'||'"},
                        {Grammar::VERBATIM, "an expression"},
                        {Grammar::STRING, "text in quotes"},
                        {Grammar::MINUS, ""},
                        {Grammar::SUBSCRIPT, ""},
                        {Grammar::RBRACE, ""}}},
                      Diags);
  Parser.removeErrorListeners();
  if (!checkRuns(Tokens, *Input, Diags) ||
      !Errors.checkNesting(
          {Grammar::LPAREN, Grammar::LBRACKET, Grammar::LBRACE,
           Grammar::SUBSCRIPT},
          {Grammar::RPAREN, Grammar::RBRACKET, Grammar::RBRACE}))
    return;

  Nester Nest(*Input, Tokens, Program, Diags, InProperties);
  auto ParseClause = [&]() -> ParserRuleContext * {
    if (Nest.section() == Nester::Section::Bindings)
      return Parser.bindingClause();
    if (Nest.section() == Nester::Section::Constraints)
      return Parser.constraintClause();
    if (Nest.section() == Nester::Section::Properties)
      return Parser.propertyClause();
    return Parser.clause();
  };
  auto Recover = [&](size_t Start, const antlr4::RecognitionException &Error) {
    size_t At = Error.getOffendingToken()->getTokenIndex();
    antlr4::tree::ParseTree *Clause = Error.getCtx();
    // Any two words look like the start of an attachment.
    auto *Link = dynamic_cast<Grammar::AttachmentContext *>(Clause);
    if (Link && !Link->AS() && Nest.section() != Nester::Section::Attachments)
      Clause = Link->parent;
    if (Tokens[At]->getType() == Grammar::UNKNOWN) {
      Diags.error(Input->loc(Tokens[At]),
                  "the character {} has no meaning in Wright{}",
                  Errors.describe(Tokens[At]),
                  Input->text(Tokens[At]) == "\\"
                      ? "; to hide events, use the pass 'observe'"
                      : "");
      if (At > 0)
        Program.BeforeGaps.insert(Input->loc(Tokens[At - 1]));
    } else if (Clause->parent ||
               !StrayText{Tokens, *Input, Errors, Program, Nest, Diags}.explain(
                   Start, At)) {
      Diagnostic &Found = Errors.report(Error);
      if (Nest.section() == Nester::Section::Properties)
        suggestForm(Found, ArrayRef(Tokens).slice(Start, At + 1 - Start),
                    *Input);
      Token *Opener = static_cast<ParserRuleContext *>(Error.getCtx())->start;
      if (Opener->getType() == Grammar::LPAREN &&
          StringRef(Found.Message).contains("')'"))
        Found.note(Input->loc(Opener), "to match this '('");
    }
    while (Clause->parent && Clause->parent->parent)
      Clause = Clause->parent;
    if (Clause->parent)
      Nest.add(static_cast<ParserRuleContext *>(Clause));
    size_t Resume = Clause->parent ? std::max(At, Start + 1) : Start + 1;
    while (!seemsToStartClause(Tokens, Resume))
      ++Resume;
    // The rest of a process hides no declaration, nor does a stray symbol.
    bool InProcess = dynamic_cast<Grammar::ProcessContext *>(
        Clause->children.empty() ? nullptr : Clause->children.back());
    if (!InProcess &&
        (Resume > Start + 1 || Tokens[Start]->getType() == Grammar::WORD))
      Nest.markDamaged();
    Stream.seek(Resume);
  };

  bool Finished = Errors.guard([&] {
    while (Stream.LA(1) != Token::EOF && !Diags.hasTooManyErrors()) {
      size_t Start = Stream.index();
      try {
        Nest.add(static_cast<ParserRuleContext *>(ParseClause()->children[0]));
      } catch (const antlr4::ParseCancellationException &Cancelled) {
        try {
          std::rethrow_if_nested(Cancelled);
        } catch (const antlr4::RecognitionException &Error) {
          Recover(Start, Error);
        }
      }
    }
  });
  if (!Finished)
    Nest.markDamaged();
}
