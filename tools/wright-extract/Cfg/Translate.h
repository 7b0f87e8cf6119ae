// One LLVM module as a graph.

#ifndef WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_TRANSLATE_H
#define WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_TRANSLATE_H

#include "wright/IR/Cfg.h"

namespace llvm {
class Module;
} // namespace llvm

namespace wright::extract {

/// For each symbol, the block that each of its nodes is in, counting all the
/// blocks of the module in order. A variable has none.
using NodeBlocks = std::vector<std::vector<uint32_t>>;

/// The graph has one unit. The name of each local symbol ends in "@", for a
/// Merger to add the unit's. A caller that asks for \p Blocks gets those in
/// place of the nodes' lines, and gives a module that the optimiser has yet to
/// see. O(size of the module).
std::unique_ptr<Cfg> translate(const llvm::Module &M,
                               NodeBlocks *Blocks = nullptr);

} // namespace wright::extract

#endif
