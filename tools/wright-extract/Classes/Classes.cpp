// `wright-extract classes`: a compilation database in, an .ord file out.

#include "../Subcommand.h"
#include "Collector.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

#include <clang-c/CXCompilationDatabase.h>

using namespace wright;
using namespace wright::extract;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static void extractClasses(Session &S, raw_ostream &OS);

static Subcommand Command("classes",
                          "write the classes of a C++ project as an .ord file",
                          extractClasses);
static cl::opt<std::string>
    BuildFolder("p", cl::desc("The folder that holds compile_commands.json"),
                cl::value_desc("BUILD_DIR"), cl::init("."), cl::sub(Command),
                cl::cat(category()));
static cl::list<std::string>
    Selected(cl::Positional, cl::desc("[source files or folders; all if none]"),
             cl::sub(Command), cl::cat(category()));
static cl::list<std::string> Roots(
    "root",
    cl::desc("Take only classes below this folder, not all outside system "
             "headers"),
    cl::value_desc("DIR"), cl::sub(Command), cl::cat(category()));
static cl::list<std::string>
    ExtraArguments("extra-arg", cl::desc("Add an argument to every command"),
                   cl::value_desc("ARG"), cl::sub(Command),
                   cl::cat(category()));
static cl::opt<bool> KeepGoing(
    "keep-going",
    cl::desc("Only warn of sources that do not compile, and use what parses"),
    cl::sub(Command), cl::cat(category()));

namespace {
struct Job {
  std::string File;
  std::vector<std::string> Arguments;
  /// Why the file did not compile, if it did not.
  std::string Problem = {};

  bool isC() const { return path::extension(File) == ".c"; }
};
} // namespace

/// The real path of \p Path, with a separator at the end if it is a folder.
static std::string realPath(const llvm::Twine &Path) {
  llvm::SmallString<256> Real;
  if (fs::real_path(Path, Real))
    return Path.str();
  if (fs::is_directory(Real) && !path::is_separator(Real.back()))
    Real += path::get_separator();
  return Real.str().str();
}

/// The command without what would write files, or load another compiler's
/// precompiled headers.
static std::vector<std::string> adaptArguments(CXCompileCommand Compile) {
  static constexpr StringRef WithValue[] = {"-o",  "-MF", "-MT",
                                            "-MQ", "-MJ", "-include-pch"};
  std::vector<std::string> Given, Kept;
  for (unsigned I = 0; I < clang_CompileCommand_getNumArgs(Compile); ++I)
    Given.push_back(take(clang_CompileCommand_getArg(Compile, I)));
  for (size_t I = 0; I < Given.size(); ++I) {
    StringRef Argument = Given[I];
    if (Argument == "-Xclang" && I + 1 < Given.size() &&
        Given[I + 1] == "-include-pch")
      I += 3;
    else if (Argument == "-Xclang" && I + 1 < Given.size())
      Kept.insert(Kept.end(), {"-Xclang", Given[++I]});
    else if (llvm::is_contained(WithValue, Argument))
      ++I;
    else if (Argument == "-include" && I + 1 < Given.size())
      Kept.insert(Kept.end(), {"-Xclang", "-include", "-Xclang", Given[++I]});
    else if (Argument != "--" && !Argument.starts_with("-M") &&
             !Argument.starts_with("-Wp,-M") &&
             !Argument.starts_with("-save-temps"))
      Kept.push_back(Given[I]);
  }
  // Only Debian's libclang finds its own headers, such as stddef.h.
  if (fs::is_directory(WRIGHT_CLANG_RESOURCES))
    Kept.emplace_back("-resource-dir=" WRIGHT_CLANG_RESOURCES);
  llvm::append_range(Kept, ExtraArguments);
  Kept.emplace_back("-w");
  Kept.push_back("-working-directory=" +
                 take(clang_CompileCommand_getDirectory(Compile)));
  return Kept;
}

static std::vector<Job> loadJobs(Diagnostics &Diags) {
  std::string Folder = BuildFolder;
  if (path::filename(Folder) == "compile_commands.json")
    Folder = path::has_parent_path(Folder) ? path::parent_path(Folder) : ".";
  if (!fs::exists(Folder + "/compile_commands.json")) {
    Diags.error({},
                "there is no compile_commands.json in '{}'; CMake writes one "
                "with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                Folder);
    return {};
  }
  std::vector<std::string> Wanted;
  for (const std::string &Path : Selected)
    Wanted.push_back(realPath(Path));

  static constexpr StringRef OtherLanguages[] = {".s",   ".S",  ".asm", ".m",
                                                 ".f90", ".rc", ".cu"};
  CXCompilationDatabase Database =
      clang_CompilationDatabase_fromDirectory(Folder.c_str(), nullptr);
  CXCompileCommands All =
      clang_CompilationDatabase_getAllCompileCommands(Database);
  std::vector<Job> Jobs;
  for (unsigned I = 0; I < clang_CompileCommands_getSize(All); ++I) {
    CXCompileCommand Compile = clang_CompileCommands_getCommand(All, I);
    llvm::SmallString<256> Written(
        take(clang_CompileCommand_getFilename(Compile)));
    fs::make_absolute(take(clang_CompileCommand_getDirectory(Compile)),
                      Written);
    std::string File = realPath(Written);
    auto Holds = [&](StringRef Path) {
      return File == Path ||
             (path::is_separator(Path.back()) && File.starts_with(Path));
    };
    if (!llvm::is_contained(OtherLanguages, path::extension(File)) &&
        !path::filename(File).starts_with("cmake_pch.") &&
        (Wanted.empty() || llvm::any_of(Wanted, Holds)))
      Jobs.push_back({File, adaptArguments(Compile)});
  }
  clang_CompileCommands_dispose(All);
  clang_CompilationDatabase_dispose(Database);
  if (Jobs.empty())
    Diags.error({}, "'{}/compile_commands.json' {}", Folder,
                Database ? Wanted.empty() ? "compiles no C or C++ source"
                                          : "compiles none of the files named"
                         : "is not a compilation database");
  return Jobs;
}

/// The first error in the code. One about the command line is left out, since
/// the command may be meant for another compiler.
static std::string firstError(CXTranslationUnit Unit) {
  std::string Text;
  for (unsigned I = 0; I < clang_getNumDiagnostics(Unit) && Text.empty(); ++I) {
    CXDiagnostic D = clang_getDiagnostic(Unit, I);
    if (clang_getDiagnosticSeverity(D) >= CXDiagnostic_Error &&
        !clang_equalLocations(clang_getDiagnosticLocation(D),
                              clang_getNullLocation()))
      Text = take(
          clang_formatDiagnostic(D, clang_defaultDiagnosticDisplayOptions()));
    clang_disposeDiagnostic(D);
  }
  return Text;
}

static Facts runJob(CXIndex Index, Job &J, const Project &Scope) {
  std::vector<const char *> Argv;
  for (const std::string &Argument : J.Arguments)
    Argv.push_back(Argument.c_str());
  CXTranslationUnit Unit = nullptr;
  clang_parseTranslationUnit2FullArgv(
      Index, nullptr, Argv.data(), static_cast<int>(Argv.size()), nullptr, 0,
      CXTranslationUnit_DetailedPreprocessingRecord |
          CXTranslationUnit_KeepGoing,
      &Unit);
  if (!Unit) {
    J.Problem = fs::exists(J.File) ? "Clang cannot run its command"
                                   : "the file does not exist";
    return {};
  }
  J.Problem = firstError(Unit);
  Facts Found = collectFacts(Unit, Scope, J.isC());
  clang_disposeTranslationUnit(Unit);
  return Found;
}

static void extractClasses(Session &S, raw_ostream &OS) {
  Project Scope{{}, realPath(".")};
  for (const std::string &Root : Roots) {
    if (!fs::is_directory(Root))
      S.Diags.error({}, "-root={} is not a folder", Root);
    Scope.Roots.push_back(realPath(Root));
  }
  std::vector<Job> Jobs = loadJobs(S.Diags);
  if (S.Diags.numErrors())
    return;

  Facts All;
  std::mutex Merging;
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(S.Threads));
  for (Job &J : Jobs) {
    Pool.async([&] {
      // An index is not safe to share, nor to create side by side.
      std::unique_lock Lock(Merging);
      CXIndex Own = clang_createIndex(0, 0);
      Lock.unlock();
      Facts Found = runJob(Own, J, Scope);
      Lock.lock();
      clang_disposeIndex(Own);
      All.merge(std::move(Found));
    });
  }
  Pool.wait();

  // A fault in a header shows in every source that includes it.
  llvm::StringMap<unsigned> Sharers;
  for (const Job &J : Jobs)
    ++Sharers[J.Problem];
  for (const Job &J : Jobs) {
    unsigned Count = std::exchange(Sharers[J.Problem], 0);
    if (J.Problem.empty() || Count == 0)
      continue;
    // C holds no class, and is more often written for GCC alone.
    bool IsError = !KeepGoing && !J.isC();
    Diagnostic &D = S.Diags.report(
        IsError ? Severity::Error : Severity::Warning, {},
        fmt::format("cannot parse '{}'{}: {}", J.File,
                    Count > 1 ? " and " + counted(Count - 1, "other") : "",
                    J.Problem));
    if (IsError && S.Diags.numErrors() == 1)
      D.note({}, "build the project first if it generates sources; "
                 "-keep-going uses what does parse");
  }
  for (const auto &[File, Line] : All.CutShort)
    S.Diags.warning({},
                    "the field at {}:{} holds more than the limit of {} types, "
                    "so a class that it holds may count as only used",
                    File, Line, Facts::MaxHeldTypes);
  std::unique_ptr<Ord> Graph = All.toOrd("classes");
  if (!S.Diags.numErrors() && Graph->numClasses() == 0)
    S.Diags.error({}, "these sources define no class");
  if (!S.Diags.numErrors())
    Graph->print(OS);
}
