// Builds a CMake project, and runs only the tests that its changes can affect.

#include "Choice.h"
#include "Outputs.h"
#include "Process.h"
#include "Stored.h"

#include "wright/Support/OutputFile.h"
#include "wright/Version.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

#include <fcntl.h>
#include <sys/file.h>

using namespace wright;
using namespace wright::retest;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static cl::OptionCategory Ours("wright-retest options");
static cl::opt<std::string>
    SourceFolder(cl::Positional, cl::cat(Ours),
                 cl::desc("[SOURCE_DIR] [-- CMAKE_OPTION...]"));
static cl::opt<std::string> BuildFolder(
    "p", cl::value_desc("BUILD_DIR"), cl::cat(Ours),
    cl::desc("Keep all state in BUILD_DIR/wright-retest; SOURCE_DIR/build by "
             "default"));
static cl::opt<bool>
    DryRun("dry-run", cl::cat(Ours),
           cl::desc("Build, and list the tests that would run"));
static cl::opt<bool> RunAll("all", cl::cat(Ours),
                            cl::desc("Run and record every test"));
static cl::list<std::string>
    Ignore("ignore", cl::value_desc("GLOB"), cl::cat(Ours),
           cl::desc("Files or folders that no test depends on; may repeat"));
static cl::list<std::string>
    DataGlobs("data", cl::value_desc("GLOB"), cl::cat(Ours),
              cl::desc("Files or folders that matter only to the tests which "
                       "open them; may repeat"));
static cl::opt<std::string>
    JUnitFile("junit", cl::value_desc("FILE"), cl::cat(Ours),
              cl::desc("Write the results as JUnit XML"));
static cl::list<std::string>
    MoreTargets("target", cl::value_desc("NAME"), cl::cat(Ours),
                cl::desc("Build this target too; may repeat"));
static cl::list<std::string>
    CTestWords("ctest-arg", cl::value_desc("ARG"), cl::cat(Ours),
               cl::desc("Give CTest this argument; may repeat"));
static cl::opt<unsigned>
    Jobs("j", cl::value_desc("N"), cl::Prefix, cl::cat(Ours),
         cl::desc("The jobs and tests to run at once; one for each core by "
                  "default"));

namespace {
enum ExitCode : uint8_t { Passed = 0, Broken = 1, Failed = 2 };
} // namespace

/// Takes over what was chosen for the user's own build, if \p Folder holds one.
/// Returns that build's source folder, or "".
static std::string inheritOptions(StringRef Folder, Project &P) {
  static constexpr StringRef Wanted[] = {"CMAKE_BUILD_TYPE",
                                         "CMAKE_PREFIX_PATH",
                                         "CMAKE_MODULE_PATH",
                                         "CMAKE_TOOLCHAIN_FILE",
                                         "CMAKE_C_FLAGS",
                                         "CMAKE_CXX_FLAGS",
                                         "CMAKE_EXE_LINKER_FLAGS",
                                         "CMAKE_SHARED_LINKER_FLAGS",
                                         "CMAKE_MODULE_LINKER_FLAGS",
                                         "CMAKE_C_STANDARD",
                                         "CMAKE_CXX_STANDARD",
                                         "CMAKE_POSITION_INDEPENDENT_CODE",
                                         "CMAKE_POLICY_VERSION_MINIMUM"};
  std::string Cache = readFile(Folder + "/CMakeCache.txt"), Home;
  for (StringRef Line : llvm::split(Cache, '\n')) {
    auto [Key, Value] = Line.split('=');
    auto [Name, Type] = Key.split(':');
    if (Name == "CMAKE_HOME_DIRECTORY")
      Home = Value;
    // What a find module found is marked as advanced, and may be for the
    // user's compiler.
    bool IsChoice =
        Type == "BOOL" || Type == "STRING" || Type == "UNINITIALIZED" ||
        (Type.ends_with("PATH") && !Value.ends_with("NOTFOUND") &&
         Cache.find(fmt::format("\n{}-ADVANCED:", Name)) == std::string::npos);
    if (!Line.starts_with("//") && !Line.starts_with("#") && !Value.empty() &&
        !Value.contains(resolve(Folder)) &&
        (Name.starts_with("CMAKE_") ? llvm::is_contained(Wanted, Name)
                                    : IsChoice))
      P.CMakeOptions.push_back("-D" + Line.str());
  }
  return Home;
}

static std::vector<std::string> tidyGlobs(ArrayRef<std::string> Given) {
  std::vector<std::string> Globs;
  for (StringRef Glob : Given) {
    Glob.consume_front("./");
    Globs.push_back(Glob.rtrim('/').str());
  }
  return Globs;
}

static bool describeProject(Project &P, ArrayRef<char *> CMakeOptions) {
  Diagnostics &Diags = P.S.Diags;
  std::string Given = SourceFolder.empty() ? "." : SourceFolder.getValue();
  // CTest's users are used to standing in their build folder.
  if (SourceFolder.empty() && BuildFolder.empty() &&
      fs::exists("CMakeCache.txt") && !fs::exists("CMakeLists.txt"))
    BuildFolder = ".";
  std::string Folder =
      BuildFolder.empty() ? Given + "/build" : BuildFolder.getValue();
  std::string Home = inheritOptions(Folder, P);
  if (SourceFolder.empty() && !BuildFolder.empty() && !Home.empty())
    Given = Home;
  P.Source = resolve(Given);
  if (!fs::is_regular_file(P.Source + "/CMakeLists.txt")) {
    Diags.error({}, "'{}' holds no CMakeLists.txt; name the project's folder",
                Given);
    return false;
  }
  for (size_t I = 0; I < CMakeOptions.size(); ++I) {
    std::string Option = CMakeOptions[I];
    if (Option == "-G" && I + 1 < CMakeOptions.size())
      Option += CMakeOptions[++I];
    if (!llvm::is_contained({"-G", "-S", "-B"}, Option.substr(0, 2)))
      P.CMakeOptions.push_back(Option);
    else if (Option != "-GNinja")
      Diags.error({},
                  "leave out '{}': the tree is wright-retest's own, and is "
                  "built by Ninja",
                  Option);
  }
  if (!fs::can_execute(WRIGHT_LLVM_TOOLS "/clang"))
    Diags.error({}, "the project is built with " WRIGHT_LLVM_TOOLS
                    "/clang, which is missing; install Clang 19");
  if (Diags.numErrors())
    return false;
  Folder += "/wright-retest";
  if (std::error_code Error = fs::create_directories(Folder)) {
    Diags.error({}, "cannot create '{}': {}", Folder, Error.message())
        .note({}, "choose another folder with -p");
    return false;
  }
  P.State = resolve(Folder);
  if (P.State.find_first_of(";,>") != std::string::npos) {
    Diags.error({},
                "CMake cannot take the ';', ',' or '>' in '{}'; choose "
                "another folder with -p",
                P.State);
    return false;
  }
  P.Ignored = tidyGlobs(Ignore);
  P.Data = tidyGlobs(DataGlobs);
  P.CTestOptions = CTestWords;
  P.Targets = MoreTargets;
  if (!JUnitFile.empty()) {
    llvm::SmallString<256> Whole(JUnitFile);
    fs::make_absolute(resolve("."), Whole);
    P.JUnit =
        resolve(path::parent_path(Whole)) + "/" + path::filename(Whole).str();
    // Say now, and not after the tests, that it cannot be written.
    if (!OutputFile::open(P.JUnit, Diags))
      return false;
  }
  P.S.Threads = llvm::hardware_concurrency(Jobs).compute_thread_count();
  return true;
}

/// Holds the folder until this process ends.
static bool lockState(Project &P) {
  std::string Path = P.inState("lock");
  int Lock = open(Path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (Lock >= 0 && flock(Lock, LOCK_EX | LOCK_NB) == 0)
    return writeFile(P.inState(".gitignore"), "*\n", P.S.Diags);
  P.S.Diags.error({}, "cannot use '{}': {}", P.State,
                  errno == EWOULDBLOCK ? "another run is using it"
                                       : std::strerror(errno));
  return false;
}

/// Returns why there is no baseline, or "" after loading it.
static std::string loadBaseline(Project &P, ModuleStore &Store, Baseline &Old) {
  std::string Path = P.inState("history");
  if (fs::exists(P.inState("running"))) {
    removePath(Path, P.S.Diags);
    return "the last run was interrupted";
  }
  if (RunAll)
    return "-all is given";
  if (!fs::exists(Path))
    return "there is no history yet";
  std::optional<Baseline> Loaded = load<Baseline>(Path);
  if (!Loaded || !load<Build>(P.inState("build")) ||
      !llvm::all_of(Loaded->Graphs,
                    [&](const std::string &Id) { return Store.has(Id); })) {
    removePath(Path, P.S.Diags);
    return "the history is damaged, or of another version";
  }
  Old = std::move(*Loaded);
  return "";
}

static llvm::BitVector report(ArrayRef<Test> Tests, const Choice &Made) {
  llvm::BitVector Chosen(Tests.size());
  for (auto [I, Reason] : llvm::enumerate(Made.Reasons))
    Chosen[I] = !Reason.empty();
  llvm::outs() << fmt::format("run {} of {}\n", Chosen.count(),
                              counted(Tests.size(), "test"));
  for (unsigned I : Chosen.set_bits())
    llvm::outs() << fmt::format("retest {}: {}\n", Tests[I].Name,
                                Made.Reasons[I]);
  if (!Made.Culprit.empty())
    announce("if few tests or none depend on " + Made.Culprit +
             ", name it with -data or -ignore");
  return Chosen;
}

static ExitCode update(Project &P, ModuleStore &Store, Baseline &Old,
                       const std::string &NoBaseline, StringRef Recorder) {
  std::optional<Build> Now = buildProject(P, Recorder);
  std::optional<std::vector<Test>> Tests = Now ? listTests(P) : std::nullopt;
  if (!Now || !Tests)
    return Broken;
  if (Now->Compiled.empty())
    P.S.Diags.warning({}, "no source was compiled by Clang " LLVM_VERSION_STRING
                          ", so any change runs every test");
  for (const Test &T : *Tests)
    Now->include(T.Files, Old.Built.Files, P);
  Choice Made = NoBaseline.empty()
                    ? chooseTests(P, Store, Old, *Now, *Tests)
                    : Choice::everything(Tests->size(), NoBaseline);
  if (P.S.Diags.numErrors())
    return Broken;
  llvm::BitVector Chosen = report(*Tests, Made);
  if (DryRun)
    return Passed;

  std::optional<TestRun> Run = TestRun{Chosen, Chosen, {}, {}};
  if (Chosen.any())
    Run = runTests(P, *Tests, Chosen, Now->Folders);
  else if (!P.JUnit.empty())
    writeFile(
        P.JUnit,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"wright-retest\" tests=\"0\" failures=\"0\"/>\n",
        P.S.Diags);
  if (!Run) {
    removePath(P.inState("history"), P.S.Diags);
    return Broken;
  }
  if (Chosen.none() && differences(Old.Built.Files, Now->Files).empty())
    return Passed;
  if (!Run->SawAll)
    P.S.Diags
        .warning({}, "could not see every file that these tests opened, so any "
                     "change to the code will run them again")
        .note({}, "raise the limits in /proc/sys/fs/inotify");
  Baseline New =
      record(P, Store, std::move(*Now), *Tests, *Run, Old, Made.Kept);
  removePath(P.inState("records"), P.S.Diags);
  adoptOutputsInTree(P, New.Built);
  // The next build must see a new file of the project, which a glob may match.
  bool IsSaved = save(P.inState("build"), New.Built, P.S.Diags);
  adoptOutputsInProject(P, *Run, New);
  if (IsSaved && save(P.inState("history"), New, P.S.Diags))
    Store.keepOnly(New.Graphs);
  return Run->Failed.any() ? Failed : Passed;
}

static ExitCode runProject(Project &P, const char *Self,
                           ArrayRef<char *> CMakeOptions) {
  std::string Recorder = (path::parent_path(path::parent_path(
                              fs::getMainExecutable(Self, &Ours))) +
                          "/lib/wright/wright-recorder.so")
                             .str();
  if (!fs::exists(Recorder))
    P.S.Diags.error({}, "this installation lacks '{}'", Recorder);
  if (!describeProject(P, CMakeOptions) || !lockState(P))
    return Broken;
  ModuleStore Store(P);
  Baseline Old;
  std::string NoBaseline = loadBaseline(P, Store, Old);
  if (!writeFile(P.inState("running"), "", P.S.Diags))
    return Broken;
  ExitCode Code = update(P, Store, Old, NoBaseline, Recorder);
  removePath(P.inState("running"), P.S.Diags);
  return Code;
}

int main(int Argc, char **Argv) {
  llvm::InitLLVM Init(Argc, Argv);
  OutputFile::prepareProcess();
  ArrayRef<char *> Words(Argv, Argc);
  ArrayRef<char *> Own =
      Words.take_until([](StringRef Word) { return Word == "--"; });
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "wright-retest " WRIGHT_VERSION "\n"; });
  cl::HideUnrelatedOptions(Ours);
  cl::ParseCommandLineOptions(
      static_cast<int>(Own.size()), Argv,
      "builds a CMake project, and runs the tests that its changes affect\n");
  // CMake would spell every path through the links that led here.
  setenv("PWD", resolve(".").c_str(), /*replace=*/1);
  Project P;
  ExitCode Code = runProject(
      P, Argv[0], Words.drop_front(std::min(Own.size() + 1, Words.size())));
  llvm::outs().flush();
  P.S.Diags.flush(llvm::errs(), "wright-retest");
  return P.S.Diags.numErrors() ? Broken : Code;
}
