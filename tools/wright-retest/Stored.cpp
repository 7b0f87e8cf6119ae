#include "Stored.h"

#include "wright/Support/OutputFile.h"
#include "wright/Version.h"

#include "llvm/Support/xxhash.h"

#include <filesystem>

using namespace wright;

std::string retest::readFile(const llvm::Twine &Path) {
  auto File = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false,
                                          /*IsVolatile=*/true);
  return File ? (*File)->getBuffer().str() : "";
}

bool retest::writeFile(StringRef Path, StringRef Bytes, Diagnostics &Diags) {
  std::unique_ptr<OutputFile> Out = OutputFile::open(Path, Diags);
  if (Out)
    Out->stream() << Bytes;
  return Out && Out->commit(Diags);
}

void retest::removePath(StringRef Path, Diagnostics &Diags) {
  std::error_code Error;
  std::filesystem::remove_all(Path.str(), Error);
  if (Error)
    Diags.error({}, "cannot remove '{}': {}", Path, Error.message());
}

static std::string sealOf(StringRef Bytes) {
  // Raise this with each change to a fields(), or to how graphs are labelled.
  constexpr unsigned Format = 3;
  return fmt::format("wright-retest {} {} {:016x}\n", Format, WRIGHT_VERSION,
                     llvm::xxh3_64bits(Bytes));
}

std::string retest::seal(StringRef Bytes) {
  return sealOf(Bytes).append(Bytes);
}

std::optional<StringRef> retest::unseal(StringRef Sealed) {
  StringRef Bytes = Sealed.split('\n').second;
  if (Sealed.drop_back(Bytes.size()) != sealOf(Bytes))
    return std::nullopt;
  return Bytes;
}
