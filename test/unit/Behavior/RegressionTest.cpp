// Selection and diffing on seeded mutations.

#include "Naive.h"

#include "Analysis/Regression/ModelSelection.h"
#include "Analysis/Testing/Derive.h"
#include "Engine/Difference.h"

#include <gtest/gtest.h>

using namespace wright;

namespace {
struct Tally {
  size_t Tests = 0, Selected = 0, Needless = 0;

  void print(StringRef What) const {
    llvm::outs() << fmt::format(
        "{}: {} tests, {} selected, {} of them needlessly\n", What, Tests,
        Selected, Needless);
  }
};
} // namespace

static TestStatus statusOf(const Automaton &Old, const Automaton &New,
                           ArrayRef<StringRef> Events) {
  naive::StateSet Was = naive::after(Old, {}), Is = naive::after(New, {});
  bool Differs = naive::observe(Old, Was) != naive::observe(New, Is);
  for (StringRef Event : Events) {
    Was = naive::after(Old, Was, Event);
    Is = naive::after(New, Is, Event);
    Differs = Differs || naive::observe(Old, Was) != naive::observe(New, Is);
  }
  return Is.empty() ? TestStatus::Obsolete
         : Differs  ? TestStatus::Retest
                    : TestStatus::Unaffected;
}

static void checkSelection(const ModelSelection &Chosen, const Automaton &Old,
                           const Automaton &New, Tally &Counts) {
  for (const ModelSelection::Entry &E : Chosen.Tests) {
    TestStatus Expected = statusOf(Old, New, Chosen.Updated->eventsOf(E.Test));
    ASSERT_EQ(E.Status == TestStatus::Obsolete,
              Expected == TestStatus::Obsolete);
    ASSERT_EQ(E.Status == TestStatus::Unaffected, E.Reason.empty());
    ASSERT_TRUE(E.Status != TestStatus::Unaffected ||
                Expected == TestStatus::Unaffected);
    if (E.Status == TestStatus::New)
      continue;
    ++Counts.Tests;
    Counts.Selected += E.Status != TestStatus::Unaffected;
    Counts.Needless += E.Status != Expected;
  }
}

static bool selectsNothing(const ModelSelection &Chosen) {
  return llvm::all_of(Chosen.Tests, [](const auto &E) {
    return E.Status == TestStatus::Unaffected;
  });
}

static Automaton mutate(Automaton Graph, naive::Random &R) {
  if (!Graph.Arcs.empty()) {
    Arc &A = Graph.Arcs[R() % Graph.numArcs()];
    if (R() % 2)
      A.Target = R() % Graph.numStates();
    else
      A.Label = R() % 4 ? FirstEvent + R() % 3 : Tau;
  }
  return Graph;
}

static Automaton renumber(const Automaton &Graph, naive::Random &R) {
  std::vector<StateId> Number, Sources;
  for (StateId S = 0; S < Graph.numStates(); ++S)
    Number.insert(Number.begin() + ptrdiff_t(R() % (S + 1)), S);
  Automaton Result;
  Result.Labels = Graph.Labels;
  Result.Initial = Number[Graph.Initial];
  for (size_t I = Graph.numArcs(); I-- > 0;) {
    Sources.push_back(Number[Graph.sourceOf(I)]);
    Result.Arcs.push_back({Graph.Arcs[I].Label, Number[Graph.Arcs[I].Target]});
  }
  Result.groupArcs(Graph.numStates(), Sources);
  return Result;
}

TEST(Select, IsExactOnGraphs) {
  naive::Compiler Host("Type T = STOP");
  Tally Counts;
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Lts Old("", {}), Same("", {}), New("", {});
    Old.Graph =
        std::make_shared<Automaton>(naive::randomAutomaton(R, 20, 3, Seed % 2));
    Same.Graph = std::make_shared<Automaton>(renumber(*Old.Graph, R));
    New.Graph = std::make_shared<Automaton>(mutate(*Same.Graph, R));
    Suite Tests("", {});
    Tests.DerivedBy = "atc";
    Tests.Criteria = {Seed % 3 ? "transitions" : "pairs"};
    deriveTours(Old, {Seed % 3 ? TourGoal::Transitions : TourGoal::Pairs, 6},
                Tests, Host.S);

    ASSERT_TRUE(
        selectsNothing(selectByModel(Old, Same, &Tests, Host.Ctx).value()));
    ModelSelection Chosen = selectByModel(Old, New, &Tests, Host.Ctx).value();
    checkSelection(Chosen, *Old.Graph, *New.Graph, Counts);
    // The updated suite leaves nothing to add.
    ASSERT_TRUE(selectsNothing(
        selectByModel(New, New, Chosen.Updated.get(), Host.Ctx).value()));
  }
  Counts.print("graphs");
  EXPECT_EQ(Counts.Needless, 0U);
}

TEST(Select, NeverMissesATestOfAConfiguration) {
  Tally Counts;
  for (unsigned Seed = 0; Seed < 1200; ++Seed) {
    naive::Random R(Seed);
    naive::RandomSystem System(R);
    if (Seed >= 1000)
      System.addForks(R);
    std::string Before = System.text();
    System.mutate(R);
    SCOPED_TRACE(fmt::format("seed {}\n{}\n{}", Seed, Before, System.text()));
    naive::Compiler C(System.text(), Before);
    auto [Old, New] = C.Ctx.pairWithBaseline(StringRef(Lts::Kind)).at(0);
    Lts &Was = *Old->as<Lts>(), &Is = *New->as<Lts>();
    for (Network *Net : {&*Was.Net, &*Is.Net})
      for (LabelId Event = FirstEvent;
           Seed % 4 == 0 && Event < Net->Events.size(); ++Event)
        Net->Hidden[Event] = Net->Events[Event].starts_with("n0.");
    Suite Tests("", {});
    Tests.DerivedBy = "cover";
    PassContext Earlier = C.Ctx.baseline().value();
    deriveCover(Was, {}, {}, Tests, Earlier);

    if (Seed % 5 == 0) {
      ASSERT_TRUE(
          selectsNothing(selectByModel(Was, Was, &Tests, Earlier).value()));
    }
    checkSelection(selectByModel(Was, Is, &Tests, C.Ctx).value(),
                   naive::product(*Was.Net), naive::product(*Is.Net), Counts);
  }
  Counts.print("configurations");
  EXPECT_LT(Counts.Needless * 20, Counts.Selected);
}

TEST(Difference, IsEmptyExactlyForEquivalentVersions) {
  size_t Changed = 0, Listed = 0;
  for (unsigned Seed = 0; Seed < 2000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Automaton Old = naive::randomAutomaton(R, 15, 3, Seed % 2),
              New = mutate(renumber(Old, R), R);
    Difference Found(Old, New);
    ASSERT_EQ(Found.changes().empty(),
              naive::areBisimilar(Old, New, naive::Relation::Divergent));
    Changed += !Found.changes().empty();
    Listed += Found.changes().size();
    for (const Difference::Change &C : Found.changes()) {
      Difference::Witness W = Found.witness(C);
      const Automaton &Own = C.IsAdded ? New : Old,
                      &Other = C.IsAdded ? Old : New;
      naive::Trace Events;
      for (LabelId Event : W.Events)
        Events.push_back(Own.Labels[Event].str());
      ASSERT_FALSE(naive::after(Own, Events).empty());
      ASSERT_TRUE(StringRef(W.Outcome).starts_with("this takes the change") ||
                  naive::after(Other, Events).empty() ||
                  naive::observe(Own, naive::after(Own, Events)) !=
                      naive::observe(Other, naive::after(Other, Events)));
    }
  }
  // One arc goes and one comes; more are listed where that makes states
  // unreachable.
  llvm::outs() << fmt::format("{} changes listed for {} mutations\n", Listed,
                              Changed);
  EXPECT_LT(Listed, 7 * Changed);
}
