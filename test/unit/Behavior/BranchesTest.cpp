// A body that is split into branches, against the same text multiplied out.

#include "Naive.h"

#include "Engine/Compose.h"
#include "Engine/Follower.h"

#include <gtest/gtest.h>

using namespace wright;

/// A process that can end. Each of its events has an `@` in front.
static std::string randomBranch(naive::Random &R, unsigned Depth) {
  auto Inner = [&] { return randomBranch(R, Depth - 1); };
  if (Depth == 0)
    return R() % 12 ? "TICK" : "STOP";
  static constexpr const char *Operators[] = {"|||", "|||", "||", ";",
                                              ";",   "[]",  "|~|"};
  if (R() % 5 < 2)
    return fmt::format("({}e{} -> {})", R() % 3 ? "@" : "_@", R() % 4, Inner());
  std::string Left = Inner(), Right = Inner();
  return fmt::format("({} {} {})", Left, Operators[R() % std::size(Operators)],
                     Right);
}

/// A component whose port and Computation have the same text.
static std::string randomComponent(naive::Random &R) {
  std::string Process = randomBranch(R, 4);
  if (R() % 2)
    Process =
        fmt::format("@e0 -> ({} ; #){}", Process, R() % 2 ? " [] TICK" : "");
  auto Spell = [&](StringRef Lead, StringRef Name) {
    std::string Text;
    for (char C : Process)
      Text += C == '@' ? Lead : C == '#' ? Name : StringRef(&C, 1);
    return Text;
  };
  return fmt::format("Component C Port P = {} Computation = {} Instances c : C",
                     Spell("", "P"), Spell("P.", "Computation"));
}

TEST(Branches, BehaveAsTheirProduct) {
  size_t Split = 0;
  for (unsigned Seed = 0; Seed < 400; ++Seed) {
    naive::Random R(Seed);
    std::string Text = randomComponent(R);
    SCOPED_TRACE(fmt::format("seed {}: {}", Seed, Text));
    naive::Compiler C(Text);
    const ElementType &Type = *C.get<Architecture>().Types[0];
    Automaton Whole = *Type.Interfaces[0].Protocol;
    if (Whole.numStates() > 60)
      continue;
    Split += Type.Body->Parts.size() > 1;
    Automaton Parts = naive::product(*Type.Body);
    for (LabelTable Bare = std::exchange(Whole.Labels, {});
         StringRef Event : Bare.strings().drop_front(FirstEvent))
      Whole.Labels.intern("P." + Event.str());
    ASSERT_TRUE(naive::areBisimilar(Parts, Whole, naive::Relation::Strong));
  }
  EXPECT_GT(Split, 150U);
}

/// A trace may end where no branch has an event to initiate. That is not so
/// once all branches have finished, if what follows them has one.
TEST(Branches, RestOnlyWhereTheirProductMay) {
  auto MayEnd = [](ArrayRef<StringRef> Trace, uint64_t Reduction) {
    naive::Compiler C(
        "Component C Port P = a -> P [] b -> P [] _c -> P [] go -> P "
        "Computation = P.go -> ((P.a -> TICK ||| P.b -> TICK) ; _P.c -> "
        "Computation) Instances c : C");
    const Lts &Model = C.get<Lts>();
    Alphabet Names(Model);
    Follower Player(Model, Names, {.Reduction = Reduction});
    Follower::Position At = Player.start(true);
    for (StringRef Event : Trace)
      EXPECT_EQ(Player.step(At, Names.resolve("c.P." + Event.str())),
                Follower::Taken);
    return Player.probe(At, Player.rest()) == Follower::Taken;
  };
  for (uint64_t Reduction : {0, 1000}) {
    EXPECT_TRUE(MayEnd({"go"}, Reduction));
    EXPECT_TRUE(MayEnd({"go", "b"}, Reduction));
    EXPECT_FALSE(MayEnd({"go", "b", "a"}, Reduction));
    EXPECT_TRUE(MayEnd({"go", "b", "a", "c"}, Reduction));
  }
}
