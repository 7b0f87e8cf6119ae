// Reads members of a ZIP archive into memory. Nothing is written to disk, so a
// member's name is never used as a path.

#ifndef WRIGHT_LIB_FRONTEND_ZIP_H
#define WRIGHT_LIB_FRONTEND_ZIP_H

#include "wright/Support/Diagnostics.h"

namespace wright {

/// The most that the wanted members of one archive may unpack to.
inline constexpr uint64_t MaxZipMemberBytes = uint64_t(512) << 20;
inline constexpr uint64_t MaxZipTotalBytes = uint64_t(2) << 30;

/// Whether \p Bytes start as a ZIP archive does.
inline bool looksLikeZip(StringRef Bytes) {
  return Bytes.starts_with("PK\x03\x04") || Bytes.starts_with("PK\x05\x06");
}

/// The archive that \p Bytes end in, without a launcher or any other header in
/// front of it that its offsets do not count.
std::optional<StringRef> findZip(StringRef Bytes);

/// Calls \p Visit on each file in \p Archive whose name is \p Wanted, in the
/// archive's order. The bytes last only for that call; SourceManager::add keeps
/// them. It stops after reporting a damaged, encrypted or oversized archive.
/// Sizes are checked before anything is unpacked.
void forEachZipMember(
    const Source &Archive, Diagnostics &Diags,
    function_ref<bool(StringRef Name)> Wanted,
    function_ref<void(StringRef Name, StringRef Bytes)> Visit);

} // namespace wright

#endif
