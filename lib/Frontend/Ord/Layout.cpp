#include "Layout.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::triples;

static std::optional<Dependency> parseTerm(StringRef Text) {
  return llvm::StringSwitch<std::optional<Dependency>>(Text)
      .CasesLower("as", "association", Dependency::Association)
      .CasesLower("i", "inheritance", Dependency::Inheritance)
      .CasesLower("ag", "aggregation", "composition", Dependency::Aggregation)
      .CasesLower("dy", "dynamic", Dependency::Dynamic)
      .Default(std::nullopt);
}

std::optional<Dependency> triples::parseKind(StringRef Text) {
  if (std::optional<Dependency> Kind = parseTerm(Text))
    return Kind;
  return llvm::StringSwitch<std::optional<Dependency>>(Text)
      .CasesLower("extends", "implements", "inherits", Dependency::Inheritance)
      .CasesLower("generalization", "generalisation", "realization",
                  "realisation", "implementation", Dependency::Inheritance)
      .CasesLower("aggregates", "contains", "has", "owns",
                  Dependency::Aggregation)
      .CasesLower("uses", "use", "usage", "calls", Dependency::Association)
      .CasesLower("depends", "depends on", "dependency",
                  Dependency::Association)
      .Default(std::nullopt);
}

static std::optional<Dependency> parseVerb(StringRef Text) {
  return Text.ends_with_insensitive("s") && !parseTerm(Text) ? parseKind(Text)
                                                             : std::nullopt;
}

void triples::arrangeSentence(Row &Words) {
  if (Words.size() < 3 || !Words[1].Key.empty() || !parseVerb(Words[1].Text))
    return;
  size_t Object = 2;
  if (Words.size() > 3 && llvm::is_contained<StringRef>(
                              {"on", "upon", "from", "a", "an"}, Words[2].Text))
    ++Object;
  if (!Words[Object].Key.empty() || parseKind(Words[2].Text) ||
      llvm::any_of(llvm::drop_begin(Words, Object + 1),
                   [](const Word &W) { return W.Key.empty(); }))
    return;
  // The period ends the sentence, not the name.
  Words[Object].Text.consume_back(".");
  Words.erase(Words.begin() + 2, Words.begin() + Object);
  std::swap(Words[1], Words[2]);
}

/// Which part of a triple the header \p Title names, or NoIndex.
static uint32_t tripleColumn(StringRef Title) {
  std::string Lower = Title.lower();
  StringRef Name = Lower;
  if (Name.size() > 5 && Name.consume_back("class"))
    Name = Name.rtrim(" _-");
  return llvm::StringSwitch<uint32_t>(Name)
      .Cases("client", "from", "source", "src", "class", "dependent", 0)
      .Cases("caller", "sub", "derived", "客户", 0)
      .Cases("server", "to", "target", "dst", "supplier", "depends on", 1)
      .Cases("callee", "super", "base", "服务", 1)
      .Cases("kind", "type", "relation", "relationship", "dependency", "类型",
             2)
      .Default(NoIndex);
}

/// Fills in \p Layout if \p Cells name all three columns of a triple.
static bool readHeader(ArrayRef<Word> Cells, Sheet &Layout) {
  size_t Triple[3] = {NoIndex, NoIndex, NoIndex};
  std::vector<StringRef> Keys(Cells.size(), "-");
  for (auto [Column, Cell] : llvm::enumerate(Cells)) {
    if (uint32_t Part = tripleColumn(Cell.Text); Part != NoIndex)
      Triple[Part] = std::min(Triple[Part], Column);
    for (StringRef Key : llvm::concat<const StringRef>(EdgeKeys, ClassKeys))
      if (Cell.Text.equals_insensitive(Key))
        Keys[Column] = Key;
  }
  Layout.Keys = std::move(Keys);
  if (llvm::is_contained(Triple, NoIndex))
    return false;
  llvm::copy(Triple, Layout.Triple);
  return true;
}

std::optional<Sheet> triples::findSheet(const Source &File,
                                        Diagnostics &Diags) {
  bool IsCsv = File.Path.ends_with_insensitive(".csv");
  Row Cells;
  for (char Delimiter : {',', ';', '\t', '|'}) {
    Scanner Ahead(File, nullptr);
    Sheet Layout{Delimiter};
    // The last full row that is no triple: a header in words we do not know.
    std::optional<std::pair<size_t, Loc>> Unknown;
    bool IsOrdered = false;
    for (size_t Number = 1, Last = MaxPreamble;
         Number <= Last && !Ahead.atEnd(); ++Number) {
      Ahead.readCells(Delimiter, Cells);
      bool IsBlank =
          llvm::all_of(Cells, [](const Word &W) { return W.Text.empty(); });
      Last += IsBlank;
      // Only a .csv file may have titles; elsewhere they would be classes.
      if (!IsCsv && !IsBlank &&
          (Cells[0].Text.contains('=') || !readHeader(Cells, Layout)))
        break;
      if (Cells.size() < 3)
        continue;
      // A title of a column, such as "uses", may also be a kind.
      if (Sheet Header{Delimiter, Number}; readHeader(Cells, Header))
        return Header;
      bool IsHeading = !Unknown && tripleColumn(Cells[2].Text) == 2 &&
                       File.Text.count(Cells[2].Text) == 1;
      if (!IsHeading && parseKind(Cells[2].Text)) {
        if (!Unknown)
          return Sheet{Delimiter};
        if (!IsOrdered)
          Diags.error(Unknown->second,
                      "this row has no kind of dependency, and as a header it "
                      "does not say which column depends on which; name the "
                      "columns client, server and kind");
        Layout.Preamble = Unknown->first;
        return Layout;
      }
      if (Cells[1].Text.empty() && Cells[2].Text.empty())
        continue;
      if (Unknown)
        break;
      readHeader(Cells, Layout);
      Unknown = {Number, Cells[2].Where};
      // Two known names in their places leave one place for the third.
      IsOrdered = llvm::count_if(llvm::seq(3U), [&](uint32_t Part) {
                    return tripleColumn(Cells[Part].Text) == Part;
                  }) == 2;
    }
  }
  return std::nullopt;
}

/// Puts the cells of a row in the form of a line.
static void arrangeCells(const Sheet &Layout, ArrayRef<Word> Cells,
                         Row &Words) {
  Words.clear();
  if (llvm::all_of(Cells, [](const Word &W) { return W.Text.empty(); }))
    return;
  for (size_t Column : Layout.Triple)
    Words.push_back(Column < Cells.size() ? Cells[Column]
                                          : Word{"", "", Cells.back().Where});
  while (Words.size() > 1 && Words.back().Text.empty())
    Words.pop_back();
  for (auto [Column, Cell] : llvm::enumerate(Cells)) {
    if (Cell.Text.empty() || llvm::is_contained(Layout.Triple, Column))
      continue;
    StringRef Key = Column < Layout.Keys.size() ? Layout.Keys[Column] : "";
    std::string Lower = Cell.Text.lower();
    if (Key == "abstract" || Key == "package") {
      if (llvm::is_contained({"1", "x", "y", "yes", "true", Key.data()}, Lower))
        Words.push_back({"", Key, Cell.Where});
    } else if (Key != "-") {
      Words.push_back({Key, Cell.Text, Cell.Where});
    }
  }
  // A cell may also hold a `key=value` of its own.
  for (Word &W : llvm::drop_begin(Words))
    if (W.Key.empty() && W.Text.contains('='))
      std::tie(W.Key, W.Text) = W.Text.split('=');
}

static bool hasKind(ArrayRef<Word> Words) {
  return Words.size() > 2 && parseKind(Words[2].Text);
}

static bool hasKeys(ArrayRef<Word> Words) {
  return (Words.size() > 1 && llvm::is_contained(ClassKeys, Words[1].Text)) ||
         llvm::any_of(Words, [](const Word &W) { return !W.Key.empty(); });
}

void triples::readRow(const Sheet &Layout, Scanner &In,
                      function_ref<void(ArrayRef<Word>)> Visit) {
  Source Line = In.nextLine();
  Row Cells, Words;
  In.readCells(Layout.Delimiter, Cells);
  arrangeCells(Layout, Cells, Words);
  if (hasKind(Words) || hasKeys(Words)) {
    Visit(Words);
    return;
  }
  // Under a header, people still type rows with any separator.
  bool IsTyped = false;
  Row Arranged;
  for (Scanner Again(Line, nullptr); !Again.atEnd();) {
    Again.readWords(Cells);
    arrangeSentence(Cells);
    if (llvm::equal(Layout.Triple, llvm::seq<size_t>(3)))
      Arranged = Cells;
    else
      arrangeCells(Layout, Cells, Arranged);
    if (!IsTyped && !hasKind(Arranged) && !hasKeys(Arranged))
      break;
    IsTyped = true;
    Visit(Arranged);
  }
  if (!IsTyped)
    Visit(Words);
}

/// Whether \p W speaks of the list, as no class in a triple with a slip would.
static bool isTitleWord(const Word &W) {
  std::string Lower = W.Text.lower();
  return llvm::is_contained<StringRef>({"classes", "dependencies", "relations",
                                        "relationships", "triples"},
                                       Lower) ||
         llvm::is_contained<StringRef>({"diagram", "graph", "list", "table"},
                                       W.Text) ||
         llvm::any_of(ArrayRef<StringRef>({"依赖", "关系", "类型", "类图"}),
                      [&](StringRef Part) { return W.Text.contains(Part); });
}

bool triples::isHeader(ArrayRef<Word> Words) {
  return Words.size() == 3 && llvm::all_of(llvm::seq(3U), [&](uint32_t Part) {
           return tripleColumn(Words[Part].Text) == Part;
         });
}

bool triples::namesColumns(ArrayRef<Word> Words) {
  Sheet Unused{','};
  return readHeader(Words, Unused);
}

bool triples::isData(ArrayRef<Word> Words) {
  auto *Parse = Words.size() > 3 ? parseTerm : parseKind;
  return (Words.size() > 2 && Parse(Words[2].Text)) || hasKeys(Words);
}

bool triples::isTitle(ArrayRef<Word> Words, bool HeaderFollows,
                      const Ord &Graph) {
  size_t Classes = llvm::count_if(Words, [&](const Word &W) {
    return Graph.findClass(W.Text.rtrim(".:")) != NoIndex;
  });
  StringRef Last = Words.back().Text;
  bool SaysSo = Last.ends_with(":") || Last.ends_with("\uFF1A") ||
                Last.trim("-=").empty() ||
                (Words.size() > 1 && llvm::any_of(Words, isTitleWord));
  bool HasVerb = llvm::any_of(Words.drop_back(),
                              [](const Word &W) { return parseVerb(W.Text); });
  if (Classes > 1 || (Words.size() > 1 && parseTerm(Last)) ||
      (HasVerb && (Classes || !SaysSo)))
    return false;
  return SaysSo || (HeaderFollows && Words.size() == 1) ||
         (Classes == 0 && (HeaderFollows || Words.size() > 3));
}
