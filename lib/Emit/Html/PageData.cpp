#include "PageData.h"

#include "../Pictures/Labels.h"

#include "Emit/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;
using namespace wright::pictures;
using namespace wright::report;

static void writeNumbers(llvm::json::OStream &J, const auto &Numbers) {
  J.array([&] {
    for (int64_t N : Numbers)
      J.value(N);
  });
}

int64_t PageData::line(Loc Where) {
  if (!Where)
    return -1;
  auto [Entry, IsNew] = LineNumbers.try_emplace(Where, Lines.size());
  if (IsNew)
    Lines.push_back(Where);
  return static_cast<int64_t>(Entry->second);
}

void PageData::writeCells(Json &J, const Record &Cells) {
  J.attributeArray("cells", [&] {
    for (const Cell &C : Cells) {
      J.value(text(C.Name));
      writeValue(J, C.Content);
    }
  });
}

void PageData::writeValue(Json &J, const Value &V) {
  if (std::optional<StringRef> Text = V.text()) {
    J.value(text(*Text));
  } else if (const auto *Items = V.get<Value::List>()) {
    J.array([&] {
      for (const Value &Item : *Items)
        writeValue(J, Item);
    });
  } else if (const auto *Cells = V.get<Record>()) {
    J.object([&] { writeCells(J, *Cells); });
  } else if (const auto *Where = V.get<Loc>(); Where && *Where) {
    J.object([&] { J.attribute("at", line(*Where)); });
  } else if (const auto *Flag = V.get<bool>()) {
    J.value(*Flag);
  } else if (V.get<int64_t>() || V.get<double>()) {
    std::string Number;
    appendText(Number, V, Sources);
    J.value(Number);
  } else {
    J.value(nullptr);
  }
}

void PageData::writeRun(Json &J, const Sequence &Run) {
  J.attributeArray("lifelines", [&] {
    for (const std::string &Name : Run.Lifelines)
      J.value(text(Name));
  });
  J.attributeArray("steps", [&] {
    for (const Sequence::Step &S : Run.Steps) {
      Step Key{int64_t(S.What), text(S.Text), S.From, S.To,
               line(S.Where),   S.Events};
      auto [Entry, IsNew] = StepNumbers.try_emplace(Key, Steps.size());
      if (IsNew)
        Steps.push_back(Key);
      J.value(Entry->second);
    }
  });
}

void PageData::writeRow(Json &J, const KeptRow &Row) {
  J.object([&] {
    J.attribute("number", Row.Number);
    writeCells(J, Row.Cells);
    if (!Row.Status.empty()) {
      J.attribute("status", text(Row.Status));
      J.attribute("urgency", int(urgencyOf(Row.Status)));
    }
    if (Row.MatchesShow)
      J.attribute("shown", true);
    if (Row.IsAbridged)
      J.attribute("abridged", true);
    if (Row.Run)
      writeRun(J, *Row.Run);
    if (Row.Spots.empty())
      return;
    if (!Row.Tone.empty())
      J.attribute("color", colorsOf(Row.Tone).Line);
    J.attributeArray("spots", [&] {
      for (const Spot &At : Row.Spots)
        J.array([&] {
          J.value(At.Figure);
          writeNumbers(J, At.Nodes);
          writeNumbers(J, At.Edges);
        });
    });
  });
}

void PageData::writeSection(Json &J, const Section &In) {
  auto WriteRows = [&](StringRef Name, ArrayRef<KeptRow> Rows) {
    J.attributeArray(Name, [&] {
      for (const KeptRow &Row : Rows)
        writeRow(J, Row);
    });
  };
  J.object([&] {
    WriteRows("fields", In.Fields);
    J.attributeArray("tables", [&] {
      for (const KeptTable &T : In.Tables)
        J.object([&] {
          J.attribute("name", text(T.Name));
          J.attribute("total", T.Total);
          WriteRows("rows", T.Rows);
        });
    });
  });
}

/// Nodes as label and line; edges as from, to, label and line.
void PageData::writeGraph(Json &J, const Picture &P) {
  constexpr size_t MaxElements = 300'000, MaxQuoted = 10'000;
  size_t Size = P.Nodes.size() + P.Edges.size();
  auto LineOf = [&](Loc Where) { return Size > MaxQuoted ? -1 : line(Where); };
  Picture None;
  const Picture &Listed = Size > MaxElements ? None : P;
  J.object([&] {
    J.attributeArray("nodes", [&] {
      for (const Picture::Node &N : Listed.Nodes)
        writeNumbers(J, std::array<int64_t, 2>{text(N.Label), LineOf(N.Where)});
    });
    J.attributeArray("edges", [&] {
      for (const Picture::Edge &E : Listed.Edges)
        writeNumbers(J, std::array<int64_t, 4>{E.From, E.To, text(E.Label),
                                               LineOf(E.Where)});
    });
  });
}

/// The path, line and column; then the text before, at and after the place.
void PageData::writeLine(Json &J, Loc Where) {
  constexpr size_t Context = 120;
  auto IsInside = [](char C) { return (C & 0xC0) == 0x80; };
  Position At = Sources.position(Where);
  StringRef Before = At.LineText.take_front(At.ByteInLine).ltrim();
  StringRef Rest = At.LineText.substr(At.ByteInLine);
  writeNumbers(J,
               std::array<int64_t, 6>{
                   text(At.Path), At.Line, At.Column,
                   text((Before.size() > Context ? "…" : "") +
                        Before.take_back(Context).drop_while(IsInside).str()),
                   text(clip(Rest.take_front(Where.Length), Context)),
                   text(clip(Rest.substr(Where.Length), Context))});
}

std::string PageData::write(ArrayRef<Section> Sections,
                            const std::deque<Figure> &Figures) {
  std::string Plain;
  llvm::raw_string_ostream Stream(Plain);
  Json J(Stream);
  J.object([&] {
    J.attributeArray("sections", [&] {
      for (const Section &In : Sections)
        writeSection(J, In);
    });
    J.attributeArray("graphs", [&] {
      for (const Figure &F : Figures)
        writeGraph(J, F.Graph);
    });
    J.attributeArray("steps", [&] {
      for (const Step &S : Steps)
        writeNumbers(J, S);
    });
    J.attributeArray("lines", [&] {
      for (Loc Where : Lines)
        writeLine(J, Where);
    });
    J.attributeArray("texts", [&] {
      for (StringRef Text : Texts.strings())
        J.value(printable(Text));
    });
  });
  return llvm::join(llvm::split(Plain, '<'), "\\u003c");
}
