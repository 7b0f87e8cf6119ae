// Finds the reader for each input, loads it, and reads it into a module.

#ifndef WRIGHT_LIB_DRIVER_INPUTS_H
#define WRIGHT_LIB_DRIVER_INPUTS_H

#include "Driver/Driver.h"
#include "wright/Pass/Registry.h"

namespace wright {

struct Input {
  const ReaderInfo *Reader;
  Source File;
};

/// The kind that -x gives each input and then each baseline, or "".
std::vector<StringRef> chooseKinds(const Invocation &Job,
                                   const Registry &Known);

/// Loads a file, or the files below a folder, and appends them to \p Inputs.
/// \p Kind names the reader; if it is empty, the extension decides.
void loadInput(StringRef Path, StringRef Kind, const Registry &Known,
               Session &S, std::vector<Input> &Inputs);

/// The pieces of \p Whole between lines that end in " -----".
std::vector<Input> splitInput(const Input &Whole);

/// Hands each reader its files, the readers in order of first use.
void readInputs(ArrayRef<Input> Inputs, Module &M, Session &S);

/// Keeps only the first complaint about a file that is refused on most of its
/// lines, since it is likely of another kind.
void condenseErrors(ArrayRef<Input> Inputs, Diagnostics &Diags);

} // namespace wright

#endif
