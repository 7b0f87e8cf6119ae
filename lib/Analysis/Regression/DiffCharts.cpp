// What changed in a statechart, in its own states and transitions. Each change
// is then looked for in the two machines, on demand.

#include "Differ.h"

#include "Chart/Chart.h"
#include "Engine/Follower.h"
#include "Engine/InStep.h"
#include "Engine/Search.h"
#include "wright/Support/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace wright;

namespace {
using VertexId = Statechart::VertexId;
using ChartTransition = Statechart::Transition;

/// One version. Vertices and transitions go by their numbers.
struct ChartSide {
  explicit ChartSide(const Lts &Model)
      : Model(Model), Chart(*Model.Machine->Chart),
        Space(Model.Machine->open({}, {.NamesTimers = true})),
        Names(Chart.uniqueNames()), Partner(Names.size(), NoIndex),
        Children(Names.size()), Leaving(Names.size()) {
    for (VertexId V : llvm::drop_begin(Chart.Vertices.ids()))
      Children[Chart.Vertices[V].Parent.Index].push_back(V.Index);
    for (auto [I, T] : llvm::enumerate(Chart.Transitions))
      Leaving[T.Source.Index].push_back(I);
  }
  const Statechart::Vertex &vertex(uint32_t V) const {
    return Chart.Vertices[VertexId(V)];
  }
  const ChartTransition &transition(uint32_t T) const {
    return Chart.Transitions.begin()[T];
  }

  const Lts &Model;
  const Statechart &Chart;
  std::unique_ptr<MachineSpace> Space;
  std::vector<std::string> Names;
  std::vector<uint32_t> Partner;
  std::vector<SmallVector<uint32_t, 0>> Children, Leaving;
};

/// An item in the old version, in the new, or in both.
struct ChartEdit {
  std::array<uint32_t, 2> Items;
  /// What to say of a state that is in both.
  std::array<std::string, 2> Details = {};
  Record Witness = {};
};

class ChartDiffer {
public:
  ChartDiffer(const Lts &Old, const Lts &New, Differ &Out)
      : Sides{ChartSide(Old), ChartSide(New)}, Out(Out) {}

  bool run();

private:
  void pairVertices();
  std::string describeVertex(bool IsNew, uint32_t V) const;
  /// Equal in both versions for the same vertex.
  uint32_t identity(bool IsNew, uint32_t V) const {
    return IsNew                            ? V
           : Sides[0].Partner[V] != NoIndex ? Sides[0].Partner[V]
                                            : ~V;
  }
  std::array<std::string, 4> keyOf(bool IsNew, uint32_t T) const;
  void compareVertex(std::array<uint32_t, 2> Both);
  void compareTransitions(std::array<uint32_t, 2> Sources);
  bool findWitness(ChartEdit &Edit, InStep &Both, Vocabulary &Words,
                   bool &Shows);
  bool areEquivalent() const;
  void report(const ChartEdit &Edit);

  ChartSide Sides[2];
  Differ &Out;
  std::vector<ChartEdit> Edits;
  std::optional<Alphabet> Events[2];
  std::optional<Follower> Players[2];
  llvm::DenseMap<uint32_t, uint32_t> DrawnOld;
};
} // namespace

/// By name. One that is left over is taken to be renamed, if a sibling of its
/// kind is left over too: that with the most triggers in common.
void ChartDiffer::pairVertices() {
  auto &[Old, New] = Sides;
  llvm::StringMap<uint32_t> Named;
  for (uint32_t V = 1; V < Old.Names.size(); ++V)
    Named[Old.Names[V]] = V;
  auto Pair = [&](uint32_t Was, uint32_t Is) {
    Sides[0].Partner[Was] = Is;
    Sides[1].Partner[Is] = Was;
  };
  Pair(0, 0);
  for (uint32_t V = 1; V < New.Names.size(); ++V)
    if (uint32_t Was = Named.lookup(New.Names[V]);
        Was && !New.vertex(V).Name.empty())
      Pair(Was, V);
  for (uint32_t V = 1; V < New.Names.size(); ++V) {
    uint32_t Parent = New.Partner[New.vertex(V).Parent.Index], Best = NoIndex;
    if (New.Partner[V] != NoIndex || Parent == NoIndex)
      continue;
    size_t Most = 0;
    for (uint32_t Was : Old.Children[Parent]) {
      if (Old.Partner[Was] != NoIndex ||
          Old.vertex(Was).What != New.vertex(V).What)
        continue;
      size_t Score = Old.Leaving[Was].empty() && New.Leaving[V].empty();
      for (uint32_t T : Old.Leaving[Was])
        Score += llvm::any_of(New.Leaving[V], [&](uint32_t U) {
          return Sides[0].transition(T).Triggers ==
                 Sides[1].transition(U).Triggers;
        });
      for (uint32_t Child : Old.Children[Was])
        Score += 2 * llvm::is_contained(New.Children[V], Old.Partner[Child]);
      if (Score > Most)
        std::tie(Best, Most) = std::pair(Was, Score);
    }
    if (Best != NoIndex)
      Pair(Best, V);
  }
}

std::string ChartDiffer::describeVertex(bool IsNew, uint32_t V) const {
  const ChartSide &In = Sides[IsNew], &Now = Sides[1];
  const Statechart::Vertex &X = In.vertex(V);
  auto NameOf = [&](uint32_t Own) {
    return IsNew || In.Partner[Own] == NoIndex ? In.Names[Own]
                                               : Now.Names[In.Partner[Own]];
  };
  std::vector<std::string> Parts;
  auto Add = [&](StringRef Lead, const std::string &Text) {
    if (!Text.empty())
      Parts.push_back(Lead.str() + Text);
  };
  if (V)
    Add("", kindName(X.What).str() +
                (X.Parent.Index ? " in " + NameOf(X.Parent.Index) : ""));
  Add(V ? "entry / " : "", describeActions(X.Entry));
  Add("do / ", X.Activity);
  Add("exit / ", describeActions(X.Exit));
  for (VertexId Start : X.StartsIn)
    Add("starts in ", NameOf(Start.Index));
  // Regions act in their order, and a state may start in its first substate.
  std::vector<std::string> Order;
  for (uint32_t Child : In.Children[V])
    if (X.What == Statechart::VertexKind::Parallel
            ? In.Partner[Child] != NoIndex
            : Order.empty() && !In.vertex(Child).isPseudostate())
      Order.push_back(NameOf(Child));
  if (X.What == Statechart::VertexKind::Parallel)
    Add("regions ", llvm::join(Order, ", "));
  else if (X.StartsIn.empty() && llvm::none_of(In.Children[V], [&](uint32_t C) {
             return In.vertex(C).What == Statechart::VertexKind::Initial;
           }))
    Add("starts in ", llvm::join(Order, ""));
  return llvm::join(Parts, "; ");
}

/// Its triggers, its targets, its guard and its effect.
std::array<std::string, 4> ChartDiffer::keyOf(bool IsNew,
                                              uint32_t Number) const {
  const ChartTransition &T = Sides[IsNew].transition(Number);
  auto Triggers = T.Triggers;
  llvm::sort(Triggers);
  std::string Targets = T.isInternal() ? "" : std::to_string(int(T.What));
  for (VertexId V : T.isInternal() ? ArrayRef<VertexId>() : T.Targets)
    Targets += " " + std::to_string(identity(IsNew, V.Index));
  return {llvm::join(Triggers, "\n"), Targets, withoutSpareBlanks(T.Guard),
          withoutSpareBlanks(describeActions(T.Effect))};
}

void ChartDiffer::compareVertex(std::array<uint32_t, 2> Both) {
  ChartEdit Edit{{NoIndex, NoIndex}};
  for (bool IsNew : {false, true}) {
    if (Both[IsNew] == NoIndex)
      continue;
    Edit.Items[IsNew] = Sides[IsNew].Space->numTransitions() + Both[IsNew];
    Edit.Details[IsNew] = describeVertex(IsNew, Both[IsNew]);
  }
  if (withoutSpareBlanks(Edit.Details[0]) !=
      withoutSpareBlanks(Edit.Details[1]))
    Edits.push_back(std::move(Edit));
  compareTransitions(Both);
}

void ChartDiffer::compareTransitions(std::array<uint32_t, 2> Sources) {
  using Key = std::array<std::string, 4>;
  std::multimap<Key, uint32_t> Old;
  std::vector<std::pair<Key, uint32_t>> New;
  for (uint32_t T : Sources[0] == NoIndex ? ArrayRef<uint32_t>()
                                          : Sides[0].Leaving[Sources[0]])
    Old.emplace(keyOf(false, T), T);
  // In SCXML the first that is enabled fires, so rivals must keep their order.
  std::vector<std::array<uint32_t, 2>> Same;
  auto AreRivals = [&](uint32_t A, uint32_t B) {
    ArrayRef<std::string> First = Sides[1].transition(A).Triggers,
                          Second = Sides[1].transition(B).Triggers;
    return (First.empty() && Second.empty()) ||
           llvm::any_of(First, [&](StringRef X) {
             return llvm::any_of(Second, [&](StringRef Y) {
               return X == "*" || Y == "*" ||
                      X.split('.').first == Y.split('.').first;
             });
           });
  };
  for (uint32_t T : Sources[1] == NoIndex ? ArrayRef<uint32_t>()
                                          : Sides[1].Leaving[Sources[1]]) {
    Key Own = keyOf(true, T);
    auto Twin = Old.lower_bound(Own);
    if (Twin == Old.end() || Twin->first != Own) {
      New.emplace_back(Own, T);
      continue;
    }
    uint32_t Was = Old.extract(Twin).mapped();
    if (Sides[1].Model.Machine->MatchesPrefixes &&
        llvm::any_of(Same,
                     [&](auto P) { return P[0] > Was && AreRivals(P[1], T); }))
      Edits.push_back({{Was, T}, {"earlier among its rivals", ""}});
    Same.push_back({Was, T});
  }
  // One edit leaves three of the four as they were.
  for (const auto &[Own, T] : New) {
    auto Likeness = [&, &Own = Own](const auto &Entry) {
      return 2 * (Entry.first[0] == Own[0]) + (Entry.first[1] == Own[1]) +
             (Entry.first[2] == Own[2]) + (Entry.first[3] == Own[3]);
    };
    auto Best = llvm::max_element(
        Old, [&](auto &A, auto &B) { return Likeness(A) < Likeness(B); });
    Edits.push_back(
        {{Best != Old.end() && Likeness(*Best) >= 3 ? Old.extract(Best).mapped()
                                                    : NoIndex,
          T}});
  }
  for (const auto &Entry : Old)
    Edits.push_back({{Entry.second, NoIndex}});
}

/// Returns false if no run of either version gets to the edit. Sets \p Shows if
/// the trace tells the versions apart.
bool ChartDiffer::findWitness(ChartEdit &Edit, InStep &Both, Vocabulary &Words,
                              bool &Shows) {
  constexpr uint64_t MaxStates = 20'000;
  bool MayExist = false;
  for (bool IsNew : {true, false}) {
    if (Edit.Items[IsNew] == NoIndex)
      continue;
    MachineSpace &Space = *Sides[IsNew].Space;
    Budget States(MaxStates + 4 * Space.numItems(), "", "");
    std::optional<Run> Found = findItem(Space, Edit.Items[IsNew], States);
    MayExist |= States.exhausted();
    if (!Found)
      continue;
    std::vector<std::string> Trace = eventsOf(Found->Steps, Space.labels());
    InStep::Outcome Compared = Both.follow(llvm::map_to_vector(
        Trace, [&](StringRef E) { return Words.Events.intern(E); }));
    auto [Done, Other] = Players[!IsNew]->follow(llvm::map_to_vector(
        Trace, [&](StringRef E) { return Events[!IsNew]->resolve(E); }));
    std::string Outcome = "this takes the change, and shows no difference yet";
    if (Other == Follower::Refused)
      Outcome =
          fmt::format("only the {} version can do this", IsNew ? "new" : "old");
    else if (Compared.Kind == InStep::Outcome::Differs)
      Outcome = (Compared.Steps == Trace.size()       ? "then "
                 : Compared.Steps + 1 == Trace.size() ? "at the last event, "
                                                      : "on the way, ") +
                Compared.Reason;
    Shows |=
        Other == Follower::Refused || Compared.Kind == InStep::Outcome::Differs;
    Edit.Witness = Differ::describeWitness(Trace, Outcome, true);
    return true;
  }
  Edit.Witness = {{"traceOmitted", true}};
  return MayExist;
}

/// A chart that was only rearranged may behave as before. That is decided where
/// its flat machine is small.
bool ChartDiffer::areEquivalent() const {
  constexpr uint64_t MaxSteps = 200'000;
  Diagnostics Unheard(Out.Ctx.session().Sources);
  std::unique_ptr<Fsm> Old = flatten(Sides[0].Chart, Unheard,
                                     MaxSteps + 8 * Sides[0].Space->numItems());
  std::unique_ptr<Fsm> New =
      Old ? flatten(Sides[1].Chart, Unheard,
                    MaxSteps + 8 * Sides[1].Space->numItems())
          : nullptr;
  return New && Difference(*Old->Graph, *New->Graph).changes().empty();
}

void ChartDiffer::report(const ChartEdit &Edit) {
  bool IsNew = Edit.Items[1] != NoIndex,
       IsBoth = IsNew && Edit.Items[0] != NoIndex;
  const ChartSide &In = Sides[IsNew];
  uint32_t Number = Edit.Items[IsNew],
           Vertex = Number - In.Space->numTransitions();
  bool IsState = Number >= In.Space->numTransitions();
  MachineSpace::Item Own = In.Space->item(Number);
  Record More;
  if (IsState && Vertex == 0)
    More = {{"action", Edit.Details[1]}, {"_arc", Edit.Details[1]}};
  else if (IsState)
    More = {{"state", Own.From},
            {"_arc", Own.From + ", " + Edit.Details[IsNew]}};
  else
    More = {{"from", Own.From},     {"event", Own.Event},
            {"to", Own.To},         {"guard", Own.Guard},
            {"action", Own.Action}, {"_arc", Own.describe()}};
  if (IsBoth)
    More.push_back(
        {"was", IsState || !Edit.Details[0].empty()
                    ? Edit.Details[0]
                    : Sides[0].Space->item(Edit.Items[0]).describe()});
  llvm::append_range(More, Edit.Witness);
  Differ::Pending &Row =
      Out.add(IsBoth ? Differ::Changed : Differ::Sort(IsNew),
              !IsState ? "transition"
              : Vertex ? "state"
                       : "start-up",
              Sides[1].Chart.name(), Own.Where, std::move(More));
  auto NodeOfOld = [&](uint32_t V) {
    if (In.Partner[V] != NoIndex)
      return In.Partner[V] - 1;
    auto [Entry, IsFirst] = DrawnOld.try_emplace(V);
    return IsFirst ? Entry->second = Out.Both->addNode({In.Names[V] + " (old)"})
                   : Entry->second;
  };
  if (IsState) {
    Row.Node = IsNew ? Own.Drawn : NodeOfOld(Vertex);
  } else if (IsNew) {
    Row.Edge = Own.Drawn;
  } else {
    const ChartTransition &T = In.transition(Number);
    Row.Edge = Out.Both->addEdge(
        {NodeOfOld(T.Source.Index),
         NodeOfOld((T.isInternal() ? T.Source : T.Targets[0]).Index),
         spellArc(Own.Event, Own.Guard, Own.Action), Picture::Line::Solid,
         Own.Where});
  }
}

bool ChartDiffer::run() {
  // Each trace costs a search of the machine.
  constexpr size_t TraceWork = 50'000'000;
  pairVertices();
  for (uint32_t V = 0; V < Sides[1].Names.size(); ++V)
    compareVertex({Sides[1].Partner[V], V});
  for (uint32_t V = 0; V < Sides[0].Names.size(); ++V)
    if (Sides[0].Partner[V] == NoIndex)
      compareVertex({V, NoIndex});
  if (Edits.empty())
    return true;

  Vocabulary Words;
  std::unique_ptr<Version> Versions[2];
  for (size_t I : {0, 1}) {
    Versions[I] = Version::open(Sides[I].Model, Words, Out.Ctx.session());
    Players[I].emplace(Sides[I].Model, Events[I].emplace(Sides[I].Model),
                       Follower::Limits());
  }
  InStep Both(*Versions[0], *Versions[1], Words);
  bool Shows =
      Sides[0].Model.Machine->Startup != Sides[1].Model.Machine->Startup;
  size_t TracesLeft =
      1 + TraceWork / (100'000 + 20 * Sides[1].Space->numItems());
  std::erase_if(Edits, [&](ChartEdit &Edit) {
    if (TracesLeft == 0) {
      Edit.Witness = {{"traceOmitted", true}};
      return false;
    }
    --TracesLeft;
    return !findWitness(Edit, Both, Words, Shows);
  });
  if (Sides[0].Space->isCutShort() || Sides[1].Space->isCutShort())
    return false;
  if (!Shows && areEquivalent())
    return true;

  const Statechart &Chart = Sides[1].Chart;
  uint32_t NumEdges = 0;
  for (const ChartTransition &T : Chart.Transitions)
    NumEdges += T.isInternal() ? 1 : T.Targets.size();
  Out.Both.emplace(Chart.name(), &Chart, Chart.Vertices.size() - 1, NumEdges);
  for (const ChartEdit &Edit : Edits)
    report(Edit);
  Out.flush();
  return true;
}

bool wright::compareCharts(const Lts &Old, const Lts &New, Differ &Out) {
  return ChartDiffer(Old, New, Out).run();
}
