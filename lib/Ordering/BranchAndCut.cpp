// Every cycle needs a remedy. The relaxation starts with no cycle and gains
// those that its solution leaves uncovered. On class graphs it then is usually
// whole. Otherwise parity cuts raise the bound, rounding and annealing lower
// the best cost, and branching closes what is left of the gap.

#include "BranchAndCut.h"
#include "Annealer.h"
#include "Relaxation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>

using namespace wright;
using namespace wright::order;

namespace {

class Search {
public:
  Search(const CutGraph &G, Layout &Best, Budget &Work)
      : G(G), Best(Best), Work(Work), Lp(G.P, Work),
        BestWeight(G.weight(Best.Chosen)), Gains(G.P.Remedies.size()) {}
  int64_t run();

private:
  struct Node {
    std::vector<Fixing> Fixings;
    double Bound = 0;
  };
  /// The mean rise of the bound for each unit that a remedy was pushed.
  struct Gain {
    double Sum = 0;
    unsigned Count = 0;
  };
  enum class Outcome : uint8_t { Closed, Open, Stopped };

  void limitLastResorts();
  std::vector<Row> findBrokenRows();
  Outcome coverCycles(Node &N);
  Outcome tightenRoot(Node &Root);
  double branch(Node Root);
  uint32_t pickBranch();
  void offer(Layout L);
  Layout round(double Noise);
  void improve();

  int64_t bestCost() const { return BestWeight % G.penalty(); }
  /// Costs are whole, so a bound above this cannot beat the best choice.
  double cutoff() const { return double(bestCost()) - 1 + Margin; }
  static constexpr double Margin = 1e-3;

  const CutGraph &G;
  Layout &Best;
  Budget &Work;
  Relaxation Lp;
  int64_t BestWeight;
  std::vector<std::array<Gain, 2>> Gains;
  std::mt19937_64 Random;
  /// The steps spent in improve(), and how often it ran.
  uint64_t HeuristicWork = 0, Attempts = 0;
};

} // namespace

void Search::offer(Layout L) {
  int64_t Weight = G.weight(L.Chosen);
  if (Weight > BestWeight)
    return;
  BestWeight = Weight;
  Best = std::move(L);
}

/// Chooses every remedy that the relaxation uses, then gives up the least
/// used first.
Layout Search::round(double Noise) {
  const Point &X = Lp.point();
  Choice Support(X.size());
  for (uint32_t R = 0; R < X.size(); ++R)
    if (X[R] > Epsilon)
      G.choose(R, Support);
  Layout L = G.complete(std::move(Support), Work);
  std::vector<std::pair<double, uint32_t>> Doubtful;
  for (uint32_t R = 0; R < X.size(); ++R)
    if (L.Chosen[R] && X[R] < 1 - Epsilon)
      Doubtful.emplace_back(X[R] + Noise * double(Random() >> 11) * 0x1p-53 -
                                2 * G.P.Remedies[R].LastResort,
                            R);
  std::sort(Doubtful.begin(), Doubtful.end());
  std::vector<uint32_t> Candidates;
  for (auto [Value, R] : Doubtful)
    Candidates.push_back(R);
  G.prune(L, Candidates, Work);
  return L;
}

/// Rounds the relaxation and anneals the result, unless that has had its share
/// of the work. Every fourth attempt is hotter, and longer than the last such.
void Search::improve() {
  constexpr uint64_t Shares = 4;
  uint64_t Before = Work.spent();
  if (HeuristicWork * Shares > Before)
    return;
  ++Attempts;
  Layout L = round(0.2);

  Cooling Plan{20, 0.2, 0.1, Random()};
  if (Attempts % 4 == 0) {
    Plan.Sweeps = std::min<uint64_t>(20 * Attempts, 20000);
    Plan.Hot = 0.4;
  }
  L = anneal(G, L, Plan, Work);
  offer(std::move(L));
  HeuristicWork += Work.spent() - Before;
}

void Search::limitLastResorts() {
  Row Cap{{}, -int32_t(BestWeight / G.penalty())};
  for (uint32_t R = 0; R < G.P.Remedies.size(); ++R)
    if (G.P.Remedies[R].LastResort)
      Cap.Terms.push_back({R, -1});

  if (!Cap.Terms.empty())
    Lp.add({Cap});
}

/// The cycles that matter in the end mostly have just one remedy of a good
/// choice. So they are first sought at a point raised towards the best choice,
/// where cycles with several no longer look uncovered.
std::vector<Row> Search::findBrokenRows() {
  constexpr size_t Plenty = 100, TooFew = 20;
  std::vector<Row> Rows = Lp.takeBrokenRows();
  if (Rows.size() >= Plenty)
    return Rows;
  Point Raised = Lp.point();
  for (uint32_t R = 0; R < Raised.size(); ++R) {
    uint32_t Needed = G.P.Remedies[R].Needs;
    if (Needed != NoIndex && Raised[R] > Raised[Needed] + Margin) {
      Rows.push_back({{{R, -1}, {Needed, 1}}, 0});
      llvm::sort(Rows.back().Terms);
    }
  }
  for (auto [X, Chosen] : llvm::zip(Raised, Best.Chosen))
    X += Chosen * (1 - X) / 2;
  llvm::append_range(Rows, findCycleRows(G, Raised, Work));
  if (Rows.size() < TooFew)
    llvm::append_range(Rows, findCycleRows(G, Lp.point(), Work));
  sortUnique(Rows);
  return Rows;
}

/// Solves the relaxation at \p N until it covers every cycle.
Search::Outcome Search::coverCycles(Node &N) {
  while (true) {
    Relaxation::Status Status = Lp.solve();
    if (Status == Relaxation::Status::Infeasible)
      return Outcome::Closed;
    N.Bound = std::max(N.Bound, Lp.bound());
    if (N.Bound > cutoff())
      return Outcome::Closed;
    if (Status == Relaxation::Status::Stopped || Work.exhausted())
      return Outcome::Stopped;
    std::vector<Row> Rows = findBrokenRows();
    // Most searches end before annealing could pay for itself.
    constexpr uint64_t StepsPerArcUnaided = 6000;
    if (Work.spent() > StepsPerArcUnaided * G.P.Arcs.size())
      improve();
    if (Rows.empty())
      break;
    Lp.retireSlackRows();
    Lp.add(std::move(Rows));
  }
  const Point &X = Lp.point();
  if (N.Fixings.empty() || std::none_of(X.begin(), X.end(), isFractional))
    offer(round(0));
  return N.Bound > cutoff() ? Outcome::Closed : Outcome::Open;
}

/// Adds parity cuts for as long as they raise the bound.
Search::Outcome Search::tightenRoot(Node &Root) {
  std::vector<double> History;
  while (true) {
    if (Outcome O = coverCycles(Root); O != Outcome::Open)
      return O;

    improve();
    if (Root.Bound > cutoff())
      return Outcome::Closed;
    for (Fixing F : Lp.impliedFixings(cutoff()))
      Lp.fixForGood(F);
    History.push_back(Root.Bound);
    constexpr size_t Window = 5;
    constexpr double LeastShareOfGap = 0.03;
    if (History.size() > Window &&
        Root.Bound - History[History.size() - 1 - Window] <
            LeastShareOfGap * (cutoff() - Root.Bound))
      return Outcome::Open;
    std::vector<Row> Cuts = findParityRows(Lp.rows(), Lp.point(), Work);
    if (Cuts.empty())
      return Outcome::Open;
    Lp.retireSlackRows();
    Lp.add(std::move(Cuts));
  }
}

/// Picks the remedy that promises to raise the bound most on both sides. The
/// promise comes from earlier branches, or from a probe where there are none.
uint32_t Search::pickBranch() {
  const Point &X = Lp.point();
  auto Score = [&](uint32_t R) {
    double Product = 1;
    for (bool Up : {false, true}) {
      const Gain &Seen = Gains[R][Up];
      double Rate =
          Seen.Count ? Seen.Sum / Seen.Count : double(G.P.Remedies[R].Cost + 1);
      Product *= std::max(Rate * (Up ? 1 - X[R] : X[R]), 1e-4);
    }
    return Product;
  };
  std::vector<std::pair<double, uint32_t>> Ranked;
  for (uint32_t R = 0; R < X.size(); ++R)
    if (isFractional(X[R]))
      Ranked.emplace_back(-Score(R), R);
  std::sort(Ranked.begin(), Ranked.end());

  uint32_t Pick = NoIndex;
  double PickScore = -1;
  unsigned Probes = 8;
  for (auto [Rank, R] : Ranked) {
    if (Gains[R][0].Count == 0) {
      if (Probes == 0)
        continue;
      --Probes;
      for (bool Up : {false, true}) {
        double Rise = std::min(Lp.probe({R, Up}), cutoff() + 1) - Lp.bound();
        Gains[R][Up].Sum += std::max(Rise, 0.0) / (Up ? 1 - X[R] : X[R]);
        ++Gains[R][Up].Count;
      }
    }
    if (Score(R) > PickScore) {
      PickScore = Score(R);
      Pick = R;
    }
  }
  return Pick;
}

/// Dives from the open node with the lowest bound, again and again. Returns
/// the lowest bound of any node that is left open.
double Search::branch(Node Root) {
  std::multimap<double, Node> Open;
  Open.emplace(Root.Bound, std::move(Root));
  double Abandoned = HUGE_VAL;

  while (!Open.empty() && Open.begin()->first <= cutoff() &&
         !Work.exhausted()) {
    Node N = std::move(Open.extract(Open.begin()).mapped());
    std::optional<double> Push;
    while (true) {
      Lp.restrictTo(N.Fixings);
      double Before = N.Bound;
      Outcome O = coverCycles(N);
      if (Push) {
        Gain &Seen = Gains[N.Fixings.back().Remedy][N.Fixings.back().Chosen];
        Seen.Sum += (std::min(N.Bound, cutoff() + 1) - Before) / *Push;
        ++Seen.Count;
      }

      if (O == Outcome::Closed)
        break;

      improve();
      uint32_t R = O == Outcome::Open ? pickBranch() : NoIndex;
      if (R == NoIndex) {
        Abandoned = std::min(Abandoned, N.Bound);
        break;
      }
      for (Fixing F : Lp.impliedFixings(cutoff()))
        N.Fixings.push_back(F);
      N.Fixings.push_back({R, false});
      Open.emplace(N.Bound, N);
      N.Fixings.back().Chosen = true;
      Push = 1 - Lp.point()[R];
    }
  }
  return Open.empty() ? Abandoned : std::min(Abandoned, Open.begin()->first);
}

int64_t Search::run() {
  limitLastResorts();
  Node Root;
  Outcome O = tightenRoot(Root);
  if (O == Outcome::Closed)
    return bestCost();
  double Bound = Root.Bound;
  if (O == Outcome::Open)
    Bound = branch(std::move(Root));
  else
    offer(round(0));
  return Bound > cutoff() ? bestCost() : int64_t(std::ceil(Bound - Margin));
}

int64_t wright::order::branchAndCut(const CutGraph &G, Layout &Best,
                                    Budget &Work) {
  return Search(G, Best, Work).run();
}
