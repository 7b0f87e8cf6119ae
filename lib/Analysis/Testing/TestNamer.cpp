// Names for tests that were made for no one goal. O(steps).

#include "Analysis/Testing/Derive.h"

using namespace wright;

TestNamer::TestNamer(const Suite &Tests) : Tests(Tests) {
  for (const TestCase &Test : Tests.tests()) {
    nameOf(Test);
    Uses.try_emplace(Test.Name, 1);
  }
}

std::string TestNamer::nameOf(const TestCase &Test) {
  if (Test.Events.empty())
    return "";
  std::optional<std::pair<LabelId, LabelId>> First;
  std::pair<LabelId, LabelId> Pair{Tau, Tau};
  for (LabelId Event : Test.Events) {
    Pair = {Pair.second, Event};
    if (Seen.insert(Pair).second && !First)
      First = Pair;
  }
  auto [Before, Event] = First.value_or(Pair);
  StringRef Last = Tests.Events[Test.Events.back()];
  if (Last == "TICK")
    Last = "the end";
  std::string Name =
      Before == Tau ? fmt::format("from {} to {}", Tests.Events[Event], Last)
                    : fmt::format("{} follows {}", Tests.Events[Event],
                                  Tests.Events[Before]);
  if (unsigned Count = ++Uses[Name]; Count > 1)
    Name += fmt::format(" ({})", Count);
  return Name;
}
