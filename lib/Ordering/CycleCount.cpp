// Chen and Xiao's strategy: enumerate the cycles of a component, then cut the
// weak link that lies on most of them until none is left.

#include "Heuristics.h"

#include <queue>

using namespace wright;
using namespace wright::order;

namespace {

/// Cycles, each as its weak arcs.
struct CycleList {
  /// Pairs of a cycle and an arc on it.
  std::vector<Digraph::Edge> Members;
  uint32_t Count = 0;

  void add(const Knot &K, ArrayRef<uint32_t> Arcs) {
    for (uint32_t A : Arcs)
      if (K.Arcs[A].IsWeak)
        Members.emplace_back(Count, A);
    ++Count;
  }
  bool isWithin(uint64_t MaxCycles) const {
    return Count <= MaxCycles && Members.size() <= CycleCaps::MaxMembers;
  }
};

/// Johnson's enumeration of elementary cycles. O((nodes + arcs) (cycles + 1)),
/// apart from one search for each start that lies on no further cycle.
class CycleEnumerator {
public:
  CycleEnumerator(const Knot &K, Budget &Work)
      : K(K), Work(Work), Blocked(K.Out.size()), Deleted(K.Out.size()),
        Waiting(K.Out.size()), ArcsIn(K.Out.size()) {
    for (const Knot::Arc &A : K.Arcs)
      ++ArcsIn[A.To];
  }

  /// Returns false as soon as there are too many.
  bool run(uint64_t MaxCycles, CycleList &Cycles) {
    for (uint32_t Start = 0; Start < K.Out.size(); ++Start) {
      if (Deleted[Start])
        continue;
      if (!searchFrom(Start, MaxCycles, Cycles))
        return false;
      remove(Start);
    }
    return true;
  }

private:
  struct Frame {
    uint32_t Node;
    ArrayRef<uint32_t> Untried;
    bool Closed = false;
  };

  bool searchFrom(uint32_t Start, uint64_t MaxCycles, CycleList &Cycles);
  void unblock(uint32_t Node);
  /// Deletes \p Node, and all that only deleted nodes lead to.
  void remove(uint32_t Node);

  const Knot &K;
  Budget &Work;
  llvm::BitVector Blocked, Deleted;
  std::vector<SmallVector<uint32_t, 2>> Waiting;
  std::vector<uint32_t> ArcsIn;
};

} // namespace

void CycleEnumerator::unblock(uint32_t Node) {
  SmallVector<uint32_t> Pending{Node};
  while (!Pending.empty()) {
    uint32_t Next = Pending.pop_back_val();
    Blocked.reset(Next);
    Pending.append(Waiting[Next]);
    Waiting[Next].clear();
  }
}

void CycleEnumerator::remove(uint32_t Node) {
  Deleted.set(Node);
  SmallVector<uint32_t> Pending{Node};
  while (!Pending.empty()) {
    for (uint32_t A : K.Out[Pending.pop_back_val()]) {
      uint32_t To = K.Arcs[A].To;
      if (--ArcsIn[To] == 0 && !Deleted[To]) {
        Deleted.set(To);
        Pending.push_back(To);
      }
    }
  }
}

bool CycleEnumerator::searchFrom(uint32_t Start, uint64_t MaxCycles,
                                 CycleList &Cycles) {
  std::vector<Frame> Stack{{Start, K.Out[Start]}};
  std::vector<uint32_t> Path;
  Blocked = Deleted;
  for (auto &List : Waiting)
    List.clear();
  Work.spend(Waiting.size());
  Blocked.set(Start);
  while (!Stack.empty()) {
    if (!Work.spend(10) || !Cycles.isWithin(MaxCycles))
      return false;
    Frame &Top = Stack.back();
    if (!Top.Untried.empty()) {
      Path.push_back(Top.Untried.front());
      Top.Untried = Top.Untried.drop_front();
      uint32_t To = K.Arcs[Path.back()].To;
      if (!Blocked[To]) {
        Blocked.set(To);
        Stack.push_back({To, K.Out[To]});
        continue;
      }
      if (To == Start) {
        Cycles.add(K, Path);
        Work.spend(4 * Path.size());
        Top.Closed = true;
      }
      Path.pop_back();
      continue;
    }
    Frame Done = Top;
    Stack.pop_back();
    if (Stack.empty())
      break;
    Path.pop_back();
    Stack.back().Closed |= Done.Closed;
    if (Done.Closed) {
      unblock(Done.Node);
      continue;
    }
    for (uint32_t A : K.Out[Done.Node])
      if (!llvm::is_contained(Waiting[K.Arcs[A].To], Done.Node))
        Waiting[K.Arcs[A].To].push_back(Done.Node);
  }
  return true;
}

/// A shortest cycle through each arc, while there is room.
static CycleList shortestCycles(const Knot &K, uint64_t MaxCycles,
                                Budget &Work) {
  CycleList Cycles;
  std::vector<uint32_t> Via, Queue, Path;
  for (uint32_t Start = 0; Start < K.Out.size() && Cycles.isWithin(MaxCycles) &&
                           Work.spend(3 * K.Arcs.size());
       ++Start) {
    Via.assign(K.Out.size(), NoIndex);
    Queue.assign(1, Start);
    for (size_t I = 0; I < Queue.size(); ++I) {
      for (uint32_t A : K.Out[Queue[I]]) {
        if (K.Arcs[A].To != Start && Via[K.Arcs[A].To] == NoIndex) {
          Via[K.Arcs[A].To] = A;
          Queue.push_back(K.Arcs[A].To);
        }
      }
    }
    for (uint32_t Closing : K.In[Start]) {
      Path.clear();
      for (uint32_t A = Closing; A != NoIndex; A = Via[K.Arcs[A].From])
        Path.push_back(A);
      Cycles.add(K, Path);
    }
  }
  return Cycles;
}

/// The paper's tie rule: an association with a dynamic edge beside it goes
/// first, since one cut then removes both, and next a dynamic edge alone.
static int tieRank(const LinkGraph &G, const Link &L) {
  return G.has(L, Dependency::Dynamic) ? 1 + G.isStatic(L) : 0;
}

std::vector<uint32_t> order::pickByCycleCount(const LinkGraph &G, const Knot &K,
                                              uint64_t MaxCycles,
                                              CycleCaps &Capped, Budget &Work) {
  CycleList Cycles;
  if (!CycleEnumerator(K, Work).run(MaxCycles, Cycles)) {
    (Cycles.Count > MaxCycles ? Capped.Cycles : Capped.Members) = true;
    Cycles = shortestCycles(K, MaxCycles, Work);
  }
  Digraph ArcsOf(Cycles.Count, Cycles.Members);
  for (Digraph::Edge &Member : Cycles.Members)
    std::swap(Member.first, Member.second);
  Digraph CyclesOf(K.Arcs.size(), Cycles.Members);

  // Counts only fall, so an entry that is out of date is put back.
  std::vector<size_t> Count(K.Arcs.size());
  std::priority_queue<std::tuple<size_t, int, int64_t>> Queue;
  for (uint32_t A = 0; A < K.Arcs.size(); ++A) {
    Count[A] = CyclesOf[A].size();
    Queue.emplace(Count[A], tieRank(G, G.Links[K.Arcs[A].Link]), -int64_t(A));
  }
  std::vector<uint32_t> Picked;
  llvm::BitVector Broken(Cycles.Count);
  while (!Queue.empty() && std::get<0>(Queue.top()) > 0) {
    auto [Stated, Rank, Negated] = Queue.top();
    Queue.pop();
    auto A = static_cast<uint32_t>(-Negated);
    if (Stated != Count[A]) {
      Queue.emplace(Count[A], Rank, Negated);
      continue;
    }
    Picked.push_back(A);
    for (uint32_t Cycle : CyclesOf[A]) {
      if (Broken[Cycle])
        continue;
      Broken.set(Cycle);
      for (uint32_t Other : ArcsOf[Cycle])
        --Count[Other];
    }
  }
  return Picked;
}
