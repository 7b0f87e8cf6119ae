// What the command line names, and where things lie in the state folder.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_PROJECT_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_PROJECT_H

#include "wright/Support/Session.h"

namespace wright::retest {

/// Every path is absolute, and holds no link.
struct Project {
  /// The folder with the top CMakeLists.txt, and the state folder.
  std::string Source, State;
  std::vector<std::string> CMakeOptions, CTestOptions, Targets;
  /// Globs of the files that no test depends on, and of those that only the
  /// tests which open them do.
  std::vector<std::string> Ignored, Data;
  /// Where to write JUnit XML, if anywhere.
  std::string JUnit;
  Session S;

  std::string inState(StringRef Name) const { return State + "/" + Name.str(); }
  /// The instrumented build tree.
  std::string tree() const { return inState("tree"); }
  /// \p Path as short as it can be said.
  StringRef shorten(StringRef Path) const {
    if (!Path.consume_front(tree() + "/"))
      Path.consume_front(Source + "/");
    return Path;
  }
};

inline bool isBelow(StringRef Path, StringRef Folder) {
  return Path.consume_front(Folder) && Path.starts_with("/");
}

} // namespace wright::retest

#endif
