// Writes the steps of one test after another, and keeps the code that they run.

#ifndef WRIGHT_LIB_EMIT_TESTCODE_STEPWRITER_H
#define WRIGHT_LIB_EMIT_TESTCODE_STEPWRITER_H

#include "Plan.h"

#include "llvm/ADT/StringSet.h"

#include <map>

namespace wright {

class StepWriter {
public:
  StepWriter(const Mapping &Map, Framework F, Alphabet &Names, TestPlan &Out)
      : Map(Map), F(F), Names(Names), Out(Out) {}

  /// The steps since the last call; a failure alone if there was a Problem.
  Lines take();
  /// Notes why the test cannot run. \p Entry is where the mapping could cure
  /// it.
  void object(size_t Step, StringRef Why, Loc Entry = {});

  void add(StringRef Key, ArrayRef<std::string> Fields = {}) {
    Steps.push_back(makeLine(Key, Fields));
  }
  /// Adds the step "VERB NAME", which always runs the same code.
  void addCode(StringRef Verb, StringRef Name, const Snippet &Code,
               ArrayRef<std::string> Fields = {});
  void addArrangements(ArrayRef<StringRef> Events);
  void addNote(size_t Step, bool IsGuard, StringRef Text);
  /// What \p Event is if a test sends or expects it, and else null.
  const Meaning *meaningOf(size_t Step, StringRef Event);
  StringRef frameworkName() const {
    return FrameworkNames[static_cast<size_t>(F)];
  }

  const Mapping &Map;
  const Framework F;
  /// The first objection to the test in hand.
  std::string Problem;
  Loc ProblemAt;

private:
  bool isMapped(const Meaning &Is, size_t Step, StringRef What, StringRef Name);
  /// The line that gives \p Is, if any does.
  Loc placeOf(const Meaning &Is) const;

  Alphabet &Names;
  TestPlan &Out;
  Lines Steps;
  std::map<Snippet, size_t> Numbers;
  llvm::StringSet<> Coded;
};

/// The notes of the event \p Step.
ArrayRef<StepNote> notesOf(const TestCase &Test, uint32_t Step);

} // namespace wright

#endif
