// Reduces instructions and constants to labels that leave out names, numbering
// and source positions, and keep all that decides what the code does.

#ifndef WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_LABELS_H
#define WRIGHT_TOOLS_WRIGHT_EXTRACT_CFG_LABELS_H

#include "wright/IR/Cfg.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm {
class AttributeList;
class AttributeSet;
class BasicBlock;
class Constant;
class DataLayout;
class Function;
class GEPOperator;
class GlobalValue;
class Instruction;
class Module;
class Type;
class Value;
} // namespace llvm

namespace wright::extract {

/// Whether \p G belongs to coverage instrumentation, not to the program.
bool isInstrumentation(const llvm::GlobalValue &G);
/// Whether \p G is a literal: a constant without a name of its own, which
/// refers to nothing but strings. Its bytes go into the label of each user.
bool isLiteral(const llvm::GlobalValue &G);

/// Builds one node at a time: add things, then take() it.
class Labeler {
public:
  /// \p Names has the name of each global that is no literal. If the optimiser
  /// is \p YetToRun on the module, what the code promises it counts too.
  Labeler(const llvm::Module &M, Cfg &Out,
          const llvm::DenseMap<const llvm::GlobalValue *, uint32_t> &Names,
          bool YetToRun);

  /// Starts numbering local values afresh, and adds the signature.
  void addSignature(const llvm::Function &F);
  /// Leaves out where a terminator leads.
  void addInstruction(const llvm::Instruction &I);
  void addValue(const llvm::Value &V);
  void addNumber(uint64_t Number);
  void addText(StringRef Text);
  /// The node with its label, values and uses.
  CfgNode take();

  /// The position of \p Block in its function.
  uint32_t positionOf(const llvm::BasicBlock &Block);

private:
  void addType(llvm::Type *T);
  void addAttributes(const llvm::AttributeList &List, unsigned Parameters);
  void addPromises(const llvm::AttributeSet &Set);
  void addAccess(const llvm::Instruction &I, uint64_t Alignment);
  void addDetails(const llvm::Instruction &I);
  bool addOffsets(const llvm::GEPOperator &Address);
  void addConstant(const llvm::Constant &C);
  void addGlobal(const llvm::GlobalValue &G);

  const llvm::DataLayout &Layout;
  Cfg &Out;
  const llvm::DenseMap<const llvm::GlobalValue *, uint32_t> &Names;
  const bool HeedsPromises;
  /// How __FILE__ is spelled in the main file, and in the current instruction.
  StringRef MainFile, CurrentFile;
  llvm::DenseMap<const llvm::Value *, uint32_t> Locals;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> Positions;
  /// The hashes of types and literals.
  llvm::DenseMap<const void *, uint64_t> Hashes;

  std::string Bytes;
  SmallVector<uint32_t> Values, Uses;
  uint32_t Calls = 0;
};

} // namespace wright::extract

#endif
