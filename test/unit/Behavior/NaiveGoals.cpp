#include "NaiveGoals.h"

#include "wright/Engine/Explore.h"

using namespace wright;

std::optional<size_t> naive::Product::search(
    const Monitor &Goal,
    function_ref<bool(size_t, uint32_t Sync, LabelId)> Allows) const {
  using Node = std::tuple<size_t, StateId, StateId>;
  std::set<Node> Open{
      {0, 0, Goal.IsTrivial ? Monitor::Matched : Monitor::Start}},
      Seen;
  while (!Open.empty()) {
    auto [Length, S, At] = Open.extract(Open.begin()).value();
    if (At == Monitor::Matched)
      return Length;
    if (At == NoIndex || !Seen.emplace(Allows ? Length : 0, S, At).second)
      continue;
    for (const Arc &A : Graph.arcs(S)) {
      uint32_t Sync = Syncs[Graph.indexOf(A)];
      if (Sync != NoIndex && Allows && !Allows(Length, Sync, A.Label))
        continue;
      bool IsWatched = false;
      for (const Arc &Move : Goal.States[At])
        if (Move.Label == Sync &&
            Open.emplace(Length + 1, A.Target, Move.Target).first != Open.end())
          IsWatched = true;
      if (!IsWatched && !llvm::is_contained(Goal.stops(At), Sync))
        Open.emplace(Length + (Sync != NoIndex), A.Target, At);
    }
  }
  return std::nullopt;
}

bool naive::canTake(const Network &Net, Monitor::Passage Gate) {
  NetworkSpace Space(Net);
  std::vector<Step> Steps;
  std::set<std::pair<StateId, bool>> Open{{0, false}}, Seen = Open;
  while (!Open.empty()) {
    auto [S, IsPast] = Open.extract(Open.begin()).value();
    Steps.clear();
    for (uint32_t Cause = 0; Cause < Space.tauCause(Net.Parts.size()); ++Cause)
      Space.appendSteps(S, Cause, Steps);
    for (const Step &Taken : Steps) {
      std::pair Next(Taken.Target, IsPast);
      for (const Origin &O : Space.origins(S, Taken)) {
        LabelId Label = O.Table->Arcs[O.Arc].Label;
        Next.second |= O.Part == Gate.Part && O.Arc == Gate.Arc;
        if (O.Part == Gate.Part && Next.second && Label >= FirstEvent)
          return true;
      }
      if (Seen.insert(Next).second)
        Open.insert(Next);
    }
  }
  return false;
}

SharedSyncs naive::randomStops(Random &R, uint32_t NumSyncs) {
  auto Stops = std::make_shared<std::vector<uint32_t>>();
  for (uint32_t Sync = 0; Sync < NumSyncs; ++Sync)
    if (R() % 4 == 0)
      Stops->push_back(Sync);
  return Stops;
}

Monitor naive::randomMonitor(Random &R, const Network &Net) {
  Monitor Goal;
  Goal.States.resize(2 + R() % 3);
  for (StateId From = 0; From < Goal.States.size(); ++From) {
    if (From == Monitor::Matched)
      continue;
    for (unsigned Count = 1 + R() % 5; Count > 0; --Count)
      Goal.add(From, uint32_t(R() % (Net.Syncs.size() + 1)),
               R() % 4 ? StateId(R() % Goal.States.size()) : NoIndex);
    if (R() % 3 == 0)
      Goal.setStops(From, randomStops(R, Net.Syncs.size()));
  }
  return Goal;
}

Monitor naive::randomChain(Random &R, const Network &Net) {
  Monitor Goal;
  StateId At = Monitor::Start;
  for (unsigned Left = 1 + R() % 3; Left-- > 0;) {
    const StateId Next = Left ? Goal.addState() : Monitor::Matched;
    const uint32_t Sync = R() % std::max<size_t>(Net.Syncs.size(), 1);
    Goal.add(At, Sync, Next);
    if (At == Monitor::Start && Left)
      Goal.add(At, Sync, At);
    else if (At != Monitor::Start && R() % 2)
      Goal.add(At, uint32_t(R() % (Net.Syncs.size() + 1)), NoIndex);
    At = Next;
  }
  return Goal;
}
