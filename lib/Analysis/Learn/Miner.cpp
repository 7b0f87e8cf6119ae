// An inductive miner: it finds a cut of the ports by choice, sequence or
// parallel, splits the log by it, and mines each share. Where no cut exists it
// splits each observation in time instead. Every split keeps all observations
// allowed, so the cuts decide only how precise and short the tree is.
//
// It departs from the usual miner in that observations are interval orders, a
// port may stand at several places, an observation that fails is a prefix, and
// one with gaps proves nothing by what it lacks. A level takes O(ports^2) for
// each observation.

#include "Miner.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"

#include <numeric>

using namespace wright;
using namespace wright::spans;

/// The bursts from \p Begin up to \p End. Only the last part of it can fail.
static Observation partOf(const Observation &O, size_t Begin, size_t End) {
  return {{O.Bursts.begin() + Begin, O.Bursts.begin() + End},
          O.Count,
          O.Reply,
          O.Fails && End == O.Bursts.size(),
          O.HasGaps};
}

/// A bit for each place, the two ends too: whether all before it precedes all
/// after it.
static llvm::BitVector findBarriers(const Observation &O) {
  llvm::BitVector Barriers(O.Bursts.size() + 1);
  Barriers.set(0).set(O.Bursts.size());
  if (O.Bursts.empty() || O.Bursts.front().Clock != O.Bursts.back().Clock)
    return Barriers;
  Burst Before = O.Bursts.front();
  for (auto [I, B] : llvm::drop_begin(llvm::enumerate(O.Bursts))) {
    Barriers[I] = Before.precedes(B);
    Before.Start = B.Start;
    Before.End = std::max(Before.End, B.End);
  }
  return Barriers;
}

namespace {
/// One level of the recursion, on a log without empty observations.
class Miner {
public:
  static ProcessTree run(Sample Log, unsigned Depth, bool MayPeel = true);

private:
  using Matrix = std::vector<llvm::BitVector>;
  using Found = std::optional<ProcessTree>;
  /// Past this depth, only what needs no further one is tried.
  static constexpr unsigned MaxDepth = 24;

  Miner(Sample Given, unsigned Depth)
      : Log(std::move(Given)), Depth(Depth), Times(timesOf(Log)) {
    for (const Observation &O : Log)
      for (const Burst &B : O.Bursts)
        Ports.push_back(B.Port);
    sortUnique(Ports);
  }

  uint32_t indexOf(const Burst &B) const {
    return llvm::lower_bound(Ports, B.Port) - Ports.begin();
  }

  ProcessTree cut(bool MayPeel) {
    if (Ports.size() == 1)
      return mineOnePort(Log);
    relate();
    Found Tree;
    bool IsCut = Depth < MaxDepth &&
                 ((Tree = cutChoice()) || (Tree = cutSequence()) ||
                  (Tree = cutParallel()) || (Tree = splitAtPivot()) ||
                  (Tree = splitRounds(true)) || (MayPeel && (Tree = peel())) ||
                  (Tree = splitRounds(false)) || (Tree = takeOutOverlap()));
    if (IsCut)
      return std::move(*Tree);
    std::vector<uint32_t> Each(Ports.size());
    std::iota(Each.begin(), Each.end(), 0);
    return inParallel(Each, Each.size());
  }

  void relate() {
    Leads = Overlaps = Meets = WhollyBefore =
        Matrix(Ports.size(), llvm::BitVector(Ports.size()));
    for (const Observation &O : Log) {
      // For each port, what precedes if all its uses do, and what follows.
      std::map<uint32_t, std::pair<Burst, Burst>> Ends;
      for (auto [I, B] : llvm::enumerate(O.Bursts)) {
        uint32_t Own = indexOf(B);
        Ends.try_emplace(Own, B, B).first->second.second = B;
        for (const Burst &Later : llvm::drop_begin(O.Bursts, I + 1)) {
          if (Later.Clock != B.Clock || B.precedes(Later))
            break;
          Overlaps[Own][indexOf(Later)] = Overlaps[indexOf(Later)][Own] = true;
        }
      }
      for (const auto &[A, OfA] : Ends) {
        for (const auto &[B, OfB] : Ends) {
          Meets[A].set(B);
          if (OfA.first.Clock != OfB.first.Clock)
            Overlaps[A].set(B);
          if (OfB.second.precedes(OfA.first))
            WhollyBefore[B].set(A);
          else
            Leads[A].set(B);
        }
      }
    }
  }

  /// The class of each port, where \p Joins pairs are in one. Classes are
  /// numbered by their first ports.
  std::pair<std::vector<uint32_t>, uint32_t>
  group(function_ref<bool(uint32_t, uint32_t)> Joins) const {
    llvm::IntEqClasses Classes(Ports.size());
    for (uint32_t A = 0; A < Ports.size(); ++A)
      for (uint32_t B = 0; B < A; ++B)
        if (Joins(A, B))
          Classes.join(A, B);
    Classes.compress();
    std::vector<uint32_t> Of(Ports.size());
    for (uint32_t A = 0; A < Ports.size(); ++A)
      Of[A] = Classes[A];
    return {Of, Classes.getNumClasses()};
  }

  std::vector<Observation> project(const Observation &O, ArrayRef<uint32_t> Of,
                                   uint32_t Count) const {
    std::vector<Observation> Shares(Count,
                                    {{}, O.Count, O.Reply, false, O.HasGaps});
    for (const Burst &B : O.Bursts)
      Shares[Of[indexOf(B)]].Bursts.push_back(B);
    return Shares;
  }

  ProcessTree mineEach(ProcessTree::Form Is, std::vector<Sample> Logs) const {
    std::vector<ProcessTree> Children;
    for (Sample &Share : Logs)
      Children.push_back(run(std::move(Share), Depth + 1));
    return combine(Is, Times, std::move(Children));
  }

  Found cutChoice() {
    auto [Of, Count] =
        group([&](uint32_t A, uint32_t B) { return Meets[A].test(B); });
    if (Count < 2)
      return std::nullopt;
    std::vector<Sample> Logs(Count);
    for (Observation &O : Log)
      Logs[Of[indexOf(O.Bursts.front())]].push_back(std::move(O));
    return mineEach(ProcessTree::Choice, std::move(Logs));
  }

  /// An observation that fails has no share after its last burst.
  std::vector<Sample> splitInSequence(ArrayRef<uint32_t> Of,
                                      uint32_t Count) const {
    std::vector<Sample> Logs(Count);
    for (const Observation &O : Log) {
      std::vector<Observation> Shares = project(O, Of, Count);
      while (O.Fails && Shares.back().Bursts.empty())
        Shares.pop_back();
      Shares.back().Fails = O.Fails;
      for (auto [Share, To] : llvm::zip(Shares, Logs))
        To.push_back(std::move(Share));
    }
    return Logs;
  }

  Found cutSequence() {
    Matrix Reaches = Leads;
    for (uint32_t Via = 0; Via < Ports.size(); ++Via)
      for (llvm::BitVector &From : Reaches)
        if (From[Via])
          From |= Reaches[Via];
    auto Groups = group([&](uint32_t A, uint32_t B) {
      return Reaches[A].test(B) == Reaches[B].test(A);
    });
    std::vector<uint32_t> &Of = Groups.first;
    uint32_t Count = Groups.second;
    if (Count < 2)
      return std::nullopt;
    std::vector<std::set<uint32_t>> Earlier(Count);
    for (uint32_t A = 0; A < Ports.size(); ++A)
      for (uint32_t B : Reaches[A].set_bits())
        if (Of[A] != Of[B])
          Earlier[Of[B]].insert(Of[A]);
    for (uint32_t &Class : Of)
      Class = Earlier[Class].size();

    // Neighbours that are left out together become one option.
    std::vector<llvm::BitVector> Has(Count, llvm::BitVector(Log.size())),
        Lacks = Has;
    for (auto [I, O] : llvm::enumerate(Log)) {
      uint32_t Last = 0;
      for (const Burst &B : O.Bursts) {
        Has[Of[indexOf(B)]].set(I);
        Last = std::max(Last, Of[indexOf(B)]);
      }
      for (uint32_t Class = 0; !O.HasGaps && Class < (O.Fails ? Last : Count);
           ++Class)
        Lacks[Class][I] = !Has[Class][I];
    }
    std::vector<uint32_t> Merged(Count);
    for (uint32_t Class = 1, Head = 0; Class < Count; ++Class) {
      if (Lacks[Head].anyCommon(Lacks[Class]) &&
          (!Lacks[Head].anyCommon(Has[Class]) ||
           !Lacks[Class].anyCommon(Has[Head])) &&
          (Head || Class + 1 < Count)) {
        Has[Head] |= Has[Class];
        Lacks[Head].reset(Has[Class]);
        Merged[Class] = Merged[Head];
      } else {
        Merged[Class] = Merged[std::exchange(Head, Class)] + 1;
      }
    }
    for (uint32_t &Class : Of)
      Class = Merged[Class];
    return mineEach(ProcessTree::Sequence,
                    splitInSequence(Of, Merged.back() + 1));
  }

  /// A handler gives up only once all its branches have ended.
  ProcessTree inParallel(ArrayRef<uint32_t> Of, uint32_t Count) const {
    std::vector<Sample> Logs(Count);
    Sample After;
    for (const Observation &O : Log) {
      std::vector<Observation> Shares = project(O, Of, Count);
      for (auto [Share, To] : llvm::zip(Shares, Logs))
        To.push_back(std::move(Share));
      After.push_back({{}, O.Count, O.Reply, O.Fails, false});
    }
    std::vector<ProcessTree> Both;
    Both.push_back(mineEach(ProcessTree::Parallel, std::move(Logs)));
    Both.push_back(run(std::move(After), Depth));
    return combine(ProcessTree::Sequence, Times, std::move(Both));
  }

  Found cutParallel() {
    auto IsParallel = [&](uint32_t A, uint32_t B) {
      return Overlaps[A][B] ||
             (WhollyBefore[A][B] && WhollyBefore[B][A] && !isInterleaved(A, B));
    };
    // Ports that never meet say nothing, unless they are all that is left.
    auto [Of, Count] =
        group([&](uint32_t A, uint32_t B) { return !IsParallel(A, B); });
    if (Count < 2 && llvm::any_of(Overlaps, std::mem_fn(&llvm::BitVector::any)))
      std::tie(Of, Count) = group([&](uint32_t A, uint32_t B) {
        return Meets[A][B] && !IsParallel(A, B);
      });
    return Count < 2 ? Found() : inParallel(Of, Count);
  }

  /// Whether some observation has one of two ports both before and after the
  /// other, as a loop does.
  bool isInterleaved(uint32_t A, uint32_t B) const {
    return llvm::any_of(Log, [&](const Observation &O) {
      unsigned Turns = 0;
      uint32_t Last = NoIndex;
      for (const Burst &Next : O.Bursts)
        if (Next.Port == Ports[A] || Next.Port == Ports[B])
          Turns += std::exchange(Last, Next.Port) != Next.Port;
      return Turns > 2;
    });
  }

  /// Cuts each observation around the burst that \p PlaceIn gives. One that has
  /// none stays whole, before it, unless it has gaps and fits after it too.
  ProcessTree splitAround(function_ref<size_t(const Observation &)> PlaceIn,
                          bool MayPeel) {
    std::vector<Sample> Logs(3);
    std::set<uint32_t> Before;
    for (const Observation &O : Log)
      if (size_t Place = PlaceIn(O); Place < O.Bursts.size())
        for (const Burst &B : ArrayRef(O.Bursts).take_front(Place))
          Before.insert(B.Port);
    for (const Observation &O : Log) {
      size_t Size = O.Bursts.size(), Begin = PlaceIn(O), End = Begin + 1;
      if (Begin == Size && O.HasGaps) {
        llvm::BitVector Barriers = findBarriers(O);
        size_t Fitting = llvm::find_if(O.Bursts,
                                       [&](const Burst &B) {
                                         return !Before.contains(B.Port);
                                       }) -
                         O.Bursts.begin();
        End = Begin = Barriers.find_prev(Fitting + 1);
      }
      Logs[0].push_back(partOf(O, 0, Begin));
      if (O.Fails && Begin == Size)
        continue;
      Logs[1].push_back(partOf(O, Begin, End));
      if (!O.Fails || End < Size)
        Logs[2].push_back(partOf(O, End, Size));
    }
    std::vector<ProcessTree> Children;
    for (Sample &Share : Logs)
      Children.push_back(run(std::move(Share), Depth + 1, MayPeel));
    return combine(ProcessTree::Sequence, Times, std::move(Children));
  }

  /// A port that is used just once, and alone, lets others stand on both of its
  /// sides. If only some observations have it, those are told from the rest.
  Found splitAtPivot() {
    llvm::BitVector Unfit(Ports.size());
    std::vector<uint64_t> Without(Ports.size());
    for (const Observation &O : Log) {
      llvm::BitVector Barriers = findBarriers(O), Seen(Ports.size());
      for (auto [I, B] : llvm::enumerate(O.Bursts)) {
        uint32_t Own = indexOf(B);
        if (Seen[Own] || !Barriers[I] || !Barriers[I + 1])
          Unfit.set(Own);
        Seen.set(Own);
      }
      for (uint32_t Own = 0; Own < Ports.size() && !O.Fails && !O.HasGaps;
           ++Own)
        Without[Own] += Seen[Own] ? 0 : O.Count;
    }
    uint32_t Best = NoIndex;
    for (uint32_t Own : Unfit.flip().set_bits())
      if (Best == NoIndex || Without[Own] < Without[Best])
        Best = Own;
    constexpr unsigned DeepestChoice = 4;
    if (Best == NoIndex || (Without[Best] && Depth > DeepestChoice))
      return std::nullopt;
    auto PlaceIn = [&](const Observation &O) -> size_t {
      return llvm::find_if(
                 O.Bursts,
                 [&](const Burst &B) { return B.Port == Ports[Best]; }) -
             O.Bursts.begin();
    };
    if (!Without[Best])
      return splitAround(PlaceIn, true);
    std::vector<Sample> Logs(2);
    for (Observation &O : Log)
      Logs[PlaceIn(O) == O.Bursts.size()].push_back(std::move(O));
    return mineEach(ProcessTree::Choice, std::move(Logs));
  }

  /// Takes off a first burst that all share, as in a (b a)*.
  Found peel() {
    std::set<uint32_t> First;
    auto IsAlone = [](const Observation &O) { return findBarriers(O).test(1); };
    for (const Observation &O : Log)
      if (!O.HasGaps)
        First.insert(IsAlone(O) ? O.Bursts.front().Port : NoIndex);
    if (First.size() != 1 || First.contains(NoIndex))
      return std::nullopt;
    return splitAround(
        [&](const Observation &O) {
          return First.contains(O.Bursts.front().Port) && IsAlone(O)
                     ? 0
                     : O.Bursts.size();
        },
        false);
  }

  /// Starts a round at each port that can come first, and with \p IsStrict only
  /// after one that can come last.
  Found splitRounds(bool IsStrict) {
    std::set<uint32_t> First, Last;
    bool HasWhole = !llvm::all_of(Log, std::mem_fn(&Observation::HasGaps));
    for (const Observation &O : Log) {
      if (O.HasGaps && HasWhole)
        continue;
      llvm::BitVector Barriers = findBarriers(O);
      for (const Burst &B :
           ArrayRef(O.Bursts).take_front(Barriers.find_next(0)))
        First.insert(B.Port);
      for (const Burst &B :
           ArrayRef(O.Bursts).drop_front(Barriers.find_prev(O.Bursts.size())))
        if (!O.Fails)
          Last.insert(B.Port);
    }
    Sample Rounds;
    std::set<size_t> Whole, Partial;
    for (const Observation &O : Log) {
      size_t Begin = 0, Before = Rounds.size();
      llvm::BitVector Barriers = findBarriers(O);
      for (size_t At : llvm::drop_begin(Barriers.set_bits())) {
        if (At < O.Bursts.size() && !(O.HasGaps && HasWhole) &&
            (!First.contains(O.Bursts[At].Port) ||
             (IsStrict && !Last.contains(O.Bursts[At - 1].Port)) ||
             (O.Bursts[At - 1].Failures &&
              O.Bursts[At - 1].Port == O.Bursts[At].Port)))
          continue;
        Rounds.push_back(partOf(O, std::exchange(Begin, At), At));
      }
      (O.HasGaps && HasWhole ? Partial : Whole).insert(Rounds.size() - Before);
    }
    if (*Whole.rbegin() == 1)
      return std::nullopt;
    return loopOf(run(std::move(Rounds), Depth + 1), Times, Whole, Partial);
  }

  /// Sets the port that overlaps the most others beside the rest. Without
  /// overlaps, any port may follow any.
  Found takeOutOverlap() {
    auto Most = llvm::max_element(Overlaps, [](const auto &A, const auto &B) {
      return A.count() < B.count();
    });
    if (Most->any()) {
      std::vector<uint32_t> Of(Ports.size());
      Of[Most - Overlaps.begin()] = 1;
      return inParallel(Of, 2);
    }
    Sample Rounds;
    for (const Observation &O : Log)
      for (size_t At = 0; At < O.Bursts.size(); ++At)
        Rounds.push_back(partOf(O, At, At + 1));
    return loopOf(run(std::move(Rounds), Depth + 1), Times, {}, {});
  }

  Sample Log;
  unsigned Depth;
  uint64_t Times;
  /// In ascending order. The matrices go by places in this list, and say what
  /// some observation shows of two ports: that the first does not wholly follow
  /// the second; that they have no order; that it has both; that all uses of
  /// the first come first.
  std::vector<uint32_t> Ports;
  Matrix Leads, Overlaps, Meets, WhollyBefore;
};
} // namespace

ProcessTree Miner::run(Sample Log, unsigned Depth, bool MayPeel) {
  uint64_t Times = timesOf(Log);
  // The empty ones, by whether they fail and whether they have gaps.
  std::array<std::array<uint64_t, 2>, 2> Empty = {};
  llvm::erase_if(Log, [&](const Observation &O) {
    Empty[O.Fails][O.HasGaps] += O.Bursts.empty() ? O.Count : 0;
    return O.Bursts.empty();
  });
  std::vector<ProcessTree> Options;
  if (!Log.empty())
    Options.push_back(Miner(std::move(Log), Depth).cut(MayPeel));
  for (bool Fails : {false, true}) {
    auto [Whole, WithGaps] = Empty[Fails];
    bool IsAllowed = !Options.empty() &&
                     (Fails ? Options[0].mayFail() : Options[0].mayEnd());
    if (Whole || (WithGaps && !IsAllowed))
      Options.push_back({Fails ? ProcessTree::Fail : ProcessTree::Skip,
                         Whole ? Whole : WithGaps});
  }
  return combine(ProcessTree::Choice, Times, std::move(Options));
}

ProcessTree spans::mine(Sample Log) { return Miner::run(std::move(Log), 0); }
