// The copy is a small network, which a Follower steps and interleave() finds an
// order for.

#include "HandlerCopy.h"

#include "Analysis/Conform/Interleaving.h"

#include <set>

using namespace wright;
using namespace wright::spans;

struct HandlerCopy::Player {
  Player(Network Net, Follower::Limits Bounds) : Model("handler", {}) {
    Model.Net = std::move(Net);
    Steps.emplace(Model, Names.emplace(Model), Bounds);
  }

  Lts Model;
  std::optional<Alphabet> Names;
  std::optional<Follower> Steps;
};

HandlerCopy::HandlerCopy(const Lts &Model, const Alphabet &Names,
                         const PortTie &Entry, Follower::Limits Bounds)
    : Names(Names), Entry(Entry), Bounds(Bounds),
      IsPatchy(Model.System->System.interface(Entry.Port)
                   .TypeName.starts_with(PatchyType)) {
  const Configuration &Config = Model.System->System;
  Where = Config.interface(Entry.Port).Where;
  for (const Network::Sync &S : Model.Net->Syncs)
    if (S.Event == Entry.Call)
      for (auto [Part, Label] : S.Parties)
        if (uint32_t Owner = Model.Net->Parts[Part].Owner;
            Owner != NoIndex &&
            !Config.Instances[InstanceId(Owner)].Type->IsConnector) {
          cutOut(Model, Part, Label);
          return;
        }
}

HandlerCopy::~HandlerCopy() = default;

/// A table that starts with \p Request, and offers a new last label wherever
/// \p Whole could end or take another request.
static std::shared_ptr<const Automaton>
servingOnce(const Automaton &Whole, LabelId Request, const ElementType &Type) {
  llvm::BitVector Requests(Whole.Labels.size());
  for (LabelId L = FirstEvent; L < Whole.Labels.size(); ++L)
    if (auto [Index, Event] = Type.splitLabel(Whole.Labels[L]);
        Index != NoIndex) {
      const Interface &Port = Type.Interfaces[Index];
      LabelId Own = Port.Protocol->Labels.find(Event);
      Requests[L] = Own != NoIndex && !Port.Initiates[Own] &&
                    Port.Initiates.any() && isServing(Port);
    }
  auto Once = std::make_shared<Automaton>();
  Once->Labels = Whole.Labels;
  Once->Texts = Whole.Texts;
  const LabelId Done = Once->Labels.append("");
  auto Keep = [&](const Arc &A) {
    Once->Arcs.push_back(A);
    Once->ArcInfos.push_back(Whole.info(Whole.indexOf(A)));
  };
  for (StateId S = 0; S < Whole.numStates(); ++S) {
    bool IsHome = llvm::any_of(Whole.arcs(S), [&](const Arc &A) {
      return A.Label == Tick || A.Label == Request ||
             Whole.info(Whole.indexOf(A)).Link == Branching::Finish;
    });
    if (!IsHome)
      llvm::for_each(Whole.arcs(S), Keep);
    if (IsHome || Whole.arcs(S).empty() ||
        llvm::any_of(Whole.arcs(S), [&](Arc A) { return Requests[A.Label]; })) {
      Once->Arcs.push_back({Done, S});
      Once->ArcInfos.emplace_back();
    }
    Once->endState();
  }
  Once->Initial = Whole.numStates();
  for (const Arc &A : Whole.Arcs)
    if (A.Label == Request)
      Keep(A);
  Once->endState();
  return Once;
}

static llvm::BitVector findReachableLabels(const Automaton &Table) {
  llvm::BitVector Labels(Table.Labels.size()), Reached(Table.numStates());
  for (SmallVector<StateId> Work{Table.Initial}; !Work.empty();)
    for (const Arc &A : Table.arcs(Work.pop_back_val())) {
      Labels.set(A.Label);
      if (!Reached[A.Target])
        Work.push_back(A.Target);
      Reached.set(A.Target);
    }
  return Labels;
}

void HandlerCopy::cutOut(const Lts &Model, uint32_t Part, LabelId Request) {
  const Network &Whole = *Model.Net;
  const Network::Part &Top = Whole.Parts[Part];
  const ElementType &Type =
      *Model.System->System.Instances[InstanceId(Top.Owner)].Type;
  Net.Parts.push_back(
      {Top.Name, servingOnce(*Top.Table, Request, Type), Top.Where});
  const Automaton &Table = *Net.Parts.front().Table;
  if (Loc Taken = Table.info(Table.First[Table.Initial]).Where)
    Where = Taken;

  // The branches that it can start, in turn.
  Digraph SyncsOf = Whole.syncsByPart();
  llvm::DenseMap<uint32_t, uint32_t> Kept{{Part, 0}};
  std::vector<uint32_t> Parts{Part};
  std::vector<llvm::BitVector> Reachable;
  std::set<uint32_t> Syncs;
  for (uint32_t I = 0; I < Parts.size(); ++I) {
    Reachable.push_back(findReachableLabels(*Net.Parts[I].Table));
    for (uint32_t Sync : SyncsOf[Parts[I]]) {
      ArrayRef<Network::Party> Parties = Whole.Syncs[Sync].Parties;
      if (llvm::none_of(Parties, [&](auto P) {
            return P.Part == Parts[I] && Reachable[I][P.Label];
          }))
        continue;
      Syncs.insert(Sync);
      for (Network::Party P : Parties)
        if (const Network::Part &Branch = Whole.Parts[P.Part];
            Branch.Parent == Parts[I] &&
            Kept.try_emplace(P.Part, Parts.size()).second) {
          Parts.push_back(P.Part);
          Net.Parts.push_back(
              {Branch.Name, Branch.Table, Branch.Where, NoIndex, I});
        }
    }
  }

  Net.Hidden.resize(FirstEvent);
  Uses.resize(FirstEvent);
  // A port with several roles has a Sync for each, and here those are alike.
  std::set<std::vector<uint32_t>> Added;
  for (uint32_t Sync : Syncs) {
    const Network::Sync &S = Whole.Syncs[Sync];
    Network::Sync Inside{Tau, {}};
    std::vector<uint32_t> Key;
    for (Network::Party P : S.Parties)
      if (auto Found = Kept.find(P.Part); Found != Kept.end()) {
        Inside.Parties.push_back({Found->second, P.Label});
        Key.insert(Key.end(), {P.Part, P.Label});
      }
    if (!Added.insert(Key).second)
      continue;
    auto [First, Label] = Inside.Parties.front();
    uint32_t Port =
        S.Event == Tau
            ? NoIndex
            : Type.splitLabel(Net.Parts[First].Table->Labels[Label]).Interface;
    // No span stands for an internal event.
    if (Port != NoIndex) {
      if (Own.try_emplace(S.Event, Global.size()).second) {
        Net.Events.append(Whole.Events[S.Event]);
        Net.Hidden.push_back(Names.hidden()[S.Event]);
        Uses.push_back(!isServing(Type.Interfaces[Port]));
        Global.push_back(S.Event);
      }
      Inside.Event = Own[S.Event];
    }
    Net.Syncs.push_back(std::move(Inside));
  }
  Done = Net.Events.append("(done)");
  Net.Hidden.push_back(false);
  Uses.push_back(false);
  Global.push_back(Tick);
  Net.Syncs.push_back({Done, {{0, Table.Labels.size() - 1}}});
}

HandlerCopy::Player &HandlerCopy::playerFor(bool HasGaps) {
  std::unique_ptr<Player> &Known = Players[HasGaps];
  if (!Known) {
    Network Copy = Net;
    for (const Network::Sync &S : Net.Syncs)
      if (HasGaps && Uses[S.Event])
        Copy.Syncs.push_back({Tau, S.Parties});
    Known = std::make_unique<Player>(std::move(Copy), Bounds);
  }
  return *Known;
}

namespace {
/// Moves that happen at one time, in a row.
struct Moment {
  uint32_t Clock, Time;
  /// Among moments of one time, ends come first, and the reply last.
  enum Form : uint8_t { Ends, Starts, EndsAtOnce, Replies } Is;
  uint32_t Burst;
  std::vector<HandlerCopy::Ruling::Move> Moves;
};
} // namespace

/// In an order that \p S allows.
static std::vector<Moment> momentsOf(const RunShape &S, ArrayRef<PortTie> Ports,
                                     const PortTie &Entry) {
  std::vector<Moment> All;
  for (auto [I, B] : llvm::enumerate(S.Bursts)) {
    const PortTie &Port = Ports[B.Port];
    Moment First{B.Clock, B.Start, Moment::Starts, uint32_t(I), {}};
    Moment Last{B.Clock,
                B.End,
                B.Start == B.End ? Moment::EndsAtOnce : Moment::Ends,
                uint32_t(I),
                {}};
    bool IsAnswered = Port.Ok != NoIndex || Port.Err != NoIndex;
    for (uint32_t Use = 0; Use < B.Count; ++Use) {
      (Use && IsAnswered ? Last : First)
          .Moves.push_back({Port.Call, uint32_t(I), Use, true});
      if (IsAnswered)
        Last.Moves.push_back({Use + B.Failures < B.Count ? Port.Ok : Port.Err,
                              uint32_t(I), Use});
    }
    All.push_back(std::move(First));
    if (IsAnswered)
      All.push_back(std::move(Last));
  }
  if (Entry.Ok != NoIndex || Entry.Err != NoIndex)
    All.push_back({Executions::OwnClock,
                   S.Reply,
                   Moment::Replies,
                   NoIndex,
                   {{S.Failed ? Entry.Err : Entry.Ok}}});
  auto KeyOf = [](const Moment &M) {
    return std::tuple(M.Is == Moment::Replies, M.Clock, M.Time, M.Is);
  };
  llvm::stable_sort(All, [&](const Moment &A, const Moment &B) {
    return KeyOf(A) < KeyOf(B);
  });
  return All;
}

/// Orders each moment after those of the time before it on its clock. Nothing
/// waits for the reply, since a child may outlive its caller.
static void addOrder(ArrayRef<Moment> Moments, MutableArrayRef<Queue> Queues) {
  bool IsLinear =
      std::is_sorted(Moments.begin(), Moments.end(),
                     [](auto &A, auto &B) { return A.Time < B.Time; }) &&
      llvm::all_of(Moments, [](const Moment &M) {
        return M.Clock == Executions::OwnClock;
      });
  llvm::DenseMap<uint32_t, uint32_t> StartOf;
  for (auto [I, M] : llvm::enumerate(Moments)) {
    Queue &Q = Queues[I];
    if (M.Is == Moment::Starts)
      StartOf[M.Burst] = I;
    else if (M.Is != Moment::Replies)
      Q.After.push_back(StartOf[M.Burst]);
    if (IsLinear) {
      Q.Instant = M.Time;
      continue;
    }
    for (size_t J = I, Time = NoIndex; J--;) {
      if (Moments[J].Clock != M.Clock || Moments[J].Time >= M.Time)
        continue;
      if (Time != NoIndex && Moments[J].Time != Time)
        break;
      Time = Moments[J].Time;
      Q.After.push_back(J);
    }
  }
}

HandlerCopy::Ruling HandlerCopy::judge(const RunShape &S,
                                       ArrayRef<PortTie> Ports) {
  Follower &Steps = *playerFor(S.HasGaps).Steps;
  auto LabelOf = [&](LabelId Event) {
    if (Event == NoIndex || !has(Event))
      return Alphabet::Unknown;
    return Net.Hidden[Own[Event]] ? Alphabet::Skipped : Own[Event];
  };
  std::vector<Moment> Moments = momentsOf(S, Ports, Entry);
  std::vector<Queue> Queues;
  for (const Moment &M : Moments) {
    Queues.push_back({0, {}});
    for (const Ruling::Move &Move : M.Moves)
      Queues.back().Events.push_back(LabelOf(Move.Event));
  }

  Ruling R;
  Follower::Position Start, At;
  // Takes from the queues in the given order, and then in that of their times.
  auto Follow = [&](std::vector<uint32_t> Order) {
    std::vector<size_t> Heads(Queues.size());
    for (uint32_t Q : Order)
      ++Heads[Q];
    for (uint32_t Q = 0; Q < Queues.size(); ++Q)
      Order.insert(Order.end(),
                   Queues[Q].Events.size() - std::exchange(Heads[Q], 0), Q);
    At = Start;
    R.Order.clear();
    for (uint32_t Q : Order) {
      R.Order.push_back(Moments[Q].Moves[Heads[Q]]);
      LabelId Label = Queues[Q].Events[Heads[Q]++];
      if (Label == Alphabet::Unknown)
        return Follower::Refused;
      if (Label != Alphabet::Skipped)
        if (Follower::Outcome Result = Steps.step(At, Label);
            Result != Follower::Taken)
          return Result;
    }
    R.Order.push_back({Tick});
    return Steps.probe(At, Done);
  };

  Follower::Outcome Result = Follower::Unsure;
  Budget Retreats(Bounds.Search, "", "");
  for (bool IsThorough : {false, true}) {
    Start = Steps.start(IsThorough);
    if (LabelId Request = LabelOf(Entry.Call); Request != Alphabet::Skipped)
      Steps.step(Start, Request);
    Result = Follow({});
    if (Result == Follower::Taken)
      return R;
    if (!IsThorough)
      addOrder(Moments, Queues);
    Result = Follow(interleave(Steps, Start, Queues, Done, Retreats));
    if (Result == Follower::Taken)
      return R;
    if (Start.Possible.empty())
      break;
  }
  bool HasUnknown = llvm::any_of(Queues, [](const Queue &Q) {
    return llvm::is_contained(Q.Events, Alphabet::Unknown);
  });
  R.Outcome =
      HasUnknown || (Result == Follower::Refused && !Retreats.exhausted())
          ? Verdict::Fail
          : Verdict::Unknown;
  for (LabelId Label : Steps.expected(At))
    if (Label != Tick && Label != Done)
      R.Expected.push_back(Names.events()[Global[Label]]);
  // For an event that the copy lacks, the request stands in: it is refused too.
  LabelId Refused =
      R.Order.back().Event == Tick ? Done : LabelOf(R.Order.back().Event);
  for (const Follower::Objection &Party : Steps.objections(
           At, Refused == Alphabet::Unknown ? Own[Entry.Call] : Refused))
    if (!R.Where)
      R.Where = Party.Where;
  if (!R.Where)
    R.Where = Where;
  return R;
}
