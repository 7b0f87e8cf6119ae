// Breadth-first exploration on all cores, with no locks and no atomics.
//
// The seen states are split by hash into shards. For a batch from the queue,
// threads first expand blocks of states and sort the successors by shard, then
// each takes whole shards and looks their successors up, fetching ahead.
// Batches, blocks and shards do not depend on the threads, and so neither do
// the numbers.

#include "Stepper.h"

#include "Engine/Minimize.h"
#include "wright/Engine/Explore.h"
#include "wright/IR/Fsm.h"
#include "wright/Support/Machine.h"
#include "wright/Support/Progress.h"

#include <array>

using namespace wright;

namespace {
constexpr size_t ShardBits = 6, NumShards = 1 << ShardBits;

/// A search often runs on into the next cache line. GCC drops calls to a
/// function that only prefetches, unless it is inlined first.
[[gnu::always_inline]] inline void prefetch(const uint64_t *Bucket) {
  __builtin_prefetch(Bucket);
  __builtin_prefetch(Bucket + 8);
}

/// A set of states with open addressing. A slot is a state's words, and then
/// its number if the graph is kept. Narrow slots are probed a cache line at a
/// time, without branches, which stays quick at a high load.
template <size_t Fixed> struct alignas(64) Shard {
  static constexpr size_t PerBucket = Fixed ? 8 / Fixed : 1;

  ZeroedWords Slots;
  size_t Buckets = 0, Size = 0, Room = 0;
  /// Differs between shards, so that they do not all grow, and stand emptiest,
  /// at once.
  size_t Stagger = 0;
  /// The states that the current batch added.
  std::vector<uint64_t> Fresh;

  uint64_t *home(uint64_t Hash, size_t Stride) {
    size_t Bucket = uint32_t(Hash >> (32 - ShardBits)) * Buckets >> 32;
    return Slots.data() + Bucket * PerBucket * Stride;
  }

  /// The slot of \p State, or the empty one where it belongs.
  uint64_t *find(const uint64_t *State, uint64_t Hash, size_t Width,
                 size_t Stride) {
    for (uint64_t *Bucket = home(Hash, Stride);;) {
      unsigned Stops = 0;
#pragma GCC unroll 8
      for (size_t I = 0; I < PerBucket; ++I) {
        const uint64_t *Slot = Bucket + I * Stride;
        // The lesser of the two is 0 for an empty slot and for a match.
        Stops |=
            unsigned(!std::min(*Slot, difference<Fixed>(Slot, State, Width)))
            << I;
      }
      if (Stops)
        return Bucket + llvm::countr_zero(Stops) * Stride;
      Bucket += PerBucket * Stride;
      if (Bucket == Slots.data() + Buckets * PerBucket * Stride)
        Bucket = Slots.data();
    }
  }

  void makeRoom(size_t Width, size_t Stride) {
    if (Size == Room)
      grow(Width, Stride);
  }

private:
  void grow(size_t Width, size_t Stride) {
    size_t OldSlots = Buckets * PerBucket;
    Buckets = OldSlots < 1024
                  ? Buckets * 4 + 8 / PerBucket + (Buckets ? Stagger : 0)
                  : Buckets + Buckets / 4;
    Room = Buckets * PerBucket * (Fixed ? 7 : 6) / 8;
    ZeroedWords Old =
        std::exchange(Slots, ZeroedWords(Buckets * PerBucket * Stride));
    for (size_t I = 0; I < OldSlots; ++I) {
      const uint64_t *From = Old.data() + I * Stride;
      if (!*From)
        continue;
      uint64_t *To = find(From, hashState<Fixed>(From, Width), Width, Stride);
      copyState<Fixed>(From, To, Width);
      To[Stride - 1] = From[Stride - 1];
    }
  }
};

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

template <size_t Fixed> class Explorer {
public:
  Explorer(Stepper &Rules, const ExploreOptions &Options, Automaton *Graph)
      : Rules(Rules), Options(Options), Graph(Graph),
        Stride(Rules.width() + (Graph ? 1 : 0)) {
    for (size_t I = 0; I < NumShards; ++I)
      Shards[I].Stagger = I % 8;
  }

  void run(Exploration &Result) {
    add(Rules.initial());
    uint64_t Limit = Graph ? std::min<uint64_t>(Options.StateLimit, INT32_MAX)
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
      if (bytesNeeded() > memoryLimit() || (Graph && Transitions > INT32_MAX)) {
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
  static constexpr size_t NumBlocks = 16;

  size_t width() const { return Fixed ? Fixed : Rules.width(); }
  uint64_t hash(const uint64_t *State) const {
    return hashState<Fixed>(State, width());
  }
  static size_t shardOf(uint64_t Hash) { return Hash >> (64 - ShardBits); }

  /// With room for the next growth of the tables, the queue and the graph.
  uint64_t bytesNeeded() const {
    return 8 * (2 * States * Stride + 2 * Queue.size() +
                (Graph ? 3 * Transitions : 0));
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
    Shard<Fixed> &In = Shards[shardOf(Hash)];
    In.makeRoom(width(), Stride);
    uint64_t *Slot = In.find(State, Hash, width(), Stride);
    if (!*Slot) {
      if (Graph)
        Slot[width()] = States;
      copyState<Fixed>(State, Slot, width());
      Queue.insert(Queue.end(), State, State + width());
      ++In.Size;
      ++States;
    }
    return Graph ? Slot[width()] : 0;
  }

  void expandOne() {
    Single.Size = 0;
    Rules.expand<Fixed>(front(), Single);
    pop(1);
    Transitions += Single.Size;
    for (size_t I = 0; I < Single.Size; ++I) {
      StateId Target = add(&Single.Words[I * width()]);
      if (Graph)
        Graph->Arcs.push_back({Single.Headers[I].Label, Target});
    }
    if (Graph)
      Graph->endState();
  }

  void expandBlock(Block &B, size_t Begin, size_t End,
                   StepBuffer &Steps) const {
    Steps.Size = 0;
    B.Ends.clear();
    for (size_t I = Begin; I < End; ++I) {
      Rules.expand<Fixed>(front(I), Steps);
      if (Graph)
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
    B.Arcs.resize(Graph ? Steps.Size : 0);
    B.Numbers.resize(B.Arcs.size());
    for (size_t I = 0; I < Steps.Size; ++I) {
      const uint64_t *State = &Steps.Words[I * width()];
      uint32_t Position = Next[shardOf(hash(State))]++;
      copyState<Fixed>(State, &B.Words[Position * width()], width());
      if (Graph)
        B.Arcs[I] = {Steps.Headers[I].Label, Position};
    }
  }

  /// Until all shards are done, each numbers its new states from States on.
  void lookUp(size_t Index) {
    constexpr size_t Ahead = 24;
    Shard<Fixed> &In = Shards[Index];
    In.Fresh.clear();
    In.makeRoom(width(), Stride);
    size_t SizeBefore = In.Size;
    auto Home = [&](const Block &B, size_t I) {
      return In.home(hash(&B.Words[I * width()]), Stride);
    };
    for (Block &B : Blocks) {
      const size_t Begin = B.Starts[Index], End = B.Starts[Index + 1];
      for (size_t I = Begin; I < std::min(End, Begin + Ahead); ++I)
        prefetch(Home(B, I));
      for (size_t I = Begin; I < End; ++I) {
        if (I + Ahead < End)
          prefetch(Home(B, I + Ahead));
        const uint64_t *State = &B.Words[I * width()];
        uint64_t *Slot = In.find(State, hash(State), width(), Stride);
        bool IsNew = !*Slot;
        if (Graph) {
          if (IsNew)
            Slot[width()] = States + In.Size - SizeBefore;
          B.Numbers[I] = Slot[width()];
        }
        if (!IsNew)
          continue;
        copyState<Fixed>(State, Slot, width());
        for (size_t W = 0; W < width(); ++W)
          In.Fresh.push_back(State[W]);
        ++In.Size;
        In.makeRoom(width(), Stride);
      }
    }
  }

  /// Moves a shard's new numbers past the \p Offset of the shards before it.
  void renumber(size_t Index, uint64_t Offset) {
    Shard<Fixed> &In = Shards[Index];
    for (size_t I = 0; I < In.Fresh.size(); I += width())
      In.find(&In.Fresh[I], hash(&In.Fresh[I]), width(), Stride)[width()] +=
          Offset;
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
    if (Graph)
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
  const size_t Stride;
  uint64_t States = 0, Expanded = 0, Transitions = 0;
  std::vector<uint64_t> Queue;
  size_t Head = 0;
  std::array<Shard<Fixed>, NumShards> Shards;
  std::array<Block, NumBlocks> Blocks;
  StepBuffer Single;
  std::vector<PerWorker> Scratch;
  std::unique_ptr<Team> Workers;
};
} // namespace

Exploration wright::explore(const Network &Net, const ExploreOptions &Options) {
  Stepper Rules(Net);
  Exploration Result;
  auto Graph = Options.KeepGraph ? std::make_shared<Automaton>() : nullptr;
  if (Rules.width() == 1)
    Explorer<1>(Rules, Options, Graph.get()).run(Result);
  else if (Rules.width() == 2)
    Explorer<2>(Rules, Options, Graph.get()).run(Result);
  else
    Explorer<0>(Rules, Options, Graph.get()).run(Result);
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
