// After the last time that the leader was at its start, any run is one of the
// round's parts from about their starts, in which the leader never returns.

#include "Rounds.h"

using namespace wright;

struct Rounds::Round {
  uint32_t Leader;
  /// In ascending order, with the leader.
  std::vector<uint32_t> Parts;
  /// Each part that may still be on its way back to its start, and where.
  std::vector<std::pair<uint32_t, llvm::BitVector>> Late = {};
  /// Made for the first goal.
  Network First = {};
  std::unique_ptr<GoalSearch> Search = nullptr;

  uint32_t placeOf(uint32_t Part) const {
    return llvm::lower_bound(Parts, Part) - Parts.begin();
  }
};

/// The states that a part can reach from its start by itself or, with
/// \p IsBackward, those from which it so reaches its start.
static llvm::BitVector findStarts(const FlatNetwork &Flat, uint32_t Part,
                                  bool IsBackward) {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  auto IsAlone = [&](uint32_t Sync) { return Flat.parties(Sync).size() == 1; };
  std::vector<Digraph::Edge> Edges;
  for (StateId S = 0; S < Table.numStates(); ++S)
    for (const Arc &A : Table.arcs(S))
      if (A.Label == Tau ||
          (A.Label != Tick &&
           llvm::any_of(Flat.SyncsOf[Flat.labelOf({Part, A.Label})], IsAlone)))
        Edges.emplace_back(IsBackward ? A.Target : S,
                           IsBackward ? S : A.Target);
  return findReachable({Table.numStates(), Edges}, Table.Initial);
}

Rounds::Rounds(const Network &Net, Narrower &Counts, Budget &Work)
    : Net(Net), OfPart(Net.Parts.size()) {
  // Two parts are searched together as they are.
  constexpr size_t FewestParts = 3;
  PartStates Starts, Ends;
  for (uint32_t Part = 0; Part < OfPart.size(); ++Part) {
    Starts.push_back(findStarts(Counts.flat(), Part, false));
    Ends.push_back(findStarts(Counts.flat(), Part, true));
  }
  for (uint32_t Leader = 0; Leader < OfPart.size(); ++Leader) {
    auto Own = std::make_shared<Round>(Round{Leader, {Leader}});
    for (auto &[Part, States] : Counts.atStartOf(Leader, Work)) {
      if (States.reset(Starts[Part]).test(Ends[Part]))
        continue;
      Own->Parts.push_back(Part);
      if (States.any())
        Own->Late.emplace_back(Part, std::move(States));
    }
    llvm::sort(Own->Parts);
    for (uint32_t Part : Own->Parts)
      if (Own->Parts.size() >=
          (OfPart[Part] ? OfPart[Part]->Parts.size() + 1 : FewestParts))
        OfPart[Part] = Own;
  }
}

Rounds::~Rounds() = default;

/// Each arc to the start leads to a new state, which has no arcs.
static std::shared_ptr<const Automaton> withoutReturn(const Automaton &Table) {
  auto Once = std::make_shared<Automaton>(
      Table.extended([](StateId, std::vector<Arc> &) {}, 1));
  for (Arc &A : Once->Arcs)
    if (A.Target == Table.Initial)
      A.Target = Table.numStates();
  return Once;
}

/// It starts at a new state, which leads to its start and to \p States.
static std::shared_ptr<const Automaton>
startingAlsoAt(const Automaton &Table, const llvm::BitVector &States) {
  auto Wider = std::make_shared<Automaton>(Table.extended(
      [&](StateId S, std::vector<Arc> &Arcs) {
        for (StateId To = 0; S == Table.numStates() && To < S; ++To)
          if (To == Table.Initial || States[To])
            Arcs.push_back({Tau, To});
      },
      1));
  Wider->Initial = Table.numStates();
  return Wider;
}

llvm::BitVector Rounds::findUnreached(uint32_t Part, llvm::BitVector States,
                                      uint64_t StateLimit) {
  const Automaton &Table = *Net.Parts[Part].Table;
  if (!OfPart[Part])
    return States.reset();
  States.reset(Table.Initial);
  Monitor Goal;
  for (auto [Index, A] : llvm::enumerate(Table.Arcs)) {
    Goal.Gate = {Part, uint32_t(Index), Monitor::Matched};
    if (States[A.Target] &&
        (A.Label == Tick || !rulesOut(Goal, StateLimit, /*IsBrief=*/true)))
      States.reset(A.Target);
  }
  return States;
}

bool Rounds::rulesOut(const Monitor &Goal, uint64_t StateLimit, bool IsBrief) {
  Monitor Step;
  Round *Own = Goal.Gate ? OfPart[Goal.Gate->Part].get() : nullptr;
  for (const Arc &A : Goal.States[Monitor::Start]) {
    if (A.Target == NoIndex || A.Target == Monitor::Start)
      continue;
    if (A.Label == Net.Syncs.size())
      return false;
    Step.add(Monitor::Start, A.Label, Monitor::Matched);
    for (Network::Party P : Net.Syncs[A.Label].Parties)
      Own = Own ? Own : OfPart[P.Part].get();
  }
  if (!Own || Goal.IsTrivial)
    return false;
  if (Goal.Gate)
    Step.Gate = {Own->placeOf(Goal.Gate->Part), Goal.Gate->Arc,
                 Monitor::Matched};
  Step.finish();
  if (!Own->Search) {
    Own->First = restrictTo(Net, Own->Parts);
    auto &Table = Own->First.Parts[Own->placeOf(Own->Leader)].Table;
    Table = withoutReturn(*Table);
    Own->First.Parts[Own->placeOf(Own->Leader)].Quiet = nullptr;
    for (const auto &[Part, States] : Own->Late) {
      Network::Part &P = Own->First.Parts[Own->placeOf(Part)];
      P.Table = startingAlsoAt(*P.Table, States);
      P.Quiet = nullptr;
    }
    Own->Search = std::make_unique<GoalSearch>(Own->First);
    Own->Search->IsOfRound = true;
  }
  const uint64_t Before = Own->Search->allWork();
  const GoalSearch::Answer Found = Own->Search->find(Step, StateLimit, IsBrief);
  Work += Own->Search->allWork() - Before;
  return Found.Kind == GoalSearch::Answer::Impossible;
}
