// The monitors are merged like the words of a trie. States that the same Syncs
// end then get neighbouring bits, so a Sync's masks are few.

#include "Engine/MonitorSet.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"

#include <bit>

using namespace wright;

/// A node is a state of one monitor or of several. Node 0 is every start that
/// no Sync ends before a match. A group is the nodes that watch the same Syncs.
class MonitorSet::Merger {
public:
  void add(const Monitor &M, uint32_t Number) {
    Inward.clear();
    for (auto [From, Own] : llvm::enumerate(M.States))
      for (const Arc &A : Own)
        if (A.Target != NoIndex)
          Inward.push_back({A.Target, uint32_t(From), A.Label});
    if (!llvm::is_sorted(Inward))
      llvm::sort(Inward);
    NodeOf.assign(M.States.size(), MatchBit | Number);
    Fresh.clear();
    ArrayRef<Triple> Rest = Inward;
    for (StateId S = 0; S < M.States.size(); ++S) {
      auto Own = Rest.take_while([&](const Triple &T) { return T[0] == S; });
      Rest = Rest.drop_front(Own.size());
      if (S == Monitor::Start && M.startsAnywhere())
        NodeOf[S] = 0;
      else if (S == Monitor::Matched || merge(M, S, Own))
        llvm::append_range(Fresh, Own);
    }
    for (auto [To, From, Sync] : Fresh)
      if (From != Monitor::Matched)
        Arcs.push_back({Sync, NodeOf[From], NodeOf[To]});
  }

  using Triple = std::array<uint32_t, 3>;
  /// Each as its Sync, source and target.
  std::vector<Triple> Arcs;
  /// From each group to its nodes.
  std::vector<Digraph::Edge> Members{{0, 0}};
  std::vector<uint32_t> Starts{0};
  /// For each group, two lists that together are its Syncs.
  std::vector<std::array<ArrayRef<uint32_t>, 2>> Watched{1};

private:
  uint32_t groupOf(const Monitor &M, StateId S) {
    ArrayRef<uint32_t> Stops = M.stops(S);
    Key.clear();
    for (const Arc &A : M.States[S])
      if (!llvm::binary_search(Stops, A.Label))
        Key.push_back(A.Label);
    if (auto Known = Groups.find({Stops.data(), Key}); Known != Groups.end())
      return Known->second;
    Watched.push_back({Stops, ArrayRef(Key).copy(Memory)});
    return Groups[{Stops.data(), Watched.back()[1]}] = Watched.size() - 1;
  }

  /// Gives \p S its node, and returns whether that is new. \p Own are the arcs
  /// into it. A state that a later one leads to is merged with none.
  bool merge(const Monitor &M, StateId S, ArrayRef<Triple> Own) {
    const uint32_t Group = groupOf(M, S);
    NodeOf[S] = Members.size();
    if (Own.empty() || Own.back()[1] <= S) {
      Key.assign({Group, S == Monitor::Start});
      for (auto [To, From, Sync] : Own)
        Key.insert(Key.end(), {From == S ? NoIndex : NodeOf[From], Sync});
      if (auto Known = Nodes.find(Key); Known != Nodes.end()) {
        NodeOf[S] = Known->second;
        return false;
      }
      Nodes[ArrayRef(Key).copy(Memory)] = NodeOf[S];
    }
    Members.emplace_back(Group, NodeOf[S]);
    if (S == Monitor::Start)
      Starts.push_back(NodeOf[S]);
    return true;
  }

  llvm::BumpPtrAllocator Memory;
  llvm::DenseMap<ArrayRef<uint32_t>, uint32_t> Nodes;
  llvm::DenseMap<std::pair<const uint32_t *, ArrayRef<uint32_t>>, uint32_t>
      Groups;
  /// The arcs of the monitor in hand, each as its target, source and Sync; and
  /// those of them that no earlier monitor had.
  std::vector<Triple> Inward, Fresh;
  std::vector<uint32_t> NodeOf, Key;
};

/// \p Word is not before the last of \p All.
static void addBits(MonitorSet::Words &All, uint32_t Word, uint64_t Bits) {
  if (All.empty() || All.back().first != Word)
    All.emplace_back(Word, 0);
  All.back().second |= Bits;
}

static uint64_t maskOf(uint32_t Bit) { return uint64_t(1) << Bit % 64; }

MonitorSet::MonitorSet(ArrayRef<const Monitor *> Monitors, size_t NumSyncs)
    : Effects(NumSyncs + 1) {
  Merger All;
  for (auto [Number, M] : llvm::enumerate(Monitors)) {
    Done.push_back(M->IsTrivial);
    if (M->IsTrivial)
      Matches.push_back(Number);
    All.add(*M, Number);
  }
  const Digraph Members(All.Watched.size(), All.Members);
  std::vector<uint32_t> BitOf(All.Members.size());
  Words Own;
  for (uint32_t Group = 0, Bit = 0; Group < Members.size(); ++Group) {
    Own.clear();
    for (uint32_t Node : Members[Group]) {
      addBits(Own, Bit / 64, maskOf(Bit));
      BitOf[Node] = Bit++;
    }
    // A Sync with several arcs is listed for each, and its words must ascend.
    for (ArrayRef<uint32_t> Syncs : All.Watched[Group])
      for (auto [I, Sync] : llvm::enumerate(Syncs))
        if (I == 0 || Syncs[I - 1] != Sync)
          for (auto [Word, Bits] : Own)
            addBits(Effects[Sync].Leaves, Word, Bits);
  }
  for (auto [Sync, From, To] : All.Arcs)
    Effects[Sync].Arcs.emplace_back(BitOf[From],
                                    To & MatchBit ? To : BitOf[To]);
  for (Effect &E : Effects) {
    llvm::sort(E.Arcs);
    for (auto [From, To] : E.Arcs)
      addBits(E.Sources, From / 64, maskOf(From));
  }
  Start.resize(BitOf.size() / 64 + 1);
  for (uint32_t Node : All.Starts)
    Start[BitOf[Node] / 64] |= maskOf(BitOf[Node]);
  Now = Start;
  NumTrivial = Matches.size();
}

void MonitorSet::forgetMatches() {
  for (; Matches.size() > NumTrivial; Matches.pop_back())
    Done.reset(Matches.back());
}

template <typename Listener>
void MonitorSet::advance(ArrayRef<uint32_t> Syncs, Listener Touch) {
  Taken.clear();
  for (uint32_t Sync : Syncs) {
    ArrayRef<Digraph::Edge> Rest = Effects[Sync].Arcs;
    for (auto [Word, Mask] : Effects[Sync].Sources) {
      for (uint64_t Bits = Now[Word] & Mask; Bits; Bits &= Bits - 1) {
        const uint32_t From = 64 * Word + std::countr_zero(Bits);
        if (Rest.front().first != From)
          Rest = {llvm::lower_bound(Rest, Digraph::Edge(From, 0)), Rest.end()};
        Taken.push_back(
            Rest.take_while([&](Digraph::Edge A) { return A.first == From; }));
        Rest = Rest.drop_front(Taken.back().size());
      }
    }
  }
  // A state ends only if it does whichever Sync the step is.
  for (auto [Word, Ended] : Effects[Syncs.front()].Leaves) {
    if (!(Now[Word] & Ended))
      continue;
    for (uint32_t Sync : Syncs.drop_front()) {
      const Words &Its = Effects[Sync].Leaves;
      auto Same = llvm::lower_bound(Its, Words::value_type(Word, 0));
      Ended &= Same != Its.end() && Same->first == Word ? Same->second : 0;
    }
    Now[Word] &= ~Ended;
    Touch(Word);
  }
  for (ArrayRef<Digraph::Edge> Arcs : Taken) {
    for (auto [From, To] : Arcs) {
      if (!(To & MatchBit)) {
        Now[To / 64] |= maskOf(To);
        Touch(To / 64);
      } else if (!Done[To - MatchBit]) {
        Done.set(Matches.emplace_back(To - MatchBit));
      }
    }
  }
}

void MonitorSet::step(Position &Run, ArrayRef<uint32_t> Syncs) {
  Touched.clear();
  // After a step that is none, no match that was begun goes on.
  for (auto [Word, Bits] : Run)
    Now[Touched.emplace_back(Word)] ^=
        Syncs.empty() ? Bits & Start[Word] : Bits;
  if (!Syncs.empty())
    advance(Syncs, [&](uint32_t Word) { Touched.push_back(Word); });
  Run.clear();
  for (uint32_t Word : Touched)
    if (uint64_t Bits = std::exchange(Now[Word], Start[Word]) ^ Start[Word])
      Run.emplace_back(Word, Bits);
}

void MonitorSet::follow(ArrayRef<uint32_t> Run) {
  for (uint32_t Sync : Run)
    advance(Sync, [](uint32_t) {});
  Now = Start;
}
