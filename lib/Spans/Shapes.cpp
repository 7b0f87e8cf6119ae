#include "Spans/Shapes.h"

using namespace wright;
using namespace wright::spans;

void Shapes::findBursts(const Executions::Execution &E, uint64_t &Reply) {
  using Action = Executions::Action;
  // Some libraries cut a start to the millisecond and add the exact duration,
  // so that calls in a row seem to overlap. Then the ends are cut too.
  constexpr uint64_t Millisecond = 1'000'000;
  bool IsCoarse = llvm::all_of(Actions, [&](const Action *A) {
    return A->Clock != Executions::OwnClock ||
           A->Start % Millisecond == E.Start % Millisecond;
  });
  auto EndOf = [&](uint64_t Start, uint64_t End, uint32_t Clock) {
    return IsCoarse && Clock == Executions::OwnClock
               ? End - (End - Start) % Millisecond
               : End;
  };
  Reply = E.Start ? EndOf(E.Start, E.End, Executions::OwnClock) : UINT64_MAX;

  std::sort(Actions.begin(), Actions.end(),
            [&](const Action *A, const Action *B) {
              return std::tie(PortOf[A->Activity], A->Start, A->End) <
                     std::tie(PortOf[B->Activity], B->Start, B->End);
            });
  Timed.clear();
  SmallVector<uint32_t> Clocks{Executions::OwnClock};
  for (uint32_t I = 0; I < Actions.size();) {
    uint32_t Port = PortOf[Actions[I]->Activity], Clock = Actions[I]->Clock,
             End = I;
    for (; End < Actions.size() && PortOf[Actions[End]->Activity] == Port;
         ++End)
      if (Actions[End]->Clock != Clock)
        Clock = Executions::NoClock;
    bool IsOrdered = Clock != Executions::NoClock;
    uint32_t Number =
        IsOrdered ? llvm::find(Clocks, Clock) - Clocks.begin() : Clocks.size();
    if (Number == Clocks.size())
      Clocks.push_back(Clock);
    for (bool IsFirst = true; I < End; ++I, IsFirst = false) {
      const Action &A = *Actions[I];
      uint64_t Start = IsOrdered ? A.Start : 0,
               Stop = IsOrdered ? EndOf(A.Start, A.End, Clock) : 0;
      if (IsFirst || (Timed.back().End <= Start && Timed.back().Start < Stop))
        Timed.push_back({Port, Number, Start, Stop, I, 0, 0});
      TimedBurst &Last = Timed.back();
      Last.End = std::max(Last.End, Stop);
      ++Last.Count;
      Last.Failures += A.Failed;
    }
  }
  for (const TimedBurst &B : Timed)
    if (B.Failures && B.Count > 1)
      std::stable_partition(Actions.begin() + B.First,
                            Actions.begin() + B.First + B.Count,
                            [](const Action *A) { return !A->Failed; });
  std::sort(Timed.begin(), Timed.end(),
            [](const TimedBurst &A, const TimedBurst &B) {
              return std::tie(A.Clock, A.Start, A.End, A.Port) <
                     std::tie(B.Clock, B.Start, B.End, B.Port);
            });
}

uint32_t Shapes::numberOf(const Executions::Execution &E, uint32_t Handler,
                          bool IsPatchy) {
  bool HasGaps = E.MayHaveGaps || (IsPatchy && E.IsInIncomplete);
  Actions.clear();
  for (const Executions::Action &A : Seen.actionsOf(E)) {
    HasGaps |= PortOf[A.Activity] == Gap;
    if (PortOf[A.Activity] < Gap)
      Actions.push_back(&A);
  }
  uint64_t Reply = 0;
  findBursts(E, Reply);

  Times.assign(1, {Executions::OwnClock, Reply});
  for (const TimedBurst &B : Timed) {
    Times.emplace_back(B.Clock, B.Start);
    Times.emplace_back(B.Clock, B.End);
  }
  sortUnique(Times);
  auto Rank = [&](uint32_t Clock, uint64_t Time) {
    return uint32_t(llvm::lower_bound(Times, std::pair(Clock, Time)) -
                    Times.begin());
  };
  Key = {Handler, Rank(Executions::OwnClock, Reply), E.Failed, HasGaps};
  for (const TimedBurst &B : Timed)
    Key.insert(Key.end(), {B.Port, B.Clock, Rank(B.Clock, B.Start),
                           Rank(B.Clock, B.End), B.Count, B.Failures});

  if (uint32_t Known = Numbers.intern(Key); Known < All.size())
    return Known;
  All.push_back({Handler, Key[1], E.Failed, HasGaps, {}});
  for (ArrayRef<uint32_t> Rest = ArrayRef(Key).drop_front(4); !Rest.empty();
       Rest = Rest.drop_front(6))
    All.back().Bursts.push_back(
        {Rest[0], Rest[1], Rest[2], Rest[3], Rest[4], Rest[5]});
  return All.size() - 1;
}
