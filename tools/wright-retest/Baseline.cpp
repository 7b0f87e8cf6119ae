#include "Baseline.h"
#include "Recorder/Protocol.h"
#include "Stored.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace wright;
using namespace wright::retest;
namespace fs = llvm::sys::fs;

const TestSet &NodeHistory::at(uint64_t Digest, uint32_t Node) const {
  auto Found = Functions.find(Digest);
  bool IsKnown = Found != Functions.end() && Node < Found->second.size();
  return Sets[IsKnown ? Found->second[Node] : 0];
}

uint32_t NodeHistory::intern(const TestSet &Tests) {
  if (Tests.none())
    return 0;
  auto [Entry, IsNew] = Interned.try_emplace(Tests, Sets.size());
  if (IsNew)
    Sets.push_back(Tests);
  return Entry->second;
}

void NodeHistory::add(uint64_t Digest, uint32_t Node, const TestSet &Tests) {
  if (Tests.none())
    return;
  std::vector<uint32_t> &Nodes = Functions[Digest];
  Nodes.resize(std::max<size_t>(Nodes.size(), Node + 1));
  if (Tests.test(Sets[Nodes[Node]]))
    Nodes[Node] = intern(TestSet(Tests) |= Sets[Nodes[Node]]);
}

void NodeHistory::carry(const NodeHistory &Old, ArrayRef<uint32_t> Numbers,
                        const llvm::DenseSet<uint64_t> &Live) {
  std::vector<TestSet> Renumbered(Old.Sets.size(), Sets.front());
  for (auto [Before, After] : llvm::zip(Old.Sets, Renumbered))
    for (unsigned Test : Before.set_bits())
      if (Numbers[Test] != NoIndex)
        After.set(Numbers[Test]);
  for (const auto &[Digest, Nodes] : Old.Functions)
    if (Live.contains(Digest))
      for (auto [Node, Set] : llvm::enumerate(Nodes))
        add(Digest, Node, Renumbered[Set]);
}

/// The ids of the modules that \p Tests load.
static std::set<std::string> modulesOf(ArrayRef<TestHistory> Tests,
                                       const Build &Built) {
  std::set<StringRef> Binaries;
  for (const TestHistory &Past : Tests)
    Binaries.insert(Past.Binaries.begin(), Past.Binaries.end());
  std::set<std::string> Ids;
  for (StringRef Path : Binaries)
    if (const FileState *File = lookUp(Built.Files, Path))
      for (const ModuleName &Name : File->Modules)
        Ids.insert(Name.Id);
  return Ids;
}

namespace {
/// Reads what the tests of one run have left.
class RecordReader {
public:
  RecordReader(Project &P, const Build &Now, std::vector<TestHistory> &Tests);

  void readTest(uint32_t Test);
  void addReads(const TestRun &Run, ArrayRef<Test> Listed);
  void addNodes(ModuleStore &Store, NodeHistory &Nodes);

private:
  struct ModuleRecord {
    TestSet Loaders;
    /// For each block; empty if no test ran it.
    std::vector<TestSet> Blocks;
  };

  Project &P;
  const Build &Now;
  std::vector<TestHistory> &Tests;
  std::vector<const FileMap::value_type *> Binaries;
  std::map<std::string, ModuleRecord> Records;
};
} // namespace

RecordReader::RecordReader(Project &P, const Build &Now,
                           std::vector<TestHistory> &Tests)
    : P(P), Now(Now), Tests(Tests) {
  for (const auto &Entry : Now.Files)
    if (Entry.second.isLinked() && !Entry.second.Modules.empty())
      Binaries.push_back(&Entry);
}

void RecordReader::readTest(uint32_t Test) {
  // Any test may have started the processes that strayed.
  std::set<std::string> Loaded;
  for (const std::string &Folder :
       {recordFolder(P, Test), P.inState(StrayFolder)}) {
    std::error_code Error;
    for (fs::directory_iterator It(Folder, Error), End; It != End && !Error;
         It.increment(Error)) {
      std::string Id = llvm::sys::path::filename(It->path()).str();
      ModuleRecord &Record = Records[Id];
      Loaded.insert(Id);
      Record.Loaders.resize(Tests.size());
      Record.Loaders.set(Test);
      std::string Flags = readFile(It->path());
      Tests[Test].IsBlind |= Flags.empty();
      for (size_t At = 0; (At = Flags.find('\1', At)) != std::string::npos;
           ++At) {
        Record.Blocks.resize(std::max(Record.Blocks.size(), At + 1));
        Record.Blocks[At].resize(Tests.size());
        Record.Blocks[At].set(Test);
      }
    }
  }

  // Loading a binary loads all its modules.
  TestHistory &Past = Tests[Test];
  std::set<StringRef> Explained;
  bool HasProgram = false;
  for (const auto *Entry : Binaries) {
    const auto &[Path, File] = *Entry;
    if (!llvm::all_of(File.Modules, [&](const ModuleName &Name) {
          return Loaded.contains(Name.Id);
        }))
      continue;
    Past.Binaries.insert(Path);
    HasProgram |= File.Is == FileState::Form::Program;
    for (const ModuleName &Name : File.Modules)
      Explained.insert(Name.Id);
  }
  Past.IsBlind |= Loaded.empty() || Explained.size() < Loaded.size();
  Past.LooksUp |= !HasProgram;
}

void RecordReader::addReads(const TestRun &Run, ArrayRef<Test> Listed) {
  // A binary that was opened to be run is judged by its graph.
  auto Add = [&](const std::string &Path, ArrayRef<uint32_t> Suspects) {
    if ((Now.Files.contains(Path) || Path.ends_with('/')) &&
        llvm::none_of(Suspects, [&](uint32_t Test) {
          return Tests[Test].Binaries.contains(Path);
        }))
      for (uint32_t Test : Suspects)
        Tests[Test].Reads.insert(Path);
  };
  for (const auto &[Path, Groups] : Run.Opened)
    for (const std::vector<uint32_t> &Suspects : Groups)
      Add(Path, Suspects);
  for (unsigned Test : Run.Started.set_bits()) {
    Tests[Test].IsBlind |= !Run.SawAll;
    for (const std::string &Path : Listed[Test].Files)
      Add(Path, Test);
  }
}

void RecordReader::addNodes(ModuleStore &Store, NodeHistory &Nodes) {
  for (const auto &[Id, Record] : Records) {
    if (!Store.has(Id)) {
      for (unsigned Test : Record.Loaders.set_bits())
        Tests[Test].IsBlind = true;
      continue;
    }
    const ModuleIndex &Index = Store.index(Id);
    for (const ModuleIndex::Symbol &Symbol : Index.Symbols)
      for (auto [Node, Block] : llvm::enumerate(Symbol.Blocks))
        if (Block < Record.Blocks.size())
          Nodes.add(Symbol.Digest, Node, Record.Blocks[Block]);
    for (uint32_t Block : Index.Lookups)
      if (Block < Record.Blocks.size())
        for (unsigned Test : Record.Blocks[Block].set_bits())
          Tests[Test].LooksUp = true;
  }
}

Baseline retest::record(Project &P, ModuleStore &Store, Build Now,
                        ArrayRef<Test> Tests, const TestRun &Run,
                        const Baseline &Old, ArrayRef<uint32_t> Kept) {
  Baseline New{std::move(Now),
               std::vector<TestHistory>(Tests.size()),
               NodeHistory(Tests.size()),
               {},
               Old.Outputs};
  std::vector<uint32_t> Numbers(Old.Tests.size(), NoIndex);
  RecordReader Reader(P, New.Built, New.Tests);
  for (auto [I, Past] : llvm::enumerate(New.Tests)) {
    // A server that a fixture starts has served only some tests this time.
    if (Kept[I] != NoIndex && (!Run.Started[I] || Tests[I].IsSetup)) {
      Past = Old.Tests[Kept[I]];
      Numbers[Kept[I]] = I;
    }
    Past.Name = Tests[I].Name;
    Past.Definition = Tests[I].Definition;
    Past.Failed = Run.Failed[I] || (Kept[I] == NoIndex && !Run.Started[I]);
    if (Run.Started[I])
      Reader.readTest(I);
  }
  Reader.addReads(Run, Tests);

  std::set<std::string> Ids = modulesOf(New.Tests, New.Built);
  Store.extract(Ids, New.Built);
  Reader.addNodes(Store, New.Nodes);
  llvm::DenseSet<uint64_t> Live;
  for (const std::string &Id : Ids)
    if (Store.has(Id))
      New.Graphs.insert(Id);
  for (const std::string &Id : New.Graphs)
    for (const ModuleIndex::Symbol &Symbol : Store.index(Id).Symbols)
      Live.insert(Symbol.Digest);
  New.Nodes.carry(Old.Nodes, Numbers, Live);
  return New;
}
