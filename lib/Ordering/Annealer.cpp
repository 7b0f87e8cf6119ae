#include "Annealer.h"

#include <algorithm>
#include <cmath>
#include <random>

using namespace wright;
using namespace wright::order;

namespace {

/// An order held as one real key for each node, so that a move touches only
/// the node's own arcs. Each arc that points forward is charged to one remedy.
class Annealer {
public:
  Annealer(const CutGraph &G, const Layout &Start, uint64_t Seed);

  void sweep(double Temperature);
  int64_t weight() const { return Weight; }
  const std::vector<uint32_t> &order() const { return Order; }
  Layout layoutOf(std::vector<uint32_t> Nodes) const;

private:
  /// An arc as one of its ends sees it.
  struct Link {
    double Key;
    uint32_t Other;
    uint32_t Payer : 31;
    uint32_t Outgoing : 1;
  };
  struct Account {
    int64_t Weight;
    uint32_t Needs, Arcs = 0;
  };

  void move(uint32_t N, double Temperature);
  void charge(uint32_t R, int Sign) {
    for (; R != NoIndex; R = Accounts[R].Needs) {
      Account &A = Accounts[R];
      bool Was = A.Arcs != 0;
      A.Arcs += Sign;
      Weight += A.Weight * (int(A.Arcs != 0) - int(Was));
    }
  }
  /// Accounts for the moving node's passing \p L, forwards or backwards.
  void pass(const Link &L, int Direction) {
    charge(L.Payer, L.Outgoing ? -Direction : Direction);
  }
  double uniform() { return double(Random() >> 11) * 0x1p-53; }

  const CutGraph &G;
  std::mt19937_64 Random;
  std::vector<uint32_t> Order, Payer;
  std::vector<double> Key, Odds;
  std::vector<Account> Accounts;
  std::vector<std::vector<Link>> Links;
  std::vector<std::vector<uint32_t>> FixedServers, FixedClients;
  std::vector<int64_t> GapWeight;
  int64_t Weight = 0;
};

} // namespace

Annealer::Annealer(const CutGraph &G, const Layout &Start, uint64_t Seed)
    : G(G), Random(Seed), Order(Start.Order), Payer(G.P.Arcs.size(), NoIndex),
      Key(G.P.NumNodes), Links(G.P.NumNodes), FixedServers(G.P.NumNodes),
      FixedClients(G.P.NumNodes) {
  for (uint32_t R = 0; R < G.P.Remedies.size(); ++R)
    Accounts.push_back({G.weight(R), G.P.Remedies[R].Needs});
  for (uint32_t I = 0; I < Order.size(); ++I)
    Key[Order[I]] = I;
  for (uint32_t A = 0; A < G.P.Arcs.size(); ++A) {
    uint32_t From = G.P.Arcs[A].From, To = G.P.Arcs[A].To;
    for (uint32_t R : G.P.remediesOf(A))
      if (Payer[A] == NoIndex || Start.Chosen[R])
        Payer[A] = R;
    if (Payer[A] == NoIndex) {
      FixedServers[From].push_back(To);
      FixedClients[To].push_back(From);
      continue;
    }
    Links[From].push_back({0, To, Payer[A], true});
    Links[To].push_back({0, From, Payer[A], false});
    if (Key[To] > Key[From])
      charge(Payer[A], 1);
  }
}

void Annealer::move(uint32_t N, double Temperature) {
  double Low = -1, High = G.P.NumNodes;
  for (uint32_t Server : FixedServers[N])
    Low = std::max(Low, Key[Server]);
  for (uint32_t Client : FixedClients[N])
    High = std::min(High, Key[Client]);

  // Go back to the first gap that the fixed arcs allow.
  std::vector<Link> &Near = Links[N];
  size_t Count = 0;
  for (Link &L : Near) {
    L.Key = Key[L.Other];
    if (L.Key <= Low || L.Key >= High)
      continue;
    if (L.Key < Key[N])
      pass(L, -1);
    std::swap(L, Near[Count++]);
  }
  std::sort(Near.begin(), Near.begin() + Count,
            [](const Link &A, const Link &B) { return A.Key < B.Key; });
  auto Begin = [&](size_t Gap) { return Gap ? Near[Gap - 1].Key : Low; };
  auto End = [&](size_t Gap) { return Gap < Count ? Near[Gap].Key : High; };

  GapWeight.resize(Count + 1);
  Odds.resize(Count + 1);
  int64_t Least = INT64_MAX;
  for (size_t Gap = 0; Gap <= Count; ++Gap) {
    if (Gap)
      pass(Near[Gap - 1], 1);
    GapWeight[Gap] = Begin(Gap) < End(Gap) ? Weight : INT64_MAX;
    Least = std::min(Least, GapWeight[Gap]);
  }
  double Total = 0;
  for (size_t Gap = 0; Gap <= Count; ++Gap) {
    double Excess = double(GapWeight[Gap] - Least) / Temperature;
    if (Excess < 14)
      Total += Excess == 0 ? 1 : std::exp(float(-Excess));
    Odds[Gap] = Total;
  }
  size_t Gap =
      std::upper_bound(Odds.begin(), Odds.end() - 1, uniform() * Total) -
      Odds.begin();
  double NewKey = Begin(Gap) + (End(Gap) - Begin(Gap)) * uniform();
  // A gap can be too narrow for a double; the node then stays where it is.
  if (Begin(Gap) < NewKey && NewKey < End(Gap))
    Key[N] = NewKey;
  for (size_t I = Count; I > 0 && Near[I - 1].Key > Key[N]; --I)
    pass(Near[I - 1], -1);
}

void Annealer::sweep(double Temperature) {
  for (uint32_t N = 0; N < G.P.NumNodes; ++N)
    move(N, Temperature);
  std::sort(Order.begin(), Order.end(), [&](uint32_t A, uint32_t B) {
    return std::pair(Key[A], A) < std::pair(Key[B], B);
  });
  for (uint32_t I = 0; I < Order.size(); ++I)
    Key[Order[I]] = I;
}

Layout Annealer::layoutOf(std::vector<uint32_t> Nodes) const {
  std::vector<uint32_t> Position(Nodes.size());
  for (uint32_t I = 0; I < Nodes.size(); ++I)
    Position[Nodes[I]] = I;
  Layout L{Choice(G.P.Remedies.size()), std::move(Nodes)};
  for (uint32_t A = 0; A < G.P.Arcs.size(); ++A)
    if (Position[G.P.Arcs[A].To] > Position[G.P.Arcs[A].From])
      G.choose(Payer[A], L.Chosen);
  return L;
}

Layout wright::order::anneal(const CutGraph &G, const Layout &Start,
                             Cooling Plan, Budget &Work) {
  double Cost = 1, Count = 1;
  for (uint32_t R = 0; R < Start.Chosen.size(); ++R) {
    Cost += double(Start.Chosen[R] * G.P.Remedies[R].Cost);
    Count += Start.Chosen[R];
  }
  double Temperature = Plan.Hot * Cost / Count;
  double Decay = std::pow(Plan.Cold / Plan.Hot, 1.0 / Plan.Sweeps);

  Annealer Search(G, Start, Plan.Seed);
  std::vector<uint32_t> Best = Start.Order;
  int64_t BestWeight = Search.weight();
  for (unsigned I = 0; I < Plan.Sweeps && !Work.exhausted(); ++I) {
    Search.sweep(Temperature *= Decay);
    Work.spend(50 * G.P.Arcs.size() + 100 * uint64_t(G.P.NumNodes));
    if (Search.weight() <= BestWeight) {
      BestWeight = Search.weight();
      Best = Search.order();
    }
  }
  return Search.layoutOf(std::move(Best));
}
