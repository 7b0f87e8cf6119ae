// The directed postman problem, with a free way home from wherever a walk may
// end. The cheapest flow says how often to repeat each edge so that every node
// is left as often as it is entered; an Euler circuit, cut at each way home,
// gives the walks.

#include "Engine/Tours.h"

#include <deque>

using namespace wright;

namespace {
/// The fewest steps between each node and a set of roots, and the edge to take.
struct Distances {
  std::vector<uint32_t> Steps, Via;

  Distances(const TourGraph &Graph, ArrayRef<uint32_t> Roots, bool Backward)
      : Steps(Graph.Final.size(), NoIndex), Via(Steps) {
    std::vector<Digraph::Edge> Numbered;
    for (auto [I, E] : llvm::enumerate(Graph.Edges))
      Numbered.emplace_back(Backward ? E.To : E.From, I);
    Digraph Leaving(Steps.size(), Numbered);
    std::deque<std::pair<uint32_t, uint32_t>> Queue;
    for (uint32_t Root : Roots)
      Queue.emplace_back(Root, Steps[Root] = 0);
    while (!Queue.empty()) {
      auto [Node, Length] = Queue.front();
      Queue.pop_front();
      if (Length != Steps[Node])
        continue;
      for (uint32_t I : Leaving[Node]) {
        const TourGraph::Edge &E = Graph.Edges[I];
        uint32_t Other = Backward ? E.From : E.To;
        if (Length + E.IsStep >= Steps[Other])
          continue;
        Steps[Other] = Length + E.IsStep;
        Via[Other] = I;
        Queue.insert(E.IsStep ? Queue.end() : Queue.begin(),
                     {Other, Steps[Other]});
      }
    }
  }

  bool reaches(uint32_t Node) const { return Steps[Node] != NoIndex; }
};

class TourPlanner {
public:
  TourPlanner(const TourGraph &Graph, Budget &Steps)
      : Graph(Graph), Steps(Steps), Home(Graph.Final.size()),
        FromStart(Graph, Graph.Start, false),
        ToEnd(Graph,
              std::vector<uint32_t>(Graph.Final.set_bits_begin(),
                                    Graph.Final.set_bits_end()),
              true) {
    for (const TourGraph::Edge &E : Graph.Edges)
      Open.push_back(E.IsWanted && FromStart.reaches(E.From));
  }

  std::optional<std::vector<Walk>> run(unsigned MaxLength) {
    if (Open.none())
      return Result;
    std::optional<std::vector<Walk>> Tour = findCircuit();
    if (!Tour)
      return Tour;
    uint32_t Deepest = 0;
    for (uint32_t Edge : Open.set_bits())
      Deepest = std::max(Deepest, depthOf(Edge));
    std::vector<Walk> Long;
    for (Walk &W : *Tour) {
      if (MaxLength && lengthOf(W) > MaxLength)
        Long.push_back(std::move(W));
      else
        keep(std::move(W));
    }
    // The deep edges go first, since the way to them takes many of the others.
    if (Deepest > MaxLength)
      for (const Walk &W : Long)
        cut(W, MaxLength + 1, Deepest);
    for (const Walk &W : Long)
      cut(W, 0, MaxLength);
    if (Steps.exhausted())
      return std::nullopt;
    return std::move(Result);
  }

private:
  uint32_t tail(uint32_t Node) const {
    return ToEnd.reaches(Node) ? ToEnd.Steps[Node] : 0;
  }
  /// The length of the shortest walk that takes \p Edge.
  uint32_t depthOf(uint32_t Edge) const {
    const TourGraph::Edge &E = Graph.Edges[Edge];
    return FromStart.Steps[E.From] + E.IsStep + tail(E.To);
  }
  size_t lengthOf(const Walk &W) const {
    return llvm::count_if(
        W, [&](uint32_t Edge) { return Graph.Edges[Edge].IsStep; });
  }

  /// The edges that the circuit must take: the wanted ones, and a way to them.
  llvm::BitVector findRequired() const {
    llvm::BitVector Required = Open, Joined(Home);
    std::vector<Digraph::Edge> Wanted;
    for (uint32_t Edge : Open.set_bits())
      Wanted.emplace_back(Graph.Edges[Edge].From, Graph.Edges[Edge].To);
    Digraph Along(Home, Wanted);
    std::vector<uint32_t> Work;
    auto Join = [&](uint32_t Root) {
      for (Work.assign(1, Root); !Work.empty();) {
        uint32_t Node = Work.back();
        Work.pop_back();
        if (!Joined[Node])
          llvm::append_range(Work, Along[Node]);
        Joined.set(Node);
      }
    };
    Join(Graph.Start);
    for (auto [From, To] : Wanted) {
      SmallVector<uint32_t> Way;
      for (uint32_t Node = From; !Joined[Node];
           Node = Graph.Edges[FromStart.Via[Node]].From) {
        Required.set(FromStart.Via[Node]);
        Way.push_back(Node);
      }
      llvm::for_each(Way, Join);
    }
    return Required;
  }

  std::optional<std::vector<Walk>> findCircuit() {
    // Edges keep their numbers. Then come the ways home, and last the one from
    // home.
    std::vector<FlowEdge> Edges;
    for (const TourGraph::Edge &E : Graph.Edges)
      Edges.push_back(FromStart.reaches(E.From)
                          ? FlowEdge{E.From, E.To, E.IsStep}
                          : FlowEdge{E.From, E.From, 1});
    for (uint32_t Node = 0; Node < Home; ++Node)
      if (FromStart.reaches(Node) &&
          (Graph.Final[Node] || !ToEnd.reaches(Node)))
        Edges.push_back({Node, Home, 0});
    Edges.push_back({Home, Graph.Start, 0});
    llvm::BitVector Required = findRequired();
    Required.resize(Edges.size());
    Required.set(Edges.size() - 1);

    std::vector<int64_t> Supply(size_t(Home) + 1);
    for (uint32_t Edge : Required.set_bits()) {
      ++Supply[Edges[Edge].To];
      --Supply[Edges[Edge].From];
    }
    std::vector<int64_t> Times = findCheapestFlow(Edges, std::move(Supply));
    std::vector<Digraph::Edge> Used;
    Budget Circuit = Steps;
    for (uint32_t Edge = 0; Edge < Edges.size(); ++Edge) {
      Times[Edge] += Required[Edge];
      if (Times[Edge])
        Used.emplace_back(Edges[Edge].From, Edge);
      if (Edge < Graph.Edges.size() && !Circuit.spend(Times[Edge])) {
        Steps = Circuit;
        return std::nullopt;
      }
    }
    return followCircuit(Edges, Digraph(size_t(Home) + 1, Used), Times);
  }

  /// Hierholzer's algorithm, which yields the circuit backwards.
  std::vector<Walk> followCircuit(ArrayRef<FlowEdge> Edges,
                                  const Digraph &Leaving,
                                  std::vector<int64_t> &Times) const {
    std::vector<Walk> Walks;
    std::vector<uint32_t> Next(Leaving.size()), Trail;
    for (uint32_t Node = Home;;) {
      if (Next[Node] < Leaving[Node].size()) {
        uint32_t Edge = Leaving[Node][Next[Node]];
        Next[Node] += --Times[Edge] == 0;
        Trail.push_back(Edge);
        Node = Edges[Edge].To;
        continue;
      }
      if (Trail.empty())
        break;
      if (Node == Home)
        Walks.emplace_back();
      else if (Trail.back() < Graph.Edges.size())
        Walks.back().push_back(Trail.back());
      Node = Edges[Trail.back()].From;
      Trail.pop_back();
    }
    std::reverse(Walks.begin(), Walks.end());
    for (Walk &W : Walks)
      std::reverse(W.begin(), W.end());
    return Walks;
  }

  /// Keeps a walk, unless it takes nothing that is still open.
  void keep(Walk W) {
    bool IsNeeded = false;
    for (uint32_t Edge : W) {
      IsNeeded |= Open[Edge];
      Open.reset(Edge);
    }
    if (IsNeeded && Steps.spend(W.size()))
      Result.push_back(std::move(W));
  }

  /// Takes the open edges of \p Long that lie at least \p MinDepth deep. Each
  /// piece starts with a shortest way to its first edge, and follows \p Long
  /// while it fits.
  void cut(const Walk &Long, uint32_t MinDepth, uint32_t MaxLength) {
    auto IsDue = [&](uint32_t Edge) {
      return Open[Edge] && depthOf(Edge) >= MinDepth;
    };
    for (size_t First = 0; First < Long.size() && !Steps.exhausted(); ++First) {
      if (!IsDue(Long[First]))
        continue;
      uint32_t Node = Graph.Edges[Long[First]].From,
               Length = FromStart.Steps[Node];
      Walk Piece;
      for (; Node != Graph.Start; Node = Graph.Edges[Piece.back()].From)
        Piece.push_back(FromStart.Via[Node]);
      std::reverse(Piece.begin(), Piece.end());
      size_t Last = First;
      for (size_t I = First; I < Long.size() && Length <= MaxLength; ++I) {
        const TourGraph::Edge &E = Graph.Edges[Long[I]];
        Length += E.IsStep;
        if (Length + tail(E.To) <= MaxLength && Open[Long[I]])
          Last = I;
      }
      llvm::append_range(Piece, ArrayRef(Long).slice(First, Last + 1 - First));
      for (Node = Graph.Edges[Piece.back()].To; ToEnd.Via[Node] != NoIndex;
           Node = Graph.Edges[Piece.back()].To)
        Piece.push_back(ToEnd.Via[Node]);
      keep(std::move(Piece));
    }
  }

  const TourGraph &Graph;
  Budget &Steps;
  /// One more node, through which a walk ends and the next begins.
  const uint32_t Home;
  Distances FromStart, ToEnd;
  llvm::BitVector Open;
  std::vector<Walk> Result;
};
} // namespace

std::optional<std::vector<Walk>>
wright::findTours(const TourGraph &Graph, unsigned MaxLength, Budget &Steps) {
  return TourPlanner(Graph, Steps).run(MaxLength);
}
