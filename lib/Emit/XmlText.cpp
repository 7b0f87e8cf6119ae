#include "Emit/XmlText.h"

#include "llvm/Support/JSON.h"

using namespace wright;

static constexpr StringLiteral Replacement = "\xEF\xBF\xBD";

/// How an ASCII character is written, or "" if it stands for itself.
static StringRef escapeOf(unsigned char C) {
  switch (C) {
  case '&':
    return "&amp;";
  case '<':
    return "&lt;";
  case '>':
    return "&gt;";
  case '"':
    return "&quot;";
  case '\'':
    return "&#39;";
  case '\t':
    return "&#9;";
  case '\n':
    return "&#10;";
  case '\r':
    return "&#13;";
  default:
    return C < ' ' ? StringRef(Replacement) : StringRef();
  }
}

void wright::appendXmlText(std::string &Out, StringRef Text) {
  std::string Repaired;
  if (!llvm::json::isUTF8(Text))
    Text = Repaired = llvm::json::fixUTF8(Text);
  size_t Done = 0;
  for (size_t I = 0; I < Text.size(); ++I) {
    bool NoCharacter =
        Text[I] == '\xEF' && (Text.substr(I + 1, 2) == "\xBF\xBE" ||
                              Text.substr(I + 1, 2) == "\xBF\xBF");
    StringRef Escape = NoCharacter ? StringRef(Replacement) : escapeOf(Text[I]);
    if (Escape.empty())
      continue;
    Out += Text.slice(Done, I);
    Out += Escape;
    Done = I + (NoCharacter ? 3 : 1);
  }
  Out += Text.substr(Done);
}

std::string wright::escapeXml(StringRef Text) {
  std::string Escaped;
  appendXmlText(Escaped, Text);
  return Escaped;
}

void wright::appendXmlAttribute(std::string &Out, StringRef Name,
                                StringRef Value) {
  appendXmlText(Out.append(" ").append(Name).append("=\""), Value);
  Out += '"';
}
