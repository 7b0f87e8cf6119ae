#include "Replay.h"

#include "Analysis/Derive.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

Replay::Replay(const Automaton &Graph, const Suite &Tests)
    : Graph(Graph), NodeOf(Graph.numStates()) {
  for (StringRef Event : Tests.Events.strings())
    LabelOf.push_back(Graph.Labels.find(Event));
}

bool wright::isSilent(const Automaton &Graph, uint32_t Index) {
  return Graph.Arcs[Index].Label == Tau && !Graph.info(Index).Guard &&
         !Graph.info(Index).Action;
}

void Replay::forEachArcWith(StateId S, LabelId Label,
                            function_ref<void(const Arc &)> Visit) {
  constexpr size_t ManyArcs = 32;
  ArrayRef<Arc> Arcs = Graph.arcs(S);
  if (Arcs.size() < ManyArcs) {
    for (const Arc &A : Arcs)
      if (A.Label == Label)
        Visit(A);
    return;
  }
  auto &Index = Sorted[S];
  if (Index.empty()) {
    for (const Arc &A : Arcs)
      Index.emplace_back(A.Label, Graph.indexOf(A));
    llvm::sort(Index);
  }
  for (auto It = llvm::lower_bound(Index, std::pair(Label, 0U));
       It != Index.end() && It->first == Label; ++It)
    Visit(Graph.Arcs[It->second]);
}

bool Replay::follow(const TestCase &Test, bool HeedNotes) {
  auto IsNoted = [&](const Arc &A, size_t Step) {
    ArcInfo Info = HeedNotes && Graph.Texts.size() > 1
                       ? Graph.info(Graph.indexOf(A))
                       : ArcInfo();
    if (!Info.Guard && !Info.Action)
      return true;
    auto Note = llvm::partition_point(
        Test.Notes, [&](const StepNote &N) { return N.Step < Step; });
    auto Lists = [](StringRef Whole, StringRef Separator, StringRef Part) {
      auto Has = [&](const std::string &All, const std::string &One) {
        return StringRef((Separator + All + Separator).str())
            .contains((Separator + One + Separator).str());
      };
      return Part.empty() || Has(Whole.str(), Part.str()) ||
             Has(withoutSpareBlanks(Whole), withoutSpareBlanks(Part));
    };
    return Note != Test.Notes.end() && Note->Step == Step &&
           Lists(Note->Guard, ", then ", Graph.Texts[Info.Guard]) &&
           Lists(Note->Action, "; ", Graph.Texts[Info.Action]);
  };
  auto Take = [&](uint32_t From, LabelId Label, size_t Step) {
    forEachArcWith(Nodes[From].State, Label, [&](const Arc &A) {
      if (!IsNoted(A, Step))
        return;
      uint32_t &To = NodeOf[A.Target];
      // The first test spares a deterministic run a wait for memory.
      if (LastLayer == Nodes.size() || To < LastLayer || To >= Nodes.size() ||
          Nodes[To].State != A.Target) {
        To = Nodes.size();
        Nodes.push_back({A.Target, uint32_t(Links.size())});
      }
      Links.push_back({From, To, Graph.indexOf(A)});
    });
  };

  Nodes.assign(1, {Graph.Initial, NoIndex});
  Links.clear();
  NodeOf[Graph.Initial] = LastLayer = 0;
  for (size_t Step = 0;; ++Step) {
    for (uint32_t From = LastLayer; From < Nodes.size(); ++From)
      Take(From, Tau, std::max<size_t>(Step, 1) - 1);
    if (Step == Test.Events.size())
      break;
    for (uint32_t From = std::exchange(LastLayer, Nodes.size());
         From < LastLayer; ++From)
      Take(From, LabelOf[Test.Events[Step]], Step);
    if (LastLayer == Nodes.size())
      return false;
  }
  markUseful();
  return true;
}

void Replay::markUseful() {
  // Most tests can go only one way.
  if (Nodes.size() == Links.size() + 1 &&
      llvm::all_of(Links, [](const Link &L) { return L.To == L.From + 1; })) {
    Useful = llvm::BitVector(Nodes.size(), true);
    return;
  }
  std::vector<Digraph::Edge> Backward;
  for (const Link &L : Links)
    Backward.emplace_back(L.To, L.From);
  Useful = findReachable(
      {Nodes.size(), Backward},
      llvm::to_vector(llvm::seq<uint32_t>(LastLayer, Nodes.size())));
}

void Replay::forEachArc(function_ref<void(uint32_t)> Visit) const {
  for (const Link &L : Links)
    if (Useful[L.To])
      Visit(L.Arc);
}

void Replay::forEachPair(function_ref<void(uint32_t, uint32_t)> Visit) const {
  std::vector<Digraph::Edge> Leaving;
  for (auto [Index, L] : llvm::enumerate(Links))
    if (Useful[L.To])
      Leaving.emplace_back(L.From, Index);
  Digraph LinksFrom(Nodes.size(), Leaving);
  auto VisitAfter = [&](uint32_t First, uint32_t Start) {
    llvm::SmallSetVector<uint32_t, 8> Reached;
    Reached.insert(Start);
    for (size_t I = 0; I < Reached.size(); ++I) {
      for (uint32_t Index : LinksFrom[Reached[I]]) {
        if (isSilent(Graph, Links[Index].Arc))
          Reached.insert(Links[Index].To);
        else
          Visit(First, Links[Index].Arc);
      }
    }
  };
  VisitAfter(NoIndex, 0);
  for (const Link &L : Links)
    if (!isSilent(Graph, L.Arc))
      VisitAfter(L.Arc, L.To);
}

std::vector<uint32_t> Replay::someRun() const {
  std::vector<uint32_t> Arcs;
  for (uint32_t At = Nodes.size() - 1; At != 0; At = Links[Nodes[At].Via].From)
    Arcs.push_back(Links[Nodes[At].Via].Arc);
  std::reverse(Arcs.begin(), Arcs.end());
  return Arcs;
}

TestCase wright::testOf(const Automaton &Graph, ArrayRef<uint32_t> Arcs,
                        Suite &In) {
  auto Append = [](std::string &Text, StringRef Separator, StringRef More) {
    if (!More.empty())
      Text.append(Text.empty() ? "" : Separator).append(More);
  };
  TestCase Test;
  for (uint32_t Index : Arcs) {
    if (LabelId Label = Graph.Arcs[Index].Label; Label != Tau)
      Test.Events.push_back(In.Events.intern(Graph.Labels[Label]));
    ArcInfo Info = Graph.info(Index);
    if (!Info.Guard && !Info.Action)
      continue;
    uint32_t Step = std::max<size_t>(Test.Events.size(), 1) - 1;
    if (Test.Notes.empty() || Test.Notes.back().Step != Step)
      Test.Notes.push_back({Step, "", ""});
    Append(Test.Notes.back().Guard, ", then ", Graph.Texts[Info.Guard]);
    Append(Test.Notes.back().Action, "; ", Graph.Texts[Info.Action]);
  }
  return Test;
}

/// The run of \p New that is most like \p Arcs of \p Old, if that is plain to
/// see.
static std::optional<std::vector<uint32_t>>
transfer(const Automaton &Old, ArrayRef<uint32_t> Arcs, const Automaton &New) {
  auto Rivals = [](const Automaton &Graph, StateId S, StringRef Event) {
    SmallVector<uint32_t> Found;
    for (const Arc &A : Graph.arcs(S))
      if (Graph.Labels[A.Label] == Event)
        Found.push_back(Graph.indexOf(A));
    return Found;
  };
  std::vector<uint32_t> Run;
  StateId Was = Old.Initial, Is = New.Initial;
  for (uint32_t Taken : Arcs) {
    StringRef Event = Old.Labels[Old.Arcs[Taken].Label];
    SmallVector<uint32_t> Before = Rivals(Old, Was, Event),
                          After = Rivals(New, Is, Event);
    if (After.empty())
      return std::nullopt;
    Was = Old.Arcs[Taken].Target;
    auto Likeness = [&](uint32_t Index) {
      return std::tuple(
          Old.Texts[Old.info(Taken).Guard] == New.Texts[New.info(Index).Guard],
          Old.stateName(Was) == New.stateName(New.Arcs[Index].Target),
          llvm::find(Before, Taken) - Before.begin() ==
              llvm::find(After, Index) - After.begin());
    };
    Run.push_back(*llvm::max_element(After, [&](uint32_t A, uint32_t B) {
      return Likeness(A) < Likeness(B);
    }));
    Is = New.Arcs[Run.back()].Target;
  }
  return Run;
}

void wright::refreshNotes(const Automaton *Old, const Automaton &Graph,
                          Suite &In, ArrayRef<TestCase *> Tests) {
  Replay Player(Graph, In);
  std::optional<Replay> Before;
  for (TestCase *Test : Tests) {
    std::optional<std::vector<uint32_t>> Run;
    if (Player.follow(*Test, true)) {
      Run = Player.someRun();
    } else if (Old) {
      if (!Before)
        Before.emplace(*Old, In);
      if (Before->follow(*Test, true))
        Run = transfer(*Old, Before->someRun(), Graph);
    }
    if (!Run && Player.follow(*Test, false))
      Run = Player.someRun();
    if (Run)
      Test->Notes = testOf(Graph, *Run, In).Notes;
  }
}
