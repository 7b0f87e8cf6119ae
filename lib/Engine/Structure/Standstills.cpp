// Narrows, for each part, the states in which it may stand still.
//
// A part that never moves again is at rest in some bottom component of the
// state space. In a view, that component shows as a strongly connected set of
// nodes which no sure step leaves, and in which each member either moves or is
// in a state where it may stand still. A state of the part that lies in no such
// set is struck out, which may strike out states of its neighbours in turn. So
// a proof follows the order in which parts wait for each other, from the last.

#include "Prover.h"
#include "StateEquation.h"

#include "Engine/Goal/Rounds.h"

#include "llvm/ADT/MapVector.h"

#include <set>

using namespace wright;

Standstills::Prover::Prover(const Network &Net, uint64_t StateLimit,
                            llvm::BitVector Spared)
    : Net(Net), StateLimit(StateLimit), Spared(std::move(Spared)),
      Cutter(Net, this->Spared, StateLimit, Work), ViewsOf(Net.Parts.size()),
      WideSyncs(Net.Parts.size()) {
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    const Automaton &Table = table(Part);
    Still.emplace_back(Table.numStates(), true);
    Ends.emplace_back(Table.numStates());
    for (StateId S = 0; S < Table.numStates(); ++S) {
      Ends[Part][S] = Table.offers(S, Tick);
      Still[Part][S] = !Table.offers(S, Tau);
    }
    for (auto Use : Cutter.syncsOf(Part))
      if (Cutter.deciders(Use.first).size() > 2 && !this->Spared[Use.first])
        WideSyncs[Part].push_back(Use);
  }
  lookAtPairs(2 * BriefWork);
}

bool Standstills::Prover::lookAtPairs(uint64_t Amount) {
  if (!HasPairsLeft)
    return false;
  Work = Budget(Amount, "", "");
  if (std::exchange(WasCutShort, false))
    scheduleAll();
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
    addView({Part});
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
    for (uint32_t Other : Cutter.neighbours(Part))
      addView({Part, Other});
  propagate();
  if (!rulesOutStuck() && !Work.exhausted() &&
      !std::exchange(AsksOfEnds, true)) {
    scheduleAll();
    propagate();
  }
  HasPairsLeft = Work.exhausted();
  return true;
}

void Standstills::Prover::addView(SmallVector<uint32_t, View::MaxWidth> Parts) {
  llvm::sort(Parts);
  auto [Entry, IsNew] = ViewNumbers.try_emplace(Parts, NoIndex);
  if (!IsNew)
    return;
  View V = Cutter.make(Parts, Work);
  if (!V.Graph) {
    if (Work.exhausted())
      ViewNumbers.erase(Entry);
    return;
  }
  Entry->second = All.size();
  Place.resize(std::max<size_t>(Place.size(), V.Graph->size()), NoIndex);
  All.push_back(std::move(V));
  for (uint32_t Part : Parts) {
    ViewsOf[Part].push_back(Entry->second);
    schedule({Part, Entry->second});
  }
}

/// The nodes that may show in a bottom component in which \p Member rests in
/// one of \p States.
std::vector<uint32_t>
Standstills::Prover::findResting(const View &V, uint32_t Member,
                                 const llvm::BitVector &States) {
  const ViewGraph &Graph = *V.Graph;
  const unsigned Resting = InDeadlock ? (1 << Graph.Width) - 1 : 1 << Member;
  auto CanRest = [&](uint32_t Node) {
    for (unsigned Left = Resting; Left; Left &= Left - 1)
      if (unsigned M = llvm::countr_zero(Left);
          !Still[V.Parts[M]][Graph.at(Node, M)])
        return false;
    return llvm::none_of(Graph.arcs(Node), [&](Arc A) {
      return V.Sure[A.Label] && Graph.Movers[A.Label] & Resting;
    });
  };
  std::vector<uint32_t> Nodes;
  Work.spend(Graph.size());
  for (uint32_t Node = 0; Node < Graph.size(); ++Node)
    if (States[Graph.at(Node, Member)] && CanRest(Node))
      Nodes.push_back(Node);
  while (!InDeadlock && !Nodes.empty() && !Work.exhausted() &&
         dropPassing(V, Member, Nodes)) {
  }
  return Nodes;
}

/// Drops nodes that every run leaves for good while \p Member rests. Returns
/// whether there were any.
bool Standstills::Prover::dropPassing(const View &V, uint32_t Member,
                                      std::vector<uint32_t> &Nodes) {
  const ViewGraph &Graph = *V.Graph;
  for (auto [I, Node] : llvm::enumerate(Nodes))
    Place[Node] = I;
  auto IsKept = [&](Arc A) {
    return Place[A.Target] != NoIndex && !(Graph.Movers[A.Label] >> Member & 1);
  };
  Edges.clear();
  for (uint32_t Node : Nodes)
    for (Arc A : Graph.arcs(Node))
      if (IsKept(A))
        Edges.emplace_back(Place[Node], Place[A.Target]);
  Work.spend(2 * (Nodes.size() + Edges.size()));
  Components Groups = findComponents({Nodes.size(), Edges});

  std::vector<uint8_t> Moving(Groups.Count);
  llvm::BitVector IsLeft(Nodes.size());
  for (auto [I, Node] : llvm::enumerate(Nodes))
    for (Arc A : Graph.arcs(Node))
      if (IsKept(A) && Groups.Of[Place[A.Target]] == Groups.Of[I])
        Moving[Groups.Of[I]] |= Graph.Movers[A.Label];
      else if (V.Sure[A.Label])
        IsLeft.set(I);
  std::vector<uint32_t> Kept;
  for (auto [I, Node] : llvm::enumerate(Nodes)) {
    Place[Node] = NoIndex;
    bool Stays = !IsLeft[I];
    for (uint32_t M = 0; Stays && M < Graph.Width; ++M)
      Stays =
          Moving[Groups.Of[I]] >> M & 1 || Still[V.Parts[M]][Graph.at(Node, M)];
    if (Stays)
      Kept.push_back(Node);
  }
  std::swap(Kept, Nodes);
  return Nodes.size() < Kept.size();
}

/// A join may have more parties than fit a view. A part cannot rest where it
/// offers one that each other party, seen beside it, is bound to offer too.
llvm::BitVector Standstills::Prover::holdToWideSyncs(uint32_t Part) {
  llvm::BitVector Allowed = Still[Part];
  std::map<uint32_t, std::vector<uint32_t>> RestingIn;
  for (auto [Sync, Label] : WideSyncs[Part]) {
    llvm::BitVector Taken(Allowed.size());
    for (StateId S : Allowed.set_bits())
      Taken[S] = table(Part).offers(S, Label);
    for (auto [Other, Theirs] : Cutter.deciders(Sync)) {
      if (Other == Part)
        continue;
      auto Pair =
          ViewNumbers.find({std::min(Part, Other), std::max(Part, Other)});
      if (Pair == ViewNumbers.end() || Pair->second == NoIndex)
        Taken.reset();
      if (Taken.none())
        break;
      const View &V = All[Pair->second];
      const uint32_t Member = V.memberOf(Part);
      auto [Entry, IsNew] = RestingIn.try_emplace(Other);
      if (IsNew)
        Entry->second = findResting(V, Member, Still[Part]);
      Work.spend(Entry->second.size());
      for (uint32_t Node : Entry->second)
        if (!table(Other).offers(V.Graph->at(Node, 1 - Member), Theirs))
          Taken.reset(V.Graph->at(Node, Member));
    }
    Allowed.reset(Taken);
  }
  return Allowed;
}

void Standstills::Prover::schedule(Task T) {
  if (Scheduled.insert(T).second)
    Tasks.push_back(T);
  if (Task Wide{T.first, NoIndex};
      !WideSyncs[T.first].empty() && Scheduled.insert(Wide).second)
    Tasks.push_back(Wide);
}

void Standstills::Prover::scheduleAll() {
  for (auto [Index, V] : llvm::enumerate(All))
    for (uint32_t Part : V.Parts)
      schedule({Part, Index});
}

void Standstills::Prover::narrow(uint32_t Part,
                                 const llvm::BitVector &Allowed) {
  if (!Still[Part].test(Allowed))
    return;
  if (InDeadlock)
    Trail.emplace_back(Part, Still[Part]);
  Still[Part] &= Allowed;
  HasConflict |= InDeadlock && Still[Part].none();
  Work.spend(ViewsOf[Part].size());
  for (uint32_t Index : ViewsOf[Part])
    for (uint32_t Other : All[Index].Parts)
      if (Other != Part)
        schedule({Other, Index});
}

/// Returns false if some part has no state left in a deadlock.
bool Standstills::Prover::propagate() {
  for (; !Tasks.empty(); Tasks.pop_front()) {
    auto [Part, Index] = Tasks.front();
    Scheduled.erase({Part, Index});
    if (HasConflict || !Work.spend(8) || Still[Part].none())
      continue;
    if (Index == NoIndex) {
      narrow(Part, holdToWideSyncs(Part));
      continue;
    }
    const View &V = All[Index];
    const uint32_t Member = V.memberOf(Part);
    // Most of a view has the part idle, where it may well rest.
    llvm::BitVector Asked = InDeadlock || (AsksOfEnds && V.Parts.size() <= 2)
                                ? Still[Part]
                                : unfinished(Part);
    if (Asked.none())
      continue;
    llvm::BitVector Allowed = llvm::BitVector(Asked).flip();
    for (uint32_t Node : findResting(V, Member, Asked))
      Allowed.set(V.Graph->at(Node, Member));
    narrow(Part, Allowed);
  }
  WasCutShort |= !InDeadlock && Work.exhausted();
  return !std::exchange(HasConflict, false);
}

/// Adds the part that is tied most closely to \p Parts, away from the first.
/// That closes the shortest circles, such as a request and its reply.
bool Standstills::Prover::grow(SmallVectorImpl<uint32_t> &Parts) const {
  llvm::SmallMapVector<uint32_t, unsigned, 16> Ties;
  for (uint32_t Part : llvm::reverse(Parts))
    for (uint32_t Other : Cutter.neighbours(Part))
      if (!llvm::is_contained(Parts, Other) &&
          (Part != Parts.front() || Ties.contains(Other)))
        ++Ties[Other];
  if (Ties.empty())
    return false;
  auto Score = [&](std::pair<uint32_t, unsigned> Tie) {
    return std::pair(Tie.second, -int64_t(Cutter.neighbours(Tie.first).size()));
  };
  Parts.push_back(llvm::max_element(Ties, [&](auto A, auto B) {
                    return Score(A) < Score(B);
                  })->first);
  return true;
}

void Standstills::Prover::widen(uint64_t Amount) {
  Work = Budget(Amount, "", "");
  if (std::exchange(WasCutShort, false)) {
    scheduleAll();
    propagate();
  }
  auto WaitsFor = [&](uint32_t Part) {
    llvm::BitVector Offered(table(Part).Labels.size()),
        States = unfinished(Part);
    for (StateId S : States.set_bits())
      for (Arc A : table(Part).arcs(S))
        Offered.set(A.Label);
    std::set<uint32_t> Others;
    for (auto [Sync, Label] : Cutter.syncsOf(Part))
      if (Offered[Label] && Cutter.deciders(Sync).size() <= 2)
        for (Network::Party P : Cutter.deciders(Sync))
          Others.insert(P.Part);
    Others.erase(Part);
    return Others;
  };
  for (size_t Width : {3, 4, 6, 8}) {
    for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
      for (uint32_t Other : WaitsFor(Part)) {
        SmallVector<uint32_t, View::MaxWidth> Parts{Part, Other};
        while (Parts.size() < Width &&
               Work.spend(Cutter.neighbours(Parts.back()).size()) &&
               grow(Parts)) {
        }
        addView(Parts);
      }
      propagate();
      if (Work.exhausted())
        return;
    }
  }
}

void Standstills::Prover::assumeWithin(uint32_t Part,
                                       const llvm::BitVector &States) {
  Work = Budget(ThoroughWork, "", "");
  narrow(Part, States);
  propagate();
}

SmallVector<uint32_t> Standstills::Prover::hubsFirst() const {
  auto Order = llvm::to_vector(llvm::seq<uint32_t>(Still.size()));
  llvm::stable_sort(Order, [&](uint32_t A, uint32_t B) {
    return Cutter.neighbours(A).size() > Cutter.neighbours(B).size();
  });
  return Order;
}

/// Strikes out the states in which a part cannot wait with each neighbour where
/// its view has it. So a server that owes a reply to one of many finds one that
/// is ready. Such parts meet many others, and come first.
void Standstills::Prover::count() {
  constexpr unsigned MaxQueries = 1024, CostOfMiss = 32;
  auto Equation = rulesOutStuck() ? nullptr : StateEquation::of(Net);
  if (!Equation)
    return;
  Work = Budget(ThoroughWork, "", "");
  Budget Queries(MaxQueries, "", "");
  for (uint32_t Part : hubsFirst()) {
    for (StateId S = 0; S < Still[Part].size(); ++S) {
      if (!Still[Part][S] || Ends[Part][S])
        continue;
      std::vector<StateEquation::Choice> Around;
      llvm::BitVector Only(Still[Part].size());
      Only.set(S);
      for (uint32_t Index : ViewsOf[Part]) {
        if (const View &V = All[Index]; V.Parts.size() == 2) {
          const uint32_t Other = 1 - V.memberOf(Part);
          Around.push_back({V.Parts[Other], {}});
          for (uint32_t Node : findResting(V, 1 - Other, Only))
            Around.back().States.push_back(V.Graph->at(Node, Other));
        }
      }
      std::optional<bool> MayWait = Equation->mayWait(Part, S, Around);
      if (MayWait == false) {
        narrow(Part, llvm::BitVector(Still[Part]).reset(S));
        propagate();
      }
      if (!MayWait || !Queries.spend(*MayWait ? CostOfMiss : 1))
        return;
    }
  }
}

void Standstills::Prover::lookAtRounds() {
  Work = Budget(ThoroughWork, "", "");
  const FlatNetwork Flat(Net);
  PartStates All = Still;
  for (llvm::BitVector &States : All)
    States.set();
  Budget ForCounts(SearchWork, "", "");
  Narrower Counts(Flat, std::move(All), ForCounts);
  Rounds Inductive(Net, Counts, ForCounts);
  for (uint32_t Part = 0; Part < Still.size() && Inductive.work() < SearchWork;
       ++Part)
    narrow(Part, Inductive.findUnreached(Part, Still[Part], StateLimit).flip());
  propagate();
}

Standstills::Standstills(const Network &Net, uint64_t StateLimit)
    : Impl(std::make_unique<Prover>(Net, StateLimit,
                                    llvm::BitVector(Net.Syncs.size()))) {}
Standstills::~Standstills() = default;

bool Standstills::finishPairs() { return Impl->lookAtPairs(Prover::PairWork); }

bool Standstills::widen(Effort How) {
  size_t Before = Impl->countStill();
  if (How == Brief)
    Impl->widen(Prover::BriefWork);
  if (How == Thorough || Impl->countStill() < Before)
    Impl->widen(Prover::ThoroughWork);
  return Impl->countStill() < Before;
}
void Standstills::count(Effort How) {
  How == Brief ? Impl->countAmongResting() : Impl->count();
}
void Standstills::drain() { Impl->drain(); }
bool Standstills::lookAtRounds() {
  size_t Before = Impl->countStill();
  Impl->lookAtRounds();
  return Impl->countStill() < Before;
}
void Standstills::assumeNoDeadlock() { Impl->assumeNoDeadlock(); }
void Standstills::assumeWithin(uint32_t Part, const llvm::BitVector &States) {
  Impl->assumeWithin(Part, States);
}
Standstills::Suspicion Standstills::countDeadlock(Effort How) {
  return Impl->countDeadlock(How);
}
llvm::BitVector Standstills::mayBeStuck(uint32_t Part) const {
  return Impl->unfinished(Part);
}
bool Standstills::rulesOutStuck() const { return Impl->rulesOutStuck(); }
Standstills::Suspicion Standstills::suspectDeadlock() {
  return Impl->suspectDeadlock();
}
