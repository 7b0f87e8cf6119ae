// The paths of the Behavior Graph as obligations.

#include "Criteria.h"

#include "wright/Analysis/BPaths.h"

#include "llvm/ADT/DenseSet.h"

#include <map>

using namespace wright;

/// The endpoint of each subnet.
static std::vector<Endpoint> endpointsOf(const SubnetIndex &Index) {
  std::vector<Endpoint> Owners;
  for (Endpoint E : Index.topology().endpoints())
    if (Index.subnetOf(E))
      Owners.push_back(E);
  return Owners;
}

/// A run covers a B-path if its events at that port start with the path's.
void CriteriaBuilder::addBPaths(const BehaviorGraph &BG) {
  std::vector<Endpoint> Owners = endpointsOf(SubnetIndex(A, BG));
  std::vector<SharedSyncs> AtPort;
  for (Endpoint Port : Owners)
    AtPort.push_back(std::make_shared<std::vector<uint32_t>>(
        Syncs.at(Port).begin(), Syncs.at(Port).end()));
  Ctx.get<BPaths>(BG).forEach([&](const Subnet &In, const BPaths::Path &P) {
    const size_t Number = &In - &*BG.subnets().begin();
    Endpoint Port = Owners[Number];
    std::string Name = In.Name + ":";
    Monitor M;
    M.IsTrivial = P.Edges.empty();
    StateId From = Monitor::Start;
    for (const uint32_t &Edge : P.Edges) {
      const Transition &T = In.Net->Transitions[TransitionId(Edge)];
      SyncSet Wanted = T.Event == "TICK" ? SyncSet{Syncs.tick()}
                                         : Syncs.event(Port, T.Event);
      StateId To = &Edge == &P.Edges.back() ? Monitor::Matched : M.addState();
      M.add(From, Wanted, To);
      M.setStops(From, AtPort[Number]);
      From = To;
      Name += " " + T.Name;
    }
    return emit(Criterion::BPath, std::move(Name),
                A.System.interface(Port).Where, std::move(M));
  });
}

/// Builds the monitor of one C-path or I-path. It follows both ports through
/// their subnets, since a path names transitions and not just events.
class CriteriaBuilder::Crossings {
public:
  struct Side {
    Endpoint Port;
    const Shape &Net;
    TransitionId Taken;
    /// The ways for that transition to happen as part of this path.
    SyncSet Syncs;
  };

  Crossings(const SyncIndex &Index, Side Cause, Side Effect,
            ArrayRef<uint32_t> Interruptions)
      : Index(Index), Sides{std::move(Cause), std::move(Effect)},
        Interruptions(Interruptions) {}

  Monitor build() {
    SyncSet Watched(Interruptions);
    for (const Side &S : Sides)
      llvm::append_range(Watched, Index.at(S.Port));
    sortUnique(Watched);
    Numbers[{PlaceId(0), PlaceId(0)}] = Monitor::Start;
    Work.emplace_back(PlaceId(0), PlaceId(0));
    while (!Work.empty()) {
      Places At = Work.back();
      Work.pop_back();
      for (uint32_t Sync : Watched)
        addArcs(At, Sync);
    }
    return std::move(M);
  }

private:
  /// Where each port stands. The first is invalid once the cause has happened.
  using Places = std::pair<PlaceId, PlaceId>;

  static bool has(ArrayRef<uint32_t> Set, uint32_t Sync) {
    return std::binary_search(Set.begin(), Set.end(), Sync);
  }
  static bool takes(const Side &S, PlaceId At, uint32_t Sync) {
    return S.Net.Transitions[S.Taken].From == At && has(S.Syncs, Sync);
  }

  SmallVector<PlaceId, 2> after(const Side &S, PlaceId At,
                                uint32_t Sync) const {
    if (!At || !has(Index.at(S.Port), Sync))
      return {At};
    SmallVector<PlaceId, 2> Next;
    for (const Transition &T : S.Net.Transitions)
      if (T.From == At && has(Index.event(S.Port, T.Event), Sync))
        Next.push_back(T.To);
    return Next;
  }

  void addArcs(Places At, uint32_t Sync) {
    StateId From = Numbers[At];
    if (!At.first && takes(Sides[1], At.second, Sync))
      return M.add(From, Sync, Monitor::Matched);
    SmallVector<PlaceId, 2> Firsts = after(Sides[0], At.first, Sync);
    if (!At.first && has(Interruptions, Sync))
      Firsts.clear();
    if (takes(Sides[0], At.first, Sync))
      Firsts.emplace_back();
    SmallVector<StateId, 2> Targets;
    for (PlaceId First : Firsts) {
      for (PlaceId Second : after(Sides[1], At.second, Sync)) {
        auto [Entry, IsNew] = Numbers.try_emplace({First, Second});
        if (IsNew) {
          Entry->second = M.addState();
          Work.emplace_back(First, Second);
        }
        Targets.push_back(Entry->second);
      }
    }
    if (Targets.empty())
      Targets.push_back(NoIndex);
    if (Targets.size() > 1 || Targets[0] != From)
      for (StateId To : Targets)
        M.add(From, Sync, To);
  }

  const SyncIndex &Index;
  Side Sides[2];
  ArrayRef<uint32_t> Interruptions;
  Monitor M;
  std::map<Places, StateId> Numbers;
  std::vector<Places> Work;
};

void CriteriaBuilder::addCrossings(Criterion Kind, const BehaviorGraph &BG) {
  SubnetIndex Subnets(A, BG);
  std::vector<Endpoint> Owners = endpointsOf(Subnets);
  auto Add = [&](const Crossing &C) {
    const Relation Across{C.IsTransfer ? Relation::Transfer
                                       : Relation::Sequencing,
                          {C.From.Interface, C.From.Name.str()},
                          {C.To.Interface, C.To.Name.str()},
                          C.Via.Where};
    auto SideOf = [&](const Occurrences &At, TransitionId T,
                      const Relation::End &End) {
      Endpoint Port = Owners[At.In.Index];
      return Crossings::Side{
          Port, *BG.subnets()[At.In].Net, T,
          intersect(Syncs.event(C.Through, End), Syncs.at(Port))};
    };
    for (TransitionId Cause : C.Via.From.Transitions)
      for (TransitionId Effect : C.Via.To.Transitions)
        if (Count <= Limit)
          emit(Kind,
               fmt::format(
                   "{} -> {} -> {}", BG.subnets()[C.Via.From.In].nameOf(Cause),
                   C.Via.Name, BG.subnets()[C.Via.To.In].nameOf(Effect)),
               C.Via.Where,
               Crossings(Syncs, SideOf(C.Via.From, Cause, Across.From),
                         SideOf(C.Via.To, Effect, Across.To),
                         *interruptions(C.Through, Across))
                   .build());
  };
  forEachCrossing(A, Subnets, *Ctx.get<Causes>(A), Kind == Criterion::CPath,
                  Add);
}
