#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"

using namespace wright;

std::string wright::counted(uint64_t Count, StringRef Noun, StringRef Plural) {
  if (Count == 1)
    return fmt::format("1 {}", Noun);
  return Plural.empty() ? fmt::format("{} {}s", Count, Noun)
                        : fmt::format("{} {}", Count, Plural);
}

std::string wright::listed(ArrayRef<std::string> Items, StringRef Conjunction) {
  if (Items.size() < 2)
    return llvm::join(Items, "");
  return fmt::format("{} {} {}", llvm::join(Items.drop_back(), ", "),
                     Conjunction, Items.back());
}

std::string wright::listedInQuotes(ArrayRef<std::string> Names,
                                   StringRef Conjunction, size_t Most) {
  std::vector<std::string> Shown;
  for (const std::string &Name : Names.take_front(Most))
    Shown.push_back("'" + Name + "'");
  if (Names.size() > Most)
    Shown.push_back(fmt::format("{} more", Names.size() - Most));
  return listed(Shown, Conjunction);
}

std::optional<StringRef> wright::closestName(StringRef Name,
                                             ArrayRef<StringRef> Candidates) {
  // A third of the name may be wrong, as in Clang.
  unsigned Best = (Name.size() + 2) / 3 + 1;
  std::optional<StringRef> Closest;
  for (StringRef Candidate : Candidates) {
    unsigned Distance = Name.edit_distance_insensitive(Candidate, true, Best);
    if (Distance < Best && Distance < Name.size() && Candidate != Name) {
      Best = Distance;
      Closest = Candidate;
      if (Best == 0)
        break;
    }
  }
  return Closest;
}

void wright::appendJsonString(std::string &Out, StringRef Text) {
  auto IsPlain = [](char C) { return C >= ' ' && C != '"' && C != '\\'; };
  if (llvm::all_of(Text, [&](char C) { return IsPlain(C) && C <= '~'; })) {
    Out += '"';
    Out += Text;
    Out += '"';
    return;
  }
  llvm::raw_string_ostream(Out) << llvm::json::Value(
      llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text));
}

std::string wright::jsonString(StringRef Text) {
  std::string Quoted;
  appendJsonString(Quoted, Text);
  return Quoted;
}

std::string wright::quoteIfNeeded(StringRef Text) {
  auto IsWord = [](unsigned char C) { return C > ' ' && C != '"'; };
  if (!Text.empty() && llvm::all_of(Text, IsWord))
    return Text.str();
  return jsonString(Text);
}

std::string wright::withoutSpareBlanks(StringRef Code) {
  auto IsOperator = [](char C) {
    return StringRef("+-*/%<>=!&|^").contains(C);
  };
  size_t End = std::min(Code.find_first_of("\"'`{"), Code.size());
  if (Code.count('/') > 1)
    End = std::min(End, Code.find('/'));
  std::string Kept;
  for (size_t I = 0; I < Code.size(); ++I)
    if (Code[I] != ' ' || I == 0 || I + 1 >= End ||
        IsOperator(Code[I - 1]) == IsOperator(Code[I + 1]))
      Kept += Code[I];
  return Kept;
}

bool wright::matchesGlob(StringRef Pattern, StringRef Text) {
  size_t P = 0, T = 0, Star = StringRef::npos, Resume = 0;
  while (T < Text.size()) {
    if (P < Pattern.size() && Pattern[P] == '*') {
      Star = ++P;
      Resume = T;
    } else if (P < Pattern.size() && Pattern[P] == '?') {
      ++P;
      T += llvm::getNumBytesForUTF8(Text[T]);
    } else if (P < Pattern.size() && Pattern[P] == Text[T]) {
      ++P;
      ++T;
    } else if (Star != StringRef::npos) {
      P = Star;
      T = Resume += llvm::getNumBytesForUTF8(Text[Resume]);
    } else {
      return false;
    }
  }
  return Pattern.substr(P).ltrim('*').empty();
}

bool wright::matchesAnyGlob(ArrayRef<std::string> Patterns, StringRef Text) {
  return llvm::any_of(
      Patterns, [&](StringRef Pattern) { return matchesGlob(Pattern, Text); });
}
