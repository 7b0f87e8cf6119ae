#include "Definitions.h"

#include "../Uml/Notation.h"

using namespace wright;
using namespace wright::diagram;

/// Takes a word, or else one character. A `$` starts a word.
static StringRef takeWord(StringRef &Rest) {
  size_t Length = 1;
  if (isWordCharacter(Rest.front()) || Rest.front() == '%')
    Length +=
        Rest.drop_front().take_while(isWordCharacter).split('$').first.size();
  else if (Rest.starts_with("\\n"))
    Length = 2;
  StringRef Word = Rest.take_front(Length);
  Rest = Rest.drop_front(Length);
  return Word;
}

static StringRef withoutQuotes(StringRef Text) {
  Text = Text.trim();
  bool IsQuoted = Text.size() > 1 && (Text[0] == '"' || Text[0] == '\'') &&
                  Text.find(Text[0], 1) == Text.size() - 1;
  return IsQuoted ? Text.drop_front().drop_back() : Text;
}

/// A name that stands for a colour or a size changes no behaviour.
void Definitions::doubt(StringRef Before, StringRef Name) {
  StringRef Tag = Before.rtrim(" :=");
  if (FirstUnknown.empty() && !Before.ends_with("#") &&
      !Tag.ends_with("<color") && !Tag.ends_with("<size") &&
      !Tag.ends_with("<back"))
    FirstUnknown = Memory.save(Name);
}

/// The body of \p Macro with \p Arguments put in, if they fit.
static std::optional<std::string> instantiate(const Definition &Macro,
                                              ArrayRef<StringRef> Arguments,
                                              size_t Limit) {
  if (Arguments.size() > Macro.Parameters.size() || !Macro.Body)
    return std::nullopt;
  llvm::StringMap<StringRef> Given;
  for (auto [I, Parameter] : llvm::enumerate(Macro.Parameters)) {
    auto [Name, Default] = Parameter.split('=');
    if (I >= Arguments.size() && Default.empty())
      return std::nullopt;
    Given[Name.trim()] =
        withoutQuotes(I < Arguments.size() ? Arguments[I] : Default);
  }
  std::string Text;
  bool AfterParameter = false;
  for (StringRef Rest = *Macro.Body; !Rest.empty() && Text.size() <= Limit;) {
    // `##` joins a parameter to the text beside it.
    if (StringRef Next = Rest;
        Next.consume_front("##") &&
        (AfterParameter || Given.contains(Next.take_while(isWordCharacter)))) {
      Rest = Next;
      AfterParameter = false;
      continue;
    }
    StringRef Word = takeWord(Rest);
    AfterParameter = Given.contains(Word);
    Text += AfterParameter ? Given[Word] : Word;
  }
  return Text;
}

/// Expands a call to \p Name, whose bracket \p Rest starts with.
bool Definitions::call(std::string &Out, StringRef Name, StringRef &Rest,
                       unsigned Depth) {
  auto Known = Calls.find(Name);
  bool IsBreak = Name == "%n" || Name == "%newline";
  // The shortest of PlantUML's own functions have two letters; `%d` is a
  // format.
  bool IsBuiltin = IsBreak || (Name.size() > 2 && Name.front() == '%' &&
                               llvm::isAlpha(Name[1]));
  if (Known == Calls.end() && !IsBuiltin)
    return false;
  size_t Close = uml::findOutside(Rest.drop_front(), ")");
  Expanded += Close == StringRef::npos ? Rest.size() : Close;
  if (Close == StringRef::npos)
    return false;
  SmallVector<StringRef> Arguments;
  for (StringRef List = Rest.substr(1, Close).trim(); !List.empty();) {
    Arguments.push_back(List.take_front(uml::findOutside(List, ",")));
    List = List.substr(Arguments.back().size() + 1);
  }
  std::optional<std::string> Text;
  if (IsBreak)
    Text = "\\n";
  else if (Known != Calls.end())
    for (const Definition &Macro : llvm::reverse(Known->second)) {
      Text = Macro.What == Definition::Kind::Decoration
                 ? ""
                 : instantiate(Macro, Arguments, MaxExpansion);
      if (Macro.What == Definition::Kind::Unknown)
        Text.reset();
      if (Text || Macro.What == Definition::Kind::Unknown)
        break;
    }
  if (!Text) {
    doubt(Out, Name);
    return false;
  }
  Rest = Rest.drop_front(Close + 2);
  Expanded += Text->size() + 1;
  expandInto(Out, *Text, Depth + 1);
  return true;
}

/// Values were expanded as they were defined, so only macros need more rounds.
void Definitions::expandInto(std::string &Out, StringRef Text, unsigned Depth) {
  IsTooDeep |= Depth > MaxDepth;
  while (!Text.empty() && !IsTooDeep && Expanded <= MaxExpansion) {
    StringRef Word = takeWord(Text);
    if (Text.starts_with("(") && call(Out, Word, Text, Depth))
      continue;
    auto Known = Values.find(Word);
    if (Known == Values.end()) {
      Out += Word;
      continue;
    }
    StringRef Body = Known->second.Body.value_or(Word);
    if (Known->second.What == Definition::Kind::Unknown &&
        !Body.starts_with("#"))
      doubt(Out, Word);
    Out += Body;
    Expanded += Body.size();
  }
}

Line Definitions::expand(const Line &L, StringRef &Unknown) {
  if ((Values.empty() && Calls.empty() && !L.Text.contains('%')) ||
      Expanded > MaxExpansion || IsTooDeep)
    return L;
  std::string Text;
  expandInto(Text, L.Text, 0);
  Unknown = std::exchange(FirstUnknown, "");
  if (IsTooDeep)
    Diags.error(L.Where, "macros nest more than {} deep, which is the limit",
                MaxDepth);
  else if (Expanded > MaxExpansion)
    Diags.error(L.Where, "definitions expand to more than the limit of {} MiB",
                MaxExpansion >> 20);
  else if (Text != L.Text)
    return {Memory.save(trimBlanks(Text)), L.Where};
  return L;
}

std::optional<StringRef> Definitions::evaluate(StringRef Expression) {
  std::string Text;
  for (StringRef Rest = Expression.trim(); !Rest.empty();) {
    StringRef Term = Rest.take_front(uml::findOutside(Rest, "+"));
    Rest = Rest.substr(Term.size() + 1);
    Term = Term.trim();
    StringRef Value = withoutQuotes(Term);
    if (auto Known = Values.find(Term); Known != Values.end()) {
      if (Known->second.What != Definition::Kind::Text)
        return std::nullopt;
      Value = Known->second.Body.value_or("");
    } else if (Value == Term &&
               !llvm::all_of(Term.ltrim("#-"), isWordCharacter)) {
      return std::nullopt;
    }
    // Numbers would be added, not joined.
    bool IsNumber = !Value.empty() && llvm::all_of(Value, llvm::isDigit);
    if ((IsNumber && Text.empty() && !Rest.empty()) ||
        Text.size() + Value.size() > (1U << 16))
      return std::nullopt;
    Text += Value;
  }
  return Memory.save(Text);
}
