// Deadlock and livelock.

#include "Checks.h"

#include "Engine/Compose.h"
#include "Engine/Minimize.h"
#include "Engine/Refinement.h"
#include "Engine/StubbornSets.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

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
  FlatNetwork Flat(Net);
  StubbornSets Needed(Flat);
  auto IsStuck = [&](StateId S, std::vector<Step> &Out) {
    Out.clear();
    if (Search.Space.isFinal(S))
      return false;
    Needed.findFewest(Search.Space, S, Out);
    return Out.empty();
  };
  auto Decide = [&]() -> std::optional<bool> {
    Network Silent = Net;
    Silent.Hidden.set(FirstEvent, Silent.Hidden.size());
    std::shared_ptr<Automaton> Reduced = Search.reduce(Silent);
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
  return Search.run(IsStuck, Decide, {FewestSteps, FewestEnds}, Stuck);
}

/// Whether the parts of a body may take internal steps together for ever. A
/// Sync is ruled out if some party's arcs for it lie on no cycle of such steps.
static bool maySpinTogether(const ElementType &Type) {
  const Network &Body = *Type.Body;
  std::vector<const Network::Sync *> Left;
  for (const Network::Sync &S : Body.Syncs)
    if (Type.splitLabel(Body.Events[S.Event]).Interface == NoIndex)
      Left.push_back(&S);
  auto IsJoint = [](const Network::Sync *S) { return S->Parties.size() > 1; };
  while (llvm::any_of(Left, IsJoint)) {
    llvm::DenseSet<std::pair<uint32_t, LabelId>> Usable, OnCycle;
    for (const Network::Sync *S : Left)
      for (auto [Part, Label] : S->Parties)
        Usable.insert({Part, Label});
    for (auto [Part, P] : llvm::enumerate(Body.Parts)) {
      std::vector<Digraph::Edge> Edges;
      std::vector<LabelId> Labels;
      for (StateId S = 0; S < P.Table->numStates(); ++S) {
        for (const Arc &A : P.Table->arcs(S)) {
          if (A.Label == Tau || Usable.contains({Part, A.Label})) {
            Edges.emplace_back(S, A.Target);
            Labels.push_back(A.Label);
          }
        }
      }
      Components Cycles = findComponents({P.Table->numStates(), Edges});
      for (auto [E, Label] : llvm::zip(Edges, Labels))
        if (Cycles.Of[E.first] == Cycles.Of[E.second])
          OnCycle.insert({Part, Label});
    }
    if (!std::erase_if(Left, [&](const Network::Sync *S) {
          return llvm::any_of(S->Parties, [&](Network::Party P) {
            return !OnCycle.contains({P.Part, P.Label});
          });
        }))
      return true;
  }
  return false;
}

/// Branches that may spin together are multiplied out. Then a part takes its
/// internal steps alone, so the system can livelock exactly where some part
/// stands on a cycle of them.
Finding wright::checkLivelock(const Architecture &A,
                              const CheckSettings &Settings) {
  std::map<const ElementType *, Network> Products;
  for (const auto &Type : A.Types) {
    if (!Type->Body || !maySpinTogether(*Type))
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
  llvm::DenseSet<std::pair<uint32_t, LabelId>> Alone;
  for (const Network::Sync &S : Net.Syncs)
    if (auto [Part, Label] = S.Parties.front();
        S.Parties.size() == 1 &&
        A.System.Instances[InstanceId(Net.Parts[Part].Owner)]
                .Type->splitLabel(Net.Parts[Part].Table->Labels[Label])
                .Interface == NoIndex)
      Alone.insert({Part, Label});
  llvm::DenseMap<const Automaton *, llvm::BitVector> Spins;
  std::vector<uint32_t> Suspects;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    auto [Entry, IsNew] = Spins.try_emplace(Net.Parts[Part].Table.get());
    if (IsNew)
      Entry->second = findDivergent(*Entry->first, [&](LabelId L) {
        return L == Tau || Alone.contains({Part, L});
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
    LabelId Mark = Marked.Events.append("(spins)");
    Marked.Hidden.push_back(false);
    for (uint32_t Part : Suspects) {
      const Automaton &Table = *Net.Parts[Part].Table;
      const LabelId Own = Table.Labels.size();
      auto Copy = std::make_shared<Automaton>(
          Table.extended([&](StateId S, std::vector<Arc> &Arcs) {
            if (Spins[&Table][S])
              Arcs.push_back({Own, S});
          }));
      Copy->Labels.append("");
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
