#include "Lexed.h"

#include "Frontend/Words.h"

#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::data;

namespace {
class ExpressionBuilder {
public:
  ExpressionBuilder(Lexed &Text, bool IsScript, bool HasEmpty = false)
      : Text(Text), IsScript(IsScript), HasEmpty(HasEmpty) {}

  ExprRef build(Grammar::ExpressionContext *Tree) {
    ExprRef Built = tryBuild(Tree);
    if (Built)
      return Built;
    return leaf(Op::Opaque, Datum::string(Text.normal(
                                Tree->getStart()->getTokenIndex(),
                                Tree->getStop()->getTokenIndex() + 1)));
  }

  bool isLiteral(antlr4::Token *Word) const {
    ExprRef Built = atom(Word);
    return Built && Built->Kind == Op::Literal;
  }

private:
  SmallVector<ExprRef, 3> operandsOf(antlr4::ParserRuleContext *Tree) {
    return llvm::map_to_vector<3>(
        Tree->getRuleContexts<Grammar::ExpressionContext>(),
        [&](auto *Part) { return build(Part); });
  }
  static ExprRef literal(Datum Value) { return leaf(Op::Literal, Value); }

  static std::optional<std::string> unquote(StringRef Quoted) {
    std::string Plain;
    for (size_t I = 1; I + 1 < Quoted.size(); ++I) {
      if (Quoted[I] != '\\') {
        Plain += Quoted[I];
        continue;
      }
      size_t Escape = StringRef("nt\\'\"/").find(Quoted[++I]);
      if (Escape == StringRef::npos)
        return std::nullopt;
      Plain += "\n\t\\'\"/"[Escape];
    }
    return Plain;
  }

  ExprRef atom(antlr4::Token *Token) const {
    std::string Word = Token->getText();
    if (int64_t Number = 0; Token->getType() == Grammar::INTEGER)
      return StringRef(Word).getAsInteger(
                 StringRef(Word).starts_with_insensitive("0x") ? 0 : 10, Number)
                 ? nullptr
                 : literal(Datum::integer(Number));
    if (Token->getType() == Grammar::STRING) {
      std::optional<std::string> Plain = unquote(Word);
      return Plain ? literal(Datum::string(*Plain)) : nullptr;
    }
    if (Token->getType() == Grammar::DECIMAL)
      return nullptr;
    std::string Key = IsScript ? Word : StringRef(Word).lower();
    if (Key == "true" || Key == "false")
      return literal(Datum::boolean(Key == "true"));
    if (Key == "null" || Key == "nullptr" || (IsScript && Key == "undefined"))
      return literal(Key == "undefined" ? Datum::Undefined : Datum::Null);
    if (IsScript && llvm::is_contained<StringRef>(
                        {"return", "break", "continue", "if", "else", "for",
                         "while", "do", "throw", "case"},
                        Key))
      return leaf(Op::Invalid, Datum::string(Word));
    if (IsScript &&
        llvm::is_contained<StringRef>(
            {"NaN", "Infinity", "Math", "Date", "JSON", "Number", "this"}, Key))
      return nullptr;
    return leaf(Op::Name, Datum::string(Word));
  }

  ExprRef select(const ExprRef &Whole, const ExprRef &Key,
                 bool IsScope = false) const {
    StringRef Member = Key->Kind == Op::Literal ? Key->Value.text() : "",
              Name = Whole->Value.text();
    bool IsName = Whole->Kind == Op::Name;
    if (IsScope)
      return IsName ? literal(Key->Value) : nullptr;
    if (IsName && Name == "_event" && Member == "data")
      return leaf(Op::Field, Datum::string("data"));
    if (Whole->Kind == Op::Field && Name == "data" && !Member.empty() &&
        Member != "length")
      return leaf(Op::Field, Key->Value);
    // A dotted name cannot hold a key such as that of `m['a-b']`.
    if (IsName && !IsScript && !Member.empty() && !Name.starts_with("_") &&
        !Lexed::isName(Member))
      return nullptr;
    if (IsName && !IsScript && (Name == "this" || Name == "self") &&
        !Member.empty())
      return leaf(Op::Name, Key->Value);
    if (IsName && !IsScript && !Member.empty() && !Name.starts_with("_"))
      return leaf(Op::Name, Datum::string(fmt::format("{}.{}", Name, Member)));
    if (!isUnderstood(Whole))
      return nullptr;
    return Member == "length" ? make(Op::Length, Whole)
                              : make(Op::Index, {Whole, Key});
  }

  ExprRef call(Grammar::CallContext *Tree) {
    SmallVector<ExprRef, 3> Parts = operandsOf(Tree);
    if (Parts[0]->Kind == Op::Name && Parts.size() == 2 &&
        Parts[1]->Value.kind() == Datum::String && Parts[1]->Kind <= Op::Name &&
        llvm::is_contained<StringRef>({"In", "oclIsInState", "oclInState"},
                                      Parts[0]->Value.text()) &&
        (!IsScript || Parts[1]->Kind == Op::Literal))
      return leaf(Op::InState, Parts[1]->Value);
    if (std::string Name = Tree->expression(0)->getText();
        (Name == "empty" ? HasEmpty : IsScript) &&
        isBuiltIn(Name, Parts.size() - 1) &&
        llvm::all_of(llvm::drop_begin(Parts), isUnderstood))
      return make(Op::Call, ArrayRef(Parts).drop_front(), Datum::string(Name));
    auto *Method = dynamic_cast<Grammar::SelectContext *>(Tree->expression(0));
    if (!Method || !llvm::all_of(llvm::drop_begin(Parts), isUnderstood))
      return nullptr;
    std::string Name = Method->NAME()->getText();
    Parts[0] = build(Method->expression());
    if (!isUnderstood(Parts[0]))
      return nullptr;
    if (IsScript && isBuiltIn("." + Name, Parts.size()))
      return make(Op::Call, Parts, Datum::string("." + Name));
    if (Name == "concat")
      return make(Op::Concat, Parts);
    if (Parts.size() == 2 && (Name == "includes" || Name == "contains"))
      return make(Op::Contains, Parts);
    if (Parts.size() == 2 && Name == "equals" && !IsScript)
      return make(Op::Equal, Parts);
    if (Parts.size() == 1 && !IsScript && (Name == "size" || Name == "length"))
      return make(Op::Length, Parts);
    if (Parts.size() == 1 && !IsScript &&
        (Name == "isEmpty" || Name == "notEmpty"))
      return make(Name == "isEmpty" ? Op::Equal : Op::Greater,
                  {make(Op::Length, Parts), literal(Datum::integer(0))});
    return nullptr;
  }

  ExprRef binary(Grammar::BinaryContext *Tree) {
    std::string Sign = Tree->sign->getText();
    size_t Type = Tree->sign->getType();
    Op Kind = llvm::StringSwitch<Op>(Sign)
                  .Case("*", Op::Multiply)
                  .Case("/", Op::Divide)
                  .Case("%", Op::Modulo)
                  .Case("+", Op::Add)
                  .Case("-", Op::Subtract)
                  .Cases("<", "lt", Op::Less)
                  .Cases("<=", "le", "\u2264", Op::LessEqual)
                  .Cases(">", "gt", Op::Greater)
                  .Cases(">=", "ge", "\u2265", Op::GreaterEqual)
                  .Cases("==", "=", "eq", Op::Equal)
                  .Case("===", Op::Same)
                  .Case("!==", Op::NotSame)
                  .Case("in", Op::Has)
                  .Default(Type == Grammar::AND  ? Op::And
                           : Type == Grammar::OR ? Op::Or
                                                 : Op::Unequal);
    SmallVector<ExprRef, 3> Parts = operandsOf(Tree);
    bool IsLogic = Kind == Op::And || Kind == Op::Or;
    // "logged in user" and `x == 1 or 2` are prose.
    bool IsProse =
        Kind == Op::Has || (IsLogic && Parts[1]->Kind == Op::Literal &&
                            Parts[1]->Value.kind() != Datum::Boolean);
    if ((IsScript ? Sign == "=" : IsProse) ||
        (!IsLogic && !llvm::all_of(Parts, isUnderstood)))
      return nullptr;
    // `0 < x < y < 9` and `x == y == 0` are not what C makes of them.
    const ExprRef &Last =
        Parts[0]->Kind == Op::And ? Parts[0]->Operands[1] : Parts[0];
    if (!IsScript &&
        dynamic_cast<Grammar::BinaryContext *>(Tree->expression(0)) &&
        (Kind == Op::Equal ? Last->Kind == Op::Equal
                           : Kind >= Op::Less && Kind <= Op::GreaterEqual &&
                                 Last->isComparison()))
      return make(Op::And,
                  {Parts[0], make(Kind, {Last->Operands[1], Parts[1]})});
    return make(Kind, Parts);
  }

  ExprRef tryBuild(Grammar::ExpressionContext *Tree) {
    if (auto *Atom = dynamic_cast<Grammar::AtomContext *>(Tree))
      return atom(Atom->token);
    if (auto *Binary = dynamic_cast<Grammar::BinaryContext *>(Tree))
      return binary(Binary);
    if (auto *Call = dynamic_cast<Grammar::CallContext *>(Tree))
      return call(Call);
    if (auto *Object = dynamic_cast<Grammar::ObjectContext *>(Tree)) {
      SmallVector<Datum> Names;
      SmallVector<ExprRef> Parts;
      for (Grammar::MemberContext *M : Object->member()) {
        Names.push_back(M->key->getType() == Grammar::STRING
                            ? Datum::guess(M->key->getText())
                            : Datum::string(M->key->getText()));
        Parts.push_back(build(M->expression()));
      }
      return make(Op::Object, Parts, Datum::list(Names));
    }
    SmallVector<ExprRef, 3> Parts = operandsOf(Tree);
    if (auto *Select = dynamic_cast<Grammar::SelectContext *>(Tree))
      return select(Parts[0], literal(Datum::string(Select->NAME()->getText())),
                    Select->children[1]->getText() == "::");
    if (dynamic_cast<Grammar::IndexContext *>(Tree))
      return select(Parts[0], Parts[1]);
    if (auto *Unary = dynamic_cast<Grammar::UnaryContext *>(Tree)) {
      std::string Sign = Unary->sign->getText();
      if (Sign == "-" && Parts[0]->Kind == Op::Literal &&
          Parts[0]->Value.kind() == Datum::Integer)
        return literal(Datum::integer(-Parts[0]->Value.number()));
      return make(Sign == "-"        ? Op::Negate
                  : Sign == "typeof" ? Op::TypeOf
                                     : Op::Not,
                  Parts);
    }
    if (dynamic_cast<Grammar::GroupContext *>(Tree))
      return Parts[0];
    return make(dynamic_cast<Grammar::ListContext *>(Tree) ? Op::List
                                                           : Op::Choose,
                Parts);
  }

  Lexed &Text;
  bool IsScript, HasEmpty;
};
} // namespace

/// Text that is no expression of ours. ECMAScript is Invalid only where that is
/// sure: its brackets do not match, or it ends in an operator.
static ExprRef opaqueFor(Lexed &Text, bool IsScript, Parser &Again) {
  size_t Count = Text.Tokens.size();
  // In `not ready and the door is open`, only the first part is negated.
  if (!IsScript && Count > 1 && Count <= MaxExpressionTokens &&
      Text.Tokens[0]->getType() == Grammar::NOT &&
      !Text.hasOutside(1, Count,
                       {"and", "or", "xor", "but", "implies", "&&", "||", "&",
                        "|", ",", "\u2227", "\u2228"}))
    return make(Op::Not, Again.expression(Text.text(1, Count)));
  int Depth = 0;
  bool IsPlain = true;
  for (size_t I = 0; I < Count; ++I) {
    Depth += Text.opens(I);
    IsPlain &= Text.Tokens[I]->getType() != Grammar::OTHER &&
               Text.Tokens[I]->getText() != "/";
  }
  bool IsBroken = IsScript && IsPlain &&
                  (!Count || Depth ||
                   llvm::is_contained<StringRef>(
                       {"+", "-", "*", "=", "==", "<", ">", "&&", "||", "."},
                       Text.Tokens.back()->getText()));
  return leaf(IsBroken ? Op::Invalid : Op::Opaque,
              Datum::string(Text.normal(0, Count)));
}

/// A comment at the end of a line must not take in the next.
static std::string onOneLine(StringRef Text, bool IsScript) {
  if (!Text.contains('\n') || !Text.contains("//"))
    return replaceAll(Text, "\n", " ");
  std::string Joined;
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Lexed Code(Line, IsScript); !Code.Tokens.empty())
      Joined += Code.text(0, Code.Tokens.size()) + " ";
  return Joined;
}

ExprRef Parser::expression(StringRef Text) {
  Text = Text.trim().rtrim("; ");
  if (ExprRef Known = Expressions.lookup(Text))
    return Known;
  ExprRef Built = leaf(Op::Opaque, Datum::string(Text));
  if (Text.size() <= MaxExpressionBytes && Lexed::accepts(Text)) {
    Lexed Tokens(onOneLine(Text, IsScript), IsScript);
    Grammar::WholeContext *Tree = Tokens.parse(&Grammar::whole);
    Built = Tree ? ExpressionBuilder(Tokens, IsScript, HasEmpty)
                       .build(Tree->expression())
                 : opaqueFor(Tokens, IsScript, *this);
  }
  return Expressions[Text] = Built;
}

/// Whether \p S is like `a = b = 0`, whose second `=` compares nothing.
static bool isChained(const Lexed &Text, Grammar::StatementContext *S) {
  return S->sign->getText() != ":=" &&
         Text.hasOutside(S->sign->getTokenIndex() + 1,
                         S->getStop()->getTokenIndex() + 1, {"="});
}

/// Appends the assignments that \p Piece is, or else \p Piece as an output.
static void addStatements(StringRef Piece, bool IsScript,
                          Statechart::Actions &Out) {
  Statechart::Actions Own;
  // `entry / beep()` needs no parser.
  Lexed Text(Piece.find_first_of("=+-") != StringRef::npos &&
                     Piece.size() <= MaxExpressionBytes
                 ? Piece
                 : "",
             IsScript);
  Grammar::StatementsContext *Tree =
      Text.Tokens.empty() ? nullptr : Text.parse(&Grammar::statements);
  for (Grammar::StatementContext *S :
       Tree ? Tree->statement() : std::vector<Grammar::StatementContext *>()) {
    ExpressionBuilder Builder(Text, IsScript);
    std::vector<std::string> Path;
    for (antlr4::tree::TerminalNode *Part : S->path()->NAME())
      Path.push_back(Part->getText());
    if (!IsScript && Path.size() > 1 &&
        (Path[0] == "this" || Path[0] == "self"))
      Path.erase(Path.begin());
    ExprRef Target = leaf(Op::Name, Datum::string(llvm::join(Path, "."))),
            Value = S->value ? Builder.build(S->value)
                             : leaf(Op::Literal, Datum::integer(1));
    if (size_t Sign = StringRef("+-*").find(S->sign->getText()[0]);
        Sign != StringRef::npos)
      Value = make(Op(unsigned(Op::Add) + Sign), {Target, Value});
    if ((IsScript && Path.size() > 1) || !isUnderstood(Value) ||
        (S->value && isChained(Text, S)) ||
        Builder.isLiteral(S->path()->getStop())) {
      Own.clear();
      break;
    }
    Own.push_back({Text.text(S->getStart()->getTokenIndex(),
                             S->getStop()->getTokenIndex() + 1),
                   Statechart::Action::Kind::Opaque,
                   std::make_shared<Statement>(Statement{
                       S->declaration ? Statement::Declare : Statement::Assign,
                       Target, Value})});
  }
  if (Own.empty())
    Own.push_back({Piece.str(), Statechart::Action::Kind::Opaque,
                   std::make_shared<Statement>(
                       Statement{.Writes = Parser::findWrites(Piece)})});
  llvm::append_range(Out, Own);
}

/// Whether what follows the statement from \p First to \p End may depend on it,
/// as after `if (c)` at the end of a line, `if c:` and `if (c) return;`.
static bool governsRest(const Lexed &Text, size_t First, size_t End) {
  auto Is = [&](size_t I, ArrayRef<StringRef> Words) {
    return I < Text.Tokens.size() &&
           llvm::is_contained(Words,
                              StringRef(Text.Tokens[I]->getText()).lower());
  };
  if (!Is(First,
          {"if", "elif", "else", "for", "foreach", "while", "switch", "try"}))
    return false;
  for (size_t I = First; I < End; ++I)
    if (Is(I, {"return", "throw", "goto"}))
      return true;
  return Text.hasOutside(First, End, {":", "then", "do"}) ||
         (!Is(End - 1, {"}"}) && !Is(End, {";"}));
}

/// Whether the line after the break at \p End goes on with the assignment that
/// starts at \p First, as `+ tax` does after `total = net`.
static bool continuesValue(const Lexed &Text, size_t First, size_t End) {
  return End + 1 < Text.Tokens.size() && Text.Tokens[End]->getText() != ";" &&
         Text.hasOutside(End + 1, End + 2,
                         {"+", "-", "*", "/", "%", "?", ":", ".", "&&", "||",
                          "and", "or", "==", "!=", "<", "<=", ">", ">="}) &&
         Text.hasOutside(First, End, {"=", ":=", "+=", "-=", "*="});
}

const Statechart::Actions &Parser::actions(StringRef Code) {
  auto [Entry, IsNew] = Statements.try_emplace(Code);
  Statechart::Actions &Out = Entry->second;
  if (!IsNew)
    return Out;
  if ((Code.find_first_of(";\n\\") == StringRef::npos && !mayWrite(Code)) ||
      !Lexed::accepts(Code))
    return Out = {{Code.str(), Statechart::Action::Kind::Opaque,
                   std::make_shared<Statement>()}};
  Lexed Text(Code, IsScript);
  int Depth = 0;
  for (size_t First = 0, I = 0; I <= Text.Tokens.size(); ++I) {
    Depth += I < Text.Tokens.size() ? Text.opens(I) : 0;
    if (I < Text.Tokens.size() &&
        (Depth > 0 || Text.Tokens[I]->getType() != Grammar::END ||
         continuesValue(Text, First, I)))
      continue;
    if (First < I && governsRest(Text, First, I))
      for (I = Text.Tokens.size();
           Text.Tokens[I - 1]->getType() == Grammar::END;)
        --I;
    if (First < I)
      addStatements(Text.text(First, I), IsScript, Out);
    First = I + 1;
  }
  return Out;
}
