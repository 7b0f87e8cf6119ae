#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringExtras.h"

using namespace wright;

template <typename Info>
static void addUnique(std::vector<Info> &Known, Info New, StringRef What,
                      std::vector<std::string> &Clashes) {
  if (llvm::any_of(Known, [&](const Info &I) { return I.Name == New.Name; }))
    Clashes.push_back(fmt::format("the {} '{}'", What, New.Name));
  else
    Known.push_back(std::move(New));
}

void Registry::addPass(PassInfo Info) {
  addUnique(Passes, std::move(Info), "pass", Clashes);
}

void Registry::addReader(ReaderInfo Info) {
  addUnique(Readers, std::move(Info), "reader", Clashes);
}

void Registry::addEmitter(EmitterInfo Info) {
  addUnique(Emitters, std::move(Info), "format", Clashes);
}

namespace {
struct LoweringPass final : AnyPass {
  void options(OptionSet & /*Options*/) override {}
  PassResult run(Unit *U, PassContext &Ctx) override {
    Ctx.module().bringForward(*U);
    return PassResult::unchanged();
  }
};

class UnitEmitter final : public Emitter {
public:
  using Writer = std::function<void(Unit &, raw_ostream &, PassContext &)>;

  UnitEmitter(raw_ostream &OS, std::vector<StringRef> Accepted, Writer Write)
      : OS(OS), Accepted(std::move(Accepted)), Write(std::move(Write)) {}

  void finish(PassContext &Ctx) override {
    Unit *Chosen = Ctx.requireOne(Accepted);
    if (!Chosen)
      return;
    for (const Unit *U : Ctx.module().units()) {
      for (const Unit *From = U->source(); From; From = From->source()) {
        if (From == Chosen && U->isTransformed()) {
          Ctx.diags().error({},
                            "the pipeline changed '{}' as {}, and this format "
                            "holds only the {} that it came from",
                            U->name(), U->kind(), Chosen->kind());
          return;
        }
      }
    }
    Write(*Chosen, OS, Ctx);
  }

private:
  raw_ostream &OS;
  std::vector<StringRef> Accepted;
  Writer Write;
};
} // namespace

void Registry::addLoweringPass(StringRef Name, StringRef Summary,
                               StringRef Kind) {
  addPass({Name,
           Summary,
           {Kind},
           PassRole::Transform,
           false,
           [] { return std::make_unique<LoweringPass>(); },
           true});
}

void Registry::addUnitEmitter(StringRef Name, std::vector<StringRef> Extensions,
                              StringRef Summary,
                              std::vector<StringRef> Accepted,
                              UnitEmitter::Writer Write) {
  addEmitter({Name, std::move(Extensions), Summary,
              [Accepted = std::move(Accepted),
               Write = std::move(Write)](raw_ostream &OS, Session &) {
                return std::make_unique<UnitEmitter>(OS, Accepted, Write);
              }});
}

template <typename Info>
static const Info *findByName(ArrayRef<Info> Known, StringRef Name,
                              StringRef What, Diagnostics &Diags) {
  std::vector<StringRef> Names;
  for (const Info &I : Known) {
    if (I.Name == Name)
      return &I;
    Names.push_back(I.Name);
  }
  Diagnostic &D = Diags.error({}, "unknown {} '{}'", What, Name);
  if (closestName(Name, Names))
    D.suggest(Name, Names);
  else
    D.Message += "; -print-passes lists them all";
  return nullptr;
}

const PassInfo *Registry::findPass(StringRef Name, Diagnostics &Diags) const {
  return findByName(passes(), Name, "pass", Diags);
}

const ReaderInfo *Registry::findReader(StringRef Name,
                                       Diagnostics &Diags) const {
  return findByName(readers(), Name, "kind of input", Diags);
}

const EmitterInfo *Registry::findEmitter(StringRef Name,
                                         Diagnostics &Diags) const {
  return findByName(emitters(), Name, "output format", Diags);
}

/// The longest ending wins, so that ".suite.json" is not taken for ".json".
template <typename Info>
static const Info *findByExtension(ArrayRef<Info> Known, StringRef Path) {
  const Info *Best = nullptr;
  size_t BestSize = 0;
  for (const Info &I : Known) {
    for (StringRef Extension : I.Extensions) {
      if (Extension.size() > BestSize &&
          Path.ends_with_insensitive(Extension)) {
        Best = &I;
        BestSize = Extension.size();
      }
    }
  }
  return Best;
}

const ReaderInfo *Registry::readerFor(StringRef Path) const {
  return findByExtension(readers(), Path);
}

const EmitterInfo *Registry::emitterFor(StringRef Path) const {
  return findByExtension(emitters(), Path);
}

std::optional<std::vector<const LoweringInfo *>>
Registry::route(StringRef From, ArrayRef<StringRef> Accepted) const {
  std::vector<StringRef> Reached{From};
  std::vector<std::vector<const LoweringInfo *>> Routes(1);
  for (size_t I = 0; I < Reached.size(); ++I) {
    if (llvm::is_contained(Accepted, Reached[I]))
      return Routes[I];
    for (const LoweringInfo &L : Lowerings) {
      if (L.From == Reached[I] && !llvm::is_contained(Reached, L.To)) {
        Reached.push_back(L.To);
        Routes.push_back(Routes[I]);
        Routes.back().push_back(&L);
      }
    }
  }
  return std::nullopt;
}

template <typename Info>
static void describeEach(raw_ostream &OS, StringRef Heading,
                         ArrayRef<Info> Known) {
  std::vector<const Info *> Sorted;
  for (const Info &I : Known)
    Sorted.push_back(&I);
  llvm::sort(Sorted, [](auto *A, auto *B) { return A->Name < B->Name; });
  OS << Heading << ":\n";
  for (const Info *I : Sorted) {
    OS << fmt::format("  {:<14} {}", I->Name, I->Summary);
    if constexpr (std::is_same_v<Info, PassInfo>) {
      if (!I->Accepts.empty())
        OS << " [" << llvm::join(I->Accepts, ", ") << ']';
      OS << '\n';
      OptionSet Options;
      std::unique_ptr<AnyPass> Pass = I->Create();
      Pass->options(Options);
      Options.describe(OS);
    } else {
      if (!I->Extensions.empty())
        OS << " [" << llvm::join(I->Extensions, " ") << ']';
      OS << '\n';
    }
  }
}

void Registry::describe(raw_ostream &OS) const {
  describeEach(OS, "Passes (-passes), with the kinds they run on", passes());
  OS << "\nLowerings, run as needed:\n";
  for (const LoweringInfo &L : Lowerings)
    OS << "  " << L.From << " -> " << L.To << '\n';
  describeEach(OS, "\nInputs (-x)", readers());
  describeEach(OS, "\nOutputs (-emit)", emitters());
}
