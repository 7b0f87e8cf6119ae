// A run is improved by searching again without its detours: without all at
// once, and then by halves.

#include "Engine/PlainRuns.h"

#include "Focus.h"

#include "Engine/Ways.h"

#include "llvm/Support/Allocator.h"

using namespace wright;

/// Follows one table. Most parts do the same in many runs, so it remembers.
class PlainRuns::Walker {
public:
  explicit Walker(const Automaton &Table) : Space(Table) {}

  /// The table's arcs on every way, in ascending order, and those of one way.
  struct Trail {
    ArrayRef<uint32_t> Every, One;
  };
  /// It is valid until the next call.
  Trail follow(ArrayRef<LabelId> Labels) {
    constexpr size_t MostBytes = 1 << 20;
    if (auto Known = Trails.find(Labels); Known != Trails.end())
      return Known->second;
    if (Memory.getBytesAllocated() > MostBytes) {
      Trails.clear();
      Memory.Reset();
    }
    Walk.start(Space.initial());
    for (LabelId Label : Labels) {
      Walk.settle();
      Walk.take(Label);
    }
    std::vector<uint32_t> Every, One;
    llvm::BitVector Useful = Walk.findUseful();
    for (const Ways::Link &L : Walk.links())
      if (Useful[L.To])
        Every.push_back(L.Taken.Cause);
    sortUnique(Every);
    for (const Step &Taken : Walk.wayTo(Walk.lastLayer()))
      One.push_back(Taken.Cause);
    return Trails[Labels.copy(Memory)] = {ArrayRef(Every).copy(Memory),
                                          ArrayRef(One).copy(Memory)};
  }

private:
  ExplicitSpace Space;
  Ways Walk{Space};
  llvm::BumpPtrAllocator Memory;
  llvm::DenseMap<ArrayRef<LabelId>, Trail> Trails;
};

PlainRuns::PlainRuns(const Network &Net)
    : Flat(Net), Search(Net, &IsDetour), Owing(Net),
      Alone(std::make_unique<Focus>(Flat)), Ranks(Flat.Source.size()),
      IsOption(Ranks.size()), IsDetour(Ranks.size()) {
  llvm::DenseMap<const Automaton *, std::shared_ptr<Walker>> OfTable;
  for (auto [Part, P] : llvm::enumerate(Net.Parts)) {
    rankOptions(Part);
    std::shared_ptr<Walker> &Own = OfTable[P.Table.get()];
    if (!Own)
      Own = std::make_shared<Walker>(*P.Table);
    Walkers.push_back(Own);
  }
  std::vector<Digraph::Edge> Edges(Ranks.size());
  for (uint32_t Arc = 0, First = 0; Arc < Ranks.size(); ++Arc) {
    First = Flat.Source[Arc] == Flat.Source[First] ? First : Arc;
    Edges[First + Ranks[Arc]] = {Flat.Source[Arc], Arc};
  }
  Ranked = Digraph(Flat.FirstState.back(), Edges);
}

PlainRuns::~PlainRuns() = default;

void PlainRuns::rankOptions(uint32_t Part) {
  const Automaton &Table = *Flat.Net.Parts[Part].Table;
  auto IsAlone = [&](uint32_t Sync) {
    return llvm::all_of(Flat.parties(Sync), [&](Network::Party P) {
      return P.Part == Part || Flat.Net.Parts[P.Part].Owner == NoIndex;
    });
  };
  // What the part initiates comes first, then what it awaits, then the end.
  auto Urgency = [&](uint32_t Arc) {
    ArcInfo Info = Flat.info(Arc);
    LabelId Label = Flat.own(Arc).Label;
    return Label == Tau || Info.Marked || Info.Flow == Direction::Output ? 0
           : Label == Tick                                               ? 2
                                                                         : 1;
  };
  std::vector<SmallVector<uint32_t, 2>> Order(Table.numStates());
  std::vector<Digraph::Edge> Onward;
  for (StateId S = 0; S < Table.numStates(); ++S) {
    for (uint32_t Arc : Flat.arcsOf(Flat.FirstState[Part] + S)) {
      Order[S].push_back(Arc);
      IsOption[Arc] = Urgency(Arc) == 0 ||
                      (Urgency(Arc) == 1 &&
                       llvm::all_of(Flat.SyncsOf[Flat.Label[Arc]], IsAlone));
    }
    llvm::stable_sort(Order[S], [&](uint32_t A, uint32_t B) {
      return Urgency(A) < Urgency(B);
    });
    if (!Order[S].empty() && S != Table.Initial && !Table.offers(S, Tick))
      Onward.emplace_back(S, Flat.own(Order[S].front()).Target);
  }

  // First arcs lead each state to an end, to the start or into a loop. A loop
  // is left by its first option that does not lead back.
  Digraph Next(Table.numStates(), Onward);
  Components Loops = findComponents(Next);
  Digraph Members = Loops.members();
  std::vector<uint32_t> Fate(Loops.Count);
  for (uint32_t Group = 0; Group < Loops.Count; ++Group) {
    ArrayRef<uint32_t> After = Next[Members[Group].front()];
    Fate[Group] = After.empty() || Loops.Of[After[0]] == Group
                      ? Group
                      : Fate[Loops.Of[After[0]]];
  }
  for (uint32_t Group = 0; Group < Loops.Count; ++Group) {
    if (Fate[Group] != Group || Next[Members[Group].front()].empty())
      continue;
    for (StateId S : Members[Group]) {
      auto *Exit = llvm::find_if(Order[S], [&](uint32_t Arc) {
        return IsOption[Arc] && Fate[Loops.Of[Flat.own(Arc).Target]] != Group;
      });
      if (Exit != Order[S].end()) {
        std::rotate(Order[S].begin(), Exit, Exit + 1);
        break;
      }
    }
  }

  for (ArrayRef<uint32_t> Arcs : Order) {
    bool HasPlain = false;
    for (auto [Rank, Arc] : llvm::enumerate(Arcs)) {
      Ranks[Arc] = Rank;
      IsDetour[Arc] = IsOption[Arc] && std::exchange(HasPlain, true);
    }
  }
}

PlainRuns::Replay PlainRuns::replay(ArrayRef<uint32_t> Run) {
  std::vector<Digraph::Edge> Edges;
  Edges.reserve(3 * Run.size());
  for (uint32_t Sync : Run)
    for (auto [Part, Label] : Flat.parties(Sync))
      Edges.emplace_back(Part, Label);
  Digraph LabelsOf(Flat.Net.Parts.size(), Edges);
  Replay Result;
  Result.Arcs.reserve(Edges.size());
  for (uint32_t Part = 0; Part < LabelsOf.size(); ++Part) {
    if (LabelsOf[Part].empty())
      continue;
    auto [Every, One] = Walkers[Part]->follow(LabelsOf[Part]);
    const uint32_t First = Flat.FirstArc[Part];
    for (uint32_t Arc : Every)
      Result.Arcs.push_back(First + Arc);
    for (uint32_t Arc : One)
      if (IsDetour[First + Arc])
        Result.Detours.push_back(First + Arc);
  }
  return Result;
}

void PlainRuns::spareDetours(const Monitor &Goal, GoalSearch::Answer &Found,
                             uint64_t StateLimit) {
  if (!canAfford())
    return;
  auto DetoursOf = [&](ArrayRef<uint32_t> Run) {
    constexpr uint64_t PerStep = 8;
    Spared += PerStep * Run.size();
    return replay(Run).Detours;
  };
  std::vector<uint32_t> Detours = DetoursOf(Found.Run);
  llvm::BitVector Avoided(Ranks.size()), Tried(Ranks.size());
  if (Goal.Gate)
    Tried.set(Flat.FirstArc[Goal.Gate->Part] + Goal.Gate->Arc);
  auto Without = [&](ArrayRef<uint32_t> Some) {
    llvm::BitVector More = Avoided;
    for (uint32_t Arc : Some)
      for (uint32_t Later : Ranked[Flat.Source[Arc]].drop_front(Ranks[Arc]))
        More[Later] = More[Later] || IsDetour[Later];
    return More;
  };
  if (Detours.empty())
    return;
  Alone->setGoal(Goal);
  for (uint32_t Arc : Detours)
    if (!Tried[Arc] &&
        !Alone->hasWay(Flat.PartOfState[Flat.Source[Arc]], Without(Arc)))
      Tried.set(Arc);
  auto Spare = [&](ArrayRef<uint32_t> Some) {
    llvm::BitVector More = Without(Some);
    const uint64_t Before = Search.work();
    GoalSearch::Answer Other = Search.findAvoiding(Goal, More, StateLimit);
    Spared += Search.work() - Before;
    if (Other.Kind != GoalSearch::Answer::Found)
      return false;
    std::vector<uint32_t> Its = DetoursOf(Other.Run);
    // As many detours are better if the plain option led deeper.
    if (std::pair(Its.size(), Found.Run.size()) >=
        std::pair(Detours.size(), Other.Run.size()))
      return false;
    std::tie(Found, Detours, Avoided) =
        std::tuple(std::move(Other), std::move(Its), std::move(More));
    return true;
  };
  std::vector<std::vector<uint32_t>> Groups;
  while (canAfford()) {
    std::vector<uint32_t> Some = Detours;
    if (!Groups.empty()) {
      Some = std::move(Groups.back());
      Groups.pop_back();
    }
    const bool IsAll = Some == Detours;
    llvm::erase_if(Some, [&](uint32_t Arc) {
      return Tried[Arc] || !llvm::is_contained(Detours, Arc);
    });
    if (Some.empty() && IsAll)
      return;
    if (Some.empty())
      continue;
    if (Spare(Some) || Some.size() == 1) {
      for (uint32_t Arc : Some)
        Tried.set(Arc);
      continue;
    }
    auto Middle = Some.begin() + Some.size() / 2;
    Groups.emplace_back(Middle, Some.end());
    Groups.emplace_back(Some.begin(), Middle);
  }
}

GoalSearch::Answer PlainRuns::find(const Monitor &Goal, uint64_t StateLimit,
                                   bool IsBrief) {
  constexpr uint64_t AtFirst = 3'000'000;
  const uint64_t Before = Search.work();
  GoalSearch::Answer Found = Search.find(Goal, StateLimit, IsBrief);
  Allowed = std::max(Allowed, AtFirst) + Search.work() - Before;
  if (Found.Kind != GoalSearch::Answer::Found)
    return Found;
  spareDetours(Goal, Found, StateLimit);
  if (!Found.End.empty())
    runOn(Found, StateLimit);
  return Found;
}
