#include "Files.h"
#include "Recorder/Protocol.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <sys/stat.h>
#include <unistd.h>

using namespace wright;
using namespace wright::retest;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

bool retest::differs(const FileMap &Old, const FileMap &New, StringRef Path) {
  const FileState *Before = lookUp(Old, Path), *After = lookUp(New, Path);
  return Before && After ? Before->Hash != After->Hash : Before != After;
}

std::vector<StringRef> retest::differences(const FileMap &Old,
                                           const FileMap &New) {
  std::vector<StringRef> Paths;
  for (const auto &[Path, File] : New)
    if (differs(Old, New, Path))
      Paths.emplace_back(Path);
  for (const auto &[Path, File] : Old)
    if (!New.contains(Path))
      Paths.emplace_back(Path);
  llvm::sort(Paths);
  return Paths;
}

StringRef retest::listingOf(StringRef Path, const FileMap &Files) {
  for (;;) {
    Path = Path.take_front(Path.drop_back().rfind('/') + 1);
    auto Next = Files.lower_bound(std::string_view(Path));
    if (Path.empty() || (Next != Files.end() && Next->first.starts_with(Path)))
      return Path;
  }
}

bool retest::isDocumentation(StringRef Path, StringRef Root) {
  static constexpr StringRef Endings[] = {".md",  ".markdown", ".rst", ".adoc",
                                          ".dox", ".texi",     ".pdf"};
  static constexpr StringRef Titles[] = {
      "readme", "license",      "licence",      "copying", "copyright",
      "notice", "changelog",    "changes",      "news",    "authors",
      "todo",   "contributors", "contributing", "install", "thanks"};
  static constexpr StringRef Folders[] = {"doc", "docs", "documentation",
                                          "man"};
  std::string Lower = Path.drop_front(Root.size() + 1).lower();
  StringRef Name = path::filename(Lower), Ending = path::extension(Name);
  bool IsInManual = false;
  for (StringRef Folder : llvm::split(path::parent_path(Lower), '/')) {
    if (Folder.contains("test") || Folder == "data" || Folder == "fixtures")
      return false;
    IsInManual |= llvm::is_contained(Folders, Folder);
  }
  if (Name == "cmakelists.txt" || Ending == ".cmake")
    return false;
  return IsInManual || llvm::is_contained(Endings, Ending) ||
         ((Ending.empty() || Ending == ".txt") &&
          llvm::is_contained(Titles, path::stem(Name)));
}

std::string retest::resolve(const llvm::Twine &Path) {
  llvm::SmallString<256> Real;
  return fs::real_path(Path, Real) ? Path.str() : Real.str().str();
}

StringRef retest::sectionOf(StringRef Bytes, StringRef Name) {
  auto File = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile({Bytes, ""}));
  if (File)
    for (const llvm::object::SectionRef &Section : (*File)->sections())
      if (llvm::expectedToOptional(Section.getName()) == Name)
        return llvm::expectedToOptional(Section.getContents()).value_or("");
  return "";
}

static uint64_t hashSymbols(StringRef Bytes, bool WithImports) {
  using namespace llvm::object;
  auto File =
      llvm::expectedToOptional(ObjectFile::createELFObjectFile({Bytes, ""}));
  if (!File)
    return 0;
  uint64_t Sum = 0;
  for (const ELFSymbolRef &Symbol :
       llvm::cast<ELFObjectFileBase>(**File).getDynamicSymbolIterators()) {
    bool IsImport = llvm::expectedToOptional(Symbol.getFlags()).value_or(0) &
                    SymbolRef::SF_Undefined;
    if (WithImports || !IsImport)
      Sum += llvm::xxh3_64bits(
                 llvm::expectedToOptional(Symbol.getName()).value_or("")) +
             IsImport;
  }
  return Sum;
}

static void lookInto(StringRef Bytes, FileState &File) {
  switch (llvm::identify_magic(Bytes)) {
  case llvm::file_magic::bitcode:
  case llvm::file_magic::elf_relocatable:
    File.Is = FileState::Form::Object;
    break;
  case llvm::file_magic::elf_executable:
    File.Is = FileState::Form::Program;
    break;
  case llvm::file_magic::elf_shared_object:
    File.Is = sectionOf(Bytes, ".interp").empty() ? FileState::Form::Library
                                                  : FileState::Form::Program;
    break;
  default:
    return;
  }
  if (File.isLinked())
    File.Symbols = hashSymbols(Bytes, File.Is == FileState::Form::Library);
  for (StringRef Rest = sectionOf(Bytes, ModuleSection);
       !(Rest = Rest.ltrim('\0')).empty();) {
    auto [Id, After] = Rest.split('\0');
    auto [Source, Others] = After.split('\0');
    File.Modules.push_back({Id.str(), Source.str()});
    Rest = Others;
  }
}

Scanner::Scanner(const Project &P, const FileMap &Known) : P(P), Known(Known) {
  struct stat Status{};
  for (int Stream : {STDOUT_FILENO, STDERR_FILENO})
    if (fstat(Stream, &Status) == 0)
      Skipped.emplace(Status.st_dev, Status.st_ino);
}

void Scanner::addFile(const std::string &Path) {
  struct stat Status{};
  if (Files.contains(Path) || Path == P.JUnit ||
      stat(Path.c_str(), &Status) != 0 || !S_ISREG(Status.st_mode) ||
      Skipped.contains({Status.st_dev, Status.st_ino}))
    return;
  auto Nanoseconds = [](timespec Time) {
    return uint64_t(Time.tv_sec) * 1'000'000'000 + Time.tv_nsec;
  };
  uint64_t Written = Nanoseconds(Status.st_mtim);
  uint64_t Stamp = (Nanoseconds(Status.st_ctim) * 31 + Written) * 31 +
                   Status.st_ino + Status.st_size;
  FileState &File = Files[Path];
  if (const FileState *Last = lookUp(Known, Path);
      Last && Last->Stamp == Stamp) {
    File = *Last;
    return;
  }
  auto Buffer = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  File.Written = Written;
  File.Stamp = Stamp;
  // A script that can no longer be run has changed.
  File.Hash = Buffer ? llvm::xxh3_64bits((*Buffer)->getBuffer()) +
                           (Status.st_mode & S_IXUSR)
                     : Stamp;
  // A link to a library only stands for it.
  if (Buffer && !fs::is_symlink_file(Path))
    lookInto((*Buffer)->getBuffer(), File);
  if (!isBelow(Path, P.tree()) && (File.Modules.empty() || !File.isLinked())) {
    File.Is = FileState::Form::Data;
    File.Modules.clear();
  }
}

/// What editors keep at the top of a project may be test data further down.
static bool isByproduct(StringRef Name, bool IsAtTop) {
  static constexpr StringRef Anywhere[] = {
      ".git",        ".hg",        ".svn",     "__pycache__",
      ".ninja_deps", ".ninja_log", ".DS_Store"};
  static constexpr StringRef AtTop[] = {".cache", ".idea", ".vscode",
                                        "compile_commands.json"};
  return llvm::is_contained(Anywhere, Name) ||
         (IsAtTop && llvm::is_contained(AtTop, Name)) || Name.ends_with("~") ||
         (Name.starts_with("#") && Name.ends_with("#")) ||
         (Name.starts_with(".") && Name.ends_with(".swp"));
}

static bool isBuildFolder(const std::string &Path) {
  return fs::exists(Path + "/CMakeCache.txt") ||
         (path::filename(Path) == "wright-retest" &&
          fs::exists(Path + "/lock"));
}

void Scanner::addFolder(const std::string &Path) {
  bool IsTree = Path == P.tree();
  std::vector<std::string> Pending{Path}, Linked;
  while (!Pending.empty() || !Linked.empty()) {
    // A folder goes by its own name if it has one here.
    std::vector<std::string> &From = Pending.empty() ? Linked : Pending;
    std::string Folder = std::move(From.back());
    From.pop_back();
    struct stat Status{};
    if (stat(Folder.c_str(), &Status) != 0 ||
        !Skipped.emplace(Status.st_dev, Status.st_ino).second)
      continue;
    Folders.push_back(Folder);
    std::error_code Error;
    for (fs::directory_iterator It(Folder, Error), End; It != End && !Error;
         It.increment(Error)) {
      const std::string &Entry = It->path();
      if (isByproduct(path::filename(Entry),
                      !IsTree && (Folder == Path || Folder == P.Source)))
        continue;
      if (!fs::is_directory(Entry))
        addFile(Entry);
      else if (IsTree ? Entry == Path + "/Testing"
                      : isBuildFolder(Entry) && Entry != P.Source)
        continue;
      else if (!fs::is_symlink_file(Entry))
        Pending.push_back(Entry);
      else if (std::string Real = resolve(Entry);
               !IsTree && !isBelow(Path, Real) && !isBelow(Real, P.State))
        Linked.push_back(Entry);
    }
  }
}
