// Deadlock and livelock.

#include "Checks.h"

#include "Engine/Minimize.h"
#include "Engine/PersistentSteps.h"
#include "Engine/Refinement.h"

#include "llvm/ADT/DenseMap.h"

using namespace wright;

static constexpr StringLiteral Stuck =
    "nothing more can happen, and the run has not ended";

static Finding failureAt(const NetworkSpace &Space, const Run &Found,
                         StringRef Reason) {
  Finding F{Verdict::Fail, Reason.str(), eventsOf(Found.Steps, Space.labels())};
  for (auto [I, P] : llvm::enumerate(Space.network().Parts))
    F.Parties.push_back(
        Standing::of(P.Name, *P.Table, Space.localState(Found.End, I)));
  return F;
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
/// Looks for a fault in three ways, since a system may be far too large to
/// list: short searches; a proof either way on the parts, reduced; and long
/// searches.
class FaultSearch {
public:
  FaultSearch(const Network &Net, const CheckSettings &Settings)
      : Space(Net), Settings(Settings) {}

  /// \p Decide says whether there is a fault, or nothing at a limit.
  Finding run(Expander IsFault, function_ref<std::optional<bool>()> Decide,
              ArrayRef<Ranking> Ranks, StringRef Reason) {
    // States cost more, and have more steps, the more parts there are.
    constexpr uint64_t QuickWork = 1 << 20, LongWork = 1 << 25;
    uint64_t Cost = std::max<size_t>(Space.network().Parts.size(),
                                     Space.bytesPerState() / 8);
    Budget Full = Settings.budgetFor(Space);
    auto Share = [&](uint64_t Work) {
      return Budget(std::min(Full.limit(), Work / Cost), "", "");
    };

    Budget Quick = Share(QuickWork);
    if (std::optional<Run> Found =
            findShortest(Space.initial(), IsFault, Quick))
      return failureAt(Space, *Found, Reason);
    if (!Quick.exhausted())
      return {};
    auto Guess = [&](uint64_t Work) -> std::optional<Run> {
      for (Ranking Rank : Ranks) {
        Budget Greedy = Share(Work);
        if (auto Found = findGreedily(Space.initial(), IsFault, Rank, Greedy))
          return Found;
      }
      return std::nullopt;
    };
    std::optional<Run> Some = Guess(QuickWork);
    std::optional<bool> Exists = Some ? true : Decide();
    if (Exists == false)
      return {};
    Budget Long = Exists ? Share(LongWork) : Full;
    if (std::optional<Run> Found = findShortest(Space.initial(), IsFault, Long))
      return failureAt(Space, *Found, Reason);
    if (!Long.exhausted())
      return {};

    if (!Some)
      Some = Guess(LongWork);
    if (Some)
      return failureAt(Space, *Some,
                       Reason.str() +
                           "; the system is too large to tell whether "
                           "a shorter trace leads there");
    return Exists ? Finding::failure(Reason.str() +
                                     "; this is proved, but the "
                                     "system is too large to find a trace")
                  : Finding::unknown(Full);
  }

  /// \p Net reduced, keeping its divergences. Null at a limit.
  std::shared_ptr<Automaton> reduce(const Network &Net) const {
    return minimize(Net, Equivalence::DivergentBranching,
                    {Settings.StateLimit, Settings.Threads, true, true})
        .Graph;
  }

  NetworkSpace Space;

private:
  const CheckSettings &Settings;
};
} // namespace

Finding wright::checkDeadlock(const Network &Net,
                              const CheckSettings &Settings) {
  FaultSearch Search(Net, Settings);
  PersistentSteps Needed(Search.Space);
  auto IsStuck = [&](StateId S, std::vector<Step> &Out) {
    Out.clear();
    if (Search.Space.isFinal(S))
      return false;
    Needed.find(S, Out);
    return Out.empty();
  };
  auto Decide = [&]() -> std::optional<bool> {
    Network Silent = Net;
    Silent.Hidden.set(FirstEvent, Silent.Hidden.size());
    std::shared_ptr<Automaton> Reduced = Search.reduce(Silent);
    return Reduced ? std::optional(findStuck(*Reduced).any()) : std::nullopt;
  };
  auto FewestSteps = [&](StateId S) { return Needed.countAll(S); };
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
  return Search.run(IsStuck, Decide, {FewestSteps, FewestEnds}, Stuck);
}

/// A part takes its internal steps alone, so the system can livelock exactly
/// where some part stands on a cycle of them.
Finding wright::checkLivelock(const Network &Net,
                              function_ref<bool(uint32_t, LabelId)> IsInternal,
                              const CheckSettings &Settings) {
  llvm::DenseMap<const Automaton *, llvm::BitVector> Spins;
  std::vector<uint32_t> Suspects;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    auto [Entry, IsNew] = Spins.try_emplace(Net.Parts[Part].Table.get());
    if (IsNew)
      Entry->second = findDivergent(*Entry->first, [&](LabelId L) {
        return L == Tau || (L != Tick && IsInternal(Part, L));
      });
    if (Entry->second.any())
      Suspects.push_back(Part);
  }
  if (Suspects.empty())
    return {};

  FaultSearch Search(Net, Settings);
  std::string Culprit;
  auto IsSpinning = [&](StateId S, std::vector<Step> &Out) {
    Search.Space.successors(S, Out);
    for (uint32_t Part : Suspects) {
      if (!Out.empty() && Spins[Net.Parts[Part].Table.get()]
                               [Search.Space.localState(S, Part)]) {
        Culprit = Net.Parts[Part].Name;
        return true;
      }
    }
    return false;
  };
  auto Decide = [&]() -> std::optional<bool> {
    // With all else hidden, only a Tau cycle among these events is a livelock.
    Network Marked = Net;
    Marked.Hidden.set(FirstEvent, Marked.Hidden.size());
    LabelId Mark = Marked.Events.intern("\nspins");
    Marked.Hidden.push_back(false);
    for (uint32_t Part : Suspects) {
      const Automaton &Table = *Net.Parts[Part].Table;
      auto Copy = std::make_shared<Automaton>();
      Copy->Labels = Table.Labels;
      Copy->Initial = Table.Initial;
      LabelId Own = Copy->Labels.intern("\nspins");
      for (StateId S = 0; S < Table.numStates(); ++S) {
        llvm::append_range(Copy->Arcs, Table.arcs(S));
        if (Spins[&Table][S])
          Copy->Arcs.push_back({Own, S});
        Copy->endState();
      }
      Marked.Parts[Part].Table = Copy;
      Marked.Syncs.push_back({Mark, {{Part, Own}}});
    }
    std::shared_ptr<Automaton> Reduced = Search.reduce(Marked);
    if (!Reduced)
      return std::nullopt;
    return llvm::any_of(Reduced->Arcs,
                        [](Arc A) { return A.Label >= FirstEvent; });
  };
  Finding F = Search.run(IsSpinning, Decide, {[](StateId) { return 0; }},
                         "can take internal steps forever");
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
