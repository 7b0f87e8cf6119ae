#include "Build.h"
#include "CTest.h"
#include "Openings.h"
#include "Process.h"
#include "Staleness.h"
#include "Stored.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::retest;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// CMake reads this as the project starts. Warnings are for the project's own
/// build, whose compiler may have other ones, and -w alone leaves those that
/// are errors by default. An object for LTO has no sections. Valgrind cannot
/// read Clang's DWARF 5.
static constexpr StringLiteral Instrumentation =
    "function(wright_instrument language version)"
    R"(
  set(same "$<VERSION_EQUAL:$<${language}_COMPILER_VERSION>,${version}>")
  foreach(option -w -Wno-everything -fno-lto -gline-tables-only
      -fdebug-default-version=4
      "-fpass-plugin=${CMAKE_CURRENT_LIST_DIR}/recorder.so")
    add_compile_options(
      "$<$<AND:$<COMPILE_LANG_AND_ID:${language},Clang>,${same}>:${option}>")
  endforeach()
endfunction()
)"
    "wright_instrument(C " LLVM_VERSION_STRING ")\n"
    "wright_instrument(CXX " LLVM_VERSION_STRING ")\n";

void Build::include(ArrayRef<std::string> Paths, const FileMap &Known,
                    const Project &P) {
  Scanner More(P, Known);
  for (const std::string &Path : Paths)
    if (!Files.contains(Path))
      More.addFile(Path);
  Files.merge(More.Files);
}

namespace {
class Builder {
public:
  Builder(Project &P, StringRef Recorder);
  std::optional<Build> run();

private:
  /// Takes stock anew, and returns the files as they were.
  FileMap scan();
  bool startAfresh();
  bool catchUp(const FileMap &Earlier);
  /// Runs \p Step, and notes what it reads.
  PathSet watch(function_ref<void()> Step);
  bool configure();
  bool compile();
  bool build();
  std::optional<Command> readTargets();
  bool readDependencies();
  void readCommands();
  std::string inTree(StringRef Path) const;

  Project &P;
  std::string Recorder;
  Command Configure;
  Build Now;
};
} // namespace

Builder::Builder(Project &P, StringRef Recorder)
    : P(P), Recorder(readFile(Recorder)),
      Configure{
          "cmake",
          "-S",
          P.Source,
          "-B",
          P.tree(),
          "--no-warn-unused-cli",
          fmt::format("-DCMAKE_C_COMPILER={}/clang", WRIGHT_LLVM_TOOLS),
          fmt::format("-DCMAKE_CXX_COMPILER={}/clang++", WRIGHT_LLVM_TOOLS)} {
  // CMake 3.28 would scan all C++20 for modules, with a tool that is optional.
  if (!fs::can_execute(WRIGHT_LLVM_TOOLS "/clang-scan-deps"))
    Configure.emplace_back("-DCMAKE_CXX_SCAN_FOR_MODULES=OFF");
  // Of two values for one variable, the later holds.
  std::string First = P.inState("instrument.cmake");
  for (StringRef Option : P.CMakeOptions) {
    Configure.push_back(Option.str());
    if (Option.contains("CMAKE_PROJECT_TOP_LEVEL_INCLUDES"))
      First += ";" + Option.split('=').second.str();
  }
  llvm::append_range(Configure,
                     Command{"-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                             "-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=" + First});
}

FileMap Builder::scan() {
  Scanner All(P, Now.Files);
  All.addFolder(Now.Root);
  All.addFolder(P.tree());
  for (const auto &[Path, File] : Now.Files)
    if (!isBelow(Path, Now.Root) && !isBelow(Path, P.State))
      All.addFile(Path);
  for (const std::set<std::string> *Named : {&Now.Compiled, &Now.Compilers})
    for (const std::string &Path : *Named)
      All.addFile(Path);
  Now.Folders = std::move(All.Folders);
  return std::exchange(Now.Files, std::move(All.Files));
}

bool Builder::startAfresh() {
  removePath(P.inState("build"), P.S.Diags);
  removePath(P.tree(), P.S.Diags);
  for (const std::string &Path : Now.Products)
    removePath(Path, P.S.Diags);
  Now.IsConfigured = false;
  Now.Read = Now.Configuring = Now.Due = {};
  return writeFile(P.inState("instrument.cmake"), Instrumentation, P.S.Diags) &&
         writeFile(P.inState("recorder.so"), Recorder, P.S.Diags);
}

/// Does what Ninja would not think of, for the changes since \p Earlier.
bool Builder::catchUp(const FileMap &Earlier) {
  Remedy Needed = findRemedy(P, Earlier, Now);
  if (Needed == Remedy::StartAfresh)
    return startAfresh();
  if (Needed == Remedy::ForgetCache)
    removePath(P.tree() + "/CMakeCache.txt", P.S.Diags);
  Now.IsConfigured &= Needed == Remedy::None;
  return true;
}

PathSet Builder::watch(function_ref<void()> Step) {
  std::vector<std::string> Folders = Now.Folders;
  std::erase_if(Folders,
                [&](StringRef Path) { return isBelow(Path, P.State); });
  PathSet Opened = Openings(Folders).during(Step);
  for (const std::string &Path : Opened) {
    Now.Read.insert(Path);
    Now.Due.erase(Path);
  }
  return Opened;
}

bool Builder::configure() {
  announce("configuring " + P.tree());
  forgetTestFolders(P, Now.Folders);
  Now.Configuring.merge(
      watch([&] { Now.IsConfigured = runQuietly(Configure, P).has_value(); }));
  return Now.IsConfigured;
}

bool Builder::compile() {
  Command Ninja{"ninja", "-C", P.tree(), "-j", std::to_string(P.S.Threads)};
  // Ninja may have to run CMake before it knows the targets.
  std::optional<Command> More =
      runAloud(Ninja, P) ? readTargets() : std::nullopt;
  if (!More)
    return false;
  llvm::append_range(*More, P.Targets);
  llvm::append_range(Ninja, *More);
  return More->empty() || runQuietly(Ninja, P);
}

bool Builder::build() {
  bool IsBuilt = Now.IsConfigured || configure();
  if (IsBuilt)
    watch([&] { IsBuilt = compile(); });
  return IsBuilt;
}

std::string Builder::inTree(StringRef Path) const {
  llvm::SmallString<256> Whole(Path);
  fs::make_absolute(P.tree(), Whole);
  path::remove_dots(Whole, /*remove_dot_dot=*/true);
  return Whole.str().str();
}

/// Returns the programs that CTest's files name, since some projects keep those
/// out of `all`.
std::optional<Command> Builder::readTargets() {
  std::optional<std::string> Targets =
      runQuietly({"ninja", "-C", P.tree(), "-t", "targets", "all"}, P);
  if (!Targets)
    return std::nullopt;
  std::string Scripts;
  Scanner Tree(P, Now.Files);
  Tree.addFolder(P.tree());
  for (const std::string &Folder : Tree.Folders) {
    std::string Script = readFile(Folder + "/CTestTestfile.cmake");
    for (StringRef Line : llvm::split(Script, '\n'))
      if (Line.consume_front("include(\""))
        Scripts += readFile(Line.split('"').first);
    Scripts += Script;
  }
  if (!joinTestFolders(P, Tree.Folders))
    return std::nullopt;
  Command Found;
  Now.Products.clear();
  for (StringRef Line : llvm::split(*Targets, '\n')) {
    auto [Output, Rule] = Line.rsplit(": ");
    if (path::is_absolute(Output) && !isBelow(Output, P.State) &&
        (Rule.contains("_LINKER__") || Rule.starts_with("CMAKE_SYMLINK_")))
      Now.Products.insert(inTree(Output));
    if (!Rule.contains("_EXECUTABLE_LINKER__"))
      continue;
    // Until a program is built, gtest_discover_tests has a stand-in for it.
    if (Scripts.find(inTree(Output) + '"') != std::string::npos ||
        Scripts.find(fmt::format("({}_NOT_BUILT ", path::filename(Output))) !=
            std::string::npos)
      Found.push_back(Output.str());
  }
  return Found;
}

bool Builder::readDependencies() {
  std::optional<std::string> Listing =
      runQuietly({"ninja", "-C", P.tree(), "-t", "deps"}, P);
  if (!Listing)
    return false;
  llvm::StringSet<> Inputs;
  bool IsInGraph = false;
  for (StringRef Line : llvm::split(*Listing, '\n')) {
    if (!Line.consume_front("    ")) {
      StringRef Output = Line.rsplit(": #deps").first;
      const FileState *Made = lookUp(Now.Files, inTree(Output));
      IsInGraph = Made && (!Made->Modules.empty() || Output.ends_with(".pch"));
    } else if (IsInGraph) {
      Inputs.insert(Line);
    }
  }
  Now.Compiled.clear();
  for (StringRef Input : Inputs.keys()) {
    std::string Real =
        resolve(path::is_absolute(Input) ? Input : P.tree() + "/" + Input);
    if (std::string Spelled = inTree(Input); resolve(Spelled) == Real)
      Now.Compiled.insert(Spelled);
    Now.Compiled.insert(Real);
  }

  // A CMakeLists.txt may lie in a folder of its own, beside the sources.
  StringRef Top = P.Source;
  while (!Top.empty() && !fs::exists(Top + "/.git"))
    Top = path::parent_path(Top);
  Now.Root = P.Source;
  for (const auto &[Object, File] : Now.Files)
    if (File.Is == FileState::Form::Object && !File.Modules.empty())
      if (std::string Path = resolve(File.Modules[0].Source);
          !Top.empty() && isBelow(Path, Top) && !isBelow(Path, P.State))
        while (!isBelow(Path, Now.Root))
          Now.Root = path::parent_path(Now.Root).str();
  return true;
}

void Builder::readCommands() {
  Now.Commands.clear();
  Now.Compilers.clear();
  auto Database = llvm::expectedToOptional(
      llvm::json::parse(readFile(P.tree() + "/compile_commands.json")));
  const llvm::json::Array *Entries =
      Database ? Database->getAsArray() : nullptr;
  if (!Entries)
    return;
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  for (const llvm::json::Value &Entry : *Entries) {
    const llvm::json::Object *Fields = Entry.getAsObject();
    StringRef Line = Fields ? Fields->getString("command").value_or("") : "";
    SmallVector<const char *> Words;
    llvm::cl::TokenizeGNUCommandLine(Line, Saver, Words);
    for (size_t I = 1; I + 1 < Words.size(); ++I) {
      if (StringRef(Words[I]) != "-o")
        continue;
      Now.Commands[inTree(Words[I + 1])] = llvm::xxh3_64bits(Line);
      Now.Compilers.insert(Words[0]);
    }
  }
}

std::optional<Build> Builder::run() {
  std::string Setup = llvm::join(Configure, "\n") + Recorder;
  for (const char *Name : {"CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_BUILD_TYPE",
                           "CMAKE_TOOLCHAIN_FILE", "CMAKE_PREFIX_PATH"})
    if (const char *Value = std::getenv(Name))
      Setup += fmt::format("\n{}={}", Name, Value);
  Now = load<Build>(P.inState("build")).value_or(Build());
  bool IsUsable = Now.Setup == llvm::xxh3_64bits(Setup) &&
                  readFile(P.inState("recorder.so")) == Recorder &&
                  readFile(P.inState("instrument.cmake")) == Instrumentation;
  if (!IsUsable) {
    Now = {};
    Now.Setup = llvm::xxh3_64bits(Setup);
    Now.Root = P.Source;
  }
  if (!IsUsable && !startAfresh())
    return std::nullopt;
  FileMap Earlier = scan();
  if (IsUsable && !catchUp(Earlier))
    return std::nullopt;

  bool IsBuilt = build();
  // A copy of test data, or a linker's script, is seldom a declared input.
  if (IsBuilt && !Now.Due.empty()) {
    announce("building afresh, as nothing was made again from " +
             P.shorten(*Now.Due.begin()));
    IsBuilt = startAfresh() && build();
  }
  if (!IsBuilt && !P.S.Diags.numErrors())
    P.S.Diags.error({}, "the build failed");

  scan();
  if (IsBuilt && !differences(Earlier, Now.Files).empty()) {
    readCommands();
    IsBuilt = readDependencies();
    scan();
  }
  Now.Ended = std::chrono::duration_cast<std::chrono::nanoseconds>(
                  std::chrono::system_clock::now().time_since_epoch())
                  .count();
  if (!save(P.inState("build"), Now, P.S.Diags) || !IsBuilt)
    return std::nullopt;
  return std::move(Now);
}

std::optional<Build> retest::buildProject(Project &P, StringRef Recorder) {
  return Builder(P, Recorder).run();
}
