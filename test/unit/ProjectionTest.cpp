// Holds the walk equal to brute force: list every word of the scenario, and
// follow each through the machine.

#include "Analysis/Machines/Projection.h"
#include "wright/Support/Session.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace wright;
using namespace wright::projection;
using Operator = Scenario::Operator;

namespace {
/// A word is a list of blocks; no interleaving splits a block.
using Word = std::vector<std::string>;
using Language = std::set<Word>;

/// Writes a random scenario, and lists its words of up to MaxLength letters.
class RandomScenario {
public:
  RandomScenario(std::mt19937 &Random, size_t MaxLength, bool MayRepeatForever)
      : Random(Random), MaxLength(MaxLength),
        MayRepeatForever(MayRepeatForever) {
    Words = either(operand(2));
  }

  Scenario Unit{"s", {}};
  Language Words;
  /// Whether a word was too long to be listed.
  bool Truncated = false;

private:
  struct Runs {
    Language Whole, Broken;
  };

  static Language either(Runs Both) {
    Both.Whole.merge(Both.Broken);
    return Both.Whole;
  }
  static std::string flat(const Word &W) { return llvm::join(W, ""); }
  bool fits(const Word &A, const Word &B) {
    bool Fits = flat(A).size() + flat(B).size() <= MaxLength;
    Truncated |= !Fits;
    return Fits;
  }
  Language concat(const Language &Left, const Language &Right) {
    Language Out;
    for (const Word &A : Left)
      for (const Word &B : Right)
        if (fits(A, B)) {
          Word Both = A;
          llvm::append_range(Both, B);
          Out.insert(Both);
        }
    return Out;
  }
  Language shuffle(const Language &Left, const Language &Right) {
    Language Out;
    for (const Word &A : Left)
      for (const Word &B : Right) {
        if (!fits(A, B))
          continue;
        std::vector<char> FromB(A.size(), 0);
        FromB.resize(A.size() + B.size(), 1);
        do {
          Word Mixed;
          size_t I = 0, J = 0;
          for (char Side : FromB)
            Mixed.push_back(Side ? B[J++] : A[I++]);
          Out.insert(Mixed);
        } while (std::next_permutation(FromB.begin(), FromB.end()));
      }
    return Out;
  }
  Language repeat(const Runs &Body, uint32_t Min, uint32_t Max) {
    Language Out, SoFar{Word()};
    for (uint32_t Round = 0; Round <= Max && Round <= MaxLength + Min;
         ++Round) {
      if (Round >= Min)
        Out.insert(SoFar.begin(), SoFar.end());
      if (Round == Max)
        break;
      Out.merge(concat(SoFar, Body.Broken));
      SoFar = concat(SoFar, Body.Whole);
    }
    return Out;
  }

  Language message() {
    std::string Name(1, "aabbc#"[Random() % 6]);
    bool Repeats = MayRepeatForever && Name != "#" && Random() % 5 == 0;
    Unit.addMessage(Machine, Machine, Repeats ? Name + "*" : Name, {});
    Language Once{Name == "#" ? Word() : Word{Name}};
    return Repeats ? repeat({Once, {}}, 1, Scenario::Unbounded) : Once;
  }

  Language fragment(Operator Op, unsigned Depth) {
    uint32_t Min = Random() % 3, Max = Min + Random() % 2;
    if (MayRepeatForever && Random() % 2)
      Max = Scenario::Unbounded;
    Scenario::Item &Begin = Unit.begin(Op, {});
    Begin.Min = Min;
    Begin.Max = Max;
    Runs First = operand(Depth);
    Language Out =
        Op == Operator::Loop ? repeat(First, Min, Max) : either(First);
    bool HasSeveral = Op == Operator::Alt || Op == Operator::Par;
    for (unsigned More = HasSeveral ? 1 + Random() % 2 : 0; More; --More) {
      Unit.next({});
      Language Other = either(operand(Depth));
      if (Op == Operator::Par)
        Out = shuffle(Out, Other);
      else
        Out.merge(Other);
    }
    Unit.end();
    if (Op == Operator::Opt)
      Out.emplace();
    if (Op != Operator::Critical)
      return Out;
    Language Blocks;
    for (const Word &W : Out)
      Blocks.insert(W.empty() ? W : Word{flat(W)});
    return Blocks;
  }

  Runs operand(unsigned Depth) {
    static constexpr Operator Operators[] = {
        Operator::Alt, Operator::Opt,   Operator::Loop,    Operator::Par,
        Operator::Par, Operator::Break, Operator::Critical};
    Runs Out{{Word()}, {}};
    for (unsigned Items = 1 + Random() % 2; Items; --Items) {
      Operator Op = Operators[Random() % std::size(Operators)];
      if (Depth == 0 || Random() % 2)
        Out.Whole = concat(Out.Whole, message());
      else if (Op == Operator::Break)
        Out.Broken.merge(concat(Out.Whole, fragment(Op, Depth - 1)));
      else
        Out.Whole = concat(Out.Whole, fragment(Op, Depth - 1));
    }
    return Out;
  }

  std::mt19937 &Random;
  size_t MaxLength;
  bool MayRepeatForever;
  Scenario::LifelineId Machine = Unit.Lifelines.add({"m"});
};
} // namespace

static constexpr StateId NumStates = 5;

/// If \p Bounded, events lead only forwards and Tau never backwards, so no run
/// has NumStates events.
static Automaton randomMachine(std::mt19937 &Random, bool Bounded) {
  Automaton Graph;
  for (StringRef Event : {"a", "b", "c"})
    Graph.Labels.intern(Event);
  for (StateId S = 0; S < NumStates; ++S) {
    for (unsigned Arcs = 1 + Random() % 6; Arcs; --Arcs) {
      LabelId Label = Random() % 6 ? FirstEvent + Random() % 3 : Tau;
      StateId Target = Random() % NumStates;
      if (!Bounded || Target > S || (Target == S && Label == Tau))
        Graph.Arcs.push_back({Label, Target});
    }
    Graph.endState();
  }
  return Graph;
}

/// Whether some run from \p From reads all of \p Letters, and passes the arc
/// \p Via unless that is NoIndex.
static bool hasRun(const Automaton &Graph, StateId From, StringRef Letters,
                   uint32_t Via) {
  using Point = std::tuple<StateId, size_t, bool>;
  std::vector<Point> Seen{{From, 0, Via == NoIndex}};
  for (size_t I = 0; I < Seen.size(); ++I) {
    auto [S, Read, Passed] = Seen[I];
    if (Read == Letters.size() && Passed)
      return true;
    for (const Arc &A : Graph.arcs(S)) {
      Point Next{A.Target, Read + (A.Label != Tau),
                 Passed || Graph.indexOf(A) == Via};
      if ((A.Label == Tau ||
           Graph.Labels[A.Label] == Letters.substr(Read, 1)) &&
          !llvm::is_contained(Seen, Next))
        Seen.push_back(Next);
    }
  }
  return false;
}

TEST(Projection, WalkAgreesWithBruteForce) {
  unsigned Ran = 0, Refused = 0;
  for (unsigned Seed = 0; Seed < 3000; ++Seed) {
    SCOPED_TRACE("seed " + std::to_string(Seed));
    std::mt19937 Random(Seed);
    bool Bounded = Seed % 2;
    Automaton Graph = randomMachine(Random, Bounded);
    RandomScenario Story(Random, Bounded ? NumStates - 1 : 6, Bounded);
    if (Story.Truncated && !Bounded)
      continue;
    std::vector<StateId> Starts{0};
    if (Seed % 3 == 0)
      Starts = {0, 1, 2, 3, 4};

    std::set<std::string> Texts;
    for (const Word &W : Story.Words)
      Texts.insert(llvm::join(W, ""));
    auto Passes = [&](StateId From, uint32_t Via) {
      return llvm::any_of(Texts, [&](StringRef Text) {
        return hasRun(Graph, From, Text, Via);
      });
    };
    std::vector<StateId> GoodStarts;
    llvm::copy_if(Starts, std::back_inserter(GoodStarts),
                  [&](StateId From) { return Passes(From, NoIndex); });
    std::set<uint32_t> Expected, Actual;
    for (uint32_t Via = 0; Via < Graph.numArcs(); ++Via)
      if (llvm::any_of(GoodStarts, [&](StateId S) { return Passes(S, Via); }))
        Expected.insert(Via);

    Session S;
    Budget Work(UINT32_MAX, "", "");
    ExplicitSpace Space(Graph);
    // Half of the seeds try bounds on a product of any size.
    Projector Steps(Space, Work, Seed / 2 % 2 ? 0 : UINT32_MAX);
    Lts Model("", {});
    Model.Graph = std::make_shared<Automaton>(Graph);
    std::optional<BoundScenario> Bound =
        bind(Story.Unit, {}, Alphabet(Model), {}, S.Diags);
    ASSERT_TRUE(Bound);
    Projection Result = Steps.walk(*Bound, Starts);
    ASSERT_EQ(Result.Passed, Projection::Excess::None);
    for (uint32_t Number : Result.Kept)
      Actual.insert(Steps.step(Number).Cause);
    ASSERT_EQ(Actual, Expected);
    ASSERT_EQ(Result.Starts, GoodStarts);
    ASSERT_EQ(Result.Refused.has_value(), GoodStarts.empty());
    ASSERT_TRUE(!Result.Refused || !Result.Refused->States.empty());
    ++(GoodStarts.empty() ? Refused : Ran);
  }
  EXPECT_GT(Ran, 1000U);
  EXPECT_GT(Refused, 300U);
}

TEST(Projection, RedundantScenariosCanAllGoAndNoOthersCan) {
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE("seed " + std::to_string(Seed));
    std::mt19937 Random(Seed);
    std::vector<Projection> All(5);
    for (Projection &P : All)
      for (uint32_t Step = 0; Step < 6; ++Step)
        if (Random() % 3 == 0)
          P.Kept.push_back(Step);
    auto CoverWithout = [&](ArrayRef<uint32_t> Dropped, uint32_t Also) {
      std::set<uint32_t> Cover;
      for (auto [I, P] : llvm::enumerate(All))
        if (I != Also && !llvm::is_contained(Dropped, I))
          Cover.insert(P.Kept.begin(), P.Kept.end());
      return Cover;
    };
    std::vector<uint32_t> Redundant = findRedundant(All);
    for (uint32_t I = 0; I < All.size(); ++I)
      ASSERT_EQ(CoverWithout(Redundant, I) == CoverWithout({}, NoIndex),
                llvm::is_contained(Redundant, I));
    ASSERT_EQ(CoverWithout(Redundant, NoIndex), CoverWithout({}, NoIndex));
  }
}

TEST(Projection, MessageNamesLoseTheirTrimmings) {
  for (StringRef Label :
       {"find", " find()", "1: find", "2.1 art = find(code)", "3. find",
        "1.2a: find(x = 1): Item", "[ok] find", "x := find", "4) find（a）"})
    EXPECT_EQ(messageName(Label), "find") << Label.str();
  for (StringRef Label : {"100", "2fa", "x == 1", "insert card", "(none)"})
    EXPECT_EQ(messageName(Label), Label);
}
