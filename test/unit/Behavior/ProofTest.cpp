// Proofs by structure, against the whole state space.

#include "Services.h"

#include "Analysis/Check/Checks.h"
#include "Engine/Compose.h"
#include "Engine/Guesses.h"
#include "Engine/Standstills.h"
#include "Engine/Structure/Invariants.h"

#include <gtest/gtest.h>

using namespace wright;

namespace {
/// Where parts really stand still, from all states of a network.
struct Stillness {
  std::set<std::pair<uint32_t, StateId>> Stuck;
  std::set<std::pair<uint32_t, std::vector<uint64_t>>> StuckAt;
  std::vector<std::vector<StateId>> Deadlocks;

  explicit Stillness(const Network &Net) {
    NetworkSpace Space(Net);
    std::vector<Digraph::Edge> Back;
    std::vector<std::vector<StateId>> MovesAt(Net.Parts.size());
    std::vector<Step> Steps;
    for (StateId S = 0; S < Space.numStates(); ++S) {
      if (Space.isFinal(S))
        continue;
      Steps.clear();
      Space.appendSteps(S, NoIndex, Steps);
      for (uint32_t C = 0; C < Space.tauCause(Net.Parts.size()); ++C)
        Space.appendSteps(S, C, Steps);
      for (const Step &Taken : Steps) {
        Back.emplace_back(Taken.Target, S);
        for (const Origin &From : Space.origins(S, Taken))
          MovesAt[From.Part].push_back(S);
      }
      if (!Steps.empty())
        continue;
      Deadlocks.emplace_back();
      for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
        Deadlocks.back().push_back(Space.localState(S, Part));
    }
    Digraph Before(Space.numStates(), Back);
    for (auto [Part, P] : llvm::enumerate(Net.Parts)) {
      llvm::BitVector CanMove = findReachable(Before, MovesAt[Part]);
      for (StateId S = 0; S < Space.numStates(); ++S)
        if (!CanMove[S] && !Space.isFinal(S) &&
            !P.Table->offers(Space.localState(S, Part), Tick)) {
          Stuck.emplace(Part, Space.localState(S, Part));
          StuckAt.emplace(Part, Space.pack(S).vec());
        }
    }
  }
};

struct ProofTally {
  unsigned Stuck = 0, Free = 0, ProvedFree = 0, ProvedByWidening = 0;
  unsigned Deadlocks = 0, OnlyDeadlockRuledOut = 0, Guessed = 0;
  unsigned Counted = 0, NarrowedByCounting = 0, NarrowedByHalts = 0;

  void holdGuess(const Network &Net, const Stillness &Truth) {
    PartStates Content;
    for (const Network::Part &P : Net.Parts) {
      Content.emplace_back();
      for (StateId S = 0; S < P.Table->numStates(); ++S)
        Content.back().push_back(P.Table->offers(S, Tick));
    }
    NetworkSpace Space(Net);
    FlatNetwork Flat(Net);
    StuckGuesser Guesser(Space, Flat, Content);
    Budget Work(1000, "", "");
    std::optional<Run> Found = Guesser.walk(Work);
    if (!Found)
      return;
    ++Guessed;
    Run Short = Guesser.shorten(*Found);
    StateId At = Space.initial();
    for (const Step &Taken : Short.Steps) {
      std::vector<Step> Ways;
      Space.appendSteps(std::exchange(At, Taken.Target), Taken.Cause, Ways);
      ASSERT_TRUE(llvm::any_of(Ways, [&](Step S) { return S.Target == At; }));
    }
    uint32_t Culprit = Guesser.findCulprit(At);
    ASSERT_NE(Culprit, NoIndex);
    ASSERT_TRUE(Truth.StuckAt.contains({Culprit, Space.pack(At).vec()}));
  }

  void hold(const Network &Net, uint64_t Limit = UINT64_MAX) {
    Stillness Truth(Net);
    Standstills Proof(Net, Limit);
    bool ByPairs = Proof.rulesOutStuck();
    auto CountSuspect = [&] {
      size_t Count = 0;
      for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
        Count += Proof.mayBeStuck(Part).count();
      return Count;
    };
    enum Stage : uint8_t { Pairs, Wide, Counting };
    for (Stage Now : {Pairs, Wide, Counting}) {
      if (Now == Wide) {
        Proof.widen(Standstills::Brief);
        Proof.lookAtRounds();
      }
      // The solver is slow to start, so it gets only some networks, and most of
      // those have views that were cut short.
      if (Now == Counting && ++Counted % (Limit == UINT64_MAX ? 40 : 3))
        break;
      if (size_t Before = CountSuspect(); Now == Counting) {
        Proof.drain();
        Proof.count(Standstills::Effort(Counted / 3 % 2));
        NarrowedByCounting += CountSuspect() < Before;
      }
      Standstills::Suspicion Suspect =
          Now == Counting
              ? Proof.countDeadlock(Standstills::Effort(Counted / 120 % 2))
              : Proof.suspectDeadlock();
      for (auto [Part, S] : Truth.Stuck)
        ASSERT_TRUE(Proof.mayBeStuck(Part)[S]);
      for (const std::vector<StateId> &Dead : Truth.Deadlocks) {
        ASSERT_FALSE(Suspect.IsRuledOut);
        for (auto [Within, S] : llvm::zip(Suspect.Within, Dead))
          ASSERT_TRUE(Within[S]);
      }
      OnlyDeadlockRuledOut +=
          Now == Wide && Suspect.IsRuledOut && !Truth.Stuck.empty();
    }
    // With no views, this rule has all the work to do.
    for (Standstills Blind(Net, 0); Standstills * Own : {&Blind, &Proof}) {
      bool WasProved = Own->rulesOutStuck();
      if (Truth.Deadlocks.empty())
        Own->assumeNoDeadlock();
      NarrowedByHalts += !WasProved && Own->rulesOutStuck();
      for (auto [Part, S] : Truth.Stuck)
        ASSERT_TRUE(Own->mayBeStuck(Part)[S]);
    }
    holdGuess(Net, Truth);
    ++(Truth.Stuck.empty() ? Free : Stuck);
    Deadlocks += !Truth.Deadlocks.empty();
    ProvedFree += Proof.rulesOutStuck();
    ProvedByWidening += Proof.rulesOutStuck() && !ByPairs;
  }
};
} // namespace

TEST(Proofs, AllowEveryStandstillOfRandomNetworks) {
  ProofTally Tally;
  for (unsigned Seed = 0; Seed < 3000 && !HasFailure(); ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = naive::randomNetwork(R, 5, Seed % 2);
    for (Network::Sync &S : Net.Syncs)
      for (uint32_t Part = 0; Seed % 3 == 0 && Part < Net.Parts.size(); ++Part)
        if (R() % 4 == 0 &&
            llvm::none_of(S.Parties, [&](auto P) { return P.Part == Part; }))
          S.Parties.push_back({Part, LabelId(FirstEvent + R() % 3)});
    Tally.hold(Net, Seed % 5 ? UINT64_MAX : R() % 12);
  }
  EXPECT_GT(Tally.Stuck, 500u);
  EXPECT_GT(Tally.Deadlocks, 300u);
  EXPECT_GT(Tally.ProvedFree, Tally.Free * 3 / 4);
  EXPECT_GT(Tally.ProvedByWidening, 10u);
  EXPECT_GT(Tally.NarrowedByCounting, 10u);
  EXPECT_GT(Tally.NarrowedByHalts, 50u);
  EXPECT_GT(Tally.Guessed, Tally.Stuck * 3 / 4);
  EXPECT_GT(Tally.OnlyDeadlockRuledOut, 100u);
}

TEST(Proofs, AllowEveryStandstillOfRandomServices) {
  ProofTally Tally;
  for (unsigned Seed = 0; Seed < 300 && !HasFailure(); ++Seed) {
    naive::Random R(Seed);
    std::string Text =
        naive::ServiceTypes.str() + naive::randomComponent(R, "X");
    Text += naive::randomComponent(R, "Y");
    Text += naive::randomWiring(R, "X", "Y");
    SCOPED_TRACE(Text);
    naive::Compiler Compiled(Text);
    Network Net = compose(Compiled.get<Architecture>());
    Tally.hold(Net);
    EXPECT_EQ(checkDeadlock(Net, {}).Outcome == Verdict::Pass,
              Stillness(Net).Deadlocks.empty());
  }
  EXPECT_GT(Tally.Stuck, 50u);
  EXPECT_GT(Tally.ProvedFree, 20u);
  EXPECT_GT(Tally.ProvedFree, Tally.Free * 3 / 4);
}

/// A ring or a star of counters, whose Syncs move tokens. Some make or lose
/// one.
static Network randomCounters(naive::Random &R) {
  enum : LabelId { Up = FirstEvent, Down };
  Network Net;
  const uint32_t Size = 3 + R() % 4;
  for (uint32_t Part = 0; Part < Size; ++Part) {
    auto Table = std::make_shared<Automaton>();
    Table->Labels.intern("up");
    Table->Labels.intern("down");
    const StateId Most = 1 + R() % 3;
    for (StateId S = 0; S <= Most; ++S) {
      if (S < Most)
        Table->Arcs.push_back({Up, S + 1});
      if (S > 0)
        Table->Arcs.push_back({Down, S - 1});
      Table->endState();
    }
    Table->Initial = R() % (Most + 1);
    Net.Parts.push_back({"", Table});
  }
  for (uint32_t I = 0, Count = Size + R() % 2; I < Count; ++I) {
    Network::Sync S{Net.Events.append("e"), {}};
    uint32_t From = I < Size ? I : R() % Size, Step = I < Size ? 1 : 2;
    S.Parties = {{From, Down}, {(From + Step) % Size, Up}};
    if (R() % 12 == 0)
      S.Parties.erase(S.Parties.begin() + R() % 2);
    Net.Syncs.push_back(S);
  }
  Net.Hidden.resize(Net.Events.size());
  return Net;
}

/// Any network, a ring of counters, or such a ring that may lose a token.
static Network randomCounted(naive::Random &R, unsigned Seed) {
  if (Seed % 2 == 0)
    return naive::randomNetwork(R, 4, true);
  Network Net = randomCounters(R);
  if (Seed % 8 == 1) {
    Network::Sync Loss = Net.Syncs[R() % Net.Syncs.size()];
    Loss.Parties.resize(1);
    Net.Syncs.push_back(Loss);
  }
  return Net;
}

TEST(Proofs, InvariantsHoldInEveryState) {
  unsigned Spanning = 0, Below = 0;
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = randomCounted(R, Seed);
    FlatNetwork Flat(Net);
    PartStates Within;
    for (const Network::Part &P : Net.Parts)
      Within.emplace_back(P.Table->numStates(), true);
    for (llvm::BitVector &States : Within)
      States[R() % States.size()] = Seed % 3;
    Budget Work(Seed % 5 ? UINT64_MAX : R() % 2000, "", "");
    std::vector<Invariant> Found = findInvariants(Flat, Within, Work);
    Spanning += std::ranges::count(Found, false, &Invariant::IsBound) >
                std::ssize(Net.Parts);
    NetworkSpace Space(Net);
    std::vector<Step> Steps;
    for (StateId S = 0; S < Space.numStates(); ++S) {
      Space.successors(S, Steps);
      if (Space.isFinal(S) ||
          llvm::any_of(llvm::seq(Within.size()), [&](size_t Part) {
            return !Within[Part][Space.localState(S, Part)];
          }))
        continue;
      for (const Invariant &Own : Found) {
        int64_t Sum = 0;
        for (auto [State, Weight] : Own.Weights)
          if (uint32_t Part = Flat.PartOfState[State];
              Flat.FirstState[Part] + Space.localState(S, Part) == State)
            Sum += Weight;
        ASSERT_TRUE(Own.IsBound ? Sum <= Own.Total : Sum == Own.Total);
        Below += Sum < Own.Total;
      }
    }
  }
  EXPECT_GT(std::min(Spanning, Below), 200u);
}

TEST(Proofs, InvariantsRuleOutOnlyStatesThatNoRunReaches) {
  unsigned Narrowed = 0, Led = 0;
  for (unsigned Seed = 0; Seed < 600; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = randomCounted(R, Seed);
    PartStates Within;
    for (const Network::Part &P : Net.Parts)
      Within.emplace_back(P.Table->numStates(), true);
    Budget Work(UINT64_MAX, "", "");
    const FlatNetwork Flat(Net);
    Narrower Counts(Flat, Within, Work);
    Narrowed += Counts.possible() != Within;
    const uint32_t Leader = R() % Within.size();
    const auto AtStart = Counts.atStartOf(Leader, Work);
    Led += !AtStart.empty();
    NetworkSpace Space(Net);
    std::vector<Step> Steps;
    for (StateId S = 0; S < Space.numStates(); ++S) {
      if (Space.isFinal(S))
        continue;
      Space.successors(S, Steps);
      for (auto [Part, States] : llvm::enumerate(Counts.possible()))
        ASSERT_TRUE(States[Space.localState(S, Part)]);
      for (const auto &[Part, States] : AtStart)
        ASSERT_TRUE(States[Space.localState(S, Part)] ||
                    Space.localState(S, Leader) != Space.localState(0, Leader));
    }
  }
  EXPECT_GT(std::min(Narrowed, Led), 30u);
}

TEST(Proofs, InvariantsDecideMostRingsOfCounters) {
  unsigned Counts[2][2] = {};
  for (unsigned Seed = 0; Seed < 60; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = randomCounters(R);
    Stillness Truth(Net);
    Standstills Proof(Net, 0);
    bool IsRuledOut = Proof.countDeadlock(Standstills::Brief).IsRuledOut;
    ++Counts[Truth.Deadlocks.empty()][IsRuledOut];
  }
  EXPECT_EQ(Counts[false][true], 0u);
  EXPECT_GT(Counts[false][false], 5u);
  EXPECT_GT(Counts[true][true], 4 * Counts[true][false]);
}

/// Each part picks one of too few places, and two in one place go on for ever.
static Network pigeons(uint32_t Places) {
  auto Table = std::make_shared<Automaton>();
  for (StateId Place = 1; Place <= Places; ++Place)
    Table->Arcs.push_back({Tau, Place});
  Table->endState();
  for (StateId Place = 1; Place <= Places; ++Place) {
    Table->Arcs.push_back({Table->Labels.append("meet"), Place});
    Table->endState();
  }
  Network Net;
  for (uint32_t Part = 0; Part <= Places; ++Part) {
    Net.Parts.push_back({"", Table});
    for (uint32_t Other = 0; Other < Part; ++Other)
      for (LabelId Meet = FirstEvent; Meet < Table->Labels.size(); ++Meet)
        Net.Syncs.push_back(
            {Net.Events.append("e"), {{Other, Meet}, {Part, Meet}}});
  }
  Net.Hidden.resize(Net.Events.size());
  return Net;
}

TEST(Proofs, TheSolverClaimsNothingPastItsEffort) {
  for (auto [Places, IsProved] : {std::pair(4, true), std::pair(14, false)}) {
    const Network Net = pigeons(Places);
    EXPECT_EQ(Standstills(Net, 0).countDeadlock(Standstills::Brief).IsRuledOut,
              IsProved);
  }
}

/// A last part that can always go on means that there is never a deadlock.
TEST(Proofs, InvariantsFindRingsLiveBesideAnotherPart) {
  unsigned Counts[2][2] = {};
  for (unsigned Seed = 0; Seed < 40; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    Network Net = randomCounters(R);
    auto Busy = std::make_shared<Automaton>();
    Busy->Arcs = {{Tau, 0}, {Busy->Labels.intern("log"), 0}};
    Busy->endState();
    Net.Syncs[0].Parties.push_back({uint32_t(Net.Parts.size()), FirstEvent});
    Net.Parts.push_back({"", Busy});
    Stillness Truth(Net);
    Standstills Proof(Net, 0);
    Proof.count(Standstills::Brief);
    for (auto [Part, S] : Truth.Stuck)
      ASSERT_TRUE(Proof.mayBeStuck(Part)[S]);
    ++Counts[Truth.Stuck.empty()][Proof.rulesOutStuck()];
  }
  EXPECT_GT(Counts[false][false], 3u);
  EXPECT_GT(Counts[true][true], 8u);
}

/// Clients take and give back the places of a server that counts them. It may
/// miscount, and a client may keep its place.
static std::string randomSemaphore(naive::Random &R) {
  constexpr StringRef Rounds[] = {
      "think -> _P.take -> _P.give -> Computation [] TICK",
      "_P.take -> _P.give -> Computation [] TICK",
      "_P.take -> work -> _P.give -> Computation |~| TICK",
      "think -> _P.take -> (_P.give -> Computation |~| Computation) [] TICK",
      "_P.take -> _P.take -> _P.give -> _P.give -> Computation [] TICK"};
  constexpr StringRef Back[] = {"k - 1", "k - 1", "k - 1", "k - 1", "0", "k"};
  std::string Text =
      "Type Use = _take -> Use |~| _give -> Use |~| TICK\n"
      "Type Lend = take -> Lend [] give -> Lend [] TICK\n"
      "Connector Link Role A = Use Role B = Lend Glue = TICK\n"
      "[] A.take -> _B.take -> Glue [] A.give -> _B.give -> Glue\n";
  for (char Name : {'A', 'B'})
    Text += fmt::format("Component {} Port P = Use Computation = {}\n", Name,
                        Rounds[R() % (R() % 2 ? 3 : 5)]);
  const unsigned Places = 1 + R() % 3;
  return Text +
         fmt::format("Component S Port P[1..3] = Lend Computation = C[0]\n"
                     "where C[k] = (when (k < {}) ([] i : 1..3 @ P[i].take -> "
                     "C[k + 1]))"
                     "[] (when (k > 0) ([] i : 1..3 @ P[i].give -> C[{}]))"
                     "[] (when (k = 0) TICK)\n"
                     "Instances c[1..2] : A c[3..3] : B s : S Attachments\n"
                     "forall i : 1..3 @ Connect c[i].P to s.P[i] by Link\n",
                     Places, Back[R() % 6]);
}

TEST(Proofs, SystemsThatDrainAreNeverStuck) {
  unsigned Counts[2][2] = {};
  for (unsigned Seed = 0; Seed < 40; ++Seed) {
    naive::Random R(Seed);
    const std::string Text = randomSemaphore(R);
    SCOPED_TRACE(Text);
    naive::Compiler Compiled(Text);
    const Network Net = compose(Compiled.get<Architecture>());
    Standstills Proof(Net, 0);
    Proof.drain();
    ++Counts[Stillness(Net).Stuck.empty()][Proof.rulesOutStuck()];
  }
  EXPECT_EQ(Counts[false][true], 0u);
  EXPECT_GT(Counts[false][false], 5u);
  EXPECT_GT(Counts[true][true], 2 * Counts[true][false] + 5);
}
