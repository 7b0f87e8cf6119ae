// Architectural test cases: sequences of a model's events.

#ifndef WRIGHT_IR_SUITE_H
#define WRIGHT_IR_SUITE_H

#include "wright/IR/Automaton.h"
#include "wright/IR/Datum.h"
#include "wright/IR/Module.h"

namespace wright {

/// What the model says of a step, and of the automatic ones that follow it.
struct StepNote {
  /// The position in TestCase::Events.
  uint32_t Step;
  /// What must hold for the test to take this way, and what is then done.
  std::string Guard, Action;

  bool operator==(const StepNote &) const = default;
};

/// What a test of a machine does, and what it then finds. The first step of a
/// script is the start-up.
struct ScriptStep {
  /// A label of Suite::Events, or Tau for the start-up and for a wait.
  LabelId Event = Tau;
  /// Whether the machine ignores the event, having no transition for it here.
  bool IsIgnored = false;
  /// In milliseconds.
  int64_t Wait = 0;
  /// Objects: the event's data, and the inputs. An opaque condition goes by its
  /// text, and the start-up also gives each variable that has no first value.
  Datum Data = {}, Given = {};
  /// Once the machine is at rest: a list of its atomic states, an object with
  /// the variables whose values are known, and a list of the step's outputs.
  Datum States = {}, Variables = {}, Outputs = {};
  /// A list of the opaque code that must not fail, for the step to find that.
  Datum Assumes = {};
  /// Its first transition, if the script was derived in this run.
  Loc Where = {};

  bool doesSameAs(const ScriptStep &Other) const {
    return std::tie(Event, Wait, Data, Given) ==
           std::tie(Other.Event, Other.Wait, Other.Data, Other.Given);
  }
  bool findsSameAs(const ScriptStep &Other) const {
    return std::tie(States, Variables, Outputs) ==
           std::tie(Other.States, Other.Variables, Other.Outputs);
  }
};

struct TestCase {
  /// "t_" and 12 hexadecimal digits that come from the events' text. A suffix
  /// tells apart tests with the same events.
  std::string Id;
  /// Labels of Suite::Events. Never Tau.
  std::vector<LabelId> Events;
  /// In order of step; most tests have none.
  std::vector<StepNote> Notes = {};
  /// The members that a user added in the file, as JSON, each after a comma.
  std::string Extra = {};
  /// What it is for, in words. It plays no part in the id.
  std::string Name = {};
  /// Only a machine's test has one. Its events are Events.
  std::vector<ScriptStep> Script = {};
};

/// A suite is a lineage of its own, named after the model that it tests.
class Suite : public Unit {
public:
  static constexpr StringLiteral Kind = "suite";
  static constexpr int FormatVersion = 2;

  Suite(std::string Name, Loc Where) : Unit(Kind, std::move(Name), Where) {}

  LabelTable Events;
  /// How it was derived, so that new tests can be derived alike: "atc" or
  /// "cover", and that pass's criteria.
  std::string DerivedBy;
  std::vector<std::string> Criteria;
  /// Whether it was read from a file, or is such a suite brought up to date.
  bool IsSaved = false;
  /// As TestCase::Extra.
  std::string Extra;

  ArrayRef<TestCase> tests() const { return Tests; }
  /// Returns the test's position. A test with no id gets one; if the suite has
  /// the same test already, that one's position is returned instead.
  size_t add(TestCase Test);
  /// Null if there is none.
  const TestCase *find(StringRef Id) const;

  std::vector<StringRef> eventsOf(const TestCase &Test) const;
  /// The cells `id`, `events` and, if it has any, `notes`. \p Names must be
  /// eventsOf(Test), and is borrowed.
  static Record describe(const TestCase &Test, ArrayRef<StringRef> Names);
  /// The cell `script`, if the test has one.
  void appendScript(const TestCase &Test, Record &Cells) const;

  /// Writes the table `tests`, and the number of steps.
  void report(Report &Results) const;

  void print(raw_ostream &OS) const override;
  std::string verify() const override;
  Record summarize() const override;
  void draw(Picture &Out) const override;

private:
  std::vector<TestCase> Tests;
  llvm::StringMap<size_t> ById;
};

/// Adds \p New to \p M in place of any suite of the same name.
Suite &replaceSuite(Module &M, std::unique_ptr<Suite> New);

} // namespace wright

#endif
