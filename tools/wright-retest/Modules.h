// The graph of each module, extracted once and kept in the state folder.

#ifndef WRIGHT_TOOLS_WRIGHT_RETEST_MODULES_H
#define WRIGHT_TOOLS_WRIGHT_RETEST_MODULES_H

#include "Build.h"

#include "wright/IR/Cfg.h"

#include "llvm/Support/MemoryBuffer.h"

namespace wright::retest {

/// What is needed of a module without reading its graph. Names are hashed.
struct ModuleIndex {
  struct Symbol {
    uint64_t Name = 0, Digest = 0;
    /// For a function, the block of each node.
    std::vector<uint32_t> Blocks;
    /// For a variable, the names in its value.
    std::vector<uint64_t> Uses;

    bool isFunction() const { return !Blocks.empty(); }
    void fields(auto &Each) { Each(Name, Digest, Blocks, Uses); }
  };

  std::vector<Symbol> Symbols;
  /// The names that it uses, less those of its own functions.
  std::vector<uint64_t> Uses;
  /// The blocks that load a library, or look up a symbol by its name.
  std::vector<uint32_t> Lookups;

  void fields(auto &Each) { Each(Symbols, Uses, Lookups); }
};

/// A hash of a symbol's name and of all that it does. History is kept by this,
/// so the copies of an inline function share theirs, and a function keeps its
/// own wherever its lines move.
uint64_t digestOf(const Cfg &Graph, const CfgSymbol &Symbol);

class ModuleStore {
public:
  explicit ModuleStore(Project &P) : P(P) {}

  /// Extracts those of \p Ids that are not kept yet, from the objects of \p
  /// Now.
  void extract(const std::set<std::string> &Ids, const Build &Now);
  /// Whether the module is kept, undamaged. The next two need that.
  bool has(const std::string &Id);
  const ModuleIndex &index(const std::string &Id);
  std::unique_ptr<Cfg> graph(const std::string &Id);
  /// Removes all others.
  void keepOnly(const std::set<std::string> &Ids);

private:
  struct Entry {
    std::unique_ptr<llvm::MemoryBuffer> File;
    std::optional<StringRef> Bytes;
    std::optional<ModuleIndex> Index;
  };

  std::string pathOf(StringRef Id) const {
    return P.inState("modules/") + Id.str();
  }

  Project &P;
  std::map<std::string, Entry> Loaded;
};

} // namespace wright::retest

#endif
