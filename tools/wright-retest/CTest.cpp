#include "CTest.h"
#include "Openings.h"
#include "Process.h"
#include "Recorder/Protocol.h"
#include "Stored.h"

#include "wright/Support/StringTable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

using namespace wright;
using namespace wright::retest;
namespace fs = llvm::sys::fs;
namespace json = llvm::json;

static Command ctestCommand(const Project &P, const Command &Options) {
  Command Words{"ctest", "--test-dir", P.tree()};
  llvm::append_range(Words, P.CTestOptions);
  llvm::append_range(Words, Options);
  return Words;
}

/// \p Text as an argument in CMake's language.
static std::string bracketed(StringRef Text) {
  std::string Bar = "=";
  while (Text.contains("]" + Bar))
    Bar += '=';
  return fmt::format("[{0}[{1}]{0}]", Bar, Text);
}

static constexpr const char *TestFile = "/CTestTestfile.cmake";
static constexpr StringLiteral Joined = "# Joined by wright-retest.\n";

/// The topmost folders below the tree's top that have tests of this build.
static std::vector<std::string> testFolders(const Project &P,
                                            ArrayRef<std::string> Folders) {
  std::vector<std::string> Found, Closed;
  // A folder comes after those above it.
  for (const std::string &Folder : Folders) {
    if (!isBelow(Folder, P.tree()) || llvm::any_of(Closed, [&](StringRef Top) {
          return isBelow(Folder, Top);
        }))
      continue;
    if (fs::exists(Folder + "/CMakeCache.txt"))
      Closed.push_back(Folder);
    else if (fs::exists(Folder + TestFile))
      Found.push_back(Closed.emplace_back(Folder));
  }
  llvm::sort(Found);
  return Found;
}

bool retest::joinTestFolders(Project &P, ArrayRef<std::string> Folders) {
  if (fs::exists(P.tree() + TestFile))
    return true;
  std::string Script = Joined.str();
  for (const std::string &Folder : testFolders(P, Folders))
    Script += fmt::format("subdirs({})\n", bracketed(Folder));
  return writeFile(P.tree() + TestFile, Script, P.S.Diags);
}

void retest::forgetTestFolders(Project &P, ArrayRef<std::string> Folders) {
  if (readFile(P.tree() + TestFile).starts_with(Joined))
    for (const std::string &Folder : testFolders(P, Folders))
      removePath(Folder + TestFile, P.S.Diags);
  removePath(P.tree() + TestFile, P.S.Diags);
}

static ArrayRef<json::Value> itemsOf(const json::Value *List) {
  const json::Array *Items = List ? List->getAsArray() : nullptr;
  return Items ? ArrayRef(Items->data(), Items->size()) : std::nullopt;
}

static const json::Value *memberOf(const json::Value &Whole, StringRef Name) {
  const json::Object *Members = Whole.getAsObject();
  return Members ? Members->get(Name) : nullptr;
}

static StringRef textOf(const json::Value *Text) {
  return Text ? Text->getAsString().value_or("") : "";
}

static const json::Value *propertyOf(const json::Value &Entry, StringRef Name) {
  for (const json::Value &Property : itemsOf(memberOf(Entry, "properties")))
    if (textOf(memberOf(Property, "name")) == Name)
      return memberOf(Property, "value");
  return nullptr;
}

static void describe(Test &T, const json::Value &Entry) {
  for (StringRef Part : {"command", "properties"})
    if (const json::Value *Given = memberOf(Entry, Part))
      T.Definition = llvm::xxh3_64bits(
          llvm::formatv("{0} {1}", T.Definition, *Given).str());
  for (const json::Value &Item : itemsOf(memberOf(Entry, "command"))) {
    StringRef Word = textOf(&Item);
    T.Words.push_back(Word.str());
    for (StringRef Path : {Word, Word.split('=').second})
      if (Path.starts_with("/") && fs::is_regular_file(Path))
        T.Files.push_back(resolve(Path));
  }
}

std::optional<std::vector<Test>> retest::listTests(Project &P) {
  removePath(P.tree() + "/WrightRetest.cmake", P.S.Diags);
  std::optional<std::string> Text =
      runQuietly(ctestCommand(P, {"--show-only=json-v1"}), P);
  if (!Text)
    return std::nullopt;
  // CTest first says which folder it goes to.
  StringRef Body =
      StringRef(*Text).substr(Text->starts_with("{") ? 0 : Text->find("\n{"));
  llvm::Expected<json::Value> Listing =
      json::parse(json::isUTF8(Body) ? Body.str() : json::fixUTF8(Body));
  if (!Listing) {
    P.S.Diags.error({}, "cannot read CTest's list of tests: {}",
                    llvm::toString(Listing.takeError()));
    return std::nullopt;
  }

  std::vector<Test> Tests;
  StringTable Names;
  std::vector<std::pair<uint32_t, const json::Value *>> Entries;
  llvm::StringMap<std::vector<uint32_t>> Setups, Cleanups;
  for (const json::Value &Entry : itemsOf(memberOf(*Listing, "tests"))) {
    if (const json::Value *Off = propertyOf(Entry, "DISABLED");
        Off && Off->getAsBoolean().value_or(false))
      continue;
    uint32_t Number = Names.intern(textOf(memberOf(Entry, "name")));
    Test &T = Number < Tests.size() ? Tests[Number] : Tests.emplace_back();
    T.Name = Names[Number];
    describe(T, Entry);
    Entries.emplace_back(Number, &Entry);
    for (const json::Value &Name :
         itemsOf(propertyOf(Entry, "FIXTURES_SETUP"))) {
      Setups[textOf(&Name)].push_back(Number);
      T.IsSetup = true;
    }
    for (const json::Value &Name :
         itemsOf(propertyOf(Entry, "FIXTURES_CLEANUP")))
      Cleanups[textOf(&Name)].push_back(Number);
  }
  for (auto [Number, Entry] : Entries) {
    Test &T = Tests[Number];
    for (StringRef Role :
         {"FIXTURES_REQUIRED", "FIXTURES_SETUP", "FIXTURES_CLEANUP"}) {
      for (const json::Value &Name : itemsOf(propertyOf(*Entry, Role))) {
        if (Role != "FIXTURES_SETUP")
          llvm::append_range(T.Needs, Setups[textOf(&Name)]);
        llvm::append_range(T.Cleaners, Cleanups[textOf(&Name)]);
      }
    }
    // CTest makes a cleanup depend on each user of its fixture.
    if (!propertyOf(*Entry, "FIXTURES_CLEANUP"))
      for (const json::Value &Name : itemsOf(propertyOf(*Entry, "DEPENDS")))
        if (uint32_t Other = Names.find(textOf(&Name)); Other != NoIndex)
          T.Needs.push_back(Other);
  }
  if (!Tests.empty())
    return Tests;
  P.S.Diags.error({}, "CTest finds no test in '{}'", P.tree())
      .note({},
            "if an option turns the project's tests on, give it after '--'");
  return std::nullopt;
}

std::string retest::recordFolder(const Project &P, uint32_t Test) {
  return P.inState(fmt::format("records/{}", Test));
}

namespace {
/// Follows CTest's output and the kernel's notices of opened files together.
/// CTest names a test before it starts and after it ends, so a file can only
/// have been opened by a test that was named as running since the last look.
/// It cannot start a test before we have read of the last one's end, so tests
/// that follow each other are told apart.
class Watcher {
public:
  Watcher(ArrayRef<Test> Tests, ArrayRef<std::string> Folders, TestRun &Run);

  void follow(int Pipe);

private:
  void readLine(StringRef Line);

  ArrayRef<Test> Tests;
  TestRun &Run;
  llvm::StringMap<uint32_t> ByName;
  Openings Notices;
  /// By CTest's numbers, the tests that run; and all that did since the last
  /// notices were taken.
  std::map<uint32_t, uint32_t> Running;
  std::set<uint32_t> Suspects;
};
} // namespace

Watcher::Watcher(ArrayRef<Test> Tests, ArrayRef<std::string> Folders,
                 TestRun &Run)
    : Tests(Tests), Run(Run), Notices(Folders) {
  for (auto [Number, T] : llvm::enumerate(Tests))
    ByName[T.Name] = Number;
}

/// The lists of gtest_discover_tests have a number in their names, or in CMake
/// 4 a hash.
static bool isReadByCTest(StringRef Path) {
  static const llvm::Regex List(
      "(]|_[0-9a-f]{8})_(tests|include|discovery)\\.cmake$");
  return Path.ends_with(TestFile) ||
         (Path.ends_with(".cmake") && List.match(Path));
}

/// Knows "Start 3: NAME" and "1/9 Test #3: NAME ...".
void Watcher::readLine(StringRef Line) {
  auto [Head, Name] = Line.split(": ");
  uint32_t Number = 0;
  if (StringRef Rest = Head.ltrim(); Rest.consume_front("Start")) {
    auto Known = ByName.find(Name);
    if (Rest.ltrim().getAsInteger(10, Number) || Known == ByName.end())
      return;
    Running[Number] = Known->second;
    Suspects.insert(Known->second);
    Run.Started.set(Known->second);
  } else if (!Head.split('#').second.getAsInteger(10, Number)) {
    auto Known = Running.find(Number);
    if (Known != Running.end() &&
        Name.starts_with(Tests[Known->second].Name + " "))
      Running.erase(Known);
  }
}

void Watcher::follow(int Pipe) {
  std::string Pending;
  // One more round follows the end of the output, for the last notices.
  for (int Ends = 0; Ends < 2;) {
    pollfd Both[] = {{Pipe, POLLIN, 0}, {Notices.descriptor(), POLLIN, 0}};
    // A test that has just ended may have left notices; take them at once.
    poll(Both, 2, Suspects.size() <= Running.size() ? -1 : 0);
    int Waiting = 0;
    ioctl(Pipe, FIONREAD, &Waiting);
    PathSet Paths = Notices.take();
    std::erase_if(Paths, isReadByCTest);
    char Buffer[1 << 16];
    ssize_t Size = read(Pipe, Buffer, sizeof Buffer);
    Pending.append(Buffer, std::max<ssize_t>(Size, 0));
    size_t Whole = Pending.rfind('\n') + 1;
    for (StringRef Line : llvm::split(StringRef(Pending.data(), Whole), '\n'))
      readLine(Line);
    llvm::outs() << StringRef(Pending.data(), Whole);
    llvm::outs().flush();
    Pending.erase(0, Whole);

    for (const std::string &Path : Paths)
      Run.Opened[Path].emplace(Suspects.begin(), Suspects.end());
    // A test that had ended before these notices were taken has left no more.
    if (Size <= Waiting) {
      Suspects.clear();
      for (auto [Number, Test] : Running)
        Suspects.insert(Test);
    }
    Ends += Size == 0;
  }
  Run.SawAll = Notices.SawAll;
  for (const auto &[Path, IsWritten] : Notices.WrittenFirst)
    if (IsWritten)
      Run.Overwritten.insert(Path);
}

static constexpr const char *ChosenLabel = "wright-retest";

/// Gives each chosen test a label and an empty folder, through CTest.
static bool prepareRecords(Project &P, ArrayRef<Test> Tests,
                           const llvm::BitVector &Chosen) {
  removePath(P.inState("records"), P.S.Diags);
  std::error_code Error = fs::create_directories(P.inState(StrayFolder));
  std::string Script;
  for (unsigned I : Chosen.set_bits()) {
    if (!Error)
      Error = fs::create_directory(recordFolder(P, I));
    Script += fmt::format(
        "set_tests_properties({} PROPERTIES LABELS {} ENVIRONMENT {})\n",
        bracketed(Tests[I].Name), ChosenLabel,
        bracketed(fmt::format("{}={}", RecordVariable, recordFolder(P, I))));
  }
  if (Error) {
    P.S.Diags.error({}, "cannot write in '{}': {}", P.State, Error.message());
    return false;
  }
  static constexpr StringLiteral Hook =
      "include(WrightRetest.cmake OPTIONAL)\n";
  std::string Top = P.tree() + TestFile, Text = readFile(Top);
  return (Text.ends_with(Hook) ||
          writeFile(Top, Text.append(Hook), P.S.Diags)) &&
         writeFile(P.tree() + "/WrightRetest.cmake", Script, P.S.Diags);
}

std::optional<TestRun> retest::runTests(Project &P, ArrayRef<Test> Tests,
                                        const llvm::BitVector &Chosen,
                                        ArrayRef<std::string> Folders) {
  std::string Failures = P.tree() + "/Testing/Temporary/LastTestsFailed.log";
  std::string Report = P.inState("records/junit.xml");
  removePath(Failures, P.S.Diags);
  if (!prepareRecords(P, Tests, Chosen))
    return std::nullopt;
  // A label narrows whatever the user's arguments leave, and numbers do not.
  Command Options{"-j",
                  std::to_string(P.S.Threads),
                  "-L",
                  fmt::format("^{}$", ChosenLabel),
                  "--no-label-summary",
                  "--output-on-failure"};
  if (!P.JUnit.empty())
    llvm::append_range(Options, Command{"--output-junit", Report});

  TestRun Run;
  Run.Started = Run.Failed = llvm::BitVector(Tests.size());
  Watcher Watch(Tests, Folders, Run);
  int Status = runPiped(ctestCommand(P, Options), P,
                        [&](int Pipe) { Watch.follow(Pipe); });
  removePath(P.tree() + "/WrightRetest.cmake", P.S.Diags);
  std::string Log = readFile(Failures);
  StringTable Failed;
  for (StringRef Line : llvm::split(Log, '\n'))
    Failed.intern(Line.split(':').second);
  for (unsigned I : Chosen.set_bits())
    Run.Failed[I] = Failed.find(Tests[I].Name) != NoIndex;
  if (Status < 0 || (Status > 0 && Run.Failed.none())) {
    P.S.Diags.error({}, "CTest did not finish its run");
    return std::nullopt;
  }
  if (!P.JUnit.empty() && !writeFile(P.JUnit, readFile(Report), P.S.Diags))
    return std::nullopt;
  return Run;
}
