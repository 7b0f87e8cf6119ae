// A pass plugin for Clang. It saves each module's IR in its object file, and
// makes each block set a flag as it starts. Both happen before any
// optimisation, so the flags describe just the IR that is compared.
//
// The flags are a shared mapping of a file. All processes of a test write to
// the same one, and nothing is lost if one crashes, is killed or calls _exit.

#include "Protocol.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace llvm;
using namespace wright::retest;

static std::string strayFolder() {
  Dl_info Self{};
  dladdr(reinterpret_cast<void *>(strayFolder), &Self);
  return (sys::path::parent_path(Self.dli_fname) + "/" + StrayFolder).str();
}

namespace {
class Instrumenter {
public:
  Instrumenter(Module &M, StringRef Id);
  void run();

private:
  GlobalVariable *addGlobal(Constant *Value, bool IsConstant);
  Value *text(StringRef Text) {
    return addGlobal(ConstantDataArray::getString(M.getContext(), Text), true);
  }
  Value *word(int64_t Number) { return ConstantInt::getSigned(Word, Number); }
  /// Tests often replace `open` and its like with mocks, but not `syscall`.
  Value *call(int Number, std::initializer_list<Value *> Arguments);
  void setFlag(uint64_t Block);
  void addStart(ArrayRef<uint64_t> AlwaysSet);

  Module &M;
  IRBuilder<> B;
  IntegerType *Word;
  uint64_t NumBlocks = 0, Size = 0;
  GlobalVariable *Flags, *Title;
};

struct RecordBlocks : PassInfoMixin<RecordBlocks> {
  static bool isRequired() { return true; }
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*Unused*/) {
    // The numbers of system calls are this machine's.
    if (Triple(M.getTargetTriple()).getArch() !=
        Triple(sys::getProcessTriple()).getArch())
      return PreservedAnalyses::all();
    std::string Bitcode;
    raw_string_ostream OS(Bitcode);
    WriteBitcodeToFile(M, OS);
    Instrumenter(M, utohexstr(xxh3_64bits(Bitcode), true, 16)).run();
    embedBufferInModule(M, MemoryBufferRef(Bitcode, ""), BitcodeSection);
    return PreservedAnalyses::none();
  }
};
} // namespace

Instrumenter::Instrumenter(Module &M, StringRef Id)
    : M(M), B(M.getContext()),
      Word(M.getDataLayout().getIntPtrType(M.getContext())) {
  for (const Function &F : M)
    NumBlocks += F.size();
  Align Page(sysconf(_SC_PAGESIZE));
  Size = alignTo(NumBlocks + 1, Page);
  Flags = addGlobal(Constant::getNullValue(ArrayType::get(B.getInt8Ty(), Size)),
                    false);
  Flags->setAlignment(Page);
  Title =
      addGlobal(ConstantDataArray::getString(
                    M.getContext(), Id.str() + '\0' + M.getSourceFileName()),
                true);
  Title->setSection(ModuleSection);
}

GlobalVariable *Instrumenter::addGlobal(Constant *Value, bool IsConstant) {
  auto *G = new GlobalVariable(M, Value->getType(), IsConstant,
                               GlobalValue::PrivateLinkage, Value, "wright");
  G->setAlignment(Align(1));
  GlobalValue::SanitizerMetadata Plain;
  Plain.NoAddress = Plain.NoHWAddress = true;
  G->setSanitizerMetadata(Plain);
  return G;
}

Value *Instrumenter::call(int Number,
                          std::initializer_list<Value *> Arguments) {
  SmallVector<Value *> All{word(Number)};
  All.append(Arguments);
  return B.CreateCall(
      M.getOrInsertFunction("syscall", FunctionType::get(Word, Word, true)),
      All);
}

void Instrumenter::setFlag(uint64_t Block) {
  B.CreateStore(B.getInt8(1), B.CreateConstGEP1_64(B.getInt8Ty(), Flags, Block),
                /*isVolatile=*/true)
      ->setNoSanitizeMetadata();
}

/// Adds the constructor that maps the module's file over its flags.
void Instrumenter::addStart(ArrayRef<uint64_t> AlwaysSet) {
  Function *Start = Function::createWithDefaultAttr(
      FunctionType::get(B.getVoidTy(), false), GlobalValue::InternalLinkage, 0,
      "wright.start", &M);
  Start->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  auto NewBlock = [&] { return BasicBlock::Create(M.getContext(), "", Start); };
  BasicBlock *Entry = NewBlock(), *Look = NewBlock(), *Copy = NewBlock(),
             *Next = NewBlock(), *Map = NewBlock(), *Done = NewBlock();

  B.SetInsertPoint(Entry);
  B.SetCurrentDebugLocation({});
  for (uint64_t Block : AlwaysSet)
    setFlag(Block);
  Value *Named = B.CreateCall(
      M.getOrInsertFunction("secure_getenv", B.getPtrTy(), B.getPtrTy()),
      text(RecordVariable));
  Value *Path =
      B.CreateSelect(B.CreateIsNull(Named), text(strayFolder()), Named);
  Value *Folder = call(SYS_openat, {word(AT_FDCWD), Path, word(O_PATH)});
  Value *File =
      call(SYS_openat, {Folder, Title, word(O_RDWR | O_CREAT), word(0666)});
  call(SYS_close, {Folder});
  Value *Failed = call(SYS_ftruncate, {File, word(Size)});
  B.CreateCondBr(B.CreateIsNull(Failed), Look, Done);

  // Another module's constructor may have run code of this one already.
  B.SetInsertPoint(Look);
  PHINode *Index = B.CreatePHI(Word, 2);
  Value *Flag = B.CreateGEP(B.getInt8Ty(), Flags, Index);
  B.CreateCondBr(B.CreateIsNull(B.CreateLoad(B.getInt8Ty(), Flag, true)), Next,
                 Copy);
  B.SetInsertPoint(Copy);
  call(SYS_pwrite64, {File, Flag, word(1), Index});
  B.CreateBr(Next);
  B.SetInsertPoint(Next);
  Value *Following = B.CreateAdd(Index, word(1));
  Index->addIncoming(word(0), Entry);
  Index->addIncoming(Following, Next);
  B.CreateCondBr(B.CreateICmpULT(Following, word(NumBlocks)), Look, Map);

  B.SetInsertPoint(Map);
  call(SYS_mmap, {Flags, word(Size), word(PROT_READ | PROT_WRITE),
                  word(MAP_SHARED | MAP_FIXED), File, word(0)});
  B.CreateBr(Done);
  B.SetInsertPoint(Done);
  call(SYS_close, {File});
  B.CreateRetVoid();
  appendToGlobalCtors(M, Start, /*Priority=*/0);
}

void Instrumenter::run() {
  SmallVector<uint64_t> AlwaysSet;
  uint64_t Number = 0;
  for (Function &F : M) {
    // `const` and `pure` no longer hold.
    if (!F.empty())
      F.removeFnAttr(Attribute::Memory);
    for (BasicBlock &Block : F) {
      if (F.hasFnAttribute(Attribute::Naked)) {
        AlwaysSet.push_back(Number++);
        continue;
      }
      B.SetInsertPoint(Block.getFirstNonPHIOrDbgOrAlloca());
      setFlag(Number++);
    }
  }
  addStart(AlwaysSet);
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "wright-recorder", "1", [](PassBuilder &P) {
            P.registerPipelineStartEPCallback(
                [](ModulePassManager &Passes, OptimizationLevel) {
                  Passes.addPass(RecordBlocks());
                });
          }};
}
