#include "Notation.h"

#include "Frontend/Words.h"
#include "Support/Namer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;

/// The end of the string or character literal that starts at \p At, or else
/// \p At.
static size_t skipLiteral(StringRef Text, size_t At) {
  if (Text[At] == '\'')
    return Text.substr(At + 2).starts_with("'") ? At + 2 : At;
  size_t Close = Text[At] == '"' ? Text.find('"', At + 1) : StringRef::npos;
  return Close == StringRef::npos ? At : Close;
}

size_t uml::findOutside(StringRef Text, StringRef Wanted) {
  unsigned Depth = 0;
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (Depth == 0 && Wanted.contains(C))
      return I;
    if (C == '(' || C == '[' || C == '{')
      ++Depth;
    else if (Depth > 0 && (C == ')' || C == ']' || C == '}'))
      --Depth;
    else
      I = skipLiteral(Text, I);
  }
  return StringRef::npos;
}

/// Whether the comma at \p At is that of a number, as in `1,000`, `n > 1,500`
/// or `after 2,5 s`. In `200,201` it parts two codes.
static bool isInNumber(StringRef Text, size_t At) {
  if (At == 0 || At >= Text.size() || !llvm::isDigit(Text[At - 1]))
    return false;
  StringRef Digits = Text.substr(At + 1).take_while(llvm::isDigit);
  StringRef Before = Text.take_front(At).rtrim("0123456789");
  if (Digits.empty())
    return false;
  if (Digits.size() == 3 && Digits.front() == '0')
    return true;
  // Codes stand alone, and an amount stands among words.
  StringRef After = Text.substr(At + 1 + Digits.size());
  return (Before.empty() || !llvm::isAlpha(Before.back())) &&
         (Before.find_first_of("<>=$") != StringRef::npos ||
          (!After.trim().empty() && !After.starts_with(",")) ||
          (Digits.size() < 3 && !Before.trim().empty() &&
           !Before.ends_with(",") && After.trim().empty()));
}

SmallVector<StringRef, 2> uml::splitList(StringRef Text) {
  SmallVector<StringRef, 2> Pieces;
  while (!Text.empty()) {
    size_t End = findOutside(Text, ",");
    while (isInNumber(Text, End))
      End = std::min(findOutside(Text.substr(End + 1), ","), Text.size()) +
            End + 1;
    StringRef Piece = Text.take_front(End);
    Text = Text.substr(Piece.size() + 1);
    if (!Piece.trim().empty())
      Pieces.push_back(Piece.trim());
  }
  return Pieces;
}

StringRef uml::stripBrackets(StringRef Text) {
  Text = Text.trim();
  if (Text.starts_with("[") &&
      findOutside(Text.drop_front(), "]") == Text.size() - 2)
    return Text.drop_front().drop_back().trim();
  return Text;
}

bool uml::startsWithCode(StringRef Text) {
  auto [Word, Rest] = Text.split(' ');
  // What follows a question mark is the query of a URL.
  Word = Word.split('?').first;
  return Word.find_first_of("(=;") != StringRef::npos || Word.ends_with("++") ||
         Word.ends_with("--") || Word == "defer" ||
         Rest.ltrim(":+-").starts_with("=");
}

/// Whether the slash between \p Before and \p After is part of a name.
static bool isSlashInName(StringRef Before, StringRef After) {
  StringRef Last = Before.rtrim();
  if (Last.empty() || Last.ends_with("]") || Last.ends_with(")") ||
      After.empty() || After.starts_with(" ") || uml::startsWithCode(After))
    return false;
  auto [Word, Rest] = After.split(' ');
  StringRef Left = Before.substr(Before.rfind(' ') + 1);
  auto IsCapital = [](StringRef Text) {
    return Text.size() == 1 && llvm::isUpper(Text.front());
  };
  return Left.empty() || Word.contains('/') || Rest.starts_with("[") ||
         Rest.contains("/ ") ||
         (IsCapital(Left) && IsCapital(Word.take_while(llvm::isAlnum)));
}

size_t uml::findEffect(StringRef Label) {
  for (size_t From = 0;;) {
    size_t Slash = findOutside(Label.substr(From), "/");
    if (Slash == StringRef::npos)
      return Slash;
    Slash += From;
    StringRef After = Label.substr(Slash + 1);
    if (!isSlashInName(Label.take_front(Slash), After))
      return Slash;
    // So are the other slashes of that word.
    From = Slash + 1 + std::min(findOutside(After, " ["), After.size());
  }
}

/// The first guard in \p Events with its brackets, or "". Brackets that cling
/// to a name belong to it if they hold a number, as in `slot[0]`, or if the
/// name goes on, as in `c[i].go` and `slot[i] filled`.
static StringRef findGuard(StringRef Events) {
  for (size_t From = 0;;) {
    size_t Open = uml::findOutside(Events.substr(From), "[");
    if (Open == StringRef::npos)
      return "";
    Open += From;
    size_t Length = uml::findOutside(Events.substr(Open + 1), "]");
    // A guard may hold a bracket without a partner, as in `[x in (0, 1]]`.
    if (Length == StringRef::npos)
      Length = Events.substr(Open + 1).rfind(']');
    if (Length == StringRef::npos)
      return "";
    StringRef Inside = Events.substr(Open + 1, Length);
    From = Open + Length + 2;
    StringRef After = Events.substr(From).ltrim();
    bool Clings = Open > 0 && !StringRef(" ),").contains(Events[Open - 1]);
    bool GoesOn =
        !After.empty() && After.front() != ',' && After.front() != '[';
    if (!Clings ||
        !(llvm::all_of(Inside, llvm::isDigit) ||
          (GoesOn && Inside.find_first_of("<>=!&|") == StringRef::npos)))
      return Events.slice(Open, From);
  }
}

/// A condition in brackets that stands apart after an action, as in
/// `beep() [n > 0]`; or "".
static StringRef findLateGuard(StringRef Effect) {
  size_t Open = uml::findOutside(Effect, "[");
  if (Open == StringRef::npos)
    return "";
  StringRef Before = Effect.take_front(Open), Action = Before.rtrim();
  size_t Length = uml::findOutside(Effect.substr(Open + 1), "]");
  if (Length == StringRef::npos || Action.empty() || Action == Before ||
      !(llvm::isAlnum(Action.back()) ||
        StringRef("_);").contains(Action.back()) || Action.ends_with("++") ||
        Action.ends_with("--")))
    return "";
  StringRef Guard = Effect.substr(Open, Length + 2);
  return Guard.find_first_of("<>=!") == StringRef::npos ? "" : Guard;
}

void uml::parseTransitionLabel(StringRef Label, Statechart::Transition &Into) {
  StringRef Events = Label.take_front(findEffect(Label));
  StringRef Effect = Label.substr(Events.size() + 1).trim();
  if (StringRef Late = findLateGuard(Effect);
      !Late.empty() && findGuard(Events).empty()) {
    StringRef Before = Effect.take_front(Late.begin() - Effect.begin());
    StringRef After = Effect.drop_front(Late.end() - Effect.begin());
    Into.Guard = stripBrackets(Late);
    Into.Effect.push_back({(Before.rtrim() + After).str()});
  } else if (!Effect.empty()) {
    Into.Effect.push_back({Effect.str()});
  }
  // The guard may also stand before the events, or come in several brackets.
  std::string Names, Guard;
  unsigned NumGuards = 0;
  for (StringRef Next; !(Next = findGuard(Events)).empty(); ++NumGuards) {
    StringRef Before = Events.take_front(Next.begin() - Events.begin()).rtrim();
    StringRef Text = Next.drop_front().drop_back().trim(),
              Word = Before.ltrim();
    bool IsOr = Word.equals_insensitive("or") || Word == "||" || Word == "|";
    bool IsAnd = Word.equals_insensitive("and") || Word == "&&" || Word == "&";
    if (!NumGuards || !(IsOr || IsAnd))
      Names += Before;
    if (NumGuards == 1)
      Guard = "(" + Guard + ")";
    Guard += !NumGuards
                 ? Text.str()
                 : fmt::format(" {} ({})",
                               IsOr || Word.contains(',') ? "||" : "&&", Text);
    Events = Events.drop_front(Next.end() - Events.begin());
  }
  if (NumGuards)
    Into.Guard = Guard;
  Names += Events;
  for (StringRef Event : splitList(Names)) {
    bool IsQuoted = Event.size() > 2 && Event.starts_with("\"") &&
                    Event.find('"', 1) == Event.size() - 1;
    Into.Triggers.emplace_back(IsQuoted ? Event.drop_front().drop_back()
                                        : Event);
  }
}

bool uml::isRule(StringRef Line) {
  while (Line.size() > 3 && (Line.consume_back("─") || Line.consume_back("—")))
    ;
  return Line == "─" || Line == "—" ||
         (Line.size() > 1 && Line.trim(Line.front()).empty() &&
          StringRef("-_=").contains(Line.front()));
}

void uml::LineJoiner::add(StringRef Line, size_t Code) {
  bool WasInEffect = HasEffect, WasOpen = Depth > 0;
  if (HasEffect)
    Code = 0;
  else if (size_t Slash = WasOpen ? StringRef::npos : findEffect(Line);
           Code == StringRef::npos && Slash != StringRef::npos)
    Code = Slash + 1;
  HasEffect = Code != StringRef::npos;
  for (size_t I = 0; I < Line.size(); I = skipLiteral(Line, I) + 1) {
    Depth += StringRef("([{").contains(Line[I]);
    Depth -= Depth && StringRef(")]}").contains(Line[I]);
    // A comment must not take in the next line.
    if (I >= Code && Line.substr(I).starts_with("//"))
      if (StringRef Before = Line.slice(Code, I).rtrim();
          Before.empty() || StringRef(";{}").contains(Before.back()))
        Line = Line.take_front(I).rtrim();
    if (I >= Line.size())
      break;
  }
  if (Line.empty())
    return;
  StringRef Statement = Line.substr(Code).ltrim();
  bool IsCode = startsWithCode(Statement) && !Statement.starts_with("[");
  StringRef Before = Text;
  bool Parts = WasInEffect && !WasOpen && IsCode && !Before.empty() &&
               (EndsInCode || Before.ends_with(")")) &&
               (llvm::isAlnum(Before.back()) ||
                StringRef(")]\"'").contains(Before.back()) ||
                Before.ends_with("++") || Before.ends_with("--"));
  Text += Text.empty() ? "" : Parts && !EndsInCondition ? "; " : " ";
  Text += Line;
  EndsInCode = IsCode;
  EndsInCondition = llvm::is_contained<StringRef>(
      {"if", "else", "for", "while"}, Statement.take_while([](char C) {
        return llvm::isAlnum(C) || C == '_';
      }));
}

/// Whether \p Text has one word for an event, and then a guard or an effect.
static bool isWholeLabel(StringRef Text) {
  Statechart::Transition T;
  uml::parseTransitionLabel(Text, T);
  return T.Triggers.size() == 1 && (!T.Guard.empty() || !T.Effect.empty()) &&
         !Text.starts_with("[") &&
         uml::findOutside(T.Triggers.front(), " =") == StringRef::npos;
}

SmallVector<std::string, 1> uml::splitLabel(ArrayRef<std::string> Lines) {
  if (Lines.size() > 1 && llvm::all_of(Lines, isWholeLabel))
    return SmallVector<std::string, 1>(Lines);
  LineJoiner Joined;
  for (const std::string &Line : Lines)
    if (!isRule(Line) || !Joined.HasEffect)
      Joined.add(isRule(Line) ? "/" : Line);
  const std::string &Label = Joined.Text;
  if (!StringRef(Label).contains(','))
    return {Label};
  StringRef Events = StringRef(Label).take_front(findEffect(Label));
  SmallVector<StringRef, 2> Pieces = splitList(Events);
  if (llvm::count_if(Pieces,
                     [](StringRef P) { return !findGuard(P).empty(); }) < 2)
    return {Label};
  SmallVector<std::string, 1> Labels;
  for (StringRef Piece : Pieces)
    Labels.push_back(Piece.str() + " " + Label.substr(Events.size()));
  return Labels;
}

Scenario::Lifeline uml::parseLifeline(StringRef Text, Loc Where) {
  auto [Name, Class] = Text.split(':');
  if (Class.trim().empty() || Class.starts_with(":") || Class.starts_with("/"))
    return {Text.trim().str(), "", Where};
  return {Name.trim().str(), Class.trim().str(), Where};
}

void uml::renameNamesakes(Scenario &Story,
                          function_ref<std::string(Scenario::LifelineId)> Id) {
  llvm::StringMap<unsigned> Uses;
  for (const Scenario::Lifeline &Line : Story.Lifelines)
    ++Uses[Line.label()];
  Namer Names;
  for (const auto &Use : Uses)
    if (Use.getValue() == 1)
      Names.take(Use.getKey());
  for (Scenario::LifelineId L : Story.Lifelines.ids()) {
    Scenario::Lifeline &Line = Story.Lifelines[L];
    if (Uses.lookup(Line.label()) < 2)
      continue;
    std::string Name = Names.take(Id(L));
    if (Name == Line.label())
      continue;
    if (Line.Class.empty())
      Line.Class = Line.Name;
    Line.Name = std::move(Name);
  }
}

std::optional<Scenario::Operator> uml::parseOperator(StringRef Word) {
  using Operator = Scenario::Operator;
  return llvm::StringSwitch<std::optional<Operator>>(Word)
      .CasesLower("seq", "strict", "assert", Operator::Seq)
      .CaseLower("alt", Operator::Alt)
      .CaseLower("opt", Operator::Opt)
      .CaseLower("loop", Operator::Loop)
      .CaseLower("par", Operator::Par)
      .CaseLower("break", Operator::Break)
      .CaseLower("critical", Operator::Critical)
      .CaseLower("neg", Operator::Neg)
      .Default(std::nullopt);
}
