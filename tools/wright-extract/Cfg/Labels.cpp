#include "Labels.h"

#include "wright/Support/Text.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace wright;
using namespace wright::extract;
using llvm::dyn_cast;
using llvm::isa;

bool extract::isInstrumentation(const llvm::GlobalValue &G) {
  static constexpr StringRef Prefixes[] = {
      "__profc_",   "__profd_",       "__profn_",        "__profvp_",
      "__profbm_",  "__covrec_",      "__llvm_gcov",     "__llvm_internal_gcov",
      "__llvm_prf", "__llvm_profile", "__llvm_coverage", "llvm.instrprof."};
  return llvm::any_of(Prefixes, [&](StringRef Start) {
    return G.getName().starts_with(Start);
  });
}

static const llvm::Constant *privateConstant(const llvm::Value *V) {
  const auto *Variable = dyn_cast<llvm::GlobalVariable>(V);
  return Variable && Variable->hasPrivateLinkage() && Variable->isConstant() &&
                 !Variable->hasSection()
             ? Variable->getInitializer()
             : nullptr;
}

/// Whether \p V is made of numbers and of pointers to strings.
static bool isPlainData(const llvm::Value *V) {
  if (const auto *Whole = dyn_cast<llvm::ConstantAggregate>(V))
    return llvm::all_of(Whole->operand_values(), isPlainData);
  return isa<llvm::ConstantData>(V) ||
         llvm::isa_and_nonnull<llvm::ConstantData>(privateConstant(V));
}

bool extract::isLiteral(const llvm::GlobalValue &G) {
  const llvm::Constant *Held = privateConstant(&G);
  return Held && isPlainData(Held);
}

Labeler::Labeler(
    const llvm::Module &M, Cfg &Out,
    const llvm::DenseMap<const llvm::GlobalValue *, uint32_t> &Names,
    bool YetToRun)
    : Layout(M.getDataLayout()), Out(Out), Names(Names),
      HeedsPromises(YetToRun), MainFile(M.getSourceFileName()) {}

void Labeler::addNumber(uint64_t Number) {
  char Buffer[sizeof Number];
  llvm::support::endian::write64le(Buffer, Number);
  Bytes.append(Buffer, sizeof Buffer);
}

void Labeler::addText(StringRef Text) {
  addNumber(Text.size());
  Bytes += Text;
}

CfgNode Labeler::take() {
  CfgNode Node{Out.keep(fmt::format("{:016x}", llvm::xxh3_64bits(Bytes)))};
  Node.Values = Out.keep(Values);
  Node.Uses = Out.keep(Uses);
  Node.Calls = std::exchange(Calls, 0);
  Bytes.clear();
  Values.clear();
  Uses.clear();
  CurrentFile = "";
  return Node;
}

uint32_t Labeler::positionOf(const llvm::BasicBlock &Block) {
  if (!Positions.contains(&Block))
    for (auto [I, Sibling] : llvm::enumerate(*Block.getParent()))
      Positions[&Sibling] = I;
  return Positions[&Block];
}

/// By structure, since the names of types are renumbered as freely as values.
void Labeler::addType(llvm::Type *T) {
  if (auto Known = Hashes.find(T); Known != Hashes.end()) {
    addNumber(Known->second);
    return;
  }
  std::string Outer = std::exchange(Bytes, "");
  if (const auto *Struct = dyn_cast<llvm::StructType>(T)) {
    addText(Struct->isPacked() ? "packed" : "struct");
  } else if (T->isArrayTy()) {
    addText("array");
    addNumber(T->getArrayNumElements());
  } else if (T->isFunctionTy()) {
    addText(T->isFunctionVarArg() ? "variadic" : "function");
  } else {
    llvm::raw_string_ostream(Bytes) << *T;
  }
  for (llvm::Type *Part : T->subtypes())
    addType(Part);
  addNumber(Hashes[T] = llvm::xxh3_64bits(std::exchange(Bytes, Outer)));
}

/// With `nonnull`, say, the optimiser drops a test for null. Two are left out:
/// `dereferenceable`, which any new field changes, and `nounwind`, which Clang
/// infers from the whole body.
void Labeler::addPromises(const llvm::AttributeSet &Set) {
  using llvm::Attribute;
  if (!HeedsPromises)
    return;
  for (Attribute::AttrKind Kind :
       {Attribute::NonNull, Attribute::NoAlias, Attribute::NoCapture,
        Attribute::NoReturn, Attribute::ReturnsTwice, Attribute::Alignment,
        Attribute::AllocSize, Attribute::Memory}) {
    const Attribute Made = Set.getAttribute(Kind);
    addNumber(Made.isIntAttribute() ? Made.getValueAsInt() + 1
                                    : uint64_t(Made.isValid()));
  }
}

/// A load or a store promises an alignment, and that other types lie elsewhere.
void Labeler::addAccess(const llvm::Instruction &I, uint64_t Alignment) {
  if (!HeedsPromises)
    return;
  addNumber(Alignment);
  if (const llvm::MDNode *Tag = I.getMetadata(llvm::LLVMContext::MD_tbaa))
    for (const llvm::Metadata *Field :
         llvm::cast<llvm::MDNode>(Tag->getOperand(1))->operands())
      if (const auto *Type = dyn_cast<llvm::MDString>(Field))
        addText(Type->getString());
}

/// Those that decide how arguments are passed always count. The rest are
/// promises, whose effects show in the code once it is optimised.
void Labeler::addAttributes(const llvm::AttributeList &List,
                            unsigned Parameters) {
  using llvm::Attribute;
  for (unsigned I = 0; I <= Parameters; ++I) {
    llvm::AttributeSet Set = I ? List.getParamAttrs(I - 1) : List.getRetAttrs();
    uint64_t Flags = 0;
    for (Attribute::AttrKind Kind : {Attribute::ZExt, Attribute::SExt,
                                     Attribute::InReg, Attribute::StructRet})
      Flags = Flags * 2 + Set.hasAttribute(Kind);
    addNumber(Flags);
    if (llvm::Type *Copied = Set.getByValType())
      addType(Copied);
    addPromises(Set);
  }
  addPromises(List.getFnAttrs());
}

void Labeler::addSignature(const llvm::Function &F) {
  Locals.clear();
  addType(F.getFunctionType());
  addNumber(F.getCallingConv());
  addAttributes(F.getAttributes(), F.arg_size());
  addText(F.getFnAttribute("target-features").getValueAsString());
  addText(F.getFnAttribute("denormal-fp-math").getValueAsString());
}

void Labeler::addGlobal(const llvm::GlobalValue &G) {
  if (auto Named = Names.find(&G); Named != Names.end()) {
    addText("symbol");
    Uses.push_back(Named->second);
    return;
  }
  addText("literal");
  if (!isLiteral(G))
    return;
  const llvm::Constant *Held =
      llvm::cast<llvm::GlobalVariable>(G).getInitializer();
  // __FILE__ differs between two checkouts of the same code.
  if (const auto *Text = dyn_cast<llvm::ConstantDataSequential>(Held);
      Text && Text->isCString()) {
    StringRef Path = Text->getAsCString();
    if (Path == MainFile ||
        (!CurrentFile.empty() && Path.ends_with(CurrentFile) &&
         (Path == CurrentFile || llvm::sys::path::is_absolute(Path)))) {
      addText(llvm::sys::path::filename(Path));
      return;
    }
  }
  if (!Hashes.contains(Held)) {
    std::string Outer = std::exchange(Bytes, "");
    addConstant(*Held);
    Hashes[Held] = llvm::xxh3_64bits(std::exchange(Bytes, Outer));
  }
  addNumber(Hashes[Held]);
}

/// As bytes, so that a new last field leaves the uses of the others alone.
bool Labeler::addOffsets(const llvm::GEPOperator &Address) {
  unsigned Width = Layout.getIndexSizeInBits(Address.getPointerAddressSpace());
  llvm::MapVector<llvm::Value *, llvm::APInt> Scaled;
  llvm::APInt Fixed(Width, 0);
  if (Address.getType()->isVectorTy() ||
      !Address.collectOffset(Layout, Width, Scaled, Fixed)) {
    addType(Address.getSourceElementType());
    return false;
  }
  addValue(*Address.getPointerOperand());
  addNumber(Fixed.getLimitedValue());
  for (const auto &[Index, Scale] : Scaled) {
    addValue(*Index);
    addNumber(Scale.getLimitedValue());
  }
  return true;
}

void Labeler::addConstant(const llvm::Constant &C) {
  auto AddBits = [&](const llvm::APInt &Bits) {
    for (uint64_t Word : ArrayRef(Bits.getRawData(), Bits.getNumWords()))
      addNumber(Word);
  };
  if (const auto *Global = dyn_cast<llvm::GlobalValue>(&C)) {
    addGlobal(*Global);
    return;
  }
  addNumber(C.getValueID());
  addType(C.getType());
  if (const auto *Integer = dyn_cast<llvm::ConstantInt>(&C)) {
    AddBits(Integer->getValue());
  } else if (const auto *Real = dyn_cast<llvm::ConstantFP>(&C)) {
    AddBits(Real->getValueAPF().bitcastToAPInt());
  } else if (const auto *Data = dyn_cast<llvm::ConstantDataSequential>(&C)) {
    addText(Data->getRawDataValues());
  } else if (const auto *Expression = dyn_cast<llvm::ConstantExpr>(&C)) {
    addText(Expression->getOpcodeName());
    if (const auto *Address = dyn_cast<llvm::GEPOperator>(&C))
      if (addOffsets(*Address))
        return;
  }
  for (const llvm::Value *Operand : C.operand_values())
    addValue(*Operand);
}

void Labeler::addValue(const llvm::Value &V) {
  if (const auto *C = dyn_cast<llvm::Constant>(&V)) {
    addConstant(*C);
  } else if (const auto *Argument = dyn_cast<llvm::Argument>(&V)) {
    addText("argument");
    addNumber(Argument->getArgNo());
  } else if (const auto *Block = dyn_cast<llvm::BasicBlock>(&V)) {
    addNumber(positionOf(*Block));
  } else if (const auto *Asm = dyn_cast<llvm::InlineAsm>(&V)) {
    addText(Asm->getAsmString());
    addText(Asm->getConstraintString());
    addNumber(Asm->hasSideEffects() + 2 * Asm->getDialect());
  } else if (const auto *Meta = dyn_cast<llvm::MetadataAsValue>(&V)) {
    const llvm::Metadata *Held = Meta->getMetadata();
    if (const auto *Tuple = dyn_cast<llvm::MDNode>(Held))
      Held = Tuple->getNumOperands() ? Tuple->getOperand(0).get() : nullptr;
    const auto *Text = llvm::dyn_cast_or_null<llvm::MDString>(Held);
    addText(Text ? Text->getString() : "metadata");
  } else {
    addText("local");
    Values.push_back(Locals.try_emplace(&V, Locals.size()).first->second);
    // A stack slot is described where it is used, so that a new variable
    // changes only the code that has it.
    if (const auto *Slot = dyn_cast<llvm::AllocaInst>(&V)) {
      addNumber(Slot->getAllocationSize(Layout)
                    .value_or(Layout.getTypeAllocSize(Slot->getAllocatedType()))
                    .getKnownMinValue());
      addNumber(Slot->getAlign().value());
    }
  }
}

/// What an instruction holds besides its opcode, flags and operands.
void Labeler::addDetails(const llvm::Instruction &I) {
  auto AddAll = [&](auto Numbers) {
    for (auto Number : Numbers)
      addNumber(Number);
  };
  auto AddOrder = [&](llvm::AtomicOrdering Order) {
    addNumber(static_cast<unsigned>(Order));
    addNumber(llvm::getAtomicSyncScopeID(&I).value_or(0));
    addNumber(I.isVolatile());
  };
  if (const auto *Call = dyn_cast<llvm::CallBase>(&I)) {
    addType(Call->getFunctionType());
    addNumber(Call->getCallingConv());
    addAttributes(Call->getAttributes(), Call->arg_size());
    for (unsigned B = 0; B < Call->getNumOperandBundles(); ++B)
      addText(Call->getOperandBundleAt(B).getTagName());
  } else if (const auto *Load = dyn_cast<llvm::LoadInst>(&I)) {
    AddOrder(Load->getOrdering());
    addAccess(I, Load->getAlign().value());
  } else if (const auto *Store = dyn_cast<llvm::StoreInst>(&I)) {
    AddOrder(Store->getOrdering());
    addAccess(I, Store->getAlign().value());
  } else if (const auto *Compare = dyn_cast<llvm::CmpInst>(&I)) {
    addNumber(Compare->getPredicate());
  } else if (const auto *Extract = dyn_cast<llvm::ExtractValueInst>(&I)) {
    AddAll(Extract->getIndices());
  } else if (const auto *Insert = dyn_cast<llvm::InsertValueInst>(&I)) {
    AddAll(Insert->getIndices());
  } else if (const auto *Shuffle = dyn_cast<llvm::ShuffleVectorInst>(&I)) {
    AddAll(Shuffle->getShuffleMask());
  } else if (const auto *Pad = dyn_cast<llvm::LandingPadInst>(&I)) {
    addNumber(Pad->isCleanup());
    addValue(*I.getFunction()->getPersonalityFn());
  } else if (const auto *Update = dyn_cast<llvm::AtomicRMWInst>(&I)) {
    addNumber(Update->getOperation());
    AddOrder(Update->getOrdering());
  } else if (const auto *Swap = dyn_cast<llvm::AtomicCmpXchgInst>(&I)) {
    addNumber(Swap->isWeak());
    AddOrder(Swap->getSuccessOrdering());
    AddOrder(Swap->getFailureOrdering());
  } else if (const auto *Fence = dyn_cast<llvm::FenceInst>(&I)) {
    AddOrder(Fence->getOrdering());
  }
}

/// The argument in which an assertion passes __LINE__ for its message, if \p I
/// is such a call. Moving an assertion changes no outcome.
static const llvm::Use *lineArgument(const llvm::Instruction &I) {
  static constexpr StringRef Reporters[] = {
      "__assert_fail",
      "__assert_rtn",
      "_ZN7testing8internal12AssertHelperC",
      "_ZN7testing8internal12CodeLocationC",
      "_ZN7testing8internal16SuiteApiResolver",
      "_ZN7testing8internal8GTestLogC",
      "_ZN7testing11ScopedTraceC",
      "25AddTestSuiteInstantiation",
      "20TypedTestSuitePState",
      "18InternalExpectedAt",
      "26InternalDefaultActionSetAt"};
  const auto *Call = dyn_cast<llvm::CallBase>(&I);
  if (!Call || llvm::none_of(Reporters, [&](StringRef Part) {
        return Call->getCalledOperand()->getName().contains(Part);
      }))
    return nullptr;
  for (const llvm::Use &Argument : llvm::reverse(Call->args()))
    if (isa<llvm::ConstantInt>(Argument))
      return &Argument;
  return nullptr;
}

/// Whether \p Operand is a function that its user runs, now or at exit.
static bool isCalled(const llvm::Use &Operand) {
  const auto *Call = dyn_cast<llvm::CallBase>(Operand.getUser());
  const auto *Callee = dyn_cast<llvm::GlobalValue>(Operand);
  return Call && Callee && !isLiteral(*Callee) && !isInstrumentation(*Callee) &&
         (Call->isCallee(&Operand) ||
          (Operand.getOperandNo() == 0 &&
           Call->getCalledOperand()->getName().ends_with("atexit")));
}

void Labeler::addInstruction(const llvm::Instruction &I) {
  CurrentFile = I.getDebugLoc() ? I.getDebugLoc()->getFilename() : "";
  addText(I.getOpcodeName());
  addNumber(I.getRawSubclassOptionalData());
  addType(I.getType());
  if (!I.getType()->isVoidTy())
    addValue(I);
  addDetails(I);
  if (const auto *Switch = dyn_cast<llvm::SwitchInst>(&I)) {
    addValue(*Switch->getCondition());
    return;
  }
  if (const auto *Address = dyn_cast<llvm::GEPOperator>(&I))
    if (addOffsets(*Address))
      return;
  const llvm::Use *Line = lineArgument(I);
  for (const llvm::Use &Operand : I.operands()) {
    if (isCalled(Operand) && Uses.size() < CfgNode::MaxCalls)
      Calls |= 1U << Uses.size();
    if (&Operand != Line && !isa<llvm::BasicBlock>(Operand))
      addValue(*Operand);
  }
}
