#include "History.h"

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

History::History(const Cfg &Graph, ArrayRef<const Coverage *> Parts)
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
}

const Coverage::Function *History::find(const Measured &M,
                                        const CfgSymbol &Symbol) const {
  uint32_t Name =
      M.In->FunctionNames.find(Graph.Names[Symbol.Name].rsplit('@').first);
  ArrayRef<Coverage::Function> All = M.File->Functions;
  const auto *Found = llvm::lower_bound(All, Coverage::Function{Name, 0});
  return Found != All.end() && Found->Name == Name ? Found : nullptr;
}

/// Gives \p M to those of \p Files whose functions it agrees with. Where that
/// leaves several, none can rely on its lines.
void History::attach(Measured M, ArrayRef<uint32_t> Files,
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

Evidence History::about(const CfgSymbol &Symbol, uint32_t Node) const {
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
