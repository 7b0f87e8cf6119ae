// Reads the scenario language.

#include "../Antlr/Antlr.h"
#include "../Uml/Notation.h"
#include "../Wright/Reader.h"
#include "ScenarioLexer.h"
#include "ScenarioParser.h"

#include "Frontend/Words.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/StringTable.h"

using namespace wright;
using Syntax = grammar::ScenarioParser;

namespace {
/// Turns the parse tree of one scenario into its IR.
class ScenarioBuilder {
public:
  ScenarioBuilder(const AntlrInput &Input, Diagnostics &Diags)
      : Input(Input), Diags(Diags) {}

  std::unique_ptr<Scenario> build(Syntax::ScenarioContext *Tree);

private:
  std::string unquote(StringRef Text);
  Scenario::LifelineId lifelineFor(Syntax::EndContext *End);
  void addBlock(Syntax::BlockContext *Block);
  void addMessage(Syntax::MessageContext *Message);
  void addFragment(Syntax::Fragment_Context *Fragment);
  void declare(Syntax::LifelineContext *Declaration);
  void setBounds(Scenario::Item &Loop, Syntax::BoundsContext *Bounds);

  const AntlrInput &Input;
  Diagnostics &Diags;
  std::unique_ptr<Scenario> Result;
  StringTable Lifelines;
};
} // namespace

/// Quoted text is a JSON string.
std::string ScenarioBuilder::unquote(StringRef Text) {
  if (!Text.starts_with("\""))
    return Text.str();
  if (std::optional<std::string> Plain = parseJsonString(Text))
    return *Plain;
  Diags.error(
      Input.source().loc(Text),
      "this quoted text is malformed; write a backslash as '\\\\' and a "
      "tab as '\\t'");
  return Text.str();
}

Scenario::LifelineId ScenarioBuilder::lifelineFor(Syntax::EndContext *End) {
  if (End->start->getType() != Syntax::WORD && !End->name())
    return {};
  std::string Name = unquote(Input.text(End->start));
  if (End->stop != End->start)
    Name += Input.text(End->stop);
  Scenario::LifelineId Id(Lifelines.intern(Name));
  if (!Result->Lifelines.contains(Id))
    Result->Lifelines.add({std::move(Name), "", Input.loc(End)});
  return Id;
}

void ScenarioBuilder::addMessage(Syntax::MessageContext *Message) {
  using Sort = Scenario::MessageSort;
  Sort What = Message->REPLY() ? Sort::Reply : Sort::Call;
  if (Message->start != Message->from->start)
    What = Message->CREATE() ? Sort::Create : Sort::Destroy;
  Scenario::LifelineId From = lifelineFor(Message->from);
  Scenario::LifelineId To = lifelineFor(Message->to);
  Syntax::LabelContext *Label = Message->label();
  StringRef Text = Input.text(Label), First = Input.text(Label->start);
  Scenario::Item &Item =
      Result->addMessage(From, To, Text, Input.loc(Label), What);
  StringRef Rest = Text.drop_front(First.size()).trim();
  if (Label->start->getType() != Syntax::STRING ||
      (!Rest.empty() && Rest != "*"))
    return;
  Item.Repeats = !Rest.empty();
  Item.Text = unquote(First);
  // Its quotes tell a message of this name from an automatic transition.
  if (Item.Text == "#")
    Item.Text = "\"#\"";
}

void ScenarioBuilder::setBounds(Scenario::Item &Loop,
                                Syntax::BoundsContext *Bounds) {
  auto Read = [&](antlr4::Token *Number) {
    uint32_t Value = Scenario::Unbounded;
    if (Number->getType() == Syntax::NUMBER &&
        (Input.text(Number).getAsInteger(10, Value) ||
         Value == Scenario::Unbounded))
      Diags.error(Input.loc(Number), "this number is too large");
    return Value;
  };
  Loop.Min = Read(Bounds->min);
  Loop.Max = Bounds->max ? Read(Bounds->max) : Loop.Min;
  if (Loop.Min > Loop.Max)
    Diags.error(
        Input.loc(Bounds),
        "a loop's least number of rounds must come before its greatest");
}

void ScenarioBuilder::addFragment(Syntax::Fragment_Context *Fragment) {
  bool IsFirst = true;
  for (Syntax::OperandContext *Operand : Fragment->operand()) {
    std::string Guard;
    if (Operand->start->getType() == Syntax::BRACKETS) {
      StringRef Text =
          Input.text(Operand->start).drop_front().drop_back().trim();
      bool IsQuoted = Text.starts_with("\"") && Text.ends_with("\"") &&
                      Text.count('"') == 2 + Text.count("\\\"");
      Guard = IsQuoted ? unquote(Text) : Text.str();
    }
    if (std::exchange(IsFirst, false)) {
      Scenario::Item &Begin =
          Result->begin(uml::parseOperator(Input.text(Fragment->op))
                            .value_or(Scenario::Operator::Seq),
                        Input.loc(Fragment->op), Guard);
      if (Syntax::BoundsContext *Bounds = Fragment->bounds())
        setBounds(Begin, Bounds);
    } else {
      Result->next(Input.loc(Operand->start), Guard);
    }
    addBlock(Operand->block());
  }
  Result->end();
}

void ScenarioBuilder::declare(Syntax::LifelineContext *Declaration) {
  Scenario::LifelineId Id = lifelineFor(Declaration->end());
  if (!Id) {
    Diags.error(Input.loc(Declaration->end()), "a lifeline needs a name");
    return;
  }
  if (!Declaration->name())
    return;
  Scenario::Lifeline &Line = Result->Lifelines[Id];
  std::string Class = unquote(Input.text(Declaration->name()));
  if (!Line.Class.empty() && Line.Class != Class)
    Diags.error(Input.loc(Declaration->name()),
                "lifeline '{}' already has the class '{}'", Line.Name,
                Line.Class);
  Line.Class = std::move(Class);
}

void ScenarioBuilder::addBlock(Syntax::BlockContext *Block) {
  for (antlr4::tree::ParseTree *Child : Block->children) {
    if (Child->children.empty())
      continue;
    if (auto *Message = dynamic_cast<Syntax::MessageContext *>(Child))
      addMessage(Message);
    else if (auto *Fragment = dynamic_cast<Syntax::Fragment_Context *>(Child))
      addFragment(Fragment);
    else if (auto *Ref = dynamic_cast<Syntax::ReferenceContext *>(Child))
      Result->addRef(unquote(Input.text(Ref->name())), Input.loc(Ref->name()));
    else if (auto *Declaration = dynamic_cast<Syntax::LifelineContext *>(Child))
      declare(Declaration);
  }
}

std::unique_ptr<Scenario>
ScenarioBuilder::build(Syntax::ScenarioContext *Tree) {
  Result = std::make_unique<Scenario>(unquote(Input.text(Tree->name())),
                                      Input.loc(Tree->name()));
  addBlock(Tree->block());
  return std::move(Result);
}

static SyntaxTerms scenarioTerms() {
  return {{{Syntax::RuleLabel, "a message's name"},
           {Syntax::RuleMessage, "a message"},
           {Syntax::RuleEnd, "a lifeline"},
           {Syntax::RuleName, "a name"}},
          {{Syntax::NL, ""},
           {Syntax::BRACKETS, ""},
           {Syntax::CALL, "'->'"},
           {Syntax::REPLY, ""},
           {Syntax::COLON, "':'"},
           {Syntax::NUMBER, "a number"},
           {Syntax::WORD, "a name"},
           {Syntax::STRING, "a name"}}};
}

/// Reports the slips that the parser would notice only later, and describe less
/// well: an unclosed quote, comment or brace, and a misspelt keyword.
static bool checkTokens(ArrayRef<antlr4::Token *> Tokens,
                        const AntlrInput &Input, Diagnostics &Diags) {
  SmallVector<antlr4::Token *> Open;
  for (auto [I, Token] : llvm::enumerate(Tokens)) {
    size_t Type = Token->getType();
    if (Type == Syntax::QUOTE) {
      Diags.error(Input.loc(Token), "this {} does not end",
                  Input.text(Token) == "/*" ? "comment" : "quoted text");
      return false;
    }
    if (Type == Syntax::CLOSE && Open.empty()) {
      Diags.error(Input.loc(Token), "this '}}' closes nothing");
      return false;
    }
    if (Type == Syntax::CLOSE)
      Open.pop_back();
    if (Type != Syntax::OPEN)
      continue;
    Open.push_back(Token);
    if (I < 2 || Tokens[I - 1]->getType() != Syntax::WORD ||
        !llvm::is_contained<size_t>({Syntax::NL, Syntax::OPEN, Syntax::CLOSE},
                                    Tokens[I - 2]->getType()))
      continue;
    StringRef Word = Input.text(Tokens[I - 1]);
    if (Open.size() == 1 && Word.equals_insensitive("where")) // In a property.
      continue;
    Diags.error(Input.loc(Tokens[I - 1]), "unknown keyword '{}'", Word)
        .suggest(Word, {"alt", "else", "opt", "loop", "par", "and", "break",
                        "critical", "neg", "seq"});
    return false;
  }
  if (!Open.empty())
    Diags.error(Input.loc(Open.back()), "this '{{' is never closed");
  return Open.empty();
}

/// Reports an operand that the fragment before it cannot have, and an arrow
/// that points left. The parser would take the first for a lifeline. The braces
/// of
/// \p Tokens must be balanced.
static bool checkStatements(ArrayRef<antlr4::Token *> Tokens,
                            const AntlrInput &Input, Diagnostics &Diags) {
  auto IsOneOf = [](antlr4::Token *Token, std::initializer_list<size_t> Types) {
    return Token && llvm::is_contained(Types, Token->getType());
  };
  // The first tokens of the open blocks' fragments, of the one that was closed
  // just before this statement, and of this statement.
  SmallVector<antlr4::Token *> Open;
  antlr4::Token *Closed = nullptr, *Head = nullptr;
  bool IsBetween = true, IsInLabel = false;
  for (antlr4::Token *Token : Tokens) {
    if (IsOneOf(Token, {Syntax::OPEN})) {
      bool IsElse = IsOneOf(Head, {Syntax::ELSE}),
           Continues = Closed && (IsElse || IsOneOf(Head, {Syntax::AND}));
      if (Continues &&
          (IsOneOf(Closed, {Syntax::OPT, Syntax::LOOP, Syntax::BREAK,
                            Syntax::CRITICAL, Syntax::NEG}) ||
           (IsElse ? IsOneOf(Closed, {Syntax::PAR, Syntax::SEQ})
                   : IsOneOf(Closed, {Syntax::ALT})))) {
        Diags.error(Input.loc(Head),
                    "'{}' can follow only {}, and this follows '{}'",
                    Input.text(Head), IsElse ? "'alt'" : "'par' or 'seq'",
                    Input.text(Closed));
        return false;
      }
      Open.push_back(Continues ? Closed : Head);
      Closed = Head = nullptr;
    } else if (IsOneOf(Token, {Syntax::CLOSE})) {
      Closed = Open.pop_back_val();
      Head = nullptr;
    } else if (!IsOneOf(Token, {Syntax::NL}) && Input.text(Token) != ";") {
      if (std::exchange(IsBetween, false) && std::exchange(Head, Token))
        Closed = nullptr;
      IsInLabel |= IsOneOf(Token, {Syntax::COLON});
      StringRef Rest = Input.source().Text.substr(Input.loc(Token).Offset -
                                                  Input.source().Base);
      if (IsInLabel || Open.empty() ||
          !IsOneOf(Open.front(), {Syntax::SCENARIO}) ||
          !(Rest.starts_with("<-") || Rest.starts_with("<<-") ||
            Rest.starts_with("\u2190")))
        continue;
      Diags.error(Input.loc(Token), "an arrow must point to the right; put the "
                                    "sender first, as in 'a -> b'");
      return false;
    }
    IsBetween = true;
    IsInLabel = false;
  }
  return true;
}

/// \p Seen has where each scenario of the language so far is declared.
static void readScenarios(const Source &File, llvm::StringMap<Loc> &Seen,
                          Module &M, Session &S) {
  Diagnostics &Diags = S.Diags;
  std::unique_ptr<AntlrInput> Input = AntlrInput::open(File, Diags);
  if (!Input)
    return;
  grammar::ScenarioLexer Lexer(Input->stream());
  antlr4::CommonTokenStream Tokens(&Lexer);
  Syntax Parser(&Tokens);
  Parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  size_t ErrorsBefore = Diags.numErrors();
  SyntaxErrors Errors(Parser, *Input, scenarioTerms(), Diags);
  Syntax::FileContext *Tree = nullptr;
  if (!Errors.checkNesting(Syntax::OPEN, Syntax::CLOSE) ||
      !checkTokens(Tokens.getTokens(), *Input, Diags) ||
      !checkStatements(Tokens.getTokens(), *Input, Diags) ||
      !Errors.guard([&] { Tree = Parser.file(); }) ||
      Diags.numErrors() != ErrorsBefore)
    return;
  for (Syntax::ScenarioContext *One : Tree->scenario()) {
    std::unique_ptr<Scenario> Read = ScenarioBuilder(*Input, Diags).build(One);
    auto [Earlier, IsNew] = Seen.try_emplace(Read->name(), Read->loc());
    if (IsNew)
      M.add(std::move(Read));
    else
      Diags.error(Read->loc(), "scenario '{}' is declared twice", Read->name())
          .note(Earlier->second, "first declared here");
  }
  std::vector<Source> Pieces;
  for (Syntax::PropertyContext *One : Tree->property()) {
    if (One->start == One->stop)
      Diags.error(Input->loc(One), "expected a name, ':' and what must hold");
    else
      Pieces.push_back(File.slice(
          Input->text(One).drop_front(Input->text(One->start).size())));
  }
  if (Pieces.empty())
    return;
  auto List = std::make_unique<PropertyList>(File.stem(), File.wholeFile());
  List->Properties = readProperties(Pieces, S);
  if (Diags.numErrors() == ErrorsBefore)
    M.add(std::move(List));
}

void registerScenarioReader(Registry &R) {
  R.addReader({"scn",
               {".scn"},
               "scenarios and properties, in the scenario language",
               [](ArrayRef<Source> Files, Module &M, Session &S) {
                 llvm::StringMap<Loc> Seen;
                 for (const Source &File : Files)
                   readScenarios(File, Seen, M, S);
               }});
}
