#include "LineHistory.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace wright;
namespace path = llvm::sys::path;

/// With forward slashes, and without "." and "..".
static std::string normalize(StringRef Path) {
  llvm::SmallString<256> Plain(
      path::convert_to_slash(Path, path::Style::windows));
  path::remove_dots(Plain, /*remove_dot_dot=*/true, path::Style::posix);
  return Plain.str().str();
}

/// Calls \p Visit with \p Path, and then with one folder less each time, until
/// it returns true.
static void forEachEnd(StringRef Path, function_ref<bool(StringRef)> Visit) {
  while (!Path.empty() && !Visit(Path))
    Path = Path.split('/').second;
}

static bool isSourceFile(StringRef Path) {
  static constexpr StringRef Endings[] = {".c",   ".C",   ".cc", ".cpp",
                                          ".cxx", ".c++", ".m",  ".mm"};
  return llvm::is_contained(Endings, path::extension(Path));
}

LineHistory::LineHistory(const Cfg &Graph, ArrayRef<const Coverage *> Parts)
    : Graph(Graph), ByFile(Graph.Files.size()) {
  for (const Coverage *Part : Parts) {
    Numbers.emplace_back();
    for (StringRef Name : Part->Tests.strings())
      Numbers.back().push_back(Tests.intern(Name));
  }
  Titled = Recorded = Strayed = TestSet(Tests.size());

  // Checkouts differ in their roots, so paths pair by their longest common end.
  llvm::StringMap<std::vector<uint32_t>> ByEnd;
  for (uint32_t File = 0; File < Graph.Files.size(); ++File)
    forEachEnd(normalize(Graph.Files[File]), [&](StringRef End) {
      ByEnd[End].push_back(File);
      return false;
    });
  std::vector<Digraph::Edge> Holds;
  for (auto [I, Symbol] : llvm::enumerate(Graph.Symbols))
    if (Symbol.isFunction() && Symbol.At)
      Holds.emplace_back(Symbol.At.File, I);
  Digraph SymbolsIn(Graph.Files.size(), Holds);

  for (auto [Part, Number] : llvm::zip(Parts, Numbers)) {
    for (unsigned Test : Part->Titled.set_bits())
      Titled.set(Number[Test]);
    for (const Coverage::Layout &File : Part->Layouts) {
      ArrayRef<uint32_t> Files;
      forEachEnd(normalize(File.Path), [&](StringRef End) {
        if (auto Found = ByEnd.find(End); Found != ByEnd.end())
          Files = Found->second;
        return !Files.empty();
      });
      attach({Part, &File, Number}, Files, SymbolsIn);
    }
  }
  findAbsentLines();
  std::vector<TestSet> Measures = findMeasuredUnits();
  findHolders(Measures);
  Unmeasured = Holders;
  for (auto [Unseen, Measuring] : llvm::zip(Unmeasured, Measures))
    Unseen.reset(Measuring);
}

void LineHistory::findAbsentLines() {
  AbsentLines.resize(Tests.size());
  for (const auto &[File, Notes] : Graph.Notes) {
    for (const Measured &M : ByFile[File]) {
      ArrayRef<uint32_t> Lines = M.File->Lines;
      for (auto [First, Last] : Notes.Absent)
        for (const uint32_t *Line = llvm::lower_bound(Lines, First);
             Line != Lines.end() && *Line <= Last; ++Line)
          for (const Coverage::Run &R : M.File->Runs)
            if (R.Lines[Line - Lines.begin()])
              AbsentLines[M.TestNumbers[R.Test]] = {File, *Line};
    }
  }
}

/// For each unit, the tests whose history measures it: has its source, or a
/// file of which it alone defines a function, as in a unity build.
std::vector<TestSet> LineHistory::findMeasuredUnits() const {
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> Owns;
  for (auto [Number, File] : llvm::enumerate(Graph.UnitFiles))
    Owns.insert({Number, File});
  for (const CfgSymbol &Symbol : Graph.Symbols)
    if (Symbol.isFunction() && Symbol.At && Symbol.Units.size() == 1 &&
        Symbol.Seen == CfgSymbol::Linkage::Exported &&
        isSourceFile(Graph.Files[Symbol.At.File]))
      Owns.insert({Symbol.Units[0], Symbol.At.File});
  std::vector<TestSet> Measures(Graph.Units.size(), TestSet(Tests.size()));
  for (auto [Number, File] : Owns)
    for (const Measured &M : ByFile[File])
      for (const Coverage::Run &R : M.File->Runs)
        Measures[Number].set(M.TestNumbers[R.Test]);
  return Measures;
}

/// A test's programs may hold the units that its history measures, those that
/// none measures, and all that these refer to. They hold no unit with a `main`
/// that the test passed over for another.
void LineHistory::findHolders(ArrayRef<TestSet> Measures) {
  std::vector<TestSet> Barred(Measures.size(), TestSet(Tests.size()));
  Digraph Definitions = Graph.definitions();
  if (uint32_t Main = Graph.Names.find("main"); Main != NoIndex) {
    TestSet RanAny(Tests.size());
    for (uint32_t Index : Definitions[Main])
      RanAny |= counted(Graph.Symbols[Index], 0).Ran;
    llvm::BitVector Programs = Graph.programs();
    for (unsigned Number : Programs.set_bits())
      Barred[Number] = RanAny;
    for (uint32_t Index : Definitions[Main])
      for (uint32_t Number : Graph.Symbols[Index].Units)
        Barred[Number].reset(counted(Graph.Symbols[Index], 0).Ran);
  }

  std::vector<llvm::BitVector> Needs(Measures.size(),
                                     llvm::BitVector(Measures.size()));
  for (const CfgSymbol &Symbol : Graph.Symbols)
    for (const CfgNode &Node : Symbol.Nodes)
      for (uint32_t Name : Node.Uses)
        for (uint32_t Index : Definitions[Name])
          if (ArrayRef<uint32_t> In = Graph.Symbols[Index].Units;
              !In.empty() && !std::ranges::includes(In, Symbol.Units))
            for (uint32_t From : Symbol.Units)
              for (uint32_t To : In)
                Needs[From].set(To);

  std::vector<uint32_t> Pending;
  for (auto [Number, Measuring] : llvm::enumerate(Measures)) {
    Holders.push_back(Measuring.any() ? Measuring
                                      : TestSet(Tests.size(), true));
    Holders.back().reset(Barred[Number]);
    Pending.push_back(Number);
  }
  while (!Pending.empty()) {
    uint32_t From = Pending.back();
    Pending.pop_back();
    for (unsigned To : Needs[From].set_bits()) {
      TestSet More = Holders[From];
      if (More.reset(Barred[To]).reset(Holders[To]).any()) {
        Holders[To] |= More;
        Pending.push_back(To);
      }
    }
  }
}

const Coverage::Function *LineHistory::find(const Measured &M,
                                            const CfgSymbol &Symbol) const {
  uint32_t Name =
      M.In->FunctionNames.find(Graph.Names[Symbol.Name].rsplit('@').first);
  ArrayRef<Coverage::Function> All = M.File->Functions;
  const auto *Found = llvm::lower_bound(All, Coverage::Function{Name, 0});
  return Found != All.end() && Found->Name == Name ? Found : nullptr;
}

/// Gives \p M to those of \p Files whose functions it agrees with. Where that
/// leaves several, none can rely on its lines.
void LineHistory::attach(Measured M, ArrayRef<uint32_t> Files,
                         const Digraph &SymbolsIn) {
  auto IsDemangled = [&](Coverage::Function F) {
    return M.In->FunctionNames[F.Name].contains('(');
  };
  bool HasNames = !M.File->Functions.empty() &&
                  llvm::none_of(M.File->Functions, IsDemangled);
  SmallVector<std::pair<uint32_t, bool>> Fitting;
  for (uint32_t File : Files) {
    bool Shares = !HasNames, Moved = false;
    for (uint32_t Index : SymbolsIn[File]) {
      const CfgSymbol &Symbol = Graph.Symbols[Index];
      const Coverage::Function *Counted = find(M, Symbol);
      Shares |= Counted != nullptr;
      // GCC counts from the class's name, which templates often put on a line
      // of its own.
      uint32_t Slack = Symbol.Seen == CfgSymbol::Linkage::Inline &&
                               !isSourceFile(M.File->Path)
                           ? 2
                           : 0;
      // A function from a macro is counted where the macro is defined.
      ArrayRef<CodeLine> Lines = Symbol.Nodes.front().Lines;
      if (Counted && Counted->Line && Symbol.BodyLine &&
          llvm::any_of(Lines, [&](CodeLine L) { return L != Symbol.At; }))
        Moved |= Counted->Line + Slack < Symbol.At.Line ||
                 Counted->Line > std::max(Symbol.BodyLine, Symbol.At.Line);
    }
    // Of an optimised header, no function may be left to compare.
    if (Shares || (!isSourceFile(M.File->Path) && Files.size() == 1))
      Fitting.emplace_back(File, Moved);
  }
  for (auto [File, Moved] : Fitting) {
    M.IsStale = Moved || Fitting.size() > 1;
    if (Moved)
      Stale.intern(M.File->Path);
    ByFile[File].push_back(M);
  }
  for (const Coverage::Run &R : M.File->Runs) {
    if (R.Lines.none() && R.Functions.none())
      continue;
    Recorded.set(M.TestNumbers[R.Test]);
    if (Fitting.empty() && isSourceFile(M.File->Path)) {
      Strayed.set(M.TestNumbers[R.Test]);
      Strange.intern(M.File->Path);
    }
  }
}

Evidence LineHistory::about(uint32_t Symbol, uint32_t Node) const {
  const CfgSymbol &S = Graph.Symbols[Symbol];
  // The linker keeps one copy of an inline function. If that one was compiled
  // without coverage, the others read zero in every test.
  if (S.Seen == CfgSymbol::Linkage::Inline && counted(S, 0).Ran.none())
    return {TestSet(Tests.size()), TestSet(Tests.size())};
  Evidence E = counted(S, Node);
  // A header's lines count only the copies in the units that were measured.
  for (uint32_t Number : S.Units)
    E.Skipped.reset(Unmeasured[Number]);
  return E;
}

Evidence LineHistory::counted(const CfgSymbol &Symbol, uint32_t Node) const {
  Evidence E{TestSet(Tests.size()), TestSet(Tests.size())};
  ArrayRef<CodeLine> Lines = Symbol.Nodes[Node].Lines;
  bool IsEntry = Node == 0;
  SmallVector<uint32_t> Files;
  for (CodeLine Line : Lines)
    if (!llvm::is_contained(Files, Line.File))
      Files.push_back(Line.File);

  for (uint32_t File : Files) {
    for (const Measured &M : ByFile[File]) {
      ArrayRef<uint32_t> Counted = M.File->Lines;
      SmallVector<size_t> Positions;
      for (CodeLine Line : M.IsStale ? std::nullopt : Lines) {
        const uint32_t *Found = llvm::lower_bound(Counted, Line.Line);
        if (Line.File == File && Found != Counted.end() && *Found == Line.Line)
          Positions.push_back(Found - Counted.begin());
      }
      const Coverage::Function *Named = IsEntry ? find(M, Symbol) : nullptr;
      // One line may hold several functions, not all of which are counted.
      size_t Needed = IsEntry && !M.File->Functions.empty() ? 2 : 1;
      bool Decides = Named || Positions.size() >= Needed;
      for (const Coverage::Run &R : M.File->Runs) {
        if ((Named && R.Functions[Named - M.File->Functions.data()]) ||
            llvm::any_of(Positions, [&](size_t I) { return R.Lines[I]; }))
          E.Ran.set(M.TestNumbers[R.Test]);
        else if (Decides)
          E.Skipped.set(M.TestNumbers[R.Test]);
      }
    }
  }
  E.Skipped.reset(E.Ran);
  return E;
}
