// The extended ORD: C depends dynamically on A when C calls a method of B that
// B's descendant A overrides.

#include "Planning.h"

using namespace wright;

/// Parts `METHOD()@CLASS`, an override by a class that is no descendant.
static std::pair<StringRef, StringRef> splitServer(StringRef Method) {
  size_t At = Method.find(")@");
  if (At == StringRef::npos)
    return {Method, ""};
  return {Method.take_front(At + 1), Method.drop_front(At + 2)};
}

namespace {
/// Finds classes by a method that they have. Blanks do not count, and a name
/// without brackets stands for every method of that name.
class MethodIndex {
public:
  explicit MethodIndex(const Ord &Graph) : Graph(Graph) {}

  void clear() {
    ByText.clear();
    ByName.clear();
  }
  bool empty() const { return ByText.empty(); }
  /// If \p IsCompiled, a name without brackets is a field and does not match.
  void add(uint32_t Method, uint32_t Class, bool IsCompiled) {
    Spelling S = spell(Method);
    ByText[S.Text].push_back(Class);
    if (!IsCompiled && S.Name != S.Text)
      ByName[S.Name].push_back(Class);
  }
  /// The classes that have \p Method, until the index next changes.
  auto find(uint32_t Method) {
    Spelling S = spell(Method);
    return llvm::concat<const uint32_t>(
        at(ByText, S.Text), at(S.Name == S.Text ? ByName : ByText, S.Name));
  }

private:
  using Lists = llvm::DenseMap<uint32_t, SmallVector<uint32_t, 2>>;
  struct Spelling {
    uint32_t Text, Name;
  };
  static ArrayRef<uint32_t> at(const Lists &In, uint32_t Key) {
    auto It = In.find(Key);
    return It == In.end() ? ArrayRef<uint32_t>() : It->second;
  }
  Spelling spell(uint32_t Method) {
    auto [It, IsNew] = Spelled.try_emplace(Method);
    if (IsNew) {
      std::string Text = splitServer(Graph.text(Method)).first.str();
      llvm::erase(Text, ' ');
      It->second = {Words.intern(Text),
                    Words.intern(StringRef(Text).split('(').first)};
    }
    return It->second;
  }

  const Ord &Graph;
  StringTable Words;
  llvm::DenseMap<uint32_t, Spelling> Spelled;
  Lists ByText, ByName;
};

class Extender {
public:
  Extender(Ord &Graph, Budget &Added);

  /// Returns false if the budget runs out.
  bool run();

private:
  /// All that \p Next leads to from \p Class, but not \p Class itself.
  std::vector<uint32_t> relatives(uint32_t Class, const Digraph &Next);
  /// Leaves out the overrides that name their server.
  SmallVector<uint32_t> methodsOf(uint32_t Class) const {
    const OrdClass &C = Graph.classAt(Class);
    SmallVector<uint32_t> Methods(C.Declares.begin(), C.Declares.end());
    for (uint32_t Method : C.Overrides)
      if (splitServer(Graph.text(Method)).second.empty())
        Methods.push_back(Method);
    return Methods;
  }
  /// Whether the input says which methods \p Class has.
  bool isKnown(uint32_t Class) const {
    return Compiled[Class] || !Graph.classAt(Class).Declares.empty() ||
           !Graph.classAt(Class).Overrides.empty();
  }
  /// The descendants that may override any method at all of \p Server.
  std::vector<uint32_t> anyOverriders(uint32_t Server);
  void extendCallsTo(uint32_t Server, ArrayRef<uint32_t> Calls);
  void addDynamic(uint32_t Call, uint32_t Descendant, uint32_t Method);

  Ord &Graph;
  Budget &Added;
  Digraph Parents, Children;
  /// The classes that came from code, which have no methods but those listed.
  llvm::BitVector Compiled;
  /// The descendants of the current server, and those of unknown methods.
  std::vector<uint32_t> Descendants, Unknown;
  /// The methods of those descendants, and of the server and its ancestors.
  MethodIndex Overriders, Callable;
  /// For each server, the overrides that name it, each with its class.
  llvm::DenseMap<uint32_t, SmallVector<std::pair<uint32_t, uint32_t>, 0>> Named;
  std::vector<uint32_t> Seen;
  uint32_t Stamp = 0;
};
} // namespace

Extender::Extender(Ord &Graph, Budget &Added)
    : Graph(Graph), Added(Added), Parents(Graph.parents()),
      Children(Parents.reversed()), Compiled(Graph.numClasses()),
      Overriders(Graph), Callable(Graph), Seen(Graph.numClasses()) {
  // Only a reader of code gives both hashes and the calls to a parent.
  for (const OrdEdge &E : Graph.edges())
    if (E.Kind == Dependency::Inheritance && E.Methods != NoIndex)
      for (uint32_t Class : {E.From, E.To})
        Compiled[Class] = !Graph.classAt(Class).Hash.empty();
  for (uint32_t Class = 0; Class < Graph.numClasses(); ++Class)
    for (uint32_t Method : Graph.classAt(Class).Overrides)
      if (StringRef Name = splitServer(Graph.text(Method)).second;
          !Name.empty())
        if (uint32_t Server = Graph.findClass(Name); Server != NoIndex)
          Named[Server].emplace_back(Method, Class);
}

std::vector<uint32_t> Extender::relatives(uint32_t Class, const Digraph &Next) {
  std::vector<uint32_t> Found{Class};
  Seen[Class] = ++Stamp;
  for (size_t I = 0; I < Found.size(); ++I)
    for (uint32_t Relative : Next[Found[I]])
      if (std::exchange(Seen[Relative], Stamp) != Stamp)
        Found.push_back(Relative);
  Found.erase(Found.begin());
  return Found;
}

std::vector<uint32_t> Extender::anyOverriders(uint32_t Server) {
  if (Unknown.size() == Descendants.size())
    return Descendants;
  std::vector<uint32_t> Owners = relatives(Server, Parents);
  Owners.push_back(Server);
  Callable.clear();
  for (uint32_t Owner : Owners)
    for (uint32_t Method : methodsOf(Owner))
      Callable.add(Method, Owner, /*IsCompiled=*/false);
  bool KnowsOwners =
      llvm::all_of(Owners, [&](uint32_t Owner) { return isKnown(Owner); });
  std::vector<uint32_t> Found = Descendants;
  llvm::erase_if(Found, [&](uint32_t Class) {
    if (!isKnown(Class) || (!KnowsOwners && !Compiled[Class]))
      return false;
    if (Callable.empty())
      return Graph.classAt(Class).Overrides.empty();
    return llvm::all_of(methodsOf(Class), [&](uint32_t Method) {
      auto Having = Callable.find(Method);
      return Having.begin() == Having.end();
    });
  });
  return Found;
}

/// \p Method is the one that edge \p Call calls, or NoIndex if that is unknown.
void Extender::addDynamic(uint32_t Call, uint32_t Descendant, uint32_t Method) {
  size_t Before = Graph.edges().size();
  uint32_t Edge = Graph.addEdge(Graph.edges()[Call].From, Descendant,
                                Dependency::Dynamic, Graph.edges()[Call].Where);
  if (Edge == NoIndex)
    return;
  if (Method != NoIndex)
    Graph.addUse(Edge, Graph.text(Method));
  if (Edge != Before)
    return;
  Added.spend();
  const OrdEdge &Cause = Graph.edges()[Call];
  if (Cause.Uses.empty())
    Graph.edgeAt(Edge).Methods = Cause.Methods;
  for (uint32_t Site : Cause.Sites)
    Graph.addSite(Edge, Graph.text(Site));
}

void Extender::extendCallsTo(uint32_t Server, ArrayRef<uint32_t> Calls) {
  Descendants = relatives(Server, Children);
  Overriders.clear();
  Unknown.clear();
  for (uint32_t Class : Descendants) {
    if (!isKnown(Class))
      Unknown.push_back(Class);
    for (uint32_t Method : methodsOf(Class))
      Overriders.add(Method, Class, Compiled[Class]);
  }
  for (auto [Method, Class] : Named[Server])
    Overriders.add(Method, Class, /*IsCompiled=*/true);

  std::optional<std::vector<uint32_t>> Any;
  for (uint32_t Call : Calls) {
    if (Added.exhausted())
      return;
    // A copy, since adding edges moves them.
    auto Uses = Graph.edges()[Call].Uses;
    for (uint32_t Method : Uses)
      for (uint32_t Class : Overriders.find(Method))
        addDynamic(Call, Class, Method);
    if (Uses.empty() && !Any) {
      Any = anyOverriders(Server);
      llvm::append_range(*Any, llvm::make_second_range(Named[Server]));
    }
    for (uint32_t Class : Uses.empty() ? *Any : Unknown) {
      addDynamic(Call, Class, NoIndex);
      for (uint32_t Use : Uses)
        if (Graph.text(Use).contains('('))
          addDynamic(Call, Class, Use);
    }
  }
}

bool Extender::run() {
  // An edge that names no member may call anything, unless it is inheritance.
  std::vector<Digraph::Edge> Calling;
  for (auto [Number, E] : llvm::enumerate(Graph.edges()))
    if (E.Kind != Dependency::Dynamic && E.Methods != 0 &&
        (E.Kind != Dependency::Inheritance || !E.Uses.empty()))
      Calling.emplace_back(E.To, Number);
  Digraph CallsTo(Graph.numClasses(), Calling);
  for (uint32_t Server = 0; Server < Graph.numClasses(); ++Server)
    if (!CallsTo[Server].empty() && !Added.exhausted())
      extendCallsTo(Server, CallsTo[Server]);
  return !Added.exhausted();
}

bool order::addDynamicEdges(Ord &Graph, Budget &Added) {
  return Graph.IsExtended = Extender(Graph, Added).run();
}

namespace {
/// O(descendants) for each class that is called, plus the edges added.
struct EordPass {
  static constexpr StringLiteral Name = "eord";
  static constexpr StringLiteral Summary =
      "add dynamic dependencies on the classes that override a called method";
  static constexpr PassRole Role = PassRole::Transform;
  static constexpr bool AcceptsIncomplete = true;

  void options(OptionSet &Options) {
    Options.add("limit", Limit, "the most edges to add");
  }

  PassResult run(Ord &Graph, PassContext &Ctx) const {
    if (order::holdsPackages(Graph)) {
      Ctx.diags().error({},
                        "'{}' holds packages, and eord needs classes; run "
                        "eord before group",
                        Graph.name());
      return PassResult::failed();
    }
    Budget Added(Limit, "dynamic edges", "eord<limit=N>");
    if (!order::addDynamicEdges(Graph, Added)) {
      Added.report(Ctx.diags(), Name);
      return PassResult::failed();
    }
    Ctx.count("dynamic-edges-added", Added.spent());
    PassResult Result = PassResult::changed().preserve<order::LastOptions>();
    if (Added.spent() == 0)
      Result.preserve<order::Planned>();
    return Result;
  }

  uint64_t Limit = order::DefaultDynamicEdges;
};
} // namespace

void registerEord(Registry &R) { R.addPass<EordPass>(); }
