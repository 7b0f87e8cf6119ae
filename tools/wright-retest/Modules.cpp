#include "Modules.h"
#include "Recorder/Protocol.h"
#include "Stored.h"

#include "Frontend/Code/CfgReader.h"
#include "wright-extract/Cfg/Merge.h"
#include "wright-extract/Cfg/Translate.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::retest;
namespace fs = llvm::sys::fs;

uint64_t retest::digestOf(const Cfg &Graph, const CfgSymbol &Symbol) {
  Packer All;
  auto AddText = [&](StringRef Text) {
    All.Bytes.append(Text).push_back('\0');
  };
  AddText(Graph.Names[Symbol.Name]);
  All(Symbol.Is, Symbol.Startup);
  for (const CfgNode &Node : Symbol.Nodes) {
    AddText(Node.Label);
    size_t NumUses = Node.Uses.size(), NumEdges = Node.Next.size();
    All(Node.Values, NumUses, NumEdges);
    for (uint32_t Name : Node.Uses)
      AddText(Graph.Names[Name]);
    for (const CfgEdge &Edge : Node.Next) {
      AddText(Edge.Key);
      All(Edge.To);
    }
  }
  return llvm::xxh3_64bits(All.Bytes);
}

static ModuleIndex indexOf(const Cfg &Graph, extract::NodeBlocks Blocks) {
  ModuleIndex Index;
  llvm::BitVector Used(Graph.Names.size()), Own(Graph.Names.size());
  for (auto [Symbol, BlockOf] : llvm::zip_equal(Graph.Symbols, Blocks)) {
    ModuleIndex::Symbol &Entry = Index.Symbols.emplace_back();
    Entry.Name = llvm::xxh3_64bits(Graph.Names[Symbol.Name]);
    Entry.Digest = digestOf(Graph, Symbol);
    Entry.Blocks = std::move(BlockOf);
    Own[Symbol.Name] = Symbol.isFunction();
    for (auto [Position, Node] : llvm::enumerate(Symbol.Nodes)) {
      for (uint32_t Name : Node.Uses) {
        Used.set(Name);
        if (!Symbol.isFunction())
          Entry.Uses.push_back(llvm::xxh3_64bits(Graph.Names[Name]));
        else if (Graph.Names[Name].ends_with("dlsym") ||
                 Graph.Names[Name] == "dlvsym" || Graph.Names[Name] == "dlopen")
          Index.Lookups.push_back(Entry.Blocks[Position]);
      }
    }
  }
  for (unsigned Name : Used.reset(Own).set_bits())
    Index.Uses.push_back(llvm::xxh3_64bits(Graph.Names[Name]));
  return Index;
}

/// The index and the graph of the module in \p Object, or "" if it has none.
static std::string extractModule(const std::string &Object, StringRef Tag) {
  std::string Bytes = readFile(Object);
  llvm::LLVMContext Context;
  auto M = llvm::expectedToOptional(
      llvm::parseBitcodeFile({sectionOf(Bytes, BitcodeSection), ""}, Context));
  if (!M)
    return "";
  extract::NodeBlocks Blocks;
  std::unique_ptr<Cfg> Untagged = extract::translate(**M, &Blocks);
  Cfg Graph("module");
  extract::Merger(Graph).add(*Untagged, Tag);
  ModuleIndex Index = indexOf(Graph, std::move(Blocks));
  Packer Out;
  Out(Index);
  // A NUL, which the text of a graph never holds, parts the two.
  llvm::raw_string_ostream OS(Out.Bytes);
  Graph.print(OS << '\0');
  return std::move(Out.Bytes);
}

void ModuleStore::extract(const std::set<std::string> &Ids, const Build &Now) {
  // If this fails, so does each write, and says why.
  std::ignore = fs::create_directory(pathOf(""));
  std::set<std::string> Started;
  std::mutex Writing;
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(P.S.Threads));
  for (const auto &Entry : Now.Files) {
    const FileState &File = Entry.second;
    if (File.Is != FileState::Form::Object || File.Modules.size() != 1)
      continue;
    const ModuleName &Name = File.Modules[0];
    if (!Ids.contains(Name.Id) || has(Name.Id) ||
        !Started.insert(Name.Id).second)
      continue;
    Pool.async([this, &Entry, &Name, &Writing] {
      std::string Bytes = extractModule(Entry.first, P.shorten(Name.Source));
      std::lock_guard Lock(Writing);
      if (!Bytes.empty())
        writeFile(pathOf(Name.Id), seal(Bytes), P.S.Diags);
    });
  }
  Pool.wait();
  for (const std::string &Id : Started)
    Loaded.erase(Id);
}

bool ModuleStore::has(const std::string &Id) {
  auto [Found, IsNew] = Loaded.try_emplace(Id);
  Entry &Kept = Found->second;
  if (!IsNew)
    return Kept.Bytes.has_value();
  if (auto File = llvm::MemoryBuffer::getFile(pathOf(Id))) {
    Kept.File = std::move(*File);
    Kept.Bytes = unseal(Kept.File->getBuffer());
  }
  return Kept.Bytes.has_value();
}

const ModuleIndex &ModuleStore::index(const std::string &Id) {
  Entry &Kept = Loaded.at(Id);
  if (Kept.Index)
    return *Kept.Index;
  ModuleIndex &Index = Kept.Index.emplace();
  Unpacker{Kept.Bytes.value_or("")}(Index);
  return Index;
}

std::unique_ptr<Cfg> ModuleStore::graph(const std::string &Id) {
  Source Text;
  Text.Text = Loaded.at(Id).Bytes.value_or("").rsplit('\0').second;
  auto Graph = std::make_unique<Cfg>(Id);
  return readCfg(Text, *Graph, P.S.Diags) ? std::move(Graph) : nullptr;
}

void ModuleStore::keepOnly(const std::set<std::string> &Ids) {
  std::error_code Error;
  for (fs::directory_iterator It(pathOf(""), Error), End; It != End && !Error;
       It.increment(Error))
    if (!Ids.contains(llvm::sys::path::filename(It->path()).str()))
      removePath(It->path(), P.S.Diags);
}
