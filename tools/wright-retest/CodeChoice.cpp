// Hands the code that changed to the selection that `select` uses. Each binary
// lists its modules, which pairs them between the builds. Only the modules that
// changed are read, and those that a change in data can lead to.

#include "Choice.h"

#include "Analysis/Code/CodeSelection.h"
#include "wright-extract/Cfg/Merge.h"

#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>

using namespace wright;
using namespace wright::retest;

namespace {
class BlockHistory final : public History {
public:
  BlockHistory(const Cfg &Graph, const NodeHistory &Nodes)
      : Graph(Graph), Nodes(Nodes) {
    IsWhole = true;
  }

  Evidence about(uint32_t Symbol, uint32_t Node) const override {
    auto [Digest, IsNew] = Digests.try_emplace(Symbol);
    if (IsNew)
      Digest->second = digestOf(Graph, Graph.Symbols[Symbol]);
    const TestSet &Ran = Nodes.at(Digest->second, Node);
    return {Ran, TestSet(Ran).flip()};
  }

private:
  const Cfg &Graph;
  const NodeHistory &Nodes;
  mutable llvm::DenseMap<uint32_t, uint64_t> Digests;
};

class CodeChooser {
public:
  CodeChooser(Project &P, ModuleStore &Store, Baseline &Old, const Build &Now,
              ArrayRef<ArrayRef<std::string>> Commands,
              std::vector<std::string> &Reasons)
      : P(P), Store(Store), Old(Old), Now(Now), Commands(Commands),
        Reasons(Reasons) {}

  void run();

private:
  /// A module's id in the old build and in the new.
  using Versions = std::pair<std::string, std::string>;
  struct Use {
    StringRef Source;
    TestSet Holders;
  };

  void select(const TestSet &Tests, const std::string &Reason) {
    for (unsigned Test : Tests.set_bits())
      if (Reasons[Test].empty())
        Reasons[Test] = Reason;
  }
  void pairModules();
  void dropUnrelatedModules();
  void compareDeclaredTests(const Cfg &Before, const Cfg &After, const Use &In);
  void compareExports(const Cfg &Before, const Cfg &After, const Use &In);

  Project &P;
  ModuleStore &Store;
  Baseline &Old;
  const Build &Now;
  ArrayRef<ArrayRef<std::string>> Commands;
  std::vector<std::string> &Reasons;
  std::map<Versions, Use> Modules;
  /// The tests in which code outside the graph may use any exported symbol.
  TestSet Open;
};
} // namespace

void CodeChooser::pairModules() {
  std::map<StringRef, TestSet> Loaders;
  for (auto [Test, Past] : llvm::enumerate(Old.Tests))
    for (const std::string &Path : Past.Binaries)
      if (Reasons[Test].empty())
        Loaders.try_emplace(Path, Reasons.size()).first->second.set(Test);
  auto HasSameSource = [](const ModuleName &A, const ModuleName &B) {
    return A.Source == B.Source;
  };
  for (const auto &[Path, Tests] : Loaders) {
    const FileState *Before = lookUp(Old.Built.Files, Path),
                    *After = lookUp(Now.Files, Path);
    std::string Name = P.shorten(Path).str();
    if (!Before || !After) {
      select(Tests, Name + " was removed");
    } else if (!std::ranges::equal(Before->Modules, After->Modules,
                                   HasSameSource)) {
      select(Tests, Name + " links other objects, or in another order");
    } else if (Before->Modules == After->Modules &&
               Before->Hash != After->Hash) {
      select(Tests, Name + " changed, though none of its sources did");
    } else {
      // A library that needs a missing symbol links, but does not load.
      for (unsigned Test : Tests.set_bits())
        if (Before->Symbols != After->Symbols && Old.Tests[Test].LooksUp &&
            Reasons[Test].empty())
          Reasons[Test] = Name + " exports or imports other symbols, and the "
                                 "test finds some by name";
      for (auto [From, To] : llvm::zip(Before->Modules, After->Modules)) {
        Use &In = Modules[{From.Id, To.Id}];
        In.Source = P.shorten(To.Source);
        In.Holders |= Tests;
      }
    }
  }

  std::set<std::string> Fresh;
  for (const auto &[Ids, In] : Modules)
    Fresh.insert(Ids.second);
  Store.extract(Fresh, Now);
  std::erase_if(Modules, [&](const auto &Entry) {
    const auto &[Ids, In] = Entry;
    bool IsKnown = Store.has(Ids.first) && Store.has(Ids.second);
    if (!IsKnown && Ids.first != Ids.second)
      select(In.Holders, In.Source.str() + " changed, and has no graph");
    return !IsKnown;
  });
}

/// Each function has its own history. So a module that did not change matters
/// only if it defines a changed name in its own way, or uses one that is no
/// function in both builds, or a variable that leads to such a name.
void CodeChooser::dropUnrelatedModules() {
  using Hashes = llvm::DenseSet<uint64_t>;
  Hashes Touched, Followed, Compared;
  for (const auto &[Ids, In] : Modules) {
    if (Ids.first == Ids.second)
      continue;
    for (const auto &[One, Other] : {Ids, Versions(Ids.second, Ids.first)}) {
      llvm::DenseMap<uint64_t, const ModuleIndex::Symbol *> Twins;
      for (const ModuleIndex::Symbol &Symbol : Store.index(Other).Symbols)
        Twins[Symbol.Name] = &Symbol;
      for (const ModuleIndex::Symbol &Symbol : Store.index(One).Symbols) {
        const ModuleIndex::Symbol *Twin = Twins.lookup(Symbol.Name);
        Compared.insert(Symbol.Digest);
        if (Twin && Twin->Digest == Symbol.Digest)
          continue;
        Touched.insert(Symbol.Name);
        Touched.insert(Symbol.Uses.begin(), Symbol.Uses.end());
        if (!Twin || !Symbol.isFunction())
          Followed.insert(Symbol.Name);
      }
    }
  }
  if (Touched.empty()) {
    // The order of the tests that a module declares may still differ.
    std::erase_if(Modules, [](const auto &Entry) {
      return Entry.first.first == Entry.first.second;
    });
    return;
  }

  llvm::DenseMap<uint64_t, SmallVector<uint64_t, 1>> HeldBy;
  for (const auto &[Ids, In] : Modules)
    for (const ModuleIndex::Symbol &Symbol : Store.index(Ids.first).Symbols)
      for (uint64_t Name : Symbol.Uses)
        HeldBy[Name].push_back(Symbol.Name);
  for (SmallVector<uint64_t> Pending(Followed.begin(), Followed.end());
       !Pending.empty();)
    for (uint64_t Variable : HeldBy.lookup(Pending.pop_back_val()))
      if (Followed.insert(Variable).second)
        Pending.push_back(Variable);

  std::erase_if(Modules, [&](const auto &Entry) {
    const ModuleIndex &Index = Store.index(Entry.first.first);
    return Entry.first.first == Entry.first.second &&
           llvm::none_of(
               Index.Uses,
               [&](uint64_t Name) { return Followed.contains(Name); }) &&
           llvm::none_of(Index.Symbols, [&](const ModuleIndex::Symbol &S) {
             return S.isFunction()
                        ? Touched.contains(S.Name) &&
                              !Compared.contains(S.Digest)
                        : Followed.contains(S.Name) ||
                              llvm::any_of(S.Uses, [&](uint64_t Name) {
                                return Followed.contains(Name);
                              });
           });
  });
}

/// The graph does not count a new TEST as a change to the others. But one test
/// of CTest may run them all.
void CodeChooser::compareDeclaredTests(const Cfg &Before, const Cfg &After,
                                       const Use &In) {
  auto DeclaredIn = [](const Cfg &Graph) {
    std::vector<StringRef> Names;
    for (const CfgSymbol &Symbol : Graph.Symbols)
      llvm::append_range(Names, Symbol.Tests);
    return Names;
  };
  std::vector<StringRef> Was = DeclaredIn(Before), Is = DeclaredIn(After);
  if (Was == Is)
    return;
  TestSet Affected = In.Holders;
  for (unsigned Test : In.Holders.set_bits())
    for (StringRef Word : Commands[Test])
      if (Word.consume_front("--gtest_filter="))
        Affected[Test] =
            Word.find_first_of("*?:-") != StringRef::npos ||
            llvm::is_contained(Was, Word) != llvm::is_contained(Is, Word);
  select(Affected, fmt::format("{} declares other tests", In.Source));
}

/// A new symbol can answer a look-up that used to fail, or take the place of
/// one that the system's libraries call.
void CodeChooser::compareExports(const Cfg &Before, const Cfg &After,
                                 const Use &In) {
  Digraph Defined = Before.definitions();
  for (const CfgSymbol &Symbol : After.Symbols) {
    StringRef Name = After.Names[Symbol.Name];
    uint32_t Earlier = Before.Names.find(Name);
    if (Symbol.Seen != CfgSymbol::Linkage::Exported ||
        (Earlier != NoIndex && !Defined[Earlier].empty()))
      continue;
    TestSet Affected = In.Holders;
    if (!dlsym(RTLD_NEXT, Name.str().c_str()))
      Affected &= Open;
    select(Affected,
           After.displayName(Symbol.Name) +
               " is new, and code that is not in the graph may use it");
  }
}

void CodeChooser::run() {
  pairModules();
  dropUnrelatedModules();
  if (Modules.empty())
    return;
  Open = TestSet(Reasons.size(), llvm::any_of(Now.Files, [](const auto &Entry) {
                   return Entry.second.Is == FileState::Form::Object &&
                          Entry.second.Modules.empty();
                 }));
  for (auto [Test, Past] : llvm::enumerate(Old.Tests))
    if (Past.LooksUp)
      Open.set(Test);

  Cfg Before("old"), After("new");
  extract::Merger IntoBefore(Before), IntoAfter(After);
  BlockHistory Past(Before, Old.Nodes);
  std::vector<std::unique_ptr<Cfg>> Parts;
  for (const auto &[Ids, In] : Modules) {
    Cfg *From = Parts.emplace_back(Store.graph(Ids.first)).get();
    Cfg *To = Parts.emplace_back(Store.graph(Ids.second)).get();
    if (!From || !To)
      return;
    compareDeclaredTests(*From, *To, In);
    compareExports(*From, *To, In);
    std::string Name = std::to_string(Past.Holders.size());
    IntoBefore.add(*From, Name);
    IntoAfter.add(*To, Name);
    Past.Holders.push_back(In.Holders);
  }
  Past.Recorded = TestSet(Reasons.size(), true);
  Past.Strayed = Open;

  // A test that comes to no change runs just the nodes that agree with those
  // that it ran, and so its history carries over.
  std::vector<std::tuple<uint32_t, uint32_t, TestSet>> Carried;
  std::vector<CodeChange> Changes = findCodeChanges(
      Before, After,
      [&](uint32_t OldSymbol, uint32_t NewSymbol, uint32_t From, uint32_t To) {
        Carried.emplace_back(NewSymbol, To, Past.about(OldSymbol, From).Ran);
      });
  std::vector<std::string> Found =
      selectByCode({.Old = Before, .Past = Past}, Changes);
  for (auto [Reason, Why] : llvm::zip(Reasons, Found))
    if (Reason.empty())
      Reason = std::move(Why);
  llvm::DenseMap<uint32_t, uint64_t> Digests;
  for (const auto &[Symbol, Node, Tests] : Carried) {
    auto [Digest, IsNew] = Digests.try_emplace(Symbol);
    if (IsNew)
      Digest->second = digestOf(After, After.Symbols[Symbol]);
    Old.Nodes.add(Digest->second, Node, Tests);
  }
}

void retest::chooseByCode(Project &P, ModuleStore &Store, Baseline &Old,
                          const Build &Now,
                          ArrayRef<ArrayRef<std::string>> Commands,
                          std::vector<std::string> &Reasons) {
  CodeChooser(P, Store, Old, Now, Commands, Reasons).run();
}
