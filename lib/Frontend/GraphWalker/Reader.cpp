// GraphWalker's JSON as statecharts; docs/formats/graphwalker.md has the rules.

#include "Models.h"

#include "wright/IR/Scenario.h"
#include "wright/IR/Statechart.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <map>

using namespace wright;
using namespace wright::graphwalker;

namespace {
/// Makes one chart of models that shared states join.
class WalkImporter {
public:
  WalkImporter(ArrayRef<Model *> Models, Module &Into, Diagnostics &Diags)
      : Models(Models), Into(Into), Diags(Diags) {}

  void run() {
    const auto *Started =
        llvm::find_if(Models, [](Model *M) { return !M->Start.empty(); });
    const Model &First = **(Started == Models.end() ? Models.begin() : Started);
    Chart = std::make_unique<Statechart>(First.Name, First.Where);
    Chart->IsScript = Chart->HasNoRefusals = true;
    mergeScopes(Models);
    size_t ErrorsBefore = Diags.numErrors();
    for (const Model *M : Models)
      index(*M);
    if (Diags.numErrors() != ErrorsBefore)
      return;
    for (const Model *M : Models)
      addVertices(*M);
    for (const Model *M : Models)
      addEdges(*M);
    addJumps();
    qualifyClashes();
    const Element *StartEdge = addStart(First);
    std::string Name = Into.add(std::move(Chart)).name().str();
    for (const Model *M : Models)
      addPath(*M, M == &First ? StartEdge : nullptr, Name);
  }

private:
  using VertexId = Statechart::VertexId;
  using Transition = Statechart::Transition;
  using Placed = std::pair<const Model *, const Element *>;

  const Element *find(const Model &M, StringRef Id) const {
    return ById.lookup({&M, Id});
  }
  static bool isVertexOf(const Model &M, const Element *E) {
    return E >= M.Vertices.data() && E < M.Vertices.data() + M.Vertices.size();
  }
  static StringRef labelOf(const Element &E) {
    return E.Name.empty() ? E.Id : E.Name;
  }

  void index(const Model &M) {
    for (const Element &E : llvm::concat<const Element>(M.Vertices, M.Edges))
      if (auto [Earlier, IsNew] = ById.try_emplace({&M, E.Id}, &E);
          !IsNew && !E.Id.empty())
        Diags.error(E.Where, "the id '{}' is used twice", E.Id)
            .note(Earlier->second->Where, "first used here");
    for (const Element &V : M.Vertices)
      if (!V.SharedState.empty() && !V.IsBlocked)
        Shared[V.SharedState].emplace_back(&M, &V);
    for (const Element &E : M.Edges) {
      if (E.Target.empty())
        Diags.error(E.Where, "edge '{}' has no \"targetVertexId\"", labelOf(E));
      for (StringRef End : {StringRef(E.Source), StringRef(E.Target)})
        if (!End.empty() && !isVertexOf(M, find(M, End)))
          Diags.error(E.Where, "model '{}' has no vertex with the id '{}'",
                      M.Name, End);
    }
    if (!M.Start.empty() && !find(M, M.Start))
      Diags.error(M.Where, "model '{}' has no start element with the id '{}'",
                  M.Name, M.Start);
    for (StringRef Id : M.Path)
      if (!find(M, Id) || isVertexOf(M, find(M, Id)))
        Diags.error(M.Where,
                    "the predefined path of '{}' names '{}', which is "
                    "no edge of it",
                    M.Name, Id);
  }

  static void addActions(const Element &From, Statechart::Actions &To) {
    for (const std::string &Script : From.Actions)
      To.push_back({Script});
  }

  /// Whether a walk may go from any of \p Twins to any other at no cost.
  static bool areOneState(ArrayRef<Placed> Twins) {
    return Twins.front().first != Twins.back().first &&
           llvm::all_of(Twins,
                        [](Placed P) { return P.second->Actions.empty(); });
  }

  void addVertices(const Model &M) {
    addActions(M, Chart->Vertices[Statechart::Root].Entry);
    for (const Element &V : M.Vertices) {
      if (V.IsBlocked || States.contains(&V))
        continue;
      Placed Own(&M, &V);
      ArrayRef<Placed> Twins = Own;
      if (!V.SharedState.empty() && areOneState(Shared[V.SharedState]))
        Twins = Shared[V.SharedState];
      bool Agree = llvm::all_of(
          Twins, [&](Placed P) { return P.second->Name == V.Name; });
      VertexId State =
          Chart->addVertex(Statechart::VertexKind::State, Statechart::Root,
                           Agree ? labelOf(V).str() : V.SharedState, V.Where);
      addActions(V, Chart->Vertices[State].Entry);
      for (Placed P : Twins) {
        States[P.second] = State;
        llvm::append_range(ShownIn[State.Index], P.second->Requirements);
      }
    }
  }

  Transition &connect(VertexId From, VertexId To, Loc Where) {
    return Chart->Transitions[Chart->Transitions.add(
        {.Source = From,
         .Targets = {To},
         .Where = Where,
         .Requirements = ShownIn.lookup(To.Index)})];
  }

  bool isOpen(const Model &M, const Element &Edge) const {
    return !Edge.IsBlocked && States.contains(find(M, Edge.Target));
  }

  void addEdge(const Model &M, const Element &Edge, VertexId From) {
    VertexId To = States.lookup(find(M, Edge.Target));
    Transition &T = connect(From, To, Edge.Where);
    // A walk chooses an edge without a name like any other.
    std::string &Event = Events[&Edge];
    if (Event.empty())
      Event = Edge.Name.empty() ? "to_" + Chart->Vertices[To].Name : Edge.Name;
    T.Triggers = {Event};
    T.Guard = StringRef(Edge.Guard).rtrim("; ");
    addActions(Edge, T.Effect);
    for (const std::string &Tag :
         llvm::concat<const std::string>(Edge.Requirements, M.Requirements))
      if (!llvm::is_contained(T.Requirements, Tag))
        T.Requirements.push_back(Tag);
    Origins.emplace_back(&M, &Edge);
  }

  void addEdges(const Model &M) {
    for (const Element &Edge : M.Edges)
      if (!Edge.Source.empty() && isOpen(M, Edge))
        if (VertexId From = States.lookup(find(M, Edge.Source)))
          addEdge(M, Edge, From);
  }

  /// Entering a vertex runs its actions, so going to one that has any is a
  /// step.
  void addJumps() {
    for (const auto &[Name, Twins] : Shared)
      for (auto [FromModel, From] :
           areOneState(Twins) ? ArrayRef<Placed>() : ArrayRef(Twins))
        for (auto [ToModel, To] : Twins)
          if (FromModel != ToModel)
            connect(States[From], States[To], To->Where).Triggers = {
                fmt::format("to_{}.{}", ToModel->Name, labelOf(*To))};
  }

  /// Each model has its own code for an edge, so where those of two models
  /// leave one state under one name, the model's name tells them apart.
  void qualifyClashes() {
    using Key = std::pair<uint32_t, std::string>;
    auto Edges = llvm::zip(Origins, Chart->Transitions);
    std::map<Key, llvm::SmallPtrSet<const Model *, 2>> Users;
    for (auto [From, T] : Edges)
      Users[{T.Source.Index, T.Triggers[0]}].insert(From.first);
    for (auto [From, T] : Edges)
      if (Users[{T.Source.Index, T.Triggers[0]}].size() > 1)
        Events[From.second] = T.Triggers[0] =
            From.first->Name + "." + T.Triggers[0];
  }

  /// The state that the start edge leaves. Its own source serves, unless a walk
  /// could do anything else there.
  VertexId addStartEdge(const Model &M, const Element &Edge) {
    VertexId From =
        Edge.Source.empty() ? VertexId() : States.lookup(find(M, Edge.Source));
    if (From && Chart->Vertices[From].Entry.empty() &&
        llvm::count_if(Chart->Transitions, [&](const Transition &T) {
          return T.Source == From;
        }) == 1)
      return From;
    From = Chart->addVertex(Statechart::VertexKind::State, Statechart::Root,
                            "Start", Edge.Where);
    addEdge(M, Edge, From);
    return From;
  }

  /// Returns the start element if it is an edge.
  const Element *addStart(const Model &M) {
    const Element *Start = M.Start.empty() ? nullptr : find(M, M.Start);
    for (const Model *Any : Models) {
      for (const Element &Edge : Any->Edges) {
        if (!Edge.Source.empty() || Edge.IsBlocked)
          continue;
        if (!Start && Any == &M)
          Start = &Edge;
        if (Start != &Edge)
          Diags.warning(Edge.Where,
                        "edge '{}' has no source and is not where '{}' starts, "
                        "so no test takes it",
                        labelOf(Edge), M.Name);
      }
    }
    if (!Start)
      return nullptr;
    bool IsEdge = !isVertexOf(M, Start);
    if (IsEdge ? !isOpen(M, *Start) : Start->IsBlocked) {
      Diags.error(Start->Where, "the start of model '{}' is blocked", M.Name);
      return nullptr;
    }
    VertexId First = IsEdge ? addStartEdge(M, *Start) : States[Start];
    connect(Chart->addVertex(Statechart::VertexKind::Initial, Statechart::Root,
                             "", Start->Where),
            First, Start->Where);
    return IsEdge ? Start : nullptr;
  }

  void addPath(const Model &M, const Element *StartEdge, StringRef Machine) {
    if (M.Path.empty())
      return;
    auto Path = std::make_unique<Scenario>(M.Name + " path", M.Where);
    auto From = Path->Lifelines.add({"test"});
    auto To = Path->Lifelines.add({Machine.str()});
    std::vector<const Element *> Edges;
    if (StartEdge && StartEdge != find(M, M.Path.front()))
      Edges.push_back(StartEdge);
    for (StringRef Id : M.Path)
      Edges.push_back(find(M, Id));
    for (const Element *Edge : Edges)
      Path->addMessage(From, To,
                       Events.contains(Edge) ? StringRef(Events[Edge])
                                             : labelOf(*Edge),
                       Edge->Where);
    Into.add(std::move(Path));
  }

  ArrayRef<Model *> Models;
  Module &Into;
  Diagnostics &Diags;
  std::unique_ptr<Statechart> Chart;
  llvm::DenseMap<std::pair<const Model *, StringRef>, const Element *> ById;
  /// The vertices of each shared state, in the order of their models.
  llvm::MapVector<StringRef, std::vector<Placed>> Shared;
  llvm::DenseMap<const Element *, VertexId> States;
  /// The requirements of each state's vertices.
  llvm::DenseMap<uint32_t, std::vector<std::string>> ShownIn;
  llvm::DenseMap<const Element *, std::string> Events;
  /// The edge of each transition that addEdges() made.
  std::vector<Placed> Origins;
};
} // namespace

static void readGraphWalker(ArrayRef<Source> Files, Module &M, Session &S) {
  std::vector<Model> Models;
  for (const Source &File : Files)
    if (!readModels(File, Models, S.Diags))
      return;
  llvm::IntEqClasses Joined(Models.size());
  llvm::StringMap<unsigned> FirstUser;
  for (auto [I, One] : llvm::enumerate(Models)) {
    for (Element &V : One.Vertices) {
      V.IsBlocked |= One.IsBlocked;
      if (!V.SharedState.empty() && !V.IsBlocked)
        Joined.join(I, FirstUser.try_emplace(V.SharedState, I).first->second);
    }
  }
  Joined.compress();
  std::vector<std::vector<Model *>> Groups(Joined.getNumClasses());
  for (auto [I, One] : llvm::enumerate(Models))
    Groups[Joined[I]].push_back(&One);
  for (ArrayRef<Model *> Group : Groups)
    if (!Group.front()->IsBlocked)
      WalkImporter(Group, M, S.Diags).run();
}

void registerGraphWalkerReader(Registry &R) {
  R.addReader({.Name = "graphwalker",
               .Extensions = {".gw.json"},
               .Summary = "models of GraphWalker and AltWalker",
               .Read = readGraphWalker,
               .Claims = [](const llvm::StringSet<> &Members) {
                 return Members.contains("models.vertices") ||
                        Members.contains("models.edges");
               }});
}
