#include "CodeHasher.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::extract;

/// What a macro made stands where the macro is used.
CodeHasher::Place CodeHasher::placeOf(CXSourceLocation Location) {
  Place P{};
  clang_getExpansionLocation(Location, &P.first, nullptr, nullptr, &P.second);
  return P;
}

void CodeHasher::addDirective(CXCursor C, bool IsOurs) {
  if (C.kind == CXCursor_MacroDefinition) {
    auto [Entry, IsNew] = Macros.try_emplace(take(clang_getCursorSpelling(C)));
    Entry->second.Definitions.push_back(C);
    if (IsNew && IsOurs)
      OurMacros.insert(Entry->first());
  } else if (IsOurs) {
    CXSourceRange Range = clang_getCursorExtent(C);
    Place Start = placeOf(clang_getRangeStart(Range));
    if (C.kind == CXCursor_InclusionDirective)
      Includes[Start] = clang_getIncludedFile(C);
    else if (C.kind == CXCursor_MacroExpansion)
      Uses[Start] = placeOf(clang_getRangeEnd(Range));
  }
}

uint64_t CodeHasher::hashTokens(CXSourceRange Range, llvm::StringSet<> &Words) {
  CXToken *Tokens = nullptr;
  unsigned Count = 0;
  clang_tokenize(Unit, Range, &Tokens, &Count);
  std::string Text;
  for (CXToken Token : ArrayRef(Tokens, Count)) {
    if (clang_getTokenKind(Token) == CXToken_Comment)
      continue;
    std::string Spelling = take(clang_getTokenSpelling(Unit, Token));
    Words.insert(Spelling);
    Text += Spelling;
    Text += '\0';
  }
  clang_disposeTokens(Unit, Tokens, Count);
  return llvm::xxh3_64bits(Text);
}

uint64_t CodeHasher::hashText(Place Start, Place End,
                              llvm::StringSet<> &Words) {
  if (!Start.first || Start.first != End.first || End < Start)
    return 0;
  uint64_t Sum = hashTokens(
      clang_getRange(
          clang_getLocationForOffset(Unit, Start.first, Start.second),
          clang_getLocationForOffset(Unit, End.first, End.second)),
      Words);
  for (auto [At, File] : llvm::make_range(Includes.lower_bound(Start),
                                          Includes.lower_bound(End))) {
    size_t Size = 0;
    if (File && clang_getFileContents(Unit, File, &Size) &&
        Open.insert(File).second) {
      Sum += hashText({File, 0}, {File, Size}, Words);
      Open.erase(File);
    }
  }
  return Sum;
}

const CodeHasher::Macro &CodeHasher::read(Macro &M) {
  if (std::exchange(M.IsRead, true))
    return M;
  // A header that is included twice defines its macros twice.
  llvm::SmallSetVector<uint64_t, 2> Versions;
  for (CXCursor Definition : M.Definitions)
    if (Versions.insert(hashTokens(clang_getCursorExtent(Definition), M.Words)))
      M.Hash += Versions.back();
  return M;
}

/// Those of \p Names that are some of \p Words in a row.
static std::vector<StringRef> findPasted(const std::set<StringRef> &Names,
                                         const llvm::StringSet<> &Words) {
  std::vector<StringRef> Found;
  llvm::SetVector<StringRef> Starts;
  Starts.insert("");
  for (size_t I = 0; I < Starts.size(); ++I) {
    for (StringRef Word : Words.keys()) {
      std::string Start = (Starts[I] + Word).str();
      auto Next = Names.lower_bound(Start);
      if (Next != Names.end() && Next->starts_with(Start) &&
          Starts.insert(Next->take_front(Start.size())) && *Next == Start)
        Found.push_back(*Next);
    }
  }
  return Found;
}

uint64_t CodeHasher::hash(CXCursor Declaration) {
  CXSourceRange Range = clang_getCursorExtent(Declaration);
  Place End = placeOf(clang_getRangeEnd(Range));
  // One that ends in a macro's argument seems to end where the macro starts.
  if (auto Use = Uses.find(End); Use != Uses.end())
    End = Use->second;
  llvm::StringSet<> Words;
  uint64_t Sum = hashText(placeOf(clang_getRangeStart(Range)), End, Words);

  std::vector<StringRef> Pending;
  llvm::append_range(Pending, Words.keys());
  auto Add = [&](StringRef Word) {
    if (auto [Entry, IsNew] = Words.insert(Word); IsNew)
      Pending.push_back(Entry->first());
  };
  while (!Pending.empty()) {
    auto Named = Macros.find(Pending.back());
    Pending.pop_back();
    if (Named != Macros.end()) {
      Sum += read(Named->second).Hash;
      llvm::for_each(Named->second.Words.keys(), Add);
    }
    if (Pending.empty() && Words.contains("##"))
      llvm::for_each(findPasted(OurMacros, Words), Add);
  }
  return Sum;
}
