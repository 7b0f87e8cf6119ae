// The variables that code which is not understood may change. One too many only
// makes a value unknown; one too few would leave a stale value.

#include "Lexed.h"

using namespace wright;
using namespace wright::data;

static bool isOneOf(StringRef Word, ArrayRef<StringRef> Words) {
  return llvm::is_contained(Words, Word);
}

namespace {
class WriteFinder {
public:
  explicit WriteFinder(StringRef Code) : Text(Code, false) {}

  std::vector<std::string> run() {
    std::vector<std::string> Names;
    // The names so far of a list like `a, b = b, a`, and the token after them.
    std::vector<std::string> Listed;
    size_t ListEnd = 0;
    for (size_t I = 0; I < size(); ++I) {
      if (Text.Tokens[I]->getType() != Grammar::NAME || at(I - 1) == ".")
        continue;
      size_t First = I;
      std::string Name = at(I);
      for (; isOneOf(at(I + 1), {".", "->"}) && I + 2 < size(); I += 2)
        Name += "." + at(I + 2);
      if (Name.starts_with("this.") || Name.starts_with("self."))
        Name.erase(0, 5);
      size_t Next = I + 1;
      for (int Depth = 0; Next < size() && (Depth || at(Next) == "["); ++Next)
        Depth += Text.opens(Next);

      if (startsStatement(First))
        Listed.clear();
      if (startsStatement(First) ||
          (First == ListEnd + 1 && at(ListEnd) == ",")) {
        Listed.push_back(Name);
        ListEnd = Next;
        if (Listed.size() > 1 &&
            assigns(Next + isOneOf(at(Next), {")", "]"}))) {
          llvm::append_range(Names, Listed);
          continue;
        }
      }
      auto [Object, Method] = StringRef(Name).rsplit('.');
      if (at(Next) == "(" &&
          isOneOf(Method,
                  {"push", "pop", "shift", "unshift", "splice", "add", "append",
                   "remove", "clear", "insert", "sort", "reverse", "fill"}))
        Names.push_back(Object.str());
      else if (assigns(Next) || isMarked(First))
        Names.push_back(Name);
    }
    return Names;
  }

private:
  size_t size() const { return Text.Tokens.size(); }
  /// "" beyond either end.
  std::string at(size_t I) const {
    return I < size() ? Text.Tokens[I]->getText() : "";
  }

  /// Whether token \p I is the first of a statement, but for a bracket.
  bool startsStatement(size_t I) const {
    I -= isOneOf(at(I - 1), {"(", "["});
    return isOneOf(at(I - 1),
                   {"", ";", "\n", "\\n", "{", "}", "var", "let", "const"});
  }

  /// Whether a sign that assigns starts at \p I. It may be several tokens.
  bool assigns(size_t I) {
    std::string Sign = I < size() ? Text.text(I, std::min(I + 3, size())) : "";
    return isOneOf(at(I),
                   {"=", ":=", "+=", "-=", "*=", "++", "--", "\u2190"}) ||
           llvm::any_of(
               ArrayRef<StringRef>(
                   {"/=", "%=", "|=", "&=", "^=", "<<=", ">>=", ">>>=", "**=",
                    "//=", "||=", "&&=", "?\?=", "<-"}),
               [&](StringRef Known) { return Sign.starts_with(Known); });
  }

  /// Whether the token before the name at \p I says that it may change.
  bool isMarked(size_t I) const {
    return isOneOf(at(I - 1), {"++", "--", "&", "var", "let", "const"}) ||
           (isOneOf(at(I - 1), {"ref", "out"}) &&
            isOneOf(at(I - 2), {"(", ","}));
  }

  Lexed Text;
};
} // namespace

bool Parser::mayWrite(StringRef Code) {
  return Code.find_first_of("=+-&.") != StringRef::npos ||
         llvm::any_of(ArrayRef<StringRef>({"var ", "ref ", "out ", "\u2190"}),
                      [&](StringRef Mark) { return Code.contains(Mark); });
}

std::vector<std::string> Parser::findWrites(StringRef Code) {
  return mayWrite(Code) && Lexed::accepts(Code) ? WriteFinder(Code).run()
                                                : std::vector<std::string>();
}
