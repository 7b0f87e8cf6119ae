// The mutants of a network, judged by the tables that generated tests hold.
//
// A slip changes one cluster, so only that is reduced and determinised again.
// To find a test, it tries the plain run through the slip. It then searches the
// pairs of where model and mutant stand, from the end of that run backwards,
// for a place where the mutant may fail. If there is none, the mutant conforms
// to the model. The clusters around the slip can often show that alone.

#include "Slips.h"
#include "Trial.h"

#include "Engine/PlainRuns.h"

#include "llvm/Support/Allocator.h"

#include <deque>

using namespace wright;

/// \p Given, with a meaning for each event that it lacks: a test sends what an
/// unattached port waits for, and observes all else.
static std::unique_ptr<Mapping> completeMapping(const Mapping &Given,
                                                const Lts &Model) {
  const Network &Net = *Model.Net;
  auto Whole = std::make_unique<Mapping>("", Loc());
  std::vector<Meaning::Form> Kinds(Net.Events.size(), Meaning::Expect);
  for (const Network::Sync &S : Net.Syncs) {
    const Network::Part &P = Net.Parts[S.Parties.front().Part];
    auto IsOwn = [&](Network::Party Other) {
      return Net.Parts[Other.Part].Owner == P.Owner ||
             Net.Parts[Other.Part].Owner == NoIndex;
    };
    if (S.Event == Tau || P.Owner == NoIndex || !llvm::all_of(S.Parties, IsOwn))
      continue;
    const ElementType &Type =
        *Model.System->System.Instances[InstanceId(P.Owner)].Type;
    auto [Index, Name] =
        Type.splitLabel(P.Table->Labels[S.Parties.front().Label]);
    if (Index == NoIndex)
      continue;
    const Interface &Side = Type.Interfaces[Index];
    if (LabelId Label = Side.Protocol->Labels.find(Name);
        Label != NoIndex && Side.Initiates[Label] == Type.IsConnector)
      Kinds[S.Event] = Meaning::Run;
  }
  for (LabelId Event = Tick; Event < Net.Events.size(); ++Event) {
    Meaning::Form Kind = Given.Events[Net.Events[Event]].Kind;
    Whole->Events.add(
        {Net.Events[Event].str(),
         {},
         {Kind != Meaning::Unmapped || Event == Tick ? Kind : Kinds[Event]}});
  }
  return Whole;
}

namespace {
class NetworkMutants final : public Mutants {
public:
  NetworkMutants(const Lts &Model, const Mapping &Given, uint64_t StateLimit)
      : Net(*Model.Net), Map(completeMapping(Given, Model)),
        Names(Model, Map.get()), StateLimit(StateLimit), Plain(Net),
        Slips(listSlips(Net, Faults)), PlaceOf(Net.Parts.size()) {}

  /// Returns false if the model itself is past the limit.
  bool describeModel() {
    Network Shown = Net;
    Shown.Hidden = Names.hidden();
    Clusters = findClusters(Shown);
    Seen.Parties.resize(Net.Events.size());
    for (LabelId Event = 0; Event < Net.Events.size(); ++Event)
      Seen.Flow.push_back(Event == Tau ? Direction::None
                                       : Names.directionOf(Event));
    for (auto [Index, C] : llvm::enumerate(Clusters)) {
      for (auto [Place, Part] : llvm::enumerate(C.Parts))
        PlaceOf[Part] = {Index, Place};
      for (LabelId Own = Tick; Own < C.Events.size(); ++Own)
        if (!C.Inside.Hidden[Own])
          Seen.Parties[C.Events[Own]].push_back(Index);
      std::optional<Oracle::Part> Own =
          Oracle::describe(C, Names, {StateLimit});
      if (!Own)
        return false;
      Seen.Pieces.emplace_back(std::move(*Own), C.Events);
    }
    return true;
  }

  ArrayRef<Fault> faults() const override { return Faults; }

  uint32_t judge(size_t Fault, const Suite &Tests) override {
    for (const TestCase &Test : Tests.tests().drop_front(Scripts.size()))
      Scripts.push_back(scriptOf(Test, Tests));
    if (const Trial *Both = trialOf(Fault))
      for (auto [Position, Events] : llvm::enumerate(Scripts))
        if (!Events.empty() && Both->isCaughtBy(Events))
          return Position;
    return NoIndex;
  }

  Finding findTest(size_t Fault, Suite &In) override {
    constexpr size_t MostNearby = 1000;
    Trial *Both = trialOf(Fault);
    if (Both && Both->isAlike())
      return {Finding::Equivalent, {}, "nothing that is observed changes"};
    const uint32_t Arc =
        Plain.flat().FirstArc[Slips[Fault].Part] + Slips[Fault].Arc;
    if (std::exchange(ReachedArc, Arc) != Arc)
      Through = Plain.find(monitorFor(Plain.flat(), Arc), StateLimit);
    if (!Both)
      return {Finding::Unknown};
    TestCase Test = testOf(Net, Through.Run, In);
    std::vector<LabelId> Events = scriptOf(Test, In);
    if (!Events.empty() && Both->isCaughtBy(Events))
      return {Finding::Found, std::move(Test)};
    // The other two forms change how the arc is taken, and so may enable it.
    if (Through.Kind == GoalSearch::Answer::Impossible &&
        (Slips[Fault].Kind == Slip::Repeated ||
         Slips[Fault].Kind == Slip::Misdirected))
      return {Finding::Equivalent, {}, "no run gets there"};
    if (Both->conformsNearby(std::min<uint64_t>(MostNearby, StateLimit)))
      return {Finding::Equivalent, {}, Conforms.str()};
    return search(*Both, Events, In);
  }

private:
  static constexpr StringLiteral Conforms =
      "the model allows all that it then does";

  /// The inputs and outputs of a test. None if the model lacks one of its
  /// events, since such a test fails on any system.
  std::vector<LabelId> scriptOf(const TestCase &Test, const Suite &In) const {
    std::vector<LabelId> Events;
    for (StringRef Name : In.eventsOf(Test)) {
      LabelId Event = Net.Events.find(Name);
      if (Event == NoIndex)
        return {};
      if (Seen.Flow[Event] != Direction::None)
        Events.push_back(Event);
    }
    std::vector<StateId> Nodes(Seen.Pieces.size());
    for (LabelId Event : Events) {
      if (Seen.Parties[Event].empty())
        return {};
      for (uint32_t Index : Seen.Parties[Event]) {
        Nodes[Index] = Seen.Pieces[Index].after(Nodes[Index], Event);
        if (Nodes[Index] == NoIndex)
          return {};
      }
    }
    return Events;
  }

  /// Null if the mutant is past the limit.
  Trial *trialOf(size_t Fault) {
    if (std::exchange(Tried, Fault) != Fault) {
      auto [Index, Place] = PlaceOf[Slips[Fault].Part];
      Cluster Wrong = Clusters[Index];
      std::shared_ptr<const Automaton> &Table = Wrong.Inside.Parts[Place].Table;
      Table = std::make_shared<Automaton>(Slips[Fault].applyTo(*Table));
      Current.reset();
      if (std::optional<Oracle::Part> Own =
              Oracle::describe(Wrong, Names, {StateLimit});
          Own && (Own->KnowsOffers || !Seen.Pieces[Index].Is.KnowsOffers))
        Current.emplace(Seen, Index,
                        Observed::Piece(std::move(*Own), Wrong.Events));
    }
    return Current ? &*Current : nullptr;
  }

  /// A run that starts with these inputs and outputs, and no others.
  GoalSearch::Answer runWith(ArrayRef<LabelId> Events) {
    std::vector<std::pair<uint32_t, LabelId>> Shown;
    for (uint32_t Sync = 0; Sync <= Net.Syncs.size(); ++Sync)
      if (LabelId Own = Net.eventOf(Sync); Seen.Flow[Own] != Direction::None)
        Shown.emplace_back(Sync, Own);
    return Plain.find(Monitor::ofTrace(Events, Shown), StateLimit);
  }

  /// A test that starts with \p Events, or goes one further, and catches it.
  std::optional<TestCase> testFrom(const Trial &Both,
                                   const std::vector<LabelId> &Events,
                                   const Trial::Position &At, Suite &In) {
    std::vector<LabelId> Onward = Both.allowed(At);
    std::stable_partition(Onward.begin(), Onward.end(), [&](LabelId Event) {
      return Both.touchesChange(Event);
    });
    Onward.push_back(NoIndex);
    for (LabelId Next : Onward) {
      std::vector<LabelId> Longer = Events;
      if (Next != NoIndex)
        Longer.push_back(Next);
      if (Longer.empty() || !Both.isCaughtBy(Longer))
        continue;
      TestCase Test = testOf(Net, runWith(Longer).Run, In);
      if (Longer = scriptOf(Test, In);
          !Longer.empty() && Both.isCaughtBy(Longer))
        return Test;
    }
    return std::nullopt;
  }

  Finding search(const Trial &Both, ArrayRef<LabelId> Guide, Suite &In) {
    // A wide position costs more, so fewer fit the same limit.
    constexpr size_t PiecesPerState = 16, MostElusive = 200;
    struct Node {
      ArrayRef<StateId> At;
      uint32_t Parent;
      LabelId Event;
    };
    llvm::BumpPtrAllocator Memory;
    llvm::DenseSet<ArrayRef<StateId>> Known;
    std::vector<Node> Nodes;
    std::deque<uint32_t> Open;
    auto Add = [&](ArrayRef<StateId> At, uint32_t Parent, LabelId Event,
                   bool IsNear) {
      if (Known.contains(At))
        return false;
      Nodes.push_back({*Known.insert(At.copy(Memory)).first, Parent, Event});
      Open.insert(IsNear ? Open.begin() : Open.end(), Nodes.size() - 1);
      return true;
    };
    Trial::Position At = Both.start(), Next;
    Add(At, NoIndex, Tau, true);
    for (uint32_t Last = 0; LabelId Event : Guide) {
      if (!Both.step(At, Event))
        break;
      Last = Add(At, Last, Event, true)
                 ? Nodes.size() - 1
                 : llvm::find_if(Nodes, [&](const Node &N) {
                     return N.At == ArrayRef(At);
                   }) - Nodes.begin();
    }

    size_t Elusive = 0;
    const uint64_t Limit =
        Allowance.states() / (1 + Seen.Pieces.size() / PiecesPerState);
    while (!Open.empty() && Nodes.size() <= Limit && Elusive < MostElusive) {
      const uint32_t Index = Open.front();
      Open.pop_front();
      At = Nodes[Index].At;
      if (Both.mayFail(At)) {
        std::vector<LabelId> Events;
        for (uint32_t N = Index; Nodes[N].Parent != NoIndex;
             N = Nodes[N].Parent)
          Events.push_back(Nodes[N].Event);
        std::reverse(Events.begin(), Events.end());
        if (std::optional<TestCase> Test = testFrom(Both, Events, At, In))
          return {Finding::Found, std::move(*Test)};
        ++Elusive;
      }
      for (LabelId Event : Both.allowed(At))
        if (Next = At; Both.step(Next, Event))
          Add(Next, Index, Event, false);
    }
    if (Elusive)
      return {Finding::Elusive};
    return Open.empty()
               ? Finding{Finding::Equivalent, {}, Conforms.str()}
               : Finding{.Kind = Finding::Unknown, .Spent = Allowance.spend()};
  }

  const Network &Net;
  std::unique_ptr<Mapping> Map;
  Alphabet Names;
  uint64_t StateLimit;
  Patience Allowance{StateLimit};
  PlainRuns Plain;
  std::vector<Fault> Faults;
  std::vector<Slip> Slips;
  std::vector<Cluster> Clusters;
  /// For each part, its cluster and its number there.
  std::vector<std::pair<uint32_t, uint32_t>> PlaceOf;
  Observed Seen;
  /// Those of the suite that is judged.
  std::vector<std::vector<LabelId>> Scripts;
  /// The last fault that was asked about, and the last arc that was sought.
  size_t Tried = SIZE_MAX;
  std::optional<Trial> Current;
  uint32_t ReachedArc = NoIndex;
  GoalSearch::Answer Through{GoalSearch::Answer::Unknown};
};
} // namespace

std::unique_ptr<Mutants>
wright::seedNetwork(const Lts &Model, uint64_t StateLimit, PassContext &Ctx) {
  auto Seeded = std::make_unique<NetworkMutants>(Model, mappingOf(Ctx.module()),
                                                 StateLimit);
  if (Seeded->describeModel())
    return Seeded;
  Budget States(StateLimit, "states",
                "the option limit=N, or observe more events");
  States.spend(StateLimit + 1);
  States.report(Ctx.diags(), "composing the parts that meet in ignored events",
                Model.loc());
  return nullptr;
}
