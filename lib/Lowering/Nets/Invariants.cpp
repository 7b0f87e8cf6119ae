// Bounds from sub-invariants. If no transition raises the weighted sum y.M of
// the tokens, for weights y >= 0, then place p never holds more than y.M0 /
// y_p. A linear program finds the best weights for one place, and they mostly
// settle all the places that they weigh. Its answer is rounded and checked in
// integers, so a numerical error can lose a bound but never give a wrong one.

#include "Nets.h"

#include "Solver/Clp.h"

#include <cfloat>
#include <cmath>

using namespace wright;

/// A reset takes at least what the plain arcs do, so it is left aside.
static int64_t changeOf(const PetriNet::Effect &E) {
  return int64_t(E.Gives) - E.Takes;
}

/// Tightens \p Bounds, if \p Scale times \p Solution gives whole weights that
/// are a sub-invariant.
static bool applyWeights(const PetriNet &Net, const double *Solution,
                         double Scale, std::vector<uint32_t> &Bounds) {
  std::vector<int64_t> Weights;
  __int128_t Sum = 0;
  for (auto [I, P] : llvm::enumerate(Net.Places)) {
    double Weight = std::round(Solution[I] * Scale);
    if (!(Weight >= 0 && Weight < 1e15))
      return false;
    Weights.push_back(static_cast<int64_t>(Weight));
    Sum += __int128_t(Weights.back()) * P.Tokens;
  }
  for (const PetriNet::Transition &T : Net.Transitions) {
    __int128_t Change = 0;
    for (const PetriNet::Effect &E : T.Effects)
      Change += __int128_t(Weights[E.Place]) * changeOf(E);
    if (Change > 0)
      return false;
  }
  for (auto [Weight, Bound] : llvm::zip(Weights, Bounds))
    if (Weight > 0 && Sum / Weight < Bound)
      Bound = static_cast<uint32_t>(Sum / Weight);
  return true;
}

std::vector<uint32_t> nets::proveBounds(const PetriNet &Net) {
  std::vector<uint32_t> Bounds;
  std::vector<double> Costs, Entries;
  std::vector<int> Columns;
  std::vector<CoinBigIndex> Starts{0};
  for (const PetriNet::Place &P : Net.Places) {
    Bounds.push_back(std::max(P.Capacity, P.Tokens));
    Costs.push_back(P.Tokens);
  }
  for (const auto &T : Net.Transitions) {
    for (const PetriNet::Effect &E : T.Effects) {
      if (changeOf(E) == 0)
        continue;
      Columns.push_back(static_cast<int>(E.Place));
      Entries.push_back(static_cast<double>(changeOf(E)));
    }
    Starts.push_back(CoinBigIndex(Entries.size()));
  }
  if (Entries.empty()) {
    for (auto [Bound, P] : llvm::zip(Bounds, Net.Places))
      Bound = P.Tokens;
    return Bounds;
  }

  LinearProgram Program;
  std::vector<CoinBigIndex> Empty(Costs.size() + 1);
  CLP_CALL(loadProblem)(Program, int(Costs.size()), 0, Empty.data(), nullptr,
                        nullptr, nullptr, nullptr, Costs.data(), nullptr,
                        nullptr);
  std::vector<double> Zeros(Net.Transitions.size());
  CLP_CALL(addRows)(Program, int(Zeros.size()), nullptr, Zeros.data(),
                    Starts.data(), Columns.data(), Entries.data());
  // Each solution, and each pivot, costs about a pass over the arcs.
  constexpr int64_t MaxWork = 400'000'000;
  constexpr int64_t PivotsPerSolution = 20;
  int64_t Pivots =
      MaxWork / static_cast<int64_t>(Entries.size() + Bounds.size());
  for (int P = 0; P < static_cast<int>(Bounds.size()) && Pivots > 0; ++P) {
    if (Bounds[P] <= std::max(1U, Net.Places[P].Tokens))
      continue;
    Program.setBounds(P, 1, DBL_MAX);
    CLP_CALL(setMaximumIterations)(Program, static_cast<int>(Pivots));
    CLP_CALL(dual)(Program, 0);
    Pivots -= CLP_CALL(numberIterations)(Program) + PivotsPerSolution;
    // The second scale clears the denominators up to 16.
    if (CLP_CALL(isProvenOptimal)(Program) &&
        !applyWeights(Net, CLP_CALL(primalColumnSolution)(Program), 1, Bounds))
      applyWeights(Net, CLP_CALL(primalColumnSolution)(Program), 720720,
                   Bounds);
    Program.setBounds(P, 0, DBL_MAX);
  }
  return Bounds;
}
