// What the recorder leaves in objects and programs, and wright-retest reads.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_RECORDER_PROTOCOL_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_RECORDER_PROTOCOL_H

namespace wright::retest {

/// Holds a module's bitcode from before any pass. The linker leaves it out.
inline constexpr const char *BitcodeSection = ".wright.bitcode";
/// Holds the module's id and then its source's path, each with a NUL. So a
/// program or a library lists its modules, in the order of linking.
inline constexpr const char *ModuleSection = ".wright.modules";
/// Names the folder in which a process records. There each module that it loads
/// has a file, named by its id, with a byte for each block: 1 if that ran.
inline constexpr const char *RecordVariable = "WRIGHT_RETEST_RECORD";
/// The folder beside the recorder for processes that have lost that variable.
inline constexpr const char *StrayFolder = "records/stray";

} // namespace wright::retest

#endif
