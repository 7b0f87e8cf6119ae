// Ways, with the steps that a test's notes rule out left aside.

#include "Engine/TestRuns.h"

#include "wright/Support/Text.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

TestRuns::TestRuns(MachineSpace &Space, const Suite &Tests)
    : Space(Space), Walk(Space) {
  for (StringRef Event : Tests.Events.strings())
    LabelOf.push_back(Space.labels().find(Event));
}

bool wright::isSilent(const Automaton &Graph, uint32_t Index) {
  return Graph.Arcs[Index].Label == Tau && !Graph.info(Index).Guard &&
         !Graph.info(Index).Action;
}

bool TestRuns::follow(const TestCase &Test, Heed Notes,
                      function_ref<void(size_t)> AfterStep) {
  size_t At = 0;
  auto IsNoted = [&](const Step &Next) {
    if (Notes == Heed::Nothing || Space.table().Texts.size() == 1)
      return true;
    // What only keeps a machine where it is needs no note.
    MachineSpace::Detail Did = Space.detailOf(Next);
    StringRef Guard = Did.IsIdle ? "" : Did.Needs,
              Action = Notes == Heed::Guards ? "" : Space.actionOf(Next);
    if (Guard.empty() && Action.empty())
      return true;
    auto Note = llvm::partition_point(
        Test.Notes, [&](const StepNote &N) { return N.Step < At; });
    auto Lists = [](StringRef Whole, StringRef Separator, StringRef Part) {
      auto Has = [&](const std::string &All, const std::string &One) {
        return StringRef((Separator + All + Separator).str())
            .contains((Separator + One + Separator).str());
      };
      return Part.empty() || Has(Whole.str(), Part.str()) ||
             Has(withoutSpareBlanks(Whole), withoutSpareBlanks(Part));
    };
    return Note != Test.Notes.end() && Note->Step == At &&
           Lists(Note->Guard, ", then ", Guard) &&
           Lists(Note->Action, "; ", Action);
  };
  Walk.start(Space.initial());
  Walk.settle(IsNoted);
  for (; At < Test.Events.size(); ++At) {
    if (LabelOf[Test.Events[At]] == NoIndex ||
        !Walk.take(LabelOf[Test.Events[At]], IsNoted))
      return false;
    Walk.settle(IsNoted);
    if (AfterStep)
      AfterStep(At);
  }
  return true;
}

void TestRuns::forEachStep(function_ref<void(const Step &)> Visit) const {
  llvm::BitVector Useful = Walk.findUseful();
  for (const Ways::Link &L : Walk.links())
    if (Useful[L.To])
      Visit(L.Taken);
}

void TestRuns::forEachPair(function_ref<void(uint32_t, uint32_t)> Visit) const {
  llvm::BitVector Useful = Walk.findUseful();
  ArrayRef<Ways::Link> Links = Walk.links();
  std::vector<Digraph::Edge> Leaving;
  for (auto [Index, L] : llvm::enumerate(Links))
    if (Useful[L.To])
      Leaving.emplace_back(L.From, Index);
  Digraph LinksFrom(Walk.nodes().size(), Leaving);
  auto VisitAfter = [&](uint32_t First, uint32_t Start) {
    llvm::SmallSetVector<uint32_t, 8> Reached;
    Reached.insert(Start);
    for (size_t I = 0; I < Reached.size(); ++I) {
      for (uint32_t Index : LinksFrom[Reached[I]]) {
        if (isSilent(Space.table(), Links[Index].Taken.Cause))
          Reached.insert(Links[Index].To);
        else
          Visit(First, Links[Index].Taken.Cause);
      }
    }
  };
  VisitAfter(NoIndex, 0);
  for (const Ways::Link &L : Links)
    if (!isSilent(Space.table(), L.Taken.Cause))
      VisitAfter(L.Taken.Cause, L.To);
}

TestCase wright::testOf(const MachineSpace &Space, ArrayRef<Step> Steps,
                        Suite &In) {
  auto Append = [](std::string &Text, StringRef Separator, StringRef More) {
    if (!More.empty())
      Text.append(Text.empty() ? "" : Separator).append(More);
  };
  const Automaton &Table = Space.table();
  const LabelTable &Labels = Space.labels();
  TestCase Test;
  for (const Step &Taken : Steps) {
    if (Taken.Label != Tau)
      Test.Events.push_back(In.Events.intern(Labels[Taken.Label]));
    if (Table.Texts.size() == 1)
      continue;
    StringRef Needs = Space.detailOf(Taken).Needs, Does = Space.actionOf(Taken);
    if (Needs.empty() && Does.empty())
      continue;
    uint32_t At = std::max<size_t>(Test.Events.size(), 1) - 1;
    if (Test.Notes.empty() || Test.Notes.back().Step != At)
      Test.Notes.push_back({At, "", ""});
    Append(Test.Notes.back().Guard, ", then ", Needs);
    Append(Test.Notes.back().Action, "; ", Does);
  }
  return Test;
}

/// The run of \p New that is most like \p Steps of \p Old, if that is plain to
/// see.
static std::optional<std::vector<Step>>
transfer(MachineSpace &Old, ArrayRef<Step> Steps, MachineSpace &New) {
  std::vector<Step> Run, Before, After;
  StateId Was = Old.initial(), Is = New.initial();
  for (const Step &Taken : Steps) {
    LabelId Label = New.labels().find(Old.labels()[Taken.Label]);
    if (Label == NoIndex)
      return std::nullopt;
    Old.stepsWith(Was, Taken.Label, Before);
    New.stepsWith(Is, Label, After);
    if (After.empty())
      return std::nullopt;
    Was = Taken.Target;
    ptrdiff_t Rank =
        llvm::find_if(Before,
                      [&](const Step &S) { return S.Cause == Taken.Cause; }) -
        Before.begin();
    auto Likeness = [&](const Step &S) {
      return std::tuple(Old.guardOf(Taken) == New.guardOf(S),
                        Old.stateName(Was) == New.stateName(S.Target),
                        Rank == &S - After.data());
    };
    Run.push_back(*llvm::max_element(After, [&](const Step &A, const Step &B) {
      return Likeness(A) < Likeness(B);
    }));
    Is = Run.back().Target;
  }
  return Run;
}

void wright::refreshNotes(MachineSpace *Old, MachineSpace &New, Suite &In,
                          ArrayRef<TestCase *> Tests) {
  using Heed = TestRuns::Heed;
  TestRuns Player(New, In);
  std::optional<TestRuns> Before;
  for (TestCase *Test : Tests) {
    std::optional<std::vector<Step>> Run;
    if (Player.follow(*Test, Heed::GuardsAndActions)) {
      Run = Player.someRun();
    } else if (Old) {
      if (!Before)
        Before.emplace(*Old, In);
      if (Before->follow(*Test, Heed::GuardsAndActions))
        Run = transfer(*Old, Before->someRun(), New);
    }
    if (!Run && Player.follow(*Test, Heed::Nothing))
      Run = Player.someRun();
    if (Run)
      Test->Notes = testOf(New, *Run, In).Notes;
  }
}
