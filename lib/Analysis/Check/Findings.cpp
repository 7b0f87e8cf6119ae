// What the tests of `check` share: where a part stands, and which finding is
// worse.

#include "Checks.h"

#include "wright/Support/Machine.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace wright;

Standing Standing::of(std::string Name, const Automaton &Table,
                      ArrayRef<StateId> States) {
  Standing Result{std::move(Name), {}, {}};
  if (!Table.StateInfos.empty())
    Result.Where = Table.StateInfos[States.front()].Where;
  llvm::SmallDenseSet<StringRef> Seen;
  for (StateId S : States)
    for (const Arc &A : Table.arcs(S))
      if (Branching Link = Table.info(Table.indexOf(A)).Link;
          A.Label == Tau || Link == Branching::Fork)
        Result.CanStepAlone = true;
      else if (Link != Branching::None)
        Result.Joins |= Link == Branching::Join;
      else if (Seen.insert(Table.Labels[A.Label]).second)
        Result.WaitingFor.push_back(Table.Labels[A.Label].str());
  return Result;
}

std::vector<Standing> Standing::of(const NetworkSpace &Space, StateId S,
                                   size_t Count) {
  std::vector<Standing> All;
  for (auto [I, P] :
       llvm::enumerate(ArrayRef(Space.network().Parts).take_front(Count)))
    if (StateId Local = Space.localState(S, I);
        P.Parent == NoIndex || P.Table->StateInfos[Local].Where)
      All.push_back(of(P.Name, *P.Table, Local));
  return All;
}

std::string Standing::describe() const {
  if (!Does.empty())
    return Does;
  if (Joins)
    return "waits for its branches";
  if (!WaitingFor.empty())
    return "waits for " + llvm::join(WaitingFor, ", ");
  return CanStepAlone ? "is about to choose" : "has stopped";
}

void Finding::keepWorse(Finding Other) {
  bool IsShorter = Outcome == Verdict::Fail && !Other.Parties.empty() &&
                   (Parties.empty() || Other.Trace.size() < Trace.size());
  if (Other.Outcome > Outcome || (Other.Outcome == Outcome && IsShorter))
    *this = std::move(Other);
}

Budget CheckSettings::budgetFor(const NetworkSpace &Space,
                                size_t SearchBytes) const {
  uint64_t Fits = memoryLimit() / (Space.bytesPerState() + SearchBytes);
  return Fits < StateLimit
             ? Budget(Fits, "states that fit in memory", "a larger machine")
             : budget();
}
