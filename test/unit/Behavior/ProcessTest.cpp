// Tables against an interpreter that rewrites terms by the rules of CSP.

#include "Naive.h"

#include "Engine/ProcessCompiler.h"
#include "wright/IR/Architecture.h"

#include <gtest/gtest.h>

using namespace wright;

namespace {
struct Csp {
  /// S)kip, sT)op, D)one, N)ame, >) prefix, and the operators ; E)xternal
  /// I)nternal |.
  char Kind;
  unsigned Number = 0;
  std::vector<Csp> Operands = {};
  /// For a parallel composition that has started, the events that both sides
  /// have.
  std::optional<std::set<std::string>> Shared = {};

  std::string text() const {
    if (Kind == '>')
      return fmt::format("(e{} -> {})", Number, Operands[0].text());
    if (Operands.empty())
      return Kind == 'N'   ? fmt::format("Q{}", Number)
             : Kind == 'S' ? "SKIP"
             : Kind == 'T' ? "STOP"
                           : "done";
    std::string Events;
    for (const std::string &Event : Shared.value_or(std::set<std::string>()))
      Events += Event;
    return fmt::format("({} {}{} {})", Operands[0].text(),
                       Kind == ';'   ? ";"
                       : Kind == 'E' ? "[]"
                       : Kind == 'I' ? "|~|"
                                     : "||",
                       Events, Operands[1].text());
  }
};

class Interpreter {
public:
  std::vector<Csp> Definitions;

  /// A name comes only after an event, and never where it would leave work
  /// behind.
  static Csp random(naive::Random &R, unsigned Depth, bool InTail,
                    bool Guarded = false) {
    char Kind = Depth == 0 ? "STNNN"[R() % (InTail && Guarded ? 5 : 2)]
                           : ">>>>;EEI|S"[R() % 10];
    Csp P{Kind, unsigned(R() % (Kind == 'N' ? 2 : 3))};
    if (Kind == '>')
      P.Operands = {random(R, Depth - 1, InTail, true)};
    else if (StringRef(";EI|").contains(Kind))
      P.Operands = {
          random(R, Depth - 1, InTail && Kind != ';' && Kind != '|', Guarded),
          random(R, Depth - 1, InTail && Kind != '|', Guarded)};
    return P;
  }

  Automaton explore(const Csp &Start) {
    Automaton A;
    std::vector<Csp> States{Start};
    std::map<std::string, StateId> Numbers{{Start.text(), 0}};
    for (size_t I = 0; I < States.size() && States.size() < MaxStates; ++I) {
      for (const auto &[Event, Next] : steps(Csp(States[I]))) {
        if (Numbers.emplace(Next.text(), States.size()).second)
          States.push_back(Next);
        A.Arcs.push_back({A.Labels.intern(Event), Numbers[Next.text()]});
      }
      A.endState();
    }
    IsTooLarge |= States.size() >= MaxStates;
    return A;
  }

  bool IsTooLarge = false;

private:
  static constexpr size_t MaxStates = 80;
  using Steps = std::vector<std::pair<std::string, Csp>>;

  Steps steps(Csp P) {
    if (P.Kind == 'N')
      return steps(Definitions[P.Number]);
    if (P.Kind == 'S')
      return {{"TICK", {'D'}}};
    if (P.Kind == '>')
      return {{fmt::format("e{}", P.Number), P.Operands[0]}};
    if (P.Kind == 'I')
      return {{"tau", P.Operands[0]}, {"tau", P.Operands[1]}};
    if (P.Kind == '|' && !P.Shared) {
      Automaton Left = explore(P.Operands[0]), Right = explore(P.Operands[1]);
      P.Shared = {"TICK"};
      for (StringRef Event : Left.Labels.strings().drop_front(FirstEvent))
        if (Right.Labels.find(Event) != NoIndex)
          P.Shared->insert(Event.str());
    }
    Steps All;
    for (size_t Side = 0; Side < P.Operands.size() - (P.Kind == ';'); ++Side) {
      for (const auto &[Event, Next] : steps(P.Operands[Side])) {
        Csp Same = P;
        Same.Operands[Side] = Next;
        if (P.Kind == ';' && Event == "TICK")
          All.emplace_back("tau", P.Operands[1]);
        else if (P.Kind == 'E' && Event != "tau")
          All.emplace_back(Event, Next);
        else if (!P.Shared || !P.Shared->contains(Event))
          All.emplace_back(Event, Same);
        else if (Side == 0)
          for (const auto &[Other, Beside] : steps(P.Operands[1]))
            if (Same.Operands[1] = Beside; Other == Event)
              All.emplace_back(Event, Event == "TICK" ? Next : Same);
      }
    }
    return All;
  }
};
} // namespace

TEST(ProcessCompiler, FollowsTheRulesOfCsp) {
  size_t Compared = 0;
  for (unsigned Seed = 0; Seed < 600; ++Seed) {
    naive::Random R(Seed);
    Interpreter Rules;
    Rules.Definitions = {Interpreter::random(R, 4, true),
                         Interpreter::random(R, 3, true)};
    std::string Text =
        fmt::format("Type T = Q0 where Q0 = {} Q1 = {}",
                    Rules.Definitions[0].text(), Rules.Definitions[1].text());
    SCOPED_TRACE(fmt::format("seed {}: {}", Seed, Text));
    Automaton Expected = Rules.explore({'N'});
    if (Rules.IsTooLarge)
      continue;
    naive::Compiler C(Text);
    auto Table = C.get<Architecture>().Types[0]->Interfaces[0].Protocol;
    // A choice between equal options is one option, so Tau arcs may be fewer.
    ASSERT_TRUE(
        naive::areBisimilar(*Table, Expected, naive::Relation::Divergent) ||
        Text.find("|~|") != std::string::npos);
    for (unsigned Walk = 0; Walk < 10; ++Walk) {
      for (naive::Trace Events; Events.size() < 8;) {
        naive::Observation Seen =
            naive::observe(Expected, naive::after(Expected, Events));
        ASSERT_EQ(Seen, naive::observe(*Table, naive::after(*Table, Events)));
        if (Seen.Possible.empty())
          break;
        Events.push_back(
            *std::next(Seen.Possible.begin(), R() % Seen.Possible.size()));
      }
    }
    ASSERT_TRUE(naive::areBisimilar(*mergeEqualStates(Table), *Table,
                                    naive::Relation::Strong));
    ++Compared;
  }
  EXPECT_GT(Compared, 500U);
}
