// The LLVM and standard vocabulary that every file uses unqualified.

#ifndef WRIGHT_SUPPORT_LLVM_H
#define WRIGHT_SUPPORT_LLVM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <fmt/format.h>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// Until version 10, fmt took whatever converts to a string_view.
#if FMT_VERSION >= 100000
template <>
struct fmt::formatter<llvm::StringRef> : fmt::formatter<std::string_view> {};
template <>
struct fmt::formatter<llvm::StringLiteral> : fmt::formatter<std::string_view> {
};
#endif

namespace wright {

using llvm::ArrayRef;
using llvm::function_ref;
using llvm::MutableArrayRef;
using llvm::raw_ostream;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using llvm::StringLiteral;
using llvm::StringRef;

/// The index that refers to nothing.
inline constexpr uint32_t NoIndex = UINT32_MAX;

/// Sorts \p Items, and keeps one of each.
template <typename List> void sortUnique(List &Items) {
  std::sort(Items.begin(), Items.end());
  Items.erase(llvm::unique(Items), Items.end());
}

} // namespace wright

#endif
