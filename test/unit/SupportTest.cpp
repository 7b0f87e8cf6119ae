#include "Analysis/Conform/ItemSets.h"
#include "wright/Support/Graph.h"
#include "wright/Support/Text.h"

#include <gtest/gtest.h>

#include <random>

using namespace wright;

TEST(Glob, BracketsAreLiteralAndWildcardsCountCharacters) {
  EXPECT_TRUE(matchesGlob("p[1].*", "p[1].Left.take"));
  EXPECT_FALSE(matchesGlob("p[12]", "p1"));
  EXPECT_TRUE(matchesGlob("*.?", "服务.开"));
  EXPECT_FALSE(matchesGlob("*.??", "服务.开"));
  EXPECT_TRUE(matchesGlob("a*b*c", "abbbcbc"));
  EXPECT_FALSE(matchesGlob("a*b", "abc"));
}

TEST(Components, EqualMutualReachability) {
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE(Seed);
    std::mt19937 Random(Seed);
    uint32_t Size = 1 + Random() % 12;
    std::vector<Digraph::Edge> Edges(Random() % (2 * size_t(Size)));
    for (Digraph::Edge &E : Edges)
      E = {Random() % Size, Random() % Size};
    Digraph G(Size, Edges);
    Components Found = findComponents(G);
    for (uint32_t A = 0; A < Size; ++A)
      for (uint32_t B = 0; B < Size; ++B)
        ASSERT_EQ(Found.Of[A] == Found.Of[B],
                  findReachable(G, A)[B] && findReachable(G, B)[A]);
    for (auto [From, To] : Edges)
      ASSERT_GE(Found.Of[From], Found.Of[To]);
  }
}

TEST(ItemSets, AgreeWithBitVectors) {
  std::mt19937 Random(1);
  for (uint32_t Count : {1, 64, 65, 700}) {
    Budget Work(UINT64_MAX, "", "");
    ItemSets Sets(Count, Work);
    std::vector<std::pair<ItemSets::Set, llvm::BitVector>> Made{
        {ItemSets::Empty, llvm::BitVector(Count)}};
    for (int Round = 0; Round < 200; ++Round) {
      auto [Own, Bits] = Made[Random() % Made.size()];
      auto [Other, OtherBits] = Made[Random() % Made.size()];
      if (llvm::DenseMap<ItemSets::Set, ItemSets::Set> Done; Round % 4 == 2) {
        Own = Sets.without(Own, OtherBits, Done);
        Bits.reset(OtherBits);
      } else if (Round % 4 == 3) {
        Own = Sets.common(Own, Other);
        Bits &= OtherBits;
      } else {
        for (int I = 0; I < 20; ++I) {
          uint32_t Item = Random() % Count;
          Own = Sets.with(Own, Item);
          Bits.set(Item);
        }
      }
      llvm::BitVector Marked(Count);
      Sets.mark(Own, Marked);
      ASSERT_TRUE(Marked == Bits) << Count << " items, round " << Round;
      for (const auto &[Earlier, EarlierBits] : Made)
        ASSERT_EQ(Earlier == Own, EarlierBits == Bits);
      Made.emplace_back(Own, Bits);
    }
  }
}
