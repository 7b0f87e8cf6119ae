// Deadlock and livelock.

#include "Checks.h"
#include "Spins.h"

#include "Engine/Compose.h"
#include "Engine/Guesses.h"
#include "Engine/Minimize.h"
#include "Engine/Refinement.h"
#include "Engine/StubbornSets.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <cmath>
#include <map>

using namespace wright;

static constexpr StringLiteral Stuck =
    "nothing more can happen, and the run has not ended";

static Finding failureAt(const NetworkSpace &Space, const Run &Found,
                         StringRef Reason) {
  return {Verdict::Fail, Reason.str(), eventsOf(Found.Steps, Space.labels()),
          Standing::of(Space, Found.End, Space.network().Parts.size())};
}

/// The states without arcs at which some run arrives other than by ending.
static llvm::BitVector findStuck(const Automaton &Graph) {
  llvm::BitVector Arrived(Graph.numStates());
  Arrived.set(Graph.Initial);
  for (const Arc &A : Graph.Arcs)
    if (A.Label != Tick)
      Arrived.set(A.Target);
  for (StateId S = 0; S < Graph.numStates(); ++S)
    if (!Graph.arcs(S).empty() || Graph.isFinal(S))
      Arrived.reset(S);
  return Arrived;
}

namespace {
/// How fast the states of a breadth-first search grow with its depth.
class Growth {
public:
  void add(StateId S, ArrayRef<Step> Steps) {
    uint32_t Own = Depth.lookup(S);
    UpTo.resize(Own + 1, UpTo.empty() ? 0 : UpTo.back());
    ++UpTo.back();
    for (const Step &Taken : Steps) {
      uint32_t &Known = Depth.try_emplace(Taken.Target, NoIndex).first->second;
      Known = std::min(Known, Own + (Taken.Label != Tau));
    }
  }

  /// A low estimate of the states within \p Events events, which takes the
  /// growth so far for that of a polynomial.
  double statesWithin(uint64_t Events) const {
    double Degree = std::log2(UpTo.back() / UpTo[(UpTo.size() - 1) / 2]);
    return UpTo.back() * std::pow(double(Events) / double(UpTo.size()), Degree);
  }

private:
  llvm::DenseMap<StateId, uint32_t> Depth{{0, 0}};
  std::vector<double> UpTo;
};

/// Looks for a fault in a system that may be far too large to list. No one
/// method suits all systems, so searches and proofs take turns: first each for
/// a short while, and then for long.
class FaultSearch {
public:
  static constexpr uint64_t QuickWork = 1 << 20, GuessWork = 1 << 22,
                            LongWork = 1 << 25;
  /// Says whether there is a fault, or nothing if that takes more effort.
  using Decider = function_ref<std::optional<bool>(Standstills::Effort)>;

  FaultSearch(const Network &Net, const CheckSettings &Settings)
      : Space(Net), Flat(Net), Settings(Settings) {}

  /// A short search, which settles most small systems. It comes before run().
  std::optional<Finding> glance(Expander IsFault, StringRef Reason) {
    Budget Quick = share(QuickWork);
    auto Measure = [&](StateId S, std::vector<Step> &Out) {
      bool IsGoal = IsFault(S, Out);
      Layers.add(S, Out);
      return IsGoal;
    };
    if (std::optional<Run> Found =
            findShortest(Space.initial(), Measure, Quick))
      return failureAt(Space, *Found, Reason);
    return Quick.exhausted() ? std::nullopt : std::optional(Finding());
  }

  /// No trace to a fault has fewer than \p MinEvents events.
  Finding run(Expander IsFault, Decider Decide, ArrayRef<Ranking> Ranks,
              StringRef Reason, uint64_t MinEvents = 0) {
    Budget Full = Settings.budgetFor(Space);
    auto Guess = [&](uint64_t Work) -> std::optional<Run> {
      for (Ranking Rank : Ranks) {
        Budget Greedy = share(Work);
        if (auto Found = findGreedily(Space.initial(), IsFault, Rank, Greedy))
          return Found;
      }
      return std::nullopt;
    };
    auto Walk = [&](uint64_t Work) {
      Budget Walks = Full.share(Work);
      std::vector<Step> Unused;
      return findByWalking(
          Space, Flat, [&](StateId S) { return IsFault(S, Unused); }, Walks);
    };
    auto LengthOf = [](const Run &Found) -> uint64_t {
      return llvm::count_if(Found.Steps,
                            [](const Step &S) { return S.Label != Tau; });
    };
    std::optional<Run> Some = Walk(QuickWork);
    std::optional<bool> Exists = Some ? true : Decide(Standstills::Brief);
    if (Exists == false)
      return {};
    // What a guess finds is mostly shorter than a walk.
    std::optional<Run> Guessed = guess(IsFault, Ranks.front());
    if (!Guessed)
      Guessed = Guess(QuickWork);
    if (Guessed && (!Some || LengthOf(*Guessed) <= LengthOf(*Some)))
      Some = std::move(Guessed);
    if (!Some)
      Some = Walk(Exists ? LongWork : 2 * GuessWork);
    uint64_t Length = Some ? LengthOf(*Some) : 0;
    if (Some && Length <= MinEvents)
      return failureAt(Space, *Some, Reason);
    if (Some || !Exists)
      Exists = Some ? true : Decide(Standstills::Thorough);
    if (Exists == false)
      return {};
    // A guess is seldom more than twice as long as it need be.
    if (Budget Long = share(LongWork);
        !Some || Layers.statesWithin(std::max(MinEvents, Length / 2)) <=
                     double(Long.limit())) {
      if (!Exists)
        Some = Guess(LongWork);
      if (!Exists && !Some)
        Long = Full;
      if (auto Found = findShortest(Space.initial(), IsFault, Long))
        return failureAt(Space, *Found, Reason);
      if (!Long.exhausted())
        return {};
    }

    if (!Some && Exists)
      Some = guess(IsFault, Ranks.front());
    if (!Some && Exists)
      Some = Guess(LongWork);
    if (Some)
      return failureAt(Space, *Some, (Reason + MaybeLonger).str());
    return Exists ? Finding::failure((Reason + NoTrace).str())
                  : Finding::unknown(Full);
  }

  std::optional<Run> guess(Expander IsFault, Ranking Rank) {
    Budget Greedy =
        Settings.budgetFor(Space).share(statesToGuess(Flat, GuessWork));
    return findGreedily(Space.initial(), IsFault, Rank, Greedy);
  }

  /// \p Net reduced, keeping its divergences. Null at a limit.
  std::shared_ptr<Automaton> reduce(const Network &Net,
                                    Standstills::Effort How) const {
    Budget Work(QuickWork, "", "");
    return minimize(Net, Equivalence::DivergentBranching,
                    {Settings.StateLimit, Settings.Threads},
                    How == Standstills::Brief ? &Work : nullptr)
        .Graph;
  }

  /// States cost more, and have more steps, the more parts there are.
  Budget share(uint64_t Work) const {
    uint64_t Cost = std::max<size_t>(Space.network().Parts.size(),
                                     Space.bytesPerState() / 8);
    return Settings.budgetFor(Space).share(Work / Cost);
  }

  NetworkSpace Space;
  FlatNetwork Flat;

private:
  const CheckSettings &Settings;
  Growth Layers;
};
} // namespace

Finding wright::checkDeadlock(const Network &Net,
                              const CheckSettings &Settings) {
  Standstills Proof(Net, Settings.StateLimit);
  Standstills::Suspicion Suspect = Proof.suspectDeadlock();
  if (Suspect.IsRuledOut)
    return {};

  FaultSearch Search(Net, Settings);
  StubbornSets Needed(Search.Flat);
  auto IsStuck = [&](StateId S, std::vector<Step> &Out) {
    Out.clear();
    if (Search.Space.isFinal(S))
      return false;
    Needed.findFewest(Search.Space, S, Out);
    return Out.empty();
  };
  if (std::optional<Finding> Settled = Search.glance(IsStuck, Stuck))
    return *Settled;
  if (Proof.finishPairs())
    Suspect = Proof.suspectDeadlock();
  if (!Suspect.IsRuledOut && Proof.widen(Standstills::Brief))
    Suspect = Proof.suspectDeadlock();
  if (Suspect.IsRuledOut)
    return {};

  std::optional<DistanceTo> NearestCandidate;
  auto Decide = [&](Standstills::Effort How) -> std::optional<bool> {
    if (How == Standstills::Thorough)
      Proof.widen(How);
    Standstills::Suspicion Counted = Proof.countDeadlock(How);
    if (Counted.IsRuledOut)
      return false;
    if (!Counted.Candidate.empty() && Counted.Candidate != Suspect.Candidate) {
      NearestCandidate.emplace(Search.Space, Counted.Candidate);
      if (Search.guess(IsStuck, *NearestCandidate))
        return true;
    }
    // Where parts have no choices, stubborn sets leave a single long path.
    Budget Thin = Search.share(FaultSearch::GuessWork);
    if (How == Standstills::Brief)
      if (bool IsFound =
              findShortest(Search.Space.initial(), IsStuck, Thin).has_value();
          IsFound || !Thin.exhausted())
        return IsFound;
    if (How == Standstills::Brief && Proof.lookAtRounds() &&
        Proof.countDeadlock(How).IsRuledOut)
      return false;
    Network Silent = Net;
    Silent.Hidden.set(FirstEvent, Silent.Hidden.size());
    std::shared_ptr<Automaton> Reduced = Search.reduce(Silent, How);
    return Reduced ? std::optional(findStuck(*Reduced).any()) : std::nullopt;
  };
  auto FewestSteps = [&](StateId S) {
    return Needed.countAll(Search.Space, S);
  };
  // To end is the quickest way to do less, yet it is seldom the way to a circle
  // of parts that wait for each other.
  auto FewestEnds = [&](StateId S) {
    uint64_t Ending = 0;
    for (auto [Part, P] : llvm::enumerate(Net.Parts))
      Ending += !Search.Space.isFinal(S) &&
                llvm::all_of(P.Table->arcs(Search.Space.localState(S, Part)),
                             [](Arc A) { return A.Label == Tick; });
    return Ending << 32 | FewestSteps(S);
  };
  NearestCandidate.emplace(Search.Space, Suspect.Candidate);
  auto Nearest = [&](StateId S) { return (*NearestCandidate)(S); };
  Ranking Ranks[] = {Nearest, FewestSteps, FewestEnds};
  return Search.run(IsStuck, Decide, Ranks, Stuck,
                    countFewestEvents(Search.Flat, Suspect.Within));
}

/// Branches that may spin together are multiplied out. Then a part takes its
/// internal steps alone, so the system can livelock exactly where some part
/// stands on a cycle of them.
Finding wright::checkLivelock(const Architecture &A,
                              const CheckSettings &Settings) {
  std::map<const ElementType *, Network> Products;
  for (const auto &Type : A.Types) {
    if (!Type->Body || !maySpinTogether(*Type, *Type->Body))
      continue;
    std::shared_ptr<const Automaton> Whole =
        productOf(*Type, Settings.StateLimit);
    if (!Whole)
      return Finding::unknown(Settings.budget());
    Products[Type.get()] = Network::of(Whole);
  }
  Network Net =
      compose(A.System, false, [&](const ElementType &Type) -> const Network & {
        return Products.contains(&Type) ? Products[&Type] : *Type.Body;
      });
  PartStates Spins = findSpins(Net, [&](const Network::Sync &S) {
    const Network::Part &P = Net.Parts[S.Parties[0].Part];
    return A.System.Instances[InstanceId(P.Owner)]
               .Type->splitLabel(P.Table->Labels[S.Parties[0].Label])
               .Interface == NoIndex;
  });
  std::vector<uint32_t> Suspects;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
    if (Spins[Part].any())
      Suspects.push_back(Part);
  if (Suspects.empty())
    return {};

  FaultSearch Search(Net, Settings);
  std::string Culprit;
  auto IsSpinning = [&](StateId S, std::vector<Step> &Out) {
    Search.Space.successors(S, Out);
    for (uint32_t Part : Suspects) {
      if (!Out.empty() && Spins[Part][Search.Space.localState(S, Part)]) {
        Culprit = Net.Parts[Part].Name;
        return true;
      }
    }
    return false;
  };
  auto Decide = [&](Standstills::Effort How) -> std::optional<bool> {
    // With all else hidden, only a Tau cycle among these events is a livelock.
    Network Marked = Net;
    Marked.Hidden.set(FirstEvent, Marked.Hidden.size());
    markSpins(Marked, Spins);
    std::shared_ptr<Automaton> Reduced = Search.reduce(Marked, How);
    if (!Reduced)
      return std::nullopt;
    return llvm::any_of(Reduced->Arcs,
                        [](Arc A) { return A.Label >= FirstEvent; });
  };
  constexpr StringLiteral Reason = "can take internal steps forever";
  std::optional<Finding> Settled = Search.glance(IsSpinning, Reason);
  Finding F = Settled ? *Settled
                      : Search.run(IsSpinning, Decide,
                                   {[](StateId) { return 0; }}, Reason);
  if (F.Outcome == Verdict::Fail)
    F.Reason = (Culprit.empty() ? "a part " : "'" + Culprit + "' ") + F.Reason;
  return F;
}

/// Finds the nearest of \p Faults. A run that has ended goes no further.
static Finding findInGraph(StringRef Name, const Automaton &Graph,
                           const llvm::BitVector &Faults, StringRef Reason) {
  ExplicitSpace Space(Graph);
  Budget Unlimited(UINT64_MAX, "", "");
  auto IsFault = [&](StateId S, std::vector<Step> &Out) {
    Space.successors(S, Out);
    llvm::erase_if(Out, [](const Step &Next) { return Next.Label == Tick; });
    return Faults[S];
  };
  std::optional<Run> Found = findShortest(Graph.Initial, IsFault, Unlimited);
  if (!Found)
    return {};
  return {Verdict::Fail,
          Reason.str(),
          eventsOf(Found->Steps, Graph.Labels),
          {Standing::of(Name.str(), Graph, Found->End)}};
}

Finding wright::checkDeadlock(StringRef Name, const Automaton &Graph) {
  return findInGraph(Name, Graph, findStuck(Graph), Stuck);
}

Finding wright::checkLivelock(StringRef Name, const Automaton &Graph) {
  return findInGraph(Name, Graph,
                     findDivergent(Graph, [](LabelId L) { return L == Tau; }),
                     "it can take internal steps forever");
}
