// Reads triples: `CLIENT SERVER KIND` lines, or a spreadsheet of them.

#include "Layout.h"
#include "Lookalikes.h"

#include "wright/IR/Ord.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace wright;
using namespace wright::triples;

namespace {
/// Adds rows of words to an ORD.
class RowReader {
public:
  RowReader(Ord &Graph, Diagnostics &Diags) : Graph(Graph), Diags(Diags) {}
  void read(ArrayRef<Word> Words);

  /// Whether the rows in hand stand above the first dependency.
  bool MayBeTitle = false;

private:
  void readEdge(ArrayRef<Word> Words, Dependency Kind);
  void readClass(ArrayRef<Word> Words);
  void readResource(ArrayRef<Word> Words);
  void readCount(const Word &W, uint32_t &Count);
  void reject(const Word &W, StringRef What, ArrayRef<StringRef> Known);

  Ord &Graph;
  Diagnostics &Diags;
};
} // namespace

void RowReader::reject(const Word &W, StringRef What,
                       ArrayRef<StringRef> Known) {
  StringRef Name = W.Key.empty() ? W.Text : W.Key;
  if (Name != "abstract" && Name != "package" &&
      llvm::is_contained(Known, Name))
    Diags.error(W.Where, "'{0}' needs a value, as in {0}=VALUE", Name);
  else
    Diags
        .error(
            W.Where, "{} takes {}, but not '{}'", What,
            listed(std::vector<std::string>(Known.begin(), Known.end()), "and"),
            Name)
        .suggest(Name, Known);
}

void RowReader::readCount(const Word &W, uint32_t &Count) {
  constexpr uint32_t MaxCount = 1'000'000;
  // A spreadsheet may write 3 as 3.0 or 3E+00, but 1.000 may be a thousand.
  double Stated = 0;
  if (!llvm::to_float(W.Text, Stated) || Stated < 0 || Stated > MaxCount ||
      Stated != std::floor(Stated) || W.Text.ends_with(".000"))
    Diags.error(W.Where, "'{}' must be a whole number from 0 to {}, not '{}'",
                W.Key, MaxCount, W.Text);
  else if (Count == NoIndex || Stated > Count)
    Count = static_cast<uint32_t>(Stated);
}

void RowReader::readEdge(ArrayRef<Word> Words, Dependency Kind) {
  Loc Where = Words[0].Where < Words[2].Where
                  ? Words[0].Where.through(Words[2].Where)
                  : Words[0].Where;
  uint32_t From = Graph.addClass(Words[0].Text, Words[0].Where);
  uint32_t To = Graph.addClass(Words[1].Text, Words[1].Where);
  if (From == To && Kind == Dependency::Inheritance)
    Diags.error(Where, "inheritance forms a cycle: {0} -> {0}", Words[0].Text);
  uint32_t Edge = Graph.addEdge(From, To, Kind, Where);
  OrdEdge Ignored{From, To, Kind, Where};
  OrdEdge &E = Edge == NoIndex ? Ignored : Graph.edgeAt(Edge);
  for (const Word &W : Words.drop_front(3)) {
    StringRef Key = W.Text.empty() ? "" : W.Key;
    if (Key == "uses")
      Graph.addUse(Edge, W.Text);
    else if (Key == "at")
      Graph.addSite(Edge, W.Text);
    else if (Key == "attributes")
      readCount(W, E.Attributes);
    else if (Key == "methods")
      readCount(W, E.Methods);
    else
      reject(W, "an edge", EdgeKeys);
  }
}

void RowReader::readResource(ArrayRef<Word> Words) {
  OrdResource &Resource = Graph.Resources[Words[0].Text.str()];
  for (const Word &W : Words.drop_front()) {
    if (W.Key == "resource" && (W.Text == "own" || W.Text == "shared"))
      Resource.IsShared = W.Text == "shared";
    else if (W.Key == "hash")
      Resource.Hash = W.Text;
    else if (W.Key == "loads")
      Resource.Loads.insert(W.Text.str());
    else
      Diags.error(W.Where, "a resource takes resource=own or resource=shared, "
                           "hash= and loads=");
  }
}

void RowReader::readClass(ArrayRef<Word> Words) {
  if (llvm::any_of(Words, [](const Word &W) { return W.Key == "resource"; })) {
    readResource(Words);
    return;
  }
  uint32_t Class = Graph.addClass(Words[0].Text, Words[0].Where);
  OrdClass &C = Graph.classAt(Class);
  for (const Word &W : Words.drop_front()) {
    StringRef Key = W.Text.empty() ? "" : W.Key;
    if (W.Key.empty() && W.Text == "abstract")
      C.IsAbstract = true;
    else if (W.Key.empty() && W.Text == "package")
      C.IsPackage = true;
    else if (Key == "declares")
      Graph.addDeclared(Class, W.Text);
    else if (Key == "overrides")
      Graph.addOverride(Class, W.Text);
    else if (Key == "called-by")
      Graph.addCalledBy(Class, W.Text);
    else if (Key == "test")
      Graph.addTest(Class, W.Text);
    else if (Key == "loads")
      Graph.addLoad(Class, W.Text);
    else if (Key == "hash" && !C.Hash.empty() && C.Hash != W.Text)
      Diags.error(W.Where, "class '{}' already has the hash {}", Words[0].Text,
                  C.Hash);
    else if (Key == "hash")
      C.Hash = W.Text;
    else
      reject(W, "a class", ClassKeys);
  }
}

void RowReader::read(ArrayRef<Word> Words) {
  // Text that is pasted from Markdown brings its fences.
  if (Words.empty() || Words[0].Text.starts_with("```"))
    return;
  ArrayRef<Word> Names =
      Words.take_while([](const Word &W) { return W.Key.empty(); });
  if (Names.empty() || Names[0].Text.empty()) {
    Diags.error(Words[0].Where, "expected the name of a class");
    return;
  }
  std::optional<Dependency> Kind =
      Names.size() > 2 ? parseKind(Names[2].Text) : std::nullopt;
  StringRef IfTitle =
      MayBeTitle ? "; if this is a title, start it with '#'" : "";
  if (Kind && Names[1].Text.empty())
    Diags.error(Names[1].Where, "expected the class that '{}' depends on",
                Names[0].Text);
  else if (Kind)
    readEdge(Words, *Kind);
  else if (Names.size() == 1 || llvm::is_contained(ClassKeys, Names[1].Text))
    readClass(Words);
  else if (Names.size() == 2 || Names[2].Text.empty())
    Diags.error(Names[1].Where,
                "expected a kind after '{}': I, Ag, As or Dy; a line is CLIENT "
                "SERVER KIND{}",
                Names[1].Text, IfTitle);
  else
    Diags.error(Names[2].Where,
                "'{}' is no kind of dependency: I, Ag, As or Dy{}",
                Names[2].Text, IfTitle);
}

namespace {
/// Reads a list. The rows above its data are judged last, since a title is
/// known by naming none of the classes.
class ListReader {
public:
  ListReader(const Source &File, Ord &Graph, Diagnostics &Diags)
      : File(File), Graph(Graph), Diags(Diags), In(File, &Diags),
        Rows(Graph, Diags) {}

  void run();

private:
  bool readVersion(ArrayRef<Word> Words);
  void readLines();
  void readSheet(const Sheet &Layout);

  const Source &File;
  Ord &Graph;
  Diagnostics &Diags;
  Scanner In;
  RowReader Rows;
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saved{Memory};
  std::vector<Row> Held;
  /// How many of those stand above a header.
  size_t NumAboveHeader = 0;
  /// Whether the rest is of a version that this reader would misread.
  bool IsRefused = false;
};
} // namespace

static Loc placeOf(ArrayRef<Word> Words) {
  Loc First = Words.front().Where, Last = Words.back().Where;
  return First < Last ? First.through(Last) : First;
}

/// Returns whether \p Words give a version. Files may be concatenated, so any
/// line can.
bool ListReader::readVersion(ArrayRef<Word> Words) {
  if (Words.size() < 2 || Words[0].Text != Ord::FormatName ||
      Words[1].Text.empty() || !llvm::isDigit(Words[1].Text[0]) ||
      isData(Words))
    return false;
  unsigned Version = 0;
  IsRefused = Words[1].Text.getAsInteger(10, Version) || Version < 1 ||
              Version > Ord::FormatVersion;
  if (IsRefused)
    Diags.error(Words[1].Where,
                "this graph has format version {}, and this wrightc reads "
                "versions 1 to {}",
                Words[1].Text, Ord::FormatVersion);
  return true;
}

/// Reports a header between \p Ahead, which is past the rows that may hold one,
/// and the data. \p AfterTitles, it also reports a further title.
static bool refuseLateHeader(Scanner &Ahead, bool AfterTitles,
                             Diagnostics &Diags) {
  Loc Late;
  for (Row Words; !Ahead.atEnd();) {
    Ahead.readWords(Words);
    arrangeSentence(Words);
    bool IsHeader = namesColumns(Words);
    if (!Late &&
        (IsHeader || (AfterTitles && Words.size() > 1 && !isData(Words))))
      Late = placeOf(Words);
    if (!IsHeader && !isData(Words))
      continue;
    if (Late)
      Diags.error(Late,
                  "this is past the limit of {} rows for titles and a header; "
                  "start titles with '#'",
                  MaxPreamble);
    return bool(Late);
  }
  return false;
}

void ListReader::readLines() {
  Row Words;
  // A name alone is a class, unless a header follows.
  Scanner Ahead(File, nullptr);
  size_t Header = 0, Data = MaxPreamble + 1;
  bool HasTitles = false, HasData = false;
  for (size_t Number = 1; Number < Data && !Header && !Ahead.atEnd();
       ++Number) {
    Ahead.readWords(Words);
    arrangeSentence(Words);
    HasData = isData(Words);
    if (isHeader(Words))
      Header = Number;
    else if (HasData)
      Data = Number;
    // Comments and blank lines do not count.
    Data += Words.empty();
    HasTitles |= Words.size() > 1;
  }
  if (!Header && !HasData && refuseLateHeader(Ahead, HasTitles, Diags))
    return;
  for (size_t Number = 1;
       !In.atEnd() && !IsRefused && !Diags.hasTooManyErrors(); ++Number) {
    In.readWords(Words);
    arrangeSentence(Words);
    if (Words.empty() || Number == Header || Words[0].Text.starts_with("```") ||
        readVersion(Words))
      continue;
    if (Number < Header || (!Header && Number < Data &&
                            (Words.size() > 1 || isTitle(Words, false, Graph))))
      Held.push_back(Words);
    else
      Rows.read(Words);
    NumAboveHeader += Number < Header;
  }
}

void ListReader::readSheet(const Sheet &Layout) {
  Row Cells;
  for (size_t Number = 1; Number <= Layout.Preamble; ++Number) {
    Source Line = In.nextLine();
    In.readCells(Layout.Delimiter, Cells);
    std::vector<std::string> Skipped;
    for (auto [Column, Cell] : llvm::enumerate(Cells))
      if (!Cell.Text.empty() && (Number < Layout.Preamble ||
                                 (!llvm::is_contained(Layout.Triple, Column) &&
                                  Layout.Keys[Column] == "-")))
        Skipped.push_back(fmt::format("'{}'", Cell.Text));
    if (Skipped.empty())
      continue;
    if (Number == Layout.Preamble) {
      Diags.report(Severity::Note, placeOf(Cells),
                   fmt::format("the {} {} not read",
                               Skipped.size() > 1 ? "columns" : "column",
                               listed(Skipped, "and") +
                                   (Skipped.size() > 1 ? " are" : " is")));
      continue;
    }
    // The words point into the file, except those in quotes.
    Row Words;
    Scanner Again(Line, nullptr);
    Again.readWords(Words);
    for (Word &W : Words)
      W.Text = Saved.save(W.Text);
    arrangeSentence(Words);
    if (readVersion(Words))
      continue;
    if (Words.size() == 3 && isData(Words))
      Rows.read(Words);
    else
      Held.push_back(Words.empty() ? Cells : Words);
  }
  NumAboveHeader = Held.size();
  while (!In.atEnd() && !IsRefused && !Diags.hasTooManyErrors())
    readRow(Layout, In, [&](ArrayRef<Word> Line) { Rows.read(Line); });
  refuseLists(Graph, Diags);
}

void ListReader::run() {
  if (std::optional<Sheet> Layout = findSheet(File, Diags))
    readSheet(*Layout);
  else
    readLines();
  Rows.MayBeTitle = true;
  for (auto [I, Words] : llvm::enumerate(Held)) {
    if (!isTitle(Words, I < NumAboveHeader, Graph))
      Rows.read(Words);
    else if (!Words.back().Text.trim("-=").empty() || Words.size() > 1)
      Diags.report(Severity::Note, placeOf(Words),
                   "this line is skipped as a title; a '#' before it says so");
  }
  warnOfLookalikes(Graph, Diags);
}

void registerOrdReader(Registry &R) {
  auto Read = [](ArrayRef<Source> Files, Module &M, Session &S) {
    for (const Source &File : Files) {
      auto Graph = std::make_unique<Ord>(File.stem(), File.wholeFile());
      size_t ErrorsBefore = S.Diags.numErrors();
      ListReader(File, *Graph, S.Diags).run();
      if (Graph->numClasses())
        M.add(std::move(Graph));
      else if (S.Diags.numErrors() == ErrorsBefore)
        S.Diags.error(File.wholeFile(), "this file names no class");
    }
  };
  R.addReader({"ord",
               {".ord", ".csv"},
               "classes and their dependencies, as triples",
               Read});
}
