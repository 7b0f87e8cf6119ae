// A selection as the argument that a test runner takes. To each of these
// runners no argument means every test, so each has a way to say "none".

#include "Emit/Values.h"
#include "wright/IR/Mapping.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/StringTable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <map>
#include <set>

using namespace wright;
using llvm::Regex;

using Patterns = std::vector<std::string>;

namespace {
struct Runner {
  StringRef Format, Summary;
  Framework Runs;
  /// The list is Open, the patterns with Separator between them, and Close.
  StringRef Open, Separator, Close;
  /// The list that runs no test, and the pattern for all.
  StringRef None, All;
  /// The patterns for a test. With \p Blurred, an "_" may be any punctuation.
  Patterns (*ForTest)(StringRef Name, bool Blurred);
  /// The patterns for what OrdClass::Tests holds. May be null.
  Patterns (*ForClass)(StringRef Glob);
  /// The patterns for every test but the given ones. May be null.
  Patterns (*ForOthers)(const std::set<std::string> &Names);
  /// Returns a list that matches no less, if the runner cannot take this one.
  std::optional<StringTable> (*Shorten)(const StringTable &List);
};
} // namespace

/// \p Text with \p With for each of \p Characters.
static std::string replaced(StringRef Text, StringRef Characters, char With) {
  std::string Result = Text.str();
  for (char &C : Result)
    C = Characters.contains(C) ? With : C;
  return Result;
}

/// Linux takes 128 KiB in one argument.
static bool fitsInArgument(const StringTable &List) {
  constexpr size_t MaxBytes = 120'000;
  size_t Bytes = 0;
  for (StringRef Text : List.strings())
    Bytes += Text.size() + 1;
  return Bytes <= MaxBytes;
}

/// A filter has no escapes, so "?" stands in for its own special characters.
static Patterns gtestPatterns(StringRef Name, bool Blurred) {
  if (Name == ParameterisedTests)
    return {Name.str()};
  std::string Exact = replaced(Name, ":-*", '?');
  if (Name.contains('.'))
    return {Exact};
  // Half a name, or a whole one whose dot was lost.
  Patterns Found{"*." + Exact, Exact + ".*"};
  if (Blurred || Name.find_first_of("_-") != StringRef::npos)
    Found.push_back(replaced(Exact, "_", '?'));
  return Found;
}

static Patterns gtestClassPatterns(StringRef Glob) {
  return {replaced(Glob, ":-", '?')};
}

static Patterns gtestOthers(const std::set<std::string> &Names) {
  std::string Filter = "*-";
  for (const std::string &Name : Names)
    if (Name.find_first_of(":-*?") == std::string::npos)
      Filter += Name + ":";
  Filter.pop_back();
  return {Filter};
}

/// Cuts each pattern at its last dot or slash, as often as it takes to fit.
static std::optional<StringTable> shortenForGTest(const StringTable &Given) {
  std::optional<StringTable> List;
  while (!fitsInArgument(List ? *List : Given)) {
    StringTable Shorter;
    for (StringRef Text : (List ? *List : Given).strings()) {
      Text.consume_back("*");
      size_t Cut = Text.find_last_of("./");
      // A filter that excludes tests may not exclude more.
      Shorter.intern(Cut == StringRef::npos || Text.starts_with("*-")
                         ? "*"
                         : Text.take_front(Cut).str() + "*");
    }
    List = std::move(Shorter);
  }
  return List;
}

/// CMake renames GoogleTest's parameterised tests, and each version does it a
/// little differently. It writes a value in place of the end of
/// "Some/Suite.Name/0", and "Box/0.Name" becomes "Box.Name<int>" or
/// "Box/int.Name". \p Suite and \p Name are expressions.
static void addRenamed(const std::string &Suite, const std::string &Name,
                       Patterns &Found) {
  if (size_t Slash = Name.find('/'); Slash != std::string::npos) {
    std::string Rest = "\\." + Name.substr(0, Slash) + "/.*";
    Found.push_back(Suite + Rest);
    // gtest_add_tests writes a star for the prefix.
    Found.push_back("\\*/" + Suite.substr(Suite.find('/') + 1) + Rest);
  } else if (size_t Slash = Suite.find('/'); Slash != std::string::npos) {
    Found.push_back(Suite.substr(0, Slash) + "\\." + Name + "<.*");
    Found.push_back(Suite.substr(0, Slash) + "/.*\\." + Name + ".*");
  }
}

static Patterns ctestPatterns(StringRef Name, bool Blurred) {
  if (Name == ParameterisedTests)
    return {".*[/<].*"};
  std::string Exact = Regex::escape(Name);
  Patterns Found{Exact};
  if (auto [Suite, Rest] = Name.split('.'); !Rest.empty())
    addRenamed(Regex::escape(Suite), Regex::escape(Rest), Found);
  if (!Blurred)
    return Found;
  Found.push_back(replaced(Exact, "_", '.'));
  // Any "_" but the first may have been the slash before a parameter.
  size_t First = Exact.find('_'), Last = Exact.rfind('_');
  if (First == Last)
    return Found;
  for (size_t At = First; (At = Exact.find('_', At + 1)) != std::string::npos;)
    Found.push_back(replaced(Exact.substr(0, At), "_", '.') + "/.*");
  std::string Head = Exact.substr(0, First), Tail = Exact.substr(Last + 1);
  Found.push_back(Head + ".*" + Tail + "<.*");
  Found.push_back(Head + ".*/.*" + Tail);
  return Found;
}

static Patterns ctestClassPatterns(StringRef Glob) {
  auto Expression = [](StringRef Text) {
    SmallVector<std::string> Parts;
    for (StringRef Part : llvm::split(Text, '*'))
      Parts.push_back(Regex::escape(Part));
    return llvm::join(Parts, ".*");
  };
  // A project may put a prefix before each name. A name without a dot is that
  // of a whole program, which may hold any test.
  Patterns Found{".*" + Expression(Glob.ltrim('*')), "[^.]*"};
  // Of a typed test's suite, CMake may keep only the prefix.
  if (auto [Suite, Name] = Glob.split('.'); Suite.contains('/'))
    Found.push_back(".*\\." + Expression(Name) + "<.*");
  return Found;
}

/// CTest's expressions have no negation. So for each start of one of \p Names,
/// this matches what goes on as none of them does.
static Patterns ctestOthers(const std::set<std::string> &Names) {
  std::map<StringRef, std::set<char>> Next{{"", {}}};
  for (StringRef Name : Names) {
    if (Name.find_first_of("]^-\\") != StringRef::npos)
      continue;
    for (size_t I = 0; I < Name.size(); ++I)
      Next[Name.take_front(I)].insert(Name[I]);
    Next[Name];
  }
  Patterns Found;
  for (const auto &[Start, Letters] : Next) {
    std::string Taken(Letters.begin(), Letters.end());
    Found.push_back(Regex::escape(Start) +
                    (Taken.empty() ? "." : "[^" + Taken + "]") + ".*");
    if (!Start.empty() && !Names.contains(Start.str()))
      Found.push_back(Regex::escape(Start));
  }
  return Found;
}

/// CTest runs no test at all, and succeeds, if its expression compiles to too
/// much. So this keeps as much of the end of each pattern as fits, which
/// matches more tests and never fewer. Returns nothing if all of it fits.
static std::optional<StringTable> shortenForCTest(const StringTable &Given) {
  auto Fits = [](const StringTable &List) {
    constexpr size_t MaxBytes = 32000, PerPattern = 7, PerSpecial = 8;
    size_t Bytes = 0;
    for (StringRef Text : List.strings())
      Bytes +=
          Text.size() + PerPattern +
          PerSpecial * (Text.count('\\') + Text.count('.') + Text.count('['));
    return Bytes <= MaxBytes;
  };
  if (Fits(Given))
    return std::nullopt;
  auto FirstAtom = [](StringRef Text) {
    size_t Size = Text[0] == '\\' ? 2 : Text[0] == '[' ? Text.find(']') + 1 : 1;
    return Size + Text.substr(Size).starts_with("*");
  };
  constexpr size_t Longest = 64;
  for (size_t Kept = Longest;; --Kept) {
    StringTable Ends;
    for (StringRef Text : Given.strings()) {
      while (Text.size() > Kept)
        Text = Text.substr(FirstAtom(Text));
      Ends.intern(Text);
    }
    if (Fits(Ends))
      return Ends;
  }
}

static Patterns pytestPatterns(StringRef Name, bool /*Blurred*/) {
  // A leading "-" would make it an option, and "@" a file of options.
  return {(Name.starts_with("-") || Name.starts_with("@") ? "./" : "") +
          Name.str()};
}

/// Surefire takes a nested class only if a pattern names it.
static Patterns mavenClassPatterns(StringRef Class) {
  std::string Name = replaced(Class, ",!+%# ", '?');
  return {Name, Name + "$*"};
}

static Patterns mavenPatterns(StringRef Name, bool Blurred) {
  std::string Exact = replaced(Name, ",!+% ", '?');
  if (auto [Class, Method] = StringRef(Exact).split('#'); !Method.empty())
    return {Exact, (Class + "$*#" + Method).str()};
  // The name may be a class's, a method's, or both with the "#" lost.
  Patterns Found =
      mavenClassPatterns(Blurred ? replaced(Exact, "_", '?') : Exact);
  if (!Name.contains('.'))
    Found.push_back("*#" + Exact);
  for (size_t I = 1; I + 1 < Exact.size(); ++I) {
    if (I != Exact.rfind('.') && !(Blurred && Exact[I] == '_'))
      continue;
    StringRef Class = StringRef(Exact).take_front(I);
    std::string Method = "#" + Exact.substr(I + 1);
    std::string Whole = Blurred ? replaced(Class, "_", '?') : Class.str();
    Found.push_back(Whole + Method);
    Found.push_back((Whole + "$*").append(Method));
    // The dot before the last part may have been the "$" of a nested class.
    size_t Cut = Class.find_last_of(Blurred ? "_." : ".");
    if (Cut == StringRef::npos)
      continue;
    Found.push_back(("*$" + Class.substr(Cut + 1) + Method).str());
    if (Blurred)
      Found.push_back(Class.substr(Cut + 1).str() + Method);
  }
  return Found;
}

/// First the methods go, and then every test runs.
static std::optional<StringTable> shortenForMaven(const StringTable &List) {
  if (fitsInArgument(List))
    return std::nullopt;
  StringTable Classes;
  for (StringRef Pattern : List.strings())
    Classes.intern(Pattern.split('#').first);
  return fitsInArgument(Classes) ? Classes : StringTable{"*"};
}

/// Surefire 2 takes no methods in that file, so these are whole classes.
static Patterns asIncludes(const Patterns &Filter) {
  Patterns Found;
  for (StringRef Pattern : Filter)
    Found.push_back(
        "**/" +
        replaced(replaced(Pattern.split('#').first, ".", '/'), "\r\n", '?') +
        ".class");
  return Found;
}

static Patterns includesOfTest(StringRef Name, bool Blurred) {
  return asIncludes(mavenPatterns(Name, Blurred));
}

static Patterns includesOfClass(StringRef Class) {
  return asIncludes(mavenClassPatterns(Class));
}

static constexpr Runner Runners[] = {
    {"gtest-filter", "the selected tests, for --gtest_filter", Framework::GTest,
     "", ":", "", "-*", "*", gtestPatterns, gtestClassPatterns, gtestOthers,
     shortenForGTest},
    {"ctest-regex", "the selected tests, for ctest -R", Framework::GTest, "^(",
     "|", ")$", "^$", ".*", ctestPatterns, ctestClassPatterns, ctestOthers,
     shortenForCTest},
    {"pytest-ids", "the selected tests, as pytest's arguments",
     Framework::Pytest, "", "\n", "", "--collect-only", ".", pytestPatterns,
     nullptr, nullptr, nullptr},
    {"maven-filter", "the selected tests, for mvn -Dtest", Framework::JUnit, "",
     ",", "", "NoTestIsSelected", "*", mavenPatterns, mavenClassPatterns,
     nullptr, shortenForMaven},
    {"surefire-includes", "the selected tests, as Surefire's includes file",
     Framework::JUnit, "", "\n", "", "**/NoTestIsSelected.class", "**/*.class",
     includesOfTest, includesOfClass, nullptr, nullptr}};

namespace {
class RunnerList final : public Emitter {
public:
  RunnerList(const Runner &For, raw_ostream &OS) : For(For), OS(OS) {}

  void beginEntry(StringRef Name, bool /*SeveralUnits*/) override {
    Pass = Name;
    HasSelection |= Pass == "select";
    HasFirewall |= Pass == "firewall" && For.ForClass;
  }

  void row(const TableInfo &Table, ArrayRef<Cell> Cells) override {
    auto Text = [&](StringRef Name) { return textOf(Cells, Name).str(); };
    if (Table.Name != "tests")
      return;
    bool Runs = Text("status") == "retest" || Text("status") == "new";
    if (Pass == "firewall" && For.ForClass) {
      HasTestClasses = true;
      HasGuessedClasses |= Text("foundBy") == "name";
      if (Runs)
        add(For.ForClass(Text("test")));
    } else if (Pass == "select" && Runs) {
      HasUnnamed |= findCell(Cells, "_guessed") != nullptr;
      Tests.push_back({Text("id"), Text("unit") + Text("_unit"),
                       findCell(Cells, "_blurred") != nullptr});
    } else if (Pass == "select" && Text("status") == "unaffected") {
      Unaffected.insert(Text("id"));
    }
  }

  void finish(PassContext &Ctx) override {
    if (!check(Ctx.diags()))
      return;
    if (HasUnnamed) {
      bool CanExclude = For.ForOthers && !HasFirewall;
      List = {};
      add(CanExclude ? For.ForOthers(Unaffected) : Patterns{For.All.str()});
    } else {
      addTests(mappingOf(Ctx.module()));
    }
    StringRef Open = For.Open;
    if (auto Shorter = For.Shorten ? For.Shorten(List) : std::nullopt) {
      Diagnostic &D = Ctx.diags().warning(
          {}, "the runner takes no list this long, so only parts of the names "
              "are matched, and more tests may run");
      if (For.Runs == Framework::JUnit)
        D.note({}, "-emit=surefire-includes writes a file of any length");
      List = std::move(*Shorter);
      Open.consume_front("^");
    }
    if (List.size() == 0)
      OS << For.None << '\n';
    else
      OS << Open << llvm::join(List.strings(), For.Separator) << For.Close
         << '\n';
  }

private:
  struct Selected {
    /// Suite is empty unless the test is an architectural one.
    std::string Id, Suite;
    bool IsBlurred;
  };

  void add(const Patterns &More) {
    for (const std::string &Pattern : More)
      List.intern(Pattern);
  }

  void addTests(const Mapping &Map) {
    for (const Selected &Test : Tests) {
      if (Test.Suite.empty()) {
        add(For.ForTest(Test.Id, Test.IsBlurred));
        continue;
      }
      for (const std::string &Name :
           Map.testsFor(For.Runs, Test.Suite, Test.Id))
        add(For.ForTest(Name, false));
    }
  }

  bool check(Diagnostics &Diags) const {
    if (!HasSelection && !HasFirewall) {
      Diags.error({}, "-emit={} needs the results of {} in -passes", For.Format,
                  For.ForClass ? "'select' or 'firewall'" : "'select'");
      return false;
    }
    if (HasFirewall && !HasTestClasses) {
      Diags
          .error({},
                 "no test class was read, so -emit={} cannot say which "
                 "tests to run",
                 For.Format)
          .note({}, "give the tests' classes or sources too, in both versions; "
                    "in an .ord file, mark a test class with test=NAME");
      return false;
    }
    if (HasGuessedClasses)
      Diags
          .warning({},
                   "no class is marked as a test, so the list has only those "
                   "that are named like one")
          .note({}, "extract the graph again, or mark each with test=NAME");
    return true;
  }

  const Runner &For;
  raw_ostream &OS;
  StringRef Pass;
  bool HasSelection = false, HasFirewall = false;
  bool HasTestClasses = false, HasGuessedClasses = false;
  /// Whether there are tests to run whose names are not known.
  bool HasUnnamed = false;
  std::vector<Selected> Tests;
  std::set<std::string> Unaffected;
  StringTable List;
};
} // namespace

void registerRunnerLists(Registry &R) {
  for (const Runner &For : Runners)
    R.addEmitter(
        {For.Format, {}, For.Summary, [&For](raw_ostream &OS, Session &) {
           return std::make_unique<RunnerList>(For, OS);
         }});
}
