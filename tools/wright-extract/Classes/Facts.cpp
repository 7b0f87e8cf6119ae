#include "Facts.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::extract;

void Mention::merge(const Mention &Other) {
  Kind = std::min(Kind, Other.Kind);
  Uses.insert(Other.Uses.begin(), Other.Uses.end());
  Sites.insert(Other.Sites.begin(), Other.Sites.end());
}

void Facts::merge(Facts &&Other) {
  Outsiders.merge(Other.Outsiders);
  CutShort.merge(Other.CutShort);
  Entities.merge(Other.Entities);
  for (auto &[Key, More] : Other.Entities) {
    Entity &E = Entities[Key];
    if (E.File.empty() || (!More.File.empty() && More.File < E.File))
      E.File = More.File;
    E.IsAbstract |= More.IsAbstract;
    E.IsClass |= More.IsClass;
    E.IsTemplate |= More.IsTemplate;
    E.HasUnseenCallers |= More.HasUnseenCallers;
    E.Name = std::max(E.Name, More.Name);
    E.OwnCalls.merge(More.OwnCalls);
    E.DependentNames.merge(More.DependentNames);
    E.Tests.merge(More.Tests);
    E.Hashes.merge(More.Hashes);
    E.Declares.merge(More.Declares);
    E.Overrides.merge(More.Overrides);
    for (const auto &[Target, M] : More.Mentions)
      E.Mentions[Target].merge(M);
  }
}

namespace {
/// A class together with the functions and the like that it reaches.
struct FlatClass {
  uint64_t Hash = 0;
  std::map<uint32_t, Mention> Servers;
  std::set<StringRef> Outsiders, DependentNames;
};
} // namespace

static FlatClass
flatten(const Facts &All, const Entity &Class,
        const llvm::DenseMap<const Entity *, uint32_t> &Numbers) {
  FlatClass Flat;
  llvm::SetVector<const Entity *> Parts;
  Parts.insert(&Class);
  for (size_t I = 0; I < Parts.size(); ++I) {
    for (uint64_t Hash : Parts[I]->Hashes)
      Flat.Hash += Hash;
    Flat.DependentNames.insert(Parts[I]->DependentNames.begin(),
                               Parts[I]->DependentNames.end());
    for (const auto &[Key, M] : Parts[I]->Mentions) {
      auto It = All.Entities.find(Key);
      const Entity *Target = It == All.Entities.end() ? nullptr : &It->second;
      if (Target && !Target->IsClass)
        Parts.insert(Target);
      else if (Numbers.contains(Target))
        Flat.Servers[Numbers.lookup(Target)].merge(M);
      else if (Target || All.Outsiders.contains(Key))
        Flat.Outsiders.insert(Key);
    }
  }
  return Flat;
}

/// A template's call of `t.m()` may be one to any class that the template's
/// user can reach. If the user names that class, the call goes on its edge. If
/// not, the user may load each class that has such a virtual method.
static void addTemplateCalls(ArrayRef<const Entity *> Classes,
                             MutableArrayRef<FlatClass> Flats,
                             const Digraph &Parents, Ord &Graph) {
  std::map<StringRef, std::vector<std::pair<uint32_t, StringRef>>> Virtuals;
  for (auto [Class, E] : llvm::enumerate(Classes))
    for (StringRef Method : E->Declares)
      for (StringRef Name : {Method.split('(').first, StringRef()})
        Virtuals[Name].emplace_back(Class, Method);
  // Only a template passes the types of its user on.
  std::vector<Digraph::Edge> Uses, Instantiates;
  for (auto [From, Flat] : llvm::enumerate(Flats)) {
    std::erase_if(Flat.DependentNames,
                  [&](StringRef Name) { return !Virtuals.contains(Name); });
    for (const auto &[To, M] : Flat.Servers) {
      Uses.emplace_back(From, To);
      if (Classes[To]->IsTemplate)
        Instantiates.emplace_back(From, To);
    }
  }
  Digraph Servers(Classes.size(), Uses),
      Templates(Classes.size(), Instantiates), Children = Parents.reversed();
  for (uint32_t From = 0; From < Classes.size(); ++From) {
    std::set<StringRef> Names;
    llvm::BitVector Used = findReachable(Templates, From);
    for (unsigned Template : Used.set_bits())
      Names.insert(Flats[Template].DependentNames.begin(),
                   Flats[Template].DependentNames.end());
    if (Names.empty())
      continue;
    llvm::BitVector Reached = findReachable(Servers, From);
    for (StringRef Name : Names) {
      for (auto [Root, Method] : Virtuals[Name]) {
        if (!Reached[Root])
          continue;
        llvm::BitVector Family = findReachable(Children, Root);
        auto &Own = Flats[From].Servers;
        for (unsigned Class : Family.set_bits()) {
          if (auto Edge = Own.find(Class); Edge != Own.end() && Class != From)
            Edge->second.Uses.insert(Method.str());
          else if (!Own.contains(Root) && Class != From &&
                   Classes[Class]->Overrides.contains(Method.str()))
            Graph.addLoad(From, Graph.className(Class));
        }
      }
    }
  }
}

std::unique_ptr<Ord> Facts::toOrd(std::string Name) const {
  std::vector<const Entity *> Classes;
  llvm::StringMap<unsigned> Namesakes;
  for (const auto &[Key, E] : Entities) {
    if (E.IsClass && !E.File.empty()) {
      Classes.push_back(&E);
      ++Namesakes[E.Name];
    }
  }
  llvm::stable_sort(Classes, [](const Entity *A, const Entity *B) {
    return std::tie(A->Name, A->File) < std::tie(B->Name, B->File);
  });
  auto Graph = std::make_unique<Ord>(std::move(Name));
  llvm::DenseMap<const Entity *, uint32_t> Numbers;
  for (const Entity *E : Classes)
    Numbers[E] = Graph->addClass(
        Namesakes[E->Name] > 1 ? E->Name + "@" + E->File : E->Name);

  std::vector<FlatClass> Flats;
  std::vector<Digraph::Edge> Inherits;
  for (const Entity *E : Classes)
    for (const auto &[To, M] :
         Flats.emplace_back(flatten(*this, *E, Numbers)).Servers)
      if (M.Kind == Dependency::Inheritance)
        Inherits.emplace_back(Numbers[E], To);
  // Templates may inherit from each other's specialisations in a circle.
  Digraph Parents(Graph->numClasses(), Inherits);
  Components Circles = findComponents(Parents);
  addTemplateCalls(Classes, Flats, Parents, *Graph);

  for (auto [E, Flat] : llvm::zip(Classes, Flats)) {
    uint32_t From = Numbers[E];
    Graph->classAt(From).IsAbstract = E->IsAbstract;
    Graph->classAt(From).Hash = fmt::format("{:016x}", Flat.Hash);
    for (const std::string &Method : E->Declares)
      Graph->addDeclared(From, Method);
    for (const std::string &Method : E->Overrides)
      Graph->addOverride(From, Method);
    for (const std::string &Test : E->Tests)
      Graph->addTest(From, Test);
    llvm::SetVector<uint32_t> Above(Parents[From].begin(), Parents[From].end());
    for (size_t I = 0; I < Above.size(); ++I) {
      uint32_t Ancestor = Above[I];
      Above.insert(Parents[Ancestor].begin(), Parents[Ancestor].end());
      auto IsCalled = [&](const std::string &Method) {
        return Classes[Ancestor]->OwnCalls.contains(Method) ||
               Flats[Ancestor].Servers[Ancestor].Uses.contains(Method);
      };
      if (Ancestor != From &&
          (E->HasUnseenCallers || llvm::any_of(E->Overrides, IsCalled)))
        Graph->addCalledBy(From, Graph->className(Ancestor));
    }
    Graph->Dropped += Flat.Outsiders.size();
    for (const auto &[To, M] : Flat.Servers) {
      bool IsArtefact = M.Kind == Dependency::Inheritance &&
                        Circles.Of[From] == Circles.Of[To];
      uint32_t Edge = Graph->addEdge(
          From, To, IsArtefact ? Dependency::Aggregation : M.Kind);
      if (Edge == NoIndex)
        continue;
      for (const std::string &Use : M.Uses)
        Graph->addUse(Edge, Use);
      for (const auto &[File, Line] : M.Sites)
        Graph->addSite(Edge, fmt::format("{}:{}", File, Line));
      OrdEdge &Made = Graph->edgeAt(Edge);
      Made.Methods = llvm::count_if(
          M.Uses, [](StringRef Use) { return Use.contains('('); });
      Made.Attributes = M.Uses.size() - Made.Methods;
    }
  }
  return Graph;
}
