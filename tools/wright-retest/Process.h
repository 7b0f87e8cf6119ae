// Runs CMake, Ninja and CTest. No shell sees their arguments.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_PROCESS_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_PROCESS_H

#include "Project.h"

namespace wright::retest {

using Command = std::vector<std::string>;

/// Says on standard error what is under way.
void announce(const llvm::Twine &Step);

/// Runs \p Words with all its output on our standard error. Returns whether it
/// succeeded.
bool runAloud(const Command &Words, Project &P);
/// Returns what \p Words writes to standard output. If it fails, shows all that
/// it wrote, reports an error and returns nothing.
std::optional<std::string> runQuietly(const Command &Words, Project &P);
/// Runs \p Words with its output on the pipe whose end for reading \p Meanwhile
/// gets. A write waits there until the one before is read. Returns its exit
/// code, which is negative if it did not exit.
int runPiped(const Command &Words, Project &P,
             function_ref<void(int Pipe)> Meanwhile);

} // namespace wright::retest

#endif
