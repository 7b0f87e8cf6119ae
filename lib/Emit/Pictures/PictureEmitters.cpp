// -emit=dot, svg and mermaid: the last result that can be drawn, or else each
// unit as the pipeline leaves it.

#include "Recorder.h"

#include "Emit/XmlText.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::pictures;

namespace {
enum class Format : uint8_t { Dot, Svg, Mermaid };

class PictureEmitter final : public Recorder {
public:
  PictureEmitter(raw_ostream &OS, Session &S, Format As)
      : Recorder(S, false), OS(OS), As(As) {}

  void finish(PassContext &Ctx) override;

private:
  /// A row that can be drawn.
  struct Candidate {
    const Section *In;
    const KeptRow *Row;
    StringRef Table;
  };

  std::vector<Candidate> lastDrawable(ArrayRef<const Section *> From) const;
  void drawResults(ArrayRef<const Section *> From);
  void drawRuns(ArrayRef<Candidate> Rows);
  void drawUnits(PassContext &Ctx);
  void writeSvgs();

  raw_ostream &OS;
  Format As;
  std::vector<Drawing> Graphs;
  std::vector<Sequence> Sequences;
};
} // namespace

/// The rows to draw from the last entry that has any: those that -show picks;
/// else those that are always drawn; else all.
std::vector<PictureEmitter::Candidate>
PictureEmitter::lastDrawable(ArrayRef<const Section *> From) const {
  std::vector<Candidate> Rows;
  auto Consider = [&](const Section *In, const KeptRow &Row, StringRef Table) {
    if (Run.Pictures.Show.empty()
            ? !Row.Run && (Row.Spots.empty() || Table.empty())
            : !Row.MatchesShow)
      return;
    if (!Rows.empty() && Rows.back().In->Entry != In->Entry)
      Rows.clear();
    Rows.push_back({In, &Row, Table});
  };
  for (const Section *In : From) {
    for (const KeptRow &Row : In->Fields)
      Consider(In, Row, "");
    for (const KeptTable &T : In->Tables)
      for (const KeptRow &Row : T.Rows)
        Consider(In, Row, T.Name);
  }
  auto Prefer = [&](auto IsBetter) {
    if (Run.Pictures.Show.empty() && llvm::any_of(Rows, IsBetter))
      llvm::erase_if(Rows, std::not_fn(IsBetter));
  };
  Prefer([](const Candidate &C) {
    return C.Row->isAlwaysDrawn() && !C.Row->Spots.empty();
  });
  Prefer([](const Candidate &C) { return C.Row->Fails; });
  Prefer([](const Candidate &C) {
    return C.Row->isAlwaysDrawn() || C.Row->Run.has_value();
  });
  return Rows;
}

/// Joins as many runs as the limit allows into one diagram.
void PictureEmitter::drawRuns(ArrayRef<Candidate> Rows) {
  const Section &First = *Rows.front().In;
  Sequence All{First.Unit.empty() ? First.Pass : First.Unit, {}, {}};
  size_t Drawn = 0, Limit = Run.Pictures.Limit;
  for (const Candidate &C : Rows) {
    if (!C.Row->Run)
      continue;
    const Sequence &Next = *C.Row->Run;
    if (Drawn && Limit && All.Steps.size() + Next.Steps.size() > Limit)
      break;
    All.append(Next);
    if (All.Lifelines.empty())
      All.Lifelines = Next.Lifelines;
    ++Drawn;
  }
  bool AreAllWanted = Run.Pictures.Show.empty() && !Rows.front().Row->Fails;
  uint64_t Total = Rows.size();
  for (const KeptTable &T : First.Tables)
    if (AreAllWanted && T.Name == Rows.front().Table)
      Total += T.Total - T.Rows.size();
  if (Drawn < Total)
    All.Steps.push_back(
        {Sequence::Sort::Note,
         fmt::format(
             "Summarised: the first {} of {}.\n-show=ROW draws another, "
             "and -picture-limit=N more.",
             Drawn, Total)});
  Sequences.push_back(std::move(All));
}

void PictureEmitter::drawResults(ArrayRef<const Section *> From) {
  std::vector<Candidate> Rows = lastDrawable(From);
  if (Rows.empty())
    return;
  const KeptRow &First = *Rows.front().Row;
  if (First.Run &&
      (First.MatchesShow || First.Spots.empty() || !First.isAlwaysDrawn())) {
    drawRuns(Rows);
    return;
  }
  uint64_t NumUnmarked = 0;
  for (const Section *In : From)
    for (const KeptTable &T : In->Tables)
      NumUnmarked += T.NumUnmarked;
  // Each figure has one row chosen on it, at most.
  llvm::SetVector<uint32_t> Done;
  for (const Candidate &C : Rows) {
    for (const Spot &At : C.Row->Spots) {
      if (!Done.insert(At.Figure))
        continue;
      std::vector<Mark> Marks = marksOn(At.Figure, From);
      bool IsChosen = !C.Row->isAlwaysDrawn();
      for (const Spot &Lit : C.Row->Spots)
        if (IsChosen && Lit.Figure == At.Figure)
          Marks.insert(Marks.begin(), {Lit.Nodes, Lit.Edges, ChosenTone});
      Graphs.push_back(arrange(Figures[At.Figure], Marks, Run.Pictures));
      std::vector<std::string> &Captions = Graphs.back().Captions;
      if (NumUnmarked)
        Captions.push_back(fmt::format("Summarised: {} of results not marked.",
                                       counted(NumUnmarked, "row")));
      if (IsChosen)
        Captions.insert(Captions.begin(),
                        fmt::format("blue: {}, row {} of {}", C.In->Pass,
                                    C.Row->Choice, Choices[C.In->Entry]));
    }
  }
}

void PictureEmitter::drawUnits(PassContext &Ctx) {
  size_t FirstAdded = Sections.size();
  for (const Unit *U : Ctx.candidates())
    if (std::optional<uint32_t> Number = addUnit(*U, true))
      Graphs.push_back(arrange(Figures[*Number], {}, Run.Pictures));
  // -show asks for one run, and not for the models beside it.
  if (Run.Pictures.Show.empty())
    Sequences = std::move(Scenarios);
  else
    Graphs.clear();
  for (const Section &Added : llvm::drop_begin(Sections, FirstAdded))
    drawResults(&Added);
}

/// Several pictures go one below the other, each under its name.
void PictureEmitter::writeSvgs() {
  std::string Dot;
  llvm::raw_string_ostream DotStream(Dot);
  std::vector<StringRef> Titles;
  for (auto [I, D] : llvm::enumerate(Graphs)) {
    writeDot(D, DotStream, Graphs.size() > 1 ? fmt::format("f{}", I) : "");
    Titles.emplace_back(D.Name);
  }
  std::vector<Svg> All = layOut(Dot, Graphs.size(), S.Diags, Severity::Error);
  if (All.size() != Graphs.size())
    return;
  for (const Sequence &Story : Sequences) {
    All.push_back(writeSvg(Story));
    Titles.emplace_back(Story.Name);
  }
  OS << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  if (All.size() == 1) {
    OS << All.front().Text;
    return;
  }
  constexpr int TitleHeight = 36;
  int Width = 300, Height = 0;
  std::string Body;
  for (auto [One, Title] : llvm::zip(All, Titles)) {
    Height += TitleHeight;
    Body += fmt::format(
        "<g transform=\"translate(0 {})\">\n<text x=\"8\" y=\"-6\" "
        "font-family=\"Helvetica,Arial,sans-serif\" font-weight=\"bold\">{}"
        "</text>\n{}</g>\n",
        Height, escapeXml(Title), One.Text);
    Height += One.Height;
    Width = std::max(Width, One.Width);
  }
  OS << fmt::format(
      "<svg width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "xmlns=\"http://www.w3.org/2000/svg\">\n<rect width=\"{0}\" "
      "height=\"{1}\" fill=\"white\"/>\n{2}</svg>\n",
      Width, Height, Body);
}

void PictureEmitter::finish(PassContext &Ctx) {
  std::vector<const Section *> Standing;
  for (const Section &In : Sections)
    if (llvm::is_contained(Run.Standing, In.Pass))
      Standing.push_back(&In);
  drawResults(Standing);
  if (Graphs.empty() && Sequences.empty())
    drawUnits(Ctx);

  size_t Count = Graphs.size() + Sequences.size();
  if (Count == 0 && !Run.Pictures.Show.empty()) {
    reportNothingShown();
  } else if (Count == 0) {
    S.Diags.error({}, "the pipeline leaves no unit that has a picture");
  } else if (As == Format::Svg) {
    writeSvgs();
  } else if (As == Format::Dot) {
    for (const Drawing &D : Graphs)
      writeDot(D, OS);
    for (const Sequence &Story : Sequences)
      writeDot(Story, OS);
  } else if (Count > 1) {
    constexpr size_t MaxListed = 12;
    std::vector<std::string> Titles;
    for (const Drawing &D : Graphs)
      Titles.push_back("'" + D.Name + "'");
    for (const Sequence &Story : Sequences)
      Titles.push_back("'" + Story.Name + "'");
    if (Count > MaxListed) {
      Titles.resize(MaxListed);
      Titles.push_back(fmt::format("{} more", Count - MaxListed));
    }
    S.Diags.error({},
                  "'-emit=mermaid' holds one diagram, and there are {}; choose "
                  "one with -unit=NAME",
                  listed(Titles, "and"));
  } else if (Graphs.empty()) {
    writeMermaid(Sequences.front(), OS);
  } else {
    writeMermaid(Graphs.front(), OS);
  }
}

void registerPictureEmitters(Registry &R) {
  auto Create = [](Format As) {
    return [As](raw_ostream &OS, Session &S) {
      return std::make_unique<PictureEmitter>(OS, S, As);
    };
  };
  R.addEmitter({"dot",
                {".dot", ".gv"},
                "a picture, as Graphviz source",
                Create(Format::Dot)});
  R.addEmitter({"svg", {".svg"}, "a picture, laid out", Create(Format::Svg)});
  R.addEmitter({"mermaid",
                {".mmd", ".mermaid"},
                "a picture, as Mermaid source",
                Create(Format::Mermaid)});
}
