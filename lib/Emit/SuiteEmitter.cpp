// -emit=suite: versioned JSON with one test on each line, to keep diffs small.

#include "Emit/Values.h"
#include "wright/IR/Suite.h"
#include "wright/Pass/Registry.h"

using namespace wright;

static void writeSuite(Unit &U, raw_ostream &OS, PassContext &Ctx) {
  const auto &Saved = static_cast<const Suite &>(U);
  const SourceManager &Sources = Ctx.session().Sources;
  std::string Text = "{";
  appendJsonMembers(Text,
                    {{"version", Suite::FormatVersion},
                     {"name", Saved.name()},
                     {"derivedBy", Saved.DerivedBy},
                     {"criteria", Saved.Criteria}},
                    Sources);
  constexpr StringLiteral Mark = R"(, "fromIncompleteModel": true)";
  if (!Saved.omissions().empty() && !StringRef(Saved.Extra).contains(Mark))
    Text += Mark;
  OS << Text << Saved.Extra << ",\n \"tests\": [";
  for (const TestCase &Test : Saved.tests()) {
    Text = &Test == Saved.tests().begin() ? "\n  " : ",\n  ";
    std::vector<StringRef> Names = Saved.eventsOf(Test);
    Record Cells = Suite::describe(Test, Names);
    Saved.appendScript(Test, Cells);
    appendJson(Text, std::move(Cells), Sources);
    OS << Text.insert(Text.size() - 1, Test.Extra);
  }
  OS << "\n ]}\n";
}

void registerSuiteEmitter(Registry &R) {
  R.addUnitEmitter("suite", {".suite", ".suite.json"},
                   "the test suite, for -suite", {Suite::Kind}, writeSuite);
}
