// State machines of UML 1 and UML 2, to statecharts.

#include "../Uml/Notation.h"
#include "Import.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::xmi;
using VertexId = Statechart::VertexId;
using VertexKind = Statechart::VertexKind;
using TransitionKind = Statechart::TransitionKind;

static bool isPseudostate(const Element &E) {
  return E.Type.equals_insensitive("Pseudostate");
}

static bool isVertex(const Element &E) {
  return isPseudostate(E) ||
         llvm::is_contained<StringRef>(
             {"State", "SimpleState", "CompositeState", "SubmachineState",
              "FinalState", "StubState", "SynchState"},
             E.Type);
}

static bool holdsVertices(const Element &E) {
  for (const Element &Child : E.children())
    if (isVertex(Child))
      return true;
  return false;
}

static std::optional<VertexKind> pseudostateKind(StringRef Kind) {
  return llvm::StringSwitch<std::optional<VertexKind>>(Kind)
      .CasesLower("", "initial", VertexKind::Initial)
      .CasesLower("shallowHistory", "history", VertexKind::ShallowHistory)
      .CaseLower("deepHistory", VertexKind::DeepHistory)
      .CasesLower("choice", "branch", VertexKind::Choice)
      .CaseLower("junction", VertexKind::Junction)
      .CaseLower("fork", VertexKind::Fork)
      .CaseLower("join", VertexKind::Join)
      .CaseLower("entryPoint", VertexKind::EntryPoint)
      .CaseLower("exitPoint", VertexKind::ExitPoint)
      .CaseLower("terminate", VertexKind::Terminate)
      .CaseLower("final", VertexKind::Final)
      .Default(std::nullopt);
}

/// The classifier whose behaviour \p Machine is, or null.
static const Element *ownerOf(const Element &Machine) {
  const Element *Owner = Machine.one("context");
  if (Owner && Owner->is("Operation"))
    Owner = Owner->Parent;
  if (!Owner)
    Owner = Machine.Parent;
  return Owner && llvm::is_contained<StringRef>({"Class", "AssociationClass",
                                                 "Interface", "Component",
                                                 "Actor", "Subsystem"},
                                                Owner->Type)
             ? Owner
             : nullptr;
}

namespace {
class MachineImporter {
public:
  explicit MachineImporter(Model &From) : From(From), Diags(From.Diags) {}

  void run(Module &Into);

private:
  struct Place {
    Statechart *Chart = nullptr;
    VertexId Vertex = {};
  };

  void addContents(const Element &Holder, Statechart &Chart, VertexId State);
  void addVertex(const Element &E, Statechart &Chart, VertexId Parent);
  void addReference(const Element &E, Statechart &Chart, VertexId State);
  void linkSubmachines();
  Place bringInto(const Element *End, Statechart *Chart);
  void addTransition(const Element &E);
  void addDeferred(const Element &E, Statechart &Chart, VertexId State);

  Model &From;
  Diagnostics &Diags;
  llvm::MapVector<const Element *, Machine> Machines;
  llvm::DenseMap<const Statechart *, Machine *> MachineOf;
  llvm::DenseMap<const Element *, Place> Places;
  /// Submachine states, and the references to points of their submachines.
  std::vector<const Element *> Submachines, References;
  /// The vertices that were made for what a transition reaches elsewhere.
  llvm::DenseMap<std::pair<const Element *, Statechart *>, VertexId> Borrowed;
};
} // namespace

void MachineImporter::addReference(const Element &E, Statechart &Chart,
                                   VertexId State) {
  bool IsExit = !E.get("exit").empty() || !E.get("outgoing").empty();
  Places[&E] = {&Chart, Chart.addVertex(IsExit ? VertexKind::ExitPoint
                                               : VertexKind::EntryPoint,
                                        State, E.name().str(), E.Where)};
  References.push_back(&E);
}

void MachineImporter::addContents(const Element &Holder, Statechart &Chart,
                                  VertexId State) {
  for (const Field &F : Holder.Fields)
    if ((F.Key == "region" || F.Key == "subvertex" || F.Key == "transition") &&
        F.Value.contains('#') && !F.Value.starts_with("#"))
      Chart.omit(
          {Diags.warning(Holder.Where,
                         "the {} in '{}' is left out, since it is kept in "
                         "another file",
                         F.Key, fileOfHref(F.Value)),
           "export the model as one file"});
  SmallVector<const Element *, 2> Regions;
  for (const Element &Child : Holder.children()) {
    if (Child.Role == "top") {
      addContents(Child, Chart, State);
    } else if (Child.is("Region") ||
               (Child.is("CompositeState") && Holder.flag("isConcurrent"))) {
      From.Found.States += !Child.is("Region");
      if (holdsVertices(Child))
        Regions.push_back(&Child);
    } else if (Child.is("ConnectionPointReference")) {
      addReference(Child, Chart, State);
    } else if (isVertex(Child)) {
      addVertex(Child, Chart, State);
    }
  }
  if (Regions.size() > 1)
    Chart.Vertices[State].What = VertexKind::Parallel;
  for (const Element *Region : Regions) {
    VertexId Scope = State;
    if (Regions.size() > 1)
      Scope = Chart.addVertex(
          VertexKind::Region, State,
          hasDefaultName(*Region) ? "" : Region->name().str(), Region->Where);
    Places[Region] = {&Chart, Scope};
    addContents(*Region, Chart, Scope);
  }
}

void MachineImporter::addDeferred(const Element &E, Statechart &Chart,
                                  VertexId State) {
  Statechart::Transition Deferred{
      .Source = State, .Effect = {{"defer"}}, .Where = E.Where};
  addTriggers(E, "deferrableTrigger", Deferred, From);
  addTriggers(E, "deferrableEvent", Deferred, From);
  if (!Deferred.Triggers.empty())
    Chart.Transitions.add(std::move(Deferred));
}

void MachineImporter::addVertex(const Element &E, Statechart &Chart,
                                VertexId Parent) {
  VertexKind Kind = E.is("FinalState") ? VertexKind::Final : VertexKind::State;
  if (isPseudostate(E)) {
    std::optional<VertexKind> Known = pseudostateKind(E.get("kind"));
    if (!Known)
      Diags.warning(E.Where,
                    "unknown kind of pseudostate '{}' is read as a "
                    "junction",
                    E.get("kind"));
    Kind = Known.value_or(VertexKind::Junction);
  }
  if (E.is("StubState")) {
    addReference(E, Chart, Parent);
    return;
  }
  if (E.is("SynchState")) {
    Chart.omit(Diags.warning(
        E.Where, "a synch state is left out, so the regions that it "
                 "joins do not wait for each other"));
    return;
  }
  ++(isPseudostate(E)     ? From.Found.Pseudostates
     : E.is("FinalState") ? From.Found.Finals
                          : From.Found.States);
  if ((Kind == VertexKind::EntryPoint || Kind == VertexKind::ExitPoint) &&
      Chart.Vertices[Parent].What == VertexKind::Region)
    Parent = Chart.Vertices[Parent].Parent;
  VertexId V = Chart.addVertex(Kind, Parent, E.name().str(), E.Where);
  Places[&E] = {&Chart, V};
  if (Kind != VertexKind::State && Kind != VertexKind::Final)
    return;

  Statechart::Vertex &State = Chart.Vertices[V];
  State.Entry = actionsOf(E, "entry");
  State.Exit = actionsOf(E, "exit");
  State.Activity = describeActions(actionsOf(E, "doActivity"));
  if (Kind == VertexKind::Final)
    return;
  std::vector<uml::BoxLine> Box;
  for (const Element *Lines : E.all(Caption))
    for (StringRef Text : llvm::split(Lines->name(), '\n'))
      Box.push_back({Text.trim().str(), Lines->Where,
                     Text.begin() != Lines->name().begin()});
  uml::parseStateText(Box, Chart, V);
  if (!E.get("submachine").empty())
    Submachines.push_back(&E);
  addDeferred(E, Chart, V);
  addContents(E, Chart, V);
}

void MachineImporter::linkSubmachines() {
  for (const Element *E : Submachines) {
    auto [Chart, State] = Places[E];
    auto *Inner = Machines.find(E->one("submachine"));
    if (Inner == Machines.end())
      Chart->omit({Diags.warning(E->Where,
                                 "the submachine of state '{}' is not in the "
                                 "inputs, so it is read as a simple state",
                                 E->name()),
                   "add the file that holds the submachine to the inputs"});
    else if (Inner->second.Chart->Vertices.size() > 1)
      Chart->Vertices[State].Submachine = Inner->second.Chart.get();
  }
  for (const Element *E : References) {
    auto [Chart, Point] = Places[E];
    Statechart::Vertex &Outer = Chart->Vertices[Point];
    const Statechart *Inner = Chart->Vertices[Outer.Parent].Submachine;
    const Element *Target = E->one("entry") ? E->one("entry") : E->one("exit");
    if (Place Own = Places.lookup(Target); Inner && Own.Chart == Inner) {
      Outer.StandsFor = Own.Vertex;
      Outer.What =
          E->one("entry") ? VertexKind::EntryPoint : VertexKind::ExitPoint;
    }
    // A stub of UML 1 names a state of the submachine.
    StringRef Path = E->get("referenceState");
    if (!Path.empty())
      Outer.Name = Path.substr(Path.rfind(':') + 1);
  }
}

/// The vertex of \p Chart for \p End, which belongs to another machine: either
/// that machine itself, or a point on its border.
MachineImporter::Place MachineImporter::bringInto(const Element *End,
                                                  Statechart *Chart) {
  if (VertexId Known = Borrowed.lookup({End, Chart}))
    return {Chart, Known};
  VertexId Made;
  if (auto *Whole = Machines.find(End); Whole != Machines.end()) {
    const Statechart *Inner = Whole->second.Chart.get();
    if (Inner == Chart)
      return {};
    VertexId Parent = Places.lookup(End->Parent).Chart == Chart
                          ? Places[End->Parent].Vertex
                          : Statechart::Root;
    Made = Chart->addVertex(VertexKind::State, Parent, End->name().str(),
                            End->Where);
    if (Inner->Vertices.size() > 1)
      Chart->Vertices[Made].Submachine = Inner;
  } else if (auto [Inner, Point] = Places.lookup(End); Inner) {
    VertexKind Kind = Inner->Vertices[Point].What;
    SmallVector<VertexId, 1> Users;
    for (const Element *E : Submachines)
      if (Place User = Places[E];
          User.Chart == Chart &&
          Chart->Vertices[User.Vertex].Submachine == Inner)
        Users.push_back(User.Vertex);
    if (Users.size() != 1 ||
        (Kind != VertexKind::EntryPoint && Kind != VertexKind::ExitPoint))
      return {};
    Made = Chart->addVertex(Kind, Users[0], End->name().str(), End->Where);
    Chart->Vertices[Made].StandsFor = Point;
  } else {
    return {};
  }
  Borrowed[{End, Chart}] = Made;
  return {Chart, Made};
}

/// Whether a tool made the name from those of the ends, as in `IdleToBusy`.
static bool isNamedAfterEnds(StringRef Name, StringRef Target) {
  return !Target.empty() && Name.consume_back(Target) &&
         (Name.ends_with("To") || Name.ends_with_insensitive("_to_") ||
          Name.ends_with(" to ") || Name.rtrim().ends_with("->"));
}

void MachineImporter::addTransition(const Element &E) {
  const Element *Source = E.one("source"), *Target = E.one("target");
  bool IsInternal = E.Role == "internalTransition" ||
                    E.get("kind").equals_insensitive("internal");
  if (IsInternal && E.Parent && isVertex(*E.Parent))
    Source = E.Parent;
  if (IsInternal && (!Target || Target == Source))
    Target = Source;
  else
    IsInternal = false;
  ++From.Found.Transitions;
  if ((Source && Source->is("SynchState")) ||
      (Target && Target->is("SynchState")))
    return;

  // The ends say where a transition belongs: its own place is unreliable.
  Place Start = Places.lookup(Source), End = Places.lookup(Target);
  if (Start.Chart != End.Chart) {
    if (Place Inner = Start.Chart ? bringInto(Target, Start.Chart) : Place();
        Inner.Chart)
      End = Inner;
    else if (End.Chart)
      Start = bringInto(Source, End.Chart);
  }
  if (!Start.Chart || Start.Chart != End.Chart ||
      Start.Vertex == Statechart::Root || End.Vertex == Statechart::Root) {
    Diagnostic &Warning =
        Diags.warning(E.Where, "this transition is left out: {}",
                      !Source   ? "it has no source"
                      : !Target ? "it has no target"
                                : "its ends are not states of one machine");
    // One without any end is what a tool kept of a deleted arrow.
    for (const Element *Known : {Source, Target})
      if (Statechart *Chart = Places.lookup(Known).Chart) {
        Chart->omit(Warning);
        break;
      }
    return;
  }

  Statechart::Transition T;
  T.Source = Start.Vertex;
  T.Targets = {End.Vertex};
  T.Where = E.Where;
  if (IsInternal)
    T.What = TransitionKind::Internal;
  else if (E.get("kind").equals_insensitive("local"))
    T.What = TransitionKind::Local;
  addTriggers(E, "trigger", T, From);
  const Element *Guard = E.one("guard");
  T.Guard = uml::stripBrackets(textOf(Guard ? Guard : E.one("preCondition")));
  if (T.Guard == "true")
    T.Guard.clear();
  T.Effect = actionsOf(E, "effect");
  if (StringRef Label = E.get(Caption); !Label.empty())
    uml::parseTransitionLabel(Label, T);

  bool HasLabel = T.Triggers.empty() && !hasDefaultName(E) &&
                  !isNamedAfterEnds(E.name(), Target->name());
  bool IsBranch = Start.Chart->Vertices[T.Source].isPseudostate();
  auto Added = Start.Chart->Transitions.add(std::move(T));
  if (Machine &M = *MachineOf[Start.Chart]; HasLabel)
    (IsBranch ? M.Branches : M.Candidates).push_back({Added, E.name()});
}

void MachineImporter::run(Module &Into) {
  for (const Element *E :
       From.ofType({"StateMachine", "ProtocolStateMachine"})) {
    ++From.Found.Machines;
    const Element *Class = ownerOf(*E);
    StringRef Owner = Class ? Class->name() : "";
    StringRef Name = !E->name().empty() ? E->name()
                     : !Owner.empty()   ? Owner
                                        : StringRef(From.Name);
    auto Chart = std::make_unique<Statechart>(Name.str(), E->Where);
    Chart->Owner = Owner;
    Chart->Vertices[Statechart::Root].Entry = initialValuesOf({Class, E});
    addContents(*E, *Chart, Statechart::Root);
    if (!E->get("extendedStateMachine").empty())
      Chart->omit(Diags.warning(E->Where,
                                "state machine '{}' extends another, whose "
                                "states it does not get",
                                Name));
    Machines[E].Chart = std::move(Chart);
  }
  for (auto &[E, M] : Machines)
    MachineOf[M.Chart.get()] = &M;
  linkSubmachines();

  // The activity graphs of UML 1 are made of the same elements.
  for (const Element *E : From.ofType({"Transition", "ProtocolTransition"}))
    if (!E->enclosing("ActivityGraph") && !E->enclosing("ActivityModel"))
      addTransition(*E);

  for (auto &[E, M] : Machines) {
    useNames(M, From);
    if (M.Chart->Vertices.size() > 1)
      Into.add(std::move(M.Chart));
    else
      Diags.warning(E->Where,
                    "state machine '{}' has no states, and is left "
                    "out",
                    M.Chart->name());
  }
}

void xmi::importMachines(Model &From, Module &Into) {
  MachineImporter(From).run(Into);
}
