#include "Outputs.h"

using namespace wright;
using namespace wright::retest;

void retest::adoptOutputsInTree(const Project &P, Build &Built) {
  Scanner Tree(P, Built.Files);
  Tree.addFolder(P.tree());
  for (auto &[Path, File] : Built.Files)
    if (const FileState *After = lookUp(Tree.Files, Path);
        After && File.Is == FileState::Form::Data)
      File = *After;
  for (const auto &[Path, File] : Tree.Files)
    if (File.Is == FileState::Form::Data)
      Built.Files.try_emplace(Path, File);
}

void retest::adoptOutputsInProject(const Project &P, const TestRun &Run,
                                   Baseline &New) {
  Build &Built = New.Built;
  Scanner After(P, Built.Files);
  After.addFolder(Built.Root);
  std::set<StringRef> ReadByAny, ReadByOthers;
  for (auto [Test, Past] : llvm::enumerate(New.Tests)) {
    ReadByAny.insert(Past.Reads.begin(), Past.Reads.end());
    if (!Run.Started[Test])
      ReadByOthers.insert(Past.Reads.begin(), Past.Reads.end());
  }
  FileMap Adopted;
  for (const auto &[Path, File] : After.Files) {
    if (!Run.SawAll || !differs(Built.Files, After.Files, Path) ||
        Built.Compiled.contains(Path) || Built.Read.contains(Path) ||
        (Built.Files.contains(Path)
             ? !Run.Overwritten.contains(Path)
             : ReadByAny.contains(listingOf(Path, Built.Files))))
      continue;
    New.Outputs.insert(Path);
    if (!ReadByOthers.contains(Path))
      Adopted.emplace(Path, File);
  }
  for (auto &[Path, File] : Adopted) {
    Built.Files[Path] = std::move(File);
    if (auto Groups = Run.Opened.find(Path); Groups != Run.Opened.end())
      for (const std::vector<uint32_t> &Suspects : Groups->second)
        for (uint32_t Test : Suspects)
          New.Tests[Test].Reads.insert(Path);
  }
  std::erase_if(New.Outputs, [&](const std::string &Path) {
    return !Built.Files.contains(Path);
  });
}
