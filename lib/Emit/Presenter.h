// Emitters that show a run to people need to know a little about the run.

#ifndef WRIGHT_LIB_EMIT_PRESENTER_H
#define WRIGHT_LIB_EMIT_PRESENTER_H

#include "wright/Pass/Registry.h"

namespace wright {

struct PictureOptions {
  /// The row to draw: its number, or a glob for one of its cells.
  std::string Show;
  /// The most nodes, or messages, in one picture; 0 for no limit.
  unsigned Limit = 200;
  /// The nodes that are left of a graph that is past the limit and has no
  /// clusters: a tangle is legible only if it is much smaller.
  unsigned Summary = 40;
};

struct RunFacts {
  const Module *Current = nullptr;
  PictureOptions Pictures;
  ArrayRef<std::string> Inputs;
  /// The command line, less what cannot change a result.
  StringRef Command;
  /// What each pass of the pipeline does, by its name.
  llvm::StringMap<StringRef> Summaries;
  /// The last pass that transforms and those after it: the passes whose results
  /// are about the IR as the pipeline leaves it.
  std::vector<StringRef> Standing;
};

/// How a run ended.
struct Ending {
  /// "error", "fail" or "unknown", or empty if it exits 0.
  StringRef Trouble;
  /// Whether some pass or output was left unfinished.
  bool Stopped = false;
  std::vector<Diagnostic> Messages;
};

/// The driver fills in Run before the first result arrives.
class Presenter : public Emitter {
public:
  /// Called last on a report, however the run ended, and even if no pass ran.
  virtual void conclude(const Ending & /*End*/) {}

  RunFacts Run;
};

} // namespace wright

#endif
