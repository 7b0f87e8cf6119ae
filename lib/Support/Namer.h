// Keeps names apart by numbering them.

#ifndef WRIGHT_LIB_SUPPORT_NAMER_H
#define WRIGHT_LIB_SUPPORT_NAMER_H

#include "wright/Support/LLVM.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"

namespace wright {

/// Gives out names, each with a number if it is taken.
class Namer {
public:
  Namer() = default;
  /// With room for \p Expected names.
  explicit Namer(size_t Expected) : Taken(Expected) {}

  /// Takes just this name, and says whether it was free.
  bool claim(StringRef Name) { return Taken.try_emplace(Name, 1).second; }
  /// \p Wanted, or else the first of `Wanted_2`, `Wanted_3`... that is free.
  std::string take(StringRef Wanted) {
    std::string Name = Wanted.str();
    while (!claim(Name))
      Name = fmt::format("{}_{}", Wanted, ++Taken[Wanted]);
    return Name;
  }
  bool isTaken(StringRef Name) const { return Taken.contains(Name); }

private:
  /// For each name, the last number that was tried after it.
  llvm::StringMap<unsigned, llvm::BumpPtrAllocator> Taken;
};

} // namespace wright

#endif
