#include "Frontend/Zip.h"
#include "Support/Deferred.h"

#include "llvm/Support/Endian.h"

#include <zip.h>

using namespace wright;

using ZipHandle = std::unique_ptr<zip_t, decltype(&zip_discard)>;

std::optional<StringRef> wright::findZip(StringRef Bytes) {
  using namespace llvm::support::endian;
  if (looksLikeZip(Bytes))
    return Bytes;
  // The last record gives the size of the directory before it, and where in the
  // archive that starts. With ZIP64, two more records lie between the two.
  constexpr size_t EndSize = 22, LocatorSize = 20, End64Size = 56;
  size_t End = Bytes.rfind("PK\x05\x06");
  if (End == StringRef::npos || Bytes.size() - End < EndSize)
    return std::nullopt;
  uint64_t Stated = uint64_t(read32le(Bytes.data() + End + 12)) +
                    read32le(Bytes.data() + End + 16);
  if (End >= LocatorSize + End64Size &&
      Bytes.substr(End - LocatorSize).starts_with("PK\x06\x07")) {
    Stated = read64le(Bytes.data() + End - LocatorSize + 8);
    End -= LocatorSize + End64Size;
  }
  return Stated <= End ? Bytes.drop_front(End - Stated) : Bytes;
}

static ZipHandle openZip(const Source &Archive, Diagnostics &Diags) {
  zip_error_t Error;
  DEFERRED(ZIP, zip_error_init)(&Error);
  zip_source_t *Bytes = DEFERRED(ZIP, zip_source_buffer_create)(
      Archive.Text.data(), Archive.Text.size(), /*freep=*/0, &Error);
  zip_t *Zip =
      Bytes ? DEFERRED(ZIP, zip_open_from_source)(Bytes, ZIP_RDONLY, &Error)
            : nullptr;
  if (!Zip) {
    Diags.error(Archive.wholeFile(), "cannot read this as a ZIP archive: {}",
                DEFERRED(ZIP, zip_error_strerror)(&Error));
    DEFERRED(ZIP, zip_source_free)(Bytes);
  }
  DEFERRED(ZIP, zip_error_fini)(&Error);
  return {Zip, DEFERRED(ZIP, zip_discard)};
}

/// Fills \p Bytes with \p Member, or returns why it cannot.
static std::string unpack(zip_t *Zip, const zip_stat_t &Member,
                          std::string &Bytes) {
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> File(
      DEFERRED(ZIP, zip_fopen_index)(Zip, Member.index, 0),
      DEFERRED(ZIP, zip_fclose));
  if (!File)
    return DEFERRED(ZIP, zip_strerror)(Zip);
  // Asking for a byte too many reaches the end, where the checksum is checked,
  // and shows up a size that is understated.
  Bytes.resize(Member.size + 1);
  size_t Size = 0;
  while (Size < Bytes.size()) {
    zip_int64_t Read =
        DEFERRED(ZIP, zip_fread)(File.get(), &Bytes[Size], Bytes.size() - Size);
    if (Read < 0)
      return DEFERRED(ZIP, zip_file_strerror)(File.get());
    if (Read == 0)
      break;
    Size += Read;
  }
  Bytes.resize(Size);
  return Size == Member.size ? "" : "its size is not the one stated";
}

void wright::forEachZipMember(
    const Source &Archive, Diagnostics &Diags,
    function_ref<bool(StringRef Name)> Wanted,
    function_ref<void(StringRef Name, StringRef Bytes)> Visit) {
  ZipHandle Zip = openZip(Archive, Diags);
  if (!Zip)
    return;

  std::vector<zip_stat_t> Members;
  uint64_t Total = 0;
  for (zip_int64_t I = 0, N = DEFERRED(ZIP, zip_get_num_entries)(Zip.get(), 0);
       I < N; ++I) {
    zip_stat_t Member;
    if (DEFERRED(ZIP, zip_stat_index)(Zip.get(), I, 0, &Member) != 0) {
      Diags.error(Archive.wholeFile(), "cannot list this archive: {}",
                  DEFERRED(ZIP, zip_strerror)(Zip.get()));
      return;
    }
    if (StringRef(Member.name).ends_with("/") || !Wanted(Member.name))
      continue;
    Total += Member.size;
    if (Member.size > MaxZipMemberBytes || Total > MaxZipTotalBytes) {
      Diags.error(Archive.wholeFile(),
                  "cannot unpack {}: the limit is {} MiB for a member and {} "
                  "MiB for an archive",
                  quoteIfNeeded(Member.name), MaxZipMemberBytes >> 20,
                  MaxZipTotalBytes >> 20);
      return;
    }
    Members.push_back(Member);
  }

  std::string Bytes;
  for (const zip_stat_t &Member : Members) {
    std::string Problem = unpack(Zip.get(), Member, Bytes);
    if (!Problem.empty()) {
      Diags.error(Archive.wholeFile(), "cannot unpack {}: {}",
                  quoteIfNeeded(Member.name), Problem);
      return;
    }
    Visit(Member.name, Bytes);
  }
}
