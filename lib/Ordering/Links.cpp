#include "Ordering/Links.h"

#include <cmath>

using namespace wright;
using namespace wright::order;

/// Adds up the members that the edges of \p L use, each member once.
static void countMembers(const Ord &Graph, Link &L) {
  llvm::SmallDenseSet<uint32_t, 16> Seen;
  for (uint32_t Number : L.Edges) {
    const OrdEdge &E = Graph.edges()[Number];
    // Attributes, then methods.
    uint32_t Named[2] = {}, Repeated[2] = {};
    for (uint32_t Use : E.Uses) {
      bool IsMethod = Graph.text(Use).contains('(');
      ++Named[IsMethod];
      Repeated[IsMethod] += L.Edges.size() > 1 && !Seen.insert(Use).second;
    }
    auto Fresh = [&](uint32_t Stated, bool IsMethod) {
      uint32_t All = Stated == NoIndex ? Named[IsMethod] : Stated;
      return All - std::min(All, Repeated[IsMethod]);
    };
    L.Attributes += Fresh(E.Attributes, false);
    L.Methods += Fresh(E.Methods, true);
  }
}

/// Joins parallel edges. Links are sorted by client, then server.
static std::vector<Link> joinEdges(const Ord &Graph) {
  ArrayRef<OrdEdge> Edges = Graph.edges();
  std::vector<Digraph::Edge> ByClient;
  for (auto [Number, E] : llvm::enumerate(Edges))
    ByClient.emplace_back(E.From, Number);
  Digraph EdgesOf(Graph.numClasses(), ByClient);

  std::vector<Link> Links;
  Links.reserve(Edges.size());
  std::vector<uint32_t> Sorted;
  for (uint32_t C = 0; C < Graph.numClasses(); ++C) {
    Sorted = EdgesOf[C].vec();
    llvm::sort(Sorted, [&](uint32_t A, uint32_t B) {
      return std::pair(Edges[A].To, Edges[A].Kind) <
             std::pair(Edges[B].To, Edges[B].Kind);
    });
    for (uint32_t Number : Sorted) {
      if (Number == Sorted.front() || Links.back().To != Edges[Number].To)
        Links.push_back({C, Edges[Number].To});
      Links.back().Edges.push_back(Number);
    }
  }
  return Links;
}

/// Sets each link's coupling to sqrt((a^2 + m^2) / 2), where a and m are its
/// attributes and methods as a share of the most that any link uses. Returns
/// whether any link uses a member.
static bool weighLinks(const Ord &Graph, MutableArrayRef<Link> Links) {
  uint32_t MaxAttributes = 0, MaxMethods = 0;
  for (Link &L : Links) {
    countMembers(Graph, L);
    MaxAttributes = std::max(MaxAttributes, L.Attributes);
    MaxMethods = std::max(MaxMethods, L.Methods);
  }
  bool KnowsMembers = MaxAttributes || MaxMethods;
  for (Link &L : Links) {
    double A = L.Attributes / std::max<double>(MaxAttributes, 1);
    double M = L.Methods / std::max<double>(MaxMethods, 1);
    L.Coupling = KnowsMembers ? std::sqrt((A * A + M * M) / 2) : 1;
  }
  return KnowsMembers;
}

LinkGraph::LinkGraph(const Ord &Graph, Restrictions Said)
    : Graph(Graph), Given(std::move(Said)), Links(joinEdges(Graph)) {
  uint32_t NumClasses = Graph.numClasses();
  Given.NoStub.resize(NumClasses);
  Given.Tested.resize(NumClasses);
  KnowsMembers = weighLinks(Graph, Links);
  llvm::erase_if(Links, [&](const Link &L) {
    return Given.Tested[L.From] || Given.Tested[L.To];
  });

  // For each class, the last client that was seen to use it statically, and
  // the last link that reached it as an ancestor.
  std::vector<uint32_t> UsedBy(NumClasses, NoIndex), Seen(NumClasses, NoIndex);
  Digraph Parents = Graph.parents();
  std::vector<uint32_t> Ancestors;
  auto AddAncestorStubs = [&](uint32_t Number) {
    Link &L = Links[Number];
    Ancestors.assign(1, L.To);
    for (size_t I = 0; I < std::min(Ancestors.size(), MaxAncestors); ++I) {
      for (uint32_t Up : Parents[Ancestors[I]]) {
        if (std::exchange(Seen[Up], Number) == Number)
          continue;
        Ancestors.push_back(Up);
        const OrdClass &Class = Graph.classAt(Up);
        if ((I == 0 || UsedBy[Up] == L.From) && !Class.IsAbstract &&
            !Class.IsPackage && !Given.NoStub[Up] && !Given.Tested[Up])
          L.Stubs.push_back(Up);
      }
    }
    for (uint32_t Class :
         llvm::drop_begin(Ancestors, std::min(Ancestors.size(), MaxAncestors)))
      MayLackStubs |= !Parents[Class].empty();
  };

  for (uint32_t I = 0, Marked = 0; I < Links.size(); ++I) {
    Link &L = Links[I];
    for (; Marked < Links.size() && Links[Marked].From == L.From; ++Marked)
      if (isStatic(Links[Marked]))
        UsedBy[Links[Marked].To] = L.From;
    Dependency Kind = Graph.edges()[L.Edges.front()].Kind;
    if (Kind == Dependency::Inheritance && !Graph.classAt(L.To).IsPackage)
      continue;
    if (!Given.NoStub[L.To])
      L.Stubs.push_back(L.To);
    if (Kind == Dependency::Dynamic)
      AddAncestorStubs(I);
    if (!L.Stubs.empty())
      L.Holds =
          Kind < Dependency::Association ? Strength::Strong : Strength::Weak;
  }
}

bool LinkGraph::has(const Link &L, Dependency Kind) const {
  return llvm::any_of(
      L.Edges, [&](uint32_t E) { return Graph.edges()[E].Kind == Kind; });
}

std::vector<uint32_t> LinkGraph::findFixedCycle() const {
  std::vector<Digraph::Edge> Fixed, Leaving;
  for (auto [Number, L] : llvm::enumerate(Links)) {
    if (L.Holds == Strength::Fixed) {
      Fixed.emplace_back(L.From, L.To);
      Leaving.emplace_back(L.From, Number);
    }
  }
  Components Parts = findComponents(Digraph(Graph.numClasses(), Fixed));
  auto Cyclic = llvm::find_if(Fixed, [&](Digraph::Edge E) {
    return Parts.Of[E.first] == Parts.Of[E.second];
  });
  if (Cyclic == Fixed.end())
    return {};

  Digraph LinksOf(Graph.numClasses(), Leaving);
  uint32_t Start = Cyclic->first;
  std::vector<uint32_t> Via(Graph.numClasses(), NoIndex), Queue{Start};
  for (size_t I = 0; Via[Start] == NoIndex; ++I) {
    for (uint32_t Number : LinksOf[Queue[I]]) {
      if (Via[Links[Number].To] == NoIndex) {
        Via[Links[Number].To] = Number;
        Queue.push_back(Links[Number].To);
      }
    }
  }
  std::vector<uint32_t> Cycle{Via[Start]};
  while (Links[Cycle.back()].From != Start)
    Cycle.push_back(Via[Links[Cycle.back()].From]);
  std::reverse(Cycle.begin(), Cycle.end());
  return Cycle;
}
