// Where Mermaid's statements start and end, and those of them whose names may
// hold nearly any character, so that no token describes them.

#include "Mermaid.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::diagram;

void diagram::preprocessMermaid(Diagram &D) {
  ArrayRef<Line> Rest = D.Lines;
  if (!Rest.empty() && Rest.front().Text == "---") {
    for (Rest = Rest.drop_front(); !Rest.empty();) {
      StringRef Setting = Rest.front().Text;
      Rest = Rest.drop_front();
      if (Setting == "---")
        break;
      if (Setting.consume_front("title:"))
        D.Title = trimBlanks(Setting).trim("\"'");
    }
  }
  std::vector<Line> Kept;
  bool InDirective = false;
  for (const Line &L : Rest) {
    if (InDirective || L.Text.starts_with("%%{")) {
      InDirective = !L.Text.contains("}%%");
      continue;
    }
    if (!L.Text.starts_with("%%") && !(Kept.empty() && L.Text.starts_with("#")))
      Kept.push_back(L);
  }
  D.Lines = std::move(Kept);
}

/// Where the text that is drawn starts in \p L; it runs to the statement's end.
static size_t findDrawnText(const Line &L, bool IsSequence) {
  if (IsSequence) {
    std::string Word = L.keyword();
    if (llvm::is_contained<StringRef>({"loop", "alt", "else", "opt", "par",
                                       "and", "critical", "option", "break"},
                                      Word))
      return Word.size() + 2;
    if (size_t As = L.Text.find(" as "); As < L.Text.find(':'))
      return As;
  }
  for (size_t I = 0; I < L.Text.size(); ++I) {
    if (L.Text.substr(I).starts_with(":::"))
      I += 2;
    else if (L.Text[I] == ':')
      return I;
  }
  return StringRef::npos;
}

/// `%%` starts a comment except in quotes and in text that is drawn.
static Line withoutComment(const Line &L, bool IsSequence) {
  StringRef Code = L.Text.take_front(findDrawnText(L, IsSequence));
  bool InQuotes = false;
  for (size_t I = 0; I < Code.size(); ++I) {
    InQuotes ^= Code[I] == '"';
    if (!InQuotes && L.Text.substr(I).starts_with("%%"))
      return L.slice(Code.take_front(I));
  }
  return L;
}

/// The first `;` that ends no entity such as `#59;`. Only in sequence diagrams
/// does one end a label.
static size_t findEnd(StringRef Text, bool IsSequence) {
  for (size_t I = Text.find(';'); I != StringRef::npos;
       I = Text.find(';', I + 1)) {
    size_t Word = I;
    while (Word > 0 && llvm::isAlnum(Text[Word - 1]))
      --Word;
    if ((IsSequence || I + 1 == Text.size()) &&
        (Word == 0 || !StringRef("#&").contains(Text[Word - 1])))
      return I;
  }
  return StringRef::npos;
}

void diagram::splitStatements(Diagram &D, DiagramKind Kind) {
  bool IsSequence = Kind == DiagramKind::Sequence;
  // These start a comment too; in a class, `#` starts a protected member.
  StringRef Marks = IsSequence ? "#%" : Kind == DiagramKind::States ? "#" : "";
  std::vector<Line> Statements;
  for (Line Rest : D.Lines) {
    while (!Rest.Text.empty() && !Marks.contains(Rest.Text.front())) {
      Line Whole =
          Rest.slice(Rest.Text.take_front(findEnd(Rest.Text, IsSequence)));
      Line Code = withoutComment(Whole, IsSequence);
      if (!Code.Text.empty())
        Statements.push_back(
            Code.slice(Code.Text.take_front(findEnd(Code.Text, IsSequence))));
      if (Code.Text.size() != Whole.Text.size())
        break;
      Rest = Rest.after(Whole.Text.size()).after(1);
    }
  }
  D.Lines = std::move(Statements);
}

static Name nameOf(const Line &L) {
  Name Result;
  Result.Id = L.Text;
  Result.Where = L.Where;
  if (L.Text.size() > 2 && L.Text.starts_with("\"") &&
      L.Text.find('"', 1) == L.Text.size() - 1)
    Result.Id = L.Text.drop_front().drop_back();
  return Result;
}

/// Takes a state's id, with any `:::class`, from the front of \p Rest.
static std::optional<Name> takeState(Line &Rest) {
  StringRef Id = Rest.Text.take_front(Rest.Text.find_first_of(": -{"));
  // Quotes, history and stereotypes mean more in the grammar than in Mermaid.
  if (Id.empty() || Id.contains('"') || Id.contains("<<") ||
      Id.contains("[[") || Id.ends_with_insensitive("[H]") ||
      Id.ends_with_insensitive("[H*]") || Id.ends_with("<"))
    return std::nullopt;
  Name Result = nameOf(Rest.slice(Id));
  if (Id == "[*]")
    std::swap(Result.Id, Result.Mark);
  Rest = Rest.after(Id.size());
  if (StringRef Style = Rest.Text; Style.consume_front(":::"))
    Rest = Rest.slice(
        Style.substr(std::min(Style.find_first_of(": {"), Style.find("-->"))));
  return Result;
}

std::optional<Statement> mermaid::parseStateLine(Line L) {
  Statement S;
  std::optional<Name> End = takeState(L);
  if (!End)
    return std::nullopt;
  S.Left = *End;
  if (L.Text.starts_with("-->")) {
    L = L.after(3);
    if (End = takeState(L); !End)
      return std::nullopt;
    S.Arrow = "-->";
    S.Right = *End;
  } else if (S.Left.Id.contains('>') || S.Left.Id.contains("→")) {
    return std::nullopt;
  }
  if (!L.Text.empty() && !L.Text.starts_with(":"))
    return std::nullopt;
  S.Label = L.after(1);
  return S;
}

std::optional<Statement> mermaid::parseState(Line L) {
  StringRef Shown;
  if (StringRef Text = L.Text; Text.consume_front("\"")) {
    Shown = Text.split('"').first;
    L = L.slice(Text.substr(Shown.size() + 1));
    if (!L.Text.starts_with_insensitive("as "))
      return std::nullopt;
    L = L.after(3);
  }
  std::optional<Name> State = takeState(L);
  if (!State || State->Id.empty())
    return std::nullopt;
  Statement S;
  S.Left = *State;
  S.Left.Shown = Shown;
  if (L.Text.starts_with("<<") && L.Text.find(">>") == L.Text.size() - 2)
    S.Left.Stereotypes.push_back(L.Text.drop_front(2).drop_back(2).trim());
  else if (L.Text.starts_with("{"))
    S.Body = L.after(1);
  else if (!L.Text.empty())
    return std::nullopt;
  return S;
}

/// The arrow in \p Head, or "". Since a name may hold `-x`, the surer heads are
/// looked for first.
static StringRef findArrow(StringRef Head) {
  for (StringRef Tip : {"->>", "->", "-)", "-|\\", "-|/", "-\\\\", "-//", "/|-",
                        "\\|-", "//-", "\\\\-", "-x"}) {
    size_t Start = Head.find_insensitive(Tip), End = Start + Tip.size();
    if (Start == StringRef::npos)
      continue;
    if (Tip.back() == '-')
      End += Head.substr(End).starts_with("-");
    else
      Start -= Head.take_front(Start).ends_with("-");
    if (Head.take_front(Start).ends_with("<<"))
      Start -= 2;
    return Head.slice(Start, End);
  }
  return "";
}

std::optional<Statement> mermaid::parseMessage(const Line &L) {
  StringRef Head = L.Text.split(':').first, Arrow = findArrow(Head);
  if (Arrow.empty())
    return std::nullopt;
  // Around the arrow stand marks of activation and of central connections.
  StringRef From = Head.take_front(Arrow.begin() - Head.begin()).rtrim();
  StringRef To = Head.drop_front(Arrow.end() - Head.begin()).ltrim("+- ");
  From.consume_back("()");
  To.consume_front("()");
  Statement S;
  S.Arrow = Arrow.lower();
  S.Left = nameOf(L.slice(From));
  S.Right = nameOf(L.slice(To));
  S.Label = L.after(Head.size() + 1);
  for (const Name *End : {&S.Left, &S.Right})
    if (End->empty() || End->Id.find_first_of("<>,") != StringRef::npos)
      return std::nullopt;
  return S;
}

std::optional<Statement> mermaid::parseParticipant(const Line &L) {
  size_t End = std::min(L.Text.find("@{"), L.Text.find_insensitive(" as "));
  Statement S;
  S.Left = nameOf(L.slice(L.Text.take_front(End)));
  StringRef Rest = L.Text.substr(End), Settings;
  if (Rest.starts_with("@{"))
    std::tie(Settings, Rest) = Rest.split('}');
  if (Rest = Rest.ltrim(); Rest.consume_front_insensitive("as "))
    S.Left.Shown = Rest.trim();
  else
    S.Left.Shown =
        Settings.split("alias").second.split(':').second.split(',').first.trim(
            " \"'");
  if (!S.Left.Shown.consume_front("wrap:"))
    S.Left.Shown.consume_front("nowrap:");
  if (S.Left.empty() || S.Left.Id.contains('>'))
    return std::nullopt;
  return S;
}
