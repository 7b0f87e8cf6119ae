// Minimises a network without making its product.
//
// Parts are joined into groups, two at a time. A group is a minimal automaton
// whose labels are the visible events inside it and the synchronisations that
// it still shares with others. The equivalences are congruences, so the last
// group is the minimal product.
//
// Without its surroundings a group can be far larger than the whole: a stretch
// of a token ring may hold any number of tokens. So each product has an
// allowance, and before that is raised, the product of all groups gets the same
// chance.

#include "Engine/Minimize.h"

#include "llvm/ADT/MapVector.h"

#include <map>
#include <queue>

using namespace wright;

namespace {
class Reducer {
public:
  Reducer(const Network &Net, Equivalence Kind, const ExploreOptions &Options,
          Budget *Work = nullptr)
      : Net(Net), Kind(Kind), Options(Options), Work(Work) {}

  Exploration run();
  Network shrink();

private:
  struct Shared {
    uint32_t Sync;
    LabelId Label;
    /// How many of its parties are in this group.
    uint32_t Inside;
  };
  struct Group {
    /// Null once it has become part of another.
    std::shared_ptr<const Automaton> Table;
    std::vector<Shared> Open = {};
    /// A label of Table, and the event that it is.
    std::vector<std::pair<LabelId, LabelId>> Visible = {};
  };
  /// The least is joined first: the fewest new open synchronisations, then the
  /// smallest product.
  using Candidate = std::tuple<int64_t, double, uint32_t, uint32_t>;

  Network connect(ArrayRef<uint32_t> Members, Group &Joined) const;
  Exploration::Outcome start();
  Exploration::Outcome join(ArrayRef<uint32_t> Members, uint64_t Limit,
                            uint64_t ReducedLimit = UINT64_MAX);
  void proposeNeighbours(uint32_t G);
  std::vector<uint32_t> remaining() const;
  SmallVector<uint32_t, 2> nextPair();

  const Network &Net;
  Equivalence Kind;
  const ExploreOptions &Options;
  Budget *Work;
  std::vector<Group> Groups;
  size_t NumRemaining = 0;
  /// For each synchronisation, the groups that have it open.
  std::vector<SmallVector<uint32_t, 2>> Holders;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>>
      Candidates;
};
} // namespace

Network Reducer::connect(ArrayRef<uint32_t> Members, Group &Joined) const {
  Network Inner;
  llvm::MapVector<uint32_t, std::pair<Network::Sync, uint32_t>> Touched;
  llvm::DenseMap<LabelId, LabelId> Shown{{Tau, Tau}};
  auto Show = [&](LabelId Event) {
    auto [Entry, IsNew] = Shown.try_emplace(Event, Inner.Events.size());
    if (IsNew)
      Joined.Visible.emplace_back(Inner.Events.append(""), Event);
    return Entry->second;
  };
  std::map<SmallVector<uint32_t, 4>, LabelId> Alike;
  for (uint32_t Part = 0; Part < Members.size(); ++Part) {
    const Group &G = Groups[Members[Part]];
    Inner.Parts.push_back({"", G.Table});
    for (auto [Label, Event] : G.Visible)
      Inner.Syncs.push_back({Show(Event), {{Part, Label}}});
    for (const Shared &S : G.Open) {
      Touched[S.Sync].first.Parties.push_back({Part, S.Label});
      Touched[S.Sync].second += S.Inside;
    }
  }
  for (auto &[Index, Entry] : Touched) {
    auto &[S, Inside] = Entry;
    if (Inside == Net.Syncs[Index].Parties.size()) {
      S.Event = Show(Net.visibleLabel(Net.Syncs[Index]));
    } else {
      // Those that differ only outside share a label, as a port's many peers
      // do.
      SmallVector<uint32_t, 4> Key;
      for (auto [Part, Label] : S.Parties)
        Key.append({Part, Label});
      auto [Known, IsNew] = Alike.try_emplace(Key, Inner.Events.size());
      S.Event = IsNew ? Inner.Events.append("") : Known->second;
      Joined.Open.push_back({Index, S.Event, Inside});
      if (!IsNew)
        continue;
    }
    Inner.Syncs.push_back(std::move(S));
  }
  Inner.Hidden.resize(Inner.Events.size());
  return Inner;
}

Exploration::Outcome Reducer::join(ArrayRef<uint32_t> Members, uint64_t Limit,
                                   uint64_t ReducedLimit) {
  Group Joined;
  ExploreOptions Bounded = Options;
  Bounded.StateLimit = std::min(Limit, Options.StateLimit);
  Network Inner = connect(Members, Joined);
  if (Work) {
    uint64_t Steps = 1;
    for (const Network::Part &P : Inner.Parts)
      Steps += P.Table->numArcs() / P.Table->numStates();
    Bounded.StateLimit =
        std::min(Bounded.StateLimit, Work->remaining() / Steps);
  }
  Exploration Product = explore(Inner, Bounded);
  if (Work)
    Work->spend(Product.States + Product.Transitions + Inner.Syncs.size());
  if (!Product.Graph)
    return Product.Result;
  Joined.Table = std::make_shared<Automaton>(
      minimize(*Product.Graph,
               Kind == Equivalence::Trace ? Equivalence::Branching : Kind));
  // Determinising may shrink a group further, or blow it up.
  if (uint64_t Size = Joined.Table->numStates(); Kind == Equivalence::Trace)
    if (Exploration Traces = minimize(*Joined.Table, Kind, 2 * Size);
        Traces.Graph && Traces.States <= Size)
      Joined.Table = Traces.Graph;
  if (Joined.Table->numStates() > ReducedLimit)
    return Exploration::StateLimit;

  for (uint32_t G : Members) {
    for (const Shared &S : Groups[G].Open)
      llvm::erase(Holders[S.Sync], G);
    Groups[G] = {};
  }
  for (const Shared &S : Joined.Open)
    Holders[S.Sync].push_back(Groups.size());
  Groups.push_back(std::move(Joined));
  NumRemaining -= Members.size() - 1;
  proposeNeighbours(Groups.size() - 1);
  return Exploration::Complete;
}

void Reducer::proposeNeighbours(uint32_t G) {
  llvm::MapVector<uint32_t, int64_t> InCommon;
  for (const Shared &S : Groups[G].Open)
    for (uint32_t Other : Holders[S.Sync])
      if (Other != G)
        ++InCommon[Other];
  for (auto [Other, Count] : InCommon) {
    auto Fewer =
        int64_t(std::min(Groups[G].Open.size(), Groups[Other].Open.size()));
    Candidates.emplace(Fewer - 2 * Count,
                       double(Groups[G].Table->numStates()) *
                           Groups[Other].Table->numStates(),
                       Other, G);
  }
}

std::vector<uint32_t> Reducer::remaining() const {
  std::vector<uint32_t> Left;
  for (uint32_t G = 0; G < Groups.size(); ++G)
    if (Groups[G].Table)
      Left.push_back(G);
  return Left;
}

SmallVector<uint32_t, 2> Reducer::nextPair() {
  while (true) {
    for (; !Candidates.empty(); Candidates.pop())
      if (auto [Growth, Size, A, B] = Candidates.top();
          Groups[A].Table && Groups[B].Table)
        return {A, B};
    // The rest have nothing in common but the Tick. Pair them off by size.
    std::vector<uint32_t> Left = remaining();
    llvm::stable_sort(Left, [&](uint32_t A, uint32_t B) {
      return Groups[A].Table->numStates() < Groups[B].Table->numStates();
    });
    for (size_t I = 0; I == 0 || I < Left.size() / 2; I += 2)
      Candidates.emplace(0, I, Left[I], Left[I + 1]);
  }
}

/// Makes a group of each part.
Exploration::Outcome Reducer::start() {
  for (const Network::Part &P : Net.Parts)
    Groups.push_back({P.Table});
  Holders.resize(Net.Syncs.size());
  for (uint32_t I = 0; I < Net.Syncs.size(); ++I)
    for (auto [Part, Label] : Net.Syncs[I].Parties)
      Groups[Part].Open.push_back({I, Label, 1});
  NumRemaining = Groups.size();
  for (uint32_t Part = 0; Part < Net.Parts.size(); ++Part)
    if (Exploration::Outcome Limit = join(Part, UINT64_MAX))
      return Limit;
  return Exploration::Complete;
}

Network Reducer::shrink() {
  if (start())
    return Net;
  auto IsUnseen = [&](uint32_t G) {
    return Groups[G].Visible.empty() &&
           llvm::all_of(Groups[G].Open, [&](const Shared &S) {
             return Net.isSilent(Net.Syncs[S.Sync]);
           });
  };
  auto TryJoin = [&](uint32_t A, uint32_t B) {
    uint64_t Sum = Groups[A].Table->numStates() + Groups[B].Table->numStates();
    return !join({A, B}, 64 + 8 * Sum, Sum);
  };
  constexpr unsigned MaxFailures = 3;
  llvm::DenseMap<uint32_t, unsigned> Failures;
  while (!Candidates.empty()) {
    auto [Growth, Size, A, B] = Candidates.top();
    Candidates.pop();
    if (!Groups[A].Table || !Groups[B].Table)
      continue;
    uint32_t Unseen = IsUnseen(B) ? B : IsUnseen(A) ? A : NoIndex;
    if (Unseen != NoIndex && Failures[Unseen] < MaxFailures && !TryJoin(A, B))
      ++Failures[Unseen];
  }
  // Some have nothing in common with any other but the Tick.
  uint32_t Last = NoIndex;
  for (uint32_t G : remaining())
    if (Groups[G].Open.empty() && Groups[G].Visible.empty())
      Last = Last != NoIndex && TryJoin(Last, G) ? Groups.size() - 1 : G;

  Network Small{{}, {}, Net.Events, Net.Hidden};
  std::map<uint32_t, SmallVector<Network::Party, 2>> Parties;
  for (uint32_t G : remaining()) {
    uint32_t Part = Small.Parts.size();
    Small.Parts.push_back({"", Groups[G].Table});
    for (auto [Label, Event] : Groups[G].Visible)
      Small.Syncs.push_back({Event, {{Part, Label}}});
    for (const Shared &S : Groups[G].Open)
      Parties[S.Sync].push_back({Part, S.Label});
  }
  for (auto &[Sync, Who] : Parties)
    Small.Syncs.push_back({Net.Syncs[Sync].Event, std::move(Who)});
  return Small;
}

Exploration Reducer::run() {
  if (Exploration::Outcome Limit = start())
    return {Limit, 0, 0, nullptr};
  if (Groups.empty())
    join({}, UINT64_MAX);

  constexpr uint64_t FirstAllowance = 20'000, PartsPerWord = 16;
  for (uint64_t Allowance = FirstAllowance; NumRemaining > 1;) {
    bool IsLastChance = Allowance >= Options.StateLimit || NumRemaining == 2;
    Exploration::Outcome Limit =
        join(nextPair(), IsLastChance ? UINT64_MAX : Allowance);
    if (!Limit)
      continue;
    if (Work && Work->remaining() < 4 * Allowance)
      return {Limit, 0, 0, nullptr};
    // A wide state costs more to make, so fewer fit the same allowance.
    uint64_t Share = Allowance / (1 + NumRemaining / PartsPerWord);
    if (NumRemaining > 2 &&
        !join(remaining(), IsLastChance ? UINT64_MAX : Share))
      break;
    if (IsLastChance || Limit == Exploration::MemoryLimit)
      return {Limit, 0, 0, nullptr};
    Allowance *= 4;
  }

  auto Result = std::const_pointer_cast<Automaton>(Groups.back().Table);
  Exploration Whole{Exploration::Complete, Result->numStates(),
                    Result->numArcs(), Result};
  if (Kind == Equivalence::Trace)
    Whole = minimize(*Result, Kind, Options.StateLimit);
  if (!Whole.Graph)
    return Whole;
  assert(Groups.back().Open.empty() && "the last group meets no other");
  std::vector<LabelId> EventOf{Tau, Tick};
  EventOf.resize(Whole.Graph->Labels.size());
  for (auto [Label, Event] : Groups.back().Visible)
    EventOf[Label] = Event;
  for (Arc &A : Whole.Graph->Arcs)
    A.Label = EventOf[A.Label];
  Whole.Graph->Labels = Net.Events;
  return Whole;
}

Exploration wright::minimize(const Network &Net, Equivalence Kind,
                             const ExploreOptions &Options, Budget *Work) {
  return Reducer(Net, Kind, Options, Work).run();
}

Network wright::shrink(const Network &Net, Equivalence Kind,
                       const ExploreOptions &Options) {
  return Reducer(Net, Kind, Options).shrink();
}
