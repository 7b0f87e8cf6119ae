#include "Relaxation.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

using namespace wright;
using namespace wright::order;

namespace {
/// What Clp_status() returns.
enum ClpStatus : uint8_t { Optimal, Infeasible, OutOfPivots = 3 };
} // namespace

static constexpr int PivotsPerCheck = 2000, PivotsPerProbe = 30;
/// What Clp_getRowStatus() returns for a row that is in the basis.
static constexpr int Basic = 1;

Relaxation::Relaxation(const CutProblem &Problem, Budget &Work)
    : P(Problem), Work(Work), ColumnOf(P.Remedies.size(), -1),
      Settled(P.Remedies.size()), X(P.Remedies.size()) {
  CLP_CALL(scaling)(Lp, 0);
  // Nearly every pivot is degenerate unless the costs are perturbed.
  constexpr int AlwaysPerturb = 50;
  CLP_CALL(setPerturbation)(Lp, AlwaysPerturb);
}

int Relaxation::columnFor(uint32_t R) {
  if (ColumnOf[R] < 0) {
    ColumnOf[R] = int(RemedyOf.size());
    RemedyOf.push_back(R);
  }
  return ColumnOf[R];
}

void Relaxation::addPendingColumns() {
  std::vector<double> Costs;
  for (size_t C = CLP_CALL(numberColumns)(Lp); C < RemedyOf.size(); ++C)
    Costs.push_back(double(P.Remedies[RemedyOf[C]].Cost));
  if (Costs.empty())
    return;
  std::vector<double> Lower(Costs.size(), 0), Upper(Costs.size(), 1);
  std::vector<CoinBigIndex> Starts(Costs.size() + 1);
  CLP_CALL(addColumns)(Lp, int(Costs.size()), Lower.data(), Upper.data(),
                       Costs.data(), Starts.data(), nullptr, nullptr);
}

void Relaxation::add(std::vector<Row> NewRows) {
  std::vector<CoinBigIndex> Starts{0};
  std::vector<int> Columns;
  std::vector<double> Factors, Lower, Upper(NewRows.size(), DBL_MAX);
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
  CLP_CALL(addRows)(Lp, int(Lower.size()), Lower.data(), Upper.data(),
                    Starts.data(), Columns.data(), Factors.data());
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
    CLP_CALL(deleteRows)(Lp, int(Retired.size()), Retired.data());
  size_t MaxReserve = 2000 + 4 * Rows.size();
  if (Reserve.size() > 2 * MaxReserve)
    Reserve.erase(Reserve.begin(), Reserve.end() - ptrdiff_t(MaxReserve));
}

void Relaxation::restrictTo(ArrayRef<Fixing> Fixings) {
  for (Fixing F : Current)
    if (!Settled[F.Remedy])
      Lp.setBounds(ColumnOf[F.Remedy], 0, 1);
  Current.assign(Fixings.begin(), Fixings.end());
  for (Fixing F : Current)
    if (!Settled[F.Remedy])
      Lp.setBounds(ColumnOf[F.Remedy], F.Chosen, F.Chosen);
}

void Relaxation::fixForGood(Fixing F) {
  Settled[F.Remedy] = 1;
  Lp.setBounds(ColumnOf[F.Remedy], F.Chosen, F.Chosen);
}

/// Runs the dual simplex and returns CLP's status.
int Relaxation::pivot(int MaxPivots) {
  CLP_CALL(setMaximumIterations)(Lp, MaxPivots);
  CLP_CALL(dual)(Lp, 0);
  uint64_t Size =
      CLP_CALL(getNumElements)(Lp) + 4 * uint64_t(CLP_CALL(numberRows)(Lp));
  // A pivot touches little of a basis in which few values are fractional.
  uint64_t Fractional = llvm::count_if(
      ArrayRef(CLP_CALL(primalColumnSolution)(Lp), CLP_CALL(numberColumns)(Lp)),
      isFractional);
  uint64_t PerPivot = 2000 + std::min(3 * Size, Size / 20 + 200 * Fractional);
  Work.spend(50000 + 60 * Size + CLP_CALL(numberIterations)(Lp) * PerPivot);
  return CLP_CALL(status)(Lp);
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
  const double *Values = CLP_CALL(primalColumnSolution)(Lp);
  ReducedCost.resize(RemedyOf.size());
  for (size_t C = 0; C < RemedyOf.size(); ++C) {
    X[RemedyOf[C]] = std::clamp(Values[C], 0.0, 1.0);
    ReducedCost[C] = double(P.Remedies[RemedyOf[C]].Cost);
  }
  long double Sum = 0;
  for (size_t I = 0; I < Rows.size(); ++I) {
    bool Slack = CLP_CALL(getRowStatus)(Lp, int(I)) == Basic;
    Idle[I] = Slack ? Idle[I] + 1 : 0;
    double Dual = CLP_CALL(dualRowSolution)(Lp)[I];
    if (Dual <= 0)
      continue;
    Sum += Dual * Rows[I].Least;
    for (Row::Term T : Rows[I].Terms)
      ReducedCost[ColumnOf[T.Remedy]] -= Dual * T.Factor;
  }
  for (size_t C = 0; C < RemedyOf.size(); ++C)
    Sum += ReducedCost[C] * (ReducedCost[C] > 0 ? CLP_CALL(columnLower)(Lp)
                                                : CLP_CALL(columnUpper)(Lp))[C];
  Bound = double(Sum);
}

double Relaxation::probe(Fixing F) {
  const unsigned char *Statuses = CLP_CALL(statusArray)(Lp);
  std::vector<unsigned char> Basis(Statuses, Statuses +
                                                 CLP_CALL(numberRows)(Lp) +
                                                 CLP_CALL(numberColumns)(Lp));
  int Column = ColumnOf[F.Remedy];
  Lp.setBounds(Column, F.Chosen, F.Chosen);
  double Estimate = pivot(PivotsPerProbe) == Infeasible
                        ? DBL_MAX
                        : CLP_CALL(objectiveValue)(Lp);
  Lp.setBounds(Column, 0, 1);
  CLP_CALL(copyinStatus)(Lp, Basis.data());
  return Estimate;
}

std::vector<Fixing> Relaxation::impliedFixings(double Most) const {
  std::vector<Fixing> Implied;
  for (size_t C = 0; C < ReducedCost.size(); ++C)
    if (CLP_CALL(columnLower)(Lp)[C] < CLP_CALL(columnUpper)(Lp)[C] &&
        Bound + std::abs(ReducedCost[C]) > Most)
      Implied.push_back({RemedyOf[C], ReducedCost[C] < 0});
  return Implied;
}
