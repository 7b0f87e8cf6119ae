#include "Drawing.h"

#include "wright/Engine/Explore.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace wright;
using namespace wright::pictures;

/// Draws the first \p Limit states that a breadth-first search meets.
static void drawStart(const Lts &L, unsigned Limit, Figure &Out) {
  std::unique_ptr<StateSpace> Space = openSpace(L);
  llvm::MapVector<StateId, uint32_t> Numbers;
  Numbers[Space->initial()] = 0;
  std::vector<Step> Steps;
  bool IsWhole = true;
  for (uint32_t I = 0; I < Numbers.size(); ++I) {
    StateId S = (Numbers.begin() + I)->first;
    Space->successors(S, Steps);
    bool LeadsOn = false;
    for (const Step &Next : Steps) {
      if (Numbers.size() < Limit)
        Numbers.insert({Next.Target, Numbers.size()});
      auto *Target = Numbers.find(Next.Target);
      if (Target == Numbers.end()) {
        LeadsOn = true;
        continue;
      }
      auto Origins = Space->origins(S, Next);
      Out.Graph.Edges.push_back(
          {I, Target->second, Space->labels()[Next.Label].str(),
           Next.Label == Tau ? Picture::Line::Dashed : Picture::Line::Solid,
           Origins.empty() ? Loc() : Origins.front().info().Where});
    }
    IsWhole &= !LeadsOn;
    std::string Name = L.Graph ? Space->stateName(S) : fmt::format("s{}", I);
    Out.Graph.Nodes.push_back({LeadsOn ? Name + " …" : Name,
                               Space->isFinal(S) ? Picture::Shape::DoubleCircle
                                                 : Picture::Shape::Rounded,
                               NoIndex, I == 0});
  }
  if (!IsWhole)
    Out.Caveat = fmt::format(
        "Summarised: the first {} of {}; those with … lead on to others.",
        Numbers.size(),
        L.Graph ? counted(L.Graph->numStates(), "state")
                : "a larger number of states");
}

Figure pictures::drawUnit(const Unit &U, const PictureOptions &Options,
                          bool Numbered) {
  constexpr size_t MaxArcsDrawn = 100'000;
  Figure Out{U.name().str(), U.kind().str(), {}, ""};
  const auto *L = U.as<Lts>();
  if (!L || (L->Graph && (Numbered || !Options.Limit ||
                          L->Graph->numArcs() <= MaxArcsDrawn))) {
    U.draw(Out.Graph);
    return Out;
  }
  drawStart(*L, Options.Limit ? Options.Limit : MaxArcsDrawn, Out);
  if (!Out.Caveat.empty() && Options.Summary < Options.Limit) {
    Out.Graph = {};
    drawStart(*L, Options.Summary, Out);
  }
  return Out;
}

Colors pictures::colorsOf(StringRef Tone) {
  return llvm::StringSwitch<Colors>(Tone)
      .Cases(ChosenTone, "kept", {"#0b5fd0", "#d6e7ff", "blue"})
      .Case("added", {"#12803b", "#d7f3df", "green"})
      .Cases("removed", "cut", {"#cf222e", "#ffe0de", "dashed red"})
      .Case("changed", {"#b35c00", "#ffe9c7", "orange"})
      .Default({"#7a3fd1", "#ece0ff", "purple"});
}

bool pictures::isDashed(StringRef Tone) {
  return Tone == "removed" || Tone == "cut";
}

namespace {
/// Decides which nodes and edges of a figure are shown.
class Selection {
public:
  Selection(const Picture &P, unsigned Limit)
      : Nodes(P.Nodes.size()), Edges(P.Edges.size()), P(P),
        NodesLeft(Limit ? Limit : SIZE_MAX),
        EdgesLeft(Limit ? 2 * size_t(Limit) : SIZE_MAX) {}

  void take(const Mark &M) {
    for (uint32_t N : M.Nodes)
      takeNode(N);
    for (uint32_t E : M.Edges)
      takeEdge(E);
  }

  /// Spreads in both directions from what was taken, or else onwards from the
  /// initial nodes.
  void fill() {
    std::vector<Digraph::Edge> Ends;
    for (auto [I, E] : llvm::enumerate(P.Edges))
      Ends.emplace_back(E.From, I);
    if (!Queue.empty())
      for (auto [I, E] : llvm::enumerate(P.Edges))
        Ends.emplace_back(E.To, I);
    Digraph Touching(P.Nodes.size(), Ends);
    size_t Next = 0;
    auto Spread = [&] {
      for (; Next < Queue.size(); ++Next)
        for (uint32_t E : Touching[Queue[Next]])
          if (!Nodes[P.Edges[E].From] || !Nodes[P.Edges[E].To])
            takeEdge(E);
    };
    Spread();
    for (bool InitialOnly : {true, false}) {
      for (auto [I, N] : llvm::enumerate(P.Nodes)) {
        if (N.IsInitial || !InitialOnly)
          takeNode(I);
        Spread();
      }
    }
    for (uint32_t N : Queue)
      for (uint32_t E : Touching[N])
        takeEdge(E);
  }

  llvm::BitVector Nodes, Edges;

private:
  void takeNode(uint32_t N) {
    if (Nodes[N] || !NodesLeft)
      return;
    --NodesLeft;
    Nodes.set(N);
    Queue.push_back(N);
  }

  void takeEdge(uint32_t E) {
    uint32_t From = P.Edges[E].From, To = P.Edges[E].To;
    size_t Needed = size_t(!Nodes[From]) + size_t(From != To && !Nodes[To]);
    if (Edges[E] || !EdgesLeft || Needed > NodesLeft)
      return;
    --EdgesLeft;
    Edges.set(E);
    takeNode(From);
    takeNode(To);
  }

  const Picture &P;
  size_t NodesLeft, EdgesLeft;
  std::vector<uint32_t> Queue;
};
} // namespace

/// Removes the clusters that hold no node, and those that lie too deep.
static void pruneClusters(Drawing &Out) {
  Picture &P = Out.Graph;
  llvm::BitVector Used(P.Clusters.size());
  for (const Picture::Node &N : P.Nodes)
    for (uint32_t C = N.Cluster; C != NoIndex && !Used[C];
         C = P.Clusters[C].Parent)
      Used.set(C);
  std::vector<uint32_t> Numbers(P.Clusters.size());
  auto Renumber = [&](uint32_t C) { return C == NoIndex ? C : Numbers[C]; };
  // Clusters nested deeper than Graphviz can take merge with their parent.
  constexpr unsigned MaxDepth = 30;
  std::vector<unsigned> Depths;
  std::vector<Picture::Cluster> Kept;
  for (uint32_t C : Used.set_bits()) {
    uint32_t Parent = Renumber(P.Clusters[C].Parent);
    unsigned Depth = Parent == NoIndex ? 1 : Depths[Parent] + 1;
    Numbers[C] = Depth > MaxDepth ? Parent : Kept.size();
    if (Depth > MaxDepth)
      continue;
    Kept.push_back({std::move(P.Clusters[C].Label), Parent});
    Depths.push_back(Depth);
  }
  if (size_t Merged = Used.count() - Kept.size())
    Out.Captions.push_back(fmt::format(
        "Summarised: {} left out, past the limit of {} nested boxes.",
        counted(Merged, "box", "boxes"), MaxDepth));
  P.Clusters = std::move(Kept);
  for (Picture::Node &N : P.Nodes)
    N.Cluster = Renumber(N.Cluster);
}

/// Adds a box that counts the nodes left out, by outermost cluster.
static void sumUpRest(const Picture &Clustered, ArrayRef<uint32_t> ClusterOf,
                      const llvm::BitVector &Shown, Drawing &Out) {
  constexpr size_t MaxListed = 6;
  std::vector<uint32_t> Outermost;
  for (const Picture::Cluster &C : Clustered.Clusters)
    Outermost.push_back(C.Parent == NoIndex ? Outermost.size()
                                            : Outermost[C.Parent]);
  llvm::MapVector<uint32_t, size_t> Counts;
  for (auto [I, C] : llvm::enumerate(ClusterOf))
    if (!Shown[I] && C != NoIndex)
      ++Counts[Outermost[C]];
  std::string Label = counted(Shown.size() - Shown.count(), "more node");
  for (auto [C, Count] :
       ArrayRef(Counts.begin(), Counts.end()).take_front(MaxListed))
    Label += fmt::format("\n{} in {}", Count, Clustered.Clusters[C].Label);
  if (Counts.size() > MaxListed)
    Label += "\nand in " + counted(Counts.size() - MaxListed, "other group");
  Out.Graph.Nodes.push_back({Label, Picture::Shape::Box});
  Out.Nodes.push_back({NoIndex, "", true});
}

Drawing pictures::arrange(const Figure &Whole, ArrayRef<Mark> Marks,
                          const PictureOptions &Options) {
  const Picture &P = Whole.Graph;
  Drawing Out{Whole.Name, Whole.Kind, {}, {}, {}, {}};
  Out.Graph.Clusters = P.Clusters;
  std::vector<StringRef> NodeTones(P.Nodes.size()), EdgeTones(P.Edges.size());
  std::vector<uint32_t> ClusterOf;
  for (const Picture::Node &N : P.Nodes)
    ClusterOf.push_back(N.Cluster);

  bool Fits = P.Nodes.size() <= Options.Limit &&
              P.Edges.size() <= 2 * size_t(Options.Limit);
  Selection Shown(P, Fits || !P.Clusters.empty() ? Options.Limit
                                                 : Options.Summary);
  llvm::StringMap<uint32_t> Groups;
  std::vector<std::string> Legend;
  for (const Mark &M : Marks) {
    if (!M.Group.empty()) {
      auto [Group, IsNew] = Groups.insert({M.Group, Out.Graph.Clusters.size()});
      if (IsNew)
        Out.Graph.Clusters.push_back({M.Group.str()});
      for (uint32_t N : M.Nodes)
        if (ClusterOf[N] == NoIndex)
          ClusterOf[N] = Group->second;
    }
    if (M.Tone.empty())
      continue;
    Shown.take(M);
    for (uint32_t N : M.Nodes)
      NodeTones[N] = M.Tone;
    for (uint32_t E : M.Edges)
      EdgeTones[E] = M.Tone;
    Out.Fades |= M.Tone == "kept";
    std::string Entry = fmt::format("{}: {}", colorsOf(M.Tone).Name, M.Tone);
    if (M.Tone != ChosenTone && !llvm::is_contained(Legend, Entry))
      Legend.push_back(Entry);
  }
  for (const Mark &M : Marks)
    if (M.Group.empty())
      Shown.take(M);
  Shown.fill();

  std::vector<uint32_t> Numbers(P.Nodes.size());
  for (uint32_t N : Shown.Nodes.set_bits()) {
    Numbers[N] = Out.Nodes.size();
    Out.Nodes.push_back({N, NodeTones[N]});
    Out.Graph.Nodes.push_back(P.Nodes[N]);
    Out.Graph.Nodes.back().Cluster = ClusterOf[N];
  }
  for (auto [I, E] : llvm::enumerate(P.Edges)) {
    if (Shown.Edges[I]) {
      Out.Edges.push_back({static_cast<uint32_t>(I), EdgeTones[I]});
      Out.Graph.Edges.push_back(
          {Numbers[E.From], Numbers[E.To], E.Label, E.Style, E.Where});
      continue;
    }
    for (uint32_t End : {E.From, E.To})
      if (Shown.Nodes[End])
        Out.Nodes[Numbers[End]].IsFrontier = true;
  }

  if (!Legend.empty())
    Out.Captions.push_back(llvm::join(Legend, "; "));
  if (!Whole.Caveat.empty())
    Out.Captions.push_back(Whole.Caveat);
  bool IsWhole = Shown.Nodes.all() && Shown.Edges.all();
  if (!Shown.Nodes.all())
    sumUpRest(Out.Graph, ClusterOf, Shown.Nodes, Out);
  if (!IsWhole)
    Out.Captions.push_back(fmt::format(
        "Summarised: {} of {} and {} of {}; dashed nodes have more edges.",
        Shown.Nodes.count(), counted(P.Nodes.size(), "node"),
        Shown.Edges.count(), counted(P.Edges.size(), "edge")));
  if (!IsWhole || !Whole.Caveat.empty())
    Out.Captions.emplace_back("-picture-limit=N draws more.");
  pruneClusters(Out);
  return Out;
}
