// The values that a machine's steps try, against all values.

#include "Naive.h"

#include "wright/IR/StateMachine.h"

#include <gtest/gtest.h>

using namespace wright;

static constexpr unsigned NumInputs = 6;

/// Most comparisons have an input of their own, which is taken from \p Next.
static std::string randomGuard(naive::Random &R, unsigned Size,
                               unsigned &Next) {
  static constexpr StringRef Tests[] = {"> 1", "== 1", "!= 1", "<= 1"};
  if (Size == 1) {
    const unsigned Input = (R() % 6 ? Next++ : R()) % NumInputs;
    return fmt::format("x{} {}", Input, Tests[R() % std::size(Tests)]);
  }
  const unsigned Part = 1 + R() % (Size - 1);
  const std::string Left = randomGuard(R, Part, Next),
                    Right = randomGuard(R, Size - Part, Next),
                    Whole = Left + (R() % 2 ? " && " : " || ") + Right;
  return (R() % 5 ? "(" : "!(") + Whole + ")";
}

TEST(Values, ThatAreTriedPassAllThatAnyDo) {
  for (unsigned Seed = 0; Seed < 24; ++Seed) {
    naive::Random R(Seed);
    unsigned Next = 0;
    std::string Text = "@startuml\n[*] --> s\n";
    for (unsigned Size : {4, 2})
      Text += fmt::format("s --> t{} : go [{}]\n", Size,
                          randomGuard(R, Size, Next));
    // With this many values to compare with, only those that are near count.
    for (unsigned Value = 10; Seed % 4 < 2 && Value < 24; ++Value)
      Text += fmt::format("t2 --> s : go [x0 == {}]\n", Value);
    SCOPED_TRACE(fmt::format("seed {}\n{}", Seed, Text));
    naive::Compiler C(Text + "@enduml\n", "", ".puml");
    const std::unique_ptr<MachineSpace> Space = C.get<Lts>().Machine->open(
        {}, {.Kind = Stepping::Concrete, .Probes = Seed % 2 == 0});
    std::vector<Step> Steps;
    Space->successors(Space->initial(), Steps);
    const StateId Start = Steps.at(0).Target;
    const LabelId Go = Space->labels().find("go");
    auto AddItems = [&](LabelId Label, SmallVectorImpl<uint32_t> &Items) {
      Space->stepsWith(Start, Label, Steps);
      for (const Step &Taken : Steps)
        Space->appendItems(&Taken, Items);
      sortUnique(Items);
    };
    SmallVector<uint32_t> Tried, All;
    AddItems(Go, Tried);
    ASSERT_FALSE(Space->isPartial());
    for (unsigned Values = 0; Values < 729; ++Values) {
      Stimulus What{Go};
      for (unsigned Input = 0, Rest = Values; Input < NumInputs;
           ++Input, Rest /= 3)
        What.Given = What.Given.with(Datum::string(fmt::format("x{}", Input)),
                                     Datum::integer(Rest % 3));
      AddItems(Space->labelOf(What), All);
    }
    ASSERT_EQ(Tried, All);
  }
}
