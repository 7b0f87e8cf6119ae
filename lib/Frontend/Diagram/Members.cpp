#include "Members.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

namespace {
struct MemberWord {
  StringRef Text;
  /// Whether it is an argument of a generic type.
  bool IsInner;
};
} // namespace

static bool isInTypeName(char C) {
  return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C);
}

/// Takes a name with its packages.
static StringRef takeTypeName(StringRef &Rest) {
  size_t End = 0;
  for (StringRef More = Rest;;) {
    More = More.drop_while(isInTypeName);
    End = Rest.size() - More.size();
    if (!(More.consume_front("::") || More.consume_front(".")) ||
        More.empty() || !isInTypeName(More.front()))
      break;
  }
  StringRef Name = Rest.take_front(End);
  Rest = Rest.drop_front(End);
  return Name;
}

static bool isPrimitive(StringRef Word) {
  return llvm::is_contained<StringRef>(
      {"int", "long", "short", "byte", "char", "bool", "boolean", "float",
       "double", "decimal", "string", "str", "void", "object", "unsigned",
       "uint", "date", "number"},
      Word);
}

/// Adds the types among the \p Words of a declaration without a colon. The last
/// is the name, as in `Item first`, except in Go's `first Item`.
static void addTypes(ArrayRef<MemberWord> Words, bool MayBeNameless,
                     SmallVectorImpl<StringRef> &Types) {
  if (Words.empty())
    return;
  StringRef First = Words.front().Text;
  bool IsGo = Words.size() == 2 && llvm::isLower(First.front()) &&
              First.find_first_of(".:_") == StringRef::npos &&
              !isPrimitive(First);
  bool LastIsType =
      IsGo || Words.back().IsInner || (Words.size() == 1 && MayBeNameless);
  for (const MemberWord &W : Words.drop_back(LastIsType ? 0 : 1))
    Types.push_back(W.Text);
}

SmallVector<StringRef> diagram::findTypes(StringRef Member) {
  SmallVector<StringRef> Types;
  // A rule may have a title.
  for (StringRef Rule : {"--", "..", "==", "__"})
    if (Member.starts_with(Rule) && Member.ends_with(Rule))
      return Types;

  // The words so far of a field, of a parameter, or of what is returned.
  SmallVector<MemberWord> Words;
  enum : uint8_t { Declaration, Type, Value } In = Declaration;
  bool InCall = false;
  unsigned Generics = 0;
  auto Flush = [&] {
    addTypes(Words, InCall, Types);
    Words.clear();
  };
  for (StringRef Rest = Member.ltrim("+-#~* "); !Rest.empty();) {
    char C = Rest.front();
    if (isInTypeName(C)) {
      StringRef Word = takeTypeName(Rest);
      if (In == Type)
        Types.push_back(Word);
      else if (In == Declaration)
        Words.push_back({Word, Generics > 0});
      continue;
    }
    if (Rest.starts_with("//"))
      break;
    Rest = Rest.drop_front();
    if (C == '{' || C == '"') {
      Rest = Rest.split(C == '{' ? '}' : C).second;
    } else if (C == '<' || C == '[' ||
               (C == '~' && !Rest.empty() && isInTypeName(Rest.front()))) {
      ++Generics;
    } else if (C == '>' || C == ']' || C == '~') {
      Generics -= Generics > 0;
    } else if (Generics > 0) {
      continue;
    } else if (C == ':' && In == Declaration) {
      Words.clear();
      In = Type;
    } else if (C == '=') {
      Flush();
      In = Value;
    } else if (C == '(' && In == Declaration && !InCall) {
      for (const MemberWord &W : ArrayRef(Words).drop_back(!Words.empty()))
        Types.push_back(W.Text);
      Words.clear();
      InCall = true;
    } else if (InCall && (C == ',' || C == ')')) {
      Flush();
      InCall = C == ',';
      In = InCall ? Declaration : Type;
    }
  }
  Flush();
  return Types;
}
