#include "Separation.h"

#include <algorithm>
#include <bit>
#include <cmath>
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

namespace {

/// A sum of rows modulo 2, with remedies above one half complemented.
struct ParitySum {
  /// The odd fractional columns, then the rows that were summed.
  std::vector<uint64_t> Bits;
  bool OddBound;
  double Slack;
  bool WasPivot = false;

  bool test(size_t I) const { return Bits[I / 64] >> (I % 64) & 1; }
  void flip(size_t I) { Bits[I / 64] ^= uint64_t(1) << (I % 64); }
  /// Calls \p Visit on the set bits of the words in [Begin, End), counting
  /// from \p Begin, until it returns false.
  template <typename Fn>
  void forEach(size_t Begin, size_t End, Fn Visit) const {
    for (size_t W = Begin; W < End; ++W)
      for (uint64_t Word = Bits[W]; Word; Word &= Word - 1)
        if (!Visit((W - Begin) * 64 + std::countr_zero(Word)))
          return;
  }
};

} // namespace

/// Halves the sum of \p Parts, first making each factor even with whichever
/// bound of its remedy is nearer to \p X.
static Row halve(ArrayRef<const Row *> Parts, const Point &X) {
  std::vector<Row::Term> All;
  Row Half;
  Half.Least = 0;
  for (const Row *Part : Parts) {
    All.insert(All.end(), Part->Terms.begin(), Part->Terms.end());
    Half.Least += Part->Least;
  }
  std::sort(All.begin(), All.end());
  for (size_t I = 0; I < All.size();) {
    Row::Term Sum{All[I].Remedy, 0};
    for (; I < All.size() && All[I].Remedy == Sum.Remedy; ++I)
      Sum.Factor += All[I].Factor;
    if (Sum.Factor & 1) {
      bool Upper = X[Sum.Remedy] > 0.5 + Epsilon;
      Sum.Factor += Upper ? -1 : 1;
      Half.Least -= Upper;
    }
    Sum.Factor /= 2;
    if (Sum.Factor != 0)
      Half.Terms.push_back(Sum);
  }
  Half.Least = (Half.Least + 1) >> 1;
  return Half;
}

std::vector<Row> wright::order::findParityRows(ArrayRef<Row> Rows,
                                               const Point &X, Budget &Work) {
  constexpr size_t MaxParts = 60, MaxCuts = 100, MaxRows = 8000, MaxOverlap = 3;
  constexpr double MaxNorm = 1000;
  // A cut is broken by half of what its slack and its rounding leave of 1.
  constexpr double MaxLoss = 0.9;
  auto Loss = [&](uint32_t R) { return std::min(X[R], 1 - X[R]); };

  // The columns that cost most to round are eliminated first.
  std::vector<uint32_t> Columns, ColumnOf(X.size(), NoIndex);
  for (uint32_t R = 0; R < X.size(); ++R)
    if (isFractional(X[R]))
      Columns.push_back(R);
  std::stable_sort(Columns.begin(), Columns.end(),
                   [&](uint32_t A, uint32_t B) { return Loss(A) > Loss(B); });
  for (uint32_t C = 0; C < Columns.size(); ++C)
    ColumnOf[Columns[C]] = C;

  std::vector<const Row *> Tight;
  for (const Row &R : Rows)
    if (R.slack(X) < MaxLoss / 2 && Tight.size() < MaxRows &&
        std::any_of(R.Terms.begin(), R.Terms.end(),
                    [&](Row::Term T) { return ColumnOf[T.Remedy] != NoIndex; }))
      Tight.push_back(&R);
  std::stable_sort(Tight.begin(), Tight.end(), [](const Row *A, const Row *B) {
    return A->Terms.size() < B->Terms.size();
  });

  size_t ColumnWords = (Columns.size() + 63) / 64;
  size_t Words = ColumnWords + (Tight.size() + 63) / 64;
  std::vector<ParitySum> Sums;
  for (const Row *R : Tight) {
    ParitySum S{std::vector<uint64_t>(Words), bool(R->Least & 1),
                std::max(0.0, R->slack(X))};
    for (Row::Term T : R->Terms) {
      if (!(T.Factor & 1))
        continue;
      S.OddBound ^= X[T.Remedy] > 0.5 + Epsilon;
      if (ColumnOf[T.Remedy] != NoIndex)
        S.flip(ColumnOf[T.Remedy]);
    }
    S.flip(ColumnWords * 64 + Sums.size());
    Sums.push_back(std::move(S));
  }

  std::vector<std::pair<double, Row>> Found;
  std::vector<const Row *> Parts;
  auto Examine = [&](const ParitySum &S) {
    if (!S.OddBound || Found.size() >= 30 * MaxCuts)
      return;
    double Lost = 0;
    S.forEach(0, ColumnWords,
              [&](size_t C) { return (Lost += Loss(Columns[C])) < MaxLoss; });
    if (Lost >= MaxLoss)
      return;
    Parts.clear();
    S.forEach(ColumnWords, Words, [&](size_t I) {
      Parts.push_back(Tight[I]);
      return Parts.size() <= MaxParts;
    });
    if (Parts.size() > MaxParts)
      return;
    Row Cut = halve(Parts, X);
    Work.spend(100 * Cut.Terms.size());
    double Norm = 0;
    for (Row::Term T : Cut.Terms)
      Norm += double(T.Factor) * T.Factor;
    // Large factors make the linear program slow and inexact.
    if (Cut.slack(X) < (MaxLoss - 1) / 2 && Norm < MaxNorm)
      Found.emplace_back(Cut.slack(X) / std::sqrt(Norm), std::move(Cut));
  };

  for (const ParitySum &S : Sums)
    Examine(S);
  std::vector<ParitySum *> Odd;
  for (size_t C = 0; C < Columns.size() && !Work.exhausted(); ++C) {
    Odd.clear();
    ParitySum *Pivot = nullptr;
    for (ParitySum &S : Sums) {
      if (!S.test(C))
        continue;
      Odd.push_back(&S);
      if (!S.WasPivot && (!Pivot || S.Slack < Pivot->Slack - Epsilon))
        Pivot = &S;
    }
    Work.spend(2 * Sums.size() + Odd.size() * Words);
    if (!Pivot)
      continue;
    Pivot->WasPivot = true;
    for (ParitySum *S : Odd) {
      if (S == Pivot || S->Slack + Pivot->Slack >= MaxLoss)
        continue;
      for (size_t W = 0; W < Words; ++W)
        S->Bits[W] ^= Pivot->Bits[W];
      S->OddBound ^= Pivot->OddBound;
      S->Slack += Pivot->Slack;
      Examine(*S);
    }
  }

  // Keep the deepest cuts, spread over the fractional remedies.
  std::sort(Found.begin(), Found.end());
  Found.erase(std::unique(Found.begin(), Found.end()), Found.end());
  std::vector<Row> Cuts;
  std::vector<uint32_t> Uses(X.size());
  for (auto &[Depth, Cut] : Found) {
    size_t Worn = 0, Fractional = 0;
    for (Row::Term T : Cut.Terms) {
      Fractional += ColumnOf[T.Remedy] != NoIndex;
      Worn += ColumnOf[T.Remedy] != NoIndex ? Uses[T.Remedy] : 0;
    }
    if (Worn > MaxOverlap * Fractional || Cuts.size() == MaxCuts)
      continue;
    for (Row::Term T : Cut.Terms)
      ++Uses[T.Remedy];
    Cuts.push_back(std::move(Cut));
  }
  return Cuts;
}
