// The replayer against the subset construction on the whole product.

#include "Engine/Follower.h"
#include "Engine/Subsets.h"

#include <gtest/gtest.h>
#include <random>

using namespace wright;

namespace {
class Dice {
public:
  explicit Dice(unsigned Seed) : Engine(Seed) {}
  uint32_t below(size_t Bound) { return Engine() % Bound; }

private:
  std::mt19937 Engine;
};

constexpr uint32_t LabelsPerPart = 3;

std::shared_ptr<Automaton> randomTable(Dice &D) {
  auto Table = std::make_shared<Automaton>();
  for (uint32_t L = 0; L < LabelsPerPart; ++L)
    Table->Labels.intern(std::to_string(L));
  uint32_t States = 1 + D.below(4);
  for (uint32_t S = 0; S < States; ++S) {
    for (uint32_t Arcs = 1 + D.below(4); Arcs > 0; --Arcs)
      Table->Arcs.push_back({D.below(Table->Labels.size()), D.below(States)});
    Table->endState();
  }
  return Table;
}

/// Some events are hidden, some have several Syncs, and some have none.
Network randomNetwork(Dice &D) {
  Network Net;
  for (uint32_t Parts = 1 + D.below(5); Parts > 0; --Parts)
    Net.Parts.push_back({"p", randomTable(D)});
  for (uint32_t Events = 3 + D.below(8); Events > 0; --Events) {
    LabelId Event = Net.Events.intern(fmt::format("e{}", Events));
    for (uint32_t Ways = D.below(4) ? 1 : D.below(3); Ways > 0; --Ways) {
      Network::Sync S{Event, {}};
      uint32_t First = D.below(Net.Parts.size());
      uint32_t Count = std::min<size_t>(1 + D.below(3), Net.Parts.size());
      for (uint32_t I = 0; I < Count; ++I)
        S.Parties.push_back({uint32_t((First + I) % Net.Parts.size()),
                             FirstEvent + D.below(LabelsPerPart)});
      Net.Syncs.push_back(S);
    }
  }
  Net.Hidden.resize(Net.Events.size());
  for (LabelId E = FirstEvent; E < Net.Events.size(); ++E)
    Net.Hidden[E] = D.below(3) == 0;
  return Net;
}

void compareWithProduct(uint64_t Reduction) {
  size_t Taken = 0, Refused = 0;
  for (unsigned Seed = 0; Seed < 600; ++Seed) {
    SCOPED_TRACE(fmt::format("seed {}", Seed));
    Dice D(Seed);
    Network Net = randomNetwork(D);
    std::shared_ptr<Automaton> Product = explore(Net, {}).Graph;
    Subsets Truth(*Product);
    Lts Model("", {});
    Model.Net = Net;
    Alphabet Names(Model);
    Follower Player(Model, Names, {.Reduction = Reduction});
    Follower::Position Thorough = Player.start(true),
                       Quick = Player.start(false);
    bool QuickKeepsUp = true;
    uint32_t Node = 0;
    for (unsigned Try = 0; Try < 60; ++Try) {
      LabelId Event = Tick + D.below(Net.Events.size() - Tick);
      uint32_t Next = Truth.after(Node, Event);
      Follower::Outcome Right =
          Next == NoIndex ? Follower::Refused : Follower::Taken;
      ASSERT_EQ(Player.probe(Thorough, Event), Right);
      if (Event == Tick)
        continue;
      ASSERT_EQ(Player.step(Thorough, Event), Right);
      if (QuickKeepsUp) {
        // The quick way may be unsure, but is never wrong.
        Follower::Outcome Said = Player.step(Quick, Event);
        ASSERT_TRUE(Said == Right || Said == Follower::Unsure);
        QuickKeepsUp = Said == Right || Right == Follower::Refused;
      }
      ++(Next == NoIndex ? Refused : Taken);
      Node = Next == NoIndex ? Node : Next;
    }
  }
  EXPECT_GT(Taken, 2000U);
  EXPECT_GT(Refused, 2000U);
}
} // namespace

TEST(Replay, ReducedClustersAgreeWithTheProduct) { compareWithProduct(50'000); }

TEST(Replay, SearchedClustersAgreeWithTheProduct) { compareWithProduct(0); }
