#include "Translate.h"

#include "Labels.h"
#include "Witnesses.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace wright;
using namespace wright::extract;
using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::GlobalValue;
using llvm::Instruction;
using llvm::isa;

namespace {
class Translator {
public:
  Translator(const llvm::Module &M, Cfg &Out, NodeBlocks *Blocks)
      : M(M), Out(Out), Blocks(Blocks), Label(M, Out, Names, Blocks != nullptr),
        Library(llvm::Triple(M.getTargetTriple())) {}

  void run();

private:
  void findTests(const llvm::Function &F);
  void nameGlobals();
  CodeLine lineOf(const llvm::DIFile *File, unsigned Line);
  ArrayRef<CodeLine> keepLines(const Witnesses::Lines &Locations,
                               SmallVector<CodeLine> Lines = {});
  CfgSymbol &addSymbol(const GlobalValue &G, CfgSymbol::Form Is);
  void addStartup(StringRef Name);
  void addVariable(const llvm::GlobalVariable &Variable);
  void addStartupList(const llvm::GlobalVariable &List);
  void addSectionOrders();
  void addFunction(const llvm::Function &F);
  void addLines(const llvm::Function &F, CfgSymbol &Symbol);
  bool isIgnored(const Instruction &I);
  void addBlock(const BasicBlock &Block, std::vector<CfgNode> &Nodes);
  SmallVector<CfgEdge> edgesOf(const BasicBlock &Block,
                               std::vector<CfgNode> &Nodes);

  const llvm::Module &M;
  Cfg &Out;
  NodeBlocks *Blocks;
  uint32_t NumBlocks = 0;
  llvm::DenseMap<const GlobalValue *, uint32_t> Names;
  Labeler Label;
  llvm::TargetLibraryInfoImpl Library;
  llvm::DenseMap<const llvm::DIFile *, uint32_t> Files;
  llvm::DenseMap<const llvm::Value *, std::vector<std::string>> Tests;
  /// The static initialisers that only register one test with GoogleTest.
  llvm::DenseSet<const llvm::Value *> Registrars;
  /// Of the current function: what counts coverage, and each block's nodes.
  llvm::DenseSet<const llvm::Value *> Counting;
  llvm::DenseMap<const BasicBlock *, uint32_t> First, Last;
};
} // namespace

void Translator::findTests(const llvm::Function &F) {
  if (!F.getName().starts_with("_ZN7testing8internal23MakeAndRegisterTestInfo"))
    return;
  for (const llvm::User *User : F.users()) {
    const auto *Call = dyn_cast<llvm::CallBase>(User);
    StringRef Suite, Name;
    if (!Call || Call->arg_size() < 2 ||
        !llvm::getConstantStringInfo(Call->getArgOperand(0), Suite) ||
        !llvm::getConstantStringInfo(Call->getArgOperand(1), Name))
      continue;
    const llvm::Function *Caller = Call->getFunction();
    Tests[Caller].push_back((Suite + "." + Name).str());
    if (Caller->getName().starts_with("__cxx_global_var_init"))
      Registrars.insert(Caller);
  }
}

/// LLVM tells local names apart by a suffix from one counter for the module,
/// which any new string moves. Here each name has a counter of its own.
void Translator::nameGlobals() {
  llvm::StringMap<unsigned> Taken;
  for (const GlobalValue &G : M.global_values()) {
    if (isLiteral(G) || isInstrumentation(G))
      continue;
    std::string Name = GlobalValue::dropLLVMManglingEscape(G.getName()).str();
    if (G.hasLocalLinkage() || G.hasAppendingLinkage()) {
      auto [Stem, Suffix] = StringRef(Name).rsplit('.');
      if (Registrars.contains(&G))
        Name = "register." + Tests[&G].front();
      else if (llvm::all_of(Suffix, llvm::isDigit))
        Name = Stem.str();
      if (unsigned Earlier = Taken[Name]++)
        Name += fmt::format(".{}", Earlier);
      Name += '@';
    }
    Names[&G] = Out.Names.intern(Name);
  }
}

CodeLine Translator::lineOf(const llvm::DIFile *File, unsigned Line) {
  if (!File || !Line)
    return {};
  auto [Entry, IsNew] = Files.try_emplace(File);
  if (IsNew) {
    namespace path = llvm::sys::path;
    llvm::SmallString<256> Path;
    if (!path::is_absolute(File->getFilename()))
      Path = File->getDirectory();
    path::append(Path, File->getFilename());
    path::remove_dots(Path, /*remove_dot_dot=*/true);
    Entry->second = Out.Files.intern(Path);
    if (auto Sum = File->getChecksum();
        Sum && Sum->Kind == llvm::DIFile::CSK_MD5 && !Blocks)
      Out.Notes[Entry->second].Hash = Sum->Value;
  }
  return {Entry->second, Line};
}

ArrayRef<CodeLine> Translator::keepLines(const Witnesses::Lines &Locations,
                                         SmallVector<CodeLine> Lines) {
  for (const llvm::DILocation *At : Locations)
    Lines.push_back(lineOf(At->getFile(), At->getLine()));
  llvm::erase(Lines, CodeLine());
  sortUnique(Lines);
  return Out.keep(Lines);
}

CfgSymbol &Translator::addSymbol(const GlobalValue &G, CfgSymbol::Form Is) {
  CfgSymbol &Symbol = Out.Symbols.emplace_back();
  Symbol.Name = Names.lookup(&G);
  Symbol.Is = Is;
  if (G.hasLocalLinkage() || G.hasAppendingLinkage())
    Symbol.Seen = CfgSymbol::Linkage::Local;
  else if (G.hasLinkOnceLinkage() || G.hasWeakODRLinkage() ||
           G.hasAvailableExternallyLinkage())
    Symbol.Seen = CfgSymbol::Linkage::Inline;
  // Which of two definitions the linker takes.
  Label.addNumber(G.isInterposable());
  // Whether another library can find it.
  if (Symbol.Seen == CfgSymbol::Linkage::Exported && G.hasHiddenVisibility())
    Label.addText("hidden");
  return Symbol;
}

/// Makes what was added to the label a variable that affects every test.
void Translator::addStartup(StringRef Name) {
  Out.Symbols.push_back({.Name = Out.Names.intern(Name),
                         .Is = CfgSymbol::Form::Variable,
                         .Seen = CfgSymbol::Linkage::Local,
                         .Startup = true,
                         .Nodes = {Label.take()}});
}

/// Whether \p F does nothing but register tests. Such a function comes with a
/// new file of tests, and leaves the others alone.
static bool onlyCalls(const llvm::Function &F,
                      const llvm::DenseSet<const llvm::Value *> &Callees) {
  return !F.empty() &&
         llvm::all_of(llvm::instructions(F), [&](const Instruction &I) {
           const auto *Call = dyn_cast<llvm::CallBase>(&I);
           return isa<llvm::ReturnInst>(I) ||
                  (Call && Callees.contains(Call->getCalledOperand()));
         });
}

void Translator::addStartupList(const llvm::GlobalVariable &List) {
  bool IsEmpty = true;
  for (const llvm::Value *Item : List.getInitializer()->operand_values()) {
    const auto *Entry = dyn_cast<llvm::ConstantStruct>(Item);
    const auto *F =
        Entry ? dyn_cast<llvm::Function>(Entry->getOperand(1)) : nullptr;
    if (F && (isInstrumentation(*F) || onlyCalls(*F, Registrars)))
      continue;
    Label.addValue(*Item);
    IsEmpty = false;
  }
  if (!IsEmpty)
    addStartup(Out.Names[Names.lookup(&List)]);
}

void Translator::addVariable(const llvm::GlobalVariable &Variable) {
  StringRef Name = Variable.getName();
  if (Name == "llvm.global_ctors" || Name == "llvm.global_dtors")
    addStartupList(Variable);
  if (Name.starts_with("llvm.") || Variable.getSection() == "llvm.metadata")
    return;
  const llvm::Constant *Initial = Variable.getInitializer();
  bool IsTable = Name.starts_with("_ZTV") && isa<llvm::ConstantStruct>(Initial);
  CfgSymbol &Symbol = addSymbol(Variable, IsTable ? CfgSymbol::Form::Table
                                                  : CfgSymbol::Form::Variable);
  // Code finds the members of a section without naming them.
  Symbol.Startup = Variable.hasSection();
  SmallVector<llvm::DIGlobalVariableExpression *> Described;
  Variable.getDebugInfo(Described);
  if (!Described.empty())
    Symbol.At = lineOf(Described[0]->getVariable()->getFile(),
                       Described[0]->getVariable()->getLine());
  Label.addText(Variable.getSection());
  Label.addNumber(Variable.isThreadLocal());
  Label.addNumber(Variable.getAlign().valueOrOne().value());
  if (!IsTable)
    Label.addValue(*Initial);
  Symbol.Nodes.push_back(Label.take());
  if (!IsTable)
    return;
  for (const llvm::Value *Part : Initial->operand_values()) {
    SmallVector<const llvm::Value *> Slots{Part};
    if (const auto *Array = dyn_cast<llvm::ConstantArray>(Part))
      Slots.assign(Array->value_op_begin(), Array->value_op_end());
    for (const llvm::Value *Slot : Slots) {
      Label.addValue(*Slot);
      Symbol.Nodes.push_back(Label.take());
    }
  }
}

/// The members of a section lie in the order in which they are defined.
void Translator::addSectionOrders() {
  llvm::MapVector<StringRef, SmallVector<const GlobalValue *>> Sections;
  for (const llvm::GlobalVariable &Variable : M.globals())
    if (Variable.hasSection() && Variable.getSection() != "llvm.metadata" &&
        !Variable.isDeclaration() && Names.contains(&Variable))
      Sections[Variable.getSection()].push_back(&Variable);
  for (const auto &[Section, Members] : Sections) {
    if (Members.size() < 2)
      continue;
    for (const GlobalValue *Member : Members)
      Label.addValue(*Member);
    addStartup(fmt::format("section.{}@", Section));
  }
}

/// Whether \p I has no bearing on what the program does.
bool Translator::isIgnored(const Instruction &I) {
  if (I.isTerminator())
    return false;
  const auto *Slot = dyn_cast<llvm::AllocaInst>(&I);
  if (I.isDebugOrPseudoInst() || I.isLifetimeStartOrEnd() ||
      isa<llvm::NoAliasScopeDeclInst>(I) || (Slot && Slot->isStaticAlloca()))
    return true;
  if (const auto *Call = dyn_cast<llvm::CallInst>(&I))
    if (Registrars.contains(Call->getCalledOperand()))
      return true;
  bool Counts = llvm::any_of(I.operand_values(), [&](const llvm::Value *V) {
    if (!isa<llvm::Constant>(V))
      return Counting.contains(V);
    const auto *G = dyn_cast<GlobalValue>(V->stripInBoundsConstantOffsets());
    return G && isInstrumentation(*G);
  });
  if (Counts)
    Counting.insert(&I);
  return Counts;
}

/// A node ends with each instruction whose result is not used, as a statement
/// does. So the cuts do not depend on how the source is laid out.
void Translator::addBlock(const BasicBlock &Block,
                          std::vector<CfgNode> &Nodes) {
  First[&Block] = Nodes.size();
  CodeLine At;
  for (const Instruction &I : Block) {
    if (isIgnored(I) || isa<llvm::PHINode>(I))
      continue;
    Label.addInstruction(I);
    if (const llvm::DILocation *Here = I.getDebugLoc(); Here && !At)
      At = lineOf(Here->getFile(), Here->getLine());
    if (!I.isTerminator() && !I.use_empty())
      continue;
    CfgNode &Node = Nodes.emplace_back(Label.take());
    Node.At = std::exchange(At, {});
    if (!I.isTerminator())
      Node.Next = Out.keep(
          SmallVector<CfgEdge>{{CfgEdge::Default, uint32_t(Nodes.size())}});
  }
  Last[&Block] = Nodes.size() - 1;
}

/// What the phis of a successor take from \p Block is a node on that edge.
SmallVector<CfgEdge> Translator::edgesOf(const BasicBlock &Block,
                                         std::vector<CfgNode> &Nodes) {
  const Instruction *End = Block.getTerminator();
  SmallVector<CfgEdge> Edges;
  for (unsigned I = 0; I < End->getNumSuccessors(); ++I) {
    const BasicBlock *To = End->getSuccessor(I);
    std::string Key = I ? std::to_string(I) : "";
    if (const auto *Switch = dyn_cast<llvm::SwitchInst>(End); Switch && I)
      Key = llvm::toString(
          (Switch->case_begin() + (I - 1))->getCaseValue()->getValue(), 10,
          true);
    else if (isa<llvm::IndirectBrInst>(End))
      Key = fmt::format("block{}.{}", Label.positionOf(*To), I);
    else if (isa<llvm::BranchInst>(End) && End->getNumSuccessors() == 2)
      Key = I ? "false" : "true";
    else if (isa<llvm::InvokeInst>(End) && I)
      Key = "unwind";
    Edges.push_back({Out.keep(Key), First[To]});

    bool Assigns = false;
    for (const llvm::PHINode &Phi : To->phis()) {
      if (Counting.contains(&Phi))
        continue;
      Label.addValue(Phi);
      Label.addValue(*Phi.getIncomingValueForBlock(&Block));
      Assigns = true;
    }
    if (Assigns) {
      CfgNode Assignment = Label.take();
      Assignment.At = Nodes[Last[&Block]].At;
      Assignment.Next =
          Out.keep(SmallVector<CfgEdge>{{CfgEdge::Default, First[To]}});
      Edges.back().To = Nodes.size();
      Nodes.push_back(Assignment);
    }
  }
  return Edges;
}

void Translator::addFunction(const llvm::Function &F) {
  CfgSymbol &Symbol = addSymbol(F, CfgSymbol::Form::Function);
  // The program's own malloc or operator new also serves the libraries.
  llvm::LibFunc Replaced{};
  Symbol.Startup = Symbol.Seen == CfgSymbol::Linkage::Exported &&
                   Library.getLibFunc(F.getName(), Replaced);
  Symbol.Tests = Tests.lookup(&F);
  llvm::sort(Symbol.Tests);
  Label.addSignature(F);
  CfgNode &Entry = Symbol.Nodes.emplace_back(Label.take());
  Entry.Next = Out.keep(SmallVector<CfgEdge>{{CfgEdge::Default, 1}});
  if (const llvm::DISubprogram *Source = F.getSubprogram())
    Entry.At = Symbol.At = lineOf(Source->getFile(), Source->getLine());

  Counting.clear();
  First.clear();
  Last.clear();
  uint32_t FirstBlock = NumBlocks - F.size();
  std::vector<uint32_t> BlockOf;
  for (auto [I, Block] : llvm::enumerate(F)) {
    addBlock(Block, Symbol.Nodes);
    BlockOf.resize(Symbol.Nodes.size(), FirstBlock + I);
  }
  for (auto [I, Block] : llvm::enumerate(F)) {
    SmallVector<CfgEdge> Edges = edgesOf(Block, Symbol.Nodes);
    Symbol.Nodes[Last[&Block]].Next = Out.keep(Edges);
    BlockOf.resize(Symbol.Nodes.size(), FirstBlock + I);
  }
  if (!Blocks) {
    addLines(F, Symbol);
    return;
  }
  Blocks->resize(Out.Symbols.size());
  Blocks->back() = std::move(BlockOf);
}

void Translator::addLines(const llvm::Function &F, CfgSymbol &Symbol) {
  Witnesses Evidence(F);
  if (Evidence.isWritten()) {
    const llvm::DISubprogram *Source = F.getSubprogram();
    Symbol.BodyLine = Source->getScopeLine();
    SmallVector<CodeLine> Head;
    if (Evidence.isOptimized())
      Head = {Symbol.At, lineOf(Source->getFile(), Symbol.BodyLine)};
    Symbol.Nodes.front().Lines = keepLines(Evidence.ofFunction(), Head);
  }
  for (const BasicBlock &Block : F)
    Symbol.Nodes[First[&Block]].Lines = keepLines(Evidence.of(Block));
}

void Translator::run() {
  const llvm::DIFile *Main = M.debug_compile_units().empty()
                                 ? nullptr
                                 : (*M.debug_compile_units_begin())->getFile();
  Out.addUnit(Out.name(),
              Main ? lineOf(Main, 1).File : Out.Files.intern(Out.name()));
  for (const llvm::Function &F : M)
    findTests(F);
  nameGlobals();
  for (const GlobalValue &G : M.global_values()) {
    const auto *F = dyn_cast<llvm::Function>(&G);
    NumBlocks += F ? F->size() : 0;
    if (G.isDeclaration() || !Names.contains(&G))
      continue;
    if (F) {
      addFunction(*F);
    } else if (const auto *Variable = dyn_cast<llvm::GlobalVariable>(&G)) {
      addVariable(*Variable);
    } else { // An alias or an indirect function.
      CfgSymbol &Symbol = addSymbol(G, CfgSymbol::Form::Variable);
      Label.addNumber(G.getValueID());
      Label.addValue(*G.getOperand(0));
      Symbol.Nodes.push_back(Label.take());
    }
  }
  addSectionOrders();
  // Clang 19 announces <iostream> this way.
  StringRef Assembly = StringRef(M.getModuleInlineAsm()).trim();
  if (!Assembly.empty() && Assembly != ".globl _ZSt21ios_base_library_initv") {
    Label.addText(Assembly);
    addStartup("asm@");
  }
}

std::unique_ptr<Cfg> extract::translate(const llvm::Module &M,
                                        NodeBlocks *Blocks) {
  auto Out = std::make_unique<Cfg>(M.getSourceFileName());
  Translator(M, *Out, Blocks).run();
  if (Blocks)
    Blocks->resize(Out->Symbols.size());
  return Out;
}
