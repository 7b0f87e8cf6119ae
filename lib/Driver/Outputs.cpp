#include "Outputs.h"
#include "wright/IR/Suite.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace wright;
namespace fs = llvm::sys::fs;

/// Plain text in a file with such a name would pass for a picture or a model.
static void refuseForeignEnding(StringRef Path, Diagnostics &Diags) {
  std::string Ending = llvm::sys::path::extension(Path).lower();
  if (llvm::is_contained({".png", ".jpg", ".jpeg", ".gif", ".pdf"}, Ending))
    Diags.error({},
                "wrightc writes no '{}' files; for a picture, end the name in "
                ".svg, .dot or .mmd",
                Ending);
  else if (llvm::is_contained({".puml", ".plantuml", ".xmi", ".uml"}, Ending))
    Diags.error({},
                "wrightc reads '{}' files, but writes none; end the name in "
                ".scxml for a machine, or in .mmd for a diagram",
                Ending);
}

std::vector<Output> wright::planOutputs(const Invocation &Job,
                                        const Registry &Known,
                                        Diagnostics &Diags) {
  std::vector<Output> Outputs;
  std::string Main = Job.Output.empty() ? "-" : Job.Output;
  bool MainIsTaken = false;
  for (StringRef Emit : Job.Emits) {
    auto [Name, Path] = Emit.split(':');
    MainIsTaken |= Path.empty();
    if (const EmitterInfo *Format = Known.findEmitter(Name, Diags))
      Outputs.push_back({Format, Path.empty() ? Main : Path.str(), nullptr});
  }
  if (!MainIsTaken && (Job.Emits.empty() || !Job.Output.empty())) {
    const EmitterInfo *Format = Known.emitterFor(Main);
    // Updating a suite in place keeps it a suite, whatever it is called.
    if (!Job.Suite.empty() && fs::equivalent(Job.Suite, Main))
      Format = Known.findEmitter("suite", Diags);
    if (!Format)
      refuseForeignEnding(Main, Diags);
    Outputs.push_back(
        {Format ? Format : Known.findEmitter("text", Diags), Main, nullptr});
  }
  return Outputs;
}

bool wright::showsVerdicts(const Output &Out) {
  return llvm::is_contained({"text", "json", "html", "junit-xml"},
                            Out.Format->Name);
}

bool wright::isReport(const Output &Out) { return Out.Format->Name == "html"; }

bool wright::holdsReport(StringRef Path) {
  constexpr size_t HeadSize = 1024;
  if (Path == "-" || !fs::is_regular_file(Path))
    return false;
  auto Page = llvm::MemoryBuffer::getFile(Path, false, false);
  return Page && (*Page)->getBuffer().take_front(HeadSize).contains(
                     R"(<meta name="generator" content="wrightc )");
}

static bool isSameFile(StringRef A, StringRef B) {
  auto Normal = [](StringRef Path) {
    llvm::SmallString<128> Absolute = Path;
    std::ignore = fs::make_absolute(Absolute);
    llvm::sys::path::remove_dots(Absolute);
    return Absolute;
  };
  return A != "/dev/null" && (Normal(A) == Normal(B) || fs::equivalent(A, B));
}

std::vector<Output> wright::openOutputs(const Invocation &Job,
                                        const Registry &Known,
                                        Diagnostics &Diags) {
  std::vector<Output> Outputs = planOutputs(Job, Known, Diags);
  for (auto [I, Out] : llvm::enumerate(Outputs)) {
    for (const Output &Earlier : ArrayRef(Outputs).take_front(I))
      if (isSameFile(Earlier.Path, Out.Path))
        Diags.error({},
                    "'{}' and '{}' would both go to {}; give each its own "
                    "file with -emit=FORMAT:FILE",
                    Earlier.Format->Name, Out.Format->Name,
                    Out.Path == "-" ? "standard output" : "'" + Out.Path + "'");
  }
  for (Output &Out : Outputs)
    if (!Diags.numErrors())
      Out.File = OutputFile::open(Out.Path, Diags);
  return Outputs;
}

void wright::protectInputs(ArrayRef<Output> Outputs, ArrayRef<Input> Inputs,
                           Session &S) {
  for (const Output &Out : Outputs) {
    bool UpdatesSuite = Out.Format->Name == "suite" &&
                        llvm::any_of(Inputs, [&](const Input &In) {
                          return In.Reader->Name == "suite" &&
                                 fs::equivalent(In.File.Path, Out.Path);
                        });
    if (Out.Path != "-" && !UpdatesSuite && S.Sources.hasLoaded(Out.Path))
      S.Diags.error({}, "the output '{}' would overwrite an input of this run",
                    Out.Path);
  }
}

bool wright::protectSuite(ArrayRef<Output> Outputs, StringRef Path,
                          const Module &M, Diagnostics &Diags) {
  if (llvm::all_of(M.all<Suite>(), [](const Suite *S) { return S->IsSaved; }) ||
      llvm::none_of(Outputs, [&](const Output &Out) {
        return fs::equivalent(Path, Out.Path);
      }))
    return true;
  Diags
      .error(
          {},
          "the output '{}' would replace the tests that it holds by new ones",
          Path)
      .note({}, "only 'select' updates a suite in place; write the new suite "
                "to another file");
  return false;
}

void wright::commitOutputs(MutableArrayRef<Output> Outputs,
                           Diagnostics &Diags) {
  auto Others = llvm::make_filter_range(
      Outputs, [](const Output &Out) { return !isReport(Out); });
  for (Output &Out : Others)
    if (!Out.File->close(Diags))
      return;
  for (Output &Out : Others) {
    if (Diags.reachedLimit() && !showsVerdicts(Out) && Out.Path != "-" &&
        fs::is_regular_file(Out.Path))
      Diags.report(
          Severity::Note, {},
          fmt::format(
              "'{}' is kept as it was, since the new one would be incomplete",
              Out.Path));
    else
      Out.File->commit(Diags);
  }
}
