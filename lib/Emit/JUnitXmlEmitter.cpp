// -emit=junit-xml: verdicts, as CI servers show them. Each row with a cell
// "verdict" is a test case, and so is a pass that gives a verdict without one.

#include "Emit/Values.h"
#include "Emit/XmlText.h"
#include "wright/Pass/Registry.h"

using namespace wright;

namespace {
class JUnitXmlEmitter final : public Emitter {
public:
  JUnitXmlEmitter(raw_ostream &OS, Session &S) : OS(OS), Sources(S.Sources) {}

  void beginEntry(StringRef Name, bool /*SeveralUnits*/) override {
    Pass = Name;
  }

  void beginUnit(const Unit *About) override {
    endSuite();
    SuiteName = About ? fmt::format("{}.{}", Pass, About->name()) : Pass.str();
  }

  void sentence(StringRef Text) override { Said.append(Text).push_back('\n'); }

  void row(const TableInfo &Table, ArrayRef<Cell> Cells) override {
    const Cell *Outcome = findCell(Cells, "verdict");
    if (!Outcome && Table.Name == "incomplete") {
      std::string Why;
      appendLaidOut(Why, Table.Layout, Cells, Sources);
      addSkipped("what was left out", Why);
    }
    if (!Outcome)
      return;
    std::string Name = spell(Cells, "name"), Details;
    if (Name.empty())
      Name = spell(Cells, "test");
    if (std::string Subject = spell(Cells, "subject"); !Subject.empty())
      Name += (Name.empty() ? "" : ": ") + Subject;
    std::optional<StringRef> Word = Outcome->Content.text();
    if (Word == "waived" || Word == "incomplete") {
      addSkipped(Name, Word == "waived" ? "waived: " + spell(Cells, "waiver")
                                        : "spans are missing");
      return;
    }
    Verdict V = Word == "pass"   ? Verdict::Pass
                : Word == "fail" ? Verdict::Fail
                                 : Verdict::Unknown;
    if (V != Verdict::Pass)
      appendLaidOut(Details, Table.Layout, Cells, Sources);
    addCase(Name, V, spell(Cells, "reason"), Details);
  }

  void verdict(Verdict Outcome) override {
    Overall = std::max(Overall.value_or(Verdict::Pass), Outcome);
  }

  void endEntry() override { endSuite(); }

  void finish(PassContext &Ctx) override {
    if (Suites.empty()) {
      Ctx.diags().error({}, "'-emit=junit-xml' writes verdicts, and no pass "
                            "gave one; check, project and conform do");
      return;
    }
    OS << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites "
       << Total.attributes() << ">\n"
       << Suites << "</testsuites>\n";
  }

private:
  struct Tally {
    size_t Tests = 0, Failures = 0, Errors = 0;

    std::string attributes() const {
      return fmt::format(R"(tests="{}" failures="{}" errors="{}")", Tests,
                         Failures, Errors);
    }
  };

  std::string spell(ArrayRef<Cell> Cells, StringRef Name) const {
    std::string Text;
    if (const Cell *Found = findCell(Cells, Name))
      appendText(Text, Found->Content, Sources);
    return Text;
  }

  void addSkipped(StringRef Name, StringRef Why) {
    ++Own.Tests;
    ++Total.Tests;
    Cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\">\n      "
                         "<skipped message=\"{}\"/>\n    </testcase>\n",
                         escapeXml(SuiteName), escapeXml(Name), escapeXml(Why));
  }

  /// An unknown verdict is an error, so that it never shows as green.
  void addCase(StringRef Name, Verdict V, StringRef Reason, StringRef Details) {
    for (Tally *T : {&Own, &Total}) {
      ++T->Tests;
      T->Failures += V == Verdict::Fail;
      T->Errors += V == Verdict::Unknown;
    }
    Shown = std::max(Shown, V);
    Cases += fmt::format(R"(    <testcase classname="{}" name="{}")",
                         escapeXml(SuiteName), escapeXml(Name));
    if (V == Verdict::Pass)
      Cases += "/>\n";
    else
      Cases += fmt::format(
          ">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n",
          V == Verdict::Fail ? "failure" : "error", escapeXml(Reason),
          escapeXml(Details));
  }

  void endSuite() {
    if (Overall && (!Own.Tests || *Overall > Shown))
      addCase(Pass, *Overall, verdictName(*Overall), Said);
    if (Own.Tests)
      Suites += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n",
                            escapeXml(SuiteName), Own.attributes(), Cases);
    Own = {};
    Overall.reset();
    Shown = Verdict::Pass;
    Cases.clear();
    Said.clear();
  }

  raw_ostream &OS;
  const SourceManager &Sources;
  StringRef Pass;
  std::string SuiteName, Said, Cases, Suites;
  Tally Own, Total;
  std::optional<Verdict> Overall;
  Verdict Shown = Verdict::Pass;
};
} // namespace

void registerJUnitXmlEmitter(Registry &R) {
  R.addEmitter({"junit-xml",
                {".xml"},
                "the verdicts, for a CI server",
                [](raw_ostream &OS, Session &S) {
                  return std::make_unique<JUnitXmlEmitter>(OS, S);
                }});
}
