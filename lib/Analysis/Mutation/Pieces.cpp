// A subset construction on demand. Unlike Subsets, it gives a model and all its
// mutants one numbering, and lists a node's events without making their
// targets. So a part with a hundred branches costs only the nodes that are met.

#include "Analysis/Mutation/Pieces.h"

#include "wright/Support/Numbering.h"

#include "llvm/ADT/SetVector.h"

using namespace wright;

/// The states of a cluster, and the sets of them that are nodes. A state has a
/// word for each part, or none after the Tick.
class Piece::Sets {
public:
  Sets(const Cluster &C, ArrayRef<Direction> Flow, uint64_t StateLimit,
       bool &IsLost);

  const Automaton &table(uint32_t Part) const { return *Net.Parts[Part].Table; }
  /// Whether no state of the cluster has \p Part stay in \p Local.
  bool isPassed(uint32_t Part, StateId Local, const Patch *Change) const;
  StateId initial(const Patch *Change);
  /// Adds the states that \p Sync leads to from \p From.
  void take(StateId From, uint32_t Sync, const Patch *Change,
            SmallVectorImpl<StateId> &Out);
  /// The node of \p Seeds and what they reach unseen.
  StateId close(ArrayRef<StateId> Seeds, const Patch *Change);
  void describe(StateId Node, const Patch *Change, Row &Out);
  StateId checked(StateId Node) {
    IsLost |= Node == Lost;
    return Node;
  }

  TupleTable<StateId> States, Nodes;

private:
  ArrayRef<Arc> arcs(uint32_t Part, StateId Local, const Patch *Change) const;
  StateId pass(uint32_t Part, StateId Local, const Patch *Change) const;
  /// Visits each Sync of \p Among that \p From allows, and some twice.
  void forEachSync(StateId From, ArrayRef<Digraph> Among, const Patch *Change,
                   function_ref<void(uint32_t)> Visit) const;
  bool isSilent(uint32_t Sync) const { return Syncs[Sync].Event == Tau; }
  /// The states that one unseen step leads to from \p From.
  SmallVector<StateId> stepUnseen(StateId From, const Patch *Change);

  const Network &Net;
  ArrayRef<Direction> Flow;
  /// In the network's events, or Tau. Those of Net are followed by the Tick and
  /// by each part's own Tau.
  std::vector<Network::Sync> Syncs;
  /// By part and label: its Syncs, and those that are silent.
  std::vector<Digraph> SyncsOf, SilentOf;
  uint64_t StateLimit;
  Patience Allowance{StateLimit};
  StateId Lost = NoIndex;
  bool &IsLost;
};

Piece::Sets::Sets(const Cluster &C, ArrayRef<Direction> Flow,
                  uint64_t StateLimit, bool &IsLost)
    : Net(C.Inside), Flow(Flow), Syncs(Net.Syncs), StateLimit(StateLimit),
      IsLost(IsLost) {
  for (Network::Sync &S : Syncs)
    S.Event = C.Events[Net.visibleLabel(S)];
  Syncs.push_back({Tick, {}});
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part) {
    Syncs[Net.Syncs.size()].Parties.push_back({Part, Tick});
    Syncs.push_back({Tau, {{Part, Tau}}});
  }
  std::vector<std::vector<Digraph::Edge>> Edges(Net.Parts.size());
  for (auto [Index, S] : llvm::enumerate(Syncs))
    for (auto [Part, Label] : S.Parties)
      Edges[Part].emplace_back(Label, Index);
  for (auto [Part, Own] : llvm::enumerate(Edges)) {
    SyncsOf.emplace_back(table(Part).Labels.size(), Own);
    std::erase_if(Own, [&](Digraph::Edge E) { return !isSilent(E.second); });
    SilentOf.emplace_back(table(Part).Labels.size(), Own);
  }
}

ArrayRef<Arc> Piece::Sets::arcs(uint32_t Part, StateId Local,
                                const Patch *Change) const {
  if (Change && Change->Part == Part && Local == Change->Source)
    return Change->Arcs;
  if (Change && Change->Part == Part && Local == Change->Between)
    return Change->Second;
  return table(Part).arcs(Local);
}

/// The unseen steps that branches must take would multiply their states.
bool Piece::Sets::isPassed(uint32_t Part, StateId Local,
                           const Patch *Change) const {
  ArrayRef<Arc> Own = arcs(Part, Local, Change);
  if (Net.Parts.size() == 1 || Own.size() != 1 ||
      (Change && Change->Part == Part && Local == Change->Source))
    return false;
  ArrayRef<uint32_t> Ways = SyncsOf[Part][Own[0].Label];
  return Ways.size() == 1 && isSilent(Ways[0]) &&
         Syncs[Ways[0]].Parties.size() == 1;
}

StateId Piece::Sets::pass(uint32_t Part, StateId Local,
                          const Patch *Change) const {
  // They may form a cycle, and to stop early does no harm.
  constexpr unsigned MostHops = 16;
  for (unsigned Hops = 0; Hops < MostHops && isPassed(Part, Local, Change);
       ++Hops)
    Local = arcs(Part, Local, Change)[0].Target;
  return Local;
}

StateId Piece::Sets::initial(const Patch *Change) {
  SmallVector<StateId> Locals;
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
    Locals.push_back(pass(Part, table(Part).Initial, Change));
  return States.intern(Locals);
}

void Piece::Sets::forEachSync(StateId From, ArrayRef<Digraph> Among,
                              const Patch *Change,
                              function_ref<void(uint32_t)> Visit) const {
  const ArrayRef<StateId> Locals = States[From];
  auto Joins = [&](Network::Party P) {
    return llvm::any_of(arcs(P.Part, Locals[P.Part], Change),
                        [&](Arc A) { return A.Label == P.Label; });
  };
  for (auto [Part, Local] : llvm::enumerate(Locals))
    for (const Arc &A : arcs(Part, Local, Change))
      for (uint32_t Sync : Among[Part][A.Label])
        if (ArrayRef<Network::Party> Parties = Syncs[Sync].Parties;
            Parties[0].Part == Part && llvm::all_of(Parties.slice(1), Joins))
          Visit(Sync);
}

void Piece::Sets::take(StateId From, uint32_t Sync, const Patch *Change,
                       SmallVectorImpl<StateId> &Out) {
  if (Syncs[Sync].Event == Tick)
    return Out.push_back(States.intern({}));
  const ArrayRef<StateId> Before = States[From];
  SmallVector<SmallVector<StateId, 4>, 1> All, More;
  All.emplace_back(Before);
  for (auto [Part, Label] : Syncs[Sync].Parties) {
    bool IsFirst = true;
    for (const Arc &A : arcs(Part, Before[Part], Change)) {
      if (A.Label != Label)
        continue;
      for (SmallVector<StateId, 4> &Locals : All)
        (IsFirst ? Locals : More.emplace_back(Locals))[Part] =
            pass(Part, A.Target, Change);
      IsFirst = false;
    }
    llvm::append_range(All, std::exchange(More, {}));
    // One more than the limit is enough for close() to give up.
    if (All.size() > StateLimit && Net.Parts.size() > 1) {
      sortUnique(All);
      All.truncate(std::min<uint64_t>(All.size(), StateLimit + 1));
    }
  }
  for (ArrayRef<StateId> Locals : All)
    Out.push_back(States.intern(Locals));
}

SmallVector<StateId> Piece::Sets::stepUnseen(StateId From,
                                             const Patch *Change) {
  SmallVector<uint32_t> Silent;
  forEachSync(From, SilentOf, Change, [&](uint32_t Sync) {
    if (!llvm::is_contained(Silent, Sync))
      Silent.push_back(Sync);
  });
  SmallVector<StateId> Next;
  for (uint32_t Sync : Silent)
    take(From, Sync, Change, Next);
  return Next;
}

StateId Piece::Sets::close(ArrayRef<StateId> Seeds, const Patch *Change) {
  llvm::SmallSetVector<StateId, 8> Members(Seeds.begin(), Seeds.end());
  // A wide state costs more, so fewer fit the same limit.
  constexpr size_t PartsPerState = 16;
  const uint64_t Limit =
      Allowance.states() / (1 + Net.Parts.size() / PartsPerState);
  for (size_t I = 0; I < Members.size(); ++I) {
    // One part has no product, so its own size is its limit.
    if (Members.size() > Limit && Net.Parts.size() > 1) {
      Allowance.spend();
      return Lost = Nodes.intern({});
    }
    const SmallVector<StateId> Next = stepUnseen(Members[I], Change);
    Members.insert(Next.begin(), Next.end());
  }
  auto Sorted = Members.takeVector();
  llvm::sort(Sorted);
  return Nodes.intern(Sorted);
}

/// As in a reduced table, several parts are stable in a cycle of unseen steps
/// that has no way out, since one branch's steps do not hold up the others.
void Piece::Sets::describe(StateId Node, const Patch *Change, Row &Out) {
  const ArrayRef<StateId> Members = Nodes[Node];
  std::vector<Digraph::Edge> Unseen;
  for (auto [I, S] : llvm::enumerate(Members))
    for (StateId Next : stepUnseen(S, Change))
      Unseen.emplace_back(I,
                          llvm::lower_bound(Members, Next) - Members.begin());
  const Components Cycles = findComponents({Members.size(), Unseen});
  llvm::BitVector IsStable(Cycles.Count, true);
  for (auto [From, To] : Unseen)
    if (Cycles.Of[From] != Cycles.Of[To] || Net.Parts.size() == 1)
      IsStable.reset(Cycles.Of[From]);
  std::vector<Offers::Set> Offered(Cycles.Count);
  for (auto [I, S] : llvm::enumerate(Members))
    forEachSync(S, SyncsOf, Change, [&, I = I, S = S](uint32_t Sync) {
      const LabelId Event = Syncs[Sync].Event;
      if (Flow[Event] != Direction::None)
        Out.Ways.push_back({Event, S, Sync});
      if (Flow[Event] == Direction::Output)
        Offered[Cycles.Of[I]].push_back(Event);
    });
  Offers All;
  bool MayBeSilent = false;
  for (uint32_t Cycle : IsStable.set_bits()) {
    MayBeSilent |= Offered[Cycle].empty();
    All.Acceptances.push_back(std::move(Offered[Cycle]));
  }
  if (!MayBeSilent) {
    All.normalize();
    Out.Outputs = std::move(All.Acceptances);
  }
  sortUnique(Out.Ways);
  for (const auto &Way : Out.Ways)
    if (Out.Events.empty() || Out.Events.back() != Way[0])
      Out.Events.push_back(Way[0]);
  Out.Targets.resize(Out.Events.size(), NoIndex);
  Out.index();
}

void Piece::View::index() {
  constexpr size_t FewEvents = 8;
  if (Events.size() <= FewEvents)
    return;
  Bits.resize(Events.back() + 1);
  for (LabelId Event : Events)
    Bits.set(Event);
}

Piece::Piece(const Oracle::Part &Listed, const Cluster &C,
             ArrayRef<Direction> Flow)
    : Start(0) {
  for (StateId Node = 0; Node < Listed.Table.numStates(); ++Node) {
    Row &New = *Rows.emplace_back(std::make_unique<Row>());
    SmallVector<Arc> Arcs;
    for (const Arc &A : Listed.Table.arcs(Node))
      if (Flow[C.Events[A.Label]] != Direction::None)
        Arcs.push_back({C.Events[A.Label], A.Target});
    llvm::sort(Arcs);
    for (auto [Event, Target] : Arcs) {
      New.Events.push_back(Event);
      New.Targets.push_back(Target);
    }
    New.index();
    Offers All;
    for (ArrayRef<LabelId> Offer : Listed.Offers[Node])
      for (Offers::Set &Own = All.Acceptances.emplace_back();
           LabelId Label : Offer)
        Own.push_back(C.Events[Label]);
    All.normalize();
    New.Outputs = std::move(All.Acceptances);
  }
}

Piece::Piece(const Cluster &C, ArrayRef<Direction> Flow, uint64_t StateLimit,
             bool &IsLost)
    : Shared(std::make_shared<Sets>(C, Flow, StateLimit, IsLost)) {
  start();
}

Piece::Piece(const Piece &Model, const Slip &Mistake)
    : Shared(Model.Shared), Model(&Model) {
  const Automaton &Table = Shared->table(Mistake.Part);
  auto [First, Second] = Mistake.arcsIn(Table);
  Change = {Mistake.Part,
            Mistake.Source,
            Table.numStates(),
            Table.arcs(Mistake.Source),
            Second,
            !Shared->isPassed(Mistake.Part, Mistake.Source, nullptr)};
  Change->Arcs[Mistake.Arc - Table.First[Mistake.Source]] = First;
}

StateId Piece::start() const {
  if (isListed())
    return Start;
  if (Start == NoIndex)
    Start = hasSite() && !isTouched(0)
                ? 0
                : Shared->close(Shared->initial(patch()), patch());
  return Shared->checked(Start);
}

bool Piece::isTouched(StateId Node) const {
  if (!hasSite())
    return true;
  auto Has = [&](StateId S) {
    ArrayRef<StateId> Locals = Shared->States[S];
    return !Locals.empty() && (Locals[Change->Part] == Change->Source ||
                               Locals[Change->Part] == Change->Between);
  };
  ArrayRef<StateId> Members = Shared->Nodes[Node];
  if (Members.size() == 1)
    return Has(Members[0]);
  auto [Entry, IsNew] = Touched.try_emplace(Node);
  if (IsNew)
    Entry->second = llvm::any_of(Members, Has);
  return Entry->second;
}

Piece::Row &Piece::findRow(StateId Node) const {
  LastNode = Node;
  if (!isTouched(Node))
    return *(LastRow = &Model->rowOf(Node));
  std::unique_ptr<Row> &Own = OwnRows[Node];
  if (!Own)
    Shared->describe(Node, patch(), *(Own = std::make_unique<Row>()));
  return *(LastRow = Own.get());
}

Piece::Row &Piece::addRow(StateId Node) const {
  Rows.resize(Shared->Nodes.size());
  Shared->describe(Node, nullptr, *(Rows[Node] = std::make_unique<Row>()));
  return *Rows[Node];
}

StateId Piece::after(StateId Node, LabelId Event) const {
  Row &Own = rowOf(Node);
  auto Found = llvm::lower_bound(Own.Events, Event);
  if (Found == Own.Events.end() || *Found != Event)
    return NoIndex;
  StateId &Known = Own.Targets[Found - Own.Events.begin()];
  if (isListed())
    return Known;
  auto Follow = [&] {
    SmallVector<StateId> Seeds;
    for (auto Way = llvm::lower_bound(Own.Ways, std::array{Event, 0U, 0U});
         Way != Own.Ways.end() && (*Way)[0] == Event; ++Way)
      Shared->take((*Way)[1], (*Way)[2], patch(), Seeds);
    if (Seeds.size() > 1)
      return Shared->close(Seeds, patch());
    auto [Entry, IsNew] = Closures.try_emplace(Seeds[0]);
    return IsNew ? Entry->second = Shared->close(Seeds, patch())
                 : Entry->second;
  };
  // The row is then the model's, and so is the target unless the slip is in it.
  if (Model && !isTouched(Node)) {
    const StateId Usual = Model->after(Node, Event);
    if (!isTouched(Usual))
      return Usual;
    auto [Entry, IsNew] = Entries.try_emplace({Node, Event});
    return Shared->checked(IsNew ? Entry->second = Follow() : Entry->second);
  }
  return Shared->checked(Known != NoIndex ? Known : Known = Follow());
}

std::vector<std::pair<uint32_t, StateId>> Piece::localsOf(StateId Node) const {
  std::vector<std::pair<uint32_t, StateId>> All;
  for (StateId S : Shared->Nodes[Node])
    for (auto [Part, Local] : llvm::enumerate(Shared->States[S]))
      All.emplace_back(Part, Local);
  if (Shared->Nodes[Node].size() > 1)
    sortUnique(All);
  return All;
}

/// Parts that meet in ignored events have many states that only a reduction
/// merges.
static bool meetsUnseen(const Network &Inside) {
  return llvm::any_of(Inside.Syncs, [&](const Network::Sync &S) {
    return S.Event != Tau && Inside.isSilent(S) && S.Parties.size() > 1;
  });
}

Observed::Observed(const Network &Net, const Alphabet &Names,
                   uint64_t StateLimit)
    : Parties(Net.Events.size()), Names(Names), StateLimit(StateLimit),
      PlaceOf(Net.Parts.size()) {
  Network Shown = Net;
  Shown.Hidden = Names.hidden();
  Clusters = findClusters(Shown);
  KnowsOffers.resize(Clusters.size());
  for (LabelId Event = 0; Event < Net.Events.size(); ++Event)
    Flow.push_back(Event == Tau ? Direction::None : Names.directionOf(Event));
  for (auto [Index, C] : llvm::enumerate(Clusters)) {
    for (auto [Place, Part] : llvm::enumerate(C.Parts))
      PlaceOf[Part] = {Index, Place};
    for (LabelId Own = Tick; Own < C.Events.size(); ++Own)
      if (!C.Inside.Hidden[Own])
        Parties[C.Events[Own]].push_back(Index);
    if (!meetsUnseen(C.Inside)) {
      Pieces.emplace_back(C, Flow, StateLimit, IsLost);
      continue;
    }
    std::optional<Oracle::Part> Own = Oracle::describe(C, Names, {StateLimit});
    if (!Own)
      return;
    KnowsOffers[Index] = Own->KnowsOffers;
    Pieces.emplace_back(*Own, C, Flow);
  }
  for (auto [Event, Own] : llvm::enumerate(Parties))
    if (!Own.empty() && llvm::all_of(Own, [&, Event = Event](uint32_t Index) {
          return Pieces[Index].allows(0, Event);
        }))
      AtFirst.push_back(Event);
  IsWhole = !IsLost;
}

std::optional<Piece> Observed::mutant(Slip Mistake) const {
  const uint32_t Index = pieceOf(Mistake.Part);
  Mistake.Part = placeOf(Mistake.Part);
  if (!Pieces[Index].isListed())
    return Piece(Pieces[Index], Mistake);
  Cluster Wrong = Clusters[Index];
  std::shared_ptr<const Automaton> &Table =
      Wrong.Inside.Parts[Mistake.Part].Table;
  Table = std::make_shared<Automaton>(Mistake.applyTo(*Table));
  std::optional<Oracle::Part> Own =
      Oracle::describe(Wrong, Names, {StateLimit});
  if (!Own || (!Own->KnowsOffers && KnowsOffers[Index]))
    return std::nullopt;
  return Piece(*Own, Wrong, Flow);
}
