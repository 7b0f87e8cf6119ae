#include "Lookalikes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

#include <unordered_map>

using namespace wright;

/// Stands for a letter with the combining accents that follow it.
static constexpr wchar_t Accented = 0xFFFF;

static std::wstring looksOf(StringRef Name) {
  std::wstring Letters, Looks;
  llvm::ConvertUTF8toWide(Name.rtrim('.'), Letters);
  for (wchar_t C : Letters) {
    bool IsWide = C >= L'！' && C <= L'～';
    Looks += static_cast<wchar_t>(
        llvm::sys::unicode::foldCharSimple(IsWide ? C - L'！' + '!' : C));
  }
  return Looks;
}

/// \p Looks with Accented for each letter that has a combining accent.
static std::wstring joinAccents(const std::wstring &Looks) {
  std::wstring Joined;
  for (wchar_t C : Looks) {
    bool Combines = (C >= 0x300 && C <= 0x36F) || C == 0x3099 || C == 0x309A;
    if (Combines && !Joined.empty())
      Joined.back() = Accented;
    else
      Joined += C;
  }
  return Joined;
}

void triples::warnOfLookalikes(const Ord &Graph, Diagnostics &Diags) {
  auto Warn = [&](uint32_t Class, uint32_t Earlier) {
    Diags
        .warning(Graph.classAt(Class).Where,
                 "'{}' is taken for a class of its own, though it differs "
                 "from '{}' only in case, a period or the form of a letter",
                 Graph.className(Class), Graph.className(Earlier))
        .note(Graph.classAt(Earlier).Where, "the other is named here");
  };
  auto Agree = [](wchar_t A, wchar_t B) {
    return A == B || A == Accented || B == Accented;
  };
  // An outline has Accented for every letter beyond ASCII.
  std::unordered_map<std::wstring, uint32_t> ByLooks, ByOutline;
  for (auto [Class, Name] : llvm::enumerate(Graph.classNames())) {
    // A class with a hash came from code, where no name is mistyped.
    if (!Graph.classAt(Class).Hash.empty())
      continue;
    std::wstring Looks = looksOf(Name);
    if (auto [Earlier, IsNew] = ByLooks.try_emplace(Looks, Class); !IsNew) {
      Warn(Class, Earlier->second);
      continue;
    }
    std::wstring Joined = joinAccents(Looks), Outline = Joined;
    std::ranges::replace_if(
        Outline, [](wchar_t C) { return C > 0x7F; }, Accented);
    if (Outline == Looks)
      continue;
    auto [Earlier, IsNew] = ByOutline.try_emplace(Outline, Class);
    std::wstring Other = looksOf(Graph.className(Earlier->second));
    std::wstring OtherJoined = joinAccents(Other);
    if ((Joined == Looks) != (OtherJoined == Other) &&
        std::ranges::equal(Joined, OtherJoined, Agree))
      Warn(Class, Earlier->second);
  }
}

void triples::refuseLists(const Ord &Graph, Diagnostics &Diags) {
  for (auto [Class, Name] : llvm::enumerate(Graph.classNames())) {
    // The commas of `Map<K, V>` list nothing.
    StringRef Plain = Name.take_front(Name.find_first_of("<(["));
    for (StringRef Mark :
         {",", ";", "\n", "|", "，", "、", " / ", " & ", " + ", " and "}) {
      if (!Plain.contains(Mark))
        continue;
      // A mark may also stand in one name, as in `Terms and Conditions`.
      auto Parts = llvm::split(Plain, Mark);
      bool AreWords =
          Mark.front() != ' ' && llvm::none_of(Parts, [](StringRef Part) {
            return Part.trim().contains(' ');
          });
      if (!AreWords && llvm::none_of(Parts, [&](StringRef Part) {
            return Graph.findClass(Part.trim()) != NoIndex;
          }))
        continue;
      Diags.error(Graph.classAt(Class).Where,
                  "this cell lists several classes; give each dependency a row "
                  "of its own");
      break;
    }
  }
}
