#include "Sources.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace wright;
using namespace wright::extract;

/// The lines of \p Text, trimmed, and without comments.
static std::vector<std::string> codeLinesOf(StringRef Text) {
  std::vector<std::string> Lines;
  bool InComment = false;
  Text.consume_front("\uFEFF");
  for (StringRef Rest : llvm::split(Text, '\n')) {
    std::string Code;
    for (char Quote = 0; !Rest.empty();) {
      if (InComment) {
        InComment = !Rest.contains("*/");
        Rest = Rest.split("*/").second;
      } else if (!Quote && Rest.starts_with("//")) {
        break;
      } else if (!Quote && Rest.consume_front("/*")) {
        InComment = true;
      } else {
        char C = Rest.front();
        if (C == Quote || (!Quote && (C == '"' || C == '\'')))
          Quote = Quote ? '\0' : C;
        Code += Rest.take_front(C == '\\' ? 2 : 1);
        Rest = Rest.substr(C == '\\' ? 2 : 1);
      }
    }
    Lines.push_back(StringRef(Code).trim().str());
  }
  return Lines;
}

/// Whether the directive that \p Lines start with does, on any of its lines.
static bool namesCompiler(ArrayRef<std::string> Lines) {
  static constexpr StringRef Marks[] = {"GNUC",   "GNUG",   "clang",
                                        "CLANG",  "GCC",    "__llvm",
                                        "__has_", "__cpp_", "COMPILER"};
  for (StringRef Line : Lines) {
    if (llvm::any_of(Marks,
                     [&](StringRef Mark) { return Line.contains(Mark); }))
      return true;
    if (!Line.ends_with("\\"))
      break;
  }
  return false;
}

bool extract::isSystemHeader(StringRef Path) {
  // Debug information does not mark them, and a compiler may be anywhere.
  static constexpr StringRef Folders[] = {"/include/c++/", "/lib/gcc/",
                                          "/lib/clang/", "/sysroot/usr/"};
  return Path.starts_with("/usr/include/") || Path.starts_with("/usr/lib/") ||
         llvm::any_of(Folders, [&](StringRef F) { return Path.contains(F); });
}

static bool looksLikeStatement(StringRef Code) {
  static constexpr StringRef Marks[] = {"(",      "=",    "++",    "--",
                                        "<<",     "goto", "break", "continue",
                                        "return", "throw"};
  return llvm::any_of(Marks, [&](StringRef M) { return Code.contains(M); });
}

namespace {
class SourceReader {
public:
  explicit SourceReader(Cfg &Graph);

  void read(uint32_t File);
  void addConditionals();
  void mendRenumberedLines();

  std::vector<StringRef> Unread;

private:
  struct FileFacts {
    /// The lines that the graph has, and the units that include the file.
    std::set<uint32_t> Lines, Units;
    std::vector<uint32_t> Includes;
    /// The lines that hold more than braces.
    llvm::BitVector HasCode;
    /// The text of the arms for other compilers.
    std::string Foreign;
  };
  struct Arm {
    uint32_t First;
    bool DependsOnCompiler;
  };

  /// What a `#line` may have made of the lines after it.
  struct Numbering {
    StringRef FileName;
    /// Added to a line's true number, modulo 2^32.
    uint32_t Shift;
    /// The first line of the arm that holds the directive, or 0.
    uint32_t Within;
  };

  StringRef nameOf(uint32_t File) const {
    return llvm::sys::path::filename(Graph.Files[File]);
  }
  void include(uint32_t File, StringRef Name);
  void renumber(uint32_t File, ArrayRef<std::string> Lines,
                ArrayRef<std::pair<uint32_t, uint32_t>> Directives);
  bool addTrueLines(SmallVectorImpl<CodeLine> &Lines);
  void closeArm(uint32_t File, ArrayRef<std::string> Lines, Arm Open,
                uint32_t End, llvm::BitVector &Absent);

  Cfg &Graph;
  std::map<uint32_t, FileFacts> Facts;
  /// By the name of a file, without folders, and then by a line's number in the
  /// IR: the lines of code that `#line` may have given that number.
  llvm::StringMap<std::map<uint32_t, std::set<CodeLine>>> Renumbered;
  /// The names of the files whose numbering is not known at all.
  llvm::StringSet<> Unknown;
};
} // namespace

SourceReader::SourceReader(Cfg &Graph) : Graph(Graph) {
  for (auto [Number, File] : llvm::enumerate(Graph.UnitFiles))
    Facts[File].Units.insert(Number);
  for (const CfgSymbol &Symbol : Graph.Symbols) {
    if (Symbol.At)
      Facts[Symbol.At.File].Units.insert(Symbol.Units.begin(),
                                         Symbol.Units.end());
    auto Add = [&](CodeLine Line) {
      if (Line)
        Facts[Line.File].Lines.insert(Line.Line);
    };
    Add(Symbol.At);
    for (const CfgNode &Node : Symbol.Nodes) {
      Add(Node.At);
      llvm::for_each(Node.Lines, Add);
    }
  }
}

void SourceReader::include(uint32_t File, StringRef Name) {
  llvm::SmallString<256> Path(llvm::sys::path::parent_path(Graph.Files[File]));
  llvm::sys::path::append(Path, Name);
  llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  if (llvm::sys::fs::is_regular_file(Path))
    Facts[File].Includes.push_back(Graph.Files.intern(Path));
}

/// \p End is the line of the directive that ends the arm.
void SourceReader::closeArm(uint32_t File, ArrayRef<std::string> Lines,
                            Arm Open, uint32_t End, llvm::BitVector &Absent) {
  FileFacts &F = Facts[File];
  if (auto Next = F.Lines.lower_bound(Open.First);
      Next != F.Lines.end() && *Next < End)
    return;
  for (uint32_t Line = Open.First; Line < End; ++Line) {
    StringRef Code = Lines[Line - 1];
    if (Open.DependsOnCompiler && !Code.empty())
      F.Foreign.append(Code).push_back('\n');
    if (!Code.starts_with("#") && looksLikeStatement(Code))
      Absent.set(Line);
  }
}

/// \p Directives has the line of each `#line`, and the arm that holds it. One
/// in an arm may not be in force, so the numbering before it goes on as well.
void SourceReader::renumber(
    uint32_t File, ArrayRef<std::string> Lines,
    ArrayRef<std::pair<uint32_t, uint32_t>> Directives) {
  llvm::BitVector &HasCode = Facts[File].HasCode;
  HasCode.resize(Lines.size() + 1);
  std::vector<Numbering> Possible;
  for (uint32_t Line = 1; Line <= Lines.size(); ++Line) {
    StringRef Rest = Lines[Line - 1];
    if (Directives.empty() || Directives.front().first != Line) {
      HasCode[Line] = !Rest.starts_with("#") && !Rest.trim("{}; \t").empty();
      for (const Numbering &N : Possible)
        if (HasCode[Line])
          Renumbered[N.FileName][Line + N.Shift].insert({File, Line});
      continue;
    }
    uint32_t Within = Directives.front().second, Number = 0;
    Directives = Directives.drop_front();
    std::set<StringRef> Names{
        llvm::sys::path::filename(Rest.split('"').second.split('"').first)};
    if (Names.erase("")) {
      Names.insert(nameOf(File));
      for (const Numbering &N : Possible)
        Names.insert(N.FileName);
    }
    Rest = Rest.drop_front().ltrim();
    Rest.consume_front("line");
    bool IsPlain =
        !Rest.ltrim().take_while(llvm::isDigit).getAsInteger(10, Number);
    llvm::erase_if(Possible, [&](const Numbering &N) {
      return !Within || N.Within == Within;
    });
    for (StringRef Name : Names) {
      if (IsPlain)
        Possible.push_back({Name, Number - Line - 1, Within});
      else
        Unknown.insert(Name);
    }
  }
}

void SourceReader::read(uint32_t File) {
  StringRef Path = Graph.Files[File];
  std::string Sum = std::move(Graph.Notes[File].Hash);
  Graph.Notes.erase(File);
  if (isSystemHeader(Path))
    return;
  auto Buffer = llvm::sys::fs::is_regular_file(Path)
                    ? llvm::MemoryBuffer::getFile(Path)
                    : std::make_error_code(std::errc::invalid_argument);
  StringRef Text = Buffer ? (*Buffer)->getBuffer() : "";
  std::string Now(llvm::MD5::hash(llvm::arrayRefFromStringRef(Text)).digest());
  if (!Buffer || (!Sum.empty() && Sum != Now)) {
    // A name that only #line gives has no sum.
    if (!Sum.empty())
      Unread.push_back(Path);
    Unknown.insert(nameOf(File));
    return;
  }

  std::vector<std::string> Lines = codeLinesOf(Text);
  llvm::BitVector Absent(Lines.size() + 2);
  std::vector<Arm> Open;
  std::vector<std::pair<uint32_t, uint32_t>> Directives;
  for (uint32_t Line = 1; Line <= Lines.size(); ++Line) {
    StringRef Rest = Lines[Line - 1];
    if (!Rest.consume_front("#"))
      continue;
    ArrayRef<std::string> FromHere = ArrayRef(Lines).drop_front(Line - 1);
    StringRef Word = Rest.ltrim().take_while(llvm::isAlnum);
    StringRef Quoted = Rest.split('"').second.split('"').first;
    if (Word == "line" || (!Word.empty() && llvm::isDigit(Word.front()))) {
      Directives.emplace_back(Line, Open.empty() ? 0 : Open.back().First);
    } else if (Word == "include" && !Quoted.empty()) {
      include(File, Quoted);
    } else if (Word.starts_with("if")) {
      Open.push_back({Line, namesCompiler(FromHere)});
    } else if ((Word.starts_with("el") || Word == "endif") && !Open.empty()) {
      closeArm(File, Lines, Open.back(), Line, Absent);
      Open.back() = {Line,
                     Open.back().DependsOnCompiler || namesCompiler(FromHere)};
      if (Word == "endif")
        Open.pop_back();
    }
  }
  renumber(File, Lines, Directives);
  SourceNotes &Notes = Graph.Notes[File] = {Now};
  for (int First = Absent.find_first(); First >= 0;) {
    int End = Absent.find_next_unset(First);
    Notes.Absent.emplace_back(First, End - 1);
    First = Absent.find_next(End);
  }
}

void SourceReader::addConditionals() {
  std::vector<Digraph::Edge> IncludedBy;
  for (const auto &[File, F] : Facts)
    for (uint32_t Header : F.Includes)
      IncludedBy.emplace_back(Header, File);
  Digraph Includers(Graph.Files.size(), IncludedBy);
  for (uint32_t File = 0; File < Graph.Files.size(); ++File) {
    if (Facts[File].Foreign.empty())
      continue;
    std::set<uint32_t> Units;
    llvm::BitVector Above = findReachable(Includers, File);
    for (unsigned Includer : Above.set_bits())
      Units.insert(Facts[Includer].Units.begin(), Facts[Includer].Units.end());
    Graph.Symbols.push_back(
        {.Name = Graph.Names.intern(
             fmt::format("compiler.conditionals@{}", nameOf(File))),
         .Is = CfgSymbol::Form::Variable,
         .Seen = CfgSymbol::Linkage::Local,
         .Startup = true,
         .Units = {Units.begin(), Units.end()},
         .Nodes = {{Graph.keep(fmt::format(
             "{:016x}", llvm::xxh3_64bits(Facts[File].Foreign)))}}});
  }
}

/// gcov counts a line by its number in the IR, and llvm-cov by its true one, so
/// a witness needs both. Returns false if the true one is in doubt.
bool SourceReader::addTrueLines(SmallVectorImpl<CodeLine> &Lines) {
  for (CodeLine Line : llvm::to_vector(Lines)) {
    if (Unknown.contains(nameOf(Line.File)))
      return false;
    auto Known = Renumbered.find(nameOf(Line.File));
    if (Known == Renumbered.end() || !Known->second.contains(Line.Line))
      continue;
    std::set<CodeLine> Found = Known->second[Line.Line];
    const llvm::BitVector &HasCode = Facts[Line.File].HasCode;
    if (Line.Line < HasCode.size() && HasCode[Line.Line])
      Found.insert(Line);
    if (Found.size() > 1)
      return false;
    if (*Found.begin() != Line)
      Lines.push_back(*Found.begin());
  }
  return true;
}

void SourceReader::mendRenumberedLines() {
  if (Renumbered.empty() && Unknown.empty())
    return;
  for (CfgSymbol &Symbol : Graph.Symbols) {
    for (CfgNode &Node : Symbol.Nodes) {
      SmallVector<CodeLine> Lines(Node.Lines);
      bool IsSure = addTrueLines(Lines);
      if (IsSure && Lines.size() == Node.Lines.size())
        continue;
      // The entry keeps one line, by which coverage finds the function's name.
      if (&Node == Symbol.Nodes.data())
        Node.Lines = Node.Lines.take_front();
      else
        Node.Lines = IsSure ? Graph.keep(Lines) : std::nullopt;
      Symbol.BodyLine = 0;
    }
  }
}

void extract::consultSources(Cfg &Graph, Diagnostics &Diags) {
  SourceReader Reader(Graph);
  // Reading a file may add the headers that it includes.
  for (uint32_t File = 0; File < Graph.Files.size(); ++File)
    Reader.read(File);
  Reader.addConditionals();
  Reader.mendRenumberedLines();
  if (!Reader.Unread.empty())
    Diags
        .warning({},
                 "'{}'{} is missing, or is not the text that was compiled, so "
                 "tests are selected by whole functions there",
                 Reader.Unread.front(),
                 Reader.Unread.size() > 1
                     ? ", like " +
                           counted(Reader.Unread.size() - 1, "other file") + ","
                     : "")
        .note({}, "extract the graph where the sources were compiled, before "
                  "they change");
}
