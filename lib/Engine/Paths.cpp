// A depth-first walk. Whether a path can finish, and in how many ways, depends
// only on its visits to the current strongly connected component, since it can
// never return to an earlier one.

#include "wright/Engine/Paths.h"

using namespace wright;

StringRef wright::pathEndName(PathEnd End) {
  static constexpr StringLiteral Names[] = {"final", "loop", "stop"};
  return Names[static_cast<int>(End)];
}

PathEnumerator::PathEnumerator(uint32_t NumNodes, ArrayRef<Digraph::Edge> Edges,
                               uint32_t Start, const llvm::BitVector &Final,
                               PathBounds Bounds)
    : Bounds(Bounds), Start(Start), IsFinal(Final), Visits(NumNodes),
      Spine(size_t(NumNodes) + 1), Depth(NumNodes, NoIndex), SeenIn(NumNodes) {
  std::vector<Digraph::Edge> Numbered;
  for (auto [From, To] : Edges) {
    Numbered.emplace_back(From, Target.size());
    Target.push_back(To);
  }
  Leaving = Digraph(NumNodes, Numbered);
  Digraph Forward(NumNodes, Edges), Backward = Forward.reversed();
  Parts = findComponents(Forward);
  ReachesFinal =
      findReachable(Backward, std::vector<uint32_t>(Final.set_bits_begin(),
                                                    Final.set_bits_end()));

  // A loop that ends a path is always there to take, unless loops are bounded.
  std::vector<uint32_t> Exits;
  for (uint32_t Node = 0; Node < NumNodes; ++Node)
    if (Leaving[Node].empty() || (!boundsLoops() && !ReachesFinal[Node]))
      Exits.push_back(Node);
  Distance = findDistances(Backward, Exits);
  assignKeyBits(Backward);
  findLastEdges(Edges);
}

/// A protocol is often one wide choice that its options return to. On the last
/// visit there, trying each of them would cost more than the path.
void PathEnumerator::findLastEdges(ArrayRef<Digraph::Edge> Edges) {
  constexpr size_t MaxHubs = 16;
  for (uint32_t Hub : ReachesFinal.set_bits()) {
    if (Leaving[Hub].size() < 3 || Leaving[Hub].size() * MaxHubs < Edges.size())
      continue;
    std::vector<Digraph::Edge> Backward;
    for (auto [From, To] : Edges)
      if (From != Hub)
        Backward.emplace_back(To, From);
    std::vector<uint32_t> Exits;
    for (uint32_t Node = 0; Node < Leaving.size(); ++Node)
      if (IsFinal[Node] || !ReachesFinal[Node])
        Exits.push_back(Node);
    llvm::BitVector CanAvoid = findReachable({Leaving.size(), Backward}, Exits);
    llvm::copy_if(Leaving[Hub], std::back_inserter(LastEdges[Hub]),
                  [&](uint32_t Edge) { return CanAvoid[Target[Edge]]; });
  }
}

ArrayRef<uint32_t> PathEnumerator::edgesFrom(uint32_t Node) const {
  if (Leaving[Node].size() >= 3 && Visits[Node] == Bounds.Visits)
    if (auto Found = LastEdges.find(Node); Found != LastEdges.end())
      return Found->second;
  return Leaving[Node];
}

/// A node with one way in is never visited more than the node before it, so
/// only the visits of the others, the joins, can bar a path.
void PathEnumerator::assignKeyBits(const Digraph &Backward) {
  unsigned Width = llvm::bit_ceil(unsigned(llvm::bit_width(Bounds.Visits)));
  std::vector<uint32_t> Used(Parts.Count);
  KeyShift.assign(Backward.size(), NoIndex);
  KeyOverflows.resize(Parts.Count);
  for (uint32_t Node = 0; Node < Backward.size(); ++Node) {
    if (Backward[Node].size() + (Node == Start) < 2)
      continue;
    uint32_t &Bits = Used[Parts.Of[Node]];
    if (Bits < 128)
      KeyShift[Node] = std::exchange(Bits, Bits + Width);
    else
      KeyOverflows.set(Parts.Of[Node]);
  }
}

void PathEnumerator::enter(uint32_t Node) {
  Frame F{Node, 0, NoIndex, Depth[Node], SpineSize, 0, 0, 0, 0, 0};
  if (!Stack.empty()) {
    const Frame &Last = Stack.back();
    F.Loops = Last.Loops;
    if (Parts.Of[Last.Node] == Parts.Of[Node]) {
      F.Horizon = Last.Horizon;
      F.Low = Last.Low;
      F.High = Last.High;
    }
  }
  if (++Visits[Node] == Bounds.Visits || boundsLoops())
    F.Horizon = std::min(F.Horizon, Distance[Node]);
  if (uint32_t Shift = KeyShift[Node]; Shift != NoIndex)
    (Shift < 64 ? F.Low : F.High) += uint64_t(1) << Shift % 64;
  if (boundsLoops()) {
    if (isOnSpine(Node)) {
      ++F.Loops;
      SpineSize = Depth[Node];
    }
    Depth[Node] = SpineSize;
    F.OldSpineNode = std::exchange(Spine[SpineSize++], Node);
  }
  Stack.push_back(F);
}

void PathEnumerator::leave() {
  const Frame &F = Stack.back();
  --Visits[F.Node];
  if (boundsLoops()) {
    Spine[SpineSize - 1] = F.OldSpineNode;
    Depth[F.Node] = F.OldDepth;
    SpineSize = F.OldSpineSize;
  }
  Stack.pop_back();
}

/// Whether the path can go on to an end from the node that it just entered.
bool PathEnumerator::canFinish() {
  const Frame &Top = Stack.back();
  if (Top.Loops > Bounds.Loops)
    return false;
  // A shortest way out from below the horizon meets nothing that is barred.
  auto IsSafe = [&](uint32_t Node, uint32_t LoopsLeft) {
    return (Distance[Node] <= Top.Horizon && Distance[Node] != NoIndex) ||
           (Parts.Of[Node] != Parts.Of[Top.Node] &&
            (Distance[Node] != NoIndex || LoopsLeft > 0)) ||
           (!ReachesFinal[Node] && LoopsLeft > 0);
  };
  uint32_t LoopsLeft = Bounds.Loops - Top.Loops;
  if (IsSafe(Top.Node, LoopsLeft))
    return true;

  // Meeting the spine closes a loop, and frees the spine above that node.
  uint32_t Height = SpineSize;
  SmallVector<uint32_t> Met;
  ++Round;
  Work.assign(1, Top.Node);
  while (true) {
    while (!Work.empty()) {
      uint32_t Node = Work.back();
      Work.pop_back();
      for (uint32_t Edge : edgesFrom(Node)) {
        uint32_t Next = Target[Edge];
        if (Visits[Next] >= Bounds.Visits || SeenIn[Next] == Round)
          continue;
        if (isOnSpine(Next) && Depth[Next] < Height) {
          Met.push_back(Next);
        } else if (IsSafe(Next, LoopsLeft)) {
          return true;
        } else if (Parts.Of[Next] == Parts.Of[Top.Node]) {
          SeenIn[Next] = Round;
          Work.push_back(Next);
        }
      }
    }
    if (Met.empty() || LoopsLeft-- == 0)
      return false;
    for (uint32_t Node : std::exchange(Met, {})) {
      if (IsSafe(Node, LoopsLeft))
        return true;
      Height = std::min(Height, Depth[Node]);
      Work.push_back(Node);
    }
  }
}

template <typename Observer> bool PathEnumerator::walk(Observer &Watch) {
  while (!Stack.empty())
    leave();
  Taken.clear();
  size_t Shared = 0;
  auto Finish = [&](PathEnd End) {
    return Watch.finish(Path{Taken, End, std::exchange(Shared, Taken.size())});
  };
  auto Retreat = [&] {
    Taken.pop_back();
    Shared = std::min(Shared, Taken.size());
  };
  if (Leaving[Start].empty())
    return Finish(IsFinal[Start] ? PathEnd::Final : PathEnd::Stop);

  enter(Start);
  while (true) {
    Frame &Top = Stack.back();
    ArrayRef<uint32_t> Edges = edgesFrom(Top.Node);
    if (Top.NextEdge == Edges.size()) {
      if (Taken.empty())
        return true;
      Watch.leaving();
      leave();
      Retreat();
      continue;
    }
    Taken.push_back(Edges[Top.NextEdge++]);
    uint32_t Next = Target[Taken.back()];
    bool Continues = true;
    if (Leaving[Next].empty()) {
      Continues = Finish(IsFinal[Next] ? PathEnd::Final : PathEnd::Stop);
    } else if (Visits[Next] && !ReachesFinal[Next]) {
      Continues = Top.Loops >= Bounds.Loops || Finish(PathEnd::Loop);
    } else if (Visits[Next] < Bounds.Visits) {
      enter(Next);
      // The only way on from a node that can finish needs no second look.
      if ((Edges.size() == 1 && Stack.back().Loops <= Bounds.Loops) ||
          canFinish())
        if (Watch.entering(Continues))
          continue;
      leave();
    }
    if (!Continues)
      return false;
    Retreat();
  }
}

bool PathEnumerator::enumerate(function_ref<bool(const Path &)> Visit) {
  struct {
    function_ref<bool(const Path &)> Visit;
    bool finish(const Path &P) const { return Visit(P); }
    static bool entering(bool & /*Continues*/) { return true; }
    void leaving() {}
  } Lister{Visit};
  return walk(Lister);
}

/// What decides the suffixes from the top of the stack, if it fits a key.
auto PathEnumerator::keyOfTop() const -> std::optional<Key> {
  const Frame &Top = Stack.back();
  if (KeyShift[Top.Node] == NoIndex && !KeyOverflows[Parts.Of[Top.Node]])
    return std::nullopt;
  if (Parts.Of[Stack.end()[-2].Node] != Parts.Of[Top.Node])
    return Key{0, boundsLoops() ? uint64_t(Top.Loops) : 0, ~Top.Node - 2};
  if (boundsLoops() || KeyOverflows[Parts.Of[Top.Node]])
    return std::nullopt;
  return Key{Top.Low, Top.High, Top.Node};
}

uint64_t PathEnumerator::count(uint64_t Cap) {
  // A fixed ceiling keeps memory constant; past it, counting is only slower.
  constexpr size_t MaxRemembered = 1 << 20;
  struct {
    PathEnumerator &Paths;
    uint64_t Cap, Total = 0;
    llvm::DenseMap<Key, uint64_t> Suffixes{};

    bool add(uint64_t Count) {
      Total += std::min(Count, Cap - Total);
      return Total < Cap;
    }
    bool finish(const Path & /*Found*/) { return add(1); }
    bool entering(bool &Continues) {
      Paths.Stack.back().CountBefore = Total;
      std::optional<Key> K = Paths.keyOfTop();
      auto Known = K ? Suffixes.find(*K) : Suffixes.end();
      if (Known != Suffixes.end())
        Continues = add(Known->second);
      return Known == Suffixes.end();
    }
    void leaving() {
      if (std::optional<Key> K = Paths.keyOfTop()) {
        if (Suffixes.size() == MaxRemembered)
          Suffixes.clear();
        Suffixes[*K] = Total - Paths.Stack.back().CountBefore;
      }
    }
  } Counter{*this, Cap};
  walk(Counter);
  return Counter.Total;
}
