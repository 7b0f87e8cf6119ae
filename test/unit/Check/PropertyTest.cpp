// Each form of property, and `stuck`, against their definitions on the whole
// product. Small limits force the other ways to decide them.

#include "../Behavior/Naive.h"

#include "Analysis/Check/Checks.h"

#include <gtest/gtest.h>

using namespace wright;
using namespace naive;

namespace {
/// What a claim means, on the events of a run that it names.
struct Meaning {
  const Claim &C;
  const Automaton &Graph;

  static bool isIn(ArrayRef<Claim::Text> List, StringRef Event) {
    return llvm::any_of(List, [&](auto &G) { return G.Spelling == Event; });
  }
  bool names(StringRef Event) const {
    return isIn(C.A, Event) || isIn(C.B, Event) || isIn(C.C, Event) ||
           (C.Process && llvm::any_of(C.Process->Arcs, [&](Arc A) {
              return C.Process->Labels[A.Label] == Event;
            }));
  }
  bool canAnswer(StateId From) const {
    StateSet Seen{From};
    for (std::vector<StateId> Work{From}; !Work.empty();) {
      StateId S = Work.back();
      Work.pop_back();
      for (Arc A : Graph.arcs(S)) {
        if (isIn(C.B, Graph.Labels[A.Label]))
          return true;
        if (!isIn(C.A, Graph.Labels[A.Label]) && Seen.insert(A.Target).second)
          Work.push_back(A.Target);
      }
    }
    return false;
  }
  /// Whether the run \p T, which ends in \p S, is what the search looks for.
  bool matches(const Trace &T, StateId S) const {
    auto Has = [&](ArrayRef<Claim::Text> List, size_t From, size_t To) {
      return llvm::any_of(ArrayRef(T).take_front(To).drop_front(From),
                          [&](StringRef E) { return isIn(List, E); });
    };
    const size_t N = T.size();
    if (C.Kind == Claim::Follows)
      return after(*C.Process, T).empty();
    if (C.Kind == Claim::NeverWith)
      return Has(C.A, 0, N) && Has(C.B, 0, N);
    for (size_t I = 0; I < N; ++I) {
      bool A = isIn(C.A, T[I]), B = isIn(C.B, T[I]);
      if ((C.Kind == Claim::Never && A) ||
          (C.Kind == Claim::Possibly && A && !Has(C.B, 0, I)) ||
          (C.Kind == Claim::Precedes && B && !Has(C.A, 0, I + 1)) ||
          (C.Kind == Claim::PrecedesEach && B && !Has(C.A, 0, I)) ||
          (C.Kind == Claim::LeadsTo && A && !Has(C.B, I + 1, N) &&
           !canAnswer(S)))
        return true;
      for (size_t J = I + 1; B && J < N; ++J)
        if ((C.Kind == Claim::NeverAfter && isIn(C.A, T[J]) &&
             !Has(C.C, I + 1, J + 1)) ||
            (C.Kind == Claim::PrecedesEach && isIn(C.B, T[J]) &&
             !Has(C.A, I + 1, J)))
          return true;
    }
    return false;
  }
  /// The fewest events of a matching run that has at most four named ones.
  std::optional<size_t> shortest() const {
    using Place = std::pair<StateId, Trace>;
    std::set<Place> Seen;
    std::set<std::pair<size_t, Place>> Open{{0, {Graph.Initial, {}}}};
    while (!Open.empty()) {
      auto [Length, At] = Open.extract(Open.begin()).value();
      if (At.second.size() > 4 || !Seen.insert(At).second)
        continue;
      if (matches(At.second, At.first))
        return Length;
      for (Arc A : Graph.arcs(At.first)) {
        Trace Longer = At.second;
        if (A.Label != Tau && names(Graph.Labels[A.Label]))
          Longer.push_back(Graph.Labels[A.Label].str());
        Open.insert({Length + (A.Label != Tau), {A.Target, Longer}});
      }
    }
    return std::nullopt;
  }
  bool isShownBy(const Trace &Run) const {
    Trace Named;
    llvm::copy_if(Run, std::back_inserter(Named),
                  [&](StringRef E) { return names(E); });
    return llvm::any_of(after(Graph, Run),
                        [&](StateId S) { return matches(Named, S); });
  }
};

Claim randomClaim(Random &R, Claim::Form Kind, const Automaton &Graph) {
  std::vector<std::string> Events;
  for (Arc A : Graph.Arcs)
    if (A.Label >= FirstEvent)
      Events.push_back(Graph.Labels[A.Label].str());
  for (StringRef Event : Graph.Labels.strings().drop_front(FirstEvent))
    Events.push_back(Event.str());
  auto Some = [&] {
    std::vector<Claim::Text> List;
    for (unsigned Count = 1 + R() % 4 / 3; Count > 0; --Count)
      List.push_back({R() % 16 ? Events[R() % Events.size()] : "TICK"});
    return List;
  };
  Claim C{Kind};
  if (Kind == Claim::Follows) {
    Automaton Spec = randomAutomaton(R, 3, 2);
    Spec.Labels = LabelTable();
    for (unsigned Count = 2; Count > 0; --Count)
      Spec.Labels.intern(Events[R() % Events.size()]);
    for (Arc &A : Spec.Arcs)
      A.Label = std::min<LabelId>(A.Label, Spec.Labels.size() - 1);
    Spec.ArcInfos.resize(Spec.numArcs());
    C.Process = std::make_shared<Automaton>(Spec);
    return C;
  }
  C.A = Some();
  if (Kind != Claim::Never && (Kind != Claim::Possibly || R() % 2))
    C.B = Some();
  if (Kind == Claim::NeverAfter && R() % 2)
    C.C = Some();
  return C;
}

void holdToMeaning(bool OnNetworks) {
  constexpr unsigned Rounds = 250;
  for (unsigned Kind = Claim::Never; Kind <= Claim::Follows; ++Kind) {
    unsigned Counts[2][3] = {};
    for (unsigned Seed = 0; Seed < Rounds; ++Seed) {
      SCOPED_TRACE(fmt::format("form {}, seed {}", Kind, Seed));
      Random R(Seed * 8 + Kind);
      Lts Model("m", {});
      if (OnNetworks)
        Model.Net = randomNetwork(R, 4, false);
      else
        Model.Graph = std::make_shared<Automaton>(randomAutomaton(R, 7, 4));
      Automaton Graph = OnNetworks ? product(*Model.Net) : *Model.Graph;
      Property P{"p", {}, "", {randomClaim(R, Claim::Form(Kind), Graph)}};
      Meaning Naive{P.Claims[0], Graph};
      std::optional<size_t> Shortest = Naive.shortest();
      for (bool IsLimited : {false, true}) {
        Session S;
        Finding F = checkProperty(
            P, Model, {IsLimited ? 2 + R() % 12 : 1'000'000}, S.Diags);
        ASSERT_EQ(S.Diags.numErrors(), 0U);
        ++Counts[IsLimited][int(F.Outcome)];
        if (F.Outcome == Verdict::Unknown) {
          ASSERT_TRUE(IsLimited);
        } else if ((F.Outcome == Verdict::Fail) == (Kind == Claim::Possibly)) {
          ASSERT_FALSE(Shortest);
        } else if (StringRef(F.Reason).ends_with(NoTrace)) {
          ASSERT_TRUE(Shortest && IsLimited);
        } else {
          ASSERT_TRUE(Naive.isShownBy(F.Trace));
          ASSERT_TRUE(
              !Shortest || F.Trace.size() <= *Shortest ||
              (IsLimited && (Kind == Claim::Possibly ||
                             StringRef(F.Reason).ends_with(MaybeLonger))));
        }
      }
    }
    for (auto [Passed, Unknown, Failed] : Counts) {
      EXPECT_GT(Passed, Rounds / 12) << "form " << Kind;
      EXPECT_GT(Failed, Rounds / 12) << "form " << Kind;
    }
  }
}

/// The states of the whole product in which some part is stuck.
StateSet findStuckStates(NetworkSpace &Space, Automaton &Graph) {
  Budget Unlimited(UINT64_MAX, "", "");
  Graph = materialize(Space, Unlimited, false).value_or(Automaton());
  const Network &Net = Space.network();
  std::vector<std::vector<StateId>> Moving(Net.Parts.size());
  std::vector<Step> Steps;
  for (StateId S = 0; S < Graph.numStates(); ++S) {
    Steps.clear();
    for (uint32_t Cause = 0; Cause < Space.tauCause(Net.Parts.size()); ++Cause)
      Space.appendSteps(S, Cause, Steps);
    for (const Step &Taken : Steps)
      for (const Origin &Who : Space.origins(S, Taken))
        Moving[Who.Part].push_back(S);
  }
  StateSet Stuck;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    llvm::BitVector WillMove =
        findReachable(Graph.shape().reversed(), Moving[Part]);
    for (StateId S = 0; S < Graph.numStates(); ++S)
      if (!Space.isFinal(S) && !WillMove[S] &&
          !Net.Parts[Part].Table->offers(Space.localState(S, Part), Tick))
        Stuck.insert(S);
  }
  return Stuck;
}
} // namespace

TEST(Property, OnNetworks) { holdToMeaning(true); }
TEST(Property, OnMachines) { holdToMeaning(false); }

TEST(Stuck, AgreesWithTheProduct) {
  constexpr unsigned Rounds = 2500;
  unsigned Counts[2][3] = {};
  for (unsigned Seed = 0; Seed < Rounds; ++Seed) {
    SCOPED_TRACE(fmt::format("seed {}", Seed));
    Random R(Seed);
    Network Net = randomNetwork(R, 5, false);
    // Most random parts get stuck at once, so most get leave to end anywhere.
    for (Network::Part &P : Net.Parts)
      if (R() % 3)
        P.Table = std::make_shared<Automaton>(
            P.Table->extended([&](StateId S, std::vector<Arc> &Arcs) {
              if (S + 1 < P.Table->numStates() && !P.Table->offers(S, Tick))
                Arcs.push_back({Tick, P.Table->numStates() - 1});
            }));
    NetworkSpace Space(Net);
    Automaton Graph;
    StateSet Stuck = findStuckStates(Space, Graph);
    for (bool IsLimited : {false, true}) {
      Finding F = checkStuck(Net, {IsLimited ? 2 + R() % 20 : 1'000'000});
      ++Counts[IsLimited][int(F.Outcome)];
      if (F.Outcome == Verdict::Unknown) {
        ASSERT_TRUE(IsLimited);
        continue;
      }
      ASSERT_EQ(F.Outcome == Verdict::Pass, Stuck.empty());
      if (!F.Parties.empty()) {
        ASSERT_TRUE(llvm::any_of(after(Graph, F.Trace),
                                 [&](StateId S) { return Stuck.contains(S); }));
      }
    }
  }
  for (auto [Passed, Unknown, Failed] : Counts) {
    EXPECT_GT(Passed, Rounds / 5);
    EXPECT_GT(Failed, Rounds / 6);
  }
}
