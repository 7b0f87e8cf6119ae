#include "Support/LooseJson.h"

#include "wright/Support/Blanks.h"

using namespace wright;

size_t wright::jsonStringEnd(StringRef Text, size_t Start) {
  size_t End = Start + 1;
  while (End < Text.size() && Text[End] != '"')
    End += Text[End] == '\\' ? 2 : 1;
  return End;
}

size_t wright::jsonCommentLength(StringRef Text) {
  if (Text.starts_with("/*")) {
    // One without an end would hide the rest of the file.
    size_t End = Text.find("*/", 2);
    return End == StringRef::npos ? 0 : End + 2;
  }
  if (Text.starts_with("//") || Text.starts_with("#") ||
      Text.starts_with("```"))
    return std::min(Text.find_first_of("\r\n"), Text.size());
  return 0;
}

std::optional<std::string> wright::withoutJsonExtras(StringRef Text) {
  std::optional<std::string> Plain;
  auto Blank = [&](size_t At, size_t Length) {
    if (!Plain)
      Plain = Text.str();
    for (char &C : MutableArrayRef(Plain->data() + At, Length))
      C = isAsciiBlank(C) ? C : ' ';
  };
  // The comma that has followed a value, until something follows it.
  size_t Comma = StringRef::npos;
  bool AfterValue = false;
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (isAsciiBlank(C))
      continue;
    if (C == '/' || C == '#' || C == '`') {
      size_t Length = jsonCommentLength(Text.substr(I));
      if (!Length)
        return Plain;
      Blank(I, Length);
      I += Length - 1;
      continue;
    }
    if (Comma != StringRef::npos && (C == ']' || C == '}'))
      Blank(Comma, 1);
    Comma = C == ',' && AfterValue ? I : StringRef::npos;
    AfterValue = C != ',' && C != ':' && C != '[' && C != '{';
    if (C == '"')
      I = jsonStringEnd(Text, I);
  }
  if (Comma != StringRef::npos)
    Blank(Comma, 1);
  return Plain;
}
