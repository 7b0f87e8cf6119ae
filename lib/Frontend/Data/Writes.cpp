// The variables that code which is not understood may change. One too many only
// makes a value unknown; one too few would leave a stale value.

#include "Lexed.h"

using namespace wright;
using namespace wright::data;

std::vector<std::string> Parser::findWrites(StringRef Code) {
  std::vector<std::string> Names;
  if (Code.find_first_of("=+-&.") == StringRef::npos && !Code.contains("var"))
    return Names;
  Lexed Text(Lexed::accepts(Code) ? Code : "", false);
  auto At = [&](size_t I) {
    return I < Text.Tokens.size() ? Text.Tokens[I]->getText() : "";
  };
  auto IsOneOf = [](StringRef Word, ArrayRef<StringRef> Signs) {
    return llvm::is_contained(Signs, Word);
  };
  for (size_t I = 0; I < Text.Tokens.size(); ++I) {
    if (Text.Tokens[I]->getType() != Grammar::NAME || At(I - 1) == ".")
      continue;
    std::string Name = At(I), Before = At(I - 1);
    for (; At(I + 1) == "." && I + 2 < Text.Tokens.size(); I += 2)
      Name += "." + At(I + 2);
    size_t Next = I + 1;
    for (int Depth = 0; Next < Text.Tokens.size() && (Depth || At(Next) == "[");
         ++Next)
      Depth += Text.opens(Next);
    bool Mutates = At(Next) == "(" &&
                   IsOneOf(StringRef(Name).rsplit('.').second,
                           {"push", "pop", "shift", "unshift", "splice", "add",
                            "append", "remove", "clear", "insert", "sort"});
    if (Mutates)
      Name = StringRef(Name).rsplit('.').first.str();
    if (Mutates ||
        IsOneOf(At(Next), {"=", ":=", "+=", "-=", "*=", "++", "--"}) ||
        (IsOneOf(At(Next), {"/", "%", "|", "&", "^"}) && At(Next + 1) == "=") ||
        IsOneOf(Before, {"++", "--", "&", "ref", "out", "var", "let", "const"}))
      Names.push_back(StringRef(Name).starts_with("this.") ||
                              StringRef(Name).starts_with("self.")
                          ? Name.substr(5)
                          : Name);
  }
  return Names;
}
