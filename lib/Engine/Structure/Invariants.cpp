// Gaussian elimination of the counts from the state equation, in whole numbers.
// The count in the fewest equations goes first, by the shortest of them, so a
// chain or a ring costs about n log n. To drop an equation is always sound.
// Counts that may be losses go last. No count is negative, so an equation that
// has only those, and all on one side, bounds the states.

#include "Invariants.h"

#include <numeric>
#include <queue>

using namespace wright;

namespace {
/// Equations that are each a sum equal to zero. The unknowns are the counts of
/// arcs and Syncs, then the flat states, and last the number 1.
class Eliminator {
public:
  using Term = std::pair<uint32_t, int64_t>;
  using Sum = std::vector<Term>;

  /// \p IsLate has a bit for each count.
  Eliminator(std::vector<Sum> Given, llvm::BitVector IsLate);
  /// The equations that hold no count, and some whose counts have one sign.
  std::vector<Sum> run(Budget &Work) &&;

private:
  static int64_t factorOf(const Sum &Row, uint32_t Unknown) {
    auto Found = llvm::lower_bound(Row, Term{Unknown, INT64_MIN});
    return Found != Row.end() && Found->first == Unknown ? Found->second : 0;
  }
  void cancel(uint32_t Row, const Sum &Pivot, uint32_t Count);

  std::vector<Sum> Rows;
  const llvm::BitVector IsLate;
  const uint32_t NumCounts = IsLate.size();
  /// For each count, the rows that hold it, and some that did.
  std::vector<std::vector<uint32_t>> RowsOf;
};
} // namespace

Eliminator::Eliminator(std::vector<Sum> Given, llvm::BitVector IsLate)
    : Rows(std::move(Given)), IsLate(std::move(IsLate)), RowsOf(NumCounts) {
  for (auto [Index, Row] : llvm::enumerate(Rows))
    for (auto [Unknown, Factor] : Row)
      if (Unknown < NumCounts)
        RowsOf[Unknown].push_back(Index);
}

/// Adds to a row the multiple of \p Pivot that takes \p Count out of it.
void Eliminator::cancel(uint32_t Row, const Sum &Pivot, uint32_t Count) {
  constexpr int64_t MaxFactor = 1 << 20;
  const Sum Old = std::exchange(Rows[Row], {});
  const int64_t OfOld = factorOf(Pivot, Count), OfPivot = -factorOf(Old, Count);
  Sum New;
  New.reserve(Old.size() + Pivot.size());
  int64_t Divisor = 0;
  for (auto A = Old.begin(), B = Pivot.begin();
       A != Old.end() || B != Pivot.end();) {
    const uint32_t Left = A == Old.end() ? NoIndex : A->first,
                   Right = B == Pivot.end() ? NoIndex : B->first;
    const int64_t Factor = (Left <= Right ? A++->second * OfOld : 0) +
                           (Right <= Left ? B++->second * OfPivot : 0);
    if (!Factor)
      continue;
    New.emplace_back(std::min(Left, Right), Factor);
    Divisor = Divisor == 1 ? 1 : std::gcd(Divisor, Factor);
    if (Right < Left && Right < NumCounts)
      RowsOf[Right].push_back(Row);
  }
  for (Term &T : New) {
    T.second = Divisor == 1 ? T.second : T.second / Divisor;
    if (std::abs(T.second) > MaxFactor)
      return;
  }
  Rows[Row] = std::move(New);
}

std::vector<Eliminator::Sum> Eliminator::run(Budget &Work) && {
  // Entries go stale as rows change, and are priced again when they come up.
  using Entry = std::tuple<bool, uint64_t, uint32_t>;
  std::vector<Sum> Bounds;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> Cheapest;
  for (uint32_t Count = 0; Count < NumCounts; ++Count)
    Cheapest.emplace(IsLate[Count], 0, Count);
  while (!Cheapest.empty() && !Work.exhausted()) {
    auto [MayBound, Price, Count] = Cheapest.top();
    Cheapest.pop();
    std::vector<uint32_t> &Holders = RowsOf[Count];
    Work.spend(8 * (1 + Holders.size()));
    sortUnique(Holders);
    std::erase_if(Holders,
                  [&](uint32_t Row) { return !factorOf(Rows[Row], Count); });
    if (Holders.empty())
      continue;
    const uint32_t Shortest = *llvm::min_element(Holders, [&](auto A, auto B) {
      return Rows[A].size() < Rows[B].size();
    });
    uint64_t Cost = 0;
    for (uint32_t Row : Holders)
      Cost += Row == Shortest ? 0 : Rows[Row].size() + Rows[Shortest].size();
    if (Cost > Price + Price / 2) {
      Cheapest.emplace(MayBound, Cost, Count);
      continue;
    }
    Work.spend(Cost);
    const Sum Pivot = std::exchange(Rows[Shortest], {});
    for (uint32_t Row : std::exchange(Holders, {}))
      if (Row != Shortest)
        cancel(Row, Pivot, Count);
    if (MayBound && llvm::all_of(Pivot, [&](Term T) {
          return T.first >= NumCounts ||
                 (T.second > 0) == (Pivot[0].second > 0);
        }))
      Bounds.push_back(Pivot);
  }
  std::erase_if(Rows, [&](const Sum &Row) {
    return Row.empty() || Row.front().first < NumCounts;
  });
  llvm::append_range(Rows, Bounds);
  return std::move(Rows);
}

/// Whether one part alone takes \p Sync, and only where it could do otherwise.
static bool isOptional(const FlatNetwork &Flat, uint32_t Sync,
                       const llvm::BitVector &IsChosen) {
  ArrayRef<Network::Party> Parties = Flat.parties(Sync);
  if (Parties.size() != 1)
    return false;
  const uint32_t Label = Flat.labelOf(Parties[0]);
  return Flat.SyncsOf[Label].size() > 1 ||
         llvm::all_of(Flat.ArcsOf[Label],
                      [&](uint32_t Arc) { return IsChosen[Flat.Source[Arc]]; });
}

/// A bit for each arc and then each Sync, set for those that may be losses.
static llvm::BitVector findLosses(const FlatNetwork &Flat) {
  const uint32_t NumArcs = Flat.Source.size();
  llvm::BitVector IsChosen(Flat.FirstState.back());
  for (uint32_t Arc = 0; Arc < NumArcs; ++Arc) {
    if (Flat.arcsOf(Flat.Source[Arc]).size() == 1)
      continue;
    IsChosen.set(Flat.Source[Arc]);
    if (Flat.own(Arc).Label == Tau)
      IsChosen.set(Flat.Target[Arc]);
  }
  llvm::BitVector Losses(NumArcs + Flat.tick());
  for (uint32_t Sync = 0; Sync < Flat.tick(); ++Sync)
    Losses[NumArcs + Sync] = isOptional(Flat, Sync, IsChosen);
  return Losses;
}

std::vector<Invariant> wright::findInvariants(const FlatNetwork &Flat,
                                              const PartStates &Within,
                                              Budget &Work) {
  const uint32_t NumArcs = Flat.Source.size(),
                 NumStates = Flat.FirstState.back(),
                 NumCounts = NumArcs + Flat.tick(), One = NumCounts + NumStates;
  // A row for each state, and then for each label.
  std::vector<Eliminator::Sum> Rows(NumStates + Flat.FirstLabel.back());
  for (uint32_t Arc = 0; Arc < NumArcs; ++Arc) {
    const LabelId Own = Flat.own(Arc).Label;
    if (Own != Tick && Flat.Source[Arc] != Flat.Target[Arc]) {
      Rows[Flat.Source[Arc]].emplace_back(Arc, 1);
      Rows[Flat.Target[Arc]].emplace_back(Arc, -1);
    }
    if (Own >= FirstEvent)
      Rows[NumStates + Flat.Label[Arc]].emplace_back(Arc, 1);
  }
  for (uint32_t Sync = 0; Sync < Flat.tick(); ++Sync)
    for (Network::Party P : Flat.parties(Sync))
      Rows[NumStates + Flat.labelOf(P)].emplace_back(NumArcs + Sync, -1);
  for (auto [Part, P] : llvm::enumerate(Flat.Net.Parts)) {
    const uint32_t First = Flat.FirstState[Part];
    for (StateId S : Within[Part].set_bits())
      Rows[First + S].emplace_back(NumCounts + First + S, 1);
    Rows[First + P.Table->Initial].emplace_back(One, -1);
  }

  std::vector<Invariant> Found;
  for (const Eliminator::Sum &Row :
       Eliminator(std::move(Rows), findLosses(Flat)).run(Work)) {
    Invariant &Own = Found.emplace_back();
    Own.IsBound = Row[0].first < NumCounts;
    const int64_t Sign = Own.IsBound && Row[0].second < 0 ? -1 : 1;
    for (auto [Unknown, Factor] : Row)
      if (Unknown == One)
        Own.Total = -Sign * Factor;
      else if (Unknown >= NumCounts)
        Own.Weights.emplace_back(Unknown - NumCounts, Sign * Factor);
  }
  return Found;
}

Narrower::Narrower(const FlatNetwork &Flat, PartStates Possible, Budget &Work)
    : Flat(Flat), Within(std::move(Possible)),
      Rules(findInvariants(Flat, Within, Work)) {
  std::vector<Digraph::Edge> Edges;
  for (auto [Index, Rule] : llvm::enumerate(Rules))
    for (auto [State, Weight] : Rule.Weights)
      Edges.emplace_back(Flat.PartOfState[State], Index);
  sortUnique(Edges);
  RulesOfPart = Digraph(Within.size(), Edges);
  std::vector<uint32_t> All(Within.size());
  std::iota(All.begin(), All.end(), 0);
  spread(std::move(All), Work);
  Before.clear();
}

void Narrower::spread(std::vector<uint32_t> Changed, Budget &Work) {
  while (!Changed.empty() && !Work.exhausted()) {
    std::vector<uint32_t> Due;
    for (uint32_t Part : std::exchange(Changed, {}))
      llvm::append_range(Due, RulesOfPart[Part]);
    sortUnique(Due);
    for (uint32_t Index : Due) {
      Work.spend(4 * Rules[Index].Weights.size());
      narrowBy(Rules[Index], Changed);
    }
    sortUnique(Changed);
  }
}

std::vector<std::pair<uint32_t, llvm::BitVector>>
Narrower::atStartOf(uint32_t Part, Budget &Work) {
  Before[Part] = Within[Part];
  Within[Part].reset().set(Flat.Net.Parts[Part].Table->Initial);
  spread({Part}, Work);
  std::vector<std::pair<uint32_t, llvm::BitVector>> Found;
  for (auto &[Other, States] : Before.takeVector())
    if (std::swap(States, Within[Other]); Other != Part)
      Found.emplace_back(Other, std::move(States));
  return Found;
}

void Narrower::narrowBy(const Invariant &Rule, std::vector<uint32_t> &Changed) {
  // The weight of each state of the parts in question, and its bounds in each.
  struct Share {
    uint32_t Part;
    std::vector<int64_t> Weights;
    int64_t Least = INT64_MAX, Most = INT64_MIN;
  };
  std::vector<Share> Shares;
  for (auto [State, Weight] : Rule.Weights) {
    const uint32_t Part = Flat.PartOfState[State];
    if (Shares.empty() || Shares.back().Part != Part)
      Shares.push_back({Part, std::vector<int64_t>(Within[Part].size())});
    Shares.back().Weights[State - Flat.FirstState[Part]] = Weight;
  }
  int64_t Least = 0, Most = 0;
  for (Share &Own : Shares) {
    for (StateId S : Within[Own.Part].set_bits()) {
      Own.Least = std::min(Own.Least, Own.Weights[S]);
      Own.Most = std::max(Own.Most, Own.Weights[S]);
    }
    Least += Own.Least;
    Most += Own.Most;
  }
  for (const Share &Own : Shares) {
    for (StateId S : Within[Own.Part].set_bits()) {
      if (Least - Own.Least + Own.Weights[S] > Rule.Total ||
          (!Rule.IsBound && Most - Own.Most + Own.Weights[S] < Rule.Total)) {
        Before.try_emplace(Own.Part, Within[Own.Part]);
        Within[Own.Part].reset(S);
        Changed.push_back(Own.Part);
      }
    }
  }
}
