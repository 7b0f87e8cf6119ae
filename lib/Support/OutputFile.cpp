#include "wright/Support/OutputFile.h"

#include "wright/Support/Diagnostics.h"
#include "wright/Support/Progress.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <sysexits.h>
#include <unistd.h>

using namespace wright;
namespace fs = llvm::sys::fs;

namespace {
/// Standard output where it may share a terminal with the line of progress. It
/// writes whole lines, so that the two never meet in one.
class LineStream final : public llvm::raw_fd_ostream {
public:
  LineStream()
      : raw_fd_ostream(STDOUT_FILENO, false),
        Direct(STDOUT_FILENO, false, /*unbuffered=*/true) {}
  ~LineStream() override {
    flush();
    send(Unsent.size());
    clear_error();
  }

private:
  void write_impl(const char *Bytes, size_t Size) override {
    Unsent.append(Bytes, Size);
    if (size_t End = StringRef(Bytes, Size).rfind('\n'); End != StringRef::npos)
      send(Unsent.size() - Size + End + 1);
  }

  void send(size_t Size) {
    progress::makeWay([&] { Direct.write(Unsent.data(), Size); });
    Unsent.erase(0, Size);
    if (Direct.has_error())
      error_detected(Direct.error());
    Direct.clear_error();
  }

  llvm::raw_fd_ostream Direct;
  std::string Unsent;
};
} // namespace

void OutputFile::prepareProcess() {
  // A limit on file size then fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  // LLVM's own handler calls exit(), which runs destructors inside a signal.
  llvm::sys::SetOneShotPipeSignalFunction([] { _exit(EX_IOERR); });
  // An output must not be opened in the place of a closed standard stream.
  std::ignore = llvm::sys::Process::FixupStandardFileDescriptors();
}

/// Where writing to \p Path lands, even if its last link dangles.
static std::string followLinks(std::string Path) {
  constexpr int MaxLinks = 40;
  char Buffer[4096];
  for (int I = 0; I < MaxLinks; ++I) {
    ssize_t Size = readlink(Path.c_str(), Buffer, sizeof(Buffer));
    if (Size < 0)
      break;
    StringRef Link(Buffer, Size);
    llvm::SmallString<128> Next;
    if (llvm::sys::path::is_relative(Link))
      Next = llvm::sys::path::parent_path(Path);
    llvm::sys::path::append(Next, Link);
    Path = std::string(Next);
  }
  return Path;
}

std::error_code OutputFile::create() {
  fs::file_status Status;
  bool Exists = !fs::status(Path, Status);
  std::error_code Error;
  if (Path == "-" || Path == "/dev/stdout") {
    Stream = std::make_unique<llvm::raw_fd_ostream>("-", Error);
    if (progress::Display::isOn() && !Stream->isRegularFile())
      Stream = std::make_unique<LineStream>();
    return Error;
  }
  if (Exists && !fs::is_regular_file(Status)) {
    Stream = std::make_unique<llvm::raw_fd_ostream>(Path, Error);
    return Error;
  }
  if (Exists && !fs::can_write(Path))
    return std::make_error_code(std::errc::permission_denied);

  Target = followLinks(Path);
  // createUniqueFile would also replace each % in the folder's name.
  int Descriptor = -1;
  for (unsigned Attempt = 0;; ++Attempt) {
    std::string Name = fmt::format("{}.{}-{}.tmp", Target, getpid(), Attempt);
    Error = fs::openFileForWrite(Name, Descriptor, fs::CD_CreateNew);
    if (Error == std::errc::file_exists)
      continue;
    if (Error)
      return Error;
    Temporary = Name;
    break;
  }
  llvm::sys::RemoveFileOnSignal(Temporary);
  Stream = std::make_unique<llvm::raw_fd_ostream>(Descriptor, true);
  return Exists ? fs::setPermissions(Descriptor, Status.permissions()) : Error;
}

std::unique_ptr<OutputFile> OutputFile::open(StringRef Path,
                                             Diagnostics &Diags) {
  constexpr size_t BufferSize = 1 << 16;
  std::unique_ptr<OutputFile> File(new OutputFile);
  File->Path = Path.str();
  if (!File->check(File->create(), Diags))
    return nullptr;
  File->Stream->SetBufferSize(BufferSize);
  return File;
}

OutputFile::~OutputFile() {
  if (Stream) {
    Stream->flush();
    Stream->clear_error();
  }
  if (!Temporary.empty()) {
    std::ignore = fs::remove(Temporary);
    llvm::sys::DontRemoveFileOnSignal(Temporary);
  }
}

bool OutputFile::check(std::error_code Error, Diagnostics &Diags) const {
  if (Error)
    Diags.error({}, "cannot write {}: {}",
                Path == "-" ? "standard output" : "'" + Path + "'",
                Error.message());
  return !Error;
}

bool OutputFile::close(Diagnostics &Diags) {
  if (!Stream)
    return true;
  if (Temporary.empty())
    Stream->flush();
  else
    Stream->close();
  std::error_code Error = Stream->error();
  Stream->clear_error();
  Stream.reset();
  return check(Error, Diags);
}

bool OutputFile::commit(Diagnostics &Diags) {
  if (!close(Diags))
    return false;
  if (Temporary.empty())
    return true;
  if (!check(fs::rename(Temporary, Target), Diags))
    return false;
  llvm::sys::DontRemoveFileOnSignal(Temporary);
  Temporary.clear();
  return true;
}
