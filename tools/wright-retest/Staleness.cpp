#include "Staleness.h"
#include "Stored.h"

#include "llvm/Support/Path.h"

using namespace wright;
using namespace wright::retest;

/// Whether a fresh build may read the new file \p Path: as a header that hides
/// another, or as one of a folder of data.
static bool mayBeFound(StringRef Path, const FileMap &Earlier,
                       const Build &Now) {
  StringRef Name = llvm::sys::path::filename(Path);
  if (llvm::any_of(Now.Compiled, [&](StringRef Other) {
        return Other.consume_back(Name) && Other.ends_with("/");
      }))
    return true;
  StringRef Folder = listingOf(Path, Earlier);
  if (!Now.Read.contains(std::string_view(Folder)))
    return false;
  for (auto It = Now.Read.upper_bound(std::string_view(Folder));
       It != Now.Read.end() && It->starts_with(Folder); ++It)
    if (Earlier.contains(*It) && !Now.Compiled.contains(*It) &&
        !Now.Configuring.contains(*It))
      return true;
  return false;
}

static Remedy remedyFor(Project &P, const std::string &Path,
                        const FileMap &Earlier, Build &Now) {
  const FileState *Before = lookUp(Earlier, Path),
                  *After = lookUp(Now.Files, Path);
  if (Now.Compilers.contains(Path) || Path == P.tree() + "/build.ninja" ||
      Path == P.tree() + "/CMakeCache.txt")
    return Remedy::StartAfresh;
  // The user's own build writes to the same place.
  if (Now.Products.contains(Path)) {
    removePath(Path, P.S.Diags);
    return Remedy::None;
  }
  // Ninja would trust an object or a program that was damaged since.
  if (Before && After && Before->Is != FileState::Form::Data &&
      After->Is != Before->Is)
    return Remedy::StartAfresh;
  bool IsCompiled = Now.Compiled.contains(Path);
  if (isBelow(Path, P.State) || (!IsCompiled && !isBelow(Path, Now.Root)))
    return Remedy::None;
  bool Configures = Now.Configuring.contains(Path);
  if (!IsCompiled && isDocumentation(Path, Now.Root))
    return Configures ? Remedy::Configure : Remedy::None;

  if (!IsCompiled &&
      (Before ? Now.Read.contains(Path) : mayBeFound(Path, Earlier, Now)))
    Now.Due.insert(Path);
  // Ninja does not see a change to a file that is older than the last build.
  if (Before && After && After->Written <= Now.Ended)
    return Remedy::StartAfresh;
  // The cache would keep an option's old default, and a check's old answer.
  if (Configures && !IsCompiled)
    return Remedy::ForgetCache;
  // The project may list its sources with file(GLOB).
  return Configures || !Before || !After ? Remedy::Configure : Remedy::None;
}

Remedy retest::findRemedy(Project &P, const FileMap &Earlier, Build &Now) {
  Remedy Most = Remedy::None;
  for (StringRef Path : differences(Earlier, Now.Files))
    Most = std::max(Most, remedyFor(P, Path.str(), Earlier, Now));
  return Most;
}
