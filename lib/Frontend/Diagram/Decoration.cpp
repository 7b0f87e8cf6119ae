// Removes the lines that only style or explain a diagram.

#include "../Uml/Notation.h"
#include "Diagram.h"

using namespace wright;
using namespace wright::diagram;

namespace {
/// Finds the lines that carry no meaning, some of which start a block.
class DecorationFilter {
public:
  DecorationFilter(Diagram &D, Diagnostics &Diags) : D(D), Diags(Diags) {}

  void run();

private:
  bool skipShared(const Line &L, StringRef Word, const Line &Tail);
  bool skipPlantUml(const Line &L, StringRef Word, const Line &Tail);
  void skipNote(const Line &L, const Line &Tail);
  void skipUntilEnd(const Line &Opener, StringRef What);
  void skipThrough(const Line &Opener, StringRef Closer);
  void skipBraces(const Line &Opener);

  Diagram &D;
  Diagnostics &Diags;
  /// The lines after the one in hand.
  ArrayRef<Line> Rest = D.Lines;
};
} // namespace

void DecorationFilter::skipThrough(const Line &Opener, StringRef Closer) {
  skipBlock(Rest, Opener.Where, Closer, Diags,
            [&](const Line &L) { return L.Text.contains_insensitive(Closer); });
}

void DecorationFilter::skipUntilEnd(const Line &Opener, StringRef What) {
  // A diagram of its own may stand between double braces.
  size_t Depth = 0;
  skipBlock(Rest, Opener.Where, "end " + What.str(), Diags, [&](const Line &L) {
    Depth += L.Text == "{{";
    Depth -= Depth && L.Text == "}}";
    return !Depth && L.ends(What);
  });
}

void DecorationFilter::skipBraces(const Line &Opener) {
  auto Change = [](const Line &L) {
    return static_cast<int64_t>(L.Text.count('{') - L.Text.count('}'));
  };
  int64_t Depth = Change(Opener);
  for (; !Rest.empty() && (Depth > 0 || Rest.front().Text == "{");
       Rest = Rest.drop_front())
    Depth += Change(Rest.front());
  if (Depth > 0)
    Diags.error(Opener.Where, "the diagram ends without the '}}' of this");
}

void DecorationFilter::skipNote(const Line &L, const Line &Tail) {
  StringRef Text = Tail.Text;
  bool IsQuoted = Text.starts_with("\"") || Text.starts_with("for ");
  if (size_t As = Text.rfind("as ");
      As != StringRef::npos && (As == 0 || Text.starts_with("\"")))
    D.Notes.insert(Text.substr(As + 3).trim().split(' ').first);
  if (IsQuoted) {
    if (D.isMermaid() && Text.count('"') == 1)
      skipThrough(L, "\"");
    return;
  }
  // A colon starts the text, unless it is part of a link, of a quoted name, of
  // `Class::member` or of a colour.
  for (StringRef More = Text;;) {
    size_t Colon = uml::findOutside(More, ":");
    if (Colon == StringRef::npos)
      break;
    StringRef Before = More.take_front(Colon);
    More = More.drop_front(Colon + 1);
    bool IsColour =
        llvm::any_of(ArrayRef<StringRef>({"line", "text", "back", "header"}),
                     [&](StringRef Part) {
                       return Before.ends_with(("#" + Part).str()) ||
                              Before.ends_with((";" + Part).str());
                     });
    if (!More.consume_front(":") && !IsColour)
      return;
  }
  if (Text.ends_with("{"))
    skipBraces(L);
  else
    skipUntilEnd(L, "note");
}

bool DecorationFilter::skipShared(const Line &L, StringRef Word,
                                  const Line &Tail) {
  if (Word == "title") {
    if (!Tail.Text.empty())
      D.Title = plainText(Tail.Text.ltrim(':'), D.Written);
    else if (!D.isMermaid())
      skipUntilEnd(L, "title");
    return true;
  }
  if (Word == "acctitle" || Word == "accdescr") {
    if (Tail.Text.starts_with("{"))
      skipBraces(L);
    return true;
  }
  // The others may be states or classes with a line of text.
  if (Tail.Text.starts_with(":") && Word != "note")
    return false;
  if (Word == "note" || Word == "hnote" || Word == "rnote") {
    skipNote(L, Tail);
    return true;
  }
  if (!D.isMermaid())
    return skipPlantUml(L, Word, Tail);
  return Word == "autonumber" ||
         (!Tail.Text.empty() && !Tail.Text.contains("->>") &&
          llvm::is_contained<StringRef>(
              {"direction", "classdef", "cssclass", "style", "click", "link",
               "links", "callback", "properties", "details", "hide", "scale"},
              Word));
}

bool DecorationFilter::skipPlantUml(const Line &L, StringRef Word,
                                    const Line &Tail) {
  if (Word == "left" || Word == "right" || Word == "center" ||
      Word == "floating") {
    std::string Next = Tail.keyword();
    if (Next == "header" || Next == "footer" || Next == "note")
      return skipShared(L, Next, Tail.after(Next.size())) || Next != "note";
  }
  if (Word == "legend") {
    if (Tail.Text.empty() ||
        llvm::is_contained<StringRef>(
            {"left", "right", "center", "top", "bottom"}, Tail.keyword()))
      skipUntilEnd(L, Word);
  } else if (Word == "header" || Word == "footer" || Word == "caption") {
    if (Tail.Text.empty())
      skipUntilEnd(L, Word);
  } else if (Word == "sprite" && L.Text.contains("<svg")) {
    if (!L.Text.contains("</svg>"))
      skipThrough(L, "</svg>");
  } else if (L.Text == "---" && Rest.size() + 1 == D.Lines.size()) {
    skipThrough(L, "---");
  } else if (Word == "skinparam" || Word == "sprite" || Word == "json") {
    if (Word == "json")
      D.Notes.insert(Tail.Text.split(' ').first);
    skipBraces(L);
  } else if (Word == "set") {
    auto [Setting, Value] = Tail.Text.split(' ');
    if (Setting.ends_with_insensitive("separator"))
      D.Separator = Value.trim().equals_insensitive("none") ? "" : Value.trim();
  } else if (L.Text.starts_with_insensitive("<style>")) {
    if (!L.Text.contains_insensitive("</style>"))
      skipThrough(L, "</style>");
  } else {
    return L.Text.ends_with_insensitive("to right direction") ||
           L.Text.ends_with_insensitive("to bottom direction") ||
           L.Text == "rotate" || L.Text == "@newpage" ||
           llvm::is_contained<StringRef>(
               {"hide", "show", "remove", "restore", "scale", "autonumber",
                "newpage", "ignore", "mainframe", "allow_mixing", "allowmixing",
                "page", "minwidth", "skin", "url", "footbox"},
               Word);
  }
  return true;
}

void DecorationFilter::run() {
  std::vector<Line> Kept;
  bool InMembers = false;
  while (!Rest.empty()) {
    Line L = Rest.front();
    Rest = Rest.drop_front();
    // These say that an element is level with the one before.
    if (!InMembers && (L.Text.starts_with("/ ") ||
                       (!D.isMermaid() && L.Text.starts_with("&"))))
      L = L.after(1);
    std::string Word = L.keyword();
    if (InMembers)
      InMembers = L.Text.count('}') <= L.Text.count('{');
    else if (skipShared(L, Word, L.after(Word.size())))
      continue;
    else
      InMembers = L.opensMembers(Rest);
    Kept.push_back(L);
  }
  D.Lines = std::move(Kept);
}

void diagram::removeDecoration(Diagram &D, Diagnostics &Diags) {
  DecorationFilter(D, Diags).run();
}
