// What the files of a project and of its build hold.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_FILES_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_FILES_H

#include "Project.h"

#include <map>
#include <set>

namespace wright::retest {

/// A translation unit that the recorder saw.
struct ModuleName {
  /// A hash of its IR.
  std::string Id;
  std::string Source;

  bool operator==(const ModuleName &) const = default;
  void fields(auto &Each) { Each(Id, Source); }
};

struct FileState {
  enum class Form : uint8_t { Data, Object, Library, Program };

  uint64_t Hash = 0;
  /// When it was written, in nanoseconds; and a number that any write changes.
  uint64_t Written = 0, Stamp = 0;
  /// Outside the build tree, all is data but the binaries that hold modules.
  Form Is = Form::Data;
  std::vector<ModuleName> Modules;
  /// A hash of the symbols that it exports and, for a library, imports.
  uint64_t Symbols = 0;

  bool isLinked() const { return Is == Form::Library || Is == Form::Program; }
  void fields(auto &Each) { Each(Hash, Written, Stamp, Is, Modules, Symbols); }
};

/// By absolute path.
using FileMap = std::map<std::string, FileState, std::less<>>;
using PathSet = std::set<std::string, std::less<>>;

inline const FileState *lookUp(const FileMap &Files, StringRef Path) {
  auto Found = Files.find(std::string_view(Path));
  return Found == Files.end() ? nullptr : &Found->second;
}

/// Whether \p Path is in just one of the maps, or holds other bytes.
bool differs(const FileMap &Old, const FileMap &New, StringRef Path);
/// All the paths that differ, sorted.
std::vector<StringRef> differences(const FileMap &Old, const FileMap &New);
/// The folder, with its "/", whose listing shows that \p Path is not among
/// \p Files. That is the nearest above it which holds one of them.
StringRef listingOf(StringRef Path, const FileMap &Files);

/// Whether a change to \p Path, a file below \p Root, is one to documentation.
bool isDocumentation(StringRef Path, StringRef Root);

/// Takes stock of files. It reads only those that were written since \p Known.
class Scanner {
public:
  Scanner(const Project &P, const FileMap &Known);

  void addFile(const std::string &Path);
  /// Leaves out version control, editors' files, other builds, and the files
  /// to which this run writes its results.
  void addFolder(const std::string &Path);

  FileMap Files;
  std::vector<std::string> Folders;

private:
  const Project &P;
  const FileMap &Known;
  /// The devices and inodes of the folders seen, and of our own outputs.
  std::set<std::pair<uint64_t, uint64_t>> Skipped;
};

/// \p Path without links, or as it is if it does not exist.
std::string resolve(const llvm::Twine &Path);
/// The bytes of a section of the ELF file \p Bytes, or "".
StringRef sectionOf(StringRef Bytes, StringRef Name);

} // namespace wright::retest

#endif
