// Standstills of all parts at once, or of all that depend on one.
//
// In a deadlock all parts stand still, and the rule that narrows their states
// is arc consistency. What it leaves is settled by trying one state for each
// part, with backtracking. Conversely, where there is no deadlock, no part can
// rest in a state in which it would bring all others to rest.

#include "Halts.h"
#include "Prover.h"
#include "StateEquation.h"

#include "llvm/ADT/ScopeExit.h"

using namespace wright;

void Standstills::Prover::undo(size_t Mark) {
  for (; Trail.size() > Mark; Trail.pop_back())
    Still[Trail.back().first] = std::move(Trail.back().second);
}

/// Leaves each part one state, trying early ones first. Returns false if there
/// is no such choice, or the work ran out.
bool Standstills::Prover::chooseStates() {
  struct Choice {
    size_t Mark;
    uint32_t Part;
    llvm::BitVector Chosen;
  };
  std::vector<Choice> Made;
  for (uint32_t Part = 0; Work.spend();) {
    if (!propagate()) {
      if (Made.empty())
        return false;
      undo(Made.back().Mark);
      Part = Made.back().Part;
      narrow(Part, Made.back().Chosen.flip());
      Made.pop_back();
    } else if (Part == Still.size()) {
      return !Work.exhausted();
    } else if (Still[Part].count() == 1) {
      ++Part;
    } else {
      StateId Initial = table(Part).Initial;
      Made.push_back({Trail.size(), Part, llvm::BitVector(Still[Part].size())});
      Made.back().Chosen.set(Still[Part][Initial] ? Initial
                                                  : Still[Part].find_first());
      narrow(Part, Made.back().Chosen);
    }
  }
  return false;
}

Standstills::Suspicion Standstills::Prover::suspectDeadlock() {
  if (rulesOutStuck() ||
      llvm::any_of(Still, [](const llvm::BitVector &B) { return B.none(); }))
    return {true};
  Work = Budget(SearchWork, "", "");
  InDeadlock = true;
  auto Restore = llvm::make_scope_exit([&] {
    undo(0);
    InDeadlock = false;
  });
  scheduleAll();
  if (!propagate())
    return {true};

  Suspicion Found{false, Still};
  // Some part is the first that does not offer the Tick.
  for (uint32_t Part = 0; Part < Still.size(); ++Part) {
    if (!Still[Part].test(Ends[Part]))
      continue;
    size_t Mark = Trail.size();
    narrow(Part, unfinished(Part));
    if (chooseStates())
      for (const llvm::BitVector &One : Still)
        Found.Candidate.push_back(One.find_first());
    if (!Found.Candidate.empty() || Work.exhausted())
      return Found;
    undo(Mark);
    narrow(Part, Ends[Part]);
    if (!propagate())
      break;
  }
  return {true};
}

std::vector<const View *> Standstills::Prover::pairs() const {
  std::vector<const View *> Pairs;
  for (const View &V : All)
    if (V.Parts.size() == 2)
      Pairs.push_back(&V);
  return Pairs;
}

Standstills::Suspicion Standstills::Prover::countDeadlock(Effort How) {
  Suspicion Found = suspectDeadlock();
  if (Found.IsRuledOut)
    return Found;
  auto RulesOut = [&](std::unique_ptr<StateEquation> Equation) {
    return Equation && Equation->mayDeadlock(
                           llvm::BitVector(Still.size(), true), Found.Within,
                           pairs(), Spared, Found.Candidate) == false;
  };
  if (RulesOut(StateEquation::of(Net, Found.Within, How)) ||
      (How == Thorough && RulesOut(StateEquation::of(Net))))
    return {true};
  return Found;
}

/// \p Part, and the neighbours that cannot go on for ever while it rests in one
/// of \p States.
SmallVector<uint32_t>
Standstills::Prover::findRestingBeside(uint32_t Part,
                                       const llvm::BitVector &States) {
  SmallVector<uint32_t> Resting{Part};
  for (uint32_t Index : ViewsOf[Part]) {
    const View &V = All[Index];
    if (V.Parts.size() != 2)
      continue;
    const uint32_t Member = V.memberOf(Part);
    std::vector<uint32_t> Nodes = findResting(V, Member, States);
    if (llvm::all_of(Nodes, [&](uint32_t Node) {
          return llvm::none_of(V.Graph->arcs(Node), [&](Arc A) {
            return !(V.Graph->Movers[A.Label] >> Member & 1) &&
                   llvm::binary_search(Nodes, A.Target);
          });
        }))
      Resting.push_back(V.Parts[1 - Member]);
  }
  return Resting;
}

void Standstills::Prover::assumeNoDeadlock() {
  Work = Budget(ThoroughWork, "", "");
  Halts Spread(Net, Spared, Work);
  for (size_t Before = SIZE_MAX; countStill() < Before && !rulesOutStuck();) {
    Before = countStill();
    for (uint32_t Part = 0; Part < Still.size() && !Work.exhausted(); ++Part) {
      if (Still[Part].any() && Spread.spread(Part, Work).all())
        narrow(Part, llvm::BitVector(Still[Part].size()));
      else if (llvm::BitVector Open = unfinished(Part);
               Open.any() &&
               Spread.spread(findRestingBeside(Part, Open), Work).all())
        narrow(Part, Ends[Part]);
    }
    propagate();
  }
}

/// Suppose that no part starts new work. If all must then come to rest, and can
/// do so only where all offer the Tick, the end is always within reach.
void Standstills::Prover::drain() {
  llvm::BitVector Starts(Net.Syncs.size());
  std::vector<llvm::BitVector> AtEnd;
  for (uint32_t Part = 0; Part < Still.size(); ++Part) {
    AtEnd.emplace_back(table(Part).Labels.size());
    for (StateId S : Ends[Part].set_bits())
      for (Arc A : table(Part).arcs(S))
        AtEnd[Part].set(A.Label);
  }
  for (auto [Index, S] : llvm::enumerate(Net.Syncs))
    Starts[Index] = llvm::all_of(
        S.Parties, [&](Network::Party P) { return AtEnd[P.Part][P.Label]; });
  Work = Budget(ThoroughWork, "", "");
  if (Starts.none() || !Halts(Net, Starts, Work).spread({}, Work).all())
    return;
  Prover Quiet(Net, StateLimit, std::move(Starts));
  Quiet.lookAtPairs(PairWork);
  if (Quiet.countDeadlock(Brief).IsRuledOut)
    for (auto [Own, Ending] : llvm::zip(Still, Ends))
      Own &= Ending;
}

void Standstills::Prover::countAmongResting() {
  constexpr size_t MaxFailures = 3, MaxProofs = 64;
  Work = Budget(ThoroughWork, "", "");
  Halts Spread(Net, Spared, Work);
  // Sets of parts of which none is stuck while all rest, and the others tried.
  std::vector<llvm::BitVector> Proved, Failed;
  auto Prove = [&](const llvm::BitVector &Resting) {
    if (Failed.size() == MaxFailures || Proved.size() == MaxProofs ||
        llvm::is_contained(Failed, Resting))
      return false;
    PartStates Within = Still;
    for (auto [Part, States] : llvm::enumerate(Within))
      if (!Resting[Part])
        States.set();
    std::vector<StateId> Unused;
    auto Equation = StateEquation::of(Net, Within, Brief);
    bool Holds = Equation && Equation->mayDeadlock(Resting, Within, pairs(),
                                                   Spared, Unused) == false;
    (Holds ? Proved : Failed).push_back(Resting);
    return Holds;
  };
  // The parts that meet the most others hold the most of them.
  for (uint32_t Part : hubsFirst()) {
    llvm::BitVector Open = unfinished(Part);
    if (Open.none() || Work.exhausted())
      continue;
    llvm::BitVector Resting =
        Spread.spread(findRestingBeside(Part, Open), Work);
    if (llvm::any_of(Proved,
                     [&](const llvm::BitVector &Set) {
                       return Set[Part] && !Set.test(Resting);
                     }) ||
        Prove(Resting)) {
      narrow(Part, Ends[Part]);
      propagate();
    }
  }
}
