#include "wright/Support/StringTable.h"

using namespace wright;

StringTable::StringTable(std::initializer_list<StringRef> Initial) {
  for (StringRef Text : Initial)
    intern(Text);
}

StringTable::StringTable(const StringTable &Other) : Numbers(Other.size()) {
  Strings.reserve(Other.size());
  for (StringRef Text : Other.Strings)
    !Other.HasUnnamed || Other.find(Text) == size() ? intern(Text)
                                                    : append(Text);
}

StringTable &StringTable::operator=(StringTable Other) noexcept {
  std::swap(Numbers, Other.Numbers);
  std::swap(Strings, Other.Strings);
  HasUnnamed = Other.HasUnnamed;
  return *this;
}

uint32_t StringTable::intern(StringRef Text) {
  auto [Entry, IsNew] = Numbers.try_emplace(Text, size());
  if (IsNew || Entry->second == NoIndex) {
    Entry->second = size();
    Strings.push_back(Entry->getKey());
  }
  return Entry->second;
}

uint32_t StringTable::append(StringRef Text) {
  HasUnnamed = true;
  Strings.push_back(Numbers.try_emplace(Text, NoIndex).first->getKey());
  return size() - 1;
}

uint32_t StringTable::find(StringRef Text) const {
  auto Entry = Numbers.find(Text);
  return Entry == Numbers.end() ? NoIndex : Entry->second;
}
