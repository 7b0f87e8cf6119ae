// Numbers the states of a product as a search meets them.

#ifndef WRIGHT_SUPPORT_NUMBERING_H
#define WRIGHT_SUPPORT_NUMBERING_H

#include "wright/Support/StringTable.h"

#include "llvm/ADT/DenseMap.h"

namespace wright {

/// For pairs and other small keys.
template <typename Key> class Numbering {
public:
  uint32_t intern(const Key &K) {
    auto [Entry, IsNew] = Numbers.try_emplace(K, Keys.size());
    if (IsNew)
      Keys.push_back(K);
    return Entry->second;
  }
  Key operator[](uint32_t Number) const { return Keys[Number]; }
  uint32_t size() const { return Keys.size(); }

private:
  std::vector<Key> Keys;
  llvm::DenseMap<Key, uint32_t> Numbers;
};

/// For sequences of integers. Those that it returns live as long as the table.
template <typename Word> class TupleTable {
public:
  uint32_t intern(ArrayRef<Word> Words) {
    return Bytes.intern({reinterpret_cast<const char *>(Words.data()),
                         Words.size() * sizeof(Word)});
  }
  ArrayRef<Word> operator[](size_t Number) const {
    StringRef Raw = Bytes[Number];
    return {reinterpret_cast<const Word *>(Raw.data()),
            Raw.size() / sizeof(Word)};
  }
  uint32_t size() const { return Bytes.size(); }

private:
  StringTable Bytes;
};

} // namespace wright

#endif
