// `diff`: what changed in the topology, and in the behaviour.

#include "MachineText.h"
#include "Overlay.h"

#include "Engine/Compose.h"
#include "Engine/Difference.h"
#include "Engine/GoalSearch.h"
#include "Engine/Minimize.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace wright;

namespace {
/// One version of a configuration, in which an element's trace can be played.
class System {
public:
  explicit System(const Architecture &A) : A(A) {}

  /// A shortest run in which an instance takes just \p Events, as far as its
  /// own events go. Nothing if there is none, or none is found soon.
  std::optional<std::vector<std::string>> play(InstanceId Id,
                                               ArrayRef<LabelId> Events) {
    constexpr uint64_t MaxStates = 20'000;
    if (!Search) {
      Whole = compose(A);
      Search = std::make_unique<GoalSearch>(Whole.Net);
    }
    const Network &Net = Whole.Net;
    uint32_t Part = Whole.PartOf[Id.Index];
    if (Part == NoIndex)
      return std::nullopt;
    std::vector<std::pair<uint32_t, LabelId>> Own{{Net.Syncs.size(), Tick}};
    for (auto [I, S] : llvm::enumerate(Net.Syncs))
      for (Network::Party P : S.Parties)
        if (P.Part == Part)
          Own.emplace_back(I, P.Label);
    Monitor Goal;
    Goal.IsTrivial = Events.empty();
    StateId From = Monitor::Start;
    for (const LabelId &Event : Events) {
      StateId To =
          &Event == &Events.back() ? Monitor::Matched : Goal.addState();
      for (auto [Sync, Label] : Own)
        Goal.add(From, Sync, Label == Event ? To : NoIndex);
      From = To;
    }
    Goal.finish();
    GoalSearch::Answer Found = Search->findShortest(Goal, MaxStates);
    if (Found.Kind != GoalSearch::Answer::Found)
      return std::nullopt;
    std::vector<std::string> Names;
    for (uint32_t Sync : Found.Run)
      Names.push_back(
          Net.Events[Sync < Net.Syncs.size() ? Net.Syncs[Sync].Event : Tick]
              .str());
    return Names;
  }

  const Architecture &A;

private:
  Composition Whole;
  std::unique_ptr<GoalSearch> Search;
};

class Differ {
public:
  explicit Differ(PassContext &Ctx)
      : Ctx(Ctx),
        Rows(Ctx.report().table(
            {"changes",
             "{_sign} {kind} {subject}{?_arc|: {_arc}}{?at| ({at})}"
             "{?difference|\n    {?_alone|in it alone, }"
             "{?trace|{trace}}{?_atStart|at the start}: {difference}}"})) {}

  /// Returns false after a limit.
  bool compare(Unit *Old, Unit *New);
  size_t NumChanges = 0;

private:
  enum Sort : uint8_t { Removed, Added, Changed };
  /// What an automaton is the behaviour of.
  struct Owner {
    System *Around = nullptr;
    InstanceId Instance = {};
  };

  /// A row, and the node or edge of the overlay that it is about.
  struct Pending {
    Record Row;
    uint32_t Node = NoIndex, Edge = NoIndex;
  };

  Pending &add(Sort How, StringRef Kind, StringRef Subject, Loc Where,
               Record More = {});
  /// Rows wait until the overlay is whole, since the first of them draws it.
  void flush();
  void compareGraphs(StringRef Subject, const Automaton &Old,
                     const Automaton &New, std::array<Owner, 2> Owners);
  bool compareTypes(StringRef Subject, std::array<Owner, 2> Owners);
  /// \p NodeOf has the overlay's node for each old instance.
  void compareLinks(const Configuration &Old, const Configuration &New,
                    ArrayRef<uint32_t> NodeOf);
  bool compareArchitectures(const Architecture &Old, const Architecture &New);

  PassContext &Ctx;
  Table Rows;
  std::optional<Overlay> Both;
  std::vector<Pending> Waiting;
};
} // namespace

Differ::Pending &Differ::add(Sort How, StringRef Kind, StringRef Subject,
                             Loc Where, Record More) {
  static constexpr StringRef Words[] = {"removed", "added", "changed"},
                             Signs[] = {"-", "+", "~"};
  Record Row{{"change", Words[How]}, {"kind", Kind},
             {"subject", Subject},   {"at", Where},
             {"_sign", Signs[How]},  {"_tone", Words[How]}};
  llvm::append_range(Row, More);
  ++NumChanges;
  return Waiting.emplace_back(Pending{std::move(Row)});
}

void Differ::flush() {
  auto ListOf = [](const uint32_t &Number) {
    return ArrayRef(&Number, Number == NoIndex ? 0 : 1);
  };
  for (Pending &P : Waiting) {
    if (Both)
      P.Row.front().Points = {&*Both, ListOf(P.Node), ListOf(P.Edge)};
    Rows.row(P.Row);
  }
  Waiting.clear();
}

void Differ::compareGraphs(StringRef Subject, const Automaton &Old,
                           const Automaton &New, std::array<Owner, 2> Owners) {
  // Each trace costs a search of the graph.
  constexpr size_t TraceWork = 50'000'000;
  size_t TracesLeft = 1 + TraceWork / (1000 + Old.numArcs() + New.numArcs());
  Difference Found(Old, New);
  if (Found.changes().empty())
    return;
  auto [FirstNode, FirstEdge] = Both->addPart(Subject, New);
  llvm::DenseMap<StateId, uint32_t> Unmatched;
  auto NodeOfOld = [&](StateId S) {
    if (StateId Partner = Found.partnerOf(S); Partner != NoIndex)
      return FirstNode + Partner;
    auto [Entry, IsNew] = Unmatched.try_emplace(S);
    if (IsNew)
      Entry->second = Both->addNode({Old.stateName(S) + " (old)"});
    return Entry->second;
  };
  for (const Difference::Change &C : Found.changes()) {
    const Automaton &Graph = C.IsAdded ? New : Old;
    const Owner &Of = Owners[C.IsAdded];
    Record More{{"from", Graph.stateName(C.From)}};
    Loc Where =
        Graph.StateInfos.empty() ? Loc() : Graph.StateInfos[C.From].Where;
    if (C.Arc == NoIndex) {
      More.push_back({"_arc", Graph.stateName(C.From)});
    } else {
      ArcInfo Info = Graph.info(C.Arc);
      std::string To = Graph.stateName(Graph.Arcs[C.Arc].Target);
      Where = Info.Where;
      std::string Text = fmt::format("{}{}{}", Info.Marked ? "_" : "",
                                     Graph.describeArc(C.Arc),
                                     Info.Flow == Direction::None    ? ""
                                     : Info.Flow == Direction::Input ? "?"
                                                                     : "!");
      More.insert(More.end(),
                  {{"event", Graph.Labels[Graph.Arcs[C.Arc].Label]},
                   {"to", To},
                   {"guard", Graph.Texts[Info.Guard]},
                   {"action", Graph.Texts[Info.Action]},
                   {"_arc", fmt::format("{} -> {} : {}",
                                        Graph.stateName(C.From), To, Text)}});
    }
    if (TracesLeft == 0) {
      More.push_back({"traceOmitted", true});
    } else {
      --TracesLeft;
      Difference::Witness W = Found.witness(C);
      auto Played =
          Of.Instance ? Of.Around->play(Of.Instance, W.Events) : std::nullopt;
      std::vector<std::string> Trace =
          Played.value_or(std::vector<std::string>());
      if (!Played)
        for (LabelId Event : W.Events)
          Trace.push_back(Graph.Labels[Event].str());
      More.insert(More.end(), {{"trace", Trace},
                               {"difference", W.Outcome},
                               {"traceOfSystem", Played || !Of.Around},
                               {"_alone", !Played && Of.Around},
                               {"_atStart", Trace.empty()}});
    }
    Pending &Row =
        add(Sort(C.IsAdded), C.Arc == NoIndex ? "final state" : "transition",
            Subject, Where, std::move(More));
    if (C.Arc == NoIndex)
      Row.Node = C.IsAdded ? FirstNode + C.From : NodeOfOld(C.From);
    else if (C.IsAdded)
      Row.Edge = FirstEdge + C.Arc;
    else
      Row.Edge =
          Both->addEdge({NodeOfOld(C.From), NodeOfOld(Old.Arcs[C.Arc].Target),
                         Old.describeArc(C.Arc), Picture::Line::Solid, Where});
  }
}

bool Differ::compareTypes(StringRef Subject, std::array<Owner, 2> Owners) {
  const ElementType *Types[2];
  for (size_t I : {0, 1})
    Types[I] = Owners[I].Around->A.System.Instances[Owners[I].Instance].Type;
  for (bool IsNew : {false, true}) {
    for (const Interface &Side : Types[IsNew]->Interfaces) {
      std::string Name = qualify(Subject, Side.Name);
      auto Other = Types[!IsNew]->InterfaceByName.find(Side.Name);
      if (Other == Types[!IsNew]->InterfaceByName.end()) {
        add(Sort(IsNew), Types[IsNew]->interfaceWord(), Name, Side.Where);
      } else if (const Automaton &Was =
                     *Types[!IsNew]->Interfaces[Other->second].Protocol;
                 IsNew && !Difference(Was, *Side.Protocol).changes().empty()) {
        add(Changed, Types[IsNew]->interfaceWord(), Name, Side.Where);
        compareGraphs(Name, Was, *Side.Protocol,
                      {Owner{Owners[0].Around}, Owner{Owners[1].Around}});
      }
    }
  }
  if (Types[0]->Nested &&
      Types[1]->Nested) // Their instances are compared in turn.
    return true;
  auto Old = bodyOf(*Types[0], Ctx.diags()),
       New = bodyOf(*Types[1], Ctx.diags());
  if (Old && New)
    compareGraphs(qualify(Subject, Types[1]->bodyWord()), *Old, *New, Owners);
  return Old && New;
}

void Differ::compareLinks(const Configuration &Old, const Configuration &New,
                          ArrayRef<uint32_t> NodeOf) {
  struct Named {
    StringRef Kind;
    std::string Name;
    Loc Where;
    InstanceId From, To;
  };
  std::vector<Named> Links[2];
  llvm::StringSet<> Names[2];
  for (bool IsNew : {false, true}) {
    const Configuration &C = IsNew ? New : Old;
    for (const Attachment &A : C.Attachments)
      Links[IsNew].push_back({"attachment",
                              C.nameOf(A.Port) + " as " + C.nameOf(A.Role),
                              A.Where, A.Port.Owner, A.Role.Owner});
    for (const Binding &B : C.Bindings)
      Links[IsNew].push_back({"binding",
                              C.nameOf(B.Inner) + " = " + C.nameOf(B.Outer),
                              B.Where, B.Inner.Owner, B.Outer.Owner});
    for (const Named &L : Links[IsNew])
      Names[IsNew].insert(L.Name);
  }
  for (const Named &L : Links[0])
    if (!Names[1].contains(L.Name))
      add(Removed, L.Kind, L.Name, L.Where).Edge =
          Both->addEdge({NodeOf[L.From.Index], NodeOf[L.To.Index], L.Name,
                         Picture::Line::Solid, L.Where});
  for (auto [I, L] : llvm::enumerate(Links[1]))
    if (!Names[0].contains(L.Name))
      add(Added, L.Kind, L.Name, L.Where).Edge = I;
}

bool Differ::compareArchitectures(const Architecture &Old,
                                  const Architecture &New) {
  Both.emplace(New.name(), &New);
  std::vector<uint32_t> NodeOf(Old.System.Instances.size());
  llvm::StringMap<InstanceId> Before;
  for (InstanceId Id : Old.System.Instances.ids())
    Before[Old.System.Instances[Id].Name] = Id;
  // Instances that went from one type to another are compared once.
  llvm::MapVector<std::pair<const ElementType *, const ElementType *>,
                  SmallVector<std::pair<InstanceId, InstanceId>, 1>>
      Groups;
  for (InstanceId Id : New.System.Instances.ids()) {
    const Instance &I = New.System.Instances[Id];
    if (InstanceId Was = std::exchange(Before[I.Name], {})) {
      Groups[{Old.System.Instances[Was].Type, I.Type}].emplace_back(Was, Id);
      NodeOf[Was.Index] = Id.Index;
    } else {
      add(Added, "instance", I.Name, I.Where).Node = Id.Index;
    }
  }
  for (const Instance &I : Old.System.Instances) {
    if (InstanceId Was = Before[I.Name]) {
      NodeOf[Was.Index] =
          Both->addNode({I.Name + " : " + I.Type->Name, Picture::Shape::Box});
      add(Removed, "instance", I.Name, I.Where).Node = NodeOf[Was.Index];
    }
  }
  compareLinks(Old.System, New.System, NodeOf);

  System Systems[] = {System(Old), System(New)};
  for (const auto &[Types, Members] : Groups) {
    auto [Was, Is] = Members.front();
    size_t ChangesBefore = NumChanges;
    if (!compareTypes(Members.size() > 1 ? Types.second->Name
                                         : New.System.Instances[Is].Name,
                      {Owner{&Systems[0], Was}, Owner{&Systems[1], Is}}))
      return false;
    if (NumChanges == ChangesBefore &&
        Types.first->IsConnector == Types.second->IsConnector)
      continue;
    std::string Retyped =
        Types.first->Name == Types.second->Name
            ? ""
            : Types.first->Name + " became " + Types.second->Name;
    for (const auto &Member : Members) {
      const Instance &I = New.System.Instances[Member.second];
      add(Changed, "instance", I.Name, I.Where,
          {{"type", Types.second->Name}, {"_arc", Retyped}})
          .Node = Member.second.Index;
    }
  }
  flush();
  return true;
}

bool Differ::compare(Unit *Old, Unit *New) {
  if (!Old || !New) {
    const Unit &Only = Old ? *Old : *New;
    add(Sort(New != nullptr), "unit", Only.name(), Only.loc());
    flush();
    return true;
  }
  const auto *Was = Old->root().as<Architecture>(),
             *Is = New->root().as<Architecture>();
  if (Was && Is && !Old->isTransformed() && !New->isTransformed())
    return compareArchitectures(*Was, *Is);

  Lts *Versions[] = {Ctx.baseline()->lower<Lts>(*Old), Ctx.lower<Lts>(*New)};
  std::shared_ptr<const Automaton> Graphs[2];
  for (size_t I : {0, 1}) {
    Lts *L = Versions[I];
    if (!L)
      return false;
    Graphs[I] = L->Graph;
    if (L->Graph)
      continue;
    Exploration Reduced =
        minimize(*L->Net, Equivalence::DivergentBranching,
                 {L->StateLimit, Ctx.session().Threads, true, true});
    if (!Reduced.Graph) {
      reportLimit(*L, Reduced.Result, Ctx.diags());
      return false;
    }
    locateEvents(*L->Net, *Reduced.Graph);
    Graphs[I] = Reduced.Graph;
  }
  bool LostText = hasLostText(*Versions[0]) || hasLostText(*Versions[1]);
  for (size_t I : {0, 1}) {
    if (LostText && !Versions[I]->Net)
      Graphs[I] = withAllText(*Versions[I]);
    if (StringRef Text = startupOf(*Versions[I]);
        !Text.empty() && Text != startupOf(*Versions[1 - I]))
      add(Sort(I), "start-up", New->name(), Versions[I]->loc(),
          {{"action", Text}, {"_arc", Text}});
  }
  Both.emplace(New->name(), nullptr);
  compareGraphs(New->name(), *Graphs[0], *Graphs[1], {Owner(), Owner()});
  flush();
  return true;
}

namespace {
/// Two configurations are compared type by type, which never needs their state
/// spaces. After `observe` or `minimize`, what those leave is compared instead.
struct DiffPass {
  static constexpr StringLiteral Name = "diff";
  static constexpr StringLiteral Summary =
      "list what changed since the -baseline";
  static constexpr PassRole Role = PassRole::Compare;

  static PassResult run(Module & /*M*/, PassContext &Ctx) {
    auto Pairs = Ctx.pairWithBaseline({Architecture::Kind, Lts::Kind});
    if (Pairs.empty())
      return PassResult::failed();
    Report &Results = Ctx.report();
    Results.beginEntry(Name, Pairs.size() > 1);
    for (auto [Old, New] : Pairs) {
      Results.beginUnit(New ? New : Old);
      Differ Changes(Ctx);
      if (!Changes.compare(Old, New))
        return PassResult::failed();
      Results.say(Changes.NumChanges ? counted(Changes.NumChanges, "change")
                                     : "the versions are equivalent");
      Results.data("equivalent", Changes.NumChanges == 0);
      Ctx.count("changes", Changes.NumChanges);
    }
    return PassResult::unchanged();
  }
};
} // namespace

void registerDiff(Registry &R) { R.addPass<DiffPass>(); }
