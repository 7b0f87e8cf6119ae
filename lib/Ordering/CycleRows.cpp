#include "Separation.h"

#include <algorithm>
#include <numeric>
#include <queue>

using namespace wright;
using namespace wright::order;

namespace {

/// Grows a tree of shortest paths from each node in turn, the busiest first,
/// and then deletes that node. Class graphs fall apart after a few hubs, which
/// is noticed by recomputing the components now and then.
class CycleFinder {
public:
  CycleFinder(const CutGraph &G, const Point &X, Budget &Work);
  std::vector<Row> run();

private:
  struct Step {
    uint32_t To, Arc;
    double Length;
  };

  void dropAcyclicArcs();
  void searchFrom(uint32_t Source);
  void addCycle(uint32_t Closing);

  /// A cycle counts as uncovered below this length.
  static constexpr double Covered = 0.999;
  /// Added to each arc so that, of equally covered cycles, the one with the
  /// fewest remedies wins. Small enough for a cycle through every node.
  double Toll;

  const CutGraph &G;
  Budget &Work;
  std::vector<uint8_t> Live;
  std::vector<double> Length, Distance;
  std::vector<std::vector<Step>> Steps;
  std::vector<uint32_t> Via, Reached, Uses;
  std::vector<Row> Rows;
};

} // namespace

CycleFinder::CycleFinder(const CutGraph &G, const Point &X, Budget &Work)
    : Toll(0.01 / double(G.P.RemedyLists.size() + 1)), G(G), Work(Work),
      Live(G.P.Arcs.size()), Length(G.P.Arcs.size()),
      Distance(G.P.NumNodes, Covered), Steps(G.P.NumNodes), Via(G.P.NumNodes),
      Uses(X.size()) {
  for (uint32_t A = 0; A < G.P.Arcs.size(); ++A) {
    for (uint32_t R : G.P.remediesOf(A))
      Length[A] += X[R] + Toll;
    Live[A] = Length[A] < Covered;
  }
}

void CycleFinder::dropAcyclicArcs() {
  std::vector<uint32_t> Component = G.components(Live);
  for (std::vector<Step> &List : Steps)
    List.clear();
  for (uint32_t A = 0; A < G.P.Arcs.size(); ++A) {
    const Arc &E = G.P.Arcs[A];
    Live[A] = Live[A] && Component[E.From] == Component[E.To];
    if (Live[A])
      Steps[E.From].push_back({E.To, A, Length[A]});
  }
  Work.spend(8 * G.P.Arcs.size());
}

void CycleFinder::addCycle(uint32_t Closing) {
  // Rows that overlap much raise the bound little more than one of them.
  constexpr uint32_t MaxUses = 8, MaxUsesInPairs = 64;
  const Arc &Last = G.P.Arcs[Closing];
  bool IsPair = G.P.Arcs[Via[Last.From]].From == Last.To;
  Row Cycle;
  for (uint32_t A = Closing;; A = Via[G.P.Arcs[A].From]) {
    Work.spend(4);
    for (uint32_t R : G.P.remediesOf(A)) {
      if (Uses[R] >= (IsPair ? MaxUsesInPairs : MaxUses))
        return;
      Cycle.Terms.push_back({R, 1});
    }
    if (G.P.Arcs[A].From == Last.To)
      break;
  }
  std::sort(Cycle.Terms.begin(), Cycle.Terms.end());
  Cycle.Terms.erase(std::unique(Cycle.Terms.begin(), Cycle.Terms.end()),
                    Cycle.Terms.end());
  for (Row::Term T : Cycle.Terms)
    ++Uses[T.Remedy];
  Rows.push_back(std::move(Cycle));
}

void CycleFinder::searchFrom(uint32_t Source) {
  using Entry = std::pair<double, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> Queue;
  std::vector<Entry> Closing;
  Queue.emplace(0, Source);
  while (!Queue.empty()) {
    auto [Far, N] = Queue.top();
    Queue.pop();
    if (Far > Distance[N])
      continue;
    Work.spend(50 + 3 * Steps[N].size());
    for (const Step &S : Steps[N]) {
      double Next = Far + S.Length;
      if (Next >= Distance[S.To])
        continue;
      if (S.To == Source) {
        Closing.emplace_back(Next, S.Arc);
        continue;
      }
      Reached.push_back(S.To);
      Distance[S.To] = Next;
      Via[S.To] = S.Arc;
      Queue.emplace(Next, S.To);
    }
  }
  std::sort(Closing.begin(), Closing.end());
  for (const Entry &E : Closing)
    addCycle(E.second);
  for (uint32_t N : Reached)
    Distance[N] = Covered;
  Reached.clear();
}

std::vector<Row> CycleFinder::run() {
  dropAcyclicArcs();
  std::vector<uint32_t> Sources(G.P.NumNodes);
  std::iota(Sources.begin(), Sources.end(), 0);
  std::vector<uint64_t> Traffic(G.P.NumNodes);
  for (const std::vector<Step> &List : Steps)
    for (const Step &S : List)
      Traffic[S.To] += Steps[S.To].size();
  std::stable_sort(Sources.begin(), Sources.end(), [&](uint32_t A, uint32_t B) {
    return Traffic[A] > Traffic[B];
  });

  uint64_t LastSplit = Work.spent();
  for (uint32_t Source : Sources) {
    if (Steps[Source].empty())
      continue;
    if (Work.exhausted())
      break;

    searchFrom(Source);

    Steps[Source].clear();
    for (uint32_t A : G.Out[Source])
      Live[A] = 0;
    if (Work.spent() - LastSplit > 32 * G.P.Arcs.size()) {
      dropAcyclicArcs();
      LastSplit = Work.spent();
    }
  }
  std::sort(Rows.begin(), Rows.end());
  Rows.erase(std::unique(Rows.begin(), Rows.end()), Rows.end());
  return std::move(Rows);
}

std::vector<Row> wright::order::findCycleRows(const CutGraph &G, const Point &X,
                                              Budget &Work) {
  return CycleFinder(G, X, Work).run();
}
