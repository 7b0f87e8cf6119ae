// The direct, indirect and connected criteria.
//
// A hop is an event crossing an attachment. One hop follows another where the
// element between them has a transfer from the first event to the second. A
// route is a sequence of attachments that some sequence of hops follows, and
// its monitor accepts any such sequence.

#include "Criteria.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

#include <map>
#include <random>

using namespace wright;

class CriteriaBuilder::Chains {
public:
  explicit Chains(CriteriaBuilder &Builder);

  void addDirect();
  void addRoutes(Criterion Kind);

private:
  struct Hop {
    /// The event leaves From and arrives at To.
    Endpoint From, To;
    StringRef Event;
    SyncSet Syncs;
    /// The hops that can follow, each with the transfer that leads to it.
    std::vector<std::pair<uint32_t, const Relation *>> Next = {};
    bool IsCaused = false;
  };
  /// The hops of one attachment that a route can have reached.
  using Stage = SmallVector<uint32_t, 2>;
  /// Stages by where they leave and arrive, in order of first use.
  using Stages = llvm::MapVector<std::pair<uint32_t, uint32_t>, Stage>;

  bool isConnector(Endpoint E) const {
    return System.Instances[E.Owner].Type->IsConnector;
  }
  uint32_t hop(Endpoint From, Endpoint To, StringRef Event);
  SmallVector<Endpoint, 2> attachedTo(Endpoint E) const;
  void addTo(Stages &All, uint32_t Index) const;
  Stages stagesAfter(const Stage &Last) const;
  Monitor monitorFor(ArrayRef<Stage> Route) const;
  std::string nameOf(ArrayRef<Stage> Route) const;
  void emitRoute(Criterion Kind, std::string Name, ArrayRef<Stage> Route);
  /// Returns whether to go on.
  using Visitor = function_ref<bool(ArrayRef<Stage> Route)>;
  bool walk(Criterion Kind, const Stage &First, Visitor Visit,
            std::minstd_rand *Random = nullptr);
  Stages startsOf(function_ref<bool(const Hop &)> IsWanted) const;
  void addSample(Criterion Kind, ArrayRef<Stage> Starts);

  CriteriaBuilder &Builder;
  const Configuration &System;
  const Topology &Wiring;
  std::vector<Hop> Hops;
  std::map<std::tuple<Endpoint, Endpoint, StringRef>, uint32_t> Numbers;
  /// The components of the route being walked.
  llvm::BitVector OnRoute;
};

uint32_t CriteriaBuilder::Chains::hop(Endpoint From, Endpoint To,
                                      StringRef Event) {
  auto [Entry, IsNew] = Numbers.try_emplace({From, To, Event}, Hops.size());
  if (IsNew)
    Hops.push_back({From, To, Event,
                    intersect(Builder.Syncs.event(From, Event),
                              Builder.Syncs.event(To, Event))});
  return Entry->second;
}

/// A nested configuration is one element to those around it, so bindings are
/// not followed.
SmallVector<Endpoint, 2> CriteriaBuilder::Chains::attachedTo(Endpoint E) const {
  return Wiring.above(E) ? SmallVector<Endpoint, 2>() : Wiring.peers(E);
}

CriteriaBuilder::Chains::Chains(CriteriaBuilder &Builder)
    : Builder(Builder), System(Builder.Graph.System),
      Wiring(Builder.Syncs.topology()), OnRoute(System.Instances.size()) {
  for (InstanceId I : System.Instances.ids()) {
    for (const Relation &R : Builder.Graph.relationsOf(I)) {
      if (R.Kind != Relation::Transfer)
        continue;
      Endpoint In{I, R.From.Interface}, Out{I, R.To.Interface};
      for (Endpoint Sender : attachedTo(In)) {
        for (Endpoint Receiver : attachedTo(Out)) {
          uint32_t First = hop(Sender, In, R.From.Event);
          uint32_t Second = hop(Out, Receiver, R.To.Event);
          Hops[First].Next.emplace_back(Second, &R);
        }
      }
    }
  }
  // A hop out of a component is caused if a hop from a third one leads to it.
  for (const Hop &Sent : Hops)
    if (!isConnector(Sent.From))
      for (auto [Delivered, Across] : Sent.Next)
        for (auto [Onward, Through] : Hops[Delivered].Next)
          Hops[Onward].IsCaused = true;
}

Monitor CriteriaBuilder::Chains::monitorFor(ArrayRef<Stage> Route) const {
  Monitor M;
  M.States.reserve(Route.size() + 1);
  llvm::SmallDenseMap<uint32_t, StateId> Before, After;
  for (uint32_t Index : Route.front()) {
    Before[Index] = M.addState();
    M.add(Monitor::Start, Hops[Index].Syncs, Monitor::Start);
    M.add(Monitor::Start, Hops[Index].Syncs, Before[Index]);
  }
  for (size_t I = 1; I < Route.size(); ++I) {
    for (uint32_t Index : Route[I])
      After[Index] = I + 1 == Route.size() ? Monitor::Matched : M.addState();
    for (uint32_t Index : Route[I - 1]) {

      for (auto [Next, Transfer] : Hops[Index].Next) {
        if (!After.contains(Next))
          continue;
        M.add(Before[Index], Hops[Next].Syncs, After[Next]);
        M.setStops(Before[Index],
                   Builder.interruptions(Hops[Index].To.Owner, *Transfer));
      }
    }
    Before.swap(After);
    After.clear();
  }
  return M;
}

void CriteriaBuilder::Chains::addDirect() {
  for (uint32_t Index = 0; Index < Hops.size(); ++Index) {
    const Hop &Sent = Hops[Index];
    if (isConnector(Sent.From))
      continue;
    for (auto [Next, Transfer] : Sent.Next)
      Builder.emit(Criterion::Direct,
                   fmt::format("{}.{} -> {} -> {}.{}", System.nameOf(Sent.From),
                               Sent.Event, System.Instances[Sent.To.Owner].Name,
                               System.nameOf(Hops[Next].To), Hops[Next].Event),
                   Transfer->Where, monitorFor({Stage{Index}, Stage{Next}}));
  }
}

void CriteriaBuilder::Chains::addTo(Stages &All, uint32_t Index) const {
  Stage &Same =
      All[{Wiring.indexOf(Hops[Index].From), Wiring.indexOf(Hops[Index].To)}];
  if (!llvm::is_contained(Same, Index))
    Same.push_back(Index);
}

auto CriteriaBuilder::Chains::stagesAfter(const Stage &Last) const -> Stages {
  Stages Following;
  for (uint32_t Index : Last)
    for (auto [Next, Transfer] : Hops[Index].Next)
      if (!OnRoute[Hops[Next].To.Owner.Index])
        addTo(Following, Next);
  return Following;
}

std::string CriteriaBuilder::Chains::nameOf(ArrayRef<Stage> Route) const {
  std::string Name = System.nameOf(Hops[Route.front().front()].From);
  for (const Stage &S : Route) {
    Endpoint Reached = Hops[S.front()].To;
    Name += " -> ";
    if (&S == &Route.back())
      Name += System.nameOf(Reached);
    else
      Name += System.Instances[Reached.Owner].Name;
  }
  return Name;
}

void CriteriaBuilder::Chains::emitRoute(Criterion Kind, std::string Name,
                                        ArrayRef<Stage> Route) {
  Builder.emit(Kind, std::move(Name),
               System.Instances[Hops[Route.front().front()].From.Owner].Where,
               monitorFor(Route));
}

/// Lists the routes that start with \p First and meet no component twice: those
/// through two connectors, or those that cannot be made longer. With \p Random,
/// it tries any way out first.
bool CriteriaBuilder::Chains::walk(Criterion Kind, const Stage &First,
                                   Visitor Visit, std::minstd_rand *Random) {
  struct Frame {
    std::vector<Stage> Options;
    bool Extended = false;
    /// What it added to Passed.
    std::vector<Stages::key_type> Exits = {};
  };
  // The ways out of the route's connectors. To take one later is a detour, and
  // a bus has factorially many of those.
  llvm::DenseSet<Stages::key_type> Passed;
  std::vector<Stage> Route;
  std::vector<Frame> Stack{{{First}}};
  OnRoute.reset();
  OnRoute.set(Hops[First.front()].From.Owner.Index);
  while (true) {
    if (Frame &Top = Stack.back(); !Top.Options.empty()) {
      Route.push_back(std::move(Top.Options.back()));
      Top.Options.pop_back();
      Endpoint Reached = Hops[Route.back().front()].To;
      OnRoute[Reached.Owner.Index] = !isConnector(Reached);
      Stack.emplace_back();
      if (Kind == Criterion::Connected || Route.size() < 4) {
        Stages Following = stagesAfter(Route.back());
        for (auto &[Exit, Next] : llvm::reverse(Following)) {
          if (Kind == Criterion::Connected && isConnector(Reached)) {
            if (!Passed.insert(Exit).second)
              continue;
            Stack.back().Exits.push_back(Exit);
          }
          Stack.back().Options.push_back(std::move(Next));
        }
        if (auto &Options = Stack.back().Options; Random && !Options.empty())
          std::swap(Options[(*Random)() % Options.size()], Options.back());
      }
      continue;
    }
    if (Route.empty())
      return true;
    bool EndsAtComponent = Route.size() % 2 == 0,
         Extended = Stack.back().Extended;
    bool IsWanted = Kind == Criterion::Indirect ? Route.size() == 4
                                                : EndsAtComponent && !Extended;
    if (IsWanted && !Visit(Route))
      return false;
    OnRoute.reset(Hops[Route.back().front()].To.Owner.Index);
    Route.pop_back();
    for (auto Exit : Stack.back().Exits)
      Passed.erase(Exit);
    Stack.pop_back();
    Stack.back().Extended |= Extended || EndsAtComponent;
  }
}

auto CriteriaBuilder::Chains::startsOf(
    function_ref<bool(const Hop &)> IsWanted) const -> Stages {
  Stages Starts;
  for (auto [Index, First] : llvm::enumerate(Hops))
    if (!isConnector(First.From) && IsWanted(First))
      addTo(Starts, Index);
  return Starts;
}

/// The first routes that a walk lists would differ only in their last hops.
void CriteriaBuilder::Chains::addSample(Criterion Kind,
                                        ArrayRef<Stage> Starts) {
  constexpr uint64_t MostRoutes = 1000, TriesPerRoute = 4;
  const uint64_t Wanted = std::min(Builder.Limit, MostRoutes);
  std::minstd_rand Random;
  llvm::StringSet<> Names;
  for (uint64_t Try = 0; Try < TriesPerRoute * Wanted && Names.size() < Wanted;
       ++Try)
    walk(
        Kind, Starts[Try % Wanted * Starts.size() / Wanted],
        [&](ArrayRef<Stage> Route) {
          if (std::string Name = nameOf(Route); Names.insert(Name).second)
            emitRoute(Kind, std::move(Name), Route);
          return false;
        },
        &Random);
  Builder.Result.CutShort.push_back(Kind);
}

void CriteriaBuilder::Chains::addRoutes(Criterion Kind) {
  auto IsRoot = [&](const Hop &First) {
    return Kind == Criterion::Indirect || !First.IsCaused;
  };
  uint64_t Count = 0;
  llvm::BitVector Used(Hops.size());
  auto Tally = [&](ArrayRef<Stage> Route) {
    for (const Stage &S : Route)
      for (uint32_t Index : S)
        Used.set(Index);
    return ++Count <= Builder.Limit;
  };
  // A connected route starts where nothing causes it. A cycle has no such
  // place, so what is left over afterwards starts routes too.
  std::vector<Stage> Starts;
  for (const auto &[Ends, First] : startsOf(IsRoot))
    walk(Kind, Starts.emplace_back(First), Tally);
  for (const auto &[Ends, First] : startsOf(std::not_fn(IsRoot)))
    if (Count <= Builder.Limit &&
        llvm::none_of(First, [&](uint32_t I) { return Used[I]; }))
      walk(Kind, Starts.emplace_back(First), Tally);
  if (Count > Builder.Limit)
    return addSample(Kind, Starts);
  Builder.Result.All.reserve(Builder.Result.All.size() + Count);
  for (const Stage &First : Starts)
    walk(Kind, First, [&](ArrayRef<Stage> Route) {
      emitRoute(Kind, nameOf(Route), Route);
      return true;
    });
}

void CriteriaBuilder::addChains(Criterion Kind) {
  if (Kind == Criterion::Direct)
    Chains(*this).addDirect();
  else
    Chains(*this).addRoutes(Kind);
}
