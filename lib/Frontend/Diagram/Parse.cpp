#include "Parse.h"

#include "../Antlr/Antlr.h"
#include "Mermaid.h"

#include "DiagramLexer.h"
#include "DiagramParser.h"

using namespace wright;
using namespace wright::diagram;
using antlr4::tree::TerminalNode;
using Grammar = grammar::DiagramParser;

/// One lexer and parser serve all lines, since they are slow to make.
class StatementParser::Engine {
public:
  Engine(Diagram &D, Diagnostics &Diags) : D(D), Diags(Diags) {
    Lexer.Mermaid = D.isMermaid();
    Parser.removeErrorListeners();
    Parser.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
  }

  std::optional<Statement> parse(const Line &L, Form Expected);

private:
  void load(const Line &L);
  void leaveOut(Loc Where, StringRef Reason, Form Expected);
  void explain(const antlr4::RecognitionException &Error, Form Expected);
  Statement run(Form Expected);

  Name name(antlr4::ParserRuleContext *Rule);
  Name aliased(antlr4::ParserRuleContext *First, Grammar::NameContext *Second);
  Name vertex(Grammar::VertexContext *Rule);
  void addStereotype(Name &To, StringRef Text);
  void decorate(Name &To, antlr4::tree::ParseTree *Rule);
  void addTokens(Statement &To, antlr4::ParserRuleContext *Rule);

  Diagram &D;
  Diagnostics &Diags;
  Line Current;
  std::unique_ptr<AntlrInput> Input = AntlrInput::open({}, Diags);
  grammar::DiagramLexer Lexer{Input->stream()};
  antlr4::CommonTokenStream Tokens{&Lexer};
  Grammar Parser{&Tokens};
};

void StatementParser::Engine::load(const Line &L) {
  std::unique_ptr<AntlrInput> Next =
      AntlrInput::open({L.Where.File, "", L.Text, L.Where.Offset}, Diags);
  Lexer.setInputStream(Next->stream());
  Tokens.setTokenSource(&Lexer);
  Parser.setTokenStream(&Tokens);
  Input = std::move(Next);
}

void StatementParser::Engine::leaveOut(Loc Where, StringRef Reason,
                                       Form Expected) {
  Diagnostic &Warning =
      Diags.warning(Where, "this line is left out: {}", Reason);
  StringRef Text = Current.Text;
  bool IsCall = !Lexer.Mermaid && Text.ends_with(")") &&
                Text.find('(') < Text.find_first_of(" :");
  // A comment of another language draws nothing.
  if (Expected != Form::Participant && !Text.starts_with("//") &&
      !Text.starts_with("%%") && !Text.starts_with("# "))
    D.omit(Warning, IsCall ? StringRef(PreprocessFirst) : "");
}

void StatementParser::Engine::explain(const antlr4::RecognitionException &Error,
                                      Form Expected) {
  SourceManager None;
  Diagnostics Draft(None);
  SyntaxErrors Errors(Parser, *Input,
                      {{{Grammar::RuleName, "a name"}},
                       {{Grammar::ARROW, "an arrow"},
                        {Grammar::LABEL, "':'"},
                        {Grammar::BODY, "'{'"},
                        {Grammar::TERMINAL, "'[*]'"},
                        {Grammar::NAME, "a name"},
                        {Grammar::STEREOTYPE, ""},
                        {Grammar::GENERIC, ""},
                        {Grammar::STYLE, ""},
                        {Grammar::BRACKETS, ""},
                        {Grammar::HISTORY, ""},
                        {Grammar::BAR, ""},
                        {Grammar::STRING, ""},
                        {Grammar::TAG, ""},
                        {Grammar::OPEN, ""},
                        {Grammar::OTHER, ""}}},
                      Draft);
  Diagnostic Found = Errors.report(Error);
  Parser.removeErrorListeners();
  Parser.removeParseListeners();
  StringRef Message = Found.Message;
  std::string Reason = Message.consume_back("the end of the file")
                           ? Message.str() + "the end of the line"
                           : Found.Message;
  bool IsExact = Current.Where.Length == Current.Text.size();
  leaveOut(IsExact ? Found.Where : Current.Where, Reason, Expected);
}

Name StatementParser::Engine::name(antlr4::ParserRuleContext *Rule) {
  if (!Rule)
    return {};
  StringRef Text = Input->text(Rule);
  Name Result;
  Result.Where = Current.slice(Text).Where;
  bool IsQuoted =
      Rule->start == Rule->stop && Rule->start->getType() == Grammar::STRING;
  Result.Id = IsQuoted ? Text.drop_front().drop_back() : Text;
  return Result;
}

/// What is drawn comes first, unless only the second is in quotes.
Name StatementParser::Engine::aliased(antlr4::ParserRuleContext *First,
                                      Grammar::NameContext *Second) {
  Name Result = name(First);
  if (!Second)
    return Result;
  Result.Shown = name(Second).Id;
  if (!Second->STRING() || First->start->getType() == Grammar::STRING)
    std::swap(Result.Id, Result.Shown);
  return Result;
}

Name StatementParser::Engine::vertex(Grammar::VertexContext *Rule) {
  if (!Rule)
    return {};
  Name Result = name(Rule->name());
  Result.Where = Current.slice(Input->text(Rule)).Where;
  if (size_t Last = Rule->stop->getType();
      Last == Grammar::HISTORY || Last == Grammar::TERMINAL)
    Result.Mark = Input->text(Rule->stop);
  if (Rule->BAR()) {
    Result.Id = Input->text(Rule).trim('=');
    Result.Mark = "==";
  }
  return Result;
}

void StatementParser::Engine::addStereotype(Name &To, StringRef Text) {
  // `<<`, `[[` and the guillemets are all two bytes long.
  To.Stereotypes.push_back(Text.drop_front(2).drop_back(2).trim());
}

void StatementParser::Engine::decorate(Name &To,
                                       antlr4::tree::ParseTree *Rule) {
  auto *Decoration = dynamic_cast<Grammar::DecorationContext *>(Rule);
  if (!Decoration)
    return;
  StringRef Text = Input->text(Decoration);
  if (Decoration->STEREOTYPE() || (Lexer.Mermaid && Text.starts_with("[[")))
    addStereotype(To, Text);
}

/// Takes the arrow, decorations, label and body that are directly in \p Rule.
void StatementParser::Engine::addTokens(Statement &To,
                                        antlr4::ParserRuleContext *Rule) {
  for (antlr4::tree::ParseTree *Child : Rule->children) {
    auto *Terminal = dynamic_cast<TerminalNode *>(Child);
    if (!Terminal) {
      decorate(To.Arrow.empty() ? To.Left : To.Right, Child);
      continue;
    }
    StringRef Text = Input->text(Terminal->getSymbol());
    switch (Terminal->getSymbol()->getType()) {
    case Grammar::ARROW:
      if (!To.Arrow.empty()) {
        To.Marks += Text;
        break;
      }
      Text = trimBlanks(Text);
      // A bracket at either end is the border of the diagram.
      for (size_t I = 0; I < Text.size(); ++I) {
        bool IsStyle = Text[I] == '[' && Text.substr(I).contains(']') &&
                       (I > 0 || Text.find_first_of("#hdb") == 1);
        size_t Close = IsStyle ? Text.find(']', I) : I;
        To.IsHidden |= Text.slice(I, Close).contains("hidden");
        if (Close == I)
          To.Arrow += Text[I];
        I = Close;
      }
      break;
    case Grammar::OTHER:
      To.Marks += Text;
      break;
    case Grammar::LPAREN:
      To.PairIsLeft |= To.Arrow.empty();
      break;
    case Grammar::LABEL:
      To.Label = Current.slice(Text.drop_front());
      break;
    case Grammar::BODY:
      To.Body = Current.slice(Text.drop_front());
      break;
    case Grammar::OPEN:
      To.OpensText = true;
      break;
    default:
      break;
    }
  }
}

Statement StatementParser::Engine::run(Form Expected) {
  Statement S;
  if (Expected <= Form::Participant) {
    Grammar::DeclarationContext *Rule = Parser.declaration();
    S.Left = aliased(Rule->first, Rule->second);
    addTokens(S, Rule);
    for (Grammar::ClauseContext *Clause : Rule->clause()) {
      for (Grammar::BaseContext *Parent : Clause->base())
        S.Others.push_back(name(Parent->name()));
      for (Grammar::DecorationContext *Decoration : Clause->decoration())
        decorate(S.Left, Decoration);
    }
  } else if (Expected == Form::Package) {
    Grammar::PackageDeclarationContext *Rule = Parser.packageDeclaration();
    S.Left = aliased(Rule->first, Rule->second);
    addTokens(S, Rule);
  } else if (Expected == Form::StateLine) {
    Grammar::StateLineContext *Rule = Parser.stateLine();
    S.Left = vertex(Rule->from);
    S.Right = vertex(Rule->to);
    addTokens(S, Rule);
  } else if (Expected == Form::ClassLine) {
    Grammar::ClassLineContext *Rule = Parser.classLine();
    S.Left = name(Rule->from);
    S.Right = name(Rule->to);
    if (Rule->partner)
      S.Others.push_back(name(Rule->partner));
    addTokens(S, Rule);
  } else if (Expected == Form::Annotation) {
    Grammar::AnnotationContext *Rule = Parser.annotation();
    S.Left = name(Rule->name());
    addStereotype(S.Left, Input->text(Rule->start));
  } else {
    Grammar::PlantMessageContext *Rule = Parser.plantMessage();
    for (Grammar::PartyContext *Party : Rule->party())
      (Party == Rule->from ? S.Left
       : Party == Rule->to ? S.Right
                           : S.Others.emplace_back()) =
          aliased(Party->first, Party->second);
    addTokens(S, Rule);
  }
  return S;
}

std::optional<Statement> StatementParser::Engine::parse(const Line &L,
                                                        Form Expected) {
  if (L.Text.size() > MaxLength) {
    Diags.error(L.slice(L.Text.take_front()).Where,
                "this line is longer than the limit of {} bytes", MaxLength);
    return std::nullopt;
  }
  Current = L;
  Lexer.States = Expected == Form::StateLine;
  if (Lexer.Mermaid) {
    std::optional<Statement> S =
        Expected == Form::StateLine     ? mermaid::parseStateLine(L)
        : Expected == Form::State       ? mermaid::parseState(L)
        : Expected == Form::Message     ? mermaid::parseMessage(L)
        : Expected == Form::Participant ? mermaid::parseParticipant(L)
                                        : std::nullopt;
    if (!S && Expected == Form::Message)
      leaveOut(L.Where, "a message is written like 'a ->> b : text'", Expected);
    else if (!S && Expected == Form::Participant)
      leaveOut(L.Where, "expected the name of a participant", Expected);
    if (S || Expected == Form::Message || Expected == Form::Participant)
      return S;
  }
  load(L);
  try {
    return run(Expected);
  } catch (const antlr4::ParseCancellationException &Cancelled) {
    try {
      std::rethrow_if_nested(Cancelled);
    } catch (const antlr4::RecognitionException &Error) {
      explain(Error, Expected);
    }
  }
  return std::nullopt;
}

StatementParser::StatementParser(Diagram &D, Diagnostics &Diags)
    : Antlr(std::make_unique<Engine>(D, Diags)) {}

StatementParser::~StatementParser() = default;

std::optional<Statement> StatementParser::parse(const Line &L, Form Expected) {
  return Antlr->parse(L, Expected);
}
