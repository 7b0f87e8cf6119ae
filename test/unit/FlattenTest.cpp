// Holds the flat machine equal to an interpreter that follows SCXML's rules one
// by one, on random charts, events and values of the guards.

#include "Chart/Chart.h"
#include "wright/IR/Alphabet.h"
#include "wright/Support/Session.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

using namespace wright;
using VertexId = Statechart::VertexId;
using VertexKind = Statechart::VertexKind;
using Transition = Statechart::Transition;

static constexpr StringLiteral Triggers[] = {"a", "b", "a.x", "c", "*", "done"};
static constexpr StringLiteral Inputs[] = {"a", "b", "a.x", "a.y", "c", "z"};

static bool isInside(const Statechart &Chart, VertexId Inner, VertexId Outer) {
  while (Inner && Chart.Vertices[Inner].Parent != Outer)
    Inner = Chart.Vertices[Inner].Parent;
  return bool(Inner);
}

/// Adds states in document order.
static void addStates(Statechart &Chart, VertexId Parent, unsigned Depth,
                      std::mt19937 &Random) {
  auto Add = [&](VertexKind What) {
    return Chart.addVertex(What, Parent,
                           fmt::format("s{}", Chart.Vertices.size()), {});
  };
  bool InParallel = Chart.Vertices[Parent].What == VertexKind::Parallel;
  for (unsigned I = 0, Count = 2 + Random() % 2; I < Count; ++I) {
    unsigned Roll = Random() % 8;
    bool Nests = Depth && Roll < 4;
    VertexId V = Add(Nests && Roll == 0              ? VertexKind::Parallel
                     : Roll == 7 && I && !InParallel ? VertexKind::Final
                                                     : VertexKind::State);
    if (Random() % 12 == 0)
      Chart.Vertices[V].Entry = {{"b", Statechart::Action::Kind::Raise}};
    if (Random() % 12 == 0)
      Chart.Vertices[V].Exit = {{"c", Statechart::Action::Kind::Raise}};
    if (Nests)
      addStates(Chart, V, Depth - 1, Random);
  }
  if (Parent != Statechart::Root && Random() % 2)
    Add(Random() % 2 ? VertexKind::DeepHistory : VertexKind::ShallowHistory);
}

static Statechart randomChart(std::mt19937 &Random) {
  Statechart Chart("m", {}, Statechart::Semantics::Scxml);
  addStates(Chart, Statechart::Root, 2, Random);
  auto Any = [&] {
    return VertexId(1 + Random() % (Chart.Vertices.size() - 1));
  };
  for (size_t I = 0; I < 2 * Chart.Vertices.size(); ++I) {
    Transition T{Any()};
    VertexId Target = Any();
    const Statechart::Vertex &To = Chart.Vertices[Target];
    if (Chart.Vertices[T.Source].What > VertexKind::Parallel ||
        (To.isPseudostate() && isInside(Chart, T.Source, To.Parent)))
      continue;
    if (Random() % 10)
      T.Targets = {Target};
    if (Random() % 12)
      T.Triggers = {Triggers[Random() % std::size(Triggers)].str()};
    if (Random() % 3 == 0)
      T.Guard = fmt::format("{}g{}", Random() % 3 ? "" : "!", Random() % 3);
    if (!T.Guard.empty())
      T.Test = data::leaf(data::Op::Name,
                          Datum::string(StringRef(T.Guard).ltrim('!')));
    if (T.Guard.starts_with("!"))
      T.Test = data::make(data::Op::Not, T.Test);
    if (Random() % 4 == 0 && !To.isPseudostate())
      T.What = Statechart::TransitionKind::Local;
    Chart.Transitions.add(T);
  }
  return Chart;
}

/// Evaluates a conjunction of `gN` and `!gN`, where bit N of \p Values is gN.
static bool holds(StringRef Guard, unsigned Values) {
  return Guard.empty() ||
         llvm::all_of(llvm::split(Guard, " && "), [&](StringRef Part) {
           return bool(Values >> (Part.back() - '0') & 1) !=
                  Part.starts_with("!");
         });
}

namespace {
class Interpreter {
public:
  explicit Interpreter(const Statechart &Chart) : Chart(Chart) {
    std::set<VertexId> Entering;
    complete(Statechart::Root, Entering);
    enter(Entering);
  }

  /// Returns false if the machine does not come to rest.
  bool step(StringRef Event, unsigned NewValues) {
    Values = NewValues;
    if (!Event.empty() && !isDone(Statechart::Root))
      fire(Event);
    for (int Rounds = 0; Rounds < 40; ++Rounds) {
      if (isDone(Statechart::Root))
        return true;
      if (fire(""))
        continue;
      if (Queue.empty())
        return true;
      std::string Next = Queue.front();
      Queue.pop_front();
      fire(Next);
    }
    return false;
  }

  std::vector<std::string> configuration() const {
    std::vector<std::string> Names;
    for (VertexId V : Active)
      if (states(V).empty())
        Names.push_back(Chart.Vertices[V].Name);
    return Names;
  }

private:
  VertexKind kind(VertexId V) const { return Chart.Vertices[V].What; }
  VertexId parent(VertexId V) const { return Chart.Vertices[V].Parent; }
  std::vector<VertexId> states(VertexId Of) const {
    std::vector<VertexId> Found;
    for (VertexId V : Chart.Vertices.ids())
      if (parent(V) == Of && !Chart.Vertices[V].isPseudostate())
        Found.push_back(V);
    return Found;
  }
  bool isDone(VertexId V) const {
    if (kind(V) == VertexKind::Parallel)
      return llvm::all_of(states(V), [&](VertexId S) { return isDone(S); });
    return llvm::any_of(states(V), [&](VertexId S) {
      return kind(S) == VertexKind::Final && Active.count(S);
    });
  }
  VertexId domain(const Transition &T) const {
    if (T.What == Statechart::TransitionKind::Local &&
        kind(T.Source) == VertexKind::State &&
        isInside(Chart, T.Targets[0], T.Source))
      return T.Source;
    VertexId V = parent(T.Source);
    while (kind(V) == VertexKind::Parallel || !isInside(Chart, T.Targets[0], V))
      V = parent(V);
    return V;
  }
  std::set<VertexId> exits(const Transition &T) const {
    std::set<VertexId> Found;
    for (VertexId V : Active)
      if (!T.Targets.empty() && isInside(Chart, V, domain(T)))
        Found.insert(V);
    return Found;
  }
  const Transition *firstEnabled(VertexId V, StringRef Event) const {
    for (; V; V = parent(V))
      for (const Transition &T : Chart.Transitions) {
        bool Matches =
            T.Triggers.empty()
                ? Event.empty()
                : !Event.empty() &&
                      (T.Triggers[0] == "*" || Event == T.Triggers[0] ||
                       Event.starts_with(T.Triggers[0] + "."));
        if (T.Source == V && Matches && holds(T.Guard, Values))
          return &T;
      }
    return nullptr;
  }
  std::vector<const Transition *> select(StringRef Event) const {
    std::vector<const Transition *> Seen, Chosen;
    for (VertexId V : Active) {
      const Transition *T =
          states(V).empty() ? firstEnabled(V, Event) : nullptr;
      if (!T || llvm::is_contained(Seen, T))
        continue;
      Seen.push_back(T);
      auto Conflicts = [&](const Transition *Other) {
        return llvm::any_of(exits(*T),
                            [&](VertexId S) { return exits(*Other).count(S); });
      };
      if (llvm::any_of(Chosen, [&](const Transition *Other) {
            return Conflicts(Other) &&
                   !isInside(Chart, T->Source, Other->Source);
          }))
        continue;
      llvm::erase_if(Chosen, Conflicts);
      Chosen.push_back(T);
    }
    return Chosen;
  }
  /// Adds the default entries below \p V.
  void complete(VertexId V, std::set<VertexId> &Entering) const {
    std::vector<VertexId> Inner = states(V);
    bool HasOne =
        llvm::any_of(Inner, [&](VertexId S) { return Entering.count(S); });
    for (VertexId S : Inner) {
      if (kind(V) == VertexKind::Parallel || (!HasOne && S == Inner[0]))
        Entering.insert(S);
      if (Entering.count(S))
        complete(S, Entering);
    }
  }
  void raise(const Statechart::Actions &Actions) {
    for (const Statechart::Action &A : Actions)
      Queue.push_back(A.Text);
  }
  void enter(const std::set<VertexId> &Entering) {
    for (VertexId V : Entering) {
      Active.insert(V);
      raise(Chart.Vertices[V].Entry);
      if (kind(V) != VertexKind::Final || parent(V) == Statechart::Root)
        continue;
      Queue.emplace_back("done.state.parent");
      if (VertexId Outer = parent(parent(V));
          kind(Outer) == VertexKind::Parallel && isDone(Outer))
        Queue.emplace_back("done.state.grandparent");
    }
  }
  void remember(VertexId History) {
    Memory[History].clear();
    for (VertexId V : Active)
      if (kind(History) == VertexKind::DeepHistory
              ? isInside(Chart, V, parent(History))
              : parent(V) == parent(History))
        Memory[History].push_back(V);
  }
  bool fire(StringRef Event) {
    std::vector<const Transition *> Chosen = select(Event);
    std::set<VertexId> Leaving, Entering;
    for (const Transition *T : Chosen)
      Leaving.merge(exits(*T));
    for (VertexId V : Chart.Vertices.ids())
      if (Chart.Vertices[V].isPseudostate() && Leaving.count(parent(V)))
        remember(V);
    for (VertexId V : llvm::reverse(Leaving)) {
      raise(Chart.Vertices[V].Exit);
      Active.erase(V);
    }
    for (const Transition *T : Chosen) {
      if (T->Targets.empty())
        continue;
      VertexId V = T->Targets[0];
      if (Chart.Vertices[V].isPseudostate()) {
        Entering.insert(Memory[V].begin(), Memory[V].end());
        V = parent(V);
      }
      for (; V != domain(*T); V = parent(V))
        Entering.insert(V);
      complete(V, Entering);
    }
    enter(Entering);
    return !Chosen.empty();
  }

  const Statechart &Chart;
  std::set<VertexId> Active;
  std::map<VertexId, std::vector<VertexId>> Memory;
  std::deque<std::string> Queue;
  unsigned Values = 0;
};
} // namespace

/// Takes the arc with \p Label whose guard holds. There must not be two.
static bool take(MachineSpace &Space, StateId &State, LabelId Label,
                 unsigned Values) {
  unsigned Enabled = 0;
  std::vector<Step> Steps;
  Space.stepsWith(State, Label, Steps);
  for (const Step &A : Steps)
    if (holds(Space.guardOf(A), Values)) {
      State = A.Target;
      ++Enabled;
    }
  EXPECT_LE(Enabled, 1U);
  return Enabled;
}

TEST(Flatten, AgreesWithAnInterpreter) {
  unsigned Compared = 0;
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    SCOPED_TRACE("seed " + std::to_string(Seed));
    std::mt19937 Random(Seed);
    Statechart Chart = randomChart(Random);
    Session S;
    std::vector<std::string> Events;
    while (Events.size() < 30)
      Events.emplace_back(Inputs[Random() % std::size(Inputs)]);
    std::unique_ptr<Fsm> Flat = flatten(Chart, S.Diags, 5000);
    if (!Flat)
      continue;
    // Every other one is stepped on demand.
    Lts Model("", {});
    Model.Machine =
        Seed % 2 ? makeMachine(Chart, S.Diags) : StateMachine::of(*Flat);
    std::unique_ptr<MachineSpace> Space =
        Model.Machine->open({}, {Stepping::Control});
    Alphabet Names(Model);
    Interpreter Reference(Chart);
    StateId State = Space->initial();
    StringRef Event;
    for (int Steps = 0; Steps < 30; ++Steps, ++Compared) {
      unsigned Values = Random() % 8;
      if (!Reference.step(Event, Values))
        break;
      if (!Event.empty())
        for (LabelId Label : Names.membersOf(Names.resolve(Event)))
          take(*Space, State, Label, Values);
      for (int Rounds = 0; take(*Space, State, Tau, Values); ++Rounds)
        ASSERT_LT(Rounds, 100);
      ASSERT_EQ(Model.Machine->configuration(*Space, State),
                Reference.configuration());
      Event = Events[Steps];
    }
  }
  EXPECT_GT(Compared, 10'000U);
}

/// Vertices of every kind, joined with no regard for UML's rules.
static Statechart randomSketch(std::mt19937 &Random) {
  Statechart Chart("m", {});
  std::vector<VertexId> Holders{Statechart::Root};
  for (unsigned I = 0, Count = 1 + Random() % 14; I < Count; ++I) {
    constexpr unsigned NumKinds = unsigned(VertexKind::Terminate) + 1;
    auto What = VertexKind(Random() % (Random() % 2 ? 2 : NumKinds));
    VertexId V =
        Chart.addVertex(What, Holders[Random() % Holders.size()], "", {});
    if (What < VertexKind::Final)
      Holders.push_back(V);
  }
  auto Any = [&] {
    return VertexId(1 + Random() % (Chart.Vertices.size() - 1));
  };
  for (size_t I = 0; I < 2 * Chart.Vertices.size(); ++I) {
    Transition T{Any(), {Any()}};
    if (Random() % 3 &&
        (!Chart.Vertices[T.Source].isPseudostate() || Random() % 4 == 0))
      T.Triggers = {Inputs[Random() % 2].str()};
    if (Random() % 4 == 0)
      T.Guard = Random() % 3 ? fmt::format("g{}", Random() % 2) : "else";
    if (Random() % 4 == 0)
      T.What = Statechart::TransitionKind(Random() % 3);
    Chart.Transitions.add(T);
  }
  return Chart;
}

TEST(Flatten, SketchesGiveLegalConfigurations) {
  for (unsigned Seed = 0; Seed < 5000; ++Seed) {
    SCOPED_TRACE("seed " + std::to_string(Seed));
    std::mt19937 Random(Seed);
    Statechart Chart = randomSketch(Random);
    Session S;
    std::unique_ptr<Fsm> Flat = flatten(Chart, S.Diags);
    ASSERT_TRUE(Flat);
    ASSERT_EQ(Flat->verify(), "");
    std::vector<std::string> Names = Chart.uniqueNames();
    for (StateId State = 0; State < Flat->Graph->numStates(); ++State) {
      std::map<VertexId, std::set<VertexId>> ActiveIn;
      for (const std::string &Name : Flat->configuration(
               ExplicitSpace(*Flat->Graph, {}, &Flat->Active), State))
        for (VertexId V(llvm::find(Names, Name) - Names.begin());
             Chart.Vertices.contains(V) && V != Statechart::Root;
             V = Chart.Vertices[V].Parent)
          ActiveIn[Chart.Vertices[V].Parent].insert(V);
      for (const auto &[Parent, Children] : ActiveIn)
        ASSERT_TRUE(Children.size() == 1 ||
                    Chart.Vertices[Parent].What == VertexKind::Parallel);
    }
  }
}
