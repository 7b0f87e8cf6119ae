// The shortcuts by which faults are judged, against playing everything in full.

#include "Naive.h"

#include "Analysis/Mutation/ChartSlips.h"
#include "Analysis/Mutation/Hunt.h"
#include "Analysis/Mutation/Recordings.h"
#include "Analysis/Testing/MachineTests.h"
#include "Engine/Scripts.h"

#include <gtest/gtest.h>

using namespace wright;

namespace {
/// A random network with inputs, outputs and branches, and slips in it.
struct SlippedNetwork {
  Lts Model{"", {}};
  Mapping Map{"", {}};
  std::optional<Alphabet> Names;
  std::optional<Observed> Seen;
  std::vector<Slip> Slips;

  SlippedNetwork(naive::Random &R, unsigned MaxParts) {
    Network &Net =
        Model.Net.emplace(naive::randomNetwork(R, MaxParts, R() % 8 == 0));
    // Most events get a name of their own, which keeps their parties apart.
    for (auto [I, S] : llvm::enumerate(Net.Syncs))
      if (unsigned Kind = R() % 12; Kind < 10)
        S.Event = Kind == 0 ? Tau
                            : Net.Events.intern((Kind < 4 ? "in" : "out") +
                                                std::to_string(I));
    Net.Hidden.resize(Net.Events.size());
    Map.Events.add({"in*", {}, {Meaning::Run}});
    Map.Events.add({"*", {}, {Meaning::Expect}});
    Seen.emplace(Net, Names.emplace(Model, &Map), UINT32_MAX);
    for (auto [Part, P] : llvm::enumerate(Net.Parts))
      for (StateId S = 0; S < P.Table->numStates(); ++S)
        for (const Arc &A : P.Table->arcs(S))
          if (auto Kind = Slip::Form(R() % 4);
              A.Label >= FirstEvent &&
              (Kind != Slip::Swapped ||
               (P.Table->arcs(A.Target).size() == 1 &&
                P.Table->arcs(A.Target)[0].Label >= FirstEvent)))
            Slips.push_back({Kind, uint32_t(Part), P.Table->indexOf(A), S,
                             StateId(R() % P.Table->numStates())});
  }

  Trial trialOf(const Slip &Mistake) const {
    std::optional<Piece> Own = Seen->mutant(Mistake);
    if (!Own)
      std::abort();
    return {*Seen, Seen->pieceOf(Mistake.Part), std::move(*Own)};
  }

  /// The inputs and outputs of a random run.
  std::vector<LabelId> walk(naive::Random &R) const {
    std::vector<StateId> Nodes(Seen->Pieces.size());
    std::vector<LabelId> Events;
    for (unsigned Tries = R() % 200; Tries > 0; --Tries) {
      const LabelId Event = R() % Seen->Parties.size();
      if (!allows(Nodes, Event))
        continue;
      Events.push_back(Event);
      for (uint32_t Index : Seen->Parties[Event])
        Nodes[Index] = Seen->Pieces[Index].after(Nodes[Index], Event);
    }
    return Events;
  }

  bool allows(ArrayRef<StateId> Nodes, LabelId Event) const {
    return !Seen->Parties[Event].empty() &&
           llvm::all_of(Seen->Parties[Event], [&](uint32_t Index) {
             return Seen->Pieces[Index].allows(Nodes[Index], Event);
           });
  }
};
} // namespace

/// Whether \p Own shows what \p Table does, after any events.
static bool looksLike(const Piece &Own, const Piece &Table) {
  llvm::SetVector<std::pair<StateId, StateId>> Pairs;
  Pairs.insert({Own.start(), Table.start()});
  for (size_t I = 0; I < Pairs.size(); ++I) {
    auto [One, Other] = Pairs[I];
    if (Own.view(One).Events != Table.view(Other).Events ||
        Own.view(One).Outputs != Table.view(Other).Outputs)
      return false;
    for (LabelId Event : Own.view(One).Events)
      Pairs.insert({Own.after(One, Event), Table.after(Other, Event)});
  }
  return true;
}

TEST(Pieces, ShowWhatTheTablesOfGeneratedTestsDo) {
  size_t WithBranches = 0;
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    SlippedNetwork N(R, 3);
    auto Fits = [&](const Piece &Own, const Cluster &C) {
      std::optional<Oracle::Part> Table = Oracle::describe(C, *N.Names, {});
      return Table && looksLike(Own, Piece(*Table, C, N.Seen->Flow));
    };
    for (const Slip &Mistake : N.Slips) {
      const Trial Both = N.trialOf(Mistake);
      Cluster Wrong = N.Seen->Clusters[Both.Changed];
      auto &Table = Wrong.Inside.Parts[N.Seen->placeOf(Mistake.Part)].Table;
      Table = std::make_shared<Automaton>(Mistake.applyTo(*Table));
      ASSERT_TRUE(Fits(Both.Mutant, Wrong));
      WithBranches += Wrong.Parts.size() > 1 && !Both.Mutant.isListed();
    }
    for (auto [Own, C] : llvm::zip(N.Seen->Pieces, N.Seen->Clusters))
      ASSERT_TRUE(Fits(Own, C));
  }
  EXPECT_GT(WithBranches, 200U);
}

/// Plays a test with every question asked at every step. \p IsOffCourse is set
/// if the mutant could not take its way.
static bool failsInFull(const Trial &Both, std::vector<LabelId> Pending,
                        bool &IsOffCourse) {
  Trial::Position At = Both.start();
  auto IsOutput = [&](LabelId Event) {
    return Both.Model.Flow[Event] == Direction::Output;
  };
  for (;; Pending.erase(Pending.begin())) {
    const bool Speaks = !Pending.empty() && IsOutput(Pending[0]) &&
                        Both.findBlocker(At, Pending[0]) == NoIndex;
    if (!Both.looksAlike(At) &&
        (Both.isForcedAstray(At) || (!Speaks && Both.isMute(At))))
      return true;
    if (Pending.empty())
      return false;
    if (!Both.step(At, Pending[0]))
      break;
  }
  IsOffCourse = true;
  while (!Both.mayFail(At)) {
    auto Next = llvm::find_if(Pending, [&](LabelId Event) {
      return IsOutput(Event) && Both.step(At, Event);
    });
    if (Next == Pending.end() && !Pending.empty() && Both.step(At, Pending[0]))
      Next = Pending.begin();
    if (Next == Pending.end())
      return false;
    Pending.erase(Next);
  }
  return true;
}

TEST(Recordings, FindATestThatFailsWhenPlayedInFull) {
  // By whether the mutant left the test's way, and whether it failed.
  size_t Plays[2][2] = {}, Verdicts[2] = {};
  for (unsigned Seed = 0; Seed < 500; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    SlippedNetwork N(R, 4 + Seed % 4);
    Recordings Runs(*N.Model.Net, *N.Seen);
    std::vector<std::vector<LabelId>> Tests;
    while (Tests.size() < 6)
      Runs.add({*N.Seen, Tests.emplace_back(N.walk(R))});
    for (const Slip &Mistake : N.Slips) {
      const Trial Both = N.trialOf(Mistake);
      Player Play(Both);
      Play.ManyLooks = Seed % 3;
      std::set<uint32_t> Catchers;
      for (auto [I, Events] : llvm::enumerate(Tests)) {
        bool IsOffCourse = false;
        const bool Fails =
            !Events.empty() && failsInFull(Both, Events, IsOffCourse);
        ASSERT_EQ(Play.fails({*N.Seen, Events}), Fails);
        ++Plays[IsOffCourse][Fails];
        if (Fails)
          Catchers.insert(I);
      }
      const uint32_t Found =
          Runs.findCatcher(Mistake, Both, [] { return false; });
      ASSERT_TRUE(Catchers.empty() ? Found == NoIndex
                                   : Catchers.contains(Found));
      ++Verdicts[Catchers.empty()];
    }
  }
  for (auto &Counts : {Plays[false], Plays[true], Verdicts})
    EXPECT_GT(std::min(Counts[false], Counts[true]), 200U);
}

TEST(Hunt, FindsAFailureIfAnyPositionHasOne) {
  size_t Failing = 0, ProvedNearby = 0;
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    SlippedNetwork N(R, 4);
    for (const Slip &Mistake : N.Slips) {
      Trial Both = N.trialOf(Mistake);
      bool MayFail = false;
      std::set<Trial::Position> Known{Both.start()};
      for (std::vector Open(1, Both.start()); !Open.empty() && !MayFail;) {
        const Trial::Position At = std::move(Open.back());
        Open.pop_back();
        MayFail = Both.mayFail(At);
        for (LabelId Event = Tick; Event < N.Seen->Parties.size(); ++Event)
          if (Trial::Position Next = At; N.allows(At, Event) &&
                                         Both.step(Next, Event) &&
                                         Known.insert(Next).second)
            Open.push_back(Next);
      }
      auto Finds = [&](Hunt::Manner How) {
        uint64_t Left = UINT64_MAX;
        return Hunt(Both, How).next(Left);
      };
      for (Hunt::Manner How :
           {Hunt::Full, Hunt::Broad, Hunt::Deep, Hunt::Stray})
        ASSERT_EQ(Finds(How), MayFail);
      Failing += MayFail;

      // The pieces that are heeded must not miss a failure of the whole.
      for (uint32_t Index = 0; Index < N.Seen->Pieces.size(); ++Index)
        if (Index == Both.Changed || R() % 2)
          Both.Near.insert(Index);
      const bool IsProved = !Finds(Hunt::Broad);
      ASSERT_FALSE(IsProved && MayFail);
      ProvedNearby += IsProved && Both.Near.size() < N.Seen->Pieces.size();
    }
  }
  EXPECT_GT(std::min(Failing, ProvedNearby), 200U);
}

/// Its guards compare `x` with numbers below this.
static constexpr unsigned NumValues = 16;

/// A UML chart with nested states, histories, regions, a choice and timers.
static std::string randomUmlChart(naive::Random &R) {
  auto Guard = [&]() -> std::string {
    if (R() % 3 == 0)
      return R() % 2 ? "n == 1" : "n < 2";
    std::string Text = fmt::format("x > {}", R() % NumValues);
    while (R() % 3)
      Text += fmt::format("{} {}",
                          R() % 2 ? " && x !=" : " || x ==", R() % NumValues);
    return Text;
  };
  auto Arrows = [&](ArrayRef<StringRef> Sources, ArrayRef<StringRef> Targets) {
    static constexpr StringRef Triggers[] = {"a",    "b",    "a",
                                             "c(x)", "c(x)", "after(2s)"};
    static constexpr StringRef Effects[] = {"", "", " / n = (n + 1) % 3",
                                            " / n = 0", " / beep()"};
    std::string Text;
    for (StringRef Source : Sources) {
      const unsigned First = R() % 6, Second = R() % 6;
      for (StringRef Trigger : std::set{Triggers[First], Triggers[Second]}) {
        Text += fmt::format("{} --> {} : {}", Source,
                            Targets[R() % Targets.size()], Trigger);
        Text += Trigger == "c(x)" ? " [" + Guard() + "]" : "";
        Text += Effects[R() % std::size(Effects)].str() + "\n";
      }
    }
    return Text;
  };
  std::string Text = "@startuml\nstate k <<choice>>\n[*] --> s : / n = 0\n"
                     "state T {\n[*] --> t1\n" +
                     Arrows({"t1", "t2"}, {"t1", "t2"});
  if (R() % 4 == 0)
    Text += "--\n[*] --> u1\n" + Arrows({"u1", "u2"}, {"u1", "u2"});
  Text += "}\nk --> r : [n == 0]\nk --> T : [else]\n";
  Text += R() % 4 ? "" : "r : entry / n = 1\n";
  return Text + Arrows({"s", "r", "T"}, {"s", "r", "T", "T[H]", "k"}) +
         "@enduml\n";
}

/// Two regions that signal each other. `m` and `top` never steer.
static std::string randomScxmlChart(naive::Random &R) {
  static constexpr StringRef Triggers[] = {"a", "b", "c", "own"};
  static constexpr StringRef Actions[] = {
      "<raise event='own'/>",
      "<assign location='m' expr='(m + 1) % 3'/>",
      "<assign location='n' expr='1 - n'/>",
      "<if cond='top != m'><assign location='top' expr='m'/></if>",
      "<if cond='m == 2'><assign location='top' expr='0'/></if>",
      "<if cond='n == 1'><raise event='own'/><else/><log expr='1'/></if>"};
  std::string Text = "<scxml xmlns='http://www.w3.org/2005/07/scxml' "
                     "datamodel='ecmascript'><datamodel>"
                     "<data id='n' expr='0'/><data id='m' expr='0'/>"
                     "<data id='top' expr='0'/></datamodel><parallel id='p'>\n";
  for (char Region : {'s', 't'}) {
    Text += fmt::format("<state id='{}'>", Region);
    for (unsigned State : {0, 1}) {
      Text += fmt::format("<state id='{}{}'>\n", Region, State);
      for (unsigned Count = 1 + R() % 2; Count > 0; --Count) {
        const StringRef Trigger = Triggers[R() % 4];
        Text += fmt::format("<transition event='{}' target='{}{}'>", Trigger,
                            Region, R() % 2);
        for (unsigned Left = R() % 3; Left > 0; --Left)
          if (StringRef Action = Actions[R() % std::size(Actions)];
              Trigger != "own" || !Action.contains("raise"))
            Text += Action;
        Text += "</transition>\n";
      }
      Text += "</state>";
    }
    Text += "</state>";
  }
  return Text + "</parallel></scxml>\n";
}

/// Whether some events, values and waits make \p Wrong do what \p Right cannot.
static bool canDiffer(const StateMachine &Right, const StateMachine &Wrong) {
  LabelTable Events;
  std::vector<ScriptStep> Moves{{.Wait = 1000}};
  for (StringRef Name : {"a", "b"})
    Moves.push_back({Events.intern(Name)});
  for (int64_t X = -1; X <= NumValues; ++X)
    Moves.push_back(
        {.Event = Events.intern("c"),
         .Data = Datum().with(Datum::string("x"), Datum::integer(X))});
  ScriptPlayer One(Right), Other(Wrong);
  llvm::SetVector<std::pair<StateId, StateId>> Pairs;
  Pairs.insert({One.space().initial(), Other.space().initial()});
  for (size_t I = 0; I < Pairs.size(); ++I) {
    for (const ScriptStep &Move : I ? Moves : std::vector<ScriptStep>(1)) {
      auto [Own, Its] = Pairs[I];
      const auto Allowed = One.step(Own, Move, Events);
      for (const ScriptPlayer::Outcome &Did : Other.step(Its, Move, Events)) {
        auto Same = llvm::find_if(
            Allowed, [&](auto &O) { return O.Found.findsSameAs(Did.Found); });
        if (Same == Allowed.end())
          return true;
        Pairs.insert({Same->To, Did.To});
      }
    }
  }
  return false;
}

TEST(ChartMutants, AgreeWithMachinesThatAreMadeAfresh) {
  size_t Counts[3] = {};
  for (unsigned Seed = 0; Seed < 60; ++Seed) {
    naive::Random R(Seed);
    const std::string Text = Seed % 3 ? randomScxmlChart(R) : randomUmlChart(R);
    SCOPED_TRACE(fmt::format("seed {}\n{}", Seed, Text));
    naive::Compiler C(Text, "", Seed % 3 ? ".scxml" : ".puml");
    const StateMachine &Machine = *C.get<Lts>().Machine;
    const Statechart &Chart = *Machine.Chart;
    MachineTests Reach(Machine, {.Probes = true, .TriesAllEvents = true},
                       {10'000, "states", ""});
    Reach.cover(llvm::to_vector(llvm::seq<uint32_t>(Chart.Transitions.size())),
                4);
    Suite Tests("", {});
    Reach.finish(Tests);

    std::unique_ptr<Mutants> Seeded = seedChart(Machine, 10'000, C.Ctx);
    std::vector<Fault> Faults;
    bool IsSample = false;
    const std::vector<ChartSlip> Slips =
        listSlips(Chart, Reach.space(), chart::Names(Chart, nullptr),
                  {true, true}, Faults, IsSample);
    ASSERT_EQ(Faults.size(), Seeded->faults().size());
    for (auto [I, Mistake] : llvm::enumerate(Slips)) {
      SCOPED_TRACE(Faults[I].Description);
      ChartEditor Editor(Chart, C.S.Diags, nullptr);
      Mistake.Apply(Editor);
      Statechart Edited = Editor.chart();
      for (const auto &T : std::exchange(Edited.Transitions, {}))
        if (T.Source)
          Edited.Transitions.add(T);
      const auto Wrong = makeMachine(Edited, C.S.Diags);
      ScriptPlayer Player(*Wrong);
      auto Fails = [&](const TestCase &Test) {
        return Player.play(Test.Script, Tests.Events).Difference != NoIndex;
      };
      const TestCase *First = llvm::find_if(Tests.tests(), Fails);
      if (First != Tests.tests().end()) {
        ASSERT_EQ(Seeded->judge(I, Tests), First - Tests.tests().begin());
        ++Counts[2];
        continue;
      }
      ASSERT_EQ(Seeded->judge(I, Tests), NoIndex);
      const Mutants::Finding Result = Seeded->findTest(I, Tests);
      if (Result.Kind == Mutants::Finding::Found)
        ASSERT_TRUE(Fails(Result.Test));
      else if (Result.Kind == Mutants::Finding::Equivalent)
        ASSERT_FALSE(canDiffer(Machine, *Wrong)) << Result.Reason;
      else
        continue;
      ++Counts[Result.Kind];
    }
  }
  EXPECT_GT(*std::ranges::min_element(Counts), 30U);
}
