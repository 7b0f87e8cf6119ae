#include "Choice.h"

#include "wright/Support/Graph.h"

#include "llvm/Support/Path.h"

using namespace wright;
using namespace wright::retest;

namespace {
/// Judges the differences between the files of two builds.
class FileChanges {
public:
  FileChanges(const Project &P, const Baseline &Past, const Build &Now);

  /// Why the test that has this history must run, or "".
  std::string affects(const TestHistory &Past) const;

  /// Why every test must run, or ""; and the file to blame, unless the build
  /// reads it.
  std::string ForAll, Culprit;

private:
  bool matches(ArrayRef<std::string> Globs, StringRef Path) const;
  std::string describe(StringRef Path) const {
    return fmt::format("{} {}", P.shorten(Path),
                       !lookUp(Old.Files, Path)   ? "is new"
                       : !lookUp(Now.Files, Path) ? "was removed"
                                                  : "changed");
  }
  void judge(StringRef Path);

  const Project &P;
  const Build &Old, &Now;
  const PathSet &Outputs;
  /// For each folder that lists other files now, one of those.
  std::map<StringRef, StringRef> Listings;
  /// Some change that affects only some tests, or "".
  std::string ForSome;
};
} // namespace

FileChanges::FileChanges(const Project &P, const Baseline &Past,
                         const Build &Now)
    : P(P), Old(Past.Built), Now(Now), Outputs(Past.Outputs) {
  if (Old.Setup != Now.Setup) {
    ForAll = "the compiler, its flags or CMake's options changed";
    return;
  }
  for (StringRef Path : differences(Old.Files, Now.Files))
    if (ForAll.empty())
      judge(Path);
  for (const auto &[Object, Hash] : Now.Commands)
    if (auto Before = Old.Commands.find(Object); ForAll.empty() &&
                                                 Before != Old.Commands.end() &&
                                                 Before->second != Hash)
      ForAll = fmt::format("the flags of {} changed", P.shorten(Object));
}

/// A glob is held against the path below the project, and each folder above it.
bool FileChanges::matches(ArrayRef<std::string> Globs, StringRef Path) const {
  for (StringRef Top : {P.Source, Now.Root})
    if (StringRef Rest = Path; isBelow(Path, Top))
      for (Rest = Rest.drop_front(Top.size() + 1); !Rest.empty();
           Rest = llvm::sys::path::parent_path(Rest))
        if (matchesAnyGlob(Globs, Rest))
          return true;
  return false;
}

void FileChanges::judge(StringRef Path) {
  std::string Key = Path.str();
  const FileState *Before = lookUp(Old.Files, Path),
                  *After = lookUp(Now.Files, Path);
  bool IsIgnored = !isBelow(Path, P.State) && matches(P.Ignored, Path);
  if ((!Before || !After) && !IsIgnored)
    Listings.emplace(listingOf(Path, (Before ? Now : Old).Files), Path);
  if (Now.Compilers.contains(Key)) {
    if (Before)
      ForAll = "the compiler " + describe(Path);
  } else if (isBelow(Path, P.State) || Now.Products.contains(Key) ||
             (After && After->isLinked())) {
    if (Before && After && After->Is == FileState::Form::Object &&
        After->Modules.empty())
      ForAll = describe(Path) + ", and its code is not in the graph";
  } else if (Old.Compiled.contains(Key) || Now.Compiled.contains(Key)) {
    if (ForSome.empty() || isBelow(Path, Now.Root))
      ForSome = describe(Path);
  } else if (isBelow(Path, Now.Root) && !IsIgnored &&
             !isDocumentation(Path, Now.Root) && Path != P.JUnit) {
    // A test may have looked for a file that was not there.
    if (!Before || (!matches(P.Data, Path) && !Outputs.contains(Key))) {
      ForAll = describe(Path) + ", and it is not in the graph";
      Culprit = Now.Read.contains(Key) ? "" : P.shorten(Path);
    } else if (ForSome.empty()) {
      ForSome = describe(Path);
    }
  }
}

std::string FileChanges::affects(const TestHistory &Past) const {
  for (const std::string &Path : Past.Reads)
    if (differs(Old.Files, Now.Files, Path) &&
        (isBelow(Path, P.State) || !matches(P.Ignored, Path)))
      return describe(Path) + ", and the test may read it";
  for (const auto &[Folder, Path] : Listings)
    if (Past.Reads.contains(Folder.str()))
      return describe(Path) + ", and the test may list its folder";
  if (Past.IsBlind && !ForSome.empty())
    return ForSome + ", and the record does not show all that the test runs";
  return "";
}

/// A test that comes after an affected one may use what that leaves. And a test
/// that runs needs those that come before it, and their cleanups.
static void followDependencies(ArrayRef<Test> Tests, Choice &Made) {
  auto Spread = [&](ArrayRef<Digraph::Edge> Edges, bool Affects) {
    Digraph Next(Tests.size(), Edges);
    std::vector<uint32_t> Pending;
    for (uint32_t I = 0; I < Tests.size(); ++I)
      if (!Made.Reasons[I].empty())
        Pending.push_back(I);
    for (size_t At = 0; At < Pending.size(); ++At) {
      const std::string &Name = Tests[Pending[At]].Name;
      for (uint32_t Other : Next[Pending[At]]) {
        if (!Made.Reasons[Other].empty())
          continue;
        Made.Reasons[Other] =
            Affects ? "it depends on " + Name : Name + " needs it";
        if (Affects)
          Made.Kept[Other] = NoIndex;
        Pending.push_back(Other);
      }
    }
  };
  std::vector<Digraph::Edge> Feeds, Requires;
  for (auto [I, T] : llvm::enumerate(Tests)) {
    for (uint32_t Other : T.Needs)
      Feeds.emplace_back(Other, I);
    for (uint32_t Other : llvm::concat<const uint32_t>(T.Needs, T.Cleaners))
      Requires.emplace_back(I, Other);
  }
  Spread(Feeds, /*Affects=*/true);
  Spread(Requires, /*Affects=*/false);
}

Choice retest::chooseTests(Project &P, ModuleStore &Store, Baseline &Old,
                           const Build &Now, ArrayRef<Test> Tests) {
  FileChanges Files(P, Old, Now);
  if (!Files.ForAll.empty())
    return Choice::everything(Tests.size(), Files.ForAll, Files.Culprit);

  Choice Made = Choice::everything(Tests.size(), "it is new");
  llvm::StringMap<uint32_t> Numbers;
  for (auto [I, T] : llvm::enumerate(Tests))
    Numbers[T.Name] = I;
  std::vector<std::string> Reasons;
  std::vector<ArrayRef<std::string>> Commands;
  for (const TestHistory &Past : Old.Tests) {
    auto Found = Numbers.find(Past.Name);
    const Test *T = Found == Numbers.end() ? nullptr : &Tests[Found->second];
    Commands.push_back(T ? ArrayRef(T->Words) : std::nullopt);
    Reasons.push_back(!T || T->Definition != Past.Definition
                          ? "its command or its properties changed"
                      : Past.Failed ? "it failed last time"
                                    : Files.affects(Past));
  }
  chooseByCode(P, Store, Old, Now, Commands, Reasons);
  for (auto [I, Past] : llvm::enumerate(Old.Tests)) {
    auto Found = Numbers.find(Past.Name);
    if (Found == Numbers.end())
      continue;
    if (Reasons[I].empty())
      Made.Kept[Found->second] = I;
    Made.Reasons[Found->second] = std::move(Reasons[I]);
  }
  followDependencies(Tests, Made);
  return Made;
}
