// The driver is a library, so that main() and tests stay tiny.

#ifndef WRIGHT_LIB_DRIVER_DRIVER_H
#define WRIGHT_LIB_DRIVER_DRIVER_H

#include "wright/Support/Session.h"

namespace wright {

class Registry;

/// Where several apply, the lowest that is not Done wins.
enum class ExitCode : uint8_t { Done, BadInput, VerdictFailed, LimitReached };

/// One run, as the command line describes it.
struct Invocation {
  /// As a shell would take it, less the options that cannot change a result.
  std::string Command;
  std::vector<std::string> Inputs, Baselines;
  /// Each -x: the number of inputs before it, and the reader that it names.
  std::vector<std::pair<size_t, std::string>> InputKinds;
  ReadingChoices Reading;
  std::string Suite, Mapping;
  std::string Passes;
  std::vector<std::string> Units;
  /// Each is FORMAT or FORMAT:FILE.
  std::vector<std::string> Emits;
  std::string Output;
  /// The row that a picture shows, and the most nodes that it may have.
  std::string Show;
  std::optional<unsigned> PictureLimit;
  std::vector<std::string> PrintAfter;
  bool PrintAfterAll = false, TimePasses = false, Stats = false;
  bool SplitInputFile = false, VerifyDiagnostics = false;
  bool AllowIncomplete = false;
  /// 0 is one for each core.
  unsigned Threads = 0;
};

void registerBuiltins(Registry &R);

ExitCode run(const Invocation &Job, const Registry &Known);

/// Parses the command line, loads plugins into \p Known, and runs.
int wrightcMain(int Argc, char **Argv, Registry &Known);

} // namespace wright

#endif
