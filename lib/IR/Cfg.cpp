#include "wright/IR/Cfg.h"

#include "wright/IR/Picture.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

using namespace wright;

Digraph Cfg::definitions() const {
  std::vector<Digraph::Edge> Defines;
  for (auto [I, Symbol] : llvm::enumerate(Symbols))
    Defines.emplace_back(Symbol.Name, I);
  return {Names.size(), Defines};
}

uint32_t Cfg::addUnit(StringRef Name, uint32_t File) {
  uint32_t Number = Units.intern(Name);
  if (Number == UnitFiles.size())
    UnitFiles.push_back(File);
  return Number;
}

llvm::BitVector Cfg::programs() const {
  llvm::BitVector Found(Units.size());
  uint32_t Main = Names.find("main");
  for (const CfgSymbol &Symbol : Symbols)
    if (Symbol.Name == Main)
      for (uint32_t Number : Symbol.Units)
        Found.set(Number);
  return Found;
}

std::string Cfg::displayName(uint32_t Name) const {
  return llvm::demangle(Names[Name].rsplit('@').first);
}

std::string Cfg::describe(CodeLine Line) const {
  return fmt::format("{}:{}",
                     llvm::sys::path::filename(Files[Line.File],
                                               llvm::sys::path::Style::windows),
                     Line.Line);
}

/// \p Text as one field of a line.
static std::string word(StringRef Text) {
  auto IsPlain = [](char C) {
    return llvm::isAlnum(C) || StringRef("_.$@/+-").contains(C);
  };
  if (!Text.empty() && llvm::all_of(Text, IsPlain))
    return Text.str();
  return jsonString(Text);
}

static void printLines(raw_ostream &OS, StringRef Key,
                       ArrayRef<CodeLine> Lines) {
  for (CodeLine Line : Lines)
    if (Line)
      OS << std::exchange(Key, ",") << Line.File + 1 << ':' << Line.Line;
}

static void printNode(raw_ostream &OS, const CfgNode &Node, const Cfg &Graph) {
  OS << word(Node.Label);
  printLines(OS, " at=", Node.At);
  printLines(OS, " lines=", Node.Lines);
  StringRef Lead = " values=";
  for (uint32_t Number : Node.Values)
    OS << std::exchange(Lead, ",") << Number;
  Lead = " uses=";
  for (auto [I, Name] : llvm::enumerate(Node.Uses))
    OS << std::exchange(Lead, ",") << (Node.calls(I) ? "!" : "")
       << word(Graph.Names[Name]);
  Lead = " next=";
  for (const CfgEdge &Edge : Node.Next) {
    OS << std::exchange(Lead, ",") << Edge.To;
    if (Edge.Key != CfgEdge::Default)
      OS << ':' << word(Edge.Key);
  }
}

static void printNotes(raw_ostream &OS, const SourceNotes &Notes) {
  if (!Notes.Hash.empty())
    OS << " hash=" << word(Notes.Hash);
  StringRef Lead = " absent=";
  for (auto [First, Last] : Notes.Absent)
    OS << std::exchange(Lead, ",") << First << '-' << Last;
}

void Cfg::print(raw_ostream &OS) const {
  OS << "wright-cfg "
     << (UnitFiles.empty() && Notes.empty() ? 1 : FormatVersion) << '\n';
  for (auto [I, Path] : llvm::enumerate(Files.strings())) {
    OS << "file " << I + 1 << ' ' << word(Path);
    if (auto Known = Notes.find(I); Known != Notes.end())
      printNotes(OS, Known->second);
    OS << '\n';
  }
  for (auto [I, Title] : llvm::enumerate(Units.strings()))
    OS << "unit " << I + 1 << ' ' << word(Title) << ' ' << UnitFiles[I] + 1
       << '\n';
  for (const CfgSymbol &Symbol : Symbols) {
    OS << FormNames[static_cast<size_t>(Symbol.Is)] << ' '
       << word(Names[Symbol.Name]);
    if (Symbol.Seen != CfgSymbol::Linkage::Exported)
      OS << (Symbol.Seen == CfgSymbol::Linkage::Local ? " local" : " inline");
    if (Symbol.Startup)
      OS << " startup";
    printLines(OS, " at=", Symbol.At);
    if (Symbol.BodyLine)
      OS << " body=" << Symbol.BodyLine;
    StringRef Lead = " in=";
    for (uint32_t Number : Symbol.Units)
      OS << std::exchange(Lead, ",") << Number + 1;
    for (const std::string &Test : Symbol.Tests)
      OS << " test=" << word(Test);
    for (auto [I, Node] : llvm::enumerate(Symbol.Nodes))
      printNode(OS << "\n  " << I << ' ', Node, *this);
    OS << '\n';
  }
  OS << "end\n";
}

Record Cfg::summarize() const {
  size_t Functions = 0, Nodes = 0;
  for (const CfgSymbol &Symbol : Symbols) {
    Functions += Symbol.isFunction();
    Nodes += Symbol.Nodes.size();
  }
  return {{"functions", Functions},
          {"variables", Symbols.size() - Functions},
          {"nodes", Nodes}};
}

void Cfg::draw(Picture &Out) const {
  for (const CfgSymbol &Symbol : Symbols) {
    if (!Symbol.isFunction())
      continue;
    auto First = static_cast<uint32_t>(Out.Nodes.size());
    auto Cluster = static_cast<uint32_t>(Out.Clusters.size());
    Out.Clusters.push_back({displayName(Symbol.Name)});
    for (const CfgNode &Node : Symbol.Nodes) {
      auto Here = static_cast<uint32_t>(Out.Nodes.size());
      Out.Nodes.push_back(
          {Node.At ? describe(Node.At) : Node.Label.str(),
           Node.Next.size() > 1 ? Picture::Shape::Diamond : Picture::Shape::Box,
           Cluster, Here == First});
      for (const CfgEdge &Edge : Node.Next)
        Out.Edges.push_back({Here, First + Edge.To, Edge.Key.str()});
    }
  }
}
