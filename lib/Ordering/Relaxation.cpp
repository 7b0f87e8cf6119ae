#include "Relaxation.h"

#include <ClpSimplex.hpp>

#include <algorithm>

using namespace wright;
using namespace wright::order;

namespace {
/// What ClpSimplex::status() returns.
enum ClpStatus : uint8_t { Optimal, Infeasible, OutOfPivots = 3 };
} // namespace

static constexpr int PivotsPerCheck = 2000, PivotsPerProbe = 30;

Relaxation::Relaxation(const CutProblem &Problem, Budget &Work)
    : P(Problem), Work(Work), Lp(std::make_unique<ClpSimplex>()),
      ColumnOf(P.Remedies.size(), -1), Settled(P.Remedies.size()),
      X(P.Remedies.size()) {
  Lp->setLogLevel(0);
  Lp->scaling(0);
  // Nearly every pivot is degenerate unless the costs are perturbed.
  constexpr int AlwaysPerturb = 50;
  Lp->setPerturbation(AlwaysPerturb);
}

Relaxation::~Relaxation() = default;

int Relaxation::columnFor(uint32_t R) {
  if (ColumnOf[R] < 0) {
    ColumnOf[R] = int(RemedyOf.size());
    RemedyOf.push_back(R);
  }
  return ColumnOf[R];
}

void Relaxation::addPendingColumns() {
  std::vector<double> Costs;
  for (size_t C = Lp->numberColumns(); C < RemedyOf.size(); ++C)
    Costs.push_back(double(P.Remedies[RemedyOf[C]].Cost));
  if (Costs.empty())
    return;
  std::vector<double> Lower(Costs.size(), 0), Upper(Costs.size(), 1);
  std::vector<CoinBigIndex> Starts(Costs.size() + 1);
  Lp->addColumns(int(Costs.size()), Lower.data(), Upper.data(), Costs.data(),
                 Starts.data(), nullptr, nullptr);
}

void Relaxation::add(std::vector<Row> NewRows) {
  std::vector<CoinBigIndex> Starts{0};
  std::vector<int> Columns;
  std::vector<double> Factors, Lower, Upper(NewRows.size(), COIN_DBL_MAX);
  // A row of one remedy is cheaper as a bound on its column.
  std::vector<Fixing> Forced;
  for (Row &R : NewRows) {
    if (R.Terms.size() == 1 && R.Terms[0].Factor > 0 && R.Least > 0) {
      columnFor(R.Terms[0].Remedy);
      Forced.push_back({R.Terms[0].Remedy, true});
      continue;
    }
    for (Row::Term T : R.Terms) {
      Columns.push_back(columnFor(T.Remedy));
      Factors.push_back(T.Factor);
    }
    Starts.push_back(CoinBigIndex(Columns.size()));
    Lower.push_back(R.Least);
    Rows.push_back(std::move(R));
  }
  Idle.resize(Rows.size());
  addPendingColumns();
  for (Fixing F : Forced)
    fixForGood(F);
  Lp->addRows(int(Lower.size()), Lower.data(), Upper.data(), Starts.data(),
              Columns.data(), Factors.data());
}

std::vector<Row> Relaxation::takeBrokenRows() {
  std::vector<Row> Broken;
  std::erase_if(Reserve, [&](const Row &R) {
    Work.spend(4 + R.Terms.size());
    if (R.slack(X) > -0.01)
      return false;
    Broken.push_back(R);
    return true;
  });
  return Broken;
}

void Relaxation::retireSlackRows() {
  constexpr uint32_t MaxIdle = 12;
  std::vector<int> Retired;
  size_t Kept = 0;
  for (size_t I = 0; I < Rows.size(); ++I) {
    if (Idle[I] >= MaxIdle) {
      Retired.push_back(int(I));
      Reserve.push_back(std::move(Rows[I]));
      continue;
    }
    Idle[Kept] = Idle[I];
    std::swap(Rows[Kept++], Rows[I]);
  }
  Rows.resize(Kept);
  Idle.resize(Kept);
  if (!Retired.empty())
    Lp->deleteRows(int(Retired.size()), Retired.data());
  size_t MaxReserve = 2000 + 4 * Rows.size();
  if (Reserve.size() > 2 * MaxReserve)
    Reserve.erase(Reserve.begin(), Reserve.end() - ptrdiff_t(MaxReserve));
}

void Relaxation::restrictTo(ArrayRef<Fixing> Fixings) {
  for (Fixing F : Current)
    if (!Settled[F.Remedy])
      Lp->setColumnBounds(ColumnOf[F.Remedy], 0, 1);
  Current.assign(Fixings.begin(), Fixings.end());
  for (Fixing F : Current)
    if (!Settled[F.Remedy])
      Lp->setColumnBounds(ColumnOf[F.Remedy], F.Chosen, F.Chosen);
}

void Relaxation::fixForGood(Fixing F) {
  Settled[F.Remedy] = 1;
  Lp->setColumnBounds(ColumnOf[F.Remedy], F.Chosen, F.Chosen);
}

/// Runs the dual simplex and returns CLP's status.
int Relaxation::pivot(int MaxPivots) {
  Lp->setMaximumIterations(MaxPivots);
  Lp->dual();
  uint64_t Size = Lp->getNumElements() + 4 * uint64_t(Lp->numberRows());
  // A pivot touches little of a basis in which few values are fractional.
  uint64_t Fractional = llvm::count_if(
      ArrayRef(Lp->primalColumnSolution(), Lp->numberColumns()), isFractional);
  uint64_t PerPivot = 2000 + std::min(3 * Size, Size / 20 + 200 * Fractional);
  Work.spend(50000 + 60 * Size + Lp->numberIterations() * PerPivot);
  return Lp->status();
}

Relaxation::Status Relaxation::solve() {
  if (Rows.empty() && RemedyOf.empty())
    return Status::Solved;

  int Outcome = 0;
  do
    Outcome = pivot(PivotsPerCheck);
  while (Outcome == OutOfPivots && !Work.exhausted());
  if (Outcome == Infeasible)
    return Status::Infeasible;
  readSolution();
  return Outcome == Optimal ? Status::Solved : Status::Stopped;
}

void Relaxation::readSolution() {
  const double *Values = Lp->primalColumnSolution();
  ReducedCost.resize(RemedyOf.size());
  for (size_t C = 0; C < RemedyOf.size(); ++C) {
    X[RemedyOf[C]] = std::clamp(Values[C], 0.0, 1.0);
    ReducedCost[C] = double(P.Remedies[RemedyOf[C]].Cost);
  }
  long double Sum = 0;
  for (size_t I = 0; I < Rows.size(); ++I) {
    bool Slack = Lp->getRowStatus(int(I)) == ClpSimplex::basic;
    Idle[I] = Slack ? Idle[I] + 1 : 0;
    double Dual = Lp->dualRowSolution()[I];
    if (Dual <= 0)
      continue;
    Sum += Dual * Rows[I].Least;
    for (Row::Term T : Rows[I].Terms)
      ReducedCost[ColumnOf[T.Remedy]] -= Dual * T.Factor;
  }
  for (size_t C = 0; C < RemedyOf.size(); ++C)
    Sum += ReducedCost[C] *
           (ReducedCost[C] > 0 ? Lp->columnLower() : Lp->columnUpper())[C];
  Bound = double(Sum);
}

double Relaxation::probe(Fixing F) {
  const unsigned char *Statuses = Lp->statusArray();
  std::vector<unsigned char> Basis(Statuses, Statuses + Lp->numberRows() +
                                                 Lp->numberColumns());
  int Column = ColumnOf[F.Remedy];
  Lp->setColumnBounds(Column, F.Chosen, F.Chosen);
  double Estimate =
      pivot(PivotsPerProbe) == Infeasible ? COIN_DBL_MAX : Lp->objectiveValue();
  Lp->setColumnBounds(Column, 0, 1);
  Lp->copyinStatus(Basis.data());
  return Estimate;
}

std::vector<Fixing> Relaxation::impliedFixings(double Most) const {
  std::vector<Fixing> Implied;
  for (size_t C = 0; C < ReducedCost.size(); ++C)
    if (Lp->columnLower()[C] < Lp->columnUpper()[C] &&
        Bound + std::abs(ReducedCost[C]) > Most)
      Implied.push_back({RemedyOf[C], ReducedCost[C] < 0});
  return Implied;
}
