// Only the start of a file is looked at, and it need not be valid: the reader
// that gets the file says what is wrong with it.

#include "JsonKind.h"

#include "Support/LooseJson.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace wright;

/// Null unless \p Path is a regular file, since a pipe can be read only once.
static std::unique_ptr<llvm::MemoryBuffer> readStart(StringRef Path) {
  constexpr uint64_t MostBytes = 1 << 20;
  llvm::sys::fs::file_status Status;
  if (llvm::sys::fs::status(Path, Status) || !is_regular_file(Status))
    return nullptr;
  auto Start = llvm::MemoryBuffer::getFileSlice(
      Path, std::min(Status.getSize(), MostBytes), 0);
  return Start ? std::move(*Start) : nullptr;
}

/// The names of the first value's members, as ReaderInfo::Claims gets them.
static llvm::StringSet<> findMembers(StringRef Text) {
  llvm::StringSet<> Members;
  StringRef Last, Outer;
  size_t Depth = 0, Objects = 0;
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (C == '"') {
      const size_t Begin = I + 1;
      I = jsonStringEnd(Text, I);
      Last = Text.slice(Begin, I);
    } else if (C == ':' && Objects == 1) {
      Members.insert(Outer = Last);
    } else if (C == ':' && Objects == 2) {
      Members.insert((Outer + "." + Last).str());
    } else if (C == '{' || C == '[') {
      if (Depth++ == 0 && C == '[')
        Members.insert("[]");
      Objects += C == '{';
    } else if (C == '}' || C == ']') {
      if (Depth-- <= 1)
        break;
      Objects -= C == '}';
    }
  }
  return Members;
}

const ReaderInfo *wright::findClaimant(StringRef Path, const Registry &Known) {
  const ReaderInfo *Named = Known.readerFor(Path);
  if (Named ? Named != Known.readerFor(".jsonl")
            : !Path.ends_with_insensitive(".json"))
    return nullptr;
  std::unique_ptr<llvm::MemoryBuffer> Start = readStart(Path);
  if (!Start)
    return nullptr;
  llvm::StringSet<> Members = findMembers(Start->getBuffer());
  for (const ReaderInfo &Reader : Known.readers())
    if (Reader.Claims && Reader.Claims(Members))
      return &Reader;
  return nullptr;
}

bool wright::isJsonLines(StringRef Path) {
  if (!Path.ends_with_insensitive(".json") ||
      Path.ends_with_insensitive(".suite.json"))
    return false;
  std::unique_ptr<llvm::MemoryBuffer> Start = readStart(Path);
  if (!Start)
    return false;
  StringRef Text = Start->getBuffer();
  // The reader of logs says that UTF-16 is not read.
  if (Text.starts_with("\xFF\xFE") || Text.starts_with("\xFE\xFF"))
    return true;
  Text.consume_front("\xEF\xBB\xBF");
  auto [Line, Rest] = Text.ltrim().split('\n');
  return Line.starts_with("{") && Line.rtrim().ends_with("}") &&
         Rest.ltrim().starts_with("{");
}
