// All strategies cut something from a strongly connected component, split what
// is left, and repeat. Where a paper leaves a choice open, the first link in
// the input's order of classes is taken. Le Traon's original cuts any kind of
// edge; here it spares strong ones as the others do, so that counts compare.

#include "Heuristics.h"

using namespace wright;
using namespace wright::order;

/// The weak arc of \p K with the highest \p Weight.
static uint32_t heaviestArc(const Knot &K,
                            function_ref<uint64_t(const Knot::Arc &)> Weight) {
  uint32_t Best = NoIndex;
  uint64_t Most = 0;
  for (auto [Number, A] : llvm::enumerate(K.Arcs)) {
    if (A.IsWeak && (Best == NoIndex || Weight(A) > Most)) {
      Best = Number;
      Most = Weight(A);
    }
  }
  return Best;
}

/// Kung et al.: any weak arc that is still on a cycle.
static std::vector<uint32_t> pickAnyOnCycle(const Knot &K, Budget &Work) {
  std::vector<uint32_t> Picked, Queue, Seen(K.Out.size(), NoIndex);
  llvm::BitVector IsCut(K.Arcs.size());
  // Once searches keep failing, it is cheaper to split the component.
  size_t Wasted = 0;
  for (auto [Number, Tried] : llvm::enumerate(K.Arcs)) {
    if (Wasted > 8 * K.Out.size())
      break;
    if (!Tried.IsWeak)
      continue;
    Queue.assign(1, Tried.To);
    for (size_t I = 0; I < Queue.size() && Seen[Tried.From] != Number &&
                       Work.spend(2 * K.Out[Queue[I]].size());
         ++I)
      for (uint32_t A : K.Out[Queue[I]])
        if (!IsCut[A] && std::exchange(Seen[K.Arcs[A].To], Number) != Number)
          Queue.push_back(K.Arcs[A].To);
    if (Seen[Tried.From] == Number) {
      IsCut.set(Number);
      Picked.push_back(Number);
    } else {
      Wasted += Queue.size();
    }
  }
  return Picked;
}

/// Le Traon et al.: all weak arcs into the class that the most fronds touch. A
/// frond leads back to an ancestor in a depth-first search.
static std::vector<uint32_t> pickByFronds(const Knot &K) {
  enum : uint8_t { Unseen, OnPath, Done };
  std::vector<uint8_t> State(K.Out.size(), Unseen);
  std::vector<uint32_t> Fronds(K.Out.size());
  std::vector<ArrayRef<uint32_t>> Path{K.Out[0]};
  std::vector<uint32_t> Classes{0};
  State[0] = OnPath;
  while (!Path.empty()) {
    if (Path.back().empty()) {
      State[Classes.back()] = Done;
      Classes.pop_back();
      Path.pop_back();
      continue;
    }
    const Knot::Arc &A = K.Arcs[Path.back().front()];
    Path.back() = Path.back().drop_front();
    if (State[A.To] == OnPath) {
      ++Fronds[A.From];
      ++Fronds[A.To];
    } else if (State[A.To] == Unseen) {
      State[A.To] = OnPath;
      Classes.push_back(A.To);
      Path.push_back(K.Out[A.To]);
    }
  }
  uint32_t Heaviest =
      heaviestArc(K, [&](const Knot::Arc &A) { return Fronds[A.To]; });
  std::vector<uint32_t> Picked = K.In[K.Arcs[Heaviest].To].vec();
  llvm::erase_if(Picked, [&](uint32_t A) { return !K.Arcs[A].IsWeak; });
  return Picked;
}

/// Tai and Daniels's first step: the other links give each class a major
/// level, and every weak link to a higher level is cut, on a cycle or not.
static void cutAcrossMajorLevels(const LinkGraph &G, llvm::BitVector &IsCut) {
  std::vector<Digraph::Edge> Kept;
  for (auto [Number, L] : llvm::enumerate(G.Links))
    if (L.Holds != Strength::Weak && !IsCut[Number])
      Kept.emplace_back(L.From, L.To);
  Digraph Servers(G.Graph.numClasses(), Kept);
  Digraph Sorted = findComponents(Servers).members();
  std::vector<uint32_t> Level(Servers.size());
  for (uint32_t I = 0; I < Sorted.size(); ++I)
    for (uint32_t Class : Sorted[I])
      for (uint32_t Server : Servers[Class])
        Level[Class] = std::max(Level[Class], Level[Server] + 1);
  for (auto [Number, L] : llvm::enumerate(G.Links))
    if (Level[L.To] > Level[L.From] && L.Holds == Strength::Weak)
      IsCut.set(Number);
}

/// Adds the cyclic components of \p Arcs to \p Knots.
static void splitIntoKnots(ArrayRef<Knot::Arc> Arcs, uint32_t NumClasses,
                           std::vector<Knot> &Knots) {
  std::vector<Digraph::Edge> Edges, Leaving, Entering;
  for (const Knot::Arc &A : Arcs)
    Edges.emplace_back(A.From, A.To);
  Components Parts = findComponents(Digraph(NumClasses, Edges));
  std::vector<uint32_t> Size(Parts.Count), Local(NumClasses);
  for (uint32_t Class = 0; Class < NumClasses; ++Class)
    Local[Class] = Size[Parts.Of[Class]]++;
  std::vector<std::vector<Knot::Arc>> Inside(Parts.Count);
  for (const Knot::Arc &A : Arcs)
    if (Parts.Of[A.From] == Parts.Of[A.To])
      Inside[Parts.Of[A.From]].push_back(
          {Local[A.From], Local[A.To], A.Link, A.IsWeak});

  for (uint32_t Part = 0; Part < Parts.Count; ++Part) {
    if (Inside[Part].empty())
      continue;
    Leaving.clear();
    Entering.clear();
    for (auto [Number, A] : llvm::enumerate(Inside[Part])) {
      Leaving.emplace_back(A.From, Number);
      Entering.emplace_back(A.To, Number);
    }
    Knots.push_back({std::move(Inside[Part]), Digraph(Size[Part], Leaving),
                     Digraph(Size[Part], Entering)});
  }
}

bool order::cutGreedily(const LinkGraph &G, Method M, llvm::BitVector &IsCut,
                        CycleCaps &Capped, Budget &Work) {
  auto Pick = [&](const Knot &K) -> std::vector<uint32_t> {
    if (M.How == Strategy::Chen)
      return pickByCycleCount(G, K, M.MaxCycles, Capped, Work);
    if (M.How == Strategy::Kung)
      return pickAnyOnCycle(K, Work);
    if (M.How == Strategy::LeTraon)
      return pickByFronds(K);
    // Briand et al. multiply the two degrees that Tai and Daniels add.
    return {heaviestArc(K, [&](const Knot::Arc &A) {
      uint64_t Before = K.In[A.From].size(), After = K.Out[A.To].size();
      return M.How == Strategy::Briand ? Before * After : Before + After;
    })};
  };

  if (M.How == Strategy::TaiDaniels)
    cutAcrossMajorLevels(G, IsCut);
  std::vector<Knot::Arc> Arcs;
  for (uint32_t I = 0; I < G.Links.size(); ++I)
    if (!IsCut[I])
      Arcs.push_back({G.Links[I].From, G.Links[I].To, I,
                      G.Links[I].Holds == Strength::Weak});
  std::vector<Knot> Knots;
  splitIntoKnots(Arcs, G.Graph.numClasses(), Knots);
  while (!Knots.empty()) {
    Knot K = std::move(Knots.back());
    Knots.pop_back();
    for (uint32_t A : Pick(K))
      IsCut.set(K.Arcs[A].Link);
    if (!Work.spend(30 * K.Arcs.size()))
      return false;
    llvm::erase_if(K.Arcs, [&](const Knot::Arc &A) { return IsCut[A.Link]; });
    splitIntoKnots(K.Arcs, K.Out.size(), Knots);
  }
  return true;
}
