// `diff`: what changed in a model, in its source's terms where it has them.

#include "Differ.h"

#include "Engine/Minimize.h"
#include "wright/IR/Fsm.h"
#include "wright/Pass/Registry.h"

#include "llvm/ADT/StringSet.h"

#include <numeric>

using namespace wright;

Differ::Differ(PassContext &Ctx)
    : Ctx(Ctx),
      Rows(Ctx.report().table(
          {"changes",
           "{_sign} {kind} {subject}{?_arc|: {_arc}}{?at| ({at})}{?was|\n    "
           "was {was}}"
           "{?difference|\n    {?_alone|in it alone, "
           "}{?trace|{trace:\n}}{?_atStart|at the start}: {difference}}"
           "{?searchCutShort|\n    the search for a run of the whole system "
           "reached its limit}"
           "{?traceOmitted|\n    no trace: the search for one reached its "
           "limit}"})) {}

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

Record Differ::describeWitness(const std::vector<std::string> &Trace,
                               StringRef Outcome, bool IsOfSystem) {
  return {{"trace", Trace},
          {"difference", Outcome},
          {"traceOfSystem", IsOfSystem},
          {"_alone", !IsOfSystem},
          {"_atStart", Trace.empty()}};
}

static StateId targetOf(const Automaton &Graph, const Difference::Change &C) {
  return Graph.Arcs[C.Arc].Target;
}

/// A state that only changed arcs enter, and whose one arc is a changed hidden
/// step, decides nothing. For each state of one version, this gives the first
/// that it leads to which is not like that.
static std::vector<StateId> findPassages(const Automaton &Graph, bool IsAdded,
                                         ArrayRef<Difference::Change> Changes) {
  std::vector<uint32_t> OtherWaysIn(Graph.numStates());
  ++OtherWaysIn[Graph.Initial];
  for (const Arc &A : Graph.Arcs)
    ++OtherWaysIn[A.Target];
  auto Own = llvm::make_filter_range(Changes, [&](const Difference::Change &C) {
    return C.IsAdded == IsAdded && C.Arc != NoIndex;
  });
  for (const Difference::Change &C : Own)
    --OtherWaysIn[targetOf(Graph, C)];
  std::vector<StateId> End(Graph.numStates());
  std::iota(End.begin(), End.end(), 0);
  auto Follow = [&](StateId S) {
    while (End[S] != S)
      S = End[S] = End[End[S]];
    return S;
  };
  for (const Difference::Change &C : Own)
    if (ArcInfo Info = Graph.info(C.Arc);
        Graph.Arcs[C.Arc].Label == Tau && !Info.Guard && !Info.Action &&
        Graph.arcs(C.From).size() == 1 && !OtherWaysIn[C.From] &&
        !Graph.isFinal(C.From))
      End[C.From] = Follow(targetOf(Graph, C));
  for (StateId S = 0; S < End.size(); ++S)
    End[S] = Follow(S);
  return End;
}

static std::string spellChange(const Automaton &Graph, uint32_t Index,
                               StringRef From, StringRef To) {
  static constexpr StringRef Flows[] = {"", "?", "!"};
  ArcInfo Info = Graph.info(Index);
  return fmt::format("{} -> {} : {}{}{}", From, To, Info.Marked ? "_" : "",
                     Graph.describeArc(Index), Flows[size_t(Info.Flow)]);
}

/// The changes that say nothing once \p Ends are passed through: those out of a
/// passage, and each pair of a removed and an added arc that are then one.
static llvm::BitVector findIdle(const Automaton &Old, const Automaton &New,
                                const Difference &Found,
                                ArrayRef<std::vector<StateId>> Ends) {
  llvm::BitVector Idle(Found.changes().size());
  // Each arc in the new version's terms, and whether it leads into a passage.
  llvm::StringMap<std::pair<size_t, bool>> Seen;
  for (auto [I, C] : llvm::enumerate(Found.changes())) {
    const Automaton &Graph = C.IsAdded ? New : Old;
    ArrayRef<StateId> End = Ends[C.IsAdded];
    Idle[I] = End[C.From] != C.From;
    if (Idle[I] || C.Arc == NoIndex)
      continue;
    StateId From = C.From, To = End[targetOf(Graph, C)];
    bool Passes = To != targetOf(Graph, C);
    if (!C.IsAdded)
      std::tie(From, To) =
          std::pair(Found.partnerOf(From), Found.partnerOf(To));
    auto [Twin, IsNew] = Seen.try_emplace(
        spellChange(Graph, C.Arc, std::to_string(From), std::to_string(To)), I,
        Passes);
    auto [Other, OtherPasses] = Twin->second;
    if (!IsNew && (Passes || OtherPasses) &&
        Found.changes()[Other].IsAdded != C.IsAdded)
      Idle.set(I).set(Other);
  }
  // Versions that differ always have a change.
  return Idle.all() ? Idle.reset() : Idle;
}

/// \p To names the target of its arc, if it has one.
static Record describeChange(const Automaton &Graph,
                             const Difference::Change &C,
                             const std::string &From, const std::string &To) {
  if (C.Arc == NoIndex)
    return {{"from", From}, {"_arc", From}};
  ArcInfo Info = Graph.info(C.Arc);
  return {{"from", From},
          {"event", Graph.Labels[Graph.Arcs[C.Arc].Label]},
          {"to", To},
          {"guard", Graph.Texts[Info.Guard]},
          {"action", Graph.Texts[Info.Action]},
          {"_arc", spellChange(Graph, C.Arc, From, To)}};
}

void Differ::addChanges(StringRef Subject, const Automaton &Old,
                        const Automaton &New, Difference &Found, Player Play) {
  // Each trace costs a search of the graph.
  constexpr size_t TraceWork = 50'000'000;
  size_t TracesLeft = 1 + TraceWork / (1000 + Old.numArcs() + New.numArcs());
  if (Found.changes().empty())
    return;
  auto [FirstNode, FirstEdge] = Both->addPart(Subject, New);
  llvm::DenseMap<StateId, uint32_t> Unmatched;
  auto NodeOfOld = [&, First = FirstNode](StateId S) {
    if (StateId Partner = Found.partnerOf(S); Partner != NoIndex)
      return First + Partner;
    auto [Entry, IsNew] = Unmatched.try_emplace(S);
    if (IsNew)
      Entry->second = Both->addNode({Old.stateName(S) + " (old)"});
    return Entry->second;
  };
  std::vector<StateId> Ends[] = {findPassages(Old, false, Found.changes()),
                                 findPassages(New, true, Found.changes())};
  llvm::StringSet<> AddedArcs;
  for (const Difference::Change &C : Found.changes())
    if (C.IsAdded && C.Arc != NoIndex)
      AddedArcs.insert(spellChange(New, C.Arc, New.stateName(C.From),
                                   New.stateName(Ends[1][targetOf(New, C)])));
  // One name may stand for unlike states in the two versions.
  auto MarkOld = [&](StateId S, std::string &Name) {
    if (StateId Partner = Found.partnerOf(S); Partner == NoIndex)
      Name += " (old)";
    else if (New.stateName(Partner) != Name)
      Name += fmt::format(" (now {})", New.stateName(Partner));
  };
  llvm::BitVector Idle = findIdle(Old, New, Found, Ends);
  for (auto [I, C] : llvm::enumerate(Found.changes())) {
    const Automaton &Graph = C.IsAdded ? New : Old;
    if (Idle[I])
      continue;
    StateId Target =
        C.Arc == NoIndex ? C.From : Ends[C.IsAdded][targetOf(Graph, C)];
    std::string From = Graph.stateName(C.From), To = Graph.stateName(Target);
    if (!C.IsAdded && C.Arc != NoIndex &&
        AddedArcs.contains(spellChange(Old, C.Arc, From, To))) {
      MarkOld(C.From, From);
      MarkOld(Target, To);
    }
    Record More = describeChange(Graph, C, From, To);
    Loc Where =
        C.Arc == NoIndex ? Graph.stateLoc(C.From) : Graph.info(C.Arc).Where;
    if (TracesLeft == 0) {
      More.push_back({"traceOmitted", true});
    } else {
      --TracesLeft;
      Difference::Witness W = Found.witness(C);
      auto [Played, IsCutShort] =
          Play ? Play(C.IsAdded, W.Events) : SystemRun();
      std::vector<std::string> Own;
      for (LabelId Event : W.Events)
        Own.push_back(Graph.Labels[Event].str());
      llvm::append_range(More, describeWitness(Played.value_or(Own), W.Outcome,
                                               Played || !Play));
      if (IsCutShort)
        More.push_back({"searchCutShort", true});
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
          Both->addEdge({NodeOfOld(C.From), NodeOfOld(Target),
                         Old.describeArc(C.Arc), Picture::Line::Solid, Where});
  }
}

/// The graph of \p L to compare, or null after a limit. \p WithAllText, a
/// machine's hidden events are Tau arcs that keep their guards and actions.
static std::shared_ptr<const Automaton> graphOf(Lts &L, bool WithAllText,
                                                Session &S) {
  if (WithAllText && L.Machine) {
    std::unique_ptr<Fsm> Flat = L.Machine->flatten();
    if (!Flat)
      return nullptr;
    auto Graph = std::make_shared<Automaton>(*Flat->Graph);
    for (llvm::BitVector Hidden = L.hidden(); Arc & A : Graph->Arcs)
      A.Label = Hidden[A.Label] ? Tau : A.Label;
    return Graph;
  }
  if (L.Graph || !L.Net)
    return explicitGraph(L, S) ? L.Graph : nullptr;
  Exploration Reduced = minimize(*L.Net, Equivalence::DivergentBranching,
                                 {L.StateLimit, S.Threads});
  if (Reduced.Graph)
    locateEvents(*L.Net, *Reduced.Graph);
  else
    reportLimit(L, Reduced.Result, S.Diags);
  return Reduced.Graph;
}

static bool compareBehaviours(std::array<Lts *, 2> Versions, Differ &Out) {
  std::shared_ptr<const Automaton> Graphs[2];
  for (bool WithAllText : {false, true})
    for (size_t I : {0, 1})
      if (!WithAllText || Versions[0]->HasLostText || Versions[1]->HasLostText)
        if (Graphs[I] = graphOf(*Versions[I], WithAllText, Out.Ctx.session());
            !Graphs[I])
          return false;
  auto StartupOf = [&](size_t I) {
    return Versions[I]->Machine ? StringRef(Versions[I]->Machine->Startup) : "";
  };
  for (size_t I : {0, 1}) {
    if (StringRef Text = StartupOf(I);
        !Text.empty() && Text != StartupOf(1 - I))
      Out.add(Differ::Sort(I), "start-up", Versions[1]->name(),
              Versions[I]->loc(), {{"action", Text}, {"_arc", Text}});
    // Only a machine has final states; anything else ends with a Tick.
    if (Versions[I]->Machine && !Versions[1 - I]->Machine)
      Graphs[I] = std::make_shared<Automaton>(Graphs[I]->withTicks());
  }
  Out.Both.emplace(Versions[1]->name());
  Difference Found(*Graphs[0], *Graphs[1],
                   Versions[0]->System && Versions[1]->System);
  Out.addChanges(Versions[1]->name(), *Graphs[0], *Graphs[1], Found);
  Out.flush();
  return true;
}

static bool compare(Unit *Old, Unit *New, Differ &Out) {
  if (!Old || !New) {
    const Unit &Only = Old ? *Old : *New;
    Out.add(Differ::Sort(New != nullptr), "unit", Only.name(), Only.loc());
    Out.flush();
    return true;
  }
  auto SystemOf = [](const Unit &U) {
    return U.as<Lts>() ? U.as<Lts>()->System : U.as<Architecture>();
  };
  bool IsAsWritten = !Old->isTransformed() && !New->isTransformed();
  if (IsAsWritten && SystemOf(*Old) && SystemOf(*New))
    return compareArchitectures(*SystemOf(*Old), *SystemOf(*New), Out);
  Lts *Was = Out.Ctx.baseline()->lower<Lts>(*Old),
      *Is = Out.Ctx.lower<Lts>(*New);
  if (!Was || !Is)
    return false;
  // A flat machine with data still has its chart.
  auto IsChart = [](const Lts &L) {
    return L.Machine && L.Machine->Chart && !(L.Graph && L.hasData());
  };
  if (IsAsWritten && IsChart(*Was) && IsChart(*Is) &&
      Was->Machine->MatchesPrefixes == Is->Machine->MatchesPrefixes)
    return compareCharts(*Was, *Is, Out);
  return compareBehaviours({Was, Is}, Out);
}

namespace {
/// After a transform, what that leaves is compared in place of the text.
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
      if (!compare(Old, New, Changes))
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
