// Walks a machine and a scenario together.

#include "Analysis/Machines/Projection.h"

#include "ScenarioData.h"
#include "Terms.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

using namespace wright;
using namespace wright::projection;
using Fate = Message::Fate;

/// The pairs of a state and a rest of the scenario that runs can reach.
class Projector::Product {
public:
  Product(Projector &Machine, const BoundScenario &Bound, bool IsLoose = false)
      : Machine(Machine), Bound(Bound), Rests(Bound, Machine.Work, IsLoose),
        MayBound(!IsLoose && Rests.depth() > 0) {}

  Projection run(ArrayRef<StateId> Starts);
  std::optional<std::vector<Step>> findRun();
  std::vector<std::vector<StateId>> findMarkers(ArrayRef<StateId> Starts);

private:
  struct Node {
    StateId State;
    TermId Rest;
    /// How many messages the first run to get here had sent.
    uint32_t Sent;
    /// Its edges, once it is expanded.
    uint32_t Begin = NoIndex, End = NoIndex;
  };
  /// Step and Message are NoIndex where the machine or the scenario stays.
  struct Edge {
    uint32_t From, To, Step, Message;
    /// The next edge with the same target.
    uint32_t Next;
  };

  uint32_t nodeFor(StateId State, TermId Rest, uint32_t Sent);
  void addEdge(uint32_t From, uint32_t Step, uint32_t Message, TermId Rest);
  void expand(uint32_t N);
  /// Returns the nodes from which the scenario can be finished.
  llvm::BitVector keepLive(size_t NumStarts, Projection &Out) const;
  void dive(uint32_t From, const llvm::BitVector &Live, llvm::BitVector &Fresh);
  std::optional<Projection> settleByBounds(ArrayRef<StateId> Starts,
                                           size_t NumStarts);
  void sendData(uint32_t N, Terms::Move &Move);
  void passGuards(uint32_t N, MutableArrayRef<Terms::Move> Moves);
  uint32_t findStuckMessage();
  Refusal explain(uint32_t Message);

  Projector &Machine;
  const BoundScenario &Bound;
  Terms Rests;
  bool MayBound;
  bool OnlyTauIsFree = Bound.Free.find_last() < static_cast<int>(FirstEvent);
  std::vector<Node> Nodes;
  std::vector<Edge> Edges;
  /// For each node, the last edge that leads to it.
  std::vector<uint32_t> LastEdge;
  /// For each state its first node, which is mostly its only one.
  std::vector<uint32_t> FirstNode;
  llvm::DenseMap<std::pair<StateId, TermId>, uint32_t> OtherNodes;
};

uint32_t Projector::Product::nodeFor(StateId State, TermId Rest,
                                     uint32_t Sent) {
  if (State >= FirstNode.size())
    FirstNode.resize(Machine.Space.numStates(), NoIndex);
  uint32_t &First = FirstNode[State], Number = Nodes.size();
  if (First == NoIndex)
    First = Number;
  else if (Nodes[First].Rest == Rest)
    return First;
  else
    Number = OtherNodes.try_emplace({State, Rest}, Number).first->second;
  if (Number == Nodes.size()) {
    Machine.Work.spend(2);
    Nodes.push_back({State, Rest, Sent});
    LastEdge.push_back(NoIndex);
  }
  return Number;
}

void Projector::Product::addEdge(uint32_t From, uint32_t Step, uint32_t Message,
                                 TermId Rest) {
  Node Source = Nodes[From];
  uint32_t To =
      nodeFor(Step == NoIndex ? Source.State : Machine.Steps[Step].Target, Rest,
              Source.Sent + (Message != NoIndex));
  Edges.push_back({From, To, Step, Message, LastEdge[To]});
  LastEdge[To] = Edges.size() - 1;
  Machine.Work.spend();
}

void Projector::Product::sendData(uint32_t N, Terms::Move &Move) {
  const Message &M = Bound.Messages[Move.Message];
  auto [First, End] = Machine.stepsFrom(
      Nodes[N].State, Move.Label,
      M.Data[llvm::find(M.Labels, Move.Label) - M.Labels.begin()]);
  for (uint32_t I = First; I < End; ++I)
    addEdge(N, I, Move.Message, Rests.follow(Move));
}

/// A guard is about the machine at rest.
void Projector::Product::passGuards(uint32_t N,
                                    MutableArrayRef<Terms::Move> Moves) {
  auto &Source = static_cast<MachineSpace &>(Machine.Space);
  if (!Source.isAtRest(Nodes[N].State))
    return;
  for (Terms::Move &Move : Moves)
    if (Move.Label == Message::GuardLabel &&
        mayHold(*Bound.Messages[Move.Message].Condition,
                Source.variablesIn(Nodes[N].State), Bound.IsScript))
      addEdge(N, NoIndex, Move.Message, Rests.follow(Move));
}

void Projector::Product::expand(uint32_t N) {
  if (Nodes[N].Begin != NoIndex)
    return;
  Nodes[N].Begin = Edges.size();
  TermId Rest = Nodes[N].Rest, Skipped = NoIndex;
  auto [Step, End] = Machine.stepsFrom(Nodes[N].State);
  const std::vector<wright::Step> &Steps = Machine.Steps;
  for (uint32_t I = Step;
       I < End && (!OnlyTauIsFree || Steps[I].Label < FirstEvent); ++I)
    if (Bound.Free[Steps[I].Label])
      addEdge(N, I, NoIndex, Rest);

  MutableArrayRef<Terms::Move> Moves = Rests.firstMoves(Rest, Skipped);
  if (Skipped != NoIndex)
    addEdge(N, NoIndex, NoIndex, Skipped);
  if (!Bound.Entries.empty())
    passGuards(N, Moves);
  // Both lists are sorted by label; each leaps to the other's next.
  Terms::Move *Move = Moves.begin();
  while (Step < End && Move != Moves.end() && !Machine.Work.exhausted()) {
    LabelId Label = Steps[Step].Label;
    if (Move->Label < Label) {
      Move = std::partition_point(
          Move, Moves.end(), [&](const auto &M) { return M.Label < Label; });
    } else if (Label < Move->Label) {
      Step = std::partition_point(
                 Steps.data() + Step, Steps.data() + End,
                 [&](const auto &S) { return S.Label < Move->Label; }) -
             Steps.data();
    } else if (!Bound.Messages[Move->Message].Data.empty()) {
      sendData(N, *Move++);
    } else {
      TermId After = Rests.follow(*Move);
      for (uint32_t I = Step; I < End && Steps[I].Label == Label; ++I)
        addEdge(N, I, Move->Message, After);
      ++Move;
    }
  }
  Nodes[N].End = Edges.size();
}

/// Keeps the edges from which the scenario can be finished.
llvm::BitVector Projector::Product::keepLive(size_t NumStarts,
                                             Projection &Out) const {
  llvm::BitVector Live(Nodes.size()), Kept(Machine.numSteps()),
      Used(Bound.Messages.size());
  std::vector<uint32_t> Pending;
  auto Reach = [&](uint32_t N) {
    if (!Live[N])
      Pending.push_back(N);
    Live.set(N);
  };
  for (auto [N, Here] : llvm::enumerate(Nodes))
    if (Rests.mayEnd(Here.Rest))
      Reach(N);
  while (!Pending.empty()) {
    uint32_t Next = LastEdge[Pending.back()];
    for (Pending.pop_back(); Next != NoIndex; Next = Edges[Next].Next) {
      const Edge &E = Edges[Next];
      Reach(E.From);
      if (E.Step != NoIndex)
        Kept.set(E.Step);
      if (E.Message != NoIndex)
        Used.set(E.Message);
    }
  }
  llvm::append_range(Out.Kept, Kept.set_bits());
  for (uint32_t N = 0; N < NumStarts; ++N)
    if (Live[N])
      Out.Starts.push_back(Nodes[N].State);
  for (auto [I, M] : llvm::enumerate(Bound.Messages))
    if (M.What == Fate::Event && !Used[Rests.representative(I)])
      Out.Unused.push_back(I);
  return Live;
}

/// Looks depth first for one way to finish the scenario, by the transitions
/// that are still \p Fresh where it can.
void Projector::Product::dive(uint32_t From, const llvm::BitVector &Live,
                              llvm::BitVector &Fresh) {
  constexpr uint64_t NodesPerMessage = 8, Slack = 200;
  llvm::DenseSet<uint32_t> Seen;
  auto IsFresh = [&](uint32_t Step) {
    return Step < Fresh.size() && Fresh[Step];
  };
  // Each node, with the transition that leads to it.
  for (std::vector<std::pair<uint32_t, uint32_t>> Stack{{From, NoIndex}};
       !Stack.empty() &&
       Seen.size() < Slack + NodesPerMessage * Rests.length() &&
       !Machine.Work.exhausted();) {
    auto [N, Step] = Stack.back();
    Stack.pop_back();
    if (!Seen.insert(N).second)
      continue;
    if (IsFresh(Step))
      Fresh.reset(Step);
    if (Rests.mayEnd(Nodes[N].Rest) || (N < Live.size() && Live[N]))
      return;
    expand(N);
    for (int Rank = 0; Rank < 4; ++Rank)
      for (const Edge &E :
           ArrayRef(Edges).slice(Nodes[N].Begin, Nodes[N].End - Nodes[N].Begin))
        if (2 * IsFresh(E.Step) + (Nodes[E.To].Rest != Nodes[N].Rest) == Rank)
          Stack.emplace_back(E.To, E.Step);
  }
}

/// The operands of a `par` have exponentially many combinations. But its
/// messages in any order keep at least as much, and a few of its runs keep at
/// most as much. Where the two agree, that is the answer.
std::optional<Projection>
Projector::Product::settleByBounds(ArrayRef<StateId> Starts, size_t NumStarts) {
  Projection Upper = Product(Machine, Bound, true).run(Starts);
  if (Upper.Passed != Projection::Excess::None)
    return std::nullopt;
  if (Upper.Refused)
    return Upper;
  for (int64_t Before = INT64_MIN; !Machine.Work.exhausted();) {
    Projection Lower;
    const llvm::BitVector Live = keepLive(NumStarts, Lower);
    if (std::tie(Lower.Kept, Lower.Starts, Lower.Unused) ==
        std::tie(Upper.Kept, Upper.Starts, Upper.Unused))
      return Lower;
    auto Found = int64_t(Lower.Kept.size() + Lower.Starts.size()) -
                 int64_t(Lower.Unused.size());
    if (std::exchange(Before, Found) == Found)
      break;
    llvm::BitVector Fresh(Machine.numSteps()), Unused(Bound.Messages.size());
    for (uint32_t Step : Upper.Kept)
      Fresh[Step] = !llvm::binary_search(Lower.Kept, Step);
    for (uint32_t Message : Lower.Unused)
      Unused[Message] = !llvm::binary_search(Upper.Unused, Message);
    for (uint32_t N = 0; N < NumStarts; ++N)
      dive(N, Live, Fresh);
    for (size_t I = 0, Known = Edges.size(); I < Known; ++I) {
      const Edge E = Edges[I];
      bool IsFresh = E.Step < Fresh.size() && Fresh[E.Step];
      // With nothing live yet, the first dives may have used every message.
      if (!IsFresh &&
          (Lower.Starts.empty() || E.Message == NoIndex || !Unused[E.Message]))
        continue;
      if (IsFresh)
        Fresh.reset(E.Step);
      if (E.Message != NoIndex)
        Unused.reset(E.Message);
      dive(E.To, Live, Fresh);
    }
  }
  return std::nullopt;
}

/// The message that is due after the longest run. One that the machine never
/// takes goes before one that it takes elsewhere.
uint32_t Projector::Product::findStuckMessage() {
  llvm::BitVector Taken(Bound.Messages.size());
  for (const Edge &E : Edges)
    if (E.Message != NoIndex)
      Taken.set(E.Message);
  llvm::DenseMap<TermId, uint32_t> Longest;
  for (const Node &N : Nodes)
    Longest[N.Rest] = std::max(Longest[N.Rest], N.Sent);
  std::tuple<bool, uint32_t, bool, uint32_t> Best;
  uint32_t Stuck = NoIndex;
  for (auto [Rest, Sent] : Longest) {
    TermId Skipped = NoIndex;
    for (const Terms::Move &M : Rests.firstMoves(Rest, Skipped)) {
      std::tuple Rank(!Taken[M.Message], Sent, Skipped == NoIndex, ~M.Message);
      if (Stuck == NoIndex || Best < Rank)
        std::tie(Best, Stuck) = std::pair(Rank, M.Message);
    }
  }
  return Stuck;
}

Refusal Projector::Product::explain(uint32_t Message) {
  llvm::DenseMap<TermId, bool> IsDue;
  std::vector<Node> Waiting;
  for (const Node &N : Nodes) {
    auto [Due, IsNew] = IsDue.try_emplace(N.Rest);
    if (TermId Skipped = NoIndex; IsNew)
      Due->second = llvm::any_of(Rests.firstMoves(N.Rest, Skipped),
                                 [&](auto &M) { return M.Message == Message; });
    if (Due->second)
      Waiting.push_back(N);
  }
  // A state that accepts the message, or that the machine only passes through,
  // says less than one in which it waits for something else.
  llvm::BitVector Possible(Bound.Free.size());
  llvm::SetVector<StateId, std::vector<StateId>> Resting, Others;
  const projection::Message &Stuck = Bound.Messages[Message];
  for (const Node &N : Waiting) {
    bool TakesData = Stuck.Data.empty();
    for (auto [Label, Data] : llvm::zip(Stuck.Labels, Stuck.Data)) {
      auto [First, End] = Machine.stepsFrom(N.State, Label, Data);
      TakesData |= First != End;
    }
    auto [First, End] = Machine.stepsFrom(N.State);
    auto Steps = ArrayRef(Machine.Steps).slice(First, End - First);
    bool Passes = !Steps.empty() && Steps.back().Label == Tau;
    bool Accepts = TakesData && llvm::any_of(Steps, [&](const Step &S) {
                     return llvm::is_contained(Stuck.Labels, S.Label);
                   });
    if ((Passes || Accepts ? Others : Resting).insert(N.State) && !Accepts)
      for (const Step &S : Steps)
        Possible.set(S.Label);
  }
  Refusal Result{Message, (Resting.empty() ? Others : Resting).takeVector()};
  std::stable_partition(Result.States.begin(), Result.States.end(),
                        [&](StateId S) {
                          auto [First, End] = Machine.stepsFrom(S);
                          return First != End;
                        });
  for (LabelId Label : Possible.set_bits())
    if (Label >= FirstEvent)
      Result.Possible.push_back(Label);
  return Result;
}

Projection Projector::Product::run(ArrayRef<StateId> Starts) {
  using Excess = Projection::Excess;
  Projection Result;
  auto Stop = [&](Excess Passed) {
    Result.Passed = Passed;
    return Result;
  };
  if (Rests.depth() > MaxDepth)
    return Stop(Excess::Depth);
  if (Rests.length() > Bound.Messages.size() + MaxRepeats)
    return Stop(Excess::Repeats);
  for (StateId Start : Starts)
    nodeFor(Start, Rests.start(), 0);
  size_t NumStarts = Nodes.size();
  for (uint32_t N = 0; N < Nodes.size() && !Machine.Work.exhausted(); ++N) {
    if (Nodes.size() > Machine.SmallProduct && std::exchange(MayBound, false))
      if (std::optional<Projection> Settled = settleByBounds(Starts, NumStarts))
        return *Settled;
    expand(N);
    if (Rests.rounds() > MaxRounds)
      return Stop(Excess::Rounds);
  }
  if (Machine.Work.exhausted())
    return Result;
  keepLive(NumStarts, Result);

  auto Unknown = llvm::find_if(
      Bound.Messages, [](const Message &M) { return M.What == Fate::Unknown; });
  std::optional<Refusal> Refused;
  if (Unknown != Bound.Messages.end())
    Refused = explain(Unknown - Bound.Messages.begin());
  if (Result.Starts.empty() && (!Refused || Refused->States.empty()))
    Refused = explain(findStuckMessage());
  if (Refused)
    Result = {{}, {}, {}, std::move(Refused)};
  return Result;
}

std::optional<std::vector<Step>> Projector::Product::findRun() {
  constexpr uint32_t MostAfterFirst = 10'000;
  if (Rests.depth() > MaxDepth ||
      llvm::any_of(Bound.Messages,
                   [](const Message &M) { return M.What == Fate::Unknown; }))
    return std::nullopt;
  nodeFor(Machine.Space.initial(), Rests.start(), 0);
  uint32_t Best = NoIndex;
  for (uint32_t N = 0; N < Nodes.size() && !Machine.Work.exhausted() &&
                       (Best == NoIndex || N < Best + MostAfterFirst);
       ++N) {
    if (Rests.mayEnd(Nodes[N].Rest) &&
        (Best == NoIndex || (Nodes[Best].Sent < Nodes[N].Sent &&
                             Nodes[N].Sent <= Bound.Messages.size())))
      Best = N;
    expand(N);
  }
  if (Best == NoIndex)
    return std::nullopt;
  std::vector<Step> Run;
  while (Best != 0) {
    uint32_t First = LastEdge[Best];
    while (Edges[First].Next != NoIndex)
      First = Edges[First].Next;
    if (Edges[First].Step != NoIndex)
      Run.push_back(Machine.Steps[Edges[First].Step]);
    Best = Edges[First].From;
  }
  return std::vector(Run.rbegin(), Run.rend());
}

std::optional<std::vector<Step>>
Projector::findRun(const BoundScenario &Bound) {
  return Product(*this, Bound).findRun();
}

Projection Projector::walk(const BoundScenario &Bound,
                           ArrayRef<StateId> Starts) {
  return Product(*this, Bound).run(Starts);
}

std::vector<std::vector<StateId>>
Projector::Product::findMarkers(ArrayRef<StateId> Starts) {
  for (StateId Start : Starts)
    nodeFor(Start, Rests.start(), 0);
  for (uint32_t N = 0; N < Nodes.size() && !Machine.Work.exhausted(); ++N)
    expand(N);
  std::vector<std::vector<StateId>> Found;
  for (const Prohibition &Neg : Bound.Prohibitions)
    if (Machine.Work.spend(Nodes.size()))
      Found.push_back(explain(Neg.Marker).States);
  return Found;
}

std::vector<std::vector<StateId>>
Projector::findBreaches(const BoundScenario &Bound, ArrayRef<StateId> Starts) {
  if (Bound.Prohibitions.empty())
    return {};
  BoundScenario Probe = Bound.probe();
  return Product(*this, Probe).findMarkers(Starts);
}
