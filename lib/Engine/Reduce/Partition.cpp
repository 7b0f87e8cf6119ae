// Signature refinement with a worklist, using Martens and Laveaux's inductive
// signatures.
//
// While many nodes move to new blocks, a sweep gives all of them a signature,
// which reads the graph in order and needs no reversed arcs.
//
// After that, only dirty nodes get a signature: those with an arc to a node
// that has moved to a new block, and those that reach one of these by silent
// arcs within their block. The clean nodes of a block are all alike, and unlike
// every dirty one. The largest part of a split keeps the block's number, so a
// node moves at most log n times, and a long chain costs no more than a short
// one for each link.
//
// A signature names a silent arc within the block by its target's class, not by
// all that the target can do. Nodes are taken in topological order, and a node
// that adds nothing to such a target's signature joins the target's class.

#include "Partition.h"

#include "wright/Support/Progress.h"

#include <array>
#include <numeric>

using namespace wright;

namespace {
/// Numbers pairs of a block and a signature, from 1 on.
class SignatureTable {
public:
  void reset(size_t Expected) {
    Pool.clear();
    Starts.assign(2, 0);
    Owners.assign(1, NoIndex);
    Slots.assign(llvm::bit_ceil(2 * Expected + 2), 0);
  }

  uint32_t intern(uint32_t Block, ArrayRef<uint64_t> Signature) {
    uint64_t Hash = Block;
    for (uint64_t Word : Signature)
      Hash = (llvm::rotl(Hash, 29) ^ Word) * 0x9E3779B97F4A7C15;
    Hash = (Hash ^ Hash >> 32) * 0xD6E8FEB86659FD93 >> 32;
    if (2 * size_t(size()) > Slots.size())
      grow();
    for (size_t I = Hash;; ++I) {
      uint64_t &Slot = Slots[I & (Slots.size() - 1)];
      const auto Class = uint32_t(Slot);
      if (!Slot) {
        Slot = Hash << 32 | size();
        llvm::append_range(Pool, Signature);
        Starts.push_back(Pool.size());
        Owners.push_back(Block);
        return uint32_t(Slot);
      }
      if (Slot >> 32 == Hash && Owners[Class] == Block &&
          (*this)[Class] == Signature)
        return Class;
    }
  }

  uint32_t blockOf(uint32_t Class) const { return Owners[Class]; }
  ArrayRef<uint64_t> operator[](uint32_t Class) const {
    return {Pool.data() + Starts[Class], Pool.data() + Starts[Class + 1]};
  }
  /// Class 0, that of the clean nodes, included.
  uint32_t size() const { return Starts.size() - 1; }

private:
  void grow() {
    std::vector<uint64_t> Old(4 * Slots.size());
    std::swap(Old, Slots);
    for (uint64_t Entry : Old)
      for (size_t I = Entry >> 32; Entry; ++I)
        if (uint64_t &Slot = Slots[I & (Slots.size() - 1)]; !Slot)
          std::swap(Slot, Entry);
  }

  std::vector<uint64_t> Pool, Slots;
  std::vector<uint32_t> Starts, Owners;
};

class Refiner {
public:
  explicit Refiner(const PlainGraph &Graph)
      : Graph(Graph), BlockOf(Graph.size()), ClassOf(Graph.size()),
        Sizes{Graph.size()} {}
  std::vector<uint32_t> run();

private:
  /// A range of Nodes; those from Dirty on are dirty.
  struct Block {
    uint32_t Begin, Dirty, End;
    /// The arcs of the dirty nodes.
    uint32_t Cost = 0;
  };

  bool isSilent(const Arc &A) const {
    return Graph.TauIsSilent && A.Label == Tau;
  }
  /// The sources of a node's silent arcs, or of its other arcs.
  ArrayRef<uint32_t> sources(uint32_t Node, bool Silent) const {
    size_t Key = 2 * size_t(Node) + Silent;
    return {Sources.data() + FirstSource[Key],
            Sources.data() + FirstSource[Key + 1]};
  }
  uint32_t classify(uint32_t Node, uint32_t B);
  void sweep();
  void startWorklist();
  void enqueue(uint32_t B);
  void mark(uint32_t Node);
  void markBeforeMoved();
  void split(uint32_t B);

  const PlainGraph &Graph;
  std::vector<uint32_t> BlockOf, ClassOf;
  /// For sweeps, the size of each block.
  std::vector<uint32_t> Sizes;
  /// The nodes that the last sweep or split gave a new block.
  std::vector<uint32_t> Moved;

  std::vector<uint32_t> FirstSource, Sources, Nodes, Position;
  std::vector<Block> Blocks;
  /// Cheap blocks go first, so that a node with many arcs waits for its targets
  /// to settle. Each list is for one power of two.
  std::array<std::vector<uint32_t>, 33> Waiting;
  uint64_t NonEmpty = 0;

  SignatureTable Classes;
  std::vector<uint64_t> Signature;
  std::vector<uint32_t> Dirty, Next;
};
} // namespace

/// A binary search with no branch that depends on the words.
static bool holdsWord(ArrayRef<uint64_t> Sorted, uint64_t Word) {
  const uint64_t *At = Sorted.data();
  for (size_t Left = Sorted.size(); Left > 1; Left -= Left / 2)
    At += At[Left / 2] <= Word ? Left / 2 : 0;
  return !Sorted.empty() && *At == Word;
}

uint32_t Refiner::classify(uint32_t Node, uint32_t B) {
  constexpr uint64_t Inert = uint64_t(NoIndex) << 32;
  ArrayRef<Arc> Arcs = Graph.arcs(Node);
  if (Signature.size() < Arcs.size())
    Signature.resize(Arcs.size());
  uint64_t *Begin = Signature.data(), *End = Begin, Highest = Inert;
  for (const Arc &A : Arcs) {
    const uint32_t To = BlockOf[A.Target];
    *End = To == B && isSilent(A) ? Inert | ClassOf[A.Target]
                                  : uint64_t(A.Label) << 32 | To;
    Highest = std::max(Highest, *End++);
  }
  // A class names only lower ones, so only the highest can cover all the rest.
  if (const auto Below = uint32_t(Highest)) {
    ArrayRef<uint64_t> Theirs = Classes[Below];
    if (std::all_of(Begin, End, [&](uint64_t Word) {
          return Word == Highest || holdsWord(Theirs, Word);
        }))
      return Below;
  }
  std::sort(Begin, End);
  return Classes.intern(B, {Begin, std::unique(Begin, End)});
}

void Refiner::sweep() {
  Classes.reset(Sizes.size());
  for (uint32_t Node = 0; Node < Graph.size(); ++Node)
    ClassOf[Node] =
        Sizes[BlockOf[Node]] > 1 ? classify(Node, BlockOf[Node]) : 0;

  std::vector<uint32_t> Count(Classes.size()), Largest(Sizes.size());
  for (uint32_t Class : ClassOf)
    Count[Class] += Class != 0;
  for (uint32_t Class = 1; Class < Count.size(); ++Class)
    if (uint32_t &Best = Largest[Classes.blockOf(Class)];
        Count[Class] > Count[Best])
      Best = Class;
  std::vector<uint32_t> NewBlock(Count.size(), NoIndex);
  for (uint32_t Class = 1; Class < Count.size(); ++Class) {
    if (uint32_t Old = Classes.blockOf(Class); Largest[Old] != Class) {
      NewBlock[Class] = Sizes.size();
      Sizes.push_back(Count[Class]);
      Sizes[Old] -= Count[Class];
    }
  }
  Moved.clear();
  for (uint32_t Node = 0; Node < Graph.size(); ++Node) {
    if (uint32_t New = NewBlock[std::exchange(ClassOf[Node], 0)];
        New != NoIndex) {
      BlockOf[Node] = New;
      Moved.push_back(Node);
    }
  }
}

void Refiner::startWorklist() {
  FirstSource.resize(2 * size_t(Graph.size()) + 1);
  Sources.resize(Graph.Arcs.size());
  auto KeyOf = [&](const Arc &A) { return 2 * size_t(A.Target) + isSilent(A); };
  for (const Arc &A : Graph.Arcs)
    ++FirstSource[KeyOf(A)];
  std::partial_sum(FirstSource.begin(), FirstSource.end(), FirstSource.begin());
  for (uint32_t Node = 0; Node < Graph.size(); ++Node)
    for (const Arc &A : Graph.arcs(Node))
      Sources[--FirstSource[KeyOf(A)]] = Node;

  for (uint32_t Begin = 0; uint32_t Size : Sizes) {
    Blocks.push_back({Begin, Begin, Begin + Size});
    Begin += Size;
  }
  Nodes.resize(Graph.size());
  for (uint32_t Node = 0; Node < Graph.size(); ++Node)
    Nodes[Position.emplace_back(Blocks[BlockOf[Node]].Dirty++)] = Node;
  markBeforeMoved();
}

void Refiner::enqueue(uint32_t B) {
  int Level = llvm::bit_width(Blocks[B].Cost);
  Waiting[Level].push_back(B);
  NonEmpty |= uint64_t(1) << Level;
}

void Refiner::mark(uint32_t Node) {
  Block &B = Blocks[BlockOf[Node]];
  if (B.End - B.Begin == 1 || Position[Node] >= B.Dirty)
    return;
  B.Cost += Graph.arcs(Node).size();
  if (B.Dirty == B.End)
    enqueue(BlockOf[Node]);
  uint32_t Other = Nodes[--B.Dirty];
  std::swap(Nodes[Position[Node]], Nodes[B.Dirty]);
  std::swap(Position[Node], Position[Other]);
}

void Refiner::markBeforeMoved() {
  for (uint32_t Node : Moved) {
    for (uint32_t Before : sources(Node, false))
      mark(Before);
    for (uint32_t Before : sources(Node, true))
      if (BlockOf[Before] != BlockOf[Node])
        mark(Before);
  }
}

void Refiner::split(uint32_t B) {
  if (Graph.TauIsSilent)
    for (uint32_t I = Blocks[B].End;
         I-- > Blocks[B].Dirty && Blocks[B].Dirty > Blocks[B].Begin;)
      for (uint32_t Before : sources(Nodes[I], true))
        if (BlockOf[Before] == B)
          mark(Before);
  const Block Old = Blocks[B];
  Dirty.assign(Nodes.begin() + Old.Dirty, Nodes.begin() + Old.End);
  if (Graph.TauIsSilent && !llvm::is_sorted(Dirty))
    std::sort(Dirty.begin(), Dirty.end());
  Classes.reset(Dirty.size());
  for (uint32_t Node : Dirty)
    ClassOf[Node] = classify(Node, B);

  // Lay the classes out one after another, the clean nodes first.
  Next.assign(Classes.size(), 0);
  Next[0] = Old.Dirty - Old.Begin;
  for (uint32_t Node : Dirty)
    ++Next[ClassOf[Node]];
  size_t Largest = llvm::max_element(Next) - Next.begin();
  size_t FirstNew = Blocks.size();
  uint32_t Begin = Old.Begin;
  for (size_t Class = 0; Class < Next.size(); ++Class) {
    uint32_t End = Begin + std::exchange(Next[Class], Begin);
    if (Class == Largest)
      Blocks[B] = {Begin, End, End};
    else if (End > Begin)
      Blocks.push_back({Begin, End, End});
    Begin = End;
  }
  for (uint32_t Node : Dirty) {
    Position[Node] = Next[std::exchange(ClassOf[Node], 0)]++;
    Nodes[Position[Node]] = Node;
  }

  Moved.clear();
  for (size_t New = FirstNew; New < Blocks.size(); ++New) {
    for (uint32_t I = Blocks[New].Begin; I < Blocks[New].End; ++I) {
      BlockOf[Nodes[I]] = New;
      Moved.push_back(Nodes[I]);
    }
  }
  markBeforeMoved();
}

std::vector<uint32_t> Refiner::run() {
  // To start the worklist costs about two sweeps, so two may do little.
  for (unsigned Idle = 0; Idle <= 2;
       Idle += Moved.size() < Graph.size() / 8 + 8) {
    sweep();
    if (Moved.empty())
      return std::move(BlockOf);
    progress::count(Sizes.size(), "classes of states");
  }
  startWorklist();
  while (NonEmpty) {
    int Level = llvm::countr_zero(NonEmpty);
    uint32_t B = Waiting[Level].back();
    Waiting[Level].pop_back();
    if (Waiting[Level].empty())
      NonEmpty &= NonEmpty - 1;
    if (llvm::bit_width(Blocks[B].Cost) > Level)
      enqueue(B);
    else
      split(B);
  }
  return std::move(BlockOf);
}

std::vector<uint32_t> wright::findBisimulation(const PlainGraph &Graph) {
  return Refiner(Graph).run();
}
