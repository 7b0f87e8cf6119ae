#include "CfgReader.h"

#include "Frontend/Words.h"
#include "wright/Pass/Registry.h"

using namespace wright;

namespace {
/// Each method that returns bool has reported an error if it returns false.
class CfgReader {
public:
  CfgReader(const Source &File, Cfg &Out, Diagnostics &Diags)
      : File(File), Out(Out), Diags(Diags) {}

  bool read();

private:
  bool fail(StringRef At, StringRef Message) {
    Diags.error(File.loc(At), "{}", Message);
    return false;
  }
  bool expected(StringRef What) {
    return fail(Rest.take_until(llvm::isSpace), "expected " + What.str());
  }
  /// Skips blanks, and says whether the line has another field.
  bool more() {
    Rest = Rest.drop_while(llvm::isSpace);
    return !Rest.empty() && Rest.front() != '#';
  }
  template <typename Read> bool list(Read Item) {
    while (Item())
      if (!Rest.consume_front(","))
        return true;
    return false;
  }
  bool word(StringRef &Text, StringRef What);
  bool number(uint32_t &Number) {
    return !Rest.consumeInteger(10, Number) || expected("a number");
  }
  bool codeLine(CodeLine &Line);
  /// Reads the number of a \p What, and gives what \p Declared has for it.
  bool reference(StringRef What, ArrayRef<uint32_t> Declared, uint32_t &Found);
  /// Reads `N NAME`, where N must follow the \p Earlier ones.
  bool declaration(StringRef What, size_t Earlier, StringRef &Name);

  bool readHeader();
  bool readFile();
  bool readUnit();
  bool readSymbol(CfgSymbol::Form Is);
  bool readNode();
  bool readEdge(SmallVectorImpl<CfgEdge> &Next);
  bool endSymbol();

  const Source &File;
  Cfg &Out;
  Diagnostics &Diags;
  /// What is left of the line.
  StringRef Rest;
  std::vector<uint32_t> Files, Units;
  /// The name of the symbol whose nodes are being read, as it is spelled.
  std::optional<StringRef> Open;
  /// Its highest target of an edge, and where that is spelled.
  uint32_t Furthest = 0;
  StringRef FurthestText;
};
} // namespace

bool CfgReader::word(StringRef &Text, StringRef What) {
  if (!Rest.starts_with("\"")) {
    size_t End = 0;
    while (End < Rest.size() && Rest[End] != ',' && !llvm::isSpace(Rest[End]))
      ++End;
    Text = Rest.take_front(End);
    Rest = Rest.drop_front(End);
    return End || expected(What);
  }
  size_t End = 1;
  while (End < Rest.size() && Rest[End] != '"')
    End += Rest[End] == '\\' ? 2 : 1;
  StringRef Quoted = Rest.take_front(End + 1);
  std::optional<std::string> Plain = parseJsonString(Quoted);
  if (!Plain)
    return fail(Quoted, "this is not a JSON string");
  Text = Out.keep(StringRef(*Plain));
  Rest = Rest.drop_front(Quoted.size());
  return true;
}

bool CfgReader::codeLine(CodeLine &Line) {
  StringRef Start = Rest;
  uint32_t Number = 0;
  if (Rest.consumeInteger(10, Number) || !Rest.consume_front(":") ||
      Rest.consumeInteger(10, Line.Line)) {
    Rest = Start;
    return expected("FILE:LINE, two numbers");
  }
  if (Number == 0 || Number > Files.size())
    return fail(Start.drop_back(Rest.size()),
                fmt::format("file {} is not declared", Number));
  Line.File = Files[Number - 1];
  return true;
}

bool CfgReader::readHeader() {
  uint32_t Version = 0;
  StringRef Line = Rest;
  if (!Rest.consume_front("wright-cfg") || !more() ||
      Rest.consumeInteger(10, Version))
    return fail(Line, "expected 'wright-cfg 2'; 'wright-extract cfg' writes "
                      "such files");
  return (Version >= 1 && Version <= Cfg::FormatVersion) ||
         fail(Line, fmt::format("this graph has format version {}, and this "
                                "wrightc reads versions 1 to {}",
                                Version, Cfg::FormatVersion));
}

bool CfgReader::reference(StringRef What, ArrayRef<uint32_t> Declared,
                          uint32_t &Found) {
  StringRef Start = Rest;
  uint32_t Number = 0;
  if (!number(Number))
    return false;
  if (Number == 0 || Number > Declared.size())
    return fail(Start.drop_back(Rest.size()),
                fmt::format("{} {} is not declared", What, Number));
  Found = Declared[Number - 1];
  return true;
}

bool CfgReader::declaration(StringRef What, size_t Earlier, StringRef &Name) {
  StringRef Start = Rest;
  uint32_t Number = 0;
  if (!number(Number))
    return false;
  if (Number != Earlier + 1)
    return fail(Start.drop_back(Rest.size()),
                fmt::format("expected {} {}", What, Earlier + 1));
  more();
  return word(Name, What == "file" ? "a path" : "a name");
}

bool CfgReader::readFile() {
  StringRef Text;
  if (!declaration("file", Files.size(), Text))
    return false;
  Files.push_back(Out.Files.intern(Text));
  auto Range = [&] {
    auto &[First, Last] = Out.Notes[Files.back()].Absent.emplace_back();
    return number(First) &&
           (Rest.consume_front("-") || expected("FIRST-LAST, two lines")) &&
           number(Last);
  };
  bool Good = true;
  while (Good && more()) {
    if (Rest.consume_front("hash=")) {
      Good = word(Text, "a hash");
      Out.Notes[Files.back()].Hash = Text;
    } else if (Rest.consume_front("absent=")) {
      Good = list(Range);
    } else {
      Good = expected("hash=, absent= or the end of the line");
    }
  }
  return Good;
}

bool CfgReader::readUnit() {
  StringRef Name;
  uint32_t Compiled = 0;
  if (!declaration("unit", Units.size(), Name))
    return false;
  more();
  if (!reference("file", Files, Compiled))
    return false;
  Units.push_back(Out.addUnit(Name, Compiled));
  return true;
}

bool CfgReader::readSymbol(CfgSymbol::Form Is) {
  StringRef Start = Rest, Text;
  if (!word(Text, "a name"))
    return false;
  Open = Start.drop_back(Rest.size());
  Furthest = 0;
  CfgSymbol &Symbol = Out.Symbols.emplace_back();
  Symbol.Name = Out.Names.intern(Text);
  Symbol.Is = Is;
  bool Good = true;
  while (Good && more()) {
    if (Rest.consume_front("local")) {
      Symbol.Seen = CfgSymbol::Linkage::Local;
    } else if (Rest.consume_front("inline")) {
      Symbol.Seen = CfgSymbol::Linkage::Inline;
    } else if (Rest.consume_front("startup")) {
      Symbol.Startup = true;
    } else if (Rest.consume_front("at=")) {
      Good = codeLine(Symbol.At);
    } else if (Rest.consume_front("body=")) {
      Good = number(Symbol.BodyLine);
    } else if (Rest.consume_front("in=")) {
      Good = list([&] {
        return reference("unit", Units, Symbol.Units.emplace_back());
      });
      llvm::sort(Symbol.Units);
    } else if (Rest.consume_front("test=")) {
      Good = word(Text, "a test's name");
      Symbol.Tests.push_back(Text.str());
    } else {
      Good = expected("local, inline, startup, at=, body=, in= or test=");
    }
  }
  return Good;
}

bool CfgReader::readEdge(SmallVectorImpl<CfgEdge> &Next) {
  StringRef Start = Rest;
  CfgEdge Edge{CfgEdge::Default, 0};
  if (!number(Edge.To))
    return false;
  if (Edge.To > Furthest) {
    Furthest = Edge.To;
    FurthestText = Start.drop_back(Rest.size());
  }
  if (Rest.consume_front(":") && !word(Edge.Key, "the edge's key"))
    return false;
  Next.push_back(Edge);
  return true;
}

bool CfgReader::readNode() {
  StringRef Start = Rest;
  uint32_t Number = 0;
  if (!Open)
    return fail(Start, "this node belongs to no function or variable");
  std::vector<CfgNode> &Nodes = Out.Symbols.back().Nodes;
  if (!number(Number))
    return false;
  if (Number != Nodes.size())
    return fail(Start.drop_back(Rest.size()),
                fmt::format("expected node {}", Nodes.size()));
  CfgNode Node;
  SmallVector<CodeLine> Lines;
  SmallVector<uint32_t, 32> Values, Uses;
  SmallVector<CfgEdge> Next;
  auto Use = [&] {
    StringRef Name;
    if (Rest.consume_front("!") && Uses.size() < CfgNode::MaxCalls)
      Node.Calls |= 1U << Uses.size();
    if (!word(Name, "a name"))
      return false;
    Uses.push_back(Out.Names.intern(Name));
    return true;
  };
  more();
  bool Good = word(Node.Label, "a label");
  while (Good && more()) {
    if (Rest.consume_front("at="))
      Good = codeLine(Node.At);
    else if (Rest.consume_front("lines="))
      Good = list([&] { return codeLine(Lines.emplace_back()); });
    else if (Rest.consume_front("values="))
      Good = list([&] { return number(Values.emplace_back()); });
    else if (Rest.consume_front("uses="))
      Good = list(Use);
    else if (Rest.consume_front("next="))
      Good = list([&] { return readEdge(Next); });
    else
      Good = expected("at=, lines=, values=, uses= or next=");
  }
  Node.Lines = Out.keep(Lines);
  Node.Values = Out.keep(Values);
  Node.Uses = Out.keep(Uses);
  Node.Next = Out.keep(Next);
  Nodes.push_back(Node);
  llvm::sort(Next, [](CfgEdge A, CfgEdge B) { return A.Key < B.Key; });
  for (size_t I = 1; Good && I < Next.size(); ++I)
    if (Next[I].Key == Next[I - 1].Key)
      return fail(Start, "two edges of this node have the same key; write "
                         "them as in next=4:true,7:false");
  return Good;
}

bool CfgReader::endSymbol() {
  std::optional<StringRef> Name = std::exchange(Open, std::nullopt);
  if (!Name)
    return true;
  size_t Size = Out.Symbols.back().Nodes.size();
  if (Size == 0)
    return fail(*Name, "this definition has no nodes");
  return Furthest < Size ||
         fail(FurthestText, fmt::format("{} has no node {}", *Name, Furthest));
}

bool CfgReader::read() {
  bool Inside = false;
  for (StringRef Text = File.Text; !Text.empty();) {
    std::tie(Rest, Text) = Text.split('\n');
    if (!more())
      continue;
    bool Good = true;
    if (!Inside) {
      Good = Inside = readHeader();
      Files.clear();
      Units.clear();
    } else if (llvm::isDigit(Rest.front())) {
      Good = readNode();
    } else {
      StringRef Keyword = Rest.take_until(llvm::isSpace);
      Rest = Rest.drop_front(Keyword.size()).ltrim();
      const auto *Form = llvm::find(Cfg::FormNames, Keyword);
      if (Keyword == "file")
        Good = readFile();
      else if (Keyword == "unit")
        Good = readUnit();
      else if (Keyword != "end" && Form == std::end(Cfg::FormNames))
        Good = fail(
            Keyword,
            "expected file, unit, function, variable, table, end or a node");
      else
        Good =
            endSymbol() && (Keyword == "end" ||
                            readSymbol(CfgSymbol::Form(Form - Cfg::FormNames)));
      Inside = Keyword != "end";
    }
    if (!Good || (more() && !expected("the end of the line")))
      return false;
  }
  if (Inside)
    Diags.error(File.wholeFile(),
                "this graph has no 'end' line; was the file cut short?");
  return !Inside;
}

bool wright::readCfg(const Source &File, Cfg &Out, Diagnostics &Diags) {
  return CfgReader(File, Out, Diags).read();
}

/// All of a module's files make one Cfg.
static void readGraphs(ArrayRef<Source> Files, Module &M, Session &S) {
  auto Graph = std::make_unique<Cfg>("code", Files.front().wholeFile());
  for (const Source &File : Files)
    if (!readCfg(File, *Graph, S.Diags))
      return;
  M.add(std::move(Graph));
}

void registerCfgReader(Registry &R) {
  R.addReader({"cfg",
               {".cfg"},
               "control-flow graphs, from 'wright-extract cfg'",
               readGraphs});
}
