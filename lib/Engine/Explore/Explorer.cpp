// Breadth-first exploration on all cores, with no locks and no atomics.
//
// The seen states are split by hash into shards. For a batch from the queue,
// threads first expand blocks of states and sort the successors by shard, then
// each takes whole shards and looks their successors up, many at once.
// Batches, blocks and shards do not depend on the threads, and so neither do
// the numbers.

#include "StateSet.h"

#include "Engine/Minimize.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Fsm.h"
#include "wright/Support/Machine.h"
#include "wright/Support/Progress.h"

#include <array>

using namespace wright;

namespace {
constexpr size_t ShardBits = 6, NumShards = 1 << ShardBits;

/// The successors of a run of queued states, grouped by shard.
struct alignas(64) Block {
  std::vector<uint64_t> Words;
  std::array<uint32_t, NumShards + 1> Starts;
  /// If the graph is kept: the arcs in their order, whose targets are positions
  /// in Words; the number of the state at each position; each state's last arc.
  std::vector<Arc> Arcs;
  std::vector<StateId> Numbers;
  std::vector<uint32_t> Ends;
};

template <size_t Fixed, bool KeepsGraph> class Explorer {
public:
  Explorer(Stepper &Rules, const ExploreOptions &Options, Automaton *Graph)
      : Rules(Rules), Options(Options), Graph(Graph) {
    for (size_t I = 0; I < NumShards; ++I)
      Shards.push_back({{Rules.width(), I % 8}, {}});
  }

  void run(Exploration &Result) {
    add(Rules.initial());
    uint64_t Limit = KeepsGraph
                         ? std::min<uint64_t>(Options.StateLimit, INT32_MAX)
                         : Options.StateLimit;
    for (size_t Round = 0; Expanded < States && States <= Limit; ++Round) {
      // Size a batch by the words that it will make: few enough to stay in the
      // cache, but enough to use each page of a large shard many times.
      size_t Words = std::clamp<size_t>(States / 2, BatchWords, MaxBatchWords);
      size_t Cost = width() * (1 + Transitions / (Expanded + 1));
      size_t Count = std::min<size_t>(States - Expanded, 1 + Words / Cost);
      bool IsBatch = Count * Cost >= MinBatchWords && Expanded >= MinExpanded;
      if (IsBatch)
        expandBatch(Count);
      else
        expandOne();
      if (!IsBatch && Round % 256)
        continue;
      if (bytesNeeded() > memoryLimit() ||
          (KeepsGraph && Transitions > INT32_MAX)) {
        Result.Result = Exploration::MemoryLimit;
        break;
      }
      progress::count(States, "states");
    }
    if (States > Limit)
      Result.Result = Exploration::StateLimit;
    Result.States = States;
    Result.Transitions = Transitions;
  }

private:
  static constexpr size_t BatchWords = 1 << 17, MinBatchWords = 1 << 13,
                          MaxBatchWords = 1 << 20;
  /// Up to here, numbers are in plain breadth-first order.
  static constexpr size_t MinExpanded = 1000;
  static constexpr size_t NumBlocks = 16, Stretch = 256;

  struct alignas(64) Shard {
    StateSet<Fixed, KeepsGraph> Seen;
    /// The states that the current batch added.
    std::vector<uint64_t> Fresh;
  };
  static_assert(ShardBits == StateSet<Fixed, KeepsGraph>::UnusedBits);

  size_t width() const { return Fixed ? Fixed : Rules.width(); }
  uint64_t hash(const uint64_t *State) const {
    return hashState<Fixed>(State, width());
  }
  static size_t shardOf(uint64_t Hash) { return Hash >> (64 - ShardBits); }

  /// With room for the next growth of the tables, the queue and the graph.
  uint64_t bytesNeeded() const {
    return 8 * (2 * States * (width() + KeepsGraph) + 2 * Queue.size() +
                (KeepsGraph ? 3 * Transitions : 0));
  }

  const uint64_t *front(size_t Offset = 0) const {
    return &Queue[Head + Offset * width()];
  }
  void pop(size_t Count) {
    Expanded += Count;
    Head += Count * width();
    if (Head > 4096 && Head > Queue.size() / 8) {
      Queue.erase(Queue.begin(), Queue.begin() + ptrdiff_t(Head));
      Head = 0;
    }
  }

  StateId add(const uint64_t *State) {
    uint64_t Hash = hash(State);
    auto [Slot, IsNew] = Shards[shardOf(Hash)].Seen.insert(State, Hash);
    if (IsNew) {
      if (KeepsGraph)
        Slot[width()] = States;
      Queue.insert(Queue.end(), State, State + width());
      ++States;
    }
    return KeepsGraph ? Slot[width()] : 0;
  }

  void expandOne() {
    Single.Size = 0;
    Rules.expand<Fixed>(front(), Single);
    pop(1);
    Transitions += Single.Size;
    for (size_t I = 0; I < Single.Size; ++I) {
      StateId Target = add(&Single.Words[I * width()]);
      if (KeepsGraph)
        Graph->Arcs.push_back({Single.Headers[I].Label, Target});
    }
    if (KeepsGraph)
      Graph->endState();
  }

  void expandBlock(Block &B, size_t Begin, size_t End,
                   StepBuffer &Steps) const {
    Steps.Size = 0;
    B.Ends.clear();
    for (size_t I = Begin; I < End; ++I) {
      Rules.expand<Fixed>(front(I), Steps);
      if (KeepsGraph)
        B.Ends.push_back(Steps.Size);
    }
    std::array<uint32_t, NumShards + 1> Next{};
    for (size_t I = 0; I < Steps.Size; ++I)
      ++Next[shardOf(hash(&Steps.Words[I * width()])) + 1];
    for (size_t S = 0; S < NumShards; ++S)
      Next[S + 1] += Next[S];
    B.Starts = Next;
    if (B.Words.size() < Steps.Size * width())
      B.Words.resize(Steps.Size * width());
    B.Arcs.resize(KeepsGraph ? Steps.Size : 0);
    B.Numbers.resize(B.Arcs.size());
    for (size_t I = 0; I < Steps.Size; ++I) {
      const uint64_t *State = &Steps.Words[I * width()];
      uint32_t Position = Next[shardOf(hash(State))]++;
      copyState<Fixed>(State, &B.Words[Position * width()], width());
      if (KeepsGraph)
        B.Arcs[I] = {Steps.Headers[I].Label, Position};
    }
  }

  /// Looks up the states of \p B from \p Begin on. Most were seen before, and
  /// the first three loops find those without a branch that could be missed.
  /// Until all shards are done, each numbers its new states from States on.
  void lookUp(Shard &In, Block &B, size_t Begin, size_t Count) const {
    const uint64_t *Words = &B.Words[Begin * width()], *Slots[Stretch];
    uint64_t Hashes[Stretch];
    uint32_t Missed[Stretch], NumMissed = 0;
    for (size_t I = 0; I < Count; ++I)
      In.Seen.prefetch(Hashes[I] = hash(Words + I * width()));
    for (size_t I = 0; I < Count; ++I)
      Slots[I] = In.Seen.likelySlot(Hashes[I]);
    for (size_t I = 0; I < Count; ++I) {
      Missed[NumMissed] = I;
      NumMissed +=
          difference<Fixed>(Slots[I], Words + I * width(), width()) != 0;
      if (KeepsGraph)
        B.Numbers[Begin + I] = Slots[I][width()];
    }
    for (uint32_t I : ArrayRef(Missed, NumMissed)) {
      const uint64_t *State = Words + I * width();
      auto [Slot, IsNew] = In.Seen.insert(State, Hashes[I]);
      if (KeepsGraph && IsNew)
        Slot[width()] = States + In.Fresh.size() / width();
      if (KeepsGraph)
        B.Numbers[Begin + I] = Slot[width()];
      for (size_t W = 0; IsNew && W < width(); ++W)
        In.Fresh.push_back(State[W]);
    }
  }

  void lookUp(size_t Index) {
    Shards[Index].Fresh.clear();
    for (Block &B : Blocks)
      for (size_t I = B.Starts[Index]; I < B.Starts[Index + 1]; I += Stretch)
        lookUp(Shards[Index], B, I, std::min(Stretch, B.Starts[Index + 1] - I));
  }

  /// Moves a shard's new numbers past the \p Offset of the shards before it.
  void renumber(size_t Index, uint64_t Offset) {
    Shard &In = Shards[Index];
    for (size_t I = 0; I < In.Fresh.size(); I += width())
      In.Seen.insert(&In.Fresh[I], hash(&In.Fresh[I])).first[width()] += Offset;
    for (Block &B : Blocks)
      for (size_t I = B.Starts[Index]; I < B.Starts[Index + 1]; ++I)
        B.Numbers[I] += B.Numbers[I] >= States ? Offset : 0;
  }

  void expandBatch(size_t Count) {
    if (!Workers) {
      Workers = std::make_unique<Team>(Options.Threads);
      Scratch.resize(Workers->size());
      Rules.tabulate();
    }
    Workers->forEach(NumBlocks, [&](size_t I, unsigned Worker) {
      expandBlock(Blocks[I], Count * I / NumBlocks, Count * (I + 1) / NumBlocks,
                  Scratch[Worker].Steps);
    });
    pop(Count);
    Workers->forEach(NumShards, [&](size_t I, unsigned) { lookUp(I); });

    std::array<uint64_t, NumShards + 1> Offsets{};
    for (auto [I, In] : llvm::enumerate(Shards)) {
      Offsets[I + 1] = Offsets[I] + In.Fresh.size() / width();
      llvm::append_range(Queue, In.Fresh);
    }
    if (KeepsGraph)
      Workers->forEach(NumShards,
                       [&](size_t I, unsigned) { renumber(I, Offsets[I]); });
    States += Offsets.back();
    for (Block &B : Blocks) {
      for (uint32_t End : B.Ends)
        Graph->First.push_back(Transitions + End);
      for (Arc A : B.Arcs)
        Graph->Arcs.push_back({A.Label, B.Numbers[A.Target]});
      Transitions += B.Starts.back();
    }
  }

  struct alignas(64) PerWorker {
    StepBuffer Steps;
  };

  Stepper &Rules;
  const ExploreOptions &Options;
  Automaton *Graph;
  uint64_t States = 0, Expanded = 0, Transitions = 0;
  std::vector<uint64_t> Queue;
  size_t Head = 0;
  std::vector<Shard> Shards;
  std::array<Block, NumBlocks> Blocks;
  StepBuffer Single;
  std::vector<PerWorker> Scratch;
  std::unique_ptr<Team> Workers;
};
} // namespace

template <size_t Fixed>
static void exploreAtWidth(Stepper &Rules, const ExploreOptions &Options,
                           Automaton *Graph, Exploration &Result) {
  if (Graph)
    Explorer<Fixed, true>(Rules, Options, Graph).run(Result);
  else
    Explorer<Fixed, false>(Rules, Options, Graph).run(Result);
}

Exploration wright::explore(const Network &Net, const ExploreOptions &Options) {
  Stepper Rules(Net);
  Exploration Result;
  auto Graph = Options.KeepGraph ? std::make_shared<Automaton>() : nullptr;
  if (Rules.width() == 1)
    exploreAtWidth<1>(Rules, Options, Graph.get(), Result);
  else if (Rules.width() == 2)
    exploreAtWidth<2>(Rules, Options, Graph.get(), Result);
  else
    exploreAtWidth<0>(Rules, Options, Graph.get(), Result);
  if (Graph && Result.Result == Exploration::Complete) {
    Graph->Labels = Net.Events;
    Result.Graph = std::move(Graph);
  }
  return Result;
}

void wright::reportLimit(const Lts &L, Exploration::Outcome Limit,
                         Diagnostics &Diags) {
  std::string Activity = fmt::format("exploring '{}'", L.name());
  if (Limit == Exploration::StateLimit)
    Budget(L.StateLimit, "states", "lts<limit=N>").report(Diags, Activity);
  else
    Budget(memoryLimit() >> 20, "MiB of memory",
           "a larger machine, or hide events with observe and minimize")
        .report(Diags, Activity);
}

const Automaton *wright::explicitGraph(Lts &L, Session &S) {
  if (!L.Graph && L.Net) {
    Exploration Found = explore(*L.Net, {L.StateLimit, S.Threads});
    L.Graph = Found.Graph;
    if (!L.Graph)
      reportLimit(L, Found.Result, S.Diags);
  } else if (!L.Graph) {
    if (std::unique_ptr<Fsm> Flat = L.Machine->flatten()) {
      L.Graph = Flat->Graph;
      L.Active = std::move(Flat->Active);
      if (L.hidden().any())
        hideInGraph(L);
    }
  }
  return L.Graph.get();
}
