// A forward search from each event. O(events * arcs).

#include "wright/Engine/Causes.h"
#include "Engine/FlatNetwork.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace wright;

namespace {
/// Forward searches from one event at a time. A step of several parts is taken
/// once each of them that the search has set off is ready for it. So a join
/// waits for all branches after a fork, and for one after an event inside it.
class CauseSearch {
public:
  /// Says whether the search goes on past an event, which stands at a place.
  using Visitor = function_ref<bool(LabelId, Loc)>;

  /// No search takes an event that is \p Barred.
  CauseSearch(const ElementType &Type, const Network &Body,
              const llvm::BitVector &Barred)
      : Body(Body), Flat(Body), SyncsOf(Body.syncsByEvent()),
        SeenIn(Flat.FirstState.back()), FoundIn(Body.Events.size()),
        PartIn(Body.Parts.size()), Ready(Flat.FirstLabel.back()) {
    for (StringRef Label : Body.Events.strings())
      Side.push_back(Type.splitLabel(Label).Interface);
    std::vector<Digraph::Edge> Edges;
    for (uint32_t Arc = 0; Arc < Flat.Source.size(); ++Arc) {
      ArrayRef<uint32_t> Syncs = Flat.SyncsOf[Flat.Label[Arc]];
      if (Syncs.empty()
              ? Flat.own(Arc).Label == Tau
              : Syncs[0] != Flat.tick() && !Barred[Body.eventOf(Syncs[0])])
        Edges.emplace_back(Flat.Source[Arc], Arc);
    }
    Allowed = Digraph(Flat.FirstState.back(), Edges);
  }

  /// Offers \p Visit each event that follows \p From.
  void run(LabelId From, Visitor Visit) {
    ++Round;
    Work.clear();
    Joint.clear();
    for (uint32_t Sync : SyncsOf[From])
      take(Sync, false);
    for (size_t Done = 0; Done < Work.size();) {
      for (; Done < Work.size(); ++Done)
        for (uint32_t Arc : Allowed[Work[Done]])
          offer(Arc, Visit);
      for (uint32_t Sync : Joint)
        if (isReady(Sync) && Visit(Body.eventOf(Sync), locOf(Sync)))
          take(Sync, true);
    }
  }

  /// Records a pair, once in each run.
  void found(EventPair Pair, std::vector<EventPair> &Pairs) {
    if (std::exchange(FoundIn[Pair.To], Round) != Round)
      Pairs.push_back(Pair);
  }

  /// For each event, its interface or NoIndex.
  std::vector<uint32_t> Side;

private:
  void enter(uint32_t State) {
    PartIn[Flat.PartOfState[State]] = Round;
    if (std::exchange(SeenIn[State], Round) != Round)
      Work.push_back(State);
  }

  void offer(uint32_t Arc, Visitor Visit) {
    Ready[Flat.Label[Arc]] = Round;
    if (Flat.own(Arc).Label == Tau)
      enter(Flat.Target[Arc]);
    // An idle branch is started by others, and starts nothing.
    if (Flat.info(Arc).Link == Branching::Start)
      return;
    for (uint32_t Sync : Flat.SyncsOf[Flat.Label[Arc]])
      if (Flat.parties(Sync).size() > 1)
        Joint.insert(Sync);
      else if (Visit(Body.eventOf(Sync), Flat.info(Arc).Where))
        enter(Flat.Target[Arc]);
  }

  ArrayRef<uint32_t> arcsOf(Network::Party P) const {
    return Flat.ArcsOf[Flat.labelOf(P)];
  }
  Loc locOf(uint32_t Sync) const {
    return Flat.info(arcsOf(Flat.parties(Sync)[0])[0]).Where;
  }
  bool isReady(uint32_t Sync) const {
    return llvm::all_of(Flat.parties(Sync), [&](Network::Party P) {
      return PartIn[P.Part] != Round || Ready[Flat.labelOf(P)] == Round ||
             llvm::all_of(arcsOf(P), [&](uint32_t Arc) {
               return Flat.info(Arc).Link == Branching::Start;
             });
    });
  }
  /// With \p FromReached, a party that was set off goes on from where it got.
  void take(uint32_t Sync, bool FromReached) {
    for (Network::Party P : Flat.parties(Sync)) {
      bool IsBound = FromReached && Ready[Flat.labelOf(P)] == Round;
      for (uint32_t Arc : arcsOf(P))
        if (!IsBound || SeenIn[Flat.Source[Arc]] == Round)
          enter(Flat.Target[Arc]);
    }
  }

  const Network &Body;
  FlatNetwork Flat;
  Digraph SyncsOf, Allowed;
  /// The last round in which a flat state, an event, a part and a flat label
  /// were met.
  std::vector<uint32_t> SeenIn, FoundIn, PartIn, Ready;
  std::vector<uint32_t> Work;
  /// The Syncs of several parts that one of them has offered.
  llvm::SetVector<uint32_t> Joint;
  uint32_t Round = 0;
};
} // namespace

llvm::BitVector wright::findIncoming(const ElementType &Type,
                                     const Network &Body) {
  llvm::BitVector Incoming(Body.Events.size());
  for (LabelId L = FirstEvent; L < Body.Events.size(); ++L) {
    auto [Index, Event] = Type.splitLabel(Body.Events[L]);
    if (Index == NoIndex)
      continue;
    const Interface &Side = Type.Interfaces[Index];
    LabelId Own = Side.Protocol->Labels.find(Event);
    Incoming[L] = (Own != NoIndex && Side.Initiates[Own]) == Type.IsConnector;
  }
  if (!Type.IsConnector)
    Body.forEachUse([&](StringRef Label, const ArcInfo &Info) {
      if (LabelId L = Body.Events.find(Label);
          L != NoIndex && Info.Flow != Direction::None &&
          Type.splitLabel(Label).Interface != NoIndex)
        Incoming[L] = Info.Flow == Direction::Input;
    });
  return Incoming;
}

std::vector<EventPair> wright::findTransfers(const ElementType &Type,
                                             const Network &Body) {
  if (Type.Interfaces.size() < 2)
    return {};
  llvm::BitVector Incoming = findIncoming(Type, Body);
  CauseSearch Search(Type, Body, Incoming);
  std::vector<EventPair> Pairs;
  for (LabelId From : Incoming.set_bits()) {
    // Only an interface with several events in reach has some that are not
    // first.
    std::vector<EventPair> InReach;
    Search.run(From, [&](LabelId To, Loc Where) {
      uint32_t Side = Search.Side[To];
      if (Side != NoIndex && Side != Search.Side[From])
        Search.found({From, To, Where}, InReach);
      return true;
    });
    llvm::MapVector<uint32_t, SmallVector<EventPair, 1>> BySide;
    for (const EventPair &Pair : InReach)
      BySide[Search.Side[Pair.To]].push_back(Pair);
    for (const auto &Entry : BySide) {
      if (Entry.second.size() == 1) {
        Pairs.push_back(Entry.second.front());
        continue;
      }
      Search.run(From, [&](LabelId To, Loc Where) {
        if (Search.Side[To] != Entry.first)
          return true;
        Search.found({From, To, Where}, Pairs);
        return false;
      });
    }
  }
  return Pairs;
}

std::vector<EventPair> wright::findSuccessions(const ElementType &Type,
                                               const Network &Body) {
  if (Type.Interfaces.size() < 2)
    return {};
  CauseSearch Search(Type, Body, llvm::BitVector(Body.Events.size()));
  std::vector<EventPair> Pairs;
  for (LabelId From = FirstEvent; From < Body.Events.size(); ++From) {
    if (Search.Side[From] == NoIndex)
      continue;
    Search.run(From, [&](LabelId To, Loc Where) {
      uint32_t Side = Search.Side[To];
      if (Side != NoIndex && Side != Search.Side[From])
        Search.found({From, To, Where}, Pairs);
      return Side == NoIndex;
    });
  }
  return Pairs;
}
