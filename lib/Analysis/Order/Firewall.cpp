// The class firewall: the classes that changed, all that depend on them, and
// the order in which to retest them.

#include "Planning.h"

#include "llvm/ADT/StringSet.h"

using namespace wright;
using namespace wright::order;

namespace {
/// Finds the classes of the new version that must be retested, each with a
/// reason. O(size of both graphs).
class Firewall {
public:
  Firewall(const Ord *Old, const Ord &New)
      : Old(Old), New(New), Reason(New.numClasses()),
        Via(New.numClasses(), NoIndex), Inside(New.numClasses()) {
    for (uint32_t Class = 0; Class < New.numClasses(); ++Class)
      HasTests |= !New.classAt(Class).Tests.empty();
  }

  /// \p Named are the classes that the user says changed, if the user said.
  void findChanges(const std::optional<llvm::BitVector> &Named);
  void spread();
  /// \p Shown is the new version as the user gave it.
  void report(const Ord &Shown, Report &Out) const;
  const llvm::BitVector &inside() const { return Inside; }

private:
  void mark(uint32_t Class, std::string Why);
  uint32_t inOld(uint32_t Class) const {
    return Old ? Old->findClass(New.className(Class)) : NoIndex;
  }
  bool hasBothHashes(uint32_t Class) const {
    uint32_t Before = inOld(Class);
    return Before != NoIndex && !Old->classAt(Before).Hash.empty() &&
           !New.classAt(Class).Hash.empty();
  }
  bool hasSameDeclaration(uint32_t Class) const;
  void findChangedEdges(bool Dynamic);
  void findLoaders();
  void markLoaders(StringRef Loaded, const std::string &Why);
  void followResources();
  void reportTests(Report &Out) const;

  const Ord *Old;
  const Ord &New;
  bool HasTests = false;
  std::vector<std::string> Reason;
  /// The class through which each is reached, unless it changed itself.
  std::vector<uint32_t> Via;
  llvm::BitVector Inside;
  /// The changed classes first, then the others by distance from a change.
  std::vector<uint32_t> Found;
  size_t NumChanged = 0;
  std::vector<StringRef> Removed;
  /// For each resource or wildcard, the classes that load it in either version.
  llvm::StringMap<std::vector<uint32_t>> Loaders;
  /// The resources whose loaders are marked.
  llvm::StringSet<> Followed;
};
} // namespace

void Firewall::mark(uint32_t Class, std::string Why) {
  if (Inside[Class])
    return;
  Inside.set(Class);
  Reason[Class] = std::move(Why);
  Found.push_back(Class);
}

/// The texts of \p Members, sorted, so that two versions can be compared.
template <typename Range>
static SmallVector<StringRef> sortedTexts(const Ord &Graph, Range &&Members) {
  SmallVector<StringRef> Texts;
  for (uint32_t Member : Members)
    Texts.push_back(Graph.text(Member));
  llvm::sort(Texts);
  return Texts;
}

bool Firewall::hasSameDeclaration(uint32_t Class) const {
  auto Methods = [](const Ord &Graph, const OrdClass &C) {
    return sortedTexts(Graph,
                       llvm::concat<const uint32_t>(C.Declares, C.Overrides));
  };
  const OrdClass &Before = Old->classAt(inOld(Class));
  const OrdClass &After = New.classAt(Class);
  return Before.IsAbstract == After.IsAbstract &&
         Methods(*Old, Before) == Methods(New, After);
}

/// Whether \p Other has the edge \p E of \p In, with the same members.
static bool hasSameEdge(const Ord &Other, const Ord &In, const OrdEdge &E) {
  uint32_t From = Other.findClass(In.className(E.From));
  uint32_t To = Other.findClass(In.className(E.To));
  uint32_t Edge = From == NoIndex || To == NoIndex
                      ? NoIndex
                      : Other.findEdge(From, To, E.Kind);
  if (Edge == NoIndex)
    return false;
  const OrdEdge &Twin = Other.edges()[Edge];
  return Twin.Attributes == E.Attributes && Twin.Methods == E.Methods &&
         sortedTexts(Other, Twin.Uses) == sortedTexts(In, E.Uses);
}

/// An edge that differs shows that its client changed, whatever its hash says.
/// Edges to removed classes are left to spread().
void Firewall::findChangedEdges(bool Dynamic) {
  for (auto [In, Other] : {std::pair(&New, Old), std::pair(Old, &New)}) {
    for (const OrdEdge &E : In->edges()) {
      if ((E.Kind == Dependency::Dynamic) != Dynamic)
        continue;
      uint32_t Class = New.findClass(In->className(E.From));
      if (Class != NoIndex && !Inside[Class] &&
          New.findClass(In->className(E.To)) != NoIndex &&
          !hasSameEdge(*Other, *In, E))
        mark(Class, Dynamic ? "its dynamic dependencies changed"
                            : "its dependencies changed");
    }
  }
}

void Firewall::findChanges(const std::optional<llvm::BitVector> &Named) {
  for (uint32_t Class = 0; Class < New.numClasses(); ++Class) {
    if (Old && inOld(Class) == NoIndex)
      mark(Class, "it is new");
    else if (hasBothHashes(Class) &&
             Old->classAt(inOld(Class)).Hash != New.classAt(Class).Hash)
      mark(Class, "its code changed");
    else if (Named && (*Named)[Class])
      mark(Class, "it is named as changed");
    else if (!Named && !hasBothHashes(Class))
      mark(Class, "it has no hash, so it may have changed");
    else if (Old && !hasSameDeclaration(Class))
      mark(Class, "its declaration changed");
  }
  if (Old) {
    findChangedEdges(/*Dynamic=*/false);
    for (StringRef Name : Old->classNames())
      if (New.findClass(Name) == NoIndex)
        Removed.push_back(Name);
  }
  NumChanged = Found.size();
}

void Firewall::findLoaders() {
  for (const Ord *Version : {&New, Old})
    for (uint32_t Class = 0; Version && Class < Version->numClasses(); ++Class)
      for (uint32_t Loaded : Version->classAt(Class).Loads)
        if (uint32_t Now = New.findClass(Version->className(Class));
            Now != NoIndex)
          Loaders[Version->text(Loaded)].push_back(Now);
}

void Firewall::markLoaders(StringRef Loaded, const std::string &Why) {
  if (auto Known = Loaders.find(Loaded); Known != Loaders.end())
    for (uint32_t Class : Known->second)
      mark(Class, Why);
}

/// Marks the classes that may read a resource which changed, or which names a
/// class that is marked.
void Firewall::followResources() {
  auto IsAffected = [&](const std::string &Name) {
    uint32_t Class = New.findClass(Name);
    return Class != NoIndex && Inside[Class];
  };
  for (auto [In, Other] : {std::pair(&New, Old), std::pair(Old, &New)}) {
    if (!In)
      continue;
    for (const auto &[Path, Resource] : In->Resources) {
      bool Differs =
          Other && (!Other->Resources.contains(Path) ||
                    Other->Resources.at(Path).Hash != Resource.Hash ||
                    Other->Resources.at(Path).Loads != Resource.Loads);
      auto Named = llvm::find_if(Resource.Loads, IsAffected);
      if ((!Differs && Named == Resource.Loads.end()) ||
          !Followed.insert(Path).second)
        continue;
      std::string What = fmt::format("{}, which {}", StringRef(Path).ltrim('/'),
                                     Differs ? "changed" : "names " + *Named);
      markLoaders(Path, "it loads " + What);
      if (Differs)
        markLoaders(OrdResource::Any, "it may load " + What);
      if (!Resource.IsShared && Loaders.contains(Path))
        continue;
      for (uint32_t Class = 0; Class < New.numClasses(); ++Class)
        if (!HasTests || !New.classAt(Class).Tests.empty())
          mark(Class, "a library may load " + What);
    }
  }
}

void Firewall::spread() {
  findLoaders();
  std::vector<Digraph::Edge> Reversed;
  // An edge that is gone matters too: an override may have been removed.
  for (const Ord *Version : {&New, Old}) {
    auto Add = [&](StringRef Client, uint32_t Server) {
      uint32_t From = New.findClass(Client);
      uint32_t To = New.findClass(Version->className(Server));
      if (From != NoIndex && To != NoIndex)
        Reversed.emplace_back(To, From);
      else if (From != NoIndex)
        mark(From, fmt::format("it depended on {}, which was removed",
                               Version->className(Server)));
    };
    if (!Version)
      continue;
    for (const OrdEdge &E : Version->edges())
      Add(Version->className(E.From), E.To);
    // Which methods a package overrides is not known.
    for (const OrdEdge &E : Version->edges())
      if (!Version->IsExtended && E.Kind == Dependency::Inheritance)
        Add(Version->className(E.To), E.From);
    for (uint32_t Class = 0; Class < Version->numClasses(); ++Class) {
      for (uint32_t Ancestor : Version->classAt(Class).CalledBy)
        Add(Version->text(Ancestor), Class);
      for (uint32_t Loaded : Version->classAt(Class).Loads)
        if (uint32_t Server = Version->findClass(Version->text(Loaded));
            Server != NoIndex)
          Add(Version->className(Class), Server);
    }
  }
  Digraph Clients(New.numClasses(), Reversed);
  size_t Next = 0;
  auto MarkClients = [&] {
    for (; Next < Found.size(); ++Next) {
      uint32_t Server = Found[Next];
      for (uint32_t Client : Clients[Server]) {
        if (!Inside[Client]) {
          Via[Client] = Server;
          mark(Client, fmt::format("it depends on {}", New.className(Server)));
        }
      }
    }
  };
  MarkClients();
  // A dynamic edge mostly changes with its server, which is the better reason.
  if (Old) {
    findChangedEdges(/*Dynamic=*/true);
    MarkClients();
  }
  // Doubts come last, so that a class gets a firm reason if there is one.
  for (size_t Before = NoIndex; std::exchange(Before, Next) != Next;) {
    followResources();
    MarkClients();
    if (!Found.empty() || !Removed.empty())
      markLoaders(OrdResource::AnyClass,
                  "it loads classes by names that it works out");
    MarkClients();
  }
}

/// The test that a class seems to be by its name, as Surefire or GoogleTest
/// would name it, or "".
static std::string testByName(StringRef Class) {
  StringRef Simple = Class.substr(Class.find_last_of(".:") + 1);
  if (Simple.consume_back("_Test") && Simple.contains('_')) {
    std::string Glob = "*" + Simple.str() + "*";
    std::ranges::replace(Glob, '_', '*');
    return Glob;
  }
  return isNamedAsTest(Simple) ? Class.str() : "";
}

void Firewall::reportTests(Report &Out) const {
  bool IsListed = New.ListsTests || HasTests;
  Table Rows = Out.table({.Name = "tests", .DataOnly = true});
  for (auto [Class, Name] : llvm::enumerate(New.classNames())) {
    auto Add = [&, Class = Class, Name = Name](const std::string &Test) {
      Rows.row({{"test", Test},
                {"class", Name},
                {"status", Inside[Class] ? "retest" : "unaffected"},
                {"foundBy", IsListed ? "code" : "name"}});
    };
    for (uint32_t Test : New.classAt(Class).Tests)
      Add(New.text(Test).str());
    if (std::string Guess = IsListed ? "" : testByName(Name); !Guess.empty())
      Add(Guess);
  }
}

void Firewall::report(const Ord &Shown, Report &Out) const {
  Out.say(fmt::format("{} changed and {} removed; retest {} of {}",
                      counted(NumChanged, "class", "classes"), Removed.size(),
                      Found.size(), New.numClasses()));
  ArrayRef<uint32_t> Changed = ArrayRef(Found).take_front(NumChanged);
  Out.data("changed", namesOf(New, Changed), {&Shown, Changed});
  Out.data("removed", Removed);
  Out.data("affected", namesOf(New, Found), {&Shown, Found});
  for (StringRef Name : Removed)
    Out.say(fmt::format("removed {}", Name));
  Table Classes = Out.table({"classes", "retest {class}: {reason}"});
  for (auto [I, Class] : llvm::enumerate(Found))
    Classes.row(
        {{"class", New.className(Class), {&Shown, Class}},
         {"status", I < NumChanged ? "changed" : "dependent"},
         {"_tone", I < NumChanged ? "changed" : "retest"},
         {"reason", Reason[Class]},
         {"via", Via[Class] == NoIndex ? Value() : New.className(Via[Class])}});
  reportTests(Out);
}

/// \p Graph with its dynamic edges, which is \p Copy if it lacked them.
/// Packages cannot be given any. Returns null after reporting a limit.
static const Ord *extended(const Ord &Graph, std::optional<Ord> &Copy,
                           Diagnostics &Diags) {
  if (Graph.IsExtended || holdsPackages(Graph))
    return &Graph;
  Budget Added(DefaultDynamicEdges, "dynamic edges", "eord<limit=N>");
  if (addDynamicEdges(Copy.emplace(Graph), Added))
    return &*Copy;
  Added.report(Diags, "firewall");
  return nullptr;
}

namespace {
struct FirewallPass {
  static constexpr StringLiteral Name = "firewall";
  static constexpr StringLiteral Summary =
      "find the classes to retest after a change, and their order";
  static constexpr PassRole Role = PassRole::Compare;

  void options(OptionSet &Options) {
    Options.add("changed", Changed,
                "classes that changed; others with no hash then did not");
    Given.add(Options);
  }

  PassResult run(Module & /*M*/, PassContext &Ctx) const {
    std::vector<std::pair<Unit *, Unit *>> Pairs;
    if (Changed.empty() || Ctx.baseline())
      Pairs = Ctx.pairWithBaseline(StringRef(Ord::Kind));
    else
      for (Ord *Graph : Ctx.require<Ord>())
        Pairs.emplace_back(nullptr, Graph);
    if (Pairs.empty())
      return PassResult::failed();

    const Ord Nothing("");
    for (auto [Old, New] : Pairs) {
      // Each unit has an order of its own, and so an entry of its own.
      Ctx.report().beginEntry(Name, false);
      Ctx.report().beginUnit(New ? New : Old);
      const Ord *Absent = Ctx.baseline() ? &Nothing : nullptr;
      if (!runOn(Old ? Old->as<Ord>() : Absent, New ? *New->as<Ord>() : Nothing,
                 Ctx))
        return PassResult::failed();
    }
    return PassResult::unchanged();
  }

  bool runOn(const Ord *Old, const Ord &New, PassContext &Ctx) const {
    std::optional<llvm::BitVector> Named;
    if (!Changed.empty()) {
      Named = matchClasses(New, Changed, "changed", Ctx.diags());
      // A slip of the hand must not pass for "nothing to retest".
      if (Named->none() && !Old) {
        Ctx.diags().error({}, "no class of '{}' is named as changed",
                          New.name());
        return false;
      }
    }
    std::optional<Ord> OldCopy, NewCopy;
    const Ord *Before = Old ? extended(*Old, OldCopy, Ctx.diags()) : nullptr;
    const Ord *After = extended(New, NewCopy, Ctx.diags());
    if (!After || (Old && !Before))
      return false;
    Firewall Wall(Before, *After);
    Wall.findChanges(Named);
    Wall.spread();

    llvm::BitVector Outside = Wall.inside();
    Outside.flip();
    std::shared_ptr<const LinkGraph> Links =
        Given.link(New, Ctx.diags(), Outside);
    if (!Links)
      return false;
    Budget Work = Given.budget(*Links, "firewall<limit=N>");
    std::optional<Planned> P = Given.plan(Links, Work, Ctx);
    if (!P)
      return false;
    Wall.report(New, Ctx.report());
    reportPlan(*P, Given.Chosen, Work, Links->Given.Tested.count(), Ctx);
    if (New.numClasses()) {
      Ctx.provide<LastOptions>(New, Given);
      Ctx.provide<Planned>(New, std::move(*P));
    }
    return true;
  }

  std::vector<std::string> Changed;
  PlanOptions Given;
};
} // namespace

void registerFirewall(Registry &R) { R.addPass<FirewallPass>(); }
