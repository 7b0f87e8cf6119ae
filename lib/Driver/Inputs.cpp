#include "Inputs.h"
#include "Frontend/Data/Parser.h"

#include "JsonKind.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>
#include <set>

using namespace wright;
namespace fs = llvm::sys::fs;

static void loadFile(StringRef Path, const ReaderInfo &Reader, Session &S,
                     std::vector<Input> &Inputs) {
  std::optional<Source> File = S.Sources.load(Path, Reader.Holds, S.Diags);
  if (!File)
    return;
  if (File->Text.ltrim().empty() && !Reader.AllowsEmpty)
    S.Diags.error(File->wholeFile(), "this file is empty");
  else
    Inputs.push_back({&Reader, *File});
}

static void loadFolder(StringRef Path, const ReaderInfo *Forced,
                       const Registry &Known, Session &S,
                       std::vector<Input> &Inputs) {
  std::map<std::string, const ReaderInfo *> Found;
  std::set<std::string> Unknown;
  std::error_code Error;
  for (fs::recursive_directory_iterator It(Path, Error, false), End;
       It != End && !Error; It.increment(Error)) {
    if (fs::is_directory(It->path()))
      continue;
    const ReaderInfo *Reader = Known.readerFor(It->path());
    bool IsHidden = llvm::sys::path::filename(It->path()).starts_with(".");
    if ((Reader || !IsHidden) && (!Forced || Reader != Forced))
      if (const ReaderInfo *Claimant = findClaimant(It->path(), Known);
          Claimant && Claimant->ReadsFolders && (!Forced || Claimant == Forced))
        Reader = Claimant;
    bool IsUnknown = !Reader && !IsHidden;
    // Logs are rotated to any name.
    if (IsUnknown && Forced && !Forced->SharesFolders)
      Reader = Forced;
    if (Reader && Reader->ReadsFolders && (!Forced || Reader == Forced))
      Found[It->path()] = Reader;
    else if (IsUnknown)
      Unknown.insert(It->path());
  }
  // Such a reader gets the folder itself too, for the other files in it.
  const ReaderInfo *Sharer = Forced && Forced->SharesFolders ? Forced : nullptr;
  for (const auto &[File, Reader] : Found)
    Sharer = Reader->SharesFolders ? Reader : Sharer;
  if (Sharer)
    Inputs.push_back({Sharer, S.Sources.add(Path.rtrim('/').str() + "/", "")});
  if (Error)
    S.Diags.error({}, "cannot read '{}': {}", Path, Error.message());
  else if (Found.empty() && !Sharer)
    S.Diags.error({}, "'{}' is a folder; name the files to read", Path);
  else if (!Unknown.empty() && !Sharer)
    S.Diags.warning(
        {}, "left '{}'{} unread; -x KIND reads files with any extension",
        *Unknown.begin(),
        Unknown.size() > 1 ? " and " + counted(Unknown.size() - 1, "other file")
                           : "");
  for (const auto &[File, Reader] : Found)
    loadFile(File, *Reader, S, Inputs);
}

std::vector<StringRef> wright::chooseKinds(const Invocation &Job,
                                           const Registry &Known) {
  std::vector<StringRef> Kinds(Job.Inputs.size() + Job.Baselines.size());
  if (Job.InputKinds.empty())
    return Kinds;
  auto IsUnclear = [&](StringRef Path) { return !Known.readerFor(Path); };
  const auto &[NumEarly, First] = Job.InputKinds.front();
  bool IsForAll =
      NumEarly == Job.Inputs.size() && llvm::none_of(Job.Inputs, IsUnclear);
  for (size_t I = 0; I < NumEarly; ++I)
    if (IsForAll || IsUnclear(Job.Inputs[I]))
      Kinds[I] = First;
  for (const auto &[Before, Kind] : Job.InputKinds)
    std::fill(Kinds.begin() + Before, Kinds.begin() + Job.Inputs.size(), Kind);
  for (auto [I, Path] : llvm::enumerate(Job.Baselines)) {
    StringRef Extension = llvm::sys::path::extension(Path);
    auto Like = llvm::find_if(Job.Inputs, [&](StringRef Input) {
      return llvm::sys::path::extension(Input) == Extension;
    });
    Kinds[Job.Inputs.size() + I] = Like != Job.Inputs.end()
                                       ? Kinds[Like - Job.Inputs.begin()]
                                   : IsUnclear(Path) ? StringRef(First)
                                                     : "";
  }
  return Kinds;
}

void wright::loadInput(StringRef Path, StringRef Kind, const Registry &Known,
                       Session &S, std::vector<Input> &Inputs) {
  const ReaderInfo *Reader = nullptr;
  if (!Kind.empty()) {
    Reader = Known.findReader(Kind, S.Diags);
    if (!Reader)
      return;
  }
  if (Path != "-" && fs::is_directory(Path)) {
    loadFolder(Path, Reader, Known, S, Inputs);
    return;
  }
  if (!Reader)
    Reader = findClaimant(Path, Known);
  if (!Reader)
    Reader = Known.readerFor(Path == "-"         ? ".wrt"
                             : isJsonLines(Path) ? ".jsonl"
                                                 : Path);
  if (Reader) {
    loadFile(Path, *Reader, S, Inputs);
    return;
  }
  if (std::error_code Error = fs::access(Path, fs::AccessMode::Exist)) {
    S.Diags.error({}, "cannot read '{}': {}", Path, Error.message());
    return;
  }
  std::vector<std::string> Kinds;
  for (const ReaderInfo &R : Known.readers())
    Kinds.push_back(R.Name.str());
  llvm::sort(Kinds);
  S.Diags.error({},
                "cannot tell what '{}' holds from its extension{}; say so with "
                "-x KIND, where KIND is {}",
                Path, Path.ends_with_insensitive(".json") ? " or members" : "",
                listed(Kinds, "or"));
}

std::vector<Input> wright::splitInput(const Input &Whole) {
  std::vector<Input> Pieces;
  StringRef Rest = Whole.File.Text;
  const char *Start = Rest.begin();
  auto Cut = [&](const char *End) {
    Pieces.push_back(
        {Whole.Reader, Whole.File.slice(StringRef(Start, End - Start))});
  };
  while (!Rest.empty()) {
    StringRef Line = Rest.take_front(Rest.find('\n'));
    Rest = Rest.substr(Line.size() + 1);
    auto [Comment, Dashes] = Line.trim().split(' ');
    if (Dashes == "-----" && !Comment.empty() && Comment.size() <= 2) {
      Cut(Line.begin());
      Start = Rest.begin();
    }
  }
  Cut(Whole.File.Text.end());
  return Pieces;
}

void wright::readInputs(ArrayRef<Input> Inputs, Module &M, Session &S) {
  llvm::MapVector<const ReaderInfo *, std::vector<Source>> Groups;
  for (const Input &In : Inputs)
    Groups[In.Reader].push_back(In.File);
  for (const auto &[Reader, Files] : Groups)
    Reader->Read(Files, M, S);
  for (const auto &[Reader, Files] : Groups)
    if (Reader->Link)
      Reader->Link(M, S);
  for (Statechart *Chart : M.all<Statechart>())
    data::understand(*Chart, propertiesOf(*Chart, M));
}

/// Whether \p Found, the diagnostics of \p File, object to most of it.
static bool isMostlyWrong(const Source &File, ArrayRef<Diagnostic> Found) {
  constexpr size_t Several = 6;
  if (Found.size() < Several || llvm::none_of(Found, [](const Diagnostic &D) {
        return D.Level == Severity::Error;
      }))
    return false;
  // Readers stop after many errors, so the rest of the file tells nothing.
  constexpr size_t Many = 100;
  StringRef Text = File.Text;
  if (Found.size() > Many)
    Text = Text.take_front(Found[Many].Where.Offset - File.Base);
  size_t Lines = llvm::count_if(llvm::split(Text, '\n'), [](StringRef Line) {
    return !Line.trim().empty();
  });
  return Found.size() * 3 > Lines * 2;
}

void wright::condenseErrors(ArrayRef<Input> Inputs, Diagnostics &Diags) {
  std::vector<Diagnostic> All = Diags.take();
  for (ArrayRef<Diagnostic> Rest = All; !Rest.empty();) {
    uint32_t File = Rest.front().Where.File;
    ArrayRef<Diagnostic> Found = Rest.take_while(
        [&](const Diagnostic &D) { return D.Where.File == File; });
    Rest = Rest.drop_front(Found.size());
    const Input *In = llvm::find_if(
        Inputs, [&](const Input &Any) { return Any.File.File == File; });
    if (In == Inputs.end() || !isMostlyWrong(In->File, Found)) {
      for (const Diagnostic &D : Found)
        Diags.report(D.Level, D.Where, D.Message).Notes = D.Notes;
      continue;
    }
    Diags.error(Found.front().Where, "{}", Found.front().Message)
        .note(In->File.wholeFile(),
              "most lines are refused too; the file is read as '{}' ({}), and "
              "-x KIND picks another reader",
              In->Reader->Name, In->Reader->Summary);
  }
}
