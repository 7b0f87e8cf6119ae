// Many monitors at once, against each by itself.

#include "NaiveGoals.h"

#include "Engine/MonitorSet.h"

#include <gtest/gtest.h>

using namespace wright;

TEST(MonitorSet, AgreesWithEachMonitorAlone) {
  constexpr uint32_t NumSyncs = 12;
  size_t Counts[2] = {};
  for (unsigned Seed = 0; Seed < 100; ++Seed) {
    SCOPED_TRACE(Seed);
    naive::Random R(Seed);
    std::vector<Monitor> All(60);
    const SharedSyncs Stops[] = {nullptr, naive::randomStops(R, NumSyncs),
                                 naive::randomStops(R, NumSyncs)};
    for (Monitor &M : All) {
      // Half start as an earlier one does, so that their states are merged.
      if (&M != All.data() && R() % 2) {
        M = All[R() % (&M - All.data())];
        const StateId Last = M.addState();
        M.States[Last - 1].clear();
        M.add(Last - 1 == Monitor::Matched ? Monitor::Start : Last - 1,
              uint32_t(R() % NumSyncs), Last);
        M.add(Last, uint32_t(R() % NumSyncs), Monitor::Matched);
        M.finish();
        continue;
      }
      M.States.resize(2 + R() % (R() % 10 ? 4 : 90));
      for (StateId At = 0; At < M.States.size(); ++At)
        M.setStops(At, At == Monitor::Matched ? nullptr : Stops[R() % 3]);
      for (StateId From = 0; From < M.States.size(); ++From)
        for (unsigned Count = From == Monitor::Matched ? 0 : R() % 8; Count > 0;
             --Count)
          M.add(From, uint32_t(R() % NumSyncs),
                R() % 4 ? StateId(R() % M.States.size()) : NoIndex);
      M.finish();
    }
    MonitorSet Watch(
        llvm::to_vector(llvm::make_pointer_range(std::as_const(All))),
        NumSyncs);
    // Each step is one of two Syncs, so these are all the runs.
    std::vector<std::vector<uint32_t>> Runs{{}};
    MonitorSet::Position At;
    for (unsigned Length = 0; Length < 5; ++Length) {
      uint32_t Either[] = {uint32_t(R() % NumSyncs), uint32_t(R() % NumSyncs)};
      Watch.step(At, Either);
      for (std::vector<uint32_t> &Run : std::exchange(Runs, {}))
        for (uint32_t Sync : Either)
          Runs.emplace_back(Run).push_back(Sync);
    }
    llvm::BitVector Stepped = Watch.matched();
    Watch.forgetMatches();
    for (const std::vector<uint32_t> &Run : Runs)
      Watch.follow(Run);
    ASSERT_EQ(Watch.matched(), Stepped);
    for (auto [I, M] : llvm::enumerate(All)) {
      ASSERT_EQ(Stepped[I], llvm::any_of(Runs, [&, &M = M](auto &Run) {
                  return !M.findMatch(Run).empty();
                }));
      ++Counts[Stepped[I]];
    }
  }
  EXPECT_GT(std::min(Counts[0], Counts[1]), 1000U);
}
