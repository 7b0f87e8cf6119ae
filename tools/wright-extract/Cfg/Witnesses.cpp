#include "Witnesses.h"
#include "Sources.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace wright;
using namespace wright::extract;
using llvm::BasicBlock;
using llvm::DILocation;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

/// Where \p I is in its own function, outside all that was inlined.
static const DILocation *outermost(const Instruction &I) {
  const DILocation *At = I.getDebugLoc();
  while (At && At->getInlinedAt())
    At = At->getInlinedAt();
  return At && At->getLine() && !I.isDebugOrPseudoInst() ? At : nullptr;
}

static bool beginsHandler(const BasicBlock &Block) {
  return llvm::any_of(Block, [](const Instruction &I) {
    const auto *Call = dyn_cast<llvm::CallBase>(&I);
    return Call && Call->getCalledOperand()->getName() == "__cxa_begin_catch";
  });
}

static const llvm::AllocaInst *slotReadBy(const llvm::Value *V) {
  const auto *Load = dyn_cast<llvm::LoadInst>(V);
  return Load ? dyn_cast<llvm::AllocaInst>(Load->getPointerOperand()) : nullptr;
}

/// Whether \p I is the nameless slot for the value of `({ ... })`.
static bool holdsStatementValue(const Instruction &I) {
  const auto *Slot = dyn_cast<llvm::AllocaInst>(&I);
  if (!Slot || !Slot->hasNUses(2) || Slot->isUsedByMetadata())
    return false;
  const llvm::User *Load = *Slot->user_begin(),
                   *Other = *std::next(Slot->user_begin());
  if (!isa<llvm::LoadInst>(Load))
    std::swap(Load, Other);
  const auto *Store = dyn_cast<llvm::StoreInst>(Other);
  return isa<llvm::LoadInst>(Load) && Store &&
         !isa<llvm::Argument, llvm::ExtractValueInst, llvm::ConstantInt>(
             Store->getValueOperand()) &&
         llvm::none_of(Load->users(), llvm::IsaPred<llvm::ReturnInst>) &&
         Store->getDebugLoc() &&
         isa<llvm::DILexicalBlockBase>(Store->getDebugLoc()->getScope());
}

/// llvm-cov works out most counts by subtraction. That can give zero for a line
/// that ran if a call returns twice, or if a condition holds a `return`.
static bool isMiscounted(const llvm::Function &F) {
  return F.callsFunctionThatReturnsTwice() ||
         llvm::any_of(F.getEntryBlock(), holdsStatementValue);
}

Witnesses::Witnesses(const llvm::Function &F)
    : F(F), Written(F.getSubprogram() && !F.getSubprogram()->isArtificial()),
      // A dot marks a piece of a function, as of a coroutine.
      Optimized(!F.hasOptNone() || F.getName().contains('.')),
      Miscounted(isMiscounted(F)) {
  SmallVector<const BasicBlock *> Work;
  for (const BasicBlock &Block : F) {
    if (Block.isEHPad())
      Work.push_back(&Block);
    if (const auto *Return = dyn_cast<llvm::ReturnInst>(Block.getTerminator()))
      if (!Return->getReturnValue() ||
          isa<llvm::LoadInst>(Return->getReturnValue()))
        if (const DILocation *At = outermost(*Return))
          Epilogue = At->getLine();
  }
  while (!Work.empty()) {
    const BasicBlock *Block = Work.pop_back_val();
    if (!beginsHandler(*Block) && Unwinding.insert(Block).second)
      llvm::append_range(Work, llvm::successors(Block));
  }
}

Witnesses::Lines Witnesses::ofFunction() const {
  Lines Found;
  for (const Instruction &I : llvm::instructions(F))
    if (const DILocation *At = outermost(I))
      Found.push_back(At);
  return Found;
}

/// The condition on which \p Block ends, or null.
static const llvm::Value *conditionOf(const BasicBlock &Block) {
  if (const auto *Switch = dyn_cast<llvm::SwitchInst>(Block.getTerminator()))
    return Switch->getCondition();
  const auto *Branch = dyn_cast<llvm::BranchInst>(Block.getTerminator());
  return Branch && Branch->isConditional() ? Branch->getCondition() : nullptr;
}

/// Whether \p I may be the work of a closing brace: a destructor, a cleanup
/// function in C, or the end of a handler or of a variable-length array.
static bool isCleanupCall(const Instruction &I) {
  const auto *Call = dyn_cast<llvm::CallBase>(&I);
  if (!Call)
    return false;
  StringRef Callee = Call->getCalledOperand()->getName();
  return Callee.ends_with("D1Ev") || Callee.ends_with("D2Ev") ||
         Callee == "__cxa_end_catch" ||
         Call->getIntrinsicID() == llvm::Intrinsic::stackrestore ||
         (!Callee.starts_with("_ZN") && Call->use_empty() &&
          Call->arg_size() == 1 &&
          isa<llvm::AllocaInst>(Call->getArgOperand(0)->stripPointerCasts()));
}

/// Whether \p Variable is a flag by which Clang steers destructors.
static bool isCleanupFlag(const llvm::Value *Variable) {
  const auto *Slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(Variable);
  return Slot && llvm::all_of(Slot->users(), [](const llvm::User *User) {
           const auto *Store = dyn_cast<llvm::StoreInst>(User);
           return isa<llvm::LoadInst>(User) ||
                  (Store && isa<llvm::ConstantInt>(Store->getValueOperand()));
         });
}

/// Whether \p Jump is a break, continue, goto or return within the statement
/// that tests \p Condition, and not the end of some scope around it.
static bool isArmOf(const Instruction &Jump, const llvm::Value *Condition) {
  const auto *Test = dyn_cast<Instruction>(Condition);
  if (!Test || !Test->getDebugLoc() || !Jump.getDebugLoc())
    return false;
  const llvm::DIScope *Statement = Test->getDebugLoc()->getScope();
  for (const llvm::DIScope *Scope = Jump.getDebugLoc()->getScope();
       llvm::isa_and_nonnull<llvm::DILexicalBlockBase>(Scope);
       Scope = Scope->getScope())
    if (Scope == Statement)
      return true;
  return false;
}

Witnesses::Lines Witnesses::ofPlain(const BasicBlock &Block) const {
  const llvm::Value *Decision = nullptr;
  for (const BasicBlock *From : llvm::predecessors(&Block)) {
    if (const llvm::Value *Condition = conditionOf(*From)) {
      if (isCleanupFlag(slotReadBy(Condition)))
        return {};
      Decision = Condition;
    }
  }
  // With a phi, the block goes on with an expression that began elsewhere.
  if (!Decision || isa<llvm::PHINode>(Block.front()))
    return {};

  // A break or return may leave no instruction, and lead straight to the code
  // of a closing brace that reads zero. So there must be a real statement.
  Lines Found;
  bool HasStatement = false;
  for (const BasicBlock *Part = &Block; Part;) {
    const Instruction *End = Part->getTerminator();
    bool IsJump = isa<llvm::BranchInst>(End) && !conditionOf(*Part);
    for (const Instruction &I : *Part) {
      const DILocation *At = outermost(I);
      const auto *Store = dyn_cast<llvm::StoreInst>(&I);
      bool Leaves = (&I == End && IsJump) ||
                    (Store && isCleanupFlag(Store->getPointerOperand()));
      if (!At || At->getLine() == Epilogue || isCleanupCall(I) ||
          (Leaves && (HasStatement || !isArmOf(I, Decision))))
        continue;
      Found.push_back(At);
      HasStatement |= Leaves || Store ||
                      isa<llvm::CallBase, llvm::ReturnInst>(I) ||
                      (&I == End && conditionOf(*Part) &&
                       !isCleanupFlag(slotReadBy(conditionOf(*Part))));
    }
    const BasicBlock *Next =
        IsJump || isa<llvm::InvokeInst>(End) ? End->getSuccessor(0) : nullptr;
    Part =
        Next && Next != &Block && Next->getSinglePredecessor() ? Next : nullptr;
  }
  return HasStatement ? Found : Lines();
}

static bool isDestructor(const llvm::DISubprogram *Function) {
  return Function && Function->getName().starts_with("~");
}

/// The optimiser moves anything but a call with effects. So the first such call
/// of a block vouches for it, unless a closing brace may have made that call.
static Witnesses::Lines ofOptimized(const BasicBlock &Block) {
  auto Anchor = llvm::find_if(Block, [](const Instruction &I) {
    return isa<llvm::CallBase>(I) && I.mayHaveSideEffects() &&
           !isa<llvm::IntrinsicInst>(I);
  });
  if (Anchor == Block.end() || !Anchor->getDebugLoc() || isCleanupCall(*Anchor))
    return {};

  // The innermost function around the call that coverage is likely to count.
  const DILocation *Frame = nullptr;
  for (const DILocation *At = Anchor->getDebugLoc(); At;
       At = At->getInlinedAt()) {
    const llvm::DISubprogram *Function = At->getScope()->getSubprogram();
    if (!At->getLine() || (At->getInlinedAt() && isDestructor(Function)))
      return {};
    if (!Frame && !Function->isArtificial() &&
        !At->getFilename().starts_with("/usr/") &&
        !isSystemHeader(At->getFilename()))
      Frame = At;
  }
  Witnesses::Lines Found;
  for (const Instruction &I : Block)
    for (const DILocation *At = I.getDebugLoc(); At && Frame;
         At = At->getInlinedAt())
      if (At->getLine() && At->getInlinedAt() == Frame->getInlinedAt() &&
          (!I.isTerminator() || &I == &*Anchor))
        Found.push_back(At);
  return Found;
}

Witnesses::Lines Witnesses::of(const BasicBlock &Block) const {
  if (!Written || Miscounted || Block.isEntryBlock() ||
      Unwinding.contains(&Block))
    return {};
  return Optimized ? ofOptimized(Block) : ofPlain(Block);
}
