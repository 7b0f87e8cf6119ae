#include "CodeChanges.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace wright;

namespace {
/// A one-to-one renaming of a function's local values. Any such renaming keeps
/// the function's meaning, so the first that fits is as safe as the best.
class Renaming {
public:
  /// Adds the pairs, or else none of them.
  bool extend(ArrayRef<uint32_t> Old, ArrayRef<uint32_t> New) {
    SmallVector<std::pair<uint32_t, uint32_t>, 16> Added;
    bool Fits = Old.size() == New.size();
    for (size_t I = 0; Fits && I < Old.size(); ++I) {
      if (auto Known = NewOf.find(Old[I]); Known != NewOf.end()) {
        Fits = Known->second == New[I];
      } else {
        Fits = Taken.insert(New[I]).second;
        if (Fits) {
          NewOf[Old[I]] = New[I];
          Added.emplace_back(Old[I], New[I]);
        }
      }
    }
    if (Fits)
      return true;
    for (auto [From, To] : Added) {
      NewOf.erase(From);
      Taken.erase(To);
    }
    return false;
  }

private:
  llvm::DenseMap<uint64_t, uint32_t> NewOf;
  llvm::DenseSet<uint64_t> Taken;
};

class Comparison {
public:
  Comparison(const Cfg &Old, const Cfg &New, AgreementVisitor Agree);

  std::vector<CodeChange> run();

private:
  using Units = SmallVector<uint32_t, 1>;
  /// The units in which a definition of the new graph has no forerunner.
  struct Arrival {
    Units In;
    /// Whether one of them is new, and so may be in any program.
    bool IsAnywhere = false;

    explicit operator bool() const { return IsAnywhere || !In.empty(); }
    Units scope() const { return IsAnywhere ? Units() : In; }
  };

  Units unitsDefining(uint32_t OldName) const;
  Units oldUnitsOf(const CfgSymbol &After) const;
  Arrival arrivalOf(const CfgSymbol &After, const Units &Had) const;
  void pairInOrder(uint32_t Index, ArrayRef<uint32_t> Olds,
                   ArrayRef<uint32_t> News);
  void pairByUnit(uint32_t Index, ArrayRef<uint32_t> News);
  void addRemoval(uint32_t Index, ChangeScope Scope);
  void findArrivals();
  void compareIn(const Units &In, uint32_t Index, const CfgSymbol &After);
  bool agree(const CfgNode &A, const CfgNode &B) const {
    return A.Label == B.Label &&
           std::equal(A.Uses.begin(), A.Uses.end(), B.Uses.begin(),
                      B.Uses.end(),
                      [&](uint32_t X, uint32_t Y) { return NewName[X] == Y; });
  }
  bool isIdentical(const CfgSymbol &A, const CfgSymbol &B) const;
  void compare(uint32_t Index, const CfgSymbol &After);
  void walk(uint32_t Index, const CfgSymbol &After);
  void compareSlots(uint32_t Index, const CfgSymbol &After);
  std::string at(CodeLine Line) const {
    return Line ? " at " + New.describe(Line) : "";
  }

  const Cfg &Old, &New;
  AgreementVisitor Agree;
  Digraph InOld, InNew;
  std::vector<uint32_t> NewName, OldUnit;
  /// The new units that start programs of their own, which no test has run.
  llvm::BitVector Apart;
  std::vector<CodeChange> Changes;
};
} // namespace

Comparison::Comparison(const Cfg &Old, const Cfg &New, AgreementVisitor Agree)
    : Old(Old), New(New), Agree(Agree), InOld(Old.definitions()),
      InNew(New.definitions()), Apart(New.programs()) {
  for (StringRef Name : Old.Names.strings())
    NewName.push_back(New.Names.find(Name));
  llvm::BitVector Vanished = Old.programs();
  for (auto [Number, Name] : llvm::enumerate(New.Units.strings())) {
    OldUnit.push_back(Old.Units.find(Name));
    if (OldUnit.back() != NoIndex && Apart[Number])
      Vanished.reset(OldUnit.back());
  }
  // A program may only have moved to a file of another name.
  if (Vanished.any() || Old.Units.size() == 0)
    Apart.reset();
}

/// The name of \p Symbol, or what it is if the compiler made the name up.
static std::string titleOf(const Cfg &Graph, const CfgSymbol &Symbol) {
  auto [Name, File] = Graph.Names[Symbol.Name].rsplit('@');
  if (Name.starts_with("__cxx_global_") || Name.starts_with("_GLOBAL__") ||
      Name.starts_with("llvm.global_ctors"))
    return fmt::format("the static initialisation of {}", File);
  if (Name.consume_front("section."))
    return fmt::format("the order of section {} in {}", Name, File);
  if (Name == "compiler.conditionals")
    return fmt::format("what {} holds for other compilers", File);
  return Graph.displayName(Symbol.Name);
}

bool Comparison::isIdentical(const CfgSymbol &A, const CfgSymbol &B) const {
  return A.Is == B.Is && A.Startup == B.Startup &&
         std::equal(A.Nodes.begin(), A.Nodes.end(), B.Nodes.begin(),
                    B.Nodes.end(), [&](const CfgNode &X, const CfgNode &Y) {
                      return agree(X, Y) && X.Values == Y.Values &&
                             X.Next == Y.Next;
                    });
}

/// For each way to leave \p A or \p B, where it leads in each. A key that only
/// one has takes the other's default edge; NoIndex stands for no edge at all.
static SmallVector<std::pair<uint32_t, uint32_t>> pairEdges(const CfgNode &A,
                                                            const CfgNode &B) {
  SmallVector<std::pair<uint32_t, uint32_t>> Pairs;
  if (A.Next.size() == 1 && B.Next.size() == 1 &&
      A.Next[0].Key == B.Next[0].Key)
    return {{A.Next[0].To, B.Next[0].To}};
  using Targets = llvm::SmallDenseMap<StringRef, uint32_t>;
  Targets InA, InB;
  for (const CfgEdge &Edge : A.Next)
    InA[Edge.Key] = Edge.To;
  for (const CfgEdge &Edge : B.Next)
    InB[Edge.Key] = Edge.To;
  auto Follow = [](const Targets &In, StringRef Key) {
    auto Found = In.find(In.contains(Key) ? Key : StringRef(CfgEdge::Default));
    return Found == In.end() ? NoIndex : Found->second;
  };
  for (const CfgEdge &Edge : A.Next)
    Pairs.emplace_back(Edge.To, Follow(InB, Edge.Key));
  for (const CfgEdge &Edge : B.Next)
    if (!InA.contains(Edge.Key))
      Pairs.emplace_back(Follow(InA, Edge.Key), Edge.To);
  return Pairs;
}

void Comparison::walk(uint32_t Index, const CfgSymbol &After) {
  const CfgSymbol &Before = Old.Symbols[Index];
  struct Step {
    uint32_t From, A, B;
  };
  std::vector<Step> Queue{{NoIndex, 0, 0}};
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> Agreed;
  llvm::DenseSet<std::pair<uint64_t, uint32_t>> Stopped;
  // Loops that differ in length can pair each node with every other. Stopping
  // early only selects more.
  const size_t MaxPairs = 8 * (Before.Nodes.size() + After.Nodes.size());
  Renaming Locals;
  std::string Title = titleOf(Old, Before);
  for (size_t I = 0; I < Queue.size(); ++I) {
    auto [From, A, B] = Queue[I];
    if (Agreed.contains({A, B}))
      continue;
    const CfgNode &X = Before.Nodes[A], &Y = After.Nodes[B];
    auto Pairs = pairEdges(X, Y);
    auto IsLost = [](auto P) {
      return P.first == NoIndex || P.second == NoIndex;
    };
    if (Agreed.size() < MaxPairs && agree(X, Y) &&
        llvm::none_of(Pairs, IsLost) && Locals.extend(X.Values, Y.Values)) {
      Agreed.insert({A, B});
      if (Agree)
        Agree(Index, &After - New.Symbols.data(), A, B);
      for (auto [NextA, NextB] : Pairs)
        Queue.push_back({A, NextA, NextB});
    } else if (Stopped.insert({From, A}).second) {
      Changes.push_back({Index, From, A, NoIndex,
                         Title + " changed" + at(Y.At ? Y.At : After.At),
                         &After, B});
    }
  }
}

/// A call through a slot that changed used to enter the function that it held.
void Comparison::compareSlots(uint32_t Index, const CfgSymbol &After) {
  const CfgSymbol &Before = Old.Symbols[Index];
  std::string Title = titleOf(Old, Before);
  for (auto [X, Y] : llvm::zip(Before.Nodes, After.Nodes)) {
    if (agree(X, Y))
      continue;
    if (X.Label != Y.Label || X.Uses.size() != 1 || Y.Uses.size() != 1)
      Changes.push_back({.Symbol = Index, .What = Title + " changed"});
    else
      Changes.push_back({Index, NoIndex, 0, X.Uses[0],
                         fmt::format("{} has {} in place of {}", Title,
                                     New.displayName(Y.Uses[0]),
                                     Old.displayName(X.Uses[0]))});
  }
}

/// Whether \p Name stands for the arms of `#if` in a file that was not edited.
/// Which of them the graph has still varies, with the templates that are used.
static bool areUneditedArms(StringRef Name, const Cfg &Old, const Cfg &New) {
  if (!Name.consume_front("compiler.conditionals@"))
    return false;
  auto HashesIn = [&](const Cfg &Graph) {
    std::set<StringRef> Hashes;
    for (const auto &[File, Notes] : Graph.Notes)
      if (llvm::sys::path::filename(Graph.Files[File]) == Name)
        Hashes.insert(Notes.Hash);
    return Hashes;
  };
  std::set<StringRef> Before = HashesIn(Old);
  return !Before.empty() && !Before.contains("") && Before == HashesIn(New);
}

void Comparison::compare(uint32_t Index, const CfgSymbol &After) {
  const CfgSymbol &Before = Old.Symbols[Index];
  if (isIdentical(Before, After) ||
      areUneditedArms(Old.Names[Before.Name], Old, New))
    return;
  bool IsAlike = Before.Is == After.Is && Before.Startup == After.Startup;
  std::string Title = titleOf(Old, Before);
  if (IsAlike && Before.isFunction())
    walk(Index, After);
  else if (IsAlike && Before.Is == CfgSymbol::Form::Table &&
           Before.Nodes.size() == After.Nodes.size())
    compareSlots(Index, After);
  else if (Before.Startup || After.Startup)
    Changes.push_back({.Symbol = NoIndex, .What = Title + " changed"});
  else
    Changes.push_back(
        {.Symbol = Index,
         .What =
             (After.At && !After.isFunction() ? "the initial value of " : "") +
             Title + " changed" + at(After.At)});
}

/// Keeps what differs to the programs that hold one of \p In, if there is one.
void Comparison::compareIn(const Units &In, uint32_t Index,
                           const CfgSymbol &After) {
  size_t First = Changes.size();
  compare(Index, After);
  for (CodeChange &Change : llvm::drop_begin(Changes, First))
    Change.Scope.In = In;
}

Comparison::Units Comparison::unitsDefining(uint32_t OldName) const {
  Units Found;
  for (uint32_t Index : OldName == NoIndex ? std::nullopt : InOld[OldName])
    llvm::append_range(Found, Old.Symbols[Index].Units);
  llvm::sort(Found);
  return Found;
}

Comparison::Units Comparison::oldUnitsOf(const CfgSymbol &After) const {
  Units Found;
  for (uint32_t Number : After.Units)
    if (OldUnit[Number] != NoIndex)
      Found.push_back(OldUnit[Number]);
  llvm::sort(Found);
  return Found;
}

/// \p Had are the units that defined its name.
Comparison::Arrival Comparison::arrivalOf(const CfgSymbol &After,
                                          const Units &Had) const {
  Arrival Found{.In = {}, .IsAnywhere = After.Units.empty()};
  for (uint32_t Number : After.Units) {
    if (OldUnit[Number] == NoIndex)
      Found.IsAnywhere |= !Apart[Number];
    else if (!llvm::binary_search(Had, OldUnit[Number]))
      Found.In.push_back(OldUnit[Number]);
  }
  return Found;
}

void Comparison::addRemoval(uint32_t Index, ChangeScope Scope) {
  const CfgSymbol &Before = Old.Symbols[Index];
  Changes.push_back({.Symbol = Before.Startup ? NoIndex : Index,
                     .What = titleOf(Old, Before) + " was removed",
                     .Scope = std::move(Scope)});
}

/// If their numbers differ, any of \p News may be the one that follows.
void Comparison::pairInOrder(uint32_t Index, ArrayRef<uint32_t> Olds,
                             ArrayRef<uint32_t> News) {
  if (Olds.size() == News.size())
    News = News.slice(llvm::find(Olds, Index) - Olds.begin(), 1);
  for (uint32_t Copy : News)
    compareIn(Old.Symbols[Index].Units, Index, New.Symbols[Copy]);
}

void Comparison::pairByUnit(uint32_t Index, ArrayRef<uint32_t> News) {
  const CfgSymbol &Before = Old.Symbols[Index];
  Units Had = unitsDefining(Before.Name), Lost = Before.Units;
  // One source may be compiled several times, with other options.
  SmallVector<uint32_t> Twins, Successors;
  for (uint32_t Copy : InOld[Before.Name])
    if (Old.Symbols[Copy].Units == Before.Units)
      Twins.push_back(Copy);
  for (uint32_t Copy : News) {
    Units Now = oldUnitsOf(New.Symbols[Copy]), Shared;
    std::ranges::set_intersection(Now, Before.Units,
                                  std::back_inserter(Shared));
    llvm::erase_if(Lost,
                   [&](uint32_t U) { return llvm::binary_search(Now, U); });
    if (Now == Before.Units)
      Successors.push_back(Copy);
    else if (!Shared.empty())
      compareIn(Shared, Index, New.Symbols[Copy]);
  }
  pairInOrder(Index, Twins, Successors);

  // The linker may take a definition that is new to its unit instead.
  Arrival All;
  for (uint32_t Copy : News) {
    Arrival Fresh = arrivalOf(New.Symbols[Copy], Had);
    if (Fresh)
      compareIn(Fresh.scope(), Index, New.Symbols[Copy]);
    llvm::append_range(All.In, Fresh.In);
    All.IsAnywhere |= Fresh.IsAnywhere;
  }
  if (Lost.empty())
    return;
  if (Before.Seen != CfgSymbol::Linkage::Inline) {
    if (!All.IsAnywhere)
      addRemoval(Index, {Lost, All.In});
  } else if (llvm::none_of(News, [&](uint32_t Copy) {
               return isIdentical(Before, New.Symbols[Copy]);
             })) {
    for (uint32_t Copy : News)
      compareIn(Lost, Index, New.Symbols[Copy]);
  }
}

/// A definition can take the place of one that was outside the graph.
void Comparison::findArrivals() {
  llvm::DenseMap<uint32_t, std::vector<CodeChange>> Supplied;
  for (const CfgSymbol &After : New.Symbols) {
    uint32_t Name = Old.Names.find(New.Names[After.Name]);
    Units Had = unitsDefining(Name);
    if (Name != NoIndex && !InOld[Name].empty() &&
        (Had.empty() || After.Units.empty() ||
         After.Seen == CfgSymbol::Linkage::Inline))
      continue;
    Arrival Fresh = arrivalOf(After, Had);
    if (Fresh && After.Startup)
      Changes.push_back({.Symbol = NoIndex,
                         .What = titleOf(New, After) + " is new",
                         .Scope = {Fresh.scope(), Had}});
    else if (Fresh && Name != NoIndex)
      Supplied[Name].push_back(
          {.Symbol = NoIndex,
           .What = titleOf(New, After) + " is newly defined" + at(After.At),
           .Scope = {Fresh.scope(), Had}});
  }
  if (Supplied.empty())
    return;
  for (auto [Index, Before] : llvm::enumerate(Old.Symbols)) {
    for (auto [Position, Node] : llvm::enumerate(Before.Nodes)) {
      for (uint32_t Name : Node.Uses) {
        for (CodeChange &Change : Supplied.lookup(Name)) {
          Change.Symbol = Index;
          Change.To = Position;
          Changes.push_back(std::move(Change));
        }
      }
    }
  }
}

std::vector<CodeChange> Comparison::run() {
  for (auto [Index, Before] : llvm::enumerate(Old.Symbols)) {
    uint32_t Name = NewName[Before.Name];
    ArrayRef<uint32_t> News = Name == NoIndex ? std::nullopt : InNew[Name];
    if (News.empty()) {
      // If nothing names it now, all that did has changed. But other code may
      // call a function, or look up a C variable by its name.
      bool MayBeUsed =
          Before.Seen == CfgSymbol::Linkage::Exported &&
          (Before.isFunction() || !Old.Names[Before.Name].starts_with("_Z"));
      if (Name != NoIndex || MayBeUsed || Before.Startup)
        addRemoval(Index, {Before.Units});
    } else if (Before.Units.empty() || llvm::any_of(News, [&](uint32_t Copy) {
                 return New.Symbols[Copy].Units.empty();
               })) {
      pairInOrder(Index, InOld[Before.Name], News);
    } else {
      pairByUnit(Index, News);
    }
  }
  findArrivals();
  return std::move(Changes);
}

std::vector<CodeChange> wright::findCodeChanges(const Cfg &Old, const Cfg &New,
                                                AgreementVisitor Agree) {
  return Comparison(Old, New, Agree).run();
}
