// -emit=html: one page for any pipeline. The outcome and the overview are HTML.
// The rows are data, of which the script shows only what is asked for, so a
// large run opens as quickly as a small one.

#include "../Pictures/Labels.h"
#include "Overview.h"
#include "PageData.h"

#include "wright/IR/Architecture.h"
#include "wright/IR/Lts.h"
#include "wright/IR/Statechart.h"
#include "wright/Version.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

using namespace wright;
using namespace wright::pictures;
using namespace wright::report;

// CMake makes these from the files of this folder. Each script uses those
// above it.
static constexpr StringLiteral Style =
#include "report.css.inc"
    ;
static constexpr StringLiteral Script =
#include "results.js.inc"

#include "pictures.js.inc"

#include "detail.js.inc"

#include "list.js.inc"
    ;

namespace {
class HtmlEmitter final : public Recorder {
public:
  HtmlEmitter(raw_ostream &OS, Session &S) : Recorder(S, true), OS(OS) {}

  void finish(PassContext &Ctx) override;
  void conclude(const Ending &End) override;

private:
  static constexpr size_t MaxPictures = 60;

  void addMessages(ArrayRef<Diagnostic> Messages);
  void writeHead(const Ending &End);
  Drawing summarise(uint32_t Figure) const;
  void writePictures();

  raw_ostream &OS;
  /// The heading and text of each unit, if no pass reported anything.
  std::vector<std::pair<std::string, std::string>> Printed;
  size_t UnitsNotDrawn = 0;
};
} // namespace

/// Calls \p Visit for each field and row of \p Sections.
static void forEachRow(ArrayRef<Section> Sections,
                       function_ref<void(const KeptRow &)> Visit) {
  for (const Section &In : Sections) {
    llvm::for_each(In.Fields, Visit);
    for (const KeptTable &T : In.Tables)
      llvm::for_each(T.Rows, Visit);
  }
}

/// What to call a kind of unit.
static StringRef describeKind(StringRef Kind) {
  return llvm::StringSwitch<StringRef>(Kind)
      .Case("bg", "Behavior Graph")
      .Case("icg", "interface connectivity graph")
      .Case("lts", "behaviour")
      .Case("fsm", "flat machine")
      .Case("ord", "classes")
      .Case("cfg", "control flow")
      .Case("wright-text", "architecture")
      .Default(Kind);
}

void HtmlEmitter::finish(PassContext &Ctx) {
  // A suite that a pass has listed is not listed again.
  bool HasRuns = false, HasResults = !Sections.empty();
  forEachRow(Sections, [&](const KeptRow &R) { HasRuns |= R.Run.has_value(); });
  for (const Unit *U : Ctx.candidates()) {
    if (Figures.size() + Scenarios.size() >= MaxPictures) {
      ++UnitsNotDrawn;
      continue;
    }
    // A model that is stepped on demand reads best as it was written.
    if (const auto *L = U->as<Lts>(); L && !L->Graph) {
      if (L->Machine && L->Machine->Chart)
        addUnit(*L->Machine->Chart, false);
      else if (L->System)
        addUnit(*L->System, false);
    }
    addUnit(*U, !HasRuns);
    if (HasResults)
      continue;
    constexpr size_t MaxCharacters = 100'000;
    std::string Text;
    llvm::raw_string_ostream Stream(Text);
    U->print(Stream);
    Printed.emplace_back(
        fmt::format("{} ({})", U->name(), describeKind(U->kind())),
        clip(Text, MaxCharacters));
  }
  bool IsShown = Run.Pictures.Show.empty();
  forEachRow(Sections, [&](const KeptRow &R) { IsShown |= R.MatchesShow; });
  if (!IsShown)
    reportNothingShown();
}

void HtmlEmitter::addMessages(ArrayRef<Diagnostic> Messages) {
  if (Messages.empty())
    return;
  beginEntry("messages", false);
  beginUnit(nullptr);
  for (const Diagnostic &D : Messages) {
    Value::List Notes;
    for (const Diagnostic &Note : D.Notes)
      Notes.emplace_back(Record{{"note", Note.Message}, {"at", Note.Where}});
    row({"messages"}, {{"status", severityName(D.Level)},
                       {"message", D.Message},
                       {"at", D.Where},
                       {"notes", std::move(Notes)}});
  }
}

void HtmlEmitter::writeHead(const Ending &End) {
  std::vector<StringRef> Names;
  for (const std::string &Path : Run.Inputs)
    Names.push_back(llvm::sys::path::filename(StringRef(Path).rtrim('/')));
  std::string Title = html(clip(llvm::join(Names, ", "), 80));
  StringRef Outcome = End.Trouble;
  if (Outcome.empty())
    Outcome =
        llvm::any_of(Sections,
                     [](const Section &In) { return In.Outcome.has_value(); })
            ? "pass"
            : "done";

  // The policy lets nothing load, and no script run but ours.
  std::string Hash = llvm::encodeBase64(
      llvm::SHA256::hash(llvm::arrayRefFromStringRef(Script)));
  OS << fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="wrightc {0}">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{1}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{2}: {3} – wrightc report</title>
<style>{4}</style>
</head>
<body>
<main>
<header><h1>{3} {5}</h1><code>{6}</code>
)",
      WRIGHT_VERSION, Hash, Outcome, Title, StringRef(Style), badge(Outcome),
      html(Run.Command));
  if (End.Stopped || End.Trouble == "unknown") {
    OS << "<p id=\"stopped\" class=\"u" << int(urgencyOf(Outcome)) << "\">"
       << (End.Stopped ? "The run stopped before its end."
                       : "Part of the answer is not known.");
    auto Cause = llvm::max_element(
        End.Messages, [](auto &A, auto &B) { return A.Level < B.Level; });
    if (Cause != End.Messages.end() && Cause->Level >= Severity::Limit)
      OS << " <span>" << html(clip(Cause->Message, 400)) << "</span>";
    OS << "</p>\n";
  }
  OS << "</header>\n";
}

/// If the figure is too large, this keeps what the first rows point at.
Drawing HtmlEmitter::summarise(uint32_t Figure) const {
  std::vector<const Section *> All;
  for (const Section &In : Sections)
    All.push_back(&In);
  std::vector<Mark> Marks = marksOn(Figure, All);
  for (bool IsShown : {true, false})
    forEachRow(Sections, [&](const KeptRow &Row) {
      for (const Spot &At : Row.Spots)
        if (At.Figure == Figure && !Row.isAlwaysDrawn() &&
            Row.MatchesShow == IsShown)
          Marks.push_back({At.Nodes, At.Edges});
    });
  return arrange(Figures[Figure], Marks, Run.Pictures);
}

void HtmlEmitter::writePictures() {
  std::vector<std::pair<uint32_t, std::vector<std::string>>> Captions;
  std::string Dot;
  llvm::raw_string_ostream DotStream(Dot);
  for (uint32_t I = 0; I < Figures.size(); ++I) {
    if (Figures[I].Graph.Nodes.empty())
      continue;
    if (Captions.size() == MaxPictures) {
      ++UnitsNotDrawn;
      continue;
    }
    Drawing D = summarise(I);
    Captions.emplace_back(I, std::exchange(D.Captions, {}));
    writeDot(D, DotStream, fmt::format("f{}", I));
  }
  std::vector<Svg> Images =
      layOut(Dot, Captions.size(), S.Diags, Severity::Warning);

  if (Images.size() < Captions.size())
    OS << "<p class=\"note\">Graphs are left out, because Graphviz could not "
          "lay them out. Each row still shows its neighbours.</p>\n";
  if (UnitsNotDrawn)
    OS << "<p class=\"note\">Summarised: " << counted(UnitsNotDrawn, "picture")
       << " left out. -unit=NAME chooses units.</p>\n";
  OS << "<template id=\"figures\">\n";
  for (auto [I, Entry] : llvm::enumerate(Captions)) {
    const Figure &Whole = Figures[Entry.first];
    OS << "<figure data-graph=\"" << Entry.first << "\"><figcaption>"
       << html(fmt::format("{} ({})", Whole.Name, describeKind(Whole.Kind)))
       << "</figcaption><p>" << html(llvm::join(Entry.second, " · ")) << "</p>"
       << (I < Images.size() ? Images[I].Text : "") << "</figure>\n";
  }
  for (const Sequence &Story : Scenarios)
    OS << "<figure><figcaption>" << html(Story.Name)
       << " (scenario)</figcaption><p></p>" << writeSvg(Story).Text
       << "</figure>\n";
  OS << "</template>\n";
}

void HtmlEmitter::conclude(const Ending &End) {
  addMessages(End.Messages);
  writeHead(End);
  writeOverview(Sections, OS);
  OS << "<noscript><p class=\"note\">No script may run here, so this page "
        "lists only what needs action. Save it and open the file to see the "
        "rest.</p></noscript>\n<nav></nav>\n";
  for (size_t I : byUrgency(Sections))
    writeSection(Sections[I], I, Run.Summaries.lookup(Sections[I].Pass),
                 S.Sources, OS);
  for (const auto &[Heading, Text] : Printed)
    OS << "<section><h2>" << html(Heading) << "</h2><pre class=\"code\">"
       << html(Text) << "</pre></section>\n";
  writePictures();
  OS << "</main>\n<script type=\"application/json\" id=\"data\">"
     << PageData(S.Sources).write(Sections, Figures) << "</script>\n<script>"
     << Script << "</script>\n</body>\n</html>\n";
}

void registerHtmlEmitter(Registry &R) {
  R.addEmitter({"html",
                {".html", ".htm"},
                "a report with tables and pictures, in one file",
                [](raw_ostream &OS, Session &S) {
                  return std::make_unique<HtmlEmitter>(OS, S);
                }});
}
