// lcov tracefiles, as llvm-cov, lcov 1 and lcov 2 write them. All of a module's
// files make one Coverage. O(bytes).

#include "wright/IR/Coverage.h"
#include "wright/Pass/Registry.h"
#include "wright/Support/Blanks.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace wright;

namespace {
class LcovReader {
public:
  LcovReader(Coverage &Out, Diagnostics &Diags) : Out(Out), Diags(Diags) {}

  /// Records with no TN: belong to the test \p Untitled.
  bool read(const Source &File, StringRef Untitled);

private:
  struct Seen {
    uint32_t Key, Line;
    bool Ran;
  };

  /// Each returns what is wrong with the line, or null.
  const char *readLine(StringRef Line);
  const char *readCount(StringRef Fields);
  const char *readFunction(StringRef Tag, StringRef Fields);
  uint32_t functionNamed(StringRef Name);
  uint32_t currentTest();
  void endRecord();

  Coverage &Out;
  Diagnostics &Diags;
  StringRef Title, Fallback;
  /// The source file of the open record, or empty between records.
  StringRef Path;
  std::vector<Seen> Lines, Functions;
  /// In the open record, the line of each FN: name and of each FNL: group.
  llvm::DenseMap<uint64_t, uint32_t> Starts, Leaders;
  llvm::DenseMap<uint64_t, size_t> LayoutByHash;
};
} // namespace

/// Whether a count is other than zero. Counters that overflowed are negative,
/// and large sums have an exponent.
static std::optional<bool> isPositive(StringRef Count) {
  if (!Count.empty() && llvm::all_of(Count, llvm::isDigit))
    return Count.find_first_not_of('0') != StringRef::npos;
  double Number = 0;
  if (Count.trim().empty() || Count.trim().getAsDouble(Number))
    return std::nullopt;
  return Number != 0;
}

static bool consumeField(StringRef &Fields, uint32_t &Number) {
  StringRef Rest = Fields.ltrim(' ');
  if (Rest.consumeInteger(10, Number) || !Rest.consume_front(","))
    return false;
  Fields = Rest;
  return true;
}

const char *LcovReader::readCount(StringRef Fields) {
  uint32_t Line = 0;
  std::optional<bool> Ran;
  if (consumeField(Fields, Line))
    Ran = isPositive(Fields.split(',').first);
  if (!Ran)
    return "expected DA:LINE,COUNT";
  Lines.push_back({Line, Line, *Ran});
  return nullptr;
}

uint32_t LcovReader::functionNamed(StringRef Name) {
  // llvm-cov puts "file.c:" or "file.c;" before the name of a static function.
  size_t Colon = Name.find_last_of(":;");
  if (Colon != StringRef::npos && !Name.contains("::"))
    Name = Name.substr(Colon + 1);
  return Out.FunctionNames.intern(Name);
}

const char *LcovReader::readFunction(StringRef Tag, StringRef Fields) {
  uint32_t Line = 0, Other = 0;
  if (Tag == "FN") {
    if (!consumeField(Fields, Line))
      return "expected FN:LINE,NAME";
    consumeField(Fields, Other); // lcov 2 adds the last line.
    Starts.try_emplace(functionNamed(Fields), Line);
    return nullptr;
  }
  if (Tag == "FNL") {
    if (!consumeField(Fields, Other) || Fields.consumeInteger(10, Line))
      return "expected FNL:INDEX,LINE";
    Leaders[Other] = Line;
    return nullptr;
  }
  if (Tag == "FNA") {
    if (!consumeField(Fields, Other))
      return "expected FNA:INDEX,COUNT,NAME";
    Line = Leaders.lookup(Other);
  }
  auto [Count, Name] = Fields.split(',');
  std::optional<bool> Ran = isPositive(Count);
  if (!Ran || Name.empty())
    return "expected a count and a function's name";
  Functions.push_back({functionNamed(Name), Line, *Ran});
  return nullptr;
}

uint32_t LcovReader::currentTest() {
  uint32_t Test = Out.Tests.intern(Title.empty() ? Fallback : Title);
  Out.Titled.resize(Out.Tests.size());
  if (!Title.empty())
    Out.Titled.set(Test);
  return Test;
}

void LcovReader::endRecord() {
  // A function that has no count is left out, since nothing is known of it.
  for (Seen &Function : Functions)
    if (!Function.Line)
      Function.Line = Starts.lookup(Function.Key);

  // Sorts, joins repeats, and says which of what is left ran.
  auto Join = [](std::vector<Seen> &Items) {
    auto ByKey = [](const Seen &A, const Seen &B) { return A.Key < B.Key; };
    if (!llvm::is_sorted(Items, ByKey))
      llvm::stable_sort(Items, ByKey);
    llvm::BitVector Ran(Items.size());
    size_t Kept = 0;
    for (Seen Item : Items) {
      if (!Kept || Items[Kept - 1].Key != Item.Key)
        Items[Kept++] = Item;
      if (Item.Ran)
        Ran.set(Kept - 1);
    }
    Items.resize(Kept);
    Ran.resize(Kept);
    return Ran;
  };
  Coverage::Run Run{currentTest(), Join(Lines), Join(Functions)};
  Coverage::Layout File{Path.str(), {}, {}};
  uint64_t Hash = llvm::xxh3_64bits(Path);
  for (const Seen &Line : Lines) {
    File.Lines.push_back(Line.Line);
    Hash = Hash * 31 + Line.Line;
  }
  for (const Seen &Function : Functions) {
    File.Functions.push_back({Function.Key, Function.Line});
    Hash = Hash * 31 + Function.Key;
  }
  size_t &Index =
      LayoutByHash.try_emplace(Hash >> 1, Out.Layouts.size()).first->second;
  if (Index == Out.Layouts.size() || Out.Layouts[Index].Path != File.Path ||
      Out.Layouts[Index].Lines != File.Lines ||
      Out.Layouts[Index].Functions != File.Functions) {
    Index = Out.Layouts.size();
    Out.Layouts.push_back(std::move(File));
  }
  Out.Layouts[Index].Runs.push_back(std::move(Run));
  Path = "";
  Lines.clear();
  Functions.clear();
  Starts.clear();
  Leaders.clear();
}

const char *LcovReader::readLine(StringRef Line) {
  if (!Path.empty() && Line.consume_front("DA:"))
    return readCount(Line);
  auto [Tag, Fields] = Line.split(':');
  if (Tag == "TN" || Tag == "SF" || Tag == "KF") {
    if (Fields.contains('\r'))
      return "these lines end in a bare carriage return; save them with LF";
    if (!Path.empty())
      return "expected end_of_record before this line";
    if (Tag != "TN") {
      Path = Fields.trim();
      return Path.empty() ? "expected the path of a source file" : nullptr;
    }
    Title = Fields.trim();
    if (!Title.empty())
      currentTest();
    return nullptr;
  }
  if (Line == "end_of_record") {
    if (!Path.empty())
      endRecord();
    return nullptr;
  }
  if (Tag.size() == Line.size() || !llvm::all_of(Tag, llvm::isUpper))
    return "this is not a line of an lcov tracefile";
  if (Tag != "DA" && Tag != "FN" && Tag != "FNDA" && Tag != "FNL" &&
      Tag != "FNA")
    return nullptr; // Totals, branches and versions say nothing more.
  return Path.empty() ? "expected SF:PATH before this line"
                      : readFunction(Tag, Fields);
}

bool LcovReader::read(const Source &File, StringRef Untitled) {
  Title = "";
  Fallback = Untitled;
  for (StringRef Rest = File.Text; !Rest.empty();) {
    StringRef Line;
    std::tie(Line, Rest) = Rest.split('\n');
    Line = trimBlanks(Line);
    if (Line.empty() || Line.front() == '#')
      continue;
    if (const char *Problem = readLine(Line)) {
      Diags.error(File.loc(Line), "{}", Problem);
      return false;
    }
  }
  if (!Path.empty()) {
    Diags.error(File.loc(Path),
                "this record has no end_of_record; was the file cut short?");
    return false;
  }
  currentTest(); // An empty file is a test with no history.
  return true;
}

static void readTracefiles(ArrayRef<Source> Files, Module &M, Session &S) {
  namespace path = llvm::sys::path;
  // As in a/coverage.info and b/coverage.info.
  bool ByFolder = Files.size() > 1 && llvm::all_of(Files, [&](const Source &F) {
                    return F.stem() == Files.front().stem();
                  });
  auto History = std::make_unique<Coverage>("history", Files[0].wholeFile());
  LcovReader Reader(*History, S.Diags);
  for (const Source &File : Files) {
    StringRef Folder = path::filename(path::parent_path(File.Path));
    if (!Reader.read(File,
                     ByFolder && !Folder.empty() ? Folder.str() : File.stem()))
      return;
    S.Sources.release(File);
  }
  M.add(std::move(History));
}

void registerLcovReader(Registry &R) {
  R.addReader({.Name = "lcov",
               .Extensions = {".info", ".lcov"},
               .Summary = "the lines that each test ran, as lcov tracefiles",
               .Read = readTracefiles,
               .ReadsFolders = true,
               .AllowsEmpty = true});
}
