// Keeps a bounded part of a run's results, with the pictures that they point
// into. It knows cells by their names, as docs/pictures-reference.md lists
// them, and no pass.

#ifndef WRIGHT_LIB_EMIT_PICTURES_RECORDER_H
#define WRIGHT_LIB_EMIT_PICTURES_RECORDER_H

#include "Cast.h"
#include "Drawing.h"
#include "Status.h"

#include "Emit/Presenter.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

#include <map>

namespace wright::pictures {

/// Elements of one of the recorder's figures.
struct Spot {
  uint32_t Figure;
  std::vector<uint32_t> Nodes, Edges;
};

struct KeptRow {
  /// Counts from 1 within its table.
  uint64_t Number = 0;
  Record Cells = {};
  std::vector<Spot> Spots = {};
  /// Its `_tone` and `_group`. A row with either is always drawn; of the others
  /// one is chosen.
  StringRef Tone = "", Group = "";
  /// Its `verdict`, `status` or `_status`, or else its tone.
  StringRef Status = "";
  /// Its events, if it is a test or a trace.
  std::optional<Sequence> Run = {};
  /// Its number among the rows of its pass that can be chosen, or 0.
  uint64_t Choice = 0;
  bool Fails = false, MatchesShow = false;
  /// Whether there was no room for its diagram and the whole of its lists.
  bool IsAbridged = false;

  bool isAlwaysDrawn() const { return !Tone.empty() || !Group.empty(); }
};

/// For each `criterion`, a number for each status.
using Tallies = std::map<std::string, std::map<std::string, uint64_t>>;

struct KeptTable {
  std::string Name;
  std::vector<KeptRow> Rows = {};
  uint64_t Total = 0;
  /// The rows that would always be drawn, but were not kept.
  uint64_t NumUnmarked = 0;
  /// How many rows have each status. Rows that were not kept count too.
  Tallies Counts = {};
};

/// What one pass said about one unit.
struct Section {
  std::string Pass, Unit;
  /// The sections of one run of a pass share this number.
  size_t Entry = 0;
  std::optional<Verdict> Outcome = {};
  std::vector<std::string> Sentences = {};
  uint64_t NumSentences = 0;
  std::vector<KeptRow> Fields = {};
  std::vector<KeptTable> Tables = {};
  /// What its rows with `covered` and `total` say.
  Tallies Coverage = {};
};

class Recorder : public Presenter {
public:
  /// \p ForPage keeps more: every row that needs action, every step of a test,
  /// and where each test goes on the picture of its model.
  Recorder(Session &S, bool ForPage) : S(S), ForPage(ForPage) {}

  void beginEntry(StringRef Pass, bool SeveralUnits) override;
  void beginUnit(const Unit *About) override;
  void sentence(StringRef Text) override;
  void field(const Cell &Field, bool DataOnly) override;
  void table(const TableInfo &Table) override;
  void row(const TableInfo &Table, ArrayRef<Cell> Cells) override;
  void verdict(Verdict Outcome) override;

protected:
  /// Adds what \p U draws: a figure, a scenario, or its runs as a section.
  /// Returns the figure, if that is what it was.
  std::optional<uint32_t> addUnit(const Unit &U, bool WithRuns);
  /// What the rows of \p From that are always drawn say about \p Figure.
  static std::vector<Mark> marksOn(uint32_t Figure,
                                   ArrayRef<const Section *> From);
  /// Reports that -show matches no row.
  void reportNothingShown() const;

  Session &S;
  std::vector<Section> Sections;
  std::deque<Figure> Figures;
  std::vector<Sequence> Scenarios;
  /// For each entry, how many of its rows can be chosen.
  std::vector<uint64_t> Choices;

private:
  uint32_t figureOf(const Unit &U, bool Numbered);
  KeptTable &tableCalled(StringRef Name);
  bool matchesShow(ArrayRef<Cell> Cells, uint64_t Choice) const;
  Value keep(const Value &V, size_t MaxItems);
  void tally(ArrayRef<Cell> Cells, StringRef Status, KeptTable &Into);
  StringRef intern(StringRef Text) {
    return Names.insert(Text).first->getKey();
  }
  void addSpot(Highlight Points, bool IsPath, KeptRow &Row);
  void addRun(const Value &Events, ArrayRef<Cell> Cells, KeptRow &Row);

  bool ForPage;
  StringRef CurrentPass;
  const Unit *CurrentUnit = nullptr;
  std::optional<Cast> Parties;
  /// The figures of the current section, and the last one of each unit.
  llvm::DenseMap<const Unit *, uint32_t> Fresh, Latest;
  /// For each figure on which a path was drawn, an edge for each pair of nodes.
  std::map<uint32_t, llvm::DenseMap<Digraph::Edge, uint32_t>> EdgesBetween;
  llvm::StringSet<> Names;
  /// The values, elements and steps that the current entry has kept.
  size_t Spent = 0;
};

} // namespace wright::pictures

#endif
