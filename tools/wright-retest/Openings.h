// Learns from the kernel which files are opened. It does not say by whom.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_OPENINGS_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_OPENINGS_H

#include "Files.h"

namespace wright::retest {

/// Watches the files that lie right in some folders. A folder that is opened,
/// as it is to be listed, goes by its path and a "/".
class Openings {
public:
  explicit Openings(ArrayRef<std::string> Folders);
  Openings(const Openings &) = delete;
  ~Openings();

  /// Ready to read while there is something to take.
  int descriptor() const { return Notices; }
  /// What was opened since the last call.
  PathSet take();
  /// What is opened while \p Work runs.
  PathSet during(function_ref<void()> Work);

  /// For each file that was closed, whether it had been open for writing the
  /// first time.
  std::map<std::string, bool> WrittenFirst;
  /// Whether no opening can have gone unseen.
  bool SawAll = true;

private:
  int Notices;
  std::map<int, std::string> Watched;
};

} // namespace wright::retest

#endif
