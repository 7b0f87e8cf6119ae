// Configures and builds the instrumented tree.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_BUILD_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_BUILD_H

#include "Files.h"

namespace wright::retest {

/// A project as one build left it.
struct Build {
  /// A hash of all that it was configured with.
  uint64_t Setup = 0;
  bool IsConfigured = false;
  /// When it ended, in nanoseconds.
  uint64_t Ended = 0;
  /// The folder of the project's files, which may lie above its CMakeLists.txt.
  std::string Root;
  /// Those files, the tree's, and the others that the build or a test names.
  FileMap Files;
  /// The sources and headers that are in the graph, and what compiles them.
  std::set<std::string> Compiled, Compilers;
  /// A hash of the command for each object.
  std::map<std::string, uint64_t> Commands;
  /// The project's files and folders that were opened to configure and build,
  /// and those that were opened to configure.
  PathSet Read, Configuring;
  /// The files that changed since they were read, and that no build has read
  /// again.
  PathSet Due;
  /// The programs and libraries that it puts outside the tree.
  PathSet Products;
  /// Not stored: the folders below Root and in the tree.
  std::vector<std::string> Folders;

  /// Adds files that lie anywhere, and may be \p Known.
  void include(ArrayRef<std::string> Paths, const FileMap &Known,
               const Project &P);
  void fields(auto &Each) {
    Each(Setup, IsConfigured, Ended, Root, Files, Compiled, Compilers, Commands,
         Read, Configuring, Due, Products);
  }
};

/// Brings the tree up to date. Returns nothing after an error.
std::optional<Build> buildProject(Project &P, StringRef Recorder);

} // namespace wright::retest

#endif
