// -emit=html: one page for any pipeline. It reads without its script, which
// only adds searching, sorting and choosing.

#include "../Pictures/Labels.h"
#include "../Pictures/Recorder.h"
#include "Markup.h"

#include "wright/Version.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

using namespace wright;
using namespace wright::pictures;
using namespace wright::report;

// CMake makes these from report.css and report.js.
static constexpr StringLiteral Style =
#include "report.css.inc"
    ;
static constexpr StringLiteral Script =
#include "report.js.inc"
    ;

namespace {
class HtmlEmitter final : public Recorder {
public:
  HtmlEmitter(raw_ostream &OS, Session &S)
      : Recorder(S, true), OS(OS), Lines(S.Sources) {}

  void finish(PassContext &Ctx) override;

private:
  static constexpr size_t MaxPictures = 60;

  void addUnits(PassContext &Ctx);
  void writeHead();
  void writeOverview();
  void writeTallies(const KeptTable &T);
  void writeMessages();
  void writeSection(const Section &In, size_t Number);
  void writeTable(const KeptTable &T);
  void openRow(const KeptRow &Row);
  void closeRow(const KeptRow &Row);
  void writeViewer();
  void writeFigure(uint32_t Number, const Drawing &D, const Svg &Image);

  raw_ostream &OS;
  Excerpts Lines;
  std::vector<const Unit *> Units;
  size_t UnitsNotDrawn = 0;
  /// How many more steps of sequence diagrams the page may hold.
  size_t StepsLeft = 20'000;
  bool ShowIsMatched = false, HasMarks = false;
};
} // namespace

static std::string titleOf(const Section &In) {
  return html(In.Unit.empty() ? In.Pass : In.Pass + ": " + In.Unit);
}

/// The first sentence, unless it is merely the first of a list of like ones.
static StringRef headlineOf(const Section &In) {
  auto FirstWord = [&](size_t I) {
    return StringRef(In.Sentences[I]).split(' ').first;
  };
  if (In.Sentences.empty() ||
      (In.Sentences.size() > 1 && FirstWord(0) == FirstWord(1)))
    return "";
  return In.Sentences.front();
}

/// Calls \p Visit for each field and row of \p In.
static void forEachRow(const Section &In,
                       function_ref<void(const KeptRow &)> Visit) {
  llvm::for_each(In.Fields, Visit);
  for (const KeptTable &T : In.Tables)
    llvm::for_each(T.Rows, Visit);
}

void HtmlEmitter::addUnits(PassContext &Ctx) {
  // A suite that a pass has listed is not listed again.
  bool HasRuns = false;
  for (const Section &In : Sections)
    forEachRow(In, [&](const KeptRow &R) { HasRuns |= R.Run.has_value(); });
  bool HasResults = !Sections.empty();
  for (const Unit *U : Ctx.candidates()) {
    if (Figures.size() + Scenarios.size() >= MaxPictures) {
      ++UnitsNotDrawn;
      continue;
    }
    addUnit(*U, !HasRuns);
    if (!HasResults)
      Units.push_back(U);
  }
}

void HtmlEmitter::writeHead() {
  std::vector<StringRef> Names;
  std::string Command = "wrightc";
  for (const std::string &Path : Run.Inputs) {
    Names.push_back(llvm::sys::path::filename(Path));
    Command += " " + Path;
  }
  for (const std::string &Path : Run.Baselines)
    Command += " -baseline=" + Path;
  if (!Run.Pipeline.empty())
    Command += fmt::format(" -passes='{}'", Run.Pipeline);
  std::string Title = html(clip(llvm::join(Names, ", "), 80));

  // The policy lets nothing load, and no script run but ours.
  std::string Hash = llvm::encodeBase64(
      llvm::SHA256::hash(llvm::arrayRefFromStringRef(Script)));
  OS << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta "
        "charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
        "'none'; style-src 'unsafe-inline'; script-src 'sha256-"
     << Hash
     << "'\">\n<meta name=\"viewport\" content=\"width=device-width, "
        "initial-scale=1\">\n<meta name=\"generator\" "
        "content=\"wrightc " WRIGHT_VERSION "\">\n<title>"
     << Title << " – wrightc report</title>\n<style>" << Style
     << "</style>\n</head>\n<body>\n<main>\n<header><h1>" << Title;
  std::optional<Verdict> Worst;
  for (const Section &In : Sections)
    Worst = std::max(Worst, In.Outcome);
  if (Worst)
    OS << ' ' << badge(verdictName(*Worst));
  OS << "</h1><code>" << html(clip(Command, 1000)) << "</code></header>\n";
}

void HtmlEmitter::writeTallies(const KeptTable &T) {
  for (const auto &[Criterion, Counts] : T.Tallies) {
    uint64_t Total = 0;
    for (const auto &[State, Count] : Counts)
      Total += Count;
    std::string Bar;
    std::vector<std::string> Words;
    for (StringRef Mood : {"good", "bad", "unsure", "plain"}) {
      for (const auto &[State, Count] : Counts) {
        if (moodOf(State) != Mood)
          continue;
        Bar +=
            fmt::format(R"(<b class="{}" style="flex:{}"></b>)", Mood, Count);
        Words.push_back(fmt::format("{} {}", Count, html(State)));
      }
    }
    OS << "<div class=\"tally\"><span>"
       << html(Criterion.empty() ? T.Name : Criterion)
       << "</span><span class=\"bar\">" << Bar << "</span><span>"
       << llvm::join(Words, ", ") << " of " << Total << "</span></div>\n";
  }
}

void HtmlEmitter::writeOverview() {
  if (Sections.empty())
    return;
  std::vector<const Section *> Sorted;
  for (const Section &In : Sections)
    Sorted.push_back(&In);
  llvm::stable_sort(Sorted, [](const Section *A, const Section *B) {
    return A->Outcome > B->Outcome;
  });
  OS << "<section id=\"overview\"><h2>Overview</h2><ul>\n";
  for (const Section *In : Sorted) {
    OS << "<li><a href=\"#r" << In - Sections.data() << "\">" << titleOf(*In)
       << "</a> ";
    if (In->Outcome)
      OS << badge(verdictName(*In->Outcome)) << ' ';
    OS << html(headlineOf(*In));
    for (const KeptTable &T : In->Tables)
      writeTallies(T);
    OS << "</li>\n";
  }
  OS << "</ul></section>\n";
}

void HtmlEmitter::writeMessages() {
  constexpr size_t MaxMessages = 200;
  if (!Run.Messages || Run.Messages->empty())
    return;
  KeptTable Messages{"messages"};
  Messages.Total = Run.Messages->size();
  // A limit says that an answer is cut short, so it must not be crowded out.
  for (bool Limits : {true, false})
    for (const Diagnostic &D : *Run.Messages)
      if ((D.Level == Severity::Limit) == Limits &&
          Messages.Rows.size() < MaxMessages)
        Messages.Rows.push_back({Messages.Rows.size() + 1,
                                 {{"status", severityName(D.Level)},
                                  {"message", D.Message},
                                  {"at", D.Where}}});
  OS << "<section id=\"messages\"><h2>Warnings and limits</h2>\n";
  writeTable(Messages);
  OS << "</section>\n";
}

void HtmlEmitter::openRow(const KeptRow &Row) {
  std::vector<Loc> Places;
  for (const Cell &C : Row.Cells)
    collectLocations(C.Content, Places);
  size_t Own = Places.size();
  if (Row.Run)
    for (const Sequence::Step &Step : Row.Run->Steps)
      if (Step.Where)
        Places.push_back(Step.Where);
  bool StepsAreLocated = Places.size() > Own;

  llvm::SetVector<std::string, std::vector<std::string>, llvm::StringSet<>> Lit;
  for (const Spot &At : Row.Spots) {
    const Picture &P = Figures[At.Figure].Graph;
    for (uint32_t E : At.Edges) {
      Lit.insert(fmt::format("f{}e{}", At.Figure, E));
      if (!StepsAreLocated)
        Places.push_back(P.Edges[E].Where);
    }
    for (uint32_t N : At.Nodes) {
      Lit.insert(fmt::format("f{}n{}", At.Figure, N));
      if (!StepsAreLocated)
        Places.push_back(P.Nodes[N].Where);
    }
  }
  std::string Sources = Lines.refer(Places);
  OS << "<tr";
  if (!Lit.empty() || !Sources.empty() || Row.Run)
    OS << " tabindex=\"0\"";
  if (!Lit.empty())
    OS << " data-lit=\"" << llvm::join(Lit, " ") << '"';
  if (!Sources.empty())
    OS << " data-src=\"" << Sources << '"';
  // A row that names a test shows that test when it is chosen.
  const Cell *Id = findCell(Row.Cells, Row.Run ? "id" : "test");
  if (std::optional<StringRef> Text = Id ? Id->Content.text() : std::nullopt)
    OS << (Row.Run ? " data-id=\"" : " data-test=\"") << html(*Text) << '"';
  if (Row.MatchesShow)
    OS << " data-first=\"0\"";
  else if (Row.Fails)
    OS << " data-first=\"1\"";
  else if (Row.Choice == 1 && !Row.isAlwaysDrawn() && !HasMarks)
    OS << " data-first=\"2\"";
  OS << '>';
}

void HtmlEmitter::closeRow(const KeptRow &Row) {
  if (Row.Run) {
    OS << "<template><h3>" << html(Row.Run->Name) << "</h3>";
    if (Row.Run->Steps.size() <= StepsLeft || Row.MatchesShow)
      OS << writeSvg(*Row.Run).Text;
    else
      OS << "<p class=\"note\">The page has no room for this diagram; -show="
         << Row.Choice << " includes it.</p>";
    StepsLeft -= std::min(StepsLeft, Row.Run->Steps.size());
    OS << "</template>";
  }
  OS << "</tr>\n";
}

void HtmlEmitter::writeTable(const KeptTable &T) {
  OS << "<div class=\"table\"><h3>" << html(T.Name) << " <small>"
     << (T.Total ? counted(T.Total, "row") : "none") << "</small></h3>\n";
  if (T.Rows.size() < T.Total)
    OS << "<p class=\"note\">Summarised: " << T.Rows.size() << " of " << T.Total
       << " rows. -emit=json has them all.</p>\n";
  // A column that is empty throughout says nothing.
  llvm::SetVector<StringRef> Columns;
  for (const KeptRow &Row : T.Rows)
    for (const Cell &C : Row.Cells)
      if (!C.Name.starts_with("_"))
        Columns.insert(C.Name);
  Columns.remove_if([&](StringRef Name) {
    return llvm::all_of(T.Rows, [&](const KeptRow &Row) {
      const Cell *C = findCell(Row.Cells, Name);
      return !C || (C->Content.isBlank() && !C->Content.get<bool>());
    });
  });
  std::vector<const KeptRow *> FailuresFirst;
  for (bool Fails : {true, false})
    for (const KeptRow &Row : T.Rows)
      if (Row.Fails == Fails)
        FailuresFirst.push_back(&Row);
  if (!T.Rows.empty()) {
    OS << "<div class=\"scroll\"><table><thead><tr><th>#</th>";
    for (StringRef Name : Columns)
      OS << "<th>" << html(Name) << "</th>";
    OS << "</tr></thead><tbody>\n";
    for (const KeptRow &Row : llvm::make_pointee_range(FailuresFirst)) {
      openRow(Row);
      OS << "<td>" << Row.Number << "</td>";
      for (StringRef Name : Columns) {
        const Cell *C = findCell(Row.Cells, Name);
        std::optional<StringRef> Text = C ? C->Content.text() : std::nullopt;
        bool IsState = Text && (Name == "verdict" || Name == "status");
        OS << "<td>";
        if (C)
          OS << (IsState ? badge(*Text) : html(C->Content, S.Sources));
        OS << "</td>";
      }
      closeRow(Row);
    }
    OS << "</tbody></table></div>";
  }
  OS << "</div>\n";
}

void HtmlEmitter::writeSection(const Section &In, size_t Number) {
  constexpr size_t MaxLinesOpen = 6;
  OS << "<section id=\"r" << Number << "\"><h2>" << titleOf(In);
  if (In.Outcome)
    OS << ' ' << badge(verdictName(*In.Outcome));
  OS << "</h2>\n";
  std::string Said = llvm::join(In.Sentences, "\n");
  if (In.NumSentences > In.Sentences.size())
    Said += fmt::format("\n… and {} more; -emit=text has them all",
                        In.NumSentences - In.Sentences.size());
  if (In.NumSentences > MaxLinesOpen)
    OS << "<details><summary>"
       << (headlineOf(In).empty() ? "as text" : html(headlineOf(In)))
       << "</summary><pre>" << html(Said) << "</pre></details>\n";
  else if (In.NumSentences)
    OS << "<pre>" << html(Said) << "</pre>\n";
  if (!In.Fields.empty()) {
    OS << "<table class=\"fields\"><tbody>\n";
    for (const KeptRow &Field : In.Fields) {
      if (Field.Cells.front().Name.starts_with("_"))
        continue;
      openRow(Field);
      OS << "<th>" << html(Field.Cells.front().Name) << "</th><td><div>"
         << html(Field.Cells.front().Content, S.Sources) << "</div></td>";
      closeRow(Field);
    }
    OS << "</tbody></table>\n";
  }
  for (const KeptTable &T : In.Tables)
    writeTable(T);
  OS << "</section>\n";
}

void HtmlEmitter::writeFigure(uint32_t Number, const Drawing &D,
                              const Svg &Image) {
  // Pairs of an element's id and its source line.
  std::string Sources;
  auto Locate = [&](char Sort, const Drawing::Element &E, Loc Where) {
    if (Where)
      Sources += fmt::format("f{}{}{}:{} ", Number, Sort, E.Number,
                             Lines.refer(Where));
  };
  for (auto [Look, N] : llvm::zip(D.Nodes, D.Graph.Nodes))
    Locate('n', Look, N.Where);
  for (auto [Look, E] : llvm::zip(D.Edges, D.Graph.Edges))
    Locate('e', Look, E.Where);
  OS << "<figure id=\"f" << Number << "\" data-src=\"" << Sources
     << "\"><figcaption>" << html(D.Kind + " " + D.Name) << "</figcaption>";
  for (const std::string &Caption : D.Captions)
    OS << "<p class=\"note\">" << html(Caption) << "</p>";
  OS << Image.Text << "</figure>\n";
}

void HtmlEmitter::writeViewer() {
  std::vector<const Section *> All;
  for (const Section &In : Sections)
    All.push_back(&In);
  std::vector<std::pair<uint32_t, Drawing>> Drawings;
  std::string Dot;
  llvm::raw_string_ostream DotStream(Dot);
  for (uint32_t I = 0; I < Figures.size(); ++I) {
    if (Figures[I].Graph.Nodes.empty())
      continue;
    if (Drawings.size() == MaxPictures) {
      ++UnitsNotDrawn;
      continue;
    }
    // A summary keeps what the first rows point at.
    std::vector<Mark> Marks = marksOn(I, All);
    for (bool IsShown : {true, false})
      for (const Section &In : Sections)
        forEachRow(In, [&](const KeptRow &Row) {
          for (const Spot &At : Row.Spots)
            if (At.Figure == I && !Row.isAlwaysDrawn() &&
                Row.MatchesShow == IsShown)
              Marks.push_back({At.Nodes, At.Edges});
        });
    Drawing D = arrange(Figures[I], Marks, Run.Pictures);
    std::vector<std::string> Captions = std::exchange(D.Captions, {});
    writeDot(D, DotStream, fmt::format("f{}", I));
    D.Captions = std::move(Captions);
    Drawings.emplace_back(I, std::move(D));
  }
  std::vector<Svg> Images =
      layOut(Dot, Drawings.size(), S.Diags, Severity::Warning);

  OS << "<aside>\n<div id=\"tools\"></div>\n<div id=\"pictures\">\n";
  if (Images.size() < Drawings.size())
    OS << "<p class=\"note\">Graphs are left out, because Graphviz could not "
          "lay them out.</p>\n";
  if (UnitsNotDrawn)
    OS << "<p class=\"note\">Summarised: " << counted(UnitsNotDrawn, "picture")
       << " left out. -unit=NAME chooses units.</p>\n";
  OS << "<div id=\"run\"></div>\n";
  for (auto [Entry, Image] : llvm::zip(Drawings, Images))
    writeFigure(Entry.first, Entry.second, Image);
  for (const Sequence &Story : Scenarios)
    OS << "<figure><figcaption>scenario " << html(Story.Name) << "</figcaption>"
       << writeSvg(Story).Text << "</figure>\n";
  OS << "</div>\n<ul id=\"source\"></ul>\n</aside>\n";
}

void HtmlEmitter::finish(PassContext &Ctx) {
  addUnits(Ctx);
  for (const Section &In : Sections)
    forEachRow(In, [&](const KeptRow &R) {
      ShowIsMatched |= R.MatchesShow;
      HasMarks |= R.isAlwaysDrawn();
    });
  if (!Run.Pictures.Show.empty() && !ShowIsMatched) {
    reportNothingShown();
    return;
  }
  writeHead();
  writeOverview();
  writeMessages();
  for (auto [I, In] : llvm::enumerate(Sections))
    writeSection(In, I);
  for (const Unit *U : Units) {
    constexpr size_t MaxCharacters = 100'000;
    std::string Text;
    llvm::raw_string_ostream Stream(Text);
    U->print(Stream);
    OS << "<section><h2>" << html(fmt::format("{} {}", U->kind(), U->name()))
       << "</h2><pre class=\"scroll\">" << html(clip(Text, MaxCharacters))
       << "</pre></section>\n";
  }
  OS << "</main>\n";
  writeViewer();
  OS << "<template id=\"lines\">\n"
     << Lines.items() << "</template>\n<script>" << Script
     << "</script>\n</body>\n</html>\n";
}

void registerHtmlEmitter(Registry &R) {
  R.addEmitter({"html",
                {".html", ".htm"},
                "a report with tables and pictures, in one file",
                [](raw_ostream &OS, Session &S) {
                  return std::make_unique<HtmlEmitter>(OS, S);
                }});
}
