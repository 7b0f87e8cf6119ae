// What ties a model to code; docs/formats/mapping.md describes the file.

#ifndef WRIGHT_IR_MAPPING_H
#define WRIGHT_IR_MAPPING_H

#include "wright/IR/Datum.h"
#include "wright/IR/Module.h"

#include <array>

namespace wright {

enum class Framework : uint8_t { GTest, JUnit, Pytest };
/// As the mapping and -emit spell them, in the order of the enumerators.
inline constexpr std::array<StringRef, 3> FrameworkNames = {"gtest", "junit",
                                                            "pytest"};

/// Stands for all of GoogleTest's parameterised and typed tests.
inline constexpr StringLiteral ParameterisedTests = "*/*";

template <typename T> struct PerFramework {
  std::array<T, FrameworkNames.size()> Values;

  T &operator[](Framework F) { return Values[static_cast<size_t>(F)]; }
  const T &operator[](Framework F) const {
    return Values[static_cast<size_t>(F)];
  }
  bool operator==(const PerFramework &) const = default;
};

/// What an event, a guard or an action stands for.
struct Meaning {
  enum Form : uint8_t { Unmapped, Run, Expect, Ignore };

  Form Kind = Unmapped;
  /// For Run: sends the event, meets the guard or checks the action.
  PerFramework<std::string> Code = {};
  /// Steers the system towards the event, before a test starts.
  PerFramework<std::string> Arrange = {};
  /// What logs and observations call the event, besides its own name.
  std::vector<std::string> Aliases = {};

  bool operator==(const Meaning &) const = default;
};

/// Meanings by name or glob.
class MeaningTable {
public:
  struct Entry {
    std::string Pattern;
    Loc Where;
    Meaning Is;
  };

  void add(Entry New);
  ArrayRef<Entry> entries() const { return Entries; }
  /// The entry spelled as \p Name, else the first glob that matches it, else
  /// Unmapped. No glob matches TICK.
  const Meaning &operator[](StringRef Name) const;
  /// Whether any entry that matches \p Name says to ignore it.
  bool anyIgnores(StringRef Name) const;

private:
  std::vector<Entry> Entries;
  llvm::StringMap<size_t> ByPattern;
  std::vector<size_t> Globs;
};

/// The code around the generated tests of one framework.
struct Harness {
  /// The test suite or class, the Java package and the Python file.
  std::string Name, Package, File;
  std::string Preamble, Members, Setup, Teardown;
  /// Expressions for the next observation, and for a machine's state.
  std::string Observe, State;
  /// Advances the system's clock.
  std::string Wait;

  bool operator==(const Harness &) const = default;
};

/// What ties a machine's variable, input or event data to the system.
struct VariableMeaning {
  std::string Name;
  Loc Where = {};
  /// An expression for it, and code that gives it `value`.
  PerFramework<std::string> Get = {}, Set = {};
  /// The values that a test may give it, if those are limited.
  std::optional<std::pair<int64_t, int64_t>> Range = {};
  std::vector<Datum> Values = {};

  static bool has(const PerFramework<std::string> &Code) {
    return Code != PerFramework<std::string>();
  }
  bool operator==(const VariableMeaning &Other) const {
    return std::tie(Name, Get, Set, Range, Values) ==
           std::tie(Other.Name, Other.Get, Other.Set, Other.Range,
                    Other.Values);
  }
};

class Mapping : public Unit {
public:
  static constexpr StringLiteral Kind = "mapping";
  static constexpr int FormatVersion = 1;

  Mapping(std::string Name, Loc Where) : Unit(Kind, std::move(Name), Where) {}

  MeaningTable Events, Guards, Actions;
  PerFramework<Harness> Harnesses;
  std::vector<VariableMeaning> Variables;
  /// What the system does with an event that its state does not handle.
  enum class Refusal : uint8_t {
    Ignore,
    Reject,
    Undefined
  } Unhandled = Refusal::Ignore;

  /// Null if there is no entry.
  const VariableMeaning *variable(StringRef Name) const {
    auto Found =
        llvm::find_if(Variables, [&](auto &V) { return V.Name == Name; });
    return Found == Variables.end() ? nullptr : &*Found;
  }

  /// Existing tests that stand for an architectural one.
  struct StandIn {
    std::string TestId;
    Loc Where;
    PerFramework<std::vector<std::string>> Names = {};
  };
  std::vector<StandIn> StandIns;

  /// What the spans of a service or an operation stand for.
  struct SpanTie {
    /// "service" or "service/operation"; either may be a glob.
    std::string Pattern;
    Loc Where;
    /// "ignore", an instance, or "instance.Port".
    std::string Target = {};
    /// The port's events for the request and its outcomes, where they are
    /// given.
    std::string Call = {}, Ok = {}, Err = {};
  };
  std::vector<SpanTie> SpanTies;

  /// The GoogleTest suite or Java class that holds the tests of \p SuiteName.
  std::string className(Framework F, StringRef SuiteName) const;
  /// The function or method of a generated test. Distinct ids get distinct
  /// ones.
  static std::string functionName(Framework F, StringRef TestId);
  /// A generated test as its runner names it: "OrdersTest.t_1",
  /// "pkg.OrdersTest#t_1" or "test_orders.py::test_t_1".
  std::string generatedTest(Framework F, StringRef SuiteName,
                            StringRef TestId) const;
  /// The tests that stand for \p TestId. If there are any, none is generated.
  ArrayRef<std::string> existingTests(Framework F, StringRef TestId) const;
  /// What to run for \p TestId: its existing tests, or else the generated one.
  std::vector<std::string> testsFor(Framework F, StringRef SuiteName,
                                    StringRef TestId) const;

  void print(raw_ostream &OS) const override;
  Record summarize() const override;
  /// Each entry, with an edge to its code in each framework.
  void draw(Picture &Out) const override;
};

/// A step's note joins the guards, and the actions, of several transitions.
/// These give the single ones, which are what a mapping names.
SmallVector<StringRef, 2> splitGuards(StringRef Note);
SmallVector<StringRef, 2> splitActions(StringRef Note);

/// The mapping of \p M, or an empty one.
const Mapping &mappingOf(const Module &M);

/// Warns of each entry that matches none of \p Events, unless it only ignores.
void warnOfStrayEvents(const Mapping &Map, ArrayRef<StringRef> Events,
                       Diagnostics &Diags);

/// Whether a step with this event runs other code under \p New than \p Old.
/// Guards and actions compare likewise, and a change of Harnesses affects every
/// generated test.
inline bool mapsDifferently(const Mapping &Old, const Mapping &New,
                            StringRef Event) {
  return Old.Events[Event] != New.Events[Event];
}

} // namespace wright

#endif
