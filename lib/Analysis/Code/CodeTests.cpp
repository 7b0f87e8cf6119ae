// Ties histories to tests. A suite, a graph and a tracefile each have a name of
// their own for the same test.

#include "../Regression/Selection.h"
#include "CodeSelection.h"
#include "LineHistory.h"

#include "wright/IR/Mapping.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace wright;

namespace {
/// Finds the histories of a test.
class HistoryIndex {
public:
  explicit HistoryIndex(const StringTable &Histories) : Histories(Histories) {
    for (auto [I, Name] : llvm::enumerate(Histories.strings()))
      ByKey[keyOf(Name)].push_back(I);
  }

  /// Each test must be announced before any is looked up.
  void announce(StringRef Test) {
    if (Announced.find(Test) == NoIndex)
      ++Sharers[keyOf(lastPart(Test))];
    Announced.intern(Test);
  }

  /// By the whole name; else with any punctuation, as lcov and file names have
  /// it; else by the name's last part, if no other test ends so.
  SmallVector<uint32_t, 1> find(StringRef Test) const {
    if (uint32_t Exact = Histories.find(Test); Exact != NoIndex)
      return {Exact};
    SmallVector<uint32_t, 1> Found = ByKey.lookup(keyOf(Test));
    std::string Last = keyOf(lastPart(Test));
    if (Found.empty() && Sharers.lookup(Last) == 1)
      Found = ByKey.lookup(Last);
    // A history with the very name of another test is that one's alone.
    llvm::erase_if(Found, [&](uint32_t I) {
      return Announced.find(Histories[I]) != NoIndex;
    });
    return Found;
  }

private:
  static std::string keyOf(StringRef Name) {
    std::string Key = Name.str();
    for (char &C : Key)
      C = llvm::isPrint(C) && !llvm::isAlnum(C) ? '_' : C;
    return Key;
  }
  static StringRef lastPart(StringRef Name) {
    return Name.substr(Name.find_last_of(".#:") + 1);
  }

  const StringTable &Histories;
  StringTable Announced;
  llvm::StringMap<SmallVector<uint32_t, 1>> ByKey;
  llvm::StringMap<unsigned> Sharers;
};

/// Hands the verdicts on histories to the tests that they belong to.
class Roster {
public:
  Roster(const HistoryIndex &Index, ArrayRef<std::string> Reasons)
      : Index(Index), Reasons(Reasons), Claimed(Reasons.size()) {}

  /// Returns whether \p Name has a history.
  bool judge(SelectedTest &Test, StringRef Name) {
    SmallVector<uint32_t, 1> Own = Index.find(Name);
    for (uint32_t I : Own) {
      Claimed.set(I);
      if (!Reasons[I].empty())
        Test.retest(Reasons[I]);
    }
    return !Own.empty();
  }
  void judgeArchitectural(SelectedTest &Test, const Mapping &Map);
  bool isClaimed(uint32_t History) const { return Claimed[History]; }

  /// The runners' names that have a row already.
  StringTable Covered;

private:
  const HistoryIndex &Index;
  ArrayRef<std::string> Reasons;
  TestSet Claimed;
};
} // namespace

static constexpr StringLiteral NoHistory = "it has no history";
static constexpr Framework Frameworks[] = {Framework::GTest, Framework::JUnit,
                                           Framework::Pytest};

void Roster::judgeArchitectural(SelectedTest &Test, const Mapping &Map) {
  bool IsKnown = judge(Test, Test.Id);
  for (Framework F : Frameworks) {
    // An existing test outlives the architectural one that it stood for.
    if (Test.Status == TestStatus::Obsolete &&
        !Map.existingTests(F, Test.Id).empty())
      continue;
    bool KnowsAll = true;
    for (const std::string &Name : Map.testsFor(F, Test.In->name(), Test.Id)) {
      KnowsAll &= judge(Test, Name);
      Covered.intern(Name);
    }
    IsKnown |= KnowsAll;
  }
  if (!IsKnown)
    Test.retest(NoHistory);
}

static StringTable testsDeclaredIn(const Cfg &Graph) {
  StringTable Names;
  for (const CfgSymbol &Symbol : Graph.Symbols)
    for (const std::string &Name : Symbol.Tests)
      Names.intern(Name);
  return Names;
}

/// GoogleTest names those only as the program starts.
static bool hasParameterisedTests(const Cfg &Graph) {
  return llvm::any_of(Graph.Names.strings(), [](StringRef Name) {
    return Name.starts_with(
               "_ZN7testing8internal26ParameterizedTestSuiteInfoI") ||
           Name.starts_with("_ZN7testing8internal21TypeParameterizedTestI");
  });
}

/// Such a name has a slash, or a number after what took the slash's place.
static bool looksParameterised(StringRef Name) {
  StringRef Stem = Name.rtrim("0123456789");
  return Name.contains('/') ||
         (Stem != Name && (Stem.ends_with("_") || Stem.ends_with("-")));
}

/// The graph cannot show a change to code that its compiler left out, nor to
/// what only that code uses. So any edit selects a test that ran such code.
static void doubtAbsentCode(const Cfg &Old, const Cfg &New, bool Differs,
                            const LineHistory &Past,
                            MutableArrayRef<std::string> Reasons) {
  llvm::StringSet<> Texts;
  for (const auto &[File, Notes] : New.Notes)
    Texts.insert(Notes.Hash);
  for (const auto &[File, Notes] : Old.Notes)
    Differs |= Notes.Hash.empty() || !Texts.contains(Notes.Hash);
  for (auto [Test, Reason] : llvm::enumerate(Reasons))
    if (CodeLine Line = Past.absentLine(Test);
        Line && Differs && Reason.empty())
      Reason = fmt::format("the sources changed, and the test ran {}, which "
                           "the graph's compiler left out",
                           Old.describe(Line));
}

/// The sources that are new, and may bring tests that the graph cannot name:
/// by a `main`, or by a static constructor that registers them.
static StringTable findNewTestSources(const Cfg &Old, const Cfg &New) {
  // A graph without units tells its programs apart only by their files' names.
  bool HasUnits = Old.Units.size() && New.Units.size();
  auto SourcesOf = [&](const Cfg &Graph, const CfgSymbol &Symbol) {
    SmallVector<StringRef> Found;
    if (HasUnits)
      for (uint32_t Number : Symbol.Units)
        Found.push_back(Graph.Units[Number]);
    else if (Symbol.At)
      Found.push_back(llvm::sys::path::filename(Graph.Files[Symbol.At.File]));
    return Found;
  };
  llvm::StringMap<int> Known;
  for (const CfgSymbol &Symbol : Old.Symbols)
    if (Old.Names[Symbol.Name] == "main")
      for (StringRef Name : SourcesOf(Old, Symbol))
        ++Known[Name];
  llvm::StringSet<> Declaring;
  for (const CfgSymbol &Symbol : New.Symbols)
    if (!Symbol.Tests.empty())
      for (StringRef Name : SourcesOf(New, Symbol))
        Declaring.insert(Name);
  StringTable Found;
  for (const CfgSymbol &Symbol : New.Symbols) {
    bool IsMain = New.Names[Symbol.Name] == "main";
    if (!IsMain && !New.Names[Symbol.Name].starts_with("llvm.global_ctors"))
      continue;
    for (StringRef Name : SourcesOf(New, Symbol))
      if (IsMain ? --Known[Name] < 0
                 : HasUnits && Old.Units.find(Name) == NoIndex &&
                       !Declaring.contains(Name))
        Found.intern(Name);
  }
  return Found;
}

static void warnOfGaps(const LineHistory &Past, Diagnostics &Diags) {
  auto Some = [](ArrayRef<StringRef> Files) {
    return fmt::format("'{}'{}", Files.front(),
                       Files.size() > 1
                           ? " and " + counted(Files.size() - 1, "other file")
                           : "");
  };
  if (!Past.staleFiles().empty())
    Diags
        .warning({},
                 "the history of {} is of another version than the baseline, "
                 "so tests are selected by whole functions there",
                 Some(Past.staleFiles()))
        .note({}, "record the history on the version that -baseline names");
  if (!Past.strangeFiles().empty())
    Diags
        .warning({},
                 "tests ran {}, which the old graph lacks, so no change there "
                 "is seen",
                 Some(Past.strangeFiles()))
        .note({}, "give 'wright-extract cfg' every module, the tests' too");
}

std::optional<std::vector<CodeChange>>
wright::addCodeSelection(const Cfg &Old, const Cfg &New,
                         const CodeOptions &Options,
                         std::vector<SelectedTest> &Tests, PassContext &Ctx) {
  std::vector<const Coverage *> Parts;
  llvm::append_range(Parts, Ctx.module().all<Coverage>());
  if (std::optional<PassContext> Baseline = Ctx.baseline())
    llvm::append_range(Parts, Baseline->module().all<Coverage>());
  LineHistory Past(Old, Parts);
  warnOfGaps(Past, Ctx.diags());

  const Mapping &Map = mappingOf(Ctx.module());
  StringTable Before = testsDeclaredIn(Old), Now = testsDeclaredIn(New);
  bool DeclaresTests = Now.size() != 0;
  for (const std::string &Name : Options.Listed)
    Now.intern(Name);
  HistoryIndex Index(Past.tests());
  for (const StringTable *Names : {&Before, &Now})
    for (StringRef Name : Names->strings())
      Index.announce(Name);
  for (const SelectedTest &Test : Tests)
    for (Framework F : Frameworks)
      for (const std::string &Name : Map.testsFor(F, Test.In->name(), Test.Id))
        Index.announce(Name);

  CodeQuery Query{.Old = Old, .Past = Past, .IsClosed = Options.IsClosed};
  for (StringRef Name : Before.strings())
    Query.Declared[Name] = Index.find(Name);
  std::vector<CodeChange> Changes = findCodeChanges(Old, New);
  std::vector<std::string> Reasons = selectByCode(Query, Changes);
  doubtAbsentCode(Old, New, !Changes.empty(), Past, Reasons);

  Roster All(Index, Reasons);
  for (SelectedTest &Test : Tests)
    All.judgeArchitectural(Test, Map);
  for (StringRef Name : Now.strings()) {
    if (All.Covered.find(Name) != NoIndex)
      continue;
    SelectedTest &Test = Tests.emplace_back(SelectedTest{Name.str()});
    if (!All.judge(Test, Name))
      Test.retest(NoHistory);
  }
  for (StringRef Name : DeclaresTests ? Before.strings() : std::nullopt) {
    if (Now.find(Name) != NoIndex || All.Covered.find(Name) != NoIndex)
      continue;
    Tests.push_back(
        {Name.str(), TestStatus::Obsolete, "the code no longer defines it"});
    All.judge(Tests.back(), Name);
  }
  bool KnowsParameterised = false;
  for (auto [I, Name] : llvm::enumerate(Past.tests().strings())) {
    if (All.isClaimed(I))
      continue;
    KnowsParameterised |= looksParameterised(Name);
    Tests.push_back({.Id = Name.str(), .IsBlurred = Past.titled()[I]});
    if (!Reasons[I].empty())
      Tests.back().retest(Reasons[I]);
  }
  // The code that makes them runs in every test, so one can be new only if
  // every history is selected.
  if (Options.Listed.empty() && hasParameterisedTests(New) &&
      (!KnowsParameterised || !llvm::is_contained(Reasons, "")))
    Tests.push_back({ParameterisedTests.str(), TestStatus::Retest,
                     "a parameterised test may have no history"});
  if (Tests.empty()) {
    Ctx.diags().error({}, "'select' knows of no test; give the lcov files that "
                          "were recorded on the old version as inputs");
    return std::nullopt;
  }
  StringTable Fresh =
      Options.Listed.empty() ? findNewTestSources(Old, New) : StringTable();
  for (StringRef Name : Fresh.strings())
    Tests.push_back({.Id = llvm::sys::path::stem(Name).str(),
                     .Status = TestStatus::Retest,
                     .Reason = fmt::format(
                         "{} is new, and its tests have no history", Name),
                     .IsGuessed = true});
  return Changes;
}
