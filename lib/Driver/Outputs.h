// The outputs of a run: which format goes to which file.

#ifndef WRIGHT_LIB_DRIVER_OUTPUTS_H
#define WRIGHT_LIB_DRIVER_OUTPUTS_H

#include "Inputs.h"

#include "Driver/Driver.h"
#include "wright/Support/OutputFile.h"

namespace wright {

struct Output {
  const EmitterInfo *Format;
  std::string Path;
  std::unique_ptr<OutputFile> File;
  /// For a report, the emitters that wait for the end of the run.
  std::vector<std::unique_ptr<Emitter>> Pages = {};
};

/// Whether it holds what passes report, and not the IR or a suite.
bool showsVerdicts(const Output &Out);

/// Whether it is the HTML report, which is written last.
bool isReport(const Output &Out);
/// Whether \p Path is a file that holds a report of an earlier run.
bool holdsReport(StringRef Path);

/// What -emit and -o ask for, with no file opened.
std::vector<Output> planOutputs(const Invocation &Job, const Registry &Known,
                                Diagnostics &Diags);
/// Opens what -emit and -o ask for.
std::vector<Output> openOutputs(const Invocation &Job, const Registry &Known,
                                Diagnostics &Diags);

/// Reports each output that would replace a file that was read, be it one that
/// an input includes. Only a suite may be updated in place.
void protectInputs(ArrayRef<Output> Outputs, ArrayRef<Input> Inputs,
                   Session &S);

/// Reports an output that would replace the saved suite \p Path by one of \p M
/// that was derived afresh. Returns whether there is none.
bool protectSuite(ArrayRef<Output> Outputs, StringRef Path, const Module &M,
                  Diagnostics &Diags);

/// Puts the files in place, unless one of them could not be written. After a
/// limit, only results that say so replace a file. Reports are left open.
void commitOutputs(MutableArrayRef<Output> Outputs, Diagnostics &Diags);

} // namespace wright

#endif
