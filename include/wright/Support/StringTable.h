// Numbers distinct strings densely, in order of first appearance.

#ifndef WRIGHT_SUPPORT_STRINGTABLE_H
#define WRIGHT_SUPPORT_STRINGTABLE_H

#include "wright/Support/LLVM.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"

namespace wright {

/// The strings that it returns live as long as the table, even if it moves.
class StringTable {
public:
  StringTable() = default;
  StringTable(std::initializer_list<StringRef> Initial);
  StringTable(const StringTable &Other);
  StringTable(StringTable &&) noexcept = default;
  StringTable &operator=(StringTable Other) noexcept;
  ~StringTable() = default;

  uint32_t intern(StringRef Text);
  /// A further number that shows as \p Text, and that no text finds.
  uint32_t append(StringRef Text);
  /// The number of \p Text, or NoIndex.
  uint32_t find(StringRef Text) const;
  StringRef operator[](uint32_t Index) const { return Strings[Index]; }
  uint32_t size() const { return static_cast<uint32_t>(Strings.size()); }
  ArrayRef<StringRef> strings() const { return Strings; }

private:
  /// Most tables are small, so the first slabs are.
  llvm::StringMap<
      uint32_t, llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 256, 256, 1>>
      Numbers;
  std::vector<StringRef> Strings;
  bool HasUnnamed = false;
};

} // namespace wright

#endif
