#include "Rounds.h"

using namespace wright;
using namespace wright::spans;

uint64_t spans::timesOf(const Sample &Log) {
  uint64_t Times = 0;
  for (const Observation &O : Log)
    Times += O.Count;
  return Times;
}

ProcessTree spans::loopOf(ProcessTree Body, uint64_t Times,
                          const std::set<size_t> &Whole,
                          const std::set<size_t> &Partial) {
  constexpr size_t FewestWitnesses = 10, MostRounds = 20;
  ProcessTree Loop{ProcessTree::Loop, Times};
  if (Whole.size() == 1 && *Whole.begin() <= MostRounds &&
      Times >= FewestWitnesses && !Body.mayBeEmpty() && !Body.mayFail() &&
      (Partial.empty() || *Partial.rbegin() <= *Whole.begin())) {
    Loop.Is = ProcessTree::Repeat;
    Loop.Rounds = *Whole.begin();
  }
  // Wright refuses a loop whose round may have no event.
  Loop.Children.push_back(
      withoutEmptyRun(std::move(Body), /*IsRepeated=*/true));
  return Loop;
}

ProcessTree spans::mineOnePort(const Sample &Log) {
  bool IsRetry = true, Succeeds = false;
  std::set<size_t> Whole, Partial;
  for (const Observation &O : Log) {
    size_t Uses = 0;
    for (const Burst &B : O.Bursts) {
      IsRetry &= B.Count == 1 && (B.Failures || &B == &O.Bursts.back());
      Succeeds |= !B.Failures && !O.Fails;
      Uses += B.Count;
    }
    (O.HasGaps ? Partial : Whole).insert(Uses);
  }
  bool Repeats = (!Whole.empty() && *Whole.rbegin() > 1) ||
                 (!Partial.empty() && *Partial.rbegin() > 1);
  ProcessTree Use{ProcessTree::Use, 0, {}, Log.front().Bursts.front().Port};
  for (const Observation &O : Log) {
    for (const Burst &B : O.Bursts) {
      bool IsLast = &B == &O.Bursts.back();
      Use.Times += B.Count * O.Count;
      Use.Late += B.Clock == Executions::OwnClock && B.End > O.Reply
                      ? B.Count * O.Count
                      : 0;
      Use.Ok.GoesOn += (B.Count - B.Failures) * O.Count;
      bool Retries =
          IsRetry &&
          (!IsLast || (Repeats && Succeeds && O.HasGaps && !O.Fails));
      (Retries ? Use.Err.Retries : Use.Err.GoesOn) += B.Failures * O.Count;
      if (IsLast && O.Fails) {
        ProcessTree::Sequels &Outcome = B.Failures ? Use.Err : Use.Ok;
        Outcome.GoesOn -= O.Count;
        Outcome.Fails += O.Count;
      }
    }
  }
  return IsRetry ? Use : loopOf(std::move(Use), timesOf(Log), Whole, Partial);
}
