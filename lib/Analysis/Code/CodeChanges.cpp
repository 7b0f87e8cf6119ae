#include "CodeChanges.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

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
  Comparison(const Cfg &Old, const Cfg &New) : Old(Old), New(New) {
    for (StringRef Name : Old.Names.strings())
      NewName.push_back(New.Names.find(Name));
  }

  std::vector<CodeChange> run();

private:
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
  std::vector<uint32_t> NewName;
  std::vector<CodeChange> Changes;
};
} // namespace

/// The name of \p Symbol, or what it is if the compiler made the name up.
static std::string titleOf(const Cfg &Graph, const CfgSymbol &Symbol) {
  auto [Name, File] = Graph.Names[Symbol.Name].rsplit('@');
  if (Name.starts_with("__cxx_global_") || Name.starts_with("_GLOBAL__") ||
      Name.starts_with("llvm.global_ctors"))
    return fmt::format("the static initialisation of {}", File);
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

void Comparison::compare(uint32_t Index, const CfgSymbol &After) {
  const CfgSymbol &Before = Old.Symbols[Index];
  if (isIdentical(Before, After))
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

std::vector<CodeChange> Comparison::run() {
  Digraph InOld = Old.definitions(), InNew = New.definitions();
  for (auto [Index, Before] : llvm::enumerate(Old.Symbols)) {
    uint32_t Name = NewName[Before.Name];
    ArrayRef<uint32_t> Olds = InOld[Before.Name];
    ArrayRef<uint32_t> News = Name == NoIndex ? std::nullopt : InNew[Name];
    if (News.empty()) {
      // If nothing names it now, all that did has changed.
      bool MayBeCalled =
          Before.isFunction() && Before.Seen == CfgSymbol::Linkage::Exported;
      if (Name != NoIndex || MayBeCalled || Before.Startup)
        Changes.push_back({.Symbol = Before.Startup ? NoIndex : uint32_t(Index),
                           .What = titleOf(Old, Before) + " was removed"});
    } else if (Olds.size() == News.size()) {
      compare(Index, New.Symbols[News[llvm::find(Olds, Index) - Olds.begin()]]);
    } else {
      for (uint32_t Copy : News)
        compare(Index, New.Symbols[Copy]);
    }
  }

  // A definition can take the place of one that was outside the graph.
  llvm::DenseMap<uint32_t, const CfgSymbol *> Supplied;
  for (const CfgSymbol &After : New.Symbols) {
    uint32_t Name = Old.Names.find(New.Names[After.Name]);
    if (Name != NoIndex && !InOld[Name].empty())
      continue;
    if (After.Startup)
      Changes.push_back(
          {.Symbol = NoIndex, .What = titleOf(New, After) + " is new"});
    else if (Name != NoIndex)
      Supplied[Name] = &After;
  }
  if (Supplied.empty())
    return std::move(Changes);
  for (auto [Index, Before] : llvm::enumerate(Old.Symbols))
    for (auto [Position, Node] : llvm::enumerate(Before.Nodes))
      for (uint32_t Name : Node.Uses)
        if (const CfgSymbol *After = Supplied.lookup(Name))
          Changes.push_back(
              {uint32_t(Index), NoIndex, uint32_t(Position), NoIndex,
               titleOf(New, *After) + " is newly defined" + at(After->At)});
  return std::move(Changes);
}

std::vector<CodeChange> wright::findCodeChanges(const Cfg &Old,
                                                const Cfg &New) {
  return Comparison(Old, New).run();
}
