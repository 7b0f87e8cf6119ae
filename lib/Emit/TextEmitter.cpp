// -emit=text: results for people, or the IR if no pass reported anything.

#include "Emit/Values.h"
#include "wright/Pass/Registry.h"

using namespace wright;

namespace {
class TextEmitter final : public Emitter {
public:
  TextEmitter(raw_ostream &OS, Session &S) : OS(OS), Sources(S.Sources) {}

  void beginEntry(StringRef Name, bool /*SeveralUnits*/) override {
    Pass = Name;
  }

  void beginUnit(const Unit *About) override {
    if (std::exchange(Reported, true))
      OS << '\n';
    OS << "== " << Pass;
    if (About)
      OS << ": " << quoteIfNeeded(About->name());
    OS << " ==\n";
    Group.reset();
  }

  void sentence(StringRef Text) override { OS << Text << '\n'; }

  void field(const Cell &Field, bool DataOnly) override {
    if (DataOnly)
      return;
    Line.clear();
    appendText(Line, Field.Content, Sources);
    OS << Field.Name << (Line.empty() ? ":" : ": ") << Line << '\n';
  }

  void table(const TableInfo & /*Table*/) override { Group.reset(); }

  void row(const TableInfo &Table, ArrayRef<Cell> Cells) override {
    if (Table.DataOnly)
      return;
    Line.clear();
    if (const Cell *Heading = findCell(Cells, Table.GroupBy)) {
      appendText(Line, Heading->Content, Sources);
      if (Group != Line) {
        OS << Line << '\n';
        Group = Line;
      }
      Line.assign(2, ' ');
    }
    appendLaidOut(Line, Table.Layout, Cells, Sources);
    Line += '\n';
    OS << Line;
  }

  void endEntry() override { OS.flush(); }

  bool keepsData() const override { return false; }

  void finish(PassContext &Ctx) override {
    if (!Reported)
      for (const Unit *U : Ctx.candidates())
        U->print(OS);
  }

private:
  raw_ostream &OS;
  const SourceManager &Sources;
  StringRef Pass;
  std::string Line;
  std::optional<std::string> Group;
  bool Reported = false;
};
} // namespace

void registerTextEmitter(Registry &R) {
  R.addEmitter({"text",
                {".txt"},
                "the results, or the IR if there are none (the default)",
                [](raw_ostream &OS, Session &S) {
                  return std::make_unique<TextEmitter>(OS, S);
                }});
}
