#include "Merge.h"

using namespace wright;
using namespace wright::extract;

static bool isSameDefinition(const CfgSymbol &A, const CfgSymbol &B) {
  auto IsSame = [](const CfgNode &X, const CfgNode &Y) {
    return X.Label == Y.Label && X.Lines == Y.Lines && X.Values == Y.Values &&
           X.Uses == Y.Uses && X.Next == Y.Next;
  };
  return A.Is == B.Is && A.At == B.At && A.Startup == B.Startup &&
         std::ranges::equal(A.Nodes, B.Nodes, IsSame);
}

void Merger::add(Cfg &From, StringRef Tag) {
  std::vector<uint32_t> Names, Files;
  for (StringRef Name : From.Names.strings())
    Names.push_back(All.Names.intern(Name.ends_with("@") ? (Name + Tag).str()
                                                         : Name.str()));
  for (StringRef Path : From.Files.strings())
    Files.push_back(All.Files.intern(Path));
  for (const auto &[File, Notes] : From.Notes)
    All.Notes[Files[File]] = Notes;
  uint32_t Own = All.addUnit(Tag, Files[From.UnitFiles.front()]);
  Defined.resize(All.Names.size());
  auto Move = [&](CodeLine Line) {
    return Line ? CodeLine{Files[Line.File], Line.Line} : Line;
  };
  for (CfgSymbol &Symbol : From.Symbols) {
    Symbol.Name = Names[Symbol.Name];
    Symbol.At = Move(Symbol.At);
    Symbol.Units = {Own};
    for (CfgNode &Node : Symbol.Nodes) {
      Node.At = Move(Node.At);
      Node.Lines = All.keep(llvm::to_vector(llvm::map_range(Node.Lines, Move)));
      Node.Uses = All.keep(llvm::to_vector(llvm::map_range(
          Node.Uses, [&](uint32_t Name) { return Names[Name]; })));
    }
    auto *Same = llvm::find_if(Defined[Symbol.Name], [&](uint32_t Earlier) {
      return isSameDefinition(All.Symbols[Earlier], Symbol);
    });
    if (Same == Defined[Symbol.Name].end()) {
      Defined[Symbol.Name].push_back(All.Symbols.size());
      All.Symbols.push_back(std::move(Symbol));
    } else if (auto &Units = All.Symbols[*Same].Units;
               !llvm::binary_search(Units, Own)) {
      Units.insert(llvm::lower_bound(Units, Own), Own);
    }
  }
  From.Symbols = {};
}
