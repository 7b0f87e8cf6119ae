// The text of a label, without its markup. Labels hold code, so a mark is
// markup only where it is well formed and an operator would not stand.

#include "Diagram.h"
#include "Support/Deferred.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"

#include <libxml/HTMLparser.h>

using namespace wright;
using namespace wright::diagram;

static bool isNameCharacter(char C) { return llvm::isAlnum(C) || C == '_'; }

// libxml2 2.15 deprecates its table of entities, and offers no other.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static unsigned codeOfEntity(StringRef Name) {
  const htmlEntityDesc *Named =
      DEFERRED(XML, htmlEntityLookup)(BAD_CAST Name.str().c_str());
  return Named ? Named->value : 0;
}
#pragma GCC diagnostic pop

/// If \p Text starts with an entity such as `#92;`, `&lt;` or `<U+2192>`, moves
/// its character to \p Out.
static bool takeEntity(StringRef &Text, Language Written, std::string &Out) {
  constexpr size_t Longest = 12;
  StringRef Head = Text.take_front(Longest);
  bool IsCode = Head.consume_front("<U+");
  bool IsHex = IsCode || Head.consume_front_insensitive("&#x");
  if (!IsHex && !Head.consume_front("&#") && !Head.consume_front("&") &&
      !(Written == Language::Mermaid && Head.consume_front("#")))
    return false;
  size_t End = Head.find(IsCode ? '>' : ';');
  StringRef Name = Head.take_front(End);
  // HTML 4 lacks the names of ASCII's punctuation.
  unsigned Code = llvm::StringSwitch<unsigned>(Name)
                      .Case("ast", '*')
                      .Case("num", '#')
                      .Case("semi", ';')
                      .Case("colon", ':')
                      .Case("nbsp", ' ')
                      .Case("lpar", '(')
                      .Case("rpar", ')')
                      .Case("lbrack", '[')
                      .Case("rbrack", ']')
                      .Case("lbrace", '{')
                      .Case("rbrace", '}')
                      .Case("equals", '=')
                      .Default(End == StringRef::npos ? 0 : codeOfEntity(Name));
  if (End == StringRef::npos ||
      (Code == 0 && Name.getAsInteger(IsHex ? 16 : 10, Code)))
    return false;
  // PlantUML knows no names, so only the usual ones count: `p = &sum;` is code.
  if (Written == Language::PlantUml && Text[1] != '#' && !IsCode &&
      !llvm::is_contained<StringRef>(
          {"lt", "gt", "amp", "quot", "nbsp", "le", "ge", "ne", "rarr", "larr"},
          Name))
    return false;
  char Bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *Last = Bytes;
  if (Code < ' ' || !llvm::ConvertCodePointToUTF8(Code, Last))
    return false;
  Out.append(Bytes, Last);
  Text = Text.drop_front(Name.end() + 1 - Text.begin());
  return true;
}

/// Whether \p Text is like ` size=3 color="red"`.
static bool areAttributes(StringRef Text) {
  while (!Text.trim().empty()) {
    auto [Key, Value] = Text.split('=');
    Value = Value.ltrim();
    if (!Key.starts_with(" ") || Key.trim().empty() || Value.empty() ||
        !llvm::all_of(Key.trim(), llvm::isAlpha) || Value.front() == '=')
      return false;
    bool IsQuoted = Value.front() == '"' || Value.front() == '\'';
    Text = IsQuoted ? Value.drop_front().split(Value.front()).second
                    : Value.substr(Value.find(' '));
  }
  return true;
}

/// Drops a tag such as `<b>` or `<color:red>` from the start of \p Text, and
/// returns its name. \p AfterName says that a name comes straight before, as in
/// `List<i>` and `a<b`; a plain tag then needs its partner.
static std::optional<std::string> takeTag(StringRef &Text, bool AfterName,
                                          Language Written) {
  constexpr size_t Longest = 300;
  StringRef Inside = Text.take_front(Longest);
  if (!Inside.consume_front("<") || !Inside.contains('>'))
    return std::nullopt;
  Inside = Inside.split('>').first;
  StringRef After = Text.drop_front(Inside.size() + 2);
  // An icon or a sprite.
  bool IsTag = Written == Language::PlantUml && Inside.size() > 1 &&
               (Inside[0] == '&' || Inside[0] == '$') &&
               llvm::isAlpha(Inside[1]) && !Inside.contains(' ');
  bool Closes = Inside.consume_front("/");
  std::string Name = Inside.take_while(llvm::isAlpha).lower();
  StringRef Detail = Inside.drop_front(Name.size()).rtrim("/ ");
  auto IsOneOf = [&](ArrayRef<StringRef> Names) {
    return llvm::is_contained(Names, Name);
  };
  if (IsOneOf({"color", "size", "back", "font", "img"}) && !Detail.empty()) {
    IsTag = Detail.starts_with(":") || areAttributes(Detail) ||
            (StringRef(" =").contains(Detail.front()) &&
             Detail.ltrim(" :=").find_first_of(" &|") == StringRef::npos);
  } else if (IsOneOf({"br",    "b",    "i",      "u",      "s",
                      "w",     "em",   "strong", "del",    "strike",
                      "plain", "font", "color",  "size",   "back",
                      "sub",   "sup",  "code",   "small",  "big",
                      "span",  "div",  "p",      "center", "hr"})) {
    IsTag = !Detail.empty()
                ? areAttributes(Detail) ||
                      (Detail.starts_with(":") && !Detail.contains(' '))
                : Closes || Name == "br" || Name == "hr" || !AfterName ||
                      After.contains_insensitive("</" + Name + ">");
  }
  if (!IsTag)
    return std::nullopt;
  Text = After;
  return Name;
}

/// \p Text with each link, `[[address{tip} label]]`, replaced by its
/// label. A link that is all of the text is shown as its address.
static std::string withoutLinks(StringRef Text) {
  std::string Out;
  while (Text.contains("[[")) {
    auto [Before, After] = Text.split("[[");
    StringRef Link = After.take_front(After.find_first_of("[]"));
    Text = After.drop_front(Link.size());
    Out += Before;
    StringRef Address = Link.split(' ').first;
    if (!(Address.contains('/') || Address.contains(".htm") ||
          Address.starts_with("#")) ||
        !Text.consume_front("]]")) {
      Out += "[[" + Link.str();
      continue;
    }
    StringRef Label = Link.split(Link.contains('}') ? '}' : ' ').second;
    Out += Label.empty() && Out.empty() && Text.empty() ? Link : Label;
  }
  return Out + Text.str();
}

/// Where the partner of the emphasis that \p Text starts with is, or null. As
/// in `**bold**`, the marks of a pair cling to the words between them; those in
/// `a ** 2`, `x == ""` and `http://` do not.
static const char *findPartner(StringRef Text, Language Written) {
  StringRef Mark = Text.take_front(2), Inside = Text.substr(2);
  bool IsKnown = Mark == "**" || (Written == Language::PlantUml &&
                                  (Mark == "\"\"" || Mark == "//"));
  if (!IsKnown || Inside.empty() ||
      StringRef(" ,;)]&|").contains(Inside.front()) ||
      Inside.front() == Mark.front())
    return nullptr;
  size_t End = Inside.find(Mark);
  if (End == StringRef::npos)
    return nullptr;
  // The second mark of `p = **q; r = **s` clings to what follows it.
  bool IsApart = Inside[End - 1] == ' ';
  if ((IsApart && End + 2 < Inside.size() &&
       isNameCharacter(Inside[End + 2])) ||
      (Mark == "//" && (IsApart || Inside[End - 1] == ':' ||
                        Inside.take_front(End).contains("\\n"))))
    return nullptr;
  return Inside.begin() + End;
}

SmallVector<std::string, 1> diagram::shownLines(StringRef Text,
                                                Language Written) {
  bool IsPlant = Written == Language::PlantUml;
  std::string Unlinked;
  if (IsPlant && Text.contains("[["))
    Text = Unlinked = withoutLinks(Text);
  SmallVector<std::string, 1> Lines(1);
  SmallVector<const char *, 2> Partners;
  bool AfterName = false, AfterColon = false;
  while (!Text.empty()) {
    std::string &Out = Lines.back();
    char C = Text.front();
    bool WasAfterName = std::exchange(AfterName, false);
    bool MayOpen =
        !WasAfterName && !(std::exchange(AfterColon, false) && C == '/');
    if (llvm::is_contained(Partners, Text.begin())) {
      llvm::erase(Partners, Text.begin());
      Text = Text.drop_front(2);
    } else if (C == ' ' || (IsPlant && Text.starts_with("\\t"))) {
      if (!Out.empty() && Out.back() != ' ')
        Out += ' ';
      Text = Text.drop_front(C == ' ' ? 1 : 2);
    } else if (Text.consume_front("\\n") ||
               (IsPlant &&
                (Text.consume_front("\\l") || Text.consume_front("\\r")))) {
      Lines.emplace_back();
    } else if (IsPlant && Text.size() > 1 &&
               (Text.starts_with("\\\\") ||
                (C == '~' && StringRef("*\"_-/#<[=").contains(Text[1])))) {
      Out += Text[1];
      Text = Text.drop_front(2);
    } else if (auto Tag = takeTag(Text, WasAfterName, Written)) {
      if (*Tag == "hr")
        Lines.push_back("--");
      if (*Tag == "br" || *Tag == "hr" || *Tag == "p" || *Tag == "div")
        Lines.emplace_back();
    } else if (const char *Partner =
                   MayOpen ? findPartner(Text, Written) : nullptr) {
      Partners.push_back(Partner);
      Text = Text.drop_front(2);
    } else if (!takeEntity(Text, Written, Out)) {
      Out += C;
      AfterName = isNameCharacter(C);
      AfterColon = C == ':';
      Text = Text.drop_front();
    }
  }
  for (std::string &Shown : Lines)
    Shown.resize(StringRef(Shown).rtrim().size());
  llvm::erase(Lines, "");
  return Lines;
}

std::string diagram::plainText(StringRef Text, Language Written) {
  return llvm::join(shownLines(Text, Written), " ");
}
