#include "Separation.h"

#include <algorithm>
#include <bit>
#include <cmath>

using namespace wright;
using namespace wright::order;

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
