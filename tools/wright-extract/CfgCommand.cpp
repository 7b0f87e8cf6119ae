// `wright-extract cfg`: LLVM modules in, a .cfg file out.

#include "Cfg/Merge.h"
#include "Cfg/Sources.h"
#include "Cfg/Translate.h"
#include "Subcommand.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ThreadPool.h"

using namespace wright;
using namespace wright::extract;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static void extractCfg(Session &S, raw_ostream &OS);

static Subcommand
    Command("cfg", "write the control-flow graphs of LLVM IR as a .cfg file",
            extractCfg);
static cl::list<std::string>
    Inputs(cl::Positional, cl::desc("<.bc or .ll files, or folders of them>"),
           cl::sub(Command), cl::cat(category()));

namespace {
struct Part {
  std::string Path;
  /// Named after the module's source file. Null if there is a Problem.
  std::unique_ptr<Cfg> Graph = nullptr;
  std::string Problem = {};
  /// The line of the problem, and the byte in that line.
  int Line = 0, Column = 0;
};
} // namespace

static std::vector<Part> findParts(Diagnostics &Diags) {
  std::vector<Part> Parts;
  for (const std::string &Input : Inputs) {
    if (!fs::is_directory(Input)) {
      Parts.push_back({Input});
      continue;
    }
    std::vector<std::string> Found;
    std::error_code Error;
    for (fs::recursive_directory_iterator It(Input, Error, false), End;
         It != End && !Error; It.increment(Error))
      if (It->path().ends_with(".bc") || It->path().ends_with(".ll"))
        Found.push_back(It->path());
    if (Error)
      Diags.error({}, "cannot read '{}': {}", Input, Error.message());
    else if (Found.empty())
      Diags.error({}, "'{}' holds no .bc or .ll file", Input);
    llvm::sort(Found);
    for (std::string &Path : Found)
      Parts.push_back({std::move(Path)});
  }
  if (Inputs.empty())
    Diags.error({}, "no input; name the files that 'clang -g -c -emit-llvm' "
                    "wrote");
  return Parts;
}

/// Until LLVM 19, the address of a vtable had a hint that it no longer parses.
/// Blanks take its place, so that columns stay as they are.
static void dropOldHints(std::string &Text) {
  static constexpr StringLiteral Hint = ", inrange ";
  for (size_t At = 0; (At = Text.find(Hint, At)) != std::string::npos; ++At) {
    StringRef Before = StringRef(Text).slice(Text.rfind('\n', At) + 1, At);
    if (Before.count('"') % 2 == 0)
      Text.replace(At + 1, Hint.size() - 1, Hint.size() - 1, ' ');
  }
}

static void load(Part &P) {
  auto File = llvm::MemoryBuffer::getFileOrSTDIN(P.Path);
  if (!File) {
    P.Problem = File.getError().message();
    return;
  }
  std::string Bytes = (*File)->getBuffer().str();
  File->reset();
  if (llvm::identify_magic(Bytes) != llvm::file_magic::bitcode)
    dropOldHints(Bytes);
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Error;
  std::unique_ptr<llvm::Module> M =
      llvm::parseIR(llvm::MemoryBufferRef(Bytes, P.Path), Error, Context);
  if (!M) {
    P.Problem = Error.getMessage();
    P.Line = Error.getLineNo();
    P.Column = Error.getColumnNo();
    if (Error.getLineContents().starts_with("\177ELF")) {
      P.Problem = "this is machine code; compile with -emit-llvm or -flto";
      P.Line = 0;
    }
    return;
  }
  std::string Fault;
  llvm::raw_string_ostream Faults(Fault);
  if (llvm::verifyModule(*M, &Faults))
    P.Problem = "this is not valid IR: " + Fault.substr(0, Fault.find('\n'));
  else if (!M->getNamedMetadata("llvm.dbg.cu"))
    P.Problem = "this module has no debug information; compile it with -g";
  else
    P.Graph = translate(*M);
}

static void reportProblem(const Part &P, Session &S) {
  std::optional<Source> File;
  if (P.Path != "-") {
    File = S.Sources.load(P.Path, Content::Bytes, S.Diags);
    if (!File)
      return;
  }
  Loc Where = File ? File->wholeFile() : Loc();
  if (File && P.Line > 0) {
    StringRef Rest = File->Text;
    for (int Line = 1; Line < P.Line && Rest.contains('\n'); ++Line)
      Rest = Rest.substr(Rest.find('\n') + 1);
    Where = File->loc(Rest.substr(P.Column, 1));
  }
  Diagnostic &D = S.Diags.error(Where, "{}", P.Problem);
  if (P.Line > 0)
    D.note({},
           "if another version of LLVM wrote this text, give bitcode instead");
}

/// For each part, the shortest end of its source's path that no other source
/// shares. It is the same in every checkout.
static std::vector<StringRef> tagsOf(ArrayRef<Part> Parts) {
  auto Ends = [](StringRef Path) {
    SmallVector<StringRef> Found;
    for (size_t I = Path.size(); I > 0; --I)
      if (I == 1 || path::is_separator(Path[I - 2]))
        Found.push_back(Path.substr(I - 1));
    return Found;
  };
  StringTable Sources;
  for (const Part &P : Parts)
    Sources.intern(P.Graph->name());
  llvm::StringMap<unsigned> Sharers;
  for (StringRef Path : Sources.strings())
    for (StringRef End : Ends(Path))
      ++Sharers[End];
  std::vector<StringRef> Tags;
  for (const Part &P : Parts) {
    SmallVector<StringRef> Own = Ends(P.Graph->name());
    auto *Unique =
        llvm::find_if(Own, [&](StringRef End) { return Sharers[End] == 1; });
    Tags.push_back(Unique == Own.end() ? P.Graph->name() : *Unique);
  }
  return Tags;
}

static void extractCfg(Session &S, raw_ostream &OS) {
  std::vector<Part> Parts = findParts(S.Diags);
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(S.Threads));
  for (Part &P : Parts)
    Pool.async([&P] { load(P); });
  Pool.wait();
  for (const Part &P : Parts)
    if (!P.Graph)
      reportProblem(P, S);
  if (S.Diags.numErrors())
    return;

  llvm::stable_sort(Parts, [](const Part &A, const Part &B) {
    return A.Graph->name() < B.Graph->name();
  });
  Cfg All("code");
  Merger Whole(All);
  for (auto [P, Tag] : llvm::zip(Parts, tagsOf(Parts)))
    Whole.add(*P.Graph, Tag);
  consultSources(All, S.Diags);
  All.print(OS);
}
